//! The HTTP API and the MCP server that wrap a project.

use serde_json::{Value, json};
use tenon_tests::{run, wait_until};

use crate::project::{Project, Running, fixture};
use crate::services::Services;
use crate::team::{REQUEST, TOPIC, Target, task_of};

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
    let (server, port) = Running::listening(&mut project.python(&model, &["--serve", "--port"]));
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
    let (_server, port) = Running::listening(&mut project.python(&model, &["--mcp", "--port"]));
    let mut client = project.command("python", &[]);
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

/// A GET, or with a body a POST. None if the server went away.
fn send(port: u16, path: &str, body: Option<Value>) -> Option<(u16, Value)> {
    #[expect(deprecated, reason = "it is the provider that Tenon itself uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let url = format!("http://127.0.0.1:{port}{path}");
        let request = body.map_or_else(|| client.get(&url), |body| client.post(&url).json(&body));
        let response = request.send().await.ok()?;
        Some((response.status().as_u16(), response.json().await.ok()?))
    })
}
