//! `langgraph dev`, through the API that Studio uses.

use std::fs;

use serde_json::{Value, json};
use tenon_tests::{ScriptedModel, run, wait_until};

use super::{asking_spec, poet_and_scribe};
use crate::project::{Project, Running, settings_for};
use crate::servers::send;
use crate::team::task_of;

/// One conversation with a server that was started as the project's README says.
struct Thread {
    server: Running,
    port: u16,
    id: String,
}

impl Thread {
    fn start(project: &Project, model: &ScriptedModel) -> Self {
        // The README's `uv run` would need the index, and would outlive the process that the test ends.
        let readme = project.home.read("out/README.md");
        let (_, rest) = readme.split_once("uv run --env-file langgraph.env --with \"").unwrap();
        let (requirement, _) = rest.split_once("\" langgraph dev").unwrap();
        run(&mut project.uv(&["pip", "install", requirement])).exits(0);
        let settings = project.home.read("out/langgraph.env");

        let mut command = project.command("langgraph", &["dev", "--no-browser", "--no-reload", "--port"]);
        command.envs(settings.lines().filter_map(|line| line.split_once('='))).envs(settings_for(model));
        let (server, port) = Running::listening(&mut command);
        wait_until("the server to answer", || send(port, "/ok", None).is_some());
        let (_, thread) = send(port, "/threads", Some(json!({}))).unwrap();
        Self { server, port, id: thread["thread_id"].as_str().unwrap().into() }
    }

    fn call(&self, path: &str, body: Option<Value>) -> Value {
        let (status, reply) = send(self.port, path, body).unwrap();
        assert_eq!(status, 200, "{path}: {reply}\n{}", self.server.output());
        reply
    }

    fn run(&self, mut body: Value) -> Value {
        body["assistant_id"] = json!("poems");
        self.call(&format!("/threads/{}/runs/wait", self.id), Some(body))
    }

    fn say(&self, request: &str, inputs: Value) -> Value {
        let messages = json!([{ "type": "human", "content": [{ "type": "text", "text": request }] }]);
        self.run(json!({ "input": { "messages": messages, "inputs": inputs } }))
    }

    fn resume(&self, value: Value) -> Value {
        self.run(json!({ "command": { "resume": value } }))
    }
}

/// The id of the one question that a run waits on.
fn question_in(reply: &Value) -> String {
    let id = reply["__interrupt__"][0]["value"]["questions"][0]["id"].as_str();
    id.unwrap_or_else(|| panic!("It does not wait: {reply}")).into()
}

#[test]
fn langgraph_dev_runs_pauses_and_remembers() {
    let (project, model) = (Project::render(&asking_spec("langgraph")).install(), poet_and_scribe());
    let (first, second) = (project.path("output/0.md"), project.path("output/1.md"));
    let thread = Thread::start(&project, &model);
    let assistants = thread.call("/assistants/search", Some(json!({})));
    let assistant = format!("/assistants/{}", assistants[0]["assistant_id"].as_str().unwrap());
    assert!(
        thread.call(&format!("{assistant}/graph?xray=true"), None).to_string().contains("run_tasks:file")
    );
    assert!(thread.call(&format!("{assistant}/subgraphs"), None)["run_tasks"].is_object());

    let waiting = thread.say("I am Bee.", json!({ "topic": "wasps" }));
    assert!(model.received()[0].text().contains("about wasps."));
    let task = question_in(&waiting);
    assert_eq!(question_in(&thread.resume(json!(true))), task);
    let call = question_in(&thread.resume(json!({ &task: true })));
    assert!(!first.exists());
    let later = question_in(&thread.resume(json!({ &call: true })));
    fs::remove_file(&first).unwrap();

    // A yes that is sent again, even under an earlier interrupt's id, is no yes to the later call.
    let interrupt = waiting["__interrupt__"][0]["id"].as_str().unwrap();
    assert_eq!(question_in(&thread.resume(json!({ &call: true }))), later);
    assert_eq!(question_in(&thread.resume(json!({ interrupt: { &call: true } }))), later);
    let done = thread.resume(json!({ &later: false }));
    assert!(done["answers"]["file"].as_str().unwrap().contains("A person refused"), "{done}");
    assert_eq!(done["messages"][1]["content"], done["answers"]["file"]);
    assert!(!first.exists() && !second.exists());
    assert_eq!(model.received().iter().map(task_of).collect::<Vec<_>>(), ["write", "file", "file", "file"]);

    // The next run keeps the conversation, but no answer, input or decision.
    let task = question_in(&thread.run(json!({ "input": { "messages": [["user", "Who am I?"]] } })));
    let asked = model.received()[4].text();
    assert!(
        ["I am Bee.", "Told: ", "about rain.", "Who am I?"].iter().all(|part| asked.contains(part)),
        "{asked}"
    );
    let refused = thread.resume(json!({ &task: false }));
    assert_eq!(refused["__error__"]["message"], "The task file was not approved, so the run stopped.");
    assert!(thread.say("Hello.", json!({ "colour": "red" })).to_string().contains("No input is named"));
    assert_eq!(model.received().len(), 5);
    project.stayed_on_this_machine();
}
