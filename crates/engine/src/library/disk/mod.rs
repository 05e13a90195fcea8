//! Writing to the user's folders: all or nothing, and never over what is theirs.

mod probe;
mod staging;
mod target;

use std::fs;
use std::io::{self, Read as _, Write as _};
use std::path::{Component, Path, PathBuf};

use tenon_core::{archive, changes};

use self::staging::Staging;
use crate::{Error, Files, LocalPath, Result};

pub(super) use probe::{identity, is_executable, probe};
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
    archive::check_new_names(after, before)?;
    let root = resolve(folder.as_path())?;
    let target = Target::claim(&root)?;
    let now = probe(&root, before)?.files;
    match changes::differences(before, after).find(|(path, old, _)| now.get(*path) != *old) {
        None => target.write(before, after),
        Some((path, ..)) => {
            let message = format!("Nothing was written, because {path} has changed meanwhile or is a link.");
            Err(Error::input("file_changed", message, "Read it again, or change the file that it links to."))
        }
    }
}

/// Writes these files as a ZIP. It may replace an earlier ZIP, but no other file.
pub fn write_zip(files: &Files, to: &LocalPath) -> Result<()> {
    write_file(&resolve(to.as_path())?, &archive::zip(files)?, ZIP)
}

/// A kind of file, by its name and its first bytes.
pub(super) type Signature = (&'static str, &'static [u8]);
pub(super) const ZIP: Signature = ("ZIP", b"PK");
pub(super) const PATCH: Signature = ("patch", b"diff ");

pub(super) fn write_file(to: &Path, bytes: &[u8], kind: Signature) -> Result<()> {
    let replaces = may_replace(to, kind)?;
    place(to, |draft| {
        let written = fs::File::create_new(draft).and_then(|mut file| {
            file.write_all(bytes)?;
            if replaces { file.sync_all() } else { Ok(()) }
        });
        written.map_err(|cause| failure(to, &cause))
    })
}

/// Whether there is a file to replace. Refuses one of another kind.
fn may_replace(path: &Path, (kind, signature): Signature) -> Result<bool> {
    let Ok(existing) = path.metadata() else { return Ok(false) };
    let mut start = Vec::new();
    let read = |start| fs::File::open(path)?.take(signature.len() as u64).read_to_end(start);
    if existing.is_file() && read(&mut start).is_ok() && (start.is_empty() || start == signature) {
        return Ok(true);
    }
    let message = format!("{} exists and is not a {kind}, so it was left alone.", path.display());
    Err(Error::input("file_exists", message, "Choose another name."))
}

/// Has `make` build a file out of sight, then gives it its name in one step.
pub(super) fn place(to: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let staging = Staging::beside(to).map_err(|cause| failure(to, &cause))?;
    make(&staging.draft())?;
    staging.publish(to).map_err(|cause| failure(to, &cause))
}

/// Fails now if writing a ZIP there would fail later.
pub(super) fn check_zip(to: &Path) -> Result<()> {
    may_replace(to, ZIP)?;
    Staging::beside(to).map(drop).map_err(|cause| failure(to, &cause))
}

/// The one name of a place that may not exist yet: absolute, and with no link or `..` in it.
pub(crate) fn resolve(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).map_err(|cause| {
        Error::input(
            "bad_destination",
            format!("The path {path:?} cannot be used: {cause}."),
            "Name a folder or a file.",
        )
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
            ("disk_full", "its disk is full".into(), "Free some space, or choose another place.")
        }
        PermissionDenied | ReadOnlyFilesystem => (
            "read_only",
            "it is read-only, or you lack permission".into(),
            "Choose a place that you may write to.",
        ),
        NotADirectory => {
            ("bad_destination", "a file stands where a folder should be".into(), "Choose another place.")
        }
        _ => ("write_failed", cause.to_string(), "Check that place and try again, or choose another."),
    };
    Error::storage(
        code,
        format!("Cannot write to {}: {why}. Nothing there was changed.", place.display()),
        hint,
    )
}

pub(super) fn not_empty(folder: &Path) -> Error {
    let message = format!("The folder {} holds other files, so nothing was written.", folder.display());
    Error::input("folder_not_empty", message, "Choose a new or empty folder.")
}
