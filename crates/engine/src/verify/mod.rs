//! Gathers the evidence for a verdict. What the evidence amounts to is decided in `tenon_core::verdict`.

mod baseline;
mod components;
mod crossing;
mod entry_point;
mod evidence;
mod examples;
mod measuring;
mod mutation;
mod parts;
mod results;
mod stubs;
mod tooling;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use tenon_core::examples::ExampleStatus;
use tenon_core::language::Languages;
pub use tenon_core::language::ProjectSettings;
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
pub(crate) use components::parts_of;
pub(crate) use parts::judge;

/// How to judge, and whom to tell.
#[derive(Clone, Copy)]
pub(crate) struct CheckOptions<'a> {
    /// Try no mutants.
    pub quick: bool,
    /// The version before a change, which makes the basis `change`.
    pub baseline: Option<&'a Files>,
    /// What lay around the baseline, if that is a commit. The change is then judged with no receipt.
    pub base_surroundings: Option<&'a Surroundings>,
    /// The earlier tests that the user has let go.
    pub accept: &'a [String],
    pub surroundings: &'a Surroundings,
    pub progress: Progress<'a>,
    pub cancel: &'a CancellationToken,
}

impl<'a> CheckOptions<'a> {
    /// For a whole check, with no baseline.
    pub fn new(
        surroundings: &'a Surroundings,
        progress: Progress<'a>,
        cancel: &'a CancellationToken,
    ) -> Self {
        Self {
            quick: false,
            baseline: None,
            base_surroundings: None,
            accept: &[],
            surroundings,
            progress,
            cancel,
        }
    }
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
    /// Earlier tests, or their files, that a change may remove, skip or alter.
    pub accept: Option<Vec<String>>,
}

/// What only a folder can be judged with.
#[derive(Debug, Clone, Default)]
pub struct FolderOptions {
    /// A git reference. What differs from the merge base with it is judged as a change.
    pub base: Option<String>,
    /// These take the place of the folder's own settings.
    pub settings: ProjectSettings,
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
        let (project, stored, version, files, base, secrets) = self
            .library(move |library| {
                let library::Project { summary: project, assessment: stored, .. } = library.project(&id)?;
                let Some(version) = project.version else {
                    let message = format!("{} has no finished version to verify.", project.name);
                    let hint = format!("Finish it with: tenon resume {}", project.id);
                    return Err(Code::NoVersion.error(message, hint).with_action(ErrorAction::Resume));
                };
                let base = library.newest_baseline(&project.id)?;
                let files = library.files(&project.id, Some(version))?;
                let mut secrets = Secrets::of(&files);
                library.learn_env_files(&mut secrets, &project.id, &files)?;
                Ok((project, stored, version, files, base, secrets))
            })
            .await?;
        let (surroundings, mut accept) =
            (Surroundings::of_project(&project.id), options.accept.unwrap_or_default());
        if base.is_none() && !accept.is_empty() {
            return Err(nothing_to_accept());
        }
        accept.extend(stored.changed_tests.into_iter().filter(|test| test.accepted).map(|test| test.name));
        let how = CheckOptions {
            quick: options.quick == Some(true),
            baseline: base.as_ref(),
            accept: &accept,
            ..CheckOptions::new(&surroundings, progress, cancel)
        };
        let assessed = self.assess(&files, &[], options.sandbox, &how).await;
        let assessment = assessed.map_err(|error| stopped(error, "The stored verdict is as it was."))?;
        let assessment = finished(&assessment, &files, secrets)?;
        let (id, stored) = (project.id.clone(), assessment.clone());
        self.library(move |library| library.set_assessment(&id, version, &stored)).await?;
        Ok(Verification { id: Some(project.id), name: project.name, version: Some(version), assessment })
    }

    /// Judges any folder or a change to it, with no model. Nothing in the folder changes, and no verdict is stored.
    pub async fn verify_folder(
        &self,
        folder: &LocalPath,
        options: VerifyOptions,
        FolderOptions { base, settings }: FolderOptions,
        progress: Progress<'_>,
        cancel: &CancellationToken,
    ) -> Result<Verification> {
        let (path, accept) = (folder.clone(), options.accept.unwrap_or_default());
        if base.is_none() && !accept.is_empty() {
            return Err(nothing_to_accept());
        }
        if let Some(language) = &settings.language {
            Languages::load(&self.templates()).get(language)?;
        }
        let (checkout, hash, base) = blocking(move || -> Result<_> {
            let mut checkout = Checkout::read(&path)?;
            let hash = tenon_core::report::files_hash(&checkout.files);
            let mut base = base.map(|base| checkout.base(&base)).transpose()?;
            for files in base.iter_mut().map(|(files, _)| files).chain([&mut checkout.files]) {
                settings.apply(files)?;
            }
            Ok((checkout, hash, base))
        })
        .await??;
        let how = CheckOptions {
            quick: options.quick == Some(true),
            baseline: base.as_ref().map(|(files, _)| files),
            base_surroundings: base.as_ref().map(|(_, surroundings)| surroundings),
            accept: &accept,
            ..CheckOptions::new(&checkout.surroundings, progress, cancel)
        };
        let assessment = self.assess_checkout(folder, &checkout, options.sandbox, &how).await?;
        let path = std::fs::canonicalize(folder.as_path()).unwrap_or_default();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Verification {
            id: None,
            name,
            version: None,
            assessment: Assessment { files_hash: Some(hash), ..assessment },
        })
    }

    /// `gathered` is what was read from `folder`.
    pub(crate) async fn assess_checkout(
        &self,
        folder: &LocalPath,
        gathered: &Checkout,
        sandbox: Option<SandboxChoice>,
        how: &CheckOptions<'_>,
    ) -> Result<Assessment> {
        // What is left out on purpose is no part of a change, and what cannot be read is worth knowing of.
        let is_shown = |left: &&library::LeftOut| {
            !left.is_on_purpose()
                || tenon_core::syntax::is_source(&left.path) && how.base_surroundings.is_none()
        };
        let left_out: Vec<_> = gathered.left_out.iter().filter(is_shown).collect();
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
        for files in how.baseline.into_iter().chain([&gathered.surroundings.files]) {
            secrets.learn_files(files);
        }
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

fn nothing_to_accept() -> Error {
    let message = "Tests can be accepted only when a change is judged.";
    Code::ConflictingOptions.error(message, "Give a base as well, or accept none.")
}

/// A cancelled check has nothing to resume.
fn stopped(error: Error, hint: &str) -> Error {
    if error.kind == ErrorKind::Stopped { Error { hint: hint.into(), action: None, ..error } } else { error }
}
