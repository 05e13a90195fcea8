//! The errors' codes. Libraries store them and programs match on them, so none is renamed or removed.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorKind};

macro_rules! codes {
    ($($kind:ident: $($code:ident),+;)+) => {
        /// A stable name for what went wrong.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
        #[serde(rename_all = "snake_case")]
        #[schemars(rename = "ErrorCode")]
        #[ts(rename = "ErrorCode")]
        pub enum Code {
            $($($code,)+)+
            // A stored code that this release does not know is read as this one.
            #[serde(other)]
            Internal,
        }

        impl Code {
            fn usual_kind(self) -> ErrorKind {
                match self {
                    $($(Self::$code)|+ => ErrorKind::$kind,)+
                    Self::Internal => ErrorKind::Internal,
                }
            }
        }
    };
}

codes! {
    Input:
        AddressChanged, AmbiguousProject, BadAnswer, BadBackup, BadBase, BadBatch, BadBudget, BadDestination, BadFolder,
        BadGlob, BadLibrary, BadLimit, BadName, BadPath, BadPrices, BadProjectSettings, BadReceipt,
        BadRequest, BadRoot, BadSetting, BadTag, BadUrl, BadUserSettings, BadVariable, BadZip,
        BrokenLanguage, BrokenTemplate, ConflictingOptions, DamagedFile, EmptyKey, EmptyModel, EmptyPrompt,
        EncryptedPdf, EntryEscapes, FileChanged, FileExists, FolderNotEmpty, ForeignHost, ForeignOrigin,
        HalfDeleted, InstallFailed, InvalidPlan, InvalidSpec, KeyInArguments, LinkEscapes, LocalOnly,
        NeedsDesktop, NeedsDisplay, NeedsModel, NewerReceipt, NoAnalysis, NoAnswer, NoFiles, NoGit,
        NoMcpClient, NoReason, NoRoots, NoServer, NoSingleFile, NoSpec, NoUrl, NoVersion, NoVision,
        NotAFolder, NotAWebLink, NotLocked, NotText, NotWaiting, NothingToImport, NothingToResume,
        NothingToRun, OutsideRoots, OverLimit, PdfWithoutText, PortInUse, PortUnusable, RunActive,
        SeveralParts, StaleEdit, TooManyRuns, Unauthorized, UnknownConnection, UnknownFolder,
        UnknownFramework, UnknownLanguage, UnknownPrice, UnknownSetting, UnknownTool, UnportableNames,
        UnreadableFile, UnreadableKey, UnsetVariable, Unsupported, WrongMethod, WrongPlan;
    NotFound:
        NoExport, NoFile, NoFolder, NoProject, NoQuestion, NoRun, NotInTrash, ProgramEnded, ProjectInTrash,
        UnknownOperation, UnknownRoute;
    Unavailable:
        BadKey, ContextOverflow, DockerLost, Forbidden, KeyForOtherHost, NoCredit, NoEditor, NoImage, NoKey,
        NoKeyring, NoModel, NoModelFits, NoModels, NoRelay, NoSandbox, NoToolchain, NoTools, NotOpened,
        NotRunning, ProviderFailing, RateLimited, Refused, Rejected, SandboxUnusable, TimedOut, Truncated,
        UnknownModel, Unreachable, UnusableReply;
    Storage:
        DiskFull, ExportCutOff, LibraryBusy, LibraryDamaged, LibraryIo, LibraryReplaced, LibraryTooNew,
        LibraryUnwritable, NoHome, ProgramData, ReadOnly, SandboxFolder, WriteFailed;
    Stopped:
        Cancelled, Conflicts, OutOfBudget, UnusablePlan;
}

impl Code {
    /// An error of the kind that this code is listed under. [`Error::with_kind`] gives it another.
    pub fn error(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        let (message, hint) = (message.into(), hint.into());
        Error { kind: self.usual_kind(), code: self, message, hint, action: None, findings: Vec::new() }
    }
}

/// As in JSON: `empty_prompt`.
impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
