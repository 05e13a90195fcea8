//! Starting a git repository in a folder that was exported.

use std::fs;
use std::path::Path;

use tenon_core::secrets::Secrets;
use tenon_sandbox::git::Git;
use tenon_sandbox::host;

use super::disk;
use super::import::{BUILD, SECRETS, read_with_links};
use crate::{Code, LocalPath, Result};

/// Fails before anything is written if a repository could not be started afterwards.
pub(super) fn require_git() -> Result<()> {
    let missing =
        || Code::NoGit.error("git is not installed.", "Install it, or export without a repository.");
    host::find("git").map(drop).ok_or_else(missing)
}

/// Commits the folder's files, and says how that went. A failed commit does not undo the export.
/// `secrets` has the values already known to be secret, which must not be committed.
pub(super) fn start_repository(root: &Path, message: &str, secrets: Secrets) -> Vec<String> {
    let git = root.join(".git");
    if git.symlink_metadata().is_ok() {
        return vec!["The folder is a git repository already, so nothing was committed.".into()];
    }
    commit(root, message, secrets).unwrap_or_else(|cause| {
        let _ = fs::remove_dir_all(git);
        vec![format!("The files were written, but no git repository was started: {cause}")]
    })
}

fn commit(
    root: &Path,
    message: &str,
    mut secrets: Secrets,
) -> Result<Vec<String>, Box<dyn std::error::Error>> {
    let found = read_with_links(&LocalPath::new(root))?;
    secrets.learn_files(&found.files);
    let mut notes = vec!["Started a git repository, with the files as its first commit.".to_owned()];
    let (mut committed, mut excluded) = (Vec::new(), String::new());
    for (path, file) in found.files.iter() {
        let Some(kind) = secrets.in_file(path.as_str(), file) else {
            committed.push(path.as_str());
            continue;
        };
        notes.push(format!(
            "{path} may hold {kind}, so it is not committed. It is listed in .git/info/exclude."
        ));
        excluded += &pattern(path.as_str());
    }
    // The folder may hold the user's .env or packages and no .gitignore, and their next `git add` would take those.
    for left in found.left_out.iter().filter(|left| [SECRETS, BUILD].contains(&left.reason.as_str())) {
        if left.reason == SECRETS {
            notes.push(format!("{} {SECRETS}, so it is not committed.", left.path));
        }
        excluded += &pattern(&left.path);
    }
    fs::create_dir_all(root.join(".git/info"))?;
    // Git keeps a copy of each file that anyone may read.
    if found.files.values().any(|file| file.private) {
        disk::make_private(&root.join(".git"));
    }
    fs::write(root.join(".git/info/exclude"), excluded)?;
    Git::at(root)?.init(&committed, &secrets.redact(message))?;
    Ok(notes)
}

/// A line that matches exactly this path.
fn pattern(path: &str) -> String {
    let escape = |c: char| if "\\*?[ ".contains(c) { format!("\\{c}") } else { c.into() };
    format!("/{}\n", path.chars().map(escape).collect::<String>())
}
