//! The spec of an agent project: text -> [`RawSpec`] -> [`Spec`].

pub(crate) mod load;
pub(crate) mod names;
mod normalise;
mod placeholders;
mod schema;
mod types;
mod write;

use std::collections::HashSet;
use std::ops::Deref;

use serde::Serialize;
use serde_json::Value;

pub use load::{RawSpec, load};
pub(crate) use normalise::is_stub_note;
pub use normalise::{Normalised, Repair, normalise};
pub use placeholders::{Piece, placeholders};
pub use schema::schema;
pub use types::{
    AgentSpec, ArtifactMode, InputSpec, LlmSpec, ProjectSpec, Repeat, RuntimeSpec, TaskSpec, Tier, ToolSpec,
    When,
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

    /// The tasks that run again when `task` repeats, in order: those on a path from `repeat.from` to it.
    pub fn loop_body<'a>(&'a self, task: &'a TaskSpec) -> Vec<&'a TaskSpec> {
        let Some(repeat) = &task.repeat else { return Vec::new() };
        let mut after = HashSet::from([repeat.from.as_str()]);
        for other in &self.tasks {
            if other.depends_on.iter().any(|id| after.contains(id.as_str())) {
                after.insert(&other.id);
            }
        }
        let (mut before, mut body) = (HashSet::from([task.id.as_str()]), Vec::new());
        for other in self.tasks.iter().rev().filter(|other| after.contains(other.id.as_str())) {
            if before.contains(other.id.as_str()) {
                before.extend(other.depends_on.iter().map(String::as_str));
                body.push(other);
            }
        }
        body.reverse();
        body
    }
}

impl Deref for Spec {
    type Target = ProjectSpec;

    fn deref(&self) -> &ProjectSpec {
        &self.fields
    }
}
