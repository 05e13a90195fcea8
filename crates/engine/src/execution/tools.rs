//! Tools that no check needs, such as a formatter. An install fetches them only once a command has asked.

use super::mirror;
use super::workbench::{CommandResult, Workbench};
use crate::{Files, ProjectPath, Result};

/// A command that lacks a tool says so in this file in the folder for reports.
const NEEDS_TOOLS: &str = "needs-tools";
/// An install that finds this file in the project also puts those tools into the cache.
const FETCH_TOOLS: &str = ".tenon/fetch-tools";

pub(super) struct Ran<T = CommandResult> {
    pub ran: T,
    /// Why it could not do its work here, as a sentence.
    pub lacks: Option<String>,
    /// What it left in the folder for reports.
    pub written: Files,
}

impl Workbench {
    /// Calls `run`, and again after fetching the tools if it asks for them. `run` empties the folder for reports.
    pub(super) async fn with_tools<T, F: Future<Output = Result<T>>>(
        &self,
        files: &Files,
        run: impl Fn() -> F,
    ) -> Result<Ran<T>> {
        let mut is_fetched = false;
        loop {
            let ran = run().await?;
            let written = mirror::read_out(&*self.lock().await.space).await?;
            if is_fetched || !written.contains_key(NEEDS_TOOLS) {
                let lacks = [NEEDS_TOOLS, "not-set-up"].into_iter().find_map(|name| written.text(name));
                return Ok(Ran { ran, lacks: lacks.map(|text| text.trim().to_owned()), written });
            }
            let mut asking = files.clone();
            asking.write(ProjectPath::new(FETCH_TOOLS)?, "");
            // The project's code has run in this workspace, so the network goes to a clean one.
            self.fresh().await?.install(&asking).await?;
            is_fetched = true;
        }
    }
}
