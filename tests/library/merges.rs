//! Exporting again, pulling edits back, and newer templates.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use tenon_tests::Home;

use crate::fixture::*;

const LINES: &str = "one\ntwo\nthree\nfour\nfive\n";

#[test]
fn exporting_again_keeps_the_users_edits_and_own_files() {
    // One folder was imported from, and the other exported to.
    for place in ["app", "out"] {
        let home = Home::new();
        let names = ["both", "dropped", "theirs", "ours", "old/gone"];
        home.import("app", &folder(&names.map(|name| (name, LINES))));
        home.ask(&["export", "app", "-o", "out"]);
        let own =
            folder(&[("theirs", "edited"), ("own.txt", "own"), (".env", "KEY=1"), ("node_modules/x", "x")]);
        write(&home.path(place), &own);
        home.write(&format!("{place}/both"), LINES.replace("one", "ONE").replace('\n', "\r\n"));
        fs::remove_file(home.path(place).join("dropped")).unwrap();
        home.edit("app", "both", LINES.replace("five", "FIVE"));
        home.edit("app", "ours", "changed");
        home.edit("app", "new/file", "new");
        home.ask(&["edit", "app", "old/gone", "--remove"]);

        let done = home.ask(&["export", "app", "-o", &format!("./{place}/")]);
        assert_eq!(
            [&done["written"], &done["removed"], &done["kept"], &done["conflicts"]],
            [
                &json!(["both", "new/file", "ours"]),
                &json!(["old/gone"]),
                &json!(["both", "dropped", "theirs"]),
                &json!([])
            ]
        );
        let mut expected = folder(&[
            ("both", "ONE\r\ntwo\r\nthree\r\nfour\r\nFIVE\r\n"),
            ("ours", "changed"),
            ("new/file", "new"),
        ]);
        expected.extend(own);
        assert_eq!(read(&home.path(place)), expected);
        assert!(!home.path(place).join("old").exists());
        home.tenon(&["export", "app", "-o", place]).exits(0).says("Nothing to change");
    }
}

#[test]
fn conflicts_lose_neither_side_and_are_listed_until_they_are_resolved() {
    let home = Home::new();
    home.import(
        "app",
        &folder(&[("text", LINES), ("logo", "\0base"), ("removed", "base"), ("lib/a", "base")]),
    );
    write(
        &home.path("app"),
        &folder(&[
            ("text", &LINES.replace("three", "mine")),
            ("logo", "\0mine"),
            ("removed", "mine"),
            ("added", "mine\n"),
        ]),
    );
    fs::rename(home.path("app/lib"), home.path("elsewhere")).unwrap();
    symlink("../elsewhere", home.path("app/lib")).unwrap();
    for (path, text) in
        [("text", &*LINES.replace("three", "new")), ("logo", "\0new"), ("added", "new\n"), ("lib/a", "new")]
    {
        home.edit("app", path, text);
    }
    home.ask(&["edit", "app", "removed", "--remove"]);

    let done = home.attempt(&["export", "app", "-o", "app"]).exits(1).json();
    assert_eq!(each(&done["conflicts"], "path"), ["added", "lib/a", "logo", "removed", "text"]);
    let marked = "<<<<<<< yours\nmine\n=======\nnew\n>>>>>>> tenon\n";
    assert_eq!(
        [home.read("app/text"), home.read("app/added")],
        [LINES.replace("three\n", marked), marked.into()]
    );
    assert_eq!(
        [home.read("app/logo"), home.read("app/removed"), home.read("elsewhere/a")],
        ["\0mine", "mine", "base"]
    );
    for (index, text) in [(1, "new"), (2, "\0new")] {
        let aside =
            each(&done["conflicts"], "detail")[index].rsplit(' ').next().unwrap().trim_end_matches('.');
        assert_eq!(home.read(&format!("app/{aside}")), text);
    }

    home.write("app/text", "settled");
    let again = home.attempt(&["export", "app", "-o", "app"]).exits(1).json();
    assert_eq!(
        (each(&again["conflicts"], "path"), &again["written"]),
        (vec!["added", "lib", "logo"], &json!([]))
    );
    home.write("app/added", "settled");
    for aside in entries(&home.path("app")).iter().filter(|name| name.contains(".tenon-")) {
        let aside = home.path("app").join(aside);
        fs::remove_file(&aside).or_else(|_| fs::remove_dir_all(&aside)).unwrap();
    }
    assert_eq!(home.ask(&["export", "app", "-o", "app"])["conflicts"], json!([]));
    assert_eq!(home.read("app/text"), "settled");
}

#[test]
fn edits_in_a_folder_are_pulled_back_as_a_version_without_undoing_newer_ones() {
    let home = Home::new();
    home.import("app", &folder(&[("a", LINES), ("gone", "x")]));
    home.ask(&["export", "app", "-o", "out"]);
    assert_eq!(home.ask(&["pull", "app"])["changed"], false);
    home.edit("app", "a", LINES.replace("five", "FIVE"));
    write(
        &home.path("out"),
        &folder(&[("a", &LINES.replace("one", "ONE")), ("own", "own"), (".env", "KEY=1")]),
    );
    fs::remove_file(home.path("out/gone")).unwrap();

    let pulled = home.ask(&["pull", "app"]);
    assert_eq!((&pulled["version"], &pulled["verdict"]), (&json!(3), &json!("unchecked")));
    assert_eq!(each(&pulled["left_out"], "path"), [".env"]);
    let merged = "ONE\ntwo\nthree\nfour\nFIVE\n";
    assert_eq!(home.exported(&["app"]), folder(&[("a", merged), ("own", "own")]));
    assert_eq!(home.ask(&["pull", "app"])["changed"], false);
    assert_eq!(home.ask(&["export", "app", "-o", "out"])["written"], json!(["a"]));
    assert_eq!(home.read("out/a"), merged);

    // A folder that was emptied and used for something else is no longer the project's.
    fs::remove_dir_all(home.path("out")).unwrap();
    home.write("out/stranger", "x");
    home.refuses(&["pull", "app", "out"], "unknown_folder");
    home.refuses(&["export", "app", "-o", "out"], "folder_not_empty");
}

fn set_template(home: &Home, name: &str, text: &str) {
    home.write(&format!("data/templates/shared/project/always/{name}.j2"), text);
}

#[test]
fn newer_templates_reach_an_older_project_and_its_folder_around_the_users_edits() {
    let home = Home::new();
    set_template(&home, "GUIDE.md", LINES);
    home.generate("briefs");
    home.ask(&["export", "briefs", "-o", "out"]);
    assert_eq!(home.ask(&["rerender", "briefs"])["changed"], false);
    home.edit("briefs", "GUIDE.md", LINES.replace("one", "in the library"));
    home.write("out/GUIDE.md", LINES.replace("three", "in the folder"));
    set_template(&home, "GUIDE.md", &LINES.replace("five", "in the template"));
    set_template(&home, "NEWS.md", "News of {{ 6 * 7 }}\n");

    let done = home.ask(&["rerender", "briefs", "-o", "out"]);
    assert_eq!(
        [&done["version"], &done["verdict"], &done["conflicts"]],
        [&json!(3), &json!("validated"), &json!([])]
    );
    assert_eq!(home.read("out/GUIDE.md"), "in the library\ntwo\nin the folder\nfour\nin the template\n");
    assert_eq!(home.read("out/NEWS.md"), "News of 42\n");
    let versions = home.ask(&["versions", "briefs"]);
    assert_eq!(versions[0]["origin"], "rerendered");
    assert_ne!(versions[0]["template_hash"], versions[2]["template_hash"]);

    set_template(&home, "GUIDE.md", &LINES.replace("one", "in the template"));
    home.tenon(&["rerender", "briefs"]).exits(1).says("conflict in GUIDE.md");
    home.tenon(&["show", "briefs", "GUIDE.md"])
        .says("<<<<<<< yours\nin the library\n=======\nin the template\n");
}

#[test]
fn an_edited_spec_is_rendered_as_if_it_were_new() {
    let home = Home::new();
    home.generate("briefs");
    let mut edited: Value = spec("briefs");
    edited["framework"] = json!("langgraph");
    home.edit("briefs", "spec.json", edited.to_string());
    let done = home.ask(&["rerender", "briefs"]);
    assert_eq!((&done["framework"], &done["conflicts"]), (&json!("langgraph"), &json!([])));
    home.write("spec.json", edited.to_string());
    home.tenon(&["render", "spec.json", "-o", "fresh"]).exits(0);
    assert_eq!(home.exported(&["briefs"]), read(&home.path("fresh")));

    home.import("code", &folder(&[("main.py", "")]));
    home.refuses(&["rerender", "code"], "no_spec");
}

#[test]
fn an_imported_agent_project_with_no_record_takes_newer_templates_with_both_sides_shown() {
    let home = Home::new();
    set_template(&home, "GUIDE.md", "old\n");
    home.generate("briefs");
    home.ask(&["export", "briefs", "-o", "found"]);
    std::fs::remove_dir_all(home.path("found/.tenon")).unwrap();
    set_template(&home, "GUIDE.md", "new\n");
    set_template(&home, "NEWS.md", "news\n");
    let imported = home.ask(&["import", "found"]);
    assert_eq!((&imported["kind"], &imported["framework"]), (&json!("agents"), &json!("react")));
    let done = home.attempt(&["rerender", "found", "-o", "found"]).exits(1).json();
    assert_eq!((each(&done["conflicts"], "path"), &done["verdict"]), (vec!["GUIDE.md"], &json!("unchecked")));
    assert_eq!(home.read("found/GUIDE.md"), "<<<<<<< yours\nold\n=======\nnew\n>>>>>>> tenon\n");
    assert_eq!(home.read("found/NEWS.md"), "news\n");
}
