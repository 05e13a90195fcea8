//! Starts one test program, or rustdoc, on Cargo's behalf, and adds its results to the report.

use std::env;
use std::fs::File;
use std::io::{BufRead as _, BufReader, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::data::Value;
use crate::system::{
    self, Result, below, capture, code, here, read, relative, replace_with, variable, write,
};
use crate::workspace::real;

/// Variables from the test step: its working folder, the project's own runner, and the name of Cargo's for ours.
pub const FOLDER: &str = "TENON_TESTED_FOLDER";
pub const OWN_RUNNER: &str = "TENON_OWN_RUNNER";
pub const RUNNER_VARIABLE: &str = "TENON_RUNNER_VARIABLE";

/// Files in the scratch folder: what a stage allows to run, and the target that failed last.
pub const ALLOWED: &str = "allowed-tests";
pub const LAST_FAILED: &str = "last-failed";

pub const REPORT: &str = "tenon.libtest";

/// The harness writes JSON only if this is set. Naming no real crate leaves the compiler a stable one.
const UNSTABLE: (&str, &str) = ("RUSTC_BOOTSTRAP", "tenon_reports_only");
const JSON: [&str; 2] = ["-Zunstable-options", "--format=json"];

pub fn fails_fast() -> bool {
    env::var_os("TENON_FAIL_FAST").is_some()
}

pub fn report() -> Result<File> {
    Ok(File::options().append(true).create(true).open(below("TENON_OUT", REPORT))?)
}

pub fn run_program(args: &[String]) -> Result<i32> {
    let words: Vec<_> = variable(OWN_RUNNER).lines().map(String::from).chain(args.iter().cloned()).collect();
    let mut command = unintercepted(&words[0]);
    command.args(&words[1..]);
    let Some(source) = source_of(Path::new(&args[0])).filter(|_| !has_own_format(args)) else {
        return Err(replace_with(&mut command));
    };
    let path = relative(&source, Path::new(&variable(FOLDER)));
    let allowed = read(below("TENON_SCRATCH", ALLOWED));
    let names: Vec<_> =
        allowed.lines().filter_map(|line| line.strip_prefix(&path)?.strip_prefix("::")).collect();
    let is_whole = allowed.is_empty() || allowed.lines().any(|line| line == path);
    if !is_whole && names.is_empty() {
        return Ok(0);
    }

    let mut report = report()?;
    writeln!(report, "\n     Running {path} ({})", args[0])?;
    let status = if has_harness(&source) {
        command.envs([UNSTABLE]).args(JSON);
        if !is_whole {
            command.arg("--exact").args(names);
        }
        if fails_fast()
            && capture(Command::new(&args[0]).arg("--help")).is_ok_and(|help| help.contains("--fail-fast"))
        {
            command.arg("--fail-fast");
        }
        system::status_of(command.stdout(report.try_clone()?).stderr(report))?
    } else {
        run_as_one_test(&mut command, report)?
    };
    if status != 0 {
        write(below("TENON_SCRATCH", LAST_FAILED), &path)?;
    }
    Ok(status)
}

/// A harness of the project's own says only whether all went well.
fn run_as_one_test(command: &mut Command, mut report: File) -> Result<i32> {
    writeln!(report, r#"{{ "type": "test", "event": "started", "name": "main" }}"#)?;
    let log = below("TENON_SCRATCH", "harness.log");
    let file = File::create(&log)?;
    let status = system::status_of(command.stdout(file.try_clone()?).stderr(file))?;
    let (event, printed) = (if status == 0 { "ok" } else { "failed" }, json_string(&read(log)));
    writeln!(report, r#"{{ "type": "test", "event": "{event}", "name": "main", "stdout": {printed} }}"#)?;
    Ok(status)
}

pub fn run_rustdoc(args: &[String]) -> Result<i32> {
    let mut command = unintercepted("rustdoc");
    let mut rest = args.iter();
    while let Some(arg) = rest.next() {
        // Starting every example through the driver would only be slower.
        let is_ours = |tool: &String| tool == "tenon-runner" && variable(OWN_RUNNER).is_empty();
        if arg.ends_with("runtool") && rest.clone().next().is_some_and(is_ours) {
            rest.next();
        } else {
            command.arg(arg);
        }
    }
    if !args.iter().any(|arg| arg == "--test") || has_own_format(args) {
        return Err(replace_with(&mut command));
    }
    let allowed = read(below("TENON_SCRATCH", ALLOWED));
    if !allowed.is_empty() && !allowed.lines().any(|folder| folder == variable("CARGO_MANIFEST_DIR")) {
        return Ok(0);
    }

    let mut report = report()?;
    writeln!(report, "\n   Doc-tests {}", variable("CARGO_PKG_NAME"))?;
    command.envs([UNSTABLE]).args(JSON.map(|flag| format!("--test-args={flag}")));
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    for line in child.stdout.take().into_iter().flat_map(|pipe| BufReader::new(pipe).split(b'\n')) {
        writeln!(report, "{}", from_tested_folder(&String::from_utf8_lossy(&line?)))?;
    }
    Ok(code(child.wait()?))
}

/// rustdoc names a test by its file's path from the workspace's root, which may lie above the folder being tested.
fn from_tested_folder(line: &str) -> String {
    let event = Value::from_json(line);
    let Some((path, _)) = event["name"].text().and_then(|name| name.split_once(" - ")) else {
        return line.into();
    };
    line.replacen(path, &relative(&real(&here().join(path)), Path::new(&variable(FOLDER))), 1)
}

/// A Cargo that a test starts must not add to the report.
fn unintercepted(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_remove("RUSTDOC");
    if let Some(name) = env::var_os(RUNNER_VARIABLE) {
        command.env_remove(name).env_remove(RUNNER_VARIABLE);
    }
    command
}

/// Whoever started it reads what it prints.
fn has_own_format(args: &[String]) -> bool {
    env::var_os("NEXTEST").is_some() || args.iter().any(|arg| arg == "--list" || arg.starts_with("--format"))
}

/// The first source file of a test program, which the compiler names first among those that it read.
fn source_of(program: &Path) -> Option<PathBuf> {
    // A program that `cargo run` starts has no hash in its name.
    let (_, hash) = program.file_name()?.to_str()?.rsplit_once('-')?;
    let rules = read(program.with_extension("d")).replace("\\ ", "\0");
    let first =
        rules.split_once(": ").filter(|_| hash.len() == 16)?.1.split_whitespace().next()?.replace('\0', " ");
    // The path starts from the workspace's root.
    let package = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let found = package.ancestors().map(|folder| folder.join(&first)).find(|path| path.is_file());
    found.map(|path| real(&path))
}

fn has_harness(source: &Path) -> bool {
    let package = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let manifest = Value::from_toml_file(&package.join("Cargo.toml"));
    let is_source = |path: &str| real(&package.join(path)) == source;
    let library = &manifest["lib"];
    if library["harness"].is_false() && is_source(library["path"].text().unwrap_or("src/lib.rs")) {
        return false;
    }
    let kinds = [("bin", "src/bin"), ("test", "tests"), ("example", "examples"), ("bench", "benches")];
    !kinds.into_iter().any(|(kind, folder)| {
        manifest[kind].items().iter().filter(|target| target["harness"].is_false()).any(|target| {
            let name = target["name"].text().unwrap_or_default();
            let is_main =
                kind == "bin" && target["name"] == manifest["package"]["name"] && is_source("src/main.rs");
            let is_usual =
                is_source(&format!("{folder}/{name}.rs")) || is_source(&format!("{folder}/{name}/main.rs"));
            target["path"].text().map_or(is_usual || is_main, is_source)
        })
    })
}

fn json_string(text: &str) -> String {
    let escape =
        |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.into() };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
