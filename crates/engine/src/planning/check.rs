//! Checking a spec or a folder without running anything.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_core::spec::{self, Normalised};
use tenon_core::{limits, validate};
use ts_rs::TS;

use super::render::build;
use super::{Catalog, ProjectSpec, Repair};
use crate::library::read_folder;
use crate::{Assessment, Code, Engine, Files, Finding, LocalPath, Result};

/// A spec, as a value or as text.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct CheckSpec {
    #[ts(as = "Option<ProjectSpec>")]
    pub spec: Option<Value>,
    /// JSON or YAML. Findings then have lines and columns.
    pub text: Option<String>,
    /// The form of the reply's `text`; JSON, if absent.
    pub format: Option<SpecFormat>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum SpecFormat {
    Json,
    Yaml,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct SpecCheck {
    /// The normalised spec, or null if it was refused.
    pub spec: Option<ProjectSpec>,
    /// The same as text.
    pub text: Option<String>,
    pub repairs: Vec<Repair>,
    pub findings: Vec<Finding>,
}

/// What the static checks made of a spec, a script or a folder.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct Validation {
    /// Always null: nothing is stored in the library.
    pub id: Option<String>,
    pub name: String,
    #[serde(flatten)]
    pub assessment: Assessment,
    pub repairs: Vec<Repair>,
}

/// Normalises whichever of the two a request gave.
pub(super) fn normalised(spec: Option<Value>, text: Option<String>, catalog: &Catalog) -> Result<Normalised> {
    let hint = "Send exactly one of them.";
    match (spec, text) {
        (Some(spec), None) => spec::from_value(spec, catalog),
        (None, Some(text)) => spec::normalise(&spec::load("", &text)?, catalog),
        _ => Err(Code::BadRequest.error("A spec is given as `spec` or as `text`.", hint)),
    }
}

pub(super) fn read_spec(file: &LocalPath, catalog: &Catalog) -> Result<Normalised> {
    let name = file.as_path().display().to_string();
    spec::normalise(&spec::load(&name, &file.read_text(limits::SPEC_BYTES)?)?, catalog)
}

impl Engine {
    /// Normalises a spec. A fault in it is a finding of the reply, not an error.
    pub async fn check_spec(&self, request: CheckSpec) -> Result<SpecCheck> {
        self.with_catalog(move |catalog| match normalised(request.spec, request.text, catalog) {
            Ok(Normalised { spec, repairs, warnings }) => {
                let text =
                    if request.format == Some(SpecFormat::Yaml) { spec.to_yaml() } else { spec.to_json() };
                Ok(SpecCheck { spec: Some((*spec).clone()), text: Some(text), repairs, findings: warnings })
            }
            Err(error) if error.findings.is_empty() => Err(error),
            Err(error) => {
                Ok(SpecCheck { spec: None, text: None, repairs: Vec::new(), findings: error.findings })
            }
        })
        .await
    }

    /// Runs the static checks on a folder, on a Python script, or on a spec and the project that it renders.
    pub async fn validate_path(&self, target: LocalPath) -> Result<Validation> {
        self.with_catalog(move |catalog| {
            let path = target.as_path();
            let whole = path.canonicalize().unwrap_or_else(|_| path.into());
            let name = whole.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let assessment = if path.is_dir() {
                let files = read_folder(&target)?.files;
                if files.is_empty() {
                    let message = format!("{} has no files to check.", path.display());
                    return Err(Code::NoFiles.error(message, "Name a project's folder, or a spec."));
                }
                validate::project(&files, catalog)
            } else if path.extension().is_some_and(|ending| ending == "py") {
                let script = Files::of([(&*name, &*target.read_text(limits::PROJECT_BYTES)?)])?;
                validate::project(&script, catalog)
            } else {
                match read_spec(&target, catalog) {
                    Ok(spec) => return Ok(build(spec, false, catalog)?.validation),
                    Err(error) if error.code == Code::InvalidSpec => validate::refused(error, Vec::new()),
                    Err(error) => return Err(error),
                }
            };
            Ok(Validation { id: None, name, assessment, repairs: Vec::new() })
        })
        .await
    }
}
