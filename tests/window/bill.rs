//! The code project that these tests build, and the replies that build and refine it.

use serde_json::{Value, json};
use tenon_tests::{Answer, Received};

pub const REQUEST: &str =
    "A Python command-line tool that splits a bill between friends, tip included, to the cent";
pub const CHANGE: &str = "Add dollars(cents), which shows 1050 as $10.50";

pub const CODE: &str = r#""""Splits a bill between friends, to the cent."""

import sys


def split(cents: int, people: int, tip_percent: int = 0) -> list[int]:
    """Each person's share. Those who come first pay the odd cents."""
    if people < 1:
        raise ValueError("a bill needs at least one person")
    share, odd = divmod(cents + cents * tip_percent // 100, people)
    return [share + 1 if place < odd else share for place in range(people)]


def main(arguments: list[str]) -> None:
    for share in split(*map(int, arguments)):
        print(f"{share} cents")


if __name__ == "__main__":
    main(sys.argv[1:])
"#;

const ADDITION: &str = r#"def dollars(cents: int) -> str:
    return f"${cents / 100:.2f}"


def main("#;

pub const TESTS: &str = r#"import pytest

from split_bill import main, split


def test_r1_shares_add_up():
    assert split(900, 3) == [300, 300, 300]


def test_r1_odd_cents():
    assert split(1001, 3) == [334, 334, 333]


def test_r2_tip():
    assert split(2000, 2, 15) == [1150, 1150]


def test_r3_nobody():
    assert split(500, 1) == [500]
    with pytest.raises(ValueError):
        split(500, 0)


def test_r4_command_line(capsys):
    main(["1000", "2"])
    assert capsys.readouterr().out == "500 cents\n500 cents\n"
"#;

const NEW_TESTS: &str =
    "from split_bill import dollars\n\n\ndef test_r5_dollars():\n    assert dollars(1050) == \"$10.50\"\n";

pub fn analysis() -> Value {
    json!({
        "name": "split-bill",
        "objective": "Split a bill between friends, tip included, to the cent.",
        "language": "python",
        "requirements": [
            { "id": "R1", "text": "The shares add up to the bill, and differ by one cent at most." },
            { "id": "R2", "text": "A tip, in percent, is added before the bill is split." },
            { "id": "R3", "text": "A bill for fewer than one person raises ValueError." },
            { "id": "R4", "text": "The command prints each share on a line of its own." },
        ],
        "assumptions": ["Amounts are whole cents."],
        "files": [{
            "path": "split_bill.py",
            "purpose": "Splits the bill and prints the shares.",
            "interface": "def split(cents: int, people: int, tip_percent: int = 0) -> list[int]: ...\ndef main(arguments: list[str]) -> None: ...",
            "requirements": ["R1", "R2", "R3", "R4"],
        }],
        "smoke": { "kind": "command", "args": ["1000", "3"] },
    })
}

pub fn code(text: &str) -> Answer {
    Answer::text(format!("```\n{text}```"))
}

fn file(reason: &str, text: &str) -> Answer {
    Answer::text(format!("{reason}\n\nsplit_bill.py\n```\n{text}```"))
}

/// Code that loses the odd cents, and so fails one test.
pub fn wrong() -> Answer {
    code(&CODE.replace("share + 1 if place < odd else share for place", "share for _"))
}

pub fn building(request: &Received) -> Answer {
    match request.role.as_str() {
        "analyzer" => Answer::json(analysis()),
        "tester" => code(TESTS),
        "writer" => code(CODE),
        "debugger" => file("The odd cents were dropped.", CODE),
        _ => Answer::json(json!({ "findings": [] })),
    }
}

/// Allows a bill for nobody, which an earlier test forbids until the judge amends it.
pub fn allowing_nobody(request: &Received) -> Answer {
    let test = |name: &str| {
        format!("def {name}():\n    assert split(500, 0) == []\n    assert split(500, 1) == [500]\n")
    };
    match request.role.as_str() {
        "analyzer" => Answer::json(json!({
            "requirements": [{ "id": "R5", "text": "A bill for nobody has no shares." }],
            "files": [{ "path": "split_bill.py", "purpose": "Allow nobody.", "requirements": ["R5"] }],
        })),
        "tester" => code(&format!("from split_bill import split\n\n\n{}", test("test_r5_no_shares"))),
        "writer" => file(
            "Allowed.",
            &CODE.replace("raise ValueError(\"a bill needs at least one person\")", "return []"),
        ),
        "judge" => Answer::text(format!("WRONG: nobody is allowed now.\n```\n{}```", test("test_r3_nobody"))),
        _ => building(request),
    }
}

pub fn refining(request: &Received) -> Answer {
    match request.role.as_str() {
        "analyzer" => Answer::json(json!({
            "objective": "Show cents as dollars.",
            "requirements": [{ "id": "R5", "text": "dollars(1050) gives $10.50." }],
            "files": [{ "path": "split_bill.py", "purpose": "Add dollars.", "interface": "def dollars(cents: int) -> str: ...", "requirements": ["R5"] }],
        })),
        "tester" => code(NEW_TESTS),
        "writer" => file("Added.", &CODE.replace("def main(", ADDITION)),
        _ => building(request),
    }
}
