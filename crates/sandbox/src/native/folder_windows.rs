//! Files in a workspace on Windows, where only the back end with no isolation keeps one on this machine.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use crate::disk::Used;
use crate::{Entry, EntryKind, Listing, Node};

pub struct Folder(PathBuf);

impl Folder {
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self(path.into()))
    }

    pub fn open(&self, name: &str) -> io::Result<Self> {
        self.plain(name).map(Self)
    }

    /// The whole path, if no part of it is a link or a junction.
    fn plain(&self, path: &str) -> io::Result<PathBuf> {
        let mut whole = self.0.clone();
        for part in path.split('/') {
            whole.push(part);
            if whole.is_symlink() || part == ".." {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidInput,
                    format!("{path:?} is not a plain path"),
                ));
            }
        }
        Ok(whole)
    }

    pub fn list(&self, skip: &[String]) -> io::Result<Listing> {
        let (mut listing, mut waiting) = (Listing::new(), vec![String::new()]);
        while let Some(prefix) = waiting.pop() {
            for entry in fs::read_dir(self.0.join(&prefix))?.flatten() {
                let (name, about) = (entry.file_name().to_string_lossy().into_owned(), entry.metadata()?);
                let node = if about.is_file() {
                    Node::File { size: about.len(), stamp: format!("{:?}", about.modified()?) }
                } else if about.is_dir() {
                    waiting.extend((!skip.contains(&name)).then(|| format!("{prefix}{name}/")));
                    Node::Folder
                } else {
                    Node::Special
                };
                listing.insert(format!("{prefix}{name}"), node);
            }
        }
        Ok(listing)
    }

    /// Adds all that is in it. Only a watchdog asks for less, and Windows has none.
    pub fn count(&self, used: &mut Used, _since: Option<SystemTime>) {
        let listing = self.list(&[]);
        used.partial |= listing.is_err();
        for node in listing.unwrap_or_default().into_values() {
            used.add(if let Node::File { size, .. } = node { size.div_ceil(512) } else { 0 }, 1);
        }
    }

    pub fn read(&self, path: &str, max: u64) -> io::Result<Entry> {
        let whole = self.plain(path)?;
        if fs::metadata(&whole)?.len() > max {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(Entry { path: path.into(), bytes: fs::read(whole)?.into(), kind: EntryKind::File })
    }

    pub fn write(&self, entry: &Entry) -> io::Result<()> {
        self.remove(&entry.path)?;
        let whole = self.plain(&entry.path)?;
        fs::create_dir_all(whole.parent().unwrap_or(&self.0))?;
        match entry.kind {
            EntryKind::File | EntryKind::Executable => fs::write(whole, &entry.bytes),
            EntryKind::Folder => fs::create_dir(whole),
            EntryKind::Link => Err(io::ErrorKind::Unsupported.into()),
        }
    }

    pub fn remove(&self, path: &str) -> io::Result<()> {
        let whole = match path.rsplit_once('/') {
            Some((parent, name)) => self.plain(parent)?.join(name),
            None => self.0.join(path),
        };
        if whole.symlink_metadata().is_err() {
            return Ok(());
        }
        fs::remove_file(&whole).or_else(|_| fs::remove_dir_all(&whole))
    }

    pub fn clear(&self) -> io::Result<()> {
        fs::read_dir(&self.0)?.try_for_each(|entry| self.remove(&entry?.file_name().to_string_lossy()))
    }
}
