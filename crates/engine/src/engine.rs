//! The engine's shared state.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::Templates;
use tenon_core::secrets::Secrets;
use tokio::sync::broadcast;
use ts_rs::TS;

use crate::events::Notice;
use crate::threads::Cancels;
use crate::{Caller, Code, File, Files, Result, data_directory, execution, library};

/// A handle on one data directory. Clones share it. Nothing is opened or created until it is needed.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<State>, Caller);

/// The request of an operation that needs no input, or the reply of one that gives none.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
pub struct Empty {}

#[derive(Default)]
pub(crate) struct State {
    home: PathBuf,
    /// Made for the first listener, since its buffer takes longer to set up than many commands do to run.
    notices: OnceLock<broadcast::Sender<Notice>>,
    /// What is kept from the agent that this process serves. A marker must mean the same from one call to the next.
    pub agent_secrets: Mutex<Secrets>,
    pub library: library::State,
    pub execution: execution::State,
    /// By the run's id. A cancel reaches these without waiting for the library.
    pub runs: Cancels,
    /// By the project's id.
    pub verifications: Cancels,
    /// By the model's name.
    pub pulls: Cancels,
}

impl Engine {
    /// The engine on the user's data directory: `TENON_HOME`, or the system's usual place.
    pub fn for_user() -> Result<Self> {
        let moved = std::env::var_os("TENON_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = moved.or_else(|| Some(dirs::data_local_dir()?.join("tenon"))).ok_or_else(|| {
            Code::NoHome.error("This account has no data directory.", "Set TENON_HOME to a folder.")
        })?;
        Ok(Self::at(home))
    }

    pub fn at(home: impl Into<PathBuf>) -> Self {
        let home = home.into();
        Self::of(Arc::new(State { home: std::path::absolute(&home).unwrap_or(home), ..State::default() }))
    }

    /// A handle for the user at this machine.
    pub(crate) fn of(state: Arc<State>) -> Self {
        Self(state, Caller::Local)
    }

    /// The same engine, acting for `caller`.
    pub(crate) fn for_caller(&self, caller: Caller) -> Self {
        Self(self.0.clone(), caller)
    }

    pub(crate) fn caller(&self) -> Caller {
        self.1
    }

    pub fn home(&self) -> &Path {
        &self.0.home
    }

    /// Everything that happens from now on. A receiver that falls behind loses notices and holds nothing up.
    pub fn subscribe(&self) -> broadcast::Receiver<Notice> {
        self.0.notices.get_or_init(|| broadcast::channel(8192).0).subscribe()
    }

    pub(crate) fn notify(&self, notice: Notice) {
        // Sending fails only when nobody listens.
        if let Some(notices) = self.0.notices.get() {
            let _ = notices.send(notice);
        }
    }

    pub(crate) fn notify_download(&self, name: &str, status: &str, done: u64, total: Option<u64>) {
        self.notify(Notice::Download { name: name.into(), status: status.into(), done, total });
    }

    /// The built-in templates under the user's own, which are read afresh each time.
    pub(crate) fn templates(&self) -> Templates {
        let root = self.home().join(data_directory::TEMPLATES);
        // A file that cannot be read is absent, and the catalog names the folder that lacks it.
        let own: Files = data_directory::files(&root, &root)
            .filter_map(|(path, place)| Some((path, File::new(std::fs::read(place).ok()?))))
            .collect();
        Templates::built_in().overlaid(own)
    }
}
