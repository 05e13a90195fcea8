//! Where the user asked for a run's files, which the run remembers for when it is resumed.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Job;
use crate::library::resolve;
use crate::{Destination, Engine, LocalPath, Result};

/// A destination as it is stored. Each path is absolute: text, or the system's own form if it is not Unicode.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredDestination {
    folder: Value,
    zip: Value,
    /// The folder that the project was taken from.
    source: Value,
}

impl StoredDestination {
    pub fn of(destination: &Destination, source: &Option<LocalPath>) -> Result<Self> {
        let stored = |place: &Option<LocalPath>| -> Result<Value> {
            let path = place.as_ref().map(|place| resolve(place.as_path())).transpose()?;
            Ok(path.map_or(Value::Null, |path| {
                path.to_str().map_or_else(|| json!(path.as_os_str()), Value::from)
            }))
        };
        Ok(Self {
            folder: stored(&destination.folder)?,
            zip: stored(&destination.zip)?,
            source: stored(source)?,
        })
    }

    pub fn destination(&self) -> Destination {
        Destination { folder: place(&self.folder), zip: place(&self.zip) }
    }

    pub fn source(&self) -> Option<LocalPath> {
        place(&self.source)
    }
}

fn place(stored: &Value) -> Option<LocalPath> {
    let path = stored.as_str().map(OsString::from).or_else(|| OsString::deserialize(stored).ok())?;
    // A library that was restored from another system holds paths that mean nothing here.
    Some(PathBuf::from(path)).filter(|path| path.is_absolute()).map(LocalPath::new)
}

impl Engine {
    /// For the id of a run or a project: the project's id, and where that run's files were to go.
    pub async fn remembered_destination(&self, id: String) -> Result<(String, Destination)> {
        let (project, run) = self.run_or_project(id).await?;
        let job = run.as_ref().map(Job::of).transpose()?;
        Ok((project, job.map(|job| job.destination.destination()).unwrap_or_default()))
    }
}
