//! `tenon run` and the window's console: the user tries a project, with the grants that they give it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::language::Languages;
use tenon_sandbox::{Limits, Network, Ports, host};
use tokio::io::{AsyncWriteExt as _, DuplexStream};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use ts_rs::TS;

use super::program_data::{HOME, ProgramData, is_worth_keeping};
use super::workbench::{CommandResult, Workbench};
use super::{Console, InstallStatus, SandboxChoice, explain};
use crate::events::Notice;
use crate::library::Surroundings;
use crate::threads::{blocking, locked};
use crate::{
    CancellationToken, Code, Empty, Engine, Error, ErrorAction, ErrorKind, Files, LocalPath, ProjectPath,
    Result,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct StartProgram {
    pub id: String,
    pub version: Option<u32>,
    pub args: Option<Vec<String>>,
    pub grants: Option<Grants>,
    pub sandbox: Option<SandboxChoice>,
    /// Start without the files that its earlier runs wrote, and keep none that this one writes.
    pub fresh: Option<bool>,
}

/// What a program may use beyond its sandbox. Grants never apply to checks.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Grants {
    pub net: Option<bool>,
    /// `NAME`, for one of the user's variables or a stored key, or `NAME=value`.
    pub env: Option<Vec<String>>,
    /// Ports to open on this machine's loopback. The first is also given as `PORT`.
    pub ports: Option<Vec<u16>>,
    /// Consent to run it outside the sandbox, where it can open windows.
    pub display: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct ProgramStarted {
    /// Names the program in notices, which may arrive before this reply does.
    pub session: String,
    pub sandbox: String,
    /// What the user should know, as sentences.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct ProgramInput {
    pub session: String,
    pub text: String,
    /// End the program's input after this text.
    pub close: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct ProgramSession {
    pub session: String,
}

#[derive(Clone)]
pub(crate) struct Session {
    input: Arc<tokio::sync::Mutex<DuplexStream>>,
    stop: CancellationToken,
    /// The program has ended, and its files are kept.
    ended: CancellationToken,
}

/// A project whose dependencies are installed, ready to run.
pub struct Program {
    pub started: ProgramStarted,
    workbench: Workbench,
    files: Files,
    data: Option<ProgramData>,
    /// What its earlier runs wrote.
    kept: Files,
    args: Vec<String>,
    variables: BTreeMap<String, String>,
    network: Network,
    listeners: Vec<(u16, TcpListener)>,
    folders: Vec<PathBuf>,
}

impl Engine {
    /// Checks the grants and installs the project's dependencies.
    pub async fn prepare_program(
        &self,
        request: StartProgram,
        folders: Vec<LocalPath>,
        cancel: CancellationToken,
    ) -> Result<Program> {
        let StartProgram { id, version, args, grants, sandbox, fresh } = request;
        let (mut args, grants) = (args.unwrap_or_default(), grants.unwrap_or_default());
        let (id, files) = self
            .library(move |library| Ok((library.project(&id)?.summary.id, library.files(&id, version)?)))
            .await?;
        let languages = Languages::load(&self.templates());
        let pack = languages.recognise(&files).ok_or_else(|| {
            let hint = "Export it, and follow its README.";
            Code::NothingToRun.error("This project has no code in a language that Tenon can run.", hint)
        })?;
        let display = grants.display == Some(true);
        if !display && sandbox.is_none() && pack.is_graphical(&files) {
            let hint =
                "Pass --display to run it outside the sandbox, or --sandbox auto to run it with no window.";
            return Err(Code::NeedsDisplay
                .error("This program opens a window, which no sandbox allows.", hint)
                .with_action(ErrorAction::AllowDisplay));
        }

        let mut notes = Vec::new();
        let mut variables: BTreeMap<_, _> =
            if display { host::system_variables(true).collect() } else { BTreeMap::new() };
        let mut listeners = Vec::new();
        for port in grants.ports.unwrap_or_default() {
            let listener = listen(port).await?;
            let port = listener.local_addr().map_err(Error::internal)?.port();
            variables.entry("PORT".into()).or_insert_with(|| port.to_string());
            notes.push(format!("Port {port} is at http://127.0.0.1:{port}/"));
            listeners.push((port, listener));
        }
        let granted = grants.env.unwrap_or_default();
        for grant in &granted {
            variables.extend([self.granted_variable(grant, &granted).await?]);
        }
        let folders = folders
            .iter()
            .map(|folder| granted_folder(folder.as_path(), &mut args))
            .collect::<Result<Vec<_>>>()?;
        notes.extend(folders.iter().map(|folder| format!("It may read and change {}.", folder.display())));
        let data = (fresh != Some(true)).then(|| ProgramData::of(self.home(), &id));
        let mut kept = Files::new();
        if let Some(data) = data.clone() {
            notes.push(format!("What it writes is kept in {}.", data.folder.display()));
            let (pack, project) = (pack.clone(), files.clone());
            kept = blocking(move || data.load(&pack, &project)).await??;
            let replaced = kept.keys().filter(|path| files.contains_key(*path));
            notes.extend(replaced.map(|path| format!("Its own {path} takes the place of the project's.")));
        }

        let sandbox = if display { Some(SandboxChoice::None) } else { sandbox };
        let workbench = self.workbench(pack, sandbox, Surroundings::of_project(&id), cancel).await?;
        let installed = workbench.install(&files).await?;
        if !installed.ok() {
            let message = format!("The project's dependencies could not be installed.\n{}", installed.output);
            return Err(match installed.status {
                InstallStatus::Unreachable => Code::InstallFailed
                    .error(message, "Check the network, and try again.")
                    .with_kind(ErrorKind::Unavailable),
                _ => Code::InstallFailed.error(message, "Correct the project's list of dependencies."),
            });
        }
        let readiness = workbench.readiness().clone();
        let notes = [vec![readiness.summary], installed.notes, notes].concat();
        let session = format!("{:016x}", fastrand::u64(..));
        let started = ProgramStarted { session, sandbox: readiness.sandbox.unwrap_or_default(), notes };
        let network = if grants.net == Some(true) { Network::On } else { Network::Off };
        Ok(Program { started, workbench, files, data, kept, args, variables, network, listeners, folders })
    }

    async fn granted_variable(&self, grant: &str, all: &[String]) -> Result<(String, String)> {
        let (name, given) =
            grant.split_once('=').map_or((grant, None), |(name, value)| (name, Some(value.to_owned())));
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name || grant.contains('\0') {
            let message = format!("{name:?} is not the name of a variable.");
            return Err(Code::BadVariable.error(message, "Write NAME, or NAME=value."));
        }
        let value = match given.or_else(|| std::env::var(name).ok()) {
            Some(value) => Some(value),
            None => self.granted_key(name, all).await?.map(|key| key.expose().to_owned()),
        };
        let hint = format!("Set it, or write {name}=value.");
        let unset = || Code::UnsetVariable.error(format!("The variable {name} is not set."), hint);
        Ok((name.into(), value.ok_or_else(unset)?))
    }

    /// Starts a project's program. What it prints arrives as notices.
    pub async fn start_program(&self, request: StartProgram) -> Result<ProgramStarted> {
        self.start_program_in(request, Vec::new()).await
    }

    /// The same, with folders that it may read and change.
    pub async fn start_program_in(
        &self,
        request: StartProgram,
        folders: Vec<LocalPath>,
    ) -> Result<ProgramStarted> {
        let stop = CancellationToken::new();
        let program = self.prepare_program(request, folders, stop.clone()).await?;
        let (started, (typed, input)) = (program.started.clone(), tokio::io::duplex(1 << 20));
        let ended = CancellationToken::new();
        let session = Session { input: Arc::new(typed.into()), stop, ended: ended.clone() };
        self.sessions().insert(started.session.clone(), session);

        let (engine, session, mut unfinished) =
            (self.clone(), started.session.clone(), [Vec::new(), Vec::new()]);
        let echo = Box::new(move |channel, bytes: &[u8]| {
            let text = whole_characters(&mut unfinished[channel as usize], bytes);
            engine.notify(Notice::Console { session: session.clone(), text });
        });
        let (engine, session) = (self.clone(), started.session.clone());
        tokio::spawn(async move {
            let _ended = ended.drop_guard();
            let ran = program.run(Console { input: Box::pin(input), echo, terminal: false }).await;
            let ending = match &ran {
                Ok(ran) => ran.limit.map(|limit| format!("\nThe program passed its {limit} limit.\n")),
                Err(error) => {
                    Some(format!("\n{error} {}\n", error.hint)).filter(|_| error.code != Code::Cancelled)
                }
            };
            if let Some(text) = ending {
                engine.notify(Notice::Console { session: session.clone(), text });
            }
            engine.sessions().remove(&session);
            engine.notify(Notice::ConsoleClosed { session, status: ran.ok().and_then(|ran| ran.status) });
        });
        Ok(started)
    }

    /// Types into a running program.
    pub async fn program_input(&self, request: ProgramInput) -> Result<Empty> {
        let ended =
            || Code::ProgramEnded.error("That program is no longer reading input.", "Start it again.");
        let session = self.sessions().get(&request.session).cloned().ok_or_else(ended)?;
        let mut input = session.input.lock().await;
        input.write_all(request.text.as_bytes()).await.map_err(|_| ended())?;
        if request.close == Some(true) {
            input.shutdown().await.map_err(|_| ended())?;
        }
        Ok(Empty {})
    }

    /// Ends a program and all that it started. One that has ended already is no error.
    pub async fn stop_program(&self, request: ProgramSession) -> Result<Empty> {
        self.sessions().get(&request.session).inspect(|session| session.stop.cancel());
        Ok(Empty {})
    }

    /// Ends every program, and waits until their files are kept. Call it before the process exits.
    pub async fn stop_programs(&self) {
        let sessions: Vec<_> = self.sessions().values().cloned().collect();
        sessions.iter().for_each(|session| session.stop.cancel());
        for session in sessions {
            session.ended.cancelled().await;
        }
    }

    fn sessions(&self) -> MutexGuard<'_, std::collections::HashMap<String, Session>> {
        locked(&self.0.execution)
    }
}

impl Program {
    /// Runs it until it ends or is cancelled, with no limit on time or output.
    pub async fn run(mut self, console: Console) -> Result<CommandResult> {
        let state = &mut *self.workbench.lock().await;
        if let Err(failure) = state.prepare(&self.files).await? {
            return Ok(failure);
        }
        let mut added = self.kept;
        // Files alone are added, so the folder needs one.
        added.write(ProjectPath::new(format!("{HOME}/.keep"))?, "");
        // This follows the install, which has the network and so must not see what the program wrote.
        let before = state.mirror.add(&*state.space, added).await.map_err(explain)?;

        let mut job = state.program(&self.args);
        if console.terminal {
            job.env.remove("NO_COLOR");
            job.env.extend(std::env::var("TERM").ok().map(|term| ("TERM".into(), term)));
        }
        job.env.remove("TZ");
        let home = format!("{}/{HOME}", state.project_place());
        job.env.extend(["HOME", "USERPROFILE"].map(|name| (name.into(), home.clone())));
        job.env.extend(self.variables);
        job.limits = Limits { time: None, output: u64::MAX, ..job.limits };
        (job.network, job.writable, job.terminal) = (self.network, self.folders, console.terminal);
        // On this machine's own loopback, the program binds its ports itself.
        if state.space.shares_loopback(self.network) {
            self.listeners.clear();
        }
        let process = state.start(job).await?;
        let forwarding =
            self.listeners.into_iter().map(|(port, listener)| forward(listener, process.ports.clone(), port));
        let _forwarding: JoinSet<()> = forwarding.collect();
        let ran = console.attach(process, true, &self.workbench.shared.cancel).await;
        if let Some(data) = self.data {
            // The disk limit has bounded these already.
            let after = state.mirror.read_back(&*state.space, u64::MAX, is_worth_keeping);
            let after = after.await.map_err(explain)?;
            blocking(move || data.save(&before, &after)).await??;
        }
        ran
    }
}

async fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind(("127.0.0.1", port)).await.map_err(|cause| {
        Code::PortInUse.error(format!("Port {port} cannot be opened: {cause}."), "Choose another port.")
    })
}

async fn forward(listener: TcpListener, ports: Arc<dyn Ports>, port: u16) {
    let mut connections = JoinSet::new();
    while let Ok((mut outside, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        let ports = ports.clone();
        connections.spawn(async move {
            tokio::io::copy_bidirectional(&mut outside, &mut ports.connect(port).await?).await
        });
    }
}

/// The program's working folder is the copy of the project, so arguments that lead into a granted folder are
/// made absolute.
fn granted_folder(typed: &Path, args: &mut [String]) -> Result<PathBuf> {
    let real = if cfg!(windows) { std::path::absolute(typed) } else { typed.canonicalize() };
    let real = real.ok().filter(|real| real.is_dir() && real.parent().is_some()).ok_or_else(|| {
        let message = format!("{} is not a folder that can be granted.", typed.display());
        Code::BadFolder.error(message, "Name a folder that exists, other than the root.")
    })?;
    for arg in args {
        if let Ok(rest) = Path::new(arg).strip_prefix(typed) {
            *arg = real.iter().chain(rest).collect::<PathBuf>().display().to_string();
        }
    }
    Ok(real)
}

/// Holds back a character that a chunk of output has cut in two.
fn whole_characters(unfinished: &mut Vec<u8>, bytes: &[u8]) -> String {
    unfinished.extend(bytes);
    let last = unfinished.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let is_cut = std::str::from_utf8(last).is_err_and(|fault| fault.error_len().is_none());
    let rest = unfinished.split_off(unfinished.len() - if is_cut { last.len() } else { 0 });
    String::from_utf8_lossy(&std::mem::replace(unfinished, rest)).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_that_arrives_in_two_parts_stays_whole() {
        let (mut unfinished, bytes) = (Vec::new(), "a🙂".as_bytes());
        assert_eq!(whole_characters(&mut unfinished, &bytes[..3]), "a");
        assert_eq!(whole_characters(&mut unfinished, &bytes[3..]), "🙂");
        assert_eq!(whole_characters(&mut unfinished, b"\xffb"), "\u{fffd}b");
    }
}
