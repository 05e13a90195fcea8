//! What an agent is shown of the project: the files that its task needs, each at several lengths.
//!
//! Outlines come from syntax trees, so they cost no model call.

use std::borrow::Cow;
use std::collections::BTreeSet;

use itertools::Itertools as _;
use serde_json::json;
use tenon_core::analysis::PlannedFile;
use tenon_core::paths::PathClass;
use tenon_core::prompt::{Brief, Excerpt, Relevance, passages};
use tenon_core::syntax::{self, TestFunction};
use tenon_core::text::head_and_tail;

use super::workspace::{Failure, Workspace};
use super::{Attachment, Request};
use crate::journal::Conversation;
use crate::models::Role;
use crate::{Files, ProjectPath, Result};

const PASSAGE_BYTES: usize = 1500;
/// How many files or passages are ranked into a request at most.
const MAX_EXCERPTS: usize = 40;
/// How many files the Analyzer of a change reads, besides those that the request names. Of others it gets outlines.
const MAX_READ: usize = 4;
const MAX_OTHER_REQUIREMENTS: usize = 6;

/// A file whole; else its outline with the passages nearest to `question`; else less.
pub(super) fn file(path: &ProjectPath, text: &str, question: &str) -> Excerpt {
    let outline = syntax::outline(path.as_str(), text).unwrap_or_default();
    let mut forms = vec![text.to_owned()];
    if text.len() > 2 * PASSAGE_BYTES {
        let ranked =
            Relevance::to(question).rank(passages(text, PASSAGE_BYTES), |(_, passage)| (*passage).to_owned());
        for (count, room) in [(6, 6000), (2, 1200)] {
            let mut nearest: Vec<_> = ranked.iter().take(count).collect();
            nearest.sort();
            let parts: String =
                nearest.iter().map(|(line, passage)| format!("[from line {line}]\n{passage}")).collect();
            forms.push(format!(
                "[Too long to show whole. Its outline:]\n{}\n{parts}",
                head_and_tail(&outline, room)
            ));
        }
    } else if !outline.is_empty() {
        forms.push(format!("[Its outline:]\n{outline}"));
    }
    forms.retain(|form| form.len() <= text.len());
    Excerpt::new(path.as_str(), forms)
}

/// What the Analyzer of a change is shown: the source files that the user named, or else the nearest few.
pub(super) fn overview(
    files: &Files,
    request: &Request,
    is_source: impl Fn(&ProjectPath) -> bool,
) -> Vec<Excerpt> {
    let question = &request.prompt;
    let mut ranked = nearest(files, question, &is_source);
    if ranked.is_empty() {
        let sources = files.iter().filter(|(path, _)| is_source(path));
        ranked = sources.filter_map(|(path, file)| Some((path, file.decoded()?))).take(20).collect();
    }
    let is_named =
        |path: &ProjectPath| question.contains(path.as_str()) || request.only.contains(&path.to_string());
    let (named, others): (Vec<_>, Vec<_>) = ranked.iter().partition(|(path, _)| is_named(path));
    let read = if named.is_empty() { MAX_READ } else { named.len() };
    let show = |(index, (path, text)): (usize, &(&ProjectPath, Cow<str>))| {
        if index < read || text.len() < PASSAGE_BYTES {
            return file(path, text, question);
        }
        let outline = syntax::outline(path.as_str(), text).unwrap_or_default();
        Excerpt::new(format!("{path} (outline)"), [head_and_tail(&outline, PASSAGE_BYTES)])
    };
    named.into_iter().chain(others).enumerate().map(show).collect()
}

/// The files of a project that have most to do with `question`.
pub(super) fn nearest<'a>(
    files: &'a Files,
    question: &str,
    wanted: impl Fn(&ProjectPath) -> bool,
) -> Vec<(&'a ProjectPath, Cow<'a, str>)> {
    let files = files.iter().filter(|(path, _)| wanted(path));
    let texts = files.filter_map(|(path, file)| Some((path, file.decoded()?)));
    let mut ranked =
        Relevance::to(question).rank(texts, |(path, text)| format!("{path} {}", head_and_tail(text, 40_000)));
    ranked.sort_by_key(|(path, _)| !question.contains(path.file_name()));
    ranked.truncate(MAX_EXCERPTS);
    ranked
}

/// The attachments in passages, those nearest to `question` first if there are many.
pub(super) fn attachments(request: &Request, question: &str) -> Vec<Excerpt> {
    let mut parts = Vec::new();
    for attachment in &request.attachments {
        let titled = |(line, passage)| (format!("Attached: {}, from line {line}", attachment.name), passage);
        parts.extend(passages(&attachment.text, PASSAGE_BYTES).into_iter().map(titled));
    }
    let text = |index: &usize| parts[*index].1.to_owned();
    let ranked = if parts.len() > 4 { Relevance::to(question).rank(0..parts.len(), text) } else { vec![] };
    let order = ranked.into_iter().chain(0..parts.len()).unique();
    order.map(|index| Excerpt::new(&parts[index].0, [text(&index)])).collect()
}

/// The prompt and each passage of the attachments, under the name of the text that it is part of.
pub(super) fn users_texts(request: &Request) -> Vec<(String, String)> {
    let mut texts = vec![("The request".into(), request.prompt.clone())];
    for Attachment { name, text } in &request.attachments {
        let named = |(_, passage): (_, &str)| (format!("The attachment {name}"), passage.into());
        texts.extend(passages(text, PASSAGE_BYTES).into_iter().map(named));
    }
    texts
}

/// A test as it stands in its file.
pub(super) struct Located {
    pub path: ProjectPath,
    pub function: TestFunction,
    pub source: String,
}

/// Lines `first` to `last` of `text`, counted from 1.
pub(super) fn lines(text: &str, first: u32, last: u32) -> String {
    text.split_inclusive('\n').take(last as usize).skip(first.saturating_sub(1) as usize).collect()
}

impl Workspace<'_> {
    /// A conversation whose template has what every agent is told, which stays the same throughout the run.
    pub async fn conversation(
        &self,
        role: Role,
        template: &'static str,
        tries: usize,
    ) -> Result<Conversation> {
        let (analysis, prompt) = (&self.analysis, &self.request.prompt);
        // An imported project has conventions of its own.
        let is_imported = self.request.work.baseline().is_some();
        let project = json!({
            "request": if prompt.is_empty() { &analysis.objective } else { prompt },
            "language": self.pack.name,
            "conventions": if is_imported { String::new() } else { self.pack.conventions(analysis) },
            "libraries": analysis.libraries,
            "assumptions": analysis.assumptions,
            "edge_cases": analysis.edge_cases,
        });
        let brief = Brief { template, values: json!({ "project": project }), excerpts: Vec::new() };
        let conversation = self.journal.conversation(role, brief, tries).await?;
        Ok(Conversation { users_texts: vec![("The request".into(), prompt.clone())], ..conversation })
    }

    /// A file's declarations alone: as planned until it is written, and as written afterwards.
    pub fn interface(&self, path: &ProjectPath) -> Excerpt {
        let outline =
            self.files.decoded(path.as_str()).and_then(|text| syntax::outline(path.as_str(), &text));
        let planned = self.analysis.file(path.as_str()).filter(|_| !self.written.contains(path));
        let planned = planned.map(PlannedFile::outline);
        let text = planned.filter(|text| !text.trim().is_empty()).or(outline).unwrap_or_default();
        Excerpt::new(format!("{path} (interface)"), [text])
    }

    /// The interfaces that `file` needs, nearest first.
    pub fn interfaces_for(&self, file: &PlannedFile) -> Vec<Excerpt> {
        let reached = self.analysis.reached_from(file);
        reached.into_iter().take(file.uses.len().max(12)).map(|path| self.interface(path)).collect()
    }

    /// What other files are to do. A page and its API share a contract although neither imports the other.
    pub fn other_requirements(&self, file: &PlannedFile) -> Excerpt {
        let (own, others): (Vec<_>, Vec<_>) =
            self.analysis.requirements.iter().partition(|r| file.requirements.contains(&r.id));
        let question = own.iter().map(|r| &r.text).chain([&file.purpose]).join(" ");
        let near = Relevance::to(&question).rank(others, |requirement| requirement.text.clone());
        let lines = near.iter().take(MAX_OTHER_REQUIREMENTS).map(|r| format!("- {}\n", r.text));
        Excerpt::new("What other files do", [lines.collect()])
    }

    /// The fixtures and helpers in the files of `tests`, without which a test cannot be read.
    pub fn test_helpers(&self, tests: &[Located]) -> Excerpt {
        let paths: BTreeSet<&ProjectPath> = tests.iter().map(|test| &test.path).collect();
        let mut helpers = String::new();
        for path in paths {
            let Some(text) = &self.files.decoded(path.as_str()) else { continue };
            let functions = syntax::tests(path.as_str(), text);
            let mut shown = 0;
            for item in syntax::items(path.as_str(), text) {
                let overlaps =
                    |test: &TestFunction| test.line <= item.last_line && item.first_line <= test.last_line;
                if item.first_line > shown && !functions.iter().any(overlaps) {
                    helpers += &lines(text, item.first_line, item.last_line);
                    shown = item.last_line;
                }
            }
        }
        Excerpt::new("The tests' helpers", [head_and_tail(&helpers, 2 * PASSAGE_BYTES)])
    }

    pub fn test_functions(&self) -> Vec<Located> {
        let mut tests = Vec::new();
        for (path, file) in self.files.iter().filter(|(path, _)| self.pack.class(*path) == PathClass::Test) {
            let Some(text) = file.decoded() else { continue };
            for function in syntax::tests(path.as_str(), &text) {
                let source = lines(&text, function.line, function.last_line);
                tests.push(Located { path: path.clone(), function, source });
            }
        }
        tests
    }

    /// The test that a runner's report, or a model, calls `name`.
    pub fn locate(&self, name: &str) -> Option<Located> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let named = |test: &Located| {
            let own = &test.function.name;
            name.match_indices(own.as_str())
                .any(|(at, _)| !name[..at].ends_with(is_word) && !name[at + own.len()..].starts_with(is_word))
        };
        let fit = |test: &Located| (name.contains(test.path.as_str()), test.function.name.len());
        self.test_functions().into_iter().rev().filter(named).max_by_key(fit)
    }

    /// The source files that a failure most likely comes from, likeliest first.
    pub fn suspects(&self, failure: &Failure) -> Vec<ProjectPath> {
        let (text, ids) = (&failure.text, failure.requirements());
        let is_source = |path: &&ProjectPath| self.is_source(path);
        let mentioned = self.files.keys().filter(is_source).filter(|path| text.contains(path.as_str()));
        let required =
            self.analysis.files.iter().filter(|file| file.requirements.iter().any(|id| ids.contains(id)));
        let mut suspects = mentioned.chain(required.map(|file| &file.path)).unique().cloned().collect_vec();
        if suspects.is_empty() {
            let near = nearest(&self.files, text, |path| self.analysis.file(path.as_str()).is_some());
            suspects.extend(near.into_iter().take(3).map(|(path, _)| path.clone()));
        }
        if suspects.is_empty() {
            suspects.extend(self.analysis.files.iter().rev().take(3).map(|file| file.path.clone()));
        }
        suspects
    }
}
