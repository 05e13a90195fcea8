//! Tenon's window: a web view over the engine, with the menus and dialogs that a page cannot have.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod menu;
mod native;
mod relay;

use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use std::process::ExitCode;

use serde_json::Value;
use tauri::{App, AppHandle, Manager as _, RunEvent, State, Url, WebviewWindowBuilder};
use tauri_plugin_window_state::StateFlags;
use tenon_engine::{Caller, Engine, Result};

const WINDOW: &str = "main";

#[tauri::command]
async fn call(engine: State<'_, Engine>, name: String, request: Value) -> Result<Value> {
    // In a task of its own, a panic becomes an error on the page instead of an answer that never comes.
    let engine = engine.inner().clone();
    tokio::spawn(async move { engine.call(Caller::Local, &name, request).await })
        .await
        .map_err(tenon_engine::Error::internal)?
}

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    if !prepare_display() {
        eprintln!("Tenon's window needs a display. Without one, use the command line: `tenon --help`.");
        return ExitCode::from(2);
    }
    let engine = match Engine::for_user() {
        Ok(engine) => engine,
        Err(error) => {
            eprintln!("{error} {}", error.hint);
            return ExitCode::from(2);
        }
    };
    match run(engine) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("Tenon's window could not start: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn run(engine: Engine) -> tauri::Result<()> {
    let mut context = tauri::generate_context!();
    // The system knows one instance by this name, so each data directory gets a name of its own.
    if std::env::var_os("TENON_HOME").is_some_and(|home| !home.is_empty()) {
        let mut hasher = DefaultHasher::new();
        engine.home().hash(&mut hasher);
        context.config_mut().identifier += &format!(".h{:x}", hasher.finish());
    }
    let remembered = tauri_plugin_window_state::Builder::new()
        .with_state_flags(StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED)
        .with_filename(engine.home().join("window/state.json").to_string_lossy());
    tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| bring_forward(app)))
        .plugin(remembered.build())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .manage(engine)
        .manage(relay::Page::default())
        .manage(native::Chosen::default())
        .menu(menu::build)
        .on_menu_event(menu::chosen)
        .on_window_event(native::watch_drops)
        .invoke_handler(tauri::generate_handler![call, native::native, relay::listen])
        .setup(|app| Ok(open_window(app)?))
        .build(context)?
        .run(|app, event| {
            if let RunEvent::Exit = event {
                tauri::async_runtime::block_on(app.state::<Engine>().stop_programs());
            }
        });
    Ok(())
}

fn open_window(app: &App) -> tauri::Result<()> {
    let storage = app.state::<Engine>().home().join("window");
    let mut window = WebviewWindowBuilder::from_config(app, &app.config().app.windows[0])?;
    // A data directory that cannot be written must not keep the window shut: the page explains it.
    if std::fs::create_dir_all(&storage).is_ok() {
        window = window.data_directory(storage);
    }
    window.on_navigation(is_own_page).build()?;
    tauri::async_runtime::spawn(relay::forward_notices(app.handle().clone()));
    Ok(())
}

fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || (cfg!(windows) && url.host_str() == Some("tauri.localhost"))
}

fn bring_forward(app: &AppHandle) {
    if let Some(window) = app.get_webview_window(WINDOW) {
        // A window manager may refuse, and then there is nothing more to try.
        let _ = window.unminimize().and_then(|()| window.set_focus());
    }
}

/// Whether there is a display to open a window on.
#[cfg(target_os = "linux")]
fn prepare_display() -> bool {
    let set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    // With NVIDIA's driver under Wayland, WebKit's window is otherwise blank.
    let switch = "__NV_DISABLE_EXPLICIT_SYNC";
    if set("WAYLAND_DISPLAY") && !set(switch) && std::path::Path::new("/sys/module/nvidia").exists() {
        #[expect(unsafe_code, reason = "no other thread has started, so nothing reads the environment")]
        unsafe {
            std::env::set_var(switch, "1");
        }
    }
    set("WAYLAND_DISPLAY") || set("DISPLAY") || set("GDK_BACKEND")
}
