//! The commands, grouped by the part of the engine that they call.

pub mod adapters;
mod bug_report;
pub mod execution;
pub mod library;
pub mod models;
pub mod planning;
mod run_options;
pub mod runs;
pub mod verify;
