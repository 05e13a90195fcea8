//! Importing folders.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use tenon_tests::{Home, Ran, binary, run};

use crate::fixture::*;

/// Imports with too little memory and processor time to read or unpack what is over a limit.
pub fn import_frugally(home: &Home, path: &str) -> Ran {
    let mut limited = home.program("prlimit");
    run(limited.args(["--data=120000000", "--cpu=20"]).arg(binary("tenon")).args(["import", "--json", path]))
}

#[test]
fn what_is_ignored_generated_or_secret_is_left_out_and_listed() {
    let kept = folder(&[
        (".gitignore", "\u{feff}*.log\r\n!keep.log\r\n/top.txt\r\ncache/\r\n"),
        (".env.example", "KEY="),
        (".github/workflows/ci.yml", ""),
        ("keep.log", ""),
        ("src/.gitignore", "local.py"),
        ("src/top.txt", ""),
        ("src/cache", "a file, where the pattern names folders"),
        ("src/build/steps.py", "source, far from any manifest"),
        ("local.py", ""),
    ]);
    let left = [
        (".DS_Store", ".DS_Store"),
        (".env", ".env"),
        (".git/config", ".git/"),
        ("a.log", "a.log"),
        ("build/out", "build/"),
        ("cache/x", "cache/"),
        ("deploy/.env.local", "deploy/.env.local"),
        ("myenv/pyvenv.cfg", "myenv/"),
        ("production.env", "production.env"),
        ("src/__pycache__/a.pyc", "src/__pycache__/"),
        ("src/local.py", "src/local.py"),
        ("target/debug/x", "target/"),
        ("top.txt", "top.txt"),
        ("web/node_modules/x/index.js", "web/node_modules/"),
    ];
    let home = Home::new();
    write(&home.path("app"), &folder(&left.map(|(path, _)| (path, "x"))));
    let imported = home.import("app", &kept);
    assert_eq!(each(&imported["left_out"], "path"), left.map(|(_, listed)| listed));
    assert_eq!((&imported["verdict"], &imported["language"]), (&json!("unchecked"), &json!("python")));
    assert_eq!(home.exported(&["app"]), kept);
    home.tenon(&["import", "app"]).exits(0).says("left out .env (may hold secrets)");
}

#[test]
fn a_link_that_leads_outside_or_to_nothing_that_is_kept_is_left_out() {
    let home = Home::new();
    write(&home.path("app"), &folder(&[("docs/a.md", "a"), (".env", "KEY=1")]));
    for (target, link) in [
        ("docs/a.md", "README.md"),
        ("docs", "manual"),
        (".env", "settings"),
        ("loop", "loop"),
        ("nothing", "broken"),
    ] {
        symlink(target, home.path("app").join(link)).unwrap();
    }
    run(home.program("mkfifo").arg("app/pipe")).exits(0);
    let imported = home.ask(&["import", "app"]);
    assert_eq!(each(&imported["left_out"], "path"), [".env", "broken", "loop", "pipe", "settings"]);
    assert_eq!(each(&imported["files"], "path"), ["README.md", "docs/a.md", "manual/a.md"]);

    let outside = home.write("outside.txt", "private");
    for target in [outside.to_str().unwrap(), "../../outside.txt", "../..", "../../absent"] {
        symlink(target, home.path("app/docs/out")).unwrap();
        let again = home.ask(&["import", "app"]);
        assert_eq!(each(&again["files"], "path"), each(&imported["files"], "path"));
        assert!(each(&again["left_out"], "path").contains(&"docs/out"), "{again}");
        fs::remove_file(home.path("app/docs/out")).unwrap();
    }
}

#[test]
fn a_folder_past_a_limit_is_refused_without_being_read() {
    let home = Home::new();
    for name in ["large/a.bin", "large/b.bin"] {
        fs::File::create(home.write(name, "")).unwrap().set_len(250_000_001).unwrap();
    }
    refused(import_frugally(&home, "large"), "over_limit").says("500 MB");
    home.write("large/.gitignore", "*.bin");
    import_frugally(&home, "large").exits(0);
    home.write("large/.gitignore", "# comment\n".repeat(200_001));
    refused(import_frugally(&home, "large"), "over_limit").says("2 MB");

    let first = home.write("many/first", "");
    (0..20_000).for_each(|number| fs::hard_link(&first, home.path(&format!("many/{number}"))).unwrap());
    refused(import_frugally(&home, "many"), "over_limit").says("20,000 files");
    assert_eq!(home.listed(&[]), ["large"]);
}

#[test]
fn what_holds_no_project_is_refused_and_the_library_itself_is_left_out() {
    let home = Home::new();
    home.write("secrets/.env", "KEY=1");
    home.write("notes.txt", "not an archive");
    for (path, code) in
        [("absent", "unreadable_file"), ("secrets", "nothing_to_import"), ("notes.txt", "bad_zip")]
    {
        home.refuses(&["import", path], code).says(path);
    }
    assert_eq!(each(&home.ask(&["import", "."])["files"], "path"), ["notes.txt"]);
}
