//! Reads a spec's text into a tree that remembers where everything was written.

mod json;
mod node;
mod yaml;

use serde_json::Value;

pub(crate) use node::{Content, Entry, Node, Place};
pub(crate) use yaml::parse as parse_yaml;

use super::CHECK;
use crate::text::without_bom;
use crate::{Code, Finding, Result, limits};

/// A spec as it was written: well-formed JSON or YAML, and nothing more is known.
#[derive(Debug, Clone)]
pub struct RawSpec {
    name: Option<String>,
    pub(super) root: Node,
}

/// Text that is not well-formed.
#[derive(Debug)]
pub(crate) struct Malformed {
    pub place: Place,
    pub message: String,
}

/// Parses JSON or YAML, whichever the text is. `name` is for messages, and may be empty.
pub fn load(name: &str, text: &str) -> Result<RawSpec> {
    limits::SPEC_BYTES.check(text.len() as u64)?;
    let text = without_bom(text).replace("\r\n", "\n").replace('\r', "\n");
    let text = unfenced(&text).unwrap_or(text);
    // YAML would read some broken JSON, such as a `//` comment, as something that was never meant.
    let is_json = (text.trim_start().strip_prefix('{'))
        .is_some_and(|rest| rest.trim_start().starts_with(['"', '/', '}']));
    let named_yaml = [".yaml", ".yml"].iter().any(|ending| name.to_lowercase().ends_with(ending));
    let (format, parsed) = match is_json.then(|| json::parse(&text)) {
        Some(Err(_)) if named_yaml => ("YAML", yaml::parse(&text)),
        Some(parsed) => ("JSON", parsed),
        None => ("YAML", yaml::parse(&text)),
    };
    let name = Some(name.to_owned()).filter(|name| !name.is_empty());
    match parsed {
        Ok(root) => Ok(RawSpec { name, root }),
        Err(Malformed { place, message }) => {
            let message_for_file =
                format!("{} is not valid {format}.", name.as_deref().unwrap_or("The spec"));
            // YAML reads on to the next line before it notices.
            let mut near =
                text.lines().take(place.line as usize).skip((place.line as usize).saturating_sub(2));
            let message = match near.any(|line| line.contains('\u{a0}')) {
                true => format!(
                    "{message} This line or the one before has a no-break space, which is not a space in {format}."
                ),
                false => message,
            };
            let finding =
                Finding { path: name, ..Finding::error(CHECK, message).at(place.line, place.column) };
            let hint = "Correct the text at that place and try again.";
            Err(Code::InvalidSpec.error(message_for_file, hint).with_findings(vec![finding]))
        }
    }
}

/// The inside of a text that is one Markdown code block, as copied from a chat, on the same lines.
fn unfenced(text: &str) -> Option<String> {
    let (_language, inside) = text.trim_start().strip_prefix("```")?.split_once('\n')?;
    let above = text[..text.len() - inside.len()].matches('\n').count();
    Some("\n".repeat(above) + inside.trim_end().strip_suffix("```")?)
}

impl RawSpec {
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn value(&self) -> Value {
        self.root.to_value()
    }

    /// Adds the file, and the line and column of the finding's field or of the nearest thing around it.
    pub(super) fn locate(&self, finding: Finding) -> Finding {
        let place = self.root.place_of(finding.field.as_deref().unwrap_or_default());
        Finding {
            path: self.name.clone(),
            line: finding.line.or(place.map(|place| place.line)),
            column: finding.column.or(place.map(|place| place.column)),
            ..finding
        }
    }
}

impl From<Value> for RawSpec {
    fn from(value: Value) -> Self {
        Self { name: None, root: value.into() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fault(name: &str, text: &str) -> String {
        load(name, text).unwrap_err().findings[0].to_string()
    }

    #[test]
    fn every_saved_form_gives_the_same_value() {
        let expected = json!({ "a": ["é🙂", 1, true], "b": "x\ny\n" });
        for text in [
            r#"{"a": ["\u00e9\ud83d\ude42", 1, true], "b": "x\ny\n"}"#,
            "\u{feff}{\r\n\t\"b\": \"x\\ny\\n\",\r\n\t\"a\": [\"é🙂\", 1, true]\r\n}\r\n",
            "# note\r\n---\r\na:\r\n- é🙂\r\n- 1\r\n- True\r\nb: |\r\n  x\r\n  y\r\n...\r\n",
            "a: [é🙂, 1, true]\rb: \"x\\ny\\n\"\r---\r",
            "```yaml\na: [é🙂, 1, true]\nb: |\n  x\n  y\n```\n",
            "{a: [é🙂, 1, true,], b: \"x\\ny\\n\"}",
        ] {
            assert_eq!(load("", text).unwrap().value(), expected, "{text:?}");
        }
    }

    #[test]
    fn aliases_and_merges_are_expanded() {
        let raw = load("", "a: &base {x: 1, y: 2}\nb:\n  y: 3\n  <<: *base\nc: !!str 4").unwrap();
        assert_eq!(raw.value(), json!({ "a": { "x": 1, "y": 2 }, "b": { "x": 1, "y": 3 }, "c": "4" }));
    }

    #[test]
    fn columns_count_characters() {
        for (text, line, column) in
            [("{\"é🙂\": 1,\n \"é\": [1, {\"k\": 2}]}", 2, 17), ("é:\n- 1\n- k: 2", 3, 6)]
        {
            let place = load("", text).unwrap().root.place_of("é[1].k");
            assert_eq!(place, Some(Place { line, column }), "{text}");
        }
        assert!(fault("s.json", "{\"é🙂\": 1 2}").starts_with("s.json:1:10: "));
    }

    #[test]
    fn malformed_text_is_refused_at_its_place() {
        for (text, expected) in [
            ("{\"a\": 1,\n \"a\": 2}", "line 2, column 2: \"a\" is given twice; it is also on line 1."),
            ("a: 1\na: 2", "line 2, column 1: \"a\" is given twice; it is also on line 1."),
            ("{\"a\": 1,\n}", "line 2, column 1: Trailing comma."),
            ("{\n// note\n\"a\": 1}", "line 2, column 1: JSON has no comments"),
            ("a: 1\n---\nb: 2", "line 3, column 1: A spec is one document"),
            ("a: !!python/object:os.system x", "is not supported"),
            ("a: [1\nb: 2", "line "),
            ("a:\u{a0}1\nb: 2", "has a no-break space"),
            ("\n```json\n{\"a\": 1,\n}\n```", "line 4, column 1: Trailing comma."),
            ("a: &x [*x]", "refers to something that contains it"),
        ] {
            assert!(fault("", text).contains(expected), "{text:?}: {}", fault("", text));
        }
    }

    #[test]
    fn size_and_depth_are_bounded_even_through_aliases() {
        let mut doubling = String::from("a0: &a0 [x, x]\n");
        (1..40).for_each(|n| doubling += &format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
        assert!(fault("", &doubling).contains("5 MB"));
        let mut deepening = String::from("a0: &a0 [x]\n");
        (1..500).for_each(|n| deepening += &format!("a{n}: &a{n} [*a{}]\n", n - 1));
        assert!(fault("", &deepening).contains("nested"));
        assert!(load("", &"[".repeat(100_000)).is_err());
        assert!(load("", &"{\"a\":".repeat(100_000)).is_err());
        assert_eq!(load("", &" ".repeat(5_000_001)).unwrap_err().code, Code::OverLimit);
    }
}
