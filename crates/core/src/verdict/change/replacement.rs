//! Reads two versions of the tests, to tell whether an earlier one lives on.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::lines::added_lines;
use super::renames::Renames;
use crate::changes::differences;
use crate::language::{Outcome, TestCase, TestReport};
use crate::syntax::{self, TestFunction, Token};
use crate::verdict::Sources;
use crate::verdict::matching::TestIndex;
use crate::verdict::naming::is_case_of;
use crate::{Files, ProjectPath};

/// A test in a file that the change touched.
pub(super) struct Written {
    pub path: ProjectPath,
    pub test: TestFunction,
    /// Its tokens without its name, so that two tests are the same if these are.
    tokens: Vec<String>,
    literals: HashSet<String>,
}

pub(super) struct Versions<'a> {
    before: &'a Sources,
    pub old: Vec<Written>,
    /// The present tests that pass.
    passing: Vec<Written>,
    /// The files in which code outside any test was altered or removed.
    pub altered_helpers: Vec<ProjectPath>,
    /// Every token of the passing tests that are new or altered, and of the lines that were added around tests.
    added: HashSet<String>,
    product_names: OnceCell<HashSet<&'a str>>,
}

/// A string says the same between either kind of quotes.
fn plain(token: &Token) -> String {
    token.text.replace(['"', '`'], "'").replace('\r', "")
}

fn written(path: &ProjectPath, tests: impl Iterator<Item = TestFunction>, tokens: &[Token]) -> Vec<Written> {
    let describe = |test: TestFunction| {
        let start = tokens.partition_point(|token| *token.lines.start() < test.line);
        let own = tokens[start..].iter().take_while(|token| *token.lines.start() <= test.last_line);
        let own: Vec<_> =
            own.filter(|token| token.text.trim_matches(['"', '\'', '`']) != test.name).collect();
        let literals = own.iter().filter(|token| token.is_literal).map(|token| plain(token)).collect();
        Written { path: path.clone(), tokens: own.into_iter().map(plain).collect(), literals, test }
    };
    tests.map(describe).collect()
}

/// The tokens that serve tests and lie in none.
fn around_tests<'t>(
    tokens: &'t [Token<'t>],
    tests: &'t [Written],
    is_test_file: bool,
) -> impl Iterator<Item = &'t Token<'t>> {
    let inside: HashSet<u32> = tests.iter().flat_map(|it| it.test.line..=it.test.last_line).collect();
    tokens.iter().filter(move |token| {
        (is_test_file || token.is_in_inline_test) && !inside.contains(token.lines.start())
    })
}

impl<'a> Versions<'a> {
    /// `declared` are the tests of `now`, and `report` is their run.
    pub fn read(
        before: &'a Sources,
        now: &Sources,
        declared: &[(ProjectPath, TestFunction)],
        report: &TestReport,
    ) -> Self {
        let renames = Renames::between(before, now);
        let passed: Vec<_> = report.with(Outcome::Passed).cloned().collect();
        let index = TestIndex::new(declared);
        let runs = index.runs(&passed);
        let (earlier, present): (Files, Files) = (before.with_tests(), now.with_tests());
        let asserting: HashMap<_, _> = syntax::tests_of(&earlier)
            .into_iter()
            .map(|(path, test)| ((path, test.line), test.asserts))
            .collect();
        let (old, passing, altered_helpers, added) = Default::default();
        let mut versions =
            Self { before, old, passing, altered_helpers, added, product_names: OnceCell::new() };
        for (path, ..) in differences(&earlier, &present) {
            let old_text = renames.apply(earlier.text(path.as_str()).unwrap_or_default());
            let new_text = present.text(path.as_str()).unwrap_or_default();
            let [old_tokens, new_tokens] =
                [&*old_text, new_text].map(|text| syntax::tokens(path.as_str(), text));
            let old_tests = syntax::tests(path.as_str(), &old_text).into_iter().map(|test| TestFunction {
                asserts: asserting.get(&(path.clone(), test.line)).copied().unwrap_or(test.asserts),
                ..test
            });
            let old = written(path, old_tests, &old_tokens);
            let own = declared.iter().filter(|(file, _)| file == path).map(|(_, test)| test.clone());
            let new = written(path, own, &new_tokens);

            let (removed, added) = (added_lines(new_text, &old_text), added_lines(&old_text, new_text));
            let is_test_file = before.tests.contains_key(path) || now.tests.contains_key(path);
            let imported: HashSet<_> = syntax::imports(path.as_str(), &old_text)
                .into_iter()
                .flat_map(|range| {
                    let line = |at: usize| old_text[..at].matches('\n').count() as u32 + 1;
                    line(range.start)..=line(range.end)
                })
                .collect();
            let is_altered = |token: &Token| {
                removed.contains(token.lines.start()) && !imported.contains(token.lines.start())
            };
            let has_value =
                |token: &&Token| token.is_literal || token.text.starts_with(char::is_alphanumeric);
            let is_data = !syntax::is_source(path.as_str()) && earlier.contains_key(path);
            if present.contains_key(path)
                && (is_data
                    || around_tests(&old_tokens, &old, is_test_file).filter(has_value).any(is_altered))
            {
                versions.altered_helpers.push(path.clone());
            }
            let around = around_tests(&new_tokens, &new, is_test_file);
            versions.added.extend(around.filter(|token| added.contains(token.lines.start())).map(plain));
            let new = new
                .into_iter()
                .filter(|it| !it.test.has_fixed_name && !it.test.skipped || runs.has(path, &it.test));
            for test in new.collect::<Vec<_>>() {
                if test.test.asserts
                    && !old.iter().any(|old| old.test.name == test.test.name && old.tokens == test.tokens)
                {
                    versions.added.extend(test.tokens.clone());
                }
                versions.passing.push(test);
            }
            versions.old.extend(old);
        }
        versions
    }

    /// The earlier test that `case` is a run of, if it is in a file that the change touched.
    pub fn source_of(&self, case: &TestCase) -> Option<&Written> {
        let is_there = |it: &&Written| case.path.as_deref().is_none_or(|path| path == it.path.as_str());
        let fit = |it: &&Written| {
            let is_named = |part: &str| case.name.contains(part);
            (it.test.full_name.split(" > ").all(is_named), it.test.full_name.len())
        };
        self.old.iter().filter(is_there).filter(|it| is_case_of(case, &it.test.name)).max_by_key(fit)
    }

    /// Whether it passes still, word for word, under its own name or as a test that is new.
    pub fn has_twin(&self, old: &Written) -> bool {
        let was_there = |new: &Written| {
            self.old.iter().any(|it| {
                (&it.path, &it.test.full_name, &it.tokens) == (&new.path, &new.test.full_name, &new.tokens)
            })
        };
        self.passing.iter().any(|new| {
            new.tokens == old.tokens && (new.test.full_name == old.test.full_name || !was_there(new))
        })
    }

    /// The present test of the same name in the same file, if it passes.
    pub fn successor(&self, old: &Written) -> Option<&Written> {
        self.passing.iter().find(|new| new.path == old.path && new.test.full_name == old.test.full_name)
    }

    /// Whether what the change added to the tests uses the same parts of the product, with most of the same values.
    pub fn is_replaced(&self, old: &Written) -> bool {
        let product = self.product_names.get_or_init(|| {
            self.before
                .product
                .texts()
                .flat_map(|(path, text)| syntax::definitions(path.as_str(), text))
                .collect()
        });
        let mut used = old.tokens.iter().filter(|token| product.contains(token.as_str()));
        let kept = old.literals.iter().filter(|literal| self.added.contains(*literal)).count();
        self.has_twin(old)
            || !self.added.is_empty()
                && used.all(|name| self.added.contains(name))
                && kept * 4 >= old.literals.len() * 3
    }
}
