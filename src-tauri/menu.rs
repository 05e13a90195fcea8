//! The native menus. An item's id names a command of the page, in `ui/src/app/commands.ts`.

use tauri::menu::{AboutMetadata, Menu, MenuEvent, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Wry};

use crate::relay::{self, Signal};

const MACOS: bool = cfg!(target_os = "macos");

pub fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let item = |id, text, keys| MenuItem::with_id(app, id, text, true, Some(format!("CmdOrCtrl+{keys}")));
    let about = AboutMetadata {
        name: Some("Tenon".into()),
        version: Some(env!("CARGO_PKG_VERSION").into()),
        comments: Some(env!("CARGO_PKG_DESCRIPTION").into()),
        license: Some(env!("CARGO_PKG_LICENSE").into()),
        ..Default::default()
    };
    let settings = item("settings", "Settings…", ",")?;
    let file = SubmenuBuilder::new(app, "File")
        .item(&item("new", "New Project", "N")?)
        .item(&item("import-folder", "Import Folder…", "O")?)
        .item(&item("import-zip", "Import ZIP…", "Shift+O")?)
        .separator()
        .item(&item("export", "Export Project", "E")?)
        .separator();
    let edit = SubmenuBuilder::new(app, "Edit").undo().redo().separator().cut().copy().paste().select_all();
    let view = SubmenuBuilder::new(app, "View")
        .item(&item("palette", "Command Palette…", "K")?)
        .item(&item("library", "Library", "L")?)
        .item(&item("back", "Back", "[")?);
    let help = SubmenuBuilder::new(app, "Help").text("doctor", "Check This Computer");

    let menus = if MACOS {
        let tenon = SubmenuBuilder::new(app, "Tenon").about(Some(about)).separator().item(&settings);
        vec![
            tenon.separator().services().separator().hide().hide_others().show_all().separator().quit(),
            file.close_window(),
            edit,
            view.separator().fullscreen(),
            SubmenuBuilder::new(app, "Window").minimize().maximize(),
            help,
        ]
    } else {
        let file = file.item(&settings).separator().item(&item("quit", "Quit", "Q")?);
        vec![file, edit, view, help.about(Some(about))]
    };
    let bar = Menu::new(app)?;
    for menu in menus {
        bar.append(&menu.build()?)?;
    }
    Ok(bar)
}

pub fn chosen(app: &AppHandle, event: MenuEvent) {
    match event.id().as_ref() {
        "quit" => app.exit(0),
        id => relay::send(app, Signal::Command { id: id.into() }),
    }
}
