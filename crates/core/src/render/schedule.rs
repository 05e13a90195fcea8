//! Turns `depends_on`, `when` and `repeat` into steps that frameworks can run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools as _;
use serde::Serialize;

use super::context::positions;
use crate::spec::TaskSpec;

/// Tasks by their positions, which are in an order in which they can run.
pub struct Graph<'a> {
    tasks: &'a [TaskSpec],
    pub dependencies: Vec<Vec<usize>>,
    /// For a task with `repeat`, the task that it goes back to.
    goes_back_to: Vec<Option<usize>>,
}

/// A node of the graph that a framework runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Step<'a> {
    pub task: &'a str,
    pub kind: StepKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    /// Does nothing; gives a branch one place to start from.
    Ready,
    Task,
    /// Does nothing; is reached once, whether its task was skipped, or ran once or several times.
    Done,
}

/// Where a task stands in the graph.
#[derive(Debug, Serialize)]
pub struct Place<'a> {
    /// The steps that must all finish before `first_step`.
    pub waits_for: Vec<Step<'a>>,
    pub first_step: Step<'a>,
    pub last_step: Step<'a>,
    /// Whether any task waits for `last_step`.
    pub is_awaited: bool,
    /// Whether a review can send the run back to this task.
    pub is_returned_to: bool,
    /// With `repeat`, the step to go back to.
    pub back_to: Option<Step<'a>>,
    /// With `repeat`, the tasks whose answers going back makes stale.
    pub redo: Vec<&'a str>,
}

/// A place in a list in which a run of concurrent tasks starts together, and any other task waits for
/// everything before it.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Turn {
    pub task_index: usize,
    pub concurrent: bool,
    /// Whether its agent is already at work on a task beside it.
    pub agent_is_busy: bool,
}

impl<'a> Graph<'a> {
    pub fn new(tasks: &'a [TaskSpec]) -> Self {
        let position = positions(tasks.iter().map(|task| &task.id));
        Self {
            tasks,
            dependencies: (tasks.iter())
                .map(|task| task.depends_on.iter().map(|id| position[&**id]).collect())
                .collect(),
            goes_back_to: tasks.iter().map(|task| Some(position[&*task.repeat.as_ref()?.from])).collect(),
        }
    }

    /// A join fires when all its sources have, so a loop would stall on a source outside it, and would set
    /// off a task outside it in every round. Each loop is therefore closed: its first task waits for all that
    /// the loop needs, its stages follow each other, and what needs any of it waits for its last task.
    pub fn places(&self) -> Vec<Place<'a>> {
        let (group_of, groups) = self.loops();
        let returned_to: HashSet<usize> = self.goes_back_to.iter().flatten().copied().collect();
        let stages: Vec<_> = groups.iter().map(|members| self.stages(members, &returned_to)).collect();

        let mut waits = vec![Vec::new(); self.tasks.len()];
        for (group, members) in groups.iter().enumerate() {
            let needed =
                members.iter().flat_map(|&task| &self.dependencies[task]).map(|&task| group_of[task]);
            let ends = needed.filter(|&other| other != group).flat_map(|other| stages[other].last());
            let mut previous: Vec<usize> = ends.flatten().copied().sorted().dedup().collect();
            for stage in &stages[group] {
                stage.iter().for_each(|&task| waits[task].clone_from(&previous));
                previous.clone_from(stage);
            }
        }

        let step = |task: usize, kind| Step { task: &self.tasks[task].id, kind };
        let first_step = |task: usize| {
            let joins = waits[task].len() != 1 || returned_to.contains(&task);
            let needs_start = self.tasks[task].when.is_some() && joins;
            step(task, if needs_start { StepKind::Ready } else { StepKind::Task })
        };
        let last_step = |task: usize| {
            let varies = self.tasks[task].when.is_some() || self.tasks[task].repeat.is_some();
            step(task, if varies { StepKind::Done } else { StepKind::Task })
        };
        let awaited: HashSet<&usize> = waits.iter().flatten().collect();
        let place = |task: usize| Place {
            waits_for: waits[task].iter().copied().map(last_step).collect(),
            first_step: first_step(task),
            last_step: last_step(task),
            is_awaited: awaited.contains(&task),
            is_returned_to: returned_to.contains(&task),
            back_to: self.goes_back_to[task].map(first_step),
            redo: self.goes_back_to[task]
                .map(|from| self.stale(from, &groups[group_of[task]]))
                .unwrap_or_default(),
        };
        (0..self.tasks.len()).map(place).collect()
    }

    /// `from`, and every task of its loop that builds on it.
    fn stale(&self, from: usize, members: &[usize]) -> Vec<&'a str> {
        let mut stale = BTreeSet::from([from]);
        for &task in members.iter().filter(|&&task| task > from) {
            if self.dependencies[task].iter().any(|dependency| stale.contains(dependency)) {
                stale.insert(task);
            }
        }
        stale.into_iter().map(|task| &*self.tasks[task].id).collect()
    }

    /// Each task's group, and each group's tasks in order. Loops that share a task, or need each other's
    /// tasks, are one group; a task in no loop is a group alone. These are the strongly connected components.
    fn loops(&self) -> (Vec<usize>, Vec<Vec<usize>>) {
        let count = self.tasks.len();
        let (mut forward, mut backward) = (vec![Vec::new(); count], self.dependencies.clone());
        for task in 0..count {
            self.dependencies[task].iter().for_each(|&dependency| forward[dependency].push(task));
            if let Some(from) = self.goes_back_to[task] {
                forward[task].push(from);
                backward[from].push(task);
            }
        }
        let (mut seen, mut finished) = (vec![false; count], Vec::new());
        (0..count).for_each(|task| finished.extend(reach(task, &forward, &mut seen)));

        let (mut seen, mut group_of, mut groups) = (vec![false; count], vec![0; count], Vec::new());
        for &task in finished.iter().rev() {
            let mut members = reach(task, &backward, &mut seen);
            members.sort_unstable();
            members.iter().for_each(|&member| group_of[member] = groups.len());
            groups.extend((!members.is_empty()).then_some(members));
        }
        (group_of, groups)
    }

    /// A group's tasks in stages that can each run side by side. A task at either end of a way back has a
    /// stage to itself.
    fn stages(&self, members: &[usize], returned_to: &HashSet<usize>) -> Vec<Vec<usize>> {
        let mut stages = Vec::new();
        for level in self.levels(members) {
            let (reviews, rest): (Vec<_>, Vec<_>) =
                level.into_iter().partition(|&task| self.goes_back_to[task].is_some());
            let (starts, plain): (Vec<_>, Vec<_>) =
                rest.into_iter().partition(|task| returned_to.contains(task));
            stages.extend(starts.into_iter().map(|task| vec![task]));
            stages.extend((!plain.is_empty()).then_some(plain));
            stages.extend(reviews.into_iter().map(|task| vec![task]));
        }
        stages
    }

    /// `members` by the length of the longest chain of dependencies among them that leads to each.
    fn levels(&self, members: &[usize]) -> Vec<Vec<usize>> {
        let (mut depths, mut levels) = (HashMap::new(), BTreeMap::<usize, Vec<usize>>::new());
        for &task in members {
            let deepest =
                self.dependencies[task].iter().filter_map(|dependency| depths.get(dependency)).max();
            let depth = deepest.map_or(0, |depth| depth + 1);
            depths.insert(task, depth);
            levels.entry(depth).or_default().push(task);
        }
        levels.into_values().collect()
    }

    pub fn turns(&self) -> Vec<Turn> {
        let levels = self.levels(&(0..self.tasks.len()).collect::<Vec<_>>());
        let mut turns: Vec<Turn> = Vec::new();
        for (depth, level) in levels.iter().enumerate() {
            // Only a task that is not concurrent waits, so one must follow each run and end the list.
            let start = usize::from(turns.last().is_some_and(|turn| turn.concurrent));
            let together = start..level.len() - usize::from(depth + 1 == levels.len());
            let mut at_work = HashSet::new();
            for (place, &task_index) in level.iter().enumerate() {
                let concurrent = together.len() > 1 && together.contains(&place);
                let agent_is_busy = concurrent && !at_work.insert(&self.tasks[task_index].agent_id);
                turns.push(Turn { task_index, concurrent, agent_is_busy });
            }
        }
        turns
    }
}

/// What `start` reaches that is not yet seen, each node after those that it leads to.
fn reach(start: usize, edges: &[Vec<usize>], seen: &mut [bool]) -> Vec<usize> {
    let (mut reached, mut path) = (Vec::new(), Vec::new());
    if !std::mem::replace(&mut seen[start], true) {
        path.push((start, edges[start].iter()));
    }
    while let Some((node, rest)) = path.last_mut() {
        match rest.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
            Some(&next) => path.push((next, edges[next].iter())),
            None => {
                reached.push(*node);
                path.pop();
            }
        }
    }
    reached
}
