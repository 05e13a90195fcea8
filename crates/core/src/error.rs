//! The one error type: a code for programs, a cause and a next step for people.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Code, Finding};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose move it is. Adapters turn this into an exit status or an HTTP status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request, or a file that it names, is wrong.
    Input,
    /// No such project, version, run or file.
    NotFound,
    /// The provider, the keyring or a sandbox cannot be used.
    Unavailable,
    /// The library or a folder cannot be read or written.
    Storage,
    /// Cancelled, or out of budget.
    Stopped,
    /// A fault in Tenon.
    Internal,
}

/// What a hint asks for, where it says so with a command or a flag. The window has its own words for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorAction {
    AddKey,
    AddModel,
    AllowDisplay,
    AllowMoreTime,
    ChangeRequest,
    ChooseBackup,
    ChooseConnection,
    ChooseFile,
    ChooseFolder,
    ChooseKind,
    ChooseModel,
    ChooseModelOrAgents,
    ChooseProject,
    ChooseSandbox,
    ChooseVersion,
    ClearProgramData,
    ConfirmAddress,
    CorrectPlan,
    DownloadModel,
    EmptyTrash,
    EnterKeySeparately,
    ExportZip,
    FreeSpace,
    NameLanguage,
    RaiseBudget,
    RaiseContext,
    Refine,
    RefineOrVerify,
    ReplaceKey,
    RestoreBackup,
    RestoreFromTrash,
    RestoreOrRefine,
    Resume,
    ResumeWithOtherModel,
    SaveKeyAgain,
    SeeDoctor,
    SetAddress,
    SetProject,
    TurnOffTools,
    UseVisionModel,
    WaitOrCancel,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(rename = "TenonError")]
pub struct Error {
    pub kind: ErrorKind,
    pub code: Code,
    /// What happened, as a sentence.
    pub message: String,
    /// What to do next, as a sentence for the command line.
    pub hint: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub action: Option<ErrorAction>,
    /// The separate faults, where there are several or they have a place.
    #[serde(default)]
    pub findings: Vec<Finding>,
}

impl Error {
    pub fn cancelled() -> Self {
        Code::Cancelled.error("Cancelled.", "Finished work is kept; resume to go on.")
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        let hint = "This is a fault in Tenon. Please report it, with the output of `tenon bug-report`.";
        Code::Internal.error(cause.to_string(), hint)
    }

    #[must_use]
    pub fn with_action(self, action: impl Into<Option<ErrorAction>>) -> Self {
        Self { action: action.into(), ..self }
    }

    #[must_use]
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    #[must_use]
    pub fn with_findings(mut self, findings: Vec<Finding>) -> Self {
        self.findings = findings;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.findings.iter().try_for_each(|finding| write!(f, "\n  {finding}"))
    }
}

impl std::error::Error for Error {}
