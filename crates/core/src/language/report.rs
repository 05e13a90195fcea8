//! One typed report for every test runner.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    Skipped,
    ExpectedFailure,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct TestCase {
    /// As the runner names it; unique in its report.
    pub name: String,
    pub outcome: Outcome,
    /// Why it failed or was skipped, with the values that the runner showed.
    pub message: Option<String>,
    pub path: Option<String>,
    pub line: Option<u32>,
}

/// How the test command ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum TestStatus {
    /// The runner finished and wrote its report.
    #[default]
    Finished,
    /// The code or the tests did not compile or load.
    BuildFailed,
    TimedOut,
    /// A signal or a limit ended the runner, or its exit status contradicts its report.
    Crashed,
    NoReport,
    NoTests,
}

impl TestStatus {
    /// The run came to its end, so a test that its report lacks was not chosen.
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Finished | Self::NoTests)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct TestReport {
    pub status: TestStatus,
    pub tests: Vec<TestCase>,
    /// What the runner printed; its start and end when long.
    pub output: String,
    /// The command's exit status, where it wrote no report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub exit_status: Option<i32>,
    /// What Tenon could not set up, or which of its limits stopped the run, with the next step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub prevented: Option<String>,
}

impl TestReport {
    /// The report of a part, with its tests named from the project's root.
    #[must_use]
    pub fn inside(mut self, folder: &str) -> Self {
        let cases = self.tests.iter_mut().filter(|_| !folder.is_empty());
        for name in cases.flat_map(|case| [Some(&mut case.name), case.path.as_mut()]).flatten() {
            *name = format!("{folder}/{name}");
        }
        self
    }

    /// The reports of two parts as one, which ends as the first does that did not finish.
    #[must_use]
    pub fn followed_by(mut self, next: Self) -> Self {
        if self.status == TestStatus::Finished {
            (self.status, self.exit_status, self.prevented) = (next.status, next.exit_status, next.prevented);
        }
        self.tests.extend(next.tests);
        self.output.push_str(&next.output);
        self
    }

    pub fn build_failed(output: String) -> Self {
        Self { status: TestStatus::BuildFailed, output, ..Self::default() }
    }

    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = &TestCase> {
        self.tests.iter().filter(move |test| test.outcome == outcome)
    }

    pub fn has(&self, name: &str, outcome: Outcome) -> bool {
        self.with(outcome).any(|test| test.name == name)
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.with(outcome).count()
    }

    /// The runner finished, ran something, and every test passed.
    pub fn passed(&self) -> bool {
        self.status == TestStatus::Finished
            && !self.tests.is_empty()
            && self.count(Outcome::Passed) == self.tests.len()
    }
}
