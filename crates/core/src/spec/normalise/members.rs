//! Agents, tasks, inputs and evals.

use std::collections::{HashMap, HashSet};

use serde::de::DeserializeOwned;

use super::fields::{Field, Fields};
use super::ids::Ids;
use super::tools::Tools;
use super::{answers, flow};
use crate::spec::{AgentSpec, EvalSpec, InputSpec, TaskSpec, json_schema, names, placeholders};

fn at_least_one<'a, T: DeserializeOwned>(list: &Field<'a>, noun: &str) -> Vec<Fields<'a>> {
    let records = list.records::<T>(None);
    if records.is_empty() {
        list.refuse(format!("A spec needs at least one {noun}."), "Add one.");
    }
    records
}

pub(super) fn agents(list: &Field, tools: &mut Tools) -> (Vec<AgentSpec>, Ids) {
    let records = at_least_one::<AgentSpec>(list, "agent");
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
            handoffs: record.get("handoffs").distinct(|item| {
                let other = ids.resolve(item)?;
                if other == index {
                    item.refuse(
                        "An agent cannot pass work on to itself.",
                        "Name another agent, or remove it.",
                    );
                }
                Some(ids.all[other].clone())
            }),
        }
    };
    (records.iter().enumerate().map(agent).collect(), ids)
}

pub(super) fn tasks(list: &Field, agents: &Ids) -> Vec<TaskSpec> {
    let records = at_least_one::<TaskSpec>(list, "task");
    let ids = Ids::assign("task", &records, "id", |index| format!("task_{}", index + 1), &HashSet::new());
    let choices: Vec<_> = records.iter().map(|record| flow::choices(&record.get("choices"))).collect();
    let outputs: Vec<_> = records
        .iter()
        .zip(&choices)
        .map(|(record, choices)| answers::output(&record.get("output"), choices))
        .collect();
    let task = |(index, record): (usize, &Fields)| {
        let (agent, expected) = (record.get("agent_id"), record.get("expected_output"));
        let mut depends_on = record.get("depends_on").distinct(|item| ids.resolve_id(item));
        let when = flow::when(&record.get("when"), &ids, &choices);
        let for_each = answers::for_each(&record.get("for_each"), &choices[index], &ids, |source| {
            let is_repeated = !records[source].get("for_each").is_empty();
            outputs[source].as_ref().map(|schema| json_schema::of_answer(schema, is_repeated))
        });
        let awaited = (when.iter().map(|when| (&when.task, "choice")))
            .chain(for_each.iter().map(|each| (&each.task, "list")));
        for (task, what) in awaited {
            if !depends_on.contains(task) {
                record.get("depends_on").repair(format!("Added {task:?}, whose {what} this task waits for."));
                depends_on.push(task.clone());
            }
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
            output: outputs[index].clone(),
            for_each,
            guardrail: answers::guardrail(&record.get("guardrail")),
        }
    };
    records.iter().enumerate().map(task).collect()
}

/// Reads the inputs. Where one is renamed, its placeholders in the agents' and tasks' texts follow.
pub(super) fn inputs(list: &Field, agents: &mut [AgentSpec], tasks: &mut [TaskSpec]) -> Vec<InputSpec> {
    let records = list.records::<InputSpec>(Some("name"));
    if records.is_empty() {
        return Vec::new();
    }
    let mut texts: Vec<&mut String> = (agents.iter_mut())
        .flat_map(|agent| [&mut agent.role, &mut agent.goal, &mut agent.backstory])
        .chain(tasks.iter_mut().flat_map(|task| {
            let rule = task.guardrail.as_mut().map(|guardrail| &mut guardrail.rule);
            [&mut task.description, &mut task.expected_output].into_iter().chain(rule)
        }))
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

pub(super) fn evals(list: &Field) -> Vec<EvalSpec> {
    let eval = |record: Fields| EvalSpec {
        input: record.get("input").required("Give the request to try.").unwrap_or_default(),
        expect: record.get("expect").required("Give words that the answer must contain.").unwrap_or_default(),
        judge: record.get("judge").flag(),
    };
    list.records::<EvalSpec>(None).into_iter().map(eval).collect()
}
