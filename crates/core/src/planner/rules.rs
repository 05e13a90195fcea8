//! Rules for the answers, which become guardrails: "never gives medical advice", "must be under 200 words".

use super::activities::Phase;
use super::lexicon::MODALS;
use super::outside;
use super::roles::Job;
use super::words::{Gap, Span, Words};
use crate::spec::names::sentence;

/// What a project is better or worse equipped with. To rule one out asks nothing of the answers.
const EQUIPMENT: &str = "search web internet file database tool memory pdf api framework approval yaml docker \
    server access connect need require code";

/// The rules, and the words that only say what the project is to be without.
#[derive(Default)]
pub(super) struct Rules {
    pub rules: Vec<Span>,
    pub absences: Vec<Span>,
}

impl Rules {
    /// `is_taken` tells the words that have been given another meaning.
    pub fn find(words: &Words, is_taken: impl Fn(usize) -> bool) -> Self {
        let (mut found, mut at) = (Self::default(), 0);
        while at < words.len() {
            let negated = (at..words.len()).take_while(|&next| words.all[next].negated).count();
            at = if is_taken(at) {
                at + 1
            } else if let Some(absence) = absence_at(words, at + usize::from(words.is(at + 1, "not never"))) {
                found.absences.push(absence.clone());
                absence.end
            } else if starts_rule(words, at) && words.gap(at + 1) < Gap::Sentence {
                let span = at..words.part_end(at);
                let end = (at + 1..span.end).find(|&next| is_taken(next) && words.opens_clause(next));
                let rule = words.trimmed(&(subject_start(words, at)..end.unwrap_or(span.end)));
                found.rules.push(rule.clone());
                rule.end.max(at + 1)
            } else {
                // "A database is not needed", "database-free".
                let is_undone =
                    negated > 0 && words.has(&(at..at + negated + 2), "needed required free less");
                found.absences.extend(is_undone.then(|| at..words.len().min(at + negated + 2)));
                at + 1
            };
        }
        found
    }

    /// Gives each rule to the agent that it names, or else to the jobs whose answers leave the project.
    pub fn apply(&self, words: &Words, jobs: &mut [Job]) {
        let works = |job: &Job| job.lead.is_none() && job.choices.is_empty();
        let last = jobs.iter().rposition(|job| works(job) && job.when.is_none());
        // A rule is checked before the work goes out, since afterwards is too late.
        let is_made = |job: &Job| works(job) && job.activity.phase != Phase::Deliver;
        let made = jobs.iter().rposition(|job| is_made(job) && job.when.is_none()).or(last);
        for rule in &self.rules {
            let text = words.quoted(rule);
            let is_named =
                |job: &Job| text.to_lowercase().starts_with(&format!("the {}", job.role.to_lowercase()));
            let is_final = |at: usize, job: &Job| {
                Some(at) == made || (works(job) && job.when.is_some() && made.is_none_or(|made| at > made))
            };
            let has_named = jobs.iter().any(|job| works(job) && is_named(job));
            for (at, job) in jobs.iter_mut().enumerate() {
                let is_bound = if has_named { works(job) && is_named(job) } else { is_final(at, job) };
                job.rules.extend(is_bound.then(|| sentence(&text)));
            }
        }
    }
}

/// "Without a database", "not LangGraph".
fn absence_at(words: &Words, at: usize) -> Option<Span> {
    let negated = (at + 1..words.len()).take_while(|&next| words.all[next].negated).count();
    let scope = at + 1..at + 1 + negated;
    let first = words.content(&scope).find(|&next| !words.is_form(next, "use"))?;
    let is_thing = words.is(at, "no without of than") || words.has(&(at + 1..first), "use") || negated < 3;
    let is_equipment = words.has(&words.phrase(first), EQUIPMENT) || outside::is_name(words, first);
    let is_use = words.is_form(first, "search connect need require access");
    (!words.all[at].negated && (is_use || (is_thing && is_equipment && words.activity(first).is_none())))
        .then_some(at..scope.end)
}

fn starts_rule(words: &Words, at: usize) -> bool {
    let is_placed = words.opens_clause(at) || words.follows(at, "that which who it they but");
    let is_forbidding = words.is(at, "never mustn't shouldn't")
        || (words.is(at, "must should may shall") && words.is(at + 1, "not never only always"))
        || (is_placed
            && words.is(at, "don't dont doesn't doesnt won't cannot can't avoid avoids refuses no"))
        || (is_placed && words.is(at, "do does") && words.is(at + 1, "not"));
    let is_demanding = (is_placed && words.is(at, "always"))
        || (is_placed && words.is(at, "only") && words.is_form(at + 1, "answer discuss talk respond reply"))
        || (words.is(at, "must")
            && words.is(at + 1, "be stay include contain have cite keep end start mention"))
        || (words.is_form(at, "make") && words.is(at + 1, "sure"))
        || (is_placed && words.is_form(at, "ensure"))
        || (words.is_form(at, "guardrail")
            && words.content(&(at + 1..words.end(at, Gap::Sentence))).count() > 0);
    // What is forbidden only in some cases is a branch, or waits for approval.
    let is_forbidding = is_forbidding
        && (words.is(at, "refuses")
            || words.is(at + 1, "only always")
            || (at + 1..words.len().min(at + 3)).any(|next| words.all[next].negated));
    let is_limit = is_placed
        && words.is_form(at, "keep limit")
        && words.is(at + 1, "it them answers responses replies each every the its")
        && words
            .has(&(at + 1..words.end(at, Gap::Comma)), "under below short brief concise word sentence tone");
    (is_forbidding || is_demanding || is_limit)
        && words.gap(at + 1) != Gap::Joined
        && !words.is(at + 1, "forget")
}

/// Where "the answer" starts, in "the answer must not".
fn subject_start(words: &Words, at: usize) -> usize {
    let at = at - usize::from(words.follows(at, MODALS));
    let start = (at.saturating_sub(4)..=at).rfind(|&word| words.opens_clause(word)).unwrap_or(at);
    let is_subject = !words.has(&(start..at), "that which who a an");
    if is_subject { start } else { at }
}
