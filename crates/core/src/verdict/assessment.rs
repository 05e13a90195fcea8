//! A verdict with everything that is shown beside it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Amendment, RULES_VERSION};
use crate::Finding;
use crate::agreement::Question;
use crate::examples::ExampleResult;
use crate::language::TestReport;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every check passed, and no evidence is missing.
    Verified,
    /// Every static check passed, or a change touches no source and breaks nothing.
    Validated,
    /// Nothing fails, but some evidence is missing.
    Unproven,
    /// A validator, the build or a test fails, or tampering was found.
    Failing,
    /// No version was finished.
    Stopped,
    /// Imported, or edited since its last check.
    Unchecked,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Validated => "validated",
            Self::Unproven => "unproven",
            Self::Failing => "failing",
            Self::Stopped => "stopped",
            Self::Unchecked => "unchecked",
        }
    }

    pub fn is_success(self) -> bool {
        matches!(self, Self::Verified | Self::Validated)
    }
}

/// What a verdict was judged on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Plan,
    Spec,
    TestsOnly,
    Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceKind {
    Validators,
    Tests,
    /// The tests as they were before a change, run against the new code.
    EarlierTests,
    LockedTests,
    Requirements,
    Stubs,
    Mutants,
    Tampering,
    EntryPoint,
    /// The user's examples, run against the code.
    Examples,
    /// The inputs for which the Reviewer reported a wrong result.
    Review,
    /// Drafts from the request alone, run beside the code.
    Agreement,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceStatus {
    Holds,
    Missing,
    Fails,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Evidence {
    pub kind: EvidenceKind,
    pub status: EvidenceStatus,
    /// One sentence: what was seen, or why nothing could be.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum RequirementStatus {
    Passed,
    /// Passed, but only against a fake of an outside service.
    Simulated,
    /// No test can show it; a person has to try it.
    Manual,
    Untested,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct RequirementResult {
    pub id: String,
    pub text: String,
    pub status: RequirementStatus,
    /// The names of its tests, as in the test report.
    pub tests: Vec<String>,
    /// How to try it by hand.
    pub steps: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ChangedTest {
    /// As it was in the test report, which is how `--accept` takes it.
    pub name: String,
    pub accepted: bool,
}

/// A deliberate fault that no test noticed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Survivor {
    pub path: String,
    pub line: u32,
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct MutantScore {
    pub tried: u32,
    pub caught: u32,
    pub survivors: Vec<Survivor>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Assessment {
    pub verdict: Verdict,
    pub basis: Option<Basis>,
    /// The verdict in plain words, naming whatever fails or is missing.
    pub summary: String,
    pub evidence: Vec<Evidence>,
    pub findings: Vec<Finding>,
    pub requirements: Vec<RequirementResult>,
    /// The user's examples, each with what the code gave.
    pub examples: Vec<ExampleResult>,
    pub tests: Option<TestReport>,
    /// The tests that failed before the change too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub already_failing: Vec<String>,
    /// The tests that pass and fail by chance, before the change and after it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub flaky: Vec<String>,
    /// The earlier tests that the change took away or altered, and that only the user can let go.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<ChangedTest>>", optional)]
    pub changed_tests: Vec<ChangedTest>,
    /// The product's files whose code the change added, altered or removed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub changed_source: Vec<String>,
    pub mutants: Option<MutantScore>,
    pub amendments: Vec<Amendment>,
    /// Requirements tested only against a fake of an outside service.
    pub simulated: Vec<String>,
    /// Requirements that a person has to try.
    pub manual: Vec<String>,
    /// Parts of the request that the project does not meet.
    pub unmet: Vec<String>,
    /// What the plan took for granted, beyond the request.
    pub assumptions: Vec<String>,
    /// What the user has yet to decide.
    pub questions: Vec<Question>,
    /// The checks that the run left out or could not use, which do not count against it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub skipped: Vec<String>,
    /// The sandbox that gathered the evidence, if anything was run.
    pub sandbox: Option<String>,
    /// What that sandbox really enforced.
    pub guarantees: Vec<String>,
    /// The evidence was gathered with `--sandbox none`.
    pub without_isolation: bool,
    /// The packages that were installed, with their versions.
    pub dependencies: Vec<String>,
    /// What the entry point printed: its start and end, when long.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[ts(as = "Option<String>", optional)]
    pub printed: String,
    pub rules_version: u32,
    /// SHA-256 over the files that were judged, their reports aside.
    pub files_hash: Option<String>,
}

/// The assessment of files that nothing has checked.
impl Default for Assessment {
    fn default() -> Self {
        Self {
            verdict: Verdict::Unchecked,
            basis: None,
            summary: "Nothing has checked these files as they are now.".into(),
            evidence: Vec::new(),
            findings: Vec::new(),
            requirements: Vec::new(),
            examples: Vec::new(),
            tests: None,
            already_failing: Vec::new(),
            flaky: Vec::new(),
            changed_tests: Vec::new(),
            changed_source: Vec::new(),
            mutants: None,
            amendments: Vec::new(),
            simulated: Vec::new(),
            manual: Vec::new(),
            unmet: Vec::new(),
            assumptions: Vec::new(),
            questions: Vec::new(),
            skipped: Vec::new(),
            sandbox: None,
            guarantees: Vec::new(),
            without_isolation: false,
            dependencies: Vec::new(),
            printed: String::new(),
            rules_version: RULES_VERSION,
            files_hash: None,
        }
    }
}
