//! Review loops and work side by side, as a prompt asks for them.

use super::activities::{self, Phase};
use super::roles::Job;
use super::words::{Gap, Span, Words};
use crate::spec::names::{self, capitalised};

pub(super) const APPROVED: &str = "approved";
const DEFAULT_ROUNDS: usize = 3;
const ROUNDS: &str = "times rounds iterations revisions attempts loops tries passes";
pub(super) const PARALLEL: &str =
    "in parallel|parallel|side by side|simultaneously|concurrently|at the same time|independently";

/// Where the prompt limits a loop, and to how many rounds: "at most 4 rounds".
pub(super) fn rounds(words: &Words) -> Option<(Span, usize)> {
    (0..words.len()).find_map(|at| {
        let rounds = words.all[at].number().filter(|rounds| (1..=100).contains(rounds))?;
        let noun = (at + 1..at + 3).find(|&next| words.is(next, ROUNDS))?;
        let leads_in =
            |&word: &usize| words.is(word, "at most up to max maximum a of limit stop stopping after");
        let start = (0..at).rev().take_while(leads_in).last().unwrap_or(at);
        Some((start..noun + 1, rounds))
    })
}

/// Makes a reviewer send the work back until it is good. `cue` is where the prompt asks for that.
pub(super) fn repeat(words: &Words, cue: &Span, jobs: &mut Vec<Job>) {
    // Revising is what the loop does, so it needs no job of its own.
    let first_maker = jobs.iter().position(|job| job.activity.phase >= Phase::Make).unwrap_or(0);
    let is_revision = |job: &Job| {
        let is_back = job.span.clone().any(|at| words.is(at, "back"));
        let is_back = is_back && job.activity.phase != Phase::Check;
        is_back
            || (!job.span.is_empty()
                && words.all[job.span.start]
                    .is_form_of("revise rewrite fix improve refine iterate repeat rework redo retry"))
    };
    let later: Vec<_> = jobs.drain(first_maker + 1..).filter(|job| !is_revision(job)).collect();
    jobs.extend(later);

    let can_judge =
        |job: &Job| job.activity.phase == Phase::Check && job.when.is_none() && job.lead.is_none();
    let reviewer = jobs.iter().rposition(|job| can_judge(job) && job.activity == &activities::REVIEW);
    let mut judge = reviewer.or(jobs.iter().rposition(can_judge)).unwrap_or_else(|| {
        let at = jobs
            .iter()
            .rposition(|job| job.activity.phase < Phase::Deliver)
            .map_or(jobs.len(), |last| last + 1);
        let named = (cue.start..words.end(cue.start, Gap::Comma))
            .find(|&at| activities::of_role(&words.all[at]).is_some_and(|a| a.phase == Phase::Check));
        let job = Job::implied(&activities::REVIEW);
        jobs.insert(at, Job { role: named.map_or(job.role, |at| capitalised(&words.all[at].text)), ..job });
        at
    });
    if judge == 0 {
        jobs.insert(0, Job::implied(&activities::WRITE));
        judge = 1;
    }
    let tasks = || (0..judge).filter(|&at| jobs[at].lead.is_none());
    let makes = |&at: &usize| matches!(jobs[at].activity.phase, Phase::Make | Phase::Adapt);
    let maker = tasks().rfind(makes).or(tasks().next_back()).unwrap_or(0);
    // Going back into one branch of several would skip the choice, so the loop starts at the choice.
    let from = jobs[maker].when.as_ref().map_or(jobs[maker].name.clone(), |(chooser, _)| chooser.clone());
    let rounds = rounds(words).map(|(_, rounds)| rounds);
    let criterion =
        words.is(cue.start, "until").then(|| words.typed(&(cue.start..words.end(cue.start, Gap::Comma))));
    let criterion = criterion.map(|until| format!(" The work is repeated {until}.")).unwrap_or_default();
    jobs[judge].method = Some(format!(
        "Check the work against the request.{criterion} If it is not good enough, say exactly what to change."
    ));
    jobs[judge].beside = false;
    jobs[judge].choices = vec![APPROVED.into(), "revise".into()];
    jobs[judge].repeat = Some((from, rounds.unwrap_or(DEFAULT_ROUNDS)));
    if judge + 1 == jobs.len() {
        jobs.push(final_version(&jobs[maker]));
    }
}

/// The project prints its last task's answer, and that should be the work, not a verdict on it.
pub(super) fn final_version(maker: &Job) -> Job {
    Job {
        role: maker.role.clone(),
        name: "finish".into(),
        method: Some("Give the final version of the work in full, with nothing before or after it.".into()),
        ..Job::implied(maker.activity)
    }
}

/// Lets the jobs that "in parallel" speaks of run beside each other.
pub(super) fn parallelise(words: &Words, jobs: &mut [Job]) {
    for cue in words.find_any(PARALLEL) {
        let sentence = words.start(cue.start, Gap::Sentence)..words.end(cue.start, Gap::Sentence);
        let thens: Vec<_> = sentence.clone().filter(|&at| words.is(at, "then finally afterwards")).collect();
        let start = thens.iter().copied().rfind(|&at| at < cue.start).unwrap_or(sentence.start);
        let end = thens.iter().copied().find(|&at| at > cue.start).unwrap_or(sentence.end);
        let within = |range: Span| -> Vec<usize> {
            (0..jobs.len())
                .filter(|&at| !jobs[at].span.is_empty() && range.contains(&jobs[at].span.start))
                .collect()
        };
        let before = within(start..cue.start);
        let group = if before.len() > 1 { before } else { within(start..end) };
        // Whoever writes up the results waits for them.
        let gathers = |job: &Job| job.activity.phase <= Phase::Think;
        for pair in group.windows(2).filter(|pair| pair[1] == pair[0] + 1) {
            let is_peer = gathers(&jobs[pair[0]]) == gathers(&jobs[pair[1]])
                && jobs[pair[0]].activity.phase > Phase::Plan;
            jobs[pair[1]].beside |= is_peer;
        }
    }
}

/// Joins an agent's consecutive jobs into one task, unless something happens between them.
pub(super) fn merge(jobs: Vec<Job>) -> Vec<Job> {
    let mut merged: Vec<Job> = Vec::new();
    for job in jobs {
        let is_plain = job.choices.is_empty() && !job.approval && !job.beside && job.method.is_none();
        let goes_on = |last: &&mut Job| {
            // An answer that is checked must be whole before anything is done with it.
            let is_checked = last.output.is_some() || !last.rules.is_empty();
            (&last.role, &last.when, &last.lead) == (&job.role, &job.when, &job.lead)
                && last.choices.is_empty()
                && !is_checked
                && last.for_each.is_none()
                && job.for_each.is_none()
        };
        match merged.last_mut().filter(|last| is_plain && goes_on(last)) {
            Some(last) => {
                if last.instructions.is_empty() && !job.instructions.is_empty() && !last.span.is_empty() {
                    last.instructions.push(last.name.clone());
                }
                last.instructions.extend(job.instructions);
                last.details.extend(job.details);
                (last.output, last.rules) = (job.output, job.rules);
                last.span = last.span.start.min(job.span.start)..last.span.end.max(job.span.end);
                // The task is judged by what it ends with.
                let is_vague = job.activity == &activities::ANSWER && !job.activity.verbs.contains(&job.name);
                if job.activity.phase != Phase::Deliver && !is_vague {
                    (last.activity, last.name) = (job.activity, job.name);
                }
            }
            None => merged.push(job),
        }
    }
    merged
}

/// Gives each job a name that no other has, since `when` and `repeat` refer to jobs by name.
pub(super) fn name_distinctly(jobs: &mut [Job]) {
    for at in 0..jobs.len() {
        let name = names::identifier(&jobs[at].name, "task");
        jobs[at].name = names::numbered(&name, &mut 0, |name| jobs[..at].iter().any(|job| job.name == name));
    }
}
