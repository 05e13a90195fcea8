use super::*;

const ADDS: &str = "test_calc.py::test_r1_adds";
const ZERO_TEST: &str = "def test_r2_zero():\n    assert add(0, 0) == 0\n";

fn change(before: &Files, now: &Files) -> Evaluation {
    let mut evaluation = Evaluation::new(Criteria::Change, sources(now), None, Some(sources(before)));
    evaluation.baseline.as_mut().unwrap().record(report(&BOTH));
    evaluation
}

/// The findings about earlier tests, given how the present tests and the earlier ones fare on the new code.
fn doubts(tests: &str, now: &[(&str, Outcome)], crossed: &[(&str, Outcome)], accept: &[&str]) -> Evaluation {
    let mut evaluation = change(&project(CODE, TESTS), &project(CODE, tests));
    evaluation.accepted = accept.iter().map(|name| (*name).into()).collect();
    evaluation.record_tests(report(now));
    evaluation.record_earlier_tests(Some(&report(crossed)));
    evaluation
}

#[test]
fn an_earlier_test_needs_accepting_if_it_went_unreplaced_or_its_old_form_fails() {
    let (adds, old_fails) = (BOTH[0], [BOTH[0], ("test_r2_zero", Failed)]);
    let cases: [(String, &[_], &[_], &str); 7] = [
        (TESTS.into(), &BOTH, &BOTH, ""),
        (TESTS.replace("== 0", "== 0, 'zero'"), &BOTH, &BOTH, ""),
        (TESTS.replace("test_r2_zero", "test_nothing"), &[adds, ("test_nothing", Passed)], &BOTH, ""),
        (TESTS.replace("== 0", ">= 0"), &BOTH, &old_fails, "was changed, and as it was before, it fails"),
        (TESTS.replace(ZERO_TEST, ""), &[adds], &BOTH, "was removed, and no test replaces it"),
        (TESTS.into(), &[adds, ("test_r2_zero", Skipped)], &BOTH, "is skipped now"),
        (TESTS.replace("assert add(0, 0) == 0", "add(0, 0)"), &BOTH, &BOTH, "no longer asserts anything"),
    ];
    for (tests, now, crossed, words) in cases {
        let Assessment { findings, changed_tests, .. } = doubts(&tests, now, crossed, &[]).assessment;
        assert_eq!(changed_tests.len(), usize::from(!words.is_empty()), "{tests}\n{findings:?}");
        assert!(words.is_empty() || findings.iter().any(|it| it.message.contains(words)), "{findings:?}");
    }
}

#[test]
fn a_test_is_accepted_by_its_name_its_function_or_its_file_and_not_by_a_part_of_one() {
    let (tests, crossed) = (TESTS.replace("== 3", "== 4"), [("test_r1_adds", Failed), BOTH[1]]);
    for (words, status) in [
        (ADDS, Holds),
        ("test_r1_adds", Holds),
        ("./test_calc.py", Holds),
        ("test_r1", Missing),
        ("test_calc", Missing),
        ("test_r2_zero", Missing),
        ("", Missing),
    ] {
        let judged = doubts(&tests, &BOTH, &crossed, &[words]);
        assert_eq!(judged.assessment.status(EvidenceKind::EarlierTests), Some(status), "{words:?}");
    }
}

#[test]
fn the_earlier_tests_follow_a_renamed_function_and_keep_their_expectations() {
    let rename = |text: &str| text.replace("add(", "plus(").replace("import add", "import plus");
    let now = project(&rename(CODE), &rename(TESTS).replace("== 3", "> 0"));
    let crossed = change(&project(CODE, TESTS), &now).baseline.unwrap().tests_on(&sources(&now));
    assert_eq!(crossed.text("calc.py"), now.text("calc.py"));
    assert_eq!(crossed.text("test_calc.py"), Some(&*rename(TESTS)));
}

#[test]
fn only_code_is_a_change_of_source_and_only_new_code_is_mutated() {
    for (code, is_changed, lines) in [
        (format!("# Sums.\n{CODE}"), false, vec![]),
        (CODE.replace(":\n", ":\n    \"\"\"Adds.\"\"\"\n"), false, vec![]),
        (CODE.replace('\n', "\r\n"), false, vec![]),
        (CODE.replace("add", "plus"), true, vec![]),
        (CODE.replace("a + b", "b + a"), true, vec![2]),
        (format!("{CODE}{}", CODE.replace("add", "plus")), true, vec![4]),
    ] {
        let evaluation = change(&project(CODE, TESTS), &project(&code, TESTS));
        let mut mutated: Vec<_> = evaluation.mutants().first.iter().map(|it| it.survivor().line).collect();
        mutated.dedup();
        assert_eq!((!evaluation.changed_source().is_empty(), mutated), (is_changed, lines), "{code}");
    }
}

#[test]
fn a_report_for_a_pull_request_is_cut_to_one_screen_with_errors_first() {
    let mut findings = vec![crate::Finding::warning("install", "A remark."); 40];
    findings.push(crate::Finding::error("tests", "`a` <b> failed.").in_file("a.py"));
    let text = markdown(&Assessment { verdict: Verdict::Failing, findings, ..Assessment::default() });
    let items: Vec<_> = text.lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!((items.len(), items[0]), (16, "- `a.py` `` `a` `` `<b>` failed."));
    assert!(items[15].starts_with("- 26 more"), "{text}");
}
