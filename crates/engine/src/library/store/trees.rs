//! Sets of files. Contents are stored once, by hash, and so is each set.

use std::collections::BTreeMap;

use rusqlite::{Connection, params};
use tenon_core::verdict::{RECEIPT_PATH, Receipt};
use tenon_core::{limits, sha256};

use super::sql::{Fault, Outcome, Queries as _, word};
use crate::library::FileEntry;
use crate::{File, Files, ProjectPath};

/// A stored file, without its contents.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    blob: i64,
    hash: String,
    size: u64,
    pub executable: bool,
}

pub(super) type Listing = BTreeMap<ProjectPath, Entry>;

pub(super) fn save(db: &Connection, files: &Files) -> Outcome<i64> {
    let entries = files.iter().map(|(path, file)| Ok((path.clone(), save_file(db, file)?)));
    save_listing(db, &entries.collect::<Outcome<_>>()?)
}

pub(super) fn save_file(db: &Connection, file: &File) -> Outcome<Entry> {
    let (hash, size) = (sha256(&file.bytes), file.bytes.len() as u64);
    limits::PROJECT_BYTES.check(size)?;
    let blob = match db.maybe("SELECT id FROM blobs WHERE hash = ?", [&hash])? {
        Some(blob) => blob,
        None => {
            db.value("INSERT INTO blobs (hash, bytes) VALUES (?, ?) RETURNING id", (&hash, &file.bytes[..]))?
        }
    };
    Ok(Entry { blob, hash, size, executable: file.executable })
}

pub(super) fn save_listing(db: &Connection, listing: &Listing) -> Outcome<i64> {
    limits::PROJECT_FILES.check(listing.len() as u64)?;
    limits::PROJECT_BYTES.check(listing.values().map(|entry| entry.size).sum())?;
    let line = |(path, entry): (_, &Entry)| format!("{} {} {path}\n", entry.hash, u8::from(entry.executable));
    let hash = sha256(listing.iter().map(line).collect::<String>().as_bytes());
    if let Some(tree) = db.maybe("SELECT id FROM trees WHERE hash = ?", [&hash])? {
        return Ok(tree);
    }
    let tree = db.value("INSERT INTO trees (hash) VALUES (?) RETURNING id", [&hash])?;
    for (path, entry) in listing {
        let row = params![tree, path.as_str(), entry.blob, entry.executable];
        db.run("INSERT INTO tree_files (tree, path, blob, executable) VALUES (?, ?, ?, ?)", row)?;
    }
    Ok(tree)
}

/// No tree has no files.
pub(super) fn listing(db: &Connection, tree: Option<i64>) -> Outcome<Listing> {
    let sql = "SELECT path, blob, hash, length(bytes), executable
               FROM tree_files JOIN blobs ON blobs.id = blob WHERE tree = ?";
    let rows = db.rows(sql, [tree], |row| {
        let size = row.get::<_, u32>(3)?.into();
        Ok((
            word(row, "path")?,
            Entry { blob: row.get(1)?, hash: row.get(2)?, size, executable: row.get(4)? },
        ))
    })?;
    Ok(rows.into_iter().collect())
}

pub(super) fn entries(db: &Connection, tree: Option<i64>) -> Outcome<Vec<FileEntry>> {
    let listing = listing(db, tree)?;
    let mut stored = Files::new();
    if let Some((path, entry)) = listing.get_key_value(RECEIPT_PATH) {
        stored.insert(path.clone(), load_file(db, entry)?);
    }
    // The user can edit a receipt, and one that cannot be read locks nothing.
    let locked =
        Receipt::read(&stored).ok().flatten().map(|receipt| receipt.locked_paths()).unwrap_or_default();
    let entry = |(path, Entry { size, executable, .. })| FileEntry {
        locked: locked.contains(&path),
        path,
        size,
        executable,
    };
    Ok(listing.into_iter().map(entry).collect())
}

pub(super) fn load(db: &Connection, tree: Option<i64>) -> Outcome<Files> {
    listing(db, tree)?.into_iter().map(|(path, entry)| Ok((path, load_file(db, &entry)?))).collect()
}

pub(super) fn load_file(db: &Connection, entry: &Entry) -> Outcome<File> {
    let bytes: Vec<u8> = db.value("SELECT bytes FROM blobs WHERE id = ?", [entry.blob])?;
    check_hash(&bytes, &entry.hash)?;
    Ok(File { executable: entry.executable, ..File::new(bytes) })
}

/// SQLite checks its own structure, but would not notice a changed byte inside a file.
fn check_hash(bytes: &[u8], hash: &str) -> Outcome<()> {
    if sha256(bytes) == hash {
        return Ok(());
    }
    Err(Fault::Damaged(format!("a file's contents do not match their hash, {hash}")))
}

pub(super) fn check_contents(db: &Connection) -> Outcome<()> {
    let mut statement = db.prepare("SELECT bytes, hash FROM blobs")?;
    let mut blobs =
        statement.query_map([], |row| Ok((row.get::<_, Vec<u8>>(0)?, row.get::<_, String>(1)?)))?;
    blobs.try_for_each(|blob| blob.map_err(Fault::from).and_then(|(bytes, hash)| check_hash(&bytes, &hash)))
}

/// Deletes each of these trees that nothing refers to, with the contents that only it held.
pub(super) fn release(db: &Connection, trees: impl IntoIterator<Item = Option<i64>>) -> Outcome<()> {
    let in_use = "SELECT EXISTS (SELECT 1 FROM versions WHERE tree = ?1 OR rendered = ?1)
                      OR EXISTS (SELECT 1 FROM runs WHERE templates = ?1 OR draft = ?1)
                      OR EXISTS (SELECT 1 FROM folders WHERE base = ?1 OR pending = ?1)";
    for tree in trees.into_iter().flatten() {
        if db.value(in_use, [tree])? {
            continue;
        }
        let blobs: Vec<i64> = db.column("SELECT DISTINCT blob FROM tree_files WHERE tree = ?", [tree])?;
        db.run("DELETE FROM trees WHERE id = ?", [tree])?;
        for blob in blobs {
            db.run(
                "DELETE FROM blobs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM tree_files WHERE blob = ?1)",
                [blob],
            )?;
        }
    }
    Ok(())
}
