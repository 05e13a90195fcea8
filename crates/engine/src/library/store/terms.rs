//! Text as the search index sees it. The index and every query go through the same functions.
//!
//! SQLite's own tokenizers either miss words in scripts written without spaces, or need three characters. Here each
//! such character is a token, and a run of them is matched as a phrase.

use itertools::Itertools as _;
use unicode_normalization::UnicodeNormalization as _;
use unicode_normalization::char::is_combining_mark;

/// Stands between two runs in the index, so that no phrase spans them. No text yields it.
const BREAK: &str = " \u{e000} ";
/// Words past these add time and nothing else.
const QUERY_TERMS: usize = 32;
const QUERY_CHARACTERS: usize = 1_000;

/// Without case, accents or the differences between wide and narrow forms.
pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and the selectors of an emoji's look.
    let is_optional =
        |c: &char| matches!(*c as u32, 0x300..=0x36f | 0x591..=0x5bd | 0x64b..=0x65f | 0xfe00..=0xfe0f);
    let mut folded = String::with_capacity(text.len());
    for c in text.nfkd().filter(|c| !is_optional(c)).flat_map(char::to_lowercase).nfc() {
        match c {
            // Letters such as ß, ø and ł have no accent to remove.
            '\u{c0}'..='\u{17f}' if c.is_alphabetic() => folded.extend(deunicode::deunicode_char(c)),
            'ς' => folded.push('σ'),
            c => folded.push(c),
        }
    }
    folded
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Gap,
    Spaced,
    Unspaced,
}

fn class(c: char) -> Class {
    match c as u32 {
        0x2600..=0x27bf | 0x1f300..=0x1faff => Class::Unspaced,
        _ if !c.is_alphanumeric() && !is_combining_mark(c) => Class::Gap,
        // Thai and Lao, Myanmar, Khmer, kana and Han, and Hangul, whose particles join their words.
        0xe00..=0xeff
        | 0x1000..=0x109f
        | 0x1780..=0x17ff
        | 0x2e80..=0x9fff
        | 0xac00..=0xd7af
        | 0x20000..=0x3ffff => Class::Unspaced,
        _ => Class::Spaced,
    }
}

/// Each word, and each unspaced run with spaces between its characters, once.
fn terms(text: &str) -> Vec<String> {
    let characters: Vec<_> = fold(text).chars().map(|c| (class(c), c)).collect();
    (characters.chunk_by(|a, b| a.0 == b.0))
        .filter_map(|run| match run[0].0 {
            Class::Gap => None,
            Class::Spaced => Some(run.iter().map(|(_, c)| *c).collect::<String>()),
            Class::Unspaced => Some(run.iter().flat_map(|(_, c)| [' ', *c]).skip(1).collect()),
        })
        .unique()
        .collect()
}

/// The text to index. `FileWriter` is found by `filewriter` and by `writer`.
pub(super) fn document(text: &str) -> String {
    let mut both = format!("{text} ");
    let mut last = ' ';
    for c in text.chars() {
        if c.is_uppercase() && last.is_lowercase() {
            both.push(' ');
        }
        both.push(c);
        last = c;
    }
    let (runs, words): (Vec<_>, Vec<_>) =
        terms(&both).into_iter().partition(|term| term.starts_with(|c| class(c) == Class::Unspaced));
    format!("{} {}", words.join(" "), runs.join(BREAK))
}

/// An FTS5 query for rows that hold the start of every word, unless `text` has none.
pub(super) fn query(text: &str) -> Option<String> {
    let text: String = text.chars().take(QUERY_CHARACTERS).collect();
    // A term holds no quote, so nothing that was typed can be read as syntax.
    let terms: Vec<_> = terms(&text).iter().take(QUERY_TERMS).map(|term| format!("\"{term}\"*")).collect();
    (!terms.is_empty()).then(|| terms.join(" AND "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_removes_case_accents_and_width_but_not_voicing() {
        assert_eq!(fold("Crème Straße ŁÓDŹ İ ＡＰＩ ｶﾞ Ёж"), "creme strasse lodz i api ガ еж");
    }

    #[test]
    fn a_query_is_only_quoted_prefixes() {
        assert_eq!(
            query("a\" OR name:b* 天気").unwrap(),
            r#""a"* AND "or"* AND "name"* AND "b"* AND "天 気"*"#
        );
        assert_eq!(query(" \"*( \u{e000}"), None);
    }
}
