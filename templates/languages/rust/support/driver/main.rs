//! The driver installs and tests a Rust project for Tenon. Its first argument names the step.
//!
//! It is compiled by the user's own `rustc`, so it has no dependencies and keeps to Rust 1.75.

mod choice;
mod data;
mod format;
mod install;
mod lacking;
mod libraries;
mod prebuild;
mod programs;
mod relay;
mod settings;
mod system;
mod test;
mod toolchain;
mod workspace;

use std::env;

use system::{Result, cargo, status_of};
use workspace::Workspace;

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    let status = run(&args[0], &args[1..]).unwrap_or_else(|error| {
        eprintln!("{}", error.message.trim_end());
        error.status
    });
    std::process::exit(status);
}

fn run(step: &str, args: &[String]) -> Result<i32> {
    match step {
        "install" => return install::install(),
        // Cargo starts these two during a test step.
        "runner" => return programs::run_program(args),
        "rustdoc" => return programs::run_rustdoc(args),
        _ => toolchain::use_chosen(),
    }
    env::set_var("CARGO_NET_OFFLINE", "true");
    match step {
        "test" => test::test(args),
        "format" => format::format(args),
        "own-test" => test::own_test(&args[0]),
        "run" => Err(system::replace_with(cargo(&["run", "--quiet", "--"]).args(args))),
        "snippet" => status_of(&mut cargo(&["run", "--quiet", "--example", "tenon_snippet"])),
        _ => in_members(step, &Workspace::open()?),
    }
}

fn in_members(step: &str, workspace: &Workspace) -> Result<i32> {
    let has_library = workspace.targets().any(|target| target.flags == ["--lib"]);
    let (command, args): (_, &[&str]) = match step {
        "build" => ("test", &["--no-run"]),
        "load" => ("build", &[]),
        // Cargo refuses --lib where there is no library.
        "examples" if has_library => ("test", &["--bins", "--lib", "tenon_examples::"]),
        "examples" => ("test", &["--bins", "tenon_examples::"]),
        "lint" if system::capture(&mut cargo(&["clippy", "--version"])).is_ok() => {
            ("clippy", &["--all-targets", "--", "-D", "warnings"])
        }
        "lint" => ("check", &["--all-targets"]),
        _ => return Err(format!("There is no step {step}.").into()),
    };
    status_of(workspace.cargo(command).arg("--quiet").args(args))
}
