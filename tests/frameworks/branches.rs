//! Seeded graphs of branches and loops, nested and overlapping, judged by what any correct order gives.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use serde_json::{Value, json};
use tenon_tests::{Answer, ScriptedModel, full, run};

use crate::project::{Project, fixture, settings_for};
use crate::team::task_of;

const CHOICES: [&str; 2] = ["red", "green"];
const MAX_ROUNDS: usize = 3;

#[derive(Debug)]
struct Task {
    needs: BTreeSet<usize>,
    /// Itself, and all that it builds on.
    ancestors: BTreeSet<usize>,
    when: Option<(usize, &'static str)>,
    back_to: Option<usize>,
}

/// One call of the model.
#[derive(Debug)]
struct Turn {
    name: String,
    prompt: String,
    answer: String,
}

fn graph(random: &mut Rng) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    for index in 0..random.usize(4..9) {
        let needs: BTreeSet<usize> =
            (0..index).filter(|_| random.usize(..index) < 1 || random.u8(..6) == 0).collect();
        let ancestors: BTreeSet<usize> =
            needs.iter().flat_map(|&need| tasks[need].ancestors.clone()).chain([index]).collect();
        let when = random
            .choice(&needs)
            .filter(|_| random.u8(..3) == 0)
            .map(|&task| (task, CHOICES[random.usize(..2)]));
        let back_to = random.choice(&ancestors).copied().filter(|_| random.u8(..3) == 0);
        tasks.push(Task { needs, ancestors, when, back_to });
    }
    tasks
}

fn spec(name: &str, framework: &str, tasks: &[Task]) -> Value {
    let id = |index: &usize| format!("t{index}");
    let task = |(index, task): (usize, &Task)| {
        json!({
            "id": id(&index), "description": format!("<<{name}.{index}>>"), "agent_id": "a", "choices": CHOICES,
            "depends_on": task.needs.iter().map(id).collect::<Vec<_>>(),
            "when": task.when.map(|(task, is)| json!({ "task": id(&task), "is": is })),
            "repeat": task.back_to.map(|from| json!({ "from": id(&from), "until": "green", "max": MAX_ROUNDS })),
        })
    };
    let tasks: Vec<_> = tasks.iter().enumerate().map(task).collect();
    json!({ "name": name, "framework": framework, "llm": "openai", "agents": [{ "id": "a", "role": "Worker" }], "tasks": tasks })
}

fn is_final(tasks: &[Task], index: usize) -> bool {
    tasks.iter().all(|other| !other.needs.contains(&index))
}

/// The final tasks that ran, and the decisions that nothing followed; or if there are none, every decision.
fn shown(tasks: &[Task], answers: &[Option<&str>]) -> Vec<usize> {
    let ran = || (0..tasks.len()).filter(|&index| answers[index].is_some());
    let is_followed = |chooser| ran().any(|index| tasks[index].when.is_some_and(|(task, _)| task == chooser));
    let is_end =
        |&index: &usize| is_final(tasks, index) || (decides_an_end(tasks, index) && !is_followed(index));
    let ends: Vec<_> = ran().filter(is_end).collect();
    if ends.is_empty() { ran().filter(|&index| decides_an_end(tasks, index)).collect() } else { ends }
}

/// Whether a final task runs only on this task's choice, or on that of one of its branches.
fn decides_an_end(tasks: &[Task], chooser: usize) -> bool {
    let mut branches =
        (0..tasks.len()).filter(|&index| tasks[index].when.is_some_and(|(task, _)| task == chooser));
    branches.any(|index| is_final(tasks, index) || decides_an_end(tasks, index))
}

fn check(name: &str, tasks: &[Task], turns: &[Turn], printed: &str) {
    let runs =
        |index: usize| turns.iter().filter(|turn| turn.name == format!("{name}.{index}")).collect::<Vec<_>>();
    let order: Vec<_> = turns
        .iter()
        .filter(|turn| turn.name.starts_with(&format!("{name}.")))
        .map(|turn| &turn.answer)
        .collect();
    // Each task's last answer, or none if it was skipped in the end.
    let mut answers: Vec<Option<&str>> = Vec::new();
    for (index, task) in tasks.iter().enumerate() {
        let about = format!("{name}.{index} of {tasks:?}, after {order:?}");
        let runs = runs(index);
        let is_chosen =
            task.when.is_none_or(|(task, is)| answers[task].is_some_and(|answer| answer.ends_with(is)));
        let is_reviewed =
            tasks.iter().any(|review| review.back_to.is_some() && review.ancestors.contains(&index));
        let is_redone =
            tasks.iter().filter_map(|review| review.back_to).any(|from| task.ancestors.contains(&from));
        if !(is_reviewed && is_redone) {
            assert_eq!(runs.len(), usize::from(is_chosen), "the runs of {about}");
        }
        answers.push(is_chosen.then(|| &*runs.last().unwrap_or_else(|| panic!("no run of {about}")).answer));
        let Some(last) = runs.last().filter(|_| is_chosen) else { continue };

        for &need in &task.needs {
            let given = last.prompt.split(&format!("The answer of the task t{need}:\n")).nth(1);
            assert_eq!(given.is_some(), answers[need].is_some(), "t{need} in {about}");
            assert!(
                given.unwrap_or_default().starts_with(answers[need].unwrap_or_default()),
                "t{need} in {about}"
            );
        }
        let refusals = runs.iter().filter(|turn| turn.answer.ends_with("red")).count();
        assert!(
            task.back_to.is_none() || last.answer.ends_with("green") || refusals >= MAX_ROUNDS,
            "{about}"
        );
    }
    let shown = shown(tasks, &answers);
    assert!(!shown.is_empty(), "{name} of {tasks:?}");
    for (index, answer) in answers.iter().enumerate() {
        let about = format!("{name}.{index} of {tasks:?}: {printed}");
        assert_eq!(printed.contains(&format!("[{name}.{index}#")), shown.contains(&index), "{about}");
        assert!(!shown.contains(&index) || printed.contains(answer.unwrap()), "{about}");
    }
}

pub fn any_graph_runs_in_order(framework: &str) {
    let mut random = Rng::with_seed(3);
    let graphs: Vec<_> =
        (0..if full() { 60 } else { 12 }).map(|n| (format!("p{n}"), graph(&mut random))).collect();
    let project = Project::render(&spec("first", framework, &graphs[0].1)).install();
    for (name, tasks) in &graphs {
        project.home.write("next.json", spec(name, framework, tasks).to_string());
        project.home.tenon(&["render", "next.json", "-o", name]).exits(0);
    }

    let turns = Arc::new(Mutex::new(Vec::<Turn>::new()));
    let noted = turns.clone();
    let model = ScriptedModel::start(move |request| {
        let (name, mut turns) = (task_of(request), noted.lock().unwrap());
        let round = turns.iter().filter(|turn| turn.name == name).count() as u64;
        // The choice must not depend on the order in which parallel tasks arrive.
        let seed = name.bytes().fold(round, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()));
        let answer = format!("[{name}#{round}]\n{}", CHOICES[Rng::with_seed(seed).usize(..2)]);
        turns.push(Turn { name, prompt: request.text(), answer: answer.clone() });
        Answer::Text(answer)
    });
    let mut python = project.command("python", &[]);
    python.arg(fixture("run_each.py")).args(graphs.iter().map(|(name, _)| project.home.path(name)));
    let printed = run(python.envs(settings_for(&model))).exits(0).json();

    let turns = turns.lock().unwrap();
    assert!(turns.iter().any(|turn| turn.answer.contains("#2]")), "no loop went round twice");
    for (index, (name, tasks)) in graphs.iter().enumerate() {
        check(name, tasks, &turns, printed[index].as_str().unwrap());
    }
}
