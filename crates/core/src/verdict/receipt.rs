//! `.tenon/receipt.json`: what a code project promised, so that anyone can check it again.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ProjectPath;
use crate::agreement::Question;
use crate::examples::Example;

pub const RECEIPT_PATH: &str = ".tenon/receipt.json";

/// How a requirement can be shown to hold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    #[default]
    Test,
    /// By a test against a fake of an outside service.
    Simulated,
    /// Only by a person.
    Manual,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Requirement {
    /// `R1`, `R2` and so on. A test names its requirement: `test_r1_empty`, `TestR1Empty`, `"R1: empty"`.
    pub id: String,
    pub text: String,
    #[serde(default)]
    pub proof: Proof,
    /// How to try it by hand, if it is `manual`.
    #[serde(default)]
    pub steps: Option<String>,
    /// The names of its tests when they were locked.
    #[serde(default)]
    pub tests: Vec<String>,
    /// Their files, if those names do not hold its id, as in a project that Tenon did not make.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub test_files: Vec<ProjectPath>,
    /// It mends a fault, so one of its tests must fail on the code from before the change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub is_fix: bool,
}

impl Requirement {
    /// The highest number in the ids of `all`, or 0.
    pub fn last_number<'a>(all: impl Iterator<Item = &'a Self>) -> usize {
        all.filter_map(|it| it.id.strip_prefix('R')?.parse().ok()).max().unwrap_or(0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    /// The judge of an appeal, who sees the request and the test but not the code.
    Judge,
    /// The Tester, adding tests or following the plan of a change.
    Tester,
    /// The Writer, following the plan of a change.
    Writer,
    User,
}

/// A recorded change to a locked file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Amendment {
    pub path: ProjectPath,
    pub by: Author,
    pub reason: String,
    /// SHA-256 of the file before and after; empty where there was none.
    pub before: String,
    pub after: String,
}

/// How to show that the real entry point runs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Smoke {
    /// The code loads.
    #[default]
    Library,
    /// The pack's run command, with these arguments and this input, exits with status 0.
    Command {
        #[serde(default)]
        args: Vec<String>,
        #[serde(default)]
        stdin: String,
    },
    /// The pack's run command draws on a terminal, stays open, and exits with status 0 once `stdin` is typed.
    Terminal {
        #[serde(default)]
        args: Vec<String>,
        #[serde(default)]
        stdin: String,
    },
    /// The pack's run command, given `PORT`, answers a GET request for this path.
    Server {
        #[serde(default)]
        args: Vec<String>,
        path: String,
    },
}

/// A folder of a project, with its language pack.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Part {
    /// Empty for the project's root.
    #[serde(default)]
    pub folder: String,
    pub language: String,
    pub requirements: Vec<Requirement>,
    #[serde(default)]
    pub smoke: Smoke,
    /// The user's own examples, which every check runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
    /// The wrong results and crashes that the Reviewer reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<ReviewFinding>,
    /// The parts of the request that no model saw.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// What the plan took for granted, beyond the request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// Where independent drafts disagreed, with the user's answers so far.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
}

/// A wrong result or a crash that the Reviewer reported.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ReviewFinding {
    pub file: String,
    pub problem: String,
    /// The input that shows it.
    #[serde(default)]
    pub call: Option<String>,
    /// The right result. Without one, the call must not crash.
    #[serde(default)]
    pub result: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Receipt {
    pub format: u32,
    pub parts: Vec<Part>,
    /// SHA-256 of each test file, and of the runner's settings, when it was locked.
    pub locked: BTreeMap<ProjectPath, String>,
    #[serde(default)]
    pub amendments: Vec<Amendment>,
}

impl ReviewFinding {
    /// Its call and the right result, to be run. With no result, any will do but a crash.
    pub fn as_example(&self) -> Option<Example> {
        let result = self.result.clone().unwrap_or_default();
        Some(Example { requirement: String::new(), call: self.call.clone()?, result })
    }
}
