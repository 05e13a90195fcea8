//! Changing a project: its files, its name and tags, and its place in the library.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::WhichProject;
use crate::library::{Project, ProjectSummary, disk};
use crate::{Engine, File, LocalPath, ProjectPath, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct EditFiles {
    pub id: String,
    pub edits: Vec<FileEdit>,
    /// The version that the user was looking at. A file that has changed since is not overwritten.
    pub base_version: Option<u32>,
    pub note: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct FileEdit {
    pub path: ProjectPath,
    /// Null removes the file. It must be given, so that a misspelt field removes nothing.
    #[serde(deserialize_with = "Option::deserialize")]
    #[ts(as = "Option<String>")]
    pub text: Option<String>,
}

/// What is absent stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct UpdateProject {
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    /// Replaces all of its tags.
    pub tags: Option<Vec<String>>,
    pub add_tags: Option<Vec<String>>,
    pub remove_tags: Option<Vec<String>>,
    pub starred: Option<bool>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct DuplicateProject {
    pub id: String,
    pub name: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct EmptyTrash {
    /// Only this project.
    pub id: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct EmptiedTrash {
    pub projects: u64,
    pub bytes_freed: u64,
}

impl Engine {
    /// Saves the edits as one unchecked version, unless they change nothing.
    pub async fn edit_files(&self, request: EditFiles) -> Result<Project> {
        let EditFiles { id, edits, base_version, note } = request;
        let edits = edits.into_iter().map(|edit| (edit.path, edit.text.map(File::new))).collect();
        self.library(move |library| library.edit(&id, edits, base_version, note)).await
    }

    /// The same for one file of any kind. `None` removes it. A new file is private if its `source` is.
    pub async fn edit_file(
        &self,
        id: String,
        path: ProjectPath,
        bytes: Option<Vec<u8>>,
        source: Option<LocalPath>,
    ) -> Result<Project> {
        let source =
            source.and_then(|source| source.as_path().metadata().ok()).filter(|source| source.is_file());
        let private = source.and_then(|source| disk::is_private(&source)) == Some(true);
        let file = bytes.map(|bytes| File { private, ..File::new(bytes) });
        self.library(move |library| library.edit(&id, vec![(path, file)], None, None)).await
    }

    pub async fn update_project(&self, request: UpdateProject) -> Result<ProjectSummary> {
        self.library(move |library| library.update_project(&request)).await
    }

    pub async fn duplicate_project(&self, request: DuplicateProject) -> Result<Project> {
        self.library(move |library| library.duplicate(&request.id, request.name.as_deref())).await
    }

    pub async fn trash_project(&self, request: WhichProject) -> Result<ProjectSummary> {
        self.library(move |library| library.trash(&request.id)).await
    }

    pub async fn untrash_project(&self, request: WhichProject) -> Result<ProjectSummary> {
        self.library(move |library| library.untrash(&request.id)).await
    }

    pub async fn empty_trash(&self, request: EmptyTrash) -> Result<EmptiedTrash> {
        self.library(move |library| library.empty_trash(request.id.as_deref())).await
    }
}
