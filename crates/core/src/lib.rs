//! Everything in Tenon that is a pure function of its input: no files, clock, network or processes.

pub mod agreement;
pub mod analysis;
pub mod archive;
pub mod baseline;
pub mod catalog;
pub mod changes;
mod code;
pub mod edits;
mod effort;
mod error;
pub mod examples;
mod files;
mod finding;
pub mod language;
pub mod limits;
pub mod links;
pub mod paths;
pub mod planner;
pub mod prompt;
pub mod render;
pub mod repair;
pub mod report;
pub mod ruling;
pub mod secrets;
pub mod spec;
pub mod syntax;
mod templates;
pub mod text;
pub mod validate;
pub mod verdict;
pub mod workspace;

pub use code::Code;
pub use effort::Effort;
pub use error::{Error, ErrorAction, ErrorKind, Result};
pub use files::{File, Files, ProjectPath, sha256};
pub use finding::{Finding, Severity};
pub use templates::{BrokenFolder, Templates};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The two kinds of project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Rendered from a spec by templates.
    Agents,
    /// Written by a model, and tested in a sandbox.
    Code,
}
