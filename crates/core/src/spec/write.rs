//! Writes a spec as YAML that means the same to YAML 1.1 readers, such as PyYAML, and 1.2 readers.
//!
//! The bytes are part of every rendered project, so they must not change with a library's version.

use std::fmt::Write as _;

use serde_json::Value;

/// YAML allows a key on one line up to 1,024 characters.
const MAX_SIMPLE_KEY: usize = 1_000;

/// Drops the empty fields of the items of lists. The normaliser restores them.
pub(crate) fn without_unused(mut spec: Value) -> Value {
    for list in ["inputs", "agents", "tasks", "tools", "evals"] {
        for item in spec[list].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            item.retain(|key, value| match value {
                Value::Null | Value::Bool(false) => false,
                Value::String(text) => !text.is_empty() || key == "default",
                other => !is_empty(other),
            });
        }
    }
    spec
}

pub(super) fn yaml(value: &Value) -> String {
    let mut text = String::new();
    block(&mut text, value, 0);
    text
}

fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|map| map.is_empty())
}

/// Writes `value` where the cursor is, which is at column `indent`, and ends the line.
fn block(out: &mut String, value: &Value, indent: usize) {
    let margin = |out: &mut String, width| out.extend(std::iter::repeat_n(' ', width));
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                margin(out, if index == 0 { 0 } else { indent });
                out.push_str("- ");
                block(out, item, indent + 2);
            }
        }
        Value::Object(map) if !map.is_empty() => {
            for (index, (key, item)) in map.iter().enumerate() {
                margin(out, if index == 0 { 0 } else { indent });
                let key = scalar(key);
                let _ = match key.len() {
                    ..=MAX_SIMPLE_KEY => write!(out, "{key}:"),
                    _ => write!(out, "? {key}\n{:indent$}:", ""),
                };
                if (item.is_array() || item.is_object()) && !is_empty(item) {
                    out.push('\n');
                    margin(out, indent + 2);
                } else {
                    out.push(' ');
                }
                block(out, item, indent + 2);
            }
        }
        Value::String(text) if suits_literal(text) => {
            out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
            for line in text.lines() {
                margin(out, if line.is_empty() { 0 } else { indent });
                out.extend([line, "\n"]);
            }
        }
        Value::String(text) => out.extend([&scalar(text), "\n"]),
        other => out.extend([&other.to_string(), "\n"]),
    }
}

/// Whether every reader takes the character as itself.
fn is_printable(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Several lines, with no white space that an editor would trim or a reader take for indentation.
fn suits_literal(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| !line.ends_with(' ') && line.chars().all(is_printable))
}

fn scalar(text: &str) -> String {
    const WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = text.starts_with(|first: char| first.is_alphabetic() || first == '/')
        && !text.ends_with(|last: char| last.is_whitespace() || last == ':')
        && text.chars().all(is_printable)
        && !text.contains(": ")
        && !text.contains(" #")
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        return text.into();
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            _ if is_printable(character) => quoted.push(character),
            _ => quoted += &format!("\\u{:04x}", u32::from(character)),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2_000, ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_is_read_back(text in r#"(?s)([a-c \n\n:#"'\\{}\-|>~1.\t\r]|.|no|<<){0,12}"#) {
            let long = text.repeat(200) + "!!!";
            let mut value = json!({ "k": [text, { &text: [[text]] }, { long: { "k": text } }] });
            value.sort_all_objects();
            let written = super::yaml(&value);
            prop_assert_eq!(crate::spec::load("", &written).unwrap().value(), value, "{}", written);
        }
    }
}
