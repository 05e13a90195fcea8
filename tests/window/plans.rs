//! The editor of an agent project's plan.

use serde_json::json;
use tenon_tests::tree;

use crate::desktop::Desktop;
use crate::driver::{END, ENTER, LEFT, PROMPT, Window};
use crate::first_start::TEAM;

#[test]
fn editing_a_plan_changes_the_graph_the_spec_and_the_files() {
    let desktop = Desktop::start();
    let spec = desktop.tenon(&["plan", TEAM, "--no-llm"]).exits(0).json();
    let (agent, task) = (spec["agents"][0]["id"].as_str().unwrap(), spec["tasks"][0]["id"].as_str().unwrap());
    let window = Window::open(&desktop);
    window.paste(PROMPT, TEAM).click("Review plan first").sees_in(".node", task);

    window.tab("Preview").click("agents.py").click_in(".fold button", agent).fill("Goal", "Cite everything");
    window.sees_in(".cm-content", "Cite everything").audit("plan-preview");
    window.tab("Spec").sees_in(".cm-content", "goal: Cite everything");

    window
        .click_in(".fold button", task)
        .fill("Id", "gather")
        .keys(ENTER)
        .tab("Graph")
        .sees_in(".node", "gather");
    window.click("Add task").sees_in(".field .fault", "This is required.").audit("plan-fault");
    window.until("document.querySelector('.plan-foot .primary').disabled");
    window.click("Undo").until("document.querySelectorAll('.node').length === 2");

    window.tab("Spec").focus("spec.yaml").control(END).insert("oops: [").sees("The spec's text has a fault");
    window.until("document.querySelector('.code-note')").audit("plan-text");
    window.click("Undo").no_longer_sees("has a fault");
    window
        .focus("spec.yaml")
        .control(END)
        .keys(LEFT)
        .keys(LEFT)
        .insert("Fax it")
        .sees_in(".spec-form .callout", "Fax it");

    window
        .choose("Framework", "Pydantic AI")
        .click("Build it")
        .sees_in(".verdict h2", "Validated")
        .sees("Fax it");
    let project = &desktop.tenon(&["list", "--json"]).exits(0).json()[0];
    assert_eq!(project["framework"], "pydantic_ai");
    desktop.tenon(&["export", project["id"].as_str().unwrap(), "-o", "out"]).exits(0);
    let files = tree(&desktop.home.path("out"));
    let agents = files.iter().find(|(path, _)| path.ends_with("/agents.py")).unwrap().1;
    assert!(String::from_utf8_lossy(agents).contains("Cite everything"));
}

#[test]
fn the_graph_shows_branches_and_loops_and_frameworks_without_them_are_ruled_out() {
    let desktop = Desktop::start();
    let task = |id: &str, agent: &str, more: serde_json::Value| {
        let mut task = json!({ "id": id, "agent_id": agent, "description": format!("Do the {id} step.") });
        task.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        task
    };
    let agent = |id: &str, role: &str| json!({ "id": id, "role": role, "goal": "Help the customer." });
    let spec = json!({
        "name": "support-desk",
        "framework": "langgraph",
        "agents": [agent("router", "Ticket router"), agent("writer", "Support writer"), agent("lead", "Team lead")],
        "tasks": [
            task("triage", "router", json!({ "choices": ["billing", "technical"] })),
            task("refund", "lead", json!({ "when": { "task": "triage", "is": "billing" }, "approval": true })),
            task("diagnose", "writer", json!({ "when": { "task": "triage", "is": "technical" } })),
            task("reply", "writer", json!({ "depends_on": ["refund", "diagnose"] })),
            task("review", "lead", json!({
                "depends_on": ["reply"],
                "choices": ["approved", "revise"],
                "repeat": { "from": "reply", "until": "approved", "max": 3 },
            })),
        ],
    });
    desktop.home.write("spec.json", spec.to_string());
    desktop.tenon(&["new", "--plan", "spec.json"]).exits(0);

    let window = Window::open(&desktop);
    window.control("k").focus("Command or project").keys("support").sees_in("[role=option]", "support-desk");
    window
        .audit("palette")
        .keys(ENTER)
        .tab("Plan")
        .sees_in(".graph", "if billing")
        .sees_in(".graph", "until approved");
    window.until(
        "[...document.querySelectorAll('option:disabled')].some((o) => /^watsonx.*\\(.+\\)/i.test(o.text))",
    );
    window
        .click_in(".node", "review")
        .fill("Rounds at most", "5")
        .sees_in(".graph", "×5")
        .audit("plan-graph");
    window.click("Build a new version").sees("Version 2").sees_in(".verdict h2", "Validated");
}
