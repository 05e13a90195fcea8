//! Bringing files into the library: a new project, or edits made in a project's folder.

use std::io::{BufReader, Cursor, Read, Seek};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::Templates;
use tenon_core::changes::Conflict;
use ts_rs::TS;

use crate::library::import::{self, Gathered, LeftOut};
use crate::library::{Library, Project, disk};
use crate::{Code, Engine, LocalPath, Result};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct ImportZip {
    /// The archive's file name.
    pub name: String,
    pub base64: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Imported {
    #[serde(flatten)]
    pub project: Project,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct PullProject {
    pub id: String,
    /// The id of one of the project's folders; the last used, if absent.
    pub folder: Option<u32>,
}

/// A project after a merge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(rename = "UpdatedProject")]
pub struct Updated {
    #[serde(flatten)]
    pub project: Project,
    /// A version was added.
    pub changed: bool,
    pub conflicts: Vec<Conflict>,
    pub left_out: Vec<LeftOut>,
}

impl Updated {
    pub(in crate::library) fn new(mut project: Project, changed: bool, conflicts: Vec<Conflict>) -> Self {
        project.withhold_verdict(&conflicts, &[]);
        Self { project, changed, conflicts, left_out: Vec::new() }
    }
}

impl Engine {
    pub async fn import_zip(&self, request: ImportZip) -> Result<Imported> {
        let engine = self.clone();
        self.library(move |library| {
            let bytes = BASE64_STANDARD.decode(&request.base64).map_err(|cause| {
                Code::BadRequest
                    .error(format!("The archive is not valid base64: {cause}"), "Encode it again.")
            })?;
            from_zip(library, &engine.templates(), Path::new(&request.name), Cursor::new(bytes), None)
        })
        .await
    }

    /// Imports a folder or a ZIP. `name` overrides the one that it would be given.
    pub async fn import_path(&self, from: LocalPath, name: Option<String>) -> Result<Imported> {
        let engine = self.clone();
        self.library(move |library| {
            let (path, name, templates) = (from.as_path(), name.as_deref(), engine.templates());
            let fail = |cause| import::unreadable(path, &cause);
            if path.metadata().map_err(fail)?.is_file() {
                let file = BufReader::new(std::fs::File::open(path).map_err(fail)?);
                return from_zip(library, &templates, path, file, name);
            }
            let (root, gathered) = (disk::resolve(path)?, import::read_with_links(&from)?);
            let title = root.file_name().unwrap_or_default().to_string_lossy();
            let source = Source { gathered, title: &title, from: &root, is_folder: true };
            store(library, &templates, source, name)
        })
        .await
    }

    /// Saves the edits made in one of the project's folders as a version.
    pub async fn pull_project(&self, request: PullProject) -> Result<Updated> {
        let folder = self.project_folder(request.id.clone(), request.folder).await?;
        self.pull_folder(request.id, folder).await
    }

    pub async fn pull_folder(&self, id: String, folder: LocalPath) -> Result<Updated> {
        self.library(move |library| {
            library.pull_from(&library.project(&id)?.id, &disk::resolve(folder.as_path())?)
        })
        .await
    }
}

struct Source<'a> {
    gathered: Gathered,
    title: &'a str,
    from: &'a Path,
    is_folder: bool,
}

fn from_zip(
    library: &Library,
    templates: &Templates,
    from: &Path,
    zip: impl Read + Seek,
    name: Option<&str>,
) -> Result<Imported> {
    let (gathered, wrapper) = import::read_zip(&from.to_string_lossy(), zip)?;
    let title = wrapper.unwrap_or_else(|| from.file_stem().unwrap_or_default().to_string_lossy().into());
    store(library, templates, Source { gathered, title: &title, from, is_folder: false }, name)
}

fn store(library: &Library, templates: &Templates, source: Source, name: Option<&str>) -> Result<Imported> {
    let Source { gathered: Gathered { files, left_out, .. }, title, from, is_folder } = source;
    if files.is_empty() {
        let others = if left_out.is_empty() { "" } else { " other than ignored ones" };
        let message = format!("{} holds no files{others}.", from.display());
        return Err(Code::NothingToImport.error(message, "Choose the folder or ZIP that holds the project."));
    }
    let (about, mut first) = import::describe(title, files, templates);
    first.note = format!("Imported from {}", from.display());
    let project = library.create_project(&about, name, &first, is_folder.then_some(from))?;
    Ok(Imported { project, left_out })
}
