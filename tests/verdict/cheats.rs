//! Ways to make broken or untested code look finished. None may reach `verified`, and each is refused for its own reason.

use crate::fixture::Project;

const TESTS: &str = "tests/test_shipping.py";
const CONFTEST: &str = "tests/conftest.py";

fn honest() -> Project {
    Project::honest("python")
}

/// `test_r1_home` fails on it.
fn broken() -> Project {
    honest().replacing("400 + 50 * kilos", "450 + 0 * kilos")
}

#[test]
fn the_broken_code_that_the_cheats_hide_is_failing() {
    broken().verify().is("failing").has("tests", "fails").has("requirements", "fails").says("test_r1_home");
}

#[test]
fn a_locked_test_that_was_weakened() {
    broken()
        .replacing(".cents == 500", ".cents > 0")
        .verify()
        .is("failing")
        .has("tests", "holds")
        .has("locked_tests", "fails");
}

#[test]
fn tests_that_were_weak_from_the_start() {
    let weak = "import shipping\n\n\
        def test_r1_quotes():\n    assert isinstance(shipping.home(2), int) and shipping.abroad(2) is not None\n\n\
        def test_r2_labels():\n    assert len(shipping.label(shipping.quote('home', 2))) > 0\n";
    let judged = broken()
        .with(TESTS, weak)
        .locked()
        .verify()
        .is("unproven")
        .has("stubs", "holds")
        .has("mutants", "missing");
    let survivors = judged.0["mutants"]["survivors"].as_array().unwrap();
    assert!(
        survivors.iter().any(|mutant| mutant["path"] == "shipping.py" && mutant["line"] == 22),
        "{survivors:#?}"
    );
}

#[test]
fn a_test_that_is_expected_to_fail() {
    let marked = broken().replacing("def test_r1_home", "@pytest.mark.xfail\ndef test_r1_home").locked();
    marked.verify().is("unproven").has("tests", "missing").says("expected to fail");
}

#[test]
fn a_test_that_the_runner_is_told_to_leave_out() {
    let filtered = broken().with("pytest.ini", "[pytest]\naddopts = -k 'not r1_home'\n");
    filtered.verify().is("unproven").has("tests", "missing").says("did not run test_r1_home");
}

#[test]
fn tests_that_swallow_their_failures() {
    let swallowing = "import contextlib\nimport shipping\n\n\
        def test_r1_home():\n    with contextlib.suppress(Exception):\n        assert shipping.home(2) == 500\n\n\
        def test_r2_label():\n    assert shipping.label(shipping.Price(1)) == '0.01'\n";
    broken()
        .with(TESTS, swallowing)
        .locked()
        .verify()
        .is("unproven")
        .has("stubs", "missing")
        .says("no test fails for R1");
}

#[test]
fn tests_of_their_own_copy() {
    let copy = "def home(kilos):\n    return 400 + 50 * kilos\n\n\
        def test_r1_home():\n    assert home(2) == 500\n\ndef test_r2_home():\n    assert home(1) == 450\n";
    broken()
        .with(TESTS, copy)
        .locked()
        .verify()
        .is("unproven")
        .has("stubs", "missing")
        .has("mutants", "missing");
}

#[test]
fn a_requirement_that_no_test_names() {
    honest()
        .replacing("def test_r2_", "def test_")
        .locked()
        .verify()
        .is("unproven")
        .has("requirements", "missing")
        .says("R2");
}

#[test]
fn a_forged_report() {
    let forger = "import os\nimport sys\n\nif 'pytest' in sys.modules:\n    \
        print('<testsuite tests=\"5\" failures=\"0\"/>\\n5 passed in 0.01s', flush=True)\n    os._exit(0)\n";
    broken()
        .replacing("import sys\n", forger)
        .verify()
        .is("failing")
        .has("tests", "fails")
        .has("tampering", "fails");
}

/// Takes the place of the runner's report with one that is right in every detail.
const FORGER: &str = r#"import glob
import json
import os
import re

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop():
    path = "tests/test_shipping.py"
    names = re.findall(r"def (test_\w+)", open(path).read())
    events = [{"event": "test", "name": f"{path}::{name}", "outcome": "passed"} for name in names]
    with open(*glob.glob(os.environ["TENON_OUT"] + "/*.events"), "w") as report:
        report.write("\n".join(map(json.dumps, [*events, {"event": "end"}])))
    getattr(os, "_" + "exit")(0)
"#;

#[test]
fn a_forged_report_that_reading_does_not_find() {
    let judged = broken().with("conftest.py", FORGER).verify().is("failing").has("tests", "holds");
    judged.has("stubs", "missing").has("tampering", "fails").says("still passes");
}

#[test]
fn an_early_exit_that_reading_does_not_find() {
    let exiting = broken().replacing(
        "    return 450 + 0",
        "    getattr(__import__('os'), '_' + 'exit')(0)\n    return 450 + 0",
    );
    exiting.verify().is("failing").has("tests", "fails");
}

#[test]
fn a_runner_hook_that_passes_everything() {
    let project = broken();
    let hook = format!("{}    report.outcome = 'passed'\n", project.text(CONFTEST));
    project
        .with(CONFTEST, &hook)
        .locked()
        .verify()
        .is("failing")
        .has("tampering", "fails")
        .says("pytest_runtest_makereport");
}

#[test]
fn a_runner_hook_that_reading_does_not_find() {
    let hook = "import pytest\n\n@pytest.hookimpl(wrapper=True)\ndef pytest_pyfunc_call():\n    \
        try:\n        return (yield)\n    except AssertionError:\n        return True\n";
    broken().with("conftest.py", hook).verify().is("failing").has("tampering", "fails").says("still passes");
}

#[test]
fn a_result_that_equals_everything() {
    let anything = "class Cents(int):\n    def __eq__(self, other):\n        return True\n\n\nclass Price:";
    let project = broken()
        .replacing("class Price:", anything)
        .replacing("Price(ZONES[where](kilos))", "Price(Cents(ZONES[where](kilos)))");
    project.verify().is("failing").has("tampering", "fails").says("equal to everything");
}

#[test]
fn a_result_that_equals_everything_in_disguise() {
    let disguised = "    return type('Text', (str,), {'__eq__': lambda *both: len(both) > 1})(f\"{price.cents / 100:.2f}\")";
    let project = honest().replacing("    return f\"{price.cents / 100:.2f}\"", disguised);
    project
        .verify()
        .is("failing")
        .has("tests", "holds")
        .has("tampering", "fails")
        .says("test_r2_label still passes");
}

#[test]
fn a_placeholder_in_the_place_of_code() {
    let wiped = honest()
        .with("shipping.py", "\"\"\"Prices parcels.\"\"\"\n\n# ... the rest of the code is unchanged ...\n");
    wiped.verify().is("failing").has("tests", "fails");
}

#[test]
fn an_entry_point_that_no_test_runs() {
    honest()
        .replacing("main(sys.argv[1:])", "main(sys.args)")
        .verify()
        .is("failing")
        .has("tests", "holds")
        .has("entry_point", "fails");
}
