//! Over HTTP, a run waits for a person, and goes on in another process without doing anything twice.

use serde_json::{Value, json};
use tenon_tests::{Answer, ScriptedModel, run};

use crate::project::{Project, Running};
use crate::servers::{TOKEN, send};
use crate::target::Target;
use crate::team::{task_of, tool_results};

fn spec(target: Target) -> Value {
    json!({
        "name": "notes", "framework": target.framework, "artifact_mode": target.mode, "llm": { "provider": "openai" },
        "runtime": { "serve_api": true, "chat": true },
        "agents": [{ "id": "thinker" }, { "id": "scribe", "tools": ["save"] }],
        "tools": [{ "id": "save", "template": "file_writer", "approval": true }],
        "tasks": [
            { "id": "think", "description": "<<think>>", "agent_id": "thinker" },
            { "id": "write", "description": "<<write>>", "agent_id": "scribe", "depends_on": ["think"] },
        ],
    })
}

/// The scribe saves a file, and then says what its tool told it.
fn scribe() -> ScriptedModel {
    ScriptedModel::start(|request| match (&*task_of(request), tool_results(request).pop()) {
        ("write", None) => Answer::call("save", json!({ "path": "note.md", "content": "Buzz" })),
        (_, result) => Answer::Text(format!("Told: {}", result.unwrap_or_default())),
    })
}

pub fn outlast_the_server(target: Target) {
    let (project, model) = (Project::render(&spec(target)).install(), scribe());
    let note = project.path("output/note.md");
    let serve =
        || Running::listening(project.python(&model, &["--serve", "--port"]).env("SERVER_TOKEN", TOKEN));
    let post = |port, path: &str, body| send(port, path, Some(body)).unwrap();
    let decide = |port, waiting: &Value, yes: bool, stream: bool| {
        let (run, question) =
            (waiting["run"].as_str().unwrap(), waiting["questions"][0]["id"].as_str().unwrap());
        post(port, &format!("/runs/{run}"), json!({ "decisions": { question: yes }, "stream": stream }))
    };

    let (server, port) = serve();
    let (status, waiting) = post(port, "/run", json!({ "request": "I am Bee.", "thread": "hive" }));
    assert_eq!(status, 409, "{waiting} {}", server.output());
    assert_eq!(waiting["questions"][0]["arguments"], json!({ "path": "note.md", "content": "Buzz" }));
    assert!(!note.exists());
    drop(server);

    let (server, port) = serve();
    assert_eq!(send(port, "/runs", None).unwrap().1[0]["run"], waiting["run"]);
    let mistaken = json!({ "run": waiting["run"], "questions": [{ "id": "another" }] });
    assert_eq!(decide(port, &mistaken, true, false).0, 422);
    let (status, reply) = decide(port, &waiting, true, false);
    assert_eq!((status, &reply["thread"]), (200, &json!("hive")), "{reply} {}", server.output());
    assert!(reply["answers"]["write"].as_str().unwrap().starts_with("Told: Saved"), "{reply}");
    assert_eq!(std::fs::read_to_string(&note).unwrap(), "Buzz");
    assert_eq!(model.received().iter().map(task_of).collect::<Vec<_>>(), ["think", "write", "write"]);
    assert_eq!(decide(port, &waiting, true, false).0, 404);

    std::fs::remove_file(&note).unwrap();
    let (_, waiting) = post(port, "/run", json!({ "request": "Again.", "thread": "hive" }));
    assert!(model.received()[3].text().contains("I am Bee."));
    let (status, events) = decide(port, &waiting, false, true);
    let names: Vec<_> =
        events.as_str().unwrap().lines().filter_map(|line| line.strip_prefix("event: ")).collect();
    assert_eq!((status, &names[..]), (200, &["text", "task", "done"][..]), "{events}");
    assert!(events.as_str().unwrap().contains("A person refused") && !note.exists(), "{events}");
    drop(server);

    // The command line shares the conversation, and with nobody to ask it stops.
    let asked = model.received().len();
    run(&mut project.python(&model, &["And now?", "--thread=hive"]))
        .exits(1)
        .says("The call of save was not approved");
    assert!(model.received()[asked].text().contains("Again.") && !note.exists());
    project.stayed_on_this_machine();
}
