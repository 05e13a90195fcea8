//! Every import must be of the standard library, of the project itself, or of a declared dependency.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use ruff_python_stdlib::sys::is_known_standard_library;

use super::dependencies::Declared;
use super::found::Found;
use super::{Origin, Source};
use crate::Files;

const CHECK: &str = "imports";

/// Whether this is a top-level module of the standard library in any Python from 3.10 on.
pub(crate) fn is_standard_module(name: &str) -> bool {
    (10..=15).any(|minor| is_known_standard_library(minor, name)) || name == "__future__"
}

pub(super) struct Import {
    /// The number of leading dots.
    pub level: usize,
    pub module: String,
    /// The names after `from module import`.
    pub members: Vec<String>,
    pub offset: usize,
}

pub(super) struct Project<'a> {
    files: &'a Files,
    /// The paths of modules without their endings, and of the folders that hold them.
    modules: HashSet<&'a str>,
    /// The last part of each of those.
    stems: HashSet<&'a str>,
    /// By folder, the words in each `__init__.py`; `None` if it may define any name.
    packages: HashMap<&'a str, OnceLock<Option<HashSet<&'a str>>>>,
    declared: OnceLock<Declared>,
}

impl<'a> Project<'a> {
    pub fn new(files: &'a Files) -> Self {
        let mut modules = HashSet::new();
        for path in
            files.keys().filter(|path| matches!(path.extension(), Some("py" | "pyi" | "pyx" | "so" | "pyd")))
        {
            let (name, path) = (path.file_name(), path.as_str());
            modules.insert(&path[..path.len() - name.len() + name.find('.').unwrap_or_default()]);
            modules.extend(path.match_indices('/').map(|(at, _)| &path[..at]));
        }
        let stems = modules.iter().filter_map(|module| module.rsplit('/').next()).collect();
        let folders = files.keys().filter_map(|path| path.as_str().strip_suffix("/__init__.py"));
        let packages = folders.map(|folder| (folder, OnceLock::new())).collect();
        Self { files, modules, stems, packages, declared: OnceLock::new() }
    }

    fn declared(&self) -> &Declared {
        self.declared.get_or_init(|| Declared::in_project(self.files))
    }

    /// The N of the oldest Python 3.N that the project says it runs on.
    pub fn oldest_python(&self) -> Option<u8> {
        self.declared().oldest_python
    }

    pub fn check(&self, source: &Source, imports: &[Import], found: &mut Found) {
        if source.may_be_broken {
            return;
        }
        // Elsewhere a package may come with another, or a module be made by the build; the tests will tell.
        let is_error = source.origin == Origin::Rendered;
        let (inline, mut named) = (Declared::in_script(source.text), HashSet::new());
        for import in imports {
            let top = import.module.split('.').next().unwrap_or_default();
            if import.level == 0 && (is_standard_module(top) || top.starts_with('_')) {
                continue;
            }
            let is_declared =
                || import.level == 0 && [&inline, self.declared()].iter().any(|d| d.provides(import));
            let fault = match self.root_of(source, import, top) {
                Some(root) => self.missing(&root, import).filter(|_| !is_declared()).map(|module| {
                    (format!("The project has no module {module}."), "Restore its file, or correct the name.")
                }),
                None if is_declared() || (!is_error && self.stems.contains(top)) || !named.insert(top) => {
                    None
                }
                None => Some((
                    format!("{top} is imported, but is neither declared nor part of the project."),
                    "Add its package to the dependencies.",
                )),
            };
            found.add(
                fault.map(|(what, hint)| source.finding(is_error, CHECK, import.offset, what).hint(hint)),
            );
        }
    }

    /// The folder, with its slash, from which the import starts, if that is in the project.
    fn root_of(&self, source: &Source, import: &Import, top: &str) -> Option<String> {
        let path = source.path.as_str();
        let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""]);
        if import.level > 0 {
            return Some(folders.nth(import.level - 1).unwrap_or("../").into());
        }
        // A script's own folder is on its path; a package's folder is not.
        let roots = folders.filter(|folder| !self.modules.contains(&*format!("{folder}__init__")));
        let mut roots = roots.flat_map(|folder| [folder.to_owned(), format!("{folder}src/")]);
        roots.find(|root| self.modules.contains(&*format!("{root}{top}")))
    }

    /// The name of what the import asks for and the project lacks.
    fn missing(&self, root: &str, import: &Import) -> Option<String> {
        let written = ".".repeat(import.level) + &import.module;
        let path = format!("{root}{}", import.module.replace('.', "/"));
        let path = path.trim_end_matches('/');
        if !path.is_empty() && !self.modules.contains(path) {
            return Some(written);
        }
        // A member of a package is one of its files, or a name that its __init__.py must at least mention.
        let words = self.packages.get(path)?.get_or_init(|| {
            let init = self.files.text(&format!("{path}/__init__.py"))?;
            let is_open = init.contains("import *") || init.contains("__getattr__");
            (!is_open)
                .then(|| init.split(|c: char| c.is_ascii() && !c.is_alphanumeric() && c != '_').collect())
        });
        let words = words.as_ref()?;
        let exists = |member: &&String| {
            *member == "*"
                || words.contains(member.as_str())
                || self.modules.contains(&*format!("{path}/{member}"))
        };
        let member = import.members.iter().find(|member| !exists(member) && !member.starts_with("__"))?;
        Some(format!("{written}{}{member}", if import.module.is_empty() { "" } else { "." }))
    }
}
