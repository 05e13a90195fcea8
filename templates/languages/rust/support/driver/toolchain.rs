//! Chooses among the installed toolchains. None is ever fetched.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::data::Value;
use crate::system::{Error, Result, below, capture, folders_up, read, variable, write};

/// Where the install leaves the chosen toolchain's folder, and the channel that it could not find.
const CHOSEN: &str = "toolchain";
const MISSING: &str = "missing-toolchain";

pub fn use_chosen() {
    let folder = read(below("TENON_SCRATCH", CHOSEN));
    if !folder.is_empty() {
        env::set_var("PATH", format!("{folder}/bin:{}", variable("PATH")));
        if numbers(&version(None)) < vec![1, 71] {
            // Before that, Cargo knows the amount of debugging information only by a number.
            env::set_var("CARGO_PROFILE_DEV_DEBUG", "1");
        }
    }
}

/// What to tell the user, if the project names a toolchain that is not installed.
pub fn missing() -> Option<String> {
    let channel = Some(read(below("TENON_SCRATCH", MISSING))).filter(|channel| !channel.is_empty())?;
    Some(format!(
        "The project names the toolchain {channel}, which is not installed, so another was used. \
         Install it: rustup toolchain install {channel}"
    ))
}

/// Follows `rust-toolchain.toml`.
pub fn follow_file() -> Result {
    let Some(channel) = folders_up().iter().find_map(|folder| channel_in(folder)) else { return Ok(()) };
    // rustup names a folder by its channel and platform: "nightly-x86_64-...", and "nightly-2025-01-01-x86_64-...".
    let has_name = |folder: &PathBuf| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let platform = name.strip_prefix(&format!("{channel}-"));
        name == channel || platform.is_some_and(|platform| platform.starts_with(char::is_alphabetic))
    };
    let fits = |version: &str| match version.split_once('-') {
        Some((_, kind)) => kind.split('.').next() == Some(&channel),
        None => channel == "stable" || format!("{version}.").starts_with(&format!("{channel}.")),
    };
    match installed().into_iter().find(has_name) {
        Some(folder) => choose(&folder),
        None if fits(&version(None)) => Ok(()),
        None => match newest(fits) {
            Some(folder) => choose(&folder),
            None => write(below("TENON_SCRATCH", MISSING), &channel),
        },
    }
}

/// Follows a `rust-version`.
pub fn require(least: &str) -> Result {
    let fits = |version: &str| numbers(version) >= numbers(least);
    let current = version(None);
    if fits(&current) {
        return Ok(());
    }
    let stable = newest(|version| fits(version) && !version.contains('-'));
    choose(&stable.or_else(|| newest(fits)).ok_or_else(|| {
        Error::not_set_up(format!(
            "The project needs Rust {least}, and {current} is installed. Install it: rustup toolchain install {least}"
        ))
    })?)
}

/// That of the toolchain in use, or in a folder: "1.80.1", or "1.82.0-nightly".
pub fn version(folder: Option<&Path>) -> String {
    let rustc = folder.map_or("rustc".into(), |folder| folder.join("bin/rustc"));
    let said = capture(Command::new(rustc).arg("--version")).unwrap_or_default();
    said.split(' ').nth(1).unwrap_or_default().into()
}

pub fn numbers(version: &str) -> Vec<u32> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

fn channel_in(folder: &Path) -> Option<String> {
    let path = ["rust-toolchain", "rust-toolchain.toml"]
        .iter()
        .map(|name| folder.join(name))
        .find(|path| path.is_file())?;
    let text = read(&path);
    // The older form is just the name.
    if !text.contains('[') {
        return text.split_whitespace().next().map(Into::into);
    }
    Value::from_toml_file(&path)["toolchain"]["channel"].text().map(Into::into)
}

fn installed() -> Vec<PathBuf> {
    variable("TENON_VERSIONS")
        .lines()
        .map(PathBuf::from)
        .filter(|folder| folder.join("bin/cargo").exists())
        .collect()
}

fn newest(fits: impl Fn(&str) -> bool) -> Option<PathBuf> {
    let all = installed().into_iter().map(|folder| (version(Some(&folder)), folder));
    all.filter(|(version, _)| fits(version))
        .max_by_key(|(version, _)| numbers(version))
        .map(|(_, folder)| folder)
}

fn choose(folder: &Path) -> Result {
    write(below("TENON_SCRATCH", CHOSEN), &folder.to_string_lossy())?;
    use_chosen();
    Ok(())
}
