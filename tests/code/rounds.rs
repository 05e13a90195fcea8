//! Rounds of testing, repair and review.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::*;

#[test]
fn a_failing_round_is_repaired_and_the_project_is_verified() {
    let (home, model) = (Home::new(), model([("writer", code(&wrong()))]));
    let ran = new(&home, &model, &["--history"])
        .exits(0)
        .says("Tests: 2 passed, 1 failed.")
        .says("Repairing, round 1");
    let project = ran.json();
    assert_eq!(
        (&project["verdict"], &project["basis"], &project["name"]),
        (&json!("verified"), &json!("plan"), &json!("grades"))
    );
    assert_eq!(project["assessment"]["sandbox"], "bubblewrap");
    assert_eq!(model.roles_but_drafter(), ["analyzer", "tester", "writer", "debugger", "reviewer"]);

    let debugger = &asked(&model, "debugger")[0];
    for part in ["test_r1_boundary", "'fail' == 'pass'", "score > 50", "assert grade(49)"] {
        assert_has(debugger, part);
    }
    assert_eq!([home.read("out/grades.py"), home.read("out/tests/test_grades.py")], [RIGHT, TESTS]);
    assert_eq!(
        [home.read("out/.tenon/initial_code/grades.py"), home.read("out/.tenon/final_code/grades.py")],
        [wrong(), RIGHT.into()]
    );
    for record in ["analysis", "test_results", "execution_result", "receipt"] {
        assert!(
            serde_json::from_str::<serde_json::Value>(&home.read(&format!("out/.tenon/{record}.json")))
                .unwrap()
                .is_object()
        );
    }
    let report = home.read("out/.tenon/report.md");
    for part in [
        "The boundary was left out.",
        "| R2 | A negative score",
        "does not prove that the plan understood",
        "8 calls",
    ] {
        assert_has(&report, part);
    }
    assert_has(&home.read("out/README.md"), "Grade a score.");
    assert_eq!(home.tenon(&["verify", "out", "--json"]).exits(0).json()["verdict"], "verified");
}

#[test]
fn whoever_is_shown_a_test_is_shown_its_helpers() {
    let helper = "def on_the_line():\n    return 50\n";
    let tests = format!("{}\n\n{helper}", TESTS.replace("grade(50)", "grade(on_the_line())"));
    let model = model([("tester", code(&tests)), ("writer", code(&wrong()))]);
    new(&Home::new(), &model, &[]).exits(0);
    for role in ["writer", "debugger"] {
        assert_has(&asked(&model, role)[0], helper);
    }
}

#[test]
fn the_users_example_outranks_a_models_tests_even_if_the_plan_left_it_out() {
    let mut plan = analysis();
    plan["examples"] = json!([]);
    let more = "\n\ndef test_r1_high():\n    assert grade(90) == 'top'\n\n\ndef test_r1_full():\n    assert grade(100) == 'top'\n";
    // This fails the example alone, and the right code fails two tests.
    let bent = RIGHT.replace("    return", "    if score > 70:\n        return 'top'\n    return");
    let mut answers = vec![("analyzer", Answer::json(plan)), ("tester", code(&format!("{TESTS}{more}")))];
    answers.extend((0..5).map(|number| ("writer", code(&bent.replace("70", &format!("7{number}"))))));
    answers.extend((0..8).map(|_| ("debugger", file("Try this.", "grades.py", &format!("{bent}\n")))));
    let (home, model) = (Home::new(), model(answers));
    new(&home, &model, &[]).exits(1);

    assert_has(&asked(&model, "tester")[0], "(R1): grade(80) gives 'pass'");
    assert_eq!(asked(&model, "writer").len(), 7, "fresh attempts go on while the example fails");
    assert_eq!(home.read("out/grades.py"), RIGHT);
}

#[test]
fn repair_stops_when_even_a_fresh_attempt_repeats_the_code() {
    let model = ScriptedModel::start(|request| match request.role.as_str() {
        "writer" => code(&RIGHT.replace(">= 50", ">= 90")),
        "debugger" => file("Try this.", "grades.py", &RIGHT.replace(">= 50", ">= 95")),
        _ => rightly(request),
    });
    new(&Home::new(), &model, &["--quick"]).exits(1);
    assert_eq!(model.roles()[3..], ["debugger", "debugger", "debugger", "writer"]);
}

#[test]
fn a_signature_in_the_request_stands_in_for_one_that_the_plan_garbled() {
    let mut plan = analysis();
    plan["files"][0]["interface"] = "The file has a function, which grades.".into();
    let model = model([("analyzer", Answer::json(plan))]);
    let request = format!(
        "{PROMPT}\n```python\nlimit = 50\n```\n```python\ndef grade(marks: int) -> str:\n    \"\"\"Grades.\"\"\"\n```"
    );
    with(&Home::new(), &model, &["new", &request]).exits(0);
    assert_eq!(model.roles_but_drafter(), ["analyzer", "tester", "writer", "reviewer"]);
    assert_has(&asked(&model, "writer")[0], "It must provide:\n```\ndef grade(marks: int) -> str:");
}

#[test]
fn a_helper_that_the_request_gives_and_the_plan_left_out_is_planned() {
    let helper = "def pass_mark() -> int:\n    return 50\n\n\n";
    let model = model([("writer", code(&format!("{helper}{RIGHT}")))]);
    let request = format!("{PROMPT}\n```python\n{helper}def grade(score: int) -> str: ...\n```");
    with(&Home::new(), &model, &["new", &request, "--quick"]).exits(1).says("3 passed, 0 failed.");
    assert_eq!(model.roles(), ["analyzer", "tester", "writer"]);
    assert_has(&asked(&model, "tester")[0], "def pass_mark() -> int");
}

#[test]
fn a_plan_that_lists_no_file_gets_the_main_one_and_its_interface() {
    let mut plan = analysis();
    plan["files"] = json!([]);
    let interface = code("def grade(score: int) -> str: ...\n");
    let (home, model) = (Home::new(), model([("analyzer", Answer::json(plan)), ("analyzer", interface)]));
    new(&home, &model, &[]).exits(0);
    assert_eq!(model.roles_but_drafter(), ["analyzer", "analyzer", "tester", "writer", "reviewer"]);
    assert_has(&asked(&model, "tester")[0], "def grade(score: int) -> str");
    assert_eq!(home.read("out/grades.py"), RIGHT);
}

#[test]
fn the_tester_is_not_blamed_for_a_type_that_the_plan_did_not_import() {
    let mut plan = analysis();
    plan["files"][0]["interface"] = "def grade(score: Optional[int]) -> str: ...".into();
    let model = model([("analyzer", Answer::json(plan))]);
    new(&Home::new(), &model, &["--quick"]).exits(1);
    assert_eq!(model.roles(), ["analyzer", "tester", "writer"]);
}

#[test]
fn a_function_that_is_right_the_first_time_takes_four_small_calls() {
    let (home, model) = (Home::new(), model([]));
    new(&home, &model, &[]).exits(0);
    assert_eq!(model.roles_but_drafter(), ["analyzer", "tester", "writer", "reviewer"]);
    let bytes: usize = model
        .received()
        .iter()
        .map(|request| request.text().len() + request.body["tools"].to_string().len())
        .sum();
    assert!(bytes < 11_000, "{bytes} bytes of prompts");
}

#[test]
fn stalled_repairs_start_over_then_stop_and_the_best_version_is_kept() {
    let worse = RIGHT.replace(">= 50", "> 500");
    let stubborn = ScriptedModel::start({
        let mut attempts = 0;
        move |request| match request.role.as_str() {
            "writer" => {
                attempts += 1;
                code(&if attempts == 1 { wrong() } else { worse.clone() })
            }
            "debugger" => file("Perhaps the mark is higher.", "grades.py", &worse),
            _ => rightly(request),
        }
    });
    let home = Home::new();
    let project = new(&home, &stubborn, &["--quick"]).exits(1).json();
    assert_eq!(project["verdict"], "failing");
    assert_eq!(stubborn.roles_but_drafter()[3..], ["debugger", "debugger", "writer", "judge", "debugger"]);
    assert!(
        !asked(&stubborn, "writer")[1].contains("score > 50"),
        "a fresh attempt does not see the failed one"
    );
    assert_has(&asked(&stubborn, "debugger")[1], "Perhaps the mark is higher.");
    assert_eq!(home.read("out/grades.py"), wrong());

    let better = model([]);
    let id = project["id"].as_str().unwrap();
    assert_eq!(with(&home, &better, &["resume", id, "-o", "out"]).exits(1).json()["verdict"], "unproven");
    assert_eq!(better.roles_but_drafter(), ["debugger"]);
    assert_eq!(home.read("out/grades.py"), RIGHT);
    assert_eq!(home.tenon(&["verify", id, "--json"]).exits(0).json()["verdict"], "verified");
    with(&home, &better, &["resume", id]).exits(2).says("no run to go on with");
}

#[test]
fn surviving_mutants_go_back_to_the_tester_without_the_code() {
    let weak = "from grades import grade\nimport pytest\n\n\ndef test_r1_example():\n    assert grade(80) == 'pass'\n\n\n\
                def test_r2_negative():\n    with pytest.raises(ValueError):\n        grade(-70)\n";
    let (home, model) = (Home::new(), model([("tester", code(weak))]));
    let project = new(&home, &model, &[]).exits(0).json();
    assert_eq!(model.roles_but_drafter(), ["analyzer", "tester", "writer", "tester", "reviewer"]);
    let again = &asked(&model, "tester")[1];
    assert_has(again, "grade: one of its comparisons is wrong");
    assert!(!again.contains("score >= 50") && !again.contains("below zero"), "{again}");
    assert_eq!(project["assessment"]["amendments"][0]["by"], "tester");
    assert_eq!(home.read("out/tests/test_grades.py"), weak.replace('\'', "\""));
}

#[test]
fn a_package_that_does_not_exist_goes_to_the_debugger() {
    let mut plan = analysis();
    plan["libraries"] = json!(["math", "six==0.0.0.404"]);
    let (home, model) = (
        Home::new(),
        model([("analyzer", Answer::json(plan)), ("debugger", Answer::text("None is needed.\nLIBRARIES:"))]),
    );
    new(&home, &model, &["--quick"]).exits(1).says("Tests: 3 passed, 0 failed.");
    assert_has(&asked(&model, "debugger")[0], "0.0.0.404");
    let manifest = home.read("out/pyproject.toml");
    assert!(!manifest.contains("six") && !manifest.contains("math"), "{manifest}");
}

#[test]
fn a_manual_requirement_leaves_the_verdict_unproven_and_comes_with_steps() {
    let mut plan = analysis();
    let manual = json!({ "id": "R3", "text": "A bell rings. To try: listen for it.", "proof": "manual" });
    plan["requirements"].as_array_mut().unwrap().push(manual);
    let (home, model) = (Home::new(), model([("analyzer", Answer::json(plan))]));
    let project = new(&home, &model, &[]).exits(1).json();
    assert_eq!(project["verdict"], "unproven");
    assert_eq!(project["assessment"]["requirements"][2]["steps"], "listen for it.");
}

#[test]
fn with_no_sandbox_nothing_runs_and_the_user_hears_so_before_any_call() {
    let (home, model) = (Home::new(), model([]));
    let mut command = home.command(&[&["new", PROMPT, "-o", "out", "--json"], &model.args()[..]].concat());
    let ran = tenon_tests::run(command.env("PATH", home.path("no-programs"))).exits(1);
    let warning = ran.stderr.find("the best verdict is unproven").unwrap();
    assert!(warning < ran.stderr.find("analyzer (").unwrap(), "{}", ran.stderr);
    let project = ran.json();
    assert_eq!((&project["verdict"], &project["assessment"]["tests"]), (&json!("unproven"), &json!(null)));
    assert_eq!(home.read("out/grades.py"), RIGHT);
    assert_eq!(home.tenon(&["verify", "grades", "--json"]).exits(0).json()["verdict"], "verified");
}

#[test]
fn a_run_without_isolation_gathers_all_evidence_and_says_how() {
    let (home, model) = (Home::new(), model([]));
    let project = new(&home, &model, &["--sandbox", "none"]).exits(0).json();
    assert_eq!(
        (&project["verdict"], &project["assessment"]["without_isolation"]),
        (&json!("verified"), &json!(true))
    );
    assert_has(&home.read("out/.tenon/report.md"), "without isolation");
}
