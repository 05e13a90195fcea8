//! The rule set of gitleaks (https://github.com/gitleaks/gitleaks, MIT; see `gitleaks.LICENSE`).
//!
//! `gitleaks.toml` is its `config/gitleaks.toml`, unchanged. A rule is compiled once a text holds one of its keywords.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

use super::{Clue, Found};

/// Takes any code between two mentions of a key's header for a key. `forms` finds the keys themselves.
const REPLACED_RULE: &str = "private-key";
/// No real key spells one of these by chance.
const MADE_UP: [&str; 4] = ["example", "placeholder", "changeme", "xxxxxxxx"];

#[derive(Deserialize)]
struct Config {
    allowlist: Allowlist,
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: String,
    regex: Option<Pattern>,
    path: Option<Pattern>,
    secret_group: Option<usize>,
    /// The Shannon entropy, in bits a byte, that a secret exceeds.
    #[serde(default)]
    entropy: f64,
    #[serde(default)]
    keywords: Vec<String>,
    #[serde(default)]
    allowlists: Vec<Allowlist>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Allowlist {
    /// `AND` if the path and the text must both be listed.
    condition: String,
    /// What `regexes` are tried on: `match`, `line`, or else the secret.
    regex_target: String,
    paths: Vec<Pattern>,
    regexes: Vec<Pattern>,
    stopwords: Vec<String>,
}

#[derive(Deserialize)]
#[serde(from = "String")]
struct Pattern {
    source: String,
    compiled: OnceLock<Regex>,
}

struct Rules {
    config: Config,
    keywords: AhoCorasick,
    /// For each keyword, the index of its rule.
    owners: Vec<usize>,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let mut config: Config = toml::from_str(include_str!("gitleaks.toml")).expect("a test reads this file");
    config.rules.retain(|rule| rule.id != REPLACED_RULE);
    config.rules.iter_mut().flat_map(|rule| &mut rule.regex).for_each(Pattern::end_at_punctuation);
    let (keywords, owners): (Vec<_>, _) = (config.rules.iter().enumerate())
        .flat_map(|(index, rule)| rule.keywords.iter().map(move |keyword| (keyword, index)))
        .unzip();
    let keywords = AhoCorasick::builder().ascii_case_insensitive(true).build(keywords).expect("a few words");
    Rules { config, keywords, owners }
});

pub(super) fn find(path: &str, text: &str) -> Vec<Found> {
    let Rules { config, keywords, owners } = &*RULES;
    let mut is_mentioned = vec![false; config.rules.len()];
    keywords.find_overlapping_iter(text).for_each(|keyword| is_mentioned[owners[keyword.pattern()]] = true);
    let mut found = Vec::new();
    for (rule, _) in config.rules.iter().zip(is_mentioned).filter(|(_, is_mentioned)| *is_mentioned) {
        let is_meant = rule.path.as_ref().is_none_or(|wanted| wanted.is_match(path.as_bytes()));
        for matched in
            rule.regex.iter().filter(|_| is_meant).flat_map(|it| it.regex().captures_iter(text.as_bytes()))
        {
            let mut groups = matched.iter().skip(rule.secret_group.unwrap_or(1)).flatten();
            let secret = groups.find(|group| !group.is_empty()).unwrap_or(matched.get_match());
            let range = text.floor_char_boundary(secret.start())..text.ceil_char_boundary(secret.end());
            let candidate = Candidate { path, text, matched: &matched, secret: &text[range.clone()] };
            if entropy(secret.as_bytes()) > rule.entropy
                && !candidate.spells(MADE_UP)
                && !rule.allowlists.iter().chain([&config.allowlist]).any(|list| list.allows(&candidate))
            {
                found.push(Found { range, kind: "a key or token", clue: Clue::Form });
            }
        }
    }
    found
}

struct Candidate<'a> {
    path: &'a str,
    text: &'a str,
    matched: &'a Captures<'a>,
    secret: &'a str,
}

impl Candidate<'_> {
    fn spells(&self, words: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
        let secret = self.secret.to_ascii_lowercase();
        words.into_iter().any(|word| secret.contains(word.as_ref()))
    }

    /// The match's line, or the nearest part of a long one.
    fn line(&self) -> &[u8] {
        let (text, matched) = (self.text.as_bytes(), self.matched.get_match());
        let reach =
            |bytes: &mut dyn Iterator<Item = &u8>| bytes.take(200).take_while(|it| **it != b'\n').count();
        let start = matched.start() - reach(&mut text[..matched.start()].iter().rev());
        &text[start..matched.end() + reach(&mut text[matched.end() - 1..].iter()).saturating_sub(1)]
    }
}

impl Allowlist {
    fn allows(&self, candidate: &Candidate) -> bool {
        let target = match self.regex_target.as_str() {
            "match" => candidate.matched.get_match().as_bytes(),
            "line" => candidate.line(),
            _ => candidate.secret.as_bytes(),
        };
        let by_path = || self.paths.iter().any(|path| path.is_match(candidate.path.as_bytes()));
        let by_text =
            || candidate.spells(&self.stopwords) || self.regexes.iter().any(|it| it.is_match(target));
        if self.condition == "AND" { by_path() && by_text() } else { by_text() || by_path() }
    }
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl Pattern {
    /// The rules expect a quote or a space after a key, as source code has. Output has brackets and commas too.
    fn end_at_punctuation(&mut self) {
        // After a name such as `token =`, what a bracket or a comma ends is more likely an expression.
        let follows_name = self.source.contains(r"[\w.-]{0,50}?");
        let end = if follows_name { r#"(?:[\x60'"\s;&<]|\\[nr]|$)"# } else { r"(?:[^\w-]|$)" };
        self.source = self.source.replace(r#"(?:[\x60'"\s;]|\\[nr]|$)"#, end);
    }

    fn regex(&self) -> &Regex {
        // Go's classes, such as `\w`, are ASCII.
        let compile = || RegexBuilder::new(&escape_braces(&self.source)).unicode(false).build();
        self.compiled.get_or_init(|| compile().expect("a test compiles every pattern"))
    }

    fn is_match(&self, text: &[u8]) -> bool {
        self.regex().is_match(text)
    }
}

/// Go takes a brace that starts no count as itself, where Rust wants it escaped.
fn escape_braces(pattern: &str) -> Cow<'_, str> {
    let brace = regex::regex!(r"\\.|\{[0-9]+(?:,[0-9]*)?\}|(\{)");
    brace.replace_all(pattern, |found: &regex::Captures| found.get(1).map_or(&found[0], |_| r"\{").to_owned())
}

fn entropy(bytes: &[u8]) -> f64 {
    let mut counts = [0_u32; 256];
    bytes.iter().for_each(|byte| counts[usize::from(*byte)] += 1);
    let shares =
        counts.iter().filter(|count| **count > 0).map(|count| f64::from(*count) / bytes.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        let Config { allowlist, rules } = &RULES.config;
        let lists = rules.iter().flat_map(|rule| &rule.allowlists).chain([allowlist]);
        let listed = lists.flat_map(|list| list.paths.iter().chain(&list.regexes));
        let patterns = rules.iter().flat_map(|rule| rule.regex.iter().chain(&rule.path)).chain(listed);
        assert!(patterns.filter(|pattern| pattern.regex().captures_len() > 0).count() > 250);
    }
}
