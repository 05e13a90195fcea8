//! Damage stays where it is: it is named, and reaches no folder and no new project.

use std::fs;

use rusqlite::Connection;
use tenon_tests::Home;

use crate::fixture::*;

/// Each leaves a database that SQLite finds nothing wrong with.
const HARMS: [&str; 6] = [
    "UPDATE blobs SET bytes = CAST('bread' AS BLOB) WHERE bytes = CAST('broth' AS BLOB)",
    "DELETE FROM tree_files WHERE path = 'soup.md'",
    "UPDATE tree_files SET path = 'soap.md' WHERE path = 'soup.md'",
    "UPDATE tree_files SET blob = (SELECT blob FROM tree_files WHERE path = 'tea.md') WHERE path = 'soup.md'",
    "UPDATE tree_files SET executable = 1 WHERE path = 'soup.md'",
    "UPDATE tree_files SET link = 1 WHERE path = 'soup.md'",
];

fn recipes() -> Folder {
    folder(&[("soup.md", "broth"), ("tea.md", "leaves")])
}

fn harm(home: &Home, sql: &str) {
    assert!(Connection::open(home.path("data/library.db")).unwrap().execute(sql, []).unwrap() > 0);
}

#[test]
fn damage_is_named_goes_nowhere_and_is_mended_by_importing_the_same_files() {
    for (index, sql) in HARMS.into_iter().enumerate() {
        let home = Home::new();
        home.import("recipes", &recipes());
        home.import("sound", &folder(&[("a", "a")]));
        harm(&home, sql);
        for args in [
            &["export", "recipes", "-o", "recipes"][..],
            &["export", "recipes", "-o", "out"],
            &["export", "recipes", "--zip", "out.zip"],
            &["export", "recipes", "--patch", "out.patch"],
            &["pull", "recipes"],
            &["duplicate", "recipes"],
            &["restore", "recipes", "1"],
            &["library", "check"],
            &["library", "backup", "out.db"],
        ] {
            let said = home.refuses(args, "library_damaged").says("the project recipes");
            assert!(index > 0 || said.stderr.contains("soup.md"), "{}", said.stderr);
        }
        assert_eq!(entries(&home.path("")), ["data", "recipes", "sound"]);
        assert_eq!((read(&home.path("recipes")), home.exported(&["sound"]).len()), (recipes(), 1));

        home.import("again", &recipes());
        assert_eq!([home.exported(&["again"]), home.exported(&["recipes"])], [recipes(), recipes()], "{sql}");
        home.ask(&["library", "check"]);
    }
}

#[test]
fn a_wrong_byte_in_a_path_names_the_file() {
    let home = Home::new();
    home.import("recipes", &recipes());
    let page = "SELECT (rootpage - 1) * 4096 FROM sqlite_schema WHERE name = 'tree_files'";
    let db = Connection::open(home.path("data/library.db")).unwrap();
    let start = db.query_row(page, [], |row| row.get::<_, u32>(0)).unwrap() as usize;
    drop(db);
    let mut bytes = fs::read(home.path("data/library.db")).unwrap();
    let at = bytes[start..].windows(7).position(|name| name == b"soup.md").unwrap();
    bytes[start + at] = b'c';
    home.write("data/library.db", bytes);
    home.refuses(&["export", "recipes", "-o", "recipes"], "library_damaged").says("recipes").says("soup.md");
    assert_eq!(read(&home.path("recipes")), recipes());
}

#[test]
fn a_wrong_number_of_the_newest_version_does_not_export_an_older_one() {
    let home = Home::new();
    home.import("recipes", &recipes());
    home.write("recipes/cake.md", "flour");
    home.ask(&["pull", "recipes"]);
    harm(&home, "UPDATE projects SET head = 1");
    home.refuses(&["export", "recipes", "-o", "recipes"], "library_damaged").says("recipes");
    assert_eq!(home.read("recipes/cake.md"), "flour");
}

#[test]
fn a_restore_waits_for_a_live_run_even_if_the_library_cannot_be_read() {
    let home = Home::new();
    home.import("recipes", &recipes());
    home.ask(&["library", "backup", "backup.db"]);
    let model = tenon_tests::ScriptedModel::start(|_| tenon_tests::Answer::Hang);
    let new = [&["new", "A ReAct agent", "--kind", "agents"][..], &model.args()].concat();
    let running = tenon_tests::Service::start(&mut home.command(&new));
    model.wait_for(1);
    home.refuses(&["library", "restore", "backup.db"], "run_active").says("tenon cancel");
    for name in ["data/library.db", "data/library.db-wal"] {
        home.write(name, noise(8192));
    }
    home.refuses(&["library", "restore", "backup.db"], "run_active");
    drop(running);
    home.ask(&["library", "restore", "backup.db"]);
    assert_eq!(home.exported(&["recipes"]), recipes());
}
