//! The install: fetches a project's crates into a folder of sources, so that later steps need none of the user's
//! settings. Each result is kept by a hash of what it came from, so a second install needs no network.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::data::Value;
use crate::libraries::{self, Placeholder};
use crate::relay::without_relay;
use crate::system::{
    self, Error, Result, below, capture, cargo, hash, here, read, repository, variable, write,
};
use crate::workspace::Workspace;
use crate::{lacking, prebuild, settings, toolchain};

/// Asks to be run again with a cache that no other project uses.
const NEEDS_OWN_CACHE: i32 = 75;

pub fn install() -> Result<i32> {
    write(below("CARGO_HOME", "config.toml"), "")?;
    if !Path::new("Cargo.toml").exists() {
        return Ok(0);
    }
    let _placeholder = Placeholder::add()?;
    toolchain::follow_file()?;
    let mut notes = Vec::from_iter(toolchain::missing());
    let has_own_cache = env::var_os("TENON_OWN_CACHE").is_some();
    let status = if has_own_cache { install_crates(&mut notes) } else { install_alone() }.map_err(blame)?;
    write(below("TENON_OUT", "notes"), &notes.join("\n"))?;
    Ok(status)
}

/// Installs a project that needs nothing but its own folders. Any other may not share a cache: its settings can name
/// programs to run, and a dependency can have a build script.
fn install_alone() -> Result<i32> {
    let Some(workspace) = Workspace::read(without_settings).ok().filter(|_| settings::files().is_empty())
    else {
        return Ok(NEEDS_OWN_CACHE);
    };
    workspace.rust_version().map_or(Ok(()), toolchain::require)?;
    Ok(capture(&mut without_settings(&["fetch", "--offline"])).map_or(NEEDS_OWN_CACHE, |_| 0))
}

fn install_crates(notes: &mut Vec<String>) -> Result<i32> {
    let turn = system::lock(&below("TENON_SHARED", "turn"))?;
    keep_downloads()?;
    let workspace = Workspace::read(online)?;
    let least = workspace.rust_version();
    least.map_or(Ok(()), toolchain::require)?;

    let lock_file = workspace.root.join("Cargo.lock");
    let before = fetched_packages(&lock_file);
    resolve(&lock_file, least.is_none(), notes)?;
    let packages = fetched_packages(&lock_file);
    libraries::pin(&Vec::from_iter(
        packages.iter().filter(|(name, _)| !before.iter().any(|(old, _)| old == name)).cloned(),
    ))?;
    let listed: Vec<_> = packages.iter().map(|(name, version)| format!("{name} {version}")).collect();
    write(below("TENON_OUT", "packages"), &listed.join("\n"))?;
    if !packages.is_empty() && !settings::is_vendored() {
        write(below("CARGO_HOME", "config.toml"), &source_settings(&vendor(&lock_file)?))?;
        let built = prebuild::dependencies(&workspace, &state())?;
        drop(turn);
        prebuild::copy_to_workspace(&built)?;
    }
    Ok(0)
}

/// Cargo on the working folder's manifest. It looks for settings from where it is started, so this one has none.
fn without_settings(args: &[&str]) -> Command {
    let mut command = cargo(args);
    command.arg("--manifest-path").arg(here().join("Cargo.toml")).current_dir("/");
    command
}

/// Cargo with the user's settings, which the project's own override as they usually do.
fn online(args: &[&str]) -> Command {
    let mut command = cargo(args);
    command.env("CARGO_HOME", below("HOME", ".cargo")).env("CARGO_BUILD_RUSTC_WRAPPER", "");
    command
}

/// The folder with the user's settings goes when the install ends, so what Cargo downloads must lie elsewhere.
fn keep_downloads() -> Result {
    let home = below("HOME", ".cargo");
    fs::create_dir_all(&home)?;
    for name in ["registry", "git"] {
        let kept = below("TENON_SHARED", name);
        fs::create_dir_all(&kept)?;
        symlink(kept, home.join(name))?;
    }
    Ok(())
}

/// A hash of all that decides which crates are used, and how they are compiled.
fn state() -> String {
    let mut files = system::files_in(&repository());
    files.retain(|path| path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock"));
    files.extend(settings::files());
    let root = repository();
    let texts: Vec<_> =
        files.iter().map(|path| (system::relative(path, &root), without_relay(&read(path)))).collect();
    hash((texts, system::relative(&here(), &root), toolchain::version(None)))
}

/// Keeps a lock file that fits the manifests, and otherwise does as `cargo test` would.
fn resolve(lock_file: &Path, prefer_compatible: bool, notes: &mut Vec<String>) -> Result {
    let (kept, before) = (below("TENON_SHARED", "locks").join(state()), read(lock_file));
    if !kept.exists() {
        if before.is_empty() || capture(&mut online(&["fetch", "--locked"])).is_err() {
            let mut fetch = online(&["fetch"]);
            // With no `rust-version`, this prefers what the installed Rust can compile.
            fetch
                .envs(prefer_compatible.then_some(("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS", "fallback")));
            capture(&mut fetch)?;
        }
        // A lock that names the relay is of no use to the next install, which has another.
        let (after, relay) = (read(lock_file), variable("TENON_RELAY"));
        if relay.is_empty() || !after.contains(&relay) {
            write(kept.with_extension("new"), &after)?;
            fs::rename(kept.with_extension("new"), kept)?;
        }
    } else if read(&kept) != before {
        write(lock_file, &read(kept))?;
    }
    if !before.is_empty() && read(lock_file) != before && repository().join(".git").exists() {
        notes
            .push("Cargo.lock does not fit the manifests, so Cargo updated the sandbox's copy of it.".into());
    }
    Ok(())
}

/// The name and version of each that comes from a registry or from git.
fn fetched_packages(lock_file: &Path) -> Vec<(String, String)> {
    let lock = Value::from_toml_file(lock_file);
    let fetched = lock["package"].items().iter().filter(|package| package["source"].is_present());
    fetched
        .filter_map(|package| Some((package["name"].text()?.into(), package["version"].text()?.into())))
        .collect()
}

/// Gives the settings that put a folder of sources in the place of every registry.
fn vendor(lock_file: &Path) -> Result<String> {
    let lock = Value::from_toml_file(lock_file);
    let fetched = lock["package"].items().iter().filter(|package| package["source"].is_present());
    let identities: Vec<_> = fetched
        .map(|package| ["name", "source", "checksum"].map(|key| package[key].text().map(without_relay)))
        .collect();
    let folder = below("TENON_SHARED", "sources").join(hash(identities));
    let done = folder.with_extension("toml");
    if !done.exists() {
        fs::create_dir_all(&folder)?;
        let settings = capture(online(&["vendor", "--respect-source-config"]).arg(&folder))?;
        write(folder.with_extension("new"), &without_relay(&settings))?;
        fs::rename(folder.with_extension("new"), &done)?;
    }
    Ok(read(done))
}

/// Later steps know a registry by its own address, and by the name that the user gave it.
fn source_settings(vendored: &str) -> String {
    let users = Value::from_toml_file(&below("HOME", ".cargo/config.toml"));
    let registries = users["registries"].entries().into_iter().filter_map(|(name, registry)| {
        Some(format!("\n[registries.{name:?}]\nindex = {:?}\n", without_relay(registry["index"].text()?)))
    });
    vendored.to_owned() + &registries.collect::<String>()
}

/// Says so if an error comes from what the sandbox lacks.
fn blame(error: Error) -> Error {
    let unread = error.message.split("failed to read `").skip(1).filter_map(|rest| rest.split('`').next());
    let outside = unread.map(PathBuf::from).find(|path| !path.starts_with(repository())).map(|path| {
        let path = system::relative(&path, &here());
        format!(
            "{path} is outside the repository. Move that package inside, or depend on a published version."
        )
    });
    match outside.or_else(|| lacking::cause(&error.message)) {
        Some(cause) => Error::not_set_up(format!("{}\n{cause}", error.message.trim_end())),
        None => error,
    }
}
