//! Marks the words that a prompt rules out, as in "without a database".

use super::words::{Gap, Word, is_phrasal_verb};
use super::{activities, approval};

pub(super) const TRIGGERS: &str = "no not non without never nor neither avoid avoids avoiding except excluding \
    exclude skip cannot can't don't dont doesn't doesnt shouldn't mustn't won't isn't aren't";
const ENDS: &str =
    "but that which who where when while then so just only instead because if unless until before after";
const MAX_REACH: usize = 12;

pub(super) fn mark(words: &mut [Word]) {
    for at in 0..words.len() {
        let is = |offset: usize, list: &str| words.get(at + offset).is_some_and(|word| word.is(list));
        let reach = if is(0, "free less") && words[at].gap == Gap::Joined {
            at - 1..at
        } else if (is(0, "instead") && is(1, "of")) || (is(0, "rather") && is(1, "than")) {
            at + 2..scope_end(words, at + 2)
        } else if !is(0, TRIGGERS) || is(1, "only just forget more longer matter") {
            continue;
        } else if is(1, "needed required necessary allowed wanted") && words[at].gap < Gap::Comma {
            let starts_subject =
                |&earlier: &usize| words[earlier].gap >= Gap::Comma || words[earlier].is("and but");
            (at.saturating_sub(MAX_REACH)..at).rfind(starts_subject).unwrap_or(at)..at
        } else if words.get(at + 1).is_some_and(|next| next.gap == Gap::Joined) {
            at + 1..at + 2
        } else if is_conditional(words, at + 1) {
            continue;
        } else {
            at + 1..scope_end(words, at + 1)
        };
        words[reach].iter_mut().for_each(|word| word.negated = true);
    }
}

/// Whether the work at `verb` is ruled out only in some cases, and so is still to be planned: "do not publish it
/// unless it is true", "never send it without my approval".
fn is_conditional(words: &[Word], verb: usize) -> bool {
    let is_work = |word: &Word| {
        let activity = activities::of_verb(word).map(|(activity, _)| activity);
        activity.is_some_and(|it| it != &activities::ANSWER) || word.is_form_of("reply respond answer")
    };
    let end = scope_end(words, verb);
    let consents = |at: usize| words[at..].iter().take(5).any(|word| word.is_form_of(approval::CONSENT));
    let has_condition = words.get(end).is_some_and(|word| word.is("if unless") && word.gap < Gap::Sentence);
    let awaits_consent = (verb..words.len().min(end + 1))
        .any(|at| words[at].is("without unless until before") && consents(at));
    words[verb - 1].is("not never don't dont doesn't doesnt shouldn't mustn't")
        && (awaits_consent || (has_condition && words.get(verb).is_some_and(is_work)))
}

/// Where the negation that starts at `start` stops applying.
fn scope_end(words: &[Word], start: usize) -> usize {
    let is_verb = |at: usize| {
        words.get(at).is_some_and(|word| activities::of_verb(word).is_some() || word.is("use uses"))
            || is_phrasal_verb(words, at)
    };
    let limit = words.len().min(start + MAX_REACH);
    // After a comma it goes on only through a list that ends in "or": "no search, files or database".
    let continues_list = |at: usize| {
        let mut rest =
            (at..limit).take_while(|&next| words[next].gap < Gap::Sentence && !words[next].is(ENDS));
        at > start
            && !is_verb(at)
            && !words[at].is("and with using")
            && rest.any(|next| words[next].is("or nor"))
    };
    let ends = |&at: &usize| {
        let word = &words[at];
        word.gap == Gap::Sentence
            || (word.gap == Gap::Comma && !continues_list(at))
            || word.is(ENDS)
            || (at > start + 1 && word.is("with using via"))
            || (word.is("and")
                && (is_verb(at + 1) || words.get(at + 1).is_some_and(|next| next.is("a an another"))))
    };
    (start..limit).find(ends).unwrap_or(limit.max(start))
}
