//! `.tenon/project.toml`: a project's own commands, in place of its pack's.

use serde::{Deserialize, Serialize};

use crate::{Code, Error, Files, ProjectPath, Result, text};

pub const PROJECT_SETTINGS: &str = ".tenon/project.toml";

/// Each command is a line for `sh`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    pub language: Option<String>,
    pub install: Option<String>,
    pub build: Option<String>,
    pub lint: Option<String>,
    /// Is given paths, and formats them in place.
    pub format: Option<String>,
    /// Writes its report into the folder `$TENON_OUT`.
    pub test: Option<String>,
    pub run: Option<String>,
}

impl ProjectSettings {
    pub fn of(files: &Files) -> Result<Self> {
        let Some(file) = files.get(PROJECT_SETTINGS) else { return Ok(Self::default()) };
        text::from_toml(PROJECT_SETTINGS, &text::decode(PROJECT_SETTINGS, &file.bytes)?).map_err(|reason| {
            let hint = "It may set language, install, build, lint, format, test and run, each to a string.";
            Code::BadProjectSettings.error(reason, hint)
        })
    }

    /// Writes these settings into `files`, over the ones that it has.
    pub fn apply(&self, files: &mut Files) -> Result<()> {
        if *self == Self::default() {
            return Ok(());
        }
        let (new, old) = (self.clone(), Self::of(files)?);
        let merged = Self {
            language: new.language.or(old.language),
            install: new.install.or(old.install),
            build: new.build.or(old.build),
            lint: new.lint.or(old.lint),
            format: new.format.or(old.format),
            test: new.test.or(old.test),
            run: new.run.or(old.run),
        };
        files.write(ProjectPath::new(PROJECT_SETTINGS)?, toml::to_string(&merged).map_err(Error::internal)?);
        Ok(())
    }
}
