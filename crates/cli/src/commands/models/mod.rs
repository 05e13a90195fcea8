//! `tenon key`, `tenon config` and `tenon models`.

mod config;
mod key;
mod listing;
mod pull;

use std::process::ExitCode;

use clap::Subcommand;
use tenon_engine::{Engine, Result};

use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Store or delete a provider's key in the system's keyring
    #[command(subcommand)]
    #[command(after_help = "Example:\n  tenon key set anthropic")]
    Key(key::Action),
    /// Show or change settings and connections
    #[command(
        after_help = "Examples:\n  tenon config set model ollama/qwen3-coder:30b\n  tenon config set budget.usd 5"
    )]
    Config {
        #[command(subcommand)]
        action: Option<config::Action>,
    },
    /// Show which connections and models are usable, or download a model
    #[command(args_conflicts_with_subcommands = true)]
    #[command(after_help = "Examples:\n  tenon models\n  tenon models ollama")]
    Models {
        /// Ask this connection for its models, which also tests its key
        #[arg(value_name = "PROVIDER")]
        connection: Option<String>,
        /// Ask this server in place of the connection's own
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
        #[command(subcommand)]
        action: Option<ModelsAction>,
    },
}

#[derive(Subcommand)]
pub enum ModelsAction {
    /// Download a model with Ollama
    Pull {
        /// A name in Ollama's library [default: the best that fits this machine's memory]
        model: Option<String>,
    },
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<ExitCode> {
    match command {
        Command::Key(action) => key::run(action, engine, out).await?,
        Command::Config { action } => config::run(action, engine, out).await?,
        Command::Models { action: Some(ModelsAction::Pull { model }), .. } => {
            pull::run(model, engine, out).await?
        }
        Command::Models { connection: None, base_url: None, .. } => listing::overview(engine, out).await?,
        Command::Models { connection, base_url, .. } => {
            listing::of(connection.unwrap_or("compatible".into()), base_url, engine, out).await?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
