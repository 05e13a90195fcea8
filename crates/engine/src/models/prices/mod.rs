//! What models cost: the built-in table, under the user's own list.

mod table;

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::limits::SPEC_BYTES;
use tenon_llm::{ModelInfo, Usage};
use ts_rs::TS;

use super::connection::Connection;
use crate::{Code, LocalPath, Result};

/// USD per million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// For input that is read from the provider's cache.
    pub cached: f64,
    /// For input that is written to it.
    pub cache_write: f64,
    pub long: Option<LongPrompt>,
}

/// The factors by which a request costs more when its prompt has more than `above` tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct LongPrompt {
    pub above: u64,
    pub input: f64,
    pub output: f64,
}

impl Price {
    pub(super) fn flat(input: f64, output: f64) -> Self {
        Self { input, output, cached: input, cache_write: input, long: None }
    }

    pub(crate) fn is_free(&self) -> bool {
        [self.input, self.output, self.cached, self.cache_write] == [0.0; 4]
    }

    /// How many tokens of answer `usd` buys after a prompt of this size, taken at its dearest.
    pub(super) fn answer_for(&self, usd: f64, prompt: u64) -> u64 {
        let long = self.long.filter(|long| prompt > long.above);
        let (input, output) = long.map_or((1.0, 1.0), |long| (long.input, long.output));
        // Rounded as costs are, so that a prompt which fits exactly is not refused.
        let left =
            ((usd * 1e6 - prompt as f64 * self.input.max(self.cache_write) * input) * 1e4).round() / 1e4;
        match self.output * output {
            _ if left < 0.0 => 0,
            0.0 => u64::MAX,
            each => (left / each) as u64,
        }
    }

    pub(super) fn of(&self, usage: &Usage) -> f64 {
        let long = self.long.filter(|long| usage.input > long.above);
        let uncached = usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write);
        let input = uncached as f64 * self.input
            + usage.cache_read as f64 * self.cached
            + usage.cache_write as f64 * self.cache_write;
        let output = usage.output as f64 * self.output;
        long.map_or(input + output, |long| input * long.input + output * long.output) / 1e6
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    input: f64,
    output: f64,
    cached: Option<f64>,
    cache_write: Option<f64>,
    long: Option<LongPrompt>,
    context: Option<u32>,
    max_output: Option<u32>,
    /// Only the built-in table says; the user has the connection's setting.
    #[serde(skip)]
    vision: Option<bool>,
}

impl Entry {
    fn price(&self) -> Price {
        let (cached, cache_write) =
            (self.cached.unwrap_or(self.input), self.cache_write.unwrap_or(self.input));
        Price { input: self.input, output: self.output, cached, cache_write, long: self.long }
    }

    fn is_sound(&self) -> bool {
        let Price { input, output, cached, cache_write, long } = self.price();
        let factors = long.into_iter().flat_map(|long| [long.input, long.output]);
        [input, output, cached, cache_write].into_iter().chain(factors).all(|n| n.is_finite() && n >= 0.0)
            && ![self.context, self.max_output].contains(&Some(0))
    }
}

/// By `CONNECTION/MODEL`.
type Table = BTreeMap<String, Entry>;

pub(super) struct Prices {
    own: Table,
}

impl Prices {
    pub const FILE: &str = crate::data_directory::PRICES;

    pub fn load(home: &Path) -> Result<Self> {
        let path = home.join(Self::FILE);
        let own = if path.exists() { LocalPath::new(&path).read_text(SPEC_BYTES)? } else { String::new() };
        Ok(Self { own: parse(&own, &path.display().to_string())? })
    }

    fn own(&self, connection: &Connection, model: &str) -> Option<&Entry> {
        let names = [model, model.trim_end_matches(":latest"), undated(model), "*"];
        names.iter().find_map(|model| self.own.get(&format!("{}/{model}", connection.name)))
    }

    /// The model's names in the table, best first: under the connection's seller, then under a maker.
    fn names(connection: &Connection, model: &str) -> Vec<String> {
        let seller = table::seller(connection);
        let mut names = Vec::from([model, undated(model)].map(|model| format!("{seller}/{model}")));
        // A gateway may write the maker before the model, and Gemini's own API writes `models/`.
        let prefixes = ["openai/", "anthropic/", "gemini/", "google/", "models/"];
        let bare = prefixes.iter().find_map(|prefix| model.strip_prefix(prefix)).unwrap_or(model);
        for model in [bare, undated(bare)] {
            names.extend(table::MAKERS.map(|maker| format!("{maker}/{model}")));
        }
        names
    }

    /// The table's entry, with the user's own for it laid over it.
    fn listed(&self, connection: &Connection, model: &str) -> Option<Entry> {
        let names = Self::names(connection, model);
        let listed = names.iter().find_map(|name| table::find(name))?;
        let Some(own) = names.iter().find_map(|name| self.own.get(name)) else { return Some(listed) };
        let (context, max_output) = (own.context.or(listed.context), own.max_output.or(listed.max_output));
        Some(Entry { context, max_output, vision: listed.vision, ..*own })
    }

    /// Whether the table's limits come from the model's maker, and so need not be asked of the server.
    pub fn knows_limits(connection: &Connection) -> bool {
        table::MAKERS.contains(&table::seller(connection))
    }

    /// `None` is an unknown price. A model is free only where it is known to run on the user's own hardware.
    pub fn price(&self, connection: &Connection, model: &ModelInfo) -> Option<Price> {
        let runs_here = connection.serves_own_models() && !model.id.ends_with("cloud");
        (self.own(connection, &model.id).map(Entry::price))
            .or(runs_here.then_some(Price::flat(0.0, 0.0)))
            .or(model.price.map(|(input, output)| Price::flat(input, output)))
            .or_else(|| self.listed(connection, &model.id).map(|entry| entry.price()))
    }

    /// Fills in what the server did not say. The user's own limits replace those that it gave.
    pub fn complete(&self, connection: &Connection, mut model: ModelInfo) -> ModelInfo {
        let (own, listed) = (self.own(connection, &model.id), self.listed(connection, &model.id));
        let limit = |served: Option<u32>, field: fn(&Entry) -> Option<u32>| {
            own.and_then(field).or(served).or(listed.as_ref().and_then(field))
        };
        model.context_tokens = limit(model.context_tokens, |entry| entry.context);
        model.max_output_tokens = limit(model.max_output_tokens, |entry| entry.max_output);
        model.has_vision = model.has_vision.or(listed.and_then(|entry| entry.vision));
        model
    }
}

/// A snapshot, such as `gpt-6-luna-2026-08-01`, costs what its model does.
fn undated(model: &str) -> &str {
    let is_date =
        |date: &str| matches!(date.len(), 6 | 8) && date.bytes().all(|b| b.is_ascii_digit() || b == b'-');
    model.rsplit_once("-20").filter(|(_, date)| is_date(date)).map_or(model, |(name, _)| name)
}

fn parse(text: &str, file: &str) -> Result<Table> {
    let bad = |why: String| {
        let hint = "Write each model as [\"CONNECTION/MODEL\"], with the quotes, and under it input = 2.0 and \
                    output = 10.0, in USD per million tokens.";
        Code::BadPrices.error(format!("{file} is not valid: {why}."), hint)
    };
    let table: Table = toml::from_str(text).map_err(|cause| {
        let line =
            cause.span().map_or(0, |span| text.bytes().take(span.start).filter(|b| *b == b'\n').count());
        bad(format!("line {}: {}", line + 1, cause.message().trim()))
    })?;
    for (name, entry) in &table {
        if !name.contains('/') {
            return Err(bad(format!("{name:?} names no connection")));
        } else if !entry.is_sound() {
            return Err(bad(format!("{name:?} has a negative price, or a limit of 0")));
        }
    }
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Caller;
    use crate::models::Settings;
    use crate::models::address::BaseUrl;

    fn price_at(url: &str, own: &str, connection: &str, id: &str) -> Option<Price> {
        let url = BaseUrl { url, given_by: Caller::Local };
        let connection = Connection::find(&Settings::default(), connection, Some(url)).unwrap();
        let model = ModelInfo { id: id.into(), ..ModelInfo::default() };
        Prices { own: parse(own, "").unwrap() }.price(&connection, &model)
    }

    fn price(own: &str, connection: &str, id: &str) -> Option<Price> {
        price_at("http://127.0.0.1:9", own, connection, id)
    }

    #[test]
    fn an_open_model_has_the_price_of_the_host_that_serves_it() {
        let at = |url| price_at(url, "", "compatible", "openai/gpt-oss-120b");
        let listed =
            |seller: &str| Some(table::find(&format!("{seller}/openai/gpt-oss-120b")).unwrap().price());
        assert_eq!(at("https://api.groq.com/openai/v1"), listed("groq"));
        assert_eq!(at("https://api.deepinfra.com/v1/openai"), listed("deepinfra"));
        assert_ne!(listed("groq"), listed("deepinfra"));
        assert_eq!([at("https://notgroq.com/v1"), at("http://127.0.0.1:9")], [None, None]);
    }

    #[test]
    fn a_price_comes_from_the_user_then_the_vendor_and_is_otherwise_unknown() {
        let own = "['openai/gpt-6-luna']\ninput = 7\noutput = 8\n['ollama/*']\ninput = 1\noutput = 1";
        let input = |own, connection, id| price(own, connection, id).map(|price| price.input);
        assert_eq!(input("", "openai", "gpt-6-luna-2026-08-01"), Some(0.1));
        assert_eq!(input(own, "openai", "gpt-6-luna"), Some(7.0));
        assert_eq!(input("", "compatible", "anthropic/claude-opus-5-5"), Some(4.0));
        assert_eq!(input("", "openai", "gpt-4o-2024-05-13"), Some(5.0));
        assert_eq!(input(own, "compatible", "gpt-6-luna"), Some(7.0));
        assert_eq!(input("", "ollama", "granite"), Some(0.0));
        assert_eq!(input(own, "ollama", "granite"), Some(1.0));
        for (connection, id) in
            [("openai", "gpt-6-luna-pro"), ("compatible", "x"), ("ollama", "x:120b-cloud")]
        {
            assert_eq!(input("", connection, id), None, "{id}");
        }
        for provider in tenon_llm::providers::ALL.iter().map(|provider| provider.about()) {
            assert!(provider.default_model.is_none_or(|id| price("", provider.api, id).is_some()));
        }
    }

    #[test]
    fn caching_and_long_prompts_change_the_cost() {
        let price = price("", "openai", "gpt-6.2-sol").unwrap();
        let usage = Usage {
            input: 100_000,
            cache_read: 50_000,
            cache_write: 10_000,
            output: 1_000,
            ..Usage::default()
        };
        assert!((price.of(&usage) - (0.08 + 0.005 + 0.025 + 0.01)).abs() < 1e-12);
        let long = Usage { input: 300_000, output: 1_000, ..Usage::default() };
        assert!((price.of(&long) - (1.2 + 0.015)).abs() < 1e-12);
    }
}
