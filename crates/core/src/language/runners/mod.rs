//! Turns what a test runner wrote, and how it ended, into one [`TestReport`].

mod events;
mod go;
mod libtest;
mod tap;
mod xml;

use std::collections::HashMap;

use regex::regex;
use serde::Deserialize;

use super::{Outcome, Pack, TestCase, TestReport, TestStatus};
use crate::Files;
use crate::paths::PathClass;
use crate::text::head_and_tail;

const MESSAGE_BYTES: usize = 4_000;
const OUTPUT_BYTES: usize = 24_000;

/// A test command leaves a file of this name when the code did not compile.
const BUILD_FAILED: &str = "build-failed";

/// A test command says in a file of this name what Tenon could not set up for it.
const NOT_SET_UP: &str = "not-set-up";

/// A kind of report, which is known by the ending of its file's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// Lines of JSON, from the reporters that the packs bring.
    Events,
    Junit,
    Trx,
    /// `go test -json`.
    Go,
    /// Rust's `--format json`, between Cargo's own lines.
    Libtest,
    /// The Test Anything Protocol.
    Tap,
}

impl Format {
    pub const ALL: [Self; 6] = [Self::Events, Self::Junit, Self::Trx, Self::Go, Self::Libtest, Self::Tap];

    fn ending(self) -> &'static str {
        match self {
            Self::Events => ".events",
            Self::Junit => ".xml",
            Self::Trx => ".trx",
            Self::Go => ".gotest",
            Self::Libtest => ".libtest",
            Self::Tap => ".tap",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    TimedOut,
    /// A limit other than time ended it.
    Killed,
}

/// A finished test command.
pub struct TestRun<'a> {
    pub project: &'a Files,
    /// What the command left in its report folder.
    pub written: &'a Files,
    pub formats: &'a [Format],
    pub ending: Ending,
    /// All of its standard output, which is the report of a runner that prints TAP.
    pub stdout: &'a str,
    pub output: String,
}

/// What the parsers have read so far.
#[derive(Default)]
struct Parsed {
    tests: Vec<TestCase>,
    /// A report stops before its runner's last word.
    cut_short: bool,
    build_failed: bool,
    /// Text for people that came inside a report.
    output: String,
}

impl Parsed {
    fn add(&mut self, name: String, outcome: Outcome, message: &str, path: Option<String>) -> &mut TestCase {
        let message = Some(head_and_tail(message.trim(), MESSAGE_BYTES)).filter(|text| !text.is_empty());
        let message = message.filter(|_| outcome != Outcome::Passed);
        let index = self.tests.len();
        self.tests.push(TestCase { name, outcome, message, path, line: None });
        &mut self.tests[index]
    }

    /// A test that began and never ended is where the runner hung or died.
    fn add_unfinished(&mut self, name: String, printed: &str, path: Option<String>) {
        self.cut_short = true;
        self.add(name, Outcome::Failed, &format!("This test did not finish.\n{printed}"), path);
    }
}

impl Pack {
    pub fn read_report(&self, run: TestRun<'_>) -> TestReport {
        let (mut found, mut reported) = (Parsed::default(), false);
        for (path, file) in run.written.iter() {
            let Some(format) = run.formats.iter().find(|format| path.as_str().ends_with(format.ending()))
            else {
                continue;
            };
            let text = String::from_utf8_lossy(&file.bytes);
            reported = true;
            match format {
                Format::Events => events::parse(&text, &mut found),
                Format::Junit => xml::junit(&text, &mut found),
                Format::Trx => xml::trx(&text, &mut found),
                Format::Go => go::parse(&text, run.project, &mut found),
                Format::Libtest => libtest::parse(&text, &mut found),
                Format::Tap => tap::parse(&text, &mut found),
            }
        }
        if !reported && tap::is_in(run.stdout) {
            tap::parse(run.stdout, &mut found);
            reported = true;
        }
        let any_failed = found.tests.iter().any(|test| test.outcome == Outcome::Failed);
        let status = match run.ending {
            Ending::TimedOut => TestStatus::TimedOut,
            Ending::Killed | Ending::Exited(129..=192) => TestStatus::Crashed,
            _ if found.build_failed || run.written.contains_key(BUILD_FAILED) => TestStatus::BuildFailed,
            _ if !reported => TestStatus::NoReport,
            _ if found.cut_short => TestStatus::Crashed,
            _ if found.tests.is_empty() => TestStatus::NoTests,
            Ending::Exited(status) if (status != 0) != any_failed => TestStatus::Crashed,
            Ending::Exited(_) => TestStatus::Finished,
        };
        self.locate(&mut found.tests, run.project);
        number_repeats(&mut found.tests);
        let output = head_and_tail([found.output.trim_end(), &run.output].join("\n").trim(), OUTPUT_BYTES);
        let exit_status = match (status, run.ending) {
            (TestStatus::NoReport, Ending::Exited(status)) => Some(status),
            _ => None,
        };
        let prevented = run.written.decoded(NOT_SET_UP).map(|text| head_and_tail(text.trim(), MESSAGE_BYTES));
        TestReport { status, tests: found.tests, output, exit_status, prevented }
    }

    /// Finds the declarations of tests whose runner gave no line. A `path` that they have is only a hint.
    fn locate(&self, tests: &mut [TestCase], project: &Files) {
        let declaration = regex!(r"(?-u:\b(?:def|fn|func|void|Task) +(\w+) *\()");
        if tests.iter().all(|test| test.line.is_some()) {
            return;
        }
        let mut declared = HashMap::<String, Vec<(&str, u32)>>::new();
        let is_code = |path| matches!(self.class(path), PathClass::Test | PathClass::Source);
        for (path, file) in project.iter().filter(|(path, _)| is_code(*path)) {
            for (text, line) in file.decoded().unwrap_or_default().lines().zip(1..) {
                for name in declaration.captures_iter(text).filter_map(|found| found.get(1)) {
                    declared.entry(name.as_str().into()).or_default().push((path.as_str(), line));
                }
            }
        }
        for test in tests.iter_mut().filter(|test| test.line.is_none()) {
            let plain = test.name.split(['(', '[']).next().unwrap_or_default();
            let own = plain.rsplit("::").next().and_then(|rest| rest.split('/').next()?.rsplit('.').next());
            let places = own.and_then(|name| declared.get(name)).map_or(&[][..], Vec::as_slice);
            let hint = test.path.take().unwrap_or_default();
            let fit = |path: &str| {
                (!path.contains(&hint), !self.class(path).is_test_side(), path.matches('/').count())
            };
            match places.iter().min_by_key(|(path, _)| fit(path)) {
                Some(&(path, line)) => (test.path, test.line) = (Some(path.into()), Some(line)),
                None => test.path = project.contains_key(hint.as_str()).then_some(hint),
            }
        }
    }
}

fn number_repeats(tests: &mut [TestCase]) {
    let mut seen = HashMap::<String, u32>::new();
    for test in tests {
        let count = seen.entry(test.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            test.name += &format!(" #{count}");
        }
    }
}

#[cfg(test)]
mod tests;
