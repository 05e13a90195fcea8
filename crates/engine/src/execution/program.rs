//! `tenon run` and the window's console: the user tries a project, with the grants that they give it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::FutureExt as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::language::{Languages, Pairing};
use tenon_core::verdict::{Part, Receipt, Smoke};
use tenon_sandbox::{Job, Network, Ports, Process, host};
use tokio::io::{AsyncWriteExt as _, DuplexStream};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use ts_rs::TS;

use super::bridge::Bridge;
use super::program_data::ProgramData;
use super::program_part::{ProgramPart, ProgramProject};
use super::smoke::{TIME, free_ports, get, request_target};
use super::workbench::CommandResult;
use super::{Console, SandboxChoice};
use crate::events::Notice;
use crate::threads::locked;
use crate::{CancellationToken, Code, Empty, Engine, Error, ErrorAction, LocalPath, Result};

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
    /// The whole project, or its page.
    main: ProgramPart,
    /// The server that the page calls, and a path that it answers.
    server: Option<(ProgramPart, String)>,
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
        let receipt = Receipt::read(&files).ok().flatten();
        let pair = receipt.as_ref().and_then(|receipt| Pairing::parts(receipt, &languages));
        let (folder, pack) = match pair {
            Some((page, _)) => (page.folder.as_str(), languages.get(&page.language)?),
            None => ("", languages.recognise(&files).ok_or_else(nothing_to_run)?),
        };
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
        notes.extend(data.iter().map(|data| format!("What it writes is kept in {}.", data.folder.display())));

        let sandbox = if display { Some(SandboxChoice::None) } else { sandbox };
        let project = ProgramProject { id: &id, files: &files, data, sandbox, cancel };
        let main = self.prepare_part(&project, folder, pack, &mut notes).await?;
        let mut server = None;
        if let Some((_, Part { folder, language, smoke: Smoke::Server { args: planned, path }, .. })) = pair {
            let part = self.prepare_part(&project, folder, languages.get(language)?, &mut notes).await?;
            server = Some((part, request_target(path)));
            if args.is_empty() {
                args.clone_from(planned);
            }
            if listeners.is_empty() {
                notes.push("To open the page, give it a port, as with --port 3000.".into());
            }
        }
        let readiness = main.workbench.readiness().clone();
        notes.insert(0, readiness.summary);
        let session = format!("{:016x}", fastrand::u64(..));
        let started = ProgramStarted { session, sandbox: readiness.sandbox.unwrap_or_default(), notes };
        let network = if grants.net == Some(true) { Network::On } else { Network::Off };
        Ok(Program { started, main, server, args, variables, network, listeners, folders })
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
        let ran = match self.server.take() {
            Some((mut server, path)) => {
                let ran = self.run_with(&mut server, &path, console).await;
                server.keep().await.and(ran)
            }
            None => self.run_alone(console).await,
        };
        self.main.keep().await.and(ran)
    }

    async fn run_alone(&mut self, console: Console) -> Result<CommandResult> {
        let mut job = match self.main.job(&self.args, console.terminal).await? {
            Ok(job) => self.granted(job),
            Err(failure) => return Ok(failure),
        };
        job.writable.clone_from(&self.folders);
        let (process, _forwarding) = self.start_main(job).await?;
        console.attach(process, true, self.main.cancel()).await
    }

    /// Runs the server and then the page, until either ends. The arguments and the folders are the server's.
    async fn run_with(
        &mut self,
        server: &mut ProgramPart,
        path: &str,
        console: Console,
    ) -> Result<CommandResult> {
        let (mut serve, show) = match (server.job(&self.args, false).await?, self.main.job(&[], false).await?)
        {
            (Ok(serve), Ok(show)) => (self.granted(serve), self.granted(show)),
            (Err(failure), _) | (_, Err(failure)) => return Ok(failure),
        };
        let [port, entrance] = free_ports()?;
        serve.env.insert("PORT".into(), port.to_string());
        serve.writable.clone_from(&self.folders);
        let process = server.workbench.lock().await.start(serve).await?;
        let bridge = Bridge::new(process.ports.clone(), port, entrance);

        let echo = Arc::new(Mutex::new(console.echo));
        let console = || {
            let echo = echo.clone();
            let echo = Box::new(move |channel, bytes: &[u8]| locked(&echo)(channel, bytes));
            Console { input: Box::pin(tokio::io::empty()), echo, terminal: false }
        };
        let (ports, stop_server, server_ended) =
            (process.ports.clone(), process.stopper(), CancellationToken::new());
        let serving = async {
            let _ended = server_ended.drop_guard_ref();
            console().attach(process, true, server.cancel()).await
        };
        let showing = async {
            let _stop = stop_server.drop_guard();
            // A page that opened before its server would show an error.
            let answered = tokio::time::timeout(TIME, get(ports, port, path));
            if server_ended.run_until_cancelled(answered).await.is_none() {
                return Ok(None);
            }
            let show = bridge.around(&*self.main.workbench.lock().await, show);
            let (process, mut tasks) = self.start_main(show).await?;
            let (_open, stop, ended) =
                (bridge.open(process.ports.clone()), process.stopper(), server_ended.clone());
            tasks.spawn(async move { ended.cancelled().map(|()| stop.cancel()).await });
            console().attach(process, true, self.main.cancel()).await.map(Some)
        };
        let (served, shown) = tokio::join!(serving, showing);
        // The one that Tenon stopped has neither a status nor a limit.
        shown?.filter(|ran| ran.status.is_some() || ran.limit.is_some()).map_or(served, Ok)
    }

    fn granted(&self, mut job: Job) -> Job {
        job.env.extend(self.variables.clone());
        Job { network: self.network, ..job }
    }

    /// The granted ports lead to it until the tasks are dropped.
    async fn start_main(&mut self, job: Job) -> Result<(Process, JoinSet<()>)> {
        let state = &mut *self.main.workbench.lock().await;
        // On this machine's own loopback, the program binds its ports itself.
        if state.space.shares_loopback(self.network) {
            self.listeners.clear();
        }
        let process = state.start(job).await?;
        let listeners = self.listeners.drain(..);
        let forwarding =
            listeners.map(|(port, listener)| forward(listener, process.ports.clone(), port)).collect();
        Ok((process, forwarding))
    }
}

fn nothing_to_run() -> Error {
    let hint = "Export it, and follow its README.";
    Code::NothingToRun.error("This project has no code in a language that Tenon can run.", hint)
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
