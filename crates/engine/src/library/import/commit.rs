//! A commit as a source of files.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use bytes::Bytes;
use itertools::Itertools as _;
use tenon_core::limits::PROJECT_BYTES;
use tenon_core::links;
use tenon_sandbox::git::Git;

use super::{Gathered, Measured, Node, Source, Standing, gather};
use crate::{Code, File, Files, Result};

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// A line of `git ls-tree`.
pub(super) struct Listed {
    pub path: String,
    mode: String,
    pub object: String,
    size: u64,
}

/// The files and submodules of a tree, such as `HEAD` or `HEAD:src`.
pub(super) fn list(git: &Git, tree: &str) -> io::Result<Vec<Listed>> {
    let entry = |line: &str| {
        let (about, path) = line.split_once('\t')?;
        let (mode, _, object, size) = about.split_whitespace().collect_tuple()?;
        Some(Listed {
            path: path.into(),
            mode: mode.into(),
            object: object.into(),
            size: size.parse().unwrap_or(0),
        })
    };
    Ok(git.text(&["ls-tree", "-r", "-z", "-l", "--full-tree", tree])?.split('\0').filter_map(entry).collect())
}

/// The files of `tree`, as a checkout would have them. `now` is the working tree, and `sparse` what that leaves out.
pub(super) fn read(git: &Git, tree: &str, now: &Gathered, sparse: &HashSet<String>) -> Result<Gathered> {
    let unreadable = |cause: io::Error| {
        let hint = "If this is a partial clone, fetch the base's files: git diff BASE >/dev/null";
        Code::BadBase.error(format!("The base cannot be read: {cause}."), hint)
    };
    let listed =
        list(git, tree).map_err(unreadable)?.into_iter().filter(|entry| !sparse.contains(&entry.path));
    let (submodules, listed): (Vec<_>, Vec<_>) = listed.partition(|entry| entry.mode == SUBMODULE);
    PROJECT_BYTES.check(listed.iter().map(|entry| entry.size).sum())?;
    let mut commit = Commit::default();
    for (entry, bytes) in listed.iter().zip(contents(git, &listed).map_err(unreadable)?) {
        let file = File { executable: entry.mode == "100755", link: entry.mode == LINK, ..File::new(bytes) };
        let present = now.files.get(entry.path.as_str()).filter(|present| is_checkout_of(&file, present));
        commit.add(&entry.path, present.cloned().unwrap_or(file));
    }
    // The repository has no other version of a submodule's files.
    for submodule in submodules {
        for path in links::inside(&now.files, &submodule.path) {
            commit.add(path.as_str(), now.files[path].clone());
        }
    }
    let files: Files = gather(&mut commit)?.files;
    Ok(Gathered { files, left_out: Vec::new(), empty_folders: now.empty_folders.clone() })
}

fn contents(git: &Git, listed: &[Listed]) -> io::Result<Vec<Bytes>> {
    let wanted = listed.iter().map(|entry| format!("{}\n", entry.object)).join("");
    let mut rest = Bytes::from(git.run(&["cat-file", "--batch=%(objectsize)"], wanted.as_bytes())?);
    let next = |entry: &Listed| {
        let (heading, size) = (format!("{}\n", entry.size), entry.size as usize);
        if !rest.starts_with(heading.as_bytes()) || rest.len() <= heading.len() + size {
            return Err(io::Error::other(format!("the clone lacks {}", entry.path)));
        }
        Ok(rest.split_to(heading.len() + size + 1).slice(heading.len()..heading.len() + size))
    };
    listed.iter().map(next).collect()
}

/// Whether `present` is what git makes of `stored` as it checks it out: the same, but for line ends or large files.
fn is_checkout_of(stored: &File, present: &File) -> bool {
    let without_returns = |file: &'_ File| file.bytes.clone().into_iter().filter(|byte| *byte != b'\r');
    let points_at_it =
        |text: &str| text.contains(&format!("oid sha256:{}", tenon_core::sha256(&present.bytes)));
    stored.link == present.link
        && (stored.bytes == present.bytes
            || !stored.bytes.contains(&b'\r') && without_returns(stored).eq(without_returns(present))
            || stored.bytes.starts_with(b"version https://git-lfs")
                && stored.text().is_some_and(points_at_it))
}

#[derive(Default)]
struct Commit {
    files: HashMap<String, File>,
    folders: HashMap<String, BTreeMap<String, Node>>,
}

impl Commit {
    fn add(&mut self, path: &str, file: File) {
        let mut folder = String::new();
        for name in path.split('/') {
            let leaf = if file.link { Node::Link } else { Node::File };
            let node = if folder.len() + name.len() == path.len() { leaf } else { Node::Folder };
            self.folders.entry(folder.clone()).or_default().insert(name.into(), node);
            folder.extend([name, "/"]);
        }
        self.files.insert(path.into(), file);
    }
}

impl Source for Commit {
    fn list(&mut self, folder: &str) -> Result<BTreeMap<String, Node>> {
        Ok(self.folders.get(folder).cloned().unwrap_or_default())
    }

    fn measure(&mut self, path: &str) -> Result<Measured> {
        let File { bytes, executable, private, .. } = &self.files[path];
        Ok(Measured { size: bytes.len() as u64, executable: *executable, private: *private })
    }

    fn read(&mut self, path: &str, _most: u64) -> Result<Vec<u8>> {
        Ok(self.files[path].bytes.to_vec())
    }

    fn target(&mut self, link: &str) -> Result<Option<String>> {
        Ok(links::contained_target(link, &String::from_utf8_lossy(&self.files[link].bytes)))
    }

    fn standing(&self, _path: &str) -> Standing {
        Standing::Tracked
    }
}
