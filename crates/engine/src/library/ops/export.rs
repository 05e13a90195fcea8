//! Getting a project's files out of the library.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::changes::Conflict;
use tenon_core::secrets::Secrets;
use tenon_core::{archive, report};
use ts_rs::TS;

use super::WhichVersion;
use crate::library::disk::{self, Target};
use crate::library::export::Delivery;
use crate::library::{Library, Project, VerdictSummary, git, unresolved};
use crate::models::ExportFormat;
use crate::threads::blocking;
use crate::{Assessment, Code, Destination, Engine, ErrorAction, Files, LocalPath, ProjectPath, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct ExportProject {
    pub id: String,
    /// The newest, if absent.
    pub version: Option<u32>,
    /// The setting, if absent.
    pub format: Option<ExportFormat>,
    /// The id of one of the project's folders, in place of the export folder of the settings.
    pub folder: Option<u32>,
    /// Start a git repository in the folder, with the files as its first commit.
    pub git: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Exported {
    pub id: String,
    pub name: String,
    /// `unchecked` if there are conflicts or kept changes: nothing has judged what is there now.
    #[serde(flatten)]
    pub standing: VerdictSummary,
    pub version: Option<u32>,
    pub format: ExportFormat,
    /// The folder or ZIP.
    pub path: String,
    pub written: Vec<ProjectPath>,
    pub removed: Vec<ProjectPath>,
    /// Files that differ from the project's because the user edited or removed them there.
    pub kept: Vec<ProjectPath>,
    /// New ones, and earlier ones that are still unresolved.
    pub conflicts: Vec<Conflict>,
    /// Anything else that the user should know, as sentences.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(rename = "ProjectDownload")]
pub struct Download {
    pub file_name: String,
    /// The ZIP.
    pub base64: String,
    /// The conflicts that its files still hold.
    pub conflicts: Vec<Conflict>,
}

impl Engine {
    /// Exports into the export folder of the settings, under the project's name or a free one like it.
    pub async fn export_project(&self, request: ExportProject) -> Result<Exported> {
        if request.folder.is_some() {
            let folder = self.project_folder(request.id.clone(), request.folder).await?;
            return self.export_folder(request, folder).await;
        }
        let settings = self.settings().await?;
        let parent = settings.export_folder.map_or_else(|| self.usual_export_folder(), PathBuf::from);
        let (format, wanted) = (request.format.unwrap_or(settings.export_format), request.clone());
        let place =
            self.library(move |library| place_in(library, &disk::resolve(&parent)?, &wanted, format)).await?;
        match format {
            ExportFormat::Folder => self.export_folder(request, LocalPath::new(place)).await,
            ExportFormat::Zip => self.export_zip(request, LocalPath::new(place)).await,
        }
    }

    /// Where `export_project` writes until the user chooses a folder.
    pub fn usual_export_folder(&self) -> PathBuf {
        // An engine that was given a data directory of its own, as for a test, stays inside it.
        let is_usual_home = dirs::data_local_dir().is_some_and(|data| data.join("tenon") == self.home());
        let documents = dirs::document_dir().or_else(dirs::home_dir).filter(|_| is_usual_home);
        documents.map_or_else(|| self.home().join("exports"), |documents| documents.join("Tenon"))
    }

    /// Fills a new or empty folder, or merges into one that the project was exported to or imported from.
    pub async fn export_folder(&self, request: ExportProject, to: LocalPath) -> Result<Exported> {
        self.library(move |library| {
            let (id, root) = (library.project(&request.id)?.summary.id, disk::resolve(to.as_path())?);
            let wants_git = request.git == Some(true);
            if wants_git {
                git::require_git()?;
            }
            // Read the files after locking the folder, or an export that had to wait would undo a newer one.
            let target = library.claim_folder(&id, &root)?;
            let (project, files) = load(library, &id, request.version)?;
            let mut delivery = library.export(&project, &files, &root, target)?;
            if wants_git && !delivery.conflicts.is_empty() {
                delivery.notes.push("Nothing was committed, because there are conflicts.".into());
            } else if wants_git {
                let mut secrets = Secrets::default();
                library.learn_env_files(&mut secrets, &id, &files)?;
                let message = format!("Start {}", project.name);
                delivery.notes.extend(git::start_repository(&root, &message, secrets));
            }
            Ok(exported(project, ExportFormat::Folder, &root, delivery))
        })
        .await
    }

    pub async fn export_zip(&self, request: ExportProject, to: LocalPath) -> Result<Exported> {
        self.library(move |library| {
            let (project, files, conflicts) = load_for_zip(library, &request.id, request.version)?;
            disk::write_zip(&files, &to)?;
            let unportable = archive::unportable(&files, &Files::new());
            let notes = unportable.iter().map(|name| format!("Not every system can unpack {name}")).collect();
            let written = files.keys().cloned().collect();
            let delivery = Delivery { written, conflicts, notes, ..Delivery::default() };
            Ok(exported(project, ExportFormat::Zip, &disk::resolve(to.as_path())?, delivery))
        })
        .await
    }

    /// Exports to whichever of the two is given.
    pub async fn export_to(&self, request: ExportProject, to: Destination) -> Result<Vec<Exported>> {
        let mut done = Vec::new();
        if let Some(folder) = to.folder {
            done.push(self.export_folder(request.clone(), folder).await?);
        }
        if let Some(zip) = to.zip {
            done.push(self.export_zip(request, zip).await?);
        }
        Ok(done)
    }

    pub async fn download_project(&self, request: WhichVersion) -> Result<Download> {
        self.library(move |library| {
            let (project, files, conflicts) = load_for_zip(library, &request.id, request.version)?;
            let file_name = format!("{}.zip", archive::file_stem(&project.name));
            Ok(Download { file_name, base64: BASE64_STANDARD.encode(archive::zip(&files)?), conflicts })
        })
        .await
    }

    /// The conflicts that a version's files still hold.
    pub async fn version_conflicts(&self, request: WhichVersion) -> Result<Vec<Conflict>> {
        self.library(move |library| {
            let files = library.files_with_links(&request.id, request.version)?;
            library.conflicts(&request.id, &files, Vec::new())
        })
        .await
    }

    /// Fails now, before any call is paid for, if exporting there would fail. `project` is absent for a new one.
    pub async fn check_destination(&self, project: Option<String>, to: Destination) -> Result<()> {
        let engine = self.clone();
        let check = move || {
            to.zip.map_or(Ok(()), |zip| disk::check_zip(&disk::resolve(zip.as_path())?))?;
            let Some(folder) = to.folder else { return Ok(()) };
            let root = disk::resolve(folder.as_path())?;
            match project {
                Some(id) => engine.open_library()?.claim_folder(&id, &root).map(drop),
                None => Target::claim_empty(&root).map(drop),
            }
        };
        blocking(check).await?
    }

    /// Opens a folder with the editor of the settings, or else with a well-known one that is installed.
    pub async fn open_in_editor(&self, folder: LocalPath) -> Result<()> {
        let editor = self.settings().await?.editor;
        let open = move || tenon_sandbox::host::open_in_editor(editor.as_deref(), folder.as_path());
        blocking(open).await?.map_err(|cause| {
            let hint = "Put your editor's command in the setting `editor`.";
            Code::NoEditor.error(format!("The editor did not open: {cause}."), hint)
        })
    }

    /// One of the folders that the project was exported to or imported from: the last used, unless one is named.
    pub async fn project_folder(&self, id: String, folder: Option<u32>) -> Result<LocalPath> {
        self.library(move |library| {
            let is_wanted = |known: &crate::library::KnownFolder| match folder {
                Some(wanted) => known.id == wanted,
                None => Path::new(&known.path).is_dir(),
            };
            let found = library.project(&id)?.folders.into_iter().find(is_wanted);
            found.map(|known| LocalPath::new(known.path)).ok_or_else(|| {
                Code::NoFolder
                    .error("The project has no such folder on this machine.", "Export it to a folder first.")
            })
        })
        .await
    }
}

/// A version as it leaves the library, with reports that say what is true of it.
pub(super) fn load(library: &Library, id: &str, version: Option<u32>) -> Result<(Project, Files)> {
    let project = library.project_at(id, version)?;
    let mut files = library.outgoing_files(&project.id, project.shown_version)?;
    if files.is_empty() {
        let message = format!("{} has no files to export.", project.name);
        return Err(Code::NoFiles
            .error(message, "If its run stopped early, go on with `tenon resume ID`.")
            .with_action(ErrorAction::Resume));
    }
    let updates = report::updates(&files, &project.name, &project.assessment)?;
    files.extend(updates);
    Ok((project, files))
}

fn load_for_zip(
    library: &Library,
    id: &str,
    version: Option<u32>,
) -> Result<(Project, Files, Vec<Conflict>)> {
    let (project, mut files) = load(library, id, version)?;
    let conflicts = library.conflicts(&project.id, &files, Vec::new())?;
    if let Some(assessment) = unresolved(&conflicts) {
        let notices = report::replacements(&files, &project.name, &assessment)?;
        files.extend(notices);
    }
    Ok((project, files, conflicts))
}

fn exported(project: Project, format: ExportFormat, path: &Path, delivery: Delivery) -> Exported {
    let Delivery { written, removed, kept, conflicts, notes } = delivery;
    let (version, summary, path) = (project.shown_version, project.summary, path.display().to_string());
    let is_judged = conflicts.is_empty() && kept.is_empty();
    let standing = if is_judged { summary.standing } else { VerdictSummary::from(&Assessment::default()) };
    let (id, name) = (summary.id, summary.name);
    Exported { id, name, standing, version, format, path, written, removed, kept, conflicts, notes }
}

/// The project's own folder in `parent`, or a ZIP there with the same bytes, or else a name that is free.
fn place_in(
    library: &Library,
    parent: &Path,
    request: &ExportProject,
    format: ExportFormat,
) -> Result<PathBuf> {
    let (project, files, _) = load_for_zip(library, &request.id, request.version)?;
    let (ending, zip) = match format {
        ExportFormat::Zip => (".zip", Some(archive::zip(&files)?)),
        ExportFormat::Folder => {
            for known in project.folders.iter().filter(|known| !known.source) {
                let path = Path::new(&known.path);
                if path.parent() == Some(parent) && library.holds_project(&project.id, path)? {
                    return Ok(path.into());
                }
            }
            ("", None)
        }
    };
    let stem = archive::file_stem(&project.name);
    let is_usable = |path: &PathBuf| match (path.symlink_metadata(), &zip) {
        (Err(_), _) => true,
        (Ok(found), Some(zip)) => {
            found.len() == zip.len() as u64 && std::fs::read(path).is_ok_and(|bytes| bytes == *zip)
        }
        (Ok(_), None) => false,
    };
    let numbered = (2..u32::MAX).map(|number| format!("{stem}-{number}{ending}"));
    let mut places = [format!("{stem}{ending}")].into_iter().chain(numbered).map(|name| parent.join(name));
    places.find(is_usable).ok_or_else(|| disk::not_empty(parent))
}
