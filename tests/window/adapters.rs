//! The window beside the other ways in.

use std::io::{BufRead as _, BufReader, Write as _};
use std::process::Stdio;

use serde_json::{Value, json};
use tenon_tests::{Server, Service, binary, tree};

use crate::desktop::Desktop;
use crate::driver::{PROMPT, Window};
use crate::first_start::TEAM;

#[test]
fn one_spec_gives_the_same_zip_from_the_window_the_command_line_http_and_mcp() {
    let desktop = Desktop::start();
    let spec = json!({
        "name": "gazette",
        "framework": "crewai",
        "llm": { "temperature": 0.3 },
        "metadata": { "zone": "last", "area": "first" },
        "agents": [{ "id": "writer", "role": "Rédacteur", "goal": "Write \"well\",\nand briefly." }],
        "tasks": [{ "id": "compose", "agent_id": "writer", "description": "Write the gazette." }],
    });
    let read = |name: &str| std::fs::read(desktop.home.path(name)).unwrap();

    let window = Window::open(&desktop);
    window.paste(PROMPT, TEAM).click("Review plan first").tab("Spec").paste("spec.yaml", &spec.to_string());
    window.tab("Graph").sees_in(".node", "compose").click("Build it").sees_in(".verdict h2", "Validated");
    window.click("More ways to export").click("As a ZIP").sees_in(".toast", "Exported");
    let from_window = tree(&desktop.home.path("data/exports")).into_values().next().unwrap();

    desktop.home.write("spec.json", spec.to_string());
    desktop.tenon(&["render", "spec.json", "--zip", "cli.zip"]).exits(0);

    let server = Server::start(desktop.program(binary("tenon")), &[]);
    let from_http = server.zip(&server.run(json!({ "plan": { "kind": "agents", "spec": spec } })));

    let mut mcp = Service::start(
        desktop.program(binary("tenon")).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()),
    );
    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let call = json!({ "name": "generate", "arguments": { "spec": spec, "zip": "mcp.zip" } });
    for message in [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }),
    ] {
        writeln!(mcp.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
    let reply = BufReader::new(mcp.0.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    assert_eq!(serde_json::from_str::<Value>(&reply).unwrap()["result"]["isError"], false, "{reply}");

    for (way, zip) in [("the window", from_window), ("HTTP", from_http), ("MCP", read("mcp.zip"))] {
        assert!(zip == read("cli.zip"), "the ZIP from {way} differs from the command line's");
    }
}
