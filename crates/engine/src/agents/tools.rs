//! What the roles can do. A model without tool calls writes its changes as text, which is read into the same values.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tenon_core::edits::{Block, fenced, read_reply, resolve};
use tenon_core::language::{Outcome, TestStatus};
use tenon_core::prompt::{passages, schema};
use tenon_llm::{Tool, ToolCall};

use super::Runner;
use super::workspace::describe;
use crate::execution::files;
use crate::journal::Conversation;
use crate::models::Role;
use crate::{Files, Result};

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
    },
    /// Find lines in the project
    Search { pattern: String },
    /// Run a shell command on a copy of the project, with no network
    Run { command: String },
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
    },
    /// Set the whole list of libraries to install
    SetLibraries { libraries: Vec<String> },
    /// Ask a judge to correct a test that contradicts the request
    Appeal { test: String, reason: String },
}

/// Gives a conversation its role's tools. `result` is the schema of the role's typed result, if that is JSON.
pub(super) fn offer(conversation: &mut Conversation, result: Option<Value>) {
    let (role, explores) = (conversation.role, conversation.profile.explores);
    let names: &[&str] = match role {
        Role::Writer => &["write", "edit", "read", "search", "run", "test"],
        Role::Debugger => &["write", "edit", "read", "search", "run", "test", "set_libraries", "appeal"],
        _ if !explores => return,
        Role::Tester => &["write", "read", "search"],
        Role::Analyzer | Role::Reviewer => &["read", "search"],
        Role::Judge | Role::Planner => &[],
    };
    // Only the Debugger gives reasons.
    let unasked: &[&str] = if role == Role::Debugger { &[] } else { &["reason"] };
    let kinds = [schema::<Change>(unasked), schema::<Look>(unasked)];
    let tool = |kind: &Value| {
        let mut parameters = kind.as_object()?.clone();
        let description = parameters.shift_remove("description")?.as_str()?.to_owned();
        let tag = parameters["properties"].as_object_mut()?.shift_remove("tool")?;
        let is_optional = |name: &Value| ["tool", "from", "folder"].iter().any(|optional| name == optional);
        parameters["required"].as_array_mut()?.retain(|name| !is_optional(name));
        parameters.shift_remove("additionalProperties");
        Some(Tool { name: tag["const"].as_str()?.into(), description, parameters: parameters.into() })
    };
    let is_offered = |name: &str| names.contains(&name) || name == "list" && explores && !names.is_empty();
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
                Change::Write { path, .. } | Change::Edit { path, .. } | Change::Appeal { test: path, .. },
            )
            | Self::Look(
                Look::Read { path, .. } | Look::Search { pattern: path } | Look::Run { command: path },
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
                Self::Edit { path: name.unwrap_or_default(), old, new, reason: String::new() }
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

impl Look {
    /// The answer for the model, of about `most_bytes` at most.
    pub async fn answer(
        self,
        project: &Files,
        runner: Option<&Runner<'_>>,
        most_bytes: usize,
    ) -> Result<Result<String, String>> {
        let ran = match (self, runner) {
            (Self::List { folder }, _) => return Ok(files::list(project, &folder)),
            (Self::Search { pattern }, _) => return Ok(files::search(project, &pattern)),
            (Self::Read { path, from }, _) => return Ok(read(project, &path, from.max(1), most_bytes)),
            (_, None) => None,
            (Self::Run { command }, Some(runner)) => runner.command(project, &command).await?.map(|ran| {
                let ending = ran.status.map_or("A limit ended it".into(), |it| format!("Exit status {it}"));
                format!("{ending}.\n{}", ran.output())
            }),
            (Self::Test {}, Some(runner)) => runner.test(project).await?.map(|report| {
                let [passed, failed] = [Outcome::Passed, Outcome::Failed].map(|it| report.count(it));
                match report.status {
                    TestStatus::Finished => {
                        format!("{passed} passed, {failed} failed.\n{}", describe(&report.tests).join("\n"))
                    }
                    _ => report.output,
                }
            }),
        };
        Ok(Ok(ran.unwrap_or_else(|| "Nothing can be run here: there is no sandbox.".into())))
    }
}

fn read(project: &Files, name: &str, from: usize, most_bytes: usize) -> Result<String, String> {
    let rest = files::read(project, resolve(name, project.keys())?.as_str(), Some(from), None)?;
    let part = passages(&rest, most_bytes - 200).first().map_or("", |(_, part)| part);
    let (next, total) = (from + part.lines().count(), from - 1 + rest.lines().count());
    Ok(if next > total {
        part.into()
    } else {
        format!("{part}[{total} lines in all; read from {next} for more]")
    })
}
