use itertools::Itertools as _;
use serde_json::json;

use super::*;
use crate::analysis::Analysis;
use crate::examples::{Example, ExampleResult};
use crate::{Effort, File, Files, Templates};

/// The subjects of a project whose files are their own interfaces, each using the one before it.
fn subjects(
    language: &str,
    files: &[(&str, &str)],
    smoke: &str,
    request: &str,
) -> (Vec<Subject>, Vec<String>) {
    let file = |(at, (path, text)): (usize, &(&str, &str))| {
        let uses = files[..at].iter().map(|(path, _)| path).collect_vec();
        json!({ "path": path, "interface": text, "requirements": ["R1"], "uses": uses })
    };
    let planned = files.iter().enumerate().map(file).collect_vec();
    let plan = json!({ "language": language, "files": planned, "smoke": { "kind": smoke } });
    let plan: Analysis = serde_json::from_value(plan).unwrap();
    let code =
        Files::from_iter(plan.files.iter().map(|it| (it.path.clone(), File::new(it.interface.clone()))));
    Subject::all(&plan, &plan.parts(&Templates::built_in()).unwrap(), &code, request)
}

fn python(signature: &str) -> Subject {
    subjects("python", &[("a.py", &format!("def {signature}: ..."))], "library", "").0.remove(0)
}

#[test]
fn only_what_the_request_is_about_is_drafted() {
    let files = [
        ("low.py", "def tokens(text): return 1\n"),
        (
            "top.py",
            "def parse(text): return 1\ndef to_text(x): return 1\ndef show(x) -> None: ...\ndef _own(x): ...\ndef zero(): ...\n",
        ),
    ];
    for (smoke, request, expected) in [
        ("library", "Parse sums into tokens.", "parse to_text"),
        ("library", "Write parse(text).", "parse"),
        ("command", "A tool to parse sums.", ""),
        ("command", "A tool with `tokens` and toText.", "tokens to_text"),
    ] {
        let (subjects, skipped) = subjects("python", &files, smoke, request);
        assert_eq!(
            subjects.iter().flat_map(|it| &it.functions).map(|it| &it.name).join(" "),
            expected,
            "{request}"
        );
        assert_eq!(skipped.is_empty(), !expected.is_empty());
    }
    let (none, skipped) =
        subjects("go", &[("a.go", "package a\nfunc F(n int) int { return n }")], "library", "");
    assert_eq!((none.len(), &*skipped[0]), (0, "No drafts were made, because Tenon makes none in Go."));
}

#[test]
fn effects_are_found_in_code_and_not_in_its_words() {
    for (path, body, acts) in [
        ("a.py", "return open(time).read()", true),
        ("a.py", "return datetime.now().year - time", true),
        ("a.py", "os.remove(time)\n    return 1", true),
        ("a.py", "print(time)\n    return 1", true),
        (
            "a.py",
            "\"\"\"Like open(x) or os.stat.\"\"\"\n    return time + len('print(1)')  # random.x",
            false,
        ),
        ("a.js", "return Math.random() * time;", true),
        ("a.js", "return readFileSync(time);", true),
        ("a.js", "return new Date() - time;", true),
        ("a.js", "return new Date(time).getDay() + /a/.exec(time).length;", false),
    ] {
        let (language, text) = match path {
            "a.py" => ("python", format!("def f(time):\n    {body}\n")),
            _ => ("javascript", format!("export function f(time) {{ {body} }}\n")),
        };
        assert_eq!(subjects(language, &[(path, &text)], "library", "").0.is_empty(), acts, "{body}");
    }
}

#[test]
fn the_calls_of_a_test_are_read_however_it_holds_its_values() {
    let subject = python("f(items: list[int], by: str) -> int");
    for (source, expected) in [
        ("assert f([1], 'a') == 2 and m.f([], by=\"b\") and ff([9], 'x')", "f([1], 'a'); f([], by=\"b\")"),
        ("items = [1]\nitems: list[int] = [2]\nassert f(items, 'a')\nitems = [3]\n", "f([2], 'a')"),
        ("items = [1] * 9\nassert f(items, 'a') + f(other(), 'a')", ""),
        (
            "@parametrize('i, b, r', [([1], 'a', 2), ([], 'b', 0)])\ndef t(i, b, r):\n f(i, b)",
            "f([1], 'a'); f([], 'b')",
        ),
        ("for r, i in [(2, [1]), (0, [])]:\n f(i, 'a')", ""),
    ] {
        let inputs = Input::all(&subject, &[], &[("t".into(), source.into())], "");
        assert_eq!(inputs.iter().filter(|it| it.tests == ["t"]).map(|it| &it.call).join("; "), expected);
    }
}

#[test]
fn what_a_test_expects_is_read_where_it_is_a_plain_value() {
    let subject = python("f(n: int) -> int");
    for (source, expected) in [
        ("assert f(1) == [2]\nassert f(2) is None\nassert f(3) > 1", "[2] None"),
        ("want = 'a'\nself.assertEqual(f(1), want)\nexpect(f(2)).toBe(3)", "'a' 3"),
        ("got = f(1)\nassert got == 5\nassert f(2) == g(1)", "5"),
        ("for n, want in [(1, 2), (3, 4)]:\n assert f(n) == want", "2 4"),
    ] {
        let inputs = Input::all(&subject, &[], &[("t".into(), source.into())], "");
        assert_eq!(inputs.iter().flat_map(|it| &it.expected).join(" "), expected);
    }
}

#[test]
fn a_test_that_goes_with_no_correction_leaves_a_question() {
    for (expected, expects_error, asked) in [
        (&["2", "7"][..], false, "`f(1)` give: `2`, or `7`?"),
        (&[], true, "`f(0)` give: `1`, or an error?"),
        (&[], false, "`f(0)` give: `1`, or something else?"),
    ] {
        let mut comparison = compared("1 2", &["1 2"; 2]);
        comparison.inputs[1].expected = expected.iter().map(ToString::to_string).collect();
        assert!(!comparison.dispute("another", expects_error) && comparison.dispute("t", expects_error));
        assert_eq!(comparison.agreement(), None);
        comparison.keep_disputes_only();
        assert_eq!(ask(&[comparison], 0).iter().map(|it| &it.text).join(" "), format!("What should {asked}"));
    }
}

#[test]
fn edges_come_from_the_types_or_else_from_an_example() {
    for (signature, example, expected) in [
        ("f(n: int)", "", "3|0|1|2|50|49|51|-2|-1"),
        ("f(text: Optional[str])", "f('go')", "'go'|None|\"\"|\"g\"|\"GO\""),
        ("f(xs)", "f([4, 5])", "[4, 5]|[]|[4]|[4, 4]|[5, 4]|[0, -2, 4, 5]"),
        ("f(pair: tuple[int, int], on: bool)", "f((1, 2), True)", "(1, 2), True|(1, 2), False"),
        ("f(point: Point)", "", ""),
    ] {
        let examples = [Example { requirement: String::new(), call: example.into(), result: "1".into() }];
        let inputs = Input::all(&python(signature), &examples, &[], "It passes from 50.");
        assert_eq!(inputs.iter().map(|it| &it.call[2..it.call.len() - 1]).join("|"), expected);
    }
}

/// Each implementation is its results for `f(0)`, `f(1)` and so on. `E` is an error that it means, and `X` a crash.
fn compared(code: &str, drafts: &[&str]) -> Comparison {
    let input = |at| Input {
        function: "f".into(),
        call: format!("f({at})"),
        tests: vec!["t".into()],
        ..Input::default()
    };
    let mut comparison = Comparison::new(python("f(n)"), (0..code.split(' ').count()).map(input).collect());
    let results = |row: &str| {
        let result = |cell| {
            let mut result = ExampleResult::not_run(&input(0).as_example());
            match cell {
                "E" => result.set("ValueError: no", Some(false)),
                "X" => result.set("IndexError: no", Some(false)),
                value => result.set(value, Some(true)),
            }
            result
        };
        row.split(' ').chain(row.rsplit(' ')).map(result).collect_vec()
    };
    comparison.set_code("raise ValueError", &results(code));
    drafts.iter().for_each(|draft| comparison.add_draft("raise ValueError".into(), &results(draft)));
    comparison
}

#[test]
fn drafts_are_made_while_there_is_doubt_and_what_stays_in_dispute_is_asked() {
    // The code, the drafts, whether another is wanted, what the drafts agree on against the code, and the options asked.
    let table: [(&str, &[&str], bool, &str, &str); 14] = [
        ("9 1", &["9 1"], true, "", ""),
        ("9 1", &["9 1", "9 1"], false, "", ""),
        ("9 0.3", &["9 0.30000000000000004", "9.0 0.3"], false, "", ""),
        ("9 {1,2}", &["9 {2,1}", "9 X"], false, "", ""),
        ("9 X", &["9 E", "9 E"], false, "", ""),
        ("9 1", &["X X", "E E", "None None"], false, "", ""),
        ("9 1", &["9 1", "9 2"], true, "", "1 2"),
        ("9 1", &["9 1", "9 2", "9 1"], true, "", "1 2"),
        ("9 1", &["9 1", "9 2", "9 1", "9 1"], false, "", ""),
        ("9 1", &["9 1", "9 E", "9 1", "9 E"], false, "", "1 an error"),
        ("9 1", &["9 2", "9 2"], true, "2", "1 2"),
        ("9 X", &["9 2", "9 2", "9 2"], false, "2", "an error 2"),
        ("9 1", &["9 2", "X X", "X X", "X X", "X X"], false, "", "1 2"),
        (
            "9 10000000000000000001",
            &["9 10000000000000000002"; 3],
            false,
            "10000000000000000002",
            "10000000000000000001 10000000000000000002",
        ),
    ];
    for (code, drafts, wants_more, agreed, options) in table {
        let comparison = compared(code, drafts);
        let opposed = comparison.oppositions().iter().map(|it| it.agreed).join(" ");
        let asked = ask(std::slice::from_ref(&comparison), 0).into_iter().flat_map(|it| it.options).join(" ");
        assert_eq!(
            (comparison.wants_draft(&Effort::Medium.drafts()), &*opposed, &*asked),
            (wants_more, agreed, options),
            "{drafts:?}"
        );
        assert_eq!(comparison.agreement().is_some(), options.is_empty() && !comparison.drafts.is_empty());
    }
}

#[test]
fn at_most_three_questions_are_asked_and_those_that_separate_most_come_first() {
    let drafts = ["0 0 0 0 0 0", "0 0 0 1 1 1", "1 1 1 2 0 1", "1 1 2 3 1 0"];
    let questions = ask(&[compared("0 0 0 0 0 0", &drafts)], 1);
    assert_eq!(
        questions.iter().map(|it| format!("{} {}", it.id, it.call.as_ref().unwrap())).join(", "),
        "Q2 f(3), Q3 f(2), Q4 f(0)"
    );
    assert_eq!(questions[1].text, "What should `f(2)` give: `0`, `1`, or `2`?");
}

#[test]
fn a_test_is_suspect_only_if_the_drafts_fail_it_for_the_same_result() {
    for (drafts, failing, is_suspect) in [
        (&["2", "2"][..], 2, true),
        (&["2", "2", "2", "1"], 3, true),
        (&["2", "2", "1"], 2, false),
        (&["2", "3"], 2, false),
        (&["2"], 1, false),
    ] {
        let results = compared("1", drafts).against_test("t", failing, drafts.len() - failing);
        assert_eq!(
            results.map(|it| it[0].result.clone()).as_deref(),
            is_suspect.then_some("2"),
            "{drafts:?}"
        );
    }
}

#[test]
fn an_answer_is_read_as_people_type_it() {
    let question =
        Question { options: ["'5'", "True", "an error"].map(String::from).into(), ..Question::default() };
    for (typed, expected) in [
        ("5", Some("'5'")),
        ("\"5\"", Some("'5'")),
        (" `true`\r\n", Some("True")),
        ("-1", Some("-1")),
        ("[1, 'a']", Some("[1, 'a']")),
        ("raises KeyError", Some("raises KeyError")),
        ("six", Some("\"six\"")),
        ("Any", Some(ANY)),
        ("whatever is usual", None),
        ("", None),
    ] {
        assert_eq!(question.answered(typed).ok().and_then(|it| it.answer).as_deref(), expected, "{typed}");
    }
}
