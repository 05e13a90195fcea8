//! What differs between systems: permissions, links, and what tells one file from another.

use std::fs;
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt as _, OpenOptionsExt as _, PermissionsExt as _};
use std::path::Path;
use std::sync::LazyLock;

/// Windows lets few users make a link, so a folder there gets copies.
pub(in crate::library) const HAS_LINKS: bool = cfg!(unix);

/// `None` on a system that has no such bits.
pub(super) fn mode(file: &fs::Metadata) -> Option<u32> {
    #[cfg(unix)]
    return Some(file.mode() & 0o7777);
    #[cfg(not(unix))]
    return file.is_symlink().then_some(0o777);
}

/// Disks without permissions refuse this, and need none.
pub(super) fn set_mode(path: &Path, mode: u32) {
    #[cfg(unix)]
    let _ = fs::set_permissions(path, fs::Permissions::from_mode(mode));
    #[cfg(not(unix))]
    let _ = (path, mode);
}

/// `None` on a system that has no such bit.
pub(in crate::library) fn is_executable(file: &fs::Metadata) -> Option<bool> {
    mode(file).map(|mode| mode & 0o100 != 0)
}

/// Whether other users may not read this file, or enter this folder. `None` on a system that has no such bits.
pub(in crate::library) fn is_private(file: &fs::Metadata) -> Option<bool> {
    mode(file).map(|mode| mode & if file.is_dir() { 0o001 } else { 0o004 } == 0)
}

/// Takes every permission from all but the owner. A folder that all users share, such as /tmp, is left alone.
pub(in crate::library) fn make_private(path: &Path) {
    const STICKY: u32 = 0o1000;
    let found = path.metadata().ok().and_then(|found| mode(&found));
    if let Some(mode) = found.filter(|mode| mode & 0o077 != 0 && mode & STICKY == 0) {
        set_mode(path, mode & !0o077);
    }
}

/// Whether the umask makes every new file private, so that a file's being so says nothing about it.
pub(super) fn all_new_files_are_private() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        // The umask cannot be read without being set, which would race with other threads.
        let sample = tempfile::Builder::new().make(|path| create(path, 0o666));
        sample.and_then(|file| file.as_file().metadata()).is_ok_and(|file| is_private(&file) == Some(true))
    });
    *ANSWER
}

/// Creates a file that does not exist, with at most these permissions from its first moment.
pub(in crate::library) fn create(path: &Path, mode: u32) -> io::Result<fs::File> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    options.mode(mode);
    #[cfg(not(unix))]
    let _ = mode;
    options.write(true).create_new(true).open(path)
}

pub(super) fn create_link(path: &Path, target: &str) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(not(unix))]
    return Err(io::Error::other(format!("{} cannot be a link to {target} here", path.display())));
}

/// A file's identity, which changes if it is replaced. `None` on a system where an open file keeps its name.
pub(in crate::library) fn identity(file: &fs::Metadata) -> Option<u64> {
    #[cfg(unix)]
    return Some(file.ino());
    #[cfg(not(unix))]
    return file.is_dir().then_some(0);
}
