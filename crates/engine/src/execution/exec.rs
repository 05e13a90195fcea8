//! `tenon exec`: the sandbox and the execution service, on a copy of a folder.

use std::pin::Pin;

use serde::Serialize;
use tenon_core::language::{Languages, Pack, ProjectSettings, TestReport};
use tenon_core::limits::PROMPT_BYTES;
use tenon_core::verdict::Smoke;
use tenon_sandbox::{Channel, Limits, Process, Watch};
use tokio::io::{AsyncRead, AsyncWriteExt as _};

use super::workbench::{CommandResult, Workbench};
use super::{
    Action, ActionResult, ActionRunner, Installed, SandboxChoice, SmokeResult, TestOptions, explain,
};
use crate::library::{Checkout, Surroundings};
use crate::threads::blocking;
use crate::{CancellationToken, Code, Engine, Files, LocalPath, Result, library};

pub struct Exec {
    pub folder: LocalPath,
    pub task: Task,
    /// The folder's own, if absent.
    pub language: Option<String>,
    pub sandbox: Option<SandboxChoice>,
    pub limits: Limits,
}

pub enum Task {
    /// A program and its arguments. With `install`, the project's dependencies are installed first.
    Command {
        argv: Vec<String>,
        install: bool,
    },
    Install,
    Build,
    Lint,
    Test {
        fail_fast: bool,
    },
    /// Loads the project as a library, or with a path, starts it as a server and asks for that.
    Smoke {
        path: Option<String>,
    },
    Snippet(String),
    /// A file with a JSON list of [`Action`]s.
    Batch(LocalPath),
}

/// A task's result, and the sandbox that it ran in.
#[derive(Debug, Serialize)]
pub struct Executed {
    pub sandbox: String,
    pub guarantees: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub install: Option<Installed>,
    #[serde(flatten)]
    pub command: Option<CommandResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<TestReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smoke: Option<SmokeResult>,
    #[serde(flatten)]
    pub batch: Option<ActionResult>,
}

/// Receives what a program prints.
type Echo = Box<dyn FnMut(Channel, &[u8]) + Send>;

/// The input and output of a program that the user runs interactively.
pub struct Console {
    pub input: Pin<Box<dyn AsyncRead + Send>>,
    pub echo: Echo,
    /// This process has a terminal, which the program may use directly.
    pub terminal: bool,
}

impl Console {
    /// With `live`, nothing is left out of what is echoed.
    pub(super) async fn attach(
        mut self,
        mut process: Process,
        live: bool,
        cancel: &CancellationToken,
    ) -> Result<CommandResult> {
        let feeder = process.stdin.take().map(|mut stdin| {
            tokio::spawn(async move {
                tokio::io::copy(&mut self.input, &mut stdin).await.and(stdin.shutdown().await)
            })
        });
        let ran = process.finish(Watch { keep: 256_000, echo: &mut self.echo, live }, cancel).await;
        feeder.inspect(tokio::task::JoinHandle::abort);
        Ok(ran.map_err(explain)?.into())
    }
}

impl Engine {
    /// Nothing that the task does reaches the folder. `console` serves a [`Task::Command`].
    pub async fn exec(&self, request: Exec, console: Console, cancel: CancellationToken) -> Result<Executed> {
        let Exec { folder, task, language, sandbox, limits } = request;
        let actions = if let Task::Batch(file) = &task { read_batch(file)? } else { Vec::new() };
        let installs = !matches!(task, Task::Command { install: false, .. });
        let read = move || match installs {
            true => Checkout::read(&folder).map(|checkout| (checkout.files, checkout.surroundings)),
            false => library::read_folder(&folder).map(|gathered| (gathered.files, Surroundings::default())),
        };
        let (read, languages) = tokio::join!(blocking(read), async { Languages::load(&self.templates()) });
        let (files, surroundings) = read??;
        let (pack, others) = packs(&languages, language.as_deref(), &files, &task)?;
        let chosen = self.choose(pack, sandbox, !installs).await??;
        let workbench = self.open_workbench(chosen, pack, &others, limits, surroundings, cancel).await?;

        let install = if installs { Some(workbench.install(&files).await?) } else { None };
        let readiness = workbench.readiness().clone();
        let (sandbox, guarantees) = (readiness.sandbox.unwrap_or_default(), readiness.guarantees);
        let mut done =
            Executed { sandbox, guarantees, install, command: None, report: None, smoke: None, batch: None };
        if done.install.as_ref().is_some_and(|installed| !installed.ok()) {
            return Ok(done);
        }
        match task {
            Task::Install => {}
            Task::Command { argv, install } => {
                done.command = Some(workbench.run_interactively(&files, &argv, install, console).await?)
            }
            Task::Build => done.command = Some(workbench.build(&files).await?),
            Task::Lint => done.command = Some(workbench.lint(&files).await?),
            Task::Snippet(code) => done.command = Some(workbench.snippet(&files, &code, None).await?),
            Task::Test { fail_fast } => {
                done.report =
                    Some(workbench.test(&files, TestOptions { fail_fast, ..TestOptions::default() }).await?);
            }
            Task::Smoke { path } => {
                let smoke = path.map_or(Smoke::Library, |path| Smoke::Server { args: Vec::new(), path });
                done.smoke = Some(workbench.smoke(&files, &smoke).await?);
            }
            Task::Batch(_) => {
                let mut runner = ActionRunner { workbench: Some(&workbench), files, secrets: None };
                done.batch = Some(runner.act(Action::Batch { actions }).await?);
            }
        }
        Ok(done)
    }
}

impl Workbench {
    async fn run_interactively(
        &self,
        files: &Files,
        argv: &[String],
        installed: bool,
        console: Console,
    ) -> Result<CommandResult> {
        let state = &mut *self.lock().await;
        if !installed {
            state.sync(files).await?;
        } else if let Err(failure) = state.prepare(files).await? {
            return Ok(failure);
        }
        let process = state.start(state.job(&[], argv)).await?;
        console.attach(process, false, &self.shared.cancel).await
    }
}

fn read_batch(file: &LocalPath) -> Result<Vec<Action>> {
    serde_json::from_str(&file.read_text(PROMPT_BYTES)?).map_err(|cause| {
        let message = format!("{} is not a list of actions: {cause}.", file.as_path().display());
        Code::BadBatch.error(message, r#"Write it as [{"action": "run", "command": "ls"}]."#)
    })
}

/// The pack to work with, and the others whose programs a command mentions.
pub(super) fn packs<'a>(
    languages: &'a Languages,
    named: Option<&str>,
    files: &Files,
    task: &Task,
) -> Result<(&'a Pack, Vec<Pack>)> {
    let own = named.map(|name| languages.get(name)).transpose()?.or_else(|| languages.recognise(files));
    let Task::Command { argv, .. } = task else {
        // Settings that cannot be read may be the reason why no language was found.
        ProjectSettings::of(files)?;
        let message = "Tenon does not recognise this folder's language.";
        let pack = own.ok_or_else(|| Code::UnknownLanguage.error(message, "Name it with --language."))?;
        return Ok((pack, Vec::new()));
    };
    let words: Vec<_> = argv.iter().flat_map(|arg| arg.split(|c: char| !c.is_ascii_alphanumeric())).collect();
    let is_mentioned =
        |pack: &&Pack| pack.manifest().programs.iter().any(|program| words.contains(&program.as_str()));
    let mentioned: Vec<_> = languages.iter().filter(is_mentioned).collect();
    // Any pack will do for a shell, and Python's image is the smallest.
    let pack = own.or(mentioned.first().copied()).map_or_else(|| languages.get("python"), Ok)?;
    Ok((pack, mentioned.into_iter().filter(|other| other.id != pack.id).cloned().collect()))
}
