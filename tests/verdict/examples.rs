//! The user's examples and the Reviewer's inputs are run against the code, in every language.

use serde_json::{Value, json};

use crate::fixture::Project;
use tenon_tests::Judged;

/// A call, its expected result, and the status that it must get.
type Row = (&'static str, &'static str, &'static str);

/// Each language below defines these functions, in its own style. `stop` ends the process.
const CALLS: &[Row] = &[
    ("add(2, 3)", "5", "passed"),
    ("add(b=2, a=3)", "6", "failed"),
    ("add(1, 2, 3, missing=4)", "6", "not_run"),
    ("all_longer(['ab', \"é\\\"\\n{{ x }} ${y} \\\\u0041\"], 1)", "True", "passed"),
    ("echo(\"é\\\"\\n{{ x }} ${y} \\\\u0041\")", "'é\"\\n{{ x }} ${y} \\\\u0041'", "passed"),
    ("stop(3)", "3", "failed"),
    ("halves(3)", "[1.5, 1.5]", "passed"),
    ("halves(-1)", "an error", "passed"),
    ("halves(-2)", "[-1, -1]", "failed"),
    ("unknown(1)", "1", "not_run"),
];

fn with_examples(mut project: Project, rows: &[Row]) -> Project {
    let examples = rows.iter().map(|(call, result, _)| json!({"call": call, "result": result}));
    project.receipt.as_mut().unwrap()["parts"][0]["examples"] = examples.collect();
    project
}

#[track_caller]
fn check(project: Project, rows: &[Row]) -> Judged {
    let judged = Judged::from(with_examples(project, rows).run(&["--json", "--quick"]));
    let statuses: Vec<_> =
        judged.0["examples"].as_array().unwrap().iter().map(|result| result["status"].clone()).collect();
    assert_eq!(
        statuses,
        rows.iter().map(|row| row.2).collect::<Vec<_>>(),
        "{:#}\n{}",
        judged.0["examples"],
        judged.0["summary"]
    );
    judged
}

#[track_caller]
fn language(name: &str, files: &[(&str, &str)], more: &[Row]) {
    let project = files.iter().fold(Project::honest(name), |project, (path, text)| project.with(path, text));
    check(project, &[CALLS, more].concat())
        .is("failing")
        .has("examples", "fails")
        .says("add(b=2, a=3) should give 6, and gives 5");
}

const PYTHON: &str = r#"import os


def add(a, b):
    return a + b


def all_longer(words, size):
    return all(len(word) > size for word in words)


def echo(text: str):
    return text


def stop(status):
    os._exit(status)


def halves(n):
    if n < 0:
        raise ValueError("negative")
    return n / 2, n / 2


class Stack(list):
    def push(self, item):
        self.append(item)

    def at(self, index):
        return self[index]
"#;

#[test]
fn python() {
    let more = [
        ("s = Stack()\ns.push(add(1, 1))\ns.pop()", "2", "passed"),
        ("print(echo('a b'))", "a b", "passed"),
        ("stack.at(0)", "2", "not_run"),
        ("echo(12)", "'12'", "passed"),
        ("halves(-1)", "raises KeyError", "failed"),
        ("echo(nowhere)", "1", "not_run"),
        ("$ python shipping.py home 2", "nothing like it", "failed"),
    ];
    language("python", &[("more.py", PYTHON)], &more);
}

const JAVASCRIPT: &str = r#"export const allLonger = (words/*: string[]*/, size/*: number*/) => words.every((word) => word.length > size);
export function echo(text/*: string*/) { return text; }
export function stop(status/*: number*/) { process.exit(status); }
export async function halves(n/*: number*/) {
  if (n < 0) throw new RangeError("negative");
  return [n / 2, n / 2];
}
"#;

#[test]
fn javascript() {
    let more = [
        ("const x = add(1, 1)\necho(new Map([['a', x]]))", "{a: 2}", "passed"),
        ("echo(nowhere)", "1", "not_run"),
        ("halves(-1)", "throws RangeError", "passed"),
        ("$ npm start -- a 'b c'", "a+b c", "passed"),
    ];
    let main = ("src/main.js", "console.log(process.argv.slice(2).join('+'));\n");
    language("javascript", &[("src/more.js", JAVASCRIPT), main], &more);
}

#[test]
fn typescript() {
    language("typescript", &[("src/more.ts", &JAVASCRIPT.replace("/*", "").replace("*/", ""))], &[]);
}

#[test]
fn web() {
    let manifest = r#"{"type": "module", "devDependencies": {"vite": "^8.0.0", "vitest": "^4.1.0"}}"#;
    let test = "import { expect, test } from 'vitest';\nimport { add } from '../src/calc';\n\ntest('R1: adds', () => expect(add(1, 2)).toBe(3));\n";
    // Only a bundler can follow an import with no ending.
    let more = format!(
        "import {{ add }} from './calc';\nadd(1, 1);\n{}",
        JAVASCRIPT.replace("/*", "").replace("*/", "")
    );
    let mut project = Project::honest("typescript")
        .with("package.json", manifest)
        .with("test/calc.test.ts", test)
        .with("src/more.ts", &more);
    project.receipt.as_mut().unwrap()["parts"][0]["language"] = "web".into();
    check(project.locked(), CALLS);
}

#[test]
fn go() {
    let code = r#"package main

import (
	"errors"
	"fmt"
	"os"
)

func main() { fmt.Println(len(os.Args) - 1) }
func allLonger(words []string, size int) bool { return len(words[0]) > size }
func echo(text string) string { return text }
func stop(status int) int { os.Exit(status); return 0 }
func same[T any](value T) T { return value }
func halves(n float64) ([]float64, error) {
	if n < 0 {
		return nil, errors.New("negative")
	}
	return []float64{n / 2, n / 2}, nil
}
"#;
    let more = [
        ("same(1)", "1", "not_run"),
        ("all_longer([], 1)", "true", "failed"),
        ("$ go run . a b", "2", "passed"),
    ];
    language("go", &[("cmd/calc/main.go", code)], &more);
}

#[test]
fn rust() {
    let code = r#"struct Opaque;
fn main() { println!("{}", std::env::args().count() - 1); }
fn all_longer(words: &[&str], size: usize) -> bool { words.iter().all(|word| word.len() > size) }
fn echo(text: &str) -> Option<String> { Some(text.into()) }
fn stop(status: i32) -> i32 { std::process::exit(status) }
fn opaque() -> Opaque { Opaque }
fn first<T: Copy>(items: &[T]) -> T { items[0] }
fn halves(n: f64) -> Result<(f64, f64), String> { if n < 0.0 { Err("negative".into()) } else { Ok((n / 2.0, n / 2.0)) } }
"#;
    let more = [
        ("opaque()", "1", "not_run"),
        ("first([7])", "7", "passed"),
        ("first([])", "panics", "passed"),
        ("$ cargo run -- a b", "2", "passed"),
    ];
    language("rust", &[("src/main.rs", code)], &more);
}

#[test]
fn java() {
    let code = r#"package calc;

import java.util.List;

class More {
    public static void main(String[] args) { System.out.println(args.length); }
    static boolean allLonger(List<String> words, long size) { return words.stream().allMatch(word -> word.length() > size); }
    String echo(String text) { return text; }
    static int stop(int status) { System.exit(status); return 0; }
    static double[] halves(double n) {
        if (n < 0) throw new IllegalArgumentException("negative");
        return new double[] {n / 2, n / 2};
    }
}
"#;
    let more = [
        ("More.halves(-1)", "throws RuntimeException", "passed"),
        ("$ java -jar calc.jar a b", "2", "passed"),
    ];
    language("java", &[("src/main/java/calc/More.java", code)], &more);
}

#[test]
fn csharp() {
    let code = r#"namespace Other;

class More
{
    static bool AllLonger(List<string> words, long size) => words.All(word => word.Length > size);
    string Echo(string text) => text;
    static int Stop(int status) { Environment.Exit(status); return 0; }
    static (double, double) Halves(double n) => n < 0 ? throw new ArgumentException("negative") : (n / 2, n / 2);
}
"#;
    let program = ("src/Calc/Program.cs", "Console.WriteLine(args.Length);\n");
    let more = [("halves(-1)", "throws ArgumentException", "passed"), ("$ dotnet run -- a b", "2", "passed")];
    language("csharp", &[("src/Calc/More.cs", code), program], &more);
}

#[test]
fn a_hang_fails_its_own_example_only() {
    let project = Project::honest("javascript")
        .with("src/spin.js", "export function spin(n) { while (n > 0); return n; }\n");
    check(project, &[("spin(1)", "1", "failed"), ("spin(0)", "0", "passed")]).says("time limit");
}

#[test]
fn a_transcript_keeps_its_files_to_itself() {
    let main = "import fs from 'node:fs';\nconst path = `${process.env.HOME}/notes`;\nfs.appendFileSync(path, fs.readFileSync(0));\nconsole.log(String(fs.readFileSync(path)));\n";
    let rows = [
        ("$ echo a | calc\n$ echo b | calc", "a\nb", "passed"),
        ("$ echo c | node src/main.js", "c", "passed"),
    ];
    check(Project::honest("javascript").with("src/main.js", main), &rows).has("examples", "holds");
}

#[test]
fn an_example_that_cannot_be_run_needs_a_passing_test() {
    let project = || {
        Project::honest("javascript")
            .replacing("assert.equal(add(2, -5), -3);", "const sum = add;\n  assert.equal(sum(2, -5), -3);")
            .locked()
    };
    let judged =
        with_examples(project(), &[("add(1, 1)", "2", ""), ("sum(2, -5)", "-3", "")]).verify().is("verified");
    assert!(judged.0["examples"][1]["test"].as_str().unwrap().contains("R2"), "{:#}", judged.0);
    let other = with_examples(project(), &[("sum(2, -5)", "7", "")]);
    other.verify().is("unproven").has("examples", "missing");
    assert!(other.run(&["--quick"]).stdout.contains("not run    sum(2, -5) -> 7"));
}

#[test]
fn examples_are_run_when_tests_fail() {
    let project = Project::honest("javascript").replacing("add(2, -5), -3", "add(2, -5), 0").locked();
    check(project, &[("add(1, 1)", "3", "failed")]).has("tests", "fails");
}

#[test]
fn a_reported_wrong_result_stays_until_it_is_fixed() {
    for language in ["javascript", "go"] {
        let judge = |findings: &[(Value, Value)]| {
            let mut project = with_examples(Project::honest(language), &[("add(4, 4)", "8", "")]);
            let finding = |(call, result): &(Value, Value)| json!({"file": "calc", "problem": "It is off by one.", "call": call, "result": result});
            project.receipt.as_mut().unwrap()["parts"][0]["findings"] =
                findings.iter().map(finding).collect();
            project.verify()
        };
        let open = judge(&[(Value::Null, Value::Null), (json!("add(1, 1)"), json!("3"))])
            .is("unproven")
            .has("review", "missing");
        open.says("It is off by one: add(1, 1) should give 3, and gives 2");
        let settled = [
            (json!("add(1, 1)"), json!("2")),
            (json!("add(0, 0)"), Value::Null),
            (json!("add(4, 4)"), json!("9")),
            (json!("gone(1)"), json!("1")),
        ];
        judge(&settled).is("verified").says("could not check it: It is off by one. Its input: gone(1)");
    }
}
