//! One language: what its files are for.

use std::sync::Arc;

use super::PROJECT_SETTINGS;
use super::manifest::{Glob, Manifest};
use crate::{Files, Templates, text};

/// What a file is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The product's own source.
    Source,
    /// Tests, with their fixtures and helpers.
    Test,
    /// The test runner's settings.
    Settings,
    /// Dependencies and their locks. Some also hold settings.
    Manifest,
    /// Documents, data, examples, tooling and build output.
    Other,
}

#[derive(Debug, Clone)]
pub struct Pack {
    pub id: String,
    pub name: String,
    /// Words and phrases, in lower case, that ask for this language.
    pub keywords: Vec<String>,
    pub extensions: Vec<String>,
    pub(super) contents: Arc<Contents>,
}

#[derive(Debug)]
pub(super) struct Contents {
    manifest: Manifest,
    pub conventions: String,
    pub scaffold: Files,
    support: Files,
}

impl Pack {
    pub(super) fn load(templates: &Templates, id: &str) -> Result<Self, String> {
        let read = |name: &str| {
            let file = templates
                .files()
                .get(&*format!("languages/{id}/{name}"))
                .ok_or(format!("It has no {name}."))?;
            text::decode(name, &file.bytes).map_err(|error| error.message)
        };
        let source = read("manifest.toml")?;
        let manifest: Manifest = super::project::from_toml("manifest.toml", &source)?;
        let commands = &manifest.commands;
        let all = [&commands.install, &commands.build, &commands.lint, &commands.test, &commands.run];
        if all.into_iter().chain([&commands.load, &commands.snippet]).any(Vec::is_empty) {
            return Err("manifest.toml has an empty command.".into());
        }
        let folder = |owner: &str, name: &str| templates.files().folder(&format!("languages/{owner}/{name}"));
        Ok(Self {
            id: id.into(),
            name: manifest.name.clone(),
            keywords: manifest.keywords.clone(),
            extensions: manifest.extensions.clone(),
            contents: Arc::new(Contents {
                conventions: read("conventions.md")?,
                scaffold: folder(id, "scaffold"),
                support: folder(manifest.support.as_deref().unwrap_or(id), "support"),
                manifest,
            }),
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.contents.manifest
    }

    /// The scripts that the pack's commands use.
    pub fn support(&self) -> &Files {
        &self.contents.support
    }

    pub fn role(&self, path: &(impl std::borrow::Borrow<str> + ?Sized)) -> Role {
        let (path, paths) = (path.borrow(), &self.manifest().paths);
        let among = |globs: &[Glob]| globs.iter().any(|glob| glob.matches(path));
        let mut folders = path.rsplit('/').skip(1);
        if path == PROJECT_SETTINGS {
            Role::Settings
        } else if folders.any(|name| name == ".tenon" || paths.output.iter().any(|output| output == name)) {
            Role::Other
        } else if among(&paths.settings) {
            Role::Settings
        } else if among(&paths.manifests) {
            Role::Manifest
        } else if among(&paths.tests) {
            Role::Test
        } else if self.has_extension(path) && !path.starts_with('.') && !among(&paths.other) {
            Role::Source
        } else {
            Role::Other
        }
    }

    fn has_extension(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, ending)| self.extensions.iter().any(|known| known == ending))
    }

    /// Whether the product's source opens a window.
    pub fn is_graphical(&self, files: &Files) -> bool {
        let Some(pattern) = &self.manifest().graphical else { return false };
        let mut sources = files.iter().filter(|(path, _)| self.role(*path) == Role::Source);
        sources.any(|(_, file)| file.text().is_some_and(|text| pattern.is_match(text)))
    }

    /// Orders packs by how well they fit: any code of this language, a marker file, then the amount of code.
    /// Of equals, a pack with no markers comes last, since its projects name it.
    pub(super) fn resemblance(&self, files: &Files) -> Option<impl Ord> {
        let is_code = |path: &&str| self.has_extension(path) && self.role(*path) != Role::Other;
        let code = files.keys().map(|path| path.as_str()).filter(is_code).count();
        let markers = &self.manifest().paths.markers;
        let is_marked = files.keys().any(|path| markers.iter().any(|glob| glob.matches(path.as_str())));
        (code > 0 || is_marked).then_some((code > 0, is_marked, code, !markers.is_empty()))
    }
}
