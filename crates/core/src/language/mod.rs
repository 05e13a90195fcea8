//! Language packs, and the reports of their test runners.
//!
//! A pack is a folder under `templates/languages/`: `manifest.toml`, `conventions.md`, a `scaffold/` for new
//! projects, and `support/` scripts that run in the sandbox.

mod complaints;
mod coverage;
mod libraries;
pub mod manifest;
mod names;
mod pack;
mod pairing;
mod parts;
mod project;
mod report;
mod runners;
mod scaffold;
mod unchecked;
mod usage;

use itertools::Itertools as _;

pub use complaints::Complaint;
pub use coverage::{Coverage, Reach};
pub use names::Name;
pub use pack::Pack;
pub use pairing::{Pairing, server_asked_for};
pub use parts::{Part, Parts};
pub use project::{PROJECT_SETTINGS, ProjectSettings};
pub use report::{Outcome, TestCase, TestReport, TestStatus};
pub use runners::{Ending, Format, TestRun};
pub use scaffold::{Layout, NewProject};
pub use unchecked::Unchecked;
pub use usage::Usage;

use crate::{BrokenFolder, Code, Files, Result, Templates};

#[derive(Debug, Clone)]
pub struct Languages {
    packs: Vec<Pack>,
    broken: Vec<BrokenFolder>,
}

impl Languages {
    pub fn load(templates: &Templates) -> Self {
        let (mut packs, mut broken) = (Vec::new(), Vec::new());
        for id in templates.folders("languages") {
            match Pack::load(templates, id) {
                Ok(pack) => packs.push(pack),
                Err(reason) => broken.push(BrokenFolder { folder: format!("languages/{id}"), reason }),
            }
        }
        Self { packs, broken }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pack> {
        self.packs.iter()
    }

    pub fn broken(&self) -> &[BrokenFolder] {
        &self.broken
    }

    /// By id, name or alias, in any case.
    pub fn get(&self, name: &str) -> Result<&Pack> {
        let wanted = name.trim().to_lowercase();
        let is_called = |pack: &&Pack| {
            pack.id == wanted
                || pack.name.to_lowercase() == wanted
                || pack.manifest().aliases.contains(&wanted)
        };
        self.iter().find(is_called).ok_or_else(|| {
            match self.broken.iter().find(|broken| broken.folder == format!("languages/{wanted}")) {
                Some(BrokenFolder { folder, reason }) => Code::BrokenLanguage.error(
                    format!("The template folder {folder} cannot be used: {reason}"),
                    "Correct that folder, or remove it.",
                ),
                None => {
                    let hint = format!("Use one of: {}.", self.iter().map(|pack| &pack.id).join(", "));
                    Code::UnknownLanguage.error(format!("There is no language {name:?}."), hint)
                }
            }
        })
    }

    /// The language of a project: the one that it names, else one whose marker file it has, else the one with
    /// the most source files.
    pub fn recognise(&self, files: &Files) -> Option<&Pack> {
        let named = ProjectSettings::of(files).ok().and_then(|settings| self.get(&settings.language?).ok());
        named.or_else(|| {
            let scored = self.iter().filter_map(|pack| Some((pack.resemblance(files)?, pack)));
            scored.max_by(|a, b| a.0.cmp(&b.0)).map(|(_, pack)| pack)
        })
    }
}

#[cfg(test)]
mod tests;
