//! Finds a pack's programs on this machine, behind whatever version manager installed them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools as _;
use serde::{Deserialize, Serialize};
use tenon_core::language::Pack;
use tenon_core::language::manifest::Tool;
use tenon_sandbox::host;

use super::Missing;
use super::user_settings::locate;
use crate::{Code, Result};

/// Asking a version manager takes ten times as long as starting a sandbox, so an answer is kept this long.
const CACHE_TIME: Duration = Duration::from_secs(3_600);
const PROBE_TIME: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Default)]
pub struct Toolchain {
    pub found: Vec<Found>,
    /// The required tools that were not found.
    pub lacking: Vec<Tool>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Found {
    pub name: String,
    pub version: String,
    pub program: PathBuf,
    /// All that the sandbox has to show of it.
    pub readable: Vec<PathBuf>,
    pub variables: BTreeMap<String, String>,
}

impl Toolchain {
    /// Blocks. With `afresh`, nothing remembered is trusted.
    pub fn find(pack: &Pack, cache: &Path, afresh: bool) -> Self {
        let mut toolchain = Self::default();
        for tool in &pack.manifest().tools {
            match find(tool, &cache.join("toolchains"), afresh) {
                Some(found) => toolchain.found.push(found),
                None if tool.optional => {}
                None => toolchain.lacking.push(tool.clone()),
            }
        }
        toolchain
    }

    /// Whether all that is lacking can be fetched without the user.
    pub fn can_fetch(&self) -> bool {
        self.lacking.iter().all(|tool| tool.fetch.first().and_then(|program| host::find(program)).is_some())
    }

    /// Blocks until all that is lacking has been fetched.
    pub fn fetch(mut self, cache: &Path) -> Result<Self> {
        let folder = cache.join("toolchains");
        for tool in std::mem::take(&mut self.lacking) {
            let failed = |cause: &str| {
                let message = format!("{} could not be fetched: {}", tool.name, cause.trim());
                Code::NoToolchain.error(message, format!("Install it: {}", missing(&tool).fix))
            };
            let (program, args) = tool.fetch.split_first().ok_or_else(|| failed("its pack names no way."))?;
            let program = host::find(program).ok_or_else(|| failed("its installer is gone."))?;
            let target = fetched(&tool, &folder).display().to_string();
            let args: Vec<_> = args.iter().map(|arg| arg.replace("{folder}", &target)).collect();
            let ran = host::output(&program, &args, Duration::from_secs(1_800))
                .map_err(|cause| failed(&cause.to_string()))?;
            let found = find(&tool, &folder, true);
            self.found.push(found.ok_or_else(|| failed(&String::from_utf8_lossy(&ran.stderr)))?);
        }
        Ok(self)
    }

    /// The folders of the other versions of the pack's tools that this machine has.
    pub fn other_versions(pack: &Pack) -> Vec<PathBuf> {
        let patterns = pack.manifest().tools.iter().flat_map(|tool| &tool.versions);
        let found = patterns.filter_map(|pattern| {
            let (parent, below) = pattern.split_once("/*")?;
            let entries = fs::read_dir(locate(parent)?).ok()?.flatten();
            Some(entries.map(move |entry| entry.path().join(below.trim_start_matches('/'))))
        });
        let real = found.flatten().filter_map(|folder| folder.canonicalize().ok());
        real.filter(|path| path.is_dir()).sorted().dedup().collect()
    }

    /// The folders of its programs. The system's come last, so that they hide no other tool.
    pub fn path(&self) -> Vec<String> {
        let mut folders: Vec<_> = self.found.iter().filter_map(|found| found.program.parent()).collect();
        folders.sort_by_key(|folder| {
            ["/usr/bin", "/usr/local/bin", "/bin"].iter().any(|system| folder == system)
        });
        folders.into_iter().map(|folder| folder.display().to_string()).collect()
    }
}

pub fn missing(tool: &Tool) -> Missing {
    let version = tool.minimum.as_ref().map(|minimum| format!(" {minimum} or later")).unwrap_or_default();
    let fix =
        tool.install.get(std::env::consts::OS).or(tool.install.get("linux")).cloned().unwrap_or_default();
    Missing { what: format!("{}{version} is not installed.", tool.name), fix }
}

fn fetched(tool: &Tool, folder: &Path) -> PathBuf {
    folder.join(tool.name.to_lowercase())
}

fn find(tool: &Tool, folder: &Path, afresh: bool) -> Option<Found> {
    let selectors =
        ["HOME", "PYENV_VERSION", "RUSTUP_TOOLCHAIN", "JAVA_HOME", "DOTNET_ROOT"].map(std::env::var_os);
    let key = format!("{:?}", (&tool.programs, &tool.probes, &tool.minimum, host::path(), selectors));
    let cached = folder.join(format!("{}.json", &tenon_core::sha256(key.as_bytes())[..20]));
    let remembered =
        age(&cached).filter(|age| !afresh && *age < CACHE_TIME).and_then(|_| fs::read(&cached).ok());
    let remembered = remembered.and_then(|bytes| serde_json::from_slice::<Found>(&bytes).ok());
    if let Some(found) = remembered.filter(|found| found.program.exists()) {
        return Some(found);
    }

    let mut homes: Vec<_> =
        fs::read_dir(fetched(tool, folder)).into_iter().flatten().flatten().map(|e| e.path()).collect();
    homes.extend(tool.variable.as_ref().and_then(std::env::var_os).map(PathBuf::from));
    let elsewhere =
        homes.iter().flat_map(|home| tool.programs.iter().filter_map(|name| program_in(home, name)));
    let candidates = tool.programs.iter().flat_map(|name| host::find_all(name)).chain(elsewhere);
    let found = candidates.into_iter().find_map(|program| probe(tool, &program))?;
    forget_old(folder);
    // Errors are ignored: a missing or half-written cache file only means searching again.
    let _ = fs::create_dir_all(folder).and_then(|()| fs::write(&cached, serde_json::to_vec(&found)?));
    Some(found)
}

/// There is a cache file for each `PATH` that has been seen.
fn forget_old(folder: &Path) {
    for cached in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if cached.extension().is_some_and(|ending| ending == "json") && age(&cached) > Some(CACHE_TIME) {
            let _ = fs::remove_file(cached);
        }
    }
}

fn age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

fn program_in(root: &Path, name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    [root.join("bin").join(&name), root.join(&name)].into_iter().find(|path| path.is_file())
}

fn probe(tool: &Tool, candidate: &Path) -> Option<Found> {
    let program = behind_shim(candidate).unwrap_or_else(|| candidate.to_owned());
    let mut printed = String::new();
    for args in &tool.probes {
        let ran = host::output(&program, args, PROBE_TIME).ok().filter(|ran| ran.status.success())?;
        printed += &String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).replace('\r', "");
    }
    let mut said: BTreeMap<_, _> =
        tool.patterns.iter().filter_map(|pattern| pattern.groups(&printed)).flatten().collect();
    let version = said.remove("version")?;
    if tool.minimum.as_ref().is_some_and(|minimum| numbers(&version) < numbers(minimum)) {
        return None;
    }
    let real = |path: PathBuf| if cfg!(windows) { Some(path) } else { path.canonicalize().ok() };
    let above = || real(program.clone())?.ancestors().nth(2).map(PathBuf::from);
    let above = tool.root_above.then(above).flatten().filter(|root| root.join("lib").is_dir());
    let root = said.remove("root").and_then(|root| real(root.into())).or(above);
    let inside = root.as_ref().and_then(|root| program_in(root, candidate.file_stem()?.to_str()?));
    let program = said.remove("program").map(PathBuf::from).or(inside).unwrap_or(program);
    // A program with no root folder is mounted at its own path. One with a root may be a link into it.
    let mut readable = root.as_deref().map(without_user_files).unwrap_or_default();
    if !readable.iter().any(|shown| program.starts_with(shown)) {
        readable.push(program.clone());
    }
    readable.extend(tool.shows.iter().map(PathBuf::from).filter(|path| path.exists()));
    let variables =
        tool.variable.clone().zip(root.map(|root| root.display().to_string())).into_iter().collect();
    Some(Found { name: tool.name.clone(), version, program, readable, variables })
}

/// A shim needs its manager and the user's home folder, and the sandbox shows neither.
fn behind_shim(program: &Path) -> Option<PathBuf> {
    let home = program.parent().filter(|folder| folder.ends_with("shims"))?.parent()?;
    let manager = home.file_name()?.to_str()?.trim_start_matches('.');
    let manager = host::find(manager).or_else(|| program_in(home, manager))?;
    let ran = host::output(&manager, &["which", program.file_stem()?.to_str()?], PROBE_TIME).ok()?;
    Some(PathBuf::from(String::from_utf8(ran.stdout).ok()?.trim())).filter(|path| path.is_file())
}

/// A toolchain that was installed straight into `~` or `~/.local` shares its root with the user's own files.
fn without_user_files(root: &Path) -> Vec<PathBuf> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    if home.join(".local").starts_with(root) {
        ["bin", "include", "lib", "libexec"].map(|name| root.join(name)).into()
    } else {
        vec![root.to_owned()]
    }
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(|c: char| !c.is_ascii_digit()).map_while(|part| part.parse().ok()).collect()
}
