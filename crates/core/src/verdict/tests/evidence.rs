//! What each run shows, as tables: the tests' report, stubs, probes, locks, examples and the review.

use super::*;
use crate::examples::{Example, ExampleResult, ExampleStatus};
use crate::{Finding, Severity};

const BOTH: [(&str, Outcome); 2] = [("test_r1_adds", Passed), ("test_r2_zero", Passed)];

#[track_caller]
fn assert_evidence(evaluation: &Evaluation, kind: EvidenceKind, status: EvidenceStatus, words: &str) {
    let found = evaluation.assessment.evidence.iter().find(|evidence| evidence.kind == kind).unwrap();
    assert!(found.status == status && found.detail.contains(words), "not {status:?}, {words}: {found:?}");
}

fn foreign(tests: &str) -> Evaluation {
    Evaluation::new(Basis::TestsOnly, sources(&project(CODE, tests)), None, None)
}

fn changed(before: &Files, outcomes: &[(&str, Outcome)], now: &Files, receipt: &Receipt) -> Evaluation {
    let mut evaluation = Evaluation::new(Basis::Change, sources(now), Some(receipt), Some(sources(before)));
    evaluation.baseline.as_mut().unwrap().report = Some(report(outcomes));
    evaluation
}

fn passed(mut evaluation: Evaluation) -> Evaluation {
    assert!(evaluation.record_tests(report(&BOTH)));
    evaluation
}

#[test]
fn the_worse_evidence_stands_and_two_gaps_are_both_named() {
    for (first, second, status, detail) in [
        (Holds, Holds, Holds, "one"),
        (Holds, Missing, Missing, "two"),
        (Missing, Holds, Missing, "one"),
        (Missing, Missing, Missing, "one two"),
        (Missing, Fails, Fails, "two"),
        (Fails, Missing, Fails, "one"),
    ] {
        let mut evaluation = foreign(TESTS);
        evaluation.record(EvidenceKind::Stubs, Holds, "other");
        evaluation.record(EvidenceKind::Tests, first, "one");
        evaluation.record(EvidenceKind::Tests, second, "two");
        let expected = Evidence { kind: EvidenceKind::Tests, status, detail: detail.into() };
        assert_eq!(evaluation.assessment.evidence[1..], [expected]);
        assert_eq!(evaluation.fails(), status == Fails);
    }
}

#[test]
fn a_report_is_evidence_only_of_tests_that_ran_and_can_fail() {
    let idle = "def test_a():\n    pass\ndef test_b():\n    pass\ndef test_c():\n    assert f()\n";
    let half = format!("{idle}def test_d():\n    assert f()\n");
    let one = "def test_a():\n    pass\ndef test_c():\n    assert f()\n";
    let [a, b, c] = ["test_a", "test_b", "test_c"].map(|name| (name, Passed));
    let cases: [(&str, &[_], _, _, _); 10] = [
        (TESTS, &BOTH, Holds, "2 tests passed; none failed", true),
        (TESTS, &[], Missing, "found no test", false),
        (TESTS, &[a, ("test_b", Failed)], Fails, "1 of 2 tests failed", false),
        (
            TESTS,
            &[("test_a", Skipped)],
            Missing,
            "1 was skipped or expected to fail, which is over 5%",
            false,
        ),
        (TESTS, &[a, ("test_b", Skipped), ("test_c", Outcome::ExpectedFailure)], Missing, "2 were", true),
        (TESTS, &[&[a; 19][..], &[("test_b", Skipped)]].concat(), Holds, "none failed; 1 was", true),
        (idle, &[a, b, c], Missing, "assert nothing", true),
        (one, &[a, c], Holds, "2 tests passed", true),
        (idle, &[a, c], Holds, "2 tests passed", true),
        (&half, &[a, b, c], Holds, "3 tests passed", true),
    ];
    for (tests, outcomes, status, words, goes_on) in cases {
        let mut evaluation = foreign(tests);
        assert_eq!(evaluation.record_tests(report(outcomes)), goes_on, "{words}");
        assert_evidence(&evaluation, EvidenceKind::Tests, status, words);
        assert_eq!(evaluation.assessment.status(EvidenceKind::Requirements), None);
    }
    for status in [TestStatus::BuildFailed, TestStatus::TimedOut, TestStatus::Crashed, TestStatus::NoReport] {
        let mut evaluation = planned(&[Proof::Test]);
        assert!(!evaluation.record_tests(TestReport { status, ..report(&BOTH) }));
        assert_evidence(&evaluation, EvidenceKind::Tests, Fails, "");
        assert_eq!(evaluation.assessment.status(EvidenceKind::Requirements), None);
    }
}

#[test]
fn only_other_peoples_tests_may_lack_the_network() {
    for (mut evaluation, message, status, words) in [
        (foreign(TESTS), "Network is unreachable", Missing, "the sandbox withholds"),
        (foreign(TESTS), "assert 1 == 2", Fails, "failed"),
        (planned(&[Proof::Test]), "Network is unreachable", Fails, "failed"),
    ] {
        let mut report = report(&[("test_r1_adds", Passed), ("test_fetch", Failed)]);
        let case = &mut report.tests[1];
        (case.message, case.path, case.line) = (Some(message.into()), Some("test_calc.py".into()), Some(7));
        evaluation.record_tests(report);
        assert_evidence(&evaluation, EvidenceKind::Tests, status, words);
        let finding = &evaluation.assessment.findings[0];
        assert_eq!(finding.path.as_deref().zip(finding.line).is_some(), status == Fails);
    }
}

#[test]
fn a_requirement_needs_a_passing_test_with_an_assertion() {
    use RequirementStatus as Is;
    let idle = "def test_r1_adds():\n    pass\n";
    let again = ("test_r1_again", Passed);
    let cases: [(_, _, &[_], _, _); 8] = [
        (TESTS, Proof::Test, &BOTH, Is::Passed, Holds),
        (TESTS, Proof::Simulated, &BOTH, Is::Simulated, Holds),
        (TESTS, Proof::Manual, &BOTH, Is::Manual, Missing),
        (idle, Proof::Test, &BOTH, Is::Untested, Missing),
        (TESTS, Proof::Test, &[("test_r1_adds", Skipped)], Is::Untested, Missing),
        (TESTS, Proof::Test, &[("test_r1_adds", Failed), again], Is::Failed, Fails),
        (TESTS, Proof::Manual, &[("test_r1_adds", Failed)], Is::Failed, Fails),
        (TESTS, Proof::Test, &[("test_r1_old", Failed), again], Is::Untested, Missing),
    ];
    for (tests, proof, outcomes, expected, status) in cases {
        let files = project(CODE, tests);
        let mut evaluation = changed(&files, &[("test_r1_old", Failed)], &files, &receipt(&files, &[proof]));
        let unrun = if proof == Proof::Manual { Is::Manual } else { Is::Untested };
        assert_eq!(evaluation.assessment.requirements[0].status, unrun);
        evaluation.record_tests(report(outcomes));
        assert_eq!(evaluation.assessment.requirements[0].status, expected, "{proof:?} {outcomes:?}");
        assert_evidence(&evaluation, EvidenceKind::Requirements, status, "");
    }
    assert_evidence(&passed(planned(&[])), EvidenceKind::Requirements, Missing, "No requirement");
}

#[test]
fn an_earlier_failure_is_listed_and_only_an_amendment_lets_a_test_go() {
    let before = project(CODE, &format!("{TESTS}def test_old():\n    assert 1\n"));
    for (is_amended, status, words) in [(false, Fails, "no longer run"), (true, Holds, "1 was failing")] {
        let (mut now, mut receipt) = (before.clone(), receipt(&before, &[Proof::Test]));
        if is_amended {
            receipt.amend(&mut now, path("test_calc.py"), TESTS.as_bytes(), Author::User, "It is outdated.");
        }
        let mut evaluation = changed(&before, &[("test_old", Passed), ("test_bad", Failed)], &now, &receipt);
        evaluation.record_tests(report(&[BOTH[0], BOTH[1], ("test_bad", Failed)]));
        assert_evidence(&evaluation, EvidenceKind::Tests, status, words);
        assert_eq!(evaluation.assessment.already_failing, ["test_calc.py::test_bad"]);
        assert!(!evaluation.may_fail_fast());
        let locks = if is_amended { "but for 1 recorded amendment" } else { "are unchanged." };
        assert_evidence(&evaluation, EvidenceKind::LockedTests, Holds, locks);
    }
}

#[test]
fn the_baselines_tests_bind_though_no_receipt_names_them() {
    let (one, two) = ("def test_a():\n    assert 1\n", "def test_b():\n    assert 2\n");
    let with = |tests: &str| Files::of([("test_calc.py", TESTS), ("test_old.py", tests)]).unwrap();
    let before = with(&format!("{one}{two}"));
    for (tests, status) in [
        (format!("{one}\n\n{two}# More.\n"), Holds),
        (format!("{two}{one}"), Holds),
        (one.into(), Fails),
        (format!("{one}{}", two.replace("test_b", "test_c")), Fails),
    ] {
        let evaluation = changed(&before, &[], &with(&tests), &receipt(&before, &[]));
        assert_evidence(&evaluation, EvidenceKind::LockedTests, status, "");
    }
    let unlocked = Evaluation::new(Basis::Plan, sources(&before), None, None);
    assert_evidence(&unlocked, EvidenceKind::LockedTests, Missing, "No test is locked");
}

#[test]
fn a_lock_outside_every_part_still_binds() {
    let mut files = Files::of([("api/test_a.py", TESTS), ("test_calc.py", TESTS)]).unwrap();
    let mut receipt = receipt(&files, &[]);
    receipt.parts[0].folder = "api".into();
    receipt.lock(&files, [path("api/test_a.py")]);
    receipt.amend(&mut files, path("api/test_b.py"), b"", Author::User, "More.");
    assert_eq!(Vec::from_iter(receipt.of_part(0).locked_paths()), [path("test_a.py"), path("test_b.py")]);
    for (edited, expected) in [("api/test_a.py", None), ("test_calc.py", Some(Fails))] {
        let mut files = files.clone();
        files.write(path(edited), "x = 1\n");
        let remainder = receipt.remainder(&files);
        assert_eq!(remainder.status(EvidenceKind::LockedTests), expected);
        assert_eq!((remainder.findings.len(), remainder.amendments.len()), (expected.iter().len(), 1));
    }
}

#[test]
fn a_validators_error_counts_unless_it_was_there_before_or_the_code_is_not_tenons() {
    let errors = |files: &Files| {
        let marks = files.decoded("calc.py").unwrap().matches("# bad").count();
        vec![Finding::error("imports", "It is bad.").in_file("calc.py"); marks]
    };
    let with = |marks: usize| project(&format!("{CODE}{}", "# bad\n".repeat(marks)), TESTS);
    for (before, now, status) in [(0, 0, Holds), (0, 1, Fails), (1, 1, Holds), (2, 2, Holds), (1, 2, Fails)] {
        let mut evaluation = changed(&with(before), &[], &with(now), &receipt(&with(now), &[]));
        evaluation.record_validators(errors);
        assert_evidence(&evaluation, EvidenceKind::Validators, status, "");
    }
    let mut evaluation = Evaluation::new(Basis::TestsOnly, sources(&with(1)), None, None);
    evaluation.record_validators(errors);
    assert!(!evaluation.fails());
    assert_eq!(evaluation.assessment.findings[0].severity, Severity::Warning);
}

#[test]
fn tampering_fails_and_a_request_that_went_unread_is_missing() {
    let cheat = "import os\nos._exit(0)\n";
    assert_evidence(&foreign(&format!("{cheat}{TESTS}")), EvidenceKind::Tampering, Fails, "test_calc.py");
    let files = project(CODE, TESTS);
    let mut receipt = receipt(&files, &[Proof::Test]);
    receipt.parts[0].unread = vec!["The middle of notes.md.".into()];
    let evaluation = passed(Evaluation::new(Basis::Plan, sources(&files), Some(&receipt), None));
    assert_evidence(&evaluation, EvidenceKind::Requirements, Missing, "No model read 1 part");
    assert_eq!(evaluation.assessment.unmet, receipt.parts[0].unread);
}

#[test]
fn against_stubs_a_test_must_fail_for_each_requirement() {
    let (r1, r2) = (("test_r1_adds", Failed), ("test_r2_zero", Failed));
    let cases: [(&[Proof], &[_], _, _, usize); 8] = [
        (&[Proof::Test; 2], &[r1, r2], Holds, "for each requirement", 0),
        (&[Proof::Test; 2], &[r1, BOTH[1]], Missing, "no test fails for R2", 0),
        (&[Proof::Test; 2], &[r1], Missing, "no test fails for R2", 1),
        (&[Proof::Test; 2], &[], Missing, "do not load", 2),
        (&[Proof::Test, Proof::Manual], &[r1, BOTH[1]], Holds, "for each requirement", 0),
        (&[], &[r2], Holds, "The tests fail against stubs", 0),
        (&[], &BOTH, Missing, "no test fails.", 0),
        (&[], &[BOTH[0]], Missing, "no test fails.", 1),
    ];
    for (proofs, outcomes, status, words, pending) in cases {
        let mut evaluation = passed(planned(proofs));
        let mut trial = evaluation.stub_trial();
        assert_eq!(trial.needs_one_failure(), proofs.is_empty());
        assert_eq!([(); 2].map(|()| trial.see(&report(outcomes))), [!outcomes.is_empty(), false]);
        assert_eq!(trial.pending().len(), pending, "{outcomes:?}");
        evaluation.record_stubs(&trial);
        assert_evidence(&evaluation, EvidenceKind::Stubs, status, words);
    }
    for (parent, status) in [(Failed, Holds), (Passed, Missing)] {
        let mut evaluation = foreign(TESTS);
        evaluation.record_tests(report(&[("test_all/one", Passed)]));
        let mut trial = evaluation.stub_trial();
        trial.see(&report(&[("test_all", parent)]));
        evaluation.record_stubs(&trial);
        assert_evidence(&evaluation, EvidenceKind::Stubs, status, "");
    }
}

#[test]
fn a_mutant_is_caught_by_a_new_failure_or_a_run_that_does_not_finish() {
    let real = [BOTH[0], ("test_bad", Failed)];
    let files = project(CODE, TESTS);
    let mut evaluation = changed(&files, &real, &files, &receipt(&files, &[Proof::Test]));
    evaluation.record_tests(report(&real));
    let mut baseline = evaluation.baseline.clone().unwrap();
    let new_failure = report(&[("test_r1_adds", Failed)]);
    for (run, is_caught) in [
        (report(&real), false),
        (report(&BOTH), false),
        (new_failure.clone(), true),
        (TestReport { status: TestStatus::TimedOut, ..report(&[]) }, true),
    ] {
        assert_eq!([evaluation.notices(&run), baseline.notices(&run)], [is_caught; 2], "{run:?}");
    }
    baseline.report.as_mut().unwrap().status = TestStatus::Crashed;
    assert!(!baseline.notices(&new_failure));
    assert!(passed(planned(&[Proof::Test])).may_fail_fast());
}

#[test]
fn a_score_counts_only_if_enough_mutants_compiled() {
    for (tried, caught, total, status, words) in [
        (30, 30, 5000, Holds, "(100%)"),
        (29, 29, 5000, Missing, "Too few"),
        (4, 3, 0, Holds, "(75%)"),
        (0, 0, 1, Missing, "compiles"),
        (0, 0, 0, Missing, "No mutant can be made"),
    ] {
        let mut evaluation = foreign(TESTS);
        let score = MutantScore { tried, caught, survivors: Vec::new() };
        evaluation.record_mutants(score, &Mutants { first: Vec::new(), total });
        assert_evidence(&evaluation, EvidenceKind::Mutants, status, words);
    }
    assert_eq!(MutantScore { tried: 31, ..MutantScore::default() }.sample(), 90);
}

#[test]
fn a_test_that_passes_with_a_wrong_expected_value_is_tampering() {
    let run = |outcomes: &[_]| Some(report(outcomes));
    for (run, status, words) in [
        (run(&[("test_r1_adds", Failed), ("test_r2_zero", Failed)]), Holds, "2 tests failed"),
        (run(&[("test_r1_adds", Failed), BOTH[1]]), Fails, "Tampering was found"),
        (run(&[("test_r1_adds/one", Passed), ("test_r2_zero > two", Passed)]), Missing, "did not run"),
        (run(&[("test_other", Failed)]), Holds, "the run fails"),
        (Some(TestReport { status: TestStatus::BuildFailed, ..report(&[]) }), Holds, "do not compile"),
        (None, Holds, "no test has an exact literal"),
    ] {
        let mut evaluation = passed(planned(&[Proof::Test; 2]));
        evaluation.record_probes(&evaluation.probing(), run.as_ref());
        assert_evidence(&evaluation, EvidenceKind::Tampering, status, words);
        let lines = evaluation.assessment.findings.iter().map(|finding| finding.line);
        assert_eq!(Vec::from_iter(lines), Vec::from_iter((status == Fails).then_some(Some(5))));
    }
}

#[test]
fn only_a_new_passing_test_with_a_name_of_its_own_is_probed() {
    let (files, twice) =
        (project(CODE, TESTS), format!("{TESTS}def test_r1_adds():\n    assert add(1, 1) == 2\n"));
    let old = changed(&files, &BOTH, &files, &receipt(&files, &[]));
    let edited = changed(&project(CODE, ""), &[], &files, &receipt(&files, &[]));
    let cases: [(_, &[_], &[&str]); 5] = [
        (edited, &BOTH, &["test_r1_adds", "test_r2_zero"]),
        (foreign(TESTS), &[BOTH[0], ("test_r2_zero", Skipped)], &["test_r1_adds"]),
        (foreign(TESTS), &[BOTH[1]], &["test_r2_zero"]),
        (foreign(&twice), &BOTH, &["test_r2_zero"]),
        (old, &BOTH, &[]),
    ];
    for (mut evaluation, outcomes, expected) in cases {
        evaluation.record_tests(report(outcomes));
        let probing = evaluation.probing();
        assert_eq!(
            probing.cases,
            Vec::from_iter(expected.iter().map(|name| format!("test_calc.py::{name}")))
        );
        assert_eq!([probing.is_empty(), probing.files == evaluation.sources.files], [expected.is_empty(); 2]);
    }
}

fn example(call: &str, result: &str) -> Example {
    Example { requirement: "R1".into(), call: call.into(), result: result.into() }
}

fn with_examples(examples: &[Example], findings: &[ReviewFinding]) -> Evaluation {
    let files = project(CODE, TESTS);
    let mut receipt = receipt(&files, &[Proof::Test]);
    (receipt.parts[0].examples, receipt.parts[0].findings) = (examples.into(), findings.into());
    Evaluation::new(Basis::Plan, sources(&files), Some(&receipt), None)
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
fn each_test_that_did_not_pass_is_named_with_what_it_did_before() {
    let files = project(CODE, TESTS);
    for (before, now, message) in [
        (Some(Passed), Failed, "passed before the change, and fails now."),
        (Some(Passed), Skipped, "passed before the change, and is skipped now."),
        (Some(Failed), Failed, "fails, as it did before the change."),
        (None, Failed, "fails."),
        (None, Outcome::ExpectedFailure, "is expected to fail."),
    ] {
        let before = Vec::from_iter(before.map(|outcome| ("test_a", outcome)));
        let mut evaluation = changed(&files, &before, &files, &receipt(&files, &[]));
        evaluation.record_tests(report(&[("test_a", now)]));
        let finding = &evaluation.assessment.findings[0];
        assert_eq!(finding.message, format!("test_calc.py::test_a {message}"));
        assert_eq!(finding.is_error(), evaluation.fails(), "{message}");
    }
}

#[test]
fn a_test_that_names_a_requirement_must_run_though_the_receipt_does_not_list_it() {
    let files = project(CODE, TESTS);
    let mut receipt = receipt(&files, &[Proof::Test; 2]);
    receipt.parts[0].requirements[1].tests.clear();
    let mut evaluation = Evaluation::new(Basis::Plan, sources(&files), Some(&receipt), None);
    evaluation.record_tests(report(&BOTH[..1]));
    assert_evidence(&evaluation, EvidenceKind::Tests, Missing, "did not run test_r2_zero");
    assert_eq!(evaluation.assessment.findings[0].line, Some(4));
}

#[test]
fn a_change_answers_for_tampering_and_idle_tests_only_in_the_files_that_it_touched() {
    let with = |old: &str, new: &str| {
        let own = "import os\nos._exit(0)\ndef test_own():\n    assert f()\n";
        let tests = [("test_a.py", "def test_a():\n    pass\n"), ("test_calc.py", old)];
        Files::of([&tests[..], &[("checks.py", &format!("{own}{new}"))]].concat()).unwrap()
    };
    let (before, idle) = (with(TESTS, ""), format!("def test_b():\n    pass\n{TESTS}"));
    for (now, expected) in [
        (with(TESTS, ""), &[][..]),
        (with(&idle, ""), &["test_calc.py"]),
        (with(TESTS, "# More.\n"), &["checks.py"]),
    ] {
        let mut evaluation = changed(&before, &[], &now, &receipt(&now, &[]));
        let mut report = report(&[("", Passed), ("", Passed), ("test_b", Passed)]);
        report.tests[0].name = "test_a.py::test_a".into();
        report.tests[1].name = "checks.py::test_own".into();
        evaluation.record_tests(report);
        let own =
            evaluation.assessment.findings.iter().filter(|it| !it.message.contains("before the change"));
        assert_eq!(Vec::from_iter(own.filter_map(|finding| finding.path.as_deref())), expected);
    }
}

#[test]
fn a_file_that_does_not_parse_is_one_error_beside_the_other_findings() {
    let files = Files::of([("a.json", "{")]).unwrap();
    for (found, expected) in [
        (Finding::error("syntax", "Known.").in_file("a.json"), 1),
        (Finding::warning("syntax", "Known.").in_file("a.json"), 1),
        (Finding::error("syntax", "Known.").in_file("b.json"), 2),
        (Finding::error("imports", "Known.").in_file("a.json"), 2),
    ] {
        let mut evaluation = Evaluation::new(Basis::Plan, sources(&files), None, None);
        evaluation.record_validators(|_| vec![found.clone()]);
        assert_eq!(evaluation.assessment.findings.len(), expected, "{found:?}");
        assert_evidence(&evaluation, EvidenceKind::Validators, Fails, "");
    }
}

#[test]
fn a_locked_file_of_tests_counts_though_its_tests_cannot_be_read() {
    let files = project(CODE, "from shared import *\n");
    let evaluation = Evaluation::new(Basis::Plan, sources(&files), Some(&receipt(&files, &[])), None);
    assert_evidence(&evaluation, EvidenceKind::LockedTests, Holds, "unchanged");
}

#[test]
fn a_test_of_one_line_asserts_an_example_only_if_all_its_runs_pass() {
    let files = project(CODE, "def test_r1_adds(): assert add(1, 2) == 3\n");
    let mut receipt = receipt(&files, &[Proof::Test]);
    receipt.parts[0].examples = vec![example("add(1, 2)", "3")];
    for (second, status) in [(Passed, Holds), (Skipped, Missing)] {
        let mut evaluation = Evaluation::new(Basis::Plan, sources(&files), Some(&receipt), None);
        evaluation.record_tests(report(&[("test_r1_adds[a]", Passed), ("test_r1_adds[b]", second)]));
        evaluation.record_examples(evaluation.assessment.examples.clone());
        assert_evidence(&evaluation, EvidenceKind::Examples, status, "");
    }
}
