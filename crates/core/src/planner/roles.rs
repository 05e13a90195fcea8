//! Turns the steps that a prompt names into jobs, each with its agent, in the order of work.

use itertools::Itertools as _;
use serde_json::Value;

use super::activities::{self, Activity, Phase};
use super::kind::{self, LONE_AGENTS};
use super::steps::{Reading, Step, Subject};
use super::words::{Gap, Span, Words};
use crate::spec::names::{capitalised, sentence};

/// One task to be, with its agent.
#[derive(Debug, Clone)]
pub(super) struct Job {
    /// Jobs with the same role have the same agent.
    pub role: String,
    pub activity: &'static Activity,
    /// What the task's id is made from.
    pub name: String,
    /// The user's own words, as instructions. There may be none.
    pub instructions: Vec<String>,
    /// Replaces the activity's method.
    pub method: Option<String>,
    /// Where the prompt describes it; empty if it is implied.
    pub span: Span,
    /// Runs beside the job before it.
    pub beside: bool,
    pub choices: Vec<String>,
    /// The name of the job that chooses, and its choice.
    pub when: Option<(String, String)>,
    /// The name of the job to go back to, and the most rounds.
    pub repeat: Option<(String, usize)>,
    pub approval: bool,
    /// What else the prompt says about it, as sentences.
    pub details: Vec<String>,
    /// The schema of its typed answer.
    pub output: Option<Value>,
    /// The field of the previous job's answer for each of whose items it is done.
    pub for_each: Option<String>,
    pub rules: Vec<String>,
    /// The role of the agent who hands it over. Such a job is an agent's purpose, and no task.
    pub lead: Option<String>,
    /// Its agent may hand the work back to the lead.
    pub reports_back: bool,
}

impl Job {
    pub fn implied(activity: &'static Activity) -> Self {
        Self {
            role: capitalised(activity.role()),
            activity,
            name: activity.verb().into(),
            instructions: Vec::new(),
            method: None,
            span: 0..0,
            beside: false,
            choices: Vec::new(),
            when: None,
            repeat: None,
            approval: false,
            details: Vec::new(),
            output: None,
            for_each: None,
            rules: Vec::new(),
            lead: None,
            reports_back: false,
        }
    }

    /// Its instructions as one sentence, or nothing.
    pub fn instruction(&self) -> String {
        match &self.instructions[..] {
            [] => String::new(),
            [only] => sentence(only),
            [most @ .., last] => sentence(&format!("{} and {last}", most.join(", "))),
        }
    }

    fn of_subject(subject: &Subject) -> Self {
        let job = Self::implied(subject.activity.unwrap_or(&activities::ANSWER));
        Self { role: subject.role.clone().unwrap_or(job.role), span: subject.span.clone(), ..job }
    }
}

/// Whether the prompt asks for a single agent, as "an assistant that reads and summarises" does.
pub(super) fn is_solo(words: &Words, reading: &Reading) -> bool {
    let head = kind::head(words);
    let is_lone = head.end > 0 && (words.is(head.end - 1, LONE_AGENTS) || words.is(head.end - 1, "bot loop"));
    let in_head = |subject: &Subject| subject.span.start < head.end && subject.count == 1;
    match &reading.subjects[..] {
        [] => is_lone,
        [only] => in_head(only),
        _ => false,
    }
}

/// The job that the word at `at` is said of: the last that starts at or before it, or else the last of all.
pub(super) fn spoken_of(jobs: &[Job], at: usize) -> usize {
    let tasks = || (0..jobs.len()).filter(|&job| jobs[job].lead.is_none());
    let earlier = tasks().filter(|&job| !jobs[job].span.is_empty() && jobs[job].span.start <= at);
    earlier.max_by_key(|&job| jobs[job].span.start).or(tasks().next_back()).unwrap_or(0)
}

pub(super) fn assign_roles(words: &Words, reading: &Reading) -> Vec<Job> {
    let Reading { subjects, steps, .. } = reading;
    let solo = is_solo(words, reading);
    let owners: Vec<_> = steps.iter().map(|step| owner(step, reading)).collect();
    let mut roles: Vec<Option<String>> = subjects.iter().map(|subject| subject.role.clone()).collect();
    let mut jobs: Vec<Job> = Vec::new();
    for (step, &owner) in steps.iter().zip(&owners) {
        let usual = capitalised(step.activity.role());
        let role = match owner.or((solo && !subjects.is_empty()).then_some(0)) {
            Some(subject) if roles[subject].is_none() => {
                let role = if solo && steps.len() > 1 { "Assistant".into() } else { usual };
                let twins = roles.iter().flatten().filter(|other| other.starts_with(&role)).count();
                roles[subject].insert(if twins > 0 { format!("{role} {}", twins + 1) } else { role }).clone()
            }
            Some(subject) => roles[subject].clone().unwrap_or(usual),
            None if solo => "Assistant".into(),
            // Saving the result needs no agent of its own.
            None if words.is_form(step.span.start, "save store export") => {
                jobs.last().map_or(usual, |last| last.role.clone())
            }
            // Nor does citing its sources, but that is no work for an agent whose tools act.
            None if words.activity(step.span.start).is_none() && step.activity == &activities::ANSWER => {
                let last = jobs.last().filter(|last| last.activity.phase != Phase::Deliver);
                last.map_or(usual, |last| last.role.clone())
            }
            None => usual,
        };
        let instructions = if step.has_object() || words.activity(step.span.start).is_none() {
            vec![step.instruction(words)]
        } else {
            Vec::new()
        };
        let name = if step.verb.len() > 2 && step.verb != "fact" {
            step.verb.clone()
        } else {
            step.activity.verb().into()
        };
        let job = Job { role, name, instructions, span: step.span.clone(), ..Job::implied(step.activity) };
        // "B happens after A" is written in the other order.
        let start = owner.map_or(step.span.start, |owner| {
            subjects[owner].span.start.max(jobs.last().map_or(0, |last| last.span.end))
        });
        let clause =
            if start < step.span.start && step.span.start - start < 7 { start } else { step.span.start };
        let is_earlier = (clause.saturating_sub(1)..=clause).any(|at| {
            words.is(at, "after once") && words.gap(at) < Gap::Comma && !words.follows(at, "and then")
        });
        jobs.insert(jobs.len().saturating_sub(usize::from(is_earlier)), job);
    }

    let is_ordered = words.first("then|followed by").is_some()
        || words.prompt.contains("->")
        || words.prompt.contains('→');
    for (index, subject) in subjects.iter().enumerate() {
        let is_idle = !owners.contains(&Some(index)) && (!solo || steps.is_empty());
        // "An agent with a planner and a writer": the first is the whole, not a member.
        let is_whole = subjects.len() > 1
            && subject.span.start < kind::head(words).end
            && words.is(subject.span.end - 1, LONE_AGENTS)
            && words.is(subject.span.end, "with where made");
        if is_idle && !is_whole && (subject.role.is_some() || solo) {
            let job = Job::of_subject(subject);
            let comes_later = |other: &Job| match subject.activity {
                Some(activity) if !is_ordered => other.activity.phase > activity.phase,
                _ => other.span.start > subject.span.start,
            };
            jobs.insert(jobs.iter().position(comes_later).unwrap_or(jobs.len()), job);
        }
    }
    for subject in subjects.iter().filter(|subject| subject.count > 1) {
        multiply(&mut jobs, subject);
    }
    if !solo {
        fill_team(words, &mut jobs, subjects.is_empty() && steps.len() < 2);
    }
    if jobs.is_empty() {
        jobs.push(Job::implied(&activities::ANSWER));
    }
    jobs
}

/// In "a researcher and a writer to research a topic and write a post", each verb finds its own role.
fn owner(step: &Step, reading: &Reading) -> Option<usize> {
    let is_idle = |index: usize| reading.steps.iter().all(|step| step.subject != Some(index));
    let suits = |index: &usize| reading.subjects[*index].activity == Some(step.activity);
    let idle = (0..reading.subjects.len())
        .filter(|&index| is_idle(index) && reading.subjects[index].span.start < step.span.start)
        .find(suits);
    step.subject.filter(suits).or(idle).or(step.subject).or_else(|| (0..reading.subjects.len()).find(suits))
}

/// "Three researchers" work side by side.
fn multiply(jobs: &mut Vec<Job>, subject: &Subject) {
    let Some(at) = jobs.iter().position(|job| Some(&job.role) == subject.role.as_ref()) else { return };
    let job = jobs[at].clone();
    let copy = |number: usize| Job {
        role: format!("{} {number}", job.role),
        method: Some(format!(
            "{} You are number {number} of {} on this, so take an angle of your own.",
            job.activity.method, subject.count
        )),
        beside: number > 1,
        ..job.clone()
    };
    jobs.splice(at..=at, (1..=subject.count).map(copy));
}

/// Brings a team whose members go unnamed up to the size asked for, or to two.
fn fill_team(words: &Words, jobs: &mut Vec<Job>, is_unnamed: bool) {
    let counted = (0..words.len()).find_map(|at| {
        let noun = (at + 1..at + 4)
            .take_while(|&next| words.gap(next) < Gap::Comma)
            .find(|&next| words.is(next, "agents agent"))?;
        words.all[at].number().filter(|&count| count > 1 && (noun == at + 1 || words.is(noun, "agents")))
    });
    let head = kind::head(words);
    // A pipeline may have one step, but a crew has more than one member.
    let nouns = if jobs.is_empty() { kind::TEAMS } else { "team crew squad swarm panel agents" };
    let is_team = (is_unnamed || jobs.is_empty())
        && (head.clone().any(|at| words.is(at, nouns)) || words.first("multi agent").is_some());
    let topic = head.filter(|_| is_team).filter_map(|at| activities::of_topic(&words.all[at])).next_back();
    let usual = [
        &activities::RESEARCH,
        &activities::WRITE,
        &activities::REVIEW,
        &activities::ANALYSE,
        &activities::PLAN,
    ];
    // What has been found is written up, what has been made is reviewed, and a review rests on an analysis.
    let partner = match jobs.first().map(|job| job.activity.phase).or(topic.map(|topic| topic.phase)) {
        _ if counted.is_some_and(|count| count > 2) => None,
        Some(Phase::Check) => Some(&activities::ANALYSE),
        Some(Phase::Make | Phase::Adapt | Phase::Plan) if !jobs.is_empty() => Some(&activities::REVIEW),
        Some(Phase::Gather | Phase::Think) => Some(&activities::WRITE),
        _ => None,
    };
    for activity in topic.into_iter().chain(partner).chain(usual) {
        let roles = jobs.iter().map(|job| &job.role).unique().count();
        if roles < counted.unwrap_or(if is_team { 2 } else { 0 })
            && jobs.iter().all(|job| job.activity != activity)
        {
            let at = jobs.iter().position(|job| job.activity.phase > activity.phase).unwrap_or(jobs.len());
            jobs.insert(at, Job::implied(activity));
        }
    }
}
