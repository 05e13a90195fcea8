//! Making room on a full disk.
//!
//! SQLite needs space even to delete, for its log. So a file beside the library holds some back. With that given up,
//! a project is deleted in steps small enough to fit, each of which leaves more room for the next.

use std::fs;
use std::io::{Seek as _, SeekFrom, Write as _};
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::Library;
use super::format;
use super::sql::{Fault, Outcome, Queries as _};
use crate::{Code, Result};

const LEAST_BYTES: u64 = 256 << 10;
/// Deleting one large file rewrites a page of SQLite's maps for every 450 or so that it frees.
const LIBRARY_BYTES_PER_BYTE: u64 = 256;
const FIRST_STEP: u32 = 4;
const LARGEST_STEP: u32 = 4096;

fn path_of(library: &Path) -> PathBuf {
    library.with_extension("reserve")
}

/// Grows the reserve file as far as there is room.
pub(super) fn fill(library: &Path) {
    let (path, wanted) = (path_of(library), LEAST_BYTES + format::size(library) / LIBRARY_BYTES_PER_BYTE);
    let held = format::size(&path);
    if held < wanted {
        // Zeros would take no space on a disk that compresses.
        let mut noise = vec![0; (wanted - held) as usize];
        fastrand::fill(&mut noise);
        let _ = crate::library::disk::create(&path, 0o600);
        let file = fs::File::options().write(true).open(path);
        let _ =
            file.and_then(|mut file| file.seek(SeekFrom::Start(held)).and_then(|_| file.write_all(&noise)));
    }
}

impl Library {
    /// Gives `work` a connection of its own and the reserve's space. The library may be in an earlier format.
    pub(super) fn with_reserve<T>(&self, work: impl FnOnce(&mut Connection) -> Outcome<T>) -> Result<T> {
        let _ = fs::remove_file(path_of(&self.path));
        let done = format::connect(&self.path).and_then(|mut db| {
            format::require_current(&db, &self.path)?;
            checkpoint(&db);
            let done = work(&mut db)?;
            step(&mut db, |db| db.run("UPDATE revision SET value = value + 1", [])).map(|_| done)
        });
        fill(&self.path);
        (self.on_change)();
        done.map_err(|fault| match fault.explain(&self.path) {
            error if error.code == Code::DiskFull => {
                let place = self.path.display();
                let message = format!("The disk that holds the library {place} is too full even to delete.");
                Code::DiskFull.error(message, "Free about 1 MB there, and try again.")
            }
            error => error,
        })
    }
}

/// One transaction, after which the log's space is free again.
pub(super) fn step<T>(db: &mut Connection, work: impl FnOnce(&Connection) -> Outcome<T>) -> Outcome<T> {
    let done = db.transaction().map_err(Fault::from).and_then(|change| {
        let value = work(&change)?;
        Ok(change.commit().map(|()| value)?)
    });
    checkpoint(db);
    done
}

/// Repeats `work`, which does at most so many things and says how many it did, until nothing is left to do.
pub(super) fn in_steps(
    db: &mut Connection,
    work: impl Fn(&Connection, u32) -> Outcome<usize>,
) -> Outcome<()> {
    let mut size = FIRST_STEP;
    loop {
        match step(db, |db| work(db, size)) {
            Ok(0) => return Ok(()),
            Ok(_) => size = LARGEST_STEP.min(size * 2),
            Err(Fault::Sql(cause))
                if size > 1 && cause.sqlite_error_code() == Some(rusqlite::ErrorCode::DiskFull) =>
            {
                size = size.div_ceil(4);
            }
            Err(fault) => return Err(fault),
        }
    }
}

/// Moves the log into the library, which shrinks by what was freed. Should that fail now, it happens later.
pub(super) fn checkpoint(db: &Connection) {
    let _ = db.value::<i64>("PRAGMA wal_checkpoint(TRUNCATE)", []);
}
