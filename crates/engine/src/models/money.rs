//! What a run has spent, and what it may.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::text::count;
use tenon_llm::Usage;
use ts_rs::TS;

use super::Price;
use crate::{Error, ErrorKind, Result};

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
    /// Null if the price of any call is unknown.
    pub usd: Option<f64>,
    /// The money for the calls whose price is known.
    pub known_usd: f64,
    /// Some tokens were not reported by the server, and were worked out from the text's length.
    pub estimated: bool,
}

impl Default for Cost {
    fn default() -> Self {
        let usd = Some(0.0);
        Self {
            calls: 0,
            input_tokens: 0,
            cached_tokens: 0,
            output_tokens: 0,
            usd,
            known_usd: 0.0,
            estimated: false,
        }
    }
}

impl Cost {
    pub(super) fn of(attempts: &[Usage], price: Option<&Price>) -> Self {
        let mut cost = Self::default();
        for usage in attempts {
            let usd = price.map(|price| price.of(usage));
            cost.add(&Self {
                calls: 1,
                input_tokens: usage.input,
                cached_tokens: usage.cache_read,
                output_tokens: usage.output,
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
        write!(f, "{calls}, {about}{input} tokens in, {} out, {}", grouped(self.output_tokens), self.money())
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

/// The limits of one run. Reaching any of them stops it before its next call.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Budget {
    pub usd: f64,
    pub calls: u32,
    pub minutes: Option<f64>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { usd: 2.0, calls: 200, minutes: None }
    }
}

impl Budget {
    /// This budget with the limits that are given in place of its own.
    pub fn with(&self, usd: Option<f64>, calls: Option<u32>, minutes: Option<f64>) -> Result<Self> {
        for (amount, unit) in [(usd, "USD"), (minutes, "minutes")] {
            if let Some(amount) = amount.filter(|amount| !amount.is_finite() || *amount < 0.0) {
                let message = format!("A budget cannot be {amount} {unit}.");
                return Err(Error::input("bad_budget", message, "Give a number that is 0 or more."));
            }
        }
        Ok(Self {
            usd: usd.unwrap_or(self.usd),
            calls: calls.unwrap_or(self.calls),
            minutes: minutes.or(self.minutes),
        })
    }

    /// Calls of unknown price take none of the money; the other limits bound those.
    pub fn check(&self, spend: &Spend, elapsed: Duration) -> Result<()> {
        let (limit, option) = match self.minutes {
            _ if spend.total.known_usd >= self.usd => (dollars(self.usd), "--budget"),
            _ if spend.total.calls >= self.calls => (count(self.calls as usize, "call"), "--max-calls"),
            Some(minutes) if elapsed.as_secs_f64() >= minutes * 60.0 => {
                (format!("{minutes} minute{}", if minutes == 1.0 { "" } else { "s" }), "--max-minutes")
            }
            _ => return Ok(()),
        };
        Err(out_of_budget(format!("The budget of {limit} is used up ({spend})."), option))
    }
}

pub(super) fn out_of_budget(message: String, option: &str) -> Error {
    let hint = format!("Finished work is kept. Resume with a larger budget ({option}) to go on.");
    Error::new(ErrorKind::Stopped, "out_of_budget", message, hint)
}

/// Cents, and as many more places as a small amount needs. A cost never rounds down to nothing.
fn dollars(usd: f64) -> String {
    if usd > 0.0 && usd < 1e-6 {
        return "under $0.000001".into();
    }
    let text = format!("${usd:.6}");
    text[..text.trim_end_matches('0').len().max(text.len() - 4)].to_owned()
}

fn grouped(number: u64) -> String {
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
        Cost::of(&[Usage { input: 1_000_000, output: 20, ..Usage::default() }], price.as_ref())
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

    #[test]
    fn each_limit_stops_a_run_exactly_when_it_is_reached() {
        let stop = |usd, calls, minutes| {
            let (budget, mut spend) =
                (Budget::default().with(usd, calls, minutes).unwrap(), Spend::default());
            while budget.check(&spend, Duration::from_secs(30) * spend.total.calls).is_ok() {
                spend.add("writer", &call(Some(0.1)));
            }
            spend.total.calls
        };
        assert_eq!(stop(None, None, None), 20);
        assert_eq!(stop(Some(1.0), None, None), 10);
        assert_eq!(stop(Some(99.0), None, None), 200);
        assert_eq!(stop(None, Some(3), None), 3);
        assert_eq!(stop(None, None, Some(2.5)), 5);
        for bad in [f64::NAN, f64::INFINITY, -1.0] {
            assert_eq!(Budget::default().with(Some(bad), None, None).unwrap_err().code, "bad_budget");
        }
    }
}
