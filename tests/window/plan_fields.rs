//! Chat, typed answers, lists, guardrails, handoffs, tool approval and evals in the editor of a plan.

use serde_json::{Value, json};
use tenon_tests::{repository, tree};

use crate::desktop::Desktop;
use crate::driver::{ENTER, Window};

const CANNOT_BUILD: &str = "document.querySelector('.plan-foot .primary').disabled";
/// A fault goes a moment after it is mended. What is below it then moves, and a click would miss.
const NO_FAULT: &str = "!document.querySelector('.fault')";

/// Makes a project from a spec, and opens the window on its plan.
fn open_plan(desktop: &Desktop, name: &str, spec: &str) -> Window {
    desktop.home.write("plan.yaml", spec);
    desktop.tenon(&["new", "--plan", "plan.yaml"]).exits(0);
    let window = Window::open(desktop);
    window.control("k").focus("Command or project").keys(name).sees_in("[role=option]", name);
    window.keys(ENTER).tab("Plan");
    window
}

/// The `spec.json` of the only project, exported into `folder`.
fn exported_spec(desktop: &Desktop, folder: &str) -> Value {
    let project = &desktop.tenon(&["list", "--json"]).exits(0).json()[0];
    desktop.tenon(&["export", project["id"].as_str().unwrap(), "-o", folder]).exits(0);
    let files = tree(&desktop.home.path(folder));
    let (_, spec) = files.iter().find(|(path, _)| path.rsplit('/').next() == Some("spec.json")).unwrap();
    serde_json::from_slice(spec).unwrap()
}

#[test]
fn fields_set_in_the_forms_reach_the_projects_spec() {
    let desktop = Desktop::start();
    let plain = json!({
        "name": "claims",
        "framework": "react",
        "agents": [{ "id": "clerk", "tools": ["pay"] }, { "id": "lawyer" }],
        "tasks": [
            { "id": "read", "agent_id": "clerk", "description": "List the claims." },
            { "id": "assess", "agent_id": "clerk", "description": "Assess it.", "depends_on": ["read"] },
        ],
        "tools": [{ "id": "pay", "template": "custom", "inputs": { "description": "Pay a customer." } }],
    });
    let window = open_plan(&desktop, "claims", &plain.to_string());
    let unfold = |item| window.click_in(".fold > .row > button", item);

    unfold("clerk").click_in(".fold .chip", "lawyer").sees_in(".graph", "may hand off");
    unfold("assess").sees("Give an earlier task a typed answer with a list first");

    let (label, half) = ("JSON Schema of the answer", r#"{"type": "object", "properties": {"#);
    unfold("read").click_in("[role=switch]", "Typed answer").paste(label, half);
    window.sees_in(".schema .fault", "line 1 column").until(CANNOT_BUILD);
    unfold("assess").until(CANNOT_BUILD);
    unfold("read").holds(label, half);
    window.paste(label, &format!(r#"{half}"claims": {{"type": "lots"}}}}}}"#));
    window.sees_in(".schema .fault", r#"properties.claims.type: There is no type "lots"."#);
    window.audit("plan-schema-fault");
    let output = json!({ "type": "object", "properties": { "claims": { "type": "array" } } });
    window.paste(label, &output.to_string()).until(NO_FAULT);

    unfold("assess")
        .click("Run for each item of a list")
        .holds("The list", "claims")
        .fill("Items at most", "7");
    window
        .click_in("[role=switch]", "Guardrail")
        .sees_in(".field .fault", "Say what every answer must keep to.");
    window.paste("The rule", "Promise nothing.").until(NO_FAULT).fill("Answers at most", "2");
    window.sees_in(".graph", "for each of claims").audit("plan-task");

    let parameters = json!({ "type": "object", "properties": { "cents": { "type": "integer" } } });
    unfold("pay")
        .click("Takes named arguments")
        .paste("JSON Schema of the arguments", &parameters.to_string());
    window.click("Ask a person before each call").sees_in(".node", "Asks before pay").audit("plan-tool");

    window.click("Add eval").sees("Give the request to try.").paste("Request to try", "Pay me twice.");
    window
        .paste("Expected in the answer", "It declines.")
        .until(NO_FAULT)
        .click("Let a model judge the answer")
        .audit("plan-eval");
    unfold("Serving").click("Chat that remembers").sees_in(".node", "The conversation so far");
    window.click("Build a new version").sees("Version 2").sees_in(".verdict h2", "Validated");

    let spec = exported_spec(&desktop, "out");
    assert_eq!(spec["runtime"]["chat"], true);
    assert_eq!(spec["agents"][0]["handoffs"], json!(["lawyer"]));
    assert_eq!(spec["tasks"][0]["output"], output);
    assert_eq!(spec["tasks"][1]["for_each"], json!({ "task": "read", "field": "claims", "max": 7 }));
    assert_eq!(spec["tasks"][1]["guardrail"], json!({ "rule": "Promise nothing.", "max": 2 }));
    assert_eq!(spec["tools"][0]["approval"], true);
    assert_eq!(spec["tools"][0]["parameters"], parameters);
    assert_eq!(spec["evals"], json!([{ "input": "Pay me twice.", "expect": "It declines.", "judge": true }]));
}

#[test]
fn a_plan_with_every_field_is_drawn_and_loses_nothing_when_its_parts_are_renamed() {
    let desktop = Desktop::start();
    let desk = std::fs::read_to_string(repository().join("tests/frameworks/fixtures/desk.yaml")).unwrap();
    let window = open_plan(&desktop, "desk", &desk);
    let before = exported_spec(&desktop, "before");
    for shown in
        ["Chat", "Typed answer", "for each of claims", "Guardrail", "may hand off", "Asks before pay, save"]
    {
        window.sees_in(".graph", shown);
    }
    window.audit("plan-desk");

    window.click_in(".node", "read").fill("Id", "gather").keys(ENTER);
    window.focus("JSON Schema of the answer").audit("plan-desk-task");
    window.click_in(".node", "lawyer").fill("Id", "counsel").keys(ENTER).audit("plan-desk-agent");
    window.click_in(".fold > .row > button", "company").fill("Input's name", "firm").keys(ENTER);
    window.click("Build a new version").sees("Version 2").sees_in(".verdict h2", "Validated");

    let renames = [("\"read\"", "\"gather\""), ("\"lawyer\"", "\"counsel\""), ("company", "firm")];
    let expected = renames.iter().fold(before.to_string(), |spec, (old, new)| spec.replace(old, new));
    assert_eq!(exported_spec(&desktop, "after"), serde_json::from_str::<Value>(&expected).unwrap());
}
