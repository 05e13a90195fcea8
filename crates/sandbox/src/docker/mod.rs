//! The Docker back end, which also serves Podman and remote engines.
//!
//! A workspace is a volume, held by an idle container. Each command gets a container of its own on that volume.

mod cache;
mod command;
mod container;
mod disk;
mod files;
mod image;
mod tunnel;

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use bollard::models::{HostConfig, Mount, MountType, MountVolumeOptions};
use bytes::Bytes;

use self::cache::CacheVolume;
use self::container::Container;
use self::disk::Meter;
use crate::disk::Tally;
use crate::{
    Area, Entry, Error, Guarantee, Job, Listing, Network, Places, Process, Progress, Result, Sandbox, Setup,
    Workspace,
};

const ROOT: &str = "/tenon";
const CACHE: &str = "/tenon-cache";

#[derive(Clone)]
pub struct Docker {
    client: bollard::Docker,
    address: String,
    version: String,
    /// The network of a job that has one.
    network: String,
    limits_memory: bool,
    limits_processes: bool,
}

impl Docker {
    /// The engine that `DOCKER_HOST` names, or else the first that answers in a usual place.
    pub async fn connect(network: Option<&str>) -> Result<Self> {
        let named = std::env::var("DOCKER_HOST").ok().filter(|address| !address.is_empty());
        let mut fault = "No Docker or Podman engine was found.".to_owned();
        for address in named.map_or_else(usual_addresses, |address| vec![address]) {
            let attempt = tokio::time::timeout(Duration::from_secs(60), Self::at(&address, network)).await;
            match attempt.unwrap_or_else(|_| Err("it does not answer".into())) {
                Ok(docker) => return Ok(docker),
                Err(cause) => fault = format!("The Docker engine at {address} cannot be used: {cause}."),
            }
        }
        let install = match std::env::consts::OS {
            "macos" => "brew install --cask docker",
            "windows" => "winget install Docker.DockerDesktop",
            _ => "sudo apt install docker.io",
        };
        Err(Error::Unusable {
            cause: fault,
            fix: format!("Start Docker or Podman, or install it: {install}"),
        })
    }

    async fn at(address: &str, network: Option<&str>) -> Result<Self, String> {
        let wants_tls = std::env::var_os("DOCKER_TLS_VERIFY").is_some_and(|value| !value.is_empty());
        if address.starts_with("ssh:")
            || address.starts_with("https:")
            || (wants_tls && address.starts_with("tcp:"))
        {
            return Err(
                "Tenon speaks neither SSH nor TLS to an engine, so forward its socket with ssh -L".into()
            );
        }
        let client = bollard::Docker::connect_with_host(address).map_err(explain)?;
        let client =
            client.with_timeout(Duration::from_secs(600)).negotiate_version().await.map_err(explain)?;
        let info = client.info().await.map_err(explain)?;
        if info.os_type.as_deref() == Some("windows") {
            return Err("it runs Windows containers, and Tenon needs Linux ones".into());
        }
        Ok(Self {
            client,
            address: address.into(),
            version: info.server_version.unwrap_or_default(),
            network: network.filter(|name| !name.is_empty()).unwrap_or("bridge").into(),
            limits_memory: info.memory_limit.unwrap_or(false),
            limits_processes: info.pids_limit.unwrap_or(false),
        })
    }

    /// Its version and address.
    pub fn describe(&self) -> String {
        format!("{} at {}", self.version, self.address)
    }

    fn is_local(&self) -> bool {
        self.address.starts_with("unix:") || self.address.starts_with("npipe:")
    }
}

fn usual_addresses() -> Vec<String> {
    if cfg!(windows) {
        return ["podman-machine-default", "docker_engine"]
            .map(|pipe| format!("npipe:////./pipe/{pipe}"))
            .into();
    }
    let under = |root: Option<PathBuf>, path: &str| Some(root?.join(path));
    let (home, runtime) = (std::env::home_dir, || std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from));
    let sockets = [
        Some("/var/run/docker.sock".into()),
        under(home(), ".docker/run/docker.sock"),
        under(home(), ".docker/desktop/docker.sock"),
        under(home(), ".colima/default/docker.sock"),
        under(runtime(), "docker.sock"),
        under(runtime(), "podman/podman.sock"),
        Some("/run/podman/podman.sock".into()),
    ];
    sockets
        .into_iter()
        .flatten()
        .filter(|path| path.exists())
        .map(|path| format!("unix://{}", path.display()))
        .collect()
}

/// The engine's own words, or the deepest cause: the layers above it say only that a request failed.
fn explain(error: bollard::errors::Error) -> String {
    if let bollard::errors::Error::DockerResponseServerError { message, .. } = error {
        return message.trim().trim_end_matches('.').into();
    }
    let mut cause: &dyn std::error::Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    cause.to_string()
}

fn lost(error: bollard::errors::Error) -> Error {
    Error::EngineLost(explain(error))
}

/// Who commands run as: the user, so that files in a granted folder are theirs, but never root.
fn user() -> u32 {
    #[cfg(unix)]
    if !rustix::process::getuid().is_root() {
        return rustix::process::getuid().as_raw();
    }
    65534
}

#[async_trait]
impl Sandbox for Docker {
    fn name(&self) -> &'static str {
        "docker"
    }

    fn guarantees(&self) -> Vec<Guarantee> {
        let holds = |guarantee: &Guarantee| match guarantee {
            Guarantee::Memory => self.limits_memory,
            Guarantee::Processes => self.limits_processes,
            _ => true,
        };
        Guarantee::ALL.into_iter().filter(holds).collect()
    }

    async fn workspace(&self, setup: &Setup, progress: Progress<'_>) -> Result<Box<dyn Workspace>> {
        let system_path = self.obtain(&setup.image, progress).await?;
        container::sweep(self).await;
        let cache = CacheVolume::current(self, &setup.cache).await?;
        let mounts = Some(vec![volume(None, ROOT, true), volume(Some(&cache.name()), CACHE, true)]);
        let keeper =
            Container::start(self, &setup.image, HostConfig { mounts, ..Default::default() }).await?;

        // Root owns the volume and the support files, so commands can replace neither.
        let prepare = format!(
            "cd {ROOT} && mkdir -m 777 project out scratch scratch/home && chmod 777 {CACHE} && \
             mkdir support && tar -xmf - -C support"
        );
        keeper.script(0, &prepare, &[], files::pack(&setup.support)?, 0).await?;
        let place = |name: &str| format!("{ROOT}/{name}");
        let places = Places {
            project: place("project"),
            out: place("out"),
            scratch: place("scratch"),
            support: place("support"),
            cache: CACHE.into(),
            tmp: "/tmp".into(),
        };
        let volume = keeper.volume_at(ROOT).await?;
        let (meter, tally) = (Meter::start(&keeper.shell).await?, Tally::default());
        let (docker, image) = (self.clone(), setup.image.clone());
        Ok(Box::new(Remote { docker, image, keeper, volume, cache, meter, tally, places, system_path }))
    }
}

/// A volume with no name is removed with its container, or else swept.
fn volume(name: Option<&str>, target: &str, writable: bool) -> Mount {
    Mount {
        typ: Some(MountType::VOLUME),
        source: name.map(Into::into),
        target: Some(target.into()),
        read_only: Some(!writable),
        volume_options: name
            .is_none()
            .then(|| MountVolumeOptions { labels: Some(container::labels()), ..Default::default() }),
        ..Default::default()
    }
}

struct Remote {
    docker: Docker,
    image: String,
    keeper: Container,
    volume: String,
    cache: CacheVolume,
    meter: Meter,
    tally: Tally,
    places: Places,
    system_path: String,
}

impl Remote {
    /// Runs a script of ours in `area`, with no more rights than a command has.
    async fn within(
        &self,
        area: Area,
        script: &str,
        args: &[String],
        input: Bytes,
        max: u64,
    ) -> Result<Vec<u8>> {
        let script = format!("cd {ROOT}/{} && {{ {script}; }}", area.folder());
        self.keeper.script(user(), &script, args, input, max).await
    }
}

#[async_trait]
impl Workspace for Remote {
    fn places(&self) -> &Places {
        &self.places
    }

    fn shares_loopback(&self, network: Network) -> bool {
        network == Network::On
            && self.docker.network == "host"
            && self.docker.is_local()
            && cfg!(target_os = "linux")
    }

    async fn list(&self, area: Area, skip: &[String]) -> Result<Listing> {
        let printed = self.within(area, files::LIST, &files::pruned(skip), Bytes::new(), 1 << 28).await?;
        Ok(files::listing(&printed))
    }

    async fn change(&self, area: Area, remove: Vec<String>, write: Vec<Entry>) -> Result<()> {
        if !remove.is_empty() {
            self.within(area, files::REMOVE, &[], files::names(&remove), 0).await?;
        }
        if !write.is_empty() {
            self.within(area, files::WRITE, &[], files::pack(&write)?, 0).await?;
        }
        Ok(())
    }

    async fn read(&self, area: Area, paths: Vec<String>, max: u64) -> Result<Vec<Entry>> {
        // Each file has a header, and is padded to a whole block.
        let room = max.saturating_add(paths.len() as u64 * 4096 + (1 << 16));
        let archive = self.within(area, files::READ, &[], files::names(&paths), room).await?;
        Ok(files::unpack(&archive, max))
    }

    async fn start(&self, job: Job) -> Result<Process> {
        command::start(self, job).await
    }

    fn is_overfull(&self) -> bool {
        self.tally.is_overfull()
    }

    async fn prune_cache(&self, limit: u64) {
        let script = format!("find {CACHE} {} || true", disk::SIZES);
        let counted = self.keeper.script(user(), &script, &[], Bytes::new(), disk::MOST_PRINTED).await;
        if counted.is_ok_and(|printed| disk::total(&printed).bytes > limit) {
            self.cache.retire(&self.docker).await;
        }
    }
}
