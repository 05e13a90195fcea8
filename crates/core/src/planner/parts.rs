//! The parts of a request, what each needs, and how `unmet` speaks of one.

use itertools::Itertools as _;

use super::activities::Activity;
use super::words::{Span, Words};
use crate::catalog::{Catalog, Feature, Framework, Needs};
use crate::spec::ArtifactMode;

/// Of a long document, the first of these say enough.
const MAX_LINES: usize = 20;
const MAX_QUOTED_WORDS: usize = 30;

pub(super) const STREAMING: &str = "only a project with code streams its answers.";
pub(super) const RULE_FOR_TOOL: &str = "a guardrail checks answers, and cannot stop a tool's call.";

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Need {
    /// A step that a model does with text alone.
    Work(&'static Activity),
    /// Something about the manner or the subject of the work.
    Detail,
    Feature(Feature),
    Tool {
        template: String,
        acts: bool,
        is_guess: bool,
    },
    Framework(String),
    Provider(String),
    /// A service, a framework or a model that nothing in the plan stands for.
    Name,
    /// Words that no reader understood.
    Unknown,
    /// What no spec can express, and why.
    Impossible(&'static str),
}

#[derive(Debug, Clone)]
pub(super) struct Part {
    pub span: Span,
    /// As the user typed them.
    pub words: String,
    pub need: Need,
    /// Whether the keyword planner's spec sees to it.
    pub is_met: bool,
}

impl Part {
    pub fn new(words: &Words, span: &Span, need: Need) -> Self {
        let end = span.end.min(span.start + MAX_QUOTED_WORDS);
        let typed = words.quoted(&(span.start..end)) + if end < span.end { " ..." } else { "" };
        let is_met = !matches!(need, Need::Name | Need::Unknown | Need::Impossible(_));
        Self { span: span.clone(), words: typed, need, is_met }
    }

    /// Its line in `unmet`, for a plan in this framework and mode.
    fn line(&self, framework: &Framework, mode: ArtifactMode, catalog: &Catalog) -> String {
        let name = &framework.name;
        let reason = match &self.need {
            Need::Impossible(reason) => reason.to_string(),
            Need::Feature(feature) if !framework.has_feature(mode, *feature) => {
                let able = catalog.supporting(&Needs { features: vec![*feature], ..Needs::default() });
                let able = able.first().map(|other| format!("; {} would", other.name)).unwrap_or_default();
                format!("{name} does not support {}{able}.", feature.in_words())
            }
            Need::Feature(feature) => format!("the plan is without {}.", feature.in_words()),
            Need::Tool { template, .. } if !framework.has_tool(mode, template) => {
                format!("{name} has no tool for this.")
            }
            Need::Tool { .. } => "no agent has a tool for this.".into(),
            Need::Framework(_) => format!("the plan uses {name}."),
            Need::Name | Need::Provider(_) => "the plan has no such framework, model or service.".into(),
            Need::Work(_) | Need::Detail | Need::Unknown => "nothing in the plan does this.".into(),
        };
        format!("\"{}\": {reason}", self.words)
    }
}

/// The lines of `unmet` for these parts.
pub(super) fn lines<'a>(
    parts: impl Iterator<Item = &'a Part>,
    framework: &Framework,
    mode: ArtifactMode,
    catalog: &Catalog,
) -> Vec<String> {
    let mut lines = parts.map(|part| part.line(framework, mode, catalog)).unique().collect_vec();
    if lines.len() > MAX_LINES + 1 {
        let more = lines.drain(MAX_LINES..).count();
        lines.push(format!("{more} more parts of the request, after those above."));
    }
    lines
}
