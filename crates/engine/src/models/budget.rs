//! What a run may spend, and how much of that is left for its next call.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::text::count;
use ts_rs::TS;

use super::cost::{dollars, grouped};
use super::{Cost, Price};
use crate::{Code, Error, ErrorAction, Result};

/// An answer with less room than this would be cut off, and paid for in vain.
const SHORTEST_ANSWER: u32 = 256;

/// The limits of one run, which stops at the first that it reaches.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
pub struct Budget {
    pub usd: f64,
    pub calls: u32,
    /// The most `metered_tokens`.
    pub tokens: u64,
    pub minutes: Option<f64>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { usd: 2.0, calls: 200, tokens: 1_000_000, minutes: None }
    }
}

/// Limits that are given in place of a budget's own.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Limits {
    pub usd: Option<f64>,
    pub calls: Option<u32>,
    pub tokens: Option<u64>,
    pub minutes: Option<f64>,
}

/// Which limits are the user's own, from an option or a setting, and not defaults.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ExplicitLimits {
    pub usd: bool,
    pub tokens: bool,
}

impl ExplicitLimits {
    pub fn with(self, given: Limits) -> Self {
        Self { usd: self.usd || given.usd.is_some(), tokens: self.tokens || given.tokens.is_some() }
    }

    /// Whether a model's tokens count against the limit on tokens. The default one only guards against a bill,
    /// so it leaves out free models, and gives way to a sum that the user named.
    pub fn meters(self, price: Option<&Price>) -> bool {
        self.tokens || !(self.usd || price.is_some_and(Price::is_free))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    Usd,
    Calls,
    Tokens,
    Minutes,
}

impl Limit {
    fn hint(self) -> String {
        let option = match self {
            Self::Usd => "--budget",
            Self::Calls => "--max-calls",
            Self::Tokens => "--max-tokens",
            Self::Minutes => "--max-minutes",
        };
        format!("Finished work is kept. Resume with a larger budget ({option}) to go on.")
    }

    pub fn error(self, message: String) -> Error {
        Code::OutOfBudget.error(message, self.hint()).with_action(ErrorAction::RaiseBudget)
    }

    /// Whether `error` is this limit's.
    fn caused(self, error: &Error) -> bool {
        error.code == Code::OutOfBudget && error.hint == self.hint()
    }
}

/// A call that is about to be made.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NextCall {
    pub prompt_tokens: u32,
    pub price: Option<Price>,
    pub metered: bool,
}

/// How many tokens a call may answer with, and the limit that allows no more. With 0, it must not be made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Room {
    pub tokens: u32,
    pub limit: Limit,
}

impl Budget {
    /// This budget with the limits that are given in place of its own.
    pub(crate) fn with(&self, given: Limits) -> Result<Self> {
        for (amount, unit) in [(given.usd, "USD"), (given.minutes, "minutes")] {
            if let Some(amount) = amount.filter(|amount| !amount.is_finite() || *amount < 0.0) {
                let message = format!("A budget cannot be {amount} {unit}.");
                return Err(Code::BadBudget.error(message, "Give a number that is 0 or more."));
            }
        }
        Ok(Self {
            usd: given.usd.unwrap_or(self.usd),
            calls: given.calls.unwrap_or(self.calls),
            tokens: given.tokens.unwrap_or(self.tokens),
            minutes: given.minutes.or(self.minutes),
        })
    }

    /// For a resumed run: each limit that is given anew, is reached, or caused its `stop` counts from here on.
    pub(crate) fn renew(
        &mut self,
        allowance: &Self,
        given: Limits,
        spent: &Cost,
        elapsed: Duration,
        stop: Option<&Error>,
    ) {
        let before = *self;
        let is_due = |limit: Limit| {
            before.is_reached(limit, spent, elapsed) || stop.is_some_and(|stop| limit.caused(stop))
        };
        if given.usd.is_some() || is_due(Limit::Usd) {
            self.usd = spent.known_usd + allowance.usd;
        }
        if given.calls.is_some() || is_due(Limit::Calls) {
            self.calls = spent.calls.saturating_add(allowance.calls);
        }
        if given.tokens.is_some() || is_due(Limit::Tokens) {
            self.tokens = spent.metered_tokens.saturating_add(allowance.tokens);
        }
        if given.minutes.is_some() || is_due(Limit::Minutes) {
            self.minutes = allowance.minutes.map(|allowed| elapsed.as_secs_f64() / 60.0 + allowed);
        }
    }

    /// None if time does not limit the run.
    pub(crate) fn time_left(&self, elapsed: Duration) -> Option<Duration> {
        Some(Duration::try_from_secs_f64(self.minutes? * 60.0).ok()?.saturating_sub(elapsed))
    }

    fn is_reached(&self, limit: Limit, spent: &Cost, elapsed: Duration) -> bool {
        match limit {
            Limit::Usd => spent.known_usd >= self.usd,
            Limit::Calls => spent.calls >= self.calls,
            Limit::Tokens => spent.metered_tokens >= self.tokens,
            Limit::Minutes => self.time_left(elapsed) == Some(Duration::ZERO),
        }
    }

    /// What is left for a call's answer once its prompt is paid for.
    pub(crate) fn room(&self, spent: &Cost, elapsed: Duration, call: &NextCall) -> Room {
        let limits = [Limit::Usd, Limit::Calls, Limit::Tokens, Limit::Minutes];
        if let Some(limit) = limits.into_iter().find(|limit| self.is_reached(*limit, spent, elapsed)) {
            return Room { tokens: 0, limit };
        }
        let prompt = u64::from(call.prompt_tokens);
        let bought =
            call.price.map_or(u64::MAX, |price| price.answer_for(self.usd - spent.known_usd, prompt));
        let counted =
            if call.metered { (self.tokens - spent.metered_tokens).saturating_sub(prompt) } else { u64::MAX };
        let (tokens, limit) = if bought <= counted { (bought, Limit::Usd) } else { (counted, Limit::Tokens) };
        let tokens = match u32::try_from(tokens).unwrap_or(u32::MAX) {
            enough @ SHORTEST_ANSWER.. => enough,
            // The prompt's size is an estimate that errs high, so it alone never keeps a run from starting.
            _ if spent.calls == 0 => SHORTEST_ANSWER,
            _ => 0,
        };
        Room { tokens, limit }
    }

    /// The error of a run that `limit` stops.
    pub(crate) fn stop(&self, limit: Limit, spent: &Cost, elapsed: Duration) -> Error {
        let amount = match limit {
            Limit::Usd => dollars(self.usd),
            Limit::Calls => count(self.calls as usize, "call"),
            Limit::Tokens => {
                format!("{} token{}", grouped(self.tokens), if self.tokens == 1 { "" } else { "s" })
            }
            Limit::Minutes => {
                let minutes = (self.minutes.unwrap_or_default() * 1e3).round() / 1e3;
                format!("{minutes} minute{}", if minutes == 1.0 { "" } else { "s" })
            }
        };
        let is_spent = limit == Limit::Minutes || self.is_reached(limit, spent, elapsed);
        let state = if is_spent { "used up" } else { "not enough for the next answer" };
        limit.error(format!("The budget of {amount} is {state} ({spent})."))
    }
}

#[cfg(test)]
mod tests {
    use tenon_llm::Usage;

    use super::*;

    /// Makes calls that use all the room that they get, up to 10,000 tokens, until one is refused.
    fn spend(budget: &Budget, spent: &mut Cost, call: &NextCall) -> Error {
        loop {
            let elapsed = Duration::from_secs(30) * spent.calls;
            let room = budget.room(spent, elapsed, call);
            if room.tokens == 0 {
                return budget.stop(room.limit, spent, elapsed);
            }
            let (input, output) = (call.prompt_tokens.into(), room.tokens.min(10_000).into());
            spent.add(&Cost::of(
                &[Usage { input, output, ..Usage::default() }],
                call.price.as_ref(),
                call.metered,
            ));
        }
    }

    fn call(input: f64, output: f64) -> NextCall {
        NextCall { prompt_tokens: 10_000, price: Some(Price::flat(input, output)), metered: true }
    }

    #[test]
    fn each_limit_stops_a_run_and_is_never_passed() {
        let none = Limits::default();
        for (given, next, calls, limit) in [
            (none, call(10.0, 0.0), 20, Limit::Usd),
            (Limits { usd: Some(1.0), ..none }, call(5.0, 25.0), 4, Limit::Usd),
            (Limits { usd: Some(0.94), ..none }, call(5.0, 25.0), 3, Limit::Usd),
            (none, NextCall { price: None, ..call(0.0, 0.0) }, 50, Limit::Tokens),
            (Limits { tokens: Some(55_000), ..none }, call(1.0, 1.0), 3, Limit::Tokens),
            (none, NextCall { metered: false, ..call(0.0, 0.0) }, 200, Limit::Calls),
            (Limits { minutes: Some(2.5), ..none }, call(1.0, 1.0), 5, Limit::Minutes),
        ] {
            let (budget, mut spent) = (Budget::default().with(given).unwrap(), Cost::default());
            let stop = spend(&budget, &mut spent, &next);
            assert!(spent.calls == calls && limit.caused(&stop), "{given:?}: {stop}");
            assert!(spent.known_usd <= budget.usd && spent.metered_tokens <= budget.tokens, "{stop}");
        }
        for bad in [f64::NAN, f64::INFINITY, -1.0] {
            assert_eq!(
                Budget::default().with(Limits { usd: Some(bad), ..none }).unwrap_err().code,
                Code::BadBudget
            );
        }
    }

    #[test]
    fn a_resume_renews_only_the_limit_that_stopped_the_run() {
        let allowance = Budget { usd: 0.94, ..Budget::default() };
        let (mut budget, mut spent) = (allowance, Cost::default());
        let stop = spend(&budget, &mut spent, &call(5.0, 25.0));
        assert!(stop.message.starts_with("The budget of $0.94 is not enough"), "{stop}");
        budget.renew(&allowance, Limits::default(), &spent, Duration::ZERO, Some(&Error::cancelled()));
        assert_eq!(budget, allowance);
        budget.renew(&allowance, Limits::default(), &spent, Duration::ZERO, Some(&stop));
        assert_eq!(budget, Budget { usd: 0.9 + 0.94, ..allowance });
    }
}
