//! Rendering an agent project again without losing what the user wrote in it.
//!
//! Each version remembers what the templates alone gave. Whatever differs from that is the user's.

use rusqlite::Connection;
use tenon_core::changes::{self, Merged};
use tenon_core::links;
use tenon_core::render::SPEC_FILE;

use super::projects::find;
use super::sql::{Outcome, Queries as _, missing_row};
use super::{Library, NewVersion, trees, versions};
use crate::library::{Updated, unresolved};
use crate::{Assessment, File, Files, ProjectPath, Result};

/// The version that a render replaces.
struct BaseVersion {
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
            let Merged { files, conflicts } = BaseVersion::of(db, project, base)?.merge(rendered)?;
            Ok(Merged {
                conflicts: versions::conflicts(db, project, &files, conflicts)?,
                files: files.with_copies(),
            })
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
            let mut newest = BaseVersion::of(db, project, versions::require_head(db, project)?)?;
            let fresh = render(&newest.files.with_copies())?;
            if newest.is_imported {
                // An edit cannot be told from an older template's text, so both sides are shown.
                let copies = newest.files.with_copies();
                newest.rendered.retain(|path, file| File::same(copies.get(path), Some(file)));
            }
            let Merged { files, conflicts } = newest.merge(&fresh.files)?;
            let changed = files != newest.files;
            let conflicts =
                versions::conflicts(db, project, &files, if changed { conflicts } else { Vec::new() })?;
            if changed {
                let assessment = unresolved(&conflicts).unwrap_or_else(|| assess(&files.with_copies()));
                let rendered = Some(fresh.files);
                versions::add(db, project, &NewVersion { files, assessment, rendered, ..fresh })?;
            }
            Ok(Updated::new(self.detail(db, project, None)?, changed, conflicts))
        })
    }
}

impl BaseVersion {
    fn of(db: &Connection, project: i64, number: u32) -> Outcome<Self> {
        let sql =
            "SELECT tree, rendered, template_hash IS NULL FROM versions WHERE project = ? AND number = ?";
        let row = db.row(sql, (project, number), |row| row.try_into())?;
        let (tree, rendered, is_imported) = row.ok_or_else(missing_row)?;
        Ok(Self { files: trees::load(db, tree)?, rendered: trees::load(db, rendered)?, is_imported })
    }

    fn merge(&self, fresh: &Files) -> Result<Merged> {
        let (mut base, yours) = (self.rendered.clone(), self.files.with_copies());
        // The fresh spec was made from the edited one, so it holds those edits already.
        if let Some(spec) = yours.get(SPEC_FILE) {
            base.insert(ProjectPath::new(SPEC_FILE)?, spec.clone());
        }
        let merged = changes::merge(&base, &yours, fresh);
        Ok(Merged { files: links::restore(&self.files, &merged.files)?, ..merged })
    }
}
