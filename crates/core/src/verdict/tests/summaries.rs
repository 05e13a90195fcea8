//! What is shown beside a verdict.

use super::*;

fn complete(basis: Criteria) -> Assessment {
    let kinds = EvidenceKind::all().filter(|kind| basis.requires(*kind));
    let evidence = kinds.map(|kind| Evidence { kind, status: Holds, detail: format!("{kind:?}.") });
    Assessment { evidence: evidence.collect(), ..Assessment::default() }
}

#[test]
fn a_summary_names_what_fails_or_else_what_is_missing() {
    use EvidenceKind::{Mutants, Stubs, Tests, Validators};
    let gaps = [(Validators, Missing), (Tests, Missing)];
    let cases: [(_, &[_], _, _); 7] = [
        (Criteria::Plan, &[], true, "that the plan understood the request."),
        (Criteria::Refinement, &[], true, "The rest was not judged."),
        (Criteria::Plan, &[(Tests, Fails), (Stubs, Missing), (Mutants, Fails)], true, "Tests. Mutants."),
        (Criteria::Plan, &gaps, true, "is missing. Validators. Tests."),
        (Criteria::Plan, &gaps, false, "is missing. Tests."),
        (Criteria::Plan, &[(Stubs, Missing), (Mutants, Missing)], false, "is missing. Stubs."),
        (Criteria::Spec, &[(Tests, Missing)], false, "Every static check passed. Tests."),
    ];
    for (basis, changes, has_tests, ending) in cases {
        let mut part = Assessment {
            tests: has_tests.then(|| report(&[])),
            changed_source: vec!["calc.py".into()],
            ..complete(basis)
        };
        for (kind, status) in changes {
            part.evidence.iter_mut().find(|evidence| evidence.kind == *kind).unwrap().status = *status;
        }
        let whole = conclude(basis, vec![(String::new(), part)], Assessment::default());
        assert!(whole.summary.ends_with(ending) && whole.basis == Some(basis.basis()), "{}", whole.summary);
    }
    let unmet = Assessment { unmet: vec!["A schedule.".into()], ..complete(Criteria::Spec) };
    let whole = conclude(Criteria::Spec, vec![(String::new(), unmet)], Assessment::default());
    assert_eq!(whole.verdict, Verdict::Validated);
}

#[test]
fn the_tests_of_a_change_are_said_to_notice_faults_only_if_they_caught_a_mutant() {
    let score = |tried| Some(MutantScore { tried, caught: tried, survivors: Vec::new() });
    for (mutants, notices) in [(None, false), (score(0), false), (score(2), true)] {
        let part =
            Assessment { mutants, changed_source: vec!["calc.py".into()], ..complete(Criteria::Change) };
        let whole = conclude(Criteria::Change, vec![(String::new(), part)], Assessment::default());
        assert_eq!((whole.verdict, whole.summary.contains("notice")), (Verdict::Verified, notices));
    }
}

#[test]
fn parts_add_up_and_keep_only_the_guarantees_that_they_share() {
    let part = |sandbox: &str, guarantees: &[&str], status| Assessment {
        sandbox: Some(sandbox.into()),
        guarantees: guarantees.iter().map(|it| (*it).into()).collect(),
        without_isolation: sandbox == "none",
        mutants: Some(MutantScore { tried: 4, caught: 3, survivors: Vec::new() }),
        tests: Some(TestReport { status, ..report(&[("test_a", Passed)]) }),
        ..complete(Criteria::Plan)
    };
    let parts = vec![
        ("api".into(), part("none", &["time", "memory"], TestStatus::Finished)),
        ("cli".into(), part("docker", &["time", "network"], TestStatus::TimedOut)),
        (String::new(), part("docker", &["time", "network"], TestStatus::Finished)),
    ];
    let whole = conclude(Criteria::Plan, parts, Assessment::default());
    assert_eq!((whole.sandbox.unwrap(), whole.guarantees), ("none, docker".into(), vec!["time".into()]));
    assert_eq!(whole.mutants.map(|score| (score.tried, score.caught)), Some((12, 9)));
    let tests = whole.tests.unwrap();
    assert_eq!(tests.status, TestStatus::TimedOut);
    let names = Vec::from_iter(tests.tests.iter().map(|case| case.name.replace("test_calc.py::", "")));
    assert_eq!(names, ["api/test_a", "cli/test_a", "test_a"]);
    assert!(whole.summary.ends_with("without isolation."));
}

#[test]
fn a_failing_verdict_shows_each_failure_or_else_the_runners_output() {
    let failure = ("test_calc.py::test_b", "It differs.");
    for (verdict, status, output, expected) in [
        (Verdict::Failing, TestStatus::Finished, "Log.", Some(failure)),
        (Verdict::Failing, TestStatus::Crashed, "Log.", Some(("The runner's output", "Log."))),
        (Verdict::Failing, TestStatus::Crashed, "\n", Some(failure)),
        (Verdict::Verified, TestStatus::Finished, "Log.", None),
    ] {
        let mut tests = TestReport {
            status,
            output: output.into(),
            ..report(&[("test_a", Skipped), ("test_b", Failed)])
        };
        tests.tests.iter_mut().for_each(|case| case.message = Some("It differs.".into()));
        let assessment = Assessment { verdict, tests: Some(tests), ..Assessment::default() };
        assert_eq!(
            assessment.diagnoses(),
            Vec::from_iter(expected.map(|(title, text)| (title, text.into())))
        );
    }
}

#[test]
fn a_verdict_has_one_name_and_only_two_are_a_success() {
    use Verdict::*;
    let all = [Verified, Validated, Unproven, Failing, Stopped, Unchecked];
    assert_eq!(serde_json::json!(all), serde_json::json!(all.map(Verdict::as_str)));
    assert_eq!(all.map(Verdict::is_success), [true, true, false, false, false, false]);
}
