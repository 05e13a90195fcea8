//! Turns what people type into names that Python and package indexes accept.

use itertools::Itertools as _;

use crate::text::folded;

pub(crate) use ruff_python_stdlib::keyword::is_keyword;

/// Leaves room for a template's prefix within the 64 characters that providers allow a tool's name.
const MAX_LENGTH: usize = 48;

/// Lower-case ASCII words joined by `separator`: "Café Writer" and "cafeWriter" give `cafe_writer`.
///
/// Not `heck`, which would make `pd_fs` of "PDFs".
pub(crate) fn slug(text: &str, separator: char) -> String {
    let ascii = deunicode::deunicode_with_tofu(&text[..text.floor_char_boundary(1_000)], " ");
    let (mut slug, mut previous) = (String::new(), ' ');
    for character in ascii.chars().filter(|&character| character != '\'') {
        if character.is_ascii_alphanumeric() {
            let hump = previous.is_ascii_lowercase() && character.is_ascii_uppercase();
            if !slug.is_empty() && (hump || !previous.is_ascii_alphanumeric()) {
                slug.push(separator);
            }
            slug.push(character.to_ascii_lowercase());
        }
        previous = character;
    }
    slug
}

/// A Python identifier in snake case. `noun` mends one that is empty, a keyword or starts with a digit.
pub(crate) fn identifier(text: &str, noun: &str) -> String {
    let slug = slug(text, '_');
    let name = match slug.as_bytes() {
        [] => noun.into(),
        [b'0'..=b'9', ..] => format!("{noun}_{slug}"),
        _ if is_keyword(&slug) => format!("{slug}_{noun}"),
        _ => slug,
    };
    shorten(&name, MAX_LENGTH)
}

/// The identifier `name`, or the first of `name_2`, `name_3`... from `first` on that is free.
pub(crate) fn numbered(name: &str, first: &mut usize, is_taken: impl Fn(&str) -> bool) -> String {
    let mut candidate = name.to_owned();
    while is_taken(&candidate) {
        *first = (*first).max(1) + 1;
        let suffix = format!("_{first}");
        candidate = shorten(name, MAX_LENGTH - suffix.len()) + &suffix;
    }
    candidate
}

/// Cuts a slug to at most `max` bytes.
pub(crate) fn shorten(slug: &str, max: usize) -> String {
    slug[..slug.len().min(max)].trim_end_matches(['_', '-']).to_owned()
}

/// The one of `known` that `typed` is a spelling of.
pub(crate) fn spelled<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    known.iter().copied().find(|&name| name == typed).or_else(|| {
        let wanted = folded(typed);
        known.iter().copied().filter(|name| !wanted.is_empty() && folded(name) == wanted).exactly_one().ok()
    })
}

/// The most similar of `known`, with a similarity from 0 to 1.
pub(crate) fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<(&'a str, f64)> {
    let typed = folded(&typed[..typed.floor_char_boundary(100)]);
    let similarity = |name: &str| {
        let name = folded(&name[..name.floor_char_boundary(100)]);
        let within = typed.len().min(name.len()) >= 3 && (name.contains(&typed) || typed.contains(&name));
        strsim::normalized_damerau_levenshtein(&typed, &name).max(if within { 0.6 } else { 0.0 })
    };
    known.iter().rev().map(|&name| (name, similarity(name))).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// What to try in place of a name that is not among `known`.
pub(crate) fn suggest(typed: &str, known: &[&str]) -> String {
    let guess = nearest(typed, known).filter(|&(_, similarity)| similarity >= 0.4);
    let guess = guess.map(|(name, _)| format!("Did you mean {name:?}? ")).unwrap_or_default();
    match known.len() {
        0 => "There are none to choose from.".into(),
        1..=20 => format!("{guess}Use one of: {}.", known.join(", ")),
        _ => format!("{guess}Use one of: {}, ...", known[..10].join(", ")),
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// With a capital and a full stop.
pub(crate) fn sentence(text: &str) -> String {
    capitalised(text) + if text.ends_with(['.', '?', '!', '。']) { "" } else { "." }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anything_becomes_an_identifier_that_stays_as_it_is() {
        for (typed, expected) in [
            ("Café Writer", "cafe_writer"),
            ("factChecker", "fact_checker"),
            ("__init__", "init"),
            ("class", "class_task"),
            ("1st-draft", "task_1st_draft"),
            ("研究", "yan_jiu"),
            ("../..", "task"),
            (&"ab_".repeat(40), "ab_ab_ab_ab_ab_ab_ab_ab_ab_ab_ab_ab_ab_ab_ab_ab"),
        ] {
            assert_eq!(identifier(typed, "task"), expected);
            assert_eq!(identifier(expected, "task"), expected);
        }
    }
}
