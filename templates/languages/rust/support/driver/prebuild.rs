//! Compiles a project's dependencies once, for all its workspaces and runs.
//!
//! Cargo cannot be asked for dependencies alone, with the features that tests give them. So it builds an outline of
//! the repository, whose source files are all empty. None of the project's code is compiled or run.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::data::Value;
use crate::relay::without_relay;
use crate::system::{
    Result, below, capture, cargo, files_in, hash, here, read, relative, repository, variable, write,
};
use crate::workspace::Workspace;

const EMPTY_SOURCE: &str = "#![allow(warnings)]\nfn main() {}\n";

/// How many builds a cache keeps: enough for both sides of a change, in a few members.
const KEPT_BUILDS: usize = 6;

/// Gives a target folder, which is empty if nothing could be compiled. The test step then reports why.
pub fn dependencies(workspace: &Workspace, state: &str) -> Result<PathBuf> {
    let root = repository().display().to_string();
    let selection =
        |folder: &str| Vec::from_iter(workspace.selection().iter().map(|flag| flag.replace(&root, folder)));
    let built = below("TENON_SHARED", "built").join(hash((state, selection(""))));
    if built.exists() {
        return Ok(built);
    }
    let (outline, target) = (below("TENON_SCRATCH", "outline"), PathBuf::from(variable("CARGO_TARGET_DIR")));
    draw_outline(&outline)?;
    let in_outline = |args: &[&str]| {
        let mut command = cargo(args);
        command.arg("--offline").current_dir(outline.join(relative(&here(), &repository())));
        command
    };
    // What was compiled before a failure is still of use.
    let _ = capture(in_outline(&["test", "--no-run"]).args(selection(&outline.to_string_lossy())));

    // The empty crates must never pass for the project's.
    let lock = Value::from_toml_file(&workspace.root.join("Cargo.lock"));
    let own = lock["package"].items().iter().filter(|package| !package["source"].is_present());
    let own = own.filter_map(|package| Some(format!("--package={}", package["name"].text()?)));
    let is_clean = capture(in_outline(&["clean"]).args(own)).is_ok();
    fs::remove_dir_all(outline)?;

    let new = built.with_file_name("new");
    let _ = fs::remove_dir_all(&new);
    fs::create_dir_all(&new)?;
    if is_clean && target.exists() {
        copy(&target, &new)?;
    }
    let _ = fs::remove_dir_all(target);
    // The folder gets the time of this build, by which old ones are told.
    write(new.join("done"), "")?;
    fs::rename(new, &built)?;
    forget_old(&below("TENON_SHARED", "built"))?;
    Ok(built)
}

/// Cargo must be able to write its target folder, so each workspace has a copy.
pub fn copy_to_workspace(built: &Path) -> Result {
    let target = PathBuf::from(variable("CARGO_TARGET_DIR"));
    fs::create_dir_all(&target)?;
    copy(built, &target)
}

fn draw_outline(outline: &Path) -> Result {
    let root = repository();
    for path in files_in(&root) {
        let copy = outline.join(relative(&path, &root));
        fs::create_dir_all(copy.parent().unwrap_or(outline))?;
        if path.extension().is_some_and(|ending| ending == "rs") {
            write(copy, EMPTY_SOURCE)?;
        } else if path.is_symlink() {
            symlink(fs::read_link(path)?, copy)?;
        } else if path.ends_with("Cargo.lock") || path.ends_with("Cargo.toml") {
            write(copy, &without_relay(&read(path)))?;
        } else {
            symlink(path, copy)?;
        }
    }
    Ok(())
}

/// Keeps the times, by which Cargo tells what is fresh.
fn copy(from: &Path, to: &Path) -> Result {
    capture(Command::new("cp").arg("-pR").arg(from.join(".")).arg(to)).map(drop)
}

fn forget_old(builds: &Path) -> Result {
    let mut all: Vec<_> = fs::read_dir(builds)?.flatten().collect();
    all.sort_by_key(|build| build.metadata().and_then(|about| about.modified()).ok());
    Ok(all.iter().rev().skip(KEPT_BUILDS).try_for_each(|build| fs::remove_dir_all(build.path()))?)
}
