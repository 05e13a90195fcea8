//! Agents, tasks and inputs.

use std::collections::{HashMap, HashSet};

use super::fields::{Field, Fields};
use super::flow;
use super::ids::Ids;
use super::tools::Tools;
use crate::spec::{AgentSpec, InputSpec, TaskSpec, names, placeholders};

const AGENT: &[&str] = &["id", "role", "goal", "backstory", "tools", "llm_override"];
const TASK: &[&str] = &[
    "id",
    "description",
    "agent_id",
    "expected_output",
    "depends_on",
    "choices",
    "when",
    "repeat",
    "approval",
];

fn at_least_one<'a>(list: &Field<'a>, noun: &str, known: &[&'static str]) -> Vec<Fields<'a>> {
    let records = list.records(known, None);
    if records.is_empty() {
        list.refuse(format!("A spec needs at least one {noun}."), "Add one.");
    }
    records
}

pub(super) fn agents(list: &Field, tools: &mut Tools) -> (Vec<AgentSpec>, Ids) {
    let records = at_least_one(list, "agent", AGENT);
    let roles: Vec<_> = records.iter().map(|record| record.get("role").prose()).collect();
    let fallback = |index: usize| roles[index].clone().unwrap_or_else(|| format!("agent_{}", index + 1));
    let ids = Ids::assign("agent", &records, "id", fallback, &HashSet::new());
    let agent = |(index, record): (usize, &Fields)| {
        let role = roles[index].clone().unwrap_or_else(|| {
            record.get("role").defaulted(names::capitalised(&ids.written[index].replace('_', " ")))
        });
        let goal = record.get("goal");
        AgentSpec {
            id: ids.all[index].clone(),
            role,
            goal: goal.prose().unwrap_or_else(|| goal.defaulted("Do each of your tasks well.").into()),
            backstory: record.get("backstory").text().unwrap_or_default(),
            tools: record.get("tools").distinct(|item| tools.resolve(item)),
            llm_override: record.get("llm_override").line(),
        }
    };
    (records.iter().enumerate().map(agent).collect(), ids)
}

pub(super) fn tasks(list: &Field, agents: &Ids) -> Vec<TaskSpec> {
    let records = at_least_one(list, "task", TASK);
    let ids = Ids::assign("task", &records, "id", |index| format!("task_{}", index + 1), &HashSet::new());
    let choices: Vec<_> = records.iter().map(|record| flow::choices(&record.get("choices"))).collect();
    let task = |(index, record): (usize, &Fields)| {
        let (agent, expected) = (record.get("agent_id"), record.get("expected_output"));
        let mut depends_on = record.get("depends_on").distinct(|item| ids.resolve_id(item));
        let when = flow::when(&record.get("when"), &ids, &choices);
        if let Some(when) = when.as_ref().filter(|when| !depends_on.contains(&when.task)) {
            record
                .get("depends_on")
                .repair(format!("Added {:?}, whose choice this task waits for.", when.task));
            depends_on.push(when.task.clone());
        }
        TaskSpec {
            id: ids.all[index].clone(),
            description: record
                .get("description")
                .required("Say what the agent is to do.")
                .unwrap_or_default(),
            agent_id: match &agents.all[..] {
                [] => String::new(),
                [only] if agent.is_absent() => agent.defaulted(only.clone()),
                _ => agents.resolve_id(&agent).unwrap_or_default(),
            },
            expected_output: expected
                .prose()
                .unwrap_or_else(|| expected.defaulted("A complete answer.").into()),
            depends_on,
            choices: choices[index].clone(),
            when,
            repeat: flow::repeat(&record.get("repeat"), &ids, &choices[index]),
            approval: record.get("approval").flag(),
        }
    };
    records.iter().enumerate().map(task).collect()
}

/// Reads the inputs. Where one is renamed, its placeholders in the agents' and tasks' texts follow.
pub(super) fn inputs(list: &Field, agents: &mut [AgentSpec], tasks: &mut [TaskSpec]) -> Vec<InputSpec> {
    let records = list.records(&["name", "description", "default"], Some("name"));
    if records.is_empty() {
        return Vec::new();
    }
    let mut texts: Vec<&mut String> = (agents.iter_mut())
        .flat_map(|agent| [&mut agent.role, &mut agent.goal, &mut agent.backstory])
        .chain(tasks.iter_mut().flat_map(|task| [&mut task.description, &mut task.expected_output]))
        .collect();
    // A new name must not turn braces that were text into a placeholder.
    let in_braces = texts.iter().flat_map(|text| placeholders::names(text)).map(String::from).collect();
    for record in records.iter().filter(|record| record.label.is_none()) {
        record.get("name").required("Give the name that texts use in braces.");
    }
    let ids = Ids::assign("input", &records, "name", |_| "input".into(), &in_braces);
    let renamed: HashMap<&str, &String> =
        ids.written.iter().map(String::as_str).zip(&ids.all).filter(|(old, new)| old != new).collect();
    for text in texts.iter_mut().filter(|_| !renamed.is_empty()) {
        **text = placeholders::renamed(text, |name| renamed.get(name).map(|new| new.as_str()));
    }
    let input = |(record, name): (&Fields, &String)| InputSpec {
        name: name.clone(),
        description: record.get("description").text().unwrap_or_default(),
        default: record.get("default").text(),
    };
    records.iter().zip(&ids.all).map(input).collect()
}
