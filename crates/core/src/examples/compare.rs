//! Whether what the code gave is what an example expects. `None` means that the two cannot be compared.

use itertools::Itertools as _;

use super::literal::{Literal, is_among};
use super::squashed;
use crate::text::{folded, is_word, one_line, words};

/// Words that describe a result, and are seldom the result itself.
const VAGUE: &str =
    "any anything blank empty invalid na none nothing same unchanged unspecified valid varies";
const ERROR_WORDS: &str =
    "err error errors exception fail fails panic panics raise raises throw throws traceback";

/// How a call ended.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Outcome {
    Value(String),
    /// It printed this, and returned nothing.
    Printed(String),
    /// It returned an error as a value.
    Error(String),
    /// `types` are the exception's class and those that it extends, where the language has them.
    Raised {
        types: Vec<String>,
        message: String,
    },
}

impl Outcome {
    pub fn shown(&self) -> String {
        match self {
            Self::Value(text) | Self::Printed(text) => text.clone(),
            Self::Error(message) => format!("the error {message}"),
            Self::Raised { types, message } => {
                format!("{}: {message}", types.first().map_or("a crash", |name| name))
            }
        }
    }

    /// An empty `expected` asks only that the call does not crash.
    pub fn meets(&self, expected: &str) -> Option<bool> {
        let expected = expected.trim().trim_matches('`');
        match (self, ExpectedError::parse(expected)) {
            _ if expected.is_empty() => Some(!matches!(self, Self::Raised { .. })),
            (Self::Printed(text), _) => {
                let is_same = |wanted: &str| same_lines(wanted, text);
                match Literal::parse(expected) {
                    _ if is_same(expected) => Some(true),
                    Some(Literal::Text(wanted)) => Some(is_same(&wanted)),
                    Some(Literal::Null) => Some(true),
                    wanted => wanted.map(|_| false),
                }
            }
            (Self::Value(actual), None) => same_value(expected, actual),
            // A bare `fail` or `error` may be the very text that is returned.
            (Self::Value(actual), Some(_)) => Some(same_value(expected, actual) == Some(true)),
            (Self::Error(message), Some(error)) => Some(error.is_met(&[], message)),
            (Self::Raised { types, message }, Some(error)) => Some(error.is_met(types, message)),
            (_, None) => Literal::parse(expected).filter(|_| !is_vague(expected)).map(|_| false),
        }
    }
}

pub(super) fn is_vague(text: &str) -> bool {
    is_among(&folded(text), VAGUE) && !super::literal::is_plain(text)
        || !text.contains(is_word) && Literal::parse(text).is_none()
}

/// `raises ValueError`, `KeyError: 'a'`, `an error`, `panics`.
pub(crate) struct ExpectedError<'a> {
    pub name: Option<&'a str>,
    message: Option<String>,
}

impl<'a> ExpectedError<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let is_type = |word: &&str| {
            ["Error", "Exception"].iter().any(|end| word.len() > end.len() && word.ends_with(end))
        };
        let (head, tail) = text.split_at(text.find([':', '(', '"', '\'', '[', '{']).unwrap_or(text.len()));
        let mut named = words(head).filter(|word| !is_among(word, "a an the should must return returns"));
        let first = named.next()?;
        let name = words(head).find(is_type);
        let message = match tail.strip_prefix(':') {
            Some(message) => Some(message.trim().to_owned()),
            None => match Literal::leading(tail.trim_start_matches('(')) {
                Some((Literal::Text(message), _)) => Some(message),
                _ => None,
            },
        };
        (is_among(first, ERROR_WORDS) || name.is_some() && named.count() < 3)
            .then_some(Self { name, message })
    }

    fn is_met(&self, types: &[String], message: &str) -> bool {
        let has_part = |part: &str| squashed(message).contains(squashed(part).trim_matches('"'));
        self.name.is_none_or(|name| types.is_empty() || types.iter().any(|known| known == name))
            && self.message.as_ref().is_none_or(|wanted| wanted.split("...").all(has_part))
    }
}

/// Equal but for the amount of space in and between lines. `...` stands for any text.
pub(super) fn same_lines(expected: &str, actual: &str) -> bool {
    let tidy = |text: &str| text.lines().map(one_line).filter(|line| !line.is_empty()).join("\n");
    let pattern = tidy(expected).split("...").map(regex::escape).join(".*");
    regex::Regex::new(&format!("(?s)^{pattern}$")).is_ok_and(|pattern| pattern.is_match(&tidy(actual)))
}

fn same_value(expected: &str, actual: &str) -> Option<bool> {
    let Some(value) = Literal::parse(actual) else {
        return (squashed(expected) == squashed(actual)).then_some(true);
    };
    let mut inner = &value;
    while let Literal::Object(_, inside) = inner {
        inner = inside;
    }
    match (Literal::parse(expected), inner) {
        (None | Some(Literal::Name(_)), Literal::Text(text)) if text == expected => Some(true),
        _ if is_vague(expected) => None,
        (Some(wanted), _) => same(&wanted, &value, false),
        // Several bare words may describe the text, where one word is the text.
        (None, Literal::Text(_)) if !expected.contains(char::is_whitespace) => Some(false),
        (None, _) => None,
    }
}

/// `in_object`: the actual value is the inside of an object, whose shape the example may not know.
fn same(expected: &Literal, actual: &Literal, in_object: bool) -> Option<bool> {
    use Literal::{Bool, List, Map, Name, Null, Number, Object, Set, Text};
    let last = |name: &str| folded(words(name).next_back().unwrap_or_default());
    match (expected, actual) {
        (Null, _) => Some(*actual == Null),
        (Object(wanted, inner), Object(name, inside)) if last(wanted) == last(name) => {
            same(inner, inside, true)
        }
        (_, Object(_, inside)) => same(expected, inside, true),
        (Object(..), Null) => Some(false),
        (Object(..), _) => None,
        (Bool(a), Bool(b)) => Some(a == b),
        (Number(a), Number(b)) => same_number(a, b),
        (Text(a) | Name(a), Text(b)) => Some(a == b),
        // People often leave the quotes off digits.
        (Number(a), Text(b)) if in_object && b.parse::<f64>().is_ok() => same_number(a, b),
        (Number(a), Text(b)) if a == b => None,
        (Name(a), Name(b)) => Some(last(a) == last(b)),
        (Text(a), Name(b)) => (folded(a) == last(b)).then_some(true),
        (Name(a), Bool(b)) if is_among(a, "yes no true false") => Some(is_among(a, "yes true") == *b),
        (Name(_), _) => None,
        (List(a), List(b)) if a.len() == b.len() => all(a.iter().zip(b).map(|(a, b)| same(a, b, false))),
        (List(a) | Set(a), Set(b)) | (Set(a), List(b)) if a.len() == b.len() => {
            let is_pair = |a, b| same(a, b, false) == Some(true);
            let has_all = a.iter().all(|a| b.iter().any(|b| is_pair(a, b)))
                && b.iter().all(|b| a.iter().any(|a| is_pair(a, b)));
            (has_all || a.iter().chain(b).all(Literal::is_plain)).then_some(has_all)
        }
        (List(_) | Set(_), List(_) | Set(_)) => Some(false),
        (Map(a), Map(b)) => {
            let key = |key: &Literal| if in_object { folded(&key.key()) } else { key.key() };
            let lacking = (!in_object).then_some(false);
            let found = a.iter().map(|(wanted, a)| {
                b.iter()
                    .find(|(known, _)| key(known) == key(wanted))
                    .map_or(lacking, |(_, b)| same(a, b, false))
            });
            all(found.chain([if a.len() == b.len() { Some(true) } else { lacking }]))
        }
        (List(a), Map(b)) if in_object && a.len() == b.len() => {
            all(a.iter().zip(b).map(|(a, (_, b))| same(a, b, false))).filter(|is_same| *is_same)
        }
        (Map(a), List(b)) if a.is_empty() && b.is_empty() => Some(true),
        _ => (!in_object).then_some(false),
    }
}

fn all(parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let parts: Vec<_> = parts.collect();
    if parts.contains(&Some(false)) { Some(false) } else { parts.iter().all(Option::is_some).then_some(true) }
}

/// Whole numbers must be equal. A fraction may be a long one that was rounded to the digits given.
fn same_number(expected: &str, actual: &str) -> Option<bool> {
    let is_whole = |digits: &str| !digits.contains(['.', 'e', 'E']);
    let (wanted, value): (f64, f64) = (expected.parse().ok()?, actual.parse().ok()?);
    let gap = (wanted - value).abs();
    if is_whole(expected) && is_whole(actual) {
        return Some(expected == actual || wanted == 0.0 && value == 0.0);
    } else if gap <= 1e-12 * wanted.abs() || wanted == 0.0 && gap < 1e-12 {
        return Some(true);
    }
    let decimals = |digits: &str| digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let given = decimals(expected);
    let is_rounded = wanted.fract() != 0.0 && format!("{value:.given$}") == expected;
    // 2.46 for 2.5 may as well be code that forgot to round.
    if is_rounded { (decimals(actual) >= given + 3).then_some(true) } else { Some(false) }
}
