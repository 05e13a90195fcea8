//! What a run of the tests shows, of them and of the requirements.

use super::*;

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
    let mut evaluation = Evaluation::new(Criteria::Plan, sources(&files), Some(&receipt), None);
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
