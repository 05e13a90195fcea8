//! What the agents may write, by tool calls and as text.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::*;

#[test]
fn the_agents_work_through_tools() {
    let edit = json!({ "reason": "50 itself passes.", "path": "./grades.py", "old": "> 50", "new": ">= 50" });
    let model = model([
        (
            "writer",
            Answer::Calls(vec![
                ("read".into(), json!({ "path": "test_grades.py" })),
                ("search".into(), json!({ "pattern": "grade(49" })),
            ]),
        ),
        ("writer", Answer::call("write", json!({ "path": "grades.py", "content": wrong() }))),
        (
            "debugger",
            Answer::call(
                "run",
                json!({ "command": "python -c 'import grades; print(grades.grade(50) * 2)'" }),
            ),
        ),
        ("debugger", Answer::Calls(vec![("edit".into(), edit), ("test".into(), json!({}))])),
        ("debugger", Answer::text("That is all.")),
    ]);
    let home = Home::new();
    let ran = new(&home, &model, &["--quick"]).exits(1);
    for shown in
        ["The writer calls write: grades.py", "The debugger calls run: python -c", "debugger calls test."]
    {
        assert_has(&ran.stderr, shown);
    }
    assert_eq!(home.read("out/grades.py"), RIGHT);
    for part in ["import pytest", "tests/test_grades.py:12"] {
        assert_has(&asked(&model, "writer")[1], part);
    }
    for part in ["failfail", "3 passed, 0 failed."] {
        assert_has(&asked(&model, "debugger")[2], part);
    }
    assert_has(&home.read("out/.tenon/report.md"), "50 itself passes.");
    assert!(model.received()[1].body.get("tools").is_none(), "the Tester has no way to read the code");
}

#[test]
fn a_model_with_no_tool_calls_is_asked_for_one_file_at_a_time() {
    let chatty = format!("Sure!\n```python\n{}```\nUse it so:\n```python\nprint(grade(3))\n```", wrong());
    let edit =
        "50 itself passes.\n### grades.py\n<<<<<<< SEARCH\nscore > 50\n=======\nscore >= 50\n>>>>>>> REPLACE";
    let (home, model) =
        (Home::new(), model([("writer", Answer::text(chatty)), ("debugger", Answer::text(edit))]));
    home.tenon(&["config", "set", "connections.compatible.tools", "false"]).exits(0);
    new(&home, &model, &["--quick"]).exits(1);
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "debugger"]);
    assert!(model.received().iter().all(|request| request.body.get("tools").is_none()));
    assert_eq!(home.read("out/grades.py"), RIGHT);
}

#[test]
fn edits_are_offered_for_a_long_file_alone_and_under_its_name() {
    for (preface, is_offered) in [(String::new(), false), ("# The marks of the school.\n".repeat(60), true)] {
        let written = ("writer", code(&format!("{preface}{}", wrong())));
        let mended = ("debugger", file("50 passes.", "grades.py", &format!("{preface}{RIGHT}")));
        let (home, model) = (Home::new(), model([written, mended]));
        home.tenon(&["config", "set", "connections.compatible.tools", "false"]).exits(0);
        new(&home, &model, &["--quick"]).exits(1).says("3 passed, 0 failed.");
        let asked = &asked(&model, "debugger")[0];
        assert_eq!([asked.contains("SEARCH"), asked.contains("grades.py\n<<<<<<< SEARCH")], [is_offered; 2]);
    }
}

#[test]
fn tests_that_the_writer_shows_beside_its_file_are_left_out() {
    let empty = "tests/test_grades.py\n```python\ndef test_r1_r2():\n    pass\n```";
    let both = format!("```python\n{RIGHT}```\n{empty}");
    let (home, model) =
        (Home::new(), model([("writer", Answer::text(empty)), ("writer", Answer::text(both))]));
    let ran = new(&home, &model, &["--quick"]).exits(1);
    assert_has(&ran.stderr, "locked tests");
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "writer"]);
    assert_eq!([home.read("out/grades.py"), home.read("out/tests/test_grades.py")], [RIGHT, TESTS]);
}

#[test]
fn the_debugger_cannot_touch_tests_or_settings_or_wipe_code() {
    let write = |path: &str, content: &str| {
        ("write".to_owned(), json!({ "reason": "r", "path": path, "content": content }))
    };
    let placeholder = "def grade(score: int) -> str:\n    # ... rest of the code unchanged ...\n    pass\n";
    let missing = json!({ "reason": "r", "path": "helpers.py", "old": "a", "new": "b" });
    let cheats = [
        (write("tests/test_grades.py", "def test_r1_r2():\n    pass\n"), "locked tests"),
        (write("conftest.py", "collect_ignore = ['tests']\n"), "sets how the project is checked"),
        (write(".tenon/receipt.json", "{}"), "sets how the project is checked"),
        (write("pyproject.toml", ""), "is a manifest"),
        (write("../outside.py", "x = 1\n"), "leaves the project"),
        (write("grades.py", placeholder), "placeholder"),
        (write("grades.py", "PASS_MARK = 50\n"), "must define grade"),
        (("edit".to_owned(), missing), "no text file helpers.py"),
    ];
    // Two at a time, as a third try would be asked for as text.
    for cheats in cheats.chunks(2) {
        // Each cheat comes with a harmless change, which must not be applied without it.
        let answers = cheats
            .iter()
            .map(|(cheat, _)| ("debugger", Answer::Calls(vec![write("notes.py", "X = 1\n"), cheat.clone()])));
        let model = model([("writer", code(&wrong()))].into_iter().chain(answers));
        let home = Home::new();
        let ran = new(&home, &model, &["--quick"]).exits(1);
        for (_, refusal) in cheats {
            assert_has(&ran.stderr, refusal);
        }
        assert_eq!([home.read("out/grades.py"), home.read("out/tests/test_grades.py")], [RIGHT, TESTS]);
        assert!(!home.path("out/notes.py").exists() && !home.path("out/conftest.py").exists());
    }
}

#[test]
fn tests_that_prove_nothing_are_sent_back_before_they_are_locked() {
    let own_copy = TESTS.replace("from grades import grade\n", RIGHT);
    let no_import = TESTS.replace("grade(50)", "grade(pass_mark())");
    let any_error = TESTS.replace("    assert grade(0) == \"fail\"\n", "").replace("ValueError", "Exception");
    let no_module =
        TESTS.replace("import pytest\n", "import pytest\nimport not_installed\nnot_installed.start()\n");
    for (faults, told) in [
        ([own_copy, "Nothing to test.\n".into()], ["grade", "no fenced code block with tests"]),
        ([no_module, any_error], ["do not load", "R2"]),
        (
            [TESTS.replace("grade(50)", "grade()"), TESTS.replace("grade(50)", "grade(mark=50)")],
            ["other arguments than its interface"; 2],
        ),
        ([no_import, TESTS.replace("r2_", "")], ["has not imported", "R2"]),
    ] {
        let (home, model) = (Home::new(), model(faults.iter().map(|tests| ("tester", code(tests)))));
        new(&home, &model, &["--quick"]).exits(1);
        let asked = asked(&model, "tester");
        assert_eq!(asked.len(), 3, "{told:?}");
        for (request, told) in asked[1..].iter().zip(told) {
            assert_has(request.rsplit("That reply cannot be used").next().unwrap(), told);
        }
        assert_eq!(home.read("out/tests/test_grades.py"), TESTS);
    }
}

#[test]
fn an_example_binds_though_the_tester_miscopied_it() {
    let miscopied = ("tester", code(&TESTS.replace("grade(80)", "grade(81)")));
    let bent = RIGHT.replace("    return", "    if score == 80:\n        return 'top'\n    return");
    let (home, model) = (Home::new(), model([miscopied, ("writer", code(&bent))]));
    new(&home, &model, &["--quick"]).exits(1);
    let repair = model.received().pop().unwrap().body.to_string();
    assert_has(&repair, "grade(80)");
    assert_has(&repair, "'top'");
    assert_eq!(home.read("out/grades.py"), RIGHT);
}

#[test]
fn an_example_that_cannot_be_run_is_asked_of_the_tester() {
    let mut plan = analysis();
    plan["examples"][0] = json!({ "requirement": "R1", "call": "a score of 77", "result": "pass" });
    let more = "from grades import grade\n\n\ndef test_r1_asked():\n    assert grade(77) == 'pass'\n";
    let model = model([("analyzer", Answer::json(plan)), ("tester", code(TESTS)), ("tester", code(more))]);
    with(&Home::new(), &model, &["new", "A Python function by which a score of 77 gives pass"]).exits(0);
    assert_has(&asked(&model, "tester")[1], "a score of 77");
}

#[test]
fn the_tester_never_sees_an_implementation_that_the_analyzer_slipped_in() {
    let mut plan = analysis();
    plan["files"][0]["interface"] = RIGHT.into();
    let (home, model) = (Home::new(), model([("analyzer", Answer::json(plan))]));
    new(&home, &model, &["--quick"]).exits(1);
    let tester = &asked(&model, "tester")[0];
    assert_has(tester, "def grade(score: int) -> str");
    assert!(!tester.contains("below zero"), "{tester}");
}

#[test]
fn a_model_that_twice_gives_wrong_arguments_is_asked_without_tools() {
    let lacking = || ("writer", Answer::call("write", json!({ "path": "grades.py" })));
    let (home, model) = (Home::new(), model([lacking(), lacking()]));
    new(&home, &model, &["--quick"]).exits(1);
    assert_has(&asked(&model, "writer")[1], "write.content is missing");
    let last = model.received().pop().unwrap().body;
    assert!(last.get("tools").is_none() && !last["messages"].to_string().contains("tool_call"), "{last}");
    assert_eq!(home.read("out/grades.py"), RIGHT);
}

#[test]
fn a_model_whose_tool_calls_cannot_be_read_is_asked_without_tools() {
    let garbled = r#"[{"arguments": {"path": "grades.py", "content": "return "pass""}}]"#;
    let (home, model) = (Home::new(), model([("writer", Answer::text(garbled))]));
    new(&home, &model, &["--quick"]).exits(1).says("wrote a tool call that cannot be read");
    let has_tools: Vec<_> =
        model.received().iter().map(|request| request.body.get("tools").is_some()).collect();
    assert_eq!(has_tools, [false, false, true, false]);
    assert_eq!(home.read("out/grades.py"), RIGHT);
}

#[test]
fn after_two_refused_calls_the_last_try_is_text_for_that_task_alone() {
    let garbled = RIGHT.replace("\"pass\"", "\"pass");
    let write = |content: &str| {
        Answer::call("write", json!({ "reason": "r", "path": "grades.py", "content": content }))
    };
    let model = model([
        ("writer", write(&garbled)),
        ("writer", write(&garbled)),
        ("writer", code(&wrong())),
        ("debugger", write(RIGHT)),
    ]);
    let home = Home::new();
    new(&home, &model, &["--quick"]).exits(1).says("The writer is asked for text");
    let requests = model.received();
    let has_tools: Vec<_> = requests[2..].iter().map(|request| request.body.get("tools").is_some()).collect();
    assert_eq!(has_tools, [true, true, false, true]);
    let last_try = requests[4].body["messages"].to_string();
    assert!(!last_try.contains("tool_call"), "{last_try}");
    for part in ["one fenced code block", "Syntax error"] {
        assert_has(&last_try, part);
    }
    assert_eq!(home.read("out/grades.py"), RIGHT);
}

#[test]
fn an_empty_search_is_refused_rather_than_matching_every_line() {
    let (home, model) = (Home::new(), model([("writer", Answer::call("search", json!({ "pattern": "" })))]));
    new(&home, &model, &["--quick"]).exits(1);
    let answered = &asked(&model, "writer")[1];
    assert_has(answered, "The pattern is empty");
    assert!(!answered.contains("grades.py:1:"), "{answered}");
}

#[test]
fn a_planned_file_that_stays_a_stub_fails_although_no_test_reaches_it() {
    let mut plan = analysis();
    let unreached = json!({
        "path": "marks.py", "purpose": "Shows a mark.", "interface": "def shown(mark: str) -> str: ...",
        "uses": [], "requirements": [],
    });
    plan["files"].as_array_mut().unwrap().push(unreached);
    let model = ScriptedModel::start(move |request| match request.role.as_str() {
        "analyzer" => Answer::json(plan.clone()),
        "writer" | "debugger" => file("Done.", "grades.py", RIGHT),
        _ => rightly(request),
    });
    let ran = new(&Home::new(), &model, &[]).exits(1);
    assert_eq!(ran.json()["verdict"], "failing");
    assert_has(&ran.stderr, "3 passed, 0 failed.");
    assert_has(&asked(&model, "debugger")[0], "marks.py:1:1: This file is still a stub.");
}

#[test]
fn a_plan_in_plain_json_is_not_taken_for_a_garbled_call() {
    let mut plan = analysis();
    plan.as_object_mut().unwrap().remove("smoke");
    plan["path"] = "a word that a tool uses too".into();
    let (home, model) = (Home::new(), model([]));
    new(&home, &model, &["--quick"]).exits(1);
    let model = self::model([("analyzer", Answer::json(plan))]);
    with(&home, &model, &["refine", "grades", "Grade as before.", "--quick"]);
    assert_eq!(asked(&model, "analyzer").len(), 1);
}
