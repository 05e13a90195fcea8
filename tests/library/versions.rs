//! Versions: what each records, comparing them, and going back.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::fixture::*;

#[test]
fn each_change_is_a_version_with_what_made_it() {
    let home = Home::new();
    let mut refined = spec("briefs");
    refined["agents"][0]["goal"] = json!("Write in French");
    let model = ScriptedModel::by_role([spec("briefs"), refined].map(|spec| ("planner", Answer::json(spec))));
    let with_model = |args: &[&str]| home.ask(&[args, &model.args()].concat());
    let first = with_model(&["new", "A ReAct agent that writes briefs", "--kind", "agents"]);
    let id = first["id"].as_str().unwrap();
    assert_eq!(home.edit(id, "NOTES.md", "mine\n")["verdict"], "unchecked");
    with_model(&["refine", id, "Make it write in French"]);
    assert_eq!(home.ask(&["restore", id, "1"])["version"], 4);

    let versions = home.ask(&["versions", id]);
    assert_eq!(each(&versions, "origin"), ["restored", "refined", "edited", "generated"]);
    assert_eq!(each(&versions, "verdict"), ["validated", "validated", "unchecked", "validated"]);
    for (number, prompt, goal) in [
        ("1", "A ReAct agent that writes briefs", "Write briefs"),
        ("3", "Make it write in French", "Write in French"),
    ] {
        let shown = home.ask(&["show", id, "--version", number]);
        assert_eq!((&shown["prompt"], &shown["model"]), (&json!(prompt), &json!("compatible/scripted")));
        assert_eq!(shown["plan"]["spec"]["agents"][0]["goal"], goal);
        assert_eq!(shown["spend"]["input_tokens"], ScriptedModel::INPUT_TOKENS);
        let history = home.ask(&["log", id, "--version", number]);
        assert_eq!(each(&history, "kind").iter().filter(|kind| **kind == "call_finished").count(), 1);
    }
    assert!(
        home.tenon(&["log", id]).exits(0).stdout.contains("planner (compatible/scripted): 1000 tokens in")
    );
    home.refuses(&["log", id, "--version", "2"], "no_run");

    assert_eq!(home.exported(&[id, "--version", "3"])["NOTES.md"].0, b"mine\n");
    assert_eq!(home.exported(&[id]), home.exported(&[id, "--version", "1"]));
    assert_eq!(home.listed(&["french"]).len(), 1, "every version's prompt is searched");
    home.refuses(&["restore", id, "9"], "no_version");
}

#[test]
fn any_two_versions_compare() {
    let home = Home::new();
    home.import("notes", &folder(&[("a.txt", "1\n2\n"), ("b.txt", "gone\n")]));
    home.edit("notes", "a.txt", "1\nzwei\n3\n");
    home.ask(&["edit", "notes", "b.txt", "--remove"]);
    home.edit("notes", "logo.png", b"\x89PNG\0");
    assert_eq!(
        home.ask(&["diff", "notes", "1", "4"])["changes"],
        json!([
            { "path": "a.txt", "change": "modified", "binary": false, "added": 2, "removed": 1 },
            { "path": "b.txt", "change": "removed", "binary": false, "added": 0, "removed": 1 },
            { "path": "logo.png", "change": "added", "binary": true, "added": 0, "removed": 0 },
        ])
    );
    assert_eq!(each(&home.ask(&["diff", "notes", "4", "2"])["changes"], "change"), ["added", "removed"]);
    assert_eq!(each(&home.ask(&["diff", "notes"])["changes"], "path"), ["logo.png"]);
    home.tenon(&["diff", "notes", "1", "2"]).exits(0).says(" 1\n-2\n+zwei\n+3\n");
    assert_eq!(home.tenon(&["show", "notes", "b.txt", "--version", "2"]).exits(0).stdout, "gone\n");
}

#[test]
fn an_edit_keeps_the_executable_bit_and_one_that_is_refused_or_idle_adds_no_version() {
    let home = Home::new();
    home.import("tool", &Folder::from([("run.sh".into(), (b"old".into(), true))]));
    home.edit("tool", "run.sh", "new");
    home.edit("tool", "run.sh", "new");
    for (path, code) in
        [("../x", "bad_path"), ("RUN.sh", "unportable_names"), ("run.sh/x", "unportable_names")]
    {
        home.refuses(&["edit", "tool", path, "--from", "edited"], code);
    }
    home.refuses(&["edit", "tool", "absent", "--remove"], "no_file");
    assert_eq!(home.ask(&["show", "tool"])["version"], 2);
    assert_eq!(home.exported(&["tool"]), Folder::from([("run.sh".into(), (b"new".into(), true))]));
}

#[test]
fn contents_are_stored_once_and_freed_when_the_last_project_that_has_them_is_emptied_from_the_trash() {
    const MB: u64 = 1_000_000;
    let (home, data) = (Home::new(), (noise(2 * MB as usize), false));
    let files = Folder::from([("a.bin".into(), data.clone()), ("b.bin".into(), data)]);
    let size = || tenon_tests::tree(&home.path("data")).values().map(|bytes| bytes.len() as u64).sum::<u64>();
    home.import("one", &files);
    home.import("two", &files);
    home.edit("one", "c.txt", "c");
    home.ask(&["duplicate", "one"]);
    assert!((2 * MB..3 * MB).contains(&size()), "{}", size());

    home.ask(&["delete", "one"]);
    home.ask(&["delete", "one copy"]);
    assert_eq!(home.ask(&["trash", "empty"])["projects"], 2);
    assert_eq!(home.exported(&["two"]), files);
    home.ask(&["delete", "two"]);
    assert!(home.ask(&["trash", "empty"])["bytes_freed"].as_u64().unwrap() > 19 * MB / 10);
    assert!(size() < MB / 2, "{}", size());
}
