//! The user's examples: reading them from a request, and comparing them with what the code gives.

mod asserted;
pub(crate) mod compare;
pub(crate) mod literal;
mod program;
mod read;
#[cfg(test)]
mod tests;
mod transcript;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use program::{Program, RECORDS, Records};
pub use read::{Stated, read};
pub use transcript::Transcript;

use crate::text::head_and_tail;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Example {
    #[serde(default)]
    pub requirement: String,
    pub call: String,
    pub result: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExampleStatus {
    Passed,
    Failed,
    /// Tenon could not run it, but a passing test asserts it.
    Asserted,
    NotRun,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ExampleResult {
    pub call: String,
    pub expected: String,
    /// What the code gave, if it was run.
    pub actual: Option<String>,
    pub status: ExampleStatus,
    /// The test that asserts it, if it was not run.
    pub test: Option<String>,
}

impl ExampleResult {
    pub fn not_run(example: &Example) -> Self {
        let (call, expected) = (example.call.clone(), example.result.clone());
        Self { call, expected, actual: None, status: ExampleStatus::NotRun, test: None }
    }

    /// `is_met` is `None` if `actual` cannot be compared with what was expected.
    pub fn set(&mut self, actual: &str, is_met: Option<bool>) {
        self.actual = Some(head_and_tail(actual.trim_end(), 1000));
        self.status = match is_met {
            Some(true) => ExampleStatus::Passed,
            Some(false) => ExampleStatus::Failed,
            None => ExampleStatus::NotRun,
        };
    }
}

/// Text without what a copy may change: white space and the kind of quotes.
pub fn squashed(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).map(|c| if c == '\'' { '"' } else { c }).collect()
}

/// Stands between a call and the circumstances that the request gives for it: `fee(3)  # on Sundays`.
const REMARK: &str = "  # ";

impl Example {
    /// The call without its circumstances.
    pub fn code(&self) -> &str {
        let remarked = literal::Call::leading(&self.call).filter(|(_, rest)| rest.starts_with(REMARK));
        &self.call[..self.call.len() - remarked.map_or(0, |(_, rest)| rest.len())]
    }

    /// Its `call` is lines typed at a terminal, each after `$ `.
    pub fn is_transcript(&self) -> bool {
        self.call.trim_start().starts_with("$ ")
    }

    /// The user really wrote it. An example that a model invents binds nobody.
    pub fn is_from(&self, request: &str) -> bool {
        let (request, [call, result]) =
            (squashed(request), [&self.call, &self.result].map(|part| squashed(part)));
        !call.is_empty() && !result.is_empty() && request.contains(&call) && request.contains(&result)
    }

    /// The tests hold it. An example that is not a call, such as a command line, shows in its result alone.
    pub fn is_in(&self, tests: &str) -> bool {
        // A formatter that wraps a list ends it with a comma.
        let bare = |text: &str| {
            let text = squashed(&text.replace("\\n", "")).replace('"', "");
            text.replace(",)", ")").replace(",]", "]").replace(",}", "}")
        };
        let tests = bare(tests);
        let has = |part: &str| tests.contains(&bare(part));
        has(&self.result) && (!self.code().ends_with(')') || has(self.code()))
    }
}
