//! Installing dependencies: the only step with a network, and the only one that may write the shared cache.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::language::{PROJECT_SETTINGS, Pack, ProjectSettings};
use tenon_core::paths::PathClass;
use tenon_sandbox::{LimitHit, Network};
use ts_rs::TS;

use super::relay::Relay;
use super::user_settings::UserSettings;
use super::workbench::{CommandResult, Runner, WorkState, Workbench, within};
use super::{explain, mirror, space};
use crate::threads::blocking;
use crate::{Files, ProjectPath, Result};

/// The status with which an install asks to be run again with a cache of its own, because it has to run code
/// that other projects should not have to trust.
const NEEDS_OWN_CACHE: i32 = 75;

/// The status of an install that needs something from outside the project's folder.
const OUT_OF_REACH: i32 = 69;

/// A pack's script that puts the user's settings where its tools look for them, for a project's own command.
const BEFORE_OWN_INSTALL: &str = "settings.sh";

/// What package managers print when a registry wants a password, in lower case.
const REFUSED: &[&str] = &["401", "403", "authenticat", "unauthorized", "no token found"];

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
    /// The environment's fault: the registry, or a folder outside the project, cannot be reached.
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
    let counts =
        |path: &ProjectPath| path.as_str() == PROJECT_SETTINGS || pack.class(path) == PathClass::Manifest;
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
        self.runner.install(&mut *self.lock().await, files).await
    }
}

impl Runner {
    /// Installs what `files` need and puts them in place. The inner error is an install that failed.
    pub async fn prepare(
        &self,
        state: &mut WorkState,
        files: &Files,
    ) -> Result<Result<ProjectSettings, CommandResult>> {
        let installed = self.install(state, files).await?;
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
        state.mirror.reflect(&*state.space, &files).await.map_err(explain)?;
        ProjectSettings::of(&files).map(Ok)
    }

    async fn install(&self, state: &mut WorkState, files: &Files) -> Result<Installed> {
        let before = manifests_hash(&self.pack, files);
        if let Some((installed, [first, last])) = &state.dependencies.current
            && (before == *first || before == *last)
            && !state.space.is_overfull()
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
        if !state.untouched {
            // Whatever the project's code has left here must not be run by the step that has a network.
            let packages = std::mem::take(&mut state.dependencies.packages);
            *state = self.new_state().await?;
            state.dependencies.packages = packages;
        }
        let (cache_limit, settings) = (space::cache_limit()?, self.user_settings(home(state)).await?);
        let relay = settings.relay.as_ref();
        let restored = |text: &str| relay.map_or_else(|| text.to_owned(), |relay| relay.restore(text));
        let routed = self.routed(files, relay);
        let own = own.map(|line| relay.map_or_else(|| line.clone(), |relay| relay.route(&line)));
        state.mirror.reflect(&*state.space, &routed).await.map_err(explain)?;
        state.dependencies.own_cache = own.is_some();
        let (mut ran, mut written) = self.run_install(state, own.as_ref(), &settings).await?;
        if own.is_none() {
            state.space.prune_cache(cache_limit).await;
        }
        if ran.status == Some(NEEDS_OWN_CACHE) && own.is_none() {
            state.dependencies.own_cache = true;
            (ran, written) = self.run_install(state, None, &settings).await?;
        }
        let output = restored(&ran.output());
        tracing::debug!(language = self.pack.id, ok = ran.ok(), own_command = own.is_some(), "install ended");
        if !ran.ok() {
            return Ok(failure(&ran, output, &settings));
        }

        let is_manifest = |path: &str| self.pack.class(path) == PathClass::Manifest;
        let after = state.mirror.read_back(&*state.space, is_manifest).await.map_err(explain)?;
        let changed =
            after.iter().filter(|(path, file)| routed.get(*path).is_none_or(|old| old.bytes != file.bytes));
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
                .filter(|package| !state.dependencies.packages.contains(package))
                .cloned()
                .collect(),
            changed: changed
                .filter_map(|(path, file)| Some((path.clone(), restored(file.text()?))))
                .collect(),
            notes: lines("notes"),
            packages: packages.clone(),
            output,
        };
        let mut kept = files.clone();
        installed.apply(&mut kept);
        state.dependencies.packages = packages;
        state.dependencies.current = Some((installed.clone(), [before, manifests_hash(&self.pack, &kept)]));
        Ok(installed)
    }

    async fn user_settings(&self, home: String) -> Result<UserSettings> {
        let (wanted, masks) = (self.pack.manifest().install.clone(), self.masks.clone());
        let (cache, native) = (self.engine.cache(), !self.in_docker());
        blocking(move || UserSettings::gather(&wanted, masks, &home, &cache, native)).await?
    }

    /// The files as the install sees them: where they name a mirror of the user's, they name the relay.
    fn routed(&self, files: &Files, relay: Option<&Relay>) -> Files {
        let mut routed = files.clone();
        let Some(relay) = relay else { return routed };
        for (path, file) in files.iter() {
            let is_settings = self.pack.manifest().install.settings.contains_key(path.as_str());
            if let Some(text) =
                file.text().filter(|_| is_settings || self.pack.class(path) == PathClass::Manifest)
            {
                let new = relay.route(text);
                if new != text {
                    routed.write(path.clone(), new);
                }
            }
        }
        routed
    }

    async fn run_install(
        &self,
        state: &mut WorkState,
        own: Option<&String>,
        settings: &UserSettings,
    ) -> Result<(CommandResult, Files)> {
        let manifest = self.pack.manifest();
        let own = own.map(|line| match self.pack.support().get(BEFORE_OWN_INSTALL) {
            Some(_) => format!(". \"$TENON_SUPPORT/{BEFORE_OWN_INSTALL}\"; {line}"),
            None => line.clone(),
        });
        let job = self.step(state, &manifest.commands.install, own.as_ref(), &[]);
        let mut job = within(job, Some(Duration::from_secs(1_800)));
        if own.is_none() {
            // Some of these folders are the project's.
            job.path.drain(..manifest.paths.programs.len());
        }
        job.env.extend(settings.variables.clone());
        job.env.extend(["HOME", "USERPROFILE"].map(|name| (name.into(), home(state))));
        job.env.extend(state.dependencies.own_cache.then(|| ("TENON_OWN_CACHE".into(), "1".into())));
        job.env.extend(settings.relay.as_ref().map(|relay| ("TENON_RELAY".into(), relay.base())));
        (job.network, job.host_port) = (Network::On, settings.relay.as_ref().map(Relay::port));
        (job.readable, job.masked) = (settings.folders.clone(), settings.masked.clone());
        job.writes_cache = !state.dependencies.own_cache;

        mirror::reset_out(&*state.space, settings.files.clone()).await.map_err(explain)?;
        let ran = self.run(state, job, "").await;
        let written = mirror::read_out(&*state.space).await;
        // The settings describe the user's network, which the project's code has no need to know.
        let cleared = mirror::reset_out(&*state.space, Vec::new()).await;
        Ok((ran?, cleared.and(written).map_err(explain)?))
    }
}

/// The install's home folder, as it sees it.
fn home(state: &WorkState) -> String {
    format!("{}/home", state.space.places().out)
}

/// Whose fault a failed install is, and what to do about it.
fn failure(ran: &CommandResult, output: String, settings: &UserSettings) -> Installed {
    let lower = output.to_lowercase();
    let mut advice = settings.relay.as_ref().map(Relay::faults).unwrap_or_default();
    if !settings.unpaired.is_empty() && REFUSED.iter().any(|sign| lower.contains(sign)) {
        advice.push(format!(
            "Your settings have a password for {}, but not the address that it is for, and a project cannot \
             choose that. Give the address in your own settings, under the same name.",
            settings.unpaired.join(", ")
        ));
    }
    if ran.limit == Some(LimitHit::Disk) {
        advice.push(
            "Free some space, or raise the limit with TENON_DISK_LIMIT (--disk, for tenon exec).".into(),
        );
    }
    let is_environments = !advice.is_empty()
        || ran.limit == Some(LimitHit::Time)
        || ran.status == Some(OUT_OF_REACH)
        || UNREACHABLE.iter().any(|sign| lower.contains(sign));
    let status = if is_environments { InstallStatus::Unreachable } else { InstallStatus::Failed };
    Installed::failed(status, [vec![output], advice].concat().join("\n"))
}
