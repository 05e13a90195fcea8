//! Reading what a folder holds at the paths that a project has.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::Path;

use tenon_core::limits::PROJECT_BYTES;
use tenon_core::{changes, links};

use super::modes::{self, HAS_LINKS};
use crate::library::import::unreadable;
use crate::{File, Files, ProjectPath, Result, data_directory};

/// A placeholder for something at a file's path that Tenon must not read or replace. A merge keeps it.
const OBSTACLE: &str = "\0an obstacle";

#[derive(Default)]
pub(in crate::library) struct Probed {
    pub files: Files,
    /// Devices, links that lead outside, files or links where the project has a folder, and unknown files in folders
    /// where it has a file.
    pub obstacles: Files,
    /// The names of what earlier merges set aside there, without their contents.
    pub set_aside: Files,
}

struct Listing {
    /// Names are compared exactly, which opening them would not do on a disk that ignores case.
    entries: HashMap<OsString, FileType>,
    is_private: bool,
}

/// Reads each path of `known` that is a plain file in `root`, or a link that stays in it. Links are never followed.
pub(in crate::library) fn probe(root: &Path, known: &Files) -> Result<Probed> {
    let mut probed = Probed::default();
    let mut listings: HashMap<&str, Listing> = HashMap::new();
    for (path, expected) in known.iter() {
        let name = path.as_str();
        let (mut start, mut is_hidden) = (0, false);
        for end in name.match_indices('/').map(|(end, _)| end).chain([name.len()]) {
            let (folder, place) = (&name[..start], root.join(&name[..end]));
            let fail = |cause| unreadable(&place, &cause);
            if !listings.contains_key(folder) {
                let place = root.join(folder);
                let is_private =
                    start > 0 && modes::is_private(&place.metadata().map_err(fail)?) == Some(true);
                listings.insert(folder, Listing { entries: list(&place).map_err(fail)?, is_private });
            }
            is_hidden |= listings[folder].is_private;
            let Some(kind) = listings[folder].entries.get(OsStr::new(&name[start..end])) else { break };
            let obstacle = match (end == name.len(), kind.is_dir()) {
                (false, true) => {
                    start = end + 1;
                    continue;
                }
                (true, true) => {
                    foreign_entry(root, name, known).map_err(fail)?.then(|| format!("{name}/\u{fffd}"))
                }
                (false, false) => (!known.contains_key(&name[..end])).then(|| name[..end].to_owned()),
                (true, false) => match read(root, name, expected, is_hidden).map_err(fail)? {
                    Some(file) => {
                        probed.files.insert(path.clone(), file);
                        None
                    }
                    None => Some(name.to_owned()),
                },
            };
            if let Some(path) = obstacle {
                probed.obstacles.insert(ProjectPath::new(path)?, File::link_to(OBSTACLE));
            }
            break;
        }
    }
    for (folder, listing) in &listings {
        let paths = listing.entries.keys().filter_map(|name| Some(format!("{folder}{}", name.to_str()?)));
        for path in paths.filter(|path| changes::set_aside_from(path).is_some()) {
            if !known.contains_key(path.as_str()) && links::inside(known, &path).next().is_none() {
                probed.set_aside.extend(ProjectPath::new(path).map(|path| (path, File::default())));
            }
        }
    }
    Ok(probed)
}

/// `None` if the project could not hold what is there. `is_hidden` says that a folder above it is private.
fn read(root: &Path, path: &str, expected: &File, is_hidden: bool) -> io::Result<Option<File>> {
    let place = root.join(path);
    let found = place.symlink_metadata()?;
    if found.is_symlink() && HAS_LINKS {
        return Ok(link_target(root, path)?.map(File::link_to));
    } else if !found.is_file() || found.len() > PROJECT_BYTES.max {
        return Ok(None);
    }
    let bytes = fs::read(&place)?;
    let private = modes::is_private(&found).map_or(expected.private, |private| {
        (private || is_hidden) && (expected.private || !modes::all_new_files_are_private())
    });
    Ok(Some(File {
        // Sharing the bytes of an unchanged file keeps a large project in memory once.
        bytes: if expected.bytes == bytes { expected.bytes.clone() } else { bytes.into() },
        executable: modes::is_executable(&found).unwrap_or(expected.executable),
        private,
        link: false,
    }))
}

/// The target of a link in `root`, as a relative path. `None` if it leads outside.
pub(in crate::library) fn link_target(root: &Path, link: &str) -> io::Result<Option<String>> {
    let place = root.join(link);
    let said = place.read_link()?;
    if let Some(target) = said.to_str().filter(|target| links::is_contained(link, target)) {
        return Ok(Some(target.into()));
    }
    let Ok(real) = super::resolve(&place.parent().unwrap_or(root).join(said)) else { return Ok(None) };
    Ok(data_directory::relative(root, &real).map(|real| links::relative_target(link, &real)))
}

fn list(folder: &Path) -> io::Result<HashMap<OsString, FileType>> {
    fs::read_dir(folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))))
        .collect()
}

/// Whether `folder` would outlast the removal of every known file.
fn foreign_entry(root: &Path, folder: &str, known: &Files) -> io::Result<bool> {
    let entries = list(&root.join(folder))?;
    for (name, kind) in &entries {
        let path = format!("{folder}/{}", name.to_string_lossy());
        let is_foreign =
            if kind.is_dir() { foreign_entry(root, &path, known)? } else { !known.contains_key(&*path) };
        if is_foreign {
            return Ok(true);
        }
    }
    Ok(entries.is_empty())
}
