//! Sets of files. Contents are stored once, by hash, and so is each set.
//!
//! SQLite would not notice a changed byte in a file, or a row that has gone. So whatever is read or used again is
//! first checked against its hash.

use std::collections::{BTreeMap, HashSet};

use rusqlite::{Connection, Row, params};
use tenon_core::links::Links;
use tenon_core::verdict::{RECEIPT_PATH, Receipt};
use tenon_core::{limits, sha256};

use super::damage;
use super::sql::{Fault, Outcome, Queries as _, word};
use super::trash::ERASING;
use crate::library::FileEntry;
use crate::{File, Files, ProjectPath};

/// A stored file, without its contents.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    blob: i64,
    hash: String,
    size: u64,
    pub executable: bool,
    pub private: bool,
    link: bool,
}

pub(super) type Listing = BTreeMap<ProjectPath, Entry>;

pub(super) fn save(db: &Connection, files: &Files) -> Outcome<i64> {
    let entries = files.iter().map(|(path, file)| Ok((path.clone(), save_file(db, path, file)?)));
    save_listing(db, &entries.collect::<Outcome<_>>()?)
}

pub(super) fn save_file(db: &Connection, path: &ProjectPath, file: &File) -> Outcome<Entry> {
    let (hash, size) = (sha256(&file.bytes), file.bytes.len() as u64);
    limits::PROJECT_BYTES.check(size)?;
    let blob = save_blob(db, &hash, &file.bytes)
        .map_err(|fault| fault.at(|| format!("an earlier copy of the file {path}")))?;
    Ok(Entry { blob, hash, size, executable: file.executable, private: file.private, link: file.link })
}

/// A stored copy that is damaged is mended, since the right bytes are at hand.
fn save_blob(db: &Connection, hash: &str, bytes: &[u8]) -> Outcome<i64> {
    let Some(blob) = db.maybe("SELECT id FROM blobs WHERE hash = ?", [hash])? else {
        return db.value("INSERT INTO blobs (hash, bytes) VALUES (?, ?) RETURNING id", (hash, bytes));
    };
    let stored = db.row("SELECT hash, bytes FROM blobs WHERE id = ?", [blob], |row| {
        Ok((row.get::<_, String>(0)?, row.get_ref(1)?.as_blob().is_ok_and(|stored| stored == bytes)))
    })?;
    // A damaged index may have led to another file's row, which must not be overwritten.
    let (_, is_sound) = stored.filter(|(stored, _)| stored == hash).ok_or_else(mismatch)?;
    if !is_sound {
        db.run("UPDATE blobs SET bytes = ?2 WHERE id = ?1", (blob, bytes))?;
    }
    Ok(blob)
}

/// A stored list that is damaged is written afresh, or else the save is refused.
pub(super) fn save_listing(db: &Connection, listing: &Listing) -> Outcome<i64> {
    limits::PROJECT_FILES.check(listing.len() as u64)?;
    limits::PROJECT_BYTES.check(listing.values().map(|entry| entry.size).sum())?;
    let hash = hash_of(listing);
    let Some(tree) = db.maybe("SELECT id FROM trees WHERE hash = ?", [&hash])? else {
        let tree = db.value("INSERT INTO trees (hash) VALUES (?) RETURNING id", [&hash])?;
        return insert_rows(db, tree, listing).map(|()| tree);
    };
    let mend = || {
        if stored_hash(db, tree)? != hash {
            return Err(mismatch());
        } else if read_listing(db, tree).is_err() {
            db.run("DELETE FROM tree_files WHERE tree = ?", [tree])?;
            insert_rows(db, tree, listing).map_err(|_| mismatch())?;
            read_listing(db, tree)?;
        }
        Ok(tree)
    };
    mend().map_err(|fault| damage::in_listing(db, tree, fault))
}

fn insert_rows(db: &Connection, tree: i64, listing: &Listing) -> Outcome<()> {
    let sql =
        "INSERT INTO tree_files (tree, path, blob, executable, link, private) VALUES (?, ?, ?, ?, ?, ?)";
    listing.iter().try_for_each(|(path, entry)| {
        db.run(sql, params![tree, path.as_str(), entry.blob, entry.executable, entry.link, entry.private])
            .map(drop)
    })
}

/// A tree with no link and no private file has the hash that format 1 gave it.
fn hash_of(listing: &Listing) -> String {
    let line = |(path, entry): (_, &Entry)| {
        let marks = u8::from(entry.executable) + 2 * u8::from(entry.private) + 4 * u8::from(entry.link);
        format!("{} {marks} {path}\n", entry.hash)
    };
    sha256(listing.iter().map(line).collect::<String>().as_bytes())
}

fn stored_hash(db: &Connection, tree: i64) -> Outcome<String> {
    db.value("SELECT hash FROM trees WHERE id = ?", [tree])
}

fn mismatch() -> Fault {
    Fault::Damaged("it does not match its hash".into())
}

/// No tree has no files.
pub(super) fn listing(db: &Connection, tree: Option<i64>) -> Outcome<Listing> {
    let Some(tree) = tree else { return Ok(Listing::new()) };
    read_listing(db, tree).map_err(|fault| damage::in_listing(db, tree, fault))
}

fn read_listing(db: &Connection, tree: i64) -> Outcome<Listing> {
    // A backup in format 1 is read as it is, and so is a library that cannot be migrated. They lack two columns.
    let mark = |row: &Row, column: &str| match row.get::<_, bool>(column) {
        Err(rusqlite::Error::InvalidColumnName(_)) => Ok(false),
        mark => mark,
    };
    let sql = "SELECT blob, hash, length(bytes), tree_files.*
               FROM tree_files JOIN blobs ON blobs.id = blob WHERE tree = ?";
    let rows = db.rows(sql, [tree], |row| {
        let (blob, hash, size) = (row.get(0)?, row.get(1)?, row.get::<_, u32>(2)?.into());
        let (executable, private, link) = (row.get("executable")?, mark(row, "private")?, mark(row, "link")?);
        Ok((word(row, "path")?, Entry { blob, hash, size, executable, private, link }))
    })?;
    let listing = rows.into_iter().collect();
    if hash_of(&listing) == stored_hash(db, tree)? { Ok(listing) } else { Err(mismatch()) }
}

/// `listing` is that of `tree`.
pub(super) fn links(db: &Connection, tree: Option<i64>, listing: &Listing) -> Outcome<Links> {
    let links = listing.iter().filter(|(_, entry)| entry.link);
    let links = links.map(|(path, entry)| Ok((path.clone(), load_file(db, tree, path, entry)?)));
    Ok(Links::of(&links.collect::<Outcome<_>>()?))
}

/// Every name by which a file can be read.
pub(super) fn entries(db: &Connection, tree: Option<i64>) -> Outcome<Vec<FileEntry>> {
    let listing = listing(db, tree)?;
    let mut stored = Files::new();
    if let Some((path, entry)) = listing.get_key_value(RECEIPT_PATH) {
        stored.insert(path.clone(), load_file(db, tree, path, entry)?);
    }
    // The user can edit a receipt, and one that cannot be read locks nothing.
    let locked =
        Receipt::read(&stored).ok().flatten().map(|receipt| receipt.locked_paths()).unwrap_or_default();
    let links = links(db, tree, &listing)?;
    let plain = listing.iter().filter(|(_, entry)| !entry.link).map(|(path, _)| (path.clone(), path));
    let names: BTreeMap<_, _> = plain.chain(links.aliases(&listing)).collect();
    let entry = |(path, real): (ProjectPath, &ProjectPath)| {
        let Entry { size, executable, private, .. } = listing[real];
        let link = (path != *real).then(|| real.clone());
        FileEntry { locked: locked.contains(&path), path, size, executable, private, link }
    };
    Ok(names.into_iter().map(entry).collect())
}

pub(super) fn load(db: &Connection, tree: Option<i64>) -> Outcome<Files> {
    let listing = listing(db, tree)?;
    listing.iter().map(|(path, entry)| Ok((path.clone(), load_file(db, tree, path, entry)?))).collect()
}

pub(super) fn load_file(
    db: &Connection,
    tree: Option<i64>,
    path: &ProjectPath,
    entry: &Entry,
) -> Outcome<File> {
    let bytes = load_blob(db, entry.blob, &entry.hash)
        .map_err(|fault| damage::in_file(db, tree.unwrap_or_default(), path.as_str(), fault))?;
    Ok(File { bytes: bytes.into(), executable: entry.executable, private: entry.private, link: entry.link })
}

fn load_blob(db: &Connection, blob: i64, hash: &str) -> Outcome<Vec<u8>> {
    let bytes: Vec<u8> = db.value("SELECT bytes FROM blobs WHERE id = ?", [blob])?;
    if sha256(&bytes) == hash { Ok(bytes) } else { Err(mismatch()) }
}

/// Checks every tree and every file's contents, except those of a project that is half deleted.
pub(super) fn check_contents(db: &Connection) -> Outcome<()> {
    let sql =
        format!("SELECT id FROM trees EXCEPT {}", held_by("SELECT key FROM projects WHERE trashed_at = ?1"));
    check(db, db.column::<i64>(&sql, [ERASING])?)
}

pub(super) fn check(db: &Connection, trees: impl IntoIterator<Item = i64>) -> Outcome<()> {
    let mut checked = HashSet::new();
    for tree in trees {
        for (path, entry) in listing(db, Some(tree))?.iter().filter(|(_, entry)| checked.insert(entry.blob)) {
            load_file(db, Some(tree), path, entry)?;
        }
    }
    Ok(())
}

/// A query for the trees of the projects whose keys the query `projects` gives.
pub(super) fn held_by(projects: &str) -> String {
    let columns = [
        "tree FROM versions",
        "rendered FROM versions",
        "templates FROM runs",
        "draft FROM runs",
        "base FROM folders",
        "pending FROM folders",
    ];
    let held = columns.map(|column| format!("SELECT {column} WHERE project IN ({projects})"));
    format!("SELECT tree FROM ({}) WHERE tree IS NOT NULL", held.join(" UNION "))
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
        release_blobs(db, &blobs)?;
    }
    Ok(())
}

pub(super) fn release_blobs(db: &Connection, blobs: &[i64]) -> Outcome<()> {
    let sql = "DELETE FROM blobs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM tree_files WHERE blob = ?1)";
    blobs.iter().try_for_each(|blob| db.run(sql, [blob]).map(drop))
}
