//! A library in storage format 1, which every release must open whole.
//!
//! `format-1/library.db` and the answers beside it are never made again once a release has used the format. Until
//! then, run this test with `TENON_WRITE_FIXTURE=1` after changing what is stored.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use tenon_tests::{Answer, Home, ScriptedModel, repository};

use crate::fixture::*;

fn fixture(name: &str) -> PathBuf {
    repository().join("tests/library/format-1").join(name)
}

/// Whether `now` says all that `then` did. A later release may add fields.
fn includes(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(name, then)| now.get(name).is_some_and(|now| includes(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| includes(now, then))
        }
        _ => now == then,
    }
}

/// What a command prints or, for `export`, one hash over the files that it writes.
fn answer(home: &Home, command: &str) -> Value {
    let args: Vec<_> = command.split(' ').collect();
    if args[0] != "export" {
        return home.ask(&args);
    }
    let mut hasher = Sha256::new();
    for (path, (bytes, executable)) in home.exported(&args[1..]) {
        hasher.update([format!("{path}\0{executable}\0{}\0", bytes.len()).into_bytes(), bytes].concat());
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}

fn opened() -> Home {
    let home = Home::new();
    home.write("data/library.db", fs::read(fixture("library.db")).unwrap());
    home
}

#[test]
fn a_format_1_library_opens_whole_and_takes_changes() {
    if std::env::var_os("TENON_WRITE_FIXTURE").is_some() {
        write_fixture();
    }
    let home = opened();
    for line in fs::read_to_string(fixture("answers.jsonl")).unwrap().lines() {
        let (command, then): (String, Value) = serde_json::from_str(line).unwrap();
        let now = answer(&home, &command);
        assert!(includes(&now, &then), "tenon {command}\n now: {now}\nthen: {then}");
    }
    home.ask(&["rerender", "briefs"]);
    assert_eq!(home.exported(&["briefs"])["NOTES.md"].0, b"mine\n");
    home.ask(&["trash", "restore", "old"]);
    home.edit("old", "b", "b");
    assert_eq!(home.ask(&["library", "check"])["projects"], 5);

    // Changing format-1.sql, in place of adding a migration, would set old and new libraries apart.
    let (new, sql) = (Home::new(), "SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema");
    assert_eq!(new.ask(&["library", "restore", fixture("library.db").to_str().unwrap()])["projects"], 5);
    let schema = |home: &Home| {
        home.ask(&["list"]);
        sound_database(&home.path("data/library.db"))
            .query_row(sql, [], |row| row.get::<_, String>(0))
            .unwrap()
    };
    assert_eq!(schema(&home), schema(&Home::new()));
}

fn write_fixture() {
    let home = Home::new();
    fill(&home);
    fs::create_dir_all(fixture("")).unwrap();
    home.ask(&["library", "backup", "backup.db"]);
    fs::copy(home.path("backup.db"), fixture("library.db")).unwrap();

    let home = opened();
    let browsing = ["list", "list cafe", "list 天気", "list french", "list --tag work --starred", "trash"];
    let mut commands: Vec<String> = browsing.map(Into::into).into();
    commands.extend(
        ["config get theme", "log briefs --version 1", "log grades", "log halted", "show halted"]
            .map(Into::into),
    );
    let mut exports = Vec::new();
    for name in ["briefs", "grades", "café"] {
        commands.push(format!("versions {name}"));
        for number in 1..=home.ask(&["show", name])["version"].as_u64().unwrap() {
            commands.push(format!("show {name} --version {number}"));
            exports.push(format!("export {name} --version {number}"));
        }
    }
    // An export adds a folder to what `show` prints, so they come last.
    let line = |command: &String| format!("{}\n", json!([command, answer(&home, command)]));
    fs::write(fixture("answers.jsonl"), commands.iter().chain(&exports).map(line).collect::<String>())
        .unwrap();
}

/// Every origin of a version, a finished and a stopped run, and a row in every table.
fn fill(home: &Home) {
    let mut refined = spec("briefs");
    refined["agents"][0]["goal"] = json!("Write in French");
    let analysis = |name: &str| {
        let file =
            json!({ "path": format!("{name}.py"), "interface": "def passes(score: int) -> bool: ..." });
        Answer::json(
            json!({ "name": name, "language": "python", "requirements": ["50 or more passes."], "files": [file] }),
        )
    };
    let tests = "from grades import passes\n\n\ndef test_r1():\n    assert passes(50) == True\n    assert passes(49) == False\n";
    let model = ScriptedModel::by_role([
        ("planner", Answer::json(spec("briefs"))),
        ("planner", Answer::json(refined)),
        ("analyzer", analysis("grades")),
        ("tester", Answer::text(format!("```\n{tests}```"))),
        ("writer", Answer::text("```\ndef passes(score: int) -> bool:\n    return score >= 50\n```")),
        ("reviewer", Answer::json(json!({ "findings": [] }))),
        ("analyzer", analysis("halted")),
    ]);
    let with_model = |args: &[&str]| home.attempt(&[args, &model.args()].concat());
    let made = with_model(&["new", "A ReAct agent that writes briefs", "--kind", "agents"]).exits(0).json();
    home.ask(&["rename", made["id"].as_str().unwrap(), "briefs"]);
    home.edit("briefs", "NOTES.md", "mine\n");
    with_model(&["refine", "briefs", "Make it write in French"]).exits(0);
    home.write("data/templates/shared/project/always/NEWS.md.j2", "news\n");
    home.ask(&["rerender", "briefs"]);
    home.ask(&["restore", "briefs", "2"]);
    with_model(&["new", "A Python function that says whether a score passes"]).exits(0);
    with_model(&["new", "A Python function that is never finished", "--max-calls", "1"]).exits(1);

    let mut files = folder(&[("README.md", "東京の天気\r\n"), ("empty", "")]);
    files.insert("bin/é".into(), ((0..=255).collect(), true));
    home.import("café", &files);
    home.write("café/pulled", "pulled");
    home.import("old", &folder(&[("a", "a")]));
    for command in ["pull café", "tag café work", "star café", "delete old", "config set theme dark"] {
        answer(home, command);
    }
}
