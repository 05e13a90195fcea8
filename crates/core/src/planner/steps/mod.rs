//! Reads a prompt as a list of steps: who does what, in the user's own words.
//!
//! A step starts at a role ("a reviewer", "another agent") or at a verb that opens a clause, and runs
//! to the next such start.

mod subjects;
mod verbs;

use itertools::Itertools as _;

use self::verbs::plain_form;
use super::activities::{self, Activity};
use super::kind;
use super::lexicon::{GRAMMAR, JOINERS, MODALS, PREPOSITIONS};
use super::words::{ARTICLES, Gap, Span, Words};

/// A keyword plan with more steps than this would be a misreading of a long document.
const MAX_STEPS: usize = 24;

const HELPERS: &str = "that which who to can should will must would may shall then first also only finally";
/// Words that stand where a verb would, and name no work.
const NOT_WORK: &str = "has have use uses is was does work works be its this as plus agents always includes \
    consists needs need wants want supports";
/// Verbs for how a project runs, which is no agent's work.
const UPKEEP: &str = "retry cache trace authenticate scale cost";

/// Someone whom the prompt names.
#[derive(Debug, Clone)]
pub(super) struct Subject {
    pub span: Span,
    /// As typed, in title case; none for "another agent".
    pub role: Option<String>,
    pub activity: Option<&'static Activity>,
    /// "three researchers".
    pub count: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Step {
    /// The position of its subject in [`Reading::subjects`].
    pub subject: Option<usize>,
    pub activity: &'static Activity,
    /// The verb's plain form.
    pub verb: String,
    /// From the verb to the end of its object.
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Reading {
    pub subjects: Vec<Subject>,
    pub steps: Vec<Step>,
    /// Where a subject is named again.
    pub mentions: Vec<Span>,
}

impl Step {
    /// The step as an instruction, with no full stop: "research a topic".
    pub fn instruction(&self, words: &Words) -> String {
        let (verb, end) = (&words.all[self.span.start], words.all[self.span.end - 1].bytes.end);
        // A closing quote or bracket belongs to the last word.
        let inside = &words.prompt[verb.bytes.end..end];
        let closes = |c: char| {
            "\"”)}]".chars().zip("\"“({[".chars()).any(|(close, open)| c == close && inside.contains(open))
        };
        let closing = words.prompt[end..].find(|c| !closes(c)).unwrap_or(words.prompt.len() - end);
        let after = &words.prompt[verb.bytes.end..end + closing];
        let rest = after.split_whitespace().take(120).join(" ");
        let space = if after.starts_with(char::is_whitespace) && !rest.is_empty() { " " } else { "" };
        format!("{}{space}{rest}", self.verb)
    }

    pub fn has_object(&self) -> bool {
        self.span.len() > 1
    }
}

/// What is known about the words before the steps are read.
pub(super) struct Marks {
    /// Words that start nothing: they name a tool, a condition or the like.
    pub skipped: Vec<bool>,
    /// Where a step ends at the latest, since something else is said from there on.
    pub stops: Vec<usize>,
    /// Where a verb is due, as it is after a condition.
    pub verbs: Vec<usize>,
    /// Where those to whom work is handed are listed.
    pub colleagues: Span,
}

pub(super) fn read(words: &Words, marks: &Marks) -> Reading {
    let mut reader = Reader {
        words,
        marks,
        skipped: &marks.skipped,
        head: kind::head(words),
        reading: Reading::default(),
        subject: None,
        open: false,
    };
    let mut at = if reader.asks_for_agents() { reader.head.start } else { 0 };
    while at < words.len()
        && reader.reading.steps.len() < MAX_STEPS
        && reader.reading.subjects.len() < MAX_STEPS
    {
        if words.gap(at) == Gap::Sentence {
            reader.close(at);
            // "Researcher: finds sources" and "It then writes" go on with the same subject.
            let goes_on =
                words.is(at, "it") || reader.reading.subjects.last().is_some_and(|last| last.span.end == at);
            reader.subject = reader.subject.filter(|_| goes_on);
        }
        at = reader.advance(at);
    }
    reader.close(if at < words.len() { words.end(at, Gap::Comma) } else { at });
    reader.reading
}

struct Reader<'a> {
    words: &'a Words<'a>,
    marks: &'a Marks,
    skipped: &'a [bool],
    head: Span,
    reading: Reading,
    subject: Option<usize>,
    /// The last step's words are still being read.
    open: bool,
}

impl Reader<'_> {
    /// Whether the first verb asks for the project ("write a crew"), and is not its work ("write a poem").
    fn asks_for_agents(&self) -> bool {
        kind::names_agents(self.words, &self.head) || self.head.clone().any(|at| self.skipped[at])
    }

    /// Reads what starts at `at`, and gives the position after it.
    fn advance(&mut self, at: usize) -> usize {
        let words = self.words;
        // ", with a dashboard" and "and is hosted" say something about the project, not about the step.
        let is_participle = words.all[at].text.ends_with("ed") && words.is(at + 1, PREPOSITIONS);
        let is_aside = (words.gap(at) == Gap::Comma && words.is(at, "with using via on in through others"))
            || (words.follows(at, "and but") && words.is(at, ARTICLES) && {
                let next = words.phrase((at + 1).min(words.len() - 1)).end;
                words.is(next, MODALS) || words.is(next, "is are")
            })
            || words.is(at, "built powered deployed hosted exposed served")
            || (words.opens_clause(at)
                && (is_participle
                    || words.is(at, MODALS)
                    || words.is(at, "has have use uses is are supports")
                    || words.is_form(at, UPKEEP)));
        let is_manner = words.is(at, "simultaneously concurrently")
            || (words.is(at, "parallel") && words.follows(at, "in"));
        if is_manner || is_aside || self.marks.stops.contains(&at) {
            self.close(at);
        }
        let unknown = || self.unknown_verb_at(at).filter(|_| self.subject_at(at).is_none());
        if let Some(step) = self.verb_at(at).or_else(|| self.light_verb_at(at)).or_else(unknown) {
            self.close(at);
            // In "helps me book a table", the work is the booking.
            self.reading
                .steps
                .pop_if(|last| last.verb == "help" && at - last.span.start < 4 && !words.opens_clause(at));
            self.reading.steps.push(step);
            self.open = true;
        } else if let Some(subject) = self.subject_at(at) {
            self.close(at);
            let end = subject.span.end;
            let same = |other: &Subject| {
                let roles = subject.role.as_ref().zip(other.role.as_ref());
                roles.is_some_and(|(a, b)| {
                    b.ends_with(a) || a.trim_end_matches(" Agent") == b.trim_end_matches(" Agent")
                })
            };
            // "The writer" is one that was named before; "a writer" is new.
            let known =
                self.reading.subjects.iter().rposition(same).filter(|_| !words.is(at, "a an another"));
            self.subject = known.or(Some(self.reading.subjects.len()));
            match known {
                None => self.reading.subjects.push(subject),
                Some(_) => self.reading.mentions.push(subject.span),
            }
            return self.after_subject(end);
        }
        at + 1
    }

    /// Straight after a subject, any verb will do: "another haggles with suppliers".
    fn after_subject(&mut self, end: usize) -> usize {
        let words = self.words;
        let is_label = words.all.get(end).is_some_and(|next| {
            words.prompt[words.all[end - 1].bytes.end..next.bytes.start].contains([':', '(', '–', '—'])
        });
        let at = (end..).find(|&at| !words.is(at, HELPERS) || words.gap(at) == Gap::Sentence).unwrap_or(end);
        let Some(word) = words.all.get(at).filter(|word| {
            !word.negated && !self.skipped[at] && !word.is("called named lets allows enables")
        }) else {
            return end;
        };
        if words.gap(end) >= Gap::Comma && !is_label && at == end {
            return end;
        }
        let is_plain = words.follows(at, "to can should will must");
        let looks_like_verb = (is_plain || word.text.ends_with('s'))
            && word.text.len() > 2
            && !word.is(NOT_WORK)
            && !word.is(GRAMMAR);
        let (activity, verb) = if let Some((activity, base)) = activities::of_verb(word) {
            (activity, plain_form(words, at, base))
        } else if looks_like_verb && !word.is(ARTICLES) && !is_label && activities::of_role(word).is_none() {
            let step = self.unknown_step(at, false);
            let own = self.subject.and_then(|subject| self.reading.subjects[subject].activity);
            (own.filter(|_| step.activity != &activities::ACT).unwrap_or(step.activity), step.verb)
        } else {
            return end;
        };
        self.reading.steps.push(Step { subject: self.subject, activity, verb, span: at..at + 1 });
        self.open = true;
        at + 1
    }

    /// Ends the open step before `at`, without the words that only lead on to what follows.
    fn close(&mut self, at: usize) {
        let Some(step) = self.reading.steps.last_mut().filter(|_| self.open) else { return };
        let leads_on = |&last: &usize| {
            let word = &self.words.all[last];
            [JOINERS, HELPERS, PREPOSITIONS].iter().any(|list| word.is(list))
                || word.is("after before once where but so the a an")
                || (word.is("it they") && (word.gap >= Gap::Comma || self.words.follows(last, JOINERS)))
        };
        step.span.end = (step.span.start + 1..at)
            .rfind(|last| !leads_on(last))
            .map_or(step.span.start + 1, |last| last + 1);
        if step.activity == &activities::ANSWER
            && self.words.has(&step.span, "feedback critique")
            && self.words.is_form(step.span.start, "give provide offer")
        {
            step.activity = &activities::REVIEW;
        }
        self.open = false;
    }
}
