//! The report of Rust's test harness: its JSON lines, under Cargo's line for each test program.

use serde::Deserialize;

use super::Parsed;
use crate::language::Outcome;

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    event: String,
    #[serde(default)]
    name: String,
    stdout: Option<String>,
    message: Option<String>,
}

pub fn parse(text: &str, found: &mut Parsed) {
    let (mut file, mut running, mut open_suites) = (None::<String>, Vec::new(), 0);
    for line in text.lines() {
        // A test's own child process may have printed before it, on the same line.
        let event =
            line.find(r#"{ "type": "#).and_then(|start| serde_json::from_str::<Event>(&line[start..]).ok());
        let Some(event) = event else {
            if let Some(target) = line.trim_start().strip_prefix("Running ") {
                file = target
                    .trim_start_matches("unittests ")
                    .split(" (")
                    .next()
                    .map(|path| path.replace('\\', "/"));
            } else if line.trim_start().starts_with("Doc-tests ") {
                file = None;
            }
            found.output += &format!("{line}\n");
            continue;
        };
        if event.kind == "suite" {
            open_suites += if event.event == "started" { 1 } else { -1 };
            continue;
        }
        // A documentation test is named "src/lib.rs - item (line 3)".
        let (name, path) = match &file {
            Some(file) => (format!("{file}::{}", event.name), Some(file.clone())),
            None => (event.name.clone(), event.name.split_once(" - ").map(|(path, _)| path.to_owned())),
        };
        let outcome = match event.event.as_str() {
            "started" => {
                running.push((name, path));
                continue;
            }
            "ok" => Outcome::Passed,
            "failed" => Outcome::Failed,
            "ignored" => Outcome::Skipped,
            _ => continue,
        };
        running.retain(|(started, _)| *started != name);
        let message = [event.stdout, event.message].into_iter().flatten().collect::<Vec<_>>().join("\n");
        let message: Vec<_> = message.lines().filter(|line| !line.contains("RUST_BACKTRACE")).collect();
        found.add(name, outcome, &message.join("\n"), path);
    }
    found.cut_short |= open_suites != 0;
    running.into_iter().for_each(|(name, path)| found.add_unfinished(name, "", path));
}
