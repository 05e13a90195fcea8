//! What a capable model is given that a small one is not.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::*;
use crate::samples::Sample;

fn tools(model: &ScriptedModel, role: &str) -> Vec<String> {
    let request = model.received().into_iter().find(|request| request.role == role).unwrap();
    let tools = request.body["tools"].as_array().cloned().unwrap_or_default();
    tools.iter().map(|tool| tool["function"]["name"].as_str().unwrap().into()).collect()
}

#[test]
fn every_role_looks_around_through_tools_and_the_tester_never_finds_the_code() {
    let (sample, home) = (Sample::Python, Home::new());
    sample.foreign().iter().for_each(|(path, text)| drop(home.write(&format!("theirs/{path}"), text)));
    home.write("theirs/README.md", "Top marks start at ninety.\n");
    home.write("theirs/other.py", "LIMIT = 'none'\n");
    home.tenon(&["import", "theirs"]).exits(0);
    let mut plan = sample.plan("top");
    plan["requirements"] = json!([{ "id": "R1", "text": "top is true from 90.", "proof": "test" }]);
    plan["smoke"] = json!({ "kind": "library", "args": [], "stdin": "", "path": "" });
    for field in ["objective", "inputs", "outputs"] {
        plan[field] = "".into();
    }
    for field in ["examples", "edge_cases", "assumptions", "libraries", "steps", "superseded"] {
        plan[field] = json!([]);
    }
    plan["files"][0] = json!({ "path": "marks.py", "purpose": "", "interface": "def top(n): ...", "uses": [], "requirements": ["R1"] });
    let source = sample.function("passes", "n >= 50") + &sample.function("top", "n >= 90");
    let looks = [("read", json!({ "path": "marks.py" })), ("search", json!({ "pattern": "return|import" }))];
    let model = ScriptedModel::by_role([
        ("analyzer", Answer::call("read", json!({ "path": "README.md" }))),
        ("analyzer", Answer::call("finish", plan)),
        ("tester", Answer::Calls(looks.map(|(name, input)| (name.into(), input)).into())),
        (
            "tester",
            Answer::call("write", json!({ "path": "t.py", "content": sample.tests("r1", "top", 90) })),
        ),
        ("writer", code(&source)),
        ("reviewer", Answer::call("list", json!({}))),
        ("reviewer", Answer::call("finish", json!({ "findings": [] }))),
    ]);
    with(&home, &model, &["refine", "theirs", "Add top."]).exits(0);
    assert_has(&asked(&model, "analyzer")[1], "Top marks start at ninety.");
    let tester = &asked(&model, "tester")[1];
    assert!(tester.contains("tests/test_old.py:1:") && !tester.contains("n >= 50"), "{tester}");
    assert_has(&asked(&model, "reviewer")[1], "other.py (");
    assert_eq!(tools(&model, "analyzer"), ["list", "read", "search", "finish"]);
}

#[test]
fn a_capable_model_writes_several_files_in_a_task_and_a_small_one_only_one() {
    for (profile, calls) in [("capable", 1), ("small", 2)] {
        let mut plan = analysis();
        plan["files"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "path": "NOTES.md", "purpose": "Explain the mark." }));
        let model = ScriptedModel::start(move |request| match &*request.role {
            "analyzer" => Answer::json(plan.clone()),
            "writer" => {
                let files = [("grades.py", RIGHT), ("NOTES.md", "It is 50.\n")].into_iter();
                let wanted = files.filter(|(path, _)| request.text().contains(&format!("rite {path}:")));
                Answer::Calls(
                    wanted
                        .map(|(path, text)| ("write".into(), json!({ "path": path, "content": text })))
                        .collect(),
                )
            }
            _ => rightly(request),
        });
        let home = Home::new();
        home.tenon(&["config", "set", "connections.compatible.profile", profile]).exits(0);
        new(&home, &model, &["--quick"]).exits(1).says("3 passed, 0 failed.");
        assert_eq!((asked(&model, "writer").len(), home.read("out/NOTES.md")), (calls, "It is 50.\n".into()));
        assert_eq!(tools(&model, "writer").contains(&"list".into()), profile == "capable");
    }
}

#[test]
fn a_run_goes_on_under_another_profile_without_repeating_a_call() {
    let (home, model) = (Home::new(), model([]));
    new(&home, &model, &["--max-calls", "3"]).exits(1);
    home.tenon(&["config", "set", "connections.compatible.profile", "small"]).exits(0);
    home.tenon(&["resume", "grades"]).exits(0);
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "reviewer"]);
}

#[test]
fn the_judge_may_give_its_ruling_in_a_call() {
    let corrected =
        "def test_r1_boundary():\n    assert grade(50) == \"pass\"\n    assert grade(49) == \"fail\"\n";
    let model = model([
        ("tester", code(&TESTS.replace("(49) == \"fail\"", "(49) == \"pass\""))),
        ("debugger", Answer::text("49 fails.\nAPPEAL: test_r1_boundary")),
        (
            "judge",
            Answer::call(
                "finish",
                json!({ "reason": "RIGHT is 50.", "ruling": "wrong", "corrected": corrected }),
            ),
        ),
    ]);
    let home = Home::new();
    new(&home, &model, &["--quick"]).exits(1).says("3 passed, 0 failed.");
    assert_eq!(home.read("out/tests/test_grades.py"), TESTS);
}
