//! Reads a prompt as a list of steps: who does what, in the user's own words.
//!
//! A step starts at a role ("a reviewer", "another agent") or at a verb that opens a clause, and runs
//! to the next such start.

use itertools::Itertools as _;

use super::activities::{self, ALSO_NOUNS, Activity};
use super::kind::{self, LONE_AGENTS};
use super::words::{ARTICLES, Gap, Span, Word, Words};
use crate::spec::names::capitalised;

/// A keyword plan with more steps than this would be a misreading of a long document.
const MAX_STEPS: usize = 24;
const MAX_PEERS: usize = 12;

const JOINERS: &str = "and but then while plus finally also first next lastly afterwards";
const HELPERS: &str = "that which who to can should will must would may shall then first also only finally";
const ANONYMOUS: &str = "one another other first second third fourth fifth last final next separate each";
const PREPOSITIONS: &str = "of for to in on with from by at into about as using via or";
/// Words that stand where a verb would, and name no work.
const NOT_WORK: &str =
    "has have use uses is was does work works run runs be its this as plus agents always includes consists";
/// Words that do not tell one role from another.
const GENERIC: &str = "ai llm simple single small basic multi python autonomous right appropriate";
/// Words that cannot be part of a role's name.
const NOT_MODIFIERS: &str =
    "and then where while that which who after before until once when if is are has have it them";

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

/// `skipped` words start nothing: they name a tool, a condition or the like.
pub(super) fn read(words: &Words, skipped: &[bool]) -> Reading {
    let mut reader = Reader {
        words,
        skipped,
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
        let is_aside = words
            .is(at, "if until otherwise else unless when ask asks wait waits pause pauses require requires")
            || words.follows(at, "after once");
        let is_manner = words.is(at, "simultaneously concurrently")
            || (words.is(at, "parallel") && words.follows(at, "in"));
        if is_manner || (self.skipped[at] && is_aside && !self.head.contains(&at)) {
            self.close(at);
        }
        if let Some(step) = self.verb_at(at).or_else(|| self.unknown_verb_at(at)) {
            self.close(at);
            self.reading.steps.push(step);
            self.open = true;
        } else if let Some(subject) = self.subject_at(at) {
            self.close(at);
            let end = subject.span.end;
            let same = |other: &Subject| {
                let roles = subject.role.as_ref().zip(other.role.as_ref());
                roles.is_some_and(|(a, b)| b.ends_with(a) || a.strip_suffix(" Agent") == Some(b))
            };
            // "The writer" is one that was named before; "a writer" is new.
            let known =
                self.reading.subjects.iter().rposition(same).filter(|_| !words.is(at, "a an another"));
            self.subject = known.or(Some(self.reading.subjects.len()));
            if known.is_none() {
                self.reading.subjects.push(subject);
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
        let Some(word) =
            words.all.get(at).filter(|word| !word.negated && !self.skipped[at] && !word.is("called named"))
        else {
            return end;
        };
        if words.gap(end) >= Gap::Comma && !is_label && at == end {
            return end;
        }
        let is_plain = words.follows(at, "to can should will must");
        let looks_like_verb =
            (is_plain || word.text.ends_with('s')) && word.text.len() > 2 && !word.is(NOT_WORK);
        let (activity, verb) = if let Some((activity, base)) = activities::of_verb(word) {
            (activity, plain_form(words, at, base))
        } else if looks_like_verb && !word.is(ARTICLES) && !is_label && activities::of_role(word).is_none() {
            let activity = self.subject.and_then(|subject| self.reading.subjects[subject].activity);
            let typed = words.lower(at);
            (activity.unwrap_or(&activities::ANSWER), if is_plain { typed } else { without_s(&typed) })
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
        self.open = false;
    }

    fn opens_clause(&self, at: usize) -> bool {
        self.words.gap(at) >= Gap::Comma
            || (self.words.gap(at) == Gap::Space && self.words.follows(at, JOINERS))
    }

    fn verb_at(&self, at: usize) -> Option<Step> {
        let (words, word) = (self.words, &self.words.all[at]);
        // "fact-checks" is one verb.
        let is_compound = word.is("fact double cross")
            && words.all.get(at + 1).is_some_and(|next| next.is_form_of("check"));
        let (activity, base) = activities::of_verb(&words.all[at + usize::from(is_compound)])?;
        let is_gerund = word.text.ends_with("ing");
        let after_pronoun = words.follows(at, "it they") && self.opens_clause(at - 1);
        let is_placed = self.opens_clause(at)
            || after_pronoun
            || words.follows(at, "otherwise else")
            || (!self.open && words.follows(at, HELPERS))
            || (is_gerund
                && (words.follows(at, "before after") || (!self.open && words.follows(at, "for by"))));
        let has_object =
            words.gap(at + 1) < Gap::Comma && !words.is(at + 1, JOINERS) && !words.is(at + 1, PREPOSITIONS);
        let after_object =
            self.open && self.reading.steps.last().is_some_and(|last| at - last.span.start > 2);
        // After "reads invoices and", a plain form is a noun; so is a word that nothing follows.
        let disagrees = || {
            let last = &words.all[self.reading.steps.last().map_or(at, |last| last.span.start)];
            last.text.ends_with('s') != word.text.ends_with('s')
                && !words.is(at + 1, ARTICLES)
                && !words.is(at + 1, "it them")
        };
        let is_noun = word.is_form_of(ALSO_NOUNS)
            && !is_gerund
            && after_object
            && !words.follows(at, "then")
            && (!has_object || disagrees());
        let names_agent = words.gap(at + 1) < Gap::Comma
            && (words.is(at + 1, LONE_AGENTS) || words.is(at + 1, kind::TEAMS));
        let is_past = word.text.ends_with("ed") && word.text != base;
        let in_head = self.head.contains(&at) && self.asks_for_agents();
        if !is_placed || is_noun || names_agent || is_past || in_head || word.negated || self.skipped[at] {
            return None;
        }
        let verb = if is_compound { word.text.clone() } else { plain_form(words, at, base) };
        Some(Step { subject: self.subject, activity, verb, span: at..at + 1 })
    }

    /// The first thing that is said to be done, in any words: "a crew that qualifies leads".
    fn unknown_verb_at(&self, at: usize) -> Option<Step> {
        let (words, word) = (self.words, &self.words.all[at]);
        let is_placed = self.reading.steps.is_empty() && words.follows(at, "that which who");
        let is_verb = word.text.ends_with('s') && !word.is(NOT_WORK) && !word.negated && !self.skipped[at];
        let verb = without_s(&words.lower(at));
        let step = Step { subject: self.subject, activity: &activities::ANSWER, verb, span: at..at + 1 };
        (is_placed && is_verb).then_some(step)
    }

    /// Whether the last step gives the work to someone else.
    fn hands_over(&self) -> bool {
        let is_router = |subject: usize| self.reading.subjects[subject].activity == Some(&activities::ROUTE);
        let last = self.reading.steps.last();
        last.is_some_and(|last| last.verb == "delegate" || last.subject.is_some_and(is_router))
    }

    /// A role that is recognised only by its suffix and the roles listed with it: "plotter, writer, editor".
    fn is_listed_role(&self, at: usize) -> bool {
        let (words, word) = (self.words, &self.words.all[at]);
        let is_role = |at: usize| words.all.get(at).is_some_and(|word| activities::of_role(word).is_some());
        let goes_on = words.gap(at + 1) == Gap::Comma || words.is(at + 1, "and");
        let follows_role =
            !self.open && self.reading.subjects.last().is_some_and(|last| at - last.span.end.min(at) < 4);
        ["er", "or", "ist", "ant", "ian"].iter().any(|ending| word.text.ends_with(ending))
            && !word.is(ANONYMOUS)
            && ((goes_on && (at + 1..at + 5).any(is_role))
                || (follows_role && (goes_on || words.gap(at + 1) == Gap::Sentence)))
    }

    fn subject_at(&self, at: usize) -> Option<Subject> {
        let words = self.words;
        let (start, count) = match words.all[at].number() {
            Some(count) => (at + 1, count),
            None => (at + usize::from(words.is(at, "a an the another")), 1),
        };
        let is_part = |&next: &usize| {
            let word = &words.all[next];
            (next == at || word.gap < Gap::Comma)
                && ![NOT_MODIFIERS, PREPOSITIONS, ARTICLES].iter().any(|list| word.is(list))
                && (next == start
                    || !word.text.ends_with('s')
                    || is_noun_of_role(word)
                    || word.is("news sales analysis business"))
        };
        let phrase_end =
            (start..words.len().min(start + 5)).take_while(is_part).last().map_or(start, |last| last + 1);
        let noun =
            (start..phrase_end).rfind(|&next| is_noun_of_role(&words.all[next]) && !words.all[next].negated);
        let noun = noun.or_else(|| {
            (start..phrase_end).next_back().filter(|&last| !self.skipped[last] && self.is_listed_role(last))
        });
        // "Two agents debate" are named by what they do.
        let shared =
            noun.filter(|&noun| count > 1 && words.is(noun, "agents") && words.gap(noun + 1) == Gap::Space);
        if let Some(noun) = shared
            && let Some(activity) = words.activity(noun + 1)
        {
            let (role, count) = (Some(capitalised(activity.role())), count.min(MAX_PEERS));
            return Some(Subject { span: at..noun + 1, role, activity: Some(activity), count });
        }
        let end = match noun {
            Some(noun) => noun + 1,
            None if words.is(start, ANONYMOUS) && (start > at || words.is(at, "another")) => {
                start + 1 + usize::from(words.is(start + 1, "one"))
            }
            None if words.is(at, "one another") => start + usize::from(words.is(start, "one")),
            None => return None,
        };
        let is_placed = self.opens_clause(at)
            || at == self.head.start
            || (words.follows(at, "to") && !self.skipped[at] && self.hands_over())
            || words.follows(at, "where after before once when")
            || (!self.open && words.follows(at, "with of by has have includes including which"))
            || (start > at && words.gap(end) < Gap::Comma && words.is(end, "who"));
        let is_verb_next = words
            .all
            .get(end)
            .is_some_and(|next| next.text.ends_with('s') || next.is(HELPERS) || next.is("for"));
        // "A blog writer crew" names the team, and "with a web scraper" a tool.
        let is_other = words.is(end, kind::TEAMS)
            || noun.is_some_and(|noun| self.skipped[noun] && !words.is(noun, "agent"));
        if !is_placed || is_other || (noun.is_none() && !is_verb_next) || words.is(end - 1, "agents") {
            return None;
        }
        let is_filler = |at: usize| words.is(at, ANONYMOUS) || words.is(at, GENERIC);
        let named: Vec<_> =
            (start..end).filter(|&at| (!self.skipped[at] || at + 1 == end) && !is_filler(at)).collect();
        let title = |&at: &usize| {
            let typed = words.typed(&(at..at + 1));
            let is_plural = at + 1 == end && words.all[at].text.ends_with('s');
            capitalised(&typed[..typed.len() - usize::from(is_plural)])
        };
        let is_named = noun.is_some() && (named.len() > 1 || !words.is(end - 1, "agent"));
        let mut topics = named.iter().rev().filter(|&&at| !words.is(at, LONE_AGENTS));
        Some(Subject {
            span: at..end,
            role: is_named.then(|| named.iter().map(title).join(" ")),
            activity: topics.find_map(|&at| activities::of_topic(&words.all[at])),
            count: count.clamp(1, MAX_PEERS),
        })
    }
}

fn is_noun_of_role(word: &Word) -> bool {
    word.is(LONE_AGENTS) || word.is("agents") || activities::of_role(word).is_some()
}

/// The plain form of the verb at `at`, spelled as the user spells it.
fn plain_form(words: &Words, at: usize, base: &str) -> String {
    let typed = words.lower(at);
    let letters = typed.chars().chain(std::iter::repeat(' '));
    base.chars().zip(letters).map(|(ours, theirs)| if theirs == 'z' { theirs } else { ours }).collect()
}

fn without_s(verb: &str) -> String {
    match verb.strip_suffix("ies") {
        Some(stem) if stem.len() > 1 => format!("{stem}y"),
        _ if ["sses", "shes", "ches", "xes", "oes"].iter().any(|end| verb.ends_with(end)) => {
            verb[..verb.len() - 2].into()
        }
        _ => verb.strip_suffix('s').unwrap_or(verb).into(),
    }
}
