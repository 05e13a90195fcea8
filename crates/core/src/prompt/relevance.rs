//! Which texts have most to do with a question, by the words that they share with it.

use std::collections::HashSet;

use itertools::Itertools as _;
use regex::regex;

pub struct Relevance(HashSet<String>);

impl Relevance {
    pub fn to(question: &str) -> Self {
        Self(words(question))
    }

    /// The items that share a word with the question, best first. A word counts for more the fewer items have it.
    pub fn rank<T>(&self, items: impl IntoIterator<Item = T>, text: impl Fn(&T) -> String) -> Vec<T> {
        let shared = |item: T| (&words(&text(&item)) & &self.0, item);
        let mut items: Vec<_> =
            items.into_iter().map(shared).filter(|(words, _)| !words.is_empty()).collect();
        let holders = items.iter().flat_map(|(words, _)| words).cloned().counts();
        let score =
            |words: &HashSet<String>| words.iter().map(|word| 1_000_000 / holders[word]).sum::<usize>();
        items.sort_by_cached_key(|(words, _)| std::cmp::Reverse(score(words)));
        items.into_iter().map(|(_, item)| item).collect()
    }
}

/// Lower-case words, with `snake_case` and `camelCase` taken apart and a plural's `s` dropped.
fn words(text: &str) -> HashSet<String> {
    let spaced = regex!(r"(\p{Lowercase})(\p{Uppercase})").replace_all(text, "$1 $2").to_lowercase();
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    words.map(|word| word.strip_suffix('s').unwrap_or(word).to_owned()).collect()
}

/// A long text in parts of about `size` bytes, each with its first line's number, cut at blank lines where it can be.
pub fn passages(text: &str, size: usize) -> Vec<(usize, &str)> {
    let (mut parts, mut rest, mut line) = (Vec::new(), text, 1);
    while !rest.is_empty() {
        let most = &rest[..rest.ceil_char_boundary(size)];
        let after = |mark: &str| most.rfind(mark).map(|at| at + mark.len()).filter(|end| *end > size / 3);
        let end = if most.len() == rest.len() {
            most.len()
        } else {
            after("\n\n").or(after("\n")).unwrap_or(most.len())
        };
        parts.push((line, &rest[..end]));
        line += rest[..end].matches('\n').count();
        rest = &rest[end..];
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_shared_words_rank_first() {
        let items = ["the file list", "the parseHeaders file", "unrelated", "the file"];
        let ranked = Relevance::to("Fix parse_header in the file").rank(items, |item| item.to_string());
        assert_eq!(ranked, ["the parseHeaders file", "the file list", "the file"]);
    }

    #[test]
    fn passages_lose_nothing() {
        let text = "one\ntwo\n\nthree\nfour\néééééééééé";
        let parts = passages(text, 12);
        assert_eq!(parts[..2], [(1, "one\ntwo\n\n"), (4, "three\nfour\n")]);
        assert_eq!(parts.iter().map(|(_, part)| *part).collect::<String>(), text);
    }
}
