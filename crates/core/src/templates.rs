//! The template folders: those built in, under any that the user added.

use std::borrow::Cow;

use bytes::Bytes;
use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{File, Files, ProjectPath};

#[derive(rust_embed::Embed)]
#[folder = "../../templates"]
// What editors and tools leave behind must not change the templates' hash.
#[exclude = "**/{__pycache__,.ruff_cache,.mypy_cache}/**"]
#[exclude = "**/.DS_Store"]
struct BuiltIn;

/// A folder under `templates/` that cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct BrokenFolder {
    /// Its path under `templates/`, such as `tools/weather`.
    pub folder: String,
    pub reason: String,
}

/// Everything under `templates/`, by path: `frameworks/langgraph/manifest.toml`, `prompts/tester.md`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Templates(Files);

impl Templates {
    pub fn built_in() -> Self {
        let file = |path: Cow<str>| {
            let bytes = match BuiltIn::get(&path).expect("a listed file").data {
                Cow::Borrowed(bytes) => Bytes::from_static(bytes),
                Cow::Owned(bytes) => bytes.into(),
            };
            (ProjectPath::new(path).expect("the build lists relative paths"), File::new(bytes))
        };
        Self(BuiltIn::iter().map(file).collect())
    }

    /// Lays the user's files over these, file by file.
    #[must_use]
    pub fn overlaid(mut self, user: Files) -> Self {
        self.0.extend(user);
        self
    }

    pub fn files(&self) -> &Files {
        &self.0
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.0.text(path)
    }

    /// The names of the folders directly inside `group`, such as `frameworks`, in order.
    pub fn folders(&self, group: &str) -> Vec<&str> {
        let inside = self.0.keys().filter_map(|path| path.as_str().strip_prefix(group)?.strip_prefix('/'));
        inside.filter_map(|rest| Some(rest.split_once('/')?.0)).sorted().dedup().collect()
    }
}

/// The templates that a run stored when it began.
impl From<Files> for Templates {
    fn from(files: Files) -> Self {
        Self(files)
    }
}
