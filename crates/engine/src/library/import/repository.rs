//! The git repository that a folder lies in.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use tenon_sandbox::git::Git;

use super::Standing;
use crate::library::disk;
use crate::{Code, ProjectPath, Result};

pub(super) struct Repository {
    pub top: PathBuf,
    /// Runs at the top.
    pub git: Git,
    /// Where the folder lies, unless it is the top.
    pub folder: Option<ProjectPath>,
    /// Of the folder alone.
    pub index: Index,
}

/// What git knows of the paths in a folder.
#[derive(Debug, Clone, Default)]
pub(super) struct Index {
    /// The tracked files, and the folders above them.
    tracked: HashSet<String>,
    ignored: HashSet<String>,
    /// The tracked files that a sparse checkout leaves out.
    pub sparse: HashSet<String>,
}

impl Index {
    pub fn of(git: &Git) -> io::Result<Self> {
        let mut index = Self::default();
        let listed = git.text(&["ls-files", "-z", "-t", "--cached"])?;
        for (tag, path) in listed.split('\0').filter_map(|entry| entry.split_once(' ')) {
            let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
            index.tracked.extend(folders.chain([path]).map(String::from));
            index.sparse.extend((tag == "S").then(|| path.into()));
        }
        let ignored =
            git.text(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        let ignored: Vec<_> = ignored.split_terminator('\0').collect();
        // A folder that no pattern matches is listed too if all its files are ignored, and then so are they.
        let holds_next = |at: usize| ignored.get(at + 1).is_some_and(|next| next.starts_with(ignored[at]));
        let own = (0..ignored.len()).filter(|at| !(ignored[*at].ends_with('/') && holds_next(*at)));
        index.ignored = own.map(|at| ignored[at].trim_end_matches('/').into()).collect();
        Ok(index)
    }

    pub fn standing(&self, path: &str) -> Standing {
        match (self.tracked.contains(path), self.ignored.contains(path)) {
            (true, _) => Standing::Tracked,
            (_, true) => Standing::Ignored,
            _ => Standing::Unknown,
        }
    }
}

impl Repository {
    /// `root` is a resolved path. The error completes "... because".
    pub fn around(root: &Path) -> io::Result<Self> {
        let outside = || io::Error::other("it is not in a git repository");
        if !root.ancestors().any(|folder| folder.join(".git").exists()) {
            return Err(outside());
        }
        let here = Git::at(root)?;
        let top = PathBuf::from(here.text(&["rev-parse", "--show-toplevel"])?);
        let top = disk::resolve(&top).map_err(io::Error::other)?;
        let folder = root.strip_prefix(&top).map_err(|_| outside())?.to_string_lossy().replace('\\', "/");
        let (git, index) = (Git::at(&top)?, Index::of(&here)?);
        if index.ignored.contains(".") {
            return Err(io::Error::other("its repository ignores it"));
        }
        Ok(Self { top, git, folder: ProjectPath::new(folder).ok(), index })
    }

    /// A folder of which git tracks nothing may lie in a repository by chance.
    pub fn tracks_folder(&self) -> bool {
        self.folder.is_none() || !self.index.tracked.is_empty()
    }

    /// The commit that the working tree and `reference` last had in common.
    pub fn merge_base(&self, reference: &str) -> Result<String> {
        let commit = |name: &str| {
            self.git.text(&[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ])
        };
        let base = commit(reference).map_err(|_| {
            let hint = "Name a branch, tag or commit that this clone has, such as origin/main. Fetch it if need be: in GitHub Actions, check out with fetch-depth: 0.";
            Code::BadBase.error(format!("The repository has no commit {reference:?}."), hint)
        })?;
        // While a merge is under way, the working tree has the other side's commits too.
        let heads = ["HEAD", "MERGE_HEAD"].map(|name| commit(name).ok());
        let args: Vec<_> =
            ["merge-base", &base].into_iter().chain(heads.iter().flatten().map(String::as_str)).collect();
        self.git.text(&args).map_err(|_| {
            let hint = "If the clone is shallow, run git fetch --unshallow. In GitHub Actions, check out with fetch-depth: 0.";
            Code::BadBase.error(format!("This checkout and {reference:?} have no commit in common."), hint)
        })
    }
}
