//! Several processes on one library.

use std::sync::Barrier;

use tenon_tests::Home;

use crate::fixture::*;

const WRITERS: usize = 8;

/// Starts every writer at the same moment.
fn together(work: impl Fn(usize) + Sync) {
    let start = Barrier::new(WRITERS);
    std::thread::scope(|scope| {
        for writer in 0..WRITERS {
            let (start, work) = (&start, &work);
            scope.spawn(move || {
                start.wait();
                work(writer);
            });
        }
    });
}

#[track_caller]
fn succeeds(home: &Home, args: &[&str]) {
    let ran = home.tenon(args).exits(0);
    assert!(!ran.stderr.contains("locked") && !ran.stderr.contains("busy"), "{}", ran.stderr);
}

#[test]
fn eight_processes_create_one_library_at_once() {
    for _ in 0..if tenon_tests::full() { 100 } else { 5 } {
        let home = Home::new();
        home.write("app/a", "a");
        home.write("plan.json", spec("agent").to_string());
        together(|writer| match writer % 4 {
            0 => succeeds(&home, &["new", "--plan", "plan.json"]),
            _ => succeeds(&home, &["import", "app"]),
        });
        assert_eq!(home.listed(&["--verdict", "validated"]), ["agent"; 2]);
        assert_eq!(home.listed(&["--verdict", "unchecked"]), ["app"; 6]);
        assert!(!home.path("data/backups").exists());
    }
}

#[test]
fn eight_processes_editing_exporting_and_deleting_lose_nothing() {
    const ROUNDS: usize = 3;
    let (home, mut expected) = (Home::new(), folder(&[("start", "")]));
    home.import("shared", &expected);
    home.ask(&["export", "shared", "-o", "out"]);
    let name = |writer, round| format!("file-{writer}-{round}");
    together(|writer| {
        for round in 0..ROUNDS {
            let name = &name(writer, round);
            home.write(name, name);
            succeeds(&home, &["edit", "shared", name, "--from", name]);
            succeeds(&home, &["export", "shared", "-o", "out"]);
            succeeds(&home, &["duplicate", "shared", "--name", name]);
            if round > 0 {
                succeeds(&home, &["delete", name]);
                succeeds(&home, &["trash", "empty", name]);
            }
        }
    });
    let names = (0..WRITERS).flat_map(|writer| (0..ROUNDS).map(move |round| name(writer, round)));
    expected.extend(names.map(|name| (name.clone(), (name.into_bytes(), false))));
    assert_eq!(read(&home.path("out")), expected);
    assert_eq!(home.exported(&["shared"]), expected);
    assert_eq!(home.ask(&["show", "shared"])["version"], 1 + WRITERS * ROUNDS);
    assert_eq!(home.ask(&["library", "check"])["projects"], 1 + WRITERS);
}
