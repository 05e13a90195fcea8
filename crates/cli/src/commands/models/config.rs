//! `tenon config`.

use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::Value;
use tenon_engine::models::{ChangeSettings, Settings};
use tenon_engine::{Engine, Error, LocalPath, Result};

use crate::output::Output;

#[derive(Subcommand)]
pub enum Action {
    /// Print every setting (the default)
    #[command(alias = "show")]
    List,
    /// Print one setting
    Get { name: String },
    /// Change a setting, such as model, roles.writer, budget.usd or connections.ollama.context
    Set {
        name: String,
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
    /// Return a setting to its default
    Unset { name: String },
    /// Add a named connection, or change one
    Add {
        name: String,
        #[command(flatten)]
        fields: Box<Fields>,
    },
    /// Remove a connection and its stored key, or reset a built-in one
    Remove { name: String },
}

/// Named as in `connections.NAME.FIELD`.
#[derive(Args, Serialize)]
pub struct Fields {
    /// compatible (the default), openai, anthropic, gemini, watsonx or ollama
    #[arg(long)]
    api: Option<String>,
    /// The server's base URL
    #[arg(long, alias = "base-url", required_unless_present = "api")]
    url: Option<String>,
    /// The environment variable that may hold the key [default: TENON_<NAME>_API_KEY]
    #[arg(long, value_name = "VARIABLE")]
    key_variable: Option<String>,
    /// The models' context
    #[arg(long, value_name = "TOKENS")]
    context: Option<String>,
    /// A watsonx region, such as eu-de
    #[arg(long)]
    region: Option<String>,
    /// A watsonx project
    #[arg(long, value_name = "ID")]
    project: Option<String>,
    /// A watsonx deployment space
    #[arg(long, value_name = "ID")]
    space: Option<String>,
    /// Where a watsonx key is exchanged for a token
    #[arg(long, value_name = "URL")]
    token_url: Option<String>,
}

pub async fn run(action: Option<Action>, engine: &Engine, out: Output) -> Result<()> {
    let change = |changes: Vec<(String, Value)>| {
        engine.set_settings(ChangeSettings { changes: changes.into_iter().collect() })
    };
    let (settings, shown) = match action.unwrap_or(Action::List) {
        Action::List => (engine.settings().await?, String::new()),
        Action::Get { name } => {
            out.result(&engine.settings().await?.entry(&name)?, plain);
            return Ok(());
        }
        Action::Set { name, value } if name == "export_folder" && !value.is_empty() => {
            (engine.set_export_folder(Some(LocalPath::new(value))).await?, name)
        }
        Action::Set { name, value } => (change(vec![(name.clone(), value.into())]).await?, name),
        Action::Unset { name } => (change(vec![(name.clone(), Value::Null)]).await?, name),
        Action::Add { name, fields } => {
            let connection = format!("connections.{name}");
            let fields: serde_json::Map<_, _> =
                serde_json::from_value(serde_json::json!(fields)).map_err(Error::internal)?;
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            (
                change(given.map(|(field, value)| (format!("{connection}.{field}"), value)).collect())
                    .await?,
                connection,
            )
        }
        Action::Remove { name } => {
            let connection = format!("connections.{name}");
            (change(vec![(connection.clone(), Value::Null)]).await?, connection)
        }
    };
    out.result(&settings, |settings| describe(settings, &shown));
    Ok(())
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The settings at or under `within`; all of them if that is empty.
fn describe(settings: &Settings, within: &str) -> String {
    let wanted = |name: &str| within.is_empty() || name == within || name.starts_with(&format!("{within}."));
    let line = |(name, value): (String, Value)| match value {
        _ if !wanted(&name) => None,
        Value::Null if name.starts_with("connections.") => None,
        Value::Null => Some(format!("{name} is not set")),
        value => Some(format!("{name} = {}", plain(&value))),
    };
    let lines: Vec<_> = settings.entries().into_iter().filter_map(line).collect();
    if lines.is_empty() { format!("{within} is not set") } else { lines.join("\n") }
}
