//! Exporting to a new place.

use std::fs;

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
fn names_that_another_system_cannot_hold_are_all_listed_before_anything_is_written() {
    let home = Home::new();
    home.import(
        "app",
        &folder(&[("aux.py", ""), ("Readme", ""), ("README", ""), ("why?.md", ""), ("ok", "")]),
    );
    for to in [["-o", "out"], ["--zip", "out.zip"]] {
        let error = home.refuses(&[&["export", "app"], &to[..]].concat(), "unportable_names").json();
        assert_eq!(each(&error["error"]["findings"], "path"), ["Readme", "aux.py", "why?.md"]);
    }
    assert_eq!(entries(&home.path("")), ["app", "data"]);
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
