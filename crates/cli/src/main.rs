//! The `tenon` command: a thin adapter over the engine.

mod commands;
mod github;
mod mcp;
mod options;
mod output;
mod progress;
mod questions;
mod serve;
mod signals;
mod wizard;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tenon_engine::{Engine, Result};

use crate::commands::{adapters, execution, library, models, planning, runs, verify};
use crate::output::Output;

/// Turns a description into a software project, and shows the evidence that it works.
#[derive(Parser)]
#[command(name = "tenon", version)]
struct Cli {
    /// Print one JSON value on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Runs(Box<runs::Command>),
    #[command(flatten)]
    Planning(planning::Command),
    #[command(flatten)]
    Verify(verify::Command),
    #[command(flatten)]
    Library(library::Command),
    #[command(flatten)]
    Execution(execution::Command),
    #[command(flatten)]
    Models(models::Command),
    #[command(flatten)]
    Adapters(adapters::Command),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let out = Output { json: cli.json };
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let outcome = runtime.map_err(tenon_engine::Error::internal).and_then(|runtime| {
        let outcome = runtime.block_on(run(cli.command, out));
        // A thread that still waits on standard input must not keep the process alive.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| out.error(&error))
}

async fn run(command: Command, out: Output) -> Result<ExitCode> {
    let engine = &Engine::for_user()?;
    match command {
        Command::Runs(command) => runs::run(*command, engine, out).await,
        Command::Planning(command) => planning::run(command, engine, out).await,
        Command::Verify(command) => verify::run(command, engine, out).await,
        Command::Library(command) => library::run(command, engine, out).await,
        Command::Execution(command) => execution::run(command, engine, out).await,
        Command::Models(command) => models::run(command, engine, out).await,
        Command::Adapters(command) => adapters::run(command, engine, out).await,
    }
}
