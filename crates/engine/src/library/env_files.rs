//! The `.env` files that an import leaves out. Their values are secrets wherever else the project repeats them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use tenon_core::secrets::{SecretFile, Secrets};

use super::Library;
use crate::{File, Files, Result};

const MAX_BYTES: u64 = 1 << 20;

/// Learns from those that stand in the folder `root`, beside the files of `project`.
pub(crate) fn learn_env_files(secrets: &mut Secrets, root: &Path, project: &Files) {
    let parents = project.keys().flat_map(|path| Path::new(path.as_str()).ancestors().skip(1));
    for parent in BTreeSet::from_iter(parents) {
        for entry in fs::read_dir(root.join(parent)).into_iter().flatten().flatten() {
            let path = parent.join(entry.file_name()).to_string_lossy().replace('\\', "/");
            let is_wanted = SecretFile::of(&path, "") == Some(SecretFile::Env)
                && !project.contains_key(path.as_str())
                && entry.path().metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES);
            if let Some(bytes) = is_wanted.then(|| fs::read(entry.path()).ok()).flatten() {
                secrets.learn_env_file(&path, &File::new(bytes), project);
            }
        }
    }
}

impl Library {
    /// The same for each folder that the project was imported from or exported to.
    pub(crate) fn learn_env_files(&self, secrets: &mut Secrets, id: &str, project: &Files) -> Result<()> {
        for folder in self.project(id)?.folders {
            learn_env_files(secrets, Path::new(&folder.path), project);
        }
        Ok(())
    }
}
