//! `new` and `plan` on the command line: plans that users edit, and input that is refused.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::*;

#[test]
fn bad_input_exits_2_with_a_next_step_and_costs_nothing() {
    let (home, model) = (Home::new(), model([]));
    home.write("full/mine.txt", "mine");
    home.write("huge.txt", "x ".repeat(1_000_001));
    home.write("plan.json", json!({ "requirements": [], "language": "python" }).to_string());
    home.write("typo.json", json!({ "requirements": [], "libaries": [] }).to_string());
    for (args, cause) in [
        (&["new"][..], "prompt is empty"),
        (&["new", " \n"], "prompt is empty"),
        (&["plan", ""], "prompt is empty"),
        (&["new", "--file", "absent.txt"], "Cannot read absent.txt"),
        (&["new", "--file", "huge.txt"], "2 MB"),
        (&["new", "--plan", "absent.json"], "Cannot read absent.json"),
        (&["new", "--plan", "plan.json"], "requirement that a test can show"),
        (&["new", "--plan", "typo.json"], "libaries"),
        (&["new", PROMPT, "--language", "cobol"], "cobol"),
        (&["new", PROMPT, "--framework", "autogen"], "autogen"),
        (&["new", PROMPT, "--budget=-1"], "budget"),
        (&["new", PROMPT, "--no-llm"], "take a model"),
        (&["new", PROMPT, "-o", "full"], "full"),
        (&["refine", "nothing", "Change it"], "nothing"),
        (&["resume", "nothing"], "nothing"),
    ] {
        let ran = with(&home, &model, args).exits(2).says(cause).says("hint: ");
        assert!(ran.json()["error"]["code"].is_string(), "{args:?}");
    }
    home.tenon(&["new", PROMPT, "--kind", "poem"]).exits(2).says("agents, code");
    assert_eq!(model.roles(), [""; 0]);
    assert_eq!(home.tenon(&["list", "--json"]).exits(0).json(), json!([]));
}

#[test]
fn a_code_project_with_no_model_says_how_to_get_one() {
    let ran = Home::new().tenon(&["new", PROMPT, "--json"]).exits(3).says("hint: ");
    assert_eq!(ran.json()["error"]["code"], "no_model");
}

#[test]
fn a_printed_plan_is_edited_and_built_without_planning_again() {
    let (home, model) = (Home::new(), model([]));
    let mut plan = with(&home, &model, &["plan", PROMPT]).exits(0).json();
    assert_eq!(home.tenon(&["list", "--json"]).json(), json!([]));
    plan["requirements"][1]["text"] = "Anything below zero raises ValueError.".into();
    let as_powershell_saves: Vec<u8> =
        format!("\u{feff}{plan:#}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    home.write("plan.json", as_powershell_saves);

    with(&home, &model, &["new", "--plan", "plan.json", "--quick", "-o", "out"]).exits(1);
    assert_eq!(model.roles(), ["analyzer", "tester", "writer"]);
    assert_has(&asked(&model, "tester")[0], "R2 (def test_r2_...): Anything below zero raises ValueError.");
}

#[test]
fn names_in_the_request_bind_and_invented_examples_do_not() {
    let mut sloppy = analysis();
    sloppy["examples"] = json!([{ "requirement": "1", "call": "mark(3)", "result": "'fail'" }, { "call": "grade( 80 )", "result": "\"pass\"" }]);
    sloppy["requirements"] = json!(["Passes from 50.", { "id": "REQ-2", "description": "Negatives raise." }]);
    sloppy["files"] =
        json!([{ "path": "`marks.py`", "interface": "def mark(score):" }, { "path": "tests/test_marks.py" }]);
    let (home, model) =
        (Home::new(), model([("analyzer", Answer::json(analysis())), ("analyzer", Answer::json(sloppy))]));
    home.write("design.md", "The mark is fifty.\r\nSo grade(80) is 'pass'.");
    let plan = with(&home, &model, &["plan", "Put def mark(score) in marks.py.", "--attach", "design.md"])
        .exits(0)
        .json();

    let retry = &asked(&model, "analyzer")[1];
    for part in ["names the file marks.py", "gives the function mark", "The mark is fifty.\nSo"] {
        assert_has(retry, part);
    }
    assert_eq!(plan["name"], "marks");
    assert_eq!(
        plan["examples"],
        json!([{ "requirement": "R1", "call": "grade( 80 )", "result": "\"pass\"" }])
    );
    assert_eq!(plan["files"].as_array().unwrap().len(), 1);
    assert_eq!(
        (&plan["files"][0]["path"], &plan["files"][0]["requirements"]),
        (&json!("marks.py"), &json!(["R1", "R2"]))
    );
}

#[test]
fn the_stand_in_for_the_projects_name_does_not_reach_the_plan() {
    let mut copied = analysis();
    copied["name"] = "grade_book".into();
    copied["files"][0]["path"] = "projectname.py".into();
    let (home, model) = (Home::new(), model([("analyzer", Answer::json(copied))]));
    let plan = with(&home, &model, &["plan", PROMPT]).exits(0).json();
    assert_has(&asked(&model, "analyzer")[0], "projectname.py");
    assert_eq!((&plan["name"], &plan["files"][0]["path"]), (&json!("grade"), &json!("grade.py")));
}

#[test]
fn a_model_that_cannot_plan_stops_the_run_and_another_can_take_over() {
    let (home, babbler) = (Home::new(), ScriptedModel::start(|_| Answer::text("Happy to help!")));
    let project = new(&home, &babbler, &["--quick"]).exits(1).says("no usable plan").json();
    assert_eq!((&project["verdict"], babbler.roles().len()), (&json!("stopped"), 3));
    let resumed = with(&home, &model([]), &["resume", project["id"].as_str().unwrap()]).exits(1).json();
    assert_eq!((&resumed["verdict"], &resumed["spend"]["calls"]), (&json!("unproven"), &json!(6)));
}

#[test]
fn the_users_own_prompt_template_is_used() {
    let (home, model) = (Home::new(), model([]));
    home.write("data/templates/prompts/analyzer.md", "House rules apply.\r\n{# user #}\r\n{{ request }}\r\n");
    with(&home, &model, &["plan", PROMPT]).exits(0);
    assert_eq!(asked(&model, "analyzer"), [format!("House rules apply.\n{PROMPT}")]);
}

#[test]
fn a_request_that_overflows_the_context_is_sent_again_shorter() {
    let overflow = Answer::Status(400, "This model's maximum context length is 4096 tokens.".into());
    let (home, model) = (Home::new(), model([("analyzer", overflow)]));
    home.write("notes.txt", "Scores are whole numbers.\n".repeat(20_000));
    with(&home, &model, &["plan", PROMPT, "--attach", "notes.txt"]).exits(0);
    let asked = asked(&model, "analyzer");
    assert!(
        asked[1].len() < asked[0].len() * 3 / 4 && asked[1].ends_with(PROMPT),
        "{} then {}",
        asked[0].len(),
        asked[1].len()
    );
}
