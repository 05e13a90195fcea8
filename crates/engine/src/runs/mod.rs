//! Runs: starting, following, cancelling and resuming them.

mod agent_project;
mod answers;
mod custom_tools;
mod delivery;
mod destination;
mod drive;
mod feed;
mod guidance;
mod in_place;
mod limits;
mod request;
mod resume;
mod start;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use crate::Destination;
pub use crate::events::*;
pub use crate::library::{Plan, Question, RunInfo, RunOutcome};
pub use answers::{Answer, AnswerQuestions};
pub use feed::{Feed, next_batch};
pub use guidance::GuideRun;
pub(crate) use request::Job;
pub use request::{ResumeRun, RunOptions, StartRun};
pub use tenon_core::Effort;
pub use tenon_core::agreement::ANY;
pub use tenon_core::analysis::Example;
pub use tenon_core::language::{Outcome, TestReport, TestStatus};

pub use crate::agents::AmendTest;
pub use crate::attachments::Attachment;
use crate::library::{Library, Page, RunUpdate};
use crate::planning::DraftFile;
use crate::{Empty, Engine, Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct RunId {
    /// A run's id, or a project's for its latest run.
    pub id: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ListRuns {
    pub project: Option<String>,
    /// Only those that are running or waiting.
    #[ts(as = "Option<bool>")]
    pub active: bool,
    pub offset: Option<u32>,
    /// Every run, if absent.
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct RunEvents {
    pub id: String,
    /// The number of the last event that the caller has; 0 for all.
    #[serde(default)]
    pub after: u64,
    pub offset: Option<u32>,
    /// Every event, if absent.
    pub limit: Option<u32>,
}

impl Engine {
    pub async fn get_run(&self, request: RunId) -> Result<RunInfo> {
        self.library(move |library| library.run(&request.id)).await
    }

    /// Newest first.
    pub async fn list_runs(&self, request: ListRuns) -> Result<Vec<RunInfo>> {
        let ListRuns { project, active, offset, limit } = request;
        self.library(move |library| library.runs(project.as_deref(), active, Page { offset, limit })).await
    }

    pub async fn run_events(&self, request: RunEvents) -> Result<Vec<Event>> {
        let RunEvents { id, after, offset, limit } = request;
        let read = move |library: &Library| {
            let events = library.events(&id, after, Page { offset, limit })?;
            let numbered =
                |(seq, event)| Ok(Event { seq, ..serde_json::from_value(event).map_err(Error::internal)? });
            events.into_iter().map(numbered).collect()
        };
        self.library(read).await
    }

    /// The files that the run has so far.
    pub async fn run_files(&self, request: RunId) -> Result<Vec<DraftFile>> {
        let files = self.library(move |library| library.run_draft(&request.id)).await?;
        Ok(files.iter().map(DraftFile::of).collect())
    }

    /// Asks a run to stop, in whichever process it is. Its finished steps are kept.
    pub async fn cancel_run(&self, request: RunId) -> Result<Empty> {
        let ask = move |library: &Library| {
            let run = library.run(&request.id)?;
            match run.state {
                RunState::Running => library.request_cancel(&run.id)?,
                RunState::Waiting => {
                    let (state, error) = (Some(RunState::Stopped), Some(Error::cancelled()));
                    library.update_run(&run.id, RunUpdate { state, error, ..Default::default() })?;
                }
                RunState::Stopped | RunState::Done => {}
            }
            Ok(run.id)
        };
        self.0.runs.cancel(&self.library(ask).await?);
        Ok(Empty {})
    }
}
