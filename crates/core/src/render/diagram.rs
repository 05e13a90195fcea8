//! The Mermaid diagrams of an agent project's tasks and of a code project's files.

use std::collections::HashSet;
use std::fmt::Write as _;

use itertools::Itertools as _;

use super::context::positions;
use super::quote;
use crate::analysis::PlannedFile;
use crate::spec::{AgentSpec, Spec};

/// A flowchart with a node for each task, which names its agent and that agent's tools, and a round
/// one for each agent that work may be handed to.
///
/// Nodes are numbered, because an id such as `end` or `class` would be a word of Mermaid's own.
pub fn mermaid(spec: &Spec) -> String {
    let tasks = positions(spec.tasks.iter().map(|task| &task.id));
    let agents = positions(spec.agents.iter().map(|agent| &agent.id));
    let (mut nodes, mut edges) = (String::from("flowchart TD\n"), String::new());
    let gated: HashSet<_> = spec.tools.iter().filter(|tool| tool.approval).map(|tool| &tool.id).collect();
    let about = |agent: &AgentSpec| {
        let (asking, free): (Vec<_>, Vec<_>) = agent.tools.iter().partition(|id| gated.contains(id));
        let lists =
            [("with", free), ("asks before", asking)].into_iter().filter(|(_, tools)| !tools.is_empty());
        let lines =
            lists.map(|(start, tools)| format!("<br/>{start} {}", quote::mermaid(&tools.iter().join(", "))));
        quote::mermaid(&agent.role) + &lines.collect::<String>()
    };
    let hand_off = |edges: &mut String, from: String, agent: &AgentSpec| {
        for id in &agent.handoffs {
            let _ = writeln!(edges, "    {from} -.->|\"may hand off\"| a{}", agents[&**id]);
        }
    };
    if spec.runtime.chat {
        nodes.push_str("    chat[(\"the conversation so far\")]\n");
    }
    for (index, task) in spec.tasks.iter().enumerate() {
        let agent = &spec.agents[agents[&*task.agent_id]];
        let mut label = format!("{}<br/>{}", quote::mermaid(&task.id), about(agent));
        if task.approval {
            label.push_str("<br/>needs approval");
        }
        let notes = [(task.output.is_some(), "typed answer"), (task.guardrail.is_some(), "with a guardrail")];
        label.extend(notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| format!("<br/>{note}")));
        let (open, close) = if task.choices.is_empty() { ("[", "]") } else { ("{{", "}}") };
        let _ = writeln!(nodes, "    t{index}{open}\"{label}\"{close}");

        for dependency in &task.depends_on {
            let choice = task.when.as_ref().filter(|when| when.task == *dependency);
            let list =
                task.for_each.as_ref().filter(|each| each.task == *dependency).map(|each| {
                    match &*each.field {
                        "" => "for each item".into(),
                        field => format!("for each of {}", quote::mermaid(field)),
                    }
                });
            let label = choice.map(|when| quote::mermaid(&when.is)).into_iter().chain(list).join(", ");
            let label = if label.is_empty() { label } else { format!("|\"{label}\"|") };
            let _ = writeln!(edges, "    t{} -->{label} t{index}", tasks[&**dependency]);
        }
        if let Some(repeat) = &task.repeat {
            let label = format!("until {}, at most {} rounds", quote::mermaid(&repeat.until), repeat.max);
            let _ = writeln!(edges, "    t{index} -.->|\"{label}\"| t{}", tasks[&*repeat.from]);
        }
        if spec.runtime.chat && task.depends_on.is_empty() {
            let _ = writeln!(edges, "    chat -.-> t{index}");
        }
        hand_off(&mut edges, format!("t{index}"), agent);
    }
    let colleagues: HashSet<_> = spec.agents.iter().flat_map(|agent| &agent.handoffs).collect();
    for (index, agent) in spec.agents.iter().enumerate().filter(|(_, agent)| colleagues.contains(&agent.id)) {
        let _ = writeln!(nodes, "    a{index}([\"{}\"])", about(agent));
        hand_off(&mut edges, format!("a{index}"), agent);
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
