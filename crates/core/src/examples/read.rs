//! The examples that a request spells out as a call and its result, read with no model, which may miscopy them.

use super::Example;

/// What people write between a call and its result. Each stands before those that it begins with.
const LINKS: &[&str] = &[
    "===",
    "==>",
    "=>",
    "==",
    "=",
    "-->",
    "->",
    "→",
    "➞",
    "should return",
    "should give",
    "should be",
    "must return",
    "returns",
    "gives",
    "is",
];
const WORDS: &[&str] = &["True", "False", "None", "true", "false", "null", "nil"];

/// An example as a text gives it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stated {
    pub example: Example,
    /// It says what must be. Otherwise it may only describe what the code does today, as a bug report does.
    pub is_demand: bool,
}

/// Calls of `functions` that are followed by a literal: after a link such as `==`, or on the next line of a console.
pub fn read(request: &str, functions: &[String], _programs: &[String]) -> Vec<Stated> {
    let mut found = Vec::new();
    for name in functions {
        for (at, _) in request.match_indices(&format!("{name}(")) {
            let before = request[..at].rsplit('\n').next().unwrap_or_default();
            let is_whole = !before.ends_with(|c: char| c.is_alphanumeric() || "_.(".contains(c));
            let Some(arguments) = enclosed(&request[at + name.len()..]).filter(|_| is_whole) else {
                continue;
            };
            let (call, after) = request[at..].split_at(name.len() + arguments.len());
            if let Some(result) =
                result(after, before.trim() == ">>>").filter(|_| has_values(arguments, WORDS))
            {
                found.push((
                    at,
                    Example { requirement: String::new(), call: call.into(), result: result.into() },
                ));
            }
        }
    }
    found.sort_by_key(|(at, _)| *at);
    found.into_iter().map(|(_, example)| Stated { example, is_demand: true }).collect()
}

/// `f(n) = 1` is a rule, and no example.
fn has_values(arguments: &str, words: &[&str]) -> bool {
    let mut rest = arguments;
    while let Some(first) = rest.chars().next() {
        let length = if first.is_alphabetic() || first == '_' {
            let word = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
            if !words.contains(&word) && !rest[word.len()..].starts_with('=') {
                return false;
            }
            word.len()
        } else if "\"'".contains(first) {
            enclosed(rest).map_or(1, str::len)
        } else {
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    true
}

fn result(after: &str, in_console: bool) -> Option<&str> {
    let rest = after.trim_start_matches([' ', '\t', '\r', '`']);
    let linked = || {
        let rest = rest.trim_start_matches(['#', '/', ' ']);
        LINKS.iter().find_map(|link| rest.strip_prefix(link))
    };
    let rest =
        rest.strip_prefix('\n').filter(|_| in_console).or_else(linked)?.trim_start_matches([' ', '\t', '`']);
    let value = literal(rest)?;
    // Anything but the end of the statement or sentence may be part of the result, as in `2 * pi` or `3 or 4`.
    let next = rest[value.len()..].trim_start_matches([' ', '\t']);
    (next.is_empty() || next.starts_with(['\r', '\n', '`', '#', ';', '.']) || next.starts_with("//"))
        .then_some(value)
}

fn literal(text: &str) -> Option<&str> {
    let plain = text.split(|c: char| !c.is_alphanumeric() && !"-.".contains(c)).next()?.trim_end_matches('.');
    let is_number = plain.contains(|c: char| c.is_ascii_digit()) && plain.parse::<f64>().is_ok();
    let is_plain = (is_number || WORDS.contains(&plain)) && !text[plain.len()..].starts_with("..");
    is_plain.then_some(plain).or_else(|| enclosed(text).filter(|value| has_values(value, WORDS)))
}

/// The string or bracket that `text` starts with, up to its end.
fn enclosed(text: &str) -> Option<&str> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    for (at, c) in text.char_indices() {
        match (quote, c) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, _) if at == 0 => return None,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, _) => {}
        }
        if depth == 0 && quote.is_none() {
            return Some(&text[..=at]);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    fn read(request: &str) -> Vec<String> {
        let examples = super::read(request, &["f".into()], &[]).into_iter().map(|stated| stated.example);
        examples.map(|example| format!("{} {}", example.call, example.result)).collect()
    }

    #[test]
    fn examples_are_read_as_people_write_them() {
        for (request, example) in [
            ("So f(80) gives 'pass'.", "f(80) 'pass'"),
            ("`f(1, -2)` returns `-0.5`", "f(1, -2) -0.5"),
            ("  >>> f([1, {}], key=None)\r\n  [(1, ')')]\r\n", "f([1, {}], key=None) [(1, ')')]"),
            ("f(\"é\\\")\") ➞ True  # why", "f(\"é\\\")\") True"),
            ("assert f() == 3.", "f() 3"),
            ("f(2) // => {'a': 1}", "f(2) {'a': 1}"),
        ] {
            assert_eq!(read(request), [example], "{request}");
        }
    }

    #[test]
    fn rules_and_vague_results_are_no_examples() {
        for request in [
            "f(n) = 1",
            "f(2) = f(1) + 1",
            "f(2) = 2 * pi",
            "f(2) is 3 or 4",
            "f(2) gives 1, 2",
            "f(2) is 3.14...",
            "f(2) -> [a, b]",
            "def f() -> None:",
            "half(2) == 1",
            "len(f(2)) == 1",
            "f(2)\n3",
            "f('open",
        ] {
            assert_eq!(read(request), [""; 0], "{request}");
        }
    }
}
