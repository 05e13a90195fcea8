//! Agent projects without a run: the catalog, detection, rendering and validation.

mod check;
mod render;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_core::language::Languages;
use tenon_core::planner::{self, Choices, Language};
use tenon_core::{Templates, spec};
use ts_rs::TS;

use crate::threads::blocking;
use crate::{Empty, Engine, Kind, Result};

pub use self::{check::*, render::*};
pub use tenon_core::catalog::{Catalog, Framework};
pub use tenon_core::planner::{About as ClueSubject, Detection};
pub use tenon_core::spec::{ProjectSpec, Repair};

/// A prompt, and whatever the user chose outright.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Detect {
    pub prompt: String,
    pub kind: Option<Kind>,
    pub framework: Option<String>,
    pub language: Option<String>,
    pub tools: Option<Vec<String>>,
}

impl Engine {
    /// The capability matrix: every framework, tool and provider, the user's own included.
    pub async fn catalog(&self, _: Empty) -> Result<Catalog> {
        Ok(self.load_catalog())
    }

    /// The JSON Schema of a spec.
    pub async fn spec_schema(&self, _: Empty) -> Result<Value> {
        Ok(spec::schema(&self.load_catalog()))
    }

    /// What a prompt asks for, and which of its words say so. Calls no model.
    pub async fn detect(&self, request: Detect) -> Result<Detection> {
        let Detect { prompt, kind, framework, language, tools } = request;
        let choices = Choices { kind, framework, language, tools };
        self.with_catalog(move |catalog| {
            planner::detect(&prompt, &choices, catalog, &languages(catalog.templates()))
        })
        .await
    }

    pub(crate) fn load_catalog(&self) -> Catalog {
        Catalog::load(&self.templates())
    }

    /// Works with the catalog, on a thread that may block.
    async fn with_catalog<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Catalog) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = self.clone();
        blocking(move || work(&engine.load_catalog())).await?
    }
}

/// The language packs, as the keyword planner needs them.
pub(crate) fn languages(templates: &Templates) -> Vec<Language> {
    let packs = Languages::load(templates);
    packs.iter().map(|pack| Language { id: pack.id.clone(), keywords: pack.keywords.clone() }).collect()
}
