//! Exporting to a folder that the library remembers, and pulling the user's edits back from it.

use std::collections::HashSet;
use std::path::Path;

use tenon_core::changes::{self, Conflict};
use tenon_core::render::SPEC_FILE;
use tenon_core::secrets::{self, SecretFile};
use tenon_core::{archive, report};

use super::conflicts;
use super::disk::{self, Probed, Target};
use super::import::{Gathered, read_with_links};
use super::store::FolderRecord;
use super::{LeftOut, Library, Project, Updated};
use crate::{Code, ErrorAction, File, Files, LocalPath, ProjectPath, Result};

pub(crate) const NOT_COVERED: &str =
    "The project's verdict does not cover your changes. Verify the folder to judge them.";

/// What an export did to a folder.
#[derive(Default)]
pub(super) struct Delivery {
    pub written: Vec<ProjectPath>,
    pub removed: Vec<ProjectPath>,
    pub kept: Vec<ProjectPath>,
    pub conflicts: Vec<Conflict>,
    pub notes: Vec<String>,
}

/// A folder that came from a project.
struct TrackedFolder {
    /// The project as the folder last received it.
    base: Files,
    /// What is there now, at those paths and at the ones that are coming.
    found: Probed,
}

impl Library {
    /// `None` unless the folder still holds something of what this project gave to it or took from it.
    fn recognise(&self, id: &str, root: &Path, coming: &Files) -> Result<Option<TrackedFolder>> {
        let record = self.folder_record(id, root)?.filter(|_| root.is_dir());
        let Some(FolderRecord { mut base, pending }) = record else { return Ok(None) };
        let known = [coming.clone(), pending.clone(), base.clone()].into_iter().flatten().collect();
        let found = disk::probe(root, &known)?;
        base.extend(pending.into_iter().filter(|(path, file)| found.files.get(path) == Some(file)));
        let is_ours = base.keys().any(|path| found.files.contains_key(path));
        Ok(is_ours.then_some(TrackedFolder { base, found }))
    }

    /// Takes the folder for an export of this project, or refuses without having written to it.
    pub(super) fn claim_folder(&self, id: &str, root: &Path) -> Result<Target> {
        if self.folder_record(id, root)?.is_none() {
            return Target::claim_empty(root);
        }
        Target::recover(root)?;
        if self.holds_project(id, root)? { Target::claim(root) } else { Target::claim_empty(root) }
    }

    pub(super) fn holds_project(&self, id: &str, root: &Path) -> Result<bool> {
        self.recognise(id, root, &Files::new()).map(|known| known.is_some())
    }

    /// Whether the folder is this project's, and its spec was edited since it was last given or taken.
    pub(crate) fn has_edited_spec(&self, id: &str, root: &Path) -> Result<bool> {
        Ok(self.recognise(id, root, &Files::new())?.is_some_and(|TrackedFolder { base, found }| {
            found.files.get(SPEC_FILE).is_some_and(|spec| !File::same(base.get(SPEC_FILE), Some(spec)))
        }))
    }

    /// The project whose files the folder holds.
    pub(crate) fn project_in(&self, root: &Path) -> Result<Option<String>> {
        for id in self.projects_of(root)? {
            if self.holds_project(&id, root)? {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Whether that version is what the folder was last given.
    pub(crate) fn folder_has(&self, id: &str, root: &Path, version: u32) -> Result<bool> {
        let (base, files) =
            (self.folder_record(id, root)?.map(|it| it.base), self.files_with_links(id, Some(version))?);
        Ok(changes::differences(&base.unwrap_or_default(), &files).all(|(path, ..)| report::is_record(path)))
    }

    /// A version's files as they leave the library. A project that Tenon did not make is given none of its records.
    pub(super) fn outgoing_files(&self, id: &str, version: Option<u32>) -> Result<Files> {
        let mut files = self.files_with_links(id, version)?;
        if self.has_baseline(id, version)? {
            files.retain(|path, _| !report::is_record(path));
        }
        Ok(files)
    }

    /// `target` is the claim on `root`.
    pub(super) fn export(
        &self,
        project: &Project,
        files: &Files,
        root: &Path,
        target: Target,
    ) -> Result<Delivery> {
        let id = &project.id;
        let mut files = if disk::HAS_LINKS { files.clone() } else { files.with_copies() };
        let (base, Probed { files: mut before, obstacles, set_aside }) =
            match self.recognise(id, root, &files)? {
                Some(known) => (Some(known.base), known.found),
                None if target.is_empty()? => (None, Probed::default()),
                None => return Err(disk::not_empty(root)),
            };
        let earlier = before.clone().into_iter().chain(base.clone().into_iter().flatten()).collect();
        archive::check_new_names(&files, &earlier)?;
        before.extend(obstacles);
        let mut merged = changes::merge(base.as_ref().unwrap_or(&Files::new()), &before, &files);
        let whole_folder = set_aside.into_iter().chain(merged.files.clone()).collect();
        let conflicts = self.conflicts(id, &whole_folder, std::mem::take(&mut merged.conflicts))?;
        let in_conflict: HashSet<_> = conflicts.iter().map(|conflict| &conflict.path).collect();
        let is_kept = |path: &&ProjectPath| {
            !File::same(merged.files.get(*path), files.get(*path)) && !in_conflict.contains(*path)
        };
        let mut delivery =
            Delivery { kept: files.keys().filter(is_kept).cloned().collect(), ..Delivery::default() };
        let notices = match conflicts.is_empty() && delivery.kept.is_empty() {
            true => Files::new(),
            false => report::replacements(&files, &project.name, &conflicts::merged(&conflicts))?,
        };
        // The notices become part of the base, so a pull leaves them behind and a later export replaces them.
        for (path, notice) in notices {
            if let Some(report) =
                merged.files.get_mut(&path).filter(|report| report.bytes == files[&path].bytes)
            {
                report.bytes = notice.bytes.clone();
                files.insert(path, notice);
            }
        }
        // A full, read-only or partly damaged library must not keep the user from their files. But a merge that it could not
        // record would be made a second time.
        let unwritable = [Code::DiskFull, Code::LibraryUnwritable, Code::LibraryDamaged];
        let is_recorded = match self.begin_export(id, root, base.as_ref(), &files) {
            Err(error) if base.is_none() && unwritable.contains(&error.code) => {
                let note = "The library cannot be written to, so it will not remember this folder.";
                delivery.notes.push(note.into());
                false
            }
            recorded => recorded.map(|()| true)?,
        };
        let written = target.write(&before, &merged.files);
        if is_recorded {
            // Should this fail, the next export works out from the folder whether these files arrived.
            let _ = self.end_export(id, root, written.is_ok());
        }
        written?;
        for (path, _, new) in changes::differences(&before, &merged.files) {
            if new.is_some() { &mut delivery.written } else { &mut delivery.removed }.push(path.clone());
        }
        if !delivery.kept.is_empty() && conflicts.is_empty() {
            delivery.notes.push(NOT_COVERED.into());
        }
        Ok(Delivery { conflicts, ..delivery })
    }

    pub(crate) fn pull_from(&self, id: &str, root: &Path) -> Result<Updated> {
        if self.folder_record(id, root)?.is_some() {
            Target::recover(root)?;
        }
        let Some(known) = self.recognise(id, root, &Files::new())? else {
            let root = root.display();
            let message =
                format!("{root} does not hold files that this project was exported as or imported from.");
            return Err(Code::UnknownFolder
                .error(message, "`tenon show ID` lists its folders; `tenon import` takes any other.")
                .with_action(ErrorAction::ChooseFolder));
        };
        let mut found = read_with_links(&LocalPath::new(root))?;
        // As in git, a file that the project has stays in it even if it is now ignored.
        found.left_out.retain(|left| !known.found.files.contains_key(left.path.as_str()));
        found.files.extend(known.found.files);
        exclude_new_secrets(&mut found, &known.base);
        Ok(Updated { left_out: found.left_out, ..self.pull(id, root, &known.base, &found.files)? })
    }
}

/// Takes back each change that put new values in a `.env` or in a tool's credentials. They stay in the folder alone.
fn exclude_new_secrets(found: &mut Gathered, base: &Files) {
    let is_filled_in = |path: &ProjectPath, file: &File| {
        let (name, text) = (path.as_str(), file.decoded().unwrap_or_default());
        let before = base.decoded(name).unwrap_or_default();
        match SecretFile::of(name, &text) {
            Some(SecretFile::Env) => text != before,
            Some(SecretFile::Credentials) => {
                secrets::find(name, &text).into_iter().any(|secret| !before.contains(&text[secret.range]))
            }
            // A key may be a test's.
            Some(SecretFile::PrivateKey) | None => false,
        }
    };
    let changed = changes::differences(base, &found.files).filter_map(|(path, _, new)| Some((path, new?)));
    let filled: Vec<_> =
        changed.filter(|(path, file)| is_filled_in(path, file)).map(|(path, _)| path.clone()).collect();
    for path in filled {
        let reason = "your values stay in the folder".into();
        found.left_out.push(LeftOut { path: path.to_string(), reason });
        match base.get(&path) {
            Some(file) => found.files.insert(path, file.clone()),
            None => found.files.remove(&path),
        };
    }
}
