//! Opening the file: creating it, migrating it, and refusing what is not ours to change.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use rusqlite_migration::{M, Migrations};

use super::sql::{Fault, Outcome, Queries as _};
use super::{backup, refuse};
use crate::library::disk;
use crate::{Code, Error};

/// Migration N turns format N - 1 into format N.
pub(super) const MIGRATIONS: &[&str] =
    &[include_str!("format-1.sql"), include_str!("format-2.sql"), include_str!("format-3.sql")];
pub(super) const FORMAT: u32 = MIGRATIONS.len() as u32;
/// "Tenn", in the file's header.
const APPLICATION_ID: i32 = 0x5465_6e6e;
/// Long enough for another process to save the largest project on a slow disk.
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(300);
const READ_WRITE: OpenFlags = OpenFlags::SQLITE_OPEN_READ_WRITE.union(OpenFlags::SQLITE_OPEN_NO_MUTEX);

/// The library at `path`, with the reason if it can only be read. Only then can it be in an earlier format.
pub(super) fn open(path: &Path) -> Outcome<(Connection, Option<Error>)> {
    keep_private(path);
    let fault = match open_with(path, MIGRATIONS) {
        Ok(db) => return Ok((db, None)),
        Err(fault) => fault.explain(path),
    };
    // Even a reader makes files beside the database. Where it cannot, projects should still list and export.
    let cannot_write = matches!(fault.code, Code::DiskFull | Code::LibraryUnwritable);
    if (cannot_write || fault.code == Code::LibraryDamaged)
        && size(&beside(path, "-wal")) == 0
        && let Ok(db) = connect_read_only(path)
    {
        match recognise(&db, path, FORMAT) {
            // Damage that stops a migration must not lock the user out of the projects that are sound.
            Ok(format) if cannot_write || format < FORMAT => return Ok((db, Some(fault))),
            Err(other) if cannot_write => return Err(other),
            _ => {}
        }
    }
    refuse(fault)
}

/// The library holds prompts and code, so keep it private whatever the umask or the folder's permissions.
fn keep_private(path: &Path) {
    let is_home = |folder: &Path| {
        dirs::home_dir()
            .zip(folder.canonicalize().ok())
            .is_some_and(|(home, folder)| home.starts_with(folder))
    };
    let folder = path.parent().filter(|folder| !is_home(folder)).map(Path::to_path_buf);
    let backups = path.with_file_name("backups");
    let kept = fs::read_dir(&backups).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = ["", "-wal", "-shm"].map(|ending| beside(path, ending));
    folder.into_iter().chain(files).chain(kept).chain([backups]).for_each(|place| disk::make_private(&place));
}

/// Starts a database that only the user can read. SQLite gives its logs the same permissions.
pub(super) fn create_private(path: &Path) -> Outcome<Connection> {
    disk::create(path, 0o600)?;
    Ok(Connection::open(path)?)
}

fn open_with(path: &Path, migrations: &[&str]) -> Outcome<Connection> {
    let latest = migrations.len() as u32;
    if !path.try_exists()? {
        create(path, migrations)?;
    }
    // SQLite would take an empty file for a new database, and discard its log.
    if size(path) == 0 {
        return Err(Fault::Damaged("the file is empty".into()));
    }
    let has_log = beside(path, "-wal").exists();
    let mut db = Connection::open_with_flags(path, READ_WRITE)?;
    // A log made now would be read-only too, and would stay so once the library no longer is.
    if db.is_readonly(rusqlite::MAIN_DB)? && !has_log {
        return Err(std::io::Error::other("it is read-only").into());
    }
    db.busy_timeout(BUSY_TIMEOUT)?;
    // Until the file is known to be ours, closing it must not move the log into it.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    let format = recognise(&db, path, latest)?;
    configure(&mut db)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    if format < latest {
        let _alone = lock(path)?;
        let format = recognise(&db, path, latest)?;
        if format < latest {
            let kept = backup::keep_copy(&db, path, &format!("format-{format}"))?;
            // A migration that fails changes nothing, and will be tried again at every start.
            migrate(&mut db, migrations).inspect_err(|_| drop(fs::remove_file(kept)))?;
        }
    }
    Ok(db)
}

/// Builds the library under another name, so that a file with its name is always whole.
fn create(path: &Path, migrations: &[&str]) -> Outcome<()> {
    let _alone = lock(path)?;
    if path.try_exists()? {
        return Ok(());
    }
    // The log of a library that was moved away would corrupt the new one.
    backup::set_aside(path)?;
    let draft = beside(path, ".new");
    remove(&draft);
    let mut db = create_private(&draft)?;
    db.execute_batch(&format!("PRAGMA auto_vacuum = FULL; PRAGMA application_id = {APPLICATION_ID};"))?;
    migrate(&mut db, migrations)?;
    db.execute_batch("PRAGMA journal_mode = WAL")?;
    db.close().map_err(|(_, cause)| cause)?;
    Ok(fs::rename(&draft, path)?)
}

pub(super) fn migrate(db: &mut Connection, migrations: &[&str]) -> Outcome<()> {
    // A migration may rebuild a table, which must not cascade. References are checked when it ends.
    db.pragma_update(None, "foreign_keys", false)?;
    let steps = migrations.iter().map(|sql| M::up(sql).foreign_key_check()).collect();
    Migrations::new(steps).to_latest(db).map_err(|cause| match cause {
        rusqlite_migration::Error::RusqliteError { err, .. } => {
            Fault::Sql(err).at(|| "a row cannot be migrated".into())
        }
        other => Fault::Damaged(other.to_string()),
    })?;
    Ok(db.pragma_update(None, "foreign_keys", true)?)
}

/// Keeps other processes from creating, migrating or replacing the library meanwhile.
pub(super) fn lock(path: &Path) -> Outcome<fs::File> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    let lock = fs::File::create(path.with_extension("lock"))?;
    lock.lock()?;
    Ok(lock)
}

pub(super) fn connect(path: &Path) -> Outcome<Connection> {
    let mut db = Connection::open_with_flags(path, READ_WRITE)?;
    configure(&mut db)?;
    Ok(db)
}

/// Reads a database that nothing is changing, and writes nothing, not even beside it.
pub(super) fn connect_read_only(path: &Path) -> Outcome<Connection> {
    let url = url::Url::from_file_path(std::path::absolute(path)?);
    let url = url.map_err(|()| Error::internal(format_args!("{} has no URL", path.display())))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Ok(Connection::open_with_flags(format!("{url}?immutable=1"), flags)?)
}

fn configure(db: &mut Connection) -> Outcome<()> {
    db.busy_timeout(BUSY_TIMEOUT)?;
    db.set_transaction_behavior(TransactionBehavior::Immediate);
    db.set_prepared_statement_cache_capacity(64);
    Ok(db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF;
         PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8000000;",
    )?)
}

/// The format of a library that is ours and no newer than `latest`.
pub(super) fn recognise(db: &Connection, path: &Path, latest: u32) -> Outcome<u32> {
    if db.value::<i32>("PRAGMA application_id", [])? != APPLICATION_ID {
        return Err(Fault::Damaged("it is not a Tenon library".into()));
    }
    match db.value("PRAGMA user_version", [])? {
        0 => Err(Fault::Damaged("it names no format".into())),
        format if format > latest => refuse(too_new(path, format)),
        format => Ok(format),
    }
}

/// A newer Tenon may migrate the library while this one has it open.
pub(super) fn require_current(db: &Connection, path: &Path) -> Outcome<()> {
    match db.value("PRAGMA user_version", [])? {
        ..=FORMAT => Ok(()),
        format => refuse(too_new(path, format)),
    }
}

fn too_new(path: &Path, format: u32) -> Error {
    let place = path.display();
    let message = format!(
        "A newer Tenon wrote {place}, in format {format}; this one reads up to {FORMAT}. It was not touched."
    );
    Code::LibraryTooNew.error(message, "Update Tenon, or set TENON_HOME to another folder.")
}

/// Removes a database with its logs.
pub(super) fn remove(path: &Path) {
    for ending in ["", "-journal", "-wal", "-shm"] {
        let _ = fs::remove_file(beside(path, ending));
    }
}

pub(super) fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

pub(super) fn size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_1_with_a_setting() -> (tempfile::TempDir, PathBuf) {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("library.db");
        open_with(&path, &MIGRATIONS[..1])
            .unwrap()
            .run("INSERT INTO settings VALUES ('a', '1')", [])
            .unwrap();
        (home, path)
    }

    fn format_and_settings(path: &Path) -> (u32, u32) {
        let db = connect(path).unwrap();
        (db.value("PRAGMA user_version", []).unwrap(), db.value("SELECT count(*) FROM settings", []).unwrap())
    }

    #[test]
    fn processes_that_start_together_migrate_once_after_one_backup() {
        let (home, path) = format_1_with_a_setting();
        let next = [MIGRATIONS[0], "INSERT INTO settings VALUES ('b', '2')"];
        std::thread::scope(|scope| {
            (0..4).for_each(|_| drop(scope.spawn(|| open_with(&path, &next).unwrap())))
        });
        assert_eq!(format_and_settings(&path), (2, 2));
        let backups: Vec<_> = fs::read_dir(home.path().join("backups")).unwrap().flatten().collect();
        assert_eq!(backups.len(), 1);
        assert_eq!(format_and_settings(&backups[0].path()), (1, 1));
    }

    #[test]
    fn a_migration_that_fails_half_way_changes_nothing() {
        let (_home, path) = format_1_with_a_setting();
        assert!(open_with(&path, &[MIGRATIONS[0], "DELETE FROM settings", "DROP TABLE absent"]).is_err());
        assert_eq!(format_and_settings(&path), (1, 1));
    }
}
