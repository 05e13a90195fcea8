//! A project's files, in memory.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Deref, DerefMut};

use bytes::Bytes;
use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::links::{self, Links};
use crate::{Code, Error, Result};

/// A relative path with `/` between its parts, which cannot leave the project on any system.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, TS)]
#[serde(try_from = "String")]
pub struct ProjectPath(String);

impl ProjectPath {
    pub fn new(path: impl Into<String>) -> Result<Self> {
        let path = path.into();
        let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        let fault = if path.is_empty() {
            "is empty"
        } else if path.starts_with('/') || has_drive {
            "is absolute"
        } else if path.contains('\\') {
            "has a backslash"
        } else if path.contains(char::is_control) {
            "has a control character"
        } else if path.split('/').any(|part| part == "..") {
            "leaves the project"
        } else if path.split('/').any(|part| part.is_empty() || part == ".") {
            "has an empty part"
        } else {
            return Ok(Self(path));
        };
        let hint = "Use a path inside the project, such as src/main.py.";
        Err(Code::BadPath.error(format!("The path {path:?} {fault}."), hint))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn extension(&self) -> Option<&str> {
        self.file_name().rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, ending)| ending)
    }

    /// The rest of the path, if it lies inside `folder`.
    pub fn inside(&self, folder: &str) -> Option<Self> {
        Some(Self(self.0.strip_prefix(folder)?.strip_prefix('/')?.to_owned()))
    }

    /// The path as seen from above `folder`, which it is relative to.
    #[must_use]
    pub fn below(&self, folder: Option<&Self>) -> Self {
        folder.map_or_else(|| self.clone(), |folder| Self(format!("{folder}/{self}")))
    }

    /// The folders that it lies in, outermost first.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(end, _)| &self.0[..end])
    }

    /// Whether one lies inside the other, so that they cannot both be files.
    pub fn nests_with(&self, other: &Self) -> bool {
        self.inside(other.as_str()).is_some() || other.inside(self.as_str()).is_some()
    }
}

impl TryFrom<String> for ProjectPath {
    type Error = Error;

    fn try_from(path: String) -> Result<Self> {
        Self::new(path)
    }
}

impl Borrow<str> for ProjectPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// One file's contents. Clones share the bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct File {
    pub bytes: Bytes,
    pub executable: bool,
    /// Only its owner may read it.
    pub private: bool,
    /// It is a symbolic link, and `bytes` say where to. Only the library and a sandbox see such a file.
    pub link: bool,
}

impl File {
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        Self { bytes: bytes.into(), ..Self::default() }
    }

    /// A symbolic link that says `target`.
    pub fn link_to(target: impl Into<String>) -> Self {
        Self { link: true, ..Self::new(target.into()) }
    }

    /// Whether two files, or absences, are equal apart from who may read them.
    pub fn same(a: Option<&Self>, b: Option<&Self>) -> bool {
        a.map(|a| (&a.bytes, a.executable, a.link)) == b.map(|b| (&b.bytes, b.executable, b.link))
    }

    /// The contents, if they are UTF-8.
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.bytes).ok()
    }
}

/// Files in the order of their paths.
#[derive(Debug, Clone, Default)]
pub struct Files {
    files: BTreeMap<ProjectPath, File>,
    /// The links that [`Files::with_copies`] replaced.
    copied: Links,
}

impl Files {
    pub fn new() -> Self {
        Self::default()
    }

    /// Files from pairs of path and text.
    pub fn of<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        texts
            .into_iter()
            .map(|(path, text)| Ok((ProjectPath::new(path)?, File::new(text.to_owned()))))
            .collect()
    }

    /// The files as a program that follows links finds them: each link is replaced by a copy of what it leads to.
    /// [`crate::links::restore`] is the way back.
    pub fn with_copies(&self) -> Self {
        let copied = Links::of(self);
        let plain =
            self.iter().filter(|(_, file)| !file.link).map(|(path, file)| (path.clone(), file.clone()));
        let copies = copied.aliases(self).map(|(alias, real)| (alias, self[real].clone()));
        let files = plain.chain(copies).collect();
        Self { files, copied }
    }

    /// The links whose copies are among these files, and have not been removed.
    pub fn copied_links(&self) -> Self {
        let has = |path: &str| self.contains_key(path) || links::inside(self, path).next().is_some();
        // A link to an empty folder, or to one above itself, never had a copy.
        let had_copies = |link: &ProjectPath| {
            self.copied.resolve(link.as_str()).is_some_and(|real| has(&real) && link.inside(&real).is_none())
        };
        let kept = self.copied.iter().filter(|(link, _)| has(link.as_str()) || !had_copies(link));
        kept.map(|(link, target)| (link.clone(), File::link_to(target))).collect()
    }

    /// Sets a file's contents, keeping its permissions. A copy that stands for a link changes with its original.
    pub fn write(&mut self, path: ProjectPath, bytes: impl Into<Bytes>) {
        let old = self.files.get(&path).cloned().unwrap_or_default();
        let file = File { bytes: bytes.into(), link: false, ..old };
        for name in self.copied.names_of(&path) {
            self.files.insert(name, file.clone());
        }
        self.files.insert(path, file);
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.files.get(path)?.text()
    }

    /// The files that are UTF-8, with their contents.
    pub fn texts(&self) -> impl Iterator<Item = (&ProjectPath, &str)> {
        self.iter().filter_map(|(path, file)| Some((path, file.text()?)))
    }

    /// The files inside `folder`, with paths relative to it.
    pub fn folder(&self, folder: &str) -> Self {
        if folder.is_empty() {
            return self.clone();
        }
        self.iter().filter_map(|(path, file)| Some((path.inside(folder)?, file.clone()))).collect()
    }

    pub fn size(&self) -> u64 {
        self.values().map(|file| file.bytes.len() as u64).sum()
    }

    /// One hash over every path, link, executable bit and byte.
    pub fn hash(&self) -> String {
        let mut hasher = Sha256::new();
        for (path, file) in self.iter() {
            let kind = if file.link { "link".into() } else { file.executable.to_string() };
            hasher.update(format!("{path}\0{kind}\0{}\0", file.bytes.len()));
            hasher.update(&file.bytes);
        }
        hex(&hasher.finalize())
    }
}

impl PartialEq for Files {
    fn eq(&self, other: &Self) -> bool {
        self.files == other.files
    }
}

impl Eq for Files {}

impl Deref for Files {
    type Target = BTreeMap<ProjectPath, File>;

    fn deref(&self) -> &Self::Target {
        &self.files
    }
}

impl DerefMut for Files {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.files
    }
}

impl FromIterator<(ProjectPath, File)> for Files {
    fn from_iter<I: IntoIterator<Item = (ProjectPath, File)>>(files: I) -> Self {
        Self { files: files.into_iter().collect(), copied: Links::default() }
    }
}

impl IntoIterator for Files {
    type Item = (ProjectPath, File);
    type IntoIter = std::collections::btree_map::IntoIter<ProjectPath, File>;

    fn into_iter(self) -> Self::IntoIter {
        self.files.into_iter()
    }
}

/// SHA-256, in lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    format!("{:02x}", bytes.iter().format(""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_cannot_leave_the_project() {
        for path in ["", "/etc/x", "C:/x", "c:x", "a/../../x", "..", "a\\..\\x", "a//b", "./a", "a/", "a\0b"]
        {
            assert_eq!(ProjectPath::new(path).unwrap_err().code, Code::BadPath, "{path:?}");
            assert!(serde_json::from_value::<ProjectPath>(path.into()).is_err(), "{path:?}");
        }
        for path in ["a", ".env.example", "src/..x/é 日本.py"] {
            assert_eq!(ProjectPath::new(path).unwrap().as_str(), path);
        }
    }

    #[test]
    fn a_folder_holds_only_what_is_inside_it() {
        let files = Files::of([("src/a.py", "1"), ("src2/b.py", "2"), ("src.py", "3")]).unwrap();
        assert_eq!(files.folder("src"), Files::of([("a.py", "1")]).unwrap());
    }

    #[test]
    fn the_hash_sees_paths_bytes_and_the_executable_bit() {
        let plain = Files::of([("a", "bc")]).unwrap();
        let mut executable = plain.clone();
        executable.get_mut("a").unwrap().executable = true;
        for other in [Files::of([("ab", "c")]).unwrap(), Files::of([("a", "bd")]).unwrap(), executable] {
            assert_ne!(plain.hash(), other.hash());
        }
    }
}
