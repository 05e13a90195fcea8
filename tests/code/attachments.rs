//! PDFs and images that go with a request: who sees them, and what is refused.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::json;
use tenon_tests::{Answer, Home, Received, ScriptedModel, repository};

use crate::grades::{asked, assert_has, code, no_findings, with};
use crate::samples::Sample::Python;

const TEAM: &str = "A LangGraph team of agents that fills in this form";

fn home() -> Home {
    let home = Home::new();
    for name in ["paper.pdf", "locked.pdf", "mock-up.png"] {
        home.write(name, std::fs::read(repository().join("crates/engine/fixtures").join(name)).unwrap());
    }
    home
}

fn has_mock_up(home: &Home, request: &Received) -> bool {
    let base64 = BASE64_STANDARD.encode(std::fs::read(home.path("mock-up.png")).unwrap());
    request.body["messages"][1]["content"][0]["image_url"]["url"] == format!("data:image/png;base64,{base64}")
}

#[test]
fn a_rejected_image_stops_the_run_and_once_resumed_each_role_that_needs_it_sees_it() {
    let (home, prompt) = (home(), Python.prompt());
    let blind =
        ScriptedModel::start(|_| Answer::Status(400, "this model does not support image input".into()));
    let args = ["new", &prompt, "--attach", "paper.pdf", "--attach", "mock-up.png"];
    with(&home, &blind, &args).exits(2).says("did not accept the attached images");
    assert_eq!(blind.roles(), ["analyzer"]);

    let tagged = |path: &str, text: String| Answer::text(format!("<file path=\"{path}\">\n{text}</file>"));
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "analyzer" => Answer::json(Python.plan("passes")),
        "tester" => tagged("tests/test_marks.py", Python.tests("r1", "passes", 50)),
        "writer" => tagged("marks.py", Python.function("passes", "n > 50")),
        "debugger" => code(&Python.function("passes", "n >= 50")),
        _ => no_findings(),
    });
    let listed = home.tenon(&["list", "--json"]).exits(0).json();
    let project = with(&home, &model, &["resume", listed[0]["id"].as_str().unwrap()]).exits(0).json();
    assert_eq!(project["verdict"], "verified");
    assert_has(&asked(&model, "analyzer")[0], "[Page 1 of 2]");
    assert_has(&asked(&model, "analyzer")[0], "2^{10} = 1024");
    let received = model.received();
    let mut seen =
        Vec::from_iter(received.iter().map(|request| (request.role.as_str(), has_mock_up(&home, request))));
    seen.dedup();
    assert_eq!(
        seen,
        [
            ("analyzer", true),
            ("tester", true),
            ("writer", true),
            ("drafter", true),
            ("debugger", false),
            ("reviewer", true)
        ]
    );
}

#[test]
fn a_model_that_cannot_see_is_refused_before_anything_is_stored_or_asked() {
    let (home, prompt, model) = (home(), Python.prompt(), Python.model("passes", Vec::new()));
    let set = |name: &str, value: &str| home.tenon(&["config", "set", name, value]).exits(0);
    set("connections.compatible.url", &model.url);
    set("model", "compatible/scripted");
    set("connections.other.url", &model.url);
    // The price table knows that this model takes no images.
    set("roles.reviewer", "other/gpt-audio");
    let new = ["new", &prompt, "--attach", "mock-up.png", "--json"];
    home.tenon(&new)
        .exits(2)
        .says("no_vision")
        .says("the reviewer's model")
        .says("connections.other.vision true");
    set("connections.compatible.context", "2048");
    home.tenon(&new).exits(3).says("The images take about 1,120 tokens");
    set("connections.compatible.vision", "false");
    home.tenon(&["plan", TEAM, "--attach", "mock-up.png"]).exits(2).says("cannot see mock-up.png");
    assert_eq!(home.tenon(&["list", "--json"]).exits(0).json(), json!([]));
    assert_eq!(model.roles(), [""; 0]);

    set("roles.analyzer", "other/gpt-audio");
    set("connections.other.vision", "true");
    home.tenon(&["plan", &prompt, "--attach", "mock-up.png"]).exits(0);
    assert!(has_mock_up(&home, &model.received()[0]));
}

#[test]
fn the_planner_sees_an_image_and_its_cache_knows_it() {
    let home = home();
    let spec = home.tenon(&["plan", TEAM, "--no-llm", "--attach", "mock-up.png"]).exits(0).json();
    assert_has(&spec["unmet"].to_string(), "mock-up.png");
    let model = ScriptedModel::start(move |_| Answer::json(spec.clone()));
    let plan = || with(&home, &model, &["plan", TEAM, "--attach", "mock-up.png"]).exits(0);
    plan();
    plan();
    assert!(matches!(&model.received()[..], [only] if has_mock_up(&home, only)));
    home.write("mock-up.png", std::fs::read(repository().join("icons/32x32.png")).unwrap());
    plan();
    assert_eq!(model.roles(), ["planner", "planner"]);
}

#[test]
fn what_cannot_be_attached_is_refused_and_a_lost_page_is_reported() {
    let home = home();
    let plan = |args: &[&str]| home.tenon(&[&["plan", "--no-llm"], args].concat());
    plan(&[TEAM, "--attach", "locked.pdf"]).exits(2).says("needs a password");
    plan(&["--file", "paper.pdf"]).exits(2).says("--attach");
    let many = [[TEAM].as_slice(), &["--attach", "mock-up.png"].repeat(21)].concat();
    plan(&many).exits(2).says("limit of 20");

    // Object 64, the second page's contents, gets a filter that no reader knows.
    let mut paper = std::fs::read(home.path("paper.pdf")).unwrap();
    let find = |from, word: &[u8]| (from..paper.len()).find(|at| paper[*at..].starts_with(word)).unwrap();
    let filter = find(find(0, b"\n64 0 obj"), b"FlateDecode");
    paper[filter] = b'X';
    home.write("torn.pdf", paper);
    plan(&[TEAM, "--attach", "torn.pdf"]).exits(0).says("Part of torn.pdf was not read: page 2");
}
