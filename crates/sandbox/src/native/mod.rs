//! The back ends that run this machine's own toolchains: bubblewrap, Seatbelt, and no isolation at all.

mod bubblewrap;
mod cache;
mod disk;
#[cfg_attr(windows, path = "folder_windows.rs")]
mod folder;
#[cfg(target_os = "linux")]
mod namespace;
mod seatbelt;
mod supervise;
mod usage;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use self::cache::Cache;
use self::disk::Disk;
use self::folder::Folder;
use crate::disk::{Tally, Watchdog};
use crate::{
    Area, Entry, Error, Guarantee, Job, Listing, Network, Places, Process, Progress, Result, Sandbox, Setup,
    Watch, Workspace, host,
};

#[derive(Debug, Clone, PartialEq, Eq)]
enum Isolation {
    Bubblewrap(PathBuf),
    Seatbelt,
    None,
}

impl Isolation {
    fn own() -> Result<Self> {
        match Native::NAME {
            Some("bubblewrap") => bubblewrap::find().map(Self::Bubblewrap),
            Some(_) => Ok(Self::Seatbelt),
            None => Err(Error::Unusable {
                cause: "This system has no native sandbox.".into(),
                fix: "Use Docker: winget install Docker.DockerDesktop".into(),
            }),
        }
    }
}

/// The folders of a workspace.
const PARTS: [&str; 6] = ["project", "out", "scratch", "scratch/home", "support", "tmp"];

/// The file in the cache that notes a probe which succeeded, and how long that is believed.
const PROBED: &str = "probed";
const PROBE_HOLDS: Duration = Duration::from_secs(600);

#[derive(Debug, Clone)]
pub struct Native {
    isolation: Isolation,
    /// Where workspaces are made.
    work: PathBuf,
    cache: PathBuf,
}

impl Native {
    /// The name of this system's own sandbox, if it has one.
    pub const NAME: Option<&str> = if cfg!(target_os = "linux") {
        Some("bubblewrap")
    } else if cfg!(target_os = "macos") {
        Some("seatbelt")
    } else {
        None
    };

    /// This system's own sandbox, once it has really run a command.
    pub async fn probe(work: &Path, cache: &Path) -> Result<Self> {
        let native = Self { isolation: Isolation::own()?, ..Self::unisolated(work, cache) };
        let tried = native.try_a_command().await;
        // Losing the note costs only time.
        let _ = match tried {
            Ok(()) => fs::create_dir_all(cache).and_then(|()| fs::write(cache.join(PROBED), native.note())),
            Err(_) => fs::remove_file(cache.join(PROBED)),
        };
        tried.map(|()| native)
    }

    /// The same, taking the word of a recent probe. Should the sandbox have broken since, the command fails
    /// with the sandbox's own complaint, so no verdict may rest on this.
    pub async fn recall(work: &Path, cache: &Path) -> Result<Self> {
        let native = Self { isolation: Isolation::own()?, ..Self::unisolated(work, cache) };
        let note = cache.join(PROBED);
        let is_recent = age(&note).is_some_and(|age| age < PROBE_HOLDS);
        if is_recent && fs::read_to_string(note).is_ok_and(|note| note == native.note()) {
            return Ok(native);
        }
        Self::probe(work, cache).await
    }

    fn note(&self) -> String {
        format!("{:?} {}", self.isolation, self.work.display())
    }

    async fn try_a_command(&self) -> Result<()> {
        let (argv, fix) = match &self.isolation {
            Isolation::Bubblewrap(program) => (bubblewrap::trial(program), bubblewrap::blocked_fix()),
            _ => (seatbelt::trial(), "Use Docker, or start Tenon outside the sandbox that it is in.".into()),
        };
        let job = Job::default();
        let ran = async {
            let process = supervise::start(&Isolation::None, argv, &job, "", Path::new("/"), None).await?;
            let watch = Watch { keep: 2_000, echo: &mut |_, _| {}, live: false };
            process.finish(watch, &CancellationToken::new()).await
        };
        let said = match ran.await {
            Ok(ran) if ran.status == Some(0) => return Ok(()),
            Ok(ran) => ran.stderr,
            Err(cause) => cause.to_string(),
        };
        let name = Self::NAME.unwrap_or_default();
        let cause = format!("{name} cannot start a command here: {}.", said.trim().trim_end_matches('.'));
        Err(Error::Unusable { cause, fix })
    }

    /// Commands get a copy of the project and a short environment, and can do whatever the user can.
    pub fn unisolated(work: &Path, cache: &Path) -> Self {
        Self { isolation: Isolation::None, work: work.into(), cache: cache.into() }
    }

    fn make(&self, setup: &Setup) -> io::Result<Local> {
        let cache = Cache::open(&self.cache, &setup.cache)?;
        let root = Root::new(&self.work)?;
        for name in PARTS {
            fs::create_dir(root.path.join(name))?;
        }
        let support = root.folder.open("support")?;
        setup.support.iter().try_for_each(|entry| support.write(entry))?;

        let place = |name: &str| match self.isolation {
            Isolation::Bubblewrap(_) => bubblewrap::inside(name),
            _ => root.path.join(name).display().to_string(),
        };
        let places = Places {
            project: place("project"),
            out: place("out"),
            scratch: place("scratch"),
            support: place("support"),
            tmp: place("tmp"),
            // Environments in the cache hold absolute paths, so every back end sees it where it really is.
            cache: real(&cache.path())?.display().to_string(),
        };
        let system_path = match self.isolation {
            Isolation::Bubblewrap(_) => {
                bubblewrap::write_identity(&root.path.join("support"))?;
                "/usr/local/bin:/usr/bin:/bin".into()
            }
            Isolation::Seatbelt => "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin".into(),
            Isolation::None => host::path().to_string_lossy().into_owned(),
        };
        Ok(Local {
            isolation: self.isolation.clone(),
            root: Arc::new(root),
            cache: Arc::new(cache),
            tally: Tally::default(),
            places,
            system_path,
            toolchain: setup.toolchain.clone(),
        })
    }
}

/// The time since a file last changed.
fn age(path: &Path) -> Option<Duration> {
    Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// What cannot be removed now is tried again later.
fn remove_tree(path: &Path) {
    if let (Some(parent), Some(name)) = (path.parent(), path.file_name().and_then(|name| name.to_str())) {
        let _ = Folder::at(parent).and_then(|parent| parent.remove(name));
    }
}

/// The path without links, which is the one that a sandbox's rules are matched against.
fn real(path: &Path) -> io::Result<PathBuf> {
    // Many programs on Windows do not understand the `\\?\` form that canonical paths have there.
    if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() }
}

#[async_trait]
impl Sandbox for Native {
    fn name(&self) -> &'static str {
        Self::NAME.filter(|_| self.isolation != Isolation::None).unwrap_or("none")
    }

    fn guarantees(&self) -> Vec<Guarantee> {
        let holds = |guarantee: &Guarantee| match self.isolation {
            Isolation::Bubblewrap(_) => true,
            Isolation::Seatbelt => !matches!(guarantee, Guarantee::Loopback | Guarantee::ProcessTree),
            Isolation::None => matches!(guarantee, Guarantee::Time | Guarantee::Output),
        };
        Guarantee::ALL.into_iter().filter(holds).collect()
    }

    async fn workspace(&self, setup: &Setup, _: Progress<'_>) -> Result<Box<dyn Workspace>> {
        let (native, setup) = (self.clone(), setup.clone());
        Ok(Box::new(blocking(move || native.make(&setup)).await?))
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(io::Error::other)??)
}

/// A workspace's folder, which is removed with it.
struct Root {
    path: PathBuf,
    folder: Folder,
    /// Held while the workspace lives, which tells it from one whose process was killed.
    _lock: fs::File,
}

impl Root {
    fn new(work: &Path) -> io::Result<Self> {
        fs::create_dir_all(work)?;
        let work = real(work)?;
        for entry in fs::read_dir(&work)?.flatten() {
            let unheld = || match fs::File::open(entry.path().join("lock")) {
                Ok(lock) => lock.try_lock().is_ok(),
                // A removal that was cut short may have taken the lock file and left the rest.
                Err(cause) => cause.kind() == io::ErrorKind::NotFound && is_workspace(&entry.path()),
            };
            // A new one may not have taken its lock yet.
            if age(&entry.path()) > Some(Duration::from_secs(60)) && unheld() {
                remove_tree(&entry.path());
            }
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = builder.prefix("w").tempdir_in(work)?.keep();
        let lock = fs::File::create(path.join("lock"))?;
        lock.lock()?;
        Ok(Self { folder: Folder::at(&path)?, path, _lock: lock })
    }
}

/// Whether a folder has a name that [`Root::new`] gives, and holds nothing that a workspace does not.
fn is_workspace(path: &Path) -> bool {
    let is_part = |entry: fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        PARTS.contains(&name.as_str()) || name.starts_with("mask-") || name.starts_with(".deep-")
    };
    path.file_name()
        .and_then(|name| name.to_str())
        .is_some_and(|name| name.len() == 7 && name.starts_with('w'))
        && fs::read_dir(path).is_ok_and(|entries| entries.flatten().all(is_part))
}

impl Drop for Root {
    fn drop(&mut self) {
        remove_tree(&self.path);
    }
}

struct Local {
    isolation: Isolation,
    root: Arc<Root>,
    cache: Arc<Cache>,
    tally: Tally,
    places: Places,
    /// Where programs are looked for, after a job's own folders.
    system_path: String,
    toolchain: Vec<PathBuf>,
}

impl Local {
    async fn within<T: Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(Folder) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let root = self.root.clone();
        blocking(move || work(root.folder.open(name)?)).await
    }
}

#[async_trait]
impl Workspace for Local {
    fn places(&self) -> &Places {
        &self.places
    }

    fn shares_loopback(&self, network: Network) -> bool {
        network == Network::On || !matches!(self.isolation, Isolation::Bubblewrap(_))
    }

    async fn list(&self, area: Area, skip: &[String]) -> Result<Listing> {
        let skip = skip.to_vec();
        self.within(area.folder(), move |folder| folder.list(&skip)).await
    }

    async fn change(&self, area: Area, remove: Vec<String>, write: Vec<Entry>) -> Result<()> {
        self.within(area.folder(), move |folder| {
            remove.iter().try_for_each(|path| folder.remove(path))?;
            write.iter().try_for_each(|entry| folder.write(entry))
        })
        .await
    }

    async fn read(&self, area: Area, paths: Vec<String>, mut max: u64) -> Result<Vec<Entry>> {
        self.within(area.folder(), move |folder| {
            let read =
                |path: &String| folder.read(path, max).ok().inspect(|entry| max -= entry.bytes.len() as u64);
            Ok(paths.iter().filter_map(read).collect())
        })
        .await
    }

    async fn start(&self, job: Job) -> Result<Process> {
        self.within("tmp", |folder| folder.clear()).await?;
        let root = &self.root.path;
        let argv = match &self.isolation {
            Isolation::Bubblewrap(program) => {
                bubblewrap::write_masks(root, &job)?;
                bubblewrap::argv(program, root, &self.places, &self.toolchain, &job)
            }
            Isolation::Seatbelt => seatbelt::argv(&self.places, &self.toolchain, &job),
            Isolation::None if cfg!(unix) => {
                let shell = ["/bin/sh", "-c", "exec \"$@\"", "sandbox"].map(String::from);
                [&shell[..], &job.argv].concat()
            }
            Isolation::None => job.argv.clone(),
        };
        let path = [&job.path[..], std::slice::from_ref(&self.system_path)].concat();
        let path = path.join(if cfg!(windows) { ";" } else { ":" });
        let disk = Disk {
            workspace: root.clone(),
            cache: job.writes_cache.then(|| self.cache.path()),
            granted: job.writable.clone(),
            began: SystemTime::now(),
            process: Arc::default(),
        };
        let watchdog = match self.isolation {
            Isolation::None => None,
            _ => Some(Watchdog::new(disk, self.tally.clone(), job.limits.disk).await),
        };
        let folder = root.join("project").join(&job.folder);
        supervise::start(&self.isolation, argv, &job, &path, &folder, watchdog).await
    }

    fn is_overfull(&self) -> bool {
        self.tally.is_overfull()
    }

    async fn prune_cache(&self, limit: u64) {
        let cache = self.cache.clone();
        let _ = tokio::task::spawn_blocking(move || cache.prune(limit)).await;
    }
}
