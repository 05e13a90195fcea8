//! A backup also carries the user's own files from the data directory, in a table that no live library has.

use std::path::Path;

use rusqlite::Connection;

use super::sql::{Outcome, Queries as _, word};
use crate::ProjectPath;
use crate::data_directory::{self, PRICES, PROGRAM_DATA, TEMPLATES};

pub(super) fn pack(backup: &Connection, home: &Path) -> Outcome<()> {
    backup
        .execute_batch("BEGIN; CREATE TABLE own_files (path TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT")?;
    for name in [TEMPLATES, PRICES, PROGRAM_DATA] {
        for (path, place) in data_directory::files(home, &home.join(name)) {
            backup.run("INSERT INTO own_files VALUES (?, ?)", (path.as_str(), std::fs::read(place)?))?;
        }
    }
    Ok(backup.execute_batch("COMMIT")?)
}

/// Puts back the files that are missing, and drops the table. A file that is there may be newer, so it stays.
pub(super) fn unpack(backup: &Connection, home: &Path) -> Outcome<()> {
    if !backup.table_exists(None, "own_files")? {
        return Ok(());
    }
    for path in backup.rows("SELECT path FROM own_files", [], |row| word::<ProjectPath>(row, "path"))? {
        let is_own =
            path.as_str() == PRICES || path.inside(TEMPLATES).or(path.inside(PROGRAM_DATA)).is_some();
        if is_own && !home.join(path.as_str()).exists() {
            let bytes: Vec<u8> =
                backup.value("SELECT bytes FROM own_files WHERE path = ?", [path.as_str()])?;
            data_directory::write(&home.join(path.as_str()), &bytes)?;
        }
    }
    Ok(backup.execute_batch("DROP TABLE own_files")?)
}
