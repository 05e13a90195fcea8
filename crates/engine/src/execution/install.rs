//! Installing dependencies: the only step with a network, and the only one that may write the shared cache.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenon_core::language::{PROJECT_SETTINGS, Pack, ProjectSettings};
use tenon_core::limits::PROJECT_BYTES;
use tenon_core::paths::PathClass;
use tenon_sandbox::{LimitHit, Network};

use super::jobs::within;
use super::relay::Relay;
use super::user_settings::UserSettings;
use super::workbench::{CacheUse, CommandResult, Shared, WorkState, Workbench};
use super::{explain, mirror, space};
use crate::threads::blocking;
use crate::{Files, ProjectPath, Result};

/// The status with which an install asks to be run again with a cache of its own, because it has to run code
/// that other projects should not have to trust.
const NEEDS_OWN_CACHE: i32 = 75;

/// The status of an install that needs what Tenon cannot give it, such as a folder outside the project.
const OUT_OF_REACH: i32 = 69;

const INSTALL_TIME: Duration = Duration::from_secs(1_800);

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InstallStatus {
    Installed,
    /// The project's fault, such as a package that does not exist.
    Failed,
    /// The environment's fault: the registry, a toolchain or a folder outside the project is out of reach.
    Unreachable,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
}

fn manifests_hash(pack: &Pack, files: &Files) -> String {
    let mut manifests = files.clone();
    let is_watched = |path: &str| pack.manifest().install.watches.iter().any(|glob| glob.matches(path));
    manifests.retain(|path, _| {
        path.as_str() == PROJECT_SETTINGS
            || pack.class(path) == PathClass::Manifest
            || is_watched(path.as_str())
    });
    manifests.hash()
}

impl Workbench {
    /// Does nothing if the manifests are as they were at the last install.
    pub async fn install(&self, files: &Files) -> Result<Installed> {
        self.lock().await.install(files).await
    }
}

impl WorkState {
    /// Installs what `files` need and puts them in place. The inner error is an install that failed.
    pub async fn prepare(&mut self, files: &Files) -> Result<Result<(), CommandResult>> {
        let installed = self.install(files).await?;
        if !installed.ok() {
            let stderr = format!("The dependencies could not be installed.\n{}", installed.output);
            return Ok(Err(CommandResult { status: Some(1), stderr, ..CommandResult::default() }));
        }
        let mut files = files.clone();
        installed.apply(&mut files);
        self.sync(&files).await?;
        self.own = ProjectSettings::of(&files)?;
        Ok(Ok(()))
    }

    async fn install(&mut self, files: &Files) -> Result<Installed> {
        let shared = self.shared.clone();
        let before = manifests_hash(&shared.pack, files);
        if let Some((installed, [first, last])) = &self.dependencies.current
            && (before == *first || before == *last)
            && !self.space.is_overfull()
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
        let own_cache =
            if self.mirror.surroundings.origin.is_some() { CacheUse::Own } else { CacheUse::Scratch };
        let (cache_limit, mut cache) =
            (space::cache_limit()?, if own.is_some() { own_cache } else { CacheUse::Shared });
        let (settings, routed, ran, written) = loop {
            self.renew(cache).await?;
            let settings = shared.user_settings(self.install_home()).await?;
            let routed = shared.routed(files, settings.relay.as_ref());
            self.sync(&routed).await?;
            let (ran, written) = self.run_install(own.as_deref(), &settings).await?;
            if ran.status != Some(NEEDS_OWN_CACHE) || cache == own_cache {
                break (settings, routed, ran, written);
            }
            cache = own_cache;
        };
        self.space.prune_cache(cache_limit).await;
        let restored =
            |text: &str| settings.relay.as_ref().map_or_else(|| text.to_owned(), |relay| relay.restore(text));
        let output = restored(&ran.output());
        tracing::debug!(
            language = shared.pack.id,
            ok = ran.ok(),
            own_command = own.is_some(),
            "install ended"
        );
        if !ran.ok() {
            return Ok(failure(&ran, output, &settings));
        }

        let is_manifest = |path: &str| shared.pack.class(path) == PathClass::Manifest;
        let after = self.mirror.read_back(&*self.space, PROJECT_BYTES.max, is_manifest).await;
        let changed = after
            .map_err(explain)?
            .into_iter()
            .filter(|(path, file)| routed.get(path).is_none_or(|old| old.bytes != file.bytes))
            .filter_map(|(path, file)| Some((path, restored(file.text()?))))
            .collect();
        self.mirror.keep_additions(&*self.space).await.map_err(explain)?;
        let lines = |name: &str| -> Vec<String> {
            let lines = written.text(name).unwrap_or_default().lines();
            lines.map(str::trim).filter(|line| !line.is_empty()).map(Into::into).collect()
        };
        let (packages, notes) = (lines("packages"), lines("notes"));
        let had = std::mem::replace(&mut self.dependencies.packages, packages.clone());
        let added = packages.iter().filter(|package| !had.contains(package)).cloned().collect();
        let installed =
            Installed { status: InstallStatus::Installed, packages, added, changed, notes, output };
        let mut kept = files.clone();
        installed.apply(&mut kept);
        if let Some(setup) = shared.pack.manifest().commands.setup.as_ref().filter(|_| own.is_none()) {
            self.sync(&kept).await?;
            let ran = self.run(within(self.job(setup, &[]), INSTALL_TIME), "").await?;
            if !ran.ok() {
                let is_external = ran.status == Some(OUT_OF_REACH) || ran.limit.is_some();
                let status = if is_external { InstallStatus::Unreachable } else { InstallStatus::Failed };
                return Ok(Installed::failed(status, ran.output()));
            }
            self.mirror.keep_additions(&*self.space).await.map_err(explain)?;
        }
        self.dependencies.current = Some((installed.clone(), [before, manifests_hash(&shared.pack, &kept)]));
        Ok(installed)
    }

    /// Whatever the project's code has left here must not be run by the step that has a network.
    async fn renew(&mut self, cache: CacheUse) -> Result<()> {
        if !self.untouched || self.cache != cache {
            let packages = std::mem::take(&mut self.dependencies.packages);
            *self = Self::new(self.shared.clone(), self.mirror.surroundings.clone(), cache).await?;
            self.dependencies.packages = packages;
        }
        Ok(())
    }

    async fn run_install(
        &mut self,
        own: Option<&str>,
        settings: &UserSettings,
    ) -> Result<(CommandResult, Files)> {
        let manifest = self.shared.pack.manifest();
        let own =
            own.map(|line| settings.relay.as_ref().map_or_else(|| line.into(), |relay| relay.route(line)));
        let own = own.map(|line| match self.shared.pack.support().get(BEFORE_OWN_INSTALL) {
            Some(_) => format!(". \"$TENON_SUPPORT/{BEFORE_OWN_INSTALL}\"; {line}"),
            None => line,
        });
        let job = self.step(&manifest.commands.install, &own, &[]);
        let mut job = within(job, INSTALL_TIME);
        if own.is_none() {
            // Some of these folders are the project's.
            job.path.drain(..manifest.paths.programs.len());
        }
        job.env.extend(settings.variables.clone());
        job.env.extend(["HOME", "USERPROFILE"].map(|name| (name.into(), self.install_home())));
        job.env.extend((self.cache != CacheUse::Shared).then(|| ("TENON_OWN_CACHE".into(), "1".into())));
        job.env.extend(settings.relay.as_ref().map(|relay| ("TENON_RELAY".into(), relay.base())));
        (job.network, job.host_port) = (Network::On, settings.relay.as_ref().map(Relay::port));
        (job.readable, job.masked) = (settings.folders.clone(), settings.masked.clone());
        job.writes_cache = self.cache != CacheUse::Scratch;

        mirror::reset_out(&*self.space, settings.files.clone()).await?;
        let ran = self.run(job, "").await;
        let written = mirror::read_out(&*self.space).await;
        // The settings describe the user's network, which the project's code has no need to know.
        let cleared = mirror::reset_out(&*self.space, Vec::new()).await;
        Ok((ran?, cleared.and(written)?))
    }

    /// The install's home folder, as it sees it.
    fn install_home(&self) -> String {
        format!("{}/home", self.space.places().out)
    }
}

impl Shared {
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
            let is_routed = self.pack.manifest().install.settings.contains_key(path.as_str())
                || self.pack.class(path) == PathClass::Manifest;
            if is_routed && let Some(text) = file.text() {
                let new = relay.route(text);
                if new != text {
                    routed.write(path.clone(), new);
                }
            }
        }
        routed
    }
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
        advice.push(space::MORE_DISK.into());
    }
    let is_external = !advice.is_empty()
        || ran.limit == Some(LimitHit::Time)
        || ran.status == Some(OUT_OF_REACH)
        || UNREACHABLE.iter().any(|sign| lower.contains(sign));
    let status = if is_external { InstallStatus::Unreachable } else { InstallStatus::Failed };
    Installed::failed(status, [vec![output], advice].concat().join("\n"))
}
