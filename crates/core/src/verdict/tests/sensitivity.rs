//! Whether the tests notice stubs, mutants and wrong expected values.

use super::*;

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
