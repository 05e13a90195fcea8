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
        Some((ProjectPath::new(relative(root, entry.path())?).ok()?, entry.into_path()))
    })
}

/// The path from `root` to `place`, with slashes. `None` if that is outside `root`, or not Unicode.
pub fn relative(root: &Path, place: &Path) -> Option<String> {
    let parts = place.strip_prefix(root).ok()?.iter().map(|part| part.to_str());
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

/// The file appears whole, and only its owner can read it.
pub fn write(place: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = place.parent().unwrap_or(place);
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.persist(place)?;
    Ok(())
}
