//! The plan of a code project, as the Analyzer makes it and the user may edit it.

mod binding;
mod demands;
mod manual;
mod mends;
mod normalise;
mod placement;
mod reply;
mod stored_data;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use crate::examples::Example;
pub use demands::{Demand, expects_error};
pub use mends::{Mend, Mending};
pub use normalise::Setting;
pub use placement::place_for_tests;
pub use reply::{Asked, STAND_IN, schema};
pub use stored_data::altered_tables;

use crate::language::{Languages, Part, Parts};
use crate::verdict::{Proof, Requirement, Smoke};
use crate::{ProjectPath, Result, Templates, syntax};

pub const ANALYSIS_PATH: &str = ".tenon/analysis.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Analysis {
    pub name: String,
    /// What the manifest calls the project, if the request or the paths say: a Go module's path, an npm name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub package: Option<String>,
    pub objective: String,
    /// A language pack's id.
    pub language: String,
    pub requirements: Vec<Requirement>,
    /// Packages to install, in the form that the language's package manager takes.
    pub libraries: Vec<String>,
    pub inputs: String,
    pub outputs: String,
    pub edge_cases: Vec<String>,
    pub assumptions: Vec<String>,
    pub steps: Vec<String>,
    /// The user's own examples, which the verdict runs.
    pub examples: Vec<Example>,
    /// The files to write or change, each after those that it uses.
    pub files: Vec<PlannedFile>,
    pub smoke: Smoke,
    /// In a refinement: the earlier requirements that the request overrules.
    pub superseded: Vec<String>,
    /// What the Analyzer did not see of the request, as sentences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub unread: Vec<String>,
    /// Of a project that is more than one language at its root. The first is the main one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<PlannedPart>>", optional)]
    pub parts: Vec<PlannedPart>,
    /// What those parts expect of each other, in Markdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub contract: Option<String>,
    /// In a refinement.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub kind: Option<ChangeKind>,
    /// What the project has saved until now, if the change alters how that is stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub stored_data: Option<String>,
    /// In place of a change: the answer to a request that was a question.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub answer: Option<String>,
    /// In place of a change: what the user has to decide first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub question: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Feature,
    /// Its tests must fail on the code as it was.
    Fix,
    /// Also a rename, a move or a deletion.
    Refactor,
    /// Dependencies, settings, documents or tests.
    Upkeep,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct PlannedPart {
    /// Empty for the project's root.
    pub folder: String,
    pub language: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct PlannedFile {
    pub path: ProjectPath,
    #[serde(default)]
    pub purpose: String,
    /// The file's public declarations, in its language, without bodies.
    #[serde(default)]
    pub interface: String,
    #[serde(default)]
    pub uses: Vec<ProjectPath>,
    /// The ids of the requirements that are tested through this file.
    #[serde(default)]
    pub requirements: Vec<String>,
}

impl PlannedFile {
    /// The interface as code in which every function fails when it is called.
    pub fn declarations(&self) -> String {
        syntax::stub(self.path.as_str(), &self.interface)
    }

    /// The same as a whole file, which loads even if the interface names a type that it does not import.
    pub fn stub(&self) -> String {
        let header = if self.interface.is_empty() { "" } else { syntax::stub_header(self.path.as_str()) };
        format!("{header}{}", self.declarations())
    }

    /// The interface without any bodies that the Analyzer gave it, which the Tester must not see.
    pub fn outline(&self) -> String {
        syntax::outline(self.path.as_str(), &self.declarations()).unwrap_or_else(|| self.interface.clone())
    }

    /// The same without the Analyzer's comments, which may carry an assumption.
    pub fn bare_outline(&self) -> Option<String> {
        syntax::bare_outline(self.path.as_str(), &self.declarations())
    }

    /// The names that the interface declares.
    pub fn names(&self) -> Vec<String> {
        let items = syntax::items(self.path.as_str(), &self.declarations());
        items.iter().filter_map(|item| item.name.rsplit(['.', ':', ' ']).next().map(str::to_owned)).collect()
    }

    /// Whether `text` has every name that the interface declares.
    pub fn is_provided_by(&self, text: &str) -> bool {
        let provided = Self { interface: text.into(), ..self.clone() }.names();
        self.names().iter().all(|name| provided.contains(name))
    }

    /// Those of the interface that give something back.
    pub fn functions_with_results(&self) -> Vec<syntax::Function> {
        let mut functions = syntax::functions(self.path.as_str(), &self.declarations());
        functions.retain(|function| function.has_result);
        functions
    }

    /// Why tests cannot be written against this interface, if they cannot.
    pub fn interface_fault(&self) -> Option<String> {
        if !syntax::is_source(self.path.as_str()) {
            return None;
        }
        if let Err(finding) = syntax::parses(self.path.as_str(), &self.declarations()) {
            return Some(format!("It is not valid code: {finding}"));
        }
        (!self.requirements.is_empty() && self.names().is_empty())
            .then(|| "It declares no function or type.".into())
    }
}

impl Analysis {
    pub fn parts(&self, templates: &Templates) -> Result<Parts> {
        let languages = Languages::load(templates);
        let part = |it: &PlannedPart| {
            languages.get(&it.language).map(|pack| Part { folder: it.folder.clone(), pack: pack.clone() })
        };
        let mut parts = self.parts.iter().map(part).collect::<Result<Vec<_>>>()?.into_iter();
        match parts.next() {
            Some(main) => Ok(Parts::new(main, parts, templates)),
            None => languages.get(&self.language).map(Parts::from),
        }
    }

    /// Whether it answers or asks, and changes nothing.
    pub fn is_reply(&self) -> bool {
        self.answer.is_some() || self.question.is_some()
    }

    pub fn file(&self, path: &str) -> Option<&PlannedFile> {
        self.files.iter().find(|file| file.path.as_str() == path)
    }

    pub fn requirements_of(&self, file: &PlannedFile) -> Vec<Requirement> {
        self.requirements.iter().filter(|it| file.requirements.contains(&it.id)).cloned().collect()
    }

    /// The last planned file that shows the requirement.
    pub fn file_for(&self, requirement: &str) -> Option<&PlannedFile> {
        self.files.iter().rfind(|file| file.requirements.iter().any(|id| id == requirement))
    }

    /// The files that get tests, each with the requirements that no later file shows.
    pub fn test_groups(&self) -> Vec<(&PlannedFile, Vec<Requirement>)> {
        let group = |(index, file): (usize, &'_ PlannedFile)| {
            let later = |id| self.files[index + 1..].iter().any(|file| file.requirements.contains(id));
            let own = |r: &&Requirement| file.requirements.contains(&r.id) && r.proof != Proof::Manual;
            self.requirements.iter().filter(own).filter(|r| !later(&r.id)).cloned().collect::<Vec<_>>()
        };
        let groups = self.files.iter().zip(self.files.iter().enumerate().map(group));
        groups.filter(|(_, requirements)| !requirements.is_empty()).collect()
    }

    /// What `file` uses, directly or not, nearest first.
    pub fn reached_from<'a>(&'a self, file: &'a PlannedFile) -> Vec<&'a ProjectPath> {
        let mut reached: IndexSet<&ProjectPath> = file.uses.iter().collect();
        let mut next = 0;
        while let Some(path) = reached.get_index(next) {
            let uses = self.file(path.as_str()).into_iter().flat_map(|file| &file.uses);
            reached.extend(uses.filter(|used| **used != file.path));
            next += 1;
        }
        reached.into_iter().collect()
    }
}
