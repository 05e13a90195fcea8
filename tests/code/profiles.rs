//! What a capable model is given that a small one is not.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::*;
use crate::shop;

fn tools(model: &ScriptedModel, role: &str) -> Vec<String> {
    let request = model.received().into_iter().find(|request| request.role == role).unwrap();
    let tools = request.body["tools"].as_array().cloned().unwrap_or_default();
    tools.iter().map(|tool| tool["function"]["name"].as_str().unwrap().into()).collect()
}

#[test]
fn every_role_of_a_change_looks_around_through_its_tools() {
    let mut answers = shop::fix("r1");
    let look = |role, name, input| (role, Answer::call(name, input));
    answers.insert(0, look("analyzer", "read", json!({ "path": "shop/prices.py", "from": 5, "to": 5 })));
    answers.insert(0, look("tester", "search", json!({ "pattern": "import", "path": "test" })));
    answers.insert(0, look("reviewer", "list", json!({})));
    answers.insert(0, look("writer", "test", json!({})));
    let (home, model) = (shop::home(), shop::model(answers));
    home.write("shop/test/other_test.py", "def test_broken():\n    assert len(__name__) == 0\n");
    shop::refine(&home, &model, "Make 50 free.").exits(0);
    assert!(asked(&model, "analyzer")[1].ends_with("\ndef is_free(amount):\n"));
    assert!(asked(&model, "tester")[1].ends_with("prices_test.py:2: from shop.prices import is_free, total"));
    assert_has(
        &asked(&model, "writer")[1],
        "3 passed, 1 failed.\nFAILED test/prices_test.py::test_free_from",
    );
    assert_has(&asked(&model, "writer")[1], "failed before the change too: test/other_test.py::test_broken.");
    assert_has(&asked(&model, "reviewer")[1], "shop/legacy.py (");
    assert_eq!(tools(&model, "analyzer"), ["list", "read", "search", "run", "test", "finish"]);
    let editing = ["write", "edit", "move", "delete", "list", "read", "search", "run", "test", "finish"];
    assert_eq!([tools(&model, "tester"), tools(&model, "writer")], [editing; 2]);
}

#[test]
fn a_tester_that_can_read_the_project_costs_no_call_for_an_interface() {
    let mut plan = shop::plan("feature", Some("Twice 2 is 4."), &["shop/twice.py"]);
    plan["files"][0]["requirements"] = json!(["R1"]);
    let test = "from shop.twice import twice\n\n\ndef test_r1_twice():\n    assert twice(3) == 6\n";
    let write = |path, content| [shop::call("write", json!({ "path": path, "content": content }))];
    let model = shop::model([
        shop::planned(plan),
        shop::does("tester", write("test/twice_test.py", test)),
        shop::does("writer", write("shop/twice.py", "def twice(amount):\n    return amount * 2\n")),
    ]);
    shop::refine(&shop::home(), &model, "Add a function that doubles an amount.").exits(0);
    assert_eq!(model.roles_but_drafter(), ["analyzer", "tester", "writer", "reviewer"]);
}

#[test]
fn a_result_that_is_refused_is_logged_with_its_own_fault() {
    let mut answers = shop::fix("r1");
    answers.insert(0, shop::planned(json!({ "objective": "Do it.", "files": 7 })));
    let ran = shop::refine(&shop::home(), &shop::model(answers), "Make 50 free.").exits(0);
    let logged = ran.stderr.lines().find(|line| line.contains("reply could not be used")).unwrap();
    assert_has(logged, "files");
}

#[test]
fn the_tester_of_a_new_project_never_finds_the_code() {
    let home = Home::new();
    home.write("rules.txt", "The mark is 50.\n");
    let looks = [("read", json!({ "path": "grades.py" })), ("search", json!({ "pattern": "grade|mark" }))];
    let model = model([("tester", Answer::Calls(looks.map(|(name, input)| (name.into(), input)).into()))]);
    new(&home, &model, &["--quick", "--attach", "rules.txt"]).says("3 passed, 0 failed.");
    assert!(
        asked(&model, "tester")[1]
            .ends_with("There is no file grades.py.\nattached/rules.txt:1: The mark is 50.")
    );
    assert_eq!(tools(&model, "tester"), ["write", "list", "read", "search"]);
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
    home.tenon(&["resume", "grades", "--max-calls", "4"]).exits(0);
    assert_eq!(model.roles_but_drafter(), ["analyzer", "tester", "writer", "reviewer"]);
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
