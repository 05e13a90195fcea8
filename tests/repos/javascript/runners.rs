//! Each runner's report, its choice of tests, and what it covers.

use serde_json::json;

use super::*;

struct Runner {
    script: &'static str,
    package: (&'static str, &'static str),
    /// Brings `test` into a file.
    head: &'static str,
    /// A test's body, which compares `GOT` with `WANTED`.
    body: &'static str,
}

const ASSERT: &str = "async () => {\n  require('node:assert').strictEqual(GOT, WANTED);\n}";
const EXPECT: &str = "() => {\n  expect(GOT).toBe(WANTED);\n}";
const BY_TAP: &str = "(t) => {\n  t.equal(GOT, WANTED);\n  t.end();\n}";

const NODE: Runner = Runner {
    script: "node --test",
    package: ("ms", "2.1.1"),
    head: "const test = require('node:test');",
    body: ASSERT,
};
const AVA: Runner = Runner {
    script: "ava",
    package: ("ava", "6.4.1"),
    head: "const test = require('ava');",
    body: "(t) => {\n  t.is(GOT, WANTED);\n}",
};
const JEST: Runner = Runner { script: "jest --coverage", package: ("jest", "30"), head: "", body: EXPECT };
const MOCHA: Runner =
    Runner { script: "mocha -R dot", package: ("mocha", "11"), head: "const test = it;", body: ASSERT };
const TAP: Runner =
    Runner { script: "tap", package: ("tap", "21"), head: "const { test } = require('tap');", body: BY_TAP };
const TAPE: Runner = Runner {
    script: "tape test/*.js",
    package: ("tape", "5"),
    head: "const test = require('tape');",
    body: BY_TAP,
};
const VITEST: Runner =
    Runner { script: "vitest --globals", package: ("vitest", "3"), head: "", body: EXPECT };

const SOURCE: &str = "exports.grams = function (cups) {\n  return cups * 120;\n};\n\n\
                      exports.spoons = function (cups) {\n  return cups * 16;\n};\n\n\
                      exports.pints = function (cups) {\n  return cups / 2;\n};\n";

impl Runner {
    /// A file of tests for each of two functions, and none for the third.
    fn repo(&self) -> Repo {
        let file = |name: &str, result: &str| {
            let body = self.body.replace("GOT", &format!("units.{name}(3)")).replace("WANTED", result);
            let import = match self.package.0 {
                "vitest" => "import * as units from '../index.js';",
                _ => "const units = require('../index.js');",
            };
            format!("{}\n{import}\n\ntest('{name}', {body});\n", self.head)
        };
        let about = json!({
            "type": "commonjs", "scripts": { "test": self.script },
            "devDependencies": { self.package.0: self.package.1 },
        });
        Repo::of(&[
            ("package.json", &manifest("units", about)),
            ("index.js", SOURCE),
            ("test/grams.test.js", &file("grams", "360")),
            ("test/spoons.test.js", &file("spoons", "48")),
        ])
    }

    fn reports(&self) {
        let repo = self.repo().replacing("index.js", "* 16", "* 17");
        let done = repo.test_step("repo", &[]);
        assert_eq!(
            outcomes(&done, "finished"),
            ["failed test/spoons.test.js::spoons", "passed test/grams.test.js::grams"]
        );
        assert!(done["report"]["tests"].to_string().contains("51"), "{done:#}");
        let stopped = outcomes(&repo.test_step("repo", &["--fail-fast"]), "finished");
        assert!(stopped.iter().any(|line| line.starts_with("failed ")), "{stopped:?}");
    }

    /// Asks the pack as the engine does: for coverage, and then for the file that reaches `spoons`.
    fn selects(&self) {
        let line = "test='node '$TENON_SUPPORT'/test.mjs javascript'; echo index.js >$TENON_OUT/cover
            $test >&2 && cat $TENON_OUT/*.coverage && rm $TENON_OUT/*
            $test test/spoons.test.js >&2 && cat $TENON_OUT/*.events";
        let repo = self.repo();
        let done = repo.home.tenon(&["exec", "repo", "--json", "--install", "--", "sh", "-c", line]).json();
        let parse = |line| serde_json::from_str(line).unwrap();
        let entries: Vec<Value> = done["stdout"].as_str().unwrap().lines().map(parse).collect();
        let holding = |key: &str, line: u64| -> Vec<&Value> {
            let has = |range: &Value| (range[0].as_u64()..=range[1].as_u64()).contains(&Some(line));
            let holds =
                |entry: &&Value| entry[key]["index.js"].as_array().is_some_and(|all| all.iter().any(has));
            entries.iter().filter(holds).map(|entry| &entry["select"]).collect()
        };
        assert_eq!(holding("lines", 2), ["test/grams.test.js"], "{done:#}");
        assert_eq!(holding("lines", 6), ["test/spoons.test.js"], "{done:#}");
        assert_eq!((holding("lines", 10).len(), holding("code", 10).len()), (0, 1), "{done:#}");
        let ran: Vec<_> =
            entries.iter().filter(|entry| entry["event"] == "test").map(|test| &test["name"]).collect();
        assert_eq!(ran, ["test/spoons.test.js::spoons"], "{done:#}");
    }

    /// For a mutant, the runner is asked for one test of a file, whose title would be a broken pattern.
    fn keeps_to_a_title(&self) {
        let more = "describe('more', () => { test('a (b* > [c', () => {}); });\ntest('grams'";
        let repo = self.repo().replacing("test/grams.test.js", "test('grams'", more);
        let name = "test/grams.test.js::more > a (b* > [c";
        let line = format!(
            "TENON_FAIL_FAST=1 node $TENON_SUPPORT/test.mjs javascript '{name}' >&2 && cat $TENON_OUT/*.events"
        );
        let events = repo.home.tenon(&["exec", "repo", "--install", "--", "sh", "-c", &line]).exits(0).stdout;
        let events = events.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let passed: Vec<_> =
            events.filter(|it| it["outcome"] == "passed").map(|it| it["name"].clone()).collect();
        assert_eq!(passed, [name]);
    }
}

#[test]
fn node_reports_and_selects() {
    NODE.reports();
    NODE.selects();
}

#[test]
fn ava_reports_and_selects() {
    AVA.reports();
    AVA.selects();
}

#[test]
fn mocha_reports_and_selects() {
    MOCHA.reports();
    MOCHA.selects();
}

#[test]
fn mocha_5_reports() {
    Runner { package: ("mocha", "5"), ..MOCHA }.reports();
}

#[test]
fn vitest_reports_and_selects() {
    VITEST.reports();
    VITEST.selects();
    VITEST.keeps_to_a_title();
}

#[test]
fn jest_reports_and_selects() {
    JEST.reports();
    JEST.selects();
    JEST.keeps_to_a_title();
}

#[test]
fn tape_reports() {
    TAPE.reports();
}

#[test]
fn full_tap_reports() {
    TAP.reports();
    Runner { package: ("tap", "16"), ..TAP }.reports();
}

#[test]
fn code_that_runs_only_in_a_child_process_is_not_taken_for_unreached() {
    let test = "import { execFileSync } from 'node:child_process';\nimport './index.js';\n\n\
                test('grams', () => {\n  const printed = execFileSync(process.execPath, ['print.mjs'], { env: {} });\n  \
                assert.equal(String(printed), '360\\n');\n});\n";
    let print = "import { grams } from './index.js';\n\nconsole.log(String(grams(3)));\n";
    let repo = package(json!({})).with(&[("index.test.js", &format!("{HEAD}{test}")), ("print.mjs", print)]);
    repo.verify(&[]).is("verified");
}
