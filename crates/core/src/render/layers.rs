//! Which template folders make up one project: its tools, the shared parts, and the framework on top.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::broken;
use crate::catalog::{Catalog, Conditional, Feature, Framework, Recipe, Tool};
use crate::spec::{ArtifactMode, Spec};
use crate::{File, Result};

/// Plain modules, which join the package of a project that imports them.
pub const RUNTIME: &str = "shared/runtime/";

pub struct Layers<'a> {
    catalog: &'a Catalog,
    pub framework: &'a Framework,
    pub mode: ArtifactMode,
    /// Each tool template that the spec uses, by id.
    pub tools: BTreeMap<&'a str, &'a Tool>,
    /// The names that select sub-folders and manifest lists.
    pub conditions: Vec<&'a str>,
    /// Folders and their recipes. Later ones override earlier ones.
    folders: Vec<(String, Recipe)>,
}

impl<'a> Layers<'a> {
    pub fn new(
        spec: &'a Spec,
        catalog: &'a Catalog,
        framework: &'a Framework,
        mode: ArtifactMode,
    ) -> Result<Self> {
        let mut tools = BTreeMap::new();
        for tool in &spec.tools {
            let missing = || broken(&format!("tools/{}", tool.template), "It is no longer there.");
            tools.insert(&*tool.template, catalog.tool(&tool.template).ok_or_else(missing)?);
        }
        let mut conditions = vec!["always"];
        conditions.extend((mode != ArtifactMode::YamlOnly).then_some("code"));
        conditions.extend([mode.as_str(), spec.template_tier.as_str()]);
        // The protocol first, so that a provider's own requirements replace its protocol's.
        let protocol = catalog.provider(&spec.llm.provider).map(|provider| &*provider.protocol);
        conditions.extend(protocol.filter(|protocol| *protocol != spec.llm.provider));
        conditions.push(&spec.llm.provider);
        conditions.extend((!tools.is_empty()).then_some("tools"));
        conditions.extend(spec.tools.iter().any(|tool| tool.parameters.is_some()).then_some("parameters"));
        let features = Feature::ALL.into_iter().filter(|feature| feature.field_in(spec).is_some());
        conditions.extend(features.map(|feature| -> &'a str { feature.as_str() }));

        let mut layers = Self { catalog, framework, mode, tools, conditions, folders: Vec::new() };
        for part in layers.selected(&framework.recipe.parts).collect::<Vec<_>>() {
            let folder = format!("shared/{part}");
            let recipe = catalog.manifest(&folder).map_err(|reason| broken(&folder, reason))?;
            layers.folders.push((folder, recipe));
        }
        layers.folders.push((format!("frameworks/{}", framework.id), framework.recipe.clone()));
        Ok(layers)
    }

    fn selected<'l>(&self, lists: &'l Conditional) -> impl Iterator<Item = &'l str> {
        self.conditions.iter().filter_map(|condition| lists.get(*condition)).flatten().map(String::as_str)
    }

    pub fn recipes(&self) -> impl DoubleEndedIterator<Item = &Recipe> {
        self.folders.iter().map(|(_, recipe)| recipe)
    }

    pub fn dependencies(&self) -> Vec<&str> {
        let tools = self.tools.values().flat_map(|tool| &tool.python.dependencies).map(String::as_str);
        latest_of_each(tools.chain(self.recipes().flat_map(|recipe| self.selected(&recipe.dependencies))))
    }

    pub fn dev_dependencies(&self) -> Vec<&str> {
        latest_of_each(self.recipes().flat_map(|recipe| self.selected(&recipe.dev_dependencies)))
    }

    /// Where `include` and `import` look, in order.
    pub fn search_path(&self) -> Vec<String> {
        let own = self.folders.iter().rev().map(|(folder, _)| format!("{folder}/"));
        own.chain(["shared/".into(), String::new()]).collect()
    }

    /// The path of each file of the project, with that of its template.
    pub fn files(&self) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        let mut add = |target: &str, template: &str| {
            files.insert(target.strip_suffix(".j2").unwrap_or(target).to_owned(), template.to_owned());
        };
        // A project with no package takes its tools' code through the `inlined` filter instead.
        for tool in self.tools.values().filter(|_| self.mode != ArtifactMode::YamlOnly) {
            for (module, template) in self.modules_of(tool) {
                add(&format!("src/PACKAGE/tools/{module}.py"), &template);
            }
            if let Some(test) = self.either(format!("tools/{}/test.py", tool.id)) {
                add(&format!("tests/test_tool_{}.py", tool.id), &test);
            }
        }
        for (folder, _) in &self.folders {
            for condition in &self.conditions {
                let root = format!("{folder}/{condition}/");
                self.under(&root).for_each(|(path, _)| add(&path[root.len()..], path));
            }
        }
        files
    }

    /// The name and template of each module that a tool needs, its own last.
    pub fn modules_of<'t>(&self, tool: &'t Tool) -> Vec<(&'t str, String)> {
        let shared = tool.python.uses.iter().map(|name| (&**name, format!("shared/tool_modules/{name}.py")));
        shared.chain(self.either(format!("tools/{}/tool.py", tool.id)).map(|own| (&*tool.id, own))).collect()
    }

    /// The text of every template that may end up in the project.
    pub fn sources(&self) -> impl Iterator<Item = &'a str> {
        let tools = self.tools.keys().map(|id| format!("tools/{id}/"));
        let roots =
            self.folders.iter().map(|(folder, _)| format!("{folder}/")).chain(tools).chain([RUNTIME.into()]);
        let code = |path: &str| path.ends_with(".py") || path.ends_with(".j2");
        let files: Vec<_> = roots.flat_map(|root| self.under(&root).collect::<Vec<_>>()).collect();
        files.into_iter().filter(move |(path, _)| code(path)).filter_map(|(_, file)| file.text())
    }

    /// `path`, or else its template.
    fn either(&self, path: String) -> Option<String> {
        let template = format!("{path}.j2");
        [path, template].into_iter().find(|path| self.catalog.templates().files().contains_key(&**path))
    }

    fn under<'r>(&self, root: &'r str) -> impl Iterator<Item = (&'a str, &'a File)> + use<'a, 'r> {
        let rest =
            self.catalog.templates().files().range::<str, _>((Bound::Included(root), Bound::Unbounded));
        rest.map(|(path, file)| (path.as_str(), file)).take_while(move |(path, _)| path.starts_with(root))
    }
}

/// One requirement for each distribution, in the order of their names.
fn latest_of_each<'r>(requirements: impl Iterator<Item = &'r str>) -> Vec<&'r str> {
    let name = |requirement: &str| {
        let end = requirement.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
        requirement[..end.unwrap_or(requirement.len())].to_ascii_lowercase().replace('_', "-")
    };
    let by_name: BTreeMap<_, _> = requirements.map(|requirement| (name(requirement), requirement)).collect();
    by_name.into_values().collect()
}
