//! The trash. Deleting can be undone until it is emptied.

use rusqlite::Connection;

use super::liveness::require_no_live_run;
use super::sql::{Outcome, Queries as _};
use super::{Library, now, projects, trees};
use crate::library::{EmptiedTrash, ProjectSummary};
use crate::{Error, Result};

impl Library {
    pub(crate) fn trash(&self, id: &str) -> Result<ProjectSummary> {
        self.write(|db| {
            let key = projects::find(db, id)?;
            require_no_live_run(db, &self.path, Some(key))?;
            db.run("UPDATE projects SET trashed_at = ?2 WHERE key = ?1", [key, now()])?;
            self.summary(db, key)
        })
    }

    pub(crate) fn untrash(&self, id: &str) -> Result<ProjectSummary> {
        self.write(|db| {
            let key = find_trashed(db, id)?;
            db.run("UPDATE projects SET trashed_at = NULL WHERE key = ?", [key])?;
            self.summary(db, key)
        })
    }

    /// Deletes one project of the trash, or all of them, for good.
    pub(crate) fn empty_trash(&self, id: Option<&str>) -> Result<EmptiedTrash> {
        let used = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let emptied = self.write(|db| {
            let keys = match id {
                Some(id) => vec![find_trashed(db, id)?],
                None => db.column("SELECT key FROM projects WHERE trashed_at IS NOT NULL", [])?,
            };
            let before: i64 = db.value(used, [])?;
            keys.iter().try_for_each(|key| erase(db, *key))?;
            if !keys.is_empty() {
                // The index keeps a deleted row's words until it is rewritten.
                db.run("INSERT INTO search (search) VALUES ('optimize')", [])?;
            }
            let bytes_freed = (before - db.value::<i64>(used, [])?).max(0) as u64;
            Ok(EmptiedTrash { projects: keys.len() as u64, bytes_freed })
        })?;
        // The file shrinks when the log is moved into it. Should that fail now, it happens later.
        let _ = self.connected(|db| db.value::<i64>("PRAGMA wal_checkpoint(TRUNCATE)", []));
        Ok(emptied)
    }
}

fn find_trashed(db: &Connection, id: &str) -> Outcome<i64> {
    let absent = || {
        Error::not_found(
            "not_in_trash",
            format!("The trash holds no project {id:?}."),
            "`tenon trash` lists what it holds.",
        )
    };
    Ok(projects::look_up(db, id, true)?.ok_or_else(absent)?)
}

fn erase(db: &Connection, project: i64) -> Outcome<()> {
    let held = db.rows(
        "SELECT tree, rendered FROM versions WHERE project = ?1
         UNION SELECT templates, draft FROM runs WHERE project = ?1
         UNION SELECT base, pending FROM folders WHERE project = ?1",
        [project],
        |row| Ok([row.get(0)?, row.get(1)?]),
    )?;
    let recency: i64 = db.value("DELETE FROM projects WHERE key = ? RETURNING recency", [project])?;
    db.run("DELETE FROM search WHERE rowid = ?", [recency])?;
    trees::release(db, held.into_iter().flatten())
}
