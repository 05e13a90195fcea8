//! Newer formats, damage, backups. Migrations are tested in `formats`, and beside their code.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use tenon_tests::{Home, tree};

use crate::fixture::*;

const TEXT: &str = "The one file of the project.";

fn with_a_project() -> Home {
    let home = Home::new();
    home.import("app", &folder(&[("a", TEXT)]));
    home
}

fn position(bytes: &[u8], text: &str) -> usize {
    bytes.windows(text.len()).position(|window| window == text.as_bytes()).unwrap()
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let home = with_a_project();
    home.ask(&["library", "backup", "old.db"]);
    Connection::open(home.path("data/library.db")).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = tree(&home.path("data"));
    for args in [&["list"][..], &["import", "app"], &["delete", "app"], &["library", "restore", "old.db"]] {
        home.refuses(args, "library_too_new").says("format 99");
    }
    assert!(tree(&home.path("data")) == before);

    let other = with_a_project();
    other.refuses(&["library", "restore", home.path("data/library.db").to_str().unwrap()], "library_too_new");
    assert_eq!(other.listed(&[]), ["app"]);
}

#[test]
fn a_damaged_library_is_reported_and_kept_even_by_a_restore() {
    let harms: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes.clear(),
        |bytes| bytes[..100].fill(b'x'),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[4096..].fill(0xff),
        // Another program's database.
        |bytes| bytes[68..72].fill(0),
    ];
    for harm in harms {
        let home = with_a_project();
        home.ask(&["library", "backup", "backup.db"]);
        let mut bytes = fs::read(home.path("data/library.db")).unwrap();
        harm(&mut bytes);
        let library = home.write("data/library.db", &bytes);
        for args in [&["list"][..], &["import", "app"], &["library", "backup", "worse.db"]] {
            home.refuses(args, "library_damaged").says("library.db");
        }
        assert!(fs::read(&library).unwrap() == bytes && !home.path("worse.db").exists());

        let restored = home.ask(&["library", "restore", "backup.db"]);
        assert!(fs::read(restored["replaced"].as_str().unwrap()).unwrap() == bytes);
        assert_eq!(home.exported(&["app"]), folder(&[("a", TEXT)]));
    }
}

#[test]
fn a_changed_byte_in_a_file_is_noticed_and_never_exported() {
    let home = with_a_project();
    let mut bytes = fs::read(home.path("data/library.db")).unwrap();
    let at = position(&bytes, TEXT);
    bytes[at] ^= 1;
    home.write("data/library.db", bytes);
    home.refuses(&["library", "check"], "library_damaged");
    home.refuses(&["export", "app", "-o", "out"], "library_damaged");
    assert!(!home.path("out").exists());
}

#[test]
fn a_backup_restores_everything_here_or_on_another_machine() {
    let home = with_a_project();
    home.generate("briefs");
    home.edit("briefs", "mine", "x");
    home.ask(&["delete", "app"]);
    home.ask(&["config", "set", "theme", "dark"]);
    let everything = |home: &Home| {
        [
            &["list", "brief"][..],
            &["trash"],
            &["versions", "briefs"],
            &["log", "briefs"],
            &["config", "get", "theme"],
        ]
        .map(|args| home.ask(args))
    };
    let before = everything(&home);
    assert_eq!(home.ask(&["library", "backup", "saved/backup.db"])["versions"], 3);
    assert_eq!(entries(&home.path("saved")), ["backup.db"]);
    home.refuses(&["library", "backup", "saved/backup.db"], "file_exists");
    let backup = home.path("saved/backup.db");

    let other = Home::new();
    other.ask(&["library", "restore", backup.to_str().unwrap()]);
    assert_eq!(everything(&other), before);
    assert_eq!(other.exported(&["briefs"]), home.exported(&["briefs"]));

    home.ask(&["trash", "empty"]);
    home.import("later", &folder(&[("b", "b")]));
    let restored = home.ask(&["library", "restore", "saved/backup.db"]);
    assert_eq!(everything(&home), before);
    let replaced = restored["replaced"].as_str().unwrap();
    assert!(Path::new(replaced).starts_with(home.path("data/backups")));
    home.ask(&["library", "restore", replaced]);
    assert_eq!(home.listed(&[]), ["later", "briefs"]);
}

#[test]
fn a_backup_brings_back_the_users_own_files_and_replaces_none() {
    let home = with_a_project();
    let own = ["templates/prompts/writer.md.j2", "program-data/abc/notes.db", "prices.toml"];
    own.iter().for_each(|path| drop(home.write(&format!("data/{path}"), format!("# {path}\n"))));
    home.ask(&["library", "backup", "backup.db"]);
    assert!(!home.path("backup.db-wal").exists());

    let other = Home::new();
    other.write("data/prices.toml", "# newer\n");
    other.ask(&["library", "restore", home.path("backup.db").to_str().unwrap()]);
    own[..2].iter().for_each(|path| assert_eq!(other.read(&format!("data/{path}")), format!("# {path}\n")));
    assert_eq!(other.read("data/prices.toml"), "# newer\n");
    other.ask(&["library", "backup", "again.db"]);
}

#[test]
fn a_bad_backup_changes_nothing() {
    let home = with_a_project();
    home.ask(&["library", "backup", "good.db"]);
    let good = fs::read(home.path("good.db")).unwrap();
    let mut flipped = good.clone();
    flipped[position(&good, TEXT)] ^= 1;
    let before = tree(&home.path("data"));
    for bytes in [&good[..good.len() / 2], &flipped, b"text", b""] {
        home.write("bad.db", bytes);
        home.refuses(&["library", "restore", "bad.db"], "bad_backup");
    }
    for path in ["absent.db", "app", "data/library.db"] {
        home.refuses(&["library", "restore", path], "bad_backup");
    }
    assert!(tree(&home.path("data")) == before);
}
