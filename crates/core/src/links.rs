//! Symbolic links inside a project.
//!
//! The library stores a link as a link. Agents and checks get [`Files::with_copies`], so none of them has
//! to know of links, and [`restore`] turns what they changed back into changes to the real files.

use std::collections::BTreeMap;
use std::ops::Bound;

use crate::changes::differences;
use crate::{Code, File, Files, ProjectPath, Result};

/// As many as Linux follows before it calls a path a loop.
const MOST_HOPS: usize = 40;

/// Each link's path, and the target that it says.
#[derive(Debug, Clone, Default)]
pub struct Links(BTreeMap<ProjectPath, String>);

impl FromIterator<(ProjectPath, String)> for Links {
    fn from_iter<I: IntoIterator<Item = (ProjectPath, String)>>(links: I) -> Self {
        Self(links.into_iter().collect())
    }
}

impl Links {
    pub fn of(files: &Files) -> Self {
        let links = files.iter().filter(|(_, file)| file.link);
        links.map(|(path, file)| (path.clone(), String::from_utf8_lossy(&file.bytes).into())).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&ProjectPath, &str)> {
        self.0.iter().map(|(link, target)| (link, target.as_str()))
    }

    /// Where a path leads, which need not exist. The root is empty; a loop, or a way out of the project, is `None`.
    pub fn resolve(&self, path: &str) -> Option<String> {
        let (mut real, mut hops) = (String::new(), 0);
        let mut rest: Vec<_> = path.rsplit('/').collect();
        while let Some(part) = rest.pop() {
            match part {
                "" | "." => {}
                ".." if real.is_empty() => return None,
                ".." => real.truncate(real.rfind('/').unwrap_or(0)),
                name => {
                    let folder = real.len();
                    real.extend([if folder == 0 { "" } else { "/" }, name]);
                    if let Some(target) = self.0.get(real.as_str()) {
                        hops += 1;
                        if hops > MOST_HOPS {
                            return None;
                        }
                        real.truncate(folder);
                        rest.extend(target.rsplit('/'));
                    }
                }
            }
        }
        Some(real)
    }

    /// The file that reading or writing `path` reaches.
    pub fn follow(&self, path: &ProjectPath) -> Result<ProjectPath> {
        self.resolve(path.as_str()).and_then(|real| ProjectPath::new(real).ok()).ok_or_else(|| {
            Code::BadPath.error(format!("{path} is a link that leads to no file."), "Remove the link first.")
        })
    }

    /// What removing `path` takes away. As with `rm`, that is a link itself and not its target.
    pub fn unlink(&mut self, path: &ProjectPath) -> ProjectPath {
        let folder = path.as_str().rsplit_once('/').and_then(|(folder, _)| self.resolve(folder));
        let real = folder.map(|folder| format!("{folder}/{}", path.file_name()));
        let real = real.and_then(|real| ProjectPath::new(real.trim_start_matches('/')).ok());
        let real = real.unwrap_or_else(|| path.clone());
        self.0.remove(&real);
        real
    }

    /// Each further name that the links give to a file of `entries`, with that file's own path.
    ///
    /// A link to a folder above itself gives none, nor does a link to a folder that is reached through another.
    pub fn aliases<'a, T>(
        &'a self,
        entries: &'a BTreeMap<ProjectPath, T>,
    ) -> impl Iterator<Item = (ProjectPath, &'a ProjectPath)> {
        self.0.keys().flat_map(move |link| self.aliases_by(link, entries))
    }

    fn aliases_by<'a, T>(
        &self,
        link: &ProjectPath,
        entries: &'a BTreeMap<ProjectPath, T>,
    ) -> Vec<(ProjectPath, &'a ProjectPath)> {
        let file_at =
            |path: &ProjectPath| Some(entries.get_key_value(self.resolve(path.as_str())?.as_str())?.0);
        if let Some(real) = file_at(link) {
            return vec![(link.clone(), real)];
        }
        let Some(folder) = self.folder_of(link) else { return Vec::new() };
        let alias = |path: &ProjectPath| Some((path.inside(&folder)?.below(Some(link)), file_at(path)?));
        inside(entries, &folder).filter_map(alias).collect()
    }

    fn folder_of(&self, link: &ProjectPath) -> Option<String> {
        self.resolve(link.as_str()).filter(|folder| !folder.is_empty() && link.inside(folder).is_none())
    }

    /// The real path of the file at `path`, and all of its aliases.
    pub(crate) fn names_of(&self, path: &ProjectPath) -> Vec<ProjectPath> {
        let Ok(real) = self.follow(path) else { return Vec::new() };
        let leads_there = |link: &&ProjectPath| self.resolve(link.as_str()).as_deref() == Some(real.as_str());
        let direct: Vec<_> = self.0.keys().filter(leads_there).chain([&real]).cloned().collect();
        let mut names = direct.clone();
        for link in self.0.keys() {
            let Some(folder) = self.folder_of(link) else { continue };
            names.extend(direct.iter().filter_map(|name| Some(name.inside(&folder)?.below(Some(link)))));
        }
        names
    }
}

/// The paths of `entries` that lie in `folder`.
pub fn inside<'a, T>(
    entries: &'a BTreeMap<ProjectPath, T>,
    folder: &str,
) -> impl Iterator<Item = &'a ProjectPath> + use<'a, T> {
    // `0` is the character after `/`.
    let (start, end) = (format!("{folder}/"), format!("{folder}0"));
    entries
        .range::<str, _>((Bound::Included(start.as_str()), Bound::Excluded(end.as_str())))
        .map(|(path, _)| path)
}

/// `stored`, with the changes that turned its copies into `changed`. A file that was private stays so.
pub fn restore(stored: &Files, changed: &Files) -> Result<Files> {
    let (before, mut links, mut after) = (stored.with_copies(), Links::of(stored), stored.clone());
    // When all that a link showed is gone, it is the link that was removed, and not the files behind it.
    let shows = |files: &Files, link: &ProjectPath| {
        if before.contains_key(link) {
            files.contains_key(link)
        } else {
            inside(files, link.as_str()).next().is_some()
        }
    };
    links.0.retain(|link, _| {
        let is_gone = shows(&before, link) && !shows(changed, link);
        if is_gone {
            after.remove(link);
        }
        !is_gone
    });
    let mut changes: BTreeMap<ProjectPath, (&ProjectPath, Option<&File>)> = BTreeMap::new();
    for (name, _, new) in differences(&before, changed).filter(|(_, old, new)| !File::same(*old, *new)) {
        let real = if new.is_some() { links.follow(name)? } else { links.unlink(name) };
        if let Some((other, first)) = changes.insert(real, (name, new))
            && !File::same(first, new)
        {
            let message =
                format!("{other} and {name} are one file, by a link, but were changed in different ways.");
            return Err(Code::FileChanged.error(message, "Change only one of them."));
        }
    }
    for (real, (_, new)) in changes {
        let was_private = after.remove(&real).is_some_and(|old| old.private);
        after.extend(new.map(|new| (real, File { private: new.private || was_private, ..new.clone() })));
    }
    Ok(after)
}

/// Whether a link may say `target`: it goes up, no further than the root, and then only down. Such links cannot
/// lead out of the project, however they are chained and whatever they come to point at.
pub fn is_contained(link: &str, target: &str) -> bool {
    let parts = || target.split('/').filter(|part| !matches!(*part, "" | "."));
    let ups = parts().take_while(|part| *part == "..").count();
    let down = parts().skip(ups).collect::<Vec<_>>().join("/");
    let is_relative = !target.is_empty() && !target.starts_with('/');
    is_relative && ups <= link.matches('/').count() && (down.is_empty() || ProjectPath::new(down).is_ok())
}

/// What a link that says `target` should say to be contained, judged by the text alone. `None` if it leads outside.
pub fn contained_target(link: &str, target: &str) -> Option<String> {
    if is_contained(link, target) {
        return Some(target.into());
    }
    let real =
        Links::default().resolve(&format!("{link}/../{target}")).filter(|_| !target.starts_with('/'))?;
    Some(relative_target(link, &real))
}

/// The target that leads from `link` to `real`, both of which are given from the project's root.
pub fn relative_target(link: &str, real: &str) -> String {
    let from: Vec<_> =
        link.rsplit_once('/').map(|(folder, _)| folder.split('/').collect()).unwrap_or_default();
    let to: Vec<_> = real.split_terminator('/').collect();
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let parts = [&vec![".."; from.len() - shared][..], &to[shared..]].concat();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(path: &str) -> ProjectPath {
        ProjectPath::new(path).unwrap()
    }

    fn project() -> Files {
        let mut files = Files::of([("docs/a", "a"), ("docs/b", "b"), ("docs2/c", "c")]).unwrap();
        let links = [("top", "manual/a"), ("manual", "docs/"), ("docs/up", ".."), ("x", "y"), ("y", "x")];
        files.extend(links.map(|(link, target)| (path(link), File::link_to(target))));
        files
    }

    #[test]
    fn copies_stand_for_links_and_change_together() {
        let mut copies = project().with_copies();
        let names: Vec<_> = copies.keys().map(ProjectPath::as_str).collect();
        assert_eq!(names, ["docs/a", "docs/b", "docs2/c", "manual/a", "manual/b", "top"]);
        assert_eq!(restore(&project(), &copies).unwrap(), project());

        copies.write(path("top"), "changed");
        copies.write(path("manual/new"), "new");
        let mut expected = project();
        expected.extend(Files::of([("docs/a", "changed"), ("docs/new", "new")]).unwrap());
        assert_eq!(restore(&project(), &copies).unwrap(), expected);
        assert_eq!(expected.with_copies(), copies);
    }

    #[test]
    fn removing_a_link_leaves_its_target() {
        let cases: [(&[&str], &str); 3] =
            [(&["top"], "top"), (&["manual/a", "manual/b"], "manual"), (&["manual/b"], "docs/b")];
        for (removed, gone) in cases {
            let (mut copies, mut expected) = (project().with_copies(), project());
            copies.retain(|path, _| !removed.contains(&path.as_str()));
            expected.remove(gone);
            assert_eq!(restore(&project(), &copies).unwrap(), expected, "{removed:?}");
        }
    }

    #[test]
    fn two_different_changes_to_one_file_are_refused() {
        let mut copies = project().with_copies();
        copies.extend(Files::of([("top", "1"), ("docs/a", "2")]).unwrap());
        assert_eq!(restore(&project(), &copies).unwrap_err().code, Code::FileChanged);
    }

    #[test]
    fn a_target_goes_up_and_then_down() {
        for target in ["b", "./b/", "..", "../c/d", "."] {
            assert!(is_contained("a/link", target), "{target}");
        }
        for target in ["", "/b", "../..", "b/../c", "C:/b", "..\\..\\b"] {
            assert!(!is_contained("a/link", target), "{target}");
        }
        for (real, target) in [("a/b", "b"), ("c/d", "../c/d"), ("a", "."), ("", "..")] {
            assert_eq!(relative_target("a/link", real), target);
        }
    }
}
