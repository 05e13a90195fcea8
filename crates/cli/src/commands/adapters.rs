//! The commands that plug Tenon into other tools: `serve`, `mcp` and `completions`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory as _, Subcommand};
use clap_complete::Shell;
use tenon_engine::{Engine, Result};

use super::run_options::ModelOptions;
use crate::output::Output;
use crate::{Cli, mcp, serve};

#[derive(Subcommand)]
pub enum Command {
    /// Serve the HTTP API, and the UI for a browser, on 127.0.0.1
    #[command(after_help = "Examples:\n  tenon serve --port 0\n  tenon serve --openapi > openapi.json")]
    Serve(serve::Options),
    /// Serve Tenon's tools to an MCP client, on standard input and output
    ///
    /// The options apply to every call. No tool can change them.
    #[command(
        after_help = "Example:\n  tenon mcp --root ~/work --model ollama/qwen3-coder:30b --max-minutes 20"
    )]
    Mcp {
        /// Let tools use only this folder (repeatable) [default: the client's roots, else the working folder,
        /// unless that is the home folder or above it]
        #[arg(long = "root", value_name = "DIR")]
        roots: Vec<PathBuf>,
        #[command(flatten)]
        means: ModelOptions,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  tenon completions bash > ~/.local/share/bash-completion/completions/tenon"
    )]
    Completions { shell: Shell },
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<ExitCode> {
    match command {
        Command::Serve(options) => serve::run(options, engine, out).await,
        Command::Mcp { roots, means } => mcp::run(&roots, means.into(), engine).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tenon", &mut script);
            out.result(&String::from_utf8_lossy(&script), ToString::to_string);
            Ok(ExitCode::SUCCESS)
        }
    }
}
