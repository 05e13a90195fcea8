//! Which tests run which lines, as a pack's test command measured it. docs/languages.md has the format.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use crate::Files;

const ENDING: &str = ".coverage";

/// For each file, runs of lines, with both ends included.
type Lines = HashMap<String, Vec<(u32, u32)>>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    select: Option<String>,
    lines: Lines,
    code: Lines,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coverage {
    /// By what chooses the tests that ran them. `None` stands for no test in particular.
    ran: BTreeMap<Option<String>, Vec<Lines>>,
    /// The lines whose running would have been seen.
    code: Vec<Lines>,
}

/// The tests that can notice a change to a line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reach {
    Any,
    Only(Vec<String>),
    Nothing,
}

fn has(lines: &[Lines], path: &str, line: u32) -> bool {
    let mut ranges = lines.iter().filter_map(|lines| lines.get(path)).flatten();
    ranges.any(|(first, last)| (*first..=*last).contains(&line))
}

impl Coverage {
    /// From what a test command wrote. A damaged record could be the only one for a line, so then nothing is known.
    pub fn read(written: &Files) -> Self {
        let mut coverage = Self::default();
        for (_, file) in written.iter().filter(|(path, _)| path.as_str().ends_with(ENDING)) {
            for record in serde_json::Deserializer::from_slice(&file.bytes).into_iter() {
                let Ok(Record { select, lines, code }) = record else { return Self::default() };
                coverage.ran.entry(select).or_default().push(lines);
                coverage.code.push(code);
            }
        }
        coverage.code.retain(|lines| !lines.is_empty());
        coverage
    }

    pub fn reach(&self, path: &str, line: u32) -> Reach {
        let reaching = self.ran.iter().filter(|(_, lines)| has(lines, path, line));
        match reaching.map(|(select, _)| select.clone()).collect::<Option<Vec<_>>>() {
            Some(_) if !has(&self.code, path, line) => Reach::Any,
            Some(tests) if tests.is_empty() => Reach::Nothing,
            Some(tests) => Reach::Only(tests),
            None => Reach::Any,
        }
    }

    /// Whether the line ran, if that is known.
    pub fn ran(&self, path: &str, line: u32) -> Option<bool> {
        let ran = self.ran.values().any(|lines| has(lines, path, line));
        (ran || has(&self.code, path, line)).then_some(ran)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WRITTEN: &str = r#"{"select": "a", "lines": {"m.py": [[2, 3], [9, 9]]}}
        {"select": "b", "lines": {"m.py": [[3, 4]]}}
        {"select": null, "lines": {"m.py": [[1, 1], [4, 4]]}}
        {"code": {"m.py": [[1, 5]]}}"#;

    #[test]
    fn a_line_gets_the_tests_that_reach_it_and_any_test_when_in_doubt() {
        let coverage = Coverage::read(&Files::of([("a.coverage", WRITTEN)]).unwrap());
        let only = |tests: &[&str]| Reach::Only(tests.iter().map(ToString::to_string).collect());
        let expected = [Reach::Any, only(&["a"]), only(&["a", "b"]), Reach::Any, Reach::Nothing, Reach::Any];
        assert_eq!([1, 2, 3, 4, 5, 9].map(|line| coverage.reach("m.py", line)), expected);
        assert_eq!([1, 5, 6].map(|line| coverage.ran("m.py", line)), [Some(true), Some(false), None]);
        assert_eq!(coverage.reach("other.py", 5), Reach::Any);
    }

    #[test]
    fn a_damaged_record_makes_all_of_it_unknown() {
        let written = Files::of([("a.coverage", WRITTEN), ("b.coverage", r#"{"select": "c", "li"#)]).unwrap();
        assert_eq!(Coverage::read(&written).reach("m.py", 5), Reach::Any);
    }
}
