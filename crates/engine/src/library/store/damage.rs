//! Finds which project damaged data belongs to. This reads a library that is known to be unsound, so any of it may fail.

use std::collections::BTreeSet;

use itertools::Itertools as _;
use rusqlite::Connection;

use super::sql::{Fault, Queries as _};

/// As many names as a message can carry.
const MAX_NAMES: usize = 10;

/// Damage to one file of a tree. Any other fault is returned as it is.
pub(super) fn in_file(db: &Connection, tree: i64, path: &str, fault: Fault) -> Fault {
    fault.at(|| format!("the file {path} of {}", owners(db, tree)))
}

/// Damage to a tree's list of files.
pub(super) fn in_listing(db: &Connection, tree: i64, fault: Fault) -> Fault {
    fault.at(|| {
        // The index has a second copy of each path, so the two differ where a row is damaged or its blob is gone.
        let [table, index] = ["JOIN blobs ON blobs.id = blob", "INDEXED BY tree_files_by_blob"].map(|from| {
            let sql = format!("SELECT path, blob FROM tree_files {from} WHERE tree = ?");
            let rows = db.rows(&sql, [tree], |row| <(String, i64)>::try_from(row));
            rows.unwrap_or_default().into_iter().collect::<BTreeSet<_>>()
        });
        let paths: BTreeSet<_> = table.symmetric_difference(&index).map(|(path, _)| path.as_str()).collect();
        let paths = paths.into_iter().take(MAX_NAMES).join(", ");
        let place = if paths.is_empty() { paths } else { format!(", at {paths}") };
        format!("a list of files of {}{place}", owners(db, tree))
    })
}

/// Damage to what a project records about one of its versions or folders.
pub(super) fn in_record(db: &Connection, project: i64, record: &str) -> Fault {
    let name = db.value::<String>("SELECT name FROM projects WHERE key = ?", [project]).unwrap_or_default();
    Fault::Damaged(format!("the record of {record} of the project {name} disagrees with its index"))
}

fn owners(db: &Connection, tree: i64) -> String {
    let sql = "SELECT name FROM projects WHERE key IN (
                   SELECT project FROM versions WHERE tree = ?1 OR rendered = ?1
                   UNION SELECT project FROM runs WHERE templates = ?1 OR draft = ?1
                   UNION SELECT project FROM folders WHERE base = ?1 OR pending = ?1)
               ORDER BY recency DESC LIMIT ?2";
    match &db.column::<String>(sql, [tree, MAX_NAMES as i64]).unwrap_or_default()[..] {
        [] => "a project".into(),
        [name] => format!("the project {name}"),
        names => format!("the projects {}", names.join(", ")),
    }
}
