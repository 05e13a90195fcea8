//! The tree that JSON and YAML are both read into.

use std::collections::HashMap;

use serde_json::Value;

use super::Malformed;
use crate::text::folded;

/// Counted from 1; the column in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// Absent when the spec arrived as a value, not as text.
    pub place: Option<Place>,
    pub content: Content,
}

#[derive(Debug, Clone)]
pub(crate) enum Content {
    Null,
    /// Written without quotes. Its field decides its type, so `version: 1.10` and `is: no` stay as typed.
    Bare(String),
    Quoted(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub key: String,
    pub key_place: Option<Place>,
    pub value: Node,
}

impl Node {
    /// A mapping, unless a key is repeated: keeping either value would lose the other unseen.
    pub(super) fn map(place: Place, entries: Vec<Entry>) -> Result<Self, Malformed> {
        let mut seen = HashMap::with_capacity(entries.len());
        for entry in &entries {
            let here = entry.key_place.unwrap_or(place);
            if let Some(Place { line, .. }) = seen.insert(&entry.key, here) {
                let message = format!("{:?} is given twice; it is also on line {line}.", entry.key);
                return Err(Malformed { place: here, message });
            }
        }
        Ok(Self { place: Some(place), content: Content::Map(entries) })
    }

    pub fn scalar(&self) -> Option<&str> {
        match &self.content {
            Content::Bare(text) | Content::Quoted(text) => Some(text),
            _ => None,
        }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// Where a field such as `tasks[2].when` is, or the nearest thing around it that was written.
    pub fn place_of(&self, field: &str) -> Option<Place> {
        let mut node = self;
        for step in field.split(['.', '[']) {
            let next = match step.strip_suffix(']').and_then(|index| index.parse::<usize>().ok()) {
                Some(index) => {
                    node.items().get(index).or(node.entries().get(index).map(|entry| &entry.value))
                }
                None => node.get(step).or_else(|| {
                    Some(&node.entries().iter().find(|entry| folded(&entry.key) == folded(step))?.value)
                }),
            };
            let Some(next) = next else { break };
            node = next;
        }
        node.place
    }

    /// The plain value, with keys sorted so that the order in which they were saved has no effect.
    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Quoted(text) => text.as_str().into(),
            Content::Bare(text) => match text.as_str() {
                "true" | "True" | "TRUE" => true.into(),
                "false" | "False" | "FALSE" => false.into(),
                // Only a number that prints as it was typed: `1.10` and `1e3` are more likely labels.
                _ => match text.parse::<serde_json::Number>() {
                    Ok(number) if number.to_string() == *text => number.into(),
                    _ => text.as_str().into(),
                },
            },
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(entries) => {
                let mut map: serde_json::Map<_, _> =
                    entries.iter().map(|entry| (entry.key.clone(), entry.value.to_value())).collect();
                map.sort_keys();
                map.into()
            }
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        let entry = |(key, value): (String, Value)| Entry { key, key_place: None, value: value.into() };
        let content = match value {
            Value::Null => Content::Null,
            Value::Bool(_) | Value::Number(_) => Content::Bare(value.to_string()),
            Value::String(text) => Content::Quoted(text),
            Value::Array(items) => Content::List(items.into_iter().map(Self::from).collect()),
            Value::Object(map) => Content::Map(map.into_iter().map(entry).collect()),
        };
        Self { place: None, content }
    }
}
