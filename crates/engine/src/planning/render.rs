//! From a spec to checked files, with no model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_core::spec::{self, Normalised};
use tenon_core::verdict::RenderRecord;
use tenon_core::{render, validate};
use ts_rs::TS;

use super::check::{Validation, normalised, read_spec};
use super::{Catalog, ProjectSpec};
use crate::library::{write_folder, write_zip};
use crate::{Destination, Engine, File, Files, LocalPath, ProjectPath, Result};

/// A spec, as a value or as text.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct RenderSpec {
    #[ts(as = "Option<ProjectSpec>")]
    pub spec: Option<Value>,
    pub text: Option<String>,
    /// One script, with its dependencies inline, in place of a project.
    pub single_file: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[ts(rename = "SpecPreview")]
pub struct Preview {
    #[serde(flatten)]
    pub validation: Validation,
    pub files: Vec<DraftFile>,
}

/// A rendered project, which is in no library.
#[derive(Debug, Clone)]
pub struct Rendered {
    pub validation: Validation,
    pub files: Files,
}

pub(super) fn build(normalised: Normalised, single_file: bool, catalog: &Catalog) -> Result<Rendered> {
    let Normalised { spec, repairs, warnings } = normalised;
    let files = match single_file {
        true => render::single_file(&spec, catalog)?,
        false => RenderRecord::render(&spec, catalog, &Files::new())?,
    };
    let assessment = validate::rendered(&files, &spec, catalog, warnings);
    Ok(Rendered { validation: Validation { id: None, name: spec.name.clone(), assessment, repairs }, files })
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct DraftFile {
    pub path: String,
    /// Null for a binary file.
    pub text: Option<String>,
}

impl DraftFile {
    pub(crate) fn of((path, file): (&ProjectPath, &File)) -> Self {
        Self { path: path.to_string(), text: file.text().map(Into::into) }
    }
}

impl Engine {
    /// Renders and validates a spec. Writes and stores nothing.
    pub async fn render(&self, request: RenderSpec) -> Result<Preview> {
        self.with_catalog(move |catalog| {
            let spec = normalised(request.spec, request.text, catalog)?;
            let Rendered { validation, files } = build(spec, request.single_file == Some(true), catalog)?;
            Ok(Preview { validation, files: files.iter().map(DraftFile::of).collect() })
        })
        .await
    }

    /// Renders and validates a spec file, and writes the project to a new or empty folder, a ZIP, or both.
    pub async fn render_file(&self, spec: LocalPath, single_file: bool, to: Destination) -> Result<Rendered> {
        self.render_to(move |catalog| read_spec(&spec, catalog), single_file, to).await
    }

    /// The same for a spec that is in no file.
    pub async fn render_spec(&self, spec: Value, single_file: bool, to: Destination) -> Result<Rendered> {
        self.render_to(|catalog| spec::from_value(spec, catalog), single_file, to).await
    }

    async fn render_to(
        &self,
        spec: impl FnOnce(&Catalog) -> Result<Normalised> + Send + 'static,
        single_file: bool,
        to: Destination,
    ) -> Result<Rendered> {
        if to.folder.is_some() && to.zip.is_some() {
            // Neither is written unless both can be.
            self.check_destination(None, to.clone()).await?;
        }
        self.with_catalog(move |catalog| {
            let rendered = build(spec(catalog)?, single_file, catalog)?;
            to.folder.iter().try_for_each(|folder| write_folder(&rendered.files, folder))?;
            to.zip.iter().try_for_each(|zip| write_zip(&rendered.files, zip))?;
            Ok(rendered)
        })
        .await
    }
}
