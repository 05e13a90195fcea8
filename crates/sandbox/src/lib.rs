//! Sandboxes behind one trait, and all process spawning. Internal: programs use `tenon-engine`.
//!
//! A [`Sandbox`] makes [`Workspace`]s. A workspace is a few folders that outlive each command, so that builds
//! stay warm; each [`Job`] in it is a new [`Process`] tree, which ends as a whole.
#![expect(clippy::disallowed_methods, reason = "this is the crate where processes start")]

mod disk;
mod docker;
pub mod git;
pub mod host;
mod job;
mod native;
mod process;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;

pub use docker::Docker;
pub use job::{Guarantee, Job, LimitHit, Limits, Network};
pub use native::Native;
pub use process::{Channel, Connection, Finished, Ports, Process, Watch};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How long a package cache is kept, though it is within its bound.
const CACHE_KEPT: Duration = Duration::from_secs(30 * 86_400);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The sandbox cannot be used on this machine as it is.
    #[error("{cause}")]
    Unusable { cause: String, fix: String },
    #[error("The image {image} is not on the Docker engine, and could not be pulled: {cause}.")]
    Image { image: String, cause: String },
    #[error("The Docker engine stopped answering: {0}.")]
    EngineLost(String),
    #[error("Cancelled.")]
    Cancelled,
    #[error("The sandbox's folder cannot be used: {0}.")]
    Io(#[from] io::Error),
}

/// Receives a status, the bytes fetched so far and the total, where that is known.
pub type Progress<'a> = &'a (dyn Fn(&str, u64, Option<u64>) + Send + Sync);

#[async_trait]
pub trait Sandbox: Send + Sync {
    /// `bubblewrap`, `seatbelt`, `docker` or `none`.
    fn name(&self) -> &'static str;

    /// What this back end really enforces on this machine.
    fn guarantees(&self) -> Vec<Guarantee>;

    async fn workspace(&self, setup: &Setup, progress: Progress<'_>) -> Result<Box<dyn Workspace>>;
}

/// What a workspace is made from.
#[derive(Debug, Clone, Default)]
pub struct Setup {
    /// The toolchain, for Docker.
    pub image: String,
    /// The toolchain, for the other back ends: files and folders of this machine, to be read only.
    pub toolchain: Vec<PathBuf>,
    /// Names the cache. Workspaces with the same name share it.
    pub cache: String,
    /// The files of [`Places::support`].
    pub support: Vec<Entry>,
}

/// A workspace's folders, as its commands see them.
#[derive(Debug, Clone)]
pub struct Places {
    pub project: String,
    pub out: String,
    /// For build output and the home folder. Tenon reads no file in it.
    pub scratch: String,
    /// Read-only.
    pub support: String,
    /// Read-only, unless a job may write it.
    pub cache: String,
    pub tmp: String,
}

impl Places {
    /// A folder of the project. The empty one is the project's own.
    pub fn in_project(&self, folder: &str) -> String {
        if folder.is_empty() { self.project.clone() } else { format!("{}/{folder}", self.project) }
    }
}

/// The folders that Tenon exchanges files through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Area {
    Project,
    Out,
    /// The home folder of commands, which lies in [`Places::scratch`].
    Home,
}

impl Area {
    fn folder(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Out => "out",
            Self::Home => "scratch/home",
        }
    }
}

/// What a workspace is given, with a relative path that has `/` between its parts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub path: String,
    pub bytes: Bytes,
    pub kind: EntryKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Executable,
    /// A symbolic link, whose bytes say where to.
    Link,
    Folder,
}

impl EntryKind {
    pub fn file(executable: bool) -> Self {
        if executable { Self::Executable } else { Self::File }
    }
}

/// What a path holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Node {
    Folder,
    /// `stamp` changes whenever the file does, and no command can set it back.
    File {
        size: u64,
        stamp: String,
    },
    Link {
        stamp: String,
    },
    /// A pipe, a socket or a device.
    Special,
}

pub type Listing = BTreeMap<String, Node>;

/// No method follows a link, or opens anything but a regular file: commands are free to make such things.
#[async_trait]
pub trait Workspace: Send + Sync {
    fn places(&self) -> &Places;

    /// Whether a job's loopback is this machine's own, so that its ports need no forwarding.
    fn shares_loopback(&self, network: Network) -> bool;

    /// Everything in `area`, without what is inside folders that have one of the names in `skip`.
    async fn list(&self, area: Area, skip: &[String]) -> Result<Listing>;

    /// Removes paths with all that is in them, then writes files, which get the present time.
    async fn change(&self, area: Area, remove: Vec<String>, write: Vec<Entry>) -> Result<()>;

    /// Those of `paths` that are regular files, while their sizes add up to at most `max` bytes.
    async fn read(&self, area: Area, paths: Vec<String>, max: u64) -> Result<Vec<Entry>>;

    async fn start(&self, job: Job) -> Result<Process>;

    /// Whether a command has passed its disk limit here. What it left would count against the next one.
    fn is_overfull(&self) -> bool;

    /// Brings the package caches within `limit` bytes. One that is in use stays until its workspaces have ended.
    async fn prune_cache(&self, limit: u64);
}
