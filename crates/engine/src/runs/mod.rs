//! Runs: starting, following, cancelling and resuming them.

mod agent_project;
mod destination;
mod drive;
mod feed;
mod limits;
mod request;
mod resume;
mod start;

use std::collections::HashMap;
use std::sync::Mutex;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use crate::events::*;
pub use crate::library::Plan;
pub use destination::Destination;
pub use feed::{Feed, next_batch};
pub(crate) use request::Job;
pub use request::{ResumeRun, RunOptions, StartRun};
pub use tenon_core::analysis::{Analysis, Example, PlannedFile};
pub use tenon_core::language::{Outcome, TestCase, TestReport, TestStatus};

pub use crate::agents::{AmendTest, Attachment};
use crate::library::{Library, Page, StoredRun};
use crate::models::{Budget, Spend};
use crate::planning::DraftFile;
use crate::threads::locked;
use crate::{CancellationToken, Empty, Engine, Error, Result, Verdict};

#[derive(Default)]
pub(crate) struct State {
    /// The runs of this process, which a cancel reaches without waiting for the library.
    live: Mutex<HashMap<String, CancellationToken>>,
}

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
    #[serde(default)]
    pub offset: Option<u32>,
    /// Every event, if absent.
    #[serde(default)]
    pub limit: Option<u32>,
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
    /// Why it stopped.
    pub error: Option<Error>,
    /// Milliseconds since 1970.
    pub started_at: i64,
    /// The time that it has spent running, as of its last step.
    pub elapsed_ms: u64,
}

impl RunInfo {
    fn of(run: StoredRun) -> Result<Self> {
        Ok(Self {
            budget: Job::of(&run)?.budget,
            plan: run.plan.map(serde_json::from_value).transpose().map_err(Error::internal)?,
            id: run.id,
            project: run.project,
            title: run.project_name,
            prompt: run.prompt,
            state: run.state,
            spend: run.spend.unwrap_or_default(),
            verdict: run.verdict,
            error: run.error,
            started_at: run.started_at,
            elapsed_ms: run.elapsed_ms,
        })
    }
}

impl Engine {
    pub async fn get_run(&self, request: RunId) -> Result<RunInfo> {
        RunInfo::of(self.library(move |library| library.run(&request.id)).await?)
    }

    /// Newest first.
    pub async fn list_runs(&self, request: ListRuns) -> Result<Vec<RunInfo>> {
        let ListRuns { project, active, offset, limit } = request;
        let runs = self
            .library(move |library| library.runs(project.as_deref(), active, Page { offset, limit }))
            .await?;
        runs.into_iter().map(RunInfo::of).collect()
    }

    pub async fn run_events(&self, request: RunEvents) -> Result<Vec<Event>> {
        let RunEvents { id, after, offset, limit } = request;
        let read = move |library: &Library| {
            let events = library.events(&library.run(&id)?.id, after, Page { offset, limit })?;
            let numbered =
                |(seq, event)| Ok(Event { seq, ..serde_json::from_value(event).map_err(Error::internal)? });
            events.into_iter().map(numbered).collect()
        };
        self.library(read).await
    }

    /// The files that the run has so far.
    pub async fn run_files(&self, request: RunId) -> Result<Vec<DraftFile>> {
        let files = self.library(move |library| library.run_draft(&library.run(&request.id)?.id)).await?;
        Ok(files
            .iter()
            .map(|(path, file)| DraftFile { path: path.to_string(), text: file.text().map(Into::into) })
            .collect())
    }

    /// Asks a run to stop, in whichever process it is. Its finished steps are kept.
    pub async fn cancel_run(&self, request: RunId) -> Result<Empty> {
        let ask = move |library: &Library| {
            let run = library.run(&request.id)?;
            match run.state {
                RunState::Running => library.request_cancel(&run.id)?,
                RunState::Waiting => {
                    let stopped = crate::library::RunUpdate {
                        state: Some(RunState::Stopped),
                        error: Some(Error::cancelled()),
                        ..Default::default()
                    };
                    library.update_run(&run.id, stopped)?;
                }
                RunState::Stopped | RunState::Done => {}
            }
            Ok(run.id)
        };
        let id = self.library(ask).await?;
        if let Some(cancel) = locked(&self.0.runs.live).get(&id) {
            cancel.cancel();
        }
        Ok(Empty {})
    }
}
