//! Writing to the user's folders: all or nothing, and never over what is theirs.

mod modes;
mod probe;
mod single;
mod staging;
mod target;

use std::io;
use std::path::{Component, Path, PathBuf};

use tenon_core::{archive, changes, links};

use self::staging::Staging;
use super::import::read_with_links;
use crate::{Code, Error, File, Files, LocalPath, Result};

pub(super) use modes::{HAS_LINKS, create, identity, is_executable, is_private, make_private};
pub(super) use probe::{Probed, link_target, probe};
pub use single::write_zip;
pub(super) use single::{Kind, check_zip};
pub(super) use staging::STAGING;
pub(super) use target::Target;

/// What file managers leave in any folder that they show.
pub(super) const CLUTTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

/// Puts exactly these files in a folder that is new or empty.
pub fn write_folder(files: &Files, to: &LocalPath) -> Result<()> {
    archive::check_names(files)?;
    Target::claim_empty(&resolve(to.as_path())?)?.write(&Files::new(), files)
}

/// Turns the files that were read from a folder as `before` into `after`, unless someone has changed one since.
pub(crate) fn change_folder(folder: &LocalPath, before: &Files, after: &Files) -> Result<()> {
    let root = resolve(folder.as_path())?;
    let target = Target::claim(&root)?;
    let stored = read_with_links(folder)?.files;
    let (now, mut changed) = (stored.with_copies(), stored.with_copies());
    for (path, old, new) in changes::differences(before, after) {
        if !File::same(now.get(path), old) {
            let message = format!("Nothing was written, because {path} has changed meanwhile.");
            return Err(Code::FileChanged.error(message, "Read it again."));
        }
        changed.remove(path);
        changed.extend(new.map(|file| (path.clone(), file.clone())));
    }
    let changed = links::restore(&stored, &changed)?;
    archive::check_new_names(&changed, &stored)?;
    target.write(&stored, &changed)
}

/// Has `make` build a file in a staging folder, then renames it into place.
pub(super) fn place<T>(to: &Path, make: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let staging = Staging::beside(to).map_err(|cause| failure(to, &cause))?;
    let made = make(&staging.draft())?;
    staging.publish(to).map_err(|cause| failure(to, &cause))?;
    Ok(made)
}

/// The canonical path of a place that may not exist yet: absolute, and with no link or `..` in it.
pub(crate) fn resolve(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).map_err(|cause| {
        Code::BadDestination
            .error(format!("The path {path:?} cannot be used: {cause}."), "Name a folder or a file.")
    })?;
    let mut real = PathBuf::new();
    for part in absolute.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(_) => {
                real.push(part);
                real = real.canonicalize().unwrap_or(real);
            }
            _ => real.push(part),
        }
    }
    // Windows' canonical form, `\\?\C:\…`, is of no use to people or to git.
    let plain =
        real.to_str().and_then(|text| text.strip_prefix(r"\\?\")).filter(|rest| rest.get(1..2) == Some(":"));
    Ok(plain.map(PathBuf::from).unwrap_or(real))
}

pub(super) fn failure(place: &Path, cause: &io::Error) -> Error {
    use io::ErrorKind::*;
    let (code, why, hint) = match cause.kind() {
        StorageFull | QuotaExceeded => {
            (Code::DiskFull, "its disk is full".into(), "Free some space, or choose another place.")
        }
        PermissionDenied | ReadOnlyFilesystem => (
            Code::ReadOnly,
            "it is read-only, or you lack permission".into(),
            "Choose a place that you may write to.",
        ),
        NotADirectory => {
            (Code::BadDestination, "a file stands where a folder should be".into(), "Choose another place.")
        }
        _ => (Code::WriteFailed, cause.to_string(), "Check that place and try again, or choose another."),
    };
    code.error(format!("Cannot write to {}: {why}. Nothing there was changed.", place.display()), hint)
        .with_kind(crate::ErrorKind::Storage)
}

pub(super) fn not_empty(folder: &Path) -> Error {
    let message = format!("The folder {} holds other files, so nothing was written.", folder.display());
    Code::FolderNotEmpty.error(message, "Choose a new or empty folder.")
}
