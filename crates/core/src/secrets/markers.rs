//! Markers in the place of secrets. A model gets numbered ones, which its reply turns back into the values.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Secrets;
use super::known::{Hit, merged};
use crate::syntax::Edit;
use crate::{Error, Result};

/// What a model is told once its request has a marker.
pub const MARKER_ADVICE: &str = "Text of the form [withheld-N] stands for a secret that you may not see. The real \
    value is in the file. Where you repeat that line, copy the marker exactly, and the value is kept.";

pub(crate) const PLAIN_MARKER: &str = "[withheld]";

pub(super) static MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[withheld(?:-([0-9]+))?\]").expect("a constant pattern"));

/// What was withheld, in words that repeat none of it.
pub type Withheld = BTreeSet<String>;

impl Secrets {
    /// For people: logs and reports.
    pub fn redact(&self, text: &str) -> String {
        replace(text, self.hits(text), |_| PLAIN_MARKER.into())
    }

    /// The same for every string in `data`.
    pub fn redact_data<T: Serialize + DeserializeOwned>(&self, data: &T) -> Result<T> {
        let mut value = serde_json::to_value(data).map_err(Error::internal)?;
        each_string(&mut value, &mut |text| self.redact(text));
        serde_json::from_value(value).map_err(Error::internal)
    }

    /// For a model. [`Secrets::unmask`] gives the text back exactly.
    pub fn mask(&mut self, text: &str, withheld: &mut Withheld) -> String {
        let mut hits = merged(self.hits(text));
        withheld.extend(hits.iter().map(|hit| self.describe(hit)));
        // Text that only looks like a numbered marker gets one too, or it would come back as some secret.
        let lookalikes = MARKER.captures_iter(text).filter(|marker| marker.get(1).is_some());
        hits.extend(lookalikes.map(|marker| Hit::at(marker.get_match().range())));
        replace(text, hits, |secret| format!("[withheld-{}]", self.hidden.insert_full(secret.into()).0 + 1))
    }

    pub fn mask_data(&mut self, data: &mut Value, withheld: &mut Withheld) {
        each_string(data, &mut |text| self.mask(text, withheld));
    }

    /// Puts the values back. A marker that was never given out stays, for [`Secrets::checked_save`] to refuse.
    pub fn unmask(&self, text: &str) -> String {
        let value = |marker: &Captures| {
            let index =
                marker.get(1).and_then(|number| number.as_str().parse::<usize>().ok()?.checked_sub(1));
            index.and_then(|index| self.hidden.get_index(index)).map_or(&marker[0], String::as_str).to_owned()
        };
        MARKER.replace_all(text, value).into_owned()
    }

    pub fn unmask_data(&self, data: &mut Value) {
        each_string(data, &mut |text| self.unmask(text));
    }
}

fn replace(text: &str, hits: Vec<Hit>, mut marker: impl FnMut(&str) -> String) -> String {
    let edit = |Hit { range, .. }| Edit { text: marker(&text[range.clone()]), range };
    Edit::apply(text, merged(hits).into_iter().map(edit).collect())
}

fn each_string(value: &mut Value, change: &mut dyn FnMut(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_string(field, change)),
        _ => {}
    }
}
