//! An agent that passes the work on: "a supervisor delegates to", "hands off to a billing agent".

use super::activities;
use super::labels::{self, Labels};
use super::roles::Job;
use super::steps::Reading;
use super::words::{Gap, Span, Words};
use crate::spec::names::capitalised;

const VERBS: &str = "hand off|hand over|hand * off|hand * over|hand * to|handoff|transfer * agent|\
    transfer * specialist|delegate";
const ROUTES: &str = "route * to a * agent|route * to the * agent";
const LEADS: &str =
    "supervisor|orchestrator|manager agent|coordinator agent|hierarchical|sub agent|root agent";

pub(super) struct Handoff {
    pub cue: Span,
    /// Its lead keeps charge of the work, so the others hand it back.
    is_supervised: bool,
    /// Where those to whom the work goes may be listed.
    pub colleagues: Span,
    /// Their specialities, if those are listed: "sub-agents for sales, returns and shipping".
    pub list: Option<Labels>,
}

impl Handoff {
    /// `has_labels`: the prompt lists kinds to route by, which makes its routing a branch.
    pub fn find(words: &Words, has_labels: bool) -> Option<Self> {
        let (verb, lead) = (words.first(VERBS), words.first(LEADS));
        let cue = verb.or(lead.clone()).or(words.first(ROUTES).filter(|_| !has_labels))?;
        let is_supervised = lead.is_some() || words.is_form(cue.start, "delegate");
        let colleagues = cue.start + 1..words.end(cue.start, Gap::Sentence);
        // Work that is handed to a person leaves the project, which takes a tool.
        let is_to_person = words.has(&(cue.start..words.end(cue.start, Gap::Comma)), "human person");
        let list = Labels::after(words, &cue, "to between for");
        (!is_to_person).then_some(Self { cue, is_supervised, colleagues, list })
    }

    /// The verb that hands the work over, if the cue is one.
    pub fn verb(&self, words: &Words) -> Option<Span> {
        words.is_form(self.cue.start, "hand handoff transfer delegate").then(|| self.cue.clone())
    }

    /// Makes the lead's colleagues agents to whom it hands over. False if the prompt names none.
    pub fn apply(&self, reading: &Reading, jobs: &mut Vec<Job>) -> bool {
        let is_lead = |job: &Job| {
            let role = job.role.to_lowercase();
            ["supervisor", "orchestrator", "manager", "coordinator", "root"]
                .iter()
                .any(|lead| role.contains(lead))
        };
        let before =
            (0..jobs.len()).rfind(|&at| !jobs[at].span.is_empty() && jobs[at].span.start <= self.cue.start);
        let lead = jobs.iter().position(is_lead).or(before);
        let lead = lead.map_or_else(|| "Coordinator".into(), |at| jobs[at].role.clone());
        let is_listed = |job: &Job| {
            let mut subjects = reading.subjects.iter();
            subjects.any(|it| it.role.as_ref() == Some(&job.role) && self.colleagues.contains(&it.span.start))
        };
        let is_other = |job: &Job| job.role != lead && !job.span.is_empty();
        let (mut members, mut rest): (Vec<_>, Vec<_>) =
            jobs.iter().cloned().partition(|job| is_other(job) && is_listed(job));
        let list = self.list.as_ref().filter(|_| members.len() < 2);
        if let Some(list) = list.filter(|list| members.iter().all(|job| list.list.contains(&job.span.start)))
        {
            members = list.items.iter().map(|(label, span)| labels::specialist(label, span)).collect();
        } else if members.is_empty() {
            let is_named = |job: &Job| reading.subjects.iter().any(|it| it.role.as_ref() == Some(&job.role));
            (members, rest) = rest.into_iter().partition(|job| is_other(job) && is_named(job));
        }
        if members.is_empty() {
            return false;
        }
        // A team's stand-ins are not needed.
        rest.retain(|job| !job.span.is_empty());
        let at = rest.iter().rposition(|job| job.role == lead).unwrap_or_else(|| {
            rest.insert(0, Job { role: lead.clone(), ..Job::implied(&activities::PLAN) });
            0
        });
        // "Triages the request and hands it off" is one task.
        let at = match at
            .checked_sub(1)
            .filter(|&it| rest[it].role == lead && rest[it].activity == &activities::ROUTE)
        {
            Some(first) => {
                let handing = rest.remove(at);
                rest[first].instructions.extend(handing.instructions);
                first
            }
            None => at,
        };
        let (job, first_member) = (&mut rest[at], members.iter().map(|job| job.span.start).min());
        job.span.end = job.span.end.min(first_member.unwrap_or(usize::MAX)).max(job.span.start);
        job.instructions
            .retain(|it| !["hand", "hand off", "hand over", "delegate", "transfer"].contains(&&**it));
        job.name = "handle".into();
        job.method = Some(String::new());
        job.details.push(
            match self.is_supervised {
                true => {
                    "Hand each part of the work to the colleague whom it suits, and then give the answer."
                }
                false => "Hand the request to the colleague whom it suits, or else answer it yourself.",
            }
            .into(),
        );
        job.activity = &activities::ANSWER;
        let reports_back = self.is_supervised;
        let members = members.into_iter().map(|job| Job { lead: Some(lead.clone()), reports_back, ..job });
        rest.splice(at + 1..at + 1, members);
        *jobs = rest;
        true
    }
}

/// On a branch, "hand it to the billing agent" is done by making the job that agent's.
pub(super) fn give_to_colleague(words: &Words, job: &mut Job) {
    let last = job.span.end - 1;
    let is_colleague = words.is(last, "agent") || activities::of_role(&words.all[last]).is_some();
    let hands_over = words.is_form(job.span.start, "hand delegate route transfer send forward pass escalate");
    if hands_over && is_colleague && !words.has(&job.span, "human person") {
        let name = words.phrase(last).filter(|&at| at > job.span.start);
        job.role = name.map(|at| capitalised(words.typed(&(at..at + 1)))).collect::<Vec<_>>().join(" ");
        (job.name, job.activity) = ("handle".into(), &activities::ANSWER);
        job.instructions.clear();
    }
}
