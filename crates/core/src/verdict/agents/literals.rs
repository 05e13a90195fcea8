//! Finds the spec's texts and numbers that were edited out of the code. A mutant never changes a text.

use itertools::Itertools as _;
use serde_json::Value;

use super::statements::statements;
use crate::spec::Spec;
use crate::spec::load::parse_yaml;
use crate::{Files, ProjectPath};

/// A shorter text may be a part of another by chance.
const TELLING_LENGTH: usize = 16;

/// The files of `rendered` that had a value from the spec which `project` lacks, each with one such value.
pub(super) fn lost(spec: &Spec, rendered: &Files, project: &Files) -> Vec<(ProjectPath, String)> {
    let differing = |one: &Files, other: &Files| {
        let edited = one.texts().filter(|(path, _)| one.get(*path) != other.get(*path));
        let all =
            edited.flat_map(|(path, text)| literals(path, text).into_iter().map(|it| (path.clone(), it)));
        all.collect_vec()
    };
    // Code may have moved to another file.
    let mut present = differing(project, rendered).into_iter().map(|(_, literal)| literal).counts();
    let values = leaves(&spec.to_value());
    let is_from_spec = |literal: &str| {
        let is_part = |part: &str, whole: &str| part.len() >= TELLING_LENGTH && whole.contains(part);
        values.iter().any(|value| value == literal || is_part(value, literal) || is_part(literal, value))
    };
    let is_lost = |(_, literal): &(ProjectPath, String)| match present.get_mut(literal) {
        Some(left @ 1..) => {
            *left -= 1;
            false
        }
        _ => !literal.is_empty() && is_from_spec(literal),
    };
    differing(rendered, project).into_iter().filter(is_lost).unique_by(|(path, _)| path.clone()).collect()
}

fn literals(path: &ProjectPath, text: &str) -> Vec<String> {
    let text = crate::text::without_bom(text);
    match path.extension() {
        Some("py") => {
            // A stub's description and message are there to be replaced.
            let code = statements(text).into_iter().flatten();
            let code = code.filter(|it| it.function().is_none_or(|function| !function.is_stub));
            let words = code.flat_map(|statement| statement.words);
            let is_literal = |word: &String| word.starts_with(|c: char| c == '"' || c.is_ascii_digit());
            words.filter(is_literal).map(|word| plain(&word)).collect()
        }
        Some("yaml" | "yml") if !path.as_str().starts_with('.') => {
            parse_yaml(text).map(|node| leaves(&node.to_value())).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn leaves(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![plain(text)],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}

/// A text as it reads, however it was quoted and wrapped.
fn plain(text: &str) -> String {
    text.replace('\'', "\"").replace('\\', "").trim_matches('"').split_whitespace().join(" ")
}
