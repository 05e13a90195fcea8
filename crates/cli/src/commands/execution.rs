use std::fmt::Write as _;
use std::io::{self, IsTerminal as _, Write as _};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgGroup, Args, Subcommand, ValueEnum};
use tenon_engine::execution::{
    Channel, CommandResult, Console, Doctor, Exec, Executed, Grants, InstallStatus, LimitHit, Limits,
    Outcome, SandboxChoice, StartProgram, Task, TestReport,
};
use tenon_engine::runs::Notice;
use tenon_engine::{CancellationToken, Empty, Engine, LocalPath, Result};

use crate::output::{Output, json};
use crate::signals::told_to_end;

#[derive(Subcommand)]
pub enum Command {
    /// Run a command in the sandbox, on a copy of a folder
    #[command(
        after_help = "Examples:\n  tenon exec project -- python3 -m unittest\n  tenon exec project --step test"
    )]
    Exec(ExecArgs),
    /// Try a project, with live input and output
    #[command(after_help = "Example:\n  tenon run brief --net --env OPENAI_API_KEY -- \"tidal power\"")]
    Run(RunArgs),
    /// List sandboxes, toolchains and models, and how to get what is missing
    #[command(after_help = "Example:\n  tenon doctor --json")]
    Doctor,
    /// Gather a run's debug log and events, the doctor's findings and the version, to attach to a bug report
    #[command(after_help = "Example:\n  tenon bug-report -o report.md")]
    BugReport(super::bug_report::Options),
}

#[derive(Args)]
#[command(group = ArgGroup::new("task").required(true))]
pub struct ExecArgs {
    /// The folder, which is never changed
    dir: PathBuf,
    /// The program and its arguments
    #[arg(last = true, group = "task", value_name = "CMD")]
    argv: Vec<String>,
    /// Run a step of the language pack in place of a command
    #[arg(long, group = "task")]
    step: Option<Step>,
    /// Start the project as a server, and ask it for this path
    #[arg(long, group = "task", value_name = "PATH")]
    get: Option<String>,
    /// Run this code, in the project's language
    #[arg(long, group = "task", value_name = "CODE")]
    snippet: Option<String>,
    /// Do the actions in this JSON file: read, write, edit, list, search, run, snippet
    #[arg(long, group = "task", value_name = "FILE")]
    batch: Option<PathBuf>,
    /// Install the project's dependencies before the command
    #[arg(long)]
    install: bool,
    /// With --step test, stop at the first failure
    #[arg(long, requires = "step")]
    fail_fast: bool,
    /// The folder's language, if Tenon does not recognise it
    #[arg(long)]
    language: Option<String>,
    /// auto, docker, native or none
    #[arg(long)]
    sandbox: Option<SandboxChoice>,
    /// End the command after this long
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    timeout: Duration,
    /// The memory that all of its processes may hold
    #[arg(long, value_name = "MB", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(16..))]
    memory: u32,
    /// How many processes and threads it may have
    #[arg(long, value_name = "N", default_value_t = 512, value_parser = clap::value_parser!(u32).range(16..))]
    processes: u32,
    /// The largest file that it may write
    #[arg(long, value_name = "MB", default_value_t = 512, value_parser = clap::value_parser!(u32).range(1..))]
    file_size: u32,
    /// The space that its copy of the folder, its home and its temporary files may take together
    #[arg(long, value_name = "MB", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    disk: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Step {
    Install,
    Build,
    Lint,
    Test,
    /// Load the project as a library
    Load,
}

#[derive(Args)]
pub struct RunArgs {
    /// The project's id or name
    id: String,
    /// Let it use the network, and reach servers on this machine
    #[arg(long)]
    net: bool,
    /// Give it this variable or stored key; NAME=value sets one
    #[arg(long, value_name = "NAME")]
    env: Vec<String>,
    /// Open this port of it on 127.0.0.1, and give it as PORT
    #[arg(long, value_name = "N")]
    port: Vec<u16>,
    /// Let it read and change this folder
    #[arg(long, value_name = "PATH")]
    dir: Vec<PathBuf>,
    /// Start without the files that its earlier runs wrote, and keep none
    #[arg(long)]
    fresh: bool,
    /// Run it outside the sandbox, where it can open windows
    #[arg(long, conflicts_with = "sandbox")]
    display: bool,
    /// auto, docker, native or none
    #[arg(long)]
    sandbox: Option<SandboxChoice>,
    /// The program's arguments
    #[arg(last = true)]
    args: Vec<String>,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("it must be a number above 0".into())
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<ExitCode> {
    let cancel = CancellationToken::new();
    let ran = match command {
        Command::Exec(args) => {
            with_progress(engine, out, &cancel, exec(args, engine, out, cancel.clone())).await
        }
        Command::Run(args) => {
            with_progress(engine, out, &cancel, program(args, engine, out, cancel.clone())).await
        }
        Command::BugReport(options) => super::bug_report::run(options, engine, out).await.map(|()| 0),
        Command::Doctor => {
            out.result(&engine.doctor(Empty {}).await?, describe_doctor);
            Ok(0)
        }
    };
    if cancel.is_cancelled() { Ok(ExitCode::from(130)) } else { ran.map(ExitCode::from) }
}

/// Shows downloads, and turns Ctrl-C into a cancel that `work` is left to finish.
async fn with_progress(
    engine: &Engine,
    out: Output,
    cancel: &CancellationToken,
    work: impl Future<Output = Result<u8>>,
) -> Result<u8> {
    let (mut notices, mut shown) = (engine.subscribe(), String::new());
    let interrupt = tokio::signal::ctrl_c();
    tokio::pin!(work, interrupt);
    loop {
        tokio::select! {
            biased;
            _ = &mut interrupt, if !cancel.is_cancelled() => cancel.cancel(),
            notice = notices.recv() => if let Ok(Notice::Download { name, status, done, total }) = notice {
                let share = total.and_then(|total| (done * 10).checked_div(total)).map(|tenths| format!(" {}%", tenths * 10));
                let line = format!("{name}: {status}{}", share.unwrap_or_default());
                if line != shown {
                    out.note(&line);
                    shown = line;
                }
            },
            ended = &mut work => return ended,
        }
    }
}

/// With `--json`, a program's output is in the result, so none is echoed.
fn console(out: Output, cancel: CancellationToken) -> Console {
    let echo = move |channel, bytes: &[u8]| {
        let written = match channel {
            _ if out.json => Ok(()),
            Channel::Stdout => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Channel::Stderr => io::stderr().write_all(bytes),
        };
        // The reader has gone, as with `| head`.
        if written.is_err() {
            cancel.cancel();
        }
    };
    let terminal =
        !out.json && io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal();
    Console { input: Box::pin(tokio::io::stdin()), echo: Box::new(echo), terminal }
}

async fn program(args: RunArgs, engine: &Engine, out: Output, cancel: CancellationToken) -> Result<u8> {
    let grants = Grants {
        net: Some(args.net),
        env: Some(args.env),
        ports: Some(args.port),
        display: Some(args.display),
    };
    let request = StartProgram {
        id: args.id,
        version: None,
        args: Some(args.args),
        grants: Some(grants),
        sandbox: args.sandbox,
        fresh: Some(args.fresh),
    };
    let program = engine
        .prepare_program(request, args.dir.into_iter().map(LocalPath::new).collect(), cancel.clone())
        .await?;
    program.started.notes.iter().for_each(|note| out.note(note));
    let (ending, stop) = (told_to_end(), cancel.clone());
    tokio::spawn(async move { ending.await.map(|()| stop.cancel()) });
    let ran = program.run(console(out, cancel)).await?;
    out.result(&ran, |_| String::new());
    Ok(status(&ran, out))
}

async fn exec(args: ExecArgs, engine: &Engine, out: Output, cancel: CancellationToken) -> Result<u8> {
    let step = args.step.map(|step| match step {
        Step::Install => Task::Install,
        Step::Build => Task::Build,
        Step::Lint => Task::Lint,
        Step::Test => Task::Test { fail_fast: args.fail_fast },
        Step::Load => Task::Smoke { path: None },
    });
    let task = step
        .or(args.get.map(|path| Task::Smoke { path: Some(path) }))
        .or(args.snippet.map(Task::Snippet))
        .or(args.batch.map(|file| Task::Batch(LocalPath::new(file))))
        .unwrap_or(Task::Command { argv: args.argv, install: args.install });
    let echoed = matches!(task, Task::Command { .. });
    let limits = Limits {
        time: Some(args.timeout),
        memory: u64::from(args.memory) * Limits::MB,
        processes: args.processes.into(),
        file_size: u64::from(args.file_size) * Limits::MB,
        disk: u64::from(args.disk) * Limits::MB,
        ..Limits::default()
    };
    let request = Exec {
        folder: LocalPath::new(args.dir),
        task,
        language: args.language,
        sandbox: args.sandbox,
        limits,
    };
    let done = engine.exec(request, console(out, cancel.clone()), cancel).await?;

    if done.sandbox == "none" {
        out.note("note: this ran without isolation.");
    } else if args.sandbox != Some(SandboxChoice::Native) && io::stderr().is_terminal() {
        out.note(format_args!("sandbox: {}", done.sandbox));
    }
    if let Some(installed) = &done.install {
        installed.notes.iter().for_each(|note| out.note(note));
        if !installed.ok() {
            out.note(format_args!("error: The dependencies could not be installed.\n{}", installed.output));
        } else if !installed.added.is_empty() {
            out.note(format_args!("packages: {}", installed.added.join(", ")));
        }
    }
    out.result(&done, |done| if echoed { String::new() } else { describe(done) });
    let passed = done.report.as_ref().is_none_or(TestReport::passed)
        && done.smoke.as_ref().is_none_or(|smoke| smoke.passed)
        && done.batch.as_ref().is_none_or(|batch| batch.ok);
    Ok(match (done.install.map(|installed| installed.status), &done.command) {
        (Some(InstallStatus::Unreachable), _) => 3,
        (Some(InstallStatus::Failed), _) => 1,
        (_, Some(ran)) => status(ran, out),
        (_, None) => u8::from(!passed),
    })
}

/// The command's own status, or the one that `timeout` or a kill would give.
fn status(ran: &CommandResult, out: Output) -> u8 {
    if let Some(limit) = ran.limit {
        out.note(format_args!("The command passed its {limit} limit."));
    }
    let ended = if ran.limit == Some(LimitHit::Time) { 124 } else { 137 };
    ran.status.map_or(ended, |status| u8::try_from(status).unwrap_or(1))
}

fn describe(done: &Executed) -> String {
    let report = done.report.as_ref().map(|report| {
        let counts = [
            (Outcome::Passed, "passed"),
            (Outcome::Failed, "failed"),
            (Outcome::Skipped, "skipped"),
            (Outcome::ExpectedFailure, "expected to fail"),
        ];
        let mut text = if report.passed() { String::new() } else { format!("{}\n\n", report.output) };
        for test in report.tests.iter().filter(|test| test.outcome == Outcome::Failed) {
            let place = test.path.as_ref().zip(test.line).map(|(path, line)| format!(" ({path}:{line})"));
            let _ = writeln!(
                text,
                "failed: {}{}\n{}\n",
                test.name,
                place.unwrap_or_default(),
                test.message.as_deref().unwrap_or_default()
            );
        }
        let counts = counts.map(|(outcome, word)| format!("{} {word}", report.count(outcome)));
        format!("{text}{}: {}", json(&report.status).trim_matches('"').replace('_', " "), counts.join(", "))
    });
    let smoke =
        done.smoke.as_ref().map(|smoke| format!("{}\n{}", smoke.output, smoke.detail).trim().to_owned());
    let command = done.command.as_ref().map(|ran| format!("{}{}", ran.stdout, ran.stderr));
    report.or(smoke).or(command).or(done.batch.as_ref().map(|batch| batch.output.clone())).unwrap_or_default()
}

pub(super) fn describe_doctor(doctor: &Doctor) -> String {
    let row = |ok: bool, name: &str, detail: &str, fix: &Option<String>| {
        let fix = fix.as_ref().map(|fix| format!("\n{:24}{fix}", "")).unwrap_or_default();
        format!("  {:<8} {name:<12} {detail}{fix}\n", if ok { "ok" } else { "missing" })
    };
    let mut text = String::from("Sandboxes\n");
    for sandbox in &doctor.sandboxes {
        let enforced = Some(format!("Enforces: {}.", sandbox.guarantees.join(", ")));
        text += &row(sandbox.usable, &sandbox.name, &sandbox.detail, &sandbox.fix.clone().or(enforced));
    }
    text += "\nToolchains (Docker needs none of these)\n";
    text.extend(
        doctor.toolchains.iter().map(|found| row(found.usable, &found.name, &found.detail, &found.fix)),
    );
    text += "\nModels\n";
    text.extend(doctor.models.iter().map(|found| row(found.ok, &found.subject, &found.detail, &found.hint)));
    if !doctor.templates.is_empty() {
        text += "\nTemplate folders that cannot be used\n";
        text.extend(
            doctor.templates.iter().map(|broken| format!("  {}: {}\n", broken.folder, broken.reason)),
        );
    }
    format!("{text}\nData:  {}\nCache: {}", doctor.data, doctor.cache)
}
