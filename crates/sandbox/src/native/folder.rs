//! Files in a folder that an untrusted process can change at any moment.
//!
//! Every step is relative to an open folder and refuses links, so no path is checked and then used.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io::{self, Read as _, Write as _};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags};
use rustix::io::Errno;

use crate::disk::Used;
use crate::{Entry, EntryKind, Listing, Node};

/// Each level holds a descriptor and a stack frame.
const MAX_DEPTH: usize = 128;
const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

pub struct Folder(OwnedFd);

impl Folder {
    /// A folder whose path no command controls.
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self(fs::open(path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?))
    }

    pub fn open(&self, name: &str) -> io::Result<Self> {
        self.enter(&CString::new(name)?)
    }

    /// Opens a folder, and takes back any rights that a command took away from it.
    fn enter(&self, name: &CStr) -> io::Result<Self> {
        let folder = match fs::openat(&self.0, name, FOLDER, Mode::empty()) {
            Err(Errno::ACCESS) => {
                self.unlock(name)?;
                fs::openat(&self.0, name, FOLDER, Mode::empty())?
            }
            other => other?,
        };
        if !Mode::from_raw_mode(fs::fstat(&folder)?.st_mode).contains(Mode::RWXU) {
            fs::fchmod(&folder, Mode::RWXU)?;
        }
        Ok(Self(folder))
    }

    #[cfg(target_os = "linux")]
    fn unlock(&self, name: &CStr) -> io::Result<()> {
        // Linux's chmod always follows links, but a descriptor pins the folder itself.
        let pinned = fs::openat(&self.0, name, FOLDER | OFlags::PATH, Mode::empty())?;
        Ok(fs::chmod(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&pinned)), Mode::RWXU)?)
    }

    #[cfg(not(target_os = "linux"))]
    fn unlock(&self, name: &CStr) -> io::Result<()> {
        Ok(fs::chmodat(&self.0, name, Mode::RWXU, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    /// The folder that holds `path`, and the last part of it.
    fn parent(&self, path: &str, create: bool) -> io::Result<(Self, CString)> {
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, format!("{path:?} is not a plain path")));
        }
        let mut parts = path.split('/');
        let name = CString::new(parts.next_back().unwrap_or_default())?;
        let mut folder = Self(self.0.try_clone()?);
        for part in parts {
            folder = match folder.open(part) {
                Err(_) if create => {
                    folder.remove(part)?;
                    fs::mkdirat(&folder.0, part, Mode::from_raw_mode(0o755))?;
                    folder.open(part)?
                }
                other => other?,
            };
        }
        Ok((folder, name))
    }

    fn names(&self) -> io::Result<Vec<CString>> {
        let names = Dir::read_from(&self.0)?.map(|entry| Ok(entry?.file_name().to_owned()));
        names
            .filter(|name: &io::Result<CString>| !matches!(name, Ok(name) if name == c"." || name == c".."))
            .collect()
    }

    pub fn list(&self, skip: &[String]) -> io::Result<Listing> {
        let mut listing = Listing::new();
        self.list_into(&mut listing, "", skip, 0)?;
        Ok(listing)
    }

    fn list_into(
        &self,
        listing: &mut Listing,
        prefix: &str,
        skip: &[String],
        depth: usize,
    ) -> io::Result<()> {
        for name in self.names()? {
            let (Ok(text), Ok(stat)) = (name.to_str(), fs::statat(&self.0, &name, AtFlags::SYMLINK_NOFOLLOW))
            else {
                continue;
            };
            let path = format!("{prefix}{text}");
            let stamp = || format!("{} {}.{}", stat.st_ino, stat.st_ctime, stat.st_ctime_nsec);
            let node = match FileType::from_raw_mode(stat.st_mode) {
                FileType::Directory => {
                    if depth < MAX_DEPTH && !skip.iter().any(|skipped| skipped == text) {
                        self.enter(&name)?.list_into(listing, &format!("{path}/"), skip, depth + 1)?;
                    }
                    Node::Folder
                }
                FileType::RegularFile => Node::File { size: stat.st_size.unsigned_abs(), stamp: stamp() },
                FileType::Symlink => Node::Link { stamp: stamp() },
                _ => Node::Special,
            };
            listing.insert(path, node);
        }
        Ok(())
    }

    /// Adds all that is in it, or all that has changed `since`. A command may be running, so no rights are changed.
    pub fn count(&self, used: &mut Used, since: Option<SystemTime>) {
        let since = since.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        used.partial |= self.count_into(used, since.as_secs().into(), 0).is_err();
    }

    fn count_into(&self, used: &mut Used, since: i128, depth: usize) -> Result<(), Errno> {
        for entry in Dir::read_from(&self.0)? {
            let entry = entry?;
            let name = entry.file_name();
            let stat = match fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW) {
                _ if name == c"." || name == c".." => continue,
                Err(Errno::NOENT) => continue,
                other => other?,
            };
            let is_folder = FileType::from_raw_mode(stat.st_mode) == FileType::Directory;
            // The types of these fields differ between systems.
            let number = |field: i128| u64::try_from(field).unwrap_or(0);
            if i128::from(stat.st_ctime) >= since {
                used.add(
                    number(stat.st_blocks.into()),
                    if is_folder { 1 } else { number(stat.st_nlink.into()) },
                );
            }
            if is_folder {
                let inner = fs::openat(&self.0, name, FOLDER, Mode::empty()).and_then(|inner| match depth {
                    MAX_DEPTH => Err(Errno::LOOP),
                    _ => Self(inner).count_into(used, since, depth + 1),
                });
                used.partial |= inner.is_err_and(|cause| cause != Errno::NOENT);
            }
        }
        Ok(())
    }

    pub fn read(&self, path: &str, max: u64) -> io::Result<Entry> {
        let (folder, name) = self.parent(path, false)?;
        // Opening a pipe would otherwise wait for a writer.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = File::from(fs::openat(&folder.0, &name, flags, Mode::empty())?);
        let about = file.metadata()?;
        if !about.is_file() || about.len() > max {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut bytes = Vec::new();
        file.take(max).read_to_end(&mut bytes)?;
        let executable = std::os::unix::fs::MetadataExt::mode(&about) & 0o100 != 0;
        Ok(Entry { path: path.into(), bytes: bytes.into(), kind: EntryKind::file(executable) })
    }

    /// Makes a new file, so that nothing is written through a link that stood in its place.
    pub fn write(&self, entry: &Entry) -> io::Result<()> {
        let (folder, name) = self.parent(&entry.path, true)?;
        folder.unlink(&name)?;
        let mode = Mode::from_raw_mode(match entry.kind {
            EntryKind::File => 0o644,
            EntryKind::Executable => 0o755,
            EntryKind::Link => return Ok(fs::symlinkat(&entry.bytes[..], &folder.0, &name)?),
            EntryKind::Folder => return Ok(fs::mkdirat(&folder.0, &name, Mode::from_raw_mode(0o755))?),
        });
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        File::from(fs::openat(&folder.0, &name, flags, mode)?).write_all(&entry.bytes)
    }

    pub fn remove(&self, path: &str) -> io::Result<()> {
        // With no such parent, there is nothing to remove.
        self.parent(path, false).map_or(Ok(()), |(folder, name)| folder.unlink(&name))
    }

    pub fn clear(&self) -> io::Result<()> {
        self.names()?.iter().try_for_each(|name| self.unlink(name))
    }

    fn unlink(&self, name: &CStr) -> io::Result<()> {
        self.unlink_below(name, None, &mut Vec::new(), 0)
    }

    /// A folder that lies too deep to enter is moved up into `top`, the first folder of the tree, and waits in `moved`.
    fn unlink_below(
        &self,
        name: &CStr,
        top: Option<&Self>,
        moved: &mut Vec<CString>,
        depth: usize,
    ) -> io::Result<()> {
        match fs::unlinkat(&self.0, name, AtFlags::empty()) {
            Ok(()) | Err(Errno::NOENT) => return Ok(()),
            Err(Errno::ISDIR | Errno::PERM) => {}
            Err(cause) => return Err(cause.into()),
        }
        let inner = self.enter(name)?;
        if let Some(top) = top.filter(|_| depth == MAX_DEPTH) {
            let new_name = CString::new(format!(".deep-{}", fs::fstat(&inner.0)?.st_ino))?;
            fs::renameat(&self.0, name, &top.0, &new_name)?;
            moved.push(new_name);
            return Ok(());
        }
        for name in inner.names()? {
            inner.unlink_below(&name, top.or(Some(&inner)), moved, depth + 1)?;
        }
        while let Some(name) = moved.pop_if(|_| top.is_none()) {
            inner.unlink_below(&name, Some(&inner), moved, 1)?;
        }
        Ok(fs::unlinkat(&self.0, name, AtFlags::REMOVEDIR)?)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_never_followed() {
        let (inside, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let secret = outside.path().join("secret");
        std::fs::write(&secret, "kept").unwrap();
        symlink(&secret, inside.path().join("file")).unwrap();
        symlink(outside.path(), inside.path().join("folder")).unwrap();
        let folder = Folder::at(inside.path()).unwrap();

        let listed: Vec<_> = folder.list(&[]).unwrap().into_values().collect();
        assert!(matches!(listed[..], [Node::Link { .. }, Node::Link { .. }]), "{listed:?}");
        folder.remove("folder/secret").unwrap();
        for path in ["file", "folder/secret"] {
            assert!(folder.read(path, 100).is_err(), "{path}");
            let entry = Entry { path: path.into(), bytes: "new".into(), kind: EntryKind::Executable };
            folder.write(&entry).unwrap();
            assert_eq!(folder.read(path, 100).unwrap(), entry);
            assert!(folder.read(path, 2).is_err());
        }
        assert!(folder.read("../secret", 100).is_err());
        assert_eq!(std::fs::read_to_string(secret).unwrap(), "kept");
    }
}
