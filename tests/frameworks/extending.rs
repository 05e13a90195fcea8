//! The worked example of docs/extending.md, taken from that page.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, ScriptedModel, repository, run};

use crate::project::Project;
use crate::runs::small;
use crate::team::tool_results;

/// A home with each file that the page shows as a path in bold, followed by a code block.
fn extended() -> Home {
    let (home, page) =
        (Home::new(), std::fs::read_to_string(repository().join("docs/extending.md")).unwrap());
    for listing in page.split("\n**`templates/").skip(1) {
        let (path, rest) = listing.split_once("`**\n\n```").unwrap();
        let code = rest.split_once('\n').unwrap().1.split_once("```").unwrap().0;
        home.write(&format!("data/templates/{path}"), code);
    }
    home
}

fn planned(home: Home, prompt: &str) -> Project {
    let made = home.tenon(&["new", prompt, "--no-llm", "-o", "out", "--json"]).exits(0).json();
    assert_eq!(made["verdict"], "validated");
    Project::in_home(home).install()
}

fn ids(rows: &Value) -> Vec<&str> {
    rows.as_array().unwrap().iter().map(|row| row["id"].as_str().unwrap()).collect()
}

#[test]
fn a_tool_is_planned_rendered_and_called() {
    let project = planned(extended(), "A ReAct agent that edits an essay and checks the word count");
    let model = ScriptedModel::start(|request| match tool_results(request).pop() {
        None if request.body["tools"].is_array() => {
            Answer::call("word_count", json!({ "text": "to be or not" }))
        }
        result => Answer::Text(result.unwrap_or("Done.".into())),
    });
    run(&mut project.python(&model, &[])).exits(0);
    let results: Vec<_> = model.received().iter().flat_map(tool_results).collect();
    assert_eq!(results[0], "4 words; the limit is 500.");
}

#[test]
fn a_framework_is_planned_and_passes_the_tests_that_it_inherits() {
    let project =
        planned(extended(), "A bare Claude team where one agent drafts a poem and another reviews it");
    assert_eq!(
        (&project.spec["framework"], &project.spec["llm"]["provider"]),
        (&json!("bare"), &json!("anthropic"))
    );
    project.passes_its_own_checks();

    let mut spec = small("poems", "bare");
    spec["agents"][0]["tools"] = json!(["word_count"]);
    project.home.write("tools.json", spec.to_string());
    project
        .home
        .tenon(&["render", "tools.json", "-o", "refused"])
        .exits(2)
        .says("cannot use the tool word_count");
}

#[test]
fn a_broken_folder_is_named_and_spoils_nothing_else() {
    let home = extended();
    home.write("data/templates/tools/weather/manifest.toml", "name = \"Weather\"\ndescription = oops\n");
    let catalog = home.tenon(&["frameworks", "--json"]).exits(0).json();
    assert_eq!(catalog["broken"][0]["folder"], "tools/weather");
    assert!(ids(&catalog["frameworks"]).contains(&"bare") && ids(&catalog["tools"]).contains(&"word_count"));
    assert!(catalog["frameworks"][0]["tools"].as_array().unwrap().contains(&json!("word_count")));
    home.tenon(&["frameworks"]).exits(0).says("tools/weather").says("line 2");

    let mut spec = small("poems", "langgraph");
    spec["tools"] = json!([{ "id": "sky", "template": "weather" }]);
    home.write("weather.json", spec.to_string());
    home.tenon(&["render", "weather.json", "-o", "refused"]).exits(2).says("tools/weather is broken");
    Project::render_in(home, &small("poems", "langgraph"));
}

/// The page's framework with `features` in place of its own, and with a `run` of its own if one is given.
fn bare_with(features: &str, run: Option<&str>) -> Home {
    let (home, manifest) = (extended(), "data/templates/frameworks/bare/manifest.toml");
    let others = home
        .read(manifest)
        .lines()
        .filter(|line| !line.starts_with("features"))
        .collect::<Vec<_>>()
        .join("\n");
    home.write(manifest, format!("features = {features}\n{others}"));
    if let Some(run) = run {
        home.write("data/templates/frameworks/bare/always/src/PACKAGE/workflow.py", run);
    }
    home
}

/// A review, and a payment that needs its yes and a person's.
fn payment() -> Value {
    json!({
        "name": "claims", "framework": "bare", "agents": [{ "id": "clerk" }],
        "tasks": [
            { "id": "review", "description": "Judge it.", "choices": ["approved", "rejected"] },
            { "id": "pay", "description": "Pay.", "when": { "task": "review", "is": "approved" }, "approval": true },
        ],
    })
}

#[test]
fn a_framework_that_only_answers_in_text_gets_branches_and_approval_from_the_shared_parts() {
    let home = bare_with(r#"["choices", "when", "approval"]"#, None);
    Project::render_in(home, &payment()).install().passes_its_tests(&[]);
}

#[test]
fn a_framework_that_lists_a_feature_and_ignores_it_fails_its_tests() {
    const EACH_IN_TURN: &str = "import asyncio
from .agents import consult
from .tasks import TASKS
from .turn import Turn

def run(job):
    answers = {}
    for task in TASKS.values():
        answers[task.id] = asyncio.run(consult(task.agent, job, task.prompt(job, answers), Turn()))
    return answers
";
    let home = bare_with(r#"["choices", "when", "approval", "chat"]"#, Some(EACH_IN_TURN));
    let mut spec = payment();
    spec["runtime"] = json!({ "chat": true });
    let project = Project::render_in(home, &spec).install();
    let tested = run(&mut project.command("pytest", &["-q", "--tb=no"])).exits(1);
    for file in ["test_approval", "test_branches", "test_choices", "test_chat"] {
        assert!(tested.stdout.contains(&format!("FAILED tests/{file}.py")), "{}", tested.stdout);
    }
}

#[test]
fn a_provider_takes_one_manifest_and_an_unknown_protocol_is_refused() {
    let (home, mut spec) = (extended(), small("poems", "react"));
    home.write(
        "data/templates/providers/odd/manifest.toml",
        "name = 'Odd'\nprotocol = 'morse'\ndefault_model = 'm'\n",
    );
    spec["llm"] = json!({ "provider": "odd" });
    home.write("odd.json", spec.to_string());
    home.tenon(&["render", "odd.json", "-o", "refused"]).exits(2).says("whose protocol is morse");

    spec["llm"] = json!({ "provider": "together" });
    let project = Project::render_in(home, &spec).install();
    let (model, other) =
        (ScriptedModel::start(|_| Answer::text("A poem.")), ScriptedModel::start(|_| Answer::text("")));
    let mut python = project.python(&other, &[]);
    python.env("TOGETHER_BASE_URL", &model.url);
    run(&mut python).exits(2).says("TOGETHER_API_KEY is not set");
    assert_eq!(run(python.env("TOGETHER_API_KEY", "their-key")).exits(0).stdout, "A poem.\n");
    assert_eq!(model.received()[0].headers["authorization"], "Bearer their-key");
    assert!(other.received().is_empty());
}

#[test]
fn with_a_turn_it_streams_and_chats() {
    let (home, folder) = (bare_with(r#"["chat"]"#, None), "data/templates/frameworks/bare");
    let page = std::fs::read_to_string(repository().join("docs/extending.md")).unwrap();
    let listing = page.split_once("**`agent_basics.j2`**\n\n```jinja\n").unwrap().1;
    home.write(&format!("{folder}/agent_basics.j2"), listing.split_once("```").unwrap().0);
    let hooks = format!("{folder}/hooks.j2");
    home.write(&hooks, home.read(&hooks) + "{% set takes_turn = true %}\n");
    let mut spec = small("poems", "bare");
    spec["runtime"] = json!({ "chat": true });
    Project::render_in(home, &spec).install().passes_its_own_checks();
}
