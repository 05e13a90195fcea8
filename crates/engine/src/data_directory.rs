//! The user's own files in the data directory, beside the library.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use crate::ProjectPath;

pub const TEMPLATES: &str = "templates";
pub const LOGS: &str = "logs";
pub const PRICES: &str = "prices.toml";
/// Has a folder for each project, named by its id, with what its program wrote.
pub const PROGRAM_DATA: &str = "program-data";

pub fn program_data(root: &Path, project: &str) -> PathBuf {
    root.join(PROGRAM_DATA).join(project)
}

/// Every file at or under `start`, with its path from `root`.
pub fn files(root: &Path, start: &Path) -> impl Iterator<Item = (ProjectPath, PathBuf)> {
    let walk = ignore::WalkBuilder::new(start).standard_filters(false).follow_links(true).build();
    walk.flatten().filter(|entry| entry.path().is_file()).filter_map(move |entry| {
        let parts = entry.path().strip_prefix(root).ok()?.iter().map(|part| part.to_str());
        let path = ProjectPath::new(parts.collect::<Option<Vec<_>>>()?.join("/")).ok()?;
        Some((path, entry.into_path()))
    })
}

/// The file appears whole, and only its owner can read it.
pub fn write(root: &Path, path: &ProjectPath, bytes: &[u8]) -> io::Result<()> {
    let place = root.join(path.as_str());
    let folder = place.parent().unwrap_or(root);
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.persist(place)?;
    Ok(())
}
