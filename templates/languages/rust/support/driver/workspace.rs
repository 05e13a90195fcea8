//! The packages to test and their targets, as `cargo metadata` gives them.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::data::Value;
use crate::system::{Result, capture, cargo, here, relative, variable};
use crate::toolchain;

pub struct Workspace {
    pub root: PathBuf,
    /// The members that are built, which are the same in every run: Cargo unites their features.
    pub packages: Vec<Package>,
    selection: Vec<String>,
}

pub struct Package {
    name: String,
    pub folder: PathBuf,
    rust_version: Option<String>,
    pub targets: Vec<Target>,
    pub has_doctests: bool,
}

pub struct Target {
    /// Its first source file, from the working folder. Its tests are named by this.
    pub path: String,
    /// What chooses it, and the targets of that name in other packages.
    pub flags: Vec<String>,
    /// A plain `cargo test` runs it, if it has the features.
    pub is_tested: bool,
    pub needs_features: bool,
}

impl Workspace {
    pub fn open() -> Result<Self> {
        Self::read(cargo)
    }

    /// `cargo` makes the command that is asked.
    pub fn read(cargo: impl Fn(&[&str]) -> Command) -> Result<Self> {
        let metadata =
            Value::from_json(&capture(&mut cargo(&["metadata", "--no-deps", "--format-version=1"]))?);
        let root = PathBuf::from(metadata["workspace_root"].text().unwrap_or_default());
        let (here, members) = (here(), metadata["packages"].items());
        let manifest = Value::from_toml_file(&root.join("Cargo.toml"));
        let has_defaults = here == root && manifest["workspace"]["default-members"].is_present();
        let is_default =
            |member: &Value| metadata["workspace_default_members"].items().contains(&member["id"]);
        let is_judged = |member: &&Value| {
            let folder = folder_of(member);
            if has_defaults {
                is_default(member) || changed_members().contains(&folder)
            } else {
                here == root || folder.starts_with(&here)
            }
        };
        let packages: Vec<_> = members.iter().filter(is_judged).map(Package::from).collect();
        let selection = if packages.len() == members.len() {
            vec!["--workspace".into()]
        } else {
            // A bare name would be ambiguous if a dependency had it too.
            let spec =
                |package: &Package| format!("--package=file://{}#{}", package.folder.display(), package.name);
            packages.iter().map(spec).collect()
        };
        Ok(Self { root, packages, selection })
    }

    pub fn cargo(&self, command: &str) -> Command {
        let mut command = cargo(&[command]);
        command.args(&self.selection);
        command
    }

    /// After a failed build: whether a plain `cargo test` builds, since it takes only the package at the root.
    pub fn builds_only_by_default(&self) -> bool {
        let has_root = self.packages.iter().any(|package| package.folder == self.root);
        has_root && self.packages.len() > 1 && capture(&mut cargo(&["test", "--no-run"])).is_ok()
    }

    /// The flags that choose the packages.
    pub fn selection(&self) -> &[String] {
        &self.selection
    }

    /// The least version of Rust that all the packages accept, if any names one.
    pub fn rust_version(&self) -> Option<&str> {
        let versions = self.packages.iter().filter_map(|package| package.rust_version.as_deref());
        versions.max_by_key(|version| toolchain::numbers(version))
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.packages.iter().flat_map(|package| &package.targets)
    }

    /// The packages whose tests a change can affect.
    pub fn affected(&self) -> Vec<&Package> {
        let (members, here) = (changed_members(), here());
        let is_affected = |package: &&Package| package.folder == here || members.contains(&package.folder);
        let affected: Vec<_> = self.packages.iter().filter(is_affected).collect();
        if members.is_empty() || affected.is_empty() { self.packages.iter().collect() } else { affected }
    }
}

fn changed_members() -> Vec<PathBuf> {
    variable("TENON_MEMBERS").lines().map(|folder| here().join(folder)).collect()
}

fn folder_of(member: &Value) -> PathBuf {
    member["manifest_path"]
        .text()
        .and_then(|path| Path::new(path).parent())
        .map(Into::into)
        .unwrap_or_default()
}

impl From<&Value> for Package {
    fn from(member: &Value) -> Self {
        let targets = member["targets"].items();
        Self {
            name: member["name"].text().unwrap_or_default().into(),
            folder: folder_of(member),
            rust_version: member["rust_version"].text().map(Into::into),
            targets: targets.iter().map(Target::from).collect(),
            has_doctests: targets.iter().any(|target| !target["doctest"].is_false()),
        }
    }
}

impl From<&Value> for Target {
    fn from(target: &Value) -> Self {
        let name = target["name"].text().unwrap_or_default();
        let flags = match target["kind"].texts().next().unwrap_or_default() {
            kind @ ("bin" | "test" | "example" | "bench") => vec![format!("--{kind}"), name.into()],
            "custom-build" => Vec::new(),
            _ => vec!["--lib".into()],
        };
        Self {
            path: relative(&real(Path::new(target["src_path"].text().unwrap_or_default())), &here()),
            flags,
            is_tested: !target["test"].is_false(),
            needs_features: !target["required-features"].items().is_empty(),
        }
    }
}

/// The one spelling of a path.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
