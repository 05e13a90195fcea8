//! Reading what a folder holds at the paths that a project has.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::Path;

use tenon_core::limits::PROJECT_BYTES;

use crate::library::import::unreadable;
use crate::{File, Files, ProjectPath, Result};

/// Stands for what is in a file's way and is not ours to read or replace. To a merge it is a binary file of the user's.
const OBSTACLE: &[u8] = b"\0an obstacle";

pub(in crate::library) struct Probed {
    pub files: Files,
    /// Links, devices, files where the project has a folder, and strangers in folders where it has a file.
    pub obstacles: Files,
}

/// Reads each path of `known` that is a plain file in `root`. Links are never followed.
pub(in crate::library) fn probe(root: &Path, known: &Files) -> Result<Probed> {
    let mut probed = Probed { files: Files::new(), obstacles: Files::new() };
    // Names are compared exactly, which opening them would not do on a disk that ignores case.
    let mut listings: HashMap<&str, HashMap<OsString, FileType>> = HashMap::new();
    for (path, expected) in known.iter() {
        let name = path.as_str();
        let mut start = 0;
        for end in name.match_indices('/').map(|(end, _)| end).chain([name.len()]) {
            let (folder, place) = (&name[..start], root.join(&name[..end]));
            let fail = |cause| unreadable(&place, &cause);
            if !listings.contains_key(folder) {
                listings.insert(folder, list(&root.join(folder)).map_err(fail)?);
            }
            let Some(kind) = listings[folder].get(std::ffi::OsStr::new(&name[start..end])) else { break };
            let obstacle = match (end == name.len(), kind.is_dir()) {
                (false, true) => {
                    start = end + 1;
                    continue;
                }
                (true, true) => {
                    stranger(root, name, known).map_err(fail)?.then(|| format!("{name}/\u{fffd}"))
                }
                _ if kind.is_file() && known.contains_key(&name[..end]) && end < name.len() => None,
                _ => match place.symlink_metadata().map_err(fail)? {
                    found if end == name.len() && found.is_file() && found.len() <= PROJECT_BYTES.max => {
                        let bytes = fs::read(&place).map_err(fail)?;
                        // Sharing the bytes of an unchanged file keeps a large project in memory once.
                        let bytes =
                            if expected.bytes == bytes { expected.bytes.clone() } else { bytes.into() };
                        let executable = is_executable(&found).unwrap_or(expected.executable);
                        probed.files.insert(path.clone(), File { executable, ..File::new(bytes) });
                        None
                    }
                    _ => Some(name[..end].to_owned()),
                },
            };
            if let Some(path) = obstacle {
                probed.obstacles.insert(ProjectPath::new(path)?, File::new(OBSTACLE));
            }
            break;
        }
    }
    Ok(probed)
}

fn list(folder: &Path) -> io::Result<HashMap<OsString, FileType>> {
    fs::read_dir(folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))))
        .collect()
}

/// Whether `folder` would outlast the removal of every known file.
fn stranger(root: &Path, folder: &str, known: &Files) -> io::Result<bool> {
    let entries = list(&root.join(folder))?;
    for (name, kind) in &entries {
        let path = format!("{folder}/{}", name.to_string_lossy());
        if if kind.is_dir() { stranger(root, &path, known)? } else { !known.contains_key(path.as_str()) } {
            return Ok(true);
        }
    }
    Ok(entries.is_empty())
}

/// `None` on a system that has no such bit.
pub(in crate::library) fn is_executable(file: &fs::Metadata) -> Option<bool> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o100 != 0);
    #[cfg(not(unix))]
    return file.is_dir().then_some(false);
}

/// What tells a file from another that took its name. `None` on a system where an open file keeps its name.
pub(in crate::library) fn identity(file: &fs::Metadata) -> Option<u64> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(file));
    #[cfg(not(unix))]
    return file.is_dir().then_some(0);
}
