//! Planning with a model: one call, at most one repair, and the cache.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, Ran, ScriptedModel, tree};

use crate::{BRIEF, each, spec_in};

/// A reply in the form that the planner asks for.
fn reply(task: &str) -> Value {
    json!({
        "name": "brief-desk",
        "description": "Writes briefs.",
        "tools": [{ "id": "save", "template": "file_writer", "inputs": [{ "name": "output_dir", "value": "briefs" }] }],
        "agents": [{ "id": "Lead Writer", "role": "Writer", "goal": "Write.", "backstory": "", "tools": ["save"] }],
        "tasks": [{
            "id": "write", "description": task, "agent_id": "Lead Writer", "expected_output": "A brief.",
            "depends_on": [], "choices": [], "when": null, "repeat": null, "approval": false,
        }],
        "unmet": [],
    })
}

fn with(mut reply: Value, field: &str, value: Value) -> Value {
    reply[field] = value;
    reply
}

fn planner(answers: impl IntoIterator<Item = Answer>) -> ScriptedModel {
    ScriptedModel::by_role(answers.into_iter().map(|answer| ("planner", answer)))
}

fn tenon(home: &Home, model: &ScriptedModel, args: &[&str]) -> Ran {
    home.tenon(&[args, &model.args()].concat())
}

#[test]
fn one_call_gives_a_spec_and_what_is_unmet_is_shown_everywhere() {
    const UNMET: &str = "It cannot run every Monday.";
    let (home, model) =
        (Home::new(), planner([Answer::json(with(reply("Write it."), "unmet", json!([UNMET])))]));
    home.write("style.md", "Never use the passive voice.");
    let ran = tenon(&home, &model, &["new", BRIEF, "--attach", "style.md", "-o", "out", "--json"]).exits(0);

    let [request] = &model.received()[..] else { panic!("{:?}", model.roles()) };
    for part in [BRIEF, "Never use the passive voice.", "Never write code.", "pdf_reader"] {
        assert!(request.text().contains(part), "{part} in {}", request.text());
    }
    assert_eq!(
        request.body["response_format"]["json_schema"]["schema"]["properties"]["tasks"]["type"],
        "array"
    );

    let (project, spec) = (ran.json(), spec_in(&home, "out"));
    assert_eq!(
        json!([project["name"], project["verdict"], project["unmet"]]),
        json!(["brief-desk", "validated", [UNMET]])
    );
    assert!(each(&project["repairs"], "field").contains(&"agents[0].id"));
    assert_eq!(
        json!([spec["framework"], spec["tools"][0]["inputs"]["output_dir"]]),
        json!(["langgraph", "briefs"])
    );
    assert!(ran.stderr.find(UNMET).unwrap() < ran.stderr.find("Rendering").unwrap(), "{}", ran.stderr);
    assert!(home.read("out/README.md").contains(UNMET));
}

#[test]
fn what_the_model_drops_is_unmet_although_it_claims_to_cover_it() {
    let coverage = json!([{ "part": 3, "by": ["write"] }]);
    let model = planner([Answer::json(with(reply("Write it, and put it in Notion."), "coverage", coverage))]);
    let prompt = format!("{BRIEF} and saves it to Notion");
    let spec = tenon(&Home::new(), &model, &["plan", &prompt]).exits(0).json();
    assert!(model.received()[0].text().contains("3. saves it to Notion"), "{}", model.received()[0].text());
    assert_eq!(spec["unmet"], json!(["\"saves it to Notion\": no agent has a tool for this."]));
}

#[test]
fn any_reply_that_loads_as_a_spec_is_taken_without_a_second_call() {
    let whole = with(
        reply("Write it."),
        "tools",
        json!([{ "id": "save", "template": "file_writer", "inputs": { "output_dir": "x" } }]),
    );
    let least = json!({ "agents": [{ "role": "Writer" }], "tasks": [{ "description": "Write it." }] });
    let replies = [
        with(whole.clone(), "runtime", json!({ "serve_api": true })).to_string(),
        with(whole, "framework", "crewai".into()).to_string(),
        least.to_string(),
        json!({ "spec": least }).to_string(),
        format!("<think>They want {{a team}}.</think>Here it is:\n```json\n{least:#}\n```\nEnjoy!"),
        "name: desk\nagents:\n  - role: Writer\ntasks:\n  - description: Write it.\n".into(),
        "Sure.\n```yaml\nagents:\n  - role: Writer\n    tools: []\ntasks:\n  - description: Write it.\n```"
            .into(),
    ];
    for text in replies {
        let model = planner([Answer::text(&text)]);
        let spec = tenon(&Home::new(), &model, &["plan", BRIEF]).exits(0).json();
        assert_eq!(
            json!([spec["framework"], spec["tasks"][0]["description"]]),
            json!(["langgraph", "Write it."]),
            "{text}"
        );
        assert_eq!(model.roles(), ["planner"]);
    }
}

#[test]
fn an_unusable_reply_is_sent_back_once_with_its_fault() {
    let broken = with(reply("First."), "agents", json!([{ "id": "someone" }, { "id": "else" }]));
    let model = planner([Answer::json(broken), Answer::json(reply("Second."))]);
    let spec = tenon(&Home::new(), &model, &["plan", BRIEF]).exits(0).json();
    assert_eq!(spec["tasks"][0]["description"], "Second.");
    assert!(model.received()[1].text().contains("There is no agent \"Lead Writer\"."));
}

#[test]
fn after_two_unusable_replies_the_keywords_plan_and_nothing_is_cached() {
    let code = Answer::text("```python\nprint('written by a model')\n```");
    let (home, model) = (Home::new(), planner([code.clone(), code, Answer::json(reply("Third."))]));
    tenon(&home, &model, &["new", BRIEF, "-o", "out"])
        .exits(0)
        .says("the plan comes from the prompt's keywords");
    assert_eq!(model.roles().len(), 2);
    home.tenon(&["new", BRIEF, "--no-llm", "-o", "keywords"]).exits(0);
    assert!(tree(&home.path("out")) == tree(&home.path("keywords")));
    tenon(&home, &model, &["plan", BRIEF]).exits(0).says("Third.");
}

#[test]
fn a_plan_is_cached_by_prompt_options_and_model_until_fresh_is_asked_for() {
    let mut calls = 0;
    let model = ScriptedModel::start(move |_| {
        calls += 1;
        Answer::json(reply(&format!("Answer {calls}.")))
    });
    let home = Home::new();
    tenon(&home, &model, &["new", BRIEF, "-o", "first"]).exits(0);
    tenon(&home, &model, &["new", BRIEF, "-o", "second"]).exits(0).says("--fresh");
    assert!(tree(&home.path("first")) == tree(&home.path("second")));

    let longer = format!("{BRIEF} in French");
    let asks: [(&[&str], &str); 6] = [
        (&["plan", BRIEF], "Answer 1."),
        (&["plan", &longer], "Answer 2."),
        (&["plan", BRIEF, "--framework", "react"], "Answer 3."),
        (&["plan", BRIEF, "--fresh"], "Answer 4."),
        (&["plan", BRIEF], "Answer 4."),
        (&["plan", &longer], "Answer 2."),
    ];
    for (args, answer) in asks {
        assert_eq!(tenon(&home, &model, args).exits(0).json()["tasks"][0]["description"], answer, "{args:?}");
    }
    home.tenon(&["plan", BRIEF, "--model", "compatible/other", "--base-url", &model.url])
        .exits(0)
        .says("Answer 5.");
    assert_eq!(model.roles().len(), 5);
}

#[test]
fn what_the_planner_could_not_read_is_unmet() {
    let (home, model) = (Home::new(), planner([Answer::json(reply("Write it."))]));
    home.write("rules.md", "Follow this rule closely.\n".repeat(20_000));
    let unread = home.tenon(&["plan", BRIEF, "--attach", "rules.md", "--no-llm"]).exits(0).json();
    assert_eq!(unread["unmet"], json!(["The attachment \"rules.md\": only a model can read it."]));
    for _then_from_the_cache in 0..2 {
        let cut = tenon(&home, &model, &["plan", BRIEF, "--attach", "rules.md"]).exits(0).json();
        assert!(cut["unmet"][0].as_str().unwrap().contains("too long for compatible/scripted"), "{cut:#}");
    }
}

#[test]
fn an_unsupported_combination_is_refused_before_any_call() {
    let (home, model) = (Home::new(), planner([]));
    let refused = tenon(&home, &model, &["new", "A LangGraph research team, YAML only"]).exits(2);
    refused.says("LangGraph has no mode yaml_only.").says("These would work: ").says("crewai (");
    tenon(&home, &model, &["plan", BRIEF, "--no-llm"]).exits(0);
    assert!(model.received().is_empty());
}

#[test]
fn a_chosen_model_that_refuses_the_key_is_not_passed_over() {
    let (home, model) = (Home::new(), planner([Answer::Status(401, "Incorrect API key".into())]));
    tenon(&home, &model, &["new", BRIEF, "-o", "out"]).exits(3).says("key");
    assert!(!home.path("out").exists());
}

#[test]
fn a_refinement_sends_the_spec_and_keeps_what_the_reply_leaves_out() {
    let (home, model) = (
        crate::newsroom(),
        planner([Answer::json(with(reply("Write a sonnet."), "name", "newsroom".into()))]),
    );
    home.tenon(&["new", "--plan", "spec.yaml"]).exits(0);
    let project =
        tenon(&home, &model, &["refine", "newsroom", "Write sonnets instead", "-o", "out", "--json"])
            .exits(0)
            .json();
    let asked = model.received()[0].text();
    assert!(asked.contains("Judge the brief.") && asked.contains("Write sonnets instead"), "{asked}");
    let spec = spec_in(&home, "out");
    let kept =
        json!([project["version"], spec["version"], spec["llm"]["temperature"], spec["inputs"][0]["name"]]);
    assert_eq!(kept, json!([2, "1.2.0", 0.7, "audience"]));
    assert_eq!(each(&spec["tasks"], "description"), ["Write a sonnet."]);
}
