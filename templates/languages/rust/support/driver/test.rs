//! The test step: `cargo test`, which starts each test program through the driver.

use std::io::{BufRead as _, BufReader};
use std::os::unix::fs::{PermissionsExt as _, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::programs::{self, ALLOWED, FOLDER, LAST_FAILED, OWN_RUNNER, REPORT, RUNNER_VARIABLE};
use crate::system::{Result, below, code, here, read, variable, write};
use crate::workspace::Workspace;
use crate::{choice, lacking, settings, toolchain};

pub fn test(chosen: &[String]) -> Result<i32> {
    let workspace = match Workspace::open() {
        Ok(workspace) => workspace,
        Err(error) => return build_failed(&error.message).and(Err(error)),
    };
    intercept_programs()?;
    link_target(&workspace.root);
    let fail_fast = programs::fails_fast();
    // The target that caught the last mutant often catches the next, and then no other has to be built.
    let likely = fail_fast.then(|| read(below("TENON_SCRATCH", LAST_FAILED)));
    let mut worst = 0;
    for stage in choice::stages(&workspace, chosen, likely.as_deref().filter(|path| !path.is_empty())) {
        let mut command = workspace.cargo("test");
        command.args(stage.flags).args((!fail_fast).then_some("--no-fail-fast"));
        write(below("TENON_SCRATCH", ALLOWED), &stage.allowed.join("\n"))?;
        let reported = report_size();
        let (status, printed) = run(&mut command)?;
        if status != 0 && report_size() == reported {
            if !fail_fast && workspace.builds_only_by_default() {
                let cause = "A member of the workspace that `cargo test` leaves out does not build here. \
                    List the others in `default-members`, or set test in .tenon/project.toml.";
                write(below("TENON_OUT", "not-set-up"), cause)?;
            }
            return build_failed(&printed).and(Ok(status));
        }
        worst = worst.max(status);
        if status != 0 && fail_fast {
            break;
        }
    }
    // With no test program at all, an empty report says so.
    programs::report()?;
    Ok(worst)
}

/// Runs a project's own line, in which each `cargo test` also writes a report.
pub fn own_test(line: &str) -> Result<i32> {
    intercept_programs()?;
    write(below("TENON_SCRATCH", ALLOWED), "")?;
    link_target(&Workspace::open().map_or_else(|_| here(), |workspace| workspace.root));
    let (status, printed) = run(Command::new("sh").args(["-c", line]))?;
    let is_other_report =
        |name: &str| name != REPORT && [".xml", ".tap", ".libtest"].iter().any(|end| name.ends_with(end));
    let mut written = fs::read_dir(variable("TENON_OUT"))?.flatten();
    if written.any(|entry| is_other_report(&entry.file_name().to_string_lossy())) {
        let _ = fs::remove_file(below("TENON_OUT", REPORT));
    } else if status != 0 && report_size() == 0 && printed.lines().any(|line| line.starts_with("error")) {
        build_failed(&printed)?;
    }
    Ok(status)
}

/// Has Cargo start test programs and rustdoc through the driver. Flags after `--` would reach every program, and one
/// with a harness of its own may refuse them. Cargo's own lines would not tell two packages' `src/lib.rs` apart.
fn intercept_programs() -> Result {
    let folder = below("TENON_SCRATCH", "stand-ins");
    for step in ["runner", "rustdoc"] {
        let path = folder.join(format!("tenon-{step}"));
        write(&path, &format!("#!/bin/sh\nexec \"$TENON_SCRATCH/driver\" {step} \"$@\"\n"))?;
        fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
    }
    let platform = settings::platform()?;
    let runner = format!("CARGO_TARGET_{}_RUNNER", platform.to_uppercase().replace(['-', '.'], "_"));
    // Cargo splits a runner at its spaces, which a whole path may have.
    env::set_var("PATH", format!("{}:{}", variable("PATH"), folder.display()));
    env::set_var(&runner, "tenon-runner");
    env::set_var("RUSTDOC", "tenon-rustdoc");
    env::set_var(RUNNER_VARIABLE, runner);
    env::set_var(OWN_RUNNER, settings::runner(&platform)?.join("\n"));
    env::set_var(FOLDER, here());
    Ok(())
}

/// Tests often take `target` to be in its usual place.
fn link_target(root: &Path) {
    let target = variable("CARGO_TARGET_DIR");
    // The project may have something of that name.
    let _ = fs::create_dir_all(&target).and_then(|()| symlink(target, root.join("target")));
}

/// Gives the status, and a copy of the complaints.
fn run(command: &mut Command) -> Result<(i32, String)> {
    let (mut child, mut printed) = (command.stderr(Stdio::piped()).spawn()?, String::new());
    for line in child.stderr.take().into_iter().flat_map(|pipe| BufReader::new(pipe).split(b'\n')) {
        let line = String::from_utf8_lossy(&line?).into_owned() + "\n";
        eprint!("{line}");
        printed += &line;
    }
    Ok((code(child.wait()?), printed))
}

fn report_size() -> u64 {
    fs::metadata(below("TENON_OUT", REPORT)).map_or(0, |about| about.len())
}

fn build_failed(printed: &str) -> Result {
    write(below("TENON_OUT", "build-failed"), "")?;
    // Mutants are tried once the real code has built, so the toolchain is not why one does not.
    let cause = lacking::cause(printed).or_else(|| toolchain::missing().filter(|_| !programs::fails_fast()));
    cause.map_or(Ok(()), |cause| write(below("TENON_OUT", "not-set-up"), &cause))
}
