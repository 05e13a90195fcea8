//! The sandbox, as steps of the run.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use tenon_core::examples::{Example, ExampleResult};
use tenon_core::language::{Languages, Pack, TestReport};
use tokio::sync::OnceCell;

use crate::execution::{CommandResult, Installed, TestOptions, Workbench};
use crate::journal::Journal;
use crate::library::Surroundings;
use crate::models::SandboxChoice;
use crate::verify::{self, CheckOptions};
use crate::{Assessment, Files, Result};

const COMMAND_TIME: Duration = Duration::from_secs(120);

/// Where there is no sandbox, each method that would run something gives `None`.
pub(super) struct Runner<'a> {
    pub journal: &'a Journal,
    pub pack: Pack,
    choice: Option<SandboxChoice>,
    pub has_sandbox: bool,
    /// The notes about the formatter and the linter that the user has had.
    pub told: Mutex<BTreeSet<String>>,
    /// Opened when first needed, so that replaying a journal starts no sandbox.
    workbench: OnceCell<Workbench>,
}

impl<'a> Runner<'a> {
    pub async fn open(journal: &'a Journal, language: &str, choice: Option<SandboxChoice>) -> Result<Self> {
        let pack = Languages::load(&journal.templates).get(language)?.clone();
        let has_sandbox = async { Ok(journal.engine.readiness_for(&pack, choice).await?.sandbox.is_some()) };
        let has_sandbox = journal.step("readiness", (language, choice), has_sandbox).await?;
        Ok(Self { journal, pack, choice, has_sandbox, told: Mutex::default(), workbench: OnceCell::new() })
    }

    pub async fn workbench(&self) -> Result<Option<&Workbench>> {
        let Self { journal, pack, choice, .. } = self;
        let open = || {
            journal.engine.workbench(
                pack,
                *choice,
                Surroundings::of_project(&journal.id),
                journal.cancel.clone(),
            )
        };
        Ok(if self.has_sandbox { Some(self.workbench.get_or_try_init(open).await?) } else { None })
    }

    pub async fn install(&self, files: &Files) -> Result<Option<Installed>> {
        let work = async {
            let Some(workbench) = self.workbench().await? else { return Ok(None) };
            workbench.install(files).await.map(Some)
        };
        self.journal.step("install", (self.has_sandbox, files.hash()), work).await
    }

    pub async fn test(&self, files: &Files) -> Result<Option<TestReport>> {
        let work = async {
            let Some(workbench) = self.workbench().await? else { return Ok(None) };
            workbench.test(files, TestOptions::default()).await.map(Some)
        };
        self.journal.step("test", (self.has_sandbox, files.hash()), work).await
    }

    pub async fn command(&self, files: &Files, line: &str) -> Result<Option<CommandResult>> {
        let work = async {
            let Some(workbench) = self.workbench().await? else { return Ok(None) };
            workbench.command(files, line, COMMAND_TIME).await.map(Some)
        };
        self.journal.step("command", (self.has_sandbox, files.hash(), line), work).await
    }

    pub async fn examples(&self, files: &Files, examples: &[Example]) -> Result<Option<Vec<ExampleResult>>> {
        let work = async {
            let Some(workbench) = self.workbench().await? else { return Ok(None) };
            workbench.run_examples(files, examples).await.map(Some)
        };
        self.journal.step("examples", (self.has_sandbox, files.hash(), examples), work).await
    }

    pub async fn judge(&self, files: &Files, baseline: Option<&Files>, quick: bool) -> Result<Assessment> {
        let journal = self.journal;
        let (surroundings, progress) =
            (Surroundings::of_project(&journal.id), |text: &str| journal.note(text));
        let how =
            CheckOptions { quick, baseline, ..CheckOptions::new(&surroundings, &progress, &journal.cancel) };
        let work = async {
            match self.workbench().await? {
                Some(workbench) => verify::judge(files, workbench, &how).await,
                None => journal.engine.assess(files, &[], self.choice, &how).await,
            }
        };
        journal.step("verdict", (self.choice, files.hash(), baseline.map(Files::hash), quick), work).await
    }
}
