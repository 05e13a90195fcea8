//! Starting a git repository in a folder that was exported.

use std::fs;
use std::path::Path;

use tenon_sandbox::host;

use super::read_folder;
use crate::{Error, LocalPath, Result};

/// Fails before anything is written if a repository could not be started afterwards.
pub(super) fn require_git() -> Result<()> {
    let missing =
        || Error::input("no_git", "git is not installed.", "Install it, or export without a repository.");
    host::find("git").map(drop).ok_or_else(missing)
}

/// Commits the folder's files, and says how that went. The export stands either way.
pub(super) fn start_repository(root: &Path, message: &str) -> String {
    let git = root.join(".git");
    if git.symlink_metadata().is_ok() {
        return "The folder is a git repository already, so nothing was committed.".into();
    }
    match commit(root, message) {
        Ok(()) => "Started a git repository, with the files as its first commit.".into(),
        Err(cause) => {
            let _ = fs::remove_dir_all(git);
            format!("The files were written, but no git repository was started: {cause}")
        }
    }
}

fn commit(root: &Path, message: &str) -> Result<(), Box<dyn std::error::Error>> {
    // The folder may hold the user's .env or packages and no .gitignore. What an import leaves out stays out here too.
    let left_out = read_folder(&LocalPath::new(root))?.left_out;
    let unwanted = left_out.iter().filter(|left| super::import::is_unwanted_in_git(&left.reason));
    let patterns: String = unwanted.map(|left| pattern(&left.path)).collect();
    fs::create_dir_all(root.join(".git/info"))?;
    fs::write(root.join(".git/info/exclude"), patterns)?;
    Ok(host::git_init(root, message)?)
}

/// A line that matches exactly this path.
fn pattern(path: &str) -> String {
    let escape = |c: char| if "\\*?[ ".contains(c) { format!("\\{c}") } else { c.into() };
    format!("/{}\n", path.chars().map(escape).collect::<String>())
}
