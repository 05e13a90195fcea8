//! Tenon's one API. The window and the command line are thin adapters over [`Engine`].
//!
//! Each operation is a method that takes one request and returns one reply. [`api`] lists them, so
//! that an adapter can call any of them by name with JSON.

mod agent_secrets;
mod agents;
pub mod api;
mod attachments;
mod caller;
mod data_directory;
mod debug_log;
mod engine;
pub mod events;
pub mod execution;
mod journal;
pub mod library;
mod local;
pub mod models;
pub mod planning;
pub mod runs;
mod threads;
pub mod verify;

pub use caller::Caller;
pub use engine::{Empty, Engine};
pub use local::{Destination, LocalPath};
pub use tenon_core::text::without_bom;
pub use tenon_core::verdict::{Assessment, Basis, Verdict};
pub use tenon_core::{
    Code, Error, ErrorAction, ErrorKind, File, Files, Finding, Kind, ProjectPath, Result, Severity,
};
pub use tokio_util::sync::CancellationToken;
