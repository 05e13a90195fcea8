//! Tests of a long-lived process, such as the window. The rest is tested through the command line.

use std::time::Duration;

use serde_json::json;
use tokio::sync::broadcast::Receiver;

use super::*;
use crate::{Caller, Code, LocalPath};

async fn import(engine: &Engine, name: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.txt"), name).unwrap();
    engine.import_path(LocalPath::new(folder.path()), Some(name.into())).await.unwrap();
}

async fn names(engine: &Engine) -> Vec<String> {
    let page = engine.list_projects(ListProjects::default()).await.unwrap();
    page.projects.into_iter().map(|project| project.name).collect()
}

async fn hear_of_a_change(notices: &mut Receiver<Notice>) {
    let notice = tokio::time::timeout(Duration::from_secs(60), notices.recv()).await;
    assert!(matches!(notice, Ok(Ok(Notice::LibraryChanged))));
}

#[tokio::test]
async fn an_open_engine_hears_of_changes_made_by_another() {
    let home = tempfile::tempdir().unwrap();
    let (window, other) = (Engine::at(home.path()), Engine::at(home.path()));
    assert!(names(&window).await.is_empty());
    let mut notices = window.subscribe();
    import(&other, "news").await;
    hear_of_a_change(&mut notices).await;
    assert_eq!(names(&window).await, ["news"]);
}

#[cfg(unix)]
#[tokio::test]
async fn an_open_engine_does_not_go_on_saving_into_a_library_that_was_moved_away() {
    let home = tempfile::tempdir().unwrap();
    let window = Engine::at(home.path());
    import(&window, "old").await;
    let mut notices = window.subscribe();
    std::fs::rename(home.path().join("library.db"), home.path().join("moved.db")).unwrap();
    hear_of_a_change(&mut notices).await;
    import(&window, "new").await;
    assert_eq!(names(&Engine::at(home.path())).await, ["new"]);
}

#[tokio::test]
async fn an_edit_of_a_file_that_changed_meanwhile_is_refused_and_one_of_another_file_is_not() {
    let home = tempfile::tempdir().unwrap();
    let engine = Engine::at(home.path());
    import(&engine, "notes").await;
    let edit = |path: &str, text: &str| {
        let edits = json!([{ "path": path, "text": text }]);
        engine.call(Caller::Local, "edit_files", json!({ "id": "notes", "edits": edits, "base_version": 1 }))
    };
    edit("a.txt", "first").await.unwrap();
    assert_eq!(edit("a.txt", "second").await.unwrap_err().code, Code::StaleEdit);
    assert_eq!(edit("b.txt", "other").await.unwrap()["version"], 3);
}

#[tokio::test]
async fn the_export_button_reuses_the_projects_own_folder_and_takes_no_other() {
    let home = tempfile::tempdir().unwrap();
    let engine = Engine::at(home.path());
    import(&engine, "My notes").await;
    std::fs::create_dir_all(home.path().join("exports/my-notes")).unwrap();
    for (format, name) in [("folder", "my-notes-2"), ("zip", "my-notes.zip")].repeat(2) {
        let exported =
            engine.call(Caller::Local, "export_project", json!({ "id": "my notes", "format": format })).await;
        let path = std::path::PathBuf::from(exported.unwrap()["path"].as_str().unwrap());
        assert!(path.ends_with(format!("exports/{name}")) && path.exists(), "{path:?}");
    }
}
