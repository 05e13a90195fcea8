//! A word from the user to a run that is under way, or that they will resume.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{RunInfo, RunState};
use crate::library::Library;
use crate::{Code, Engine, ErrorAction, Result};

const MAX_BYTES: usize = 4_000;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct GuideRun {
    /// A run's id, or a project's for its latest run.
    pub id: String,
    pub text: String,
}

pub(super) fn checked(text: &str) -> Result<String> {
    match text.trim() {
        "" => Err(Code::EmptyPrompt
            .error("The guidance is empty.", "Say in a sentence what the agents should know.")),
        text if text.len() > MAX_BYTES => Err(Code::OverLimit.error(
            "The guidance is over the limit of 4,000 bytes.",
            "Shorten it, or make it a request of its own with `tenon refine`.",
        )),
        text => Ok(text.into()),
    }
}

impl Engine {
    /// Every later call of the run is shown the text, whether it is running now or is resumed.
    pub async fn guide_run(&self, GuideRun { id, text }: GuideRun) -> Result<RunInfo> {
        let text = checked(&text)?;
        let add = move |library: &Library| {
            let run = library.run(&id)?;
            if run.state == RunState::Done && run.verdict.is_none_or(|verdict| verdict.is_success()) {
                let error = Code::NothingToResume
                    .error(format!("The run of {} is over.", run.title), "Use `tenon refine` to change it.");
                return Err(error.with_action(ErrorAction::Refine));
            }
            library.add_guidance(&run.id, &text).map(|()| run)
        };
        self.library(add).await
    }
}
