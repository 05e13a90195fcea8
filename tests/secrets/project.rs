//! A small imported project, a change to it, and secrets that are made at run time.

use std::fs;

use fastrand::Rng;
use serde_json::json;
use tenon_tests::{Answer, Home, Ran, Received, ScriptedModel, run};

pub const REQUEST: &str = "Add is_open(hour) to settings.py: true from 9.";
pub const ADDITION: &str = "\n\ndef is_open(hour: int) -> bool:\n    return hour >= 9\n";

pub fn random(rng: &mut Rng, length: usize) -> String {
    (2..length).map(|_| rng.alphanumeric()).chain(['7', 'q']).collect()
}

pub fn key(seed: u64) -> String {
    format!("sk-{}", random(&mut Rng::with_seed(seed), 32))
}

/// Imports the folder `shop`, with these files and one passing test.
pub fn import<'a>(home: &Home, files: impl IntoIterator<Item = (&'a str, &'a str)>) {
    home.write(
        "shop/tests/test_old.py",
        "import settings\n\n\ndef test_name():\n    assert settings.NAME == 'shop'\n",
    );
    files.into_iter().for_each(|(path, text)| drop(home.write(&format!("shop/{path}"), text)));
    home.tenon(&["import", "shop"]).exits(0);
}

/// The replies of every role but the Writer.
pub fn planning(request: &Received) -> Answer {
    match request.role.as_str() {
        "analyzer" => Answer::json(json!({
            "objective": "Tell the opening hours.",
            "requirements": [{ "id": "R1", "text": "is_open is true from 9." }],
            "files": [{ "path": "settings.py", "interface": "def is_open(hour: int) -> bool: ...", "requirements": ["R1"] }],
        })),
        "tester" => Answer::text(
            "```\nfrom settings import is_open\n\n\ndef test_r1_open():\n    assert is_open(9) == True\n    assert is_open(8) == False\n```",
        ),
        _ => Answer::json(json!({ "findings": [] })),
    }
}

/// The result of each tool call so far.
pub fn results(request: &Received) -> Vec<String> {
    let messages = request.body["messages"].as_array().unwrap().iter();
    messages.filter(|it| it["role"] == "tool").map(|it| it["content"].as_str().unwrap().to_owned()).collect()
}

pub fn refine(home: &Home, model: &ScriptedModel, options: &[&str]) -> Ran {
    home.tenon(&[&["refine", "shop", "--quick", "-o", "shop"], options, &model.args()].concat())
}

pub fn git(home: &Home, folder: &str, args: &[&str]) -> Ran {
    run(home.program("git").args(["-C", folder]).args(args)).exits(0)
}

/// Copies the files that were imported, for a patch to be applied to.
pub fn copy(home: &Home, from: &str, to: &str) {
    fs::create_dir(home.path(to)).unwrap();
    for (path, bytes) in tenon_tests::tree(&home.path(from)) {
        home.write(&format!("{to}/{path}"), bytes);
    }
}

/// Fails if `text` has the secret, or any twelve characters in a row of it.
#[track_caller]
pub fn assert_withheld(place: &str, text: &str, secret: &str) {
    for part in secret.lines().flat_map(|line| line.as_bytes().windows(line.len().min(12))) {
        let part = str::from_utf8(part).unwrap();
        assert!(!text.contains(part), "{place} has {part}, of {secret}:\n{text}");
    }
}
