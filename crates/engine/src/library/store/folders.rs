//! The folders that a project was exported to or imported from, with what each was last given.
//!
//! That is the base of the next merge. It is kept here so that a folder holds nothing but the project's files.

use std::path::Path;

use rusqlite::Connection;
use tenon_core::changes::{self, Merged};
use tenon_core::{links, sha256};

use super::projects::find;
use super::sql::{Outcome, Queries as _};
use super::{Library, NewVersion, damage, now, trees, versions};
use crate::library::{KnownFolder, Origin, Updated, disk, unresolved};
use crate::{File, Files, Result};

pub(crate) struct FolderRecord {
    pub base: Files,
    /// What an export that never reported back was writing. Any of it may have arrived.
    pub pending: Files,
}

impl Library {
    pub(crate) fn folder_record(&self, id: &str, folder: &Path) -> Result<Option<FolderRecord>> {
        self.read(|db| {
            let Some([base, pending]) = trees_of(db, find(db, id)?, folder)? else { return Ok(None) };
            Ok(Some(FolderRecord { base: trees::load(db, base)?, pending: trees::load(db, pending)? }))
        })
    }

    /// The projects that this folder was exported as or imported from, last used first.
    pub(crate) fn projects_of(&self, folder: &Path) -> Result<Vec<String>> {
        let sql = "SELECT p.id FROM folders f JOIN projects p ON p.key = f.project
                   WHERE f.path = ? AND p.trashed_at IS NULL AND p.head IS NOT NULL ORDER BY f.used_at DESC, f.id DESC";
        self.read(|db| db.column(sql, [folder.to_string_lossy()]))
    }

    /// Records, before anything is written, that `files` are going to a folder that came from `base`.
    pub(crate) fn begin_export(
        &self,
        id: &str,
        folder: &Path,
        base: Option<&Files>,
        files: &Files,
    ) -> Result<()> {
        self.write_quietly(|db| {
            let (project, path) = (find(db, id)?, folder.to_string_lossy());
            let (base, pending) = (base.map(|base| trees::save(db, base)).transpose()?, trees::save(db, files)?);
            // A folder that is empty now has nothing of the projects that it once held.
            let stale = "DELETE FROM folders WHERE path = ?1 AND ?2 IS NULL AND (project != ?3 OR source) RETURNING base, pending";
            let forgotten = db.rows(stale, (&path, base, project), |row| Ok([row.get(0)?, row.get(1)?]))?;
            set(db, project, folder, [base, Some(pending)])?;
            trees::release(db, forgotten.into_iter().flatten())
        })
    }

    /// Records whether that export arrived.
    pub(crate) fn end_export(&self, id: &str, folder: &Path, arrived: bool) -> Result<()> {
        self.write(|db| {
            let project = find(db, id)?;
            match trees_of(db, project, folder)? {
                Some([_, pending @ Some(_)]) if arrived => set(db, project, folder, [pending, None]),
                Some([None, pending]) => {
                    let sql = "DELETE FROM folders WHERE project = ? AND path = ?";
                    db.run(sql, (project, folder.to_string_lossy()))?;
                    trees::release(db, [pending])
                }
                Some([base, _]) => set(db, project, folder, [base, None]),
                None => Ok(()),
            }
        })
    }

    /// Merges what the user did in the folder, from `base` to `found`, into the project.
    pub(crate) fn pull(&self, id: &str, folder: &Path, base: &Files, found: &Files) -> Result<Updated> {
        self.write(|db| {
            let project = find(db, id)?;
            versions::require_head(db, project)?;
            let newest = versions::load(db, project, None)?;
            let Merged { files, conflicts } = if disk::HAS_LINKS {
                changes::merge(base, found, &newest)
            } else {
                let merged = changes::merge(base, found, &newest.with_copies());
                Merged { files: links::restore(&newest, &merged.files)?, ..merged }
            };
            let conflicts = versions::conflicts(db, project, &files, conflicts)?;
            let changed = files != newest;
            if changed {
                let note = format!("Pulled from {}", folder.display());
                // Who may read a file is no part of what was judged.
                let is_same = changes::differences(&newest, &files).all(|(_, old, new)| File::same(old, new));
                let assessment = match is_same {
                    true => self.detail(db, project, None)?.assessment,
                    false => unresolved(&conflicts).unwrap_or_default(),
                };
                let version = NewVersion { note, assessment, ..NewVersion::new(Origin::Pulled, files) };
                versions::add(db, project, &version)?;
            }
            set(db, project, folder, [Some(trees::save(db, found)?), None])?;
            Ok(Updated::new(self.detail(db, project, None)?, changed, conflicts))
        })
    }

    /// Records a patch that is being written to a file, so that a later one may replace it.
    pub(crate) fn remember_patch(&self, patch: &[u8]) -> Result<()> {
        self.write_quietly(|db| db.run("INSERT OR IGNORE INTO patches VALUES (?)", [sha256(patch)]).map(drop))
    }

    pub(crate) fn wrote_patch(&self, patch: &[u8]) -> Result<bool> {
        self.read(|db| db.value("SELECT EXISTS (SELECT 1 FROM patches WHERE hash = ?)", [sha256(patch)]))
    }
}

pub(super) fn remember_source(db: &Connection, project: i64, folder: &Path, tree: i64) -> Outcome<()> {
    set(db, project, folder, [Some(tree), None])?;
    db.run("UPDATE folders SET source = 1 WHERE project = ?", [project]).map(drop)
}

/// Last used first.
pub(super) fn list(db: &Connection, project: i64) -> Outcome<Vec<KnownFolder>> {
    let sql =
        "SELECT id, path, source, used_at FROM folders WHERE project = ? ORDER BY used_at DESC, id DESC";
    db.rows(sql, [project], |row| {
        Ok(KnownFolder { id: row.get(0)?, path: row.get(1)?, source: row.get(2)?, used_at: row.get(3)? })
    })
}

fn trees_of(db: &Connection, project: i64, folder: &Path) -> Outcome<Option<[Option<i64>; 2]>> {
    // With a wrong base, a merge would take the user's files for the project's. The index has a second copy.
    let sql = "SELECT base, pending, EXISTS (SELECT 1 FROM folders twin INDEXED BY folders_by_base
                   WHERE twin.base IS f.base AND twin.id = f.id)
               FROM folders f WHERE project = ? AND path = ?";
    let read = |row: &rusqlite::Row| Ok(([row.get(0)?, row.get(1)?], row.get::<_, bool>(2)?));
    match db.row(sql, (project, folder.to_string_lossy()), read)? {
        Some((_, false)) => Err(damage::in_record(db, project, &format!("the folder {}", folder.display()))),
        found => Ok(found.map(|(trees, _)| trees)),
    }
}

fn set(db: &Connection, project: i64, folder: &Path, [base, pending]: [Option<i64>; 2]) -> Outcome<()> {
    let earlier = trees_of(db, project, folder)?;
    db.run(
        "INSERT INTO folders (project, path, source, base, pending, used_at) VALUES (?1, ?2, 0, ?3, ?4, ?5)
         ON CONFLICT (project, path) DO UPDATE SET base = ?3, pending = ?4, used_at = ?5",
        (project, folder.to_string_lossy(), base, pending, now()),
    )?;
    trees::release(db, earlier.into_iter().flatten())
}
