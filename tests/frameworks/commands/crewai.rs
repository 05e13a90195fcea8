//! `crewai run` in each kind of CrewAI project, and what only CrewAI's templates must see to.

use serde_json::{Value, json};
use tenon_tests::{Answer, ScriptedModel, run};

use crate::project::{Project, settings_for};
use crate::runs::small;
use crate::team::{task_of, tool_results};

/// CrewAI would end an answer at the first of these, and start it at the second.
const POEM: &str = "Bees {tools}\nObservation: they dance.\nFinal Answer: honey.";

fn runs_with_its_own_command(framework: &str, mode: &str) {
    let mut spec = small("poems", framework);
    spec["artifact_mode"] = json!(mode);
    spec["inputs"] = json!([{ "name": "topic", "default": "rain" }]);
    let project = Project::render(&spec).install();
    let poem = if mode == "yaml_only" { "A poem." } else { POEM };
    let model = ScriptedModel::start(move |request| match request.text() {
        text if text.contains("REFUSE") => Answer::Status(401, "Wrong key.".into()),
        text if text.contains("SAY NOTHING") => Answer::text(" \n"),
        _ => Answer::text(poem),
    });
    // As the README says. The example's own lines are what turn the command's telemetry off.
    let settings = settings_for(&model).map(|(name, value)| format!("{name}={value}\n")).concat();
    project.home.write("out/.env", format!("{}\n{settings}", project.home.read("out/.env.example")));
    let crewai = |inputs: Option<Value>| {
        let mut command = project.command("uv", &["run", "crewai", "run"]);
        match inputs.map(|inputs| inputs.to_string()) {
            Some(inputs) if framework == "crewai" && mode != "yaml_only" => {
                command.env("CREW_INPUTS", inputs)
            }
            Some(inputs) => command.args(["--inputs", &inputs]),
            None => &mut command,
        };
        run(command.env("UV_NO_SYNC", "1"))
    };

    crewai(None).exits(0).says(poem);
    crewai(Some(json!({ "request": "--In rhyme.", "topic": "the sea" }))).exits(0).says(poem);
    let texts: Vec<_> = model.received().iter().map(|request| request.text()).collect();
    let [plain, given] = &texts[..] else { panic!("{texts:#?}") };
    assert!(plain.contains("Write about rain."), "{plain}");
    assert!(given.contains("Write about the sea.") && given.contains("--In rhyme."), "{given}");

    crewai(Some(json!({ "request": "REFUSE" }))).exits(1).says("Wrong key.");
    crewai(Some(json!({ "request": "SAY NOTHING" }))).exits(1).says("The model's answer is empty.");
    project.stayed_on_this_machine();
}

#[test]
fn crewai_runs_a_crew_in_code() {
    runs_with_its_own_command("crewai", "code_only");
}

#[test]
fn crewai_runs_a_crew_in_code_and_yaml() {
    runs_with_its_own_command("crewai", "code_and_yaml");
}

#[test]
fn crewai_runs_a_crew_in_yaml() {
    runs_with_its_own_command("crewai", "yaml_only");
}

#[test]
fn crewai_runs_a_flow() {
    runs_with_its_own_command("crewai_flow", "code_only");
}

#[test]
fn a_crew_in_yaml_uses_its_providers_key_and_checks_a_tools_arguments() {
    let mut spec = small("poems", "crewai");
    spec["artifact_mode"] = json!("yaml_only");
    spec["llm"] = json!({ "provider": "groq" });
    spec["agents"][0]["tools"] = json!(["pay"]);
    let properties = json!({ "cents": { "type": "integer", "minimum": 1 }, "note": { "type": "string" } });
    spec["tools"] = json!([{
        "id": "pay", "template": "custom", "inputs": { "description": "Pay." },
        "parameters": { "type": "object", "required": ["cents"], "properties": properties },
    }]);
    let project = Project::render(&spec).install();
    let model = ScriptedModel::start(|request| match tool_results(request).len() {
        cents @ (0 | 1) => Answer::call("pay", json!({ "cents": cents, "note": null })),
        _ => Answer::text("Paid."),
    });

    project.home.write("out/.env", project.home.read("out/.env.example"));
    let mut command = project.command("crewai", &["run", "--definition", "crew.yaml"]);
    command.envs([("GROQ_API_BASE", &*model.url), ("GROQ_API_KEY", "groq-key"), ("OPENAI_API_KEY", "other")]);
    run(&mut command).exits(0).says("Paid.");

    let last = model.received().pop().unwrap();
    assert_eq!(last.headers["authorization"], "Bearer groq-key");
    let told = tool_results(&last);
    assert!(told[0].contains("less than the minimum") && told[1].contains("not written yet"), "{told:?}");
    project.stayed_on_this_machine();
}

/// Two tasks wait side by side. Neither is asked again, and the task after them waits too.
fn every_open_question_is_raised_at_once(framework: &str) {
    let mut spec = small("notes", framework);
    spec["tools"] = json!([{ "id": "save", "template": "file_writer", "approval": true }]);
    spec["agents"][0]["tools"] = json!(["save"]);
    let task = |id: &str, after: &[&str]| json!({ "id": id, "description": format!("<<{id}>>"), "agent_id": "poet", "depends_on": after });
    spec["tasks"] = json!([task("left", &[]), task("right", &[]), task("sum", &["left", "right"])]);
    let project = Project::render(&spec).install();
    let model = ScriptedModel::start(|request| match (task_of(request), tool_results(request).len()) {
        (task, 0) if task != "sum" => Answer::call("save", json!({ "path": task, "content": "Buzz" })),
        _ => Answer::text("Done."),
    });
    let script = format!(
        "from notes.{} import run\n\
         from notes.job import Job\n\
         from notes.journal import WaitingError\n\
         job = Job()\n\
         try: run(job)\n\
         except WaitingError as error: job.journal.decisions = {{q.id: q.task == 'left' for q in error.questions}}\n\
         print(len(job.journal.decisions), run(job)['sum'])",
        if framework == "crewai" { "crew" } else { "flow" },
    );

    run(project.command("python", &["-c", &script]).envs(settings_for(&model))).exits(0).says("2 Done.");

    let mut asked: Vec<_> = model.received().iter().map(task_of).collect();
    assert_eq!(asked.pop().unwrap(), "sum");
    asked.sort();
    assert_eq!(asked, ["left", "left", "right", "right"]);
    assert!(project.path("output/left").exists() && !project.path("output/right").exists());
}

#[test]
fn a_crew_raises_every_open_question_at_once() {
    every_open_question_is_raised_at_once("crewai");
}

#[test]
fn a_flow_raises_every_open_question_at_once() {
    every_open_question_is_raised_at_once("crewai_flow");
}
