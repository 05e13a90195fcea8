//! The report of Rust's test harness: its JSON lines, under Cargo's line for each test program.

use regex::regex;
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
    let first = found.tests.len();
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
        // A documentation test is named "src/lib.rs - item (line 3)", which any edit above it would change.
        let numbered = regex!(r" \(line (\d+)\)").captures(&event.name).filter(|_| file.is_none());
        let line = numbered.as_ref().and_then(|found| found[1].parse().ok());
        let own = numbered.map_or(event.name.clone(), |found| event.name.replacen(&found[0], "", 1));
        let (name, path) = match &file {
            Some(file) => (format!("{file}::{}", event.name), Some(file.clone())),
            None => (own, event.name.split_once(" - ").map(|(path, _)| path.to_owned())),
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
        if let Some(index) = running.iter().position(|(started, _)| *started == name) {
            running.remove(index);
        }
        // A block of documentation that is marked `ignore` is prose.
        if line.is_some() && outcome == Outcome::Skipped {
            continue;
        }
        let message = [event.stdout, event.message].into_iter().flatten().collect::<Vec<_>>().join("\n");
        let message: Vec<_> = message.lines().filter(|line| !line.contains("RUST_BACKTRACE")).collect();
        found.add(name, outcome, &message.join("\n"), path).line = line;
    }
    // They end in any order, and those of one item are told apart by their order alone.
    found.tests[first..].sort_by_key(|test| test.line.map(|line| (test.path.clone(), line)));
    found.cut_short |= open_suites != 0;
    running.into_iter().for_each(|(name, path)| found.add_unfinished(name, "", path));
}
