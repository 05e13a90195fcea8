//! `tenon key`.

use std::io::{self, IsTerminal as _, Read as _};

use clap::Subcommand;
use tenon_engine::models::{KeySource, Secret, SetKey, WhichConnection, decode_key};
use tenon_engine::{Code, Engine, Result};

use crate::output::Output;

#[derive(Subcommand)]
pub enum Action {
    /// Read a key without echo, or from a pipe, and store it
    Set {
        /// openai, anthropic, gemini, watsonx, compatible, or a connection of your own
        provider: String,
        /// The server that the key is for, if not the connection's own; it is sent to no other
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
        // Accepted here and refused later, since clap's own error would print the key.
        #[arg(hide = true)]
        misplaced: Vec<String>,
    },
    /// Delete a stored key
    Delete { provider: String },
}

pub async fn run(action: Action, engine: &Engine, out: Output) -> Result<()> {
    let (status, done) = match action {
        Action::Set { misplaced, .. } if !misplaced.is_empty() => {
            let message =
                "A key on the command line is seen by other programs and kept in the shell's history.";
            return Err(
                Code::KeyInArguments.error(message, "Leave it out and paste it when asked, or pipe it in.")
            );
        }
        Action::Set { provider, base_url, .. } => {
            let which = WhichConnection { connection: provider, base_url };
            engine.check_key_store(&which).await?;
            let WhichConnection { connection, base_url } = which;
            let status = engine.set_key(SetKey { key: read(&connection)?, connection, base_url }).await?;
            let url = status.url.clone().unwrap_or_default();
            let done = format!("Stored the key for {}, to be used at {url}.", status.name);
            (status, done)
        }
        Action::Delete { provider } => {
            let status = engine.delete_key(WhichConnection { connection: provider, base_url: None }).await?;
            let done = format!("The keyring now holds no key for {}.", status.name);
            (status, done)
        }
    };
    out.result(&status, |_| done);
    if status.key == Some(KeySource::Environment) {
        out.note(format_args!(
            "note: {} is set, and is used in place of any stored key.",
            status.key_variable
        ));
    }
    Ok(())
}

fn read(provider: &str) -> Result<Secret> {
    const MOST_BYTES: u64 = 64 * 1024;
    let unread = |cause| Code::UnreadableKey.error(format!("Cannot read the key: {cause}."), "Pipe it in.");
    if io::stdin().is_terminal() {
        let typed = rpassword::prompt_password(format!("Key for {provider} (not shown): "));
        return Ok(Secret::new(&typed.map_err(unread)?));
    }
    let mut bytes = Vec::new();
    io::stdin().take(MOST_BYTES).read_to_end(&mut bytes).map_err(unread)?;
    decode_key(&bytes)
}
