//! What an agent is shown of the project: the files that its task needs, each at several lengths.
//!
//! Outlines come from syntax trees, so they cost no model call.

use std::borrow::Cow;

use itertools::Itertools as _;
use serde_json::json;
use tenon_core::analysis::{PlannedFile, place_for_tests};
use tenon_core::paths::PathClass;
use tenon_core::prompt::{Brief, Excerpt, Relevance, passages};
use tenon_core::syntax;
use tenon_core::text::head_and_tail;

use super::test_lookup::lines;
use super::workspace::{Failure, Workspace};
use super::{Request, background, documents};
use crate::journal::Conversation;
use crate::models::Role;
use crate::{Files, ProjectPath, Result};

pub(super) const PASSAGE_BYTES: usize = 1500;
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
        let all = passages(text, PASSAGE_BYTES);
        let ranked = Relevance::to(question).rank(&all, |(_, passage)| (*passage).to_owned());
        for (count, room) in [(6, 6000), (2, 1200)] {
            // A file's start has its imports, or a changelog's latest entries.
            let start = all.first().filter(|_| count > 2);
            let parts = in_order(start.into_iter().chain(ranked.iter().copied().take(count)));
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

/// Passages of one text, each once and under the number of its first line.
pub(super) fn in_order<'a>(passages: impl Iterator<Item = &'a (usize, &'a str)>) -> String {
    passages.sorted().dedup().map(|(line, passage)| format!("[from line {line}]\n{passage}")).collect()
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

impl Workspace<'_> {
    /// A conversation whose template has what every agent is told, which stays the same throughout the run.
    pub async fn conversation(
        &self,
        role: Role,
        template: &'static str,
        tries: usize,
    ) -> Result<Conversation> {
        let (analysis, prompt) = (&self.analysis, &self.request.prompt);
        let about = analysis.files.iter().map(|file| &file.path).chain(&self.written).collect_vec();
        let places = about.iter().filter(|path| self.is_source(path)).take(8);
        let places =
            places.map(|path| place_for_tests(self.parts, &self.files, path, |_| true)).collect_vec();
        let about = about.into_iter().chain(places.iter().filter(|_| role == Role::Tester));
        let background = background::text(self.journal, self.request, (&self.files, self.parts), about)?;
        // An imported project has conventions of its own.
        let conventions =
            self.request.work.baseline().is_none().then(|| self.parts.conventions(analysis.into()));
        let project = json!({
            "request": self.request_text(),
            "language": self.parts.name(),
            "conventions": conventions.iter().chain([&background]).join("\n\n").trim(),
            "background": background,
            "libraries": analysis.libraries,
            "assumptions": analysis.assumptions,
            "edge_cases": analysis.edge_cases,
        });
        let brief = Brief { template, values: json!({ "project": project }), excerpts: Vec::new() };
        let mut conversation = self.journal.conversation(role, brief, tries).await?;
        conversation.users_texts = match conversation.profile.explores {
            true => documents::users_texts(self.request),
            false => vec![("The request".into(), prompt.clone())],
        };
        Ok(conversation)
    }

    pub fn map(&self) -> Excerpt {
        let mut map = background::map(self.request, self.parts);
        // The plan has found the way already.
        map.forms.drain(..map.forms.len().saturating_sub(2));
        map
    }

    /// A file as it stands, if it is text. A long one of an existing project is edited, and need not be seen whole.
    pub fn excerpt(&self, path: &ProjectPath, question: &str) -> Option<Excerpt> {
        let mut excerpt = file(path, &self.files.decoded(path.as_str())?, question);
        excerpt
            .forms
            .retain(|form| form.len() < 20 * PASSAGE_BYTES || self.request.work.existing().is_none());
        Some(excerpt)
    }

    /// What a file of a change is to declare, and what it declared before.
    pub fn interfaces_of_change(&self, file: &PlannedFile) -> [Excerpt; 2] {
        let (name, existing) = (file.path.as_str(), self.request.work.existing());
        let before = existing.and_then(|it| syntax::outline(name, &it.files.decoded(name)?));
        let short = before.as_deref().map(|text| head_and_tail(text, PASSAGE_BYTES));
        let forms = before.into_iter().chain(short).dedup();
        [
            Excerpt::new(format!("{name} (interface)"), [file.outline()]),
            Excerpt::new(format!("{name} (interface before the change)"), forms),
        ]
    }

    /// The test file that new tests of `source` should be like.
    pub fn test_to_follow(&self, source: &ProjectPath, question: &str) -> Option<Excerpt> {
        let stem = source.file_name().split('.').next().unwrap_or_default();
        let is_test = |path: &ProjectPath| self.parts.class(path) == PathClass::Test;
        let mut like = nearest(&self.files, &format!("{source} {question}"), is_test);
        like.sort_by_key(|(path, _)| !path.file_name().contains(stem));
        let (path, text) = like.first()?;
        let mut excerpt = file(path, text, question);
        excerpt.forms.retain(|form| form.len() < 12 * PASSAGE_BYTES && form.len() > lines(text, 1, 30).len());
        excerpt.forms.push(lines(text, 1, 30));
        Some(excerpt)
    }

    /// The source, with what a change will add to it.
    pub fn declarations(&self) -> Files {
        let mut product = self.files.clone();
        product.retain(|path, _| self.is_source(path));
        for file in self
            .analysis
            .files
            .iter()
            .filter(|it| !self.written.contains(&it.path) && !self.is_testers(&it.path))
        {
            let now = product.decoded(file.path.as_str()).unwrap_or_default().into_owned();
            if now != file.stub() {
                product.write(file.path.clone(), format!("{now}\n{}", file.declarations()));
            }
        }
        product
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

    /// The source files that a failure most likely comes from, likeliest first.
    pub fn suspects(&self, failure: &Failure) -> Vec<ProjectPath> {
        let (text, ids) = (&failure.text, &failure.requirements);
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
