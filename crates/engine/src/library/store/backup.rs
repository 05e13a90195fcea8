//! Copies of the whole library, and checking that one is sound.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, ffi};

use super::format::{self, FORMAT, beside};
use super::sql::{Fault, Outcome, Queries as _};
use super::{Library, liveness, new_id, own_files, path_in, refuse, trees};
use crate::library::{LibraryReport, disk};
use crate::{Code, ErrorAction, Result};

impl Library {
    /// Reads every page and every file's contents, and fails if any is damaged.
    pub(crate) fn check(&self) -> Result<LibraryReport> {
        self.read(|db| report(db, &self.path))
    }

    /// Writes a consistent snapshot of the library as a single file, while others go on using it.
    pub(crate) fn back_up(&self, to: &Path) -> Result<LibraryReport> {
        let to = &disk::resolve(to)?;
        if to.symlink_metadata().is_ok() {
            let message = format!("{} exists already, and a backup replaces nothing.", to.display());
            return Err(Code::FileExists.error(message, "Choose a new name."));
        }
        let report = disk::place(to, |draft| {
            let copied = self.connected(|db| Ok(copy(db, draft)))?;
            let outcome = copied.and_then(|()| {
                own_files::pack(&format::connect(draft)?, self.home())?;
                report(&format::connect_read_only(draft)?, draft)
            });
            outcome.map_err(|fault| match fault.explain(&self.path) {
                error if error.code == Code::DiskFull => disk::failure(to, &ErrorKind::StorageFull.into()),
                error => error,
            })
        })?;
        Ok(LibraryReport { path: to.display().to_string(), ..report })
    }
}

fn report(db: &Connection, path: &Path) -> Outcome<LibraryReport> {
    // This comes first because it can name the project and the file.
    trees::check_contents(db)?;
    let verdict: String = db.value("PRAGMA integrity_check(1)", [])?;
    if verdict != "ok" {
        return Err(Fault::Damaged(verdict.replace('\n', " ")));
    }
    if let Some(table) = db.maybe::<String>("PRAGMA foreign_key_check", [])? {
        return Err(Fault::Damaged(format!("{table} refers to a row that is missing")));
    }
    let number = |sql| db.value::<i64>(sql, []).map(|number| number as u64);
    Ok(LibraryReport {
        path: path.display().to_string(),
        format: db.value("PRAGMA user_version", [])?,
        projects: number("SELECT count(*) FROM projects")?,
        versions: number("SELECT count(*) FROM versions")?,
        bytes: number("PRAGMA page_count")? * number("PRAGMA page_size")?,
    })
}

/// Replaces all of `to` with all of `from`, in one transaction.
fn overwrite(from: &Connection, to: &mut Connection) -> Outcome<()> {
    match Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), None).into()),
    }
}

fn copy(db: &Connection, to: &Path) -> Outcome<()> {
    let mut target = format::create_private(to)?;
    let copied = overwrite(db, &mut target);
    drop(target);
    if copied.is_err() {
        format::remove(to);
    }
    copied
}

/// A new name in the `backups` folder beside the library.
fn backup_path(library: &Path, why: &str) -> Outcome<PathBuf> {
    let folder = library.with_file_name("backups");
    fs::create_dir_all(&folder)?;
    disk::make_private(&folder);
    let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
    Ok(folder.join(format!("{time}-{why}-{}.db", &new_id()[..4])))
}

pub(super) fn keep_copy(db: &Connection, library: &Path, why: &str) -> Outcome<PathBuf> {
    let path = backup_path(library, why)?;
    copy(db, &path).map(|()| path)
}

/// Moves whatever is left of a library into the `backups` folder.
pub(super) fn set_aside(library: &Path) -> Outcome<Option<PathBuf>> {
    let endings: Vec<_> =
        ["", "-wal", "-shm"].into_iter().filter(|end| beside(library, end).exists()).collect();
    if endings.is_empty() {
        return Ok(None);
    }
    let path = backup_path(library, "damaged")?;
    endings.iter().try_for_each(|end| fs::rename(beside(library, end), beside(&path, end)))?;
    Ok(Some(path))
}

/// Makes the backup at `from` the library of `home`, and returns where the library that it replaces is kept.
pub(crate) fn restore(home: &Path, from: &Path) -> Result<Option<PathBuf>> {
    let path = path_in(home);
    let backup = open_backup(from, &path)?;
    let draft = beside(&path, ".restoring");
    let restored = (|| {
        let existed = path.exists();
        let current = existed.then(|| format::open(&path).map_err(|fault| fault.explain(&path)));
        let _alone = format::lock(&path)?;
        let _ = fs::remove_file(&draft);
        copy(&backup, &draft)?;
        let mut prepared = format::connect(&draft)?;
        format::migrate(&mut prepared, format::MIGRATIONS)?;
        // Other processes notice the restore only if the revision differs from the last that they saw.
        prepared.run("UPDATE revision SET value = abs(random() >> 8)", [])?;
        liveness::require_no_claim(current.as_ref().and_then(|open| Some(&open.as_ref().ok()?.0)), &path)?;
        own_files::unpack(&prepared, home)?;
        match current {
            Some(Ok((_, Some(error))) | Err(error)) if error.code != Code::LibraryDamaged => {
                return refuse(error);
            }
            // Going through SQLite keeps other processes' connections valid.
            Some(Ok((mut db, None))) if is_sound(&db) => {
                let kept = keep_copy(&db, &path, "before-restore")?;
                return overwrite(&prepared, &mut db).map(|()| Some(kept));
            }
            damaged => drop(damaged),
        }
        prepared.close().map_err(|(_, cause)| cause)?;
        let kept = set_aside(&path)?;
        fs::rename(&draft, &path)?;
        Ok(kept)
    })();
    let _ = fs::remove_file(&draft);
    restored.map_err(|fault| fault.explain(&path))
}

fn is_sound(db: &Connection) -> bool {
    db.value::<String>("PRAGMA quick_check(1)", []).is_ok_and(|verdict| verdict == "ok")
}

fn open_backup(from: &Path, library: &Path) -> Result<Connection> {
    let unusable = |cause: &dyn std::fmt::Display| {
        let message = format!("{} cannot be restored: {cause}. The library was not changed.", from.display());
        Code::BadBackup
            .error(message, "Choose a file that `tenon library backup` wrote.")
            .with_action(ErrorAction::ChooseBackup)
    };
    let real = from.canonicalize().map_err(|cause| unusable(&cause))?;
    if library.canonicalize().is_ok_and(|library| library == real) {
        return Err(unusable(&"it is the library itself"));
    }
    let checked = || {
        // A library that was copied by hand may have its newest changes in a log beside it.
        let has_log = format::size(&beside(&real, "-wal")) > 0;
        let db = if has_log { format::connect(&real) } else { format::connect_read_only(&real) }?;
        format::recognise(&db, from, FORMAT)?;
        report(&db, from).map(|_| db)
    };
    checked().map_err(|fault| match fault {
        Fault::Refused(error) => error,
        fault => unusable(&fault),
    })
}
