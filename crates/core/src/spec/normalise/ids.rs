//! Gives the items of one list safe, distinct ids, and follows references to them.

use std::collections::{HashMap, HashSet};

use super::fields::{Field, Fields};
use crate::spec::names;
use crate::text::folded;

pub(super) struct Ids {
    noun: &'static str,
    /// The final ids, in the list's order.
    pub all: Vec<String>,
    /// What each item was called in the spec as written.
    pub written: Vec<String>,
    exact: HashMap<String, usize>,
    /// By letters and digits alone; `None` where that fits several.
    loose: HashMap<String, Option<usize>>,
}

impl Ids {
    /// Reads each record's `key`. One with none is named by `fallback`, and none is renamed to `reserved`.
    pub fn assign(
        noun: &'static str,
        records: &[Fields],
        key: &str,
        fallback: impl Fn(usize) -> String,
        reserved: &HashSet<String>,
    ) -> Self {
        let given: Vec<_> =
            records.iter().map(|record| record.get(key).prose().or(record.label.map(Into::into))).collect();
        // An id that is fine as written is never taken by another's repair.
        let mut taken: HashSet<String> =
            given.iter().flatten().filter(|id| names::identifier(id, noun) == **id).cloned().collect();
        let mut counters = HashMap::<String, usize>::new();
        let mut ids =
            Self { noun, all: Vec::new(), written: Vec::new(), exact: HashMap::new(), loose: HashMap::new() };
        for (index, (record, given)) in records.iter().zip(given).enumerate() {
            let (field, written) = (record.get(key), given.clone().unwrap_or_else(|| fallback(index)));
            let mut id = names::identifier(&written, noun);
            if given.as_ref() != Some(&id) {
                let counter = counters.entry(id.clone()).or_default();
                id = names::numbered(&id, counter, |id| taken.contains(id) || reserved.contains(id));
                taken.insert(id.clone());
            }
            let Some(given) = given else {
                ids.push(id.clone(), field.defaulted(id));
                continue;
            };
            if let Some(&first) = ids.exact.get(&given) {
                let message = format!("{given:?} is already the {key} of {}.", records[first].whole.path);
                field.refuse(message, format!("Give each {noun} its own."));
            }
            ids.push(written, field.changed(&given, id));
        }
        ids
    }

    pub fn push(&mut self, written: String, id: String) {
        let index = self.all.len();
        self.exact.entry(written.clone()).or_insert(index);
        for spelling in [&written, &id].map(|name| folded(name)).into_iter().filter(|s| !s.is_empty()) {
            let only = self.loose.entry(spelling).or_insert(Some(index));
            *only = only.filter(|&other| other == index);
        }
        self.all.push(id);
        self.written.push(written);
    }

    pub fn find(&self, typed: &str) -> Option<usize> {
        self.exact.get(typed).copied().or_else(|| *self.loose.get(&folded(typed))?)
    }

    /// The position of the item that `field` refers to.
    pub fn resolve(&self, field: &Field) -> Option<usize> {
        let typed = field.required(&format!("Name one of the spec's {}s.", self.noun))?;
        let Some(index) = self.find(&typed) else {
            let known = self.written.iter().map(String::as_str).filter(|_| !field.report.is_full());
            field.unknown(self.noun, &typed, &known.collect::<Vec<_>>());
            return None;
        };
        // A reference that follows its item's new id is part of that repair.
        if typed != self.written[index] {
            field.changed(&typed, &self.all[index]);
        }
        Some(index)
    }

    pub fn resolve_id(&self, field: &Field) -> Option<String> {
        self.resolve(field).map(|index| self.all[index].clone())
    }
}
