//! Changing a folder in one step: it is taken into the library as it stands, and gets the change back.

use std::path::Path;

use super::StartRun;
use crate::library::{self, Library, Origin, Page, Updated};
use crate::{Code, Engine, ErrorKind, LocalPath, Result, Verdict};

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
        let root = library::resolve(folder.as_path())?;
        if !root.is_dir() {
            let message = format!("There is no folder {}.", folder.as_path().display());
            return Err(Code::UnreadableFile
                .error(message, "Name a project's folder, or a project as `tenon list` shows it."));
        }
        let id = match self.library(move |library| pull(library, &root)).await? {
            Some(Updated { project, conflicts, .. }) if !conflicts.is_empty() => {
                let paths = Vec::from_iter(conflicts.iter().map(|conflict| conflict.path.as_str()));
                let message =
                    format!("The folder and the project {} conflict in {}.", project.name, paths.join(", "));
                let hint = format!(
                    "Run `tenon export {} -o DIR`, resolve the conflicts there, and ask again.",
                    project.id
                );
                return Err(Code::ConflictingOptions.error(message, hint));
            }
            Some(pulled) => pulled.project.summary.id,
            None => self.import_path(folder.clone(), None).await?.project.summary.id,
        };
        request.destination.folder.get_or_insert_with(|| folder.clone());
        Ok(StartRun { project: Some(id), source: Some(folder), ..request })
    }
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
