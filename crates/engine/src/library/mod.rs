//! The library: projects, their versions and runs, in SQLite, and the ways in and out of it.
//!
//! `store` is the database, `disk` writes to the user's folders, `import` reads from them, `export` merges with them,
//! and `ops` holds the operations.

mod conflicts;
mod disk;
mod env_files;
mod export;
mod git;
mod import;
mod ops;
mod store;
mod types;

use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::events::Notice;
use crate::threads::{blocking, locked};
use crate::{Engine, Result};

pub use self::conflicts::conflict_error;
pub(crate) use self::conflicts::unresolved;
pub(crate) use self::disk::{change_folder, resolve, write_folder, write_zip};
pub(crate) use self::env_files::learn_env_files;
pub(crate) use self::export::NOT_COVERED;
pub use self::import::LeftOut;
pub(crate) use self::import::{Checkout, Surroundings, read_folder};
pub(crate) use self::store::{About, Library, NewVersion, Page, RunClaim, RunTarget, RunUpdate, Step};
pub use self::{ops::*, types::*};
pub use tenon_core::changes::{Change, Conflict, FileChange};
pub use tenon_core::{limits::PROJECT_BYTES, text::count};

/// The library, once it is open.
pub(crate) type State = Mutex<Option<Arc<Library>>>;

impl Engine {
    /// The library, which is created if need be. From then on, its changes arrive as [`Notice::LibraryChanged`].
    pub(crate) fn open_library(&self) -> Result<Arc<Library>> {
        let mut open = locked(&self.0.library);
        if let Some(library) = open.as_ref().filter(|library| !library.was_replaced()) {
            return Ok(library.clone());
        }
        let state = Arc::downgrade(&self.0);
        let library = Library::open(self.home(), move || {
            state.upgrade().into_iter().for_each(|state| Engine::of(state).notify(Notice::LibraryChanged));
        })?;
        // One that can only be read is opened afresh each time, in case space has been freed.
        *open = Some(library.clone()).filter(|library| !library.is_read_only());
        Ok(library)
    }

    /// Works on the library, on a thread that may block.
    pub(crate) async fn library<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Library) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = self.clone();
        blocking(move || work(&*engine.open_library()?)).await?
    }

    /// A setting, without creating a library to find that it has none.
    pub(crate) fn stored_setting(&self, key: &str) -> Result<Option<Value>> {
        if store::path_in(self.home()).exists() { self.open_library()?.setting(key) } else { Ok(None) }
    }
}

#[cfg(test)]
mod tests;
