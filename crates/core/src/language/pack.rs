//! One language: what its files are for.

use std::sync::Arc;

use super::PROJECT_SETTINGS;
use super::manifest::{Glob, Manifest};
use crate::paths::{PathClass, is_in_fixture_folder};
use crate::{Files, Templates, text};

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
    examples: Option<String>,
}

impl Pack {
    pub(super) fn load(templates: &Templates, id: &str) -> Result<Self, String> {
        let read = |name: &str| {
            let file = templates.files().get(&*format!("languages/{id}/{name}"));
            let file = file.ok_or(format!("It has no {name}."))?;
            text::decode(name, &file.bytes).map_err(|error| error.message)
        };
        let source = read("manifest.toml")?;
        let manifest: Manifest = text::from_toml("manifest.toml", &source)?;
        let commands = &manifest.commands;
        let all = [&commands.install, &commands.build, &commands.lint, &commands.test, &commands.run];
        if all.into_iter().chain([&commands.load, &commands.snippet]).any(Vec::is_empty) {
            return Err("manifest.toml has an empty command.".into());
        }
        let folder = |owner: &str, name: &str| templates.files().folder(&format!("languages/{owner}/{name}"));
        let examples = [Some(id), manifest.support.as_deref()]
            .into_iter()
            .find_map(|owner| templates.text(&format!("languages/{}/examples.j2", owner?)))
            .map(String::from);
        Ok(Self {
            id: id.into(),
            name: manifest.name.clone(),
            keywords: manifest.keywords.clone(),
            extensions: manifest.extensions.clone(),
            contents: Arc::new(Contents {
                conventions: read("conventions.md")?,
                scaffold: folder(id, "scaffold"),
                support: folder(manifest.support.as_deref().unwrap_or(id), "support"),
                examples,
                manifest,
            }),
        })
    }

    /// Whether its projects are a page, which a server in another language can serve.
    pub fn is_page(&self) -> bool {
        self.manifest().layout.page.is_some()
    }

    pub fn manifest(&self) -> &Manifest {
        &self.contents.manifest
    }

    /// The template of a program that makes the calls of the user's examples.
    pub fn examples_template(&self) -> Option<&str> {
        self.contents.examples.as_deref()
    }

    /// The scripts that the pack's commands use.
    pub fn support(&self) -> &Files {
        &self.contents.support
    }

    pub fn class(&self, path: &(impl std::borrow::Borrow<str> + ?Sized)) -> PathClass {
        let (path, paths) = (path.borrow(), &self.manifest().paths);
        let among = |globs: &[Glob]| globs.iter().any(|glob| glob.matches(path));
        let mut folders = path.rsplit('/').skip(1);
        let is_code = self.has_extension(path);
        if path == PROJECT_SETTINGS {
            PathClass::Settings
        } else if folders.any(|name| name == ".tenon" || paths.output.iter().any(|output| output == name)) {
            PathClass::Generated
        } else if among(&paths.settings) {
            PathClass::Settings
        } else if among(&paths.manifests) {
            PathClass::Manifest
        } else if among(&paths.tests)
            || (is_code && path.rsplit_once('.').is_some_and(|(stem, _)| stem == "test"))
        {
            if is_code && !is_in_fixture_folder(path) { PathClass::Test } else { PathClass::Fixture }
        } else if among(&paths.generated) {
            PathClass::Generated
        } else if is_code && !path.starts_with('.') && !among(&paths.other) {
            PathClass::Source
        } else {
            match PathClass::of(path) {
                class @ (PathClass::Document | PathClass::Generated | PathClass::Secret) => class,
                _ if is_code => PathClass::Tooling,
                _ => PathClass::Data,
            }
        }
    }

    pub(crate) fn has_extension(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, ending)| self.extensions.iter().any(|known| known == ending))
    }

    /// Whether the product's source opens a window.
    pub fn is_graphical(&self, files: &Files) -> bool {
        let Some(pattern) = &self.manifest().graphical else { return false };
        files.texts().any(|(path, text)| self.class(path) == PathClass::Source && pattern.is_match(text))
    }

    /// Orders packs by how well they fit: any code of this language, a marker file, then the amount of code.
    /// Of equals, a pack with no markers comes last, since its projects name it.
    pub(super) fn resemblance(&self, files: &Files) -> Option<impl Ord> {
        let is_code = |path: &&str| self.has_extension(path) && !self.class(*path).is_auxiliary();
        let code = files.keys().map(|path| path.as_str()).filter(is_code).count();
        let markers = &self.manifest().paths.markers;
        let is_marked = files.keys().any(|path| markers.iter().any(|glob| glob.matches(path.as_str())));
        (code > 0 || is_marked).then_some((code > 0, is_marked, code, !markers.is_empty()))
    }
}
