//! The project's own formatter and linter, on what a run wrote and on nothing else.

use serde_json::{Value, json};
use tenon_tests::{Answer, Home};

use crate::grades::{asked, assert_has, code, with};

/// An imported project, to whose `source` a model appends `added`, with `tests` for it.
struct Change<'a> {
    files: &'a [(&'a str, &'a str)],
    source: &'a str,
    interface: &'a str,
    added: &'a str,
    tests: &'a str,
}

impl Change<'_> {
    /// Leaves the result in `out`, and gives the linter's complaints and the log.
    fn make(&self) -> (Home, Vec<String>, String) {
        let home = Home::new();
        self.files.iter().for_each(|(path, text)| drop(home.write(&format!("theirs/{path}"), text)));
        home.tenon(&["import", "theirs"]).exits(0);
        let plan = json!({
            "requirements": ["top is true from 90."],
            "files": [{ "path": self.source, "interface": self.interface }],
        });
        let written = home.read(&format!("theirs/{}", self.source)).replace('\r', "") + self.added;
        let model = crate::shop::model([
            ("analyzer", Answer::json(plan)),
            ("tester", code(self.tests)),
            ("writer", code(&written)),
        ]);
        let ran = with(&home, &model, &["refine", "theirs", "Add top.", "--quick", "-o", "out"]);
        let result = ran.json();
        assert_eq!(result["verdict"], "unproven", "{result:#}");
        let complaint = |finding: &Value| {
            finding["message"].as_str()?.strip_prefix("The project's linter says: ").map(String::from)
        };
        let complaints = result["assessment"]["findings"].as_array().unwrap().iter().filter_map(complaint);
        // The Debugger hears of them first, and this one mends nothing.
        let (complaints, heard) = (Vec::from_iter(complaints), asked(&model, "debugger").concat());
        assert_eq!(heard.is_empty(), complaints.is_empty());
        complaints.iter().for_each(|complaint| assert_has(&heard, complaint));
        (home, complaints, ran.stderr)
    }
}

const TIDY: &str = "import os\n\n\ndef passes(n):\n    return n >= 50\n";
const ADDED: &str = "def top( n ):\n    unused = \"x\"\n    return n>=90\n";

fn python(settings: (&str, &str), source: &str) -> (Home, Vec<String>, String) {
    let old = "from marks import passes\ndef test_old( ):\n    assert passes( 50 )\n";
    let made = Change {
        files: &[settings, ("marks.py", source), ("tests/test_old.py", old)],
        source: "marks.py",
        interface: "def top(n): ...",
        added: ADDED,
        tests: "from marks import top\ndef test_r1_top():\n    assert [top(89),top(90)]==[False,True]\n",
    }
    .make();
    assert_eq!(made.0.read("out/tests/test_old.py"), old);
    made
}

#[test]
fn a_change_gets_the_projects_settings_and_answers_only_for_its_own_complaints() {
    let settings = ("ruff.toml", "[format]\nquote-style = 'single'\n[lint]\nselect = ['F']\n");
    let (home, complaints, _) = python(settings, &TIDY.replace('\n', "\r\n"));
    let formatted = format!("{TIDY}\n\ndef top(n):\n    unused = 'x'\n    return n >= 90\n");
    assert_eq!(home.read("out/marks.py"), formatted.replace('\n', "\r\n"));
    assert_has(&home.read("out/tests/test_marks.py"), "[top(89), top(90)] == [False, True]");
    assert!(matches!(&complaints[..], [one] if one.starts_with("marks.py:9: [F841]")), "{complaints:?}");

    let untidy = TIDY.replace(" >= ", ">=");
    assert_eq!(python(settings, &untidy).0.read("out/marks.py"), untidy + ADDED);
}

#[test]
fn no_tool_is_used_that_the_project_has_not_chosen_and_a_broken_one_changes_nothing() {
    let (home, complaints, _) = python(("notes.txt", ""), TIDY);
    assert_eq!((home.read("out/marks.py"), complaints), (format!("{TIDY}{ADDED}"), Vec::new()));

    let own = r#"format = "echo spoilt > marks.py; echo no luck >&2; false"
                 lint = "grep -Hn -e unused -e import marks.py""#;
    let (home, complaints, log) = python((".tenon/project.toml", own), TIDY);
    assert_eq!(home.read("out/marks.py"), format!("{TIDY}{ADDED}"));
    assert_eq!(log.matches("The project's formatter could not be used: no luck").count(), 1, "{log}");
    assert_eq!(complaints, ["marks.py:7: unused = \"x\""]);
}

#[test]
fn the_tools_of_pre_commit_come_in_its_versions_and_with_its_arguments() {
    let hooks = "repos:\n- repo: https://github.com/psf/black\n  rev: 24.8.0\n  hooks:\n  - id: black\n    \
                 args: [--required-version, 24.8.0]\n    exclude: ^tests/\n\
                 - repo: https://github.com/PyCQA/flake8\n  rev: 7.1.1\n  hooks:\n  - id: flake8\n    args:\n    - --select=F\n";
    let (home, complaints, log) = python((".pre-commit-config.yaml", hooks), TIDY);
    assert!(home.read("out/marks.py").ends_with("    return n >= 90\n"), "{log}");
    assert_has(&home.read("out/tests/test_marks.py"), "[top(89),top(90)]");
    assert!(matches!(&complaints[..], [one] if one.starts_with("marks.py:9: F841")), "{complaints:?}");
}

#[test]
fn go_has_gofmt_and_vet() {
    let test = |name: &str, call: &str| {
        format!(
            "package marks\nimport \"testing\"\nfunc Test{name}(t *testing.T) {{ if !{call} {{ t.Fail() }} }}\n"
        )
    };
    let (home, complaints, _) = Change {
        files: &[
            ("go.mod", "module marks\n\ngo 1.22\n"),
            ("a/marks.go", "package marks\n\nfunc Passes(n int) bool {\n\tn = n\n\treturn n >= 50\n}\n"),
            ("a/old_test.go", &test("Old", "Passes(50)")),
        ],
        source: "a/marks.go",
        interface: "package marks\n\nfunc Top(m int) bool",
        added: "func Top(m int) bool {\nm = m\nreturn m>=90\n}\n",
        tests: &test("R1Top", "Top(90)"),
    }
    .make();
    assert_has(&home.read("out/a/marks.go"), "\tm = m\n\treturn m >= 90\n");
    assert!(
        matches!(&complaints[..], [one] if one.starts_with("a/marks.go:8: self-assign")),
        "{complaints:?}"
    );
}

#[test]
fn full_javascript_has_prettier_and_eslint_or_biome() {
    let test = |name: &str, call: &str| {
        format!(
            "import test from 'node:test';\nimport assert from 'node:assert';\nimport * as marks from '../marks.js';\n\
             test('{name}', () => assert.ok(marks.{call}));\n"
        )
    };
    let biome =
        r#"{"formatter": {"indentStyle": "space"}, "javascript": {"formatter": {"semicolons": "asNeeded"}}}"#;
    for (tools, settings) in [
        (
            json!({ "prettier": "3.3.3", "eslint": "9.12.0" }),
            ("eslint.config.js", "export default [{ rules: { 'no-debugger': 'error' } }];"),
        ),
        (json!({ "@biomejs/biome": "2.2.0" }), ("biome.json", biome)),
    ] {
        let mut manifest = json!({ "type": "module", "devDependencies": tools });
        if tools.get("prettier").is_some() {
            manifest["prettier"] = json!({ "semi": false });
        }
        let (home, complaints, log) = Change {
            files: &[
                ("package.json", &manifest.to_string()),
                settings,
                ("marks.js", "export function passes(n) {\n  debugger\n  return n >= 50\n}\n"),
                ("test/old.test.js", &test("old", "passes(50)")),
            ],
            source: "marks.js",
            interface: "export function top(n) {}",
            added: "export function top(n) { debugger; return n>=90; }\n",
            tests: &test("R1 top", "top(90)"),
        }
        .make();
        assert!(home.read("out/marks.js").ends_with("  debugger\n  return n >= 90\n}\n"), "{log}");
        assert!(matches!(&complaints[..], [one] if one.starts_with("marks.js:6: ")), "{complaints:?}");
    }
}
