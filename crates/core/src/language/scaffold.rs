//! A new project's names, paths and first files.

use std::collections::BTreeMap;

use minijinja::{AutoEscape, Environment, UndefinedBehavior};

use heck::ToUpperCamelCase as _;

use super::{Name, Pack};
use crate::spec::names::slug;
use crate::text::one_line;
use crate::{Code, File, Files, ProjectPath, Result};

pub struct NewProject<'a> {
    pub name: Name<'a>,
    pub description: &'a str,
    /// Its planned files, which a scaffold may have to list, or have more for.
    pub paths: &'a [&'a str],
}

/// Where a new project's files go.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout {
    /// The main source file.
    pub source: String,
    /// The main test file.
    pub test: String,
    /// The entry point of a program. It may be `source`.
    pub entry: String,
}

pub(super) type Variables = BTreeMap<String, String>;

pub(super) fn fill(template: &str, variables: &Variables) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.add_filter("shell", |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned());
    // Rendering drops one final line break.
    environment.render_str(&format!("{template}\n"), minijinja::value::Serde(variables))
}

/// A broken template is shown as it is where no error can be returned; `scaffold` reports it.
pub(super) fn fill_or_keep(template: &str, variables: &Variables) -> String {
    fill(template, variables).unwrap_or_else(|_| template.to_owned())
}

pub(super) fn words(text: &str) -> Vec<String> {
    slug(text, ' ').split_whitespace().map(Into::into).collect()
}

impl Pack {
    pub fn layout<'a>(&self, name: impl Into<Name<'a>>) -> Layout {
        let (names, layout) = (self.names(name.into()), &self.manifest().layout);
        let [source, test, entry] =
            [&layout.source, &layout.test, &layout.entry].map(|path| fill_or_keep(path, &names));
        Layout { source, test, entry }
    }

    /// How a project in this language is laid out and tested, for a prompt.
    pub fn conventions<'a>(&self, name: impl Into<Name<'a>>) -> String {
        fill_or_keep(self.contents.conventions.trim(), &self.names(name.into()))
    }

    /// Where the tests of `source` go. `label` is empty, or a word that makes room for another file of them.
    pub fn test_for(&self, source: &ProjectPath, label: &str) -> ProjectPath {
        let stem = source.as_str().rsplit_once('.').map_or(source.as_str(), |(stem, _)| stem);
        let (folder, file) = stem.split_at(stem.rfind('/').map_or(0, |slash| slash + 1));
        let whole = [words(stem.strip_prefix("src/").unwrap_or(stem)), words(label)].concat();
        let own = [words(file), words(label)].concat();
        let labelled =
            if label.is_empty() { file.to_owned() } else { format!("{file}_{}", words(label).join("_")) };
        let variables = [
            ("folder", folder.to_owned()),
            ("file", labelled),
            ("file_pascal", own.join("_").to_upper_camel_case()),
            ("path_snake", whole.join("_")),
            ("path_kebab", whole.join("-")),
        ];
        let variables = variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        ProjectPath::new(fill_or_keep(&self.manifest().layout.test_for, &variables))
            .unwrap_or_else(|_| source.clone())
    }

    /// How a test of this requirement begins, if the pack says.
    pub fn test_name(&self, requirement: &str) -> Option<String> {
        let template = self.manifest().layout.test_name.as_ref()?;
        Some(fill_or_keep(template, &[("id".to_owned(), requirement.to_owned())].into()))
    }

    /// Where the scaffold ends a manifest with a list of the project's files, extends that list to `planned`.
    /// A list that the user wrote or edited only gains the new modules.
    pub fn list_planned_files(&self, files: &mut Files, planned: &[&str]) -> Result<()> {
        let scaffold =
            |paths: &[&str]| self.scaffold(&NewProject { name: "".into(), description: "", paths });
        let present: Vec<_> = files.keys().map(ProjectPath::as_str).collect();
        let (bare, old, new) =
            (scaffold(&[])?, scaffold(&present)?, scaffold(&[&present, planned].concat())?);
        for (path, start) in bare.texts() {
            let [old, new] = [&old, &new].map(|files| files.text(path.as_str())?.strip_prefix(start));
            let (Some(old), Some(new), Some(text)) = (old, new, files.text(path.as_str())) else { continue };
            let last_section = start.rsplit("\n\n").next().unwrap_or(start);
            // A project from before the scaffold had a list ends with the section before it.
            let rest = text.strip_suffix(old).unwrap_or(text);
            let listed = format!("{rest}{new}");
            if old != new
                && rest.ends_with(last_section)
                && crate::validate::malformed(path.as_str(), &listed).is_none()
            {
                files.write(path.clone(), listed);
            }
        }
        self.list_modules(files, planned);
        Ok(())
    }

    /// The manifests and settings of a new project, with no code.
    pub fn scaffold(&self, project: &NewProject<'_>) -> Result<Files> {
        let mut variables = self.names(project.name);
        let is_unprintable = |c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}';
        let description = one_line(&project.description.replace(is_unprintable, " "));
        // With no control characters, a JSON string is also a TOML string.
        variables
            .insert("description_quoted".into(), serde_json::Value::from(description.as_str()).to_string());
        let escaped = description.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        // Maven and MSBuild would expand a property, which only a separated `$` prevents in both.
        variables.insert("description_xml".into(), escaped.replace("${", "$ {").replace("$(", "$ ("));
        let folders: Vec<_> = project.paths.iter().filter_map(|path| Some(path.split_once('/')?.0)).collect();
        variables.insert("folders".into(), folders.join(" "));
        variables.insert("paths".into(), project.paths.join("\n"));

        let mut files = Files::new();
        for (path, file) in self.contents.scaffold.iter() {
            let broken = |cause: minijinja::Error| {
                let message =
                    format!("The template languages/{}/scaffold/{path} cannot be used: {cause}.", self.id);
                Code::BrokenLanguage.error(message, "Correct that file, or remove it.")
            };
            let (name, file) = match (path.as_str().strip_suffix(".j2"), file.text()) {
                (Some(name), Some(text)) => (name, File::new(fill(text, &variables).map_err(broken)?)),
                _ => (path.as_str(), file.clone()),
            };
            // A template that gives only white space gives no file.
            if name == path.as_str() || !file.bytes.trim_ascii().is_empty() {
                files.insert(ProjectPath::new(fill(name, &variables).map_err(broken)?)?, file);
            }
        }
        Ok(files)
    }
}
