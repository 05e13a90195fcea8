//! `.tenon/rendered.json`: what a project was rendered from, and what came of it.
//!
//! A folder may be in no library. Without this, an edited spec, an edited file and newer templates would all look alike.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CustomTool, ToolState};
use crate::catalog::Catalog;
use crate::spec::{self, Spec};
use crate::{File, Files, ProjectPath, Result, render, sha256};

pub const RENDER_RECORD: &str = ".tenon/rendered.json";

const FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RenderRecord {
    format: u32,
    spec: Value,
    /// The SHA-256 of each file as the templates gave it.
    files: BTreeMap<ProjectPath, String>,
}

impl RenderRecord {
    /// The project of `spec`, with its record. A custom tool that is written in `existing` is not listed as unmet.
    pub fn render(spec: &Spec, catalog: &Catalog, existing: &Files) -> Result<Files> {
        let mut written = CustomTool::all(spec, catalog, existing);
        written.retain(|tool| tool.state == ToolState::Written);
        let spec = spec.without_unmet(|line| written.iter().any(|tool| tool.is_noted_in(line)));
        let mut files = render::project(&spec, catalog)?;
        let hashes = files.iter().map(|(path, file)| (path.clone(), sha256(&file.bytes)));
        let record = Self { format: FORMAT, spec: spec.to_value(), files: hashes.collect() };
        let json = serde_json::to_string_pretty(&record).expect("a record is plain data");
        files.write(ProjectPath::new(RENDER_RECORD)?, json + "\n");
        Ok(files)
    }

    /// `None` for a project of an earlier release, and where the record is lost or damaged.
    pub fn read(files: &Files) -> Option<Self> {
        let record: Self = serde_json::from_str(&files.decoded(RENDER_RECORD)?).ok()?;
        (record.format == FORMAT).then_some(record)
    }

    pub(super) fn spec(&self, catalog: &Catalog) -> Option<Spec> {
        spec::from_value(self.spec.clone(), catalog).ok().map(|normalised| normalised.spec)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        self.files.keys()
    }

    /// Whether the templates gave this file.
    pub(super) fn gave(&self, path: &ProjectPath, file: &File) -> bool {
        self.files.get(path) == Some(&sha256(&file.bytes))
    }

    /// What the templates gave, with this record. A file is absent if `project` has edited it, and today's templates
    /// give another.
    pub fn original(&self, project: &Files, catalog: &Catalog) -> Files {
        let was_unmet =
            |line: &str| self.spec["unmet"].as_array().is_some_and(|all| all.contains(&line.into()));
        let spec = self.spec(catalog).map(|spec| spec.without_unmet(|line| !was_unmet(line)));
        let again = spec.and_then(|spec| render::project(&spec, catalog).ok()).unwrap_or_default();
        let candidates = project.clone().into_iter().chain(again);
        candidates.filter(|(path, file)| path.as_str() == RENDER_RECORD || self.gave(path, file)).collect()
    }
}
