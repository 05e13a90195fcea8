//! The report of `go test -json`.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::Deserialize;

use super::Parsed;
use crate::Files;
use crate::language::Outcome;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: Option<String>,
    output: String,
}

#[derive(Default)]
struct Test {
    outcome: Option<Outcome>,
    printed: String,
}

pub fn parse(text: &str, project: &Files, found: &mut Parsed) {
    let module =
        project.text("go.mod").and_then(|text| text.lines().find_map(|line| line.strip_prefix("module ")));
    let module = module.and_then(|line| line.split_whitespace().next()).unwrap_or_default().trim_matches('"');
    let (mut tests, mut open) = (IndexMap::<(String, String), Test>::new(), HashSet::new());
    for event in text.lines().filter_map(|line| serde_json::from_str::<Event>(line).ok()) {
        let is_frame = event.output.starts_with("=== ") || event.output.trim_start().starts_with("--- ");
        if !event.output.starts_with("=== ") {
            found.output += &event.output;
        }
        let outcome = match event.action.as_str() {
            "pass" => Some(Outcome::Passed),
            "fail" => Some(Outcome::Failed),
            "skip" => Some(Outcome::Skipped),
            _ => None,
        };
        if let Some(name) = event.test {
            let test = tests.entry((event.package, name)).or_default();
            test.outcome = outcome.or(test.outcome);
            test.printed += if is_frame { "" } else { &event.output };
            continue;
        }
        let unbuilt =
            ["[build failed]", "[setup failed]"].iter().any(|end| event.output.trim_end().ends_with(end));
        found.build_failed |= unbuilt || event.action == "build-fail";
        if event.action == "start" {
            open.insert(event.package.clone());
        } else if outcome.is_some() {
            open.remove(&event.package);
        }
        if outcome == Some(Outcome::Passed) {
            // These were run by another test, which expected them to fail.
            let has_failed = |test: &Test| matches!(test.outcome, None | Some(Outcome::Failed));
            tests.retain(|(package, _), test| *package != event.package || !has_failed(test));
        }
    }
    found.cut_short |= !open.is_empty();

    // A parent says nothing that its subtests with the same outcome do not.
    let mut covered = HashSet::new();
    for ((package, name), test) in &tests {
        covered.extend(name.match_indices('/').map(|(slash, _)| (package, &name[..slash], test.outcome)));
    }
    for ((package, name), test) in &tests {
        // The panic of a subtest is printed under its parent.
        if covered.contains(&(package, name.as_str(), test.outcome)) && !test.printed.contains("panic: ") {
            continue;
        }
        let folder = package.strip_prefix(module).unwrap_or(package).trim_start_matches('/');
        let name = if folder.is_empty() { name.clone() } else { format!("{folder}::{name}") };
        let hint = (!folder.is_empty()).then(|| format!("{folder}/"));
        match test.outcome {
            Some(outcome) => _ = found.add(name, outcome, &test.printed, hint),
            None => found.add_unfinished(name, &test.printed, hint),
        }
    }
}
