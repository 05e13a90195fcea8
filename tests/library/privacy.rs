//! Files that only their owner may read, and the library, which is one.

use tenon_tests::{Home, Ran, binary, run};

use crate::fixture::*;

fn with_umask(home: &Home, umask: &str, args: &[&str]) -> Ran {
    let mut shell = home.program("sh");
    shell.args(["-c", r#"umask "$0" && exec "$@" --json"#, umask]).arg(binary("tenon"));
    run(shell.args(args)).exits(0)
}

#[test]
fn a_private_file_stays_private_wherever_it_goes() {
    let home = Home::new();
    let modes = [("diary", 0o600), ("run", 0o700), ("team", 0o640), ("open", 0o644), ("closed/note", 0o644)];
    modes.iter().for_each(|(path, mode)| chmod(&home.write(&format!("app/{path}"), "old"), *mode));
    chmod(&home.path("app/closed"), 0o700);
    let tenon = |args: &[&str]| with_umask(&home, "022", args);
    tenon(&["import", "app"]);
    for path in ["diary", "team"] {
        home.edit("app", path, "new");
    }
    tenon(&["export", "app", "-o", "out", "--git", "--zip", "copy.zip"]);
    tenon(&["export", "app", "--patch", "change.patch"]);
    tenon(&["import", "copy.zip"]);
    tenon(&["export", "copy", "-o", "unzipped"]);
    tenon(&["export", "app", "-o", "app"]);
    let found = |root: &str| modes.map(|(path, _)| mode(&home.path(root).join(path)));
    assert_eq!([found("out"), found("unzipped")], [[0o600, 0o700, 0o600, 0o644, 0o600]; 2]);
    assert_eq!(found("app"), modes.map(|(_, mode)| mode));
    assert_eq!(
        ["copy.zip", "change.patch", "out/.git"].map(|path| mode(&home.path(path))),
        [0o600, 0o600, 0o700]
    );
    tenon(&["edit", "app", "added", "--from", "app/diary"]);
    tenon(&["export", "app", "-o", "later"]);
    assert_eq!(mode(&home.path("later/added")), 0o600);
}

#[test]
fn making_a_file_private_is_pulled_and_keeps_the_verdict_but_a_strict_umask_is_no_edit() {
    let home = Home::new();
    home.generate("briefs");
    with_umask(&home, "077", &["export", "briefs", "-o", "strict"]);
    assert_eq!(with_umask(&home, "077", &["pull", "briefs"]).json()["changed"], false);

    for place in ["other", "out"] {
        with_umask(&home, "022", &["export", "briefs", "-o", place]);
    }
    chmod(&home.path("out/spec.json"), 0o600);
    let pulled = with_umask(&home, "022", &["pull", "briefs", "out"]).json();
    assert!(pulled["changed"] == true && pulled["verdict"] == "validated", "{pulled}");
    with_umask(&home, "022", &["export", "briefs", "-o", "other"]);
    assert_eq!(mode(&home.path("other/spec.json")), 0o600);
}

#[test]
fn the_library_and_its_copies_are_private_even_if_they_were_not() {
    let home = Home::new();
    home.write("app/a", "a");
    let commands =
        [&["import", "app"][..], &["library", "backup", "copy.db"], &["library", "restore", "copy.db"]];
    commands.iter().for_each(|args| drop(with_umask(&home, "000", args)));
    let kept = format!("data/backups/{}", entries(&home.path("data/backups"))[0]);
    let places = ["data", "data/backups", "data/library.db", &kept].map(|path| home.path(path));
    let modes = || places.each_ref().map(|path| mode(path));
    assert_eq!((modes(), mode(&home.path("copy.db"))), ([0o700, 0o700, 0o600, 0o600], 0o600));

    places.iter().for_each(|path| chmod(path, mode(path) | 0o044));
    home.ask(&["list"]);
    assert_eq!(modes(), [0o700, 0o700, 0o600, 0o600]);
}
