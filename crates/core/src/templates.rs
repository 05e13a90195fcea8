//! The template folders: those built in, under any that the user added.

use bytes::Bytes;

use crate::{File, Files, ProjectPath};

static BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/templates.rs"));

/// Everything under `templates/`, by path: `frameworks/langgraph/manifest.toml`, `prompts/tester.md`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Templates(Files);

impl Templates {
    pub fn built_in() -> Self {
        let file = |&(path, bytes): &(&str, &'static [u8])| {
            let path = ProjectPath::new(path).expect("the build lists relative paths");
            (path, File::new(Bytes::from_static(bytes)))
        };
        Self(BUILT_IN.iter().map(file).collect())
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
        let mut names: Vec<&str> = (self.0.keys())
            .filter_map(|path| Some(path.as_str().strip_prefix(group)?.strip_prefix('/')?.split_once('/')?.0))
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// The templates that a run stored when it began.
impl From<Files> for Templates {
    fn from(files: Files) -> Self {
        Self(files)
    }
}
