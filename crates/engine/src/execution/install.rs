//! Installing dependencies: the only step with a network, and the only one that may write the shared cache.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::language::{PROJECT_SETTINGS, Pack, ProjectSettings, Role};
use tenon_sandbox::{LimitHit, Network};
use ts_rs::TS;

use super::user_settings::UserSettings;
use super::workbench::{Bench, CommandResult, Kit, Workbench, within};
use super::{explain, mirror};
use crate::threads::blocking;
use crate::{Files, ProjectPath, Result};

/// The status with which an install asks to be run again with a cache of its own, because it has to run code
/// that other projects should not have to trust.
const NEEDS_OWN_CACHE: i32 = 75;

/// What package managers print when the registry is out of reach, in lower case.
const UNREACHABLE: &[&str] = &[
    "certificate verify failed",
    "connection refused",
    "connection reset",
    "could not connect",
    "could not resolve host",
    "couldn't resolve host",
    "dial tcp",
    "dns error",
    "eai_again",
    "econnrefused",
    "econnreset",
    "enotfound",
    "error sending request",
    "etimedout",
    "failed to establish a new connection",
    "invalid peer certificate",
    "name or service not known",
    "network is unreachable",
    "no space left on device",
    "nu1301",
    "pkix path",
    "proxyerror",
    "self_signed_cert",
    "service unavailable",
    "spurious network error",
    "temporary failure in name resolution",
    "timed out",
    "unable_to_verify",
    "unknown host",
    "x509:",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum InstallStatus {
    Installed,
    /// The project's fault, such as a package that does not exist.
    Failed,
    /// The environment's fault: the registry cannot be reached.
    Unreachable,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Installed {
    pub status: InstallStatus,
    /// Every package, as `name version`.
    pub packages: Vec<String>,
    /// Those that this workbench did not have before.
    pub added: Vec<String>,
    /// Locks and manifests that the install wrote, which the project should keep.
    pub changed: BTreeMap<ProjectPath, String>,
    /// What the user should know, as sentences.
    pub notes: Vec<String>,
    pub output: String,
}

impl Installed {
    pub fn ok(&self) -> bool {
        self.status == InstallStatus::Installed
    }

    pub fn apply(&self, files: &mut Files) {
        self.changed.iter().for_each(|(path, text)| files.write(path.clone(), text.clone()));
    }

    fn failed(status: InstallStatus, output: String) -> Self {
        let (packages, added, notes) = Default::default();
        Self { status, packages, added, changed: BTreeMap::new(), notes, output }
    }
}

/// What a workspace has installed.
#[derive(Default)]
pub(super) struct Dependencies {
    /// The last install that succeeded, and the hashes of the manifests before and after it.
    current: Option<(Installed, [String; 2])>,
    packages: Vec<String>,
    pub own_cache: bool,
}

fn manifests_hash(pack: &Pack, files: &Files) -> String {
    let counts = |path: &ProjectPath| path.as_str() == PROJECT_SETTINGS || pack.role(path) == Role::Manifest;
    files
        .iter()
        .filter(|(path, _)| counts(path))
        .map(|(path, file)| (path.clone(), file.clone()))
        .collect::<Files>()
        .hash()
}

impl Workbench {
    /// Does nothing if the manifests are as they were at the last install.
    pub async fn install(&self, files: &Files) -> Result<Installed> {
        self.kit.install(&mut *self.lock().await, files).await
    }
}

impl Kit {
    /// Installs what `files` need and puts them in place. The inner error is an install that failed.
    pub async fn prepare(
        &self,
        bench: &mut Bench,
        files: &Files,
    ) -> Result<Result<ProjectSettings, CommandResult>> {
        let installed = self.install(bench, files).await?;
        if !installed.ok() {
            let stderr = format!("The dependencies could not be installed.\n{}", installed.output);
            return Ok(Err(CommandResult {
                status: Some(1),
                stdout: String::new(),
                stderr,
                millis: 0,
                limit: None,
            }));
        }
        let mut files = files.clone();
        installed.apply(&mut files);
        bench.mirror.reflect(&*bench.space, &files).await.map_err(explain)?;
        ProjectSettings::of(&files).map(Ok)
    }

    async fn install(&self, bench: &mut Bench, files: &Files) -> Result<Installed> {
        let before = manifests_hash(&self.pack, files);
        if let Some((installed, [first, last])) = &bench.dependencies.current
            && (before == *first || before == *last)
        {
            let changed = if before == *last { BTreeMap::new() } else { installed.changed.clone() };
            return Ok(Installed { added: Vec::new(), changed, ..installed.clone() });
        }
        let own = match ProjectSettings::of(files) {
            Ok(settings) => settings.install,
            Err(error) => {
                return Ok(Installed::failed(InstallStatus::Failed, format!("{error} {}", error.hint)));
            }
        };
        if !bench.untouched {
            // Whatever the project's code has left here must not be run by the step that has a network.
            let packages = std::mem::take(&mut bench.dependencies.packages);
            *bench = self.bench().await?;
            bench.dependencies.packages = packages;
        }
        bench.mirror.reflect(&*bench.space, files).await.map_err(explain)?;
        bench.dependencies.own_cache = own.is_some();
        let (mut ran, mut written) = self.run_install(bench, own.as_ref()).await?;
        if ran.status == Some(NEEDS_OWN_CACHE) && own.is_none() {
            bench.dependencies.own_cache = true;
            (ran, written) = self.run_install(bench, None).await?;
        }
        let output = ran.output();
        if !ran.ok() {
            let lower = output.to_lowercase();
            let unreachable =
                ran.limit == Some(LimitHit::Time) || UNREACHABLE.iter().any(|sign| lower.contains(sign));
            let status = if unreachable { InstallStatus::Unreachable } else { InstallStatus::Failed };
            return Ok(Installed::failed(status, output));
        }

        let is_manifest = |path: &str| self.pack.role(path) == Role::Manifest;
        let after = bench.mirror.read_back(&*bench.space, is_manifest).await.map_err(explain)?;
        let changed =
            after.iter().filter(|(path, file)| files.get(*path).is_none_or(|old| old.bytes != file.bytes));
        let lines = |name: &str| -> Vec<String> {
            written
                .text(name)
                .unwrap_or_default()
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(Into::into)
                .collect()
        };
        let packages = lines("packages");
        let installed = Installed {
            status: InstallStatus::Installed,
            added: packages
                .iter()
                .filter(|package| !bench.dependencies.packages.contains(package))
                .cloned()
                .collect(),
            changed: changed
                .filter_map(|(path, file)| Some((path.clone(), file.text()?.to_owned())))
                .collect(),
            notes: lines("notes"),
            packages: packages.clone(),
            output,
        };
        let mut kept = files.clone();
        installed.apply(&mut kept);
        bench.dependencies.packages = packages;
        bench.dependencies.current = Some((installed.clone(), [before, manifests_hash(&self.pack, &kept)]));
        Ok(installed)
    }

    async fn run_install(&self, bench: &mut Bench, own: Option<&String>) -> Result<(CommandResult, Files)> {
        let manifest = self.pack.manifest();
        let home = format!("{}/home", bench.space.places().out);
        let (wanted, native, inside) = (manifest.install.clone(), !self.in_docker(), home.clone());
        let settings = blocking(move || UserSettings::gather(&wanted, &inside, native)).await?;

        let mut job =
            within(self.step(bench, &manifest.commands.install, own, &[]), Some(Duration::from_secs(1_800)));
        if own.is_none() {
            // Some of these folders are the project's.
            job.path.drain(..manifest.paths.programs.len());
        }
        job.env.extend(settings.variables);
        job.env.extend([("HOME".into(), home.clone()), ("USERPROFILE".into(), home)]);
        job.env.extend(bench.dependencies.own_cache.then(|| ("TENON_OWN_CACHE".into(), "1".into())));
        (job.network, job.writes_cache, job.readable) =
            (Network::On, !bench.dependencies.own_cache, settings.folders);

        mirror::reset_out(&*bench.space, settings.files).await.map_err(explain)?;
        let ran = self.run(bench, job, "").await;
        let written = mirror::read_out(&*bench.space).await;
        // The settings may hold credentials, which the project's code must not find.
        let cleared = mirror::reset_out(&*bench.space, Vec::new()).await;
        Ok((ran?, cleared.and(written).map_err(explain)?))
    }
}
