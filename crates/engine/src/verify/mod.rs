//! Gathers the evidence for a verdict. What the evidence amounts to is decided in `tenon_core::verdict`.

mod entry_point;
mod evidence;
mod examples;
mod mutation;
mod parts;
mod tooling;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use tenon_core::examples::ExampleStatus;
use tenon_core::paths::PathClass;
use tenon_core::secrets::Secrets;
pub use tenon_core::verdict::*;
use ts_rs::TS;

use crate::execution::SandboxChoice;
use crate::library::{self, Checkout, Surroundings};
use crate::threads::blocking;
use crate::{
    CancellationToken, Code, Empty, Engine, Error, ErrorAction, ErrorKind, Files, Finding, LocalPath, Result,
};
pub(crate) use parts::judge;

/// How to judge, and whom to tell.
pub(crate) struct CheckOptions<'a> {
    /// Try no mutants.
    pub quick: bool,
    /// The version that a refinement of an imported project started from, which makes the basis `change`.
    pub baseline: Option<&'a Files>,
    pub surroundings: &'a Surroundings,
    pub progress: Progress<'a>,
    pub cancel: &'a CancellationToken,
}

/// Takes a line about each step as it begins.
pub type Progress<'a> = &'a (dyn Fn(&str) + Send + Sync);

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct VerifyOptions {
    /// By default, the one in the settings.
    pub sandbox: Option<SandboxChoice>,
    /// Try no mutants, which leaves a code project `unproven` at best.
    pub quick: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct Verify {
    /// The project's id, the start of it, or its name.
    pub id: String,
    #[serde(flatten)]
    pub options: VerifyOptions,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct CancelVerify {
    pub id: String,
}

/// A verdict that was computed afresh.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct Verification {
    /// Null for a folder.
    pub id: Option<String>,
    pub name: String,
    /// The version that the verdict was stored on; null for a folder.
    pub version: Option<u32>,
    #[serde(flatten)]
    pub assessment: Assessment,
}

impl Engine {
    /// Judges a project's newest version, with no model, and stores the verdict on it.
    pub async fn verify(&self, request: Verify) -> Result<Verification> {
        let id = self.library(move |library| Ok(library.project(&request.id)?.id.clone())).await?;
        let cancel = self.0.verifications.token(&id);
        self.verify_project(&id, request.options, &|_| {}, &cancel).await
    }

    /// Stops this process's `verify` of a project. Its stored verdict stays as it was.
    pub async fn cancel_verify(&self, request: CancelVerify) -> Result<Empty> {
        let id = self.library(move |library| Ok(library.project(&request.id)?.id.clone())).await?;
        self.0.verifications.cancel(&id);
        Ok(Empty {})
    }

    /// [`Engine::verify`], for a caller that shows progress.
    pub async fn verify_project(
        &self,
        id: &str,
        options: VerifyOptions,
        progress: Progress<'_>,
        cancel: &CancellationToken,
    ) -> Result<Verification> {
        let id = id.to_owned();
        let (project, version, files, base, secrets) = self
            .library(move |library| {
                let project = library.project(&id)?.summary;
                let Some(version) = project.version else {
                    let message = format!("{} has no finished version to verify.", project.name);
                    let hint = format!("Finish it with: tenon resume {}", project.id);
                    return Err(Code::NoVersion.error(message, hint).with_action(ErrorAction::Resume));
                };
                let base = library.newest_baseline(&project.id)?;
                let files = library.files(&project.id, Some(version))?;
                let mut secrets = Secrets::of(&files);
                library.learn_env_files(&mut secrets, &project.id, &files)?;
                Ok((project, version, files, base, secrets))
            })
            .await?;
        let how = CheckOptions {
            quick: options.quick == Some(true),
            baseline: base.as_ref(),
            surroundings: &Surroundings::of_project(&project.id),
            progress,
            cancel,
        };
        let assessed = self.assess(&files, &[], options.sandbox, &how).await;
        let assessment = assessed.map_err(|error| stopped(error, "The stored verdict is as it was."))?;
        let assessment = finished(&assessment, &files, secrets)?;
        let (id, stored) = (project.id.clone(), assessment.clone());
        self.library(move |library| library.set_assessment(&id, version, &stored)).await?;
        Ok(Verification { id: Some(project.id), name: project.name, version: Some(version), assessment })
    }

    /// Judges any folder, with no model. Nothing in the folder changes, and nothing is stored.
    pub async fn verify_folder(
        &self,
        folder: &LocalPath,
        options: VerifyOptions,
        progress: Progress<'_>,
        cancel: &CancellationToken,
    ) -> Result<Verification> {
        let how = CheckOptions {
            quick: options.quick.unwrap_or_default(),
            baseline: None,
            surroundings: &Surroundings::default(),
            progress,
            cancel,
        };
        let assessment = self.assess_folder(folder, options.sandbox, &how).await?;
        let path = std::fs::canonicalize(folder.as_path()).unwrap_or_default();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Verification { id: None, name, version: None, assessment })
    }

    pub(crate) async fn assess_folder(
        &self,
        folder: &LocalPath,
        sandbox: Option<SandboxChoice>,
        how: &CheckOptions<'_>,
    ) -> Result<Assessment> {
        let path = folder.clone();
        let gathered = blocking(move || Checkout::read(&path)).await??;
        let how = &CheckOptions { surroundings: &gathered.surroundings, ..*how };
        let left_out: Vec<_> =
            gathered.left_out.iter().filter(|left| tenon_core::syntax::is_source(&left.path)).collect();
        let is_unread = |left: &&&library::LeftOut| {
            !left.is_on_purpose() && PathClass::of(&left.path) == PathClass::Source
        };
        let unread: Vec<_> = left_out.iter().filter(is_unread).map(|left| left.path.as_str()).collect();
        let assessed = self.assess(&gathered.files, &unread, sandbox, how).await;
        let mut assessment = assessed.map_err(|error| stopped(error, "The folder is as it was."))?;
        assessment.findings.extend(left_out.iter().map(|left| {
            Finding::warning("files", format!("Not judged: {}", left.reason)).in_file(&left.path)
        }));
        let mut secrets = Secrets::of(&gathered.files);
        library::learn_env_files(&mut secrets, folder.as_path(), &gathered.files);
        finished(&assessment, &gathered.files, secrets)
    }
}

/// Binds the assessment to `files`, and takes out the secrets that test output and surviving mutants may quote.
fn finished(assessment: &Assessment, files: &Files, mut secrets: Secrets) -> Result<Assessment> {
    secrets.learn_data(&serde_json::json!(assessment));
    let files_hash = Some(tenon_core::report::files_hash(files));
    Ok(Assessment { files_hash, ..secrets.redact_data(assessment)? })
}

/// A cancelled check has nothing to resume.
fn stopped(error: Error, hint: &str) -> Error {
    if error.kind == ErrorKind::Stopped { Error { hint: hint.into(), action: None, ..error } } else { error }
}
