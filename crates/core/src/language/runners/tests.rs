use super::*;
use crate::language::tests::{files, pack};

const PASS: &str = r#"{"event": "test", "name": "a", "outcome": "passed"}"#;
const END: &str = r#"{"event": "end"}"#;

fn read(language: &str, project: &[(&str, &str)], written: &[(&str, &str)], ending: Ending) -> TestReport {
    let (project, written) = (&files(project), &files(written));
    pack(language).read_report(TestRun {
        project,
        written,
        formats: &Format::ALL,
        ending,
        output: String::new(),
        stdout: "",
    })
}

fn summary(report: &TestReport) -> Vec<String> {
    let place =
        |test: &TestCase| test.path.as_ref().zip(test.line).map(|(path, line)| format!(" at {path}:{line}"));
    report
        .tests
        .iter()
        .map(|test| format!("{:?} {}{}", test.outcome, test.name, place(test).unwrap_or_default()))
        .collect()
}

#[test]
fn only_a_whole_report_that_agrees_with_the_exit_status_passes() {
    let whole = format!("{PASS}\n{END}");
    assert!(read("python", &[], &[("r.events", &whole)], Ending::Exited(0)).passed());
    for (written, ending, status) in [
        (("r.events", &*whole), Ending::TimedOut, TestStatus::TimedOut),
        (("r.events", &whole), Ending::Killed, TestStatus::Crashed),
        (("r.events", &whole), Ending::Exited(1), TestStatus::Crashed),
        (("r.events", PASS), Ending::Exited(0), TestStatus::Crashed),
        (("r.events", END), Ending::Exited(0), TestStatus::NoTests),
        (("r.xml", "<testsuite><testcase name='a'/>"), Ending::Exited(0), TestStatus::Crashed),
        (("r.xml", "<testsuite/>"), Ending::Exited(0), TestStatus::NoTests),
        (("output", "1 passed"), Ending::Exited(0), TestStatus::NoReport),
        (("build-failed", ""), Ending::Exited(1), TestStatus::BuildFailed),
    ] {
        let report = read("python", &[], &[written], ending);
        assert_eq!((report.status, report.passed()), (status, false), "{written:?} {ending:?}");
    }
}

#[test]
fn tests_of_one_name_are_numbered() {
    let report = read("python", &[], &[("r.events", &format!("{PASS}\n{PASS}\n{END}"))], Ending::Exited(0));
    assert_eq!(summary(&report), ["Passed a", "Passed a #2"]);
}

#[test]
fn junit_xml() {
    let xml = r#"<testsuite><testcase classname="a.SumTest" name="adds()"/>
        <testcase classname="a.SumTest" name="fails"><failure message="expected 1">at org.junit.X</failure></testcase>
        <testcase classname="a.SumTest" name="later"><skipped/></testcase></testsuite>"#;
    let report = read(
        "java",
        &[("src/test/java/a/SumTest.java", "\nvoid adds() {}")],
        &[("r.xml", xml)],
        Ending::Exited(1),
    );
    assert_eq!(
        summary(&report),
        [
            "Passed SumTest.adds at src/test/java/a/SumTest.java:2",
            "Failed SumTest.fails",
            "Skipped SumTest.later"
        ]
    );
    assert_eq!(report.tests[1].message.as_deref(), Some("expected 1"));
}

#[test]
fn trx() {
    let xml = r#"<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
        <UnitTestResult testName="A.B.SumTests.Adds(x: 1.5)" outcome="Passed"/>
        <UnitTestResult testName="SumTests.Later" outcome="NotExecuted"/>
        <UnitTestResult testName="SumTests.Fails" outcome="Failed"><Output><ErrorInfo><Message>Expected: 1</Message></ErrorInfo></Output></UnitTestResult>
        </Results></TestRun>"#;
    let report = read(
        "csharp",
        &[("tests/SumTests.cs", "public void Adds(double x) {}")],
        &[("r.trx", xml)],
        Ending::Exited(1),
    );
    assert_eq!(
        summary(&report),
        [
            "Passed SumTests.Adds(x: 1.5) at tests/SumTests.cs:1",
            "Skipped SumTests.Later",
            "Failed SumTests.Fails"
        ]
    );
    assert_eq!(report.tests[2].message.as_deref(), Some("Expected: 1"));
}

#[test]
fn go_subtests_stand_for_their_parent() {
    let event = |action: &str, test: &str| {
        format!(r#"{{"Action": "{action}", "Package": "m/sum", "Test": "{test}"}}"#)
    };
    let text = [
        event("pass", "TestA/one"),
        event("fail", "TestA/two"),
        event("fail", "TestA"),
        event("skip", "TestB"),
    ]
    .join("\n");
    let project =
        [("go.mod", "module m\n"), ("a_test.go", "func TestA("), ("sum/a_test.go", "\nfunc TestA(")];
    let report = read("go", &project, &[("r.gotest", &text)], Ending::Exited(1));
    let expected = [
        "Passed sum::TestA/one at sum/a_test.go:2",
        "Failed sum::TestA/two at sum/a_test.go:2",
        "Skipped sum::TestB",
    ];
    assert_eq!(summary(&report), expected);
}

#[test]
fn tap() {
    let flat = "1..4\nok 1 - a\nnot ok 2 - b\nok 3 c # SKIP no disk\nnot ok 4 - d # TODO\n";
    let nested = "TAP version 14\n# Subtest: sums\n    ok 1 - a\n    not ok 2 - b\n      ---\n      \
                  said: ok 9\n      ...\n    1..2\nnot ok 1 - sums\n1..1\n";
    let headed =
        "TAP version 13\n# adds\nok 1 equal\nnot ok 2 equal\n# halves\nok 3 equal\n\n1..3\n# tests 3\n";
    for (text, expected) in [
        (flat, &["Passed a", "Failed b", "Skipped c", "ExpectedFailure d"][..]),
        (nested, &["Passed sums > a", "Failed sums > b"]),
        (headed, &["Failed adds", "Passed halves"]),
    ] {
        let report = read("javascript", &[], &[("r.tap", text)], Ending::Exited(1));
        assert_eq!(summary(&report), expected);
        assert_eq!(report.status, TestStatus::Finished);
    }
    for cut_short in ["1..2\nok 1 - a\n", "ok 1 - a\n", "1..1\nok 1 - a\nBail out! No disk.\n"] {
        let report = read("javascript", &[], &[("r.tap", cut_short)], Ending::Exited(0));
        assert_eq!(report.status, TestStatus::Crashed, "{cut_short}");
    }
}
