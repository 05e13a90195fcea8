//! Finds phrases among a prompt's words.

use super::split::split;
use super::{ARTICLES, Gap, Span, Word, Words, is_form};
use crate::planner::negation;

/// The most words that `*` in a phrase stands for.
const MAX_GAP: usize = 6;

impl Words<'_> {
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
