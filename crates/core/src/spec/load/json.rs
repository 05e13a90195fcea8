//! JSON with places. `serde_json` judges the text; a second pass over it notes where things are.

use serde_json::Value;

use super::{Content, Entry, Malformed, Node, Place};

pub(super) fn parse(text: &str) -> Result<Node, Malformed> {
    serde_json::from_str::<Value>(text).map_err(|cause| malformed(text, &cause))?;
    Cursor { rest: text, place: Place { line: 1, column: 1 } }.node()
}

fn malformed(text: &str, cause: &serde_json::Error) -> Malformed {
    let line = text.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
    let (before, after) = line.split_at(line.floor_char_boundary(cause.column().saturating_sub(1)));
    let described = cause.to_string();
    let message = match described.rsplit_once(" at line ").map_or(&*described, |(what, _)| what) {
        _ if after.starts_with(['/', '#']) => "JSON has no comments; remove this one, or write YAML.".into(),
        "invalid escape" => "A backslash must be doubled in JSON.".into(),
        what => crate::spec::names::sentence(what),
    };
    Malformed {
        place: Place { line: cause.line() as u32, column: before.chars().count() as u32 + 1 },
        message,
    }
}

/// Walks text that is known to be JSON, nested no deeper than `serde_json` allows.
struct Cursor<'a> {
    rest: &'a str,
    place: Place,
}

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        for character in taken.chars() {
            self.place = match character {
                '\n' => Place { line: self.place.line + 1, column: 1 },
                _ => Place { column: self.place.column + 1, ..self.place },
            };
        }
        self.rest = rest;
        taken
    }

    /// Moves to the next value, key or closing bracket, and gives its first byte.
    fn peek(&mut self) -> u8 {
        self.take(self.rest.len() - self.rest.trim_start_matches([' ', '\t', '\n', ',', ':']).len());
        self.rest.as_bytes()[0]
    }

    fn string(&mut self) -> String {
        let mut end = 1;
        while self.rest.as_bytes()[end] != b'"' {
            end += if self.rest.as_bytes()[end] == b'\\' { 2 } else { 1 };
        }
        serde_json::from_str(self.take(end + 1)).expect("the whole text was parsed before")
    }

    fn node(&mut self) -> Result<Node, Malformed> {
        let (first, place) = (self.peek(), self.place);
        let content = match first {
            b'"' => Content::Quoted(self.string()),
            b'[' => {
                self.take(1);
                let mut items = Vec::new();
                while self.peek() != b']' {
                    items.push(self.node()?);
                }
                self.take(1);
                Content::List(items)
            }
            b'{' => {
                self.take(1);
                let mut entries = Vec::new();
                while self.peek() != b'}' {
                    entries.push(Entry {
                        key_place: Some(self.place),
                        key: self.string(),
                        value: self.node()?,
                    });
                }
                self.take(1);
                return Node::map(place, entries);
            }
            _ => match self.take(self.rest.find([' ', '\t', '\n', ',', ']', '}']).unwrap_or(self.rest.len()))
            {
                "null" => Content::Null,
                word => Content::Bare(word.into()),
            },
        };
        Ok(Node { place: Some(place), content })
    }
}
