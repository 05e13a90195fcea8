//! One language's commands, in one sandboxed workspace.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::language::{Pack, ProjectSettings};
use tenon_sandbox::{
    Channel, Entry, Finished, Job, LimitHit, Limits, Network, Process, Sandbox, Setup, Watch, Workspace, host,
};
use tokio::sync::{Mutex, MutexGuard};

use super::install::Dependencies;
use super::jobs::{shell, within};
use super::leftovers::Leftovers;
use super::mirror::{self, Mirror};
use super::readiness::{Chosen, Readiness};
use super::toolchain::Toolchain;
use super::user_settings::Masks;
use super::{SandboxChoice, explain, space};
use crate::library::Surroundings;
use crate::threads::blocking;
use crate::{CancellationToken, Engine, Error, Files, ProjectPath, Result};

/// How much of each stream a result holds.
const KEPT_BYTES: usize = 32_000;

/// How a command ended.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CommandResult {
    /// Null if Tenon ended it. A signal gives 128 plus its number.
    pub status: Option<i32>,
    /// Its start and end, when long.
    pub stdout: String,
    pub stderr: String,
    pub millis: u64,
    pub limit: Option<LimitHit>,
}

impl CommandResult {
    pub fn ok(&self) -> bool {
        self.status == Some(0) && self.limit.is_none()
    }

    /// All that it printed, and the limit that stopped it.
    pub fn output(&self) -> String {
        let limit =
            self.limit.map(|limit| format!("The command passed its {limit} limit.")).unwrap_or_default();
        let parts = [self.stdout.trim_end(), self.stderr.trim_end(), &limit];
        parts.into_iter().filter(|part| !part.is_empty()).join("\n")
    }
}

impl From<Finished> for CommandResult {
    fn from(Finished { status, stdout, stderr, elapsed, limit }: Finished) -> Self {
        Self { status, stdout, stderr, millis: elapsed.as_millis().try_into().unwrap_or(u64::MAX), limit }
    }
}

/// Before each step, its folder is made equal to the files given, and their dependencies are installed.
pub(crate) struct Workbench {
    pub(super) shared: Arc<Shared>,
    surroundings: Arc<Surroundings>,
    state: Mutex<WorkState>,
}

/// What a workbench shares with its fresh copies.
pub(super) struct Shared {
    pub engine: Engine,
    pub pack: Pack,
    readiness: Readiness,
    sandbox: Arc<dyn Sandbox>,
    pub toolchain: Toolchain,
    pub masks: Masks,
    setup: Setup,
    pub environment: BTreeMap<String, String>,
    pub limits: Limits,
    pub cancel: CancellationToken,
}

/// A workspace, and what has happened in it.
pub(super) struct WorkState {
    /// The pack's test server. It is declared first so that it ends before its workspace does.
    pub server: Option<Process>,
    pub space: Box<dyn Workspace>,
    pub mirror: Mirror,
    pub leftovers: Leftovers,
    pub dependencies: Dependencies,
    /// The project's own commands, as of the last [`Self::prepare`].
    pub own: ProjectSettings,
    pub cache: CacheUse,
    /// No command has run here yet.
    pub untouched: bool,
    pub shared: Arc<Shared>,
}

/// Which package cache a workspace has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum CacheUse {
    /// That of all projects in the language, which nobody's code may write.
    Shared,
    /// The project's own, which lasts from run to run.
    Own,
    /// One that goes with the workspace, for a project that has no name to keep one by.
    Scratch,
}

impl Engine {
    /// `choice` is the user's setting, if absent.
    pub(crate) async fn workbench(
        &self,
        pack: &Pack,
        choice: Option<SandboxChoice>,
        surroundings: Surroundings,
        cancel: CancellationToken,
    ) -> Result<Workbench> {
        let chosen = self.choose(pack, choice, false).await??;
        // Compilers and virtual machines need more than a program that a user tries does.
        let limits = Limits {
            memory: 4096 * Limits::MB,
            processes: 2048,
            file_size: 2048 * Limits::MB,
            disk: space::disk_limit()?,
            time: Some(space::time_limit()?),
            ..Limits::default()
        };
        self.open_workbench(chosen, pack, &[], limits, surroundings, cancel).await
    }

    /// `others` are further packs whose toolchains a command may use.
    pub(super) async fn open_workbench(
        &self,
        Chosen { sandbox, mut toolchain, readiness }: Chosen,
        pack: &Pack,
        others: &[Pack],
        limits: Limits,
        surroundings: Surroundings,
        cancel: CancellationToken,
    ) -> Result<Workbench> {
        if let Some(name) = toolchain.lacking.first().map(|tool| tool.name.clone()) {
            let say = |status| self.notify_download(&name, status, 0, None);
            let cache = self.cache();
            say("fetching");
            let fetched = cancel.run_until_cancelled(blocking(move || toolchain.fetch(&cache))).await;
            toolchain = fetched.ok_or_else(Error::cancelled)???;
            say("done");
        }
        let (image, mut cache) = (pack.manifest().image.clone(), pack.id.clone());
        let (mut environment, mut versions) = (BTreeMap::new(), Vec::new());
        if sandbox.name() == "docker" {
            // What is installed for one image may not run in another.
            cache = tenon_core::sha256(image.as_bytes())[..12].into();
        } else {
            for other in others {
                environment.extend(other.manifest().environment.clone());
                let (other, cache) = (other.clone(), self.cache());
                toolchain.found.extend(blocking(move || Toolchain::find(&other, &cache, false)).await?.found);
            }
            environment.extend(host::system_variables(false));
            versions = Toolchain::other_versions(pack);
            environment
                .insert("TENON_VERSIONS".into(), versions.iter().map(|path| path.display()).join("\n"));
        }
        environment.extend(pack.manifest().environment.clone());
        environment.extend(toolchain.found.iter().flat_map(|found| found.variables.clone()));
        let setup = Setup {
            image,
            cache,
            toolchain: toolchain
                .found
                .iter()
                .flat_map(|found| found.readable.clone())
                .chain(versions)
                .collect(),
            support: pack.support().iter().map(|(path, file)| mirror::entry(path, file)).collect(),
        };
        let masks = if sandbox.name() == "docker" { Masks::default() } else { Masks::find(&setup.toolchain) };
        let (engine, pack) = (self.clone(), pack.clone());
        let shared =
            Shared { engine, pack, readiness, sandbox, toolchain, masks, setup, environment, limits, cancel };
        Workbench::new(Arc::new(shared), Arc::new(surroundings)).await
    }
}

impl Shared {
    pub fn in_docker(&self) -> bool {
        self.sandbox.name() == "docker"
    }

    pub async fn finish(&self, process: Process) -> Result<CommandResult> {
        self.finish_echoing(process, &mut |_, _| {}).await
    }

    /// The same, with all of its output handed to `echo` as it comes.
    pub async fn finish_echoing(
        &self,
        process: Process,
        echo: &mut (dyn FnMut(Channel, &[u8]) + Send),
    ) -> Result<CommandResult> {
        let watch = Watch { keep: KEPT_BYTES, echo, live: true };
        let ran: CommandResult = process.finish(watch, &self.cancel).await.map_err(explain)?.into();
        tracing::debug!(status = ran.status, millis = ran.millis, limit = ?ran.limit, "command ended");
        Ok(ran)
    }

    /// Waits for `process`, and stops it if `event` comes first.
    pub async fn finish_or_stop<T>(
        &self,
        process: Process,
        event: impl Future<Output = T>,
    ) -> Result<(Option<T>, CommandResult)> {
        let stop = process.stopper();
        let mut finished = std::pin::pin!(self.finish(process));
        tokio::select! {
                ran = &mut finished => Ok((None, ran?)),
                event = event => {
                    stop.cancel();
                    Ok((Some(event), finished.await?))
                }
        }
    }
}

impl WorkState {
    pub async fn new(shared: Arc<Shared>, surroundings: Arc<Surroundings>, cache: CacheUse) -> Result<Self> {
        let Shared { engine, pack, sandbox, setup, cancel, .. } = &*shared;
        let setup = &mut setup.clone();
        if let Some(origin) = surroundings.origin.as_ref().filter(|_| cache == CacheUse::Own) {
            setup.cache += &format!(".{}", &tenon_core::sha256(origin.as_bytes())[..16]);
        }
        let setup = &*setup;
        let progress = |status: &str, done, total| engine.notify_download(&setup.image, status, done, total);
        let made = cancel.run_until_cancelled(sandbox.workspace(setup, &progress)).await;
        Ok(Self {
            server: None,
            space: made.ok_or_else(Error::cancelled)?.map_err(explain)?,
            mirror: Mirror::new(
                pack.manifest().paths.output.clone(),
                surroundings,
                cfg!(unix) || shared.in_docker(),
            ),
            leftovers: Leftovers::default(),
            dependencies: Dependencies::default(),
            own: ProjectSettings::default(),
            cache,
            untouched: true,
            shared,
        })
    }

    /// Makes the project's folder equal to `files`.
    pub async fn sync(&mut self, files: &Files) -> Result<()> {
        self.mirror.sync(&*self.space, files).await.map_err(explain)
    }

    /// Removes the reports and the other files that an earlier run of tests or examples left. The folder for reports
    /// then holds only `input`.
    pub async fn clean(&mut self, input: Vec<Entry>) -> Result<()> {
        mirror::reset_out(&*self.space, input).await?;
        self.leftovers.remove(&*self.space, &self.mirror.output).await.map_err(explain)
    }

    /// The project's folder, as commands see it.
    pub fn project_place(&self) -> String {
        self.space.places().in_project(self.mirror.folder())
    }

    pub async fn start(&mut self, job: Job) -> Result<Process> {
        if self.shared.cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        if let Some(server) = self.server.take() {
            server.end().await.map_err(explain)?;
        }
        self.untouched = false;
        // With the relay running, the arguments can hold its token.
        let command = if job.host_port.is_some() { "(an install)".into() } else { job.argv.join(" ") };
        tracing::debug!(sandbox = self.shared.sandbox.name(), command, "command started");
        self.space.start(job).await.map_err(explain)
    }

    pub async fn run(&mut self, job: Job, stdin: &str) -> Result<CommandResult> {
        let mut process = self.start(job).await?;
        process.feed(stdin.to_owned().into());
        self.shared.finish(process).await
    }
}

impl Workbench {
    async fn new(shared: Arc<Shared>, surroundings: Arc<Surroundings>) -> Result<Self> {
        let state = WorkState::new(shared.clone(), surroundings.clone(), CacheUse::Shared).await?;
        Ok(Self { state: Mutex::new(state), surroundings, shared })
    }

    pub fn pack(&self) -> &Pack {
        &self.shared.pack
    }

    pub fn readiness(&self) -> &Readiness {
        &self.shared.readiness
    }

    /// A clean copy, with the same sandbox and the same shared cache.
    pub async fn fresh(&self) -> Result<Self> {
        Self::new(self.shared.clone(), self.surroundings.clone()).await
    }

    /// The same in other surroundings, such as those of an earlier version.
    pub async fn fresh_in(&self, surroundings: Surroundings) -> Result<Self> {
        Self::new(self.shared.clone(), Arc::new(surroundings)).await
    }

    pub fn surroundings(&self) -> &Surroundings {
        &self.surroundings
    }

    /// Whether its commands can run beside another workbench's without meeting on a port.
    pub async fn is_private(&self) -> bool {
        !self.lock().await.space.shares_loopback(Network::Off)
    }

    pub fn cache(&self) -> PathBuf {
        self.shared.engine.cache()
    }

    /// One hash over all that decides a result here, but for the project's files and its packages.
    pub fn fingerprint(&self) -> String {
        let Shared { pack, sandbox, toolchain, environment, setup, .. } = &*self.shared;
        let versions = toolchain.found.iter().map(|found| (&found.name, &found.version)).collect_vec();
        let scripts = (pack.support().hash(), &pack.manifest().commands);
        let all = (env!("CARGO_PKG_VERSION"), sandbox.name(), &setup.image, versions, environment, scripts);
        tenon_core::sha256(format!("{all:?}").as_bytes())
    }

    pub(super) async fn lock(&self) -> MutexGuard<'_, WorkState> {
        self.state.lock().await
    }

    /// Runs what `job` makes, unless the dependencies cannot be installed: that failure is then the result.
    pub(super) async fn prepare_and_run(
        &self,
        files: &Files,
        stdin: &str,
        job: impl FnOnce(&WorkState) -> Job,
    ) -> Result<CommandResult> {
        let state = &mut *self.lock().await;
        match state.prepare(files).await? {
            Ok(()) => state.run(job(state), stdin).await,
            Err(failure) => Ok(failure),
        }
    }

    /// Compiles the code and its tests, or checks their syntax.
    pub async fn build(&self, files: &Files) -> Result<CommandResult> {
        let usual = &self.pack().manifest().commands.build;
        self.prepare_and_run(files, "", |state| state.step(usual, &state.own.build, &[])).await
    }

    pub async fn lint(&self, files: &Files) -> Result<CommandResult> {
        let usual = &self.pack().manifest().commands.lint;
        self.prepare_and_run(files, "", |state| state.step(usual, &state.own.lint, &[])).await
    }

    /// Runs a line of the shell.
    pub async fn command(&self, files: &Files, line: &str, timeout: Duration) -> Result<CommandResult> {
        self.prepare_and_run(files, "", |state| within(state.job(&[], &shell(line)), timeout)).await
    }

    /// The same, with the project's files before and after it. Only `most_bytes` of what it wrote are read.
    pub async fn command_with_files(
        &self,
        files: &Files,
        line: &str,
        timeout: Duration,
        most_bytes: u64,
    ) -> Result<(CommandResult, [Files; 2])> {
        let state = &mut *self.lock().await;
        if let Err(failure) = state.prepare(files).await? {
            return Ok((failure, Default::default()));
        }
        let before = state.mirror.read_back(&*state.space, 0, |_| false).await.map_err(explain)?;
        let ran = state.run(within(state.job(&[], &shell(line)), timeout), "").await?;
        let after = state.mirror.read_back(&*state.space, most_bytes, |_| true).await.map_err(explain)?;
        Ok((ran, [before, after]))
    }

    /// Runs code in the pack's language, which can import the project.
    pub async fn snippet(&self, files: &Files, code: &str, limit: Option<Duration>) -> Result<CommandResult> {
        let (manifest, mut files) = (self.pack().manifest(), files.clone());
        files.write(ProjectPath::new(&manifest.layout.snippet)?, code.to_owned());
        let command = &manifest.commands.snippet;
        self.prepare_and_run(&files, "", |state| within(state.job(command, &[]), limit)).await
    }
}
