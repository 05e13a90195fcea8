//! A model provider's manifest.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Catalog, Manifest, require_identifier};

/// A service whose models a generated project can call.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "AgentProvider")]
pub struct Provider {
    /// The name of its folder.
    #[serde(default)]
    pub id: String,
    pub name: String,
    /// Other names by which a spec may ask for it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Phrases in a prompt that ask for it.
    #[serde(default)]
    pub keywords: Vec<String>,
    pub default_model: String,
    /// How it is spoken to. A framework has a snippet for each protocol. With none given, its own id.
    #[serde(default)]
    pub protocol: String,
    pub address: Option<Address>,
    /// The environment variable that holds its key.
    pub key: Option<String>,
    /// Switches that its protocol's snippets read.
    #[serde(default)]
    pub settings: BTreeMap<String, Value>,
    /// The environment variables that a project reads, those of the key and the address among them.
    #[serde(default)]
    pub variables: Vec<Variable>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "ProviderAddress")]
pub struct Address {
    /// The environment variable that gives it.
    pub variable: String,
    /// With none, the variable must be set.
    pub default: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "ProjectVariable")]
pub struct Variable {
    pub name: String,
    pub description: String,
    /// Whether the project works with it unset.
    #[serde(default)]
    pub optional: bool,
}

impl Manifest for Provider {
    const GROUP: &'static str = "providers";

    fn complete(&mut self, id: &str, _: &Catalog) -> Result<(), String> {
        self.id = id.into();
        if self.protocol.is_empty() {
            self.protocol = id.into();
        }
        require_identifier("Its protocol", &self.protocol)?;
        let key = self.key.iter().map(|name| Variable {
            name: name.clone(),
            description: format!("Your {} key.", self.name),
            optional: false,
        });
        let address = self.address.iter().map(|Address { variable, default }| Variable {
            name: variable.clone(),
            description: match default {
                Some(default) => format!("An address to use in place of {default}."),
                None => format!("Your {} address.", self.name),
            },
            optional: default.is_some(),
        });
        let is_unlisted =
            |implied: &Variable| self.variables.iter().all(|listed| listed.name != implied.name);
        let unlisted: Vec<_> = key.chain(address).filter(is_unlisted).collect();
        self.variables.splice(0..0, unlisted);
        Ok(())
    }
}
