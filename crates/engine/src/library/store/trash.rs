//! The trash. Deleting can be undone until it is emptied.

use rusqlite::Connection;

use super::liveness::require_no_live_run;
use super::reserve::{self, in_steps, step};
use super::sql::{Outcome, Queries as _};
use super::{Library, now, projects, refuse, trees};
use crate::data_directory;
use crate::library::{EmptiedTrash, ProjectSummary};
use crate::{Code, ErrorAction, ProjectPath, Result};

/// The `trashed_at` of a project that is being deleted in steps, and may have lost files already.
pub(super) const ERASING: i64 = 0;

impl Library {
    pub(crate) fn trash(&self, id: &str) -> Result<ProjectSummary> {
        let trash = |db: &Connection| {
            let key = projects::find(db, id)?;
            require_no_live_run(db, &self.path, key)?;
            db.run("UPDATE projects SET trashed_at = ?2 WHERE key = ?1", [key, now()])?;
            self.summary(db, key)
        };
        match self.write(trash) {
            Err(error) if error.code == Code::DiskFull => self.with_reserve(|db| step(db, trash)),
            trashed => trashed,
        }
    }

    pub(crate) fn untrash(&self, id: &str) -> Result<ProjectSummary> {
        self.write(|db| {
            let key = find_trashed(db, id)?;
            let sql = "UPDATE projects SET trashed_at = NULL WHERE key = ? AND trashed_at != ?";
            if db.run(sql, [key, ERASING])? == 0 {
                let message = format!("{id:?} was being deleted for good when that was cut off.");
                let error = Code::HalfDeleted.error(message, "Finish with `tenon trash empty`.");
                return refuse(error.with_action(ErrorAction::EmptyTrash));
            }
            self.summary(db, key)
        })
    }

    /// Deletes one project of the trash, or all of them, for good, with their logs and what their programs wrote.
    pub(crate) fn empty_trash(&self, id: Option<&str>) -> Result<EmptiedTrash> {
        let named = |db: &Connection, key| db.value::<String>("SELECT id FROM projects WHERE key = ?", [key]);
        let ids: Vec<_> =
            self.read(|db| to_delete(db, id)?.into_iter().map(|key| named(db, key)).collect())?;
        let runs_of =
            |db: &Connection, key| db.column::<String>("SELECT id FROM runs WHERE project = ?", [key]);
        let runs: Vec<_> =
            self.read(|db| to_delete(db, id)?.into_iter().map(|key| runs_of(db, key)).collect())?;
        let emptied = self.delete_trashed(id)?;
        runs.iter().flatten().for_each(|run| crate::debug_log::delete(self.home(), run));
        for id in ids.iter().filter(|id| ProjectPath::new(*id).is_ok()) {
            let _ = std::fs::remove_dir_all(data_directory::program_data(self.home(), id));
        }
        Ok(emptied)
    }

    fn delete_trashed(&self, id: Option<&str>) -> Result<EmptiedTrash> {
        let at_once = self.write(|db| {
            let (keys, before) = (to_delete(db, id)?, used_bytes(db)?);
            keys.iter().try_for_each(|key| erase(db, *key))?;
            if !keys.is_empty() {
                db.run(REWRITE_INDEX, [])?;
            }
            emptied(db, &keys, before)
        });
        match at_once {
            Err(error) if error.code == Code::DiskFull => self.with_reserve(|db| empty_in_steps(db, id)),
            emptied => {
                let emptied = emptied?;
                let _ = self.connected(|db| {
                    // An interrupted deletion in steps leaves `auto_vacuum` incremental.
                    db.execute_batch(SHRINK_AT_COMMIT)?;
                    reserve::checkpoint(db);
                    Ok(())
                });
                Ok(emptied)
            }
        }
    }
}

/// The search index keeps a deleted row's words until it is rewritten.
const REWRITE_INDEX: &str = "INSERT INTO search (search) VALUES ('optimize')";
const SHRINK_AT_COMMIT: &str = "PRAGMA auto_vacuum = FULL";

fn to_delete(db: &Connection, id: Option<&str>) -> Outcome<Vec<i64>> {
    match id {
        Some(id) => Ok(vec![find_trashed(db, id)?]),
        None => db.column("SELECT key FROM projects WHERE trashed_at IS NOT NULL", []),
    }
}

fn used_bytes(db: &Connection) -> Outcome<i64> {
    let sql = "SELECT (page_count - freelist_count) * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    db.value(sql, [])
}

fn emptied(db: &Connection, keys: &[i64], bytes_before: i64) -> Outcome<EmptiedTrash> {
    let bytes_freed = (bytes_before - used_bytes(db)?).max(0) as u64;
    Ok(EmptiedTrash { projects: keys.len() as u64, bytes_freed })
}

fn empty_in_steps(db: &mut Connection, id: Option<&str>) -> Outcome<EmptiedTrash> {
    let before = used_bytes(db)?;
    let keys = step(db, |db| {
        let keys = to_delete(db, id)?;
        let mark = "UPDATE projects SET trashed_at = ?2 WHERE key = ?1";
        keys.iter().try_for_each(|key| db.run(mark, [*key, ERASING]).map(drop)).map(|()| keys)
    })?;
    // Shrinking at a commit would move as many pages through the log as were freed.
    db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
    in_steps(db, delete_files)?;
    for table in ["events", "steps"] {
        let sql = format!(
            "DELETE FROM {table} WHERE rowid IN (SELECT {table}.rowid FROM projects JOIN runs ON project = projects.key
                 JOIN {table} ON run = runs.key WHERE trashed_at = ? LIMIT ?)"
        );
        in_steps(db, |db, most| db.run(&sql, (ERASING, most)))?;
    }
    for key in &keys {
        in_steps(db, shrink)?;
        step(db, |db| erase(db, *key))?;
    }
    in_steps(db, shrink)?;
    db.execute_batch(SHRINK_AT_COMMIT)?;
    // There may be no room for this even now. The words that it would remove match no project.
    let _ = step(db, |db| db.run(REWRITE_INDEX, []));
    emptied(db, &keys, before)
}

/// Deletes some of the files that only projects marked as [`ERASING`] hold.
fn delete_files(db: &Connection, most: u32) -> Outcome<usize> {
    let [erasing, others] = ["IS", "IS NOT"]
        .map(|is| trees::held_by(&format!("SELECT key FROM projects WHERE trashed_at {is} ?1")));
    let sql = format!(
        "DELETE FROM tree_files WHERE (tree, path) IN
             (SELECT tree, path FROM tree_files WHERE tree IN ({erasing} EXCEPT {others}) LIMIT ?2) RETURNING blob"
    );
    let blobs = db.column(&sql, (ERASING, most))?;
    trees::release_blobs(db, &blobs).map(|()| blobs.len())
}

/// Gives some free pages back to the disk.
fn shrink(db: &Connection, most: u32) -> Outcome<usize> {
    Ok(db.rows(&format!("PRAGMA incremental_vacuum({most})"), [], |_| Ok(()))?.len())
}

fn find_trashed(db: &Connection, id: &str) -> Outcome<i64> {
    let absent = || {
        Code::NotInTrash
            .error(format!("The trash holds no project {id:?}."), "`tenon trash` lists what it holds.")
            .with_action(ErrorAction::ChooseProject)
    };
    Ok(projects::look_up(db, id, true)?.ok_or_else(absent)?)
}

fn erase(db: &Connection, project: i64) -> Outcome<()> {
    let held: Vec<i64> = db.column(&trees::held_by("?1"), [project])?;
    let recency: i64 = db.value("DELETE FROM projects WHERE key = ? RETURNING recency", [project])?;
    db.run("DELETE FROM search WHERE rowid = ?", [recency])?;
    trees::release(db, held.into_iter().map(Some))
}
