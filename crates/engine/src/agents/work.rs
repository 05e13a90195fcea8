//! What the loop is asked to do.

use std::sync::OnceLock;

use tenon_core::Effort;
use tenon_core::agreement::Question;
use tenon_core::analysis::{ANALYSIS_PATH, Analysis};
use tenon_core::baseline::Step;
use tenon_core::prompt::Excerpt;
use tenon_core::verdict::Receipt;

use super::Exchange;
use crate::attachments::Document;
use crate::library::{Library, Origin, Page, Surroundings, Version};
use crate::models::{Profile, SandboxChoice};
use crate::{Files, Result};

pub(crate) struct Request {
    pub work: Work,
    pub prompt: String,
    pub attachments: Vec<Document>,
    /// The user's own plan, in place of the Analyzer's.
    pub plan: Option<Analysis>,
    /// Also in a later run that goes on with such a plan.
    pub is_users_plan: bool,
    pub language: Option<String>,
    /// Globs for the files that may change.
    pub only: Vec<String>,
    /// The id of the custom tool that it writes, in an agent project. The tests that are there already must then stay.
    pub tool: Option<String>,
    pub sandbox: Option<SandboxChoice>,
    pub quick: bool,
    pub effort: Effort,
    /// It has drafts and a review.
    pub is_thorough: bool,
    /// The questions that the user has just answered.
    pub answers: Vec<Question>,
    pub history: bool,
    /// What lies around the project in its repository, if the run was given a folder.
    pub surroundings: Surroundings,
    /// The attachments, as the tools read them.
    pub attached: Files,
    /// Drawn when it is first needed, since that parses every file.
    pub map: OnceLock<Excerpt>,
}

impl Request {
    /// All that the user wrote: the attachments, and then the prompt.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.attachments.iter().map(|attachment| attachment.text.as_str()).chain([self.prompt.as_str()])
    }

    /// What its options leave out, as sentences.
    pub fn skipped(&self) -> Vec<String> {
        let reason = if self.quick { "this was a quick run" } else { "the effort was low" };
        let drafts = self.work.is_first().then_some("No drafts were made");
        let skipped = drafts.into_iter().chain(["The code was not reviewed"]).filter(|_| !self.is_thorough);
        skipped.map(|what| format!("{what}, because {reason}.")).collect()
    }
}

pub(crate) enum Work {
    New,
    Change(Existing),
    /// More rounds of repair on a finished version, with its plan and its locked tests.
    Repair(Existing),
}

/// The version that a run starts from.
pub(crate) struct Existing {
    pub name: String,
    pub files: Files,
    pub receipt: Option<Receipt>,
    /// The number and the files of the version that the result is judged against. `None` if it is judged on its plan.
    pub baseline: Option<(u32, Files)>,
    /// Some version of it was the user's own work.
    pub was_edited: bool,
    /// What was asked of the project before, oldest first.
    pub earlier: Vec<Exchange>,
}

impl Work {
    pub fn existing(&self) -> Option<&Existing> {
        match self {
            Self::New => None,
            Self::Change(existing) | Self::Repair(existing) => Some(existing),
        }
    }

    /// Whether there is a project, and a model of this profile finds its own way around it.
    pub fn is_explored(&self, profile: &Profile) -> bool {
        self.existing().is_some() && profile.explores
    }

    /// Whether it builds, or goes on repairing, what a project's first request asked for.
    pub fn is_first(&self) -> bool {
        match self {
            Self::New => true,
            Self::Change(_) => false,
            Self::Repair(existing) => existing.baseline.is_none() && existing.earlier.len() <= 1,
        }
    }

    pub fn baseline(&self) -> Option<&(u32, Files)> {
        self.existing()?.baseline.as_ref()
    }

    /// The files before this work was first tried, if they are known.
    pub fn original(&self) -> Option<&Files> {
        match self {
            Self::New => None,
            Self::Change(existing) => Some(&existing.files),
            Self::Repair(existing) => existing.baseline.as_ref().map(|(_, files)| files),
        }
    }
}

impl Existing {
    pub fn read(library: &Library, project: &str, version: Option<u32>, step: Step) -> Result<Self> {
        let files = library.files(project, version)?;
        let receipt = Receipt::read(&files)?;
        let is_users = |it: &Version| matches!(it.origin, Origin::Edited | Origin::Pulled | Origin::Imported);
        let load = |number| library.files(project, Some(number)).map(|files| (number, files));
        let baseline = library.baseline_after(project, version, step)?.map(load).transpose()?;
        Ok(Self {
            name: library.project(project)?.summary.name,
            files,
            receipt,
            baseline,
            was_edited: library.versions(project, Page::default())?.iter().any(is_users),
            earlier: Vec::new(),
        })
    }

    /// The plan of the run that made it.
    pub fn plan(&self) -> Option<Analysis> {
        serde_json::from_str(&self.files.decoded(ANALYSIS_PATH)?).ok()
    }
}
