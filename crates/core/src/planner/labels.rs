//! A branch by kind: "classifies it as billing, technical or other, and routes it".

use super::activities::{self, Phase};
use super::roles::Job;
use super::words::{ARTICLES, Gap, Span, Words};
use crate::spec::names::capitalised;

pub(super) struct Labels {
    pub list: Span,
    /// Each in lower case, with its words in the list.
    pub items: Vec<(String, Span)>,
}

impl Labels {
    pub fn find(words: &Words) -> Option<Self> {
        let routes =
            words.first("route|branch|triage|depending on|specialist|dispatch|accordingly|forward")?;
        let verbs =
            words.find_any("classify|categorise|triage|route|sort|label|dispatch|forward|branch|decide");
        verbs
            .iter()
            .chain([&routes])
            .find_map(|verb| Self::after(words, verb, "as into to between either is"))
    }

    /// The first list of alternatives in the rest of the verb's sentence, after a comma or one of `leads`.
    pub fn after(words: &Words, verb: &Span, leads: &str) -> Option<Self> {
        let end = words.end(verb.start, Gap::Sentence);
        let mut starts =
            (verb.end..end).filter(|&at| words.follows(at, leads) || words.gap(at) == Gap::Comma);
        starts.find_map(|start| Self::list(words, start, end))
    }

    /// Short alternatives from `start` on: "a billing agent, a technical agent or a general agent".
    fn list(words: &Words, start: usize, end: usize) -> Option<Self> {
        const FILLER: &str = "either agent agents specialist specialists team teams expert experts handler queue \
            issue issues question questions ticket tickets request requests categories category";
        let (mut items, mut at, mut is_last) = (Vec::<(String, Span)>::new(), start, false);
        loop {
            let stops = |&next: &usize| {
                words.gap(next) >= Gap::Comma
                    || words.is(next, "or and then based depending for that who which with")
            };
            let item_end = (at + 1..end).find(stops).unwrap_or(end);
            let kept: Vec<_> =
                (at..item_end).filter(|&next| !words.is(next, FILLER) && !words.is(next, ARTICLES)).collect();
            let (&first, &last) = kept.first().zip(kept.last())?;
            let is_clause =
                kept.len() > 1 && words.all[first].text.ends_with('s') && words.activity(first).is_some();
            if kept.len() > 2 || is_clause || kept.iter().any(|&next| words.is(next, "it them to as into")) {
                return None;
            }
            let label = words.quoted(&(first..last + 1)).to_lowercase();
            if items.iter().all(|(other, _)| *other != label) {
                items.push((label, at..item_end));
            }
            if is_last {
                return (items.len() > 1).then_some(Self { list: start..item_end, items });
            }
            is_last = words.is(item_end, "or and");
            at = item_end + usize::from(is_last);
            if at >= end || !(is_last || words.gap(item_end) == Gap::Comma) {
                return None;
            }
        }
    }

    /// The label that `text` speaks of, if it speaks of one alone. "Not urgent" does not speak of "urgent".
    fn named_in(&self, text: &str) -> Option<&str> {
        let spaced = |text: &str| {
            let words = Words::new(text);
            let singular = words.all.iter().map(|word| word.text.trim_end_matches('s').replace("non", "not"));
            format!(" {} ", singular.collect::<Vec<_>>().join(" "))
        };
        let text = spaced(text);
        let is_named = |label: &&str| {
            let label = spaced(label);
            text.replace(&format!(" not{label}"), " ").contains(&label)
        };
        let named: Vec<_> = self.items.iter().map(|(label, _)| &**label).filter(is_named).collect();
        named.first().copied().filter(|_| named.len() == 1)
    }

    /// Makes one job choose a label, and gives each label the jobs that speak of it, or else a specialist.
    pub fn branch(&self, jobs: &mut Vec<Job>) {
        let is_router = |job: &Job| job.activity.phase == Phase::Route;
        let at = jobs.iter().position(is_router).unwrap_or_else(|| {
            let comes_later = |job: &Job| job.span.start >= self.list.start || job.span.is_empty();
            let at = jobs.iter().position(comes_later).unwrap_or(jobs.len());
            jobs.insert(at, Job::implied(&activities::ROUTE));
            at
        });
        // "...and routes it to a specialist" is the branch itself, and a team's stand-ins are not needed.
        let is_the_branch = |job: &Job| {
            ["route", "dispatch", "triage", "classify", "branch", "forward"].contains(&&*job.name)
        };
        let rest: Vec<_> =
            jobs.drain(at + 1..).filter(|job| !is_the_branch(job) && !job.span.is_empty()).collect();
        jobs[at].name = "classify".into();
        jobs[at].choices = self.items.iter().map(|(label, _)| label.clone()).collect();
        jobs[at].span.end = jobs[at].span.end.min(self.list.start).max(jobs[at].span.start);
        let label_of = |job: &Job| self.named_in(&job.role).or_else(|| self.named_in(&job.instruction()));
        for (label, span) in &self.items {
            let when = Some(("classify".to_owned(), label.clone()));
            let own = rest.iter().filter(|job| label_of(job) == Some(label));
            let before = jobs.len();
            jobs.extend(own.map(|job| Job { when: when.clone(), ..job.clone() }));
            if jobs.len() == before {
                let instructions = vec![format!("handle the request, which was classified as \"{label}\"")];
                jobs.push(Job { instructions, when, ..specialist(label, span) });
            }
        }
        jobs.extend(rest.iter().filter(|job| label_of(job).is_none()).cloned());
    }
}

pub(super) fn specialist(label: &str, span: &Span) -> Job {
    Job {
        role: if label == "other" {
            "Generalist".into()
        } else {
            format!("{} Specialist", capitalised(label))
        },
        name: format!("handle {label}"),
        span: span.clone(),
        ..Job::implied(&activities::ANSWER)
    }
}

/// Where a framework cannot branch, every specialist has a turn, and passes on what is not theirs.
pub(super) fn take_turns(jobs: &mut [Job]) {
    for job in jobs {
        if !job.choices.is_empty() {
            job.method =
                Some(format!("Say which of these it is: {}.", std::mem::take(&mut job.choices).join(", ")));
        }
        if let Some((_, label)) = job.when.take() {
            job.method = Some(format!(
                "Do this only if the request was classified as \"{label}\". Otherwise repeat the answer that you \
                 were given, unchanged."
            ));
        }
    }
}
