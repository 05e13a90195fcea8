//! A hidden folder, on the destination's disk, in which an export is built before anyone can see it.

use std::fs::{self, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tenon_core::sha256;

use super::identity;

/// How the name of every staging folder begins.
pub(in crate::library) const STAGING: &str = ".tenon-export";

/// Its name follows from the destination. So two exports to one place take turns, and the next clears up after one
/// that was killed.
pub(super) struct Staging {
    folder: PathBuf,
    lock: Option<fs::File>,
}

impl Staging {
    /// For a destination that will appear in one step.
    pub fn beside(destination: &Path) -> io::Result<Self> {
        let parent = destination.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(destination);
        let name = format!("{STAGING}-{}", &sha256(destination.as_os_str().as_encoded_bytes())[..12]);
        let staging = Self::claim(parent.join(name))?;
        staging.clear().map(|()| staging)
    }

    /// For a folder that exists. Whatever a killed export left is still there.
    pub fn inside(destination: &Path) -> io::Result<Self> {
        Self::claim(destination.join(STAGING))
    }

    fn claim(folder: PathBuf) -> io::Result<Self> {
        let path = folder.join("lock");
        loop {
            match fs::create_dir(&folder) {
                Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => return Err(cause),
                _ if folder.is_symlink() || path.is_symlink() => {
                    return Err(io::ErrorKind::NotADirectory.into());
                }
                _ => {}
            }
            match fs::File::options().create(true).write(true).truncate(false).open(&path) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => {
                    let _ = fs::remove_dir(&folder);
                    return Err(cause);
                }
                Ok(lock) => match lock.try_lock() {
                    Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
                    // Some network disks have no locks. The last owner may also have just removed this file.
                    _ if is_named(&lock, &path) => return Ok(Self { folder, lock: Some(lock) }),
                    _ => {}
                },
            }
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn draft(&self) -> PathBuf {
        self.path("draft")
    }

    /// Renames the draft to its destination, creating any folders above it.
    pub fn publish(&self, destination: &Path) -> io::Result<()> {
        fs::create_dir_all(destination.parent().unwrap_or(destination))?;
        fs::rename(self.draft(), destination)
    }

    pub fn clear(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())?;
            } else if entry.file_name() != "lock" {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    /// Leaves the folder as it is, for the next export to deal with.
    pub fn abandon(mut self) {
        self.lock = None;
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if let Some(lock) = self.lock.take() {
            let _ = self.clear().and_then(|()| fs::remove_file(self.path("lock")));
            drop(lock);
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

fn is_named(file: &fs::File, path: &Path) -> bool {
    matches!((file.metadata(), path.metadata()), (Ok(open), Ok(named)) if identity(&open) == identity(&named))
}
