//! What a run has spent.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::text::count;
use tenon_llm::Usage;
use ts_rs::TS;

use super::Price;

/// The tokens and money of some calls.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Cost {
    /// An attempt that the model worked on counts, even if it failed. One that the server turned away does not.
    pub calls: u32,
    pub input_tokens: u64,
    /// The part of `input_tokens` that the provider had cached.
    pub cached_tokens: u64,
    /// Answers and reasoning.
    pub output_tokens: u64,
    /// The tokens, in and out, that count against the budget's limit on tokens.
    pub metered_tokens: u64,
    /// Null if the price of any call is unknown.
    pub usd: Option<f64>,
    /// The money for the calls whose price is known.
    pub known_usd: f64,
    /// Some tokens were not reported by the server, and were worked out from the text's length.
    pub estimated: bool,
}

impl Default for Cost {
    fn default() -> Self {
        Self {
            calls: 0,
            input_tokens: 0,
            cached_tokens: 0,
            output_tokens: 0,
            metered_tokens: 0,
            usd: Some(0.0),
            known_usd: 0.0,
            estimated: false,
        }
    }
}

impl Cost {
    /// The provider's own figure for an attempt comes before its price.
    pub(super) fn of(attempts: &[Usage], price: Option<&Price>, metered: bool) -> Self {
        let mut cost = Self::default();
        for usage in attempts {
            let usd = usage.usd.or(price.map(|price| price.of(usage)));
            cost.add(&Self {
                calls: 1,
                input_tokens: usage.input,
                cached_tokens: usage.cache_read,
                output_tokens: usage.output,
                metered_tokens: if metered { usage.input.saturating_add(usage.output) } else { 0 },
                usd,
                known_usd: usd.unwrap_or(0.0),
                estimated: usage.estimated,
            });
        }
        cost
    }

    /// The money alone, in words that never pass an unknown price off as nothing.
    pub fn money(&self) -> String {
        match self.usd {
            Some(0.0) => "$0".into(),
            Some(usd) => format!("{}{}", if self.estimated { "about " } else { "" }, dollars(usd)),
            None if self.known_usd > 0.0 => format!("{} plus calls of unknown cost", dollars(self.known_usd)),
            None => "cost unknown".into(),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.metered_tokens = self.metered_tokens.saturating_add(other.metered_tokens);
        // Rounded, so that ten calls at 0.1 reach a budget of 1.
        self.known_usd = ((self.known_usd + other.known_usd) * 1e10).round() / 1e10;
        self.usd = self.usd.and(other.usd).map(|_| self.known_usd);
        self.estimated |= other.estimated;
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let about = if self.estimated { "about " } else { "" };
        let (calls, input) = (count(self.calls as usize, "call"), grouped(self.input_tokens));
        let cached = Some(self.cached_tokens).filter(|tokens| *tokens > 0);
        let cached = cached.map(|tokens| format!(" ({} cached)", grouped(tokens))).unwrap_or_default();
        write!(
            f,
            "{calls}, {about}{input} tokens in{cached}, {} out, {}",
            grouped(self.output_tokens),
            self.money()
        )
    }
}

/// A run's cost, in all and by role.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Spend {
    #[serde(flatten)]
    pub total: Cost,
    #[serde(default)]
    pub roles: BTreeMap<String, Cost>,
}

impl Spend {
    pub fn add(&mut self, role: &str, cost: &Cost) {
        self.total.add(cost);
        self.roles.entry(role.into()).or_default().add(cost);
    }
}

impl fmt::Display for Spend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.total.fmt(f)
    }
}

/// Cents, and as many more places as a small amount needs. A cost never rounds down to nothing.
pub(super) fn dollars(usd: f64) -> String {
    if usd > 0.0 && usd < 1e-6 {
        return "under $0.000001".into();
    }
    let text = format!("${usd:.6}");
    text[..text.trim_end_matches('0').len().max(text.len() - 4)].to_owned()
}

pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1_000), number % 1_000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(price: Option<f64>) -> Cost {
        let price = price.map(|input| Price::flat(input, 0.0));
        Cost::of(&[Usage { input: 1_000_000, output: 20, ..Usage::default() }], price.as_ref(), true)
    }

    #[test]
    fn an_unknown_price_is_never_shown_as_free() {
        let mut spend = Spend::default();
        spend.add("writer", &call(None));
        assert_eq!(spend.to_string(), "1 call, 1,000,000 tokens in, 20 out, cost unknown");
        spend.add("tester", &call(Some(0.5)));
        assert_eq!((spend.total.usd, spend.roles["tester"].usd), (None, Some(0.5)));
        assert!(spend.to_string().ends_with("$0.50 plus calls of unknown cost"));
        assert_eq!(serde_json::from_value::<Spend>(serde_json::json!(spend)).unwrap(), spend);
        assert_eq!([2.0, 0.012, 0.0000004].map(dollars), ["$2.00", "$0.012", "under $0.000001"]);
    }
}
