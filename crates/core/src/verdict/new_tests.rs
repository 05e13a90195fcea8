//! Checks of tests that are not locked yet. Each message is fit to send back to their author.

use std::collections::HashSet;

use super::naming::{cases_of, listed};
use super::{Proof, Requirement, requirements_of};
use crate::language::{Outcome, TestReport};
use crate::syntax::{self, Side};
use crate::text::words;
use crate::{File, Files, Finding, ProjectPath};

/// What reading shows to be wrong with `tests`. `product` holds the planned files, with any bodies.
pub fn check_tests(tests: &Files, product: &Files, requirements: &[Requirement]) -> Vec<Finding> {
    let sources: Vec<_> = tests.texts().filter(|(path, _)| syntax::is_source(path.as_str())).collect();
    let mut findings: Vec<_> =
        sources.iter().filter_map(|(path, text)| syntax::parses(path.as_str(), text).err()).collect();
    if !findings.is_empty() {
        return findings;
    }
    let declared = syntax::tests_of(tests);
    if declared.is_empty() {
        return vec![Finding::error("tests", "There is no test that the runner would find.")];
    }
    let (mut named, mut asserted) = (HashSet::new(), HashSet::new());
    for (_, test) in &declared {
        named.extend(requirements_of(&test.full_name));
        asserted.extend(requirements_of(&test.full_name).into_iter().filter(|_| test.asserts));
    }
    for (path, test) in &declared {
        let mut fault = |finding: Finding| findings.push(finding.in_file(path).on_line(test.line));
        if test.skipped {
            fault(
                Finding::error("tests", format!("{} may be skipped or is expected to fail.", test.name))
                    .hint("Every test must run and pass."),
            );
        }
        let ids = requirements_of(&test.full_name);
        if !test.asserts {
            let make =
                if ids.iter().all(|id| asserted.contains(id)) { Finding::warning } else { Finding::error };
            fault(
                make("tests", format!("{} asserts nothing that could fail.", test.name))
                    .hint("Compare a result with its exact expected value."),
            );
        }
        if !ids.iter().any(|id| requirements.iter().any(|requirement| requirement.id == *id)) {
            fault(Finding::warning("tests", format!("{} names no requirement.", test.name)));
        }
    }
    let untested = requirements.iter().filter(|it| it.proof != Proof::Manual && !named.contains(&it.id));
    findings.extend(untested.map(|Requirement { id, text, .. }| {
        Finding::error("tests", format!("No test has {id} in its name.")).hint(format!("Add one for: {text}"))
    }));
    for (path, text) in &sources {
        findings.extend(syntax::tampering(path.as_str(), text, Side::Tests));
        findings.extend(copies(path, text, product));
    }
    if !product.is_empty() && !sources.iter().any(|(_, text)| mentions(text, product)) {
        let files: Vec<_> =
            product.keys().map(ProjectPath::as_str).filter(|path| syntax::is_source(path)).collect();
        findings.push(
            Finding::error("tests", "The tests do not use the project's code.")
                .hint(format!("Import what they test from {}.", listed(&files))),
        );
    }
    findings
}

/// The functions and classes at the top of a file. Rust's `impl` blocks and C#'s namespaces declare no new name.
fn definitions(path: &ProjectPath, text: &str) -> Vec<syntax::Item> {
    let lines: Vec<&str> = text.lines().collect();
    let defines = |item: &syntax::Item| {
        let own = lines.get(item.first_line as usize - 1..item.last_line as usize).unwrap_or_default();
        let keywords = ["def", "class", "function", "func", "fn", "struct", "record"];
        let is_heading = |line: &&str| {
            let parts: Vec<_> = words(line).collect();
            parts.windows(2).any(|pair| keywords.contains(&pair[0]) && pair[1] == item.name)
                || line.contains("=>") && parts.starts_with(&["const", &item.name])
        };
        own.iter().any(is_heading)
    };
    syntax::items(path.as_str(), text).into_iter().filter(|item| item.depth == 0 && defines(item)).collect()
}

fn copies(path: &ProjectPath, text: &str, product: &Files) -> Vec<Finding> {
    let own = definitions(path, text);
    let mut findings = Vec::new();
    for (planned, skeleton) in product.texts() {
        for item in definitions(planned, skeleton) {
            // A helper that runs the program, or passes a call on to it, may share the name.
            let is_wrapper = ["main", "run", "init"].contains(&item.name.as_str())
                || text.contains(&format!(".{}(", item.name));
            if let Some(copy) = own.iter().find(|copy| copy.name == item.name && !is_wrapper) {
                let finding = Finding::error("tests", format!("The tests define their own {}.", item.name));
                let finding = finding.hint(format!("Delete it, and use the one in {planned}.")).in_file(path);
                findings.push(finding.on_line(copy.first_line));
            }
        }
    }
    findings
}

/// Whether `text` names a planned file, its package or something in it, or runs a built program.
fn mentions(text: &str, product: &Files) -> bool {
    let words: HashSet<_> = text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).collect();
    let is_mentioned = |(path, file): (&ProjectPath, &File)| {
        let mut places = path.as_str().split(['/', '.']).rev().skip(1).filter(|part| *part != "src");
        let items = syntax::items(path.as_str(), file.text().unwrap_or_default());
        let mut names = items.iter().filter_map(|item| item.name.rsplit('.').next());
        places.any(|place| words.contains(place)) || names.any(|name| words.contains(name))
    };
    syntax::runs_built_program(text) || product.iter().any(is_mentioned)
}

/// The requirements whose tests all ran against stubs without one failing.
pub fn passing_on_stubs(report: &TestReport, requirements: &[Requirement]) -> Vec<String> {
    let passes = |requirement: &&Requirement| {
        let cases = cases_of(report, requirement);
        requirement.proof != Proof::Manual
            && !cases.is_empty()
            && cases.iter().all(|case| case.outcome != Outcome::Failed)
    };
    requirements.iter().filter(passes).map(|requirement| requirement.id.clone()).collect()
}
