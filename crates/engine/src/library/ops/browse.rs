//! Finding projects and reading them.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::WhichVersion;
use crate::library::{Project, ProjectSummary};
use crate::{Empty, Engine, File, Kind, ProjectPath, Result, Verdict};

/// A larger binary file is described but not sent.
const BINARY_BYTES: usize = 5_000_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
#[serde(default)]
pub struct ListProjects {
    /// Words, or their starts, in the name, description, tags, prompts or file paths. It has no syntax.
    pub query: Option<String>,
    pub kind: Option<Kind>,
    pub language: Option<String>,
    pub framework: Option<String>,
    pub verdict: Option<Verdict>,
    pub tag: Option<String>,
    pub starred: Option<bool>,
    /// List the trash instead.
    pub trashed: Option<bool>,
    pub sort: Option<ProjectOrder>,
    pub offset: Option<u32>,
    /// Every match, if absent.
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProjectOrder {
    /// Those whose name matches first; otherwise as `updated`.
    #[default]
    Best,
    /// Last changed first.
    Updated,
    /// Newest first.
    Created,
    Name,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ProjectPage {
    pub projects: Vec<ProjectSummary>,
    /// More matches follow this page.
    pub more: bool,
}

/// What there is to filter by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct LibraryOverview {
    pub projects: u32,
    pub starred: u32,
    pub trashed: u32,
    pub tags: Vec<Facet>,
    pub languages: Vec<Facet>,
    pub frameworks: Vec<Facet>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Facet {
    pub value: String,
    pub count: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct ReadFile {
    pub id: String,
    pub path: ProjectPath,
    pub version: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct FileContents {
    pub path: ProjectPath,
    pub size: u64,
    pub executable: bool,
    /// Null unless the file is UTF-8 text.
    pub text: Option<String>,
    /// The bytes of any other file, up to 5 MB.
    pub base64: Option<String>,
}

impl Engine {
    pub async fn list_projects(&self, request: ListProjects) -> Result<ProjectPage> {
        self.library(move |library| library.list(&request)).await
    }

    pub async fn library_overview(&self, _: Empty) -> Result<LibraryOverview> {
        self.library(|library| library.overview()).await
    }

    pub async fn get_project(&self, request: WhichVersion) -> Result<Project> {
        self.library(move |library| library.project_at(&request.id, request.version)).await
    }

    pub async fn read_file(&self, request: ReadFile) -> Result<FileContents> {
        let path = request.path.clone();
        let file = self.project_file(request).await?;
        let text = file.text().filter(|text| !text.contains('\0')).map(str::to_owned);
        let is_sent = text.is_none() && file.bytes.len() <= BINARY_BYTES;
        let base64 = is_sent.then(|| BASE64_STANDARD.encode(&file.bytes));
        Ok(FileContents { path, size: file.bytes.len() as u64, executable: file.executable, text, base64 })
    }

    /// One file's bytes, whatever its size.
    pub async fn project_file(&self, request: ReadFile) -> Result<File> {
        let ReadFile { id, version, path } = request;
        self.library(move |library| {
            let file = library.file(&id, version, &path)?;
            match tenon_core::report::is_report(&path) {
                true => Ok(super::export::load(library, &id, version)?.1.remove(&path).unwrap_or(file)),
                false => Ok(file),
            }
        })
        .await
    }
}
