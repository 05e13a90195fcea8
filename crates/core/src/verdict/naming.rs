//! How a test names its requirement, and how a runner names a test.

use itertools::Itertools as _;
use regex::regex;

use super::Requirement;
use crate::ProjectPath;
use crate::language::{TestCase, TestReport};
use crate::syntax::{self, TestFunction};
use crate::text::is_word;

/// The requirements that a test names: `test_r1_r2_empty`, `TestR1Empty`, `r1Empty` or `R1: empty`.
///
/// Only the first run of ids in each part of the name counts, so a title may go on to speak of an R2.
pub fn requirements_of(test_name: &str) -> Vec<String> {
    let parts = without_arguments(test_name).split(['/', '.', '>']).flat_map(|part| part.split("::"));
    parts.flat_map(first_run_of_ids).unique().collect()
}

/// Words part at punctuation, and before a capital that follows a small letter or a digit.
fn first_run_of_ids(name: &str) -> Vec<String> {
    let spaced = regex!(r"([\p{Lowercase}0-9])(\p{Uppercase})").replace_all(name, "$1 $2");
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("and"));
    words.map(id).skip_while(Option::is_none).while_some().collect()
}

fn id(word: &str) -> Option<String> {
    word.strip_prefix(['r', 'R'])?.parse::<u32>().ok().map(|number| format!("R{number}"))
}

/// A case's name without the arguments that a runner appends to it: `test_a[1-2]`, `A(x: 1)`.
pub(super) fn without_arguments(name: &str) -> &str {
    let opens = name.match_indices(['[', '(']).find(|(at, _)| name[..*at].ends_with(is_word));
    opens.filter(|_| name.ends_with([']', ')'])).map_or(name, |(at, _)| &name[..at])
}

/// Whether the runner's `case` is a run of the test called `name`.
pub(super) fn is_case_of(case: &TestCase, name: &str) -> bool {
    let name = name.trim();
    names_in(case, name.len()).any(|found| found == name)
}

/// Each part of the case's name, of at most `longest` bytes, that could be the name of its test.
pub(super) fn names_in(case: &TestCase, longest: usize) -> impl Iterator<Item = &str> {
    let (name, bytes) = (case.name.as_str(), case.name.as_bytes());
    let starts = (0..name.len()).filter(move |at| {
        matches!(bytes[..*at], [] | [.., b':' | b'.' | b'/' | b'#' | b'$' | b'+'] | [.., b'>', b' '])
    });
    let is_end = move |at: &usize| {
        matches!(bytes[*at..], [] | [b'[' | b'(' | b'{' | b'/', ..] | [b':', b':', ..] | [b' ', b'>', ..])
    };
    starts.flat_map(move |start| {
        (start + 1..=name.len().min(start + longest)).filter(is_end).map(move |end| &name[start..end])
    })
}

impl Requirement {
    /// Whether a case of the runner's is one of its tests: it names the requirement, or else the receipt lists it.
    pub fn has_case(&self, case: &TestCase) -> bool {
        let is_listed = || self.tests.iter().any(|name| is_case_of(case, name));
        if !self.test_files.is_empty() {
            // A runner gives a path from its part's folder, or none.
            let path = case.path.as_deref().filter(|path| syntax::runner(path).reports_files);
            let is_in = |file: &ProjectPath| {
                path.is_none_or(|path| format!("/{file}").ends_with(&format!("/{path}")))
            };
            return self.test_files.iter().any(is_in) && is_listed();
        }
        match requirements_of(&case.name) {
            ids if ids.is_empty() => is_listed(),
            ids => ids.contains(&self.id),
        }
    }

    /// The same for a test as it stands in the file at `path`.
    pub fn has_test(&self, path: &ProjectPath, test: &TestFunction) -> bool {
        match &self.test_files[..] {
            [] => requirements_of(&test.full_name).contains(&self.id),
            files => files.contains(path) && self.tests.contains(&test.name),
        }
    }
}

pub(super) fn cases_of<'a>(report: &'a TestReport, requirement: &Requirement) -> Vec<&'a TestCase> {
    report.tests.iter().filter(|case| requirement.has_case(case)).collect()
}

/// "a", "a and b", "a, b, c and 2 more".
pub fn listed<T: AsRef<str>>(names: &[T]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.split_last() {
        Some(_) if names.len() > 4 => format!("{} and {} more", names[..3].join(", "), names.len() - 3),
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
