//! What an agent may change, and the checks on each change. Errors are addressed to the model.

use ignore::overrides::{Override, OverrideBuilder};
use tenon_core::analysis::{Analysis, Mend};
use tenon_core::edits::{check_rewrite, replace_once, resolve, with_same_last_line};
use tenon_core::paths::PathClass;
use tenon_core::{limits, syntax, validate};

use super::workspace::Workspace;
use crate::{Code, Files, ProjectPath, Result};

/// The files that `--only` lets a refinement change.
pub(crate) struct Scope(Override, String);

impl Scope {
    pub fn new(globs: &[String]) -> Result<Self> {
        let mut builder = OverrideBuilder::new("");
        let bad = |cause| {
            Code::BadGlob.error(format!("A glob is not valid: {cause}."), "Write it like 'src/**/*.py'.")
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

/// The project with one reply's changes, which the workspace has not taken yet.
pub(super) struct Pending {
    pub files: Files,
    pub libraries: Vec<String>,
    pub written: Vec<ProjectPath>,
}

impl Pending {
    pub fn of(work: &Workspace) -> Self {
        Self { files: work.files.clone(), libraries: work.analysis.libraries.clone(), written: Vec::new() }
    }

    /// The file that `name` means, if an agent may change it.
    fn writable(&self, work: &Workspace, name: &str) -> Result<ProjectPath, String> {
        let planned = work.analysis.files.iter().map(|file| &file.path);
        let unwritten = planned.clone().filter(|path| !self.files.contains_key(*path));
        let path = resolve(name, self.files.keys().chain(unwritten))?;
        // The same module under `src/`, or as a package, would be imported in place of the planned file.
        let module = |path: &ProjectPath| path.as_str().trim_start_matches("src/").replace("/__init__.", ".");
        let is_new = !self.files.contains_key(&path) && work.analysis.file(path.as_str()).is_none();
        let path =
            planned.into_iter().find(|it| is_new && module(it) == module(&path)).cloned().unwrap_or(path);

        let is_reserved =
            path.as_str().to_lowercase().split('/').any(|part| [".tenon", ".git"].contains(&part));
        match work.pack.class(&path) {
            PathClass::Test | PathClass::Fixture => Err(format!(
                "{path} belongs to the locked tests, which you cannot change. Change the code instead."
            )),
            PathClass::Manifest => Err(format!("{path} is a manifest, which you cannot change.")),
            class if class == PathClass::Settings || is_reserved => {
                Err(format!("{path} sets how the project is checked, so you cannot change it."))
            }
            _ => work.scope.check(&path).map(|()| path),
        }
    }

    pub fn write(&mut self, work: &Workspace, name: &str, text: &str, mends: &[Mend]) -> Result<(), String> {
        let path = self.writable(work, name)?;
        let before =
            self.files.decoded(path.as_str()).filter(|_| !self.is_stub(work, &path)).unwrap_or_default();
        check_rewrite(&before, text)?;
        let declared = work.analysis.file(path.as_str()).map(|file| file.names()).unwrap_or_default();
        if let Some(lost) = declared.iter().find(|name| !text.contains(name.as_str())) {
            return Err(format!(
                "{path} must define {lost}, which this version lacks. Give the complete file."
            ));
        }
        let (text, _) = work.mend(mends, &path, with_same_last_line(&before, text), None);
        self.put(work, path, &text)
    }

    pub fn edit(
        &mut self,
        work: &Workspace,
        name: &str,
        old: &str,
        new: &str,
        mends: &[Mend],
    ) -> Result<(), String> {
        let path = self.writable(work, name)?;
        let before =
            self.files.decoded(path.as_str()).ok_or(format!("There is no text file {path} to edit."))?;
        // A stub has nothing to lose, so an edit that replaces nothing in it can only mean the whole file.
        if old.trim().is_empty() && self.is_stub(work, &path) {
            return self.write(work, name, new, mends);
        }
        let text = replace_once(&before, old, new).map_err(|problem| format!("{path}: {problem}"))?;
        self.put(work, path, &text)
    }

    fn is_stub(&self, work: &Workspace, path: &ProjectPath) -> bool {
        let text = self.files.text(path.as_str()).unwrap_or_default();
        work.analysis.file(path.as_str()).is_some_and(|file| file.stub() == text)
    }

    fn put(&mut self, work: &Workspace, path: ProjectPath, text: &str) -> Result<(), String> {
        let clashes = |other: &&ProjectPath| {
            **other != path && (other.as_str().eq_ignore_ascii_case(path.as_str()) || path.nests_with(other))
        };
        if let Some(other) = self.files.keys().find(clashes) {
            return Err(format!("{path} cannot exist beside {other}."));
        }
        let bytes = work.journal.secrets().checked_save(path.as_str(), self.files.get(&path), text)?;
        self.files.write(path.clone(), bytes);
        self.written.push(path);
        limits::PROJECT_FILES.check(self.files.len() as u64).map_err(|error| error.message)
    }

    pub fn set_libraries(&mut self, work: &Workspace, mut libraries: Vec<String>) -> Result<(), String> {
        libraries.retain(|library| !work.pack.is_built_in(library));
        let is_manifest = |path: &ProjectPath| work.pack.class(path) == PathClass::Manifest;
        // Manifests that are still as they were scaffolded are made anew, so that a library can also go.
        let is_scaffolded = work.analysis.manifests(work.pack, &Files::new()).is_ok_and(|scaffold| {
            let is_written = |path: &ProjectPath| is_manifest(path) && path.extension() != Some("lock");
            scaffold.iter().all(|(path, file)| !is_written(path) || self.files.get(path) == Some(file))
        });
        let existing = work.request.work.existing().filter(|_| !is_scaffolded);
        let analysis = Analysis { libraries, ..work.analysis.clone() };
        let manifests = analysis.manifests(work.pack, existing.map_or(&Files::new(), |it| &it.files));
        let manifests = manifests.map_err(|error| format!("{} {}", error.message, error.hint))?;
        self.files.retain(|path, _| !is_manifest(path));
        self.files.extend(manifests.into_iter().filter(|(path, _)| is_manifest(path)));
        self.libraries = analysis.libraries;
        Ok(())
    }

    /// The first syntax error that these changes bring in, in code or in data.
    pub fn syntax_error(&self, work: &Workspace) -> Option<String> {
        let error = |files: &Files, path: &ProjectPath| {
            let text = files.decoded(path.as_str())?;
            syntax::parses(path.as_str(), &text).err().or_else(|| validate::malformed(path.as_str(), &text))
        };
        let new_error = |path| error(&self.files, path).filter(|_| error(&work.files, path).is_none());
        self.written.iter().find_map(new_error).map(|finding| finding.to_string())
    }
}
