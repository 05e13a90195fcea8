//! Rendering an agent project again without losing what the user wrote in it.
//!
//! Each version remembers what the templates alone gave. Whatever differs from that is the user's.

use rusqlite::Connection;
use tenon_core::changes::Merged;
use tenon_core::links;
use tenon_core::verdict::{RENDER_RECORD, merge_render};

use super::projects::find;
use super::sql::{Outcome, Queries as _, missing_row};
use super::{Library, NewVersion, trees, versions};
use crate::library::{Updated, unresolved};
use crate::{Assessment, File, Files, Result};

/// The version that a render replaces.
struct BaseVersion {
    files: Files,
    rendered: Files,
    /// An import with no record of its render may have come from any templates, so `rendered` is only what today's gave
    /// for its spec.
    is_guessed: bool,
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
            if newest.is_guessed {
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
        let rendered: Files = trees::load(db, rendered)?;
        let is_guessed = is_imported && !rendered.contains_key(RENDER_RECORD);
        Ok(Self { files: trees::load(db, tree)?, rendered, is_guessed })
    }

    fn merge(&self, fresh: &Files) -> Result<Merged> {
        let merged = merge_render(&self.rendered, &self.files.with_copies(), fresh);
        Ok(Merged { files: links::restore(&self.files, &merged.files)?, ..merged })
    }
}
