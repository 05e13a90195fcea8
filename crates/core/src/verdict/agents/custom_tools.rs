//! The tools whose functions the templates leave to be written, and how far that has come.

use super::statements::{Function, is_same_module, statements};
use crate::catalog::Catalog;
use crate::spec::{self, Spec, ToolSpec};
use crate::{Files, ProjectPath};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CustomTool {
    pub id: String,
    /// The name of the function that does its work.
    pub function: String,
    /// The file that defines that function, and its definition.
    pub code: Option<(ProjectPath, String)>,
    pub state: ToolState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolState {
    /// No file defines its function.
    Absent,
    Stub,
    /// Its function cannot be called with the arguments that the spec gives the tool.
    Mismatched,
    Written,
}

impl CustomTool {
    /// The spec's custom tools, as `files` have them.
    pub fn all(spec: &Spec, catalog: &Catalog, files: &Files) -> Vec<Self> {
        let custom = |tool: &ToolSpec| {
            let template = catalog.tool(&tool.template).filter(|template| template.unmet)?;
            Some(Self::find(tool, template.function_of(&tool.id), files))
        };
        spec.tools.iter().filter_map(custom).collect()
    }

    fn find(tool: &ToolSpec, function: String, files: &Files) -> Self {
        let modules = files.texts().filter(|(path, text)| {
            path.extension() == Some("py") && path.inside("tests").is_none() && text.contains(&function)
        });
        let definitions = modules.filter_map(|(path, text)| {
            let all = statements(crate::text::without_bom(text))?;
            let last = all.iter().rfind(|it| it.function().is_some_and(|it| it.name == function))?;
            Some((state_of(last.function()?, tool), (path.clone(), last.text.to_owned())))
        });
        let (state, code) = definitions.min_by_key(|(state, _)| *state as u8).unzip();
        Self { id: tool.id.clone(), function, code, state: state.unwrap_or(ToolState::Absent) }
    }

    pub fn path(&self) -> Option<&ProjectPath> {
        self.code.as_ref().map(|(path, _)| path)
    }

    /// Whether its function is that of `other`, but for comments and layout.
    pub fn has_code_of(&self, other: &Self) -> bool {
        match (&self.code, &other.code) {
            (Some((_, own)), Some((_, other))) => own == other || is_same_module(own, other),
            (own, other) => own == other,
        }
    }

    /// Whether this line of a spec's `unmet` says that the tool is a stub.
    pub(crate) fn is_noted_in(&self, line: &str) -> bool {
        line == spec::stub_note(&self.id)
    }
}

fn state_of(function: &Function, tool: &ToolSpec) -> ToolState {
    let mut required = function.parameters.iter().filter(|(_, is_required)| *is_required);
    let fits = match &tool.parameters {
        // The arguments come by name.
        Some(schema) => {
            let given = schema.get("properties").and_then(|it| it.as_object()).cloned().unwrap_or_default();
            let is_taken = |name: &String| function.parameters.iter().any(|(own, _)| own == name);
            required.all(|(name, _)| given.contains_key(*name))
                && (function.takes_more || given.keys().all(is_taken))
        }
        // One comes, by position.
        None => required.count() <= 1 && (function.takes_more || !function.parameters.is_empty()),
    };
    match (function.is_stub, fits) {
        (true, _) => ToolState::Stub,
        (false, false) => ToolState::Mismatched,
        (false, true) => ToolState::Written,
    }
}
