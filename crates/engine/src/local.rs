//! Places on this machine.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use itertools::Itertools as _;
use tenon_core::limits::Limit;

use crate::{Code, Result, library};

/// A file or folder that the user chose on this machine.
///
/// It cannot be deserialised, so only a local adapter can make one: no request that arrives as JSON
/// can name a path to read or write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LocalPath {
    path: PathBuf,
    /// Nothing outside these may be read on its behalf, if there are any.
    roots: Vec<PathBuf>,
}

impl LocalPath {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), roots: Vec::new() }
    }

    /// A path that another program named: relative to the first of `roots`, and inside one of them wherever its
    /// links lead. Git's own folder is out of bounds, since what is written there runs at the next git command.
    pub fn within(roots: &[PathBuf], path: &Path) -> Result<Self> {
        let roots = roots.iter().map(|root| library::resolve(root)).collect::<Result<Vec<_>>>()?;
        let real = library::resolve(&roots.first().map_or(path.into(), |first| first.join(path)))?;
        let is_plain = |rest: &Path| !rest.iter().any(|part| part.eq_ignore_ascii_case(".git"));
        let is_inside = roots.iter().any(|root| real.strip_prefix(root).is_ok_and(is_plain));
        // A link that is still there after resolving leads to nothing yet, and could lead anywhere.
        if is_inside && !real.ancestors().any(Path::is_symlink) {
            return Ok(Self { path: real, roots });
        }
        let roots = roots.iter().map(|root| root.display()).join(", ");
        let message = format!("{} is outside the folders that may be used.", path.display());
        let hint = format!("Use a path inside one of these, and not in .git: [{roots}].");
        Err(Code::OutsideRoots.error(message, hint))
    }

    pub fn as_path(&self) -> &Path {
        &self.path
    }

    /// Whether whoever named this path may also read `folder`, a resolved path above it.
    pub(crate) fn may_reach(&self, folder: &Path) -> bool {
        self.roots.is_empty() || self.roots.iter().any(|root| folder.starts_with(root))
    }

    /// Reads the file as text, stopping at `limit`.
    pub(crate) fn read_text(&self, limit: Limit) -> Result<String> {
        tenon_core::text::decode(&self.path.display().to_string(), &self.read(limit)?)
    }

    /// Reads the file, stopping at `limit`.
    pub(crate) fn read(&self, limit: Limit) -> Result<Vec<u8>> {
        let name = self.path.display();
        let mut bytes = Vec::new();
        std::fs::File::open(&self.path)
            .and_then(|file| file.take(limit.max + 1).read_to_end(&mut bytes))
            .map_err(|cause| {
                let hint = "Check that the path names a file that you may read.";
                Code::UnreadableFile.error(format!("Cannot read {name}: {cause}."), hint)
            })?;
        limit.check(bytes.len() as u64)?;
        Ok(bytes)
    }
}

/// Where a project's files are to go: a folder, a ZIP, both or neither.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Destination {
    pub folder: Option<LocalPath>,
    pub zip: Option<LocalPath>,
}

impl Destination {
    /// Its own places, and those of `earlier` where it has none.
    pub fn or(self, earlier: Self) -> Self {
        Self { folder: self.folder.or(earlier.folder), zip: self.zip.or(earlier.zip) }
    }
}
