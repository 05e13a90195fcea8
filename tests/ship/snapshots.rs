//! What the commands print. After a deliberate change, run this suite with INSTA_UPDATE=always and read the diff.

use serde_json::json;
use tenon_tests::{Answer, Home, ScriptedModel};

use crate::spec;

/// Each command with its output and exit status. Words are split at spaces, and `_` is a space within one.
fn transcript(home: &Home, commands: &[&str], options: &[&str]) -> String {
    let show = |command: &&str| {
        let words: Vec<_> = command.split(' ').map(|word| word.replace('_', " ")).collect();
        let args: Vec<_> = words.iter().map(String::as_str).chain(options.iter().copied()).collect();
        let ran = tenon_tests::run(home.command(&args).env("COLUMNS", "100"));
        let stderr: String = ran.stderr.lines().map(|line| format!("! {line}\n")).collect();
        format!("$ tenon {command}\n{stderr}{}[exit {}]\n\n", ran.stdout, ran.status)
    };
    let folder = home.path("").canonicalize().unwrap();
    commands.iter().map(show).collect::<String>().replace(folder.to_str().unwrap(), "[HOME]")
}

#[track_caller]
fn assert_snapshot(name: &str, text: &str) {
    let filters = vec![
        (r"\b[0-9a-f]{12}\b", "[ID]"),
        (r"\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?", "[DATE]"),
        (r"\b\d+(\.\d+)? ?(ms|s)\b", "[TIME]"),
        (r"\b[\d,]+ tokens", "[N] tokens"),
        (r"\b\d+(\.\d+)? ?(bytes|B|kB|MB)\b", "[SIZE]"),
        (r"(?m)Installed .*$", "Installed [PACKAGES]"),
        (r"bubblewrap|seatbelt", "[SANDBOX]"),
        (r"(?m) +$", ""),
    ];
    insta::with_settings!({ filters => filters, omit_expression => true }, { insta::assert_snapshot!(name, text) });
}

#[test]
fn help() {
    let commands =
        ["--help", "new --help", "refine --help", "verify --help", "export --help", "bug-report --help"];
    assert_snapshot("help", &transcript(&Home::new(), &commands, &[]));
}

#[test]
fn errors() {
    let commands = [
        "shwo",
        "show nothing",
        "show nothing --json",
        "new _",
        "new a_team --no-llm --framework langraph",
        "new a_Python_library_that_counts_words --no-llm",
        "render missing.yaml -o out",
        "config set budget.usd lots",
        "config set openai.key x",
        "trash restore nothing",
        "bug-report nothing",
    ];
    assert_snapshot("errors", &transcript(&Home::new(), &commands, &[]));
}

#[test]
fn library() {
    let home = Home::new();
    home.write("notes/notes.py", "LIMIT = 1\n");
    home.write("changed.py", "LIMIT = 2\n");
    let commands = [
        "list",
        "import notes",
        "edit notes notes.py --from changed.py",
        "diff notes",
        "rename notes jottings",
        "tag jottings draft",
        "list",
        "show jottings",
        "versions jottings",
        "export jottings -o copy",
        "restore jottings 1",
        "delete jottings",
        "show jottings",
        "trash",
        "trash restore jottings",
    ];
    assert_snapshot("library", &transcript(&home, &commands, &[]));
}

#[test]
fn validate() {
    let home = Home::new();
    home.write("good.json", spec("brief").to_string());
    home.write(
        "bad.yaml",
        spec("brief").to_string().replace(r#""agent_id":"writer""#, r#""agent_id":"editor""#),
    );
    home.write("script.py", "import os\n\nprint(eval(input()), undefined)\n");
    let commands = ["validate good.json", "validate bad.yaml", "validate script.py"];
    assert_snapshot("validate", &transcript(&home, &commands, &[]));
}

#[test]
fn code_run() {
    let model = ScriptedModel::start(|request| match request.role.as_str() {
        "analyzer" => Answer::json(json!({
            "name": "hours",
            "objective": "Tell the opening hours.",
            "requirements": [{ "id": "R1", "text": "is_open is true from 9." }],
            "files": [{ "path": "hours.py", "interface": "def is_open(hour: int) -> bool: ...", "requirements": ["R1"] }],
        })),
        "tester" => Answer::text(
            "```\nfrom hours import is_open\n\n\ndef test_r1_open():\n    assert is_open(9) == True\n    assert is_open(8) == False\n    assert is_open(10) == True\n```",
        ),
        "writer" | "drafter" => {
            Answer::text("```\ndef is_open(hour: int) -> bool:\n    return hour >= 9\n```")
        }
        _ => Answer::json(json!({ "findings": [] })),
    });
    let home = Home::new();
    let mut text = transcript(&home, &["new a_Python_function_for_opening_hours -o hours"], &model.args());
    text += &transcript(&home, &["verify ./hours"], &[]);
    home.write("hours/hours.py", "def is_open(hour: int) -> bool:\n    return hour >= 9 and hour != 1000\n");
    text += &transcript(&home, &["verify ./hours"], &[]);
    assert_snapshot("code_run", &text);
}
