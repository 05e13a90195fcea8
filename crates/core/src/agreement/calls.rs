//! The calls that a test makes with plain values, and what it expects of them.

use super::boundaries::Shape;
use crate::examples::literal::{Call, Literal};
use crate::syntax::Function;
use crate::text::is_word;

/// A value, with its text as it is written.
pub(super) type Argument = (String, Literal);

pub(super) struct TestCall {
    pub arguments: Vec<Argument>,
    /// The value that its result is compared with, where reading shows one.
    pub expected: Option<String>,
}

/// The calls of `function` in `source`, whose values are written out, held in variables, or taken from a table's rows.
pub(super) fn calls_in(source: &str, function: &Function) -> Vec<TestCall> {
    let (mut calls, mut needs_table) = (Vec::new(), false);
    for at in occurrences(source, &function.name) {
        let Some((call, rest)) = Call::leading_with_names(&source[at..]) else { continue };
        let arguments = call.arguments.into_iter().map(|argument| {
            let (text, value) = plain(&source[..at], (argument.text.into(), argument.value))?;
            Some((argument.name.map_or(text.clone(), |name| format!("{name}={text}")), value))
        });
        match arguments.collect() {
            Some(arguments) => calls.push(TestCall { arguments, expected: expected(source, at, rest) }),
            None => needs_table = true,
        }
    }
    calls.extend(if needs_table { rows(source, function) } else { Vec::new() });
    calls
}

/// The value itself, or that of the variable which it names.
fn plain(before: &str, written: Argument) -> Option<Argument> {
    let found = if let Literal::Name(name) = &written.1 { assigned(before, name)? } else { written };
    Some(found).filter(|(_, value)| value.is_plain())
}

/// What the call that starts `at`, and that `rest` follows, is compared with: directly, or through a variable.
fn expected(source: &str, at: usize, rest: &str) -> Option<String> {
    let compared = |rest: &str| {
        let signs = ["==", "is ", ",", ").toBe(", ").toEqual(", ").toStrictEqual("];
        let start = signs.iter().find_map(|sign| rest.trim_start().strip_prefix(sign))?.trim_start();
        let (value, after) = Literal::leading(start)?;
        plain(&source[..source.len() - start.len()], (start[..start.len() - after.len()].into(), value))
    };
    let through_variable = || {
        let name =
            source[..at].strip_suffix(" = ")?.rsplit(|c| !is_word(c)).next().filter(|it| !it.is_empty())?;
        compared(&rest[occurrences(rest, name).next()? + name.len()..])
    };
    compared(rest).or_else(through_variable).map(|(text, _)| text)
}

/// Where `name` stands as a whole word.
fn occurrences<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_whole =
        move |at: &usize| !text[..*at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word);
    text.match_indices(name).map(|(at, _)| at).filter(is_whole)
}

/// The plain value that `before` last gave the variable.
fn assigned(before: &str, name: &str) -> Option<Argument> {
    let value = |at: usize| {
        let (declared, rest) = before[at + name.len()..].split_once('=')?;
        let is_assignment =
            declared.trim().is_empty() || declared.starts_with(':') && !declared.contains('\n');
        (is_assignment && !rest.starts_with('=')).then(|| rest.trim_start())
    };
    let start = occurrences(before, name).filter_map(value).last()?;
    let (value, rest) = Literal::leading(start)?;
    let is_whole = rest.trim_start_matches(' ').starts_with([';', '\n', '\r', '#']);
    is_whole.then(|| (start[..start.len() - rest.len()].to_owned(), value))
}

/// The rows of the first table whose rows start with values of the parameters' types. A next one is what is expected.
fn rows(source: &str, function: &Function) -> Vec<TestCall> {
    let count = function.parameters.len();
    let call = |mut arguments: Vec<Argument>| {
        let expected = arguments.get(count).map(|(text, _)| text.clone());
        arguments.truncate(count);
        let shapes = function.parameters.iter().map(|it| Shape::of(it.type_text.as_deref(), None));
        let fits =
            arguments.len() == count && shapes.zip(&arguments).all(|(shape, (_, cell))| shape.fits(cell));
        fits.then_some(TestCall { arguments, expected })
    };
    let row = |whole: Argument| items(&whole.0).and_then(call).or_else(|| call(vec![whole]));
    let tables = source.match_indices('[').filter_map(|(at, _)| items(&source[at..]));
    let mut tables = tables.filter(|rows| rows.len() > 1 && rows.iter().all(|(_, row)| row.is_plain()));
    tables.find_map(|rows| rows.into_iter().map(row).collect()).unwrap_or_default()
}

/// Those of the list or tuple that `text` starts with.
fn items(text: &str) -> Option<Vec<Argument>> {
    let items = Literal::leading_items(text)?;
    Some(items.into_iter().map(|item| (item.text.to_owned(), item.value)).collect())
}
