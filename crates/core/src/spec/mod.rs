//! The spec of an agent project: text -> [`RawSpec`] -> [`Spec`].

pub(crate) mod json_schema;
pub(crate) mod load;
pub(crate) mod names;
mod normalise;
pub(crate) mod placeholders;
mod schema;
mod types;
mod write;

use std::ops::Deref;

use serde::Serialize;
use serde_json::Value;

pub use load::{RawSpec, load};
pub use normalise::{Normalised, Repair, normalise};
pub(crate) use normalise::{is_stub_note, stub_note};
pub use schema::schema;
pub use types::{
    AgentSpec, ArtifactMode, EvalSpec, ForEach, Guardrail, InputSpec, LlmSpec, ProjectSpec, Repeat,
    RuntimeSpec, TaskSpec, Tier, ToolSpec, When,
};

use crate::Result;
use crate::catalog::Catalog;

/// The `check` of every finding about a spec.
pub(crate) const CHECK: &str = "spec";

/// A spec that the normaliser has accepted, which is the only way to make one.
///
/// - Ids and input names are ASCII Python identifiers in snake case, and unique within their list.
/// - Every reference resolves, and `tasks` is in an order in which they can run.
/// - `when.task` is among the task's `depends_on`; `when.is` and `repeat.until` are declared choices.
/// - `for_each.task` is among them too, and `for_each.field` is a list in that task's typed answer.
/// - The catalog supports the framework with this mode, provider, these tools and options.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Spec {
    fields: ProjectSpec,
    #[serde(skip)]
    package: String,
}

/// Normalises a spec that arrived as a value, not as text.
pub fn from_value(value: Value, catalog: &Catalog) -> Result<Normalised> {
    normalise(&value.into(), catalog)
}

impl Spec {
    /// The name of the project's Python package.
    pub fn package(&self) -> &str {
        &self.package
    }

    /// The spec without the lines of `unmet` that have been seen to since.
    pub(crate) fn without_unmet(&self, is_met: impl Fn(&str) -> bool) -> Self {
        let mut spec = self.clone();
        spec.fields.unmet.retain(|line| !is_met(line));
        spec
    }

    /// Every field, in one order however the spec was saved.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("a spec has only string keys")
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.to_value())
    }

    /// The spec as a project keeps it, for people to edit: unused fields of list items are left out.
    pub fn to_yaml(&self) -> String {
        write::yaml(&write::without_unused(self.to_value()))
    }
}

impl Deref for Spec {
    type Target = ProjectSpec;

    fn deref(&self) -> &ProjectSpec {
        &self.fields
    }
}
