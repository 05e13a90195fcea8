//! The provider and the model that a prompt names for the project.

use std::cmp::Reverse;

use super::kind;
use super::words::{Gap, Span, Words, overlap};
use crate::catalog::{Catalog, Provider};

/// How the names of a maker's models start. Any other provider is a host, and serves the models of many.
const MAKERS: [(&str, &str); 3] =
    [("openai", "gpt- o1 o3 o4"), ("anthropic", "claude-"), ("gemini", "gemini-")];
const OPEN_MODELS: &str = "llama qwen mistral mixtral gemma phi granite deepseek gpt-oss kimi";
const ASKS: &str = "using use uses with on via by through provider model";

pub(super) struct Llm {
    pub provider: String,
    pub model: Option<String>,
    /// Where the provider is named.
    pub span: Span,
    /// All the words that the provider and the model answer to.
    pub spans: Vec<Span>,
}

impl Llm {
    /// `is_taken` tells the words that have been given another meaning.
    pub fn find(words: &Words, catalog: &Catalog, is_taken: impl Fn(usize) -> bool) -> Option<Self> {
        let mut mentions = Vec::new();
        for provider in &catalog.providers {
            // "Deployed on Azure" is about a cloud, and "on Azure" alone about a model.
            let is_hosting =
                |span: &Span| words.has(&(span.start.saturating_sub(3)..span.start), "deploy host");
            let by_id = words.find(&provider.id).into_iter().filter(|span| !is_hosting(span));
            let spans = provider.keywords.iter().flat_map(|keyword| words.find(keyword)).chain(by_id);
            mentions.extend(spans.filter(|span| !span.clone().any(&is_taken)).map(|span| (provider, span)));
        }
        let head = kind::head(words);
        // "Research OpenAI's latest release" is about a provider, and does not ask for it.
        let is_asked = |span: &Span| {
            let mut before = (span.start.saturating_sub(3)..span.start)
                .take_while(|&at| words.gap(at + 1) < Gap::Sentence);
            span.start < head.end || words.is(span.end, "model models") || before.any(|at| words.is(at, ASKS))
        };
        // "Claude on Bedrock": the host decides, not the model's maker.
        let asked = mentions.iter().filter(|(_, span)| is_asked(span));
        let (provider, span) = asked
            .min_by_key(|(provider, span)| (starts(provider).is_some(), span.start, Reverse(span.end)))?
            .clone();
        let model = model(words, provider);
        let name = model.as_ref().map_or(&provider.default_model, |(name, _)| name).to_lowercase();
        let in_name =
            |at: usize| name.split(|c: char| !c.is_alphanumeric()).any(|part| part == words.lower(at));
        let mut spans: Vec<Span> = model.iter().map(|(_, span)| span.clone()).collect();
        for (other, mention) in &mentions {
            let token = words.token(mention.start);
            if (other.id == provider.id || overlap(mention, &span)) && token.end <= mention.end
                || token.clone().all(in_name)
            {
                // "Google Gemini", "Claude Sonnet".
                let is_owner = words.follows(mention.start, "google ibm aws amason microsoft");
                let end = (mention.end..words.end(mention.end - 1, Gap::Comma)).find(|&at| !in_name(at));
                let end = end.unwrap_or(words.end(mention.end - 1, Gap::Comma));
                spans.push(mention.start - usize::from(is_owner)..end);
            }
        }
        Some(Self { provider: provider.id.clone(), model: model.map(|(name, _)| name), span, spans })
    }
}

fn starts(provider: &Provider) -> Option<&'static str> {
    MAKERS.iter().find(|(id, _)| *id == provider.id).map(|&(_, starts)| starts)
}

/// A model's exact name, such as `gpt-4o`, `ollama/qwen3:8b` or `anthropic.claude-sonnet-5`.
fn model(words: &Words, provider: &Provider) -> Option<(String, Span)> {
    let begins = |name: &str, starts: &str| starts.split(' ').any(|start| name.starts_with(start));
    let tokens = (0..words.len()).filter(|&at| words.gap(at) > Gap::Joined && !words.all[at].negated);
    tokens.map(|at| words.token(at)).find_map(|span| {
        let typed = words.typed(&span);
        let named = typed.strip_prefix(&provider.id).and_then(|rest| rest.strip_prefix('/'));
        let (whole, is_versioned) = (typed.to_lowercase(), typed.contains(|c: char| c.is_ascii_digit()));
        let is_model = match starts(provider) {
            Some(starts) => is_versioned && begins(&whole, starts),
            None => std::iter::once(&*whole).chain(whole.split(['/', '.'])).any(|name| {
                let is_known =
                    begins(name, OPEN_MODELS) || MAKERS.iter().any(|(_, starts)| begins(name, starts));
                (is_known
                    && (is_versioned
                        || provider.id == "ollama" && OPEN_MODELS.split(' ').any(|it| it == name)))
                    || begins(name, "ibm/ nova-")
            }),
        };
        // "Llama 3" is a family, and no name that a server knows.
        let goes_on = words.gap(span.end) == Gap::Space && words.all[span.end].number().is_some();
        let name = named.map(String::from).or((is_model && !goes_on).then_some(whole))?;
        name.chars().all(|c| c.is_ascii_graphic()).then_some((name, span))
    })
}

/// "Temperature 0.2", "a temperature of 1".
pub(super) fn temperature(words: &Words) -> Option<(f64, Span)> {
    let word = words.first("temperature")?;
    let number = words.token(
        (word.end..word.end + 3).find(|&at| !words.is(at, "of to at set")).filter(|&at| at < words.len())?,
    );
    let value = words.typed(&(number.start.max(word.end)..number.end)).parse().ok()?;
    (0.0..=2.0).contains(&value).then_some((value, word.start..number.end))
}
