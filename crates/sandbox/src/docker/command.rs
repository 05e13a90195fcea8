//! One command, in a container of its own. Removing the container ends everything that it started.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bollard::container::LogOutput;
use bollard::models::{HostConfig, Mount, MountType, ResourcesUlimits};
use bytes::Bytes;
use futures_util::StreamExt as _;
use tokio::sync::mpsc;
use tokio_util::io::StreamReader;
use tokio_util::sync::CancellationToken;

use super::container::{Container, Shell};
use super::disk::Disk;
use super::{CACHE, ROOT, Remote, lost, tunnel, user, volume};
use crate::disk::Watchdog;
use crate::process::Exit;
use crate::{Channel, Connection, Error, Job, LimitHit, Network, Ports, Process, Result, Workspace as _};

pub async fn start(workspace: &Remote, job: Job) -> Result<Process> {
    let docker = &workspace.docker;
    let container =
        Arc::new(Container::start(docker, &workspace.image, host_config(workspace, &job)?).await?);
    let ports = Arc::new(Relay(container.shell.clone()));
    let tunnel = match job.host_port.filter(|_| !workspace.shares_loopback(job.network)) {
        Some(port) => Some(tunnel::open(&container.shell, ports.clone(), port).await?),
        None => None,
    };
    let disk = Disk {
        meter: workspace.meter.clone(),
        container: container.clone(),
        user: owner(&job),
        writes_cache: job.writes_cache,
        granted: job.writable.clone(),
    };
    let disk = Watchdog::new(disk, workspace.tally.clone(), job.limits.disk).await;

    let path = [&job.path[..], std::slice::from_ref(&workspace.system_path)].concat().join(":");
    let env = job.env.iter().map(|(name, value)| format!("{name}={value}")).chain([format!("PATH={path}")]);
    // The shell gives a missing program its usual message and status.
    let argv = [&["/bin/sh", "-c", "exec \"$@\"", "sandbox"].map(String::from)[..], &job.argv].concat();
    let folder = workspace.places.in_project(&job.folder);
    let exec = container.shell.exec(owner(&job), argv, env.collect(), Some(&folder)).await?;

    let ((sender, output), stop) = (mpsc::channel(16), CancellationToken::new());
    let (stopped, id, mut printed) = (stop.clone(), exec.id, exec.output);
    let supervisor = tokio::spawn(async move {
        let run = async {
            while let Some(chunk) = printed.next().await {
                let _ = match chunk.map_err(lost)? {
                    LogOutput::StdErr { message } => sender.send((Channel::Stderr, message)).await,
                    other => sender.send((Channel::Stdout, other.into_bytes())).await,
                };
            }
            let status = container.shell.status(&id).await?;
            let mut limit = if status == 0 { None } else { limit_hit(&container, status).await? };
            if limit.is_none() && disk.ended_over().await {
                limit = Some(LimitHit::Disk);
            }
            Ok(Exit { status: Some(status).filter(|_| limit.is_none()), limit })
        };
        let exit = tokio::select! {
            exit = run => exit,
            () = disk.tripped() => Ok(Exit { status: None, limit: Some(LimitHit::Disk) }),
            () = stopped.cancelled() => Ok(Exit { status: None, limit: None }),
        };
        drop(tunnel);
        container.remove().await;
        exit
    });
    Ok(Process::new(Some(exec.input), output, ports, job.limits, supervisor, stop))
}

/// A folder that root grants is of use only to root, who still has no capabilities here.
fn owner(job: &Job) -> u32 {
    #[cfg(unix)]
    if !job.writable.is_empty() {
        return rustix::process::getuid().as_raw();
    }
    let _ = job;
    user()
}

fn host_config(workspace: &Remote, job: &Job) -> Result<HostConfig> {
    let docker = &workspace.docker;
    if !job.writable.is_empty() && !docker.is_local() {
        let cause = "A remote Docker engine cannot be given a folder of this machine.".into();
        return Err(Error::Unusable { cause, fix: "Use a local engine, or the native sandbox.".into() });
    }
    let mut mounts = vec![
        volume(Some(&workspace.volume), ROOT, true),
        volume(Some(&workspace.cache.name()), CACHE, job.writes_cache),
    ];
    mounts.extend(job.writable.iter().map(|folder| {
        let source = folder.display().to_string();
        // C:\data appears as /C/data.
        let target = if cfg!(windows) {
            format!("/{}", source.replace(':', "").replace('\\', "/"))
        } else {
            source.clone()
        };
        Mount { typ: Some(MountType::BIND), source: Some(source), target: Some(target), ..Default::default() }
    }));
    let signed = |amount: u64| Some(i64::try_from(amount).unwrap_or(i64::MAX));
    let ulimit = |name: &str, amount| ResourcesUlimits {
        name: Some(name.into()),
        soft: signed(amount),
        hard: signed(amount),
    };
    let memory = signed(job.limits.memory).filter(|_| docker.limits_memory);
    Ok(HostConfig {
        mounts: Some(mounts),
        tmpfs: Some(HashMap::from([("/tmp".into(), "rw,exec,nosuid,nodev,mode=1777".into())])),
        network_mode: (job.network == Network::On).then(|| docker.network.clone()),
        memory,
        memory_swap: memory,
        pids_limit: signed(job.limits.processes).filter(|_| docker.limits_processes),
        ulimits: Some(vec![ulimit("fsize", job.limits.file_size), ulimit("core", 0)]),
        ..Default::default()
    })
}

/// Asks the container's control group, of either version, whether it refused anything.
async fn limit_hit(container: &Container, status: i32) -> Result<Option<LimitHit>> {
    // Only built-in commands, since no further process may be allowed.
    let script = "cd /sys/fs/cgroup; for f in pids.events pids/pids.events memory.events memory/memory.oom_control; do \
                  if [ -r $f ]; then while read -r line; do echo \"$f $line\"; done < $f; fi; done";
    let asked = tokio::time::timeout(
        Duration::from_secs(60),
        container.script(0, script, &[], Bytes::new(), 1 << 16),
    );
    let events = match asked.await {
        Ok(Ok(events)) => String::from_utf8_lossy(&events).into_owned(),
        // An engine that shuts down kills its containers, which must not be taken for the command's own end.
        Ok(Err(cause @ Error::EngineLost(_))) if status > 128 => return Err(cause),
        _ => return Ok(Some(LimitHit::Processes)),
    };
    let counted = |name: &str| events.lines().any(|line| line.contains(name) && !line.ends_with(" 0"));
    let memory = counted(" oom_kill ").then_some(LimitHit::Memory);
    Ok(memory.or(counted("pids.events max ").then_some(LimitHit::Processes)))
}

/// Reaches a port through the engine's own connection, so it works with no network and on a remote engine.
struct Relay(Shell);

#[async_trait]
impl Ports for Relay {
    async fn connect(&self, port: u16) -> io::Result<Box<dyn Connection>> {
        let script = format!(
            "exec 3<>/dev/tcp/localhost/{port} || exit; cat <&0 >&3 & a=$!; cat <&3 & b=$!; wait -n; kill $a $b"
        );
        let argv = vec!["bash".into(), "-c".into(), script];
        let exec = self.0.exec(user(), argv, Vec::new(), None).await.map_err(io::Error::other)?;
        let received = exec.output.map(|chunk| match chunk.map_err(io::Error::other)? {
            LogOutput::StdOut { message } => io::Result::Ok(message),
            _ => Ok(Bytes::new()),
        });
        Ok(Box::new(tokio::io::join(StreamReader::new(received), exec.input)))
    }
}
