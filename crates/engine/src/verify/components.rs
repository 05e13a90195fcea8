//! Finds the parts that a project consists of.

use std::collections::{BTreeSet, HashSet};

use tenon_core::language::{Languages, Pack, Part, ProjectSettings};
use tenon_core::paths::{PathClass, may_be_broken};
use tenon_core::verdict::{Receipt, Sources};

use crate::{Files, ProjectPath, Result};

/// A folder with its language.
#[derive(Clone)]
pub(super) struct Component {
    pub folder: String,
    pub pack: Pack,
    /// The folders of other parts that lie inside this one, relative to it.
    others: HashSet<String>,
    pub receipt: Option<Receipt>,
}

impl Component {
    pub fn new(folder: &str, pack: &Pack, receipt: Option<Receipt>) -> Self {
        Self { folder: folder.into(), pack: pack.clone(), others: HashSet::new(), receipt }
    }

    /// What a file of the whole project is for, if it is this part's.
    pub fn class(&self, path: &ProjectPath) -> Option<PathClass> {
        self.own_class(&if self.folder.is_empty() { path.clone() } else { path.inside(&self.folder)? })
    }

    fn own_class(&self, path: &ProjectPath) -> Option<PathClass> {
        (!is_in_any(path, &self.others)).then(|| self.pack.class(path))
    }

    pub fn sources(&self, project: &Files) -> Sources {
        Sources::new(project.folder(&self.folder), |path| self.own_class(path))
    }
}

pub(super) fn is_in_any(path: &ProjectPath, folders: &HashSet<String>) -> bool {
    path.folders().any(|folder| folders.contains(folder))
}

pub(super) fn planned(receipt: &Receipt, languages: &Languages) -> Result<Vec<Component>> {
    let place = |(index, part): (usize, &tenon_core::verdict::Part)| {
        let folders = receipt.parts.iter().filter_map(|other| ProjectPath::new(other.folder.as_str()).ok());
        let inside = |other: ProjectPath| {
            if part.folder.is_empty() { Some(other) } else { other.inside(&part.folder) }
        };
        let others = folders.filter_map(inside).map(|other| other.to_string()).collect();
        let place =
            Component::new(&part.folder, languages.get(&part.language)?, Some(receipt.of_part(index)));
        Ok(Component { others, ..place })
    };
    receipt.parts.iter().enumerate().map(place).collect()
}

fn has_manifest(files: &Files, pack: &Pack) -> bool {
    files.keys().any(|path| !path.as_str().contains('/') && pack.class(path) == PathClass::Manifest)
}

/// The outermost folders that have a manifest, and code besides tests.
fn packages(files: &Files, languages: &Languages) -> Vec<Component> {
    let is_manifest =
        |path: &ProjectPath| languages.iter().any(|pack| pack.class(path.file_name()) == PathClass::Manifest);
    // One that lies deeper among examples or fixtures is not the project's.
    let is_sample = |path: &ProjectPath| path.folders().count() > 1 && may_be_broken(path.as_str());
    let manifests = files.keys().filter(|path| is_manifest(path) && !is_sample(path));
    let mut found: Vec<Component> = Vec::new();
    for folder in manifests.filter_map(|path| path.folders().last()).collect::<BTreeSet<_>>() {
        if found.iter().any(|outer| folder.starts_with(&format!("{}/", outer.folder))) {
            continue;
        }
        let own = files.folder(folder);
        let Some(pack) = languages.recognise(&own).filter(|pack| has_manifest(&own, pack)) else { continue };
        // A folder of tests with a manifest, as .NET has, is no part of its own.
        let mut classes = own.keys().map(|path| pack.class(&format!("{folder}/{path}")));
        if classes.any(|class| matches!(class, PathClass::Source | PathClass::Manifest | PathClass::Settings))
        {
            found.push(Component::new(folder, pack, None));
        }
    }
    found
}

/// The parts of a folder with no receipt: its root, or, if that has no manifest, the folders in it that have one.
/// Also gives the packages in other languages that lie inside such a root.
pub(super) fn recognised(files: &Files, languages: &Languages) -> (Vec<Component>, Vec<Component>) {
    let place = |files: &Files| Some(Component::new("", languages.recognise(files)?, None));
    let mut inner = packages(files, languages);
    let others: HashSet<String> = inner.iter().map(|part| part.folder.clone()).collect();
    let is_whole = |root: &Component| {
        let is_outside = |path: &&ProjectPath| !is_in_any(path, &others);
        let tests_lie_outside = inner.iter().all(|part| part.pack.id == root.pack.id)
            && files.keys().filter(is_outside).any(|path| root.pack.class(path).is_test_side());
        let has_own_commands = ProjectSettings::of(files).is_ok_and(|own| own.test.is_some());
        inner.is_empty() || tests_lie_outside || has_own_commands || has_manifest(files, &root.pack)
    };
    if let Some(root) = place(files).filter(is_whole) {
        inner.retain(|part| !part.pack.extensions.iter().any(|ending| root.pack.extensions.contains(ending)));
        return (vec![root], inner);
    }
    let outside = files.iter().filter(|(path, _)| !is_in_any(path, &others));
    let outside: Files = outside.map(|(path, file)| (path.clone(), file.clone())).collect();
    let rest = place(&outside).map(|root| Component { others, ..root });
    inner.extend(rest.filter(|root| !root.sources(files).product.is_empty()));
    (inner, Vec::new())
}

/// Every part of a project that has no receipt, whatever lies inside another too.
pub(crate) fn parts_of(files: &Files, languages: &Languages) -> Vec<Part> {
    let (outer, inner) = recognised(files, languages);
    outer.into_iter().chain(inner).map(|Component { folder, pack, .. }| Part { folder, pack }).collect()
}

/// `root` and the packages `inside` it, as parts that do not overlap.
pub(super) fn side_by_side(root: Component, inside: Vec<Component>) -> Vec<Component> {
    let others = inside.iter().map(|part| part.folder.clone()).collect();
    [vec![Component { others, ..root }], inside].concat()
}
