//! Agent projects from the command line: planning, specs, rendering and validation.

mod arbitrary;
mod commands;
mod custom_tools;
mod determinism;
mod model_planner;
mod snapshots;
mod specs;

use serde_json::Value;
use tenon_tests::Home;

/// A spec with awkward text, a branch, a loop and a tool.
const NEWSROOM: &str = include_str!("fixtures/newsroom.yaml");

const BRIEF: &str = "A LangGraph team where one agent researches a topic and another writes a brief";

/// A home with the newsroom's spec in `spec.yaml`.
fn newsroom() -> Home {
    let home = Home::new();
    home.write("spec.yaml", NEWSROOM);
    home
}

/// The spec that the project in `folder` was rendered from.
fn spec_in(home: &Home, folder: &str) -> Value {
    serde_json::from_str(&home.read(&format!("{folder}/spec.json"))).unwrap()
}

/// One text field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}
