//! Exporting to a new place.

use std::fs;
use std::os::unix::fs::symlink;

use tenon_tests::{Home, run};

use crate::fixture::*;

#[test]
fn an_export_takes_a_new_or_empty_place_and_replaces_nothing_of_the_users() {
    let (home, files) = (Home::new(), folder(&[("a.txt", "a"), ("src/b.txt", "b")]));
    home.import("app", &files);
    fs::create_dir(home.path("empty")).unwrap();
    for place in ["empty", "new/deep/er"] {
        home.ask(&["export", "app", "-o", place]);
        assert_eq!((read(&home.path(place)), entries(&home.path(place)).len()), (files.clone(), 2));
    }
    home.write("theirs/a.txt", "mine");
    home.refuses(&["export", "app", "-o", "theirs"], "folder_not_empty");
    home.refuses(&["export", "app", "-o", "theirs/a.txt"], "not_a_folder");
    home.refuses(&["export", "app", "-o", "theirs/a.txt/below"], "bad_destination");
    home.refuses(&["export", "app", "--patch", "theirs/a.txt"], "file_exists");
    home.refuses(&["export", "app", "-o", "unused", "--zip", "theirs/a.txt"], "file_exists");
    home.import("other", &folder(&[("a.txt", "other")]));
    home.refuses(&["export", "other", "-o", "empty"], "folder_not_empty");
    assert_eq!(read(&home.path("theirs")), folder(&[("a.txt", "mine")]));
    assert_eq!(entries(&home.path("")), ["app", "data", "empty", "new", "other", "theirs"]);
}

#[test]
fn names_that_another_system_cannot_hold_stop_a_folder_but_not_a_zip() {
    let home = Home::new();
    let files = folder(&[
        ("1:2", "a"),
        ("Readme", "b"),
        ("README", "c"),
        ("nul/x.", "d"),
        ("why?.md", "e"),
        ("ok", ""),
    ]);
    home.import("app", &files);
    let error = home.refuses(&["export", "app", "-o", "out"], "unportable_names").says("--zip").json();
    assert_eq!(each(&error["error"]["findings"], "path"), ["1:2", "Readme", "nul/x.", "why?.md"]);
    assert_eq!(entries(&home.path("")), ["app", "data"]);

    home.tenon(&["export", "app", "--zip", "copy.zip"]).exits(0).says("Not every system can unpack why?.md");
    assert_eq!(home.ask(&["import", "copy.zip"])["files"], home.ask(&["show", "app"])["files"]);
}

#[test]
fn a_zip_replaces_only_one_that_is_as_tenon_wrote_it() {
    let home = Home::new();
    home.import("app", &folder(&[("a", "one"), ("b", "two")]));
    home.write("spec.json", spec("briefs").to_string());
    home.ask(&["export", "app", "--zip", "ours.zip"]);
    let python = |script: &str| run(home.program("python3").args(["-c", script])).exits(0);
    for name in ["added.zip", "padded.zip"] {
        fs::copy(home.path("ours.zip"), home.path(name)).unwrap();
    }
    python("from zipfile import *\nwith ZipFile('added.zip', 'a') as z: z.writestr(ZipInfo('z'), 'mine')");
    python("from zipfile import *\nwith ZipFile('book.epub', 'w') as z: z.writestr('mimetype', 'epub')");
    python("open('padded.zip', 'a').write('mine')");
    home.write("short", "P");
    symlink("book.epub", home.path("link.zip")).unwrap();
    symlink("absent", home.path("dangling.zip")).unwrap();
    for name in ["added.zip", "padded.zip", "book.epub", "short", "link.zip", "dangling.zip"] {
        let before = fs::read(home.path(name)).ok();
        for command in [&["export", "app"][..], &["render", "spec.json"], &["new", "--plan", "spec.json"]] {
            home.refuses(&[command, &["--zip", name]].concat(), "file_exists");
        }
        assert_eq!(fs::read(home.path(name)).ok(), before);
    }

    // What mktemp leaves has nothing to lose.
    home.write("empty", "");
    symlink("ours.zip", home.path("latest.zip")).unwrap();
    for name in ["empty", "latest.zip"] {
        home.ask(&["render", "spec.json", "--zip", name]);
    }
    assert!(home.path("latest.zip").is_symlink());
    assert_eq!(fs::read(home.path("ours.zip")).unwrap(), fs::read(home.path("empty")).unwrap());
}

#[test]
fn a_zip_of_the_first_release_is_still_known_as_tenons() {
    let home = Home::new();
    home.import("app", &folder(&[("a", "one")]));
    fs::copy(tenon_tests::repository().join("tests/library/format-1/export.zip"), home.path("old.zip"))
        .unwrap();
    home.ask(&["export", "app", "--zip", "old.zip"]);
    assert_eq!(each(&home.ask(&["import", "old.zip"])["files"], "path"), ["a"]);
}

#[test]
fn a_patch_replaces_only_one_that_is_as_tenon_wrote_it() {
    let home = Home::new();
    home.import("app", &folder(&[("a", "one\n")]));
    home.ask(&["export", "app", "--patch", "change.patch"]);
    home.edit("app", "a", "two\n");
    home.ask(&["export", "app", "--patch", "change.patch"]);
    let mine = home.read("change.patch").replace("+two", "+my own line");
    home.write("change.patch", &mine);
    home.refuses(&["export", "app", "--patch", "change.patch"], "file_exists");
    assert!(home.read("change.patch") == mine && mine.contains("my own"));
}

#[test]
fn a_repository_is_started_once_with_the_files_and_without_secrets() {
    let home = Home::new();
    home.import(
        "app",
        &folder(&[("a.txt", "a"), ("src/b.txt", "b"), (".env", "KEY=1"), ("[x]/node_modules/c", "")]),
    );
    for place in ["out", "app"] {
        home.tenon(&["export", "app", "-o", place, "--git"]).exits(0).says("Started a git repository");
        assert_eq!(home.git(place, &["ls-tree", "-r", "--name-only", "HEAD"]), "a.txt\nsrc/b.txt\n");
        assert_eq!(home.git(place, &["status", "--porcelain"]), "");
    }
    home.edit("app", "a.txt", "changed");
    home.tenon(&["export", "app", "-o", "out", "--git"]).exits(0).says("nothing was committed");
    assert_eq!(home.git("out", &["status", "--porcelain"]), " M a.txt\n");

    home.git(".", &["init", "fresh"]);
    home.ask(&["export", "app", "-o", "fresh"]);
    assert_eq!(entries(&home.path("fresh")), [".git", "a.txt", "src"]);
    refused(run(home.command(&["export", "app", "-o", "none", "--git", "--json"]).env("PATH", "")), "no_git");
    assert!(!home.path("none").exists());
}

#[test]
fn the_patches_of_every_version_applied_in_turn_give_the_newest() {
    let home = Home::new();
    let lines: String = (1..40).map(|number| format!("line {number}\n")).collect();
    home.import("app", &folder(&[("long.txt", &lines)]));
    let added = lines.replace("line 2\n", "two\nand more\n").replace("line 20\n", "").replace("39\n", "39");
    home.edit("app", "long.txt", added);
    home.edit("app", "logo.png", noise(200));
    fs::create_dir(home.path("work")).unwrap();
    for version in ["1", "2", "3"] {
        home.write("patch", home.tenon(&["export", "app", "--version", version, "--patch"]).exits(0).stdout);
        home.git("work", &["apply", "../patch"]);
    }
    assert_eq!(read(&home.path("work")), home.exported(&["app"]));
    home.git("work", &["apply", "--reverse", "../patch"]);
    assert_eq!(entries(&home.path("work")), ["long.txt"]);
}
