//! The app's settings. Keys are never among them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Budget, ExplicitLimits};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[non_exhaustive]
pub struct Settings {
    /// The default model, as `CONNECTION/MODEL`.
    pub model: Option<String>,
    /// Another model for some roles.
    pub roles: BTreeMap<String, String>,
    /// The user's own connections, and changes to the built-in ones.
    pub connections: BTreeMap<String, ConnectionSettings>,
    pub budget: Budget,
    #[serde(skip)]
    pub(crate) chosen: ExplicitLimits,
    pub sandbox: SandboxChoice,
    /// The Docker network for the steps that may use one.
    pub docker_network: String,
    pub export_folder: Option<String>,
    pub export_format: ExportFormat,
    /// The command that opens a folder in the user's editor.
    pub editor: Option<String>,
    pub theme: Theme,
    /// The settings without the changes of remote callers, if there are any.
    #[serde(skip)]
    pub(super) users: Option<Box<Settings>>,
}

impl Settings {
    pub(super) fn as_user_left(&self) -> &Self {
        self.users.as_deref().unwrap_or(self)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: None,
            roles: BTreeMap::new(),
            connections: BTreeMap::new(),
            budget: Budget::default(),
            chosen: ExplicitLimits::default(),
            sandbox: SandboxChoice::Auto,
            docker_network: "bridge".into(),
            export_folder: None,
            export_format: ExportFormat::Folder,
            editor: None,
            theme: Theme::System,
            users: None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[non_exhaustive]
pub struct ConnectionSettings {
    /// The name of a built-in connection whose API this one speaks; `compatible` unless set.
    pub api: Option<String>,
    pub url: Option<String>,
    /// The environment variable that may hold its key.
    pub key_variable: Option<String>,
    /// The context in tokens: what Ollama is asked for, or what another server is known to have.
    pub context: Option<u32>,
    /// Whether its models are given tools, whatever the server says. With `true`, Ollama's must use them.
    pub tools: Option<bool>,
    /// Whether its models take images, whatever the server or the price table says.
    pub vision: Option<bool>,
    /// How its models are worked with, in place of the guess from their names and sizes.
    pub profile: Option<super::ProfileName>,
    /// The longest silence to wait out.
    pub timeout_seconds: Option<u32>,
    /// A watsonx region, such as `eu-de`, in place of a URL.
    pub region: Option<String>,
    /// The watsonx project that pays for calls.
    pub project: Option<String>,
    /// Or the watsonx deployment space.
    pub space: Option<String>,
    /// Where a watsonx key is exchanged for a token.
    pub token_url: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum SandboxChoice {
    /// The best one that works here.
    #[default]
    Auto,
    Docker,
    /// The operating system's own.
    Native,
    /// No isolation.
    None,
}

impl FromStr for SandboxChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        serde_json::from_value(text.into()).map_err(|_| "use auto, docker, native or none".into())
    }
}

impl fmt::Display for SandboxChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Folder,
    Zip,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    System,
    Light,
    Dark,
}
