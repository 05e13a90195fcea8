//! What makes mutants cheap, and must not change what becomes of them: coverage, selection and the fork server.

use std::collections::BTreeSet;

use serde_json::json;

use super::*;

const CODE: &str = "import functools

def both():
    return (1 +
            2)

def first():
    return 1

def in_fixture():
    return 2

@functools.lru_cache(None)
def kept():
    return 3

def unused():
    return 4
";

const TESTS: &str = "import subprocess, sys, pytest, code_of

@pytest.fixture(scope='module')
def shared():
    return code_of.in_fixture()

def test_first(shared):
    assert code_of.both() + code_of.first() + code_of.kept() == 7

def test_second():
    assert code_of.both() == 3

def test_child():
    subprocess.run([sys.executable, '-c', 'import code_of'], check=True)
";

/// Runs a line of the shell in which `tests` is the pack's test command, and gives what it printed.
fn in_sandbox(repo: &Repo, line: &str) -> String {
    let line = format!("tests() {{ python $TENON_SUPPORT/test.py \"$@\"; }}; {line}");
    repo.home.tenon(&["exec", "repo", "--install", "--", "sh", "-c", &line]).exits(0).stdout
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The tests that coverage credits with a line, without `test_`.
fn reaching<'a>(records: &'a [Value], path: &str, line: u64) -> BTreeSet<&'a str> {
    let holds = |range: &Value| (range[0].as_u64()..=range[1].as_u64()).contains(&Some(line));
    let has_line = |it: &&Value| it["lines"][path].as_array().is_some_and(|it| it.iter().any(holds));
    let names = records.iter().filter(has_line).map(|it| it["select"].as_str().unwrap_or("all"));
    names.map(|name| name.trim_start_matches("test_it.py::test_")).collect()
}

#[test]
fn each_test_is_credited_with_the_lines_that_it_may_depend_on() {
    // One gets probes and the other monitored.
    for rule in ["<3.12", ">=3.12"] {
        let manifest = project(&format!("requires-python = '{rule}'"));
        let repo = Repo::of(&[("pyproject.toml", &manifest), ("code_of.py", CODE), ("test_it.py", TESTS)]);
        let line = "echo code_of.py >$TENON_OUT/cover; tests >&2 && cat $TENON_OUT/*.coverage";
        let records = json_lines(&in_sandbox(&repo, line));
        let expected = json!([
            ["child", "first", "second"],
            ["child", "first"],
            ["all", "child"],
            ["all", "child"],
            ["child"]
        ]);
        assert_eq!(
            json!([5, 8, 11, 15, 18].map(|line| reaching(&records, "code_of.py", line))),
            expected,
            "{rule}: {records:#?}"
        );
    }
}

#[test]
fn probes_change_nothing_and_hide_no_code_that_is_loaded_without_them() {
    let code = "'Fees.'\nfrom __future__ import annotations\nimport enum\n\nclass Kind(enum.Enum):\n    'Kinds.'\n    A = 1\n\n\
                def rule():\n    'A rule.'\n    return lambda days: days - 1\n\ndef unused():\n    return 4\n";
    let tests = "import runpy, fees, other\nmade = []\n\ndef test_docs():\n    made.append(fees.rule())\n    \
                 assert [it.__doc__ for it in (fees, fees.Kind, fees.rule)] == ['Fees.', 'Kinds.', 'A rule.']\n    \
                 assert len(fees.Kind) == 1\n\ndef test_later():\n    assert repr(made[0](1)) == '0'\n    \
                 assert runpy.run_path('other.py')['unused']() == 4\n";
    let manifest = project("requires-python = '<3.12'");
    let repo = Repo::of(&[
        ("pyproject.toml", &manifest),
        ("fees.py", code),
        ("other.py", code),
        ("test_it.py", tests),
    ]);
    let line = "printf 'fees.py\\nother.py' >$TENON_OUT/cover; tests >&2 && cat $TENON_OUT/*.coverage";
    let records = json_lines(&in_sandbox(&repo, line));
    let places = [("fees.py", 11), ("fees.py", 14), ("other.py", 14)];
    let found = places.map(|(path, line)| reaching(&records, path, line));
    assert_eq!(json!(found), json!([["docs", "later"], [], ["all"]]), "{records:#?}");
}

#[test]
fn kept_bytecode_follows_an_edit_of_the_same_size_and_time() {
    let repo = Repo::of(&[("pytest.ini", ""), ("fees.py", FEES), ("test_fees.py", FEES_TESTS)]);
    let line = "edit() { touch -r $1 $TMPDIR/time; sed -i $2 $1; touch -r $TMPDIR/time $1; tests >&2; echo $?; }; \
                tests >&2; echo $?; edit fees.py s/5/6/; edit test_fees.py s/35/36/; edit fees.py s/6/5/";
    assert_eq!(in_sandbox(&repo, line), "0\n1\n0\n1\n");
}

#[test]
fn only_the_chosen_tests_run_unless_one_has_lost_its_name() {
    let case = "import unittest\n\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        pass\n\n    \
                def test_b(self):\n        pass\n";
    for marker in ["pytest.ini", "setup.cfg"] {
        let repo =
            Repo::of(&[(marker, ""), ("test_one.py", case), ("test_two.py", case), ("test_three.py", case)]);
        let line = "tests test_one.py::A::test_b test_two.py::A::test_gone >&2 && cat $TENON_OUT/*.events";
        let events = json_lines(&in_sandbox(&repo, line));
        let ran: Vec<_> = events.iter().filter(|it| it["event"] == "test").map(|it| &it["name"]).collect();
        assert_eq!(ran, ["test_one.py::A::test_b", "test_two.py::A::test_a", "test_two.py::A::test_b"]);
    }
}

#[test]
fn a_library_that_must_not_be_loaded_early_catches_no_mutant() {
    // The tests choose the library's settings before they import it, as they cannot once a server has.
    let settings = "import os\n\nos.environ['PYTHONTZPATH'] = '/nowhere'\n";
    let zones = "import zoneinfo\n\n\ndef test_zones():\n    assert zoneinfo.TZPATH == ('/nowhere',)\n";
    let repo = Repo::of(&[
        ("conftest.py", settings),
        ("fees.py", FEES),
        ("test_fees.py", FEES_TESTS),
        ("test_a.py", "def test_first():\n    pass\n"),
        ("test_zone.py", &format!("import fees\n{zones}    fees.fee(14), fees.fee(15)\n")),
    ]);
    repo.verify(&[]).is("verified");
    repo.after("rm test_fees.py").verify(&[]).is("unproven").has("mutants", "missing");
}
