//! What the roles can do. A model without tool calls writes its changes as text, which is read into the same values.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tenon_core::edits::{Block, fenced, read_reply};
use tenon_core::prompt::schema;
use tenon_llm::{Tool, ToolCall};

use crate::journal::Conversation;
use crate::models::Role;

const FINISH: &str = "finish";

pub(super) enum Action {
    Look(Look),
    Change(Change),
    /// The role's typed result.
    Finish(Value),
}

// The doc comments in these two are what the model is told.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "tool", rename_all = "snake_case")]
pub(super) enum Look {
    /// List the files in a folder
    List {
        #[serde(default)]
        folder: String,
    },
    /// Read a file, from a line on
    Read {
        path: String,
        #[serde(default)]
        from: usize,
        /// The last line to read
        #[serde(default)]
        #[schemars(with = "usize")]
        to: Option<usize>,
    },
    /// Find lines in the project
    Search {
        pattern: String,
        /// A file or folder to search in
        #[serde(default)]
        path: String,
    },
    /// Run a shell command on a copy of the project, with no network
    Run {
        command: String,
        /// The part of the project in whose folder, and with whose tools, it runs
        #[serde(default)]
        folder: String,
        /// Keep its changes to the files, as for a generator or a codemod
        #[serde(default)]
        keep: bool,
    },
    /// Run the tests
    Test {},
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "tool", rename_all = "snake_case")]
pub(super) enum Change {
    /// Write a whole file
    Write {
        #[serde(default)]
        reason: String,
        path: String,
        content: String,
    },
    /// Replace text that stands exactly once in a file
    Edit {
        #[serde(default)]
        reason: String,
        path: String,
        old: String,
        new: String,
        /// Replace it wherever it stands
        #[serde(default)]
        all: bool,
    },
    /// Move or rename a file or a folder
    Move {
        #[serde(alias = "path")]
        from: String,
        to: String,
    },
    /// Delete a file or a folder
    Delete { path: String },
    /// Set the whole list of libraries to install
    SetLibraries { libraries: Vec<String> },
    /// Ask a judge to correct a test that contradicts the request
    Appeal { test: String, reason: String },
}

/// The arguments that a call may leave out, by tool. A model that does not explore is told of the first two alone.
const OPTIONAL: [(&str, &str); 7] = [
    ("read", "from"),
    ("list", "folder"),
    ("read", "to"),
    ("search", "path"),
    ("edit", "all"),
    ("run", "keep"),
    ("run", "folder"),
];

/// What a role's task calls for.
#[derive(Default)]
pub(super) struct Needs {
    /// The schema of its typed result, if that is JSON.
    pub result: Option<Value>,
    /// It works on a project that exists.
    pub is_change: bool,
    pub has_parts: bool,
}

/// The schema of `finish` for a role whose result is its changes.
pub(super) fn summary() -> Value {
    json!({ "type": "object", "properties": { "summary": { "type": "string" } } })
}

/// Gives a conversation its role's tools.
pub(super) fn offer(conversation: &mut Conversation, Needs { result, is_change, has_parts }: Needs) {
    let (role, explores) = (conversation.role, conversation.profile.explores);
    let is_offered = |name: &str| match (role, name) {
        (Role::Judge | Role::Planner | Role::Drafter, _) => false,
        (Role::Debugger, "set_libraries" | "appeal") => true,
        (_, "set_libraries" | "appeal") => false,
        (_, "list") => explores,
        (Role::Writer | Role::Debugger, "move" | "delete") => explores || is_change,
        (Role::Writer | Role::Debugger, _) | (_, "read" | "search") => true,
        (Role::Tester, name) => is_change || name == "write",
        (_, name) => is_change && matches!(name, "run" | "test"),
    };
    let edits = matches!(role, Role::Writer | Role::Debugger) || role == Role::Tester && is_change;
    if !explores && !edits {
        return;
    }
    let is_told = |tool: &str, argument: &str| match (tool, argument) {
        (_, "reason") => role == Role::Debugger,
        ("run", "folder") => has_parts,
        ("run", "keep") => explores && edits,
        _ => explores || !OPTIONAL[2..].contains(&(tool, argument)),
    };
    let kinds = [schema::<Change>(&[]), schema::<Look>(&[])];
    let tool = |kind: &Value| {
        let mut parameters = kind.as_object()?.clone();
        let description = parameters.shift_remove("description")?.as_str()?.to_owned();
        let arguments = parameters["properties"].as_object_mut()?;
        let name = arguments.shift_remove("tool")?["const"].as_str()?.to_owned();
        arguments.retain(|argument, _| is_told(&name, argument));
        let required = arguments.keys().filter(|argument| !OPTIONAL.contains(&(&name, argument)));
        parameters["required"] = required.cloned().collect();
        parameters.shift_remove("additionalProperties");
        Some(Tool { name, description, parameters: parameters.into() })
    };
    let all = kinds.iter().filter_map(|kinds| kinds["oneOf"].as_array()).flatten().filter_map(tool);
    let finish =
        |parameters| Tool { name: FINISH.into(), description: "Give your result".into(), parameters };
    conversation.tools = all.filter(|tool| is_offered(&tool.name)).chain(result.map(finish)).collect();
}

impl Action {
    pub fn from_call(call: &ToolCall) -> Result<Self, String> {
        let mut input = call.input.clone()?;
        if call.name == FINISH {
            return Ok(Self::Finish(input));
        }
        input["tool"] = Value::from(call.name.as_str());
        let action = Look::deserialize(&input).map(Self::Look);
        let action = action.or_else(|_| Change::deserialize(&input).map(Self::Change));
        action.map_err(|cause| format!("The arguments are not valid: {cause}."))
    }

    /// A role's result in the form that it has in a reply with no call.
    pub fn into_text(self) -> String {
        match self {
            Self::Finish(result) => result.to_string(),
            Self::Change(Change::Write { content, .. }) => fenced(&content),
            _ => String::new(),
        }
    }

    /// What the action is aimed at, for the user to follow.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Change(
                Change::Write { path, .. }
                | Change::Edit { path, .. }
                | Change::Move { from: path, .. }
                | Change::Delete { path }
                | Change::Appeal { test: path, .. },
            )
            | Self::Look(
                Look::Read { path, .. }
                | Look::Search { pattern: path, .. }
                | Look::Run { command: path, .. },
            ) => Some(path),
            _ => None,
        }
    }
}

impl Change {
    /// The changes in a reply of plain text, and what else it says. A block with no file name has an empty path.
    pub fn from_text(reply: &str) -> Result<(Vec<Self>, String), String> {
        let written = read_reply(reply)?;
        let block = |block| match block {
            Block::Whole { name, text } => {
                Self::Write { path: name.unwrap_or_default(), content: text, reason: String::new() }
            }
            Block::Edit { name, search: old, replacement: new } => {
                Self::Edit { path: name.unwrap_or_default(), old, new, all: false, reason: String::new() }
            }
        };
        let mut changes: Vec<Self> = written.blocks.into_iter().map(block).collect();
        let mut prose = Vec::new();
        for line in written.prose.lines() {
            let bare = line.trim_matches(['*', '`', ' ']);
            if let Some(list) = bare.strip_prefix("LIBRARIES:") {
                let names = list.split_whitespace().map(|name| name.trim_matches([',', '`', '*']));
                let libraries = names.filter(|name| !name.is_empty()).map(Into::into).collect();
                changes.push(Self::SetLibraries { libraries });
            } else if let Some(path) =
                bare.strip_prefix("DELETE:").filter(|path| !path.trim().starts_with('/'))
            {
                changes.push(Self::Delete { path: path.trim().into() });
            } else if let Some((from, to)) =
                bare.strip_prefix("MOVE:").and_then(|paths| paths.split_once("->"))
            {
                // The edits of a moved file are under its new name.
                changes.insert(0, Self::Move { from: from.trim().into(), to: to.trim().into() });
            } else if let Some(test) = bare.strip_prefix("APPEAL:") {
                // Code beside an appeal is the model's own idea of the test, which is the judge's to write.
                let reason = written.prose.replace(line, "").trim().to_owned();
                let test = test.trim_matches(['*', '`', ' ']).into();
                return Ok((vec![Self::Appeal { test, reason }], String::new()));
            } else {
                prose.push(line);
            }
        }
        Ok((changes, prose.join("\n")))
    }
}
