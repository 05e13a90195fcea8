//! The Mermaid diagrams of an agent project's tasks and of a code project's files.

use std::fmt::Write as _;

use super::context::positions;
use super::quote;
use crate::analysis::PlannedFile;
use crate::spec::Spec;

/// A flowchart with a node for each task, which names its agent and that agent's tools.
///
/// Nodes are numbered, because an id such as `end` or `class` would be a word of Mermaid's own.
pub fn mermaid(spec: &Spec) -> String {
    let tasks = positions(spec.tasks.iter().map(|task| &task.id));
    let agents = positions(spec.agents.iter().map(|agent| &agent.id));
    let (mut nodes, mut edges) = (String::from("flowchart TD\n"), String::new());
    for (index, task) in spec.tasks.iter().enumerate() {
        let agent = &spec.agents[agents[&*task.agent_id]];
        let mut label = format!("{}<br/>{}", quote::mermaid(&task.id), quote::mermaid(&agent.role));
        if !agent.tools.is_empty() {
            let _ = write!(label, "<br/>with {}", quote::mermaid(&agent.tools.join(", ")));
        }
        if task.approval {
            label.push_str("<br/>needs approval");
        }
        let (open, close) = if task.choices.is_empty() { ("[", "]") } else { ("{{", "}}") };
        let _ = writeln!(nodes, "    t{index}{open}\"{label}\"{close}");

        for dependency in &task.depends_on {
            let choice = task.when.as_ref().filter(|when| when.task == *dependency);
            let label = choice.map(|when| format!("|\"{}\"|", quote::mermaid(&when.is))).unwrap_or_default();
            let _ = writeln!(edges, "    t{} -->{label} t{index}", tasks[&**dependency]);
        }
        if let Some(repeat) = &task.repeat {
            let label = format!("until {}, at most {} rounds", quote::mermaid(&repeat.until), repeat.max);
            let _ = writeln!(edges, "    t{index} -.->|\"{label}\"| t{}", tasks[&*repeat.from]);
        }
    }
    nodes + &edges
}

/// A flowchart with a node for each file, which says what it is for, and an arrow to each file that it uses.
pub fn mermaid_of_files(files: &[PlannedFile]) -> String {
    let (mut nodes, mut edges) = (String::from("flowchart TD\n"), String::new());
    for (index, file) in files.iter().enumerate() {
        let lines = [file.path.as_str(), &file.purpose, &file.requirements.join(", ")];
        let label: Vec<_> = lines.into_iter().filter(|line| !line.is_empty()).map(quote::mermaid).collect();
        let _ = writeln!(nodes, "    f{index}[\"{}\"]", label.join("<br/>"));
        for used in file.uses.iter().filter_map(|used| files.iter().position(|other| other.path == *used)) {
            let _ = writeln!(edges, "    f{index} --> f{used}");
        }
    }
    nodes + &edges
}
