//! Cuts a text into words, and tells what stands between them.

use super::{Gap, Word};

pub(super) fn split(text: &str) -> Vec<Word> {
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
pub(super) fn is_letter(character: char) -> bool {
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
