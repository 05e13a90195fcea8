mod changes;
mod decisions;
mod evidence;
mod examples;
mod outcomes;
mod sensitivity;
mod summaries;

use super::*;
use crate::language::{Outcome, TestCase, TestReport, TestStatus};
use crate::paths::PathClass;
use crate::{Files, ProjectPath};

use EvidenceStatus::{Fails, Holds, Missing};
use Outcome::{Failed, Passed, Skipped};

const CODE: &str = "def add(a, b):\n    return a + b\n";
const TESTS: &str = "from calc import add\ndef test_r1_adds():\n    assert add(1, 2) == 3\ndef test_r2_zero():\n    assert add(0, 0) == 0\n";
const BOTH: [(&str, Outcome); 2] = [("test_r1_adds", Passed), ("test_r2_zero", Passed)];

fn path(path: &str) -> ProjectPath {
    ProjectPath::new(path).unwrap()
}

fn requirements(proofs: &[Proof]) -> Vec<Requirement> {
    let requirement = |(index, proof): (usize, &Proof)| Requirement {
        id: format!("R{}", index + 1),
        text: "It adds.".into(),
        proof: *proof,
        steps: Some("Add by hand.".into()),
        tests: Vec::new(),
        test_files: Vec::new(),
        is_fix: false,
    };
    proofs.iter().enumerate().map(requirement).collect()
}

fn project(code: &str, tests: &str) -> Files {
    Files::of([("calc.py", code), ("test_calc.py", tests)]).unwrap()
}

fn receipt(files: &Files, proofs: &[Proof]) -> Receipt {
    let part = Part {
        folder: String::new(),
        language: "python".into(),
        requirements: requirements(proofs),
        smoke: Smoke::Library,
        examples: Vec::new(),
        findings: Vec::new(),
        unread: Vec::new(),
        assumptions: Vec::new(),
        questions: Vec::new(),
    };
    let mut receipt = Receipt::new(vec![part]);
    receipt.lock(files, [path("test_calc.py")]);
    receipt
}

fn sources(files: &Files) -> Sources {
    Sources::new(files.clone(), |path| Some(PathClass::of(path.as_str())))
}

fn report(cases: &[(&str, Outcome)]) -> TestReport {
    let case = |(name, outcome): &(&str, Outcome)| TestCase {
        name: format!("test_calc.py::{name}"),
        outcome: *outcome,
        message: None,
        path: None,
        line: None,
    };
    TestReport {
        status: TestStatus::Finished,
        tests: cases.iter().map(case).collect(),
        ..TestReport::default()
    }
}

fn planned(proofs: &[Proof]) -> Evaluation {
    let files = project(CODE, TESTS);
    Evaluation::new(Criteria::Plan, sources(&files), Some(&receipt(&files, proofs)), None)
}

#[track_caller]
fn assert_evidence(evaluation: &Evaluation, kind: EvidenceKind, status: EvidenceStatus, words: &str) {
    let found = evaluation.assessment.evidence.iter().find(|evidence| evidence.kind == kind).unwrap();
    assert!(found.status == status && found.detail.contains(words), "not {status:?}, {words}: {found:?}");
}

fn foreign(tests: &str) -> Evaluation {
    Evaluation::new(Criteria::TestsOnly, sources(&project(CODE, tests)), None, None)
}

fn changed(before: &Files, outcomes: &[(&str, Outcome)], now: &Files, receipt: &Receipt) -> Evaluation {
    let mut evaluation =
        Evaluation::new(Criteria::Refinement, sources(now), Some(receipt), Some(sources(before)));
    evaluation.baseline.as_mut().unwrap().report = Some(report(outcomes));
    evaluation
}

fn passed(mut evaluation: Evaluation) -> Evaluation {
    assert!(evaluation.record_tests(report(&BOTH)));
    evaluation
}

#[test]
fn a_test_names_its_requirements() {
    let names: [(&str, &[&str]); 9] = [
        ("tests/test_a.py::test_r1_r12_empty[r3]", &["R1", "R12"]),
        ("TestR1Empty/sub", &["R1"]),
        ("CalcTest.r2AndR3Add", &["R2", "R3"]),
        ("Tests.R4_Adds(x: R9)", &["R4"]),
        ("a.test.js::suite > R1: moves R2 along", &["R1"]),
        ("[R5] adds", &["R5"]),
        ("test_r01_padded", &["R1"]),
        ("test_var1_and_order2", &[]),
        ("test_r2d2", &[]),
    ];
    for (name, ids) in names {
        assert_eq!(requirements_of(name), ids, "{name}");
    }
}

#[test]
fn a_lock_follows_its_amendments_and_nothing_else() {
    let mut files = project(CODE, TESTS);
    let mut receipt = receipt(&files, &[Proof::Test]);
    assert_eq!(receipt.parts[0].requirements[0].tests, ["test_r1_adds"]);
    files.write(path("test_calc.py"), format!("\u{feff}{}", TESTS.replace('\n', "\r\n")));
    assert_eq!(receipt.broken_locks(&files), []);

    let weaker = TESTS.replace("== 3", "> 0");
    files.write(path("test_calc.py"), weaker.clone());
    receipt.lock(&files, [path("test_calc.py")]);
    assert_eq!(receipt.broken_locks(&files).len(), 1);
    receipt.amend(&mut files, path("test_calc.py"), weaker.as_bytes(), Author::User, "Too strict.");
    receipt.amend(&mut files, path("test_more.py"), b"def test_r1_more(): ...", Author::Tester, "More.");
    assert_eq!(Receipt::read(&files).unwrap().as_ref(), Some(&receipt));
    assert_eq!(receipt.broken_locks(&files), []);
    assert_eq!(receipt.parts[0].requirements[0].tests, ["test_r1_adds", "test_r1_more"]);

    receipt.amendments[0].before = "of another file".into();
    files.remove("test_more.py");
    assert_eq!(receipt.broken_locks(&files).len(), 2);
}

#[test]
fn a_receipt_that_cannot_be_used_is_an_error() {
    for (text, code) in [
        ("{", "bad_receipt"),
        (r#"{"format":1,"parts":[],"locked":{}}"#, "bad_receipt"),
        (r#"{"format":2}"#, "newer_receipt"),
    ] {
        assert_eq!(
            Receipt::read(&Files::of([(RECEIPT_PATH, text)]).unwrap()).unwrap_err().code.to_string(),
            code
        );
    }
}

#[test]
fn drafts_of_tests_are_checked_before_locking() {
    let product = Files::of([("calc.py", CODE)]).unwrap();
    let errors = |text: &str| {
        let findings = check_tests(
            &Files::of([("test_calc.py", text)]).unwrap(),
            &product,
            &requirements(&[Proof::Test, Proof::Manual]),
        );
        findings
            .into_iter()
            .filter(|finding| finding.is_error())
            .map(|finding| finding.message)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(errors(TESTS), "");
    let drafts = [
        ("def test_r1(:", "Syntax error"),
        ("import calc\n", "no test"),
        ("import calc\ndef test_r1():\n    calc.add(1, 2)\n", "asserts nothing"),
        ("import calc\n@pytest.mark.skip\ndef test_r1():\n    assert calc.add(1, 2)\n", "skipped"),
        ("import calc\ndef test_it():\n    assert calc.add(1, 2)\n", "No test has R1"),
        ("def add(a, b):\n    return a + b\ndef test_r1():\n    assert add(1, 2)\n", "their own add"),
        ("def test_r1():\n    assert sum([1, 2]) == 3\n", "do not use"),
    ];
    for (text, expected) in drafts {
        assert!(errors(text).contains(expected), "{text}\n{}", errors(text));
    }
    let on_stubs = report(&[("test_r1_adds", Passed), ("test_r2_zero", Failed)]);
    assert_eq!(passing_on_stubs(&on_stubs, &requirements(&[Proof::Test; 3])), ["R1"]);
}

#[test]
fn only_complete_evidence_verifies() {
    let gather = |proofs: &[Proof], caught: u32| {
        let mut evaluation = planned(proofs);
        evaluation.record_validators(|_| Vec::new());
        assert!(evaluation.record_tests(report(&[("test_r1_adds", Passed), ("test_r2_zero", Passed)])));
        let all_fail = report(&[("test_r1_adds", Failed), ("test_r2_zero", Failed)]);
        let mut trial = evaluation.stub_trial();
        trial.see(&all_fail);
        evaluation.record_stubs(&trial);
        evaluation.record_probes(&evaluation.probing(), Some(&all_fail));
        evaluation
            .record_mutants(MutantScore { tried: 10, caught, survivors: Vec::new() }, &evaluation.mutants());
        evaluation.record(EvidenceKind::EntryPoint, Holds, "It loads.");
        conclude(
            Criteria::Plan,
            vec![(String::new(), evaluation.finish("of a fault"))],
            Assessment::default(),
        )
    };
    let simulated = gather(&[Proof::Test, Proof::Simulated], 7);
    assert_eq!((simulated.verdict, simulated.simulated), (Verdict::Verified, vec!["R2: It adds.".into()]));
    assert_eq!(gather(&[Proof::Test; 2], 6).verdict, Verdict::Unproven);
    assert_eq!(gather(&[Proof::Test; 3], 7).verdict, Verdict::Unproven);
    let manual = gather(&[Proof::Test, Proof::Test, Proof::Manual], 7);
    assert_eq!(
        (manual.verdict, manual.manual),
        (Verdict::Unproven, vec!["R3: It adds. To try it: Add by hand.".into()])
    );

    let unrun = planned(&[Proof::Test]).finish("there is no sandbox");
    let worst = conclude(
        Criteria::Plan,
        vec![("api".into(), gather(&[Proof::Test; 2], 7)), ("web".into(), unrun)],
        Assessment::default(),
    );
    assert_eq!(worst.verdict, Verdict::Unproven);
    assert!(
        worst.summary.contains("web: The tests were not run, because there is no sandbox."),
        "{}",
        worst.summary
    );
    assert_eq!(conclude(Criteria::Plan, Vec::new(), Assessment::default()).verdict, Verdict::Unproven);
}

#[test]
fn a_promised_test_must_be_in_the_report() {
    let mut evaluation = planned(&[Proof::Test; 2]);
    evaluation.record_tests(report(&[("test_r1_adds", Passed), ("test_r2_zero_forged", Passed)]));
    assert_eq!(evaluation.assessment.status(EvidenceKind::Tests), Some(Missing));
}

#[test]
fn probes_that_did_not_run_show_nothing() {
    let mut evaluation = planned(&[Proof::Test; 2]);
    evaluation.record_tests(report(&[("test_r1_adds", Passed), ("test_r2_zero", Passed)]));
    evaluation.record_probes(&evaluation.probing(), Some(&report(&[("test_r1_adds", Skipped)])));
    assert_eq!(evaluation.assessment.status(EvidenceKind::Tampering), Some(Missing));
}

#[test]
fn other_peoples_tests_may_need_a_display_to_load() {
    let output = "TclError: no display name and no $DISPLAY environment variable".into();
    let unloaded = TestReport::build_failed(output);
    let foreign = Evaluation::new(Criteria::TestsOnly, sources(&project(CODE, TESTS)), None, None);
    for (mut evaluation, expected) in [(foreign, Missing), (planned(&[Proof::Test]), Fails)] {
        assert!(!evaluation.record_tests(unloaded.clone()));
        assert_eq!(evaluation.assessment.status(EvidenceKind::Tests), Some(expected));
    }
}

#[test]
fn without_a_receipt_one_test_in_twenty_may_be_skipped() {
    for (passing, expected) in [(19, Holds), (18, Missing)] {
        let mut evaluation = Evaluation::new(Criteria::TestsOnly, sources(&project(CODE, TESTS)), None, None);
        evaluation.record_tests(report(
            &[vec![("test_r1_adds", Passed); passing], vec![("test_slow", Skipped)]].concat(),
        ));
        assert_eq!(evaluation.assessment.status(EvidenceKind::Tests), Some(expected));
        assert!(evaluation.assessment.findings[0].message.contains("test_slow is skipped"));
    }
}

#[test]
fn a_change_answers_only_for_what_it_broke() {
    let (before, after) =
        (project(CODE, TESTS), project(&format!("{CODE}def neg(a):\n    return -a\n"), TESTS));
    let judged = |now: &[(&str, Outcome)]| {
        let mut evaluation = Evaluation::new(
            Criteria::Refinement,
            sources(&after),
            Some(&receipt(&after, &[Proof::Test])),
            Some(sources(&before)),
        );
        evaluation.baseline.as_mut().unwrap().report =
            Some(report(&[("test_old", Passed), ("test_broken", Failed)]));
        evaluation.record_tests(report(&[&[("test_r1_adds", Passed)], now].concat()));
        assert_eq!(
            evaluation.mutants().first.iter().map(|mutant| mutant.survivor().line).collect::<Vec<_>>(),
            [4]
        );
        evaluation.assessment.status(EvidenceKind::Tests).unwrap()
    };
    assert_eq!(judged(&[("test_old", Passed), ("test_broken", Failed)]), Holds);
    for now in [
        &[("test_old", Failed)][..],
        &[("test_old", Skipped)],
        &[],
        &[("test_old", Passed), ("test_new", Failed)],
    ] {
        assert_eq!(judged(now), Fails, "{now:?}");
    }
    let weakened = project(CODE, &TESTS.replace("== 3", "> 0"));
    let evaluation = Evaluation::new(Criteria::Refinement, sources(&weakened), None, Some(sources(&before)));
    assert_eq!(evaluation.assessment.status(EvidenceKind::LockedTests), Some(Fails));
}

#[test]
fn a_close_call_widens_the_sample() {
    let sample = |tried, caught| MutantScore { tried, caught, survivors: Vec::new() }.sample();
    assert_eq!(
        [sample(0, 0), sample(30, 16), sample(30, 17), sample(30, 24), sample(30, 25), sample(24, 20)],
        [30, 30, 90, 90, 30, 30]
    );
}

#[test]
fn rusts_test_modules_are_not_the_product() {
    let files = Files::of([
        ("src/lib.rs", "mod a;\n#[cfg(test)]\nmod checks;"),
        ("src/a.rs", ""),
        ("src/checks.rs", ""),
        ("src/checks/b.rs", ""),
    ])
    .unwrap();
    let sources = Sources::new(files, |_| Some(PathClass::Source));
    assert_eq!(
        sources.product.keys().map(ProjectPath::as_str).collect::<Vec<_>>(),
        ["src/a.rs", "src/lib.rs"]
    );
}

#[test]
fn of_many_mutants_the_first_are_kept_from_all_over_the_file_and_all_are_counted() {
    let table = format!("TABLE = [\n{}]\n", "    1,\n".repeat(12_000));
    let sources = Sources::new(Files::of([("table.py", &*table)]).unwrap(), |_| Some(PathClass::Source));
    let mutants = sources.mutants(None);
    assert_eq!((mutants.first.len(), mutants.total), (1000, 12_000));
    let in_second_half = mutants.first.iter().filter(|mutant| mutant.survivor().line > 6000).count();
    assert!((400..600).contains(&in_second_half), "{in_second_half}");
}
