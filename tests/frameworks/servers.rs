//! The HTTP API and the MCP server that wrap a project.

use serde_json::{Value, json};
use tenon_tests::{run, wait_until};

use crate::project::{Project, Running, fixture};
use crate::services::Services;
use crate::target::Target;
use crate::team::{REQUEST, TOPIC, task_of};

pub const TOKEN: &str = "for-the-tests";

/// The servers' code is shared, so the default run tries it with each generation of the MCP SDK.
#[test]
fn in_a_crew() {
    answer_real_clients(Target { framework: "crewai", mode: "code_and_yaml" });
}

#[test]
fn in_langgraph() {
    answer_real_clients(Target { framework: "langgraph", mode: "code_only" });
}

pub fn answer_real_clients(target: Target) {
    let project = Project::render(&target.spec()).install();
    let services = Services::start(&project);
    let mut job = json!({ "request": REQUEST, "inputs": { "topic": TOPIC } });
    let mut answers = json!({ "self": target.answer("aside"), "run": target.answer("tools") });
    if target.branches() {
        job["approve"] = json!(["publish"]);
        answers["publish"] = json!(target.answer("publish"));
    }

    let model = target.model(&services);
    let mut serve = project.python(&model, &["--serve", "--port"]);
    let (server, port) = Running::listening(serve.env("SERVER_TOKEN", TOKEN));
    refuses_strangers(port, "/run", &job, TOKEN);
    assert!(model.received().is_empty());
    assert_eq!(send(port, "/is/up", None), Some((200, json!({ "status": "ok" }))));
    assert_eq!(send(port, "/run", Some(job.clone())), Some((200, json!({ "answers": answers }))));
    target.check(&project.spec, &model.received(), &services);
    let status = |job: Value| send(port, "/run", Some(job)).unwrap().0;
    assert_eq!(status(json!({ "inputs": { "colour": "red" } })), 422);
    assert_eq!(status(json!({ "request": "REFUSE" })), 502);
    if target.branches() {
        assert_eq!(status(json!({})), 409);
    }

    // Neither of two independent tasks is ever answered, so both are asked only if they run side by side.
    std::thread::spawn(move || send(port, "/run", Some(json!({ "request": "HANG" }))));
    wait_until("two tasks side by side", || {
        let hanging = model.received().into_iter().filter(|request| request.text().contains("HANG"));
        let asked: Vec<_> = hanging.map(|request| task_of(&request)).collect();
        asked.contains(&"left".into()) && asked.contains(&"right".into())
    });
    assert_eq!(send(port, "/is/up", None).unwrap().0, 200);
    drop(server);

    project.save_settings_as_utf16();
    let model = target.model(&services);
    let (server, port) = Running::listening(&mut project.python(&model, &["--mcp", "--port"]));
    let printed = server.output();
    let token = printed.lines().find_map(|line| line.strip_prefix("Authorization: Bearer ")).unwrap();
    refuses_strangers(port, "/mcp", &json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }), token);
    let mut client = project.command("python", &[]);
    client.env("TEAM_TOKEN", token);
    client
        .arg(fixture("mcp_call.py"))
        .arg(project.path(&format!("src/{}/tools/mcp_client.py", project.package())));
    let replies = run(client.args([format!("http://127.0.0.1:{port}/mcp"), job.to_string()])).exits(0).json();
    assert_eq!((&replies["tools"], &replies["answers"]), (&json!(["run"]), &answers));
    let error = replies["wrong_input"].as_str().unwrap();
    assert!(error.starts_with("Error: ") && error.contains("No input is named 'colour'"), "{error}");
    target.check(&project.spec, &model.received(), &services);
    project.stayed_on_this_machine();
}

fn refuses_strangers(port: u16, path: &str, body: &Value, token: &str) {
    let status = |headers: &[(&str, &str)]| send_with(port, path, Some(body.clone()), headers).unwrap().0;
    let bearer = ("Authorization", &*format!("Bearer {token}"));
    assert_eq!(status(&[]), 401);
    assert_eq!(status(&[("Authorization", &bearer.1[..bearer.1.len() - 1])]), 401);
    assert_eq!(status(&[bearer, ("Host", "127.0.0.1.pages.test")]), 403);
    assert_eq!(status(&[bearer, ("Origin", "http://pages.test")]), 403);
}

pub fn send(port: u16, path: &str, body: Option<Value>) -> Option<(u16, Value)> {
    send_with(port, path, body, &[("Authorization", &format!("Bearer {TOKEN}"))])
}

/// A GET, or with a body a POST. None if the server went away. A reply that is not JSON is given as text.
fn send_with(port: u16, path: &str, body: Option<Value>, headers: &[(&str, &str)]) -> Option<(u16, Value)> {
    #[expect(deprecated, reason = "it is the provider that Tenon itself uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let url = format!("http://127.0.0.1:{port}{path}");
        let request = body.map_or_else(|| client.get(&url), |body| client.post(&url).json(&body));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = request.send().await.ok()?;
        let (status, text) = (response.status().as_u16(), response.text().await.ok()?);
        Some((status, serde_json::from_str(&text).unwrap_or(text.into())))
    })
}
