//! What outlives the window.

use crate::desktop::Desktop;
use crate::driver::{END, Window};

const PROGRAM: &str = r#"import time

if __name__ == "__main__":
    with open("visits.txt", "a") as visits:
        visits.write("once ")
    print("Visits:", open("visits.txt").read(), "so far")
    time.sleep(600)
"#;

#[test]
fn a_large_unsaved_file_and_a_running_programs_files_are_kept() {
    let desktop = Desktop::start();
    let rows = "a row of the table, with some words\n".repeat(170_000);
    desktop.home.write("shop/main.py", PROGRAM);
    desktop.home.write("shop/table.txt", &rows);
    desktop.tenon(&["import", "shop"]).exits(0);
    let open = || {
        let window = Window::open(&desktop);
        window.click("Library").click("shop").tab("Try it").click("Run");
        window
    };

    let window = open();
    window.sees("Visits: once so far").audit("try-it-running");
    window.tab("Files").click("table.txt").focus("table.txt").control(END).keys("unsaved").tab("Versions");
    let stored = "const open = indexedDB.open('keyval-store');
        return new Promise((done) => (open.onsuccess = () => {
            const count = open.result.transaction('keyval').objectStore('keyval').count();
            count.onsuccess = () => done(count.result);
        }));";
    assert_eq!(window.script(stored), 1, "the draft is too large for localStorage");
    window.quit(&desktop);

    let window = open();
    window.sees("Visits: once once so far");
    window.tab("Files").click("table.txt").focus("table.txt").control("s").sees("Version 2");
    assert!(desktop.tenon(&["show", "shop", "table.txt"]).stdout == rows + "unsaved");
}
