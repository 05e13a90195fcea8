//! A folder as a source of files.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use super::{Gathered, Node, Source, gather, lexical_target, unreadable};
use crate::library::disk;
use crate::{LocalPath, Result};

/// A folder's files, byte for byte, without what .gitignore lists, build output, .git and .env files.
pub fn read_folder(folder: &LocalPath) -> Result<Gathered> {
    let root = folder.as_path().canonicalize().map_err(|cause| unreadable(folder.as_path(), &cause))?;
    gather(&mut Folder(root))
}

struct Folder(PathBuf);

impl Folder {
    fn at<T>(&self, path: &str, work: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
        let mut place = self.0.clone();
        place.extend(path.split_terminator('/'));
        work(&place).map_err(|cause| unreadable(&place, &cause))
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
        self.at(folder, |place| fs::read_dir(place)?.map(describe).collect())
    }

    fn measure(&mut self, path: &str) -> Result<(u64, bool)> {
        let file = self.at(path, Path::symlink_metadata)?;
        Ok((file.len(), disk::is_executable(&file).unwrap_or(false)))
    }

    fn read(&mut self, path: &str, most: u64) -> Result<Vec<u8>> {
        self.at(path, |place| {
            let file = fs::File::open(place)?;
            let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
            file.take(most).read_to_end(&mut bytes).map(|_| bytes)
        })
    }

    fn follow(&mut self, link: &str) -> Result<Option<String>> {
        self.at(link, |place| {
            let Ok(real) = place.canonicalize() else {
                return Ok(lexical_target(link, &place.read_link()?.to_string_lossy()));
            };
            let inside = real.strip_prefix(&self.0).ok();
            Ok(inside
                .map(|path| path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")))
        })
    }
}
