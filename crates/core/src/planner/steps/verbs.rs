//! Finds the verbs at which steps start.

use super::subjects::is_noun_of_role;
use super::{HELPERS, NOT_WORK, Reader, Step, UPKEEP};
use crate::planner::activities::{self, ALSO_NOUNS};
use crate::planner::kind::{self, LONE_AGENTS};
use crate::planner::lexicon::{EFFECTS, GRAMMAR, JOINERS, MODALS, PREPOSITIONS, TEXT_VERBS};
use crate::planner::outside;
use crate::planner::words::{ARTICLES, Gap, Words};

impl Reader<'_> {
    /// Whether a verb is due at `at`, although no clause starts there.
    fn is_verb_due(&self, at: usize) -> bool {
        let words = self.words;
        let person = at.saturating_sub(1 + usize::from(words.follows(at, "to")));
        // "Helps me book a flight".
        let is_helped = person > 0
            && words.gap(at) == Gap::Space
            && words.is(person, "me us users people customers employees students")
            && words.is_form(person - 1, "let help allow enable")
            && !words.is(at, GRAMMAR);
        self.marks.verbs.contains(&at) || is_helped || self.is_inner_effect(at)
    }

    /// An effect in the middle of a clause: "to book a flight", "by posting it", "which is emailed to me".
    fn is_inner_effect(&self, at: usize) -> bool {
        let (words, word) = (self.words, &self.words.all[at]);
        if !word.is_form_of(EFFECTS) && words.activity(at) != Some(&activities::DELIVER) {
            return false;
        }
        let has_object = words.starts_object(at + 1);
        let is_advice = at > 1 && words.is(at - 2, "how what whether when where who ways tips ready");
        (words.follows(at, "to") && has_object && !is_advice && self.open)
            || (word.text.ends_with("ing")
                && words.follows(at, "by while")
                && !words.is(at + 1, PREPOSITIONS))
            || (word.text.ends_with("ed")
                && words.follows(at, "be is are gets get then")
                && words.is(at + 1, "to in into on via"))
    }

    pub(super) fn verb_at(&self, at: usize) -> Option<Step> {
        let (words, word) = (self.words, &self.words.all[at]);
        // "fact-checks" is one verb.
        let is_compound = word.is("fact double cross")
            && words.all.get(at + 1).is_some_and(|next| next.is_form_of("check"));
        let (activity, base) = activities::of_verb(&words.all[at + usize::from(is_compound)])?;
        let is_gerund = word.text.ends_with("ing");
        let after_pronoun = words.follows(at, "it they") && words.opens_clause(at - 1);
        let is_placed = words.opens_clause(at)
            || after_pronoun
            || self.is_verb_due(at)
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
            && !self.is_verb_due(at)
            && !words.follows(at, "then")
            && (!has_object || disagrees());
        let names_agent = words.gap(at + 1) < Gap::Comma
            && (words.is(at + 1, LONE_AGENTS) || words.is(at + 1, kind::TEAMS));
        let is_past = word.text.ends_with("ed") && word.text != base && !self.is_inner_effect(at);
        let in_head = self.head.contains(&at) && self.asks_for_agents();
        if !is_placed || is_noun || names_agent || is_past || in_head || word.negated || self.skipped[at] {
            return None;
        }
        let verb = if is_compound { word.text.clone() } else { plain_form(words, at, base) };
        Some(Step { subject: self.subject, activity, verb, span: at..at + 1 })
    }

    /// "Does market research": the noun says what the work is.
    pub(super) fn light_verb_at(&self, at: usize) -> Option<Step> {
        let words = self.words;
        let verb = words.all[at].base_among("perform conduct").or(words.is(at, "do does").then_some("do"))?;
        let is_placed = words.opens_clause(at) || words.follows(at, HELPERS);
        let object = words.content(&(at + 1..words.end(at, Gap::Comma).min(at + 3))).next()?;
        let activity = activities::of_topic(&words.all[words.phrase(object).end - 1])?;
        let step = Step { subject: self.subject, activity, verb: verb.into(), span: at..at + 1 };
        (is_placed && !self.skipped[at] && !words.is(at + 1, "not")).then_some(step)
    }

    /// A verb that is known only by where it stands: "a crew that qualifies leads and syncs them".
    pub(super) fn unknown_verb_at(&self, at: usize) -> Option<Step> {
        let (words, word) = (self.words, &self.words.all[at]);
        // "Claims under 100 are approved".
        let is_subject = words.gap(at) == Gap::Sentence
            && word.text.ends_with('s')
            && (at + 1..words.end(at, Gap::Comma).min(at + 6))
                .any(|next| words.is(next, "are go need should must"));
        // "Deploy it on a cluster" is said to Tenon, of the project.
        let is_of_project = words.gap(at) == Gap::Sentence && word.is("deploy host package ship");
        let is_other = (word.is(NOT_WORK) && !(word.is("work works") && self.is_verb_due(at)))
            || is_of_project
            || is_subject
            || word.is_form_of(UPKEEP)
            || (word.text.ends_with('s') || words.follows(at, "to")) && outside::is_name(words, at)
            || word.is_form_of("let allow enable given")
            || word.is(GRAMMAR)
            || is_noun_of_role(word)
            || word.number().is_some();
        let in_head = self.head.contains(&at) && self.asks_for_agents();
        if is_other
            || in_head
            || word.negated
            || self.skipped[at]
            || word.text.ends_with("ly") && !word.is("apply")
        {
            return None;
        }
        let goes_on = words.gap(at + 1) == Gap::Space;
        // "Runs on Ollama" says where, and "runs the tests" what.
        let is_manner = |next: usize| {
            words.is(next, PREPOSITIONS) || words.is(next, "locally every") || self.skipped[next]
        };
        if word.is_form_of("run") && (!goes_on || is_manner(at + 1)) {
            return None;
        }
        let has_object = words.starts_object(at + 1) || (goes_on && words.is(at + 1, "each all any"));
        let is_inflected = word.text.ends_with('s')
            && !["ss", "us", "is", "ics"].iter().any(|ending| word.text.ends_with(ending))
            && !word.is("sales news");
        let is_gerund = word.text.ends_with("ing") && words.follows(at, "before after");
        let opens = words.opens_clause(at) || (words.follows(at, "it they") && words.opens_clause(at - 1));
        // After "and", a plural is one more item of a list, unless its own object follows.
        let is_more_than_item = goes_on && !words.is(at + 1, GRAMMAR) || words.follows(at, "then it");
        let last_verb = self.reading.steps.last().map(|last| &words.all[last.span.start]);
        let agrees = last_verb.is_none_or(|last| last.text.ends_with('s') == word.text.ends_with('s'));
        let is_placed = self.is_verb_due(at)
            || (opens && agrees && is_more_than_item && word.is_form_of(EFFECTS))
            || is_gerund
            || (is_inflected && !self.open && words.follows(at, "that which who"))
            || (opens && is_inflected && (is_more_than_item || (goes_on && !self.open)))
            || (opens && has_object && !word.text.ends_with("ed") && !word.text.ends_with("ing"))
            || (opens && goes_on && !self.open && word.is_form_of(TEXT_VERBS) && !word.text.ends_with("ed"))
            || (!self.open && words.follows(at, MODALS))
            || (!self.open && words.follows(at, "to") && (at == self.head.end + 1 || has_object));
        is_placed.then(|| self.unknown_step(at, is_gerund))
    }

    /// Work in words that the planner does not know is taken to have an effect, until it is known to be text.
    pub(super) fn unknown_step(&self, at: usize, is_gerund: bool) -> Step {
        let (word, typed) = (&self.words.all[at], self.words.lower(at));
        let known = word.base_among(EFFECTS).map(|base| plain_form(self.words, at, base));
        let (activity, verb) = match word.base_among(TEXT_VERBS) {
            Some(base) => (&activities::ANSWER, plain_form(self.words, at, base)),
            None if is_gerund => (&activities::ACT, known.unwrap_or_else(|| without_ing(&typed))),
            None => (&activities::ACT, known.unwrap_or_else(|| without_s(&typed))),
        };
        Step { subject: self.subject, activity, verb, span: at..at + 1 }
    }
}

/// The plain form of the verb at `at`, spelled as the user spells it.
pub(super) fn plain_form(words: &Words, at: usize, base: &str) -> String {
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
        _ if verb.ends_with("ss") => verb.into(),
        _ => verb.strip_suffix('s').unwrap_or(verb).into(),
    }
}

/// "paying" gives "pay", "running" "run" and "deleting" "delete".
fn without_ing(verb: &str) -> String {
    let stem = verb.strip_suffix("ing").filter(|stem| stem.len() > 1).unwrap_or(verb);
    match stem.as_bytes() {
        [.., a, b] if a == b && b"bdgmnpt".contains(b) => stem[..stem.len() - 1].into(),
        [.., b'v' | b'z' | b'c'] | [.., b'r' | b'n', b'g'] | [.., b'a' | b'u', b't' | b's'] => {
            format!("{stem}e")
        }
        [.., b'l', b'e', b't'] | [.., b'k' | b'm' | b'l', b'a' | b'o', b'k' | b's'] => format!("{stem}e"),
        _ => stem.into(),
    }
}
