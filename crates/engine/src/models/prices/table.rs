//! The built-in price table, which `scripts/renew-prices` writes. Only a line that is asked for is parsed.

use super::{Entry, LongPrompt};
use crate::models::connection::Connection;

const TABLE: &str = include_str!("table.tsv");

/// Providers that sell only their own models. Gateways serve these under the same names, at about the same prices.
pub(super) const MAKERS: [&str; 3] = ["openai", "anthropic", "gemini"];

/// Sellers that have no API of their own, by their domain.
const DOMAINS: [(&str, &str); 11] = [
    ("azure.com", "azure"),
    ("cerebras.ai", "cerebras"),
    ("deepinfra.com", "deepinfra"),
    ("deepseek.com", "deepseek"),
    ("fireworks.ai", "fireworks_ai"),
    ("groq.com", "groq"),
    ("mistral.ai", "mistral"),
    ("moonshot.ai", "moonshot"),
    ("together.ai", "together_ai"),
    ("together.xyz", "together_ai"),
    ("x.ai", "xai"),
];

/// Whose prices apply to a connection, by the table's name for them.
pub(super) fn seller(connection: &Connection) -> &'static str {
    let known = DOMAINS.iter().find(|(domain, _)| connection.is_on(domain));
    known.map_or(connection.api(), |(_, seller)| seller)
}

/// The entry for `SELLER/MODEL`.
pub(super) fn find(name: &str) -> Option<Entry> {
    TABLE.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')).and_then(parse)
}

fn parse(cells: &str) -> Option<Entry> {
    let mut cells = cells.split('\t').map(|cell| cell.parse::<f64>().ok());
    let [input, output, cached, cache_write, context, max_output, vision, above, long_input, long_output] =
        std::array::from_fn(|_| cells.next().flatten());
    let long = || Some(LongPrompt { above: above? as u64, input: long_input?, output: long_output? });
    let [context, max_output] = [context, max_output].map(|limit| limit.map(|tokens| tokens as u32));
    let vision = vision.map(|flag| flag > 0.0);
    Some(Entry {
        input: input?,
        output: output?,
        cached,
        cache_write,
        long: long(),
        context,
        max_output,
        vision,
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_line_is_a_price_of_a_seller_that_a_connection_can_have() {
        let mut sellers = BTreeSet::new();
        for line in TABLE.lines().filter(|line| !line.starts_with('#')) {
            let (name, cells) = line.split_once('\t').unwrap();
            let entry = parse(cells).unwrap();
            assert!(entry.is_sound() && entry.input > 0.0 && entry.output > 0.0, "{line}");
            sellers.insert(name.split_once('/').unwrap().0);
        }
        let reachable = DOMAINS.iter().map(|(_, seller)| *seller).chain(MAKERS).chain(["watsonx"]);
        assert_eq!(sellers, reachable.collect());
    }
}
