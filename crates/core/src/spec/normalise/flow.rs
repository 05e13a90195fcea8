//! The order of tasks: dependencies, choices, branches and loops. Nothing here recurses.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::fields::Field;
use super::ids::Ids;
use super::report::Report;
use crate::spec::{Repeat, TaskSpec, When, names};

pub(super) fn choices(list: &Field) -> Vec<String> {
    let mut seen = HashMap::new();
    list.distinct(|item| {
        item.required("Write the choice, or remove it.")?;
        let choice = item.line()?;
        let first = seen.entry(choice.to_lowercase()).or_insert_with(|| choice.clone());
        if *first != choice {
            let message = format!("{choice:?} and {first:?} differ only in letter case.");
            item.refuse(message, "A model's answer could not tell them apart; rename one.");
        }
        Some(choice)
    })
}

fn choice(field: &Field, among: &[String]) -> Option<String> {
    field.required("Name one of the choices.")?;
    field.one_of("choice", &among.iter().map(String::as_str).collect::<Vec<_>>()).map(Into::into)
}

pub(super) fn when(field: &Field, tasks: &Ids, choices: &[Vec<String>]) -> Option<When> {
    if field.is_empty() {
        return None;
    }
    let fields = field.fields::<When>();
    let index = tasks.resolve(&fields.get("task"))?;
    if choices[index].is_empty() {
        let message = format!("The task {:?} has no choices to branch on.", tasks.written[index]);
        fields.get("task").refuse(message, "Give that task `choices`.");
        return None;
    }
    Some(When { task: tasks.all[index].clone(), is: choice(&fields.get("is"), &choices[index])? })
}

pub(super) fn repeat(field: &Field, tasks: &Ids, choices: &[String]) -> Option<Repeat> {
    if field.is_empty() {
        return None;
    }
    let fields = field.fields::<Repeat>();
    let (from, max) = (tasks.resolve_id(&fields.get("from")), fields.get("max").count(Repeat::default().max));
    if choices.len() < 2 {
        let hint = "Give it `choices`: one that ends the loop, and one that asks for another round.";
        field.refuse("A task that repeats needs at least two choices.", hint);
        return None;
    }
    Some(Repeat { until: choice(&fields.get("until"), choices)?, from: from?, max })
}

/// The tasks' positions in an order in which they can run, as near to the written one as may be.
pub(super) fn order(tasks: &[TaskSpec], report: &Report) -> Vec<usize> {
    let position: HashMap<&str, usize> = tasks.iter().map(|task| task.id.as_str()).zip(0..).collect();
    let needs: Vec<Vec<usize>> =
        tasks.iter().map(|task| task.depends_on.iter().map(|id| position[id.as_str()]).collect()).collect();
    let mut followers = vec![Vec::new(); tasks.len()];
    for (task, needed) in needs.iter().enumerate() {
        needed.iter().for_each(|&earlier| followers[earlier].push(task));
    }
    let mut waiting: Vec<usize> = needs.iter().map(Vec::len).collect();
    let mut ready: BinaryHeap<_> = (0..tasks.len()).filter(|&task| waiting[task] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(tasks.len());
    while let Some(Reverse(task)) = ready.pop() {
        order.push(task);
        for &follower in &followers[task] {
            waiting[follower] -= 1;
            if waiting[follower] == 0 {
                ready.push(Reverse(follower));
            }
        }
    }
    if order.len() < tasks.len() {
        let cycle = cycle(&needs, &waiting);
        let path: Vec<_> = cycle.iter().chain(&cycle[..1]).map(|&task| tasks[task].id.as_str()).collect();
        let message = format!("These tasks wait for each other in a cycle: {}.", path.join(" -> "));
        let hint = "Remove one of the dependencies. To go back on purpose, use `repeat`.";
        report.refuse(format!("tasks[{}].depends_on", cycle[0]), message, hint);
        return order;
    }
    if !order.is_sorted() {
        report.repair("tasks", "Reordered, so that each task comes after those that it depends on.");
    }
    for (index, task) in tasks.iter().enumerate() {
        let Some(Repeat { from, .. }) = &task.repeat else { continue };
        if !reaches(&needs, index, position[from.as_str()]) {
            let message = format!("{:?} cannot go back to {from:?}, which does not come before it.", task.id);
            let earlier: Vec<_> = task.depends_on.iter().chain([&task.id]).map(String::as_str).collect();
            let hint = format!("Add it to depends_on, or choose another. {}", names::suggest("", &earlier));
            report.refuse(format!("tasks[{index}].repeat.from"), message, hint);
        }
    }
    order
}

/// One cycle among the tasks that are still waiting, starting at its first task.
fn cycle(needs: &[Vec<usize>], waiting: &[usize]) -> Vec<usize> {
    let is_stuck = |task: &usize| waiting[*task] > 0;
    let (mut path, mut visited) = (Vec::new(), vec![None; needs.len()]);
    let mut task = (0..needs.len()).find(is_stuck).expect("a task was left out of the order");
    while visited[task].is_none() {
        visited[task] = Some(path.len());
        path.push(task);
        task = needs[task].iter().copied().find(is_stuck).expect("a stuck task waits for another");
    }
    let mut cycle = path.split_off(visited[task].unwrap_or_default());
    let first = (0..cycle.len()).min_by_key(|&step| cycle[step]).unwrap_or_default();
    cycle.rotate_left(first);
    cycle
}

/// Whether `task` is `earlier`, or depends on it directly or not.
fn reaches(needs: &[Vec<usize>], task: usize, earlier: usize) -> bool {
    let (mut seen, mut open) = (vec![false; needs.len()], vec![task]);
    while let Some(task) = open.pop() {
        if task == earlier || needs[task].contains(&earlier) {
            return true;
        }
        open.extend(needs[task].iter().filter(|&&next| !std::mem::replace(&mut seen[next], true)));
    }
    false
}
