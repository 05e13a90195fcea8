//! A framework's manifest.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Catalog, Feature, Manifest};
use crate::spec::ArtifactMode;

/// Lists by the condition under which each applies, such as `always`, `production` or `anthropic`.
pub(crate) type Conditional = IndexMap<String, Vec<String>>;

/// What a framework or a shared part adds to a project, besides its files.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recipe {
    /// Folders under `shared/`, whose files lie beneath the framework's own.
    pub parts: Conditional,
    pub dependencies: Conditional,
    pub dev_dependencies: Conditional,
    /// The Python versions that the project runs on.
    pub python: Option<String>,
    /// Variables that the project sets before it imports anything, to turn telemetry off.
    pub environment: BTreeMap<String, String>,
}

/// A row of the capability matrix.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "FrameworkInfo")]
pub struct Framework {
    /// The name of its folder.
    #[serde(default)]
    pub id: String,
    pub name: String,
    pub description: String,
    /// Phrases in a prompt that ask for it.
    #[serde(default)]
    pub keywords: Vec<String>,
    /// The first is the default.
    pub modes: Vec<ArtifactMode>,
    /// Those that the manifest lists, then all that speak one of its `protocols`. The first is the default.
    #[serde(default)]
    pub providers: Vec<String>,
    /// The protocols that it has a snippet for.
    #[serde(default)]
    pub protocols: Vec<String>,
    /// Every tool, unless the manifest has a list.
    #[serde(default = "every_tool")]
    pub tools: Vec<String>,
    #[serde(default)]
    pub features: Vec<Feature>,
    /// What single modes lack.
    #[serde(default)]
    pub limits: Vec<ModeLimits>,
    /// The most agents that one project can have, if the framework has such a limit.
    pub max_agents: Option<u32>,
    #[serde(default = "last", skip_serializing)]
    #[schemars(skip)]
    #[ts(skip)]
    pub(crate) order: u32,
    #[serde(default, skip_serializing, rename = "project")]
    #[schemars(skip)]
    #[ts(skip)]
    pub(crate) recipe: Recipe,
}

fn every_tool() -> Vec<String> {
    vec!["*".into()]
}

fn last() -> u32 {
    u32::MAX
}

/// What a framework has in its other modes, but not in this one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct ModeLimits {
    pub mode: ArtifactMode,
    #[serde(default)]
    pub without_features: Vec<Feature>,
    #[serde(default)]
    pub without_tools: Vec<String>,
    /// Names in braces that the framework itself replaces in an agent's or a task's text.
    #[serde(default)]
    pub replaces: Vec<String>,
}

impl Framework {
    pub fn has_feature(&self, mode: ArtifactMode, feature: Feature) -> bool {
        let lacks = |limits: &ModeLimits| limits.mode == mode && limits.without_features.contains(&feature);
        self.features.contains(&feature) && !self.limits.iter().any(lacks)
    }

    pub fn has_tool(&self, mode: ArtifactMode, tool: &str) -> bool {
        let lacks =
            |limits: &ModeLimits| limits.mode == mode && limits.without_tools.iter().any(|t| t == tool);
        self.tools.iter().any(|id| id == tool) && !self.limits.iter().any(lacks)
    }

    pub fn has_provider(&self, provider: &str) -> bool {
        self.providers.iter().any(|id| id == provider)
    }
}

impl Manifest for Framework {
    const GROUP: &'static str = "frameworks";

    fn complete(&mut self, id: &str, catalog: &Catalog) -> Result<(), String> {
        self.id = id.into();
        if self.modes.is_empty() || (self.providers.is_empty() && self.protocols.is_empty()) {
            return Err(
                "Its `modes`, and its `providers` or `protocols`, must each list at least one.".into()
            );
        }
        // A broken provider or tool is reported by its own name, and does not take the framework with it.
        self.providers.retain(|provider| catalog.broken_folder("providers", provider).is_none());
        let known = |id: &String| catalog.providers.iter().any(|provider| provider.id == *id);
        if let Some(unknown) = self.providers.iter().find(|id| !known(id)) {
            return Err(format!("It lists the provider {unknown:?}, which does not exist."));
        }
        let speakers = catalog.providers.iter().filter_map(|provider| {
            let rank = self.protocols.iter().position(|protocol| *protocol == provider.protocol)?;
            Some((provider.id != provider.protocol, rank, provider.id.clone()))
        });
        let speakers = speakers.sorted().map(|(.., id)| id);
        self.providers = self.providers.iter().cloned().chain(speakers).unique().collect();
        if self.providers.is_empty() {
            return Err("Each of its providers is broken.".into());
        }
        if self.tools == every_tool() {
            self.tools = catalog.tools.iter().map(|tool| tool.id.clone()).collect();
        }
        self.tools.retain(|tool| catalog.tool(tool).is_some());
        let exists =
            |part: &&String| catalog.templates.files().contains_key(&*format!("shared/{part}/manifest.toml"));
        match self.recipe.parts.values().flatten().find(|part| !exists(part)) {
            Some(part) => Err(format!("It uses the part {part:?}, which is not under shared/.")),
            None => Ok(()),
        }
    }
}
