//! The frameworks, tools and providers of agent projects, from the manifests under `templates/`.

mod feature;
mod framework;
mod matrix;
mod provider;
mod tool;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ts_rs::TS;

pub use feature::Feature;
pub(crate) use framework::{Conditional, Recipe};
pub use framework::{Framework, ModeLimits};
pub use matrix::Needs;
pub use provider::{Address, Provider, Variable};
pub(crate) use tool::Python;
pub use tool::{InputKind, Tool, ToolInput};

use crate::{BrokenFolder, Templates, text};

/// Everything that an agent project can be made of.
#[derive(Debug, Clone, Serialize, JsonSchema, TS)]
pub struct Catalog {
    /// The first is the default.
    pub frameworks: Vec<Framework>,
    pub tools: Vec<Tool>,
    pub providers: Vec<Provider>,
    /// Folders that were left out, and why.
    pub broken: Vec<BrokenFolder>,
    #[serde(skip)]
    templates: Arc<Templates>,
}

/// What a folder's `manifest.toml` describes.
trait Manifest: DeserializeOwned {
    const GROUP: &'static str;

    /// Takes the folder's name as the id, and checks what the manifest refers to.
    fn complete(&mut self, id: &str, catalog: &Catalog) -> Result<(), String>;
}

impl Catalog {
    pub fn load(templates: &Templates) -> Self {
        let mut catalog = Self {
            frameworks: Vec::new(),
            tools: Vec::new(),
            providers: Vec::new(),
            broken: Vec::new(),
            templates: Arc::new(templates.clone()),
        };
        // Frameworks come last, because they refer to the other two.
        catalog.providers = catalog.group();
        catalog.tools = catalog.group();
        catalog.frameworks = catalog.group();
        catalog.frameworks.sort_by_key(|framework| framework.order);
        catalog
    }

    pub fn templates(&self) -> &Templates {
        &self.templates
    }

    pub(crate) fn shared_templates(&self) -> Arc<Templates> {
        self.templates.clone()
    }

    pub fn framework(&self, id: &str) -> Option<&Framework> {
        self.frameworks.iter().find(|framework| framework.id == id)
    }

    pub fn tool(&self, id: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.id == id)
    }

    /// By id or alias.
    pub fn provider(&self, name: &str) -> Option<&Provider> {
        self.providers
            .iter()
            .find(|provider| provider.id == name || provider.aliases.iter().any(|a| a == name))
    }

    /// Why `group/id`, such as `tools/weather`, is not in the catalog although its folder exists.
    pub fn broken_folder(&self, group: &str, id: &str) -> Option<&BrokenFolder> {
        self.broken.iter().find(|broken| broken.folder.split_once('/') == Some((group, id)))
    }

    /// Whether a project on this framework installs a module or distribution of this name.
    pub fn shadows(&self, framework: &str, module: &str) -> bool {
        let lists = ["shared/modules.txt".to_owned(), format!("frameworks/{framework}/modules.txt")];
        (lists.iter().filter_map(|path| self.templates.text(path)))
            .flat_map(str::lines)
            .filter(|line| !line.starts_with('#'))
            .flat_map(str::split_whitespace)
            .any(|name| name == module)
    }

    fn group<T: Manifest>(&mut self) -> Vec<T> {
        let templates = self.templates.clone();
        let mut members = Vec::new();
        for id in templates.folders(T::GROUP).into_iter().filter(|id| !id.starts_with('.')) {
            let folder = format!("{}/{id}", T::GROUP);
            let member = require_identifier("The folder's name", id).and_then(|()| {
                let mut member: T = self.manifest(&folder)?;
                member.complete(id, self)?;
                Ok(member)
            });
            match member {
                Ok(member) => members.push(member),
                Err(reason) => self.broken.push(BrokenFolder { folder, reason }),
            }
        }
        members
    }

    pub(crate) fn manifest<T: DeserializeOwned>(&self, folder: &str) -> Result<T, String> {
        let file = self.templates.files().get(&*format!("{folder}/manifest.toml"));
        let file = file.ok_or("It has no manifest.toml.")?;
        let source = text::decode("manifest.toml", &file.bytes).map_err(|error| error.message)?;
        text::from_toml("manifest.toml", &source)
    }
}

/// Names from manifests become Python names and file names as they are.
fn require_identifier(subject: &str, name: &str) -> Result<(), String> {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    if name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(plain) {
        return Ok(());
    }
    Err(format!("{subject}, {name:?}, must be lower-case letters, digits and `_`, starting with a letter."))
}

#[cfg(test)]
mod tests;
