//! `adk run` on a terminal, and `adk web` through the API that its page uses.

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};
use tenon_tests::{ScriptedModel, run};

use super::{asking_spec, poet_and_scribe};
use crate::project::{Project, Running, settings_for};
use crate::servers::send;
use crate::team::task_of;

fn adk(project: &Project, model: &ScriptedModel, args: &[&str]) -> Command {
    let mut command = project.command("adk", args);
    command.envs(settings_for(model));
    command
}

fn tasks_asked(model: &ScriptedModel) -> Vec<String> {
    model.received().iter().map(task_of).collect()
}

fn assert_second_turn_saw_the_first(model: &ScriptedModel) {
    let asked = model.received()[4].text();
    let parts = ["Poet of {verse}", "I am Bee.", "Told: A person refused", "about wasps.", "Who am I?"];
    assert!(parts.iter().all(|part| asked.contains(part)), "{asked}");
}

#[test]
fn adk_run_asks_and_remembers() {
    let (project, model) = (Project::render(&asking_spec("google_adk")).install(), poet_and_scribe());
    let typed = project.home.write("typed", "I am Bee.\nyes\nyes\nno\nWho am I?\nno\nexit\n");
    let mut command = adk(&project, &model, &["run", "src/poems", "--state", r#"{"topic": "wasps"}"#]);
    run(command.stdin(File::open(typed).unwrap()))
        .exits(0)
        .says("May the task file run?")
        .says("May the task file call save with this?")
        .says("[poems]: Told: A person refused")
        .says("[poems]: The task file was not approved");
    assert!(project.path("output/0.md").exists() && !project.path("output/1.md").exists());
    assert_eq!(tasks_asked(&model), ["write", "file", "file", "file", "write"]);
    assert_second_turn_saw_the_first(&model);

    // With its message as an argument, nobody is there to agree.
    let model = poet_and_scribe();
    run(&mut adk(&project, &model, &["run", "src/poems", "Hello."])).exits(2).says("PAUSED");
    assert_eq!(tasks_asked(&model), ["write"]);
    project.stayed_on_this_machine();
}

/// Sends a message of one part, and gives the part with which the reply ends.
fn message(port: u16, part: &Value) -> Value {
    let content = json!({ "role": "user", "parts": [part] });
    let body = json!({ "appName": "poems", "userId": "bee", "sessionId": "one", "newMessage": content });
    let (status, events) = send(port, "/run", Some(body)).unwrap();
    assert_eq!(status, 200, "{events}");
    events.as_array().unwrap().last().unwrap()["content"]["parts"][0].clone()
}

fn decision(asked: &Value, confirmed: bool) -> Value {
    let call = &asked["functionCall"];
    assert_eq!(call["name"], "adk_request_confirmation", "It does not wait: {asked}");
    json!({ "functionResponse": { "id": call["id"], "name": call["name"], "response": { "confirmed": confirmed } } })
}

#[test]
fn adk_web_asks_over_a_restart_and_remembers() {
    let (project, model) = (Project::render(&asking_spec("google_adk")).install(), poet_and_scribe());
    let (first, second) = (project.path("output/0.md"), project.path("output/1.md"));
    let start = || Running::listening(&mut adk(&project, &model, &["web", "src/poems", "--port"]));
    let (server, port) = start();
    assert_eq!(send(port, "/list-apps", None), Some((200, json!(["poems"]))));
    let session = json!({ "sessionId": "one", "state": { "topic": "wasps" } });
    assert_eq!(send(port, "/apps/poems/users/bee/sessions", Some(session)).unwrap().0, 200);

    let task = message(port, &json!({ "text": "I am Bee." }));
    let call = message(port, &decision(&task, true));
    assert_eq!(call["functionCall"]["args"]["originalFunctionCall"]["args"]["path"], "0.md");
    assert!(!first.exists());
    drop(server);

    let (_server, port) = start();
    let later = message(port, &decision(&call, true));
    fs::remove_file(&first).unwrap();
    // A yes that is sent again is no yes to the later call.
    assert_eq!(message(port, &decision(&call, true))["text"], "No run waits for this decision any more.");
    let answer = message(port, &decision(&later, false));
    assert!(answer["text"].as_str().unwrap().starts_with("Told: A person refused"), "{answer}");
    assert!(!first.exists() && !second.exists());

    let task = message(port, &json!({ "text": "Who am I?" }));
    let answer = message(port, &decision(&task, false));
    assert_eq!(answer["text"], "The task file was not approved, so the run stopped.");
    assert_eq!(tasks_asked(&model), ["write", "file", "file", "file", "write"]);
    assert_second_turn_saw_the_first(&model);
    project.stayed_on_this_machine();
}
