//! A folder that is being exported to.
//!
//! A new folder is built elsewhere and renamed. One that exists may be a mount point or a shell's working folder, so
//! it is changed in place: every file is staged first, a journal names the changes, and only renames follow. A failure
//! undoes them at once; after a kill, the next export or pull does.

use std::fs;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenon_core::{changes, sha256};

use super::staging::{STAGING, Staging};
use super::{CLUTTER, failure, modes, not_empty};
use crate::{Code, File, Files, ProjectPath, Result};

const JOURNAL: &str = "journal.json";

pub(in crate::library) struct Target {
    root: PathBuf,
    exists: bool,
    staging: Staging,
}

#[derive(Serialize, Deserialize)]
struct Change {
    path: ProjectPath,
    /// Of the contents that are put there; `None` if the file is removed.
    hash: Option<String>,
}

impl Target {
    /// Waits for any other export to this folder, and undoes one that was cut off.
    pub fn claim(root: &Path) -> Result<Self> {
        loop {
            let exists = root.exists();
            if exists && !root.is_dir() {
                let message = format!("{} is a file, not a folder.", root.display());
                return Err(Code::NotAFolder.error(message, "Choose a new or empty folder."));
            }
            let staging = if exists { Staging::inside(root) } else { Staging::beside(root) };
            let target =
                Self { root: root.into(), exists, staging: staging.map_err(|cause| failure(root, &cause))? };
            if root.exists() == exists {
                return target.undo().map_err(|cause| failure(root, &cause));
            }
        }
    }

    /// The same for a folder that must be new or empty. One that is not is never written to.
    pub fn claim_empty(root: &Path) -> Result<Self> {
        if !was_cut_off(root) && holds_files(root)? {
            return Err(not_empty(root));
        }
        let target = Self::claim(root)?;
        if target.is_empty()? { Ok(target) } else { Err(not_empty(root)) }
    }

    /// Undoes an export that was cut off, so that the folder can be read.
    pub fn recover(root: &Path) -> Result<()> {
        if was_cut_off(root) { Self::claim(root).map(drop) } else { Ok(()) }
    }

    pub fn is_empty(&self) -> Result<bool> {
        holds_files(&self.root).map(|holds| !holds)
    }

    /// Turns the files that were read as `before` into `after`, and touches no other.
    pub fn write(self, before: &Files, after: &Files) -> Result<()> {
        let written = if self.exists { self.change(before, after) } else { self.create(after) };
        let (root, Err(cause)) = (self.root.clone(), written) else { return Ok(()) };
        Err(match self.undo() {
            Ok(_) => failure(&root, &cause),
            Err(_) => Code::ExportCutOff.error(
                format!("Writing to {} stopped half way: {cause}.", root.display()),
                format!("The earlier files are in its folder {STAGING}. Export again to put them back."),
            ),
        })
    }

    fn create(&self, files: &Files) -> io::Result<()> {
        let draft = self.staging.draft();
        fs::create_dir(&draft)?;
        for (path, file) in files.iter() {
            let path = draft.join(path.as_str());
            fs::create_dir_all(path.parent().unwrap_or(&draft))?;
            create_file(&path, file, None)?;
        }
        self.staging.publish(&self.root)
    }

    fn change(&self, before: &Files, after: &Files) -> io::Result<()> {
        let mut differences: Vec<_> = changes::differences(before, after).collect();
        // Removals go first, to free names for folders and for names that differ only in case.
        differences.sort_by_key(|(.., new)| new.is_some());
        let mut journal = Vec::new();
        for (index, (path, old, new)) in differences.iter().enumerate() {
            if let Some(file) = new {
                let replaced = old.map(|old| (self.root.join(path.as_str()), old));
                create_file(&self.slot("new", index), file, replaced)?;
            }
            journal.push(Change { path: (*path).clone(), hash: new.map(|file| sha256(&file.bytes)) });
        }
        fs::write(self.staging.draft(), serde_json::to_vec(&journal)?)?;
        fs::rename(self.staging.draft(), self.staging.path(JOURNAL))?;
        for (index, (path, old, new)) in differences.into_iter().enumerate() {
            let (place, kept) = (self.place(path)?, self.slot("old", index));
            match (old, new) {
                (_, None) => {
                    fs::rename(&place, kept)?;
                    self.prune(&place);
                    continue;
                }
                // The file keeps its name until the new one takes it, so no reader finds it missing.
                (Some(_), _) => fs::hard_link(&place, &kept).or_else(|_| fs::rename(&place, &kept))?,
                (None, _) if is_there(&place) => {
                    return Err(io::Error::other(format!("something else is already named {path}")));
                }
                (None, _) => fs::create_dir_all(place.parent().unwrap_or(&self.root))?,
            }
            fs::rename(self.slot("new", index), place)?;
        }
        fs::remove_file(self.staging.path(JOURNAL))
    }

    /// Undoes the changes that the journal lists. If it cannot, the earlier files stay in the staging folder.
    fn undo(self) -> io::Result<Self> {
        match self.undo_journal().and_then(|()| self.staging.clear()) {
            Ok(()) => Ok(self),
            Err(cause) => {
                self.staging.abandon();
                Err(cause)
            }
        }
    }

    fn undo_journal(&self) -> io::Result<()> {
        let Ok(journal) = fs::read(self.staging.path(JOURNAL)) else { return Ok(()) };
        let journal: Vec<Change> = serde_json::from_slice(&journal).map_err(io::Error::other)?;
        journal.iter().enumerate().rev().try_for_each(|(index, change)| self.undo_one(index, change))?;
        fs::remove_file(self.staging.path(JOURNAL))
    }

    fn undo_one(&self, index: usize, change: &Change) -> io::Result<()> {
        let Ok(place) = self.place(&change.path) else { return Ok(()) };
        let kept = self.slot("old", index);
        // Keep a file that the user has changed since.
        let is_ours = !is_there(&self.slot("new", index))
            && contents(&place).is_some_and(|bytes| Some(sha256(&bytes)) == change.hash);
        if is_there(&kept) && (is_ours || !is_there(&place)) {
            fs::create_dir_all(place.parent().unwrap_or(&self.root))?;
            return fs::rename(kept, place);
        }
        if is_ours {
            fs::remove_file(&place)?;
        }
        self.prune(&place);
        Ok(())
    }

    fn slot(&self, side: &str, index: usize) -> PathBuf {
        self.staging.path(&format!("{side}-{index}"))
    }

    /// Where a file goes, provided that no link on the way leads elsewhere.
    fn place(&self, path: &ProjectPath) -> io::Result<PathBuf> {
        let place = self.root.join(path.as_str());
        if place.ancestors().skip(1).take_while(|part| *part != self.root).any(Path::is_symlink) {
            return Err(io::Error::other(format!("{path} is behind a link")));
        }
        Ok(place)
    }

    /// Removes the folders above a file that are now empty.
    fn prune(&self, file: &Path) {
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
        let _ = folders.try_for_each(fs::remove_dir);
    }
}

fn was_cut_off(root: &Path) -> bool {
    root.join(STAGING).exists()
}

fn holds_files(root: &Path) -> Result<bool> {
    if !root.is_dir() {
        return Ok(false);
    }
    let mut entries = fs::read_dir(root).map_err(|cause| failure(root, &cause))?.flatten();
    // A repository that was just started, or cloned empty, is as good as an empty folder.
    Ok(entries.any(|entry| !CLUTTER.iter().chain(&[STAGING, ".git"]).any(|name| entry.file_name() == *name)))
}

/// Writes a file or link that does not exist. A file that will replace another takes its permissions.
fn create_file(path: &Path, file: &File, replaced: Option<(PathBuf, &File)>) -> io::Result<()> {
    if file.link {
        return modes::create_link(path, &String::from_utf8_lossy(&file.bytes));
    }
    let readers = if file.private { 0o700 } else { 0o777 };
    let mut written = modes::create(path, readers & if file.executable { 0o777 } else { 0o666 })?;
    if let Some((place, old)) = replaced.as_ref().filter(|(_, old)| !old.link)
        && let Some(mode) = place.metadata().ok().and_then(|found| modes::mode(&found))
    {
        let mode = mode & 0o666 & if old.private { 0o777 } else { readers };
        modes::set_mode(path, mode | if file.executable { (mode & 0o444) >> 2 } else { 0 });
    }
    written.write_all(&file.bytes)?;
    // The user's edits may now exist nowhere else. A new file can always be exported again.
    if replaced.is_some() { written.sync_all() } else { Ok(()) }
}

/// A file's bytes, or what a link says.
fn contents(place: &Path) -> Option<Vec<u8>> {
    match place.read_link() {
        Ok(target) => Some(target.into_os_string().into_encoded_bytes()),
        Err(_) => place.is_file().then(|| fs::read(place).ok())?,
    }
}

/// Unlike [`Path::exists`], this sees a link that leads nowhere.
fn is_there(place: &Path) -> bool {
    place.symlink_metadata().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LocalPath;
    use crate::library::{read_folder, write_folder};

    #[test]
    fn a_change_that_stops_half_way_is_undone_at_once_or_by_the_next_export() {
        let before = Files::of([("a", "old"), ("gone/b", "old"), ("z", "theirs")]).unwrap();
        // `z` appeared after the folder was read, so the last rename is refused.
        let read = Files::of([("a", "old"), ("gone/b", "old")]).unwrap();
        let after = Files::of([("a", "new"), ("made/c", "new"), ("z", "new")]).unwrap();
        for is_killed in [false, true] {
            let scratch = tempfile::tempdir().unwrap();
            let (root, local) = (scratch.path(), LocalPath::new(scratch.path()));
            write_folder(&before, &local).unwrap();
            let target = Target::claim(root).unwrap();
            if is_killed {
                target.change(&read, &after).unwrap_err();
                target.staging.abandon();
                assert_eq!(fs::read(root.join("a")).unwrap(), b"new");
                Target::recover(root).unwrap();
            } else {
                assert_eq!(target.write(&read, &after).unwrap_err().code, Code::WriteFailed);
            }
            let found = read_folder(&local).unwrap();
            assert_eq!((found.files, found.left_out), (before.clone(), Vec::new()));
        }
    }
}
