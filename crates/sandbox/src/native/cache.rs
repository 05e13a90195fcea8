//! The package caches of this machine, one for each language, and their bound.
//!
//! A package manager's files depend on each other, so a cache goes whole or not at all. Making an empty next
//! generation retires it: new workspaces take that one, and the old one is removed once none holds its lock.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::folder::Folder;
use super::{age, remove_tree};
use crate::CACHE_KEPT;
use crate::disk::Used;

/// One generation of one cache: the folder `python` at first, then `python@1`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Generation {
    name: String,
    number: u64,
}

impl Generation {
    fn all(root: &Path) -> Vec<Self> {
        let entries = fs::read_dir(root).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let parse = |text: String| {
            let numbered =
                text.rsplit_once('@').and_then(|(name, number)| Some((name, number.parse().ok()?)));
            let (name, number) = numbered.unwrap_or((&text, 0));
            Self { name: name.into(), number }
        };
        folders.filter_map(|entry| entry.file_name().into_string().ok()).map(parse).collect()
    }

    fn newest(root: &Path, name: &str) -> Self {
        let found = Self::all(root).into_iter().filter(|generation| generation.name == name).max();
        found.unwrap_or_else(|| Self { name: name.into(), number: 0 })
    }

    /// Its folder, or with an `ending`, a file beside that.
    fn path(&self, root: &Path, ending: &str) -> PathBuf {
        let number = if self.number == 0 { String::new() } else { format!("@{}", self.number) };
        root.join(format!("{}{number}{ending}", self.name))
    }

    fn lock_file(&self, root: &Path) -> io::Result<File> {
        File::options().read(true).write(true).create(true).truncate(false).open(self.path(root, ".lock"))
    }

    /// The size that was last noted, unless `afresh`. Counting takes at most a hundredth of the time.
    fn size(&self, root: &Path, afresh: bool) -> u64 {
        let note = self.path(root, ".size");
        let noted = fs::read_to_string(&note).ok().and_then(|text| {
            let (bytes, micros) = text.split_once(' ')?;
            Some((bytes.parse().ok()?, Duration::from_micros(micros.parse().ok()?)))
        });
        if let Some((bytes, _)) = noted.filter(|&(_, took)| !afresh || age(&note) < Some(took * 100)) {
            return bytes;
        }
        let (began, mut used) = (Instant::now(), Used::default());
        if let Ok(folder) = Folder::at(&self.path(root, "")) {
            folder.count(&mut used, None);
        }
        // Losing the note costs only time.
        let _ = fs::write(note, format!("{} {}", used.bytes, began.elapsed().as_micros()));
        used.bytes
    }
}

/// A cache that is in use, and so is not removed.
pub struct Cache {
    root: PathBuf,
    generation: Generation,
    lock: File,
}

impl Cache {
    pub fn open(root: &Path, name: &str) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        loop {
            let generation = Generation::newest(root, name);
            let lock = generation.lock_file(root)?;
            lock.lock_shared()?;
            // It may have been retired, and even removed, before the lock was had.
            if generation == Generation::newest(root, name) {
                fs::create_dir_all(generation.path(root, ""))?;
                return Ok(Self { root: root.into(), generation, lock });
            }
        }
    }

    pub fn path(&self) -> PathBuf {
        self.generation.path(&self.root, "")
    }

    /// Keeps the caches that were installed to most lately, while they fit in `limit` bytes together.
    pub fn prune(&self, limit: u64) {
        let root = &self.root;
        let _ = self.lock.set_modified(SystemTime::now());
        let mut current: Vec<_> = Generation::all(root)
            .into_iter()
            .filter(|generation| *generation == Generation::newest(root, &generation.name))
            .map(|generation| (age(&generation.path(root, ".lock")).unwrap_or(CACHE_KEPT), generation))
            .collect();
        current.sort();
        let mut kept = 0;
        for (idle, generation) in current {
            let size = generation.size(root, generation == self.generation);
            if size == 0 || (idle <= CACHE_KEPT && kept + size <= limit) {
                kept += size;
            } else {
                let _ =
                    fs::create_dir(Generation { number: generation.number + 1, ..generation }.path(root, ""));
            }
        }
        remove_retired(root);
    }
}

/// The last user of a retired cache removes it.
impl Drop for Cache {
    fn drop(&mut self) {
        if self.generation != Generation::newest(&self.root, &self.generation.name)
            && self.lock.unlock().is_ok()
        {
            remove_retired(&self.root);
        }
    }
}

fn remove_retired(root: &Path) {
    for old in Generation::all(root) {
        if old != Generation::newest(root, &old.name)
            && let Ok(lock) = old.lock_file(root)
            && lock.try_lock().is_ok()
        {
            remove_tree(&old.path(root, ""));
            for ending in [".size", ".lock"] {
                let _ = fs::remove_file(old.path(root, ending));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Leaves a megabyte in a cache that was last installed to `days` ago.
    fn filled(root: &Path, name: &str, days: u64) -> PathBuf {
        let cache = Cache::open(root, name).unwrap();
        let file = cache.path().join("package");
        fs::write(&file, vec![1; 1 << 20]).unwrap();
        cache.lock.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
        file
    }

    #[test]
    fn the_caches_that_were_used_longest_ago_go_first() {
        let root = tempfile::tempdir().unwrap();
        let files = [("go", 3), ("java", 1), ("python", 9), ("rust", 60)]
            .map(|(name, days)| filled(root.path(), name, days));
        let python = Cache::open(root.path(), "python").unwrap();
        python.prune(100 << 20);
        assert_eq!(files.each_ref().map(|file| file.exists()), [true, true, true, false]);
        python.prune(5 << 19);
        assert_eq!(files.each_ref().map(|file| file.exists()), [false, true, true, false]);
    }
}
