//! A library in each storage format, which every later release must open whole.
//!
//! `format-N/library.db` and the answers beside it are never made again once a release has used the format. Until
//! then, run these tests with `TENON_WRITE_FIXTURE=1` after changing what is stored.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use tenon_tests::{Answer, Home, ScriptedModel, repository};

use crate::fixture::*;

fn fixture(format: u32, name: &str) -> PathBuf {
    repository().join(format!("tests/library/format-{format}")).join(name)
}

/// Whether `now` says all that `then` did. A later release may add fields.
fn includes(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            // A version that nothing has judged has no stored verdict, so it shows the present rules' number.
            let is_unjudged = then.get("evidence") == Some(&json!([]));
            let mut kept = then.iter().filter(|(name, _)| !is_unjudged || *name != "rules_version");
            kept.all(|(name, then)| now.get(name).is_some_and(|now| includes(now, then)))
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

fn opened(format: u32) -> Home {
    let home = Home::new();
    home.write("data/library.db", fs::read(fixture(format, "library.db")).unwrap());
    home
}

#[test]
fn a_format_1_library_opens_whole_and_takes_changes() {
    opens_whole(1, 5);
}

#[test]
fn a_run_that_format_1_left_stopped_goes_on_from_its_plan() {
    let tests = "from halted import passes\n\n\ndef test_r1():\n    assert [passes(49), passes(50)] == [False, True]\n";
    let model = ScriptedModel::by_role([
        ("tester", Answer::text(format!("```\n{tests}```"))),
        ("writer", Answer::text("```\ndef passes(score: int) -> bool:\n    return score >= 50\n```")),
        ("reviewer", Answer::json(json!({ "findings": [] }))),
    ]);
    let resumed = opened(1).ask(&[&["resume", "halted", "--max-calls", "3"], &model.args()[..]].concat());
    assert_eq!((&resumed["verdict"], &resumed["spend"]["calls"]), (&json!("verified"), &json!(4)));
}

#[test]
fn a_format_3_library_opens_whole_and_takes_changes() {
    if std::env::var_os("TENON_WRITE_FIXTURE").is_some() {
        write_fixture(3);
    }
    opens_whole(3, 6);
}

#[test]
fn a_format_2_library_opens_whole_and_takes_changes() {
    let home = opens_whole(2, 6);
    home.ask(&["export", "linked", "-o", "out"]);
    assert_eq!(fs::read_link(home.path("out/CLAUDE.md")).unwrap().to_str(), Some("AGENTS.md"));
    assert_eq!(mode(&home.path("out/diary")), 0o600);
}

#[test]
fn damage_that_stops_a_migration_leaves_the_sound_projects_readable() {
    let home = opened(1);
    let db = rusqlite::Connection::open(home.path("data/library.db")).unwrap();
    db.execute_batch("PRAGMA foreign_keys = OFF; DELETE FROM blobs WHERE bytes = CAST('pulled' AS BLOB)")
        .unwrap();
    drop(db);
    assert_eq!(home.exported(&["grades"]), opened(1).exported(&["grades"]));
    home.refuses(&["export", "café", "-o", "out"], "library_damaged").says("café").says("pulled");
    home.refuses(&["star", "grades"], "library_damaged");
    assert!(entries(&home.path("data/backups")).is_empty());
    home.ask(&["library", "restore", fixture(1, "library.db").to_str().unwrap()]);
    home.ask(&["star", "grades"]);
}

fn opens_whole(format: u32, projects: u32) -> Home {
    let home = opened(format);
    for line in fs::read_to_string(fixture(format, "answers.jsonl")).unwrap().lines() {
        let (command, then): (String, Value) = serde_json::from_str(line).unwrap();
        let now = answer(&home, &command);
        assert!(includes(&now, &then), "tenon {command}\n now: {now}\nthen: {then}");
    }
    home.ask(&["rerender", "briefs"]);
    assert_eq!(home.exported(&["briefs"])["NOTES.md"].0, b"mine\n");
    home.ask(&["trash", "restore", "old"]);
    home.edit("old", "b", "b");
    assert_eq!(home.ask(&["library", "check"])["projects"], projects);

    // Changing a released format-N.sql, in place of adding a migration, would set old and new libraries apart.
    let (new, sql) = (Home::new(), "SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema");
    let backup = fixture(format, "library.db");
    assert_eq!(new.ask(&["library", "restore", backup.to_str().unwrap()])["projects"], projects);
    let schema = |home: &Home| {
        home.ask(&["list"]);
        sound_database(&home.path("data/library.db"))
            .query_row(sql, [], |row| row.get::<_, String>(0))
            .unwrap()
    };
    assert_eq!(schema(&home), schema(&Home::new()));
    home
}

fn write_fixture(format: u32) {
    let home = Home::new();
    fill(&home);
    fs::create_dir_all(fixture(format, "")).unwrap();
    assert_eq!(home.ask(&["library", "backup", "backup.db"])["format"], format);
    // What only a backup has.
    rusqlite::Connection::open(home.path("backup.db"))
        .unwrap()
        .execute_batch("DROP TABLE own_files")
        .unwrap();
    fs::write(fixture(format, "library.db"), fs::read(home.path("backup.db")).unwrap()).unwrap();

    let home = opened(format);
    let browsing = ["list", "list cafe", "list 天気", "list french", "list --tag work --starred", "trash"];
    let mut commands: Vec<String> = browsing.map(Into::into).into();
    commands.extend(
        ["config get theme", "log briefs --version 1", "log grades", "log halted", "show halted"]
            .map(Into::into),
    );
    let mut exports = Vec::new();
    for name in ["briefs", "grades", "café", "linked"] {
        commands.push(format!("versions {name}"));
        for number in 1..=home.ask(&["show", name])["version"].as_u64().unwrap() {
            commands.push(format!("show {name} --version {number}"));
            exports.push(format!("export {name} --version {number}"));
        }
    }
    // An export adds a folder to what `show` prints, so they come last.
    let line = |command: &String| format!("{}\n", json!([command, answer(&home, command)]));
    fs::write(
        fixture(format, "answers.jsonl"),
        commands.iter().chain(&exports).map(line).collect::<String>(),
    )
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
    chmod(&home.write("linked/diary", "private"), 0o600);
    std::os::unix::fs::symlink("AGENTS.md", home.path("linked/CLAUDE.md")).unwrap();
    home.import("linked", &folder(&[("AGENTS.md", "rules")]));
    home.ask(&["export", "linked", "--patch", "linked.patch"]);
    home.import("old", &folder(&[("a", "a")]));
    for command in ["pull café", "tag café work", "star café", "delete old", "config set theme dark"] {
        answer(home, command);
    }
}
