//! From an empty data directory to an export, and what the window keeps when it closes.

use std::sync::mpsc;

use tenon_tests::{Answer, ScriptedModel, binary, run, tree};

use crate::desktop::Desktop;
use crate::driver::{DOWN, ENTER, PROMPT, Window};

pub const TEAM: &str = "A LangGraph team where one agent researches a topic and another writes a brief";

#[test]
fn a_first_start_leads_to_an_exported_zip() {
    let desktop = Desktop::start();
    let window = Window::open(&desktop);
    window.until("document.activeElement.id === 'prompt'").sees("Model None yet").audit("first-start");
    window.click("Generate").sees_in("[role=alert]", "The prompt is empty.");

    window
        .click("Research and write")
        .sees("Kind Agents")
        .sees("Framework LangGraph")
        .sees("Tools Web search");
    window.click("Framework").audit("compose-menu").click("CrewAI Flow").sees("Framework CrewAI Flow");
    let notes = desktop.home.write("notes.md", "Keep it short.\r\n");
    window.click("Attach files");
    desktop.answer_dialog("Attach files", &notes);
    window.sees_in(".attachments", "notes.md").audit("compose").click("Remove notes.md");
    window.click("Generate").sees_in(".verdict h2", "Validated").audit("agents-verdict");

    window.click("More ways to export").click("As a ZIP").sees_in(".toast", "Exported").audit("exported");
    let project = &desktop.tenon(&["list", "--json"]).exits(0).json()[0];
    assert_eq!(project["framework"], "crewai_flow");
    desktop.tenon(&["export", project["id"].as_str().unwrap(), "--zip", "cli.zip"]).exits(0);
    let exports = desktop.home.path("data/exports");
    let from_cli = std::fs::read(desktop.home.path("cli.zip")).unwrap();
    assert!(tree(&exports).into_values().eq([from_cli]), "the two ZIPs differ");
    window.click("Show in folder");
    desktop.awaits("opened", &format!("xdg-open {}", exports.display()));
}

#[test]
fn a_project_outlives_a_restart_and_exports_as_on_the_command_line() {
    let desktop = Desktop::start();
    let spec = desktop.tenon(&["plan", TEAM, "--no-llm"]).exits(0).json();
    let (name, (release, held)) = (spec["name"].as_str().unwrap().to_owned(), mpsc::channel());
    let model = ScriptedModel::start(move |_| {
        let _ = tokio::task::block_in_place(|| held.recv());
        Answer::json(spec.clone())
    });
    desktop.use_model(&model);
    desktop.set("editor", "editor --new-window");

    let window = Window::open(&desktop);
    window.keys(TEAM).control(ENTER).sees_in("[aria-current=step]", "Plan").sees("Waiting for the model");
    release.send(()).unwrap();
    window.sees_in(".verdict h2", "Validated").tab("Files").click("graph.py");
    window.sees_in(".cm-content .code-keyword", "import").sees_in(".cm-content", "StateGraph").audit("files");
    window.tab("README").sees_in(".markdown", "uv sync").audit("readme");
    window.control("n").focus(PROMPT).keys("Half a thought");

    // A second start only brings the first window forward.
    run(&mut desktop.program(binary("tenon-desktop"))).exits(0);
    desktop.resize("Tenon", 1000, 700);
    window.until("innerWidth === 1000").quit(&desktop);

    let window = Window::open(&desktop);
    window.holds(PROMPT, "Half a thought").until("innerWidth === 1000");
    let folder = desktop.home.path("mine");
    std::fs::create_dir(&folder).unwrap();
    window.click("Settings").tab("General").click("Choose a folder");
    desktop.answer_dialog("Choose the export folder", &folder);
    window.sees(folder.to_str().unwrap());

    window.control("l").focus("Search the library").keys("zebra").sees("Nothing matches");
    window.fill("Search the library", "research").sees_in(".project-row", &name).keys(DOWN).keys(ENTER);
    window.sees_in("h1", &name).click("Export").sees_in(".toast", "Exported").click("Open in editor");
    desktop.tenon(&["export", &name, "-o", "cli"]).exits(0);
    let exported = tree(&folder.join(&name));
    assert!(exported.contains_key("pyproject.toml") && exported == tree(&desktop.home.path("cli")));
    desktop.awaits("opened", &format!("editor --new-window {}", folder.join(&name).display()));
}
