//! The one door through which an agent changes the project.

use ignore::overrides::{Override, OverrideBuilder};
use tenon_core::edits::{check_rewrite, replace_once, resolve, with_same_last_line};
use tenon_core::paths::PathClass;
use tenon_core::{limits, syntax};

use super::workspace::Workspace;
use crate::{Code, Files, ProjectPath, Result};

/// The files that `--only` lets a refinement change.
pub(crate) struct Scope(Override, String);

impl Scope {
    pub fn new(globs: &[String]) -> Result<Self> {
        let mut builder = OverrideBuilder::new("");
        let bad = |cause| {
            Code::BadGlob
                .error(format!("--only is not a valid glob: {cause}."), "Write it like 'src/**/*.py'.")
        };
        for glob in globs {
            let glob = glob.trim_start_matches("./").trim_end_matches('/');
            builder.add(glob).map_err(bad)?.add(&format!("{glob}/**")).map_err(bad)?;
        }
        Ok(Self(builder.build().map_err(bad)?, globs.join(", ")))
    }

    pub fn check(&self, path: &ProjectPath) -> Result<(), String> {
        if self.0.matched(path.as_str(), false).is_ignore() {
            return Err(format!("{path} may not change: the user allows only {}.", self.1));
        }
        Ok(())
    }
}

/// A turn's changes, which are taken whole or not at all. Its errors are addressed to the model.
pub(super) struct Change<'a> {
    work: &'a Workspace<'a>,
    pub files: Files,
    pub libraries: Vec<String>,
    pub written: Vec<ProjectPath>,
}

impl<'a> Change<'a> {
    pub fn to(work: &'a Workspace<'a>) -> Self {
        Self {
            work,
            files: work.files.clone(),
            libraries: work.analysis.libraries.clone(),
            written: Vec::new(),
        }
    }

    pub fn resolve(&self, name: &str) -> Result<ProjectPath, String> {
        let planned = self
            .work
            .analysis
            .files
            .iter()
            .map(|file| &file.path)
            .filter(|path| !self.files.contains_key(*path));
        let path = resolve(name, self.files.keys().chain(planned))?;
        // A planned file's twin, under `src/` or as a package, would be imported in its place, so the planned one is meant.
        let analysis = &self.work.analysis;
        let is_new = !self.files.contains_key(&path) && analysis.file(path.as_str()).is_none();
        let imported =
            |path: &ProjectPath| path.as_str().trim_start_matches("src/").replace("/__init__.py", ".py");
        let meant = analysis.files.iter().find(|file| is_new && imported(&file.path) == imported(&path));
        Ok(meant.map_or(path, |file| file.path.clone()))
    }

    fn writable(&self, name: &str) -> Result<ProjectPath, String> {
        let path = self.resolve(name)?;
        let is_kept = path
            .as_str()
            .split('/')
            .any(|part| [".tenon", ".git"].iter().any(|kept| part.eq_ignore_ascii_case(kept)));
        match self.work.pack.class(&path) {
            PathClass::Test | PathClass::Fixture => Err(format!(
                "{path} belongs to the locked tests, which you cannot change. Change the code instead."
            )),
            PathClass::Manifest => Err(format!("{path} is a manifest, which you cannot change.")),
            role if role == PathClass::Settings || is_kept => {
                Err(format!("{path} sets how the project is checked, so you cannot change it."))
            }
            _ => self.work.scope.check(&path).map(|()| path),
        }
    }

    pub fn write(&mut self, name: &str, text: &str) -> Result<(), String> {
        let path = self.writable(name)?;
        let before = self.files.decoded(path.as_str()).filter(|_| !self.is_stub(&path)).unwrap_or_default();
        let planned = self.work.analysis.file(path.as_str());
        check_rewrite(&before, text)?;
        let declared = planned.map(|file| file.names()).unwrap_or_default();
        if let Some(lost) = declared.iter().find(|name| !text.contains(name.as_str())) {
            return Err(format!(
                "{path} must define {lost}, which this version lacks. Give the complete file."
            ));
        }
        let mut text = with_same_last_line(&before, text);
        if self.work.base.is_none() {
            text = self.work.analysis.mended_code(&path, text);
        }
        self.put(path, &text)
    }

    pub fn edit(&mut self, name: &str, old: &str, new: &str) -> Result<(), String> {
        let path = self.writable(name)?;
        let before = self
            .files
            .decoded(path.as_str())
            .ok_or_else(|| format!("There is no text file {path} to edit."))?;
        // A stub has nothing to lose, so an edit that replaces nothing in it can only mean the whole file.
        if old.trim().is_empty() && self.is_stub(&path) {
            return self.write(name, new);
        }
        let text = replace_once(&before, old, new).map_err(|problem| format!("{path}: {problem}"))?;
        self.put(path, &text)
    }

    fn is_stub(&self, path: &ProjectPath) -> bool {
        let text = self.files.text(path.as_str()).unwrap_or_default();
        self.work.analysis.file(path.as_str()).is_some_and(|file| file.stub() == text)
    }

    fn put(&mut self, path: ProjectPath, text: &str) -> Result<(), String> {
        let clashes = |other: &&ProjectPath| {
            **other != path && (other.as_str().eq_ignore_ascii_case(path.as_str()) || path.nests_with(other))
        };
        if let Some(other) = self.files.keys().find(clashes) {
            return Err(format!("{path} cannot exist beside {other}."));
        }
        let bytes = self.work.run.secrets().checked_save(path.as_str(), self.files.get(&path), text)?;
        self.files.write(path.clone(), bytes);
        limits::PROJECT_FILES.check(self.files.len() as u64).map_err(|error| error.message)?;
        self.written.push(path);
        Ok(())
    }

    pub fn set_libraries(&mut self, libraries: Vec<String>) -> Result<(), String> {
        let (work, pack) = (self.work, &self.work.pack);
        let libraries = libraries.into_iter().filter(|library| !pack.is_built_in(library)).collect();
        let analysis = tenon_core::analysis::Analysis { libraries, ..work.analysis.clone() };
        // A project that is still as it was scaffolded starts from a new scaffold, so that a library can also go.
        let scaffolded = work.analysis.manifests(pack, &Files::new()).is_ok_and(|scaffold| {
            scaffold
                .iter()
                .filter(|(path, _)| pack.class(*path) == PathClass::Manifest)
                .all(|(path, file)| self.files.get(path) == Some(file))
        });
        let start =
            work.base.as_ref().filter(|_| !scaffolded).map_or_else(Files::new, |base| base.files.clone());
        let manifests =
            analysis.manifests(pack, &start).map_err(|error| format!("{} {}", error.message, error.hint))?;
        self.files.retain(|path, _| pack.class(path) != PathClass::Manifest);
        self.files.extend(manifests.into_iter().filter(|(path, _)| pack.class(path) == PathClass::Manifest));
        self.libraries = analysis.libraries;
        Ok(())
    }

    /// The first syntax error that these changes bring in.
    pub fn syntax_error(&self) -> Option<String> {
        let error = |files: &Files, path: &ProjectPath| {
            syntax::parses(path.as_str(), &files.decoded(path.as_str())?).err()
        };
        let new_error = |path| error(&self.files, path).filter(|_| error(&self.work.files, path).is_none());
        self.written.iter().find_map(new_error).map(|finding| finding.to_string())
    }
}
