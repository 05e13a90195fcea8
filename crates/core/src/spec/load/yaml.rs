//! YAML with places, built from the parser's events.

use std::collections::{HashMap, HashSet};

use itertools::Itertools as _;
use serde_saphyr::granit_parser::{Event, Marker, Parser, ScalarStyle, ScanError, StrInput};

use super::{Content, Entry, Malformed, Node, Place};
use crate::limits;

const MAX_DEPTH: usize = 64;

pub(crate) fn parse(text: &str) -> Result<Node, Malformed> {
    let mut builder = Builder { events: Parser::new_from_str(text), anchors: HashMap::new(), expanded: 0 };
    let mut documents = Vec::new();
    while let Some((event, place)) = builder.next()? {
        if event.is_node() {
            let document = builder.node(event, place, 0)?;
            if !matches!(document.content, Content::Null) {
                documents.push(document);
            }
        }
        if documents.len() > 1 {
            return fault(place, "A spec is one document, and a second one starts here.");
        }
    }
    Ok(documents.pop().unwrap_or(Node { place: Some(Place { line: 1, column: 1 }), content: Content::Null }))
}

impl From<&Marker> for Place {
    fn from(marker: &Marker) -> Self {
        Self { line: marker.line() as u32, column: marker.col() as u32 + 1 }
    }
}

impl From<ScanError> for Malformed {
    fn from(cause: ScanError) -> Self {
        Self { place: cause.marker().into(), message: crate::spec::names::sentence(&cause.info()) }
    }
}

fn fault<T>(place: Place, message: impl Into<String>) -> Result<T, Malformed> {
    Err(Malformed { place, message: message.into() })
}

struct Builder<'a> {
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    /// About how many bytes the aliases so far stand for.
    expanded: u64,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<Option<(Event<'a>, Place)>, Malformed> {
        for parsed in &mut self.events {
            let (event, span) = parsed?;
            if event.is_node() || matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                return Ok(Some((event, (&span.start).into())));
            }
        }
        Ok(None)
    }

    /// The nodes up to the end of the open list or mapping.
    fn children(&mut self, depth: usize) -> Result<Vec<Node>, Malformed> {
        let mut children = Vec::new();
        while let Some((event, place)) = self.next()?.filter(|(event, _)| event.is_node()) {
            children.push(self.node(event, place, depth + 1)?);
        }
        Ok(children)
    }

    fn node(&mut self, event: Event<'a>, place: Place, depth: usize) -> Result<Node, Malformed> {
        check_depth(place, depth)?;
        let is_text = match event.tag().map(|tag| (tag.core_suffix(), tag)) {
            Some((Some("str"), _)) => true,
            Some((Some("int" | "float" | "bool" | "null" | "seq" | "map"), _)) | None => false,
            Some((_, tag)) => return fault(place, format!("The tag {} is not supported.", tag.original())),
        };
        let anchor = event.anchor_id();
        let at = |content| Node { place: Some(place), content };
        let node = match event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if !is_text => match &*value {
                "" | "~" | "null" | "Null" | "NULL" => at(Content::Null),
                _ => at(Content::Bare(value.into_owned())),
            },
            Event::Scalar { value, .. } => at(Content::Quoted(value.into_owned())),
            Event::SequenceStart { .. } => at(Content::List(self.children(depth)?)),
            Event::MappingStart { .. } => mapping(place, self.children(depth)?)?,
            alias => {
                let Some(node) = alias.alias_id().and_then(|id| self.anchors.get(&id)) else {
                    return fault(place, "This alias refers to something that contains it.");
                };
                self.expanded += expanded_size(node, place, depth)?;
                if let Err(over) = limits::SPEC_BYTES.check(self.expanded) {
                    return fault(place, format!("{} Its aliases count at their full size.", over.message));
                }
                node.clone()
            }
        };
        if let Some(id) = anchor {
            self.anchors.insert(id, node.clone());
        }
        Ok(node)
    }
}

fn check_depth(place: Place, depth: usize) -> Result<(), Malformed> {
    if depth > MAX_DEPTH {
        fault(place, format!("This is nested more than {MAX_DEPTH} deep."))
    } else {
        Ok(())
    }
}

fn expanded_size(node: &Node, alias: Place, depth: usize) -> Result<u64, Malformed> {
    check_depth(alias, depth)?;
    let keys: usize = node.entries().iter().map(|entry| entry.key.len()).sum();
    let mut children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    let own = (8 + keys + node.scalar().map_or(0, str::len)) as u64;
    children.try_fold(own, |sum, child| Ok(sum + expanded_size(child, alias, depth + 1)?))
}

/// Pairs keys with values, and lays the mapping's own entries over those that `<<` merges in.
fn mapping(place: Place, children: Vec<Node>) -> Result<Node, Malformed> {
    let (mut entries, mut merged) = (Vec::new(), Vec::new());
    for (key, value) in children.into_iter().tuples() {
        match key.content {
            Content::Bare(text) if text == "<<" => {
                let sources = std::iter::once(&value).chain(value.items());
                merged.extend(sources.flat_map(Node::entries).cloned());
            }
            Content::Bare(text) | Content::Quoted(text) => {
                entries.push(Entry { key: text, key_place: key.place, value });
            }
            _ => {
                let message = "A key must be text. Put quotes around a value that starts with a brace.";
                return fault(key.place.unwrap_or(place), message);
            }
        }
    }
    if !merged.is_empty() {
        let mut present: HashSet<String> = entries.iter().map(|entry| entry.key.clone()).collect();
        entries.extend(merged.into_iter().filter(|entry| present.insert(entry.key.clone())));
    }
    Node::map(place, entries)
}
