//! The filters that keep a user's text as text in each language that a project holds.

use std::fmt::Write as _;

use itertools::Itertools as _;
use minijinja::value::ValueKind;
use minijinja::{Environment, Error, ErrorKind, Value};

use crate::spec::placeholders;

/// The width to which Ruff formats.
pub const LINE: usize = 88;

pub fn add_filters(jinja: &mut Environment) {
    jinja.add_filter("py", |value: &Value, indent: Option<usize>, before: Option<usize>| {
        python(value, indent.map(|indent| (indent, indent + before.unwrap_or(0))))
    });
    jinja.add_filter("docstring", docstring);
    jinja.add_filter("yaml", yaml);
    jinja.add_filter("toml", |text: &str| double_quoted(text));
    jinja.add_filter("markdown", markdown);
    jinja.add_filter("mermaid", mermaid);
    jinja.add_filter("line", line);
    jinja.add_filter("braced", braced);
}

/// Characters that end a line, or that an editor shows as nothing or lets reorder their neighbours.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}')
}

/// With the escapes that Python, YAML, TOML and JSON have in common.
fn escaped(text: &str, quote: char) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            c if c == quote => out.extend(['\\', c]),
            c if is_hidden(c) => drop(write!(out, "\\u{:04x}", c as u32)),
            c => out.push(c),
        }
    }
    out
}

fn double_quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text, '"'))
}

fn python_string(text: &str) -> String {
    let quote = if text.matches('"').count() > text.matches('\'').count() { '\'' } else { '"' };
    format!("{quote}{}{quote}", escaped(text, quote))
}

/// A Python literal. Given its line's indent and the column at which it starts, a long one is wrapped.
fn python(value: &Value, place: Option<(usize, usize)>) -> Result<String, Error> {
    let fits = |flat: &str| place.is_none_or(|(_, column)| column + flat.chars().count() < LINE);
    let indent = place.map_or(0, |(indent, _)| indent);
    let block = |open: char, lines: Vec<String>, close: char| {
        let lines: String = lines.iter().map(|line| format!("{:1$}{line}\n", "", indent + 4)).collect();
        format!("{open}\n{lines}{:indent$}{close}", "")
    };
    // Each item comes with what stands before it, which in a mapping is its key.
    let collection = |(open, close): (char, char), items: Vec<(String, Value)>| {
        let written = |place: fn(usize, usize) -> Option<(usize, usize)>| {
            let item = |(key, item): &(String, Value)| {
                let is_text = item.kind() == ValueKind::String && key.is_empty();
                let place = place(indent + 4, indent + 4 + key.chars().count()).filter(|_| !is_text);
                Ok(format!("{key}{}", python(item, place)?))
            };
            items.iter().map(item).collect::<Result<Vec<_>, Error>>()
        };
        let flat = format!("{open}{}{close}", written(|_, _| None)?.join(", "));
        if fits(&flat) || items.is_empty() {
            return Ok::<_, Error>(flat);
        }
        let lines = written(|indent, column| Some((indent, column)))?;
        Ok(block(open, lines.into_iter().map(|line| line + ",").collect(), close))
    };
    Ok(match value.kind() {
        ValueKind::None => "None".into(),
        ValueKind::Bool => if value.is_true() { "True" } else { "False" }.into(),
        ValueKind::Number => value.to_string(),
        ValueKind::String => {
            let text = value.as_str().unwrap_or_default();
            let flat = python_string(text);
            let pieces =
                if fits(&flat) { Vec::new() } else { wrapped(text, LINE.saturating_sub(indent + 8)) };
            if pieces.is_empty() {
                flat
            } else {
                block('(', pieces.into_iter().map(python_string).collect(), ')')
            }
        }
        ValueKind::Seq | ValueKind::Iterable => {
            collection(('[', ']'), value.try_iter()?.map(|item| (String::new(), item)).collect())?
        }
        ValueKind::Map => {
            let entry = |key: Value| Ok((python(&key, None)? + ": ", value.get_item(&key)?));
            collection(('{', '}'), value.try_iter()?.map(entry).collect::<Result<_, Error>>()?)?
        }
        kind => return Err(Error::new(ErrorKind::InvalidOperation, format!("py cannot write {kind}"))),
    })
}

/// Pieces that join to `text`: its lines, each cut after a space where it is longer than `width`.
fn wrapped(text: &str, width: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    for line in text.split_inclusive('\n') {
        let (mut start, mut end, mut length) = (0, 0, 0);
        for word in line.split_inclusive(' ') {
            let word_length = word.chars().count();
            if length > 0 && length + word_length > width {
                pieces.push(&line[start..end]);
                (start, length) = (end, 0);
            }
            end += word.len();
            length += word_length;
        }
        pieces.push(&line[start..]);
    }
    pieces
}

/// On one line, with single spaces.
fn line(text: &str) -> String {
    crate::text::one_line(&text.replace(char::is_control, " "))
}

/// The inside of a Python docstring, wrapped if it is given an indent.
fn docstring(text: &str, indent: Option<usize>) -> String {
    let text = escaped(&line(text), '"');
    let Some(indent) = indent else { return text };
    let lines = wrapped(&text, LINE.saturating_sub(indent + 3));
    lines.into_iter().map(str::trim_end).join(&format!("\n{:indent$}", ""))
}

/// A scalar that YAML 1.1 and 1.2 both read as this text. Given its key's indent, lines become a block.
fn yaml(text: &str, indent: Option<usize>) -> String {
    let is_word = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "inf", "nan", "infinity"];
    let plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " _-.,;()'/!?".contains(c))
        && !is_word.iter().any(|word| word.eq_ignore_ascii_case(text));
    let block = text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && text.split('\n').all(|line| !line.ends_with(char::is_whitespace) && !line.contains(is_hidden))
        && !text.ends_with('\n');
    match indent {
        _ if plain => text.into(),
        Some(indent) if block => text.split('\n').fold("|-".into(), |out, line| {
            let indent = if line.is_empty() { 0 } else { indent + 2 };
            out + &format!("\n{:indent$}{line}", "")
        }),
        _ => double_quoted(text),
    }
}

/// One line of Markdown that shows `text`, in a paragraph, a list or a table.
fn markdown(text: &str) -> String {
    let text = line(text);
    let after_number = text.find(|c: char| !c.is_ascii_digit());
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let starts_block =
            (at == 0 && "#+-=".contains(c)) || (Some(at) == after_number && at > 0 && ".)".contains(c));
        let inside_word = c == '_'
            && text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric);
        if starts_block || ("\\`*_[]<>|&~$".contains(c) && !inside_word) {
            out.push('\\');
        }
        out.push(c);
    }
    out
}

/// The inside of a quoted Mermaid label, cut to a length that a node can show.
pub fn mermaid(text: &str) -> String {
    const LONGEST: usize = 60;
    let text = line(text.get(..text.ceil_char_boundary(LONGEST * 8)).unwrap_or(text));
    let mut out = String::new();
    for c in text.chars().take(LONGEST) {
        if c.is_ascii_alphanumeric() || " _-.,/".contains(c) || !(c.is_ascii() || is_hidden(c)) {
            out.push(c);
        } else {
            let _ = write!(out, "#{};", c as u32);
        }
    }
    if text.chars().nth(LONGEST).is_some() { out + "…" } else { out }
}

/// Every name that stands between braces in the texts, for frameworks that would read it as a placeholder.
fn braced(texts: Vec<String>) -> Vec<String> {
    let is_name = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
    };
    let names = texts.iter().flat_map(|text| placeholders::names(text)).filter(is_name);
    names.sorted().dedup().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use ruff_python_ast::Expr;

    use super::*;

    fn texts() -> impl Strategy<Value = String> {
        let fragments = [
            "\"", "'", "\\", "\n", "\r\n", " ", "\t", ": ", " #", "{x}", "no", "word ", "\u{85}", "\u{2028}",
            "🙂", "- ", "---",
        ];
        let piece = prop_oneof![4 => prop::sample::select(fragments.to_vec()).prop_map(String::from), 1 => "\\PC{0,40}"];
        prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_language_reads_back_the_same_text(text in texts()) {
            let source = python(&Value::from(&*text), Some((0, 40))).unwrap();
            let Expr::StringLiteral(literal) = ruff_python_parser::parse_expression(&source).unwrap().into_expr() else {
                panic!("{source}");
            };
            prop_assert_eq!(literal.value.to_str(), &text);

            let read: serde_json::Value = serde_saphyr::from_str(&format!("a:\n  b: {}\n", yaml(&text, Some(2)))).unwrap();
            prop_assert_eq!(&read["a"]["b"], &text);

            let read: toml::Table = format!("a = {}", double_quoted(&text)).parse().unwrap();
            prop_assert_eq!(read["a"].as_str(), Some(&*text));

            let module = format!("\"\"\"{}\"\"\"", docstring(&text, Some(4)));
            prop_assert!(ruff_python_parser::parse_expression(&module).unwrap().expr().is_string_literal_expr());
        }
    }

    #[test]
    fn markup_is_shown_and_not_obeyed() {
        assert_eq!(
            markdown("# a | <b>\n```[c](d) snake_case _e_"),
            r"\# a \| \<b\> \`\`\`\[c\](d) snake_case \_e\_"
        );
        assert_eq!(markdown("1. first"), r"1\. first");
        assert_eq!(mermaid("a\"]\n--> `b` é"), "a#34;#93; --#62; #96;b#96; é");
    }

    #[test]
    fn names_between_braces_are_found() {
        assert_eq!(braced(vec!["{b} {{a-1}} { c } {\"d\": 1} {b} {".into()]), ["a-1", "b"]);
    }
}
