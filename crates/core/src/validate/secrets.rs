//! Keys and passwords that are written into a project. No message ever repeats one.

use ruff_python_ast::{Expr, ExprStringLiteral};
use ruff_text_size::Ranged;

use super::{Origin, Source};
use crate::Finding;
use crate::secrets::{Found, PRIVATE_KEY, is_assigned_secret, keys};

const CHECK: &str = "secrets";
const HINT: &str = "Read it from an environment variable, and replace it if it has been shared.";

/// `is_value`: the key stands alone as a value, so it is used and not merely quoted in a sentence.
fn finding(source: &Source, offset: usize, is_value: bool, kind: &str) -> Finding {
    let is_error = is_value && source.is_product && !source.is_excused(offset, offset);
    source.finding(is_error, CHECK, offset, format!("This looks like {kind}.")).hint(HINT)
}

/// Keys in a file of any kind but Python.
pub(super) fn in_text(source: &Source) -> Vec<Finding> {
    let name = source.path.file_name();
    // A key belongs in .env; what deserves a word is only that the file would be shared.
    let is_env = name == ".env" || name == ".env.local";
    let is_prose = matches!(source.path.extension(), Some("md" | "rst" | "txt" | "html"));
    let judge = |key: Found| {
        let (before, after) = (&source.text[..key.range.start], &source.text[key.range.end..]);
        let before = &before[source.line_at(key.range.start).1..];
        let starts_value =
            before.trim_end_matches("Bearer ").trim_end().ends_with(['"', '\'', '`', '=', ':']);
        let ends_value = after.is_empty() || after.starts_with(['"', '\'', '`', '\n', '\r']);
        let is_value =
            starts_value && ends_value && (source.origin != Origin::Rendered || is_only_key(before));
        let is_used = (is_value || key.kind == PRIVATE_KEY) && !is_env && !is_prose;
        let finding = finding(source, key.range.start, is_used, key.kind);
        if is_env {
            finding.hint("List this file in .gitignore, so that it stays on this machine.")
        } else {
            finding
        }
    };
    keys(source.text).into_iter().map(judge).collect()
}

/// Whether the start of a line is one name and its `=` or `:`, and not a text that goes on to quote one.
fn is_only_key(start: &str) -> bool {
    start.split_once(['=', ':']).is_some_and(|(name, rest)| {
        let opens_value = matches!(rest.trim_end_matches("Bearer ").trim(), "" | "\"" | "'" | "`");
        opens_value && name.split_whitespace().count() <= 2 && name.contains(char::is_alphabetic)
    })
}

/// Keys in a Python string.
pub(super) fn in_literal(source: &Source, literal: &ExprStringLiteral) -> Option<Finding> {
    let value = literal.value.to_str();
    let key = keys(value).into_iter().next()?;
    let is_value = value.trim().trim_start_matches("Bearer ") == &value[key.range]
        || value.trim_start().starts_with("-----");
    Some(finding(source, literal.start().into(), is_value, key.kind))
}

/// Keys in the rest of a Python file, such as comments and f-strings, unless it has such a finding already.
pub(super) fn in_comments(source: &Source, found: &[Finding]) -> Vec<Finding> {
    if found.iter().any(|finding| finding.check == CHECK) {
        return Vec::new();
    }
    keys(source.text).into_iter().map(|key| finding(source, key.range.start, false, key.kind)).collect()
}

/// A literal that is given to a name such as `password` or `api_key`.
pub(super) fn in_assignment(source: &Source, name: &str, value: &Expr) -> Option<Finding> {
    let text = value.as_string_literal_expr().filter(|_| source.is_product)?.value.to_str();
    let name = name.to_ascii_lowercase().replace('-', "_");
    let is_secret = is_assigned_secret(&name, text) && keys(text).is_empty();
    let kind = format!("a secret, given to {name}");
    is_secret.then(|| finding(source, value.start().into(), source.origin == Origin::Rendered, &kind))
}
