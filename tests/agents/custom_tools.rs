//! The code loop writes a project's custom tools.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, Judged, Ran, Received, ScriptedModel, tree};

use crate::spec_in;

const MODULE: &str = "src/shop/tools/custom.py";
const SHOUT: &str = "return text.upper() * times";
const MIRROR: &str = "return request[::-1]";

fn spec(tools: &[&str]) -> Value {
    let tool = |id: &&str| match *id {
        "shout" => json!({
            "id": id, "template": "custom", "inputs": { "description": "Repeats a text in capitals." },
            "parameters": {
                "type": "object", "required": ["text", "times"],
                "properties": { "text": { "type": "string" }, "times": { "type": "integer", "description": "How often." } },
            },
        }),
        _ => json!({ "id": id, "template": "custom", "inputs": { "description": "Reverses a text." } }),
    };
    json!({
        "name": "shop",
        "framework": "react",
        "agents": [{ "id": "clerk", "role": "Clerk", "goal": "Help.", "tools": tools }],
        "tasks": [{ "id": "report", "description": "Report.", "agent_id": "clerk" }],
        "tools": Vec::from_iter(tools.iter().map(tool)),
    })
}

fn stub(id: &str) -> String {
    format!("raise NotImplementedError(\"The tool {id} is not written yet.\")")
}

fn note(id: &str) -> String {
    format!("The tool {id} is a stub: write its function.")
}

fn edit(path: &str, old: &str, new: &str) -> String {
    format!("{path}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n")
}

/// Each role's answer on the way to a right tool.
fn rightly(request: &Received) -> Answer {
    let (id, check, body) = match request.text().contains("Write the function shout_impl") {
        true => ("shout", "shout_impl(\"ab\", 2) == \"ABAB\"", SHOUT),
        false => ("mirror", "mirror_impl(\"abc\") == \"cba\"", MIRROR),
    };
    match request.role.as_str() {
        "analyzer" => Answer::json(json!({
            "objective": "Write the tool.",
            "requirements": [{ "id": "R1", "text": "It gives the changed text." }],
            "assumptions": ["Spaces are kept."],
            "files": [{ "path": MODULE, "purpose": "Write the tool.", "requirements": ["R1"] }],
        })),
        "tester" => Answer::text(format!(
            "```\nfrom shop.tools.custom import {id}_impl\n\n\ndef test_r1_text() -> None:\n    assert {check}\n```"
        )),
        "writer" => Answer::text(edit(MODULE, &format!("    {}", stub(id)), &format!("    {body}"))),
        "judge" => Answer::text("RIGHT: it follows the request."),
        _ => Answer::json(json!({ "findings": [] })),
    }
}

fn new(home: &Home, model: &ScriptedModel, tools: &[&str], options: &[&str]) -> Ran {
    home.write("plan.json", spec(tools).to_string());
    home.tenon(&[&["new", "--plan", "plan.json", "-o", "out", "--json"], options, &model.args()].concat())
}

/// The project is what the templates alone give.
#[track_caller]
fn assert_is_stub(home: &Home, project: &Value, id: &str) {
    assert_eq!(json!([project["verdict"], project["unmet"]]), json!(["validated", [note(id)]]));
    home.tenon(&["render", "plan.json", "-o", "plain"]).exits(0);
    assert!(tree(&home.path("out")) == tree(&home.path("plain")));
}

#[test]
fn a_tool_is_written_and_tested_and_outlasts_a_refinement_that_adds_another() {
    let home = Home::new();
    let model = ScriptedModel::start(|request| match request.role.as_str() {
        "planner" => Answer::json(spec(&["shout", "mirror"])),
        // The first attempt has a fault for the Debugger.
        "writer" if request.text().contains("Write the function shout_impl") => {
            Answer::text(edit(MODULE, &format!("    {}", stub("shout")), "    return text * times"))
        }
        "debugger" => Answer::text(edit(MODULE, "    return text * times", &format!("    {SHOUT}"))),
        _ => rightly(request),
    });
    let project = new(&home, &model, &["shout"], &[]).exits(0).json();
    let standing = json!([project["kind"], project["verdict"], project["basis"], project["unmet"]]);
    assert_eq!(standing, json!(["agents", "validated", "spec", []]), "{project:#}");
    assert_eq!(project["assessment"]["assumptions"], json!(["shout: Spaces are kept."]));
    assert_ne!(project["repairs"], json!([]));
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "debugger", "reviewer"]);
    assert!(["in capitals", "How often."].iter().all(|part| model.received()[1].text().contains(part)));
    assert_eq!(spec_in(&home, "out")["unmet"], json!([]));
    assert!(!home.read("out/README.md").contains("Not done yet"));

    home.tenon(&["render", "plan.json", "-o", "plain"]).exits(0);
    let (plain, mut changed) = (tree(&home.path("plain")), tree(&home.path("out")));
    changed.retain(|path, bytes| plain.get(path) != Some(bytes));
    let expected = [".tenon/rendered.json", "README.md", "spec.json", MODULE, "tests/test_shout_tool.py"];
    assert_eq!(Vec::from_iter(changed.keys()), expected);
    assert_eq!(home.tenon(&["rerender", "out", "--json"]).exits(0).json()["changed"], false);

    let refine = ["refine", "out", "Let it reverse texts too", "--json"];
    assert_eq!(home.tenon(&[&refine[..], &model.args()].concat()).exits(0).json()["unmet"], json!([]));
    let module = home.read(&format!("out/{MODULE}"));
    assert!(module.contains(SHOUT) && module.contains(MIRROR), "{module}");
    assert!(home.read("out/tests/test_mirror_tool.py").contains("cba"));
    Judged::from(home.tenon(&["verify", "out", "--json"])).on("spec").is("verified").has("mutants", "holds");
}

#[test]
fn a_tool_that_does_not_pass_stays_a_stub() {
    let (home, mut wrong) = (Home::new(), stub("mirror"));
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "writer" | "debugger" => {
            let old = std::mem::replace(&mut wrong, "return request".into());
            Answer::text(edit(MODULE, &format!("    {old}"), "    return request"))
        }
        _ => rightly(request),
    });
    let ran = new(&home, &model, &["mirror"], &["--effort", "low"]).exits(0);
    assert_is_stub(&home, &ran.says("is still a stub. The model's attempt did not pass.").json(), "mirror");
}

#[test]
fn an_attempt_that_changes_another_tool_is_not_kept() {
    let home = Home::new();
    let model = ScriptedModel::start(|request| match request.role.as_str() {
        "analyzer" if request.text().contains("Write the function shout_impl") => {
            Answer::Status(400, "No.".into())
        }
        "writer" => {
            let write = |id, body| edit(MODULE, &format!("    {}", stub(id)), &format!("    {body}"));
            Answer::text(write("mirror", MIRROR) + &write("shout", SHOUT))
        }
        _ => rightly(request),
    });
    let ran =
        new(&home, &model, &["mirror", "shout"], &["--quick"]).exits(0).says("changed the tool shout too");
    assert_eq!(ran.json()["unmet"], json!([note("mirror"), note("shout")]));
}

#[test]
fn with_no_usable_model_or_too_little_to_go_on_the_project_comes_with_its_stub() {
    let question = Answer::json(json!({ "question": "Which warehouse?" }));
    for (answer, options, said) in [
        (question.clone(), &["--no-llm"][..], "is a stub"),
        (question, &[], "needs to know more: Which warehouse?"),
        (Answer::Status(401, "Incorrect API key".into()), &[], "is still a stub"),
    ] {
        let (home, model) = (Home::new(), ScriptedModel::start(move |_| answer.clone()));
        let project = new(&home, &model, &["mirror"], options).exits(0).says(said).json();
        assert_is_stub(&home, &project, "mirror");
        assert_eq!(model.received().is_empty(), !options.is_empty());
    }
}
