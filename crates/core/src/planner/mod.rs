//! From a prompt to a spec: by keywords alone, or with one call to a model.
//!
//! `wishes` and `steps` read the prompt, `design` arranges the work and `compose` writes the spec. Every word ends
//! up in one of the `parts` of the request, and a part that the plan does not see to is listed in `unmet`.
//! `coverage` holds a model's plan to the same parts.

mod activities;
mod approval;
mod compose;
mod conditions;
mod control;
mod coverage;
mod design;
mod examples;
mod handoffs;
mod kind;
mod labels;
mod ledger;
mod lexicon;
mod llm;
mod model;
mod naming;
mod negation;
mod offer;
mod outside;
mod parts;
mod reply;
mod roles;
mod rules;
mod shapes;
mod steps;
#[cfg(test)]
mod tests;
mod timing;
mod tools;
mod wishes;
mod words;

use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use model::ModelPlanner;

use self::design::Design;
use self::words::{Span, Words};
use crate::catalog::Catalog;
use crate::spec::{self, Normalised, names};
use crate::text::{one_line, without_bom};
use crate::{Code, Error, ErrorAction, Kind, Result, limits};

/// What the user chose outright. Each overrides what the prompt suggests.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Choices {
    pub kind: Option<Kind>,
    pub framework: Option<String>,
    pub language: Option<String>,
    pub tools: Option<Vec<String>>,
}

/// A language that code projects can be written in, and the phrases that ask for it.
#[derive(Debug, Clone)]
pub struct Language {
    pub id: String,
    pub keywords: Vec<String>,
}

/// What a prompt asks for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Detection {
    pub kind: Kind,
    /// An agent project's framework.
    pub framework: Option<String>,
    /// A code project's language, if the prompt or an option names one.
    pub language: Option<String>,
    /// A language that the prompt asks for and that no language pack covers, as it was typed.
    pub unsupported_language: Option<String>,
    /// An agent project's tool templates.
    pub tools: Vec<String>,
    /// An agent project's roles, in the order in which they work.
    pub roles: Vec<String>,
    pub complexity: Complexity,
    /// The words that decided each of these. A default or an option has none.
    pub clues: Vec<Clue>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Complexity {
    Simple,
    Moderate,
    Complex,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Clue {
    pub about: About,
    /// What was decided, such as `agents`, `langgraph` or `web_search`.
    pub value: String,
    /// The prompt's own words.
    pub words: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ClueSubject")]
pub enum About {
    Kind,
    Framework,
    Language,
    Provider,
    Tool,
    Feature,
}

impl Clue {
    fn new(about: About, value: &str, words: &Words, span: &Span) -> Self {
        Self { about, value: value.into(), words: one_line(words.typed(span)) }
    }
}

/// Reads a prompt without a model.
pub fn detect(
    prompt: &str,
    choices: &Choices,
    catalog: &Catalog,
    languages: &[Language],
) -> Result<Detection> {
    let (words, choices) = (read(prompt)?, choices.checked(catalog)?);
    let language = choices.language.as_deref().map(|typed| language_id(typed, languages)).transpose()?;
    let mut clues = Vec::new();
    let kind = choices.implied_kind(language.as_deref())?.unwrap_or_else(|| {
        let (kind, span) =
            kind::kind(&words, wishes::framework_as_evidence(&words, catalog).as_ref(), languages);
        let value = if kind == Kind::Agents { "agents" } else { "code" };
        clues.extend(span.map(|span| Clue::new(About::Kind, value, &words, &span)));
        kind
    });
    if kind == Kind::Agents {
        let design = Design::new(&words, &choices, catalog)?;
        return Ok(Detection {
            kind,
            framework: Some(design.framework.id.clone()),
            language: None,
            unsupported_language: None,
            tools: design.wishes.tools.all.iter().map(|tool| tool.template.clone()).unique().collect(),
            roles: design.roles(),
            complexity: design.complexity(),
            clues: [clues, design.clues].concat(),
        });
    }
    let named = kind::language(&words, languages).filter(|_| language.is_none());
    let (packed, other) =
        (named.as_ref().filter(|n| !n.id.is_empty()), named.as_ref().filter(|n| n.id.is_empty()));
    clues.extend(packed.map(|named| Clue::new(About::Language, &named.id, &words, &named.span)));
    Ok(Detection {
        kind,
        framework: None,
        language: language.or(packed.map(|named| named.id.clone())),
        unsupported_language: other.map(|named| words.typed(&named.span).into()),
        tools: Vec::new(),
        roles: Vec::new(),
        complexity: match words.len() {
            ..25 => Complexity::Simple,
            25..120 => Complexity::Moderate,
            _ => Complexity::Complex,
        },
        clues,
    })
}

/// The keyword planner's spec for an agent project. It refuses what the chosen framework cannot do.
pub fn plan(prompt: &str, choices: &Choices, catalog: &Catalog) -> Result<Normalised> {
    let (words, choices) = (read(prompt)?, choices.checked(catalog)?);
    let design = Design::new(&words, &choices, catalog)?;
    planned(&design, &words, catalog)
}

fn planned(design: &Design, words: &Words, catalog: &Catalog) -> Result<Normalised> {
    let planned = spec::from_value(design.spec(words, catalog), catalog).map_err(|refusal| {
        let message = format!("This cannot be built with {}.", design.framework.name);
        let hint = "Change the request, or choose another framework with --framework.";
        Code::Unsupported
            .error(message, hint)
            .with_action(ErrorAction::ChangeRequest)
            .with_findings(refusal.findings)
    })?;
    let planned = match &design.wishes.consent {
        Some(consent) => {
            approval::before_effects(planned, &consent.scope(words, &design.wishes.tools), catalog)?
        }
        None => planned,
    };
    // The user wrote no spec, so there is nothing of theirs to report as repaired.
    Ok(Normalised { repairs: Vec::new(), ..planned })
}

fn read(prompt: &str) -> Result<Words<'_>> {
    limits::PROMPT_BYTES.check(prompt.len() as u64)?;
    if without_bom(prompt).trim().is_empty() {
        let hint = "Describe what to build, such as \"a team that researches a topic and writes a brief\".";
        return Err(Code::EmptyPrompt.error("The prompt is empty.", hint));
    }
    if prompt.contains('\0') {
        return Err(
            Code::NotText.error("The prompt has a NUL character.", "Remove it, or type the prompt again.")
        );
    }
    Ok(Words::new(prompt))
}

fn unknown(code: Code, noun: &str, typed: &str, known: &[&str]) -> Error {
    code.error(format!("There is no {noun} {typed:?}."), names::suggest(typed, known))
}

fn language_id(typed: &str, languages: &[Language]) -> Result<String> {
    let is_named = |language: &&Language| {
        language.keywords.iter().chain([&language.id]).any(|name| name.eq_ignore_ascii_case(typed.trim()))
    };
    let ids: Vec<_> = languages.iter().map(|language| language.id.as_str()).collect();
    let found = languages.iter().find(is_named).map(|language| language.id.clone());
    found.ok_or_else(|| unknown(Code::UnknownLanguage, "language", typed, &ids))
}

impl Choices {
    /// The same choices, with the framework and tools as the catalog spells them.
    fn checked(&self, catalog: &Catalog) -> Result<Self> {
        let id = |code, noun: &str, typed: &str, known: Vec<&str>| {
            let id = names::spelled(typed, &known).map(str::to_owned);
            id.ok_or_else(|| match catalog.broken_folder(&format!("{noun}s"), typed) {
                Some(broken) => {
                    let message =
                        format!("The template folder {} is broken: {}", broken.folder, broken.reason);
                    Code::BrokenTemplate.error(message, "Mend that folder, or choose another.")
                }
                None => unknown(code, noun, typed, &known),
            })
        };
        let framework = |typed: &String| {
            let known = catalog.frameworks.iter().map(|framework| &*framework.id).collect();
            id(Code::UnknownFramework, "framework", typed, known)
        };
        let tool = |typed: &String| {
            id(Code::UnknownTool, "tool", typed, catalog.tools.iter().map(|tool| &*tool.id).collect())
        };
        Ok(Self {
            framework: self.framework.as_ref().map(framework).transpose()?,
            tools: self.tools.as_ref().map(|tools| tools.iter().map(tool).collect()).transpose()?,
            ..self.clone()
        })
    }

    fn implied_kind(&self, language: Option<&str>) -> Result<Option<Kind>> {
        let for_agents =
            self.framework.is_some() || self.tools.as_ref().is_some_and(|tools| !tools.is_empty());
        let kind = self.kind.or(for_agents.then_some(Kind::Agents)).or(language.map(|_| Kind::Code));
        let (message, hint) = match (kind, language) {
            (Some(Kind::Code), _) if for_agents => (
                "A code project has no agent framework or tools.".into(),
                "Leave those out, or use --kind agents.",
            ),
            (Some(Kind::Agents), Some(other)) if other != "python" => (
                format!("Agent projects are written in Python, not {other}."),
                "Leave the language out, or use --kind code with no framework.",
            ),
            _ => return Ok(kind),
        };
        Err(Code::ConflictingOptions.error(message, hint).with_action(ErrorAction::ChooseKind))
    }
}
