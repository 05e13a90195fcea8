//! Symbolic links inside a project.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel, run};

use crate::fixture::*;

const LINKS: [(&str, &str); 5] = [
    ("GUIDE", "./docs/guide"),
    ("chain", "GUIDE"),
    ("docs/root", ".."),
    ("manual", "docs/"),
    ("site/guide", "../manual/guide"),
];

fn with_links() -> Home {
    let home = Home::new();
    write(&home.path("app"), &folder(&[("docs/guide", "one\n"), ("site/index", "")]));
    LINKS.iter().for_each(|(link, target)| symlink(target, home.path("app").join(link)).unwrap());
    home.ask(&["import", "app"]);
    home
}

/// Each link in a folder, with what it says.
fn links(home: &Home, root: &str) -> BTreeMap<String, String> {
    let found = run(home.program("find").args([root, "-type", "l", "-printf", "%P %l\n"])).exits(0).stdout;
    found.lines().map(|line| line.split_once(' ').unwrap()).map(|(a, b)| (a.into(), b.into())).collect()
}

#[test]
fn a_link_stays_a_link_in_a_folder_a_zip_a_patch_and_a_commit() {
    let home = with_links();
    home.ask(&["export", "app", "-o", "out", "--git", "--zip", "copy.zip"]);
    home.git(".", &["clone", "out", "cloned"]);
    home.ask(&["import", "copy.zip"]);
    home.ask(&["export", "copy", "-o", "unzipped", "--zip", "copy.zip"]);
    home.ask(&["export", "app", "--patch", "first.patch"]);
    fs::create_dir(home.path("patched")).unwrap();
    home.git("patched", &["apply", "../first.patch"]);
    for place in ["out", "cloned", "unzipped", "patched"] {
        assert_eq!(links(&home, place), links(&home, "app"), "{place}");
        assert_eq!(home.read(&format!("{place}/site/guide")), "one\n");
    }
    assert_eq!(links(&home, "app").len(), LINKS.len());
    assert_eq!(home.ask(&["pull", "app", "out"])["changed"], false);
}

#[test]
fn an_edit_through_a_link_reaches_its_target_and_a_removal_takes_only_the_link() {
    let home = with_links();
    home.edit("app", "chain", "two\n");
    home.edit("app", "manual/new", "new\n");
    home.ask(&["edit", "app", "manual/root", "--remove"]);
    home.ask(&["edit", "app", "chain", "--remove"]);
    assert_eq!(home.tenon(&["show", "app", "site/guide"]).exits(0).stdout, "two\n");
    let done = home.ask(&["export", "app", "-o", "app"]);
    assert_eq!(
        json!([done["written"], done["removed"]]),
        json!([["docs/guide", "docs/new"], ["chain", "docs/root"]])
    );
    assert_eq!(links(&home, "app").into_keys().collect::<Vec<_>>(), ["GUIDE", "manual", "site/guide"]);
    assert_eq!(home.ask(&["pull", "app"])["changed"], false);
}

#[test]
fn links_that_the_user_changes_arrive_by_pull_by_export_and_by_git_apply() {
    let home = with_links();
    for place in ["exported", "patched"] {
        home.ask(&["export", "app", "-o", place]);
    }
    for name in ["GUIDE", "chain", "manual", "site/index", "site/guide"] {
        fs::remove_file(home.path("app").join(name)).unwrap();
    }
    write(&home.path("app"), &folder(&[("GUIDE", "now a file"), ("manual/page", "now a folder")]));
    symlink("manual/page", home.path("app/chain")).unwrap();
    symlink("../docs/guide", home.path("app/site/index")).unwrap();
    home.ask(&["pull", "app", "app"]);
    home.ask(&["export", "app", "-o", "exported"]);
    home.ask(&["export", "app", "--patch", "change.patch"]);
    home.git("patched", &["apply", "../change.patch"]);
    for place in ["exported", "patched"] {
        assert_eq!(
            (links(&home, place), read(&home.path(place))),
            (links(&home, "app"), read(&home.path("app")))
        );
    }
}

#[test]
fn a_link_that_names_the_folder_itself_points_into_the_copy() {
    let home = Home::new();
    symlink(home.write("app/src/a", "a"), home.path("app/absolute")).unwrap();
    symlink("../../app/src", home.path("app/src/around")).unwrap();
    home.ask(&["import", "app"]);
    assert_eq!(home.ask(&["export", "app", "-o", "app"])["kept"], json!([]));
    home.ask(&["export", "app", "-o", "out"]);
    assert_eq!(json!(links(&home, "out")), json!({ "absolute": "src/a", "src/around": "." }));
}

#[test]
fn a_link_of_the_users_that_leads_outside_is_neither_followed_nor_replaced() {
    let home = Home::new();
    home.import("app", &folder(&[("a", "old"), ("b", "")]));
    home.ask(&["export", "app", "-o", "out"]);
    fs::remove_file(home.path("out/a")).unwrap();
    symlink(home.write("outside", "mine"), home.path("out/a")).unwrap();
    chmod(&home.path("app/a"), 0o700);
    home.ask(&["pull", "app", "app"]);
    home.ask(&["export", "app", "-o", "out"]);
    home.edit("app", "a", "new");
    home.attempt(&["export", "app", "-o", "out"]).exits(1);
    assert!(home.path("out/a").is_symlink() && home.read("outside") == "mine");
}

#[test]
fn a_refinement_through_a_link_is_tested_and_saved_in_its_target() {
    let home = Home::new();
    let old = "def double(n: int) -> int:\n    return 2 * n\n";
    let test = "from sums import double\n\n\ndef test_double():\n    assert double(2) == 4\n";
    chmod(&home.write("app/arithmetic.py", old), 0o600);
    symlink("arithmetic.py", home.path("app/sums.py")).unwrap();
    home.import("app", &folder(&[("tests/test_old.py", test)]));
    let file =
        json!({ "path": "sums.py", "requirements": ["R1"], "interface": "def triple(n: int) -> int: ..." });
    let plan =
        json!({ "requirements": [{ "id": "R1", "text": "triple gives three times n." }], "files": [file] });
    let new_test = "from arithmetic import triple\n\n\ndef test_r1_triple():\n    assert triple(2) == 6\n";
    let new = format!("{old}\n\ndef triple(n: int) -> int:\n    return 3 * n\n");
    let model = ScriptedModel::by_role([
        ("analyzer", Answer::json(plan)),
        ("tester", Answer::text(format!("```\n{new_test}```"))),
        ("writer", Answer::text(format!("```\n{new}```"))),
    ]);
    let refine = ["refine", "app", "Add triple(n).", "--quick", "-o", "app"];
    let done = home.attempt(&[&refine[..], &model.args()].concat()).json();
    assert_eq!(each(&done["assessment"]["tests"]["tests"], "outcome"), ["passed"; 2], "{done}");
    assert!(home.path("app/sums.py").is_symlink());
    assert_eq!((home.read("app/arithmetic.py"), mode(&home.path("app/arithmetic.py"))), (new, 0o600));
}

#[test]
fn another_agents_edit_through_a_link_reaches_its_target() {
    let home = with_links();
    let before = links(&home, "app");
    chmod(&home.path("app/docs/guide"), 0o600);
    let edit = json!({ "folder": "app", "path": "chain", "old": "one", "new": "two" });
    assert_eq!(call_tool(&home, "edit_file", edit)["structuredContent"]["kept"], true);
    assert_eq!((home.read("app/docs/guide"), mode(&home.path("app/docs/guide"))), ("two\n".into(), 0o600));
    assert_eq!(links(&home, "app"), before);
}
