//! Options that several commands share.

use std::path::PathBuf;

use clap::Args;
use tenon_engine::{LocalPath, runs};

/// A part of a list.
#[derive(Args, Debug, Default)]
pub struct Paging {
    /// List at most this many
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// Skip this many first
    #[arg(long, value_name = "N")]
    pub offset: Option<u32>,
}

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

impl From<&Destination> for runs::Destination {
    fn from(to: &Destination) -> Self {
        Self { folder: to.output.as_ref().map(LocalPath::new), zip: to.zip.as_ref().map(LocalPath::new) }
    }
}

impl From<runs::Destination> for Destination {
    fn from(to: runs::Destination) -> Self {
        let [output, zip] = [to.folder, to.zip].map(|place| place.map(|place| place.as_path().into()));
        Self { output, zip }
    }
}
