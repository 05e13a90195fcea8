//! The answers to the tools that look at the project or run something in it. An inner error is addressed to the model.

use std::collections::BTreeMap;

use itertools::Itertools as _;
use tenon_core::edits::resolve;
use tenon_core::language::{Outcome, TestReport, TestStatus};
use tenon_core::prompt::passages;
use tenon_core::report::is_record;
use tenon_core::text::{count, head_and_tail};
use tenon_core::verdict::listed;

use super::runner::{Effects, Runner};
use super::tools::Look;
use super::workspace::describe;
use crate::execution::files;
use crate::{Files, Result};

const NO_SANDBOX: &str = "Nothing can be run here: there is no sandbox.";

/// What a role can look at.
pub(super) struct View<'a> {
    pub project: &'a Files,
    /// The user's documents, as files that are no part of the project.
    pub attached: &'a Files,
    pub runner: Option<&'a Runner<'a>>,
    /// About the most that an answer holds.
    pub bytes: usize,
}

impl View<'_> {
    /// Also gives what a command did to the files, if that is to be kept.
    pub async fn answer(&self, look: Look) -> Result<(Result<String, String>, Option<Effects>)> {
        let text = match (look, self.runner) {
            (Look::List { folder }, _) => self.list(&folder),
            (Look::Search { pattern, path }, _) => self.search(&pattern, &path),
            (Look::Read { path, from, to }, _) => self.read(&path, from.max(1), to),
            (_, None) => Ok(NO_SANDBOX.into()),
            (Look::Run { command, folder, keep }, Some(runner)) => {
                let Some((ran, effects)) = runner.command(self.project, &folder, &command, keep).await?
                else {
                    return Ok((Ok(NO_SANDBOX.into()), None));
                };
                let ending = ran.status.map_or("A limit ended it".into(), |it| format!("Exit status {it}"));
                return Ok((Ok(format!("{ending}.\n{}", head_and_tail(&ran.output(), self.bytes))), effects));
            }
            (Look::Test {}, Some(runner)) => Ok(match runner.test(self.project).await? {
                Some(report) if report.count(Outcome::Failed) > 0 => {
                    self.outcomes(report, runner.failed_before().await?)
                }
                Some(report) => self.outcomes(report, &[]),
                None => NO_SANDBOX.into(),
            }),
        };
        Ok((text, None))
    }

    /// The files that are at `place` or inside it.
    fn within(&self, place: &str) -> Files {
        let place = place.trim_start_matches("./").trim_matches('/');
        let all = self.project.iter().chain(self.attached.iter()).filter(|(path, _)| !is_record(path));
        let inside = all.filter(|(path, _)| {
            matches!(place, "" | ".") || path.as_str() == place || path.inside(place).is_some()
        });
        inside.map(|(path, file)| (path.clone(), file.clone())).collect()
    }

    /// Every file, if they fit. Otherwise each folder stands for what is in it, as far up as it takes.
    fn list(&self, folder: &str) -> Result<String, String> {
        let inside = self.within(folder);
        let at_depth = |depth: usize| {
            let mut entries = BTreeMap::<&str, (usize, usize)>::new();
            for (path, file) in inside.iter() {
                let entry = entries.entry(path.folders().nth(depth).unwrap_or(path.as_str())).or_default();
                *entry = (entry.0 + 1, file.bytes.len());
            }
            let line = |(name, (files, bytes))| match inside.contains_key(name) {
                true => format!("{name} ({bytes} bytes)"),
                false => format!("{name}/ ({})", count(files, "file")),
            };
            entries.into_iter().map(line).join("\n")
        };
        let deepest = inside.keys().map(|path| path.folders().count()).max();
        let deepest = deepest.ok_or_else(|| format!("There are no files in {folder:?}."))?;
        let own = folder.split('/').filter(|name| !matches!(*name, "" | ".")).count();
        let fitting = (own..=deepest).rev().map(at_depth).find(|text| text.len() <= self.bytes / 2);
        Ok(fitting.unwrap_or_else(|| self.first_lines(&at_depth(own))))
    }

    fn search(&self, pattern: &str, place: &str) -> Result<String, String> {
        let inside = Some(self.within(place)).filter(|files| !files.is_empty());
        let found =
            files::search(&inside.ok_or_else(|| format!("There are no files in {place:?}."))?, pattern)?;
        if found.len() <= self.bytes {
            return Ok(found);
        }
        // A rename needs every file, more than it needs every line.
        let files = found.lines().filter_map(|line| Some(line.split_once(':')?.0)).dedup_with_count();
        let files = files.map(|(lines, path)| format!("{path} ({lines})")).join("\n");
        Ok(format!(
            "Too many lines match. Search for more, or in one of these:\n{}",
            self.first_lines(&files)
        ))
    }

    fn first_lines(&self, text: &str) -> String {
        let shown = passages(text, self.bytes / 2).first().map_or("", |(_, part)| part);
        match text.lines().count() - shown.lines().count() {
            0 => text.into(),
            more => format!("{shown}[and {more} more]"),
        }
    }

    fn read(&self, name: &str, from: usize, to: Option<usize>) -> Result<String, String> {
        let path = resolve(name, self.project.keys().chain(self.attached.keys()))?;
        let holder = if self.project.contains_key(&path) { self.project } else { self.attached };
        let rest = files::read(holder, path.as_str(), Some(from), to.filter(|to| *to > 0))?;
        let part = passages(&rest, self.bytes - 200).first().map_or("", |(_, part)| part);
        let (next, total) =
            (from + part.lines().count(), holder.decoded(path.as_str()).unwrap_or_default().lines().count());
        Ok(match (part.len() == rest.len(), part.ends_with('\n')) {
            (true, _) => part.into(),
            (false, true) => format!("{part}[{total} lines in all; read from {next} for more]"),
            (false, false) => format!(
                "{part}\n[That line is too long to show whole. {total} lines in all; read from {next} for more]"
            ),
        })
    }

    fn outcomes(&self, mut report: TestReport, failed_before: &[String]) -> String {
        if report.status != TestStatus::Finished {
            return head_and_tail(&report.output, self.bytes);
        }
        let known = report
            .tests
            .extract_if(.., |it| it.outcome == Outcome::Failed && failed_before.contains(&it.name));
        let known = known.map(|test| test.name).collect_vec();
        let [passed, failed] = [Outcome::Passed, Outcome::Failed].map(|it| report.count(it));
        let mut lines = describe(&report.tests);
        lines.extend(
            report
                .with(Outcome::Failed)
                .skip(lines.len())
                .take(40)
                .map(|test| format!("FAILED {}", test.name)),
        );
        lines.extend(
            (!known.is_empty())
                .then(|| format!("Not counted, as they failed before the change too: {}.", listed(&known))),
        );
        head_and_tail(&format!("{passed} passed, {failed} failed.\n{}", lines.join("\n")), self.bytes)
    }
}
