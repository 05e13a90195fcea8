//! Pairs the cases in a runner's report with the tests in the code, without comparing each with each.

use std::collections::{HashMap, HashSet};

use super::naming::names_in;
use crate::ProjectPath;
use crate::language::TestCase;
use crate::syntax::{self, TestFunction};

/// A case is a run of a test if they have a name and one of these in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place<'a> {
    /// The runner does not say which file the case is in.
    Unknown,
    /// A test in a class, where a class in any file may inherit it.
    Inherited,
    File(&'a str),
}

fn places_of_test<'a>(path: &'a ProjectPath, test: &TestFunction) -> [Place<'a>; 2] {
    let may_be_inherited = test.full_name != test.name && syntax::runner(path.as_str()).inherits_tests;
    [Place::Unknown, if may_be_inherited { Place::Inherited } else { Place::File(path.as_str()) }]
}

fn places_of_case(case: &TestCase) -> [Place<'_>; 2] {
    match case.name.split_once("::") {
        Some((file, _)) if syntax::runner(file).reports_files => [Place::Inherited, Place::File(file)],
        _ => [Place::Unknown; 2],
    }
}

/// Whether the file that the runner gives for `case`, if it gives one, fits this test.
pub(super) fn may_be_in(case: &TestCase, path: &ProjectPath, test: &TestFunction) -> bool {
    places_of_case(case).iter().any(|place| places_of_test(path, test).contains(place))
}

/// Tests, by what a runner calls them.
pub(super) struct TestIndex<'a> {
    /// Whether any of the tests with this name and place asserts something.
    asserts: HashMap<(&'a str, Place<'a>), bool>,
    longest_name: usize,
}

impl<'a> TestIndex<'a> {
    pub fn new(tests: &'a [(ProjectPath, TestFunction)]) -> Self {
        let mut asserts = HashMap::new();
        for (path, test) in tests {
            for place in places_of_test(path, test) {
                *asserts.entry((test.name.trim(), place)).or_default() |= test.asserts;
            }
        }
        Self {
            asserts,
            longest_name: tests.iter().map(|(_, test)| test.name.len()).max().unwrap_or_default(),
        }
    }

    /// The names of the tests, in any file, that `case` could be a run of.
    pub fn names_in(&self, case: &'a TestCase) -> impl Iterator<Item = &'a str> {
        names_in(case, self.longest_name).filter(|name| self.asserts.contains_key(&(*name, Place::Unknown)))
    }

    fn keys(&self, case: &'a TestCase) -> impl Iterator<Item = (&'a str, Place<'a>)> {
        self.names_in(case).flat_map(move |name| places_of_case(case).map(|place| (name, place)))
    }

    /// Whether a test that `case` is a run of asserts something; `None` if it is a run of none.
    pub fn asserts(&self, case: &'a TestCase) -> Option<bool> {
        self.keys(case).filter_map(|key| self.asserts.get(&key).copied()).max()
    }

    pub fn runs(&self, cases: &'a [TestCase]) -> Runs<'a> {
        Runs(cases.iter().flat_map(|case| self.keys(case)).collect())
    }
}

/// The tests that a report has a case of.
pub(super) struct Runs<'a>(HashSet<(&'a str, Place<'a>)>);

impl<'a> Runs<'a> {
    pub fn has(&self, path: &'a ProjectPath, test: &'a TestFunction) -> bool {
        places_of_test(path, test).into_iter().any(|place| self.0.contains(&(test.name.trim(), place)))
    }
}
