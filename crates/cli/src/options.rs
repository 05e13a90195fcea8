//! Options that several commands share.

use std::path::PathBuf;

use clap::Args;

/// Where a project's files go.
#[derive(Args, Debug, Default)]
pub struct Destination {
    /// Put the project's files directly in this folder
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Write the project as this ZIP file
    #[arg(long, value_name = "FILE")]
    pub zip: Option<PathBuf>,
}
