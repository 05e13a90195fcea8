//! A container that cannot outlive Tenon.
//!
//! Its first process only reads a connection that Tenon holds. However Tenon ends, that closes, the process
//! ends, and the engine removes the container. Everything else in it runs by `exec`.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Mutex;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bollard::container::{AttachContainerResults, LogOutput};
use bollard::errors::Error::DockerResponseServerError;
use bollard::exec::{CreateExecOptions, StartExecResults};
use bollard::models::{ContainerCreateBody, HostConfig, HostConfigLogConfig};
use bollard::query_parameters::{
    AttachContainerOptionsBuilder, CreateContainerOptions, ListContainersOptionsBuilder,
    ListVolumesOptionsBuilder, RemoveContainerOptionsBuilder, RemoveVolumeOptions,
};
use bytes::Bytes;
use futures_util::{Stream, StreamExt as _};
use tokio::io::AsyncWriteExt as _;

use super::{Docker, explain, lost};
use crate::process::Input;
use crate::{Error, Result};

const LABEL: &str = "app.tenon.sandbox";

/// Marks what [`sweep`] may remove.
pub fn labels() -> HashMap<String, String> {
    HashMap::from([(LABEL.into(), String::new())])
}

pub struct Container {
    pub shell: Shell,
    address: String,
    /// None once the container is removed.
    lifeline: Mutex<Option<AttachContainerResults>>,
}

/// Runs programs in a container, without owning it.
#[derive(Clone)]
pub struct Shell {
    client: bollard::Docker,
    id: String,
}

pub struct Exec {
    pub id: String,
    pub input: Input,
    pub output: Pin<Box<dyn Stream<Item = Result<LogOutput, bollard::errors::Error>> + Send>>,
}

impl Container {
    /// `host` adds to the settings that every container has.
    pub async fn start(docker: &Docker, image: &str, host: HostConfig) -> Result<Self> {
        let strings = |texts: &[&str]| Some(texts.iter().map(|&text| text.to_owned()).collect::<Vec<_>>());
        let host = HostConfig {
            auto_remove: Some(true),
            readonly_rootfs: Some(true),
            cap_drop: strings(&["ALL"]),
            security_opt: strings(&["no-new-privileges"]),
            network_mode: host.network_mode.or(Some("none".into())),
            log_config: Some(HostConfigLogConfig { typ: Some("none".into()), config: None }),
            ..host
        };
        let body = ContainerCreateBody {
            image: Some(image.into()),
            // A shell that waits for a child also reaps the orphans which it inherits.
            entrypoint: strings(&["/bin/sh", "-c", "cat; :"]),
            cmd: Some(Vec::new()),
            user: Some("0".into()),
            open_stdin: Some(true),
            stdin_once: Some(true),
            attach_stdin: Some(true),
            labels: Some(labels()),
            host_config: Some(host),
            ..Default::default()
        };
        let refused = |cause| match cause {
            DockerResponseServerError { .. } => Error::Unusable {
                cause: format!("Docker cannot start a container of {image}: {}.", explain(cause)),
                fix: "Check the image, and the Docker network in Tenon's settings.".into(),
            },
            other => lost(other),
        };
        let client = docker.client.clone();
        let id = client.create_container(None::<CreateContainerOptions>, body).await.map_err(refused)?.id;
        let attach = AttachContainerOptionsBuilder::new().stream(true).stdin(true).stdout(true).build();
        let lifeline = Mutex::new(Some(client.attach_container(&id, Some(attach)).await.map_err(lost)?));
        let container = Self { shell: Shell { client, id }, address: docker.address.clone(), lifeline };
        container.shell.client.start_container(&container.shell.id, None).await.map_err(refused)?;
        Ok(container)
    }

    pub async fn volume_at(&self, target: &str) -> Result<String> {
        let mounts = self.shell.client.inspect_container(&self.shell.id, None).await.map_err(lost)?.mounts;
        let mount = mounts.into_iter().flatten().find(|mount| mount.destination.as_deref() == Some(target));
        mount.and_then(|mount| mount.name).ok_or_else(|| Error::EngineLost("it made no volume".into()))
    }

    /// Runs a shell script to its end, and gives the first `max` bytes that it printed.
    pub async fn script(
        &self,
        user: u32,
        script: &str,
        args: &[String],
        input: Bytes,
        max: u64,
    ) -> Result<Vec<u8>> {
        let argv = [&["/bin/sh", "-c", script, "sh"].map(String::from)[..], args].concat();
        let mut exec = self.shell.exec(user, argv, Vec::new(), None).await?;
        let (mut printed, mut said) = (Vec::new(), Vec::new());
        let write = async { exec.input.write_all(&input).await.and(exec.input.shutdown().await) };
        let read = async {
            while let Some(chunk) = exec.output.next().await {
                match chunk.map_err(lost)? {
                    LogOutput::StdErr { message } if said.len() < 2_000 => said.extend(message),
                    LogOutput::StdOut { message } if (printed.len() as u64) < max => printed.extend(message),
                    _ => {}
                }
            }
            Ok::<_, Error>(())
        };
        // A script that ends early shows that in its status.
        tokio::join!(write, read).1?;
        match self.shell.status(&exec.id).await? {
            0 => Ok(printed),
            137 => Err(Error::EngineLost("its container was stopped".into())),
            _ => Err(Error::Unusable {
                cause: format!(
                    "Files cannot be copied in Docker: {}.",
                    String::from_utf8_lossy(&said).trim()
                ),
                fix: "Check that the engine has free space, and that the image has GNU tar and find.".into(),
            }),
        }
    }

    pub async fn remove(&self) {
        remove(&self.shell.client, &self.shell.id).await;
        self.take_lifeline();
    }

    fn take_lifeline(&self) -> Option<AttachContainerResults> {
        self.lifeline.lock().ok()?.take()
    }
}

/// The lifeline alone would do this, but only a moment after Tenon has exited.
impl Drop for Container {
    fn drop(&mut self) {
        let Some(_held) = self.take_lifeline() else { return };
        let removal = async {
            let client =
                bollard::Docker::connect_with_host(&self.address).ok()?.negotiate_version().await.ok()?;
            remove(&client, &self.shell.id).await;
            Some(())
        };
        // The caller's runtime cannot be blocked on, and may be shutting down.
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
                runtime.block_on(async { tokio::time::timeout(Duration::from_secs(30), removal).await.ok()? })
            });
        });
    }
}

/// Fails only if the container or the engine is gone already.
async fn remove(client: &bollard::Docker, id: &str) {
    let _ = client
        .remove_container(id, Some(RemoveContainerOptionsBuilder::new().force(true).v(true).build()))
        .await;
}

/// Removes containers that never started, or that an engine which crashed has left stopped.
pub async fn sweep(docker: &Docker) {
    let filters = HashMap::from([("label", vec![LABEL]), ("status", vec!["created", "exited", "dead"])]);
    let options = ListContainersOptionsBuilder::new().all(true).filters(&filters).build();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().cast_signed();
    for container in docker.client.list_containers(Some(options)).await.unwrap_or_default() {
        // A young one may be another process's, about to start.
        if let Some(id) = container.id.filter(|_| container.created.is_some_and(|made| now - made > 600)) {
            remove(&docker.client, &id).await;
        }
    }
    // A volume outlives its container if a command's container was still using it.
    let filters = HashMap::from([("label", vec![LABEL]), ("dangling", vec!["true"])]);
    let unused =
        docker.client.list_volumes(Some(ListVolumesOptionsBuilder::new().filters(&filters).build())).await;
    for volume in unused.ok().and_then(|unused| unused.volumes).unwrap_or_default() {
        let _ = docker.client.remove_volume(&volume.name, None::<RemoveVolumeOptions>).await;
    }
}

impl Shell {
    pub async fn exec(
        &self,
        user: u32,
        argv: Vec<String>,
        env: Vec<String>,
        folder: Option<&str>,
    ) -> Result<Exec> {
        let options = CreateExecOptions {
            attach_stdin: Some(true),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            cmd: Some(argv),
            env: Some(env),
            user: Some(format!("{user}:{user}")),
            working_dir: folder.map(Into::into),
            ..Default::default()
        };
        let id = self.client.create_exec(&self.id, options).await.map_err(lost)?.id;
        match self.client.start_exec(&id, None).await.map_err(lost)? {
            StartExecResults::Attached { input, output } => Ok(Exec { id, input, output }),
            StartExecResults::Detached => Err(Error::EngineLost("it did not attach to a command".into())),
        }
    }

    /// The exit status, which the engine may learn after the output has ended.
    pub async fn status(&self, exec: &str) -> Result<i32> {
        let mut pause = Duration::from_millis(2);
        loop {
            let state = self.client.inspect_exec(exec).await.map_err(lost)?;
            if let Some(code) = state.exit_code.filter(|_| state.running != Some(true)) {
                return Ok(i32::try_from(code).unwrap_or(1));
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(200));
        }
    }
}
