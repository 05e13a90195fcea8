//! Each framework's own commands, in a rendered project.

mod adk;
mod crewai;
mod langgraph;

use serde_json::{Value, json};
use tenon_tests::{Answer, ScriptedModel};

use crate::runs::small;
use crate::team::{task_of, tool_results};

/// A chat in which both a task and its tool need approval.
fn asking_spec(framework: &str) -> Value {
    let mut spec = small("poems", framework);
    spec["llm"] = json!({ "provider": "openai" });
    spec["inputs"] = json!([{ "name": "topic", "default": "rain" }]);
    spec["runtime"] = json!({ "chat": true });
    spec["tools"] = json!([{ "id": "save", "template": "file_writer", "approval": true }]);
    // ADK keeps the name `user` for itself, and fills braces in instructions from its state.
    spec["agents"] =
        json!([{ "id": "user", "role": "Poet of {verse}" }, { "id": "scribe", "tools": ["save"] }]);
    spec["tasks"] = json!([
        { "id": "write", "description": "<<write>> about {topic}.", "agent_id": "user" },
        { "id": "file", "description": "<<file>>", "agent_id": "scribe", "depends_on": ["write"], "approval": true },
    ]);
    spec
}

/// The scribe saves two files, one after the other, and then says what it was told of the second.
fn poet_and_scribe() -> ScriptedModel {
    ScriptedModel::start(|request| match (&*task_of(request), &tool_results(request)[..]) {
        ("write", _) => Answer::text("A poem."),
        (_, [_, second]) => Answer::Text(format!("Told: {second}")),
        (_, told) => Answer::call("save", json!({ "path": format!("{}.md", told.len()), "content": "Buzz" })),
    })
}
