//! Reads typed values out of the written tree, reporting whatever is of the wrong shape.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::field_names::field_names;
use super::report::Report;
use crate::Finding;
use crate::spec::load::{Content, Entry, Node};
use crate::spec::{CHECK, names};

/// Other formats' names for fields of ours.
const SYNONYMS: [(&str, &str); 2] = [("agent", "agent_id"), ("dependencies", "depends_on")];

/// An unknown field this similar to an absent one is a slip of the hand, and building on would hide it.
const TYPO_SIMILARITY: f64 = 0.74;

const MAX_COUNT: u16 = 1_000;

/// One place in the spec, whether or not anything is written there.
#[derive(Clone)]
pub(super) struct Field<'a> {
    node: Option<&'a Node>,
    pub path: String,
    pub report: &'a Report<'a>,
    /// It lies inside something that was refused, so there is nothing more to say about it.
    muted: bool,
}

/// The known fields of one mapping.
pub(super) struct Fields<'a> {
    pub whole: Field<'a>,
    found: Vec<(&'static str, &'a Node)>,
    /// Fields that were refused as misspelt, and so need not be reported as missing too.
    misspelt: Vec<&'static str>,
    /// The key under which it was written, in a mapping that stands for a list.
    pub label: Option<&'a str>,
}

impl<'a> Fields<'a> {
    pub fn get(&self, name: &str) -> Field<'a> {
        let node = self.found.iter().find(|(found, _)| *found == name).map(|&(_, node)| node);
        let dot = if self.whole.path.is_empty() { "" } else { "." };
        let field = self.whole.child(node, format!("{}{dot}{name}", self.whole.path));
        Field { muted: field.muted || self.misspelt.contains(&name), ..field }
    }

    fn take(&mut self, entry: &'a Entry, known: &[&'static str]) {
        let synonym = SYNONYMS.iter().find(|(other, ours)| *other == entry.key && known.contains(ours));
        let is_absent = |name: &str| self.found.iter().all(|(found, _)| *found != name);
        let path = self.get(&entry.key).path;
        let finding = match names::spelled(&entry.key, known).or(synonym.map(|&(_, ours)| ours)) {
            Some(name) if is_absent(name) => {
                self.whole.report.repair(&path, format!("Read as {name}."));
                return self.found.push((name, &entry.value));
            }
            Some(name) => Finding::error(CHECK, format!("This is {name} a second time.")).hint("Keep one."),
            None => match names::nearest(&entry.key, known) {
                Some((name, TYPO_SIMILARITY..)) if is_absent(name) => {
                    self.misspelt.push(name);
                    Finding::error(CHECK, "There is no such field.").hint(format!("Did you mean {name}?"))
                }
                _ => Finding::warning(CHECK, "This field is unknown, and has no effect.")
                    .hint("Remove it, or keep notes of your own under metadata."),
            },
        };
        let (line, column) = entry.key_place.map(|place| (place.line, place.column)).unzip();
        self.whole.report.add(Finding { line, column, ..finding.field(path) });
    }
}

impl<'a> Field<'a> {
    pub fn root(node: &'a Node, report: &'a Report<'a>) -> Self {
        Self { node: None, path: String::new(), report, muted: false }.child(Some(node), String::new())
    }

    fn child(&self, node: Option<&'a Node>, path: String) -> Self {
        let node = node.filter(|node| !matches!(node.content, Content::Null));
        Self { node, path, report: self.report, muted: self.muted }
    }

    pub fn is_absent(&self) -> bool {
        self.node.is_none()
    }

    pub fn is_scalar(&self) -> bool {
        self.node.is_some_and(|node| node.scalar().is_some())
    }

    pub fn len(&self) -> usize {
        self.node.map_or(0, |node| node.items().len() + node.entries().len())
    }

    /// Whether nothing is written, or an empty mapping, which is how PowerShell and models write "none".
    pub fn is_empty(&self) -> bool {
        self.len() == 0 && !self.is_scalar()
    }

    pub fn refuse(&self, message: impl Into<String>, hint: impl Into<String>) {
        if !self.muted {
            self.report.refuse(&self.path, message, hint);
        }
    }

    pub fn repair(&self, message: impl Into<String>) {
        self.report.repair(&self.path, message);
    }

    /// Lists a repair if `now` is not what was `written`, and passes `now` on.
    pub fn changed<T: AsRef<str>>(&self, written: &str, now: T) -> T {
        if written != now.as_ref() {
            self.repair(format!("Changed {written:?} to {:?}.", now.as_ref()));
        }
        now
    }

    /// Lists a repair for a missing value, and passes its default on.
    pub fn defaulted<T: std::fmt::Debug>(&self, default: T) -> T {
        self.repair(format!("Not given; set to {default:?}."));
        default
    }

    /// Refuses a name that is not among `known`, with the nearest that is.
    pub fn unknown(&self, noun: &str, typed: &str, known: &[&str]) {
        let hint = if self.report.is_full() { String::new() } else { names::suggest(typed, known) };
        self.refuse(format!("There is no {noun} {typed:?}."), hint);
    }

    fn wrong_shape(&self, wanted: &str) {
        let (found, hint) = match self.node.map(|node| &node.content) {
            Some(Content::Map(_)) => {
                ("a mapping", "Text with a colon or a leading brace needs quotes in YAML.")
            }
            Some(Content::List(_)) => ("a list", "Text with a leading bracket needs quotes in YAML."),
            _ => ("a single value", ""),
        };
        let hint = if wanted == "text" { hint } else { "`tenon schema` describes every field." };
        self.refuse(format!("This must be {wanted}, but is {found}."), hint);
    }

    /// The text exactly as written.
    pub fn text(&self) -> Option<String> {
        let Some(text) = self.node?.scalar() else {
            self.wrong_shape("text");
            return None;
        };
        if text.contains('\0') {
            self.refuse("This text has a NUL character.", "Remove it.");
        }
        Some(text.into())
    }

    /// The text exactly as written, unless it is blank.
    pub fn prose(&self) -> Option<String> {
        self.text().filter(|text| !text.trim().is_empty())
    }

    /// Text that must be there. `hint` says what it is for.
    pub fn required(&self, hint: &str) -> Option<String> {
        let text = self.prose();
        if text.is_none() && (self.is_absent() || self.is_scalar()) {
            self.refuse("This is required.", hint);
        }
        text
    }

    /// One line, without the space around it.
    pub fn line(&self) -> Option<String> {
        let text = self.prose()?;
        if text.trim().contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
            self.refuse("This must be one line.", "Remove the line breaks and control characters.");
        }
        Some(self.changed(&text, text.trim()).into())
    }

    pub fn flag(&self) -> bool {
        match self.prose().map(|text| text.trim().to_lowercase()).as_deref() {
            Some("true" | "yes" | "on" | "1") => true,
            Some("false" | "no" | "off" | "0") | None => false,
            Some(other) => {
                self.refuse(format!("{other:?} is neither true nor false."), "Write true or false.");
                false
            }
        }
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Option<f64> {
        self.bounded("a number", range, |_| true)
    }

    pub fn whole_number(&self, range: RangeInclusive<u16>) -> Option<u16> {
        let range = f64::from(*range.start())..=f64::from(*range.end());
        self.bounded("a whole number", range, |number| number.fract() == 0.0).map(|number| number as u16)
    }

    /// How often something may be done.
    pub fn count(&self, default: u32) -> u32 {
        self.whole_number(1..=MAX_COUNT).map_or_else(|| self.defaulted(default), Into::into)
    }

    fn bounded(&self, noun: &str, range: RangeInclusive<f64>, fits: fn(f64) -> bool) -> Option<f64> {
        let text = self.prose()?;
        let number = text.trim().parse().ok().filter(|number| range.contains(number) && fits(*number));
        if number.is_none() {
            let hint = format!("Write {noun} from {} to {}.", range.start(), range.end());
            self.refuse(format!("{text:?} cannot be used here."), hint);
        }
        // Adding zero turns -0 into 0.
        number.map(|number| number + 0.0)
    }

    /// One of `known`, in any letter case and with any separators.
    pub fn one_of<'k>(&self, noun: &str, known: &[&'k str]) -> Option<&'k str> {
        let typed = self.prose()?;
        let name = names::spelled(&typed, known);
        if name.is_none() {
            self.unknown(noun, &typed, known);
        }
        Some(self.changed(&typed, name?))
    }

    pub fn variant<T: Copy>(&self, all: &[T], name: fn(T) -> &'static str) -> Option<T> {
        let chosen = self.one_of("value", &all.iter().copied().map(name).collect::<Vec<_>>())?;
        all.iter().copied().find(|&variant| name(variant) == chosen)
    }

    /// A mapping of anything.
    pub fn values(&self) -> BTreeMap<String, Value> {
        match self.node.map(Node::to_value) {
            Some(Value::Object(map)) => return map.into_iter().collect(),
            // PowerShell and PHP write an empty mapping as an empty list.
            Some(Value::Array(items)) if items.is_empty() => {}
            Some(_) => self.wrong_shape("a mapping"),
            None => {}
        }
        BTreeMap::new()
    }

    /// The items of a list. A single value counts as a list of one, which is how PowerShell saves it.
    pub fn items(&self) -> Vec<Self> {
        match self.node.map(|node| &node.content) {
            Some(Content::List(items)) => (items.iter().enumerate())
                .map(|(index, item)| self.child(Some(item), format!("{}[{index}]", self.path)))
                .collect(),
            Some(Content::Quoted(text)) if text.is_empty() => Vec::new(),
            Some(Content::Map(entries)) if entries.is_empty() => Vec::new(),
            Some(_) => {
                self.repair("Read as a list of one.");
                vec![self.clone()]
            }
            None => Vec::new(),
        }
    }

    /// The items of a list, each as `read` gives it, without repeats.
    pub fn distinct(&self, mut read: impl FnMut(&Self) -> Option<String>) -> Vec<String> {
        let mut seen = HashSet::new();
        let first_time = |item: Self| {
            let value = read(&item)?;
            if !seen.insert(value.clone()) {
                item.repair(format!("Removed the second {value:?}."));
                return None;
            }
            Some(value)
        };
        self.items().into_iter().filter_map(first_time).collect()
    }

    /// The mappings in a list, or in a mapping from ids to them. With `short`, a name alone stands for one.
    pub fn records<T: DeserializeOwned>(&self, short: Option<&'static str>) -> Vec<Fields<'a>> {
        let entries = self.node.map_or(&[][..], Node::entries);
        if !entries.is_empty() && entries.iter().all(|entry| matches!(entry.value.content, Content::Map(_))) {
            self.repair("Read as a list, with the keys as ids.");
            let record = |(index, entry): (usize, &'a Entry)| Fields {
                label: Some(&entry.key),
                ..self.child(Some(&entry.value), format!("{}[{index}]", self.path)).fields::<T>()
            };
            return entries.iter().enumerate().map(record).collect();
        }
        let record = |item: Self| match (short, item.node) {
            (Some(name), Some(node)) if item.is_scalar() => {
                item.repair(format!("Read as its {name}."));
                Fields { whole: item, found: vec![(name, node)], misspelt: Vec::new(), label: None }
            }
            (_, None) => {
                item.refuse("This item is empty.", "Fill it in, or remove it.");
                Self { muted: true, ..item }.fields::<T>()
            }
            _ => item.fields::<T>(),
        };
        self.items().into_iter().map(record).collect()
    }

    /// A mapping with the fields of `T`. Any other is reported.
    pub fn fields<T: DeserializeOwned>(&self) -> Fields<'a> {
        let known = field_names::<T>();
        let mut fields = Fields { whole: self.clone(), found: Vec::new(), misspelt: Vec::new(), label: None };
        let Some(node) = self.node else { return fields };
        if self.is_scalar() || !node.items().is_empty() {
            self.wrong_shape(&format!("a mapping ({})", known.join(", ")));
            fields.whole.muted = true;
        }
        let mut others = Vec::new();
        // `$schema` is for editors.
        for entry in node.entries().iter().filter(|entry| entry.key != "$schema") {
            match known.iter().find(|&&name| name == entry.key) {
                Some(name) => fields.found.push((name, &entry.value)),
                None => others.push(entry),
            }
        }
        others.into_iter().for_each(|entry| fields.take(entry, known));
        fields
    }
}
