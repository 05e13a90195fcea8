//! Finds who does the work: "a senior researcher", "another agent", "three writers".

use itertools::Itertools as _;

use super::{HELPERS, Reader, Subject};
use crate::planner::activities;
use crate::planner::kind::{self, LONE_AGENTS};
use crate::planner::lexicon::PREPOSITIONS;
use crate::planner::words::{ARTICLES, Gap, Word};
use crate::spec::names::capitalised;

const MAX_PEERS: usize = 12;
const ANONYMOUS: &str = "one another other first second third fourth fifth last final next separate each";
/// Words that do not tell one role from another.
const GENERIC: &str = "ai llm simple single small basic multi python autonomous right appropriate";
/// Words that cannot be part of a role's name.
const NOT_MODIFIERS: &str =
    "and then where while that which who after before until once when if is are has have it them";

impl Reader<'_> {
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

    pub(super) fn subject_at(&self, at: usize) -> Option<Subject> {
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
        let is_placed = words.opens_clause(at)
            || at == self.head.start
            || (self.marks.colleagues.contains(&at)
                && words.follows(at, "to or between among manages coordinates"))
            || self.marks.verbs.contains(&at)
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

pub(super) fn is_noun_of_role(word: &Word) -> bool {
    word.is(LONE_AGENTS) || word.is("agents") || activities::of_role(word).is_some()
}
