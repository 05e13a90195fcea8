//! A prompt as words, and the clauses that they form.

mod phrases;
mod split;

use std::ops::Range;

use self::split::{is_letter, split};
use super::activities::{self, Activity};
use super::{lexicon, negation};

/// Of a longer prompt, the start and the end are read: that is where people say what they want.
const MAX_WORDS: (usize, usize) = (4_000, 1_000);

pub(super) const ARTICLES: &str = "a an the my our your their its some";

/// What separates a word from the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    /// A hyphen, a slash or a dot, with no space.
    Joined,
    Space,
    Comma,
    Sentence,
}

#[derive(Debug, Clone)]
pub(super) struct Word {
    /// In lower case, with `s` for `z`, so that British and American spellings are one.
    pub text: String,
    pub bytes: Range<usize>,
    pub gap: Gap,
    pub negated: bool,
}

impl Word {
    /// Whether it is one of these space-separated words.
    pub fn is(&self, words: &str) -> bool {
        words.split(' ').any(|word| word == self.text)
    }

    /// Whether it is one of these words, or its plural, past or -ing form.
    pub fn is_form_of(&self, words: &str) -> bool {
        self.base_among(words).is_some()
    }

    pub fn base_among<'a>(&self, words: &'a str) -> Option<&'a str> {
        words.split(' ').find(|base| is_form(&self.text, base))
    }

    /// Whether the two are forms of one word, as far as their starts tell: "refunds" and "refunding".
    pub fn is_like(&self, other: &Self) -> bool {
        let shared = self.text.bytes().zip(other.text.bytes()).take_while(|(a, b)| a == b).count();
        let shorter = self.text.len().min(other.text.len());
        self.text == other.text
            || shared >= 6
            || (shared >= 3 && shared + usize::from(shorter > 3) >= shorter)
    }

    pub fn number(&self) -> Option<usize> {
        let named = "one two three four five six seven eight nine ten eleven twelve".split(' ');
        named.zip(1..).find(|(name, _)| *name == self.text).map(|(_, n)| n).or_else(|| self.text.parse().ok())
    }
}

fn is_form(word: &str, base: &str) -> bool {
    let Some((last_at, last)) = base.char_indices().next_back() else { return false };
    let Some(ending) = word.strip_prefix(&base[..last_at]) else { return false };
    match (last, ending.strip_prefix(last)) {
        (_, Some("")) => true,
        _ if base.len() < 3 => false,
        (_, Some("s")) | ('e', Some("d")) | ('s' | 'x' | 'h' | 'o', Some("es")) => true,
        ('e', _) => ending == "ing",
        ('y', None) => matches!(ending, "ies" | "ied"),
        (_, Some(rest)) => matches!(rest.strip_prefix(last).unwrap_or(rest), "ed" | "ing"),
        (_, None) => false,
    }
}

/// "Hands off", "follows up": the particle shows that a word is a verb, even one that is not known.
pub(super) fn is_phrasal_verb(words: &[Word], at: usize) -> bool {
    matches!(words.get(at..at + 2), Some([verb, particle])
        if verb.text.ends_with('s') && particle.is("off up") && particle.gap == Gap::Space)
}

/// A run of words, by their positions.
pub(super) type Span = Range<usize>;

pub(super) fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
}

/// Whether one of `spans` holds the word at `at`.
pub(super) fn within<'a>(spans: impl IntoIterator<Item = &'a Span>, at: usize) -> bool {
    spans.into_iter().any(|span| span.contains(&at))
}

pub(super) struct Words<'a> {
    pub prompt: &'a str,
    pub all: Vec<Word>,
    /// Whether a capital tells a name, as it does not in a prompt that is all in capitals or in title case.
    pub has_case: bool,
}

impl<'a> Words<'a> {
    pub fn new(prompt: &'a str) -> Self {
        let mut all = split(prompt);
        if all.len() > MAX_WORDS.0 + MAX_WORDS.1 {
            all.drain(MAX_WORDS.0..all.len() - MAX_WORDS.1);
            all[MAX_WORDS.0].gap = Gap::Sentence;
        }
        negation::mark(&mut all);
        let is_lower = |word: &Word| prompt[word.bytes.clone()].starts_with(char::is_lowercase);
        let has_case = all.len() < 5 || all.iter().filter(|word| is_lower(word)).count() * 3 > all.len();
        Self { prompt, all, has_case }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Whether there is a word at `at`, and it is one of `words`.
    pub fn is(&self, at: usize, words: &str) -> bool {
        self.all.get(at).is_some_and(|word| word.is(words))
    }

    /// Whether there is a word at `at`, and it is a form of one of `words`.
    pub fn is_form(&self, at: usize, words: &str) -> bool {
        self.all.get(at).is_some_and(|word| word.is_form_of(words))
    }

    /// Whether some word of `span` is a form of one of `words`.
    pub fn has(&self, span: &Span, words: &str) -> bool {
        span.clone().any(|at| self.is_form(at, words))
    }

    /// The words of `span` that are more than grammar.
    pub fn content(&self, span: &Span) -> impl Iterator<Item = usize> + use<'_> {
        span.clone().filter(|&at| !self.is(at, lexicon::GRAMMAR))
    }

    /// Whether there is text in a script without spaces, which is not split into words.
    pub fn has_unread_script(&self) -> bool {
        self.prompt.chars().filter(|&c| c.is_alphabetic() && !is_letter(c)).count() > self.len().max(3)
    }

    /// Whether the word at `at` shows that the one before it is a verb with an object: "sends it", "pays the bill".
    pub fn starts_object(&self, at: usize) -> bool {
        self.gap(at) == Gap::Space && (self.is(at, ARTICLES) || self.is(at, "it them me"))
    }

    pub fn opens_clause(&self, at: usize) -> bool {
        self.gap(at) >= Gap::Comma || (self.gap(at) == Gap::Space && self.follows(at, lexicon::JOINERS))
    }

    pub fn sentence(&self, at: usize) -> Span {
        self.start(at, Gap::Sentence)..self.end(at, Gap::Sentence)
    }

    /// The word at `at` with those that are joined to it: "gpt-4o", "docs/faq".
    pub fn token(&self, at: usize) -> Span {
        self.start(at, Gap::Space)..self.end(at, Gap::Space)
    }

    /// The run of words around `at` that no grammar or comma breaks: "open Jira tickets".
    pub fn phrase(&self, at: usize) -> Span {
        let goes_on = |next: usize, word: usize| match self.gap(next) {
            Gap::Joined => true,
            Gap::Space => !self.is(word, lexicon::GRAMMAR),
            _ => false,
        };
        let start = (0..=at).rfind(|&first| first == 0 || !goes_on(first, first - 1)).unwrap_or(0);
        start..(at + 1..).find(|&next| !goes_on(next, next)).unwrap_or(at + 1)
    }

    /// The position after the part of a sentence that goes on from `at`: a list belongs to it, and what is done
    /// next does not.
    pub fn part_end(&self, at: usize) -> usize {
        let end = self.end(at, Gap::Sentence);
        let starts_anew = |&next: &usize| {
            if !self.opens_clause(next) {
                return self.is(next, "then otherwise");
            }
            let has_object = self.starts_object(next + 1);
            let is_verb = self.activity(next).is_some() || self.is_form(next, lexicon::TEXT_VERBS);
            let is_inflected = self.all[next].text.ends_with('s') && self.gap(next + 1) < Gap::Comma;
            self.is(next, "then otherwise if unless when never always must should it using with is has uses")
                || (has_object && !self.is(next, lexicon::GRAMMAR))
                || (is_verb && is_inflected && !self.is(next + 1, "and or"))
                || is_phrasal_verb(&self.all, next)
        };
        self.trimmed(&(at..(at + 2..end).find(starts_anew).unwrap_or(end))).end
    }

    /// `span` without the words at its ends that only lead to it or on from it.
    pub fn trimmed(&self, span: &Span) -> Span {
        let is_own = |&at: &usize| !self.is(at, "and but then or also that which who so");
        let start = span.clone().find(is_own).unwrap_or(span.start);
        start..(start..span.end).rfind(is_own).map_or(span.end, |last| last + 1)
    }

    /// The words as typed, on one line, with the brackets and quotes that they open closed.
    pub fn quoted(&self, span: &Span) -> String {
        let mut text = crate::text::one_line(self.typed(span));
        for (open, close) in [('(', ')'), ('{', '}'), ('[', ']'), ('“', '”')] {
            text.extend((text.matches(open).count() > text.matches(close).count()).then_some(close));
        }
        text.extend((text.matches('"').count() % 2 == 1).then_some('"'));
        text
    }

    /// The activity that the word at `at` names, if there is one and it is a verb.
    pub fn activity(&self, at: usize) -> Option<&'static Activity> {
        Some(activities::of_verb(self.all.get(at)?)?.0)
    }

    /// Whether the word before `at`, in the same clause, is one of `words`.
    pub fn follows(&self, at: usize, words: &str) -> bool {
        self.gap(at) < Gap::Comma && self.is(at - 1, words)
    }

    pub fn gap(&self, at: usize) -> Gap {
        self.all.get(at).map_or(Gap::Sentence, |word| word.gap)
    }

    /// The position after the last word of the clause or sentence that holds `at`.
    pub fn end(&self, at: usize, boundary: Gap) -> usize {
        (at + 1..).find(|&next| self.gap(next) >= boundary).unwrap_or(at)
    }

    pub fn start(&self, at: usize, boundary: Gap) -> usize {
        (0..=at).rfind(|&earlier| self.gap(earlier) >= boundary).unwrap_or(0)
    }

    /// The words as the user typed them.
    pub fn typed(&self, span: &Span) -> &'a str {
        if span.is_empty() {
            return "";
        }
        &self.prompt[self.all[span.start].bytes.start..self.all[span.end - 1].bytes.end]
    }

    /// One word as the user typed it, in lower case.
    pub fn lower(&self, at: usize) -> String {
        self.typed(&(at..at + 1)).to_lowercase()
    }
}
