//! What a prompt asks of an agent project besides its steps: framework, model, tools and options.

use std::cmp::Reverse;

use super::words::{Gap, Span, Words, overlap};
use super::{activities, kind};
use crate::catalog::{Catalog, Feature};
use crate::spec::ArtifactMode;

const FEATURES: [(Feature, &str); 4] = [
    (
        Feature::McpWrapper,
        "as * mcp server|as * mcp tool|expose * mcp|serve * mcp|mcp wrapper|wrap * mcp|available * mcp|mcp endpoint",
    ),
    (
        Feature::ServeApi,
        "as * api|expose * api|expose * endpoint|expose * http|serve * api|serve * http|behind * api|fastapi|\
         health check|health endpoint|as a web service",
    ),
    (
        Feature::Approval,
        "human approval|human in the loop|human review|human sign off|manual approval|approval step|approval gate|\
         ask * approval|ask * confirmation|ask * permission|ask * before|wait * approval|require * approval|\
         need * approval|pause * approval|my approval|with approval|after approval|human * approve|person * approve|\
         user * approve|i approve|i confirm|human * confirm|user * confirm|approved by * human|human * sign off",
    ),
    (
        Feature::Repeat,
        "until|review loop|revision loop|feedback loop|reflection loop|in a loop|loop back|send * back|go back to",
    ),
];

const MODES: [(ArtifactMode, &str); 3] = [
    (ArtifactMode::YamlOnly, "yaml only|only yaml|only in yaml|just yaml|pure yaml"),
    (ArtifactMode::CodeAndYaml, "code and yaml|yaml and code|python and yaml|yaml and python"),
    (ArtifactMode::CodeOnly, "code only|python only|pure python|no yaml|without yaml"),
];

const PRODUCTION: &str =
    "production ready|production grade|production tier|for production|dockerfile|dockerise|with docker";

/// Actions that need a function of the user's own: its id, its description and the phrases that ask for it.
const STUBS: [(&str, &str, &str); 9] = [
    (
        "send_email",
        "Send an email.",
        "send * email|email * send|by email|via email|email me|email it|email them|emails the|emails a",
    ),
    ("read_email", "Read email from the inbox.", "inbox|gmail|imap|read email|my email"),
    ("post_to_slack", "Post a message to Slack.", "to slack|on slack|in slack|slack channel|slack message"),
    ("send_text_message", "Send a text message.", "sms|twilio|whatsapp"),
    (
        "use_calendar",
        "Read or change the calendar.",
        "google calendar|my calendar|calendar event|calendar invite",
    ),
    ("use_issue_tracker", "Read or change issues in the tracker.", "jira|github issue|zendesk"),
    (
        "post_to_social_media",
        "Publish a post.",
        "post * to twitter|post * to linkedin|post * on twitter|post * on linkedin",
    ),
    (
        "run_code",
        "Run code somewhere safe, and return its output.",
        "run code|execute code|run tests|code interpreter",
    ),
    ("make_image", "Make an image from a description.", "generate * image|create * image|text to image"),
];

/// What no spec can express.
const UNMET: [(&str, &str); 4] = [
    (
        "Running on a schedule: the project runs once each time that it is started.",
        "every morning|every day|every hour|every week|every night|every monday|each morning|each day|on a schedule|cron|\
         every * minutes|run * daily|run * weekly",
    ),
    (
        "Memory between runs: each run starts afresh.",
        "remember|long term memory|with memory|conversation history",
    ),
    (
        "A user interface: the project runs on the command line.",
        "web ui|web interface|chat ui|streamlit|gradio|frontend",
    ),
    (
        "Changing a database: the tools only read.",
        "insert * database|update the database|save * database|store * database|write * to a database",
    ),
];

#[derive(Debug, Clone)]
pub(super) struct ToolWish {
    pub id: String,
    pub template: String,
    /// For a stub, what the user's function is to do.
    pub purpose: Option<&'static str>,
    /// Where the prompt asks for it; nowhere if an option did.
    pub spans: Vec<Span>,
}

impl ToolWish {
    /// Whether it changes something, and does not merely look.
    pub fn acts(&self) -> bool {
        self.template == "file_writer" || (self.purpose.is_some() && self.id != "read_email")
    }

    /// The address that is given with it: "the API at https://api.example.com".
    pub fn address<'a>(&self, words: &Words<'a>) -> Option<&'a str> {
        let near = self.spans.iter().flat_map(|span| span.start..span.end + 3);
        near.filter(|&at| words.is(at, "http https")).find_map(|at| {
            let address = words.prompt[words.all[at].bytes.start..].split_whitespace().next()?;
            let address = address.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '>', '"', '\'', '`']);
            let rest = address.strip_prefix("http://").or(address.strip_prefix("https://"))?;
            (!rest.is_empty()).then_some(address)
        })
    }
}

#[derive(Default)]
pub(super) struct Wishes {
    pub framework: Option<(String, Span)>,
    pub provider: Option<(String, Span)>,
    pub model: Option<String>,
    pub mode: Option<(ArtifactMode, Span)>,
    pub production: Option<Span>,
    pub features: Vec<(Feature, Span)>,
    pub tools: Vec<ToolWish>,
    pub unmet: Vec<String>,
}

impl Wishes {
    pub fn read(words: &Words, catalog: &Catalog) -> Self {
        let mut wishes = Self {
            framework: framework(words, catalog),
            mode: MODES.iter().find_map(|&(mode, phrases)| Some((mode, words.first(phrases)?))),
            production: words.first(PRODUCTION),
            unmet: UNMET
                .iter()
                .filter(|(_, cues)| words.first(cues).is_some())
                .map(|&(what, _)| what.into())
                .collect(),
            ..Self::default()
        };
        for (feature, phrases) in FEATURES {
            // "Human in the loop" is no loop, and "as an MCP server" is no API.
            let free = words.find_any(phrases).into_iter().find(|span| !wishes.claims(span));
            wishes.features.extend(free.map(|span| (feature, span)));
        }
        let providers = catalog.providers.iter().flat_map(|provider| {
            let spans = provider.keywords.iter().flat_map(|keyword| words.find(keyword));
            spans.map(|span| (provider.id.clone(), span))
        });
        // "Research OpenAI's latest release" is about a provider, and does not ask for it.
        let is_asked = |span: &Span| {
            let mut before = (span.start.saturating_sub(3)..span.start)
                .take_while(|&at| words.gap(at + 1) < Gap::Sentence);
            span.start < kind::head(words).end
                || words.is(span.end, "model models")
                || before.any(|at| words.is(at, "using use uses with on via by through provider model"))
        };
        wishes.provider =
            providers.filter(|(_, span)| !wishes.claims(span) && is_asked(span)).min_by_key(|(id, span)| {
                // "gpt-oss on Ollama": the server decides, not the model's maker.
                (id != "ollama" && id != "watsonx", span.start)
            });
        wishes.model = wishes.provider.as_ref().and_then(|(provider, _)| model(words.prompt, provider));
        wishes.read_tools(words, catalog);
        wishes
    }

    pub fn feature(&self, wanted: Feature) -> Option<&Span> {
        self.features.iter().find(|(feature, _)| *feature == wanted).map(|(_, span)| span)
    }

    /// Where the framework is named, unless by words that web pages use too: "no framework", "React style".
    pub fn framework_as_evidence(&self, words: &Words) -> Option<&Span> {
        let (id, span) = self.framework.as_ref()?;
        let typed = words.typed(span);
        (id != "react" || typed.contains("ReAct") || typed.to_lowercase().contains("agent")).then_some(span)
    }

    /// Whether some of these words have been given a meaning already.
    fn claims(&self, span: &Span) -> bool {
        let named = self.framework.iter().map(|(_, span)| span);
        named.chain(self.features.iter().map(|(_, span)| span)).any(|other| overlap(span, other))
    }

    fn read_tools(&mut self, words: &Words, catalog: &Catalog) {
        let (mut found, mut writes_pdf) = (Vec::new(), false);
        for tool in &catalog.tools {
            let only_reads = tool.id.ends_with("_reader") || tool.id == "web_scraper";
            for keyword in &tool.keywords {
                for span in words.find(keyword).into_iter().filter(|span| !self.claims(span)) {
                    if only_reads && is_written(words, &span) {
                        writes_pdf |= tool.id == "pdf_reader";
                    } else {
                        found.push((keyword.contains('*'), span, &*tool.id, &*tool.id, None));
                    }
                }
            }
        }
        if writes_pdf {
            self.unmet.push("Making a PDF: results are text.".into());
        }
        if let Some(stub) = catalog.tool("custom") {
            for (id, purpose, phrases) in STUBS {
                let spans = words.find_any(phrases).into_iter();
                found.extend(spans.map(|span| (true, span, id, &*stub.id, Some(purpose))));
            }
        }
        // Of phrases that share a word, the exact and then the longer one holds: "vector database".
        found.sort_by_key(|(has_gap, span, ..)| (*has_gap, Reverse(span.len()), span.start));
        let mut taken = vec![false; words.len()];
        for (_, span, id, template, purpose) in found {
            if taken[span.clone()].contains(&true) {
                continue;
            }
            taken[span.clone()].fill(true);
            match self.tools.iter_mut().find(|tool| tool.id == id) {
                Some(tool) => tool.spans.push(span),
                None => self.tools.push(ToolWish {
                    id: id.into(),
                    template: template.into(),
                    purpose,
                    spans: vec![span],
                }),
            }
        }
        self.tools.iter_mut().for_each(|tool| tool.spans.sort_by_key(|span| span.start));
        self.tools.sort_by_key(|tool| tool.spans[0].start);
    }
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

/// A model's exact name, such as `gpt-4o` or `ollama/qwen3:8b`.
fn model(prompt: &str, provider: &str) -> Option<String> {
    let starts: &[&str] = match provider {
        "openai" => &["gpt-"],
        "anthropic" => &["claude-"],
        "gemini" => &["gemini-"],
        "watsonx" => &["ibm/", "meta-llama/", "mistralai/"],
        "ollama" => &["llama", "qwen", "mistral", "gemma", "phi", "granite", "deepseek", "gpt-oss"],
        _ => &[],
    };
    let tokens =
        prompt.split_whitespace().map(|token| token.trim_matches(|c: char| !c.is_ascii_alphanumeric()));
    tokens.take(5_000).map(str::to_ascii_lowercase).find_map(|token| {
        let named = token.strip_prefix(provider).and_then(|rest| rest.strip_prefix('/')).map(str::to_owned);
        let is_model = starts.iter().any(|start| token.starts_with(start))
            && token.contains(|c: char| c.is_ascii_digit());
        named.or(is_model.then_some(token)).filter(|name| name.chars().all(|c| c.is_ascii_graphic()))
    })
}
