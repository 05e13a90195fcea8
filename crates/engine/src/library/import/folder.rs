//! A folder as a source of files.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use super::repository::{Index, Repository};
use super::{Gathered, Measured, Node, Source, Standing, gather, unreadable};
use crate::library::disk;
use crate::{LocalPath, Result};

/// A folder's files, byte for byte, without .git and .env files, and without build output and what .gitignore lists
/// unless git tracks it. Each link is given as a copy of what it leads to.
pub fn read_folder(folder: &LocalPath) -> Result<Gathered> {
    read(folder).map(|gathered| Gathered { files: gathered.files.with_copies(), ..gathered })
}

/// The same with links as links, on a system where an export could write them back.
pub(in crate::library) fn read_with_links(folder: &LocalPath) -> Result<Gathered> {
    if disk::HAS_LINKS { read(folder) } else { read_folder(folder) }
}

fn read(folder: &LocalPath) -> Result<Gathered> {
    let root = resolved(folder)?;
    let repository = Repository::around(&root).ok().filter(Repository::tracks_folder);
    read_at(root, repository.map(|repository| repository.index).unwrap_or_default())
}

pub(super) fn resolved(folder: &LocalPath) -> Result<PathBuf> {
    folder.as_path().metadata().map_err(|cause| unreadable(folder.as_path(), &cause))?;
    disk::resolve(folder.as_path())
}

pub(super) fn read_at(root: PathBuf, index: Index) -> Result<Gathered> {
    gather(&mut Folder { root, index, private: HashSet::new() })
}

struct Folder {
    root: PathBuf,
    index: Index,
    /// The folders listed so far that other users cannot enter. Every file in them is private.
    private: HashSet<String>,
}

impl Folder {
    fn at<T>(&self, path: &str, work: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
        let mut place = self.root.clone();
        place.extend(path.split_terminator('/'));
        work(&place).map_err(|cause| unreadable(&place, &cause))
    }

    fn is_private(&self, path: &str, found: &fs::Metadata) -> bool {
        let above = path.trim_end_matches('/').rfind('/').map_or("", |end| &path[..=end]);
        disk::is_private(found) == Some(true) || self.private.contains(above)
    }
}

impl Source for Folder {
    fn list(&mut self, folder: &str) -> Result<BTreeMap<String, Node>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let node = match entry.file_type()? {
                _ if entry.file_name().to_str().is_none() => Node::Unnamed,
                kind if kind.is_symlink() => Node::Link,
                kind if kind.is_dir() => Node::Folder,
                kind if kind.is_file() => Node::File,
                _ => Node::Special,
            };
            Ok((entry.file_name().to_string_lossy().into_owned(), node))
        };
        if !folder.is_empty() && self.is_private(folder, &self.at(folder, Path::metadata)?) {
            self.private.insert(folder.into());
        }
        self.at(folder, |place| fs::read_dir(place)?.map(describe).collect())
    }

    fn measure(&mut self, path: &str) -> Result<Measured> {
        let file = self.at(path, Path::symlink_metadata)?;
        let executable = disk::is_executable(&file).unwrap_or(false);
        Ok(Measured { size: file.len(), executable, private: self.is_private(path, &file) })
    }

    fn read(&mut self, path: &str, most: u64) -> Result<Vec<u8>> {
        self.at(path, |place| {
            let file = fs::File::open(place)?;
            let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
            file.take(most).read_to_end(&mut bytes).map(|_| bytes)
        })
    }

    fn target(&mut self, link: &str) -> Result<Option<String>> {
        self.at(link, |_| disk::link_target(&self.root, link))
    }

    fn standing(&self, path: &str) -> Standing {
        self.index.standing(path)
    }
}
