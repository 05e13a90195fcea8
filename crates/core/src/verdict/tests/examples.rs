//! What the user's examples and the Reviewer's inputs show.

use super::*;
use crate::examples::{Example, ExampleResult, ExampleStatus};

fn example(call: &str, result: &str) -> Example {
    Example { requirement: "R1".into(), call: call.into(), result: result.into() }
}

fn with_examples(examples: &[Example], findings: &[ReviewFinding]) -> Evaluation {
    let files = project(CODE, TESTS);
    let mut receipt = receipt(&files, &[Proof::Test]);
    (receipt.parts[0].examples, receipt.parts[0].findings) = (examples.into(), findings.into());
    Evaluation::new(Criteria::Plan, sources(&files), Some(&receipt), None)
}

fn result(example: &Example, status: ExampleStatus) -> ExampleResult {
    ExampleResult { status, ..ExampleResult::not_run(example) }
}

#[test]
fn an_example_is_run_or_else_asserted_by_a_passing_test() {
    use ExampleStatus as Was;
    for (call, ran, test, status, words) in [
        ("add(2, 1)", Was::Passed, Passed, Holds, "1 example."),
        ("add(1, 2)", Was::Failed, Passed, Fails, "add(1, 2) should give 3."),
        ("add(1, 2)", Was::NotRun, Passed, Holds, "1 by a test"),
        ("add(1, 2)", Was::NotRun, Skipped, Missing, "could not be checked"),
        ("add(2, 1)", Was::NotRun, Passed, Missing, "could not be checked"),
    ] {
        let examples = [example(call, "3")];
        let mut evaluation = with_examples(&examples, &[]);
        evaluation.record_tests(report(&[BOTH[1], ("test_r1_adds", test)]));
        assert_eq!(evaluation.assessment.status(EvidenceKind::Examples), None);
        evaluation.record_examples(vec![result(&examples[0], ran)]);
        assert_evidence(&evaluation, EvidenceKind::Examples, status, words);
        let shown = (words == "1 by a test").then_some("test_calc.py::test_r1_adds");
        assert_eq!(evaluation.assessment.examples[0].test.as_deref(), shown);
    }
    for (number, ending) in [(3, "give 3."), (5, "give 3; and 2 more.")] {
        let examples = vec![example("add(1, 2)", "3"); number];
        let mut evaluation = with_examples(&examples, &[]);
        evaluation.record_examples(vec![result(&examples[0], Was::Failed); number]);
        assert_evidence(&evaluation, EvidenceKind::Examples, Fails, ending);
    }
}

#[test]
fn a_reviewers_input_stays_in_the_verdict_while_it_gives_a_wrong_result() {
    use ExampleStatus as Was;
    let own = [example("add(1, 2)", "3")];
    for (call, ran, status, words) in [
        (Some("add(5, 5)"), Was::Failed, Missing, "It overflows: add(5, 5) should not crash."),
        (Some("add(5, 5)"), Was::Passed, Holds, "remains"),
        (Some("add(1,2)"), Was::Failed, Holds, "remains"),
        (Some("add(5, 5)"), Was::NotRun, Holds, "1 report could not be checked"),
        (None, Was::NotRun, Holds, "1 report could not be checked"),
    ] {
        let (file, problem) = ("calc.py".into(), "It overflows.".into());
        let finding = ReviewFinding { file, problem, call: call.map(Into::into), result: None };
        let mut evaluation = with_examples(&own, &[finding]);
        evaluation.record_examples(vec![result(&own[0], Was::Passed)]);
        assert_eq!(evaluation.assessment.status(EvidenceKind::Review), None);
        let results = Vec::from_iter(evaluation.reported_inputs().iter().map(|input| result(input, ran)));
        evaluation.record_review(&results);
        assert_evidence(&evaluation, EvidenceKind::Review, status, words);
        assert_eq!(evaluation.assessment.findings.len(), usize::from(ran == Was::NotRun));
    }
}

#[test]
fn a_test_of_one_line_asserts_an_example_only_if_all_its_runs_pass() {
    let files = project(CODE, "def test_r1_adds(): assert add(1, 2) == 3\n");
    let mut receipt = receipt(&files, &[Proof::Test]);
    receipt.parts[0].examples = vec![example("add(1, 2)", "3")];
    for (second, status) in [(Passed, Holds), (Skipped, Missing)] {
        let mut evaluation = Evaluation::new(Criteria::Plan, sources(&files), Some(&receipt), None);
        evaluation.record_tests(report(&[("test_r1_adds[a]", Passed), ("test_r1_adds[b]", second)]));
        evaluation.record_examples(evaluation.assessment.examples.clone());
        assert_evidence(&evaluation, EvidenceKind::Examples, status, "");
    }
}
