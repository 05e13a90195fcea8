//! What a maintainer needs to know about a run that went wrong.

use serde::Serialize;

use crate::events::Event;
use crate::execution::Doctor;
use crate::runs::{ListRuns, RunEvents, RunId};
use crate::{Empty, Engine, Error, Result, debug_log};

/// Holds neither the prompt nor the project's files. The events and the log were redacted as they were written.
#[derive(Debug, Serialize)]
pub struct BugReport {
    pub version: &'static str,
    pub system: String,
    pub run: Option<String>,
    pub doctor: Option<Doctor>,
    /// Why there are no findings of the doctor, such as a damaged library.
    pub doctor_error: Option<Error>,
    pub events: Vec<Event>,
    pub log: String,
}

impl Engine {
    /// `id` is a run's, or a project's for its latest run. With none, the report is of the latest run, if any.
    ///
    /// This is no operation, since the log is not for a remote caller.
    pub async fn bug_report(&self, id: Option<String>) -> Result<BugReport> {
        let run = match id {
            Some(id) => Some(self.get_run(RunId { id }).await?.id),
            // A library that cannot be opened may be the bug.
            None => {
                let latest = self.list_runs(ListRuns { limit: Some(1), ..Default::default() }).await;
                latest.unwrap_or_default().pop().map(|run| run.id)
            }
        };
        let events = match run.clone() {
            Some(id) => self.run_events(RunEvents { id, ..Default::default() }).await?,
            None => Vec::new(),
        };
        let doctor = self.doctor(Empty {}).await;
        Ok(BugReport {
            version: env!("CARGO_PKG_VERSION"),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            log: run.as_ref().map(|run| debug_log::read(self.home(), run)).unwrap_or_default(),
            doctor_error: doctor.as_ref().err().cloned(),
            doctor: doctor.ok(),
            run,
            events,
        })
    }
}
