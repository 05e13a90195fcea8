//! The library's commands.

mod browse;
mod change;
mod transfer;
mod upkeep;

use std::process::ExitCode;

use clap::Subcommand;
use tenon_engine::{Engine, Result};

use crate::output::Output;

pub use browse::describe;
pub use transfer::{check, deliver};

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Browse(browse::Command),
    #[command(flatten)]
    Transfer(transfer::Command),
    #[command(flatten)]
    Change(change::Command),
    #[command(flatten)]
    Upkeep(upkeep::Command),
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<ExitCode> {
    match command {
        Command::Browse(command) => browse::run(command, engine, out).await.map(|()| ExitCode::SUCCESS),
        Command::Transfer(command) => transfer::run(command, engine, out).await,
        Command::Change(command) => change::run(command, engine, out).await,
        Command::Upkeep(command) => upkeep::run(command, engine, out).await.map(|()| ExitCode::SUCCESS),
    }
}

/// The name that an enum's value has in JSON.
pub fn word(value: &impl serde::Serialize) -> String {
    crate::output::json(value).trim_matches('"').to_owned()
}

fn size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}
