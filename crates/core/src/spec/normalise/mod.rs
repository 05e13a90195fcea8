//! Repairs what has one meaning, and refuses what does not.
//!
//! The result is a fixed point: normalising it again changes nothing and lists no repair.

mod answers;
mod field_names;
mod fields;
mod flow;
mod ids;
mod members;
mod report;
mod schemas;
mod settings;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::HashSet;

pub use report::Repair;
pub(crate) use tools::{is_stub_note, stub_note};

use self::fields::{Field, Fields};
use self::report::Report;
use super::load::Content;
use super::{ProjectSpec, RawSpec, Spec, Tier};
use crate::catalog::Catalog;
use crate::{Finding, Result, limits};

#[derive(Debug, Clone, PartialEq)]
pub struct Normalised {
    pub spec: Spec,
    pub repairs: Vec<Repair>,
    /// Unknown fields, and parts of the spec that have no effect.
    pub warnings: Vec<Finding>,
}

pub fn normalise(raw: &RawSpec, catalog: &Catalog) -> Result<Normalised> {
    let report = Report::new(raw);
    let root = Field::root(&raw.root, &report);
    if !matches!(raw.root.content, Content::Map(_)) {
        let what = if root.is_absent() { "is empty" } else { "is not a mapping of fields" };
        root.refuse(
            format!("The spec {what}."),
            "A spec has at least a name, a framework, agents and tasks.",
        );
        return Err(report.refusal());
    }
    let root = root.fields::<ProjectSpec>();
    limits::AGENTS.check(root.get("agents").len() as u64)?;
    limits::TASKS.check(root.get("tasks").len() as u64)?;

    let mut spec = read(&root, catalog);
    if report.has_errors() {
        return Err(report.refusal());
    }
    let order = flow::order(&spec.tasks, &report);
    warn_of_unused(&spec, &report);
    warn_of_replaced(&spec, catalog, &report);
    catalog.check(&spec).into_iter().for_each(|finding| report.add(finding));
    if report.has_errors() {
        return Err(report.refusal());
    }
    let mut tasks: Vec<_> = spec.tasks.into_iter().map(Some).collect();
    spec.tasks = order.into_iter().filter_map(|index| tasks[index].take()).collect();
    let (repairs, warnings) = report.finish();
    Ok(Normalised { spec: Spec { package: spec.name.replace('-', "_"), fields: spec }, repairs, warnings })
}

/// Reads every field. Where one is refused, a stand-in lets the rest be checked in the same pass.
fn read(root: &Fields, catalog: &Catalog) -> ProjectSpec {
    let framework = settings::framework(&root.get("framework"), catalog);
    let mut tools = tools::Tools::read(&root.get("tools"), catalog);
    let (mut agents, agent_ids) = members::agents(&root.get("agents"), &mut tools);
    let mut tasks = members::tasks(&root.get("tasks"), &agent_ids);
    let inputs = members::inputs(&root.get("inputs"), &mut agents, &mut tasks);
    let tools = tools.finish();
    ProjectSpec {
        name: settings::name(&root.get("name"), framework, catalog),
        description: root.get("description").text().unwrap_or_default(),
        version: settings::version(&root.get("version")),
        metadata: root.get("metadata").values(),
        template_tier: root.get("template_tier").variant(&Tier::ALL, Tier::as_str).unwrap_or_default(),
        framework: framework.map(|framework| framework.id.clone()).unwrap_or_default(),
        artifact_mode: settings::mode(&root.get("artifact_mode"), framework),
        llm: settings::llm(&root.get("llm"), framework, catalog),
        runtime: settings::runtime(&root.get("runtime")),
        evals: members::evals(&root.get("evals")),
        unmet: tools::unmet(&root.get("unmet"), &tools, catalog),
        inputs,
        agents,
        tasks,
        tools,
    }
}

fn warn_of_unused(spec: &ProjectSpec, report: &Report) {
    let colleagues = spec.agents.iter().flat_map(|agent| &agent.handoffs);
    let busy: HashSet<_> = spec.tasks.iter().map(|task| &task.agent_id).chain(colleagues).collect();
    for (index, agent) in spec.agents.iter().enumerate().filter(|(_, agent)| !busy.contains(&agent.id)) {
        let message = format!("The agent {:?} has no task, so it never runs.", agent.id);
        report.warn(format!("agents[{index}]"), message, "Name it in a task's agent_id, or remove it.");
    }
    let given: HashSet<_> = spec.agents.iter().flat_map(|agent| &agent.tools).collect();
    for (index, tool) in spec.tools.iter().enumerate().filter(|(_, tool)| !given.contains(&tool.id)) {
        let message = format!("No agent has the tool {:?}, so it is never called.", tool.id);
        report.warn(format!("tools[{index}]"), message, "List it in an agent's tools, or remove it.");
    }
}

fn warn_of_replaced(spec: &ProjectSpec, catalog: &Catalog, report: &Report) {
    let Some(framework) = catalog.framework(&spec.framework) else { return };
    let limits = framework.limits.iter().filter(|limits| limits.mode == spec.artifact_mode);
    let is_input = |name: &&String| spec.inputs.iter().any(|input| input.name == **name);
    for name in limits.flat_map(|limits| &limits.replaces).filter(|name| !is_input(name)) {
        let braced = format!("{{{name}}}");
        let warn = |list: &str, index: usize, texts: &[&String]| {
            if texts.iter().any(|text| text.contains(&braced)) {
                let message = format!(
                    "In the mode {}, {} may put a value of its own in place of {braced}.",
                    spec.artifact_mode, framework.name
                );
                report.warn(format!("{list}[{index}]"), message, "Reword it, or use another artifact_mode.");
            }
        };
        for (index, agent) in spec.agents.iter().enumerate() {
            warn("agents", index, &[&agent.role, &agent.goal, &agent.backstory]);
        }
        for (index, task) in spec.tasks.iter().enumerate() {
            warn("tasks", index, &[&task.description, &task.expected_output]);
        }
    }
}
