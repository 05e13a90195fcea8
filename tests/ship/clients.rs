//! Other people's clients, run by the scripts in `clients/`: the MCP SDK, an OpenAPI validator and Chromium.

use std::process::Command;

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel, binary, repository, run};

use crate::{TEAM, serve, spec};

fn script(home: &Home, name: &str) -> Command {
    let python = repository().join("target/tools/clients/bin/python");
    assert!(python.exists(), "{} is not installed; run scripts/test", python.display());
    let mut command = home.program(python);
    command.arg("-B").arg(repository().join("tests/ship/clients").join(name));
    command
}

/// Runs one scenario of `mcp_session.py`. The model plans a team, adds an editor if asked, and hangs if asked.
fn mcp(scenario: &str) -> Home {
    let model = ScriptedModel::start(|request| {
        let mut team = spec("gazette");
        if request.text().contains("never answer") {
            return Answer::Hang;
        } else if request.text().contains("Add an editor") {
            team["agents"]
                .as_array_mut()
                .unwrap()
                .push(json!({ "id": "editor", "role": "Editor", "goal": "Tighten it." }));
            let edit = json!({ "id": "edit", "agent_id": "editor", "description": "Edit it.", "depends_on": ["write"] });
            team["tasks"].as_array_mut().unwrap().push(edit);
        }
        Answer::json(team)
    });
    mcp_with(scenario, &model)
}

pub fn mcp_with(scenario: &str, model: &ScriptedModel) -> Home {
    let home = Home::new();
    home.write("root/spec.json", spec("gazette").to_string());
    run(script(&home, "mcp_session.py").arg(scenario).arg(binary("tenon")).arg("mcp").args(model.args()))
        .exits(0);
    home
}

#[test]
fn the_mcp_client_makes_refines_finds_and_exports_a_project() {
    let home = mcp("projects");
    home.tenon(&["render", "root/spec.json", "--zip", "cli.zip"]).exits(0);
    let zip = |name| std::fs::read(home.path(name)).unwrap();
    assert!(zip("cli.zip") == zip("root/rendered.zip") && zip("cli.zip") == zip("root/generated.zip"));
}

#[test]
fn the_mcp_client_edits_runs_tests_and_verifies_a_folder() {
    mcp("execution");
}

#[test]
fn the_mcp_client_cancels_a_run_and_a_command() {
    mcp("cancellation");
}

#[test]
fn mcp_paths_stay_inside_the_roots() {
    mcp("roots");
}

#[test]
fn mcp_takes_the_home_folder_for_no_root_and_keeps_to_those_that_are_named() {
    mcp("home").tenon(&["mcp", "--root", "root/spec.json"]).exits(2).says("not a folder");
}

#[test]
fn mcp_resumes_into_the_folder_that_was_asked_for_if_that_is_inside_the_roots() {
    mcp("resuming");
}

#[test]
fn mcp_ends_quietly_when_its_client_has_gone() {
    assert_eq!(Home::new().tenon(&["mcp"]).exits(0).stdout, "");
}

#[test]
fn the_openapi_document_is_valid_and_replies_agree_with_it() {
    let model = ScriptedModel::start(|_| Answer::json(spec("described")));
    let (server, home) = serve(&[]);
    assert_eq!(home.tenon(&["serve", "--openapi"]).exits(0).json(), server.get("/api/openapi.json").json());
    run(script(&home, "openapi.py").args([&server.link, &model.url])).exits(0);
}

#[test]
fn chromium_generates_and_downloads_a_project() {
    let (server, home) = serve(&[]);
    run(script(&home, "browser.py").args([&server.link, TEAM])).exits(0);
    let projects = home.tenon(&["list", "--json", "--sort", "created"]).exits(0).json();
    home.tenon(&["export", crate::text(&projects[1], "id"), "--zip", "cli.zip"]).exits(0);
    assert!(
        std::fs::read(home.path("cli.zip")).unwrap() == std::fs::read(home.path("downloaded.zip")).unwrap()
    );
}
