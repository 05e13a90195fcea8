//! What a prompt asks of an agent project besides its steps: framework, model, tools, features and rules.
//!
//! Each reader passes over the words that an earlier one took, so their order decides what words mean.

use std::cmp::Reverse;

use super::approval::Consent;
use super::conditions::Conditions;
use super::examples::{self, Example};
use super::handoffs::Handoff;
use super::labels::Labels;
use super::lexicon::GRAMMAR;
use super::llm::{self, Llm};
use super::rules::Rules;
use super::shapes::{Each, Typed};
use super::steps::Marks;
use super::tools::Tools;
use super::words::{Gap, Span, Words, within};
use super::{control, kind, timing};
use crate::catalog::{Catalog, Feature};
use crate::spec::ArtifactMode;

const SERVERS: [(Feature, &str); 2] = [
    (
        Feature::McpWrapper,
        "as * mcp server|as * mcp tool|expose * mcp|serve * mcp|mcp wrapper|wrap * mcp|available * mcp|mcp endpoint",
    ),
    (
        Feature::ServeApi,
        "as * api|expose * api|expose * endpoint|expose * http|serve * api|serve * http|behind * api|fastapi|\
         health check|health endpoint|as a web service|over http|http endpoint",
    ),
];
const LOOPS: &str = "until|review loop|revision loop|feedback loop|reflection loop|in a loop|loop back|\
    send * back|go back to";
/// These take the rest of their clause: "remembers what I said".
const MEMORY: &str = "remember|memory|conversation history|chat history|message history|multi turn|follow up question|\
    keep * context|keep * history|keep * conversation|previous messages|earlier messages|earlier turns";
const CHAT: &str = "chatbot|chat|conversational|ask me questions|interview me|quiz me|back and forth";
const STREAMING: &str = "stream * answer|stream * response|stream * output|stream * token|stream * reply|\
    stream * result|streaming|streamed|streams it|token by token";

const MODES: [(ArtifactMode, &str); 3] = [
    (ArtifactMode::YamlOnly, "yaml only|only yaml|only in yaml|just yaml|pure yaml"),
    (ArtifactMode::CodeAndYaml, "code and yaml|yaml and code|python and yaml|yaml and python"),
    (ArtifactMode::CodeOnly, "code only|python only|pure python|no yaml|without yaml"),
];

const PRODUCTION: &str =
    "production ready|production grade|production tier|for production|dockerfile|dockerise|with docker";

#[derive(Default)]
pub(super) struct Wishes {
    pub framework: Option<(String, Span)>,
    pub llm: Option<Llm>,
    pub temperature: Option<(f64, Span)>,
    pub mode: Option<(ArtifactMode, Span)>,
    pub production: Vec<Span>,
    pub streaming: Vec<Span>,
    /// Every feature that is asked for, with the words that ask.
    pub features: Vec<(Feature, Span)>,
    pub examples: Vec<Example>,
    pub consent: Option<Consent>,
    pub conditions: Conditions,
    pub labels: Option<Labels>,
    pub handoff: Option<Handoff>,
    pub typed: Option<Typed>,
    pub each: Option<Each>,
    pub rules: Rules,
    /// Schedules and triggers.
    pub timing: Vec<Span>,
    pub tools: Tools,
    /// The words that have a meaning of their own, and so start no step and ask for no tool.
    pub taken: Vec<Span>,
    /// Where something other than a step is said.
    stops: Vec<usize>,
}

impl Wishes {
    pub fn read(words: &Words, catalog: &Catalog) -> Self {
        let mut wishes = Self { examples: examples::find(words), ..Self::default() };
        for span in wishes.examples.iter().map(|example| example.span.clone()).collect::<Vec<_>>() {
            wishes.take_aside(Feature::Evals, span);
        }
        wishes.read_settings(words, catalog);
        wishes.read_control(words);
        wishes.read_answers(words);
        // A condition may need a tool to be decided: "if the database has it".
        let is_tested = |at: usize| within(wishes.conditions.stated(), at);
        let is_consent = |at: usize| within(wishes.consent.iter().map(|it| &it.span), at);
        wishes.tools =
            Tools::find(words, catalog, |at| wishes.is_taken(at) && !is_tested(at) && !is_consent(at));
        wishes
    }

    fn read_settings(&mut self, words: &Words, catalog: &Catalog) {
        self.framework = framework(words, catalog);
        self.taken.extend(self.framework.iter().map(|(_, span)| {
            // "Google ADK", "the OpenAI Agents SDK".
            span.start - usize::from(words.follows(span.start, "google ibm"))..span.end
        }));
        // "LangChain and LangGraph" name it twice.
        let named = self.framework.as_ref().and_then(|(id, _)| catalog.framework(id));
        self.taken.extend(named.iter().flat_map(|it| &it.keywords).flat_map(|keyword| words.find(keyword)));
        self.mode = MODES.iter().find_map(|&(mode, phrases)| Some((mode, words.first(phrases)?)));
        self.temperature = llm::temperature(words);
        self.production = words.find_any(PRODUCTION);
        let others =
            self.mode.iter().map(|(_, span)| span).chain(self.temperature.iter().map(|(_, span)| span));
        self.taken.extend(others.chain(&self.production).cloned());
        for (feature, phrases) in SERVERS {
            // "As an MCP server" is no API.
            for span in self.free(words, phrases) {
                self.take(feature, span);
            }
        }
        self.streaming = self.free(words, STREAMING);
        self.streaming.retain(|span| !words.is(span.end, "service services platform platforms data video"));
        self.taken.extend(self.streaming.clone());
        self.llm = Llm::find(words, catalog, |at| self.is_taken(at));
        self.taken.extend(self.llm.iter().flat_map(|llm| llm.spans.clone()));
    }

    fn read_control(&mut self, words: &Words) {
        // "Human in the loop" and "until I approve" are no loops.
        self.consent = Consent::find(words, |at| self.is_taken(at));
        if let Some(span) = self.consent.as_ref().map(|consent| consent.span.clone()) {
            self.take_aside(Feature::Approval, span);
        }
        self.timing = timing::find(words, |at| self.is_taken(at));
        self.taken.extend(self.timing.clone());
        self.stops.extend(self.timing.iter().filter(|span| span.len() > 4).map(|span| span.start));
        self.conditions = Conditions::find(words, |at| self.is_taken(at));
        for span in self.conditions.stated().chain(&self.conditions.remarks).cloned().collect::<Vec<_>>() {
            self.stops.push(span.start);
            self.taken.push(span);
        }
        self.features.extend(self.conditions.decisions.iter().map(|it| (Feature::When, it.span())));
        let mut loops = self.free(words, LOOPS);
        // "Until" says most about the loop.
        loops.sort_by_key(|cue| !words.is(cue.start, "until"));
        self.taken.extend(loops.iter().cloned());
        if let Some(cue) = loops.into_iter().next() {
            let end = words.end(cue.start, Gap::Comma);
            match words.is(cue.start, "until") {
                true => {
                    let end = (cue.end..end).find(|&at| words.is(at, "then before")).unwrap_or(end);
                    self.take_aside(Feature::Repeat, cue.start..end);
                }
                false => self.take(Feature::Repeat, cue),
            }
        } else if let Some(condition) = self.conditions.of_loops.first() {
            self.features.push((Feature::Repeat, condition.clone()));
        }
        if self.feature(Feature::Repeat).is_some() {
            self.taken.extend(control::rounds(words).map(|(span, _)| span));
        }
        if self.conditions.decisions.is_empty() {
            let labels = Labels::find(words).filter(|labels| !self.is_taken(labels.list.start));
            self.handoff =
                Handoff::find(words, labels.is_some()).filter(|handoff| !self.is_taken(handoff.cue.start));
            self.labels = labels.filter(|_| self.handoff.is_none());
        }
        self.features.extend(self.handoff.iter().map(|handoff| (Feature::Handoffs, handoff.cue.clone())));
        if let Some(list) = self.labels.as_ref().map(|labels| labels.list.clone()) {
            self.features.push((Feature::When, list));
        }
    }

    fn read_answers(&mut self, words: &Words) {
        let is_saved =
            |at: usize| words.has(&(words.start(at, Gap::Comma).max(at.saturating_sub(4))..at), "save read");
        self.typed = Typed::find(words, |at| self.is_taken(at) || is_saved(at));
        if let Some(span) = self.typed.as_ref().map(|typed| typed.span.clone()) {
            self.take(Feature::Output, span);
        }
        self.rules = Rules::find(words, |at| self.is_taken(at) || within(self.conditions.actions(), at));
        for rule in self.rules.rules.clone() {
            self.take_aside(Feature::Guardrail, rule);
        }
        self.taken.extend(self.rules.absences.clone());
        // After the rules, since "keep each tweet short" is one and goes through no list.
        self.each = Each::find(words, |at| self.is_taken(at));
        if let Some(each) = &self.each {
            self.stops.extend(each.leads(words).then_some(each.span.start));
            self.take(Feature::ForEach, each.span.clone());
        }
        for cue in
            self.free(words, MEMORY).into_iter().filter(|cue| !words.is(cue.end, "to leak leaks usage"))
        {
            let is_verb = words.is_form(cue.start, "remember keep");
            let stored =
                (cue.start.saturating_sub(2)..cue.start).find(|&at| words.is_form(at, "store save persist"));
            match stored.or(is_verb.then_some(cue.start)) {
                Some(start) => self.take_aside(Feature::Chat, start..words.part_end(cue.start)),
                None if words.is(cue.start, "memory") => self.take(Feature::Chat, words.phrase(cue.start)),
                None => self.take(Feature::Chat, cue),
            }
        }
        let chats = self
            .free(words, CHAT)
            .into_iter()
            .filter(|cue| !words.is(cue.end, "log logs transcript transcripts"));
        self.features.extend(chats.take(1).map(|cue| (Feature::Chat, cue)));
    }

    fn free(&self, words: &Words, phrases: &str) -> Vec<Span> {
        let is_free = |span: &Span| !self.is_taken(span.start) && !self.is_taken(span.end - 1);
        words.find_any(phrases).into_iter().filter(is_free).collect()
    }

    fn take(&mut self, feature: Feature, span: Span) {
        self.taken.push(span.clone());
        self.features.push((feature, span));
    }

    /// Takes words that also end the step before them.
    fn take_aside(&mut self, feature: Feature, span: Span) {
        self.stops.push(span.start);
        self.take(feature, span);
    }

    pub fn is_taken(&self, at: usize) -> bool {
        within(&self.taken, at)
    }

    pub fn feature(&self, wanted: Feature) -> Option<&Span> {
        self.features.iter().find(|(feature, _)| *feature == wanted).map(|(_, span)| span)
    }

    /// Whether the word at `at` is a framework's, a provider's or a model's name that the plan has.
    pub fn is_setting(&self, at: usize) -> bool {
        let named = self.llm.iter().flat_map(|llm| &llm.spans);
        within(named.chain(self.framework.iter().map(|(_, span)| span)), at)
    }

    /// What the reader of steps needs to know of all this.
    pub fn marks(&self, words: &Words) -> Marks {
        let mut skipped = vec![false; words.len()];
        // "a web scraper" is a tool; "searches the web" asks for one and is a step as well.
        let is_noun = |span: &&Span| {
            words.all[span.end - 1].text.ends_with("er") || words.is(span.end - 1, "calculator")
        };
        let tools = self.tools.all.iter().flat_map(|tool| &tool.spans).filter(is_noun);
        for span in self.taken.iter().chain(tools).chain(self.labels.iter().map(|labels| &labels.list)) {
            skipped[span.clone()].fill(true);
        }
        let specialities = self.handoff.iter().filter_map(|handoff| Some(&handoff.list.as_ref()?.list));
        specialities
            .filter(|list| words.follows(list.start, "for"))
            .for_each(|list| skipped[list.clone()].fill(true));
        // "Returns JSON" is a step as well.
        let returns =
            self.typed.iter().map(|typed| typed.span.start).filter(|&at| words.is_form(at, "return"));
        returns.for_each(|at| skipped[at] = false);
        let first_word = |span: &Span| {
            span.clone()
                .find(|&at| !words.is(at, "then just it should must do does not don't never please also"))
        };
        let is_forbidden_in_some_cases = |&at: &usize| {
            words.follows(at, "never not don't doesn't") && !words.all[at].negated && !words.is(at, GRAMMAR)
        };
        let after_each = self.each.iter().filter(|each| each.leads(words)).map(|each| each.span.end);
        Marks {
            skipped,
            stops: self.stops.clone(),
            verbs: (self.conditions.actions().filter_map(first_word))
                .chain(after_each)
                .chain((0..words.len()).filter(is_forbidden_in_some_cases))
                .chain(self.consent.iter().filter_map(|consent| consent.verb))
                .chain(self.handoff.iter().filter_map(|handoff| Some(handoff.verb(words)?.start)))
                .collect(),
            colleagues: self.handoff.as_ref().map_or(0..0, |handoff| handoff.colleagues.clone()),
        }
    }
}

fn framework(words: &Words, catalog: &Catalog) -> Option<(String, Span)> {
    let mut named: Vec<(&str, Span)> = Vec::new();
    for framework in &catalog.frameworks {
        // "React" alone is a verb or a library for web pages.
        let names =
            [&framework.id, &framework.name].into_iter().filter(|name| !name.eq_ignore_ascii_case("react"));
        let phrases = framework.keywords.iter().chain(names);
        named.extend(phrases.flat_map(|phrase| words.find(phrase)).map(|span| (&*framework.id, span)));
    }
    let spelled_out = words.find("react").into_iter().filter(|span| words.typed(span) == "ReAct");
    named.extend(spelled_out.map(|span| ("react", span)));
    let is_source = |span: &Span| words.follows(span.start, "from like than");
    let (id, span) =
        named.into_iter().min_by_key(|(_, span)| (is_source(span), span.start, Reverse(span.end)))?;
    let ends_head = |flow: &Span| flow.end == kind::head(words).end && !words.follows(flow.start, "cash");
    let is_flow = id == "crewai" && words.find("flow").iter().any(ends_head);
    let id = if is_flow { "crewai_flow" } else { id };
    catalog.framework(id).map(|framework| (framework.id.clone(), span))
}

/// Where a framework is named, unless by words that web pages use too: "no framework", "React style".
pub(super) fn framework_as_evidence(words: &Words, catalog: &Catalog) -> Option<Span> {
    let (id, span) = framework(words, catalog)?;
    let typed = words.typed(&span);
    (id != "react" || typed.contains("ReAct") || typed.to_lowercase().contains("agent")).then_some(span)
}
