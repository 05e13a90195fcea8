//! How evidence combines, and what reading the files shows: locks, validators and tampering.

use super::*;
use crate::{Finding, Severity};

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
    let unlocked = Evaluation::new(Criteria::Plan, sources(&before), None, None);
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
    let mut evaluation = Evaluation::new(Criteria::TestsOnly, sources(&with(1)), None, None);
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
    let evaluation = passed(Evaluation::new(Criteria::Plan, sources(&files), Some(&receipt), None));
    assert_evidence(&evaluation, EvidenceKind::Requirements, Missing, "No model read 1 part");
    assert_eq!(evaluation.assessment.unmet, receipt.parts[0].unread);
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
        let mut evaluation = Evaluation::new(Criteria::Plan, sources(&files), None, None);
        evaluation.record_validators(|_| vec![found.clone()]);
        assert_eq!(evaluation.assessment.findings.len(), expected, "{found:?}");
        assert_evidence(&evaluation, EvidenceKind::Validators, Fails, "");
    }
}

#[test]
fn a_locked_file_of_tests_counts_though_its_tests_cannot_be_read() {
    let files = project(CODE, "from shared import *\n");
    let evaluation = Evaluation::new(Criteria::Plan, sources(&files), Some(&receipt(&files, &[])), None);
    assert_evidence(&evaluation, EvidenceKind::LockedTests, Holds, "unchanged");
}
