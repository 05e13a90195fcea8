//! What is particular to judging a change: the version before it, its tests, and the lines that differ.

mod comparison;
mod earlier_tests;
mod fixes;
mod lines;
mod reach;
mod renames;
mod replacement;
mod uncovered;

use std::collections::{HashMap, HashSet};

pub(super) use lines::changed_lines;
pub use reach::Stretch;
pub use uncovered::outside_parts;

use self::lines::added_lines;
use super::matching::TestIndex;
use super::sensitivity::is_worse;
use super::sources::text_of;
use super::{Evaluation, Sources};
use crate::ProjectPath;
use crate::changes::differences;
use crate::language::{Outcome, TestReport, TestStatus};
use crate::syntax::{self, TestFunction};

/// The version that a change is judged against.
#[derive(Debug, Clone)]
pub struct Baseline {
    pub sources: Sources,
    /// `None` until its tests have run, and if they cannot.
    pub report: Option<TestReport>,
}

impl Baseline {
    pub(super) fn new(sources: Sources) -> Self {
        Self { sources, report: None }
    }

    /// Takes the run of its own tests.
    pub fn record(&mut self, report: TestReport) {
        self.sources.adopt_test_files(&report);
        self.report = Some(report);
    }

    /// The tests that fail in `report`, and passed in its own.
    pub fn regressions(&self, report: &TestReport) -> Vec<String> {
        let passed = self.report.iter().flat_map(|own| own.with(Outcome::Passed));
        let passed: HashSet<_> = passed.map(|case| &case.name).collect();
        report
            .with(Outcome::Failed)
            .map(|case| case.name.clone())
            .filter(|name| passed.contains(name))
            .collect()
    }

    /// Whether the file of the test called `name` has all of its tests in `now`, as they were.
    pub fn is_unaltered(&self, name: &str, now: &Sources) -> bool {
        let case = self.report.iter().flat_map(|report| &report.tests).find(|case| case.name == name);
        case.and_then(|case| ProjectPath::new(case.path.clone()?).ok()).is_some_and(|path| {
            let texts = text_of(&self.sources.files, &path).zip(text_of(&now.files, &path));
            texts.is_some_and(|(before, now)| super::altered_tests(&path, &before, &now).is_empty())
        })
    }

    /// Whether the run of a changed copy of the baseline went worse than its own.
    pub fn notices(&self, report: &TestReport) -> bool {
        let own = self.report.as_ref();
        own.is_some_and(|own| own.status == TestStatus::Finished) && is_worse(report, own)
    }
}

impl Evaluation {
    /// The product's files that differ from the baseline's by more than their comments and inline tests.
    pub fn changed_source(&self) -> Vec<ProjectPath> {
        let Some(earlier) = self.earlier() else { return Vec::new() };
        let differs = |path: &&ProjectPath| {
            let [old, new] = [earlier, &self.sources].map(|it| it.product.text(path.as_str()));
            let (Some(old), Some(new)) = (old, new) else {
                return earlier.files.get(*path) != self.sources.files.get(*path);
            };
            !has_same_code(path, old, new)
        };
        differences(&earlier.product, &self.sources.product)
            .map(|(path, ..)| path)
            .filter(differs)
            .cloned()
            .collect()
    }

    /// The passing tests that the change wrote or edited. Failing those, any that are new, as the cases of a new fixture are.
    pub fn tests_of_change(&self) -> Vec<String> {
        let Some(Baseline { sources: earlier, report: Some(before) }) = &self.baseline else {
            return Vec::new();
        };
        let (known, mut added): (HashSet<_>, _) =
            (before.tests.iter().map(|case| &case.name).collect(), HashMap::new());
        let is_edited = |(path, test): &&(ProjectPath, TestFunction)| {
            let lines = added.entry(path.clone()).or_insert_with(|| {
                let [old, new] =
                    [earlier, &self.sources].map(|it| text_of(&it.files, path).unwrap_or_default());
                added_lines(&old, &new)
            });
            lines.range(test.line..=test.last_line).next().is_some()
        };
        let edited: Vec<_> =
            self.declared.iter().filter(|(path, _)| self.is_new(path)).filter(is_edited).cloned().collect();
        let index = TestIndex::new(&edited);
        let mut own: Vec<_> = self.passing().filter(|case| index.asserts(case).is_some()).collect();
        if own.is_empty() {
            own.extend(self.passing().filter(|case| !known.contains(&case.name)));
        }
        own.into_iter().map(|case| case.name.clone()).collect()
    }
}

/// Whether two versions of a file differ only in their comments and inline tests.
pub fn has_same_code(path: &ProjectPath, old: &str, new: &str) -> bool {
    syntax::is_source(path.as_str()) && code(path, old) == code(path, new)
}

/// Each line's tokens, after its indentation, which in Python is code too.
fn code<'a>(path: &'a ProjectPath, text: &'a str) -> Vec<&'a str> {
    let (lines, mut code, mut last): (Vec<_>, _, _) = (text.lines().collect(), Vec::new(), 0);
    for token in syntax::tokens(path.as_str(), text).into_iter().filter(|token| !token.is_in_inline_test) {
        let line = lines.get(*token.lines.start() as usize - 1).filter(|_| *token.lines.start() > last);
        code.extend(line.and_then(|line| line.strip_suffix(line.trim_start())));
        code.extend(token.text.split('\r'));
        last = *token.lines.end();
    }
    code
}
