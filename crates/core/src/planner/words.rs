//! A prompt as words, and phrases found among them.

use std::ops::Range;

use super::activities::{self, Activity};
use super::{lexicon, negation};

/// Of a longer prompt, the start and the end are read: that is where people say what they want.
const MAX_WORDS: (usize, usize) = (4_000, 1_000);
/// The most words that `*` in a phrase stands for.
const MAX_GAP: usize = 6;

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

    /// Every place where `phrase` stands and is not negated.
    ///
    /// Its words may be inflected, run together or split ("LangGraph", "lang-graph"), articles are
    /// optional, and `*` stands for a few words of the same clause.
    pub fn find(&self, phrase: &str) -> Vec<Span> {
        let parts: Vec<Vec<Word>> = phrase.split('*').map(split).collect();
        let Some(first) = parts[0].first() else { return Vec::new() };
        let found = |start: usize| {
            let mut end = self.match_at(start, &parts[0])?;
            for part in &parts[1..] {
                let mut within = (end..=end + MAX_GAP).take_while(|&at| self.gap(at) < Gap::Comma);
                end = within.find_map(|at| self.match_at(at, part))?;
            }
            (!self.all[start].negated && (!self.all[end - 1].negated || first.is(negation::TRIGGERS)))
                .then_some(start..end)
        };
        let starts_alike = |&at: &usize| self.all[at].text.as_bytes()[0] == first.text.as_bytes()[0];
        (0..self.len()).filter(starts_alike).filter_map(found).collect()
    }

    /// The same for each of several phrases with `|` between them, in the prompt's order.
    pub fn find_any(&self, phrases: &str) -> Vec<Span> {
        let mut spans: Vec<_> = phrases.split('|').flat_map(|phrase| self.find(phrase)).collect();
        spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        spans
    }

    pub fn first(&self, phrases: &str) -> Option<Span> {
        self.find_any(phrases).into_iter().next()
    }

    fn match_at(&self, start: usize, phrase: &[Word]) -> Option<usize> {
        self.match_word_by_word(start, phrase).or_else(|| self.match_run_together(start, phrase))
    }

    fn match_word_by_word(&self, start: usize, phrase: &[Word]) -> Option<usize> {
        let mut at = start;
        for (index, wanted) in phrase.iter().enumerate() {
            let is_inner = index > 0 && index + 1 < phrase.len();
            if is_inner && wanted.is(ARTICLES) {
                continue;
            }
            while index > 0 && !wanted.is(ARTICLES) && self.is(at, ARTICLES) && self.gap(at) < Gap::Comma {
                at += 1;
            }
            if !is_form(&self.all.get(at)?.text, &wanted.text) || (index > 0 && self.gap(at) >= Gap::Comma) {
                return None;
            }
            at += 1;
        }
        Some(at)
    }

    fn match_run_together(&self, start: usize, phrase: &[Word]) -> Option<usize> {
        // Short words run together by chance: "r a g".
        let whole: String = phrase.iter().map(|word| word.text.as_str()).collect();
        let mut rest = Some(whole.as_str()).filter(|whole| whole.len() > 4)?;
        for at in (start..self.len()).take_while(|&at| at == start || self.gap(at) < Gap::Comma) {
            let word = &self.all[at].text;
            if word == rest || word.strip_suffix('s') == Some(rest) {
                return Some(at + 1);
            }
            rest = rest.strip_prefix(word.as_str())?;
        }
        None
    }
}

fn split(text: &str) -> Vec<Word> {
    let (mut words, mut done) = (Vec::<Word>::new(), 0);
    while let Some(found) = text[done..].find(is_letter) {
        let mut start = done + found;
        let length = text[start..].find(|c| !is_letter(c) && !"'’".contains(c)).unwrap_or(text.len() - start);
        let mut end = start + text[start..start + length].trim_end_matches(['\'', '’']).len();
        // C#, C++ and .NET.
        end += ["++", "#"]
            .into_iter()
            .find(|mark| end - start == 1 && text[end..].starts_with(mark))
            .map_or(0, str::len);
        start -=
            usize::from(text[start..end].eq_ignore_ascii_case("net") && text[done..start].ends_with('.'));
        let between = &text[done..start];
        let lower = text[start..end].to_lowercase().replace('’', "'");
        let word = lower.strip_suffix("'s").unwrap_or(&lower).replace('z', "s");
        let gap = if words.is_empty() { Gap::Sentence } else { gap(between, &text[start..end]) };
        words.push(Word { text: word, bytes: start..end, gap, negated: false });
        done = end;
    }
    words
}

/// Scripts without spaces count as separators, so that "用CrewAI做" still has the word CrewAI.
fn is_letter(character: char) -> bool {
    character.is_alphanumeric() && character < '\u{2e80}'
}

fn gap(between: &str, next: &str) -> Gap {
    let has_space = between.is_empty() || between.contains(|c: char| c.is_whitespace() || !c.is_ascii());
    // A line that is merely wrapped goes on in lower case, with no bullet.
    let is_new_line = between.contains('\n')
        && (between.matches('\n').count() > 1
            || between.contains(['-', '*', '•'])
            || !next.starts_with(char::is_lowercase));
    // The dot of "./docs" ends no sentence.
    let between = between.strip_suffix('/').map_or(between, |rest| rest.trim_end_matches('.'));
    if is_new_line || between.contains(['。', ';', '!']) || (has_space && between.contains(['.', '?'])) {
        Gap::Sentence
    } else if between.contains([',', '(', ')', '>', '→', '—', '–', '，', '&', '+'])
        || (has_space && between.contains([':', '-']))
    {
        Gap::Comma
    } else if has_space {
        Gap::Space
    } else {
        Gap::Joined
    }
}

#[cfg(test)]
mod tests {
    use super::Words;

    fn has(prompt: &str, phrase: &str) -> bool {
        !Words::new(prompt).find(phrase).is_empty()
    }

    #[test]
    fn phrases_match_whole_words_in_their_common_spellings() {
        for (prompt, phrase) in [
            ("LANG-GRAPH", "langgraph"),
            ("with Crew AI.", "crewai"),
            ("用CrewAI做", "crewai"),
            ("PydanticAI's agents", "pydantic ai"),
            ("reads PDFs", "pdf"),
            ("Searching the\nweb", "search the web"),
            ("summarizes", "summarise"),
            ("scraping", "scrape"),
            ("queries", "query"),
            ("saves the final report to a file", "save * file"),
            ("in C#, on .NET", ".net"),
        ] {
            assert!(has(prompt, phrase), "{phrase} in {prompt}");
        }
        for (prompt, phrase) in [
            ("storage and paragraphs", "rag"),
            ("rage", "rag"),
            ("NoSQL", "sql"),
            ("an embedded device", "embedding"),
            ("scrapped", "scrape"),
            ("goes", "go"),
            ("the net", ".net"),
            ("on the web. Search it", "web search"),
            ("saves time, then reads a file", "save * file"),
        ] {
            assert!(!has(prompt, phrase), "{phrase} in {prompt}");
        }
    }

    #[test]
    fn negation_reaches_as_far_as_a_reader_would_take_it() {
        for prompt in [
            "without a database",
            "with no need for a database",
            "It doesn’t use any database",
            "without web search, PDFs or a database",
            "without using the web or a database",
            "files instead of a database",
            "a database is not needed",
            "a database-free design",
            "Do not connect to a database",
            "No search and no database",
        ] {
            assert!(!has(prompt, "database"), "{prompt}");
        }
        for prompt in [
            "No web search. Use a database",
            "no web search, just a database",
            "without web search but with a database",
            "never searches the web and queries a database",
            "not only files but a database",
            "a no-code database agent",
            "don't forget the database",
            "an agent without memory that queries a database",
            "queries a database, and web search is not needed",
        ] {
            assert!(has(prompt, "database"), "{prompt}");
        }
    }
}
