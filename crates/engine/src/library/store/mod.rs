//! The database. Every process opens the same file; each change is one transaction, on the disk before it returns.

mod backup;
mod damage;
mod folders;
mod format;
mod journal;
mod liveness;
mod own_files;
mod projects;
mod renders;
mod reserve;
mod runs;
mod search;
mod settings;
mod sql;
mod terms;
mod trash;
mod trees;
mod versions;

use std::hash::{BuildHasher as _, RandomState};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use self::sql::{Fault, Outcome, Queries as _};
use crate::threads::locked;
use crate::{Code, Error, Result};

pub(super) use backup::restore;
pub(super) use folders::FolderRecord;
pub use journal::Step;
pub use liveness::RunClaim;
pub use projects::About;
pub use runs::{RunTarget, RunUpdate};
pub use versions::NewVersion;

/// How often other processes' changes are looked for.
const WATCH_EVERY: Duration = Duration::from_millis(400);

pub struct Library {
    path: PathBuf,
    /// Which file had that name when it was opened.
    identity: Option<u64>,
    /// Connections that nobody is using. With several, a search never waits for a long save.
    idle: Mutex<Vec<Connection>>,
    /// Why the library can only be read, if so.
    read_only: Option<Error>,
    /// The last revision that listeners know of.
    seen: AtomicI64,
    on_change: Box<dyn Fn() + Send + Sync>,
}

pub(super) fn path_in(home: &Path) -> PathBuf {
    home.join("library.db")
}

/// A part of a list: at most `limit` rows, after the first `offset`. The default is the whole list.
#[derive(Debug, Clone, Copy, Default)]
pub struct Page {
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

impl Page {
    fn sql(self) -> String {
        format!("LIMIT {} OFFSET {}", self.limit.map_or(-1, i64::from), self.offset.unwrap_or(0))
    }

    /// For a list that cannot be cut in SQL.
    fn of<T>(self, all: impl Iterator<Item = T>) -> Vec<T> {
        all.skip(self.offset.unwrap_or(0) as usize).take(self.limit.unwrap_or(u32::MAX) as usize).collect()
    }
}

impl Library {
    /// Opens the library in `home`, creating or migrating it. `on_change` is called when any process changes it.
    pub(super) fn open(home: &Path, on_change: impl Fn() + Send + Sync + 'static) -> Result<Arc<Self>> {
        let path = path_in(home);
        let (db, read_only) = format::open(&path).map_err(|fault| fault.explain(&path))?;
        let (idle, seen) = (Mutex::new(vec![db]), AtomicI64::new(0));
        let (identity, on_change) = (identity(&path), Box::new(on_change));
        let library = Arc::new(Self { path, identity, idle, read_only, seen, on_change });
        library.seen.store(library.read(revision)?, Ordering::SeqCst);
        if !library.is_read_only() {
            reserve::fill(&library.path);
            library.watch()?;
        }
        Ok(library)
    }

    /// The data directory.
    fn home(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(super) fn is_read_only(&self) -> bool {
        self.read_only.is_some()
    }

    /// The file was moved away, or a backup took its place. What is saved through this handle would be lost.
    pub(super) fn was_replaced(&self) -> bool {
        identity(&self.path) != self.identity
    }

    fn watch(self: &Arc<Self>) -> Result<()> {
        let (library, mut alive) = (Arc::downgrade(self), self.live_runs()?);
        let watch = move || {
            loop {
                std::thread::sleep(WATCH_EVERY);
                let Some(library) = library.upgrade() else { return };
                if library.was_replaced() {
                    return (library.on_change)();
                }
                let (Ok(now), Ok(running)) = (library.read(revision), library.live_runs()) else { continue };
                // A process that dies writes nothing, but its run has stopped all the same.
                let has_stopped = alive.iter().any(|run| !running.contains(run));
                alive = running;
                if library.seen.swap(now, Ordering::SeqCst) != now || has_stopped {
                    (library.on_change)();
                }
            }
        };
        let thread = std::thread::Builder::new().name("library-watch".into());
        thread.spawn(watch).map(drop).map_err(Error::internal)
    }

    fn connected<T>(&self, work: impl FnOnce(&mut Connection) -> Outcome<T>) -> Result<T> {
        let idle = || locked(&self.idle);
        let spare = idle().pop();
        let connect = || {
            if self.is_read_only() {
                format::connect_read_only(&self.path)
            } else {
                format::connect(&self.path)
            }
        };
        let outcome = spare.map_or_else(connect, Ok).and_then(|mut db| {
            let outcome = work(&mut db);
            idle().push(db);
            outcome
        });
        outcome.map_err(|fault| fault.explain(&self.path))
    }

    /// Reads from one moment of the library.
    fn read<T>(&self, work: impl FnOnce(&Connection) -> Outcome<T>) -> Result<T> {
        self.connected(|db| {
            let snapshot = db.transaction_with_behavior(TransactionBehavior::Deferred)?;
            format::require_current(&snapshot, &self.path)?;
            work(&snapshot)
        })
    }

    /// Makes a change, whole or not at all, and tells listeners.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> Outcome<T>) -> Result<T> {
        self.transact(true, work)
    }

    /// The same for a change that this process's listeners learn of otherwise, or need not.
    fn write_quietly<T>(&self, work: impl FnOnce(&Connection) -> Outcome<T>) -> Result<T> {
        self.transact(false, work)
    }

    fn transact<T>(&self, announce: bool, work: impl FnOnce(&Connection) -> Outcome<T>) -> Result<T> {
        self.read_only.clone().map_or(Ok(()), Err)?;
        let (value, missed_one) = self.connected(|db| {
            // Taking the write lock first lets SQLite wait for it; a reader that upgrades would fail at once.
            let change = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            format::require_current(&change, &self.path)?;
            let value = work(&change)?;
            let now: i64 = change.value("UPDATE revision SET value = value + 1 RETURNING value", [])?;
            if self.was_replaced() {
                let message = "The library was replaced or moved meanwhile, so this change was not saved.";
                return refuse(Code::LibraryReplaced.error(message, "Try again."));
            }
            change.commit()?;
            Ok((value, self.seen.swap(now, Ordering::SeqCst) != now - 1))
        })?;
        if announce || missed_one {
            (self.on_change)();
        }
        Ok(value)
    }
}

/// `None` where a file that is open cannot be replaced.
fn identity(path: &Path) -> Option<u64> {
    super::disk::identity(&path.metadata().ok()?)
}

fn revision(db: &Connection) -> Outcome<i64> {
    db.value("SELECT value FROM revision", [])
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// Twelve random hexadecimal digits. The system seeds them, so processes that start together differ.
fn new_id() -> String {
    format!("{:012x}", RandomState::new().hash_one(now()) >> 16)
}

fn refuse<T>(error: Error) -> Outcome<T> {
    Err(Fault::Refused(error))
}
