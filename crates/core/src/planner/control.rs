//! Branches, review loops, approval and work side by side, as a prompt asks for them.

use super::activities::{self, Phase};
use super::roles::Job;
use super::words::{ARTICLES, Gap, Span, Words};
use crate::spec::names::{self, capitalised};

pub(super) const APPROVED: &str = "approved";
const DEFAULT_ROUNDS: usize = 3;

/// A place where the work takes one of several ways.
pub(super) enum Fork {
    /// "classifies it as billing, technical or other".
    Labels { list: Span, labels: Vec<String> },
    /// "if it is urgent, ...; otherwise ...".
    Condition { test: Span, yes: Span, no: Span },
}

impl Fork {
    pub fn find(words: &Words) -> Option<Self> {
        labels(words).or_else(|| condition(words))
    }

    /// The words that state it.
    pub fn span(&self) -> &Span {
        match self {
            Self::Labels { list: span, .. } | Self::Condition { test: span, .. } => span,
        }
    }
}

fn labels(words: &Words) -> Option<Fork> {
    let routes =
        words.first("route|branch|triage|hand off|depending on|specialist|dispatch|accordingly|forward")?;
    let verbs =
        words.find_any("classify|categorise|triage|route|sort|label|dispatch|forward|branch|hand off|decide");
    verbs.iter().chain([&routes]).find_map(|verb| {
        let end = words.end(verb.start, Gap::Sentence);
        let mut starts = (verb.end..end)
            .filter(|&at| words.follows(at, "as into to between either is") || words.gap(at) == Gap::Comma);
        starts.find_map(|start| list(words, start, end))
    })
}

/// Short alternatives from `start` on: "a billing agent, a technical agent or a general agent".
fn list(words: &Words, start: usize, end: usize) -> Option<Fork> {
    const FILLER: &str = "either agent agents specialist specialists team teams expert experts handler queue issue issues \
        question questions ticket tickets request requests categories category";
    let (mut labels, mut at, mut is_last) = (Vec::new(), start, false);
    loop {
        let stops = |&next: &usize| {
            words.gap(next) >= Gap::Comma
                || words.is(next, "or and then based depending for that who which with")
        };
        let item_end = (at + 1..end).find(stops).unwrap_or(end);
        let kept: Vec<_> =
            (at..item_end).filter(|&next| !words.is(next, FILLER) && !words.is(next, ARTICLES)).collect();
        let is_clause =
            kept.len() > 1 && words.all[kept[0]].text.ends_with('s') && words.activity(kept[0]).is_some();
        if kept.is_empty()
            || kept.len() > 2
            || is_clause
            || kept.iter().any(|&next| words.is(next, "it them to as into"))
        {
            return None;
        }
        labels.push(words.typed(&(kept[0]..kept[kept.len() - 1] + 1)).to_lowercase());
        if is_last {
            labels.dedup();
            return (labels.len() > 1).then_some(Fork::Labels { list: start..item_end, labels });
        }
        is_last = words.is(item_end, "or and");
        at = item_end + usize::from(is_last);
        if at >= end || !(is_last || words.gap(item_end) == Gap::Comma) {
            return None;
        }
    }
}

fn condition(words: &Words) -> Option<Fork> {
    let opens = |&at: &usize| {
        words.is(at, "if") && (words.gap(at) >= Gap::Comma || words.follows(at, "and then but"))
    };
    (0..words.len()).filter(opens).find_map(|start| {
        let end = words.end(start, Gap::Sentence);
        let test_end = (start + 2..end).find(|&at| words.gap(at) == Gap::Comma || words.is(at, "then"))?;
        let otherwise = (test_end..=end)
            .find(|&at| words.is(at, "otherwise else") || (words.is(at, "if") && words.is(at + 1, "not")));
        let no = otherwise.map_or(end..end, |at| at..words.end(at, Gap::Sentence));
        let yes = test_end..otherwise.unwrap_or(end);
        // "If it fails, send it back" is a loop.
        let goes_back = (yes.start..no.end).any(|at| words.is(at, "back again"));
        (!goes_back).then_some(Fork::Condition { test: start..test_end, yes, no })
    })
}

/// Makes one job choose, and others wait for their choice.
pub(super) fn branch(words: &Words, fork: &Fork, jobs: &mut Vec<Job>, solo: bool) {
    let lone_role = jobs.first().map(|job| job.role.clone()).filter(|_| solo);
    let is_router = |job: &Job| job.activity.phase == Phase::Route;
    match fork {
        Fork::Labels { list, labels } => {
            let at = jobs.iter().position(is_router).unwrap_or_else(|| {
                let comes_later = |job: &Job| job.span.start >= list.start || job.span.is_empty();
                let at = jobs.iter().position(comes_later).unwrap_or(jobs.len());
                jobs.insert(at, Job::implied(&activities::ROUTE));
                at
            });
            // "...and routes it to a specialist" is the branch itself, and a team's stand-ins are not needed.
            let rest: Vec<_> =
                jobs.drain(at + 1..).filter(|job| !is_router(job) && !job.span.is_empty()).collect();
            (jobs[at].name, jobs[at].choices) = ("classify".into(), labels.clone());
            let label_of = |job: &Job| labels.iter().find(|label| job.role.to_lowercase().contains(*label));
            for label in labels {
                let when = Some(("classify".to_owned(), label.clone()));
                let own = rest.iter().filter(|job| label_of(job) == Some(label));
                let before = jobs.len();
                jobs.extend(own.map(|job| Job { when: when.clone(), ..job.clone() }));
                if jobs.len() == before {
                    jobs.push(Job {
                        role: if label == "other" {
                            "Generalist".into()
                        } else {
                            format!("{} Specialist", capitalised(label))
                        },
                        name: format!("handle {label}"),
                        instructions: vec![format!(
                            "handle the request, which was classified as \"{label}\""
                        )],
                        when,
                        ..Job::implied(&activities::ANSWER)
                    });
                }
            }
            jobs.extend(rest.iter().filter(|job| label_of(job).is_none()).cloned());
        }
        Fork::Condition { test, yes, no } => {
            let choice = |job: &Job| {
                [(yes, "yes"), (no, "no")].into_iter().find(|(way, _)| way.contains(&job.span.start))
            };
            let Some(first) = jobs.iter().position(|job| choice(job).is_some()) else { return };
            for job in jobs.iter_mut() {
                job.when = choice(job).map(|(_, choice)| ("decide".into(), choice.into()));
            }
            let decide = Job::implied(&activities::ROUTE);
            let decide = Job {
                role: lone_role.unwrap_or(decide.role),
                name: "decide".into(),
                instructions: vec![format!("decide whether {}", words.typed(&(test.start + 1..test.end)))],
                method: Some(String::new()),
                choices: vec!["yes".into(), "no".into()],
                ..decide
            };
            jobs.insert(first, decide);
        }
    }
}

/// Makes a reviewer send the work back until it is good. `cue` is where the prompt asks for that.
pub(super) fn repeat(words: &Words, cue: &Span, jobs: &mut Vec<Job>) {
    // Revising is what the loop does, so it needs no job of its own.
    let first_maker = jobs.iter().position(|job| job.activity.phase >= Phase::Make).unwrap_or(0);
    let is_revision = |job: &Job| {
        let is_back = job.span.clone().any(|at| words.is(at, "back"));
        is_back
            || (!job.span.is_empty()
                && words.all[job.span.start].is_form_of("revise rewrite fix improve refine"))
    };
    let later: Vec<_> = jobs.drain(first_maker + 1..).filter(|job| !is_revision(job)).collect();
    jobs.extend(later);

    let can_judge = |job: &Job| job.activity.phase == Phase::Check && job.when.is_none();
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
    let makes = |job: &Job| matches!(job.activity.phase, Phase::Make | Phase::Adapt);
    let maker = jobs[..judge].iter().rposition(makes).unwrap_or(judge - 1);
    // Going back into one branch of several would skip the choice, so the loop starts at the choice.
    let from = jobs[maker].when.as_ref().map_or(jobs[maker].name.clone(), |(chooser, _)| chooser.clone());
    let rounds = (0..words.len()).find_map(|at| {
        let is_counted = (at + 1..at + 3)
            .any(|next| words.is(next, "times rounds iterations revisions attempts loops tries passes"));
        words.all[at].number().filter(|rounds| is_counted && (1..=100).contains(rounds))
    });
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
fn final_version(maker: &Job) -> Job {
    Job {
        role: maker.role.clone(),
        name: "finish".into(),
        method: Some("Give the final version of the work in full, with nothing before or after it.".into()),
        ..Job::implied(maker.activity)
    }
}

/// Makes a person agree before the job that `cue` leads up to, or else before the work goes out.
pub(super) fn approve(words: &Words, cue: &Span, jobs: &mut Vec<Job>) {
    let next = (cue.start..words.end(cue.start, Gap::Sentence))
        .find(|&at| words.is(at, "before"))
        .unwrap_or(cue.end);
    let is_next = |job: &Job| {
        job.span.start >= next && job.span.start < words.end(next.min(words.len() - 1), Gap::Sentence)
    };
    let goes_out = |job: &Job| job.activity.phase == Phase::Deliver || job.name == "finish";
    let gated = jobs.iter().position(is_next).filter(|&at| at > 0 || words.is(next, "before"));
    let at = gated.or(jobs.iter().position(goes_out)).unwrap_or_else(|| {
        let maker = jobs.iter().rfind(|job| job.activity.phase != Phase::Check).unwrap_or(&jobs[0]);
        jobs.push(final_version(maker));
        jobs.len() - 1
    });
    jobs[at].approval = true;
    // An agent has its tools in all of its tasks, so one that works before the approval must not be the one who acts.
    if jobs[at].activity.phase == Phase::Deliver && jobs[..at].iter().any(|job| job.role == jobs[at].role) {
        jobs[at].role = capitalised(jobs[at].activity.role());
    }
}

/// Lets the jobs that "in parallel" speaks of run beside each other.
pub(super) fn parallelise(words: &Words, jobs: &mut [Job]) {
    for cue in words.find_any(
        "in parallel|parallel|side by side|simultaneously|concurrently|at the same time|independently",
    ) {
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
        let goes_on =
            |last: &&mut Job| last.role == job.role && last.when == job.when && last.choices.is_empty();
        match merged.last_mut().filter(|last| is_plain && goes_on(last)) {
            Some(last) => {
                if last.instructions.is_empty() && !job.instructions.is_empty() && !last.span.is_empty() {
                    last.instructions.push(last.name.clone());
                }
                last.instructions.extend(job.instructions);
                last.span = last.span.start.min(job.span.start)..last.span.end.max(job.span.end);
                // The task is judged by what it ends with.
                if job.activity.phase != Phase::Deliver {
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
