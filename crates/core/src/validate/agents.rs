//! What only an agent project has: a spec, and files that must agree with it and with each other.

use std::collections::HashSet;

use crate::catalog::Catalog;
use crate::render::SPEC_FILE;
use crate::spec::load::parse_yaml;
use crate::spec::{self, ArtifactMode, Normalised, Spec};
use crate::verdict::{CustomTool, RECEIPT_PATH, ToolState};
use crate::{Files, Finding, Result, text};

const CHECK: &str = "references";

fn spec_text(files: &Files) -> Option<String> {
    let file = files.get(SPEC_FILE).filter(|_| !files.contains_key(RECEIPT_PATH))?;
    let text = text::decode(SPEC_FILE, &file.bytes).ok()?;
    // Other projects have a file of this name too. One of ours is still ours when it is broken.
    let has = |field: &str| text.contains(&format!("\"{field}\""));
    (has("framework") && (has("agents") || has("agent_id"))).then_some(text)
}

/// Whether the files hold the spec that an agent project is rendered with.
pub fn is_agent_project(files: &Files) -> bool {
    spec_text(files).is_some()
}

/// An agent project's own spec.
pub fn spec_of(files: &Files, catalog: &Catalog) -> Option<Result<Normalised>> {
    Some(spec::load(SPEC_FILE, &spec_text(files)?).and_then(|raw| spec::normalise(&raw, catalog)))
}

/// The spec's `unmet`, with each custom tool as the files have it.
pub(super) fn unmet(files: &Files, spec: &Spec, catalog: &Catalog) -> Vec<String> {
    let tools = CustomTool::all(spec, catalog, files);
    let as_it_is = |line: &String| match tools.iter().find(|tool| tool.is_noted_in(line)) {
        Some(CustomTool { state: ToolState::Written, .. }) => None,
        Some(CustomTool { state: ToolState::Mismatched, id, function, .. }) => {
            Some(format!("The tool {id} has other arguments than its function takes: update {function}."))
        }
        _ => Some(line.clone()),
    };
    spec.unmet.iter().filter_map(as_it_is).collect()
}

pub(super) fn check_references(files: &Files, spec: &Spec) -> Vec<Finding> {
    let mut findings = Vec::new();
    // A single script has neither the spec nor a package.
    if spec.artifact_mode != ArtifactMode::YamlOnly && files.contains_key(SPEC_FILE) {
        for path in ["pyproject.toml".into(), format!("src/{}/__main__.py", spec.package())] {
            if !files.contains_key(&*path) {
                let message = format!("This file is missing, so `python -m {}` cannot run.", spec.package());
                let hint = "Restore it, or render the project again.";
                findings.push(Finding::error(CHECK, message).hint(hint).in_file(path));
            }
        }
    }
    for path in files.keys().filter(|path| path.file_name() == "tasks.yaml") {
        findings.extend(crew_references(files, path.as_str()).unwrap_or_default());
    }
    findings
}

/// Each `agent` and `context` in a crew's tasks.yaml must name something that is defined.
fn crew_references(files: &Files, path: &str) -> Option<Vec<Finding>> {
    let tasks = parse_yaml(files.text(path)?).ok()?;
    let agents = parse_yaml(files.text(&format!("{}agents.yaml", path.strip_suffix("tasks.yaml")?))?).ok()?;
    let [agent_ids, task_ids] =
        [&agents, &tasks].map(|node| node.entries().iter().map(|entry| &*entry.key).collect::<HashSet<_>>());
    let mut findings = Vec::new();
    for task in tasks.entries() {
        let agent = task.value.get("agent").map(|node| (node, "agent", &agent_ids));
        let context = task.value.get("context").map_or(&[][..], |node| node.items());
        for (node, noun, known) in
            agent.into_iter().chain(context.iter().map(|node| (node, "task", &task_ids)))
        {
            if let Some((name, place)) = node.scalar().filter(|name| !known.contains(name)).zip(node.place) {
                let finding = Finding::error(CHECK, format!("There is no {noun} {name:?}."));
                let hint = format!("Name one that {noun}s.yaml defines.");
                findings.push(finding.hint(hint).in_file(path).at(place.line, place.column));
            }
        }
    }
    Some(findings)
}
