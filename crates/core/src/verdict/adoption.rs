//! A file in which the runner found test functions is a test, whatever its path suggests.

use std::collections::BTreeMap;

use super::Sources;
use super::naming::{is_case_of, without_arguments};
use super::sources::text_of;
use crate::language::{TestCase, TestReport};
use crate::paths::PathClass;
use crate::{ProjectPath, syntax};

impl Sources {
    /// Gives the files that have become tests.
    pub(super) fn adopt_test_files(&mut self, report: &TestReport) -> Vec<ProjectPath> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for case in &report.tests {
            let named = case.name.split_once("::").filter(|(file, _)| syntax::is_source(file));
            let file = named.map(|(file, _)| file).or(case.path.as_deref());
            if let Some((path, PathClass::Source | PathClass::Tooling)) =
                file.and_then(|file| self.classes.get_key_value(file))
                && !named.is_some_and(|(file, rest)| is_doctest(file, rest))
            {
                by_file.entry(path.clone()).or_default().push((case, named.map(|(_, rest)| rest)));
            }
        }
        let mut adopted = Vec::new();
        let inline = self.with_tests();
        for (path, cases) in by_file.into_iter().filter(|(path, _)| !inline.contains_key(path)) {
            let text = text_of(&self.files, &path).unwrap_or_default().into_owned();
            let (tests, functions) =
                (syntax::tests(path.as_str(), &text), syntax::functions(path.as_str(), &text));
            // The runner's settings may give tests names that reading does not recognise.
            let is_declared = |(case, own): &(&TestCase, Option<&str>)| {
                let last = own.and_then(|own| without_arguments(own).rsplit("::").next());
                tests.iter().any(|test| is_case_of(case, &test.name))
                    || functions.iter().any(|function| Some(function.name.as_str()) == last)
            };
            if cases.iter().any(is_declared) {
                self.set_class(&path, PathClass::Test);
                adopted.push(path);
            }
        }
        adopted
    }
}

/// A doctest is named after its module, or after something in it: `pkg/calc.py::pkg.calc.add`.
fn is_doctest(file: &str, name: &str) -> bool {
    let name = without_arguments(name);
    !name.contains(' ') && (name.contains('.') || file.split(['/', '.']).any(|part| part == name))
}
