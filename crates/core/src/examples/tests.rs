use super::compare::Outcome;
use super::*;
use crate::language::Languages;
use crate::{Files, Templates};

/// Each example as `CALL ! RESULT` if it is a demand, else as `CALL ? RESULT`.
fn found(text: &str) -> Vec<String> {
    let parameters = ["grams", "express", "member"].map(String::from).into();
    let all = read(text, &[("f".into(), parameters), ("Stack".into(), Vec::new())].into(), &["calc".into()]);
    let shown = |Stated { example, is_demand }| {
        format!("{} {} {}", example.call, if is_demand { "!" } else { "?" }, example.result)
    };
    all.into_iter().map(shown).collect()
}

#[track_caller]
fn check(table: &[(&str, &[&str])]) {
    let wrong = table.iter().filter(|(text, examples)| found(text) != *examples);
    let wrong: Vec<_> = wrong.map(|(text, _)| format!("{text:?} gave {:?}", found(text))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn sentences_and_assertions() {
    check(&[
        ("So f(80) gives 'pass'.", &["f(80) ? 'pass'"]),
        ("`f(1, -2)` returns `-0.5`", &["f(1, -2) ? -0.5"]),
        ("- f(\"é\\\")\") ➞ True  # why", &["f(\"é\\\")\") ! True"]),
        ("assert f() == 3.", &["f() ! 3"]),
        ("f(2) // => {'a': 1}", &["f(2) ! {'a': 1}"]),
        ("e.g. Calc.F(1) == 1, f(2) == 4 and f(3) must be 9.", &["Calc.F(1) ! 1", "f(2) ! 4", "f(3) ! 9"]),
        ("(for example f(1) -> \"a\")", &["f(1) ! \"a\""]),
        ("f(2) == [\n  1,\n  2,\n]\nMore.", &["f(2) ! [\n  1,\n  2,\n]"]),
        ("f(2) should return 4, not 3.", &["f(2) ! 4"]),
        ("f(2) returns 3, but it should return 4.", &["f(2) ! 4"]),
        ("f(2) gives 3 instead of 4", &["f(2) ! 4"]),
        ("f(2) should give 4 instead of 3", &["f(2) ! 4"]),
        ("In the old system f(2) gives 3; here it must give 4.", &["f(2) ! 4"]),
        ("I want f(2) to be 4. f(3) Should be equal to −9.", &["f(2) ! 4", "f(3) ! -9"]),
        ("f(2): ‘a’\nf(\"“a”\") -> 3 (1 + 2)", &["f(2) ! 'a'", "f(\"“a”\") ! 3"]),
        ("print(f(2))  # 4\nf(3);\n// => 9\nf(4)  # 2 calls", &["f(2) ? 4", "f(3) ! 9"]),
        (
            "assert f(1) == 1, 'one'\nassert 4 == f(2)\nassertTrue(f(3))",
            &["f(1) ! 1", "f(2) ! 4", "f(3) ! True"],
        ),
        ("assert.Equal(t, 4, f(2))\nexpect(f(3)).to.equal(9)", &["f(2) ! 4", "f(3) ! 9"]),
        (
            "with pytest.raises(KeyError):\n  f(1)\nexpect(() => f(2)).toThrow();",
            &["f(1) ! raises KeyError", "f(2) ! an error"],
        ),
        ("Bad input: f('') -> 0. Not a square: f(2) == 0", &["f('') ! 0", "f(2) ! 0"]),
        ("After a reset, f(2) returns 0.", &["f(2)  # After a reset ? 0"]),
        ("On Sundays f(2) must be 8.", &["f(2)  # On Sundays ! 8"]),
        ("Stack(1)\nf(2) == 1\n\nf(3) == 0", &["f(2)  # after Stack(1) ! 1", "f(3) ! 0"]),
        ("f(-1) should raise a ValueError, as usual.", &["f(-1) ! raises ValueError"]),
        ("f(-1) panics.", &["f(-1) ? an error"]),
        ("f('') -> error", &["f('') ! raises error"]),
        ("assertEquals(4, f(2));\nassert_eq!(f(3), 9);", &["f(2) ! 4", "f(3) ! 9"]),
        ("expect(f(2)).toBe(4);\nassert not f(0)", &["f(2) ! 4", "f(0) ! False"]),
        ("f(2) returns 4. So f(2) == 4.", &["f(2) ! 4"]),
    ]);
    assert_eq!(found(&(0..500).map(|n| format!("f({n}) == {n}\n")).collect::<String>()).len(), 500);
}

#[test]
fn rules_and_vague_results_are_no_examples() {
    let texts = [
        "f(n) = 1",
        "f(2) = f(1) + 1",
        "f(2) = 2 * pi",
        "f(2) is 3 or 4",
        "f(2) gives 1, 2",
        "f(2) gives 1,000",
        "f(2) is 3.14...",
        "f(2) -> [a, b]",
        "f(2) is not 3",
        "f(2) should not return 3",
        "f(2) != 3",
        "f(2) >= 3",
        "f(0) should raise ValueError or return None",
        "def f() -> None:",
        "if f(2) == 3",
        "Currently f(2) == 3.",
        "Wrong: f(2) == 3",
        "My version has a bug: f(2) returns 3.",
        "A common mistake is that f(2) gives 3.",
        "Do not make f(2) return 3.",
        "I don't want f(2) to be 3.",
        "x = f(6) // 2",
        "Write f(kilos). For example, the rates are:\n| kilos | rate |\n|---|---|\n| 1 | 5 |",
        "1 + f(2) == 3",
        "half(2) == 1",
        "len(f(2)) == 1",
        "f(2)\n3",
        "f('open",
        "> f(2)\nis what I call",
        "Write f(n).\n| Symbol | Value |\n|---|---|\n| I | 1 |\n| V | 5 |",
        "Write f(score).\n| score | result |\n|---|---|\n| 90-100 | A |\n| < 90 | B |\n| otherwise | C |",
        "Write f(weight).\n| weight | rate |\n|---|---|\n| 1 | 5 |",
        "| Function | Description |\n|---|---|\n| `f()` | Resets |",
        "Write f(text).\n'a' -> '4'",
        "$ pip install calc\nInstalled calc\n$ git status\nclean",
    ];
    check(&texts.map(|text| (text, &[][..])));
}

#[test]
fn consoles() {
    check(&[
        ("  >>> f([1, {}], key=None)\r\n  [(1, ')')]\r\n", &["f([1, {}], key=None) ? [(1, ')')]"]),
        (">>> from m import f\n>>> f(1)\n1\n>>> f(2)\n4\nThat is all there is.", &["f(1) ? 1", "f(2) ? 4"]),
        (">>> s = Stack()\n>>> s.push(1)\n>>> s.pop()\n1", &["s = Stack()\ns.push(1)\ns.pop() ? 1"]),
        (">>> f()\n1\n>>> f()\n2", &["f() ? 1", "f()\nf() ? 2"]),
        (
            ">>> f(0)\nTraceback (most recent call last):\n  ...\nValueError: zero",
            &["f(0) ? raises ValueError: zero"],
        ),
        (">>> f(2) == 4\nTrue", &["f(2) == 4 ? True"]),
        ("```\n> const x = 2\nundefined\n> f(x)\n4\n```", &["const x = 2\nf(x) ? 4"]),
        (">>> f(2) == 5\nFalse", &["f(2) == 5 ? False"]),
        (">>> await f(2)\n4", &["await f(2) ? 4"]),
        (">>> 1 + 1\n2", &[]),
    ]);
}

#[test]
fn tables() {
    check(&[
        (
            "| Call | Result |\n|---|---|\n| `f(1)` | `\"a|b\"` |\n| f(2) | 2nd |",
            &["f(1) ! \"a|b\"", "f(2) ! 2nd"],
        ),
        ("| Call | Actual | Expected | Note |\n|-|-|-|-|\n| f(1) | 2 | 3 | odd |", &["f(1) ! 3"]),
        (
            "f(a, b):\n\n| b | a | result |\n|--|--|--|\n| 1 | 2 | 3 |\n| 0 | 1 | error |",
            &["f(2, 1) ! 3", "f(1, 0) ! error"],
        ),
        ("| n | f(n) |\n|--|--|\n| 1 | 1 |\n| 3 | Fizz |\n| 4 | n/a |", &["f(1) ! \"1\"", "f(3) ! Fizz"]),
        (
            "Write f(s).\n| Input | Output |\n|--|--|\n| ab c | 2 |\n| 12 | 1 |\n| (empty) | 0 |",
            &["f(\"ab c\") ! 2", "f(\"12\") ! 1"],
        ),
        ("Write f(a, b).\nInput    Output\n-----    ------\n1, 2     3", &["f(1, 2) ! 3"]),
        ("Write `f`, like so:\nx,y,expected\n1,[2, 3],6", &["f(1, [2, 3]) ! 6"]),
        ("Write f(int n). Examples:\n\n| n | square |\n|--|--|\n| 3 | 9 |", &["f(3) ! 9"]),
        ("Write f(n). Examples:\n1 -> \"1st\"\n2 -> \"2nd\"", &["f(1) ! \"1st\"", "f(2) ! \"2nd\""]),
        ("Write f(nums, k).\nInput: nums = [1], k = 2\nOutput: [0]", &["f(nums = [1], k = 2) ! [0]"]),
        ("## f\n- Input: [1] → Output: 2\nInput: 3\n\nOutput: 4", &["f([1]) ! 2", "f(3) ! 4"]),
        ("Write f(n) and Stack(size).\n| n | Expected |\n|-|-|\n| 1 | 2 |", &["f(1) ! 2"]),
        ("Write f(n) and Stack(n). Examples for f:\n| In | Out |\n|-|-|\n| 1 | 2 |", &["f(1) ! 2"]),
        ("| n | f(n) | Stack(n) |\n|-|-|-|\n| 1 | 2 | 3 |", &["f(1) ! 2", "Stack(1) ! 3"]),
        (
            "| Function | Input | Output |\n|-|-|-|\n| f | 1 | 2 |\n| Stack | 3 | 4 |",
            &["f(1) ! 2", "Stack(3) ! 4"],
        ),
    ]);
}

#[test]
fn transcripts() {
    check(&[
        ("$ calc 1 2\n3\n\nAnd so on.", &["$ calc 1 2 ? 3"]),
        (
            "```\n$ cargo build\n$ cargo run -- add x\n$ cargo run -- list\na\n\nb\n```",
            &["$ cargo run -- add x\n$ cargo run -- list ? a\n\nb"],
        ),
        ("    $ echo 1 | python calc.py\n    1\nProse.", &["$ echo 1 | python calc.py ? 1"]),
        (
            "$ cat in.txt\nit's\n$ ./calc in.txt\n1",
            &["$ printf '%s\\n' 'it'\\''s' > in.txt\n$ ./calc in.txt ? 1"],
        ),
    ]);
}

#[test]
fn values_are_compared_across_languages() {
    let (same, differs, unknown) = (Some(true), Some(false), None);
    for (expected, actual, result) in [
        ("True", "true", same),
        ("True", "1", differs),
        ("'a\\n😀'", r#""a\u000a\ud83d\ude00""#, same),
        ("'a b'", "'a  b'", differs),
        ("(1, [2.0])", "[1, [2]]", same),
        ("[1, 2]", "[2, 1]", differs),
        ("{1, 2}", "[2, 1]", same),
        ("{'a': 1, 'b': 2}", r#"{"b": 2, "a": 1}"#, same),
        ("{'a': 1}", "{'a': 1, 'b': 2}", differs),
        ("{'x': 1}", "Point { X: 1 }", same),
        ("Point(1, 2)", "Point(x=1, y=2)", same),
        ("3", "Ok(Some(3))", same),
        ("None", "Some(3)", differs),
        ("3", "results(3, true)", unknown),
        ("0.3", "0.30000000000000004", same),
        ("3.14", "3.14159", same),
        ("3.14", "3.15", differs),
        ("2.5", "2.46", unknown),
        ("2.0", "2.0333333", differs),
        ("9007199254740993", "9007199254740992", differs),
        ("1st", "'1st'", same),
        ("Fizz", "'Buzz'", differs),
        ("'3'", "3", differs),
        ("101", "'101'", unknown),
        ("the sorted list", "[1]", unknown),
        ("1", "<object at 0x1>", unknown),
        ("raises ValueError", "1", differs),
        ("fail", "'fail'", same),
        ("'error'", "'error'", same),
        ("", "1", same),
    ] {
        assert_eq!(Outcome::Value(actual.into()).meets(expected), result, "{expected} and {actual}");
    }
    let raised =
        Outcome::Raised { types: vec!["KeyError".into(), "LookupError".into()], message: "no key".into() };
    for (expected, result) in [
        ("raises LookupError", same),
        ("KeyError: no ...", same),
        ("KeyError: another", differs),
        ("throws a ValueError", differs),
        ("an error", same),
        ("1", differs),
        ("", differs),
        ("it is refused", unknown),
    ] {
        assert_eq!(raised.meets(expected), result, "{expected}");
    }
    assert_eq!(Outcome::Error("bad".into()).meets(""), same);
}

fn example(call: &str, result: &str) -> Example {
    Example { requirement: String::new(), call: call.into(), result: result.into() }
}

#[test]
fn a_test_asserts_an_example_only_with_its_own_result() {
    for (call, result, test, asserts) in [
        ("is_even(2)", "True", "assertEquals(true, Calc.isEven(2));", true),
        ("f([1, 2])", "3", "got := F(vec![1, 2])\nif got != 3 {", true),
        ("f(0)", "raises ValueError", "with pytest.raises(ValueError):\n    f(0)", true),
        ("$ calc 1", "a\nb", "assert run('1') == 'a\\nb\\n'", true),
        ("f(0)", "1", "def test_r1():\n    assert f(0) == 0\n    assert f(1) == 1", false),
        ("f(1)", "1", "assert f(1) == 10", false),
        ("f(1)", "1", "assert f(1) == -1", false),
        ("f(1)", "2", "# f(1) == 2\nassert f(3)", false),
        ("a mark of 77", "pass", "assert grade(77) == 'pass'", true),
        ("a mark of 77", "pass", "assert grade(80) == 'pass'", false),
    ] {
        assert_eq!(example(call, result).is_asserted_in(test), asserts, "{test}");
    }
}

#[test]
fn a_transcript_runs_only_the_projects_program_and_the_shells_tools() {
    let languages = Languages::load(&Templates::built_in());
    let (pack, files) = (languages.get("python").unwrap(), Files::of([("calc.py", "")]).unwrap());
    for (call, line) in [
        ("$ python3 -m calc 'a | b'", Some("{ tenon_program  'a | b'\n")),
        ("$ echo 1 | calc -v 2>&1 && ls", Some("{ echo 1 | tenon_program  -v 2>&1 && ls\n")),
        ("$ pip install calc", None),
        ("$ calc 1 | other", None),
        ("$ ls", None),
    ] {
        let example = example(call, "1");
        let script = Transcript::new(pack, &files, &example).map(|transcript| transcript.script(&[]));
        assert_eq!(
            script.as_ref().map(|script| script.contains(line.unwrap())),
            line.map(|_| true),
            "{script:?}"
        );
    }
    for (call, result, succeeded, stdout, stderr, is_met) in [
        ("$ calc", "a  1\n...\nz", true, "a 1\nb\nz\n", "", Some(true)),
        ("$ calc", "Sum: 1", true, "Sum: 2\n", "", Some(false)),
        ("$ calc x", "bad x", false, "", "warning: unused\nbad x\n", Some(true)),
        ("$ calc mine.txt", "1", false, "", "no such file", None),
        ("$ calc", "Name? Al\nHi Al", false, "Name? ", "EOFError", None),
        ("$ calc x", "", false, "", "File \"calc.py\", line 1", Some(false)),
        ("$ calc x", "", false, "", "usage: calc N", Some(true)),
    ] {
        let example = example(call, result);
        assert_eq!(
            Transcript::new(pack, &files, &example).unwrap().is_met(succeeded, stdout, stderr),
            is_met,
            "{result}"
        );
    }
}

#[test]
fn a_call_that_fits_two_functions_equally_is_not_made() {
    let languages = Languages::load(&Templates::built_in());
    let code = "def add(a, b):\n    return a + b\n";
    let files = Files::of([("one.py", code), ("two.py", code)]).unwrap();
    let programs = |call| Program::all(languages.get("python").unwrap(), &files, &[example(call, "3")]).len();
    assert_eq!(["add(1, 2)", "two.add(1, 2)", "sub(1, 2)"].map(programs), [0, 1, 0]);
}

#[test]
fn a_result_under_circumstances_can_pass_but_not_fail() {
    let languages = Languages::load(&Templates::built_in());
    let files = Files::of([("a.py", "def f(n):\n    return n\n")]).unwrap();
    let examples =
        [example("f(1)  # on Sundays", "1"), example("f(2)  # on Sundays", "4"), example("f(3)", "4")];
    let mut results = examples.each_ref().map(ExampleResult::not_run);
    let program = Program::all(languages.get("python").unwrap(), &files, &examples).remove(0);
    program.record(&Records::read("0 value 1\n1 value 2\n2 value 3"), "", &mut results);
    assert_eq!(
        results.map(|it| it.status),
        [ExampleStatus::Passed, ExampleStatus::NotRun, ExampleStatus::Failed]
    );
    assert!(examples[1].is_asserted_in("set_day(7)\nassert f(2) == 4"));
}

#[test]
fn any_text_can_be_read_and_compared() {
    let pieces = "f(~f(1)~f(n)~)~[~]~{~}~(~'~\"~\\~\\u~`~```~\n~\n~\n>>> ~\n$ ~calc ~cat ~|~ | ~,~  ~ -> ~ == ~:~1~-~.~é~→~Input: ~Output: ~expected~Traceback~ raises ";
    let (pieces, mut random) = (Vec::from_iter(pieces.split('~')), fastrand::Rng::with_seed(1));
    for _ in 0..3000 {
        let text: String = (0..random.usize(1..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for Stated { example, .. } in read(&text, &[("f".into(), Vec::new())].into(), &["calc".into()]) {
            assert!(!example.call.is_empty() && !example.result.is_empty(), "{text:?}");
            example.is_asserted_in(&text);
            Outcome::Value(text.clone()).meets(&example.result);
        }
    }
}

#[test]
fn a_tables_columns_may_name_parameters_that_only_the_plan_declares() {
    check(&[
        ("Write `f`.\n| express | grams | result |\n|--|--|--|\n| True | 10 | 24 |", &["f(10, True) ! 24"]),
        ("Write `f`.\n| grams | member | result |\n|--|--|--|\n| 10 | True | 24 |", &[]),
        ("Write `f`.\n| grams | price |\n|--|--|\n| 10 | 24 |", &[]),
    ]);
}

#[test]
fn a_parameters_type_says_whether_digits_in_a_table_are_text() {
    let calls = |kind: &str| {
        let functions = [("f".into(), vec![format!("digits: {kind}")])].into();
        let table = "Write `f`.\n| digits | result |\n|--|--|\n| 572 | 4 |\n| 00123 | 4 |";
        Vec::from_iter(read(table, &functions, &[]).into_iter().map(|stated| stated.example.call))
    };
    for kind in [
        "str",
        "string",
        "String",
        "&str",
        "&'a str",
        "Optional[str]",
        "str | None",
        "string?",
        "Option<&str>",
    ] {
        assert_eq!(calls(kind), ["f(\"572\")", "f(\"00123\")"], "{kind}");
    }
    for kind in ["int", "number", "u64", "float64", "int | None"] {
        assert_eq!(calls(kind), ["f(572)"], "{kind}");
    }
}

#[test]
fn a_call_in_a_table_is_never_taken_for_its_own_argument() {
    let functions = [("f".into(), vec!["s: str".into()])].into();
    let calls =
        |text: &str| Vec::from_iter(read(text, &functions, &[]).into_iter().map(|it| it.example.call));
    for text in [
        "def f(s):\n  For example:\n  f(a) => False\n  f(abc) => True",
        "Write f(s). Examples:\nText.f(ab cd) -> 2\nassert f(n + 1) -> 3",
        "Write f(s).\n| Input | Result |\n|---|---|\n| `f(a)` | 1 |\n| `f(abc)` | 3 |",
    ] {
        assert_eq!(calls(text), [""; 0], "{text}");
    }
    let table = |rows: &str| format!("Write f(s).\n| Input | Result |\n|---|---|\n{rows}");
    assert_eq!(calls(&table("| abc | 3 |\n| f(a) | 1 |\n| g(a) | 4 |")), ["f(\"abc\")", "f(\"g(a)\")"]);
    assert_eq!(calls(&table("| \"f(a)\" | 4 |\n| \"a\" | 1 |")), ["f(\"f(a)\")", "f(\"a\")"]);
}
