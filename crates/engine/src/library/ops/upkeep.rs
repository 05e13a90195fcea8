//! The library as a whole: checking it, backing it up and restoring it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::events::Notice;
use crate::library::store;
use crate::threads::{blocking, locked};
use crate::{Empty, Engine, LocalPath, Result};

/// A library or a backup that was read whole and found sound.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct LibraryReport {
    pub path: String,
    pub format: u32,
    pub projects: u64,
    pub versions: u64,
    pub bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct RestoredLibrary {
    #[serde(flatten)]
    pub library: LibraryReport,
    /// Where the library that was replaced is kept.
    pub replaced: Option<String>,
}

impl Engine {
    pub async fn check_library(&self, _: Empty) -> Result<LibraryReport> {
        self.library(|library| library.check()).await
    }

    /// Writes every project, run and setting to one new file. Keys are not in the library, so not in it either.
    pub async fn back_up_library(&self, to: LocalPath) -> Result<LibraryReport> {
        self.library(move |library| library.back_up(to.as_path())).await
    }

    /// Replaces the library, even a damaged one, with a backup. What it replaces is kept.
    pub async fn restore_library(&self, from: LocalPath) -> Result<RestoredLibrary> {
        let engine = self.clone();
        let restore = move || {
            // The file may be replaced, so nothing may open it meanwhile or go on using the old one.
            let mut open = locked(&engine.0.library);
            *open = None;
            store::restore(engine.home(), from.as_path())
        };
        let replaced = blocking(restore).await??;
        self.notify(Notice::LibraryChanged);
        let replaced = replaced.map(|path| path.display().to_string());
        Ok(RestoredLibrary { library: self.check_library(Empty {}).await?, replaced })
    }
}
