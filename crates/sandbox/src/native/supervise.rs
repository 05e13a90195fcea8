//! Starts a process tree on this machine, watches it, and ends all of it.

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::{Bytes, BytesMut};
use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::io::{AsyncRead, AsyncReadExt as _};
use tokio::net::TcpStream;
use tokio::process::Command;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::Isolation;
use super::disk::Disk;
use super::usage::Tree;
use crate::disk::Watchdog;
use crate::process::{Exit, Input};
use crate::{Channel, Connection, Job, LimitHit, Limits, Network, Ports, Process, Result};

type Child = Box<dyn ChildWrapper>;

pub async fn start(
    isolation: &Isolation,
    argv: Vec<String>,
    job: &Job,
    path: &str,
    folder: &Path,
    disk: Option<Watchdog<Disk>>,
) -> Result<Process> {
    let (program, args) = argv.split_first().ok_or(io::Error::from(io::ErrorKind::InvalidInput))?;
    // Windows finds `npm.cmd` only by its whole name.
    let mut command =
        Command::new(which::which_in(program, Some(path), folder).unwrap_or_else(|_| program.into()));
    command.args(args).current_dir(folder).env_clear().envs(&job.env).env("PATH", path);
    // Only a command in a session of its own may read the terminal from outside its foreground group.
    if !(job.terminal && matches!(isolation, Isolation::Bubblewrap(_))) {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    }
    let mut child = spawn(command).await?;
    let id = child.id().unwrap_or_default();
    if let Some(disk) = &disk {
        disk.gauge.process.get_or_init(|| id);
    }

    let (sender, output) = mpsc::channel(16);
    let readers = [
        child.stdout().take().map(|pipe| tokio::spawn(pump(pipe, Channel::Stdout, sender.clone()))),
        child.stderr().take().map(|pipe| tokio::spawn(pump(pipe, Channel::Stderr, sender.clone()))),
    ];
    let stdin = child.stdin().take().map(|pipe| Box::pin(pipe) as Input);
    let private = matches!(isolation, Isolation::Bubblewrap(_));
    let lifeline = if private || cfg!(windows) { None } else { Some(lifeline(id).await?) };

    let (stop, watched) = (CancellationToken::new(), (*isolation != Isolation::None).then_some(job.limits));
    let stopped = stop.clone();
    let supervisor = tokio::spawn(async move {
        let exit = supervise(child, watched, disk.as_ref(), stopped).await;
        drop(lifeline);
        for mut reader in readers.into_iter().flatten() {
            // With no namespace, a detached child may hold the pipe for ever.
            let grace = Duration::from_secs(if private { 60 } else { 2 });
            if tokio::time::timeout(grace, &mut reader).await.is_err() {
                reader.abort();
            }
        }
        drop(sender);
        Ok(exit?)
    });
    let ports = Loopback { private_to: (private && job.network == Network::Off).then_some(id) };
    Ok(Process::new(stdin, output, Arc::new(ports), job.limits, supervisor, stop))
}

/// Starts every child from one thread that never ends: Linux takes the death of the thread that started
/// bubblewrap for the death of its parent.
async fn spawn(command: Command) -> io::Result<Child> {
    type Task = Box<dyn FnOnce() + Send>;
    static SPAWNER: LazyLock<std::sync::mpsc::Sender<Task>> = LazyLock::new(|| {
        let (sender, tasks) = std::sync::mpsc::channel::<Task>();
        std::thread::spawn(move || tasks.into_iter().for_each(|task| task()));
        sender
    });
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.command_mut().process_group(0);
    command.wrap(KillOnDrop);
    #[cfg(windows)]
    {
        // A job object ends its processes when its last handle closes, as it does when Tenon dies.
        let flags = process_wrap::tokio::CreationFlags(crate::host::CREATE_NO_WINDOW);
        command.wrap(flags).wrap(process_wrap::tokio::JobObject);
    }
    let (runtime, (reply, child)) = (tokio::runtime::Handle::current(), oneshot::channel());
    let task = move || {
        let _entered = runtime.enter();
        let _ = reply.send(command.spawn());
    };
    SPAWNER.send(Box::new(task)).map_err(|cause| io::Error::other(cause.to_string()))?;
    child.await.map_err(io::Error::other)?
}

/// A shell that ends a process group when its input closes, which happens however Tenon dies.
async fn lifeline(group: u32) -> io::Result<Child> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("read _; kill -s KILL -- -{group}")]).env_clear();
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    spawn(shell).await
}

async fn pump(mut pipe: impl AsyncRead + Unpin, channel: Channel, sender: mpsc::Sender<(Channel, Bytes)>) {
    let mut buffer = BytesMut::with_capacity(1 << 16);
    while pipe.read_buf(&mut buffer).await.is_ok_and(|count| count > 0) {
        if sender.send((channel, buffer.split().freeze())).await.is_err() {
            break;
        }
        buffer.reserve(1 << 16);
    }
}

async fn supervise(
    mut child: Child,
    limits: Option<Limits>,
    disk: Option<&Watchdog<Disk>>,
    stop: CancellationToken,
) -> io::Result<Exit> {
    let id = child.id().unwrap_or_default();
    let (mut tree, mut pause) = (Tree::new(id), Duration::from_millis(20));
    let filled = async {
        match disk {
            Some(disk) => disk.tripped().await,
            None => std::future::pending().await,
        }
    };
    tokio::pin!(filled);
    let exit = loop {
        tokio::select! {
            status = child.inner_mut().wait() => break Exit { status: Some(code(status?)), limit: None },
            () = stop.cancelled() => break Exit { status: None, limit: None },
            () = &mut filled => break Exit { status: None, limit: Some(LimitHit::Disk) },
            () = tokio::time::sleep(pause), if limits.is_some() => {
                let began = Instant::now();
                if let Some(limit) = limits.and_then(|limits| tree.exceeds(&limits)) {
                    break Exit { status: None, limit: Some(limit) };
                }
                // Watching takes at most about a tenth of a core.
                pause = (began.elapsed() * 10).clamp(Duration::from_millis(20), Duration::from_millis(200));
            }
        }
    };
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process, kill_process_group};
        let pid = |id: u32| Pid::from_raw(id.cast_signed());
        // When bubblewrap has ended by itself, the kernel has ended its namespace.
        if limits.is_some() && (exit.status.is_none() || cfg!(target_os = "macos")) {
            for member in tree.members() {
                pid(member.id).map(|pid| kill_process(pid, Signal::KILL));
            }
        }
        pid(id).map(|pid| kill_process_group(pid, Signal::KILL));
    }
    // These fail only if it has ended already.
    let _ = child.start_kill();
    child.wait().await?;
    if let Some(disk) = disk
        && exit.limit.is_none()
        && disk.ended_over().await
    {
        return Ok(Exit { status: None, limit: Some(LimitHit::Disk) });
    }
    Ok(exit)
}

fn code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

struct Loopback {
    /// The bubblewrap process whose child has the loopback, unless it is the machine's.
    private_to: Option<u32>,
}

#[async_trait]
impl Ports for Loopback {
    async fn connect(&self, port: u16) -> io::Result<Box<dyn Connection>> {
        match self.private_to {
            #[cfg(target_os = "linux")]
            Some(id) => Ok(Box::new(super::namespace::connect(id, port).await?)),
            _ => Ok(Box::new(TcpStream::connect(("localhost", port)).await?)),
        }
    }
}
