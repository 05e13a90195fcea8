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

/// The version that a render replaces.
struct Earlier {
    files: Files,
    rendered: Files,
    /// An import may have come from any templates, so `rendered` is only what today's gave for its spec.
    is_imported: bool,
}

impl Library {
    /// A run's fresh render, with the edits that the user had made when it began. Later ones join as it finishes.
    pub fn keep_edits(&self, run: &str, rendered: &Files) -> Result<Merged> {
        self.read(|db| {
            let sql = "SELECT project, base_version FROM runs WHERE id = ?";
            let (project, base): (i64, u32) =
                db.row(sql, [run], |row| row.try_into())?.ok_or_else(missing_row)?;
            Ok(Earlier::of(db, project, base)?.merge(rendered)?)
        })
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
            let mut newest = Earlier::of(db, project, versions::require_head(db, project)?)?;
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

impl Earlier {
    fn of(db: &Connection, project: i64, number: u32) -> Outcome<Self> {
        let sql =
            "SELECT tree, rendered, template_hash IS NULL FROM versions WHERE project = ? AND number = ?";
        let row = db.row(sql, (project, number), |row| row.try_into())?;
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
