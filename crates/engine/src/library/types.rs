//! Projects, versions and runs, as every adapter shows them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use tenon_core::agreement::Question;
use tenon_core::spec::Spec;
use ts_rs::TS;

use crate::events::RunState;
use crate::models::{Budget, Spend};
use crate::{Assessment, Basis, Error, Kind, ProjectPath, Verdict};

/// A verdict with what is always shown beside it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct VerdictSummary {
    pub verdict: Verdict,
    pub basis: Option<Basis>,
    pub simulated: Vec<String>,
    pub manual: Vec<String>,
    pub unmet: Vec<String>,
    #[serde(default)]
    pub assumptions: Vec<String>,
    /// Those that are open.
    #[serde(default)]
    pub questions: Vec<Question>,
}

impl From<&Assessment> for VerdictSummary {
    fn from(assessment: &Assessment) -> Self {
        Self {
            verdict: assessment.verdict,
            basis: assessment.basis,
            simulated: assessment.simulated.clone(),
            manual: assessment.manual.clone(),
            unmet: assessment.unmet.clone(),
            assumptions: assessment.assumptions.clone(),
            questions: assessment.questions.clone(),
        }
    }
}

/// A project as a list shows it. Times are milliseconds since 1970.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ProjectSummary {
    pub id: String,
    pub name: String,
    pub description: String,
    pub kind: Kind,
    pub language: Option<String>,
    pub framework: Option<String>,
    #[serde(flatten)]
    pub standing: VerdictSummary,
    pub tags: Vec<String>,
    pub starred: bool,
    /// The newest version; null until a run has finished one.
    pub version: Option<u32>,
    pub run: Option<LatestRun>,
    pub created_at: i64,
    pub updated_at: i64,
    pub trashed_at: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct LatestRun {
    pub id: String,
    pub state: RunState,
}

/// A project with one of its versions, or with its run's draft if it has none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Project {
    #[serde(flatten)]
    pub summary: ProjectSummary,
    /// The version that the verdict and the fields below belong to.
    pub shown_version: Option<u32>,
    pub prompt: String,
    pub plan: Option<Value>,
    pub model: Option<String>,
    pub spend: Option<Spend>,
    pub assessment: Assessment,
    pub files: Vec<FileEntry>,
    /// Last used first.
    pub folders: Vec<KnownFolder>,
}

impl std::ops::Deref for Project {
    type Target = ProjectSummary;

    fn deref(&self) -> &ProjectSummary {
        &self.summary
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct FileEntry {
    pub path: ProjectPath,
    pub size: u64,
    pub executable: bool,
    /// Only its owner may read it once it is exported.
    pub private: bool,
    /// The file's own path, if this one reaches it through a link.
    pub link: Option<ProjectPath>,
    /// The receipt locks it, so a change to it is an amendment.
    pub locked: bool,
}

/// A folder that the project was exported to or imported from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct KnownFolder {
    pub id: u32,
    pub path: String,
    /// The project was imported from it.
    pub source: bool,
    pub used_at: i64,
}

/// How a version came to be.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "VersionOrigin")]
pub enum Origin {
    #[default]
    Generated,
    Refined,
    Edited,
    Imported,
    Rerendered,
    Restored,
    /// Edits made in a folder.
    Pulled,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Version {
    /// Counted from 1.
    pub number: u32,
    /// The version that it changed.
    pub parent: Option<u32>,
    /// The version that it is judged against, on the basis `change`.
    pub baseline: Option<u32>,
    pub origin: Origin,
    #[serde(flatten)]
    pub standing: VerdictSummary,
    pub prompt: String,
    /// What changed, where no prompt asked for it.
    pub note: String,
    pub model: Option<String>,
    pub spend: Option<Spend>,
    /// The run that made it, whose events are its history.
    pub run: Option<String>,
    pub template_hash: Option<String>,
    /// The storage format that it was written in.
    pub format: u32,
    pub created_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Plan {
    Agents {
        #[ts(as = "tenon_core::spec::ProjectSpec")]
        spec: serde_json::Value,
    },
    Code {
        analysis: Box<tenon_core::analysis::Analysis>,
    },
}

impl Plan {
    pub(crate) fn of(spec: &Spec) -> Self {
        Self::Agents { spec: json!(spec) }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct RunInfo {
    pub id: String,
    pub project: String,
    /// The project's name.
    pub title: String,
    pub prompt: String,
    pub state: RunState,
    pub plan: Option<Plan>,
    pub spend: Spend,
    pub budget: Budget,
    /// Of the version that the run made.
    pub verdict: Option<Verdict>,
    /// What it answered, if the request was a question about the project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub answer: Option<String>,
    /// What the user has to decide: before anything is changed, or about the version that the run made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Question>>", optional)]
    pub questions: Vec<Question>,
    /// Why it stopped.
    pub error: Option<Error>,
    /// Milliseconds since 1970.
    pub started_at: i64,
    /// The time that it has spent running, as of its last step.
    pub elapsed_ms: u64,
    /// What it was asked to do, which only `runs` can read.
    #[serde(skip)]
    pub(crate) request: Value,
    /// The version that it started from.
    #[serde(skip)]
    pub(crate) base_version: Option<u32>,
}

/// What a finished run came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunOutcome {
    Changed,
    Question,
    Answered,
}

impl RunInfo {
    pub fn outcome(&self) -> Option<RunOutcome> {
        (self.state == RunState::Done).then_some(match (&self.answer, self.verdict) {
            (_, Some(_)) => RunOutcome::Changed,
            (Some(_), _) => RunOutcome::Answered,
            _ => RunOutcome::Question,
        })
    }

    /// Adds to a project's JSON what this run of it came to.
    pub fn add_outcome(&self, project: &mut Value) {
        project["outcome"] = json!(self.outcome());
        project["answer"] = json!(self.answer);
        if self.outcome() == Some(RunOutcome::Question) {
            project["questions"] = json!(self.questions);
        }
        if self.state == RunState::Done && self.verdict.is_none() {
            project["spend"] = json!(self.spend);
        }
    }
}
