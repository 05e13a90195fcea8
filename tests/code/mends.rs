//! The mistakes of small models that cost no further call, and those that are not paid for again and again.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::grades::*;

const PASSING: &str =
    "from grades import grade\n\n\ndef test_r1_example():\n    assert grade(80) == \"pass\"\n";

/// One in which the scripted model has the small profile.
fn small_home() -> Home {
    let home = Home::new();
    home.tenon(&["config", "set", "connections.compatible.profile", "small"]).exits(0);
    home
}

/// The tests that are locked when the Tester, asked once, gives `written`.
fn locked(plan: serde_json::Value, written: &str) -> String {
    locked_in(&small_home(), PROMPT, plan, written)
}

fn locked_in(home: &Home, prompt: &str, plan: serde_json::Value, written: &str) -> String {
    let model = model([("analyzer", Answer::json(plan)), ("tester", code(written))]);
    let args = ["new", prompt, "--kind", "code", "-o", "out", "--quick"];
    with(home, &model, &args).exits(1).says(" passed, 0 failed.");
    assert_eq!(model.roles(), ["analyzer", "tester", "writer"]);
    home.read("out/tests/test_grades.py")
}

/// One requirement, which speaks of no exception.
fn plain_plan() -> serde_json::Value {
    let mut plan = analysis();
    plan["requirements"] = json!([{ "id": "R1", "text": "A score of 50 or more gives 'pass'." }]);
    plan
}

#[test]
fn the_imports_of_tests_are_put_right() {
    let mistaken = TESTS.replace("import pytest\n\n", "").replace(
        "from grades import grade\n",
        "from src.grades import grade\nfrom tmp_path import tmp_path\n",
    );
    assert_eq!(locked(analysis(), &mistaken), TESTS);
}

#[test]
fn a_check_of_a_type_that_no_code_could_pass_is_put_right() {
    let checking = |class: &str| {
        format!("{PASSING}\n\ndef test_r1_type():\n    assert isinstance([grade(80)], {class})\n")
    };
    assert_eq!(locked(plain_plan(), &checking("List[str]")), checking("list"));
}

#[test]
fn code_that_forgets_to_import_from_typing_needs_no_repair() {
    let written = RIGHT.replace("score: int", "score: Union[int, float]");
    let (home, model) = (small_home(), model([("writer", code(&written))]));
    new(&home, &model, &["--quick"])
        .exits(1)
        .says("3 passed, 0 failed.")
        .says("Mended grades.py: typing imports.");
    assert_eq!(model.roles(), ["analyzer", "tester", "writer"]);
    assert_eq!(home.read("out/grades.py"), format!("from typing import Union\n\n\n{written}"));
}

#[test]
fn a_docstring_that_lost_quotes_needs_no_second_try() {
    let documented = |docstring: &str| RIGHT.replacen(":\n", &format!(":\n    {docstring}\n"), 1);
    let (home, model) = (small_home(), model([("writer", code(&documented(r#"""Grades a score.""#)))]));
    new(&home, &model, &["--quick"]).exits(1).says("3 passed, 0 failed.");
    assert_eq!(model.roles(), ["analyzer", "tester", "writer"]);
    assert_eq!(home.read("out/grades.py"), documented(r#""""Grades a score.""""#));
}

#[test]
fn words_for_no_library_are_not_taken_for_one() {
    let (home, mut plan) = (small_home(), analysis());
    plan["libraries"] = json!(["None", "N/A", "stdlib", "standard library", "Python's Standard Library"]);
    locked_in(&home, PROMPT, plan, TESTS);
    let kept: serde_json::Value = serde_json::from_str(&home.read("out/.tenon/analysis.json")).unwrap();
    assert_eq!(kept["libraries"], json!([]));
}

#[test]
fn an_edit_of_nothing_writes_over_a_stub_but_never_over_code() {
    let edit = |new: &str| {
        Answer::call("edit", json!({ "reason": "50 passes.", "path": "grades.py", "old": "", "new": new }))
    };
    let (home, model) = (small_home(), model([("writer", edit(&wrong())), ("debugger", edit(RIGHT))]));
    new(&home, &model, &["--quick"]).exits(1).says("2 passed, 1 failed.");
    assert_eq!(model.roles(), ["analyzer", "tester", "writer", "debugger", "debugger"]);
    assert_has(&asked(&model, "debugger")[1], "The text to search for is empty.");
}

#[test]
fn the_tests_of_a_lone_requirement_get_its_id() {
    assert_eq!(locked(plain_plan(), &PASSING.replace("r1_", "")), PASSING);
}

#[test]
fn a_test_that_contradicts_the_user_is_dropped_and_shown_with_the_verdict() {
    let contrary = "\n\ndef test_r1_contrary():\n    assert grade(80) == 'top'\n";
    let home = Home::new();
    assert_eq!(locked_in(&home, PROMPT, plain_plan(), &format!("{PASSING}{contrary}")), PASSING);
    let why = "test_r1_contrary was dropped: it contradicts your example, grade(80) gives 'pass'.";
    home.tenon(&["show", "grades"]).says(why).says("assert grade(80) == 'top'");
    assert_has(&home.read("out/.tenon/report.md").replace('\\', ""), why);
}

#[test]
fn a_capable_model_gets_no_mend_that_is_for_small_ones() {
    let written = RIGHT.replace("score: int", "score: Union[int, float]");
    let (home, model) = (Home::new(), model([("writer", code(&written))]));
    new(&home, &model, &["--quick"]).exits(1).says("3 passed, 0 failed.");
    assert_has(&asked(&model, "debugger")[0], "name 'Union' is not defined");
}

#[test]
fn a_planned_file_that_is_written_under_src_or_as_a_package_gets_no_twin() {
    for twin in ["src/grades.py", "src/grades/__init__.py", "grades/__init__.py"] {
        let write = |content| ("writer", Answer::call("write", json!({ "path": twin, "content": content })));
        let (home, model) = (small_home(), model([write(""), write(RIGHT)]));
        new(&home, &model, &["--quick"]).exits(1).says("3 passed, 0 failed.");
        assert_eq!(model.roles(), ["analyzer", "tester", "writer", "writer"]);
        assert_eq!(home.read("out/grades.py"), RIGHT);
        assert!(!home.path("out/src").exists() && !home.path("out/grades").exists());
    }
}

#[test]
fn an_agent_that_repeats_itself_is_not_asked_the_same_again() {
    let model = ScriptedModel::start(|request| match request.role.as_str() {
        "tester" => code(&TESTS.replace("r2_", "")),
        "writer" | "debugger" => code(&wrong()),
        _ => rightly(request),
    });
    assert_eq!(new(&small_home(), &model, &["--quick"]).exits(1).json()["verdict"], "failing");
    let repairs = ["debugger", "debugger", "writer", "judge", "debugger", "debugger"];
    assert_eq!(model.roles(), [&["analyzer", "tester", "tester", "writer"][..], &repairs].concat());
}
