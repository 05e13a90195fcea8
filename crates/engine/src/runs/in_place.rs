//! Changing a folder in one step: it is taken into the library as it stands, and gets the change back.

use std::path::{Path, PathBuf};

use super::StartRun;
use crate::library::{self, Library, Origin, Page, Updated};
use crate::threads::blocking;
use crate::{Code, Destination, Engine, ErrorKind, LocalPath, Result, Verdict};

impl Engine {
    /// Whether `target` means a folder. A project's name wins, unless it is written like `./NAME`.
    pub async fn means_folder(&self, target: &Path) -> Result<bool> {
        let is_path = target.is_absolute() || target.starts_with(".") || target.starts_with("..");
        let Some(name) = target.to_str().filter(|_| !is_path).map(String::from) else { return Ok(true) };
        match self.library(move |library| library.project(&name)).await {
            Err(error) if error.kind == ErrorKind::NotFound && target.is_dir() => Ok(true),
            found => found.map(|_| false),
        }
    }

    /// Imports the folder, or pulls it if it is known, and makes `request` a change to it.
    pub async fn in_folder(&self, folder: LocalPath, mut request: StartRun) -> Result<StartRun> {
        let id = self.take_folder(&folder).await?;
        request.destination.folder.get_or_insert_with(|| folder.clone());
        Ok(StartRun { project: Some(id), source: Some(folder), ..request })
    }

    /// The project to render again for `target`, and where the result goes. A folder's edited spec is taken in first.
    pub async fn to_rerender(&self, target: &Path, mut to: Destination) -> Result<(String, Destination)> {
        let named = LocalPath::new(target);
        if self.means_folder(target).await? {
            self.require_spec(&named).await?;
            let id = self.take_folder(&named).await?;
            to.folder.get_or_insert(named);
            return Ok((id, to));
        }
        let name = target.to_string_lossy().into_owned();
        let id = self.library(move |library| Ok(library.project(&name)?.id.clone())).await?;
        // A project is often in a folder of its own name, and then the word means both.
        let folder = to.folder.clone().or(to.zip.is_none().then_some(named));
        let Some(folder) = folder.filter(|folder| folder.as_path().is_dir()) else { return Ok((id, to)) };
        let (project, root) = (id.clone(), library::resolve(folder.as_path())?);
        if self.library(move |library| library.has_edited_spec(&project, &root)).await? {
            self.require_spec(&folder).await?;
            without_conflicts(self.pull_folder(id.clone(), folder.clone()).await?)?;
            to.folder = Some(folder);
        }
        Ok((id, to))
    }

    /// Keeps a folder that cannot be rendered again out of the library.
    async fn require_spec(&self, folder: &LocalPath) -> Result<()> {
        let (folder, catalog) = (LocalPath::new(existing(folder)?), self.load_catalog());
        blocking(move || library::spec_to_render(&library::read_folder(&folder)?.files, &catalog).map(drop))
            .await?
    }

    /// The id of the project that now has the folder's files.
    async fn take_folder(&self, folder: &LocalPath) -> Result<String> {
        let root = existing(folder)?;
        match self.library(move |library| pull(library, &root)).await? {
            Some(pulled) => without_conflicts(pulled),
            None => Ok(self.import_path(folder.clone(), None).await?.project.summary.id),
        }
    }
}

fn existing(folder: &LocalPath) -> Result<PathBuf> {
    let root = library::resolve(folder.as_path())?;
    if root.is_dir() {
        return Ok(root);
    }
    let message = format!("There is no folder {}.", folder.as_path().display());
    Err(Code::UnreadableFile
        .error(message, "Name a project's folder, or a project as `tenon list` shows it."))
}

/// The id of the project that a folder was pulled into.
fn without_conflicts(Updated { project, conflicts, .. }: Updated) -> Result<String> {
    if conflicts.is_empty() {
        return Ok(project.summary.id);
    }
    let paths = Vec::from_iter(conflicts.iter().map(|conflict| conflict.path.as_str()));
    let message = format!("The folder and the project {} conflict in {}.", project.name, paths.join(", "));
    let hint =
        format!("Run `tenon export {} -o DIR`, resolve the conflicts there, and ask again.", project.id);
    Err(Code::ConflictingOptions.error(message, hint))
}

/// `None` if the folder is no project's.
fn pull(library: &Library, root: &Path) -> Result<Option<Updated>> {
    let Some(id) = library.project_in(root)? else { return Ok(None) };
    // A failed change that the folder never got is not what the user is looking at.
    let versions = library.versions(&id, Page::default())?;
    let is_failed = |number| {
        versions
            .iter()
            .find(|it| it.number == number)
            .filter(|it| it.origin == Origin::Refined && it.standing.verdict == Verdict::Failing)
    };
    let newest = versions.first().map_or(0, |version| version.number);
    let mut start = newest;
    while let Some(parent) = is_failed(start).and_then(|version| version.parent)
        && !library.folder_has(&id, root, start)?
    {
        start = parent;
    }
    if start != newest {
        library.restore_version(&id, start)?;
    }
    library.pull_from(&id, root).map(Some)
}
