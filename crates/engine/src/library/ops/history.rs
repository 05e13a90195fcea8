//! A project's versions: listing, comparing and restoring them, and making one with newer templates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_core::catalog::Catalog;
use tenon_core::changes::{self, FileChange, Patch};
use tenon_core::secrets::Secrets;
use tenon_core::spec::Spec;
use tenon_core::verdict::RenderRecord;
use tenon_core::{render, validate};
use ts_rs::TS;

use super::{Updated, WhichProject};
use crate::library::{Library, NewVersion, Origin, Page, Plan, Project, Version, disk};
use crate::{Code, Engine, ErrorAction, Files, LocalPath, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct ListVersions {
    pub id: String,
    pub offset: Option<u32>,
    /// Every version, if absent.
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct CompareVersions {
    pub id: String,
    /// The parent of `to`, if absent.
    pub from: Option<u32>,
    /// The newest, if absent.
    pub to: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Comparison {
    /// Null for a first version, which is compared with nothing.
    pub from: Option<u32>,
    pub to: u32,
    pub changes: Vec<FileChange>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct RestoreVersion {
    pub id: String,
    pub version: u32,
}

impl Engine {
    /// Newest first.
    pub async fn list_versions(&self, request: ListVersions) -> Result<Vec<Version>> {
        let ListVersions { id, offset, limit } = request;
        self.library(move |library| library.versions(&id, Page { offset, limit })).await
    }

    pub async fn compare_versions(&self, request: CompareVersions) -> Result<Comparison> {
        self.library(move |library| {
            let (from, to, [before, after]) = both_sides(library, &request)?;
            Ok(Comparison { from, to, changes: changes::compare(&before, &after) })
        })
        .await
    }

    /// The change as a diff that `git apply` takes.
    pub async fn version_patch(&self, request: CompareVersions) -> Result<String> {
        Ok(self.patch(request).await?.text)
    }

    /// The same, with what it withholds.
    pub async fn patch(&self, request: CompareVersions) -> Result<Patch> {
        self.library(move |library| {
            let (.., [old, new]) = both_sides(library, &request)?;
            patch_of(library, &request.id, &old, &new)
        })
        .await
    }

    pub async fn export_patch(&self, request: CompareVersions, to: LocalPath) -> Result<Patch> {
        self.library(move |library| {
            let (.., [old, new]) = both_sides(library, &request)?;
            let patch = patch_of(library, &request.id, &old, &new)?;
            let private = changes::differences(&old, &new)
                .any(|(_, old, new)| old.into_iter().chain(new).any(|file| file.private));
            let bytes = patch.text.as_bytes();
            // A full or read-only library must not keep the user from their patch.
            let _ = library.remember_patch(bytes);
            let is_ours = |found: &[u8]| found == bytes || library.wrote_patch(found).unwrap_or(false);
            disk::Kind::patch(&is_ours).write(&disk::resolve(to.as_path())?, bytes, private)?;
            Ok(patch)
        })
        .await
    }

    /// Adds a version with the files and the verdict of an earlier one.
    pub async fn restore_version(&self, request: RestoreVersion) -> Result<Project> {
        self.library(move |library| library.restore_version(&request.id, request.version)).await
    }

    /// Renders an agent project's spec with today's templates, and merges the result with the user's edits.
    pub async fn rerender_project(&self, request: WhichProject) -> Result<Updated> {
        let engine = self.clone();
        self.library(move |library| {
            let catalog = Catalog::load(&engine.templates());
            let assess = |files: &Files| validate::project(files, &catalog);
            library.rerender(&request.id, |files| render_again(files, &catalog), assess)
        })
        .await
    }
}

/// The spec that `files` would be rendered again from.
pub(crate) fn spec_to_render(files: &Files, catalog: &Catalog) -> Result<Spec> {
    let no_spec = || {
        let message =
            format!("Only an agent project, with its {}, can be rendered again.", render::SPEC_FILE);
        let hint = "Restore a version that has that file, or change a code project with `tenon refine`.";
        Code::NoSpec.error(message, hint).with_action(ErrorAction::RestoreOrRefine)
    };
    Ok(validate::spec_of(files, catalog).ok_or_else(no_spec)??.spec)
}

fn render_again(files: &Files, catalog: &Catalog) -> Result<NewVersion> {
    let spec = spec_to_render(files, catalog)?;
    Ok(NewVersion {
        note: "Rendered again from its spec".into(),
        plan: Some(json!(Plan::of(&spec))),
        template_hash: Some(catalog.templates().files().hash()),
        ..NewVersion::new(Origin::Rerendered, RenderRecord::render(&spec, catalog, files)?)
    })
}

fn patch_of(library: &Library, id: &str, old: &Files, new: &Files) -> Result<Patch> {
    let mut secrets = Secrets::default();
    library.learn_env_files(&mut secrets, id, new)?;
    Ok(changes::patch(old, new, secrets))
}

fn both_sides(library: &Library, request: &CompareVersions) -> Result<(Option<u32>, u32, [Files; 2])> {
    let versions = library.versions(&request.id, Page::default())?;
    let to = request.to.or(versions.first().map(|newest| newest.number)).ok_or_else(|| {
        Code::NoVersion
            .error("The project has no version to compare.", "Go on with `tenon resume ID`.")
            .with_action(ErrorAction::Resume)
    })?;
    let from = request.from.or_else(|| versions.iter().find(|version| version.number == to)?.parent);
    let before = from.map(|from| library.outgoing_files(&request.id, Some(from))).transpose()?;
    Ok((from, to, [before.unwrap_or_default(), library.outgoing_files(&request.id, Some(to))?]))
}
