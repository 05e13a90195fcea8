//! What only a project that Tenon writes needs from an install.

use std::fs;
use std::path::{Path, PathBuf};

use crate::data::Value;
use crate::system::{Result, files_in, here, read, repository, write};

/// An empty library, while a new package has no code: Cargo refuses to read such a package.
pub struct Placeholder(Vec<PathBuf>);

impl Placeholder {
    pub fn add() -> Result<Self> {
        let (source, manifest) = (here().join("src"), Value::from_toml_file(Path::new("Cargo.toml")));
        let names_targets =
            ["lib", "bin", "example", "test", "bench"].iter().any(|key| manifest[key].is_present());
        let has_code =
            files_in(&source).iter().any(|path| path.ends_with("lib.rs") || path.ends_with("main.rs"));
        if !manifest["package"].is_present() || names_targets || has_code || source.join("bin").exists() {
            return Ok(Self(Vec::new()));
        }
        let made =
            [source.join("lib.rs"), source.clone()].into_iter().filter(|path| !path.exists()).collect();
        write(source.join("lib.rs"), "")?;
        Ok(Self(made))
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        for path in &self.0 {
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
}

/// A crate that Tenon added with no version keeps the one that it got. `new` are the lock's new packages.
pub fn pin(new: &[(String, String)]) -> Result {
    if repository().join(".git").exists() {
        return Ok(());
    }
    let pinned = |line: &str| match new.iter().find(|(name, _)| line.split([' ', '=']).next() == Some(name)) {
        Some((_, version)) => {
            line.replacen("\"*\"", &format!("\"{}\"", version.split('+').next().unwrap_or(version)), 1)
        }
        None => line.to_owned(),
    };
    let before = read("Cargo.toml");
    let after: String = before.split_inclusive('\n').map(pinned).collect();
    if after == before { Ok(()) } else { write(here().join("Cargo.toml"), &after) }
}
