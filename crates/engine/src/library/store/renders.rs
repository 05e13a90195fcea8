//! Rendering an agent project again without losing what the user wrote in it.
//!
//! Each version remembers what the templates alone gave. Whatever differs from that is the user's.

use rusqlite::Connection;
use tenon_core::changes::{self, Merged};
use tenon_core::render::SPEC_FILE;

use super::projects::find;
use super::sql::{Outcome, Queries as _, missing_row};
use super::{Library, NewVersion, trees, versions};
use crate::library::Updated;
use crate::{Assessment, Files, ProjectPath, Result};

/// A project's newest version.
struct Newest {
    files: Files,
    rendered: Files,
    /// An import may have come from any templates, so `rendered` is only what today's gave for its spec.
    is_imported: bool,
}

impl Library {
    /// A fresh render of an agent project, with the edits that the user has made since the last one.
    pub fn keep_edits(&self, id: &str, rendered: &Files) -> Result<Merged> {
        self.read(|db| Ok(Newest::of(db, find(db, id)?)?.merge(rendered)?))
    }

    /// Saves what `render` makes of the newest files, with the user's edits kept, unless that changes nothing.
    pub(crate) fn rerender(
        &self,
        id: &str,
        render: impl FnOnce(&Files) -> Result<NewVersion>,
        assess: impl FnOnce(&Files) -> Assessment,
    ) -> Result<Updated> {
        self.write(|db| {
            let project = find(db, id)?;
            let mut newest = Newest::of(db, project)?;
            let fresh = render(&newest.files)?;
            if newest.is_imported {
                // An edit cannot be told from an older template's text, so both sides are shown.
                newest.rendered.retain(|path, file| newest.files.get(path) == Some(file));
            }
            let Merged { files, mut conflicts } = newest.merge(&fresh.files)?;
            let changed = files != newest.files;
            if changed {
                let (assessment, rendered) = (assess(&files), Some(fresh.files));
                versions::add(db, project, &NewVersion { files, assessment, rendered, ..fresh })?;
            } else {
                conflicts.clear();
            }
            Ok(Updated { project: self.detail(db, project, None)?, changed, conflicts, left_out: Vec::new() })
        })
    }
}

impl Newest {
    fn of(db: &Connection, project: i64) -> Outcome<Self> {
        let sql =
            "SELECT tree, rendered, template_hash IS NULL FROM versions WHERE project = ? AND number = ?";
        let row = db.row(sql, (project, versions::require_head(db, project)?), |row| row.try_into())?;
        let (tree, rendered, is_imported) = row.ok_or_else(missing_row)?;
        Ok(Self { files: trees::load(db, tree)?, rendered: trees::load(db, rendered)?, is_imported })
    }

    fn merge(&self, fresh: &Files) -> Result<Merged> {
        let mut base = self.rendered.clone();
        // The fresh spec was made from the edited one, so it holds those edits already.
        if let Some(spec) = self.files.get(SPEC_FILE) {
            base.insert(ProjectPath::new(SPEC_FILE)?, spec.clone());
        }
        Ok(changes::merge(&base, &self.files, fresh))
    }
}
