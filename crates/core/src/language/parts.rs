//! A project's parts: folders that each have a language of their own. Most projects have one, at their root.

use itertools::Itertools as _;

use super::{Name, NewProject, Pack, Pairing, Unchecked, Usage};
use crate::paths::PathClass;
use crate::verdict::Smoke;
use crate::{Files, ProjectPath, Result, Templates};

#[derive(Debug, Clone)]
pub struct Part {
    /// Empty for the project's root.
    pub folder: String,
    pub pack: Pack,
}

impl Part {
    /// A path from the project's root, as it is from this part's folder.
    pub fn own(&self, path: &ProjectPath) -> Option<ProjectPath> {
        if self.folder.is_empty() { Some(path.clone()) } else { path.inside(&self.folder) }
    }

    /// The reverse of [`Self::own`].
    pub fn placed(&self, path: &ProjectPath) -> ProjectPath {
        path.below(ProjectPath::new(&*self.folder).ok().as_ref())
    }

    /// Changes this part's files, which `change` sees from its folder. It may add files, but not remove them.
    fn change(&self, files: &mut Files, change: impl FnOnce(&mut Files) -> Result<()>) -> Result<()> {
        let mut own = files.folder(&self.folder);
        change(&mut own)?;
        for (path, file) in own {
            let path = self.placed(&path);
            if files.get(&path) != Some(&file) {
                files.write(path, file.bytes);
            }
        }
        Ok(())
    }
}

/// Every path is from the project's root.
#[derive(Debug, Clone)]
pub struct Parts {
    /// The main one first.
    parts: Vec<Part>,
    /// If they are a page and its server, in the folders where Tenon puts those.
    pairing: Option<Pairing>,
}

impl From<&Pack> for Parts {
    fn from(pack: &Pack) -> Self {
        Self { parts: vec![Part { folder: String::new(), pack: pack.clone() }], pairing: None }
    }
}

impl Parts {
    pub fn new(main: Part, others: impl IntoIterator<Item = Part>, templates: &Templates) -> Self {
        let parts = [main].into_iter().chain(others).collect_vec();
        let pairing = match &parts[..] {
            [server, page]
                if server.folder == Pairing::SERVER_FOLDER && page.folder == Pairing::PAGE_FOLDER =>
            {
                page.pack
                    .manifest()
                    .layout
                    .page
                    .as_ref()
                    .map(|_| Pairing::new(&page.pack, &server.pack, templates))
            }
            _ => None,
        };
        Self { parts, pairing }
    }

    pub fn page_and_server(page: &Pack, server: &Pack, templates: &Templates) -> Self {
        let part = |folder: &str, pack: &Pack| Part { folder: folder.into(), pack: pack.clone() };
        Self::new(part(Pairing::SERVER_FOLDER, server), [part(Pairing::PAGE_FOLDER, page)], templates)
    }

    pub fn is_paired(&self) -> bool {
        self.pairing.is_some()
    }

    /// The commands for a new project's README.
    pub fn usage(&self, name: Name, files: &Files, smoke: &Smoke) -> Usage {
        match &self.pairing {
            Some(pairing) => Usage { install: pairing.usage(name.project), ..Usage::default() },
            None => self.main().pack.usage(name, files, smoke),
        }
    }

    /// See [`Pack::unchecked`].
    pub fn unchecked(&self, files: &Files, written: &[ProjectPath], has_run: bool) -> Vec<Unchecked> {
        let outside = written.iter().filter(|path| self.of(path).is_none());
        let mut all = self.main().pack.unchecked(files, outside, false);
        for part in self.iter() {
            let own = part.pack.unchecked(
                &files.folder(&part.folder),
                self.own_paths(part, written).iter(),
                has_run,
            );
            all.extend(own.into_iter().map(|file| Unchecked { path: part.placed(&file.path), ..file }));
        }
        all
    }

    pub fn iter(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter()
    }

    /// The one that answers for whatever names no part.
    pub fn main(&self) -> &Part {
        &self.parts[0]
    }

    /// Whether there is only one, at the root.
    pub fn is_single(&self) -> bool {
        self.parts.len() == 1 && self.main().folder.is_empty()
    }

    /// The innermost part that holds `path`.
    pub fn of(&self, path: &ProjectPath) -> Option<&Part> {
        self.iter().filter(|part| part.own(path).is_some()).max_by_key(|part| part.folder.len())
    }

    /// The language that a file is written in, or most likely goes with.
    pub fn pack_of(&self, path: &ProjectPath) -> &Pack {
        &self.of(path).unwrap_or(self.main()).pack
    }

    pub fn class(&self, path: &ProjectPath) -> PathClass {
        match self.of(path).and_then(|part| Some(part.pack.class(&part.own(path)?))) {
            Some(class) => class,
            None if path.inside(".tenon").is_some() => PathClass::Generated,
            None if PathClass::of(path.as_str()) == PathClass::Source => PathClass::Tooling,
            None => PathClass::of(path.as_str()),
        }
    }

    /// Such as "Python", or "Python and React".
    pub fn name(&self) -> String {
        self.iter().map(|part| &part.pack.name).unique().join(" and ")
    }

    /// See [`Pack::test_for`].
    pub fn test_for(&self, source: &ProjectPath, label: &str) -> ProjectPath {
        let part = self.of(source).unwrap_or(self.main());
        part.placed(&part.pack.test_for(&part.own(source).unwrap_or(source.clone()), label))
    }

    /// How a project that Tenon made is laid out and tested, for a prompt.
    pub fn conventions(&self, name: Name) -> String {
        if let Some(pairing) = &self.pairing {
            return pairing.conventions(name.project);
        }
        let of_part = |part: &Part| match &*part.folder {
            "" => part.pack.conventions(name),
            folder => format!("In {folder}/:\n{}", part.pack.conventions(name)),
        };
        self.iter().map(of_part).join("\n")
    }

    pub fn library_form(&self) -> String {
        if self.is_single() {
            return self.main().pack.library_form().into();
        }
        let form = |part: &Part| format!("\"{}:\" and then {}", prefix(part), part.pack.library_form());
        self.iter().map(form).join("; or ")
    }

    /// The part that a library is for, and the library without that part's prefix.
    fn library<'a>(&self, library: &'a str) -> (&Part, &'a str) {
        let named = |part| Some((part, library.strip_prefix(prefix(part))?.strip_prefix(':')?.trim()));
        self.iter().find_map(named).unwrap_or((self.main(), library))
    }

    pub fn is_built_in(&self, library: &str) -> bool {
        let (part, library) = self.library(library);
        part.pack.is_built_in(library)
    }

    pub fn add_library(&self, files: &mut Files, library: &str) -> Result<()> {
        let (part, library) = self.library(library);
        part.change(files, |own| part.pack.add_library(own, library))
    }

    /// See [`Pack::list_planned_files`].
    pub fn list_planned_files(&self, files: &mut Files, planned: &[ProjectPath]) -> Result<()> {
        self.iter().try_for_each(|part| {
            let own = self.own_paths(part, planned);
            let own = own.iter().map(ProjectPath::as_str).collect_vec();
            part.change(files, |files| part.pack.list_planned_files(files, &own))
        })
    }

    pub fn scaffold(&self, name: Name, description: &str, planned: &[ProjectPath]) -> Result<Files> {
        if let Some(pairing) = &self.pairing {
            let paths = planned.iter().map(ProjectPath::as_str).collect_vec();
            return pairing.scaffold(&NewProject { name, description, paths: &paths });
        }
        let mut files = Files::new();
        for part in self.iter() {
            let own = self.own_paths(part, planned);
            let paths = own.iter().map(ProjectPath::as_str).collect_vec();
            let scaffold = part.pack.scaffold(&NewProject { name, description, paths: &paths })?;
            files.extend(scaffold.into_iter().map(|(path, file)| (part.placed(&path), file)));
        }
        Ok(files)
    }

    /// Those of `paths` that are this part's, from its folder.
    pub fn own_paths(&self, part: &Part, paths: &[ProjectPath]) -> Vec<ProjectPath> {
        let is_own = |path: &&ProjectPath| self.of(path).is_some_and(|owner| owner.folder == part.folder);
        paths.iter().filter(is_own).filter_map(|path| part.own(path)).collect()
    }
}

fn prefix(part: &Part) -> &str {
    if part.folder.is_empty() { "." } else { &part.folder }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Languages;

    #[test]
    fn each_path_and_library_goes_to_its_own_part() {
        let languages = Languages::load(&Templates::built_in());
        let part =
            |folder: &str, id| Part { folder: folder.into(), pack: languages.get(id).unwrap().clone() };
        let parts = Parts::new(part("api", "python"), [part("ui", "typescript")], &Templates::built_in());
        let path = |path: &str| ProjectPath::new(path).unwrap();
        let classes = ["api/a.py", "api/tests/test_a.py", "ui/package.json", "ui/a.py", "start.js"];
        assert_eq!(
            classes.map(|it| parts.class(&path(it))),
            [PathClass::Source, PathClass::Test, PathClass::Manifest, PathClass::Data, PathClass::Tooling]
        );
        assert_eq!(parts.class(&path(".tenon/test_results.json")), PathClass::Generated);
        assert_eq!(parts.test_for(&path("ui/src/a.ts"), ""), path("ui/test/a.test.ts"));

        let mut files = parts.scaffold("shop".into(), "", &[path("api/shop.py")]).unwrap();
        ["flask", "ui:zod@4"].iter().for_each(|library| parts.add_library(&mut files, library).unwrap());
        assert!(files.text("api/pyproject.toml").unwrap().contains("flask"));
        assert!(files.text("ui/package.json").unwrap().contains("\"zod\": \"4\""));
    }
}
