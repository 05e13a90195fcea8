//! What needs a path or the desktop. The page never names a path: the user picks or drops one.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tauri::{DragDropEvent, Manager as _, Theme, Url, Window, WindowEvent, Wry};
use tauri_plugin_dialog::{DialogExt as _, FileDialogBuilder, FilePath};
use tenon_engine::execution::StartProgram;
use tenon_engine::library::{CompareVersions, ExportProject, Exported};
use tenon_engine::{Code, Engine, Error, LocalPath, Result};

use crate::relay::{self, Signal};

/// The `Native` table of `ui/src/backend/host.ts`. A dialog that is dismissed answers null.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Request {
    Attach { dropped: bool },
    Import { from: Source },
    ChooseExportFolder,
    Export { request: ExportProject },
    ExportFolder { request: ExportProject },
    ExportZip { request: ExportProject, name: String },
    ExportPatch { request: CompareVersions, name: String },
    Reveal { id: String },
    RevealExport { path: String },
    OpenInEditor { id: String },
    GrantFolder,
    StartWithFolder { request: StartProgram },
    BackUp,
    RestoreBackup,
    OpenUrl { url: Url },
    SetTheme { theme: Option<Theme> },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Folder,
    Zip,
    /// The next of the dropped paths.
    Drop,
}

/// Paths that the user gave, kept until the page says what they are for.
#[derive(Default)]
pub struct Chosen(Mutex<Paths>);

#[derive(Default)]
struct Paths {
    dropped: Vec<LocalPath>,
    granted: Option<LocalPath>,
    /// Where exports went, by the text that the page was given.
    exported: HashSet<String>,
}

fn paths(window: &Window) -> MutexGuard<'_, Paths> {
    window.state::<Chosen>().inner().0.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn watch_drops(window: &Window, event: &WindowEvent) {
    let signal = match event {
        WindowEvent::DragDrop(DragDropEvent::Enter { paths, .. }) => Signal::Drag { over: !paths.is_empty() },
        WindowEvent::DragDrop(DragDropEvent::Leave) => Signal::Drag { over: false },
        WindowEvent::DragDrop(DragDropEvent::Drop { paths: dropped, .. }) => {
            paths(window).dropped = dropped.iter().map(LocalPath::new).collect();
            Signal::Drop
        }
        _ => return,
    };
    relay::send(window.app_handle(), signal);
}

#[tauri::command]
pub async fn native(window: Window, request: Request) -> Result<Value> {
    let engine = window.state::<Engine>().inner().clone();
    let dialog = |title: &str| window.dialog().file().set_parent(&window).set_title(title);
    let remember = |exported: Exported| {
        paths(&window).exported.insert(exported.path.clone());
        reply(exported)
    };
    // Ends the request with null if the user dismisses the dialog.
    macro_rules! chosen {
        ($dialog:expr, $how:ident) => {
            match ask($dialog, FileDialogBuilder::$how).await?.pop() {
                Some(path) => path,
                None => return Ok(Value::Null),
            }
        };
    }
    match request {
        Request::Attach { dropped } => {
            let files = if dropped {
                std::mem::take(&mut paths(&window).dropped)
            } else {
                ask(dialog("Attach files"), |it| it.blocking_pick_files().unwrap_or_default()).await?
            };
            let mut attachments = Vec::new();
            for file in files {
                attachments.push(engine.attachment(file).await?);
            }
            reply(attachments)
        }
        Request::Import { from } => {
            let path = match from {
                Source::Folder => chosen!(dialog("Import a folder"), blocking_pick_folder),
                Source::Zip => {
                    chosen!(dialog("Import a ZIP").add_filter("ZIP", &["zip"]), blocking_pick_file)
                }
                Source::Drop => match paths(&window).dropped.pop() {
                    Some(path) => path,
                    None => return Ok(Value::Null),
                },
            };
            reply(engine.import_path(path, None).await?)
        }
        Request::ChooseExportFolder => {
            let folder = chosen!(dialog("Choose the export folder"), blocking_pick_folder);
            reply(engine.set_export_folder(Some(folder)).await?)
        }
        Request::Export { request } => remember(engine.export_project(request).await?),
        Request::ExportFolder { request } => {
            let folder = chosen!(dialog("Export into an empty folder"), blocking_pick_folder);
            remember(engine.export_folder(request, folder).await?)
        }
        Request::ExportZip { request, name } => {
            let file =
                chosen!(dialog("Export as ZIP").set_file_name(file_name(&name, "zip")), blocking_save_file);
            remember(engine.export_zip(request, file).await?)
        }
        Request::ExportPatch { request, name } => {
            let file = chosen!(
                dialog("Save the patch").set_file_name(file_name(&name, "patch")),
                blocking_save_file
            );
            let withheld = engine.export_patch(request, file.clone()).await?.withheld;
            Ok(serde_json::json!({ "path": shown(&file)?, "withheld": withheld }))
        }
        Request::Reveal { id } => reveal(engine.project_folder(id, None).await?).await,
        Request::RevealExport { path } => {
            if !paths(&window).exported.contains(&path) {
                return Err(Code::NoExport.error("Nothing was exported there.", "Export it again."));
            }
            reveal(LocalPath::new(path)).await
        }
        Request::OpenInEditor { id } => {
            reply(engine.open_in_editor(engine.project_folder(id, None).await?).await?)
        }
        Request::GrantFolder => {
            let folder = chosen!(dialog("Let the program use a folder"), blocking_pick_folder);
            paths(&window).granted = Some(folder.clone());
            shown(&folder)
        }
        Request::StartWithFolder { request } => {
            let folders = paths(&window).granted.iter().cloned().collect();
            reply(engine.start_program_in(request, folders).await?)
        }
        Request::BackUp => {
            let file =
                chosen!(dialog("Back up the library").set_file_name("tenon-library.db"), blocking_save_file);
            engine.back_up_library(file.clone()).await?;
            shown(&file)
        }
        Request::RestoreBackup => {
            let file = chosen!(dialog("Restore a backup"), blocking_pick_file);
            engine.restore_library(file.clone()).await?;
            shown(&file)
        }
        Request::OpenUrl { url } if matches!(url.scheme(), "http" | "https") => {
            reply(tauri_plugin_opener::open_url(url, None::<&str>).map_err(not_opened)?)
        }
        Request::OpenUrl { url } => Err(Code::NotAWebLink
            .error(format!("{url} is not a web address."), "Only http and https links open.")),
        Request::SetTheme { theme } => reply(window.set_theme(theme).map_err(Error::internal)?),
    }
}

/// Shows a dialog and waits for the user, off the async runtime.
async fn ask<Picked: IntoIterator<Item = FilePath> + Send + 'static>(
    dialog: FileDialogBuilder<Wry>,
    show: fn(FileDialogBuilder<Wry>) -> Picked,
) -> Result<Vec<LocalPath>> {
    let picked = tokio::task::spawn_blocking(move || show(dialog)).await.map_err(Error::internal)?;
    picked.into_iter().map(|path| path.into_path().map(LocalPath::new).map_err(Error::internal)).collect()
}

/// Shows the item in the file manager, or just opens its folder where the file manager cannot select one.
async fn reveal(place: LocalPath) -> Result<Value> {
    let show = move || {
        let item = place.as_path();
        tauri_plugin_opener::reveal_item_in_dir(item)
            .or_else(|_| tauri_plugin_opener::open_path(item.parent().unwrap_or(item), None::<&str>))
    };
    reply(tokio::task::spawn_blocking(show).await.map_err(Error::internal)?.map_err(not_opened)?)
}

fn file_name(project: &str, ending: &str) -> String {
    let words: Vec<_> =
        project.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").chars().take(60).collect();
    format!("{}.{ending}", if stem.is_empty() { "project" } else { &stem })
}

fn reply(value: impl Serialize) -> Result<Value> {
    serde_json::to_value(value).map_err(Error::internal)
}

fn shown(path: &LocalPath) -> Result<Value> {
    reply(path.as_path().to_string_lossy())
}

fn not_opened(cause: tauri_plugin_opener::Error) -> Error {
    let hint = "Check that the desktop has a browser and a file manager, or open it yourself.";
    Code::NotOpened.error(format!("The desktop could not open it: {cause}."), hint)
}
