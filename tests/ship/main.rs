//! The ways in besides the window: HTTP, MCP, a browser, a terminal, and an installed command line.
#![cfg(unix)]

mod access;
mod api;
mod bug_report;
mod clients;
mod install;
mod questions;
mod snapshots;
mod streams;
mod terminal;

use serde_json::{Value, json};
use tenon_tests::{Home, ScriptedModel, Server};

const TEAM: &str = "A LangGraph team where one agent researches a topic and another writes a brief";

fn spec(name: &str) -> Value {
    json!({
        "name": name,
        "framework": "react",
        "agents": [{ "id": "writer", "role": "Writer", "goal": format!("Write about {name}.") }],
        "tasks": [{ "id": "write", "agent_id": "writer", "description": "Write a brief." }],
    })
}

/// The request that builds [`spec`].
fn build(name: &str) -> Value {
    json!({ "plan": { "kind": "agents", "spec": spec(name) } })
}

/// The request that has `model` plan a team.
fn planned_by(model: &ScriptedModel) -> Value {
    json!({ "prompt": TEAM, "options": { "model": "compatible/scripted", "base_url": model.url, "fresh": true } })
}

fn serve(options: &[&str]) -> (Server, Home) {
    let home = Home::new();
    (Server::start(home.command(&[]), options), home)
}

#[track_caller]
fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or_else(|| panic!("no {field} in {value}"))
}
