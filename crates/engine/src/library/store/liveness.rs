//! Whether a run is alive. Its process holds a lock on a file, which the system frees however the process ends.
//!
//! Each claim has a file of its own, so no file is ever locked by a second owner and removing one races with nothing.

use std::fs::{self, TryLockError};
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::sql::{Outcome, Queries as _, word};
use super::{Library, new_id, refuse};
use crate::events::RunState;
use crate::{Code, Error, ErrorAction, Result};

/// This process's hold on a run. Once it is dropped, a run that is still `running` reads as `stopped`.
#[derive(Debug)]
pub struct RunClaim {
    pub(super) name: String,
    path: PathBuf,
    _lock: fs::File,
}

impl RunClaim {
    pub(super) fn new(library: &Path) -> Outcome<Self> {
        let name = new_id();
        let path = lock_path(library, &name);
        fs::create_dir_all(library.with_file_name("claims"))?;
        let lock = fs::File::create_new(&path)?;
        lock.lock()?;
        Ok(Self { name, path, _lock: lock })
    }
}

impl Drop for RunClaim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn lock_path(library: &Path, claim: &str) -> PathBuf {
    // The name comes from the database, which a backup may have brought from anywhere.
    library.with_file_name("claims").join(claim.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

fn is_held(library: &Path, claim: &str) -> bool {
    fs::File::open(lock_path(library, claim))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Refuses while any run is alive. The claims decide, since `db` may be damaged; it only gives the run's id.
pub(super) fn require_no_claim(db: Option<&Connection>, library: &Path) -> Outcome<()> {
    let claims = fs::read_dir(library.with_file_name("claims")).into_iter().flatten().flatten();
    let mut names = claims.map(|claim| claim.file_name().to_string_lossy().into_owned());
    let Some(claim) = names.find(|claim| is_held(library, claim)) else { return Ok(()) };
    let run = db.and_then(|db| db.value::<String>("SELECT id FROM runs WHERE claim = ?", [claim]).ok());
    let unnamed =
        || Code::RunActive.error("A run is still going.", "Wait for it to end, or stop its process.");
    refuse(run.map_or_else(unnamed, |run| still_going(&run)))
}

fn still_going(run: &str) -> Error {
    let hint = format!("Wait for it to end, or stop it with `tenon cancel {run}`.");
    Code::RunActive
        .error(format!("The run {run} is still going."), hint)
        .with_action(ErrorAction::WaitOrCancel)
}

/// Refuses while a run of the project is alive. Clears away the claims of those that died.
pub(super) fn require_no_live_run(db: &Connection, library: &Path, project: i64) -> Outcome<()> {
    let sql = "SELECT id, claim FROM runs WHERE state = 'running' AND project = ?";
    let running: Vec<(String, String)> = db.rows(sql, [project], |row| row.try_into())?;
    for (run, claim) in running {
        if is_held(library, &claim) {
            return refuse(still_going(&run));
        }
        let _ = fs::remove_file(lock_path(library, &claim));
    }
    Ok(())
}

impl Library {
    /// The state of a run that was read as `stored`.
    pub(super) fn live_state(&self, run: &str, stored: RunState, claim: &str) -> Result<RunState> {
        if stored != RunState::Running || is_held(&self.path, claim) {
            return Ok(stored);
        }
        // It may have ended properly, or been resumed, since it was read. Only a fresh look can tell.
        let sql = "SELECT state, claim FROM runs WHERE id = ?";
        let now =
            self.read(|db| db.row(sql, [run], |row| Ok((word(row, "state")?, row.get::<_, String>(1)?))))?;
        match now {
            Some((state, newer)) if state != stored || newer != claim => self.live_state(run, state, &newer),
            _ => Ok(RunState::Stopped),
        }
    }

    /// The claims that are held now.
    pub(super) fn live_runs(&self) -> Result<Vec<String>> {
        let mut claims: Vec<String> =
            self.read(|db| db.column("SELECT claim FROM runs WHERE state = 'running'", []))?;
        claims.retain(|claim| is_held(&self.path, claim));
        Ok(claims)
    }
}
