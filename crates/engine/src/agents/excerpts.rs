//! What an agent is shown of the project: the files that its task needs, each at several lengths.
//!
//! Outlines come from syntax trees, so they cost no model call.

use std::borrow::Cow;
use std::collections::BTreeSet;

use itertools::Itertools as _;
use serde_json::json;
use tenon_core::analysis::{PlannedFile, place_for_tests};
use tenon_core::changes::{differences, for_review};
use tenon_core::paths::PathClass;
use tenon_core::prompt::{Brief, Excerpt, Relevance, passages};
use tenon_core::syntax::{self, TestFunction};
use tenon_core::text::head_and_tail;

use super::workspace::{Failure, Workspace};
use super::{Request, background};
use crate::attachments::Document;
use crate::journal::Conversation;
use crate::models::Role;
use crate::{File, Files, ProjectPath, Result};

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
        let all = passages(text, PASSAGE_BYTES);
        let ranked = Relevance::to(question).rank(&all, |(_, passage)| (*passage).to_owned());
        for (count, room) in [(6, 6000), (2, 1200)] {
            // A file's start has its imports, or a changelog's latest entries.
            let start = all.first().filter(|_| count > 2);
            let nearest =
                start.into_iter().chain(ranked.iter().copied().take(count)).sorted().dedup().collect_vec();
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

/// Each attachment: whole if that is `wanted` or it is short, or else its passages that are nearest to `question`.
pub(super) fn attachments(request: &Request, question: &str, wants_whole: bool) -> Vec<Excerpt> {
    let show = |Document { name, text }: &Document| {
        let all = passages(text, PASSAGE_BYTES);
        let nearest = Relevance::to(question).rank(&all, |(_, passage)| (*passage).to_owned());
        let order = nearest.into_iter().chain(&all).unique().collect_vec();
        let form = |count: usize| match order.get(..count).filter(|_| count < all.len()) {
            None => text.clone(),
            Some(some) => {
                let parts = some
                    .iter()
                    .sorted()
                    .map(|(line, passage)| format!("[from line {line}]\n{passage}"))
                    .join("");
                format!("[Too long to show whole. Parts of it:]\n{parts}")
            }
        };
        let most = if wants_whole { all.len() } else { all.len().min(4) };
        let counts =
            std::iter::successors(Some(most), |count| Some(count * 2 / 3).filter(|fewer| *fewer > 0));
        Excerpt::new(format!("Attached: {}", attached_path(name)), counts.map(form))
    };
    request.attachments.iter().map(show).collect()
}

fn attached_path(name: &str) -> String {
    format!("attached/{}", name.replace(|c: char| c.is_control() || "/\\".contains(c), "_"))
}

/// The attachments and a long prompt, as files that the tools can read in pieces.
pub(crate) fn attached(prompt: &str, attachments: &[Document]) -> Files {
    let named = attachments.iter().map(|it| (&*it.name, &*it.text));
    let mut files = Files::new();
    for (name, text) in named.chain((prompt.len() > 8 * PASSAGE_BYTES).then_some(("the-request.txt", prompt)))
    {
        // A tool reads by lines, so none may be longer than a piece.
        let lines = passages(text, PASSAGE_BYTES)
            .into_iter()
            .map(|(_, passage)| passage.strip_suffix('\n').unwrap_or(passage));
        let mut paths =
            (0..9).filter_map(|twin| ProjectPath::new(attached_path(name) + &"_".repeat(twin)).ok());
        let path = paths.find(|path| !files.contains_key(path));
        files.extend(path.map(|path| (path, File::new(lines.into_iter().join("\n") + "\n"))));
    }
    files
}

/// The prompt and each passage of the attachments, under the name of the text that it is part of.
pub(super) fn users_texts(request: &Request) -> Vec<(String, String)> {
    let attachments = request.attachments.iter().map(|it| (format!("The attachment {}", it.name), &it.text));
    let texts = [("The request".to_owned(), &request.prompt)].into_iter().chain(attachments);
    let named = |(name, text): (String, &String)| {
        Vec::from_iter(
            passages(text, PASSAGE_BYTES).into_iter().map(|(_, passage)| (name.clone(), passage.to_owned())),
        )
    };
    texts.flat_map(named).collect()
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
            "request": if prompt.is_empty() { &analysis.objective } else { prompt },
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
            true => users_texts(self.request),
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

    /// The files that this work has changed in an existing project, the product's first.
    pub fn changed(&self) -> Vec<ProjectPath> {
        let changed = differences(self.request.work.original().unwrap_or(&self.files), &self.files)
            .map(|(path, ..)| path);
        let own = changed.filter(|path| self.parts.class(path) != PathClass::Generated);
        own.sorted_by_key(|path| !self.is_source(path)).cloned().collect()
    }

    pub fn diffs(&self) -> Vec<Excerpt> {
        self.changed().iter().map(|path| self.diff(path)).collect()
    }

    /// What this work has done to a file.
    pub fn diff(&self, path: &ProjectPath) -> Excerpt {
        let before =
            self.request.work.original().and_then(|files| files.decoded(path.as_str())).unwrap_or_default();
        let after = self.files.get(path).map(|file| file.decoded().unwrap_or_default());
        let diff = after.map_or("Deleted or moved.".into(), |after| for_review(&before, &after));
        let most = if self.is_source(path) { diff.len() } else { 4 * PASSAGE_BYTES };
        let forms = [most, PASSAGE_BYTES].map(|bytes| head_and_tail(&diff, bytes));
        Excerpt::new(format!("The change to {path}"), forms.into_iter().dedup())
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

    /// Those in the files that are `wanted`.
    pub fn test_functions(&self, wanted: impl Fn(&ProjectPath) -> bool) -> Vec<Located> {
        let mut tests = Vec::new();
        for (path, file) in self.files.iter().filter(|(path, _)| self.may_hold_tests(path) && wanted(path)) {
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
        let best = |tests: Vec<Located>| tests.into_iter().rev().filter(named).max_by_key(fit);
        best(self.test_functions(|path| name.contains(path.as_str())))
            .or_else(|| best(self.test_functions(|_| true)))
    }

    /// The tests of the requirements with these ids, among the files that this run has changed.
    pub fn tests_of(&self, ids: &[String]) -> Result<Vec<Located>> {
        let (receipt, original) = (self.receipt()?, self.request.work.original());
        let mut tests =
            self.test_functions(|path| original.is_none_or(|files| files.get(path) != self.files.get(path)));
        let wanted = receipt.requirements().filter(|it| ids.contains(&it.id)).collect_vec();
        tests.retain(|test| wanted.iter().any(|it| it.has_test(&test.path, &test.function)));
        Ok(tests)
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
