//! The one-function project that most of these tests build, and the replies that build it.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, Ran, Received, ScriptedModel};

pub const PROMPT: &str = "Write a Python function that grades a score. grade(80) gives 'pass'.";

pub const TESTS: &str = r#"import pytest

from grades import grade


def test_r1_example():
    assert grade(80) == "pass"


def test_r1_boundary():
    assert grade(50) == "pass"
    assert grade(49) == "fail"


def test_r2_negative():
    assert grade(0) == "fail"
    with pytest.raises(ValueError):
        grade(-1)
"#;

pub const RIGHT: &str = r#"def grade(score: int) -> str:
    """Grades a score."""
    if score < 0:
        raise ValueError("a score cannot be below zero")
    return "pass" if score >= 50 else "fail"
"#;

/// Fails one test.
pub fn wrong() -> String {
    RIGHT.replace(">= 50", "> 50")
}

pub fn analysis() -> Value {
    json!({
        "name": "grades",
        "objective": "Grade a score.",
        "language": "python",
        "requirements": [
            { "id": "R1", "text": "A score of 50 or more gives 'pass', and a lower one 'fail'.", "proof": "test" },
            { "id": "R2", "text": "A negative score raises ValueError.", "proof": "test" },
        ],
        "examples": [{ "requirement": "R1", "call": "grade(80)", "result": "'pass'" }],
        "files": [{
            "path": "grades.py",
            "purpose": "Grades scores.",
            "interface": "def grade(score: int) -> str: ...",
            "uses": [],
            "requirements": ["R1", "R2"],
        }],
        "smoke": { "kind": "library" },
    })
}

pub fn code(text: &str) -> Answer {
    Answer::text(format!("```\n{text}```"))
}

pub fn file(reason: &str, path: &str, text: &str) -> Answer {
    Answer::text(format!("{reason}\n\n{path}\n```\n{text}```"))
}

pub fn no_findings() -> Answer {
    Answer::json(json!({ "findings": [] }))
}

/// A model that gives `answers` first, and after them whatever builds the project rightly.
pub fn model(answers: impl IntoIterator<Item = (&'static str, Answer)>) -> ScriptedModel {
    let mut answers: Vec<_> = answers.into_iter().collect();
    ScriptedModel::start(move |request| match answers.iter().position(|(role, _)| *role == request.role) {
        Some(index) => answers.remove(index).1,
        None => rightly(request),
    })
}

pub fn rightly(request: &Received) -> Answer {
    match request.role.as_str() {
        "analyzer" => Answer::json(analysis()),
        "tester" => code(TESTS),
        "writer" => code(RIGHT),
        "debugger" => file("The boundary was left out.", "grades.py", RIGHT),
        "judge" => Answer::text("RIGHT: it follows the request."),
        _ => no_findings(),
    }
}

/// `tenon ARGS --json`, with `model`.
pub fn with(home: &Home, model: &ScriptedModel, args: &[&str]) -> Ran {
    home.tenon(&[args, &["--json"], &model.args()].concat())
}

/// Builds the project into `out`.
pub fn new(home: &Home, model: &ScriptedModel, options: &[&str]) -> Ran {
    with(home, model, &[&["new", PROMPT, "-o", "out"], options].concat())
}

/// The text of each request that `role` made.
pub fn asked(model: &ScriptedModel, role: &str) -> Vec<String> {
    model.received().iter().filter(|request| request.role == role).map(Received::text).collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
