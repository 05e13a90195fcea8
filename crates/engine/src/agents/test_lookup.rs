//! Finds a project's tests: by file, by name or by requirement.

use std::collections::BTreeSet;

use itertools::Itertools as _;
use tenon_core::prompt::Excerpt;
use tenon_core::syntax::{self, TestFunction};
use tenon_core::text::head_and_tail;

use super::excerpts::PASSAGE_BYTES;
use super::workspace::Workspace;
use crate::{Files, ProjectPath, Result};

/// A test as it stands in its file.
pub(super) struct Located {
    pub path: ProjectPath,
    pub function: TestFunction,
    pub source: String,
}

impl Located {
    /// Tells it from every other test of the project, and [`Workspace::locate`] finds it by this.
    pub fn id(&self) -> String {
        format!("{}::{}", self.path, self.function.full_name)
    }
}

/// Lines `first` to `last` of `text`, counted from 1.
pub(super) fn lines(text: &str, first: u32, last: u32) -> String {
    text.split_inclusive('\n').take(last as usize).skip(first.saturating_sub(1) as usize).collect()
}

/// Where a test starts, with the decorators and comments above it.
pub(super) fn first_line(path: &ProjectPath, text: &str, test: &TestFunction) -> u32 {
    let is_it = |item: &syntax::Item| item.last_line == test.last_line && item.name.ends_with(&test.name);
    syntax::items(path.as_str(), text).into_iter().rfind(is_it).map_or(test.line, |item| item.first_line)
}

impl Workspace<'_> {
    /// The fixtures and helpers in the files of `tests`, without which a test cannot be read.
    pub fn test_helpers(&self, tests: &[Located]) -> Excerpt {
        let paths: BTreeSet<&ProjectPath> = tests.iter().map(|test| &test.path).collect();
        let mut helpers = String::new();
        for path in paths {
            let Some(text) = &self.files.decoded(path.as_str()) else { continue };
            let functions = syntax::tests(path.as_str(), text);
            let mut shown = 0;
            for item in syntax::items(path.as_str(), text) {
                let overlaps =
                    |test: &TestFunction| test.line <= item.last_line && item.first_line <= test.last_line;
                if item.first_line > shown && !functions.iter().any(overlaps) {
                    helpers += &lines(text, item.first_line, item.last_line);
                    shown = item.last_line;
                }
            }
        }
        Excerpt::new("The tests' helpers", [head_and_tail(&helpers, 2 * PASSAGE_BYTES)])
    }

    /// Its source with its decorators, which may hold its table of cases.
    pub fn with_marks(&self, test: &Located) -> String {
        let text = self.files.decoded(test.path.as_str()).unwrap_or_default();
        lines(&text, first_line(&test.path, &text, &test.function), test.function.last_line)
    }

    /// Those in the files that are `wanted`.
    pub fn test_functions(&self, wanted: impl Fn(&ProjectPath) -> bool) -> Vec<Located> {
        let mut tests = Vec::new();
        for (path, file) in self.files.iter().filter(|(path, _)| self.may_hold_tests(path) && wanted(path)) {
            let Some(text) = file.decoded() else { continue };
            for function in syntax::tests(path.as_str(), &text) {
                let source = lines(&text, function.line, function.last_line);
                tests.push(Located { path: path.clone(), function, source });
            }
        }
        tests
    }

    /// Those in the files that differ from `before`, or all if there is nothing to compare with.
    pub fn tests_changed_since(&self, before: Option<&Files>) -> Vec<Located> {
        self.test_functions(|path| before.is_none_or(|files| files.get(path) != self.files.get(path)))
    }

    /// The test that a runner's report, or a model, calls `name`.
    pub fn locate(&self, name: &str) -> Option<Located> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let named = |test: &Located| {
            let own = &test.function.name;
            name.match_indices(own.as_str())
                .any(|(at, _)| !name[..at].ends_with(is_word) && !name[at + own.len()..].starts_with(is_word))
        };
        let fit = |test: &Located| (name.contains(test.path.as_str()), test.function.name.len());
        let best = |tests: Vec<Located>| tests.into_iter().rev().filter(named).max_by_key(fit);
        best(self.test_functions(|path| name.contains(path.as_str())))
            .or_else(|| best(self.test_functions(|_| true)))
    }

    /// The tests of the requirements with these ids, among the files that this run has changed.
    pub fn tests_of(&self, ids: &[String]) -> Result<Vec<Located>> {
        let (receipt, mut tests) = (self.receipt()?, self.tests_changed_since(self.request.work.original()));
        let wanted = receipt.requirements().filter(|it| ids.contains(&it.id)).collect_vec();
        tests.retain(|test| wanted.iter().any(|it| it.has_test(&test.path, &test.function)));
        Ok(tests)
    }
}
