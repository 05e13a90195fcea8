//! The task of the Writer and the Debugger: each reply's changes are taken whole or not at all.

use tenon_core::analysis::{Mend, PlannedFile};
use tenon_core::edits::resolve;
use tenon_core::syntax;
use tenon_core::text::head_and_tail;

use super::changes::Pending;
use super::conversation::{Task, Turn, converse};
use super::tools::{self, Action, Change};
use super::workspace::Workspace;
use crate::journal::Conversation;
use crate::{Files, Result};

pub(super) const TRIES: usize = 3;
const NOT_APPLIED: &str = "Not applied, because another change in this reply was refused.";

pub(super) struct Appeal {
    pub test: String,
    pub reason: String,
}

struct Editing<'a, 'w> {
    work: &'a mut Workspace<'w>,
    /// The file that the Writer must write. `None` for the Debugger, which may change any.
    target: Option<&'a PlannedFile>,
    mends: Vec<Mend>,
    start: Files,
    pending: Pending,
    reasons: Vec<String>,
    appeal: Option<Appeal>,
    had_syntax_error: bool,
}

/// Holds the conversation. The workspace then shows what changed, if anything did.
pub(super) async fn edit(
    work: &mut Workspace<'_>,
    mut conversation: Conversation,
    target: Option<&PlannedFile>,
) -> Result<Option<Appeal>> {
    tools::offer(&mut conversation, None);
    let (journal, runner, start, pending) =
        (work.journal, work.runner, work.files.clone(), Pending::of(work));
    let (mends, reasons) = (conversation.profile.mends.clone(), Vec::new());
    let mut task =
        Editing { work, target, mends, start, pending, reasons, appeal: None, had_syntax_error: false };
    let outcome = converse(journal, Some(runner), &mut conversation, &mut task).await?;
    Ok(outcome.unwrap_or_else(|problem| {
        work.record(conversation.role.name(), &format!("Gave no usable change. {problem}"));
        None
    }))
}

impl Task for Editing<'_, '_> {
    type Output = Option<Appeal>;

    fn files(&self) -> &Files {
        &self.pending.files
    }

    fn act(&mut self, action: Result<Action, String>) -> Result<String, String> {
        let Action::Change(change) = action? else { return Err("There is no such tool.".into()) };
        let (work, pending) = (&*self.work, &mut self.pending);
        let reason = match change {
            Change::Write { path, .. } | Change::Edit { path, .. } if path.is_empty() => {
                return Err("Put the file's path on the line before its code.".into());
            }
            Change::Write { path, content, reason } => {
                pending.write(work, &path, &content, &self.mends).map(|()| reason)?
            }
            Change::Edit { path, old, new, reason } => {
                pending.edit(work, &path, &old, &new, &self.mends).map(|()| reason)?
            }
            Change::SetLibraries { libraries } => {
                let reason = format!("The libraries are now: {}.", libraries.join(", "));
                pending.set_libraries(work, libraries).map(|()| reason)?
            }
            Change::Appeal { .. } if self.target.is_some() => {
                return Err("Only the Debugger may appeal.".into());
            }
            Change::Appeal { test, reason } => {
                self.appeal = Some(Appeal { test, reason });
                return Ok("Appealed.".into());
            }
        };
        self.reasons.push(reason);
        Ok("Done.".into())
    }

    fn end_turn(&mut self, turn: &mut Turn) -> Result<Result<Option<Option<Appeal>>, String>> {
        let mut changes = turn.results.iter().filter(|(_, looked)| !looked);
        let mut problem = changes.find_map(|(result, _)| result.clone().err());
        if turn.reply.calls.is_empty() {
            problem = self.act_on_text(&turn.reply.text).err();
        }
        // The parser is not the compiler, so the last try is not refused for its syntax.
        let syntax_error = self.pending.syntax_error(self.work).filter(|_| !turn.is_last_try);
        self.had_syntax_error = problem.is_none() && syntax_error.is_some();
        let told = problem.as_ref().map_or(syntax_error.clone(), |_| Some(NOT_APPLIED.into()));
        match told {
            Some(told) => {
                let applied = turn.results.iter_mut().filter(|(result, looked)| !looked && result.is_ok());
                applied.for_each(|(result, _)| *result = Err(told.clone()));
            }
            None => self.apply()?,
        }
        (self.pending, self.reasons) = (Pending::of(self.work), Vec::new());
        Ok(match (self.appeal.take(), problem.or(syntax_error), self.target) {
            (Some(appeal), ..) => Ok(Some(Some(appeal))),
            (_, Some(problem), _) => Err(problem),
            _ if turn.has_looked() => Ok(None),
            (.., Some(file)) if !self.work.written.contains(&file.path) => {
                Err(format!("{} is not written yet. Give the whole file.", file.path))
            }
            (.., None) if self.work.files == self.start => {
                Err("Nothing has changed. Change the code, or appeal the test.".into())
            }
            _ => Ok(Some(None)),
        })
    }

    /// A Debugger that repeats itself has no other idea, and the loop has other moves to try.
    fn stops_on_repeat(&self) -> bool {
        self.target.is_none() && !self.had_syntax_error
    }
}

impl Editing<'_, '_> {
    fn act_on_text(&mut self, text: &str) -> Result<(), String> {
        let (changes, prose) = Change::from_text(text)?;
        self.reasons.extend(self.target.is_none().then_some(prose));
        self.with_paths(changes).into_iter().try_for_each(|it| self.act(Ok(Action::Change(it))).map(drop))
    }

    fn apply(&mut self) -> Result<()> {
        let (work, pending) = (&mut *self.work, &self.pending);
        if pending.files == work.files && pending.written.is_empty() {
            return Ok(());
        }
        (work.files, work.analysis.libraries) = (pending.files.clone(), pending.libraries.clone());
        work.written.extend(pending.written.clone());
        self.reasons.retain(|reason| !reason.trim().is_empty());
        self.reasons.dedup();
        let reason = self.reasons.join(" ");
        if self.target.is_none() {
            let told = if reason.is_empty() { "Changed the code, and gave no reason." } else { &reason };
            work.record("debugger", told);
        }
        work.save(&head_and_tail(&reason, 400))
    }

    /// Gives a path to code that came without one, and drops blocks that are only there to explain.
    fn with_paths(&self, mut changes: Vec<Change>) -> Vec<Change> {
        let work = &*self.work;
        let sources = || work.analysis.files.iter().filter(|file| work.is_source(&file.path)).collect();
        let candidates: Vec<&PlannedFile> = self.target.map_or_else(sources, |file| vec![file]);
        let is_named = |change: &Change| matches!(change, Change::Write { path, .. } | Change::Edit { path, .. } if !path.is_empty());
        // Models repeat the tests that they were shown, which is no reason to refuse the code beside them.
        let is_test = |change: &Change| {
            matches!(change, Change::Write { path, .. }
                if resolve(path, work.files.keys()).is_ok_and(|path| work.pack.class(&path).is_test_side()))
        };
        if self.target.is_some() && !changes.iter().all(is_test) {
            changes.retain(|change| !is_test(change));
        }
        let any_named = changes.iter().any(is_named);
        // The block that declares most of a planned file's names is that file; of equals, the last one.
        let mut best = None;
        for (index, change) in changes.iter_mut().enumerate() {
            match change {
                Change::Edit { path, old, .. } if path.is_empty() => {
                    let has_old = |file: &&&PlannedFile| {
                        work.files.decoded(file.path.as_str()).is_some_and(|text| text.contains(old.as_str()))
                    };
                    let only = candidates.first().filter(|_| candidates.len() == 1);
                    path.extend(candidates.iter().find(has_old).or(only).map(|file| file.path.as_str()));
                }
                Change::Write { content, .. } if !any_named => {
                    for file in &candidates {
                        let items = syntax::items(file.path.as_str(), content);
                        let is_declared = |name: &&String| items.iter().any(|it| it.name.ends_with(*name));
                        let declared = file.names().iter().filter(is_declared).count();
                        if declared > 0 {
                            best = best.max(Some((declared, 0, index, &file.path)));
                        } else if self.target.is_some()
                            && syntax::tests(file.path.as_str(), content).is_empty()
                        {
                            best = best.max(Some((0, content.len(), index, &file.path)));
                        }
                    }
                }
                _ => {}
            }
        }
        if let Some((.., index, file)) = best
            && let Change::Write { path, .. } = &mut changes[index]
        {
            *path = file.to_string();
        }
        if changes.iter().any(is_named) {
            changes.retain(|change| !matches!(change, Change::Write { path, .. } if path.is_empty()));
        }
        changes
    }
}
