//! What becomes of the Reviewer's findings, and of the judge's rulings.

use serde_json::{Value, json};
use tenon_tests::{Home, ScriptedModel};

use crate::grades::{asked, assert_has, with};
use crate::samples::{SAMPLES, Sample};

/// Its tests pass and catch its mutants, and it is wrong for 77 alone.
fn flawed(sample: Sample) -> String {
    let text = if matches!(sample, Sample::Python) { "str(n)" } else { "String(n)" };
    sample.function("passes", &format!("n >= 50 && {text} != '77'"))
}

fn build(sample: Sample, finding: Value, repaired: &str) -> (Home, ScriptedModel, Value) {
    let answers = vec![
        ("tester", sample.tests("r1", "passes", 50)),
        ("writer", flawed(sample)),
        ("debugger", repaired.into()),
        ("reviewer", json!({ "findings": [finding] }).to_string()),
    ];
    let (home, model) = (Home::new(), sample.model("passes", answers));
    let project = with(&home, &model, &["new", &sample.prompt(), "-o", "out"]).json();
    (home, model, project)
}

fn wrong_result(call: &str) -> Value {
    json!({ "kind": "wrong_result", "problem": "A good mark fails.", "call": call, "result": "true" })
}

#[test]
fn a_wrong_result_stays_in_the_verdict_until_it_is_mended() {
    for sample in SAMPLES {
        let right = sample.function("passes", "n >= 50");
        assert_eq!(build(sample, wrong_result("passes(77)"), &right).2["verdict"], "verified");

        // A change that mends nothing clears nothing.
        let (home, model, project) =
            build(sample, wrong_result("passes(77)"), &format!("\n{}", flawed(sample)));
        assert_has(&asked(&model, "debugger")[0], "passes(77) should give true");
        assert_eq!(project["verdict"], "unproven");
        home.tenon(&["verify", "out"]).exits(1).says("passes(77)");
        home.write(&format!("out/{}", sample.path()), &right);
        home.tenon(&["verify", "out"]).exits(0);
    }
}

#[test]
fn a_finding_that_its_run_refutes_costs_no_repair_and_one_with_no_input_is_shown() {
    let sample = Sample::Python;
    let (home, model, project) = build(sample, wrong_result("passes(78)"), "");
    assert_eq!((&project["verdict"], asked(&model, "debugger").len()), (&json!("verified"), 0));
    assert_has(&home.read("out/.tenon/report.md"), "Running it did not bear this out.");

    let finding = json!({ "kind": "security", "problem": "It trusts its caller." });
    let (home, model, project) = build(sample, finding, &flawed(sample));
    assert_eq!(project["verdict"], "verified");
    assert_has(&asked(&model, "debugger")[0], "It trusts its caller.");
    home.tenon(&["show", "marks"]).says("It trusts its caller.");
}

#[test]
fn a_ruling_is_its_first_word() {
    for sample in SAMPLES {
        let verdict = |tested_mark, code: &str, ruling: &str, corrected_mark, last_word: &str| {
            let corrected = sample.tests("r1", "passes", corrected_mark);
            let answers = vec![
                ("tester", sample.tests("r1", "passes", tested_mark)),
                ("writer", sample.function("passes", code)),
                ("judge", format!("{ruling}: 50 passes.\n```\n{corrected}```\nSo that is {last_word}.")),
            ];
            let model = sample.model("passes", answers);
            with(&Home::new(), &model, &["new", &sample.prompt(), "--quick"]).json()["verdict"].clone()
        };
        assert_eq!(verdict(50, "n > 50", "RIGHT", 51, "WRONG"), "failing");
        assert_eq!(verdict(51, "n >= 50", "WRONG", 50, "RIGHT"), "unproven");
    }
}
