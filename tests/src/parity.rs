//! A request that leaves negative numbers open, and the replies that read it either way.

use serde_json::{Value, json};

use crate::{Answer, Received, ScriptedModel};

pub const PROMPT: &str =
    "Write a Python function is_even(n) that says whether n is even. is_even(4) == True, is_even(7) == False";
pub const ASSUMPTION: &str = "Only whole numbers are given.";

pub const ACCEPTING: &str = "def is_even(n: int) -> bool:\n    return n % 2 == 0\n";
pub const REFUSING: &str = r#"def is_even(n: int) -> bool:
    if n < 0:
        raise ValueError("below zero")
    return n % 2 == 0
"#;

pub const TESTS: &str = r#"from parity import is_even


def test_r1_even():
    assert is_even(4) is True
    assert is_even(0) is True


def test_r1_odd():
    assert is_even(7) is False
    assert is_even(1) is False
"#;

const TESTS_OF_REFUSAL: &str = r#"import pytest

from parity import is_even


def test_r1_below_zero():
    with pytest.raises(ValueError):
        is_even(-1)
"#;

pub fn analysis() -> Value {
    let interface = "def is_even(n: int) -> bool:\n    \"\"\"The Analyzer's remark.\"\"\"\n";
    json!({
        "name": "parity",
        "objective": "Tell even numbers from odd ones.",
        "language": "python",
        "requirements": [{ "id": "R1", "text": "An even number gives True, and an odd one False." }],
        "assumptions": [ASSUMPTION],
        "files": [{ "path": "parity.py", "interface": interface, "requirements": ["R1"] }],
    })
}

pub fn fenced(code: &str) -> Answer {
    Answer::text(format!("```\n{code}```"))
}

/// The code accepts negative numbers, until the Debugger has it refuse them.
pub fn reply(request: &Received) -> Answer {
    match request.role.as_str() {
        "analyzer" => Answer::json(analysis()),
        "tester" if request.text().contains("gives an error") => {
            Answer::text(format!("tests/test_refusal.py\n```\n{TESTS_OF_REFUSAL}```"))
        }
        "tester" => fenced(TESTS),
        "writer" | "drafter" => fenced(ACCEPTING),
        "debugger" => Answer::text(format!("Negative numbers are refused.\n\nparity.py\n```\n{REFUSING}```")),
        "judge" => Answer::text("RIGHT: it follows the request."),
        _ => Answer::json(json!({ "findings": [] })),
    }
}

/// Every second draft refuses negative numbers.
pub fn ambiguous() -> ScriptedModel {
    let mut drafts = [ACCEPTING, REFUSING].into_iter().cycle();
    ScriptedModel::start(move |request| match request.role.as_str() {
        "drafter" => fenced(drafts.next().unwrap_or_default()),
        _ => reply(request),
    })
}
