//! The changes that an agent asks for, and the checks on each. Errors are addressed to the model.

use ignore::gitignore::GitignoreBuilder;
use itertools::Itertools as _;
use tenon_core::analysis::{Analysis, Mend};
use tenon_core::edits::{check_rewrite, replace_all, replace_once, resolve, with_same_last_line};
use tenon_core::paths::PathClass;
use tenon_core::text::head_and_tail;
use tenon_core::{limits, syntax, validate};

use super::rights::Side;
use super::runner::Effects;
use super::workspace::Workspace;
use crate::models::Profile;
use crate::{File, Files, ProjectPath};

/// The project with one reply's changes, which the workspace has not taken yet.
#[derive(Clone)]
pub(super) struct Pending {
    pub files: Files,
    pub libraries: Vec<String>,
    pub written: Vec<ProjectPath>,
    side: Side,
    mends: Vec<Mend>,
    /// The model can see which files there are, so a new path is no slip for one of them.
    knows_paths: bool,
}

impl Pending {
    pub fn of(work: &Workspace, side: Side, profile: &Profile) -> Self {
        Self {
            files: work.files.clone(),
            libraries: work.analysis.libraries.clone(),
            written: Vec::new(),
            side,
            mends: profile.mends.clone(),
            knows_paths: work.request.work.is_explored(profile),
        }
    }

    /// The file that is meant where a model writes one called `name`.
    fn target(&self, work: &Workspace, name: &str) -> Result<ProjectPath, String> {
        let planned = work.analysis.files.iter().map(|file| &file.path);
        let present = self.files.keys().filter(|path| !self.knows_paths || path.as_str() == name);
        let path = resolve(name, present.chain(planned.clone()).unique())?;
        // The same module under `src/`, or as a package, would be imported in place of the planned file.
        let module = |path: &ProjectPath| path.as_str().trim_start_matches("src/").replace("/__init__.", ".");
        let is_stray = !self.knows_paths
            && !self.files.contains_key(&path)
            && work.analysis.file(path.as_str()).is_none();
        Ok(planned.into_iter().find(|it| is_stray && module(it) == module(&path)).cloned().unwrap_or(path))
    }

    pub fn write(&mut self, work: &Workspace, name: &str, text: &str) -> Result<(), String> {
        let path = self.target(work, name)?;
        self.side.check(work, &path, Some(&File::new(text.to_owned())))?;
        let before =
            self.files.decoded(path.as_str()).filter(|_| !self.is_stub(work, &path)).unwrap_or_default();
        check_rewrite(&before, text)?;
        let planned = work.analysis.file(path.as_str()).filter(|_| self.side == Side::Code);
        let declared = planned.map(|file| file.names()).unwrap_or_default();
        if let Some(lost) = declared.iter().find(|name| !text.contains(name.as_str())) {
            return Err(format!(
                "{path} must define {lost}, which this version lacks. Give the complete file."
            ));
        }
        let (text, _) = work.mend(&self.mends, &path, with_same_last_line(&before, text), None);
        self.put_text(work, path, &text)
    }

    pub fn edit(
        &mut self,
        work: &Workspace,
        name: &str,
        old: &str,
        new: &str,
        all: bool,
    ) -> Result<(), String> {
        let found = resolve(name, self.files.keys()).ok().filter(|path| self.files.contains_key(path));
        let path = found.map_or_else(|| self.target(work, name), Ok)?;
        // A stub has nothing to lose, so an edit that replaces nothing in it can only mean the whole file.
        if old.trim().is_empty() && self.is_stub(work, &path) {
            return self.write(work, name, new);
        }
        let before =
            self.files.decoded(path.as_str()).ok_or(format!("There is no text file {path} to edit."))?;
        self.side.check(work, &path, work.files.get(&path).or(self.files.get(&path)))?;
        if old.is_empty() && self.knows_paths {
            let gap = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
            return self.put_text(work, path, &format!("{before}{gap}{new}"));
        }
        let replace = if all { replace_all } else { replace_once };
        let text = replace(&before, old, new).map_err(|problem| format!("{path}: {problem}"))?;
        self.put_text(work, path, &text)
    }

    /// Moves a file, or all that is in a folder.
    pub fn rename(&mut self, work: &Workspace, from: &str, to: &str) -> Result<(), String> {
        let ((from, paths), mut moved) = (self.under(from)?, self.clone());
        let into = resolve(to.trim_end_matches('/'), [])?;
        for path in paths {
            let new = match path.inside(from.as_str()) {
                Some(rest) => rest.below(Some(&into)),
                None if to.ends_with('/') => resolve(path.file_name(), [])?.below(Some(&into)),
                None => into.clone(),
            };
            if moved.files.contains_key(&new) && !moved.is_stub(work, &new) {
                return Err(format!("{new} exists already."));
            } else if work.parts.class(&path) == PathClass::Secret {
                return Err(format!("{path} holds secrets, so only the user may move it."));
            }
            moved.remove(work, &path)?;
            moved.put(work, new, self.files[&path].clone())?;
        }
        *self = moved;
        Ok(())
    }

    /// Deletes a file, or all that is in a folder.
    pub fn delete(&mut self, work: &Workspace, name: &str) -> Result<(), String> {
        let mut left = self.clone();
        self.under(name)?.1.iter().try_for_each(|path| left.remove(work, path))?;
        *self = left;
        Ok(())
    }

    /// The place called `name`, and the files that are there or inside it.
    fn under(&self, name: &str) -> Result<(ProjectPath, Vec<ProjectPath>), String> {
        let is_exact = |path: &&ProjectPath| path.as_str() == name;
        let place = resolve(name.trim_end_matches('/'), self.files.keys().filter(is_exact))?;
        let is_there = |path: &&ProjectPath| **path == place || path.inside(place.as_str()).is_some();
        let paths = self.files.keys().filter(is_there).cloned().collect_vec();
        if paths.is_empty() {
            Err(format!("There is no file or folder {place}."))
        } else {
            Ok((place, paths))
        }
    }

    /// Takes what a command did to the files, as far as the role may do it. Says what became of each.
    pub fn keep(&mut self, work: &Workspace, effects: Effects) -> String {
        let mut ignored = GitignoreBuilder::new("");
        let rules = work.files.decoded(".gitignore").unwrap_or_default();
        rules.lines().for_each(|line| _ = ignored.add_line(None, line));
        let ignored = ignored.build().ok();
        let is_ignored = |path: &ProjectPath| {
            ignored
                .as_ref()
                .is_some_and(|it| it.matched_path_or_any_parents(path.as_str(), false).is_ignore())
        };
        let mut lines = Vec::new();
        // Removals come first, so that a file may take the place of a folder.
        for (path, file) in effects.files().sorted_by_key(|(_, file)| file.is_some()) {
            let (is_new, class) = (!self.files.contains_key(&path), work.parts.class(&path));
            let kept = match file {
                _ if is_new && (class == PathClass::Generated || is_ignored(&path)) => continue,
                None => self.remove(work, &path),
                Some(file) if file.decoded().is_none() && class != PathClass::Fixture => {
                    Err("It is not text.".into())
                }
                Some(file) => {
                    let (old, text) = (self.files.get(&path), String::from_utf8_lossy(&file.bytes));
                    let leak = work.journal.secrets().leak(path.as_str(), old, &text);
                    let private = old.is_some_and(|old| old.private);
                    leak.and_then(|()| self.put(work, path.clone(), File { private, ..file }))
                }
            };
            lines.push(
                kept.map_or_else(|why| format!("Not kept: {path}. {why}"), |()| format!("Kept: {path}")),
            );
        }
        if lines.is_empty() { "It changed no file.".into() } else { head_and_tail(&lines.join("\n"), 3000) }
    }

    fn is_stub(&self, work: &Workspace, path: &ProjectPath) -> bool {
        let text = self.files.text(path.as_str()).unwrap_or_default();
        work.analysis.file(path.as_str()).is_some_and(|file| file.stub() == text)
    }

    fn put_text(&mut self, work: &Workspace, path: ProjectPath, text: &str) -> Result<(), String> {
        let old = self.files.get(&path);
        let bytes = work.journal.secrets().checked_save(path.as_str(), old, text)?;
        let file = File { bytes: bytes.into(), ..old.cloned().unwrap_or_default() };
        self.put(work, path, file)
    }

    fn put(&mut self, work: &Workspace, path: ProjectPath, file: File) -> Result<(), String> {
        self.side.check(work, &path, Some(&file))?;
        let clashes = |other: &&ProjectPath| {
            **other != path && (other.as_str().eq_ignore_ascii_case(path.as_str()) || path.nests_with(other))
        };
        if !self.files.contains_key(&path) {
            if let Some(other) = self.files.keys().find(clashes) {
                return Err(format!("{path} cannot exist beside {other}."));
            }
            limits::PROJECT_FILES.check(self.files.len() as u64 + 1).map_err(|error| error.message)?;
        }
        self.files.insert(path.clone(), file.clone());
        // The copies that stand for links to it change too.
        self.files.write(path.clone(), file.bytes);
        self.written.push(path);
        Ok(())
    }

    fn remove(&mut self, work: &Workspace, path: &ProjectPath) -> Result<(), String> {
        self.side.check(work, path, None)?;
        self.files.remove(path);
        self.written.push(path.clone());
        Ok(())
    }

    pub fn set_libraries(&mut self, work: &Workspace, mut libraries: Vec<String>) -> Result<(), String> {
        libraries.retain(|library| !work.parts.is_built_in(library));
        let is_manifest = |path: &ProjectPath| work.parts.class(path) == PathClass::Manifest;
        let has_manifests = |made: Files| {
            let is_written = |path: &ProjectPath| is_manifest(path) && path.extension() != Some("lock");
            made.iter().all(|(path, file)| !is_written(path) || self.files.get(path) == Some(file))
        };
        // Manifests that are still as the plan made them are made anew, so that a library can also go.
        let (none, existing) = (Files::new(), work.request.work.existing().map(|it| &it.files));
        let is_as_made = |from: &&Files| work.analysis.manifests(work.parts, from).is_ok_and(has_manifests);
        let is_edited = existing.is_some() && work.written.iter().any(is_manifest);
        let from = [&none]
            .into_iter()
            .find(is_as_made)
            .or(is_edited.then_some(&self.files))
            .or(existing)
            .unwrap_or(&none);
        let analysis = Analysis { libraries, ..work.analysis.clone() };
        let manifests = analysis.manifests(work.parts, from);
        let manifests = manifests.map_err(|error| format!("{} {}", error.message, error.hint))?;
        self.files.retain(|path, _| !is_manifest(path));
        self.files.extend(manifests.into_iter().filter(|(path, _)| is_manifest(path)));
        self.libraries = analysis.libraries;
        Ok(())
    }
}

/// The first syntax error in `paths`, in code or in data, that they did not have `before`.
pub(super) fn syntax_error(files: &Files, before: &Files, paths: &[ProjectPath]) -> Option<String> {
    let error = |files: &Files, path: &ProjectPath| {
        let text = files.decoded(path.as_str())?;
        syntax::parses(path.as_str(), &text).err().or_else(|| validate::malformed(path.as_str(), &text))
    };
    let new_error = |path| error(files, path).filter(|_| error(before, path).is_none());
    let meant_to_parse = paths.iter().filter(|path| PathClass::of(path.as_str()) != PathClass::Fixture);
    meant_to_parse.unique().find_map(new_error).map(|finding| finding.to_string())
}
