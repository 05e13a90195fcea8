//! The user's own amendment to a locked test.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::verdict::{Author, Receipt};
use ts_rs::TS;

use crate::library::{Library, NewVersion, Origin, Project};
use crate::{Code, Engine, ProjectPath, Result};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct AmendTest {
    pub project: String,
    /// A locked test file.
    pub path: ProjectPath,
    /// The whole file, as amended.
    pub text: String,
    /// Kept in the receipt, and shown beside the verdict.
    pub reason: String,
}

impl Engine {
    /// Makes a new, unchecked version whose receipt records the amendment.
    pub async fn amend_test(&self, request: AmendTest) -> Result<Project> {
        let AmendTest { project, path, text, reason } = request;
        if reason.trim().is_empty() {
            return Err(Code::NoReason
                .error("An amendment needs a reason.", "Say in a sentence why the test was wrong."));
        }
        let amend = move |library: &Library| {
            let mut files = library.files(&project, None)?;
            let receipt = Receipt::read(&files)?.filter(|receipt| receipt.is_locked(path.as_str()));
            let hint = "Edit it as any other file. The locked ones are listed in .tenon/receipt.json.";
            let mut receipt = receipt
                .ok_or_else(|| Code::NotLocked.error(format!("{path} is not a locked test."), hint))?;
            let note = format!("Amended {path}: {}", reason.trim());
            receipt.amend(&mut files, path, text.as_bytes(), Author::User, reason.trim());
            library.add_version(&project, NewVersion { note, ..NewVersion::new(Origin::Edited, files) })?;
            library.project(&project)
        };
        self.library(amend).await
    }
}
