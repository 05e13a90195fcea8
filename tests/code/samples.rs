//! The same one-function project in two languages, for the rules that must hold in any.

use serde_json::{Value, json};
use tenon_tests::{Answer, ScriptedModel};

use crate::grades::{code, no_findings};

#[derive(Clone, Copy)]
pub enum Sample {
    Python,
    JavaScript,
}

pub const SAMPLES: [Sample; 2] = [Sample::Python, Sample::JavaScript];

impl Sample {
    fn pick<T>(self, python: T, javascript: T) -> T {
        if matches!(self, Self::Python) { python } else { javascript }
    }

    pub fn path(self) -> &'static str {
        self.pick("marks.py", "src/marks.js")
    }

    pub fn prompt(self) -> String {
        format!("Write a {} function passes(n), true from 50.", self.pick("Python", "JavaScript"))
    }

    /// A function of `n` that gives `expression`.
    pub fn function(self, name: &str, expression: &str) -> String {
        self.pick(
            format!("def {name}(n):\n    return {}\n", expression.replace("&&", "and")),
            format!("export function {name}(n) {{\n  return {expression};\n}}\n"),
        )
    }

    /// A test file which shows that `name` is true from `mark` on. `id` starts the test's name.
    pub fn tests(self, id: &str, name: &str, mark: u32) -> String {
        let calls = format!("[{name}({}), {name}({mark})]", mark - 1);
        self.pick(
            format!(
                "from marks import {name}\n\n\ndef test_{id}_{name}():\n    assert {calls} == [False, True]\n"
            ),
            format!(
                "import test from 'node:test';\nimport assert from 'node:assert/strict';\n\
                 import {{ {name} }} from '../src/marks.js';\n\n\
                 test('{id} {name}', () => {{\n  assert.deepEqual({calls}, [false, true]);\n}});\n"
            ),
        )
    }

    /// The files of such a project that Tenon did not make.
    pub fn foreign(self) -> Vec<(&'static str, String)> {
        let mut files = vec![
            (self.path(), self.function("passes", "n >= 50")),
            (self.pick("tests/test_old.py", "test/old.test.js"), self.tests("old", "passes", 50)),
        ];
        files.extend(self.pick(None, Some(("package.json", r#"{"type": "module"}"#.into()))));
        files
    }

    pub fn plan(self, name: &str) -> Value {
        json!({
            "name": "marks",
            "language": self.pick("python", "javascript"),
            "requirements": [format!("{name} is true from its mark.")],
            "files": [{ "path": self.path(), "interface": self.function(name, "0") }],
        })
    }

    /// A model that plans the function `name`, gives `answers` to their roles and finds nothing in review.
    pub fn model(self, name: &str, answers: Vec<(&'static str, String)>) -> ScriptedModel {
        let plan = self.plan(name);
        ScriptedModel::start(move |request| match answers.iter().find(|(role, _)| *role == request.role) {
            Some(("reviewer" | "judge", text)) => Answer::text(text),
            Some((_, text)) => code(text),
            None if request.role == "analyzer" => Answer::json(plan.clone()),
            None => no_findings(),
        })
    }
}
