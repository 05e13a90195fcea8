//! The catalog's tools that a prompt asks for, with their settings.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;

use super::lexicon::GRAMMAR;
use super::words::{Gap, Span, Words, within};
use super::{activities, kind, outside};
use crate::catalog::Catalog;

/// Reads the value of a tool's input from the words at a position, and tells which words gave it.
type FindInput = fn(&Words, usize) -> Option<(String, Span)>;

pub(super) const CUSTOM: &str = "custom";
pub(super) const RETRIEVAL: &str = "vector_search";
const DOCUMENTS: &str =
    "doc docs document documentation pdf handbook manual note paper policy faq markdown folder";

#[derive(Debug, Clone)]
pub(super) struct ToolWish {
    pub id: String,
    pub template: String,
    pub inputs: BTreeMap<String, Value>,
    /// Whether it changes something, and does not merely look.
    pub acts: bool,
    /// It is wanted only because its verb is not known to be work with text.
    pub is_guess: bool,
    /// Where the prompt asks for it; nowhere if an option did.
    pub spans: Vec<Span>,
}

#[derive(Default)]
pub(super) struct Tools {
    pub all: Vec<ToolWish>,
    /// The words that became a tool's setting, or that say what it does anyway.
    pub settings: Vec<Span>,
    /// Folders that a tool cannot use.
    pub bad_folders: Vec<Span>,
    /// Where a PDF is asked for as the result.
    pub written_pdfs: Vec<Span>,
}

impl Tools {
    /// `is_taken` tells the words that have been given another meaning.
    pub fn find(words: &Words, catalog: &Catalog, is_taken: impl Fn(usize) -> bool) -> Self {
        let (mut tools, mut found) = (Self::default(), Vec::new());
        for tool in &catalog.tools {
            let only_reads = tool.id.ends_with("_reader") || tool.id == "web_scraper";
            for keyword in &tool.keywords {
                for span in words.find(keyword).into_iter().filter(|span| !span.clone().any(&is_taken)) {
                    if !(only_reads && is_written(words, &span)) {
                        found.push((keyword.contains('*'), span, &*tool.id));
                    } else if tool.id == "pdf_reader" {
                        tools.written_pdfs.push(span);
                    }
                }
            }
        }
        let servers = words.find("mcp").into_iter().filter(|span| !is_taken(span.start));
        found.extend(
            servers.filter(|_| catalog.tool("mcp_client").is_some()).map(|span| (true, span, "mcp_client")),
        );
        // Of phrases that share a word, the exact and then the longer one holds: "vector database".
        found.sort_by_key(|(has_gap, span, _)| (*has_gap, Reverse(span.len()), span.start));
        let mut taken = vec![false; words.len()];
        for (_, span, template) in found {
            if !taken[span.clone()].contains(&true) {
                taken[span.clone()].fill(true);
                tools.add(template, span);
            }
        }
        if catalog.tool(RETRIEVAL).is_some() {
            tools.find_retrieval(words, is_taken);
        }
        tools
    }

    pub fn add(&mut self, template: &str, span: Span) {
        let at = self.all.iter().position(|tool| tool.id == template).unwrap_or_else(|| {
            self.all.push(ToolWish::of(template));
            self.all.len() - 1
        });
        self.all[at].spans.push(span);
    }

    pub fn has(&self, template: &str) -> bool {
        self.all.iter().any(|tool| tool.template == template)
    }

    /// Questions about a collection of documents are answered by searching it, not by reading one file.
    fn find_retrieval(&mut self, words: &Words, is_taken: impl Fn(usize) -> bool) {
        let is_collection = |&at: &usize| {
            let phrase = words.phrase(at);
            let is_many =
                words.all[at].text.ends_with('s') || words.is(at, "documentation handbook folder faq");
            let lead = words.start(at, Gap::Comma).max(phrase.start.saturating_sub(6))..phrase.start;
            let is_asked = words.has(
                &(words.start(at, Gap::Sentence)..at),
                "question answer chat chatbot search retrieve retrieval index rag q query",
            );
            is_many
                && is_asked
                && !words.all[at].negated
                && !is_taken(at)
                && lead.clone().any(|word| {
                    words.is(word, "from over about with in using on across search searches index indexes")
                })
                && !is_written(words, &(at..at + 1))
        };
        let is_elsewhere = |at: usize| words.phrase(at).any(|word| outside::is_name(words, word));
        for at in (0..words.len())
            .filter(|&at| words.is_form(at, DOCUMENTS))
            .filter(is_collection)
            .filter(|&at| !is_elsewhere(at))
        {
            self.add(RETRIEVAL, words.phrase(at));
        }
        let Some(search) = self.all.iter().find(|tool| tool.template == RETRIEVAL) else { return };
        let sentences: Vec<_> = search.spans.iter().map(|span| words.sentence(span.start)).collect();
        let is_searched = |span: &Span| !words.is(span.start, "csv") && within(&sentences, span.start);
        let mut spans = Vec::new();
        for reader in self.all.iter_mut().filter(|tool| tool.template.ends_with("_reader")) {
            spans.extend(reader.spans.extract_if(.., |span| is_searched(span)));
        }
        self.all.retain(|tool| !tool.spans.is_empty());
        spans.into_iter().for_each(|span| self.add(RETRIEVAL, span));
        self.settings
            .extend(words.find_any("markdown files|text files|keep * index|index * kept|between runs"));
    }

    /// Puts the tools in the prompt's order, and gives each the address or the folder that is named with it.
    pub fn settle(&mut self, words: &Words, catalog: &Catalog) {
        self.all.iter_mut().for_each(|tool| tool.spans.sort_by_key(|span| span.start));
        self.all.sort_by_key(|tool| tool.spans.first().map_or(usize::MAX, |span| span.start));
        for tool in &mut self.all {
            let (input, find): (_, FindInput) = match &*tool.template {
                "http_client" => ("base_url", address),
                "mcp_client" => ("url", address),
                "file_reader" | "pdf_reader" => ("input_dir", folder),
                "file_writer" => ("output_dir", folder),
                RETRIEVAL => ("folder", folder),
                _ => continue,
            };
            let is_free = |(_, span): &(String, Span)| !self.settings.contains(span);
            let near =
                tool.spans.iter().flat_map(|span| span.start..words.part_end(span.end - 1).min(span.end + 6));
            let Some((value, span)) = near.filter_map(|at| find(words, at)).find(is_free) else { continue };
            let inputs = BTreeMap::from([(input.to_owned(), Value::from(value))]);
            match catalog.tool(&tool.template).is_some_and(|it| it.resolve(&inputs).1.is_empty()) {
                true => tool.inputs = inputs,
                false => self.bad_folders.push(span.clone()),
            }
            self.settings.push(span);
        }
    }
}

impl ToolWish {
    pub fn of(template: &str) -> Self {
        Self {
            id: template.into(),
            template: template.into(),
            inputs: BTreeMap::new(),
            acts: template == "file_writer",
            is_guess: false,
            spans: Vec::new(),
        }
    }
}

/// All that is typed around the word at `at` with no space, less the sentence's punctuation.
fn unbroken<'a>(words: &Words<'a>, at: usize) -> (&'a str, Span) {
    let bytes = &words.all[at].bytes;
    let before = words.prompt[..bytes.start].trim_end_matches(|c: char| !c.is_whitespace()).len();
    let text = words.prompt[before..].split_whitespace().next().unwrap_or_default();
    let span = words.all.partition_point(|word| word.bytes.start < before)
        ..words.all.partition_point(|word| word.bytes.start < before + text.len());
    let text = text.trim_start_matches(['(', '<', '"', '\'', '`', '“']);
    (text.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '>', '"', '\'', '`', '”']), span)
}

/// "The API at https://api.example.com".
fn address(words: &Words, at: usize) -> Option<(String, Span)> {
    let (text, span) = unbroken(words, at);
    let rest = text.strip_prefix("http://").or(text.strip_prefix("https://"))?;
    (!rest.is_empty()).then(|| (text.into(), span))
}

/// "./docs", "docs/", "the manuals folder", "a folder called manuals".
fn folder(words: &Words, at: usize) -> Option<(String, Span)> {
    let (text, span) = unbroken(words, at);
    let is_file = text.rsplit('/').next().is_some_and(|last| last.contains('.'));
    let is_path = text.ends_with('/')
        || text.starts_with(['.', '/', '~']) && text.contains('/')
        || (text.contains('/') && words.follows(span.start, "in from under folder directory"));
    let is_named = (words.is(span.end, "folder directory")
        && words.gap(span.end) == Gap::Space
        && words.follows(span.start, "the my our"))
        || (words.follows(span.start, "called named") && words.follows(span.start - 1, "folder directory"))
        || (words.follows(span.start, "folder directory")
            && !words.is(at, GRAMMAR)
            && words.phrase(at).end == span.end);
    let is_described = words.is(at, "local same given whole project full");
    let name = text.trim_start_matches("./").trim_end_matches('/');
    ((is_path || is_named) && !is_file && !is_described && !text.contains("://")).then(|| (name.into(), span))
}

/// Whether a format is named as the result, as in "saves it as a PDF", and so is nothing to read.
fn is_written(words: &Words, span: &Span) -> bool {
    const MAKING: &str = "write save export generate create produce output store";
    // In "create a PDF agent", what is made is the agent.
    let head = kind::head(words);
    let first = if kind::names_agents(words, &head) { head.start } else { 0 };
    let before =
        (words.start(span.start, Gap::Comma).max(span.start.saturating_sub(7)).max(first)..=span.start).rev();
    let mut nearest = before.map(|at| &words.all[at]).filter(|word| {
        word.is("from of about on in using with for into")
            || word.is_form_of(MAKING)
            || activities::of_verb(word).is_some()
    });
    nearest
        .find(|word| !word.is("report reports results summary"))
        .is_some_and(|word| word.is_form_of(MAKING) || word.is("into"))
}
