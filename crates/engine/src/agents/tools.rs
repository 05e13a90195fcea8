//! The registry of what the Writer and the Debugger can do.
//!
//! A model with tool calls names these directly. One without writes them as text, which is read into the same values.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tenon_core::edits::{Block, read_reply};
use tenon_llm::{Tool, ToolCall};

#[derive(Debug, Deserialize)]
#[serde(tag = "tool", rename_all = "snake_case")]
pub(super) enum Action {
    Write { path: Option<String>, content: String, reason: Option<String> },
    Edit { path: Option<String>, old: String, new: String, reason: Option<String> },
    Read { path: String, from: Option<u32> },
    Search { pattern: String },
    Run { command: String },
    Test {},
    SetLibraries { libraries: Vec<String> },
    Appeal { test: String, reason: String },
}

/// Each tool's name, purpose and parameters. One with a `?` is optional; those with a `+` are the Debugger's.
const REGISTRY: &[(&str, &str, &[&str])] = &[
    ("write", "Write a whole file", &["+reason", "path", "content"]),
    ("edit", "Replace text that stands exactly once in a file", &["+reason", "path", "old", "new"]),
    ("read", "Read a file, from a line on", &["path", "?from"]),
    ("search", "Find lines in the project", &["pattern"]),
    ("run", "Run a shell command on a copy of the project, with no network", &["command"]),
    ("test", "Run the tests", &[]),
    ("+set_libraries", "Set the whole list of libraries to install", &["libraries"]),
    ("+appeal", "Ask a judge to correct a test that contradicts the request", &["test", "reason"]),
];

pub(super) fn offered(debugger: bool) -> Vec<Tool> {
    let visible =
        |name: &'static str| name.strip_prefix('+').map_or(Some(name), |name| debugger.then_some(name));
    let tool = |&(name, description, parameters): &(&'static str, &str, &[&'static str])| {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for parameter in parameters.iter().filter_map(|parameter| visible(parameter)) {
            let name = parameter.trim_start_matches('?');
            let schema = match name {
                "from" => json!({ "type": "integer" }),
                "libraries" => json!({ "type": "array", "items": { "type": "string" } }),
                _ => json!({ "type": "string" }),
            };
            properties.insert(name.into(), schema);
            required.extend((name == parameter).then_some(name));
        }
        let parameters = json!({ "type": "object", "properties": properties, "required": required });
        Some(Tool { name: visible(name)?.into(), description: description.into(), parameters })
    };
    REGISTRY.iter().filter_map(tool).collect()
}

impl Action {
    pub fn from_call(call: &ToolCall) -> Result<Self, String> {
        let mut input = call.input.clone()?;
        input["tool"] = Value::from(call.name.as_str());
        serde_json::from_value(input).map_err(|cause| format!("The arguments are not valid: {cause}."))
    }

    /// The actions in a reply of plain text, and what else it says.
    pub fn from_text(reply: &str) -> Result<(Vec<Self>, String), String> {
        let written = read_reply(reply)?;
        let block = |block| match block {
            Block::Whole { name, text } => Self::Write { path: name, content: text, reason: None },
            Block::Edit { name, search, replacement } => {
                Self::Edit { path: name, old: search, new: replacement, reason: None }
            }
        };
        let mut actions: Vec<Self> = written.blocks.into_iter().map(block).collect();
        let mut prose = Vec::new();
        for line in written.prose.lines() {
            let bare = line.trim_matches(['*', '`', ' ']);
            if let Some(list) = bare.strip_prefix("LIBRARIES:") {
                let libraries = list
                    .split_whitespace()
                    .map(|name| name.trim_matches([',', '`', '*']))
                    .filter(|name| !name.is_empty());
                actions.push(Self::SetLibraries { libraries: libraries.map(Into::into).collect() });
            } else if let Some(test) = bare.strip_prefix("APPEAL:") {
                // Code beside an appeal is the model's own idea of the test, which is the judge's to write.
                let reason = written.prose.replace(line, "").trim().to_owned();
                return Ok((
                    vec![Self::Appeal { test: test.trim_matches(['*', '`', ' ']).into(), reason }],
                    String::new(),
                ));
            } else {
                prose.push(line);
            }
        }
        Ok((actions, prose.join("\n")))
    }

    /// What the action is aimed at, for the user to follow.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Write { path, .. } | Self::Edit { path, .. } => path.as_deref(),
            Self::Read { path: subject, .. }
            | Self::Search { pattern: subject }
            | Self::Run { command: subject }
            | Self::Appeal { test: subject, .. } => Some(subject),
            Self::Test {} | Self::SetLibraries { .. } => None,
        }
    }

    pub fn changes_files(&self) -> bool {
        matches!(self, Self::Write { .. } | Self::Edit { .. } | Self::SetLibraries { .. })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offered_tool_is_an_action() {
        for tool in offered(true) {
            let sample = |schema: &Value| match schema["type"].as_str() {
                Some("integer") => json!(1),
                Some("array") => json!(["x"]),
                _ => json!("x"),
            };
            let properties = tool.parameters["properties"].as_object().unwrap();
            let mut input: Value =
                properties.iter().map(|(name, schema)| (name.clone(), sample(schema))).collect();
            input["tool"] = tool.name.into();
            serde_json::from_value::<Action>(input).unwrap();
        }
        let names: Vec<String> = offered(false).into_iter().map(|tool| tool.name).collect();
        assert_eq!(names, ["write", "edit", "read", "search", "run", "test"]);
    }
}
