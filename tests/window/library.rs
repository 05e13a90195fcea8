//! The library, and a project that was imported into it.

use std::io::{Read as _, Write as _};
use std::net::TcpStream;

use tenon_tests::free_port;

use crate::desktop::Desktop;
use crate::driver::{END, ENTER, Window};
use crate::first_start::TEAM;

const SERVER: &str = r#"import os
from http.server import HTTPServer, SimpleHTTPRequestHandler

if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(os.environ["PORT"])), SimpleHTTPRequestHandler)
    print("Hello,", input("Your name? "))
    server.serve_forever()
"#;

fn rows(count: usize) -> String {
    format!("document.querySelectorAll('.project-row').length === {count}")
}

#[test]
fn projects_are_imported_edited_run_tagged_starred_and_trashed() {
    let desktop = Desktop::start();
    desktop.home.write("site/server.py", SERVER);
    desktop.home.write("site/notes.txt", "one\r\ntwo\r\n");
    let window = Window::open(&desktop);
    window.click("Library").sees("No projects yet").audit("library-empty").click("Import").click("A folder");
    desktop.answer_dialog("Import a folder", &desktop.home.path("site"));
    window.sees("Imported 2 files as site").sees_in(".verdict h2", "Unchecked").click("Dismiss");

    window
        .tab("Files")
        .click("notes.txt")
        .focus("notes.txt")
        .control(END)
        .keys("three")
        .keys(ENTER)
        .control("s")
        .sees("Version 2");
    desktop.tenon(&["export", "site", "-o", "out"]).exits(0);
    assert_eq!(desktop.home.read("out/notes.txt"), "one\r\ntwo\r\nthree\r\n");

    let port = free_port();
    window
        .tab("Try it")
        .click("A port to serve on")
        .fill("Port", &port.to_string())
        .click("Run")
        .sees("Your name?");
    window.fill("Input for the program", "Ada").keys(ENTER).sees("Hello, Ada").click("Open its page");
    desktop.awaits("opened", &format!("xdg-open http://127.0.0.1:{port}/"));
    let (mut page, mut stream) = (String::new(), TcpStream::connect(("127.0.0.1", port)).unwrap());
    stream.write_all(b"GET /notes.txt HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut page).unwrap();
    assert!(page.ends_with("three\r\n"), "{page}");
    window.click("Stop").sees_in("[role=status]", "Stopped");

    window
        .click("Star")
        .click("More")
        .click("Rename or tag")
        .fill("Tags", "web, demo")
        .keys(ENTER)
        .sees("demo · web");
    // What another process adds appears by itself.
    window.click("Library").until(&rows(1));
    desktop.tenon(&["new", TEAM, "--no-llm"]).exits(0);
    window.until(&rows(2)).audit("library");
    window.click("Starred").until(&rows(1)).sees_in(".project-row", "site").click("Starred").until(&rows(2));
    window.click("Kind").click("Agents").until(&rows(1)).sees_in(".project-row", "LangGraph");
    window.click("Tag").click("web").sees("Nothing matches").click("Clear the search").until(&rows(2));

    window.click("Move to the trash").until(&rows(1)).click("Undo").until(&rows(2));
    window
        .click("Move to the trash")
        .until(&rows(1))
        .click("Dismiss")
        .click("Trash")
        .sees("Put back")
        .audit("trash");
    window.click("Empty the trash").click("Delete for good").sees("The trash is empty");
    assert_eq!(desktop.tenon(&["list", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
fn a_drop_attaches_or_imports_and_a_backup_brings_the_library_back() {
    let desktop = Desktop::start();
    let design = desktop.home.write("my site/désign.md", "# Design\n");
    let window = Window::open(&desktop);
    desktop.drop_on_window(&design, || _ = window.sees("Drop files to attach them"));
    window.sees("désign.md").click("Library").sees("No projects yet");
    desktop.drop_on_window(&desktop.home.path("my site"), || _ = window.sees("Drop a folder or a ZIP"));
    window.sees("Imported 1 file as my site").click("Dismiss");

    let backup = desktop.home.path("backup.db");
    window.click("Settings").tab("This computer").click("Back up");
    desktop.answer_dialog("Back up the library", &backup);
    window.sees("Backed up").click("Dismiss");
    desktop.tenon(&["delete", "my site"]).exits(0);
    window.no_longer_sees("my site").click("Restore a backup").click("Choose the backup");
    desktop.answer_dialog("Restore a backup", &backup);
    window.sees("Restored").sees_in("nav", "my site");
}
