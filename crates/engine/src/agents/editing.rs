//! The task of a role that changes files.
//!
//! A short task takes each reply's changes whole or not at all, and ends with the first good reply. A long one, which a
//! capable model has in an existing project, takes each call for itself and ends when the model says so.

use tenon_core::analysis::PlannedFile;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::listed;

use super::changes::{Pending, syntax_error};
use super::conversation::{Task, Turn, converse};
use super::rights::Side;
use super::runner::Effects;
use super::test_changes::Wanted;
use super::text_changes;
use super::tools::{self, Action, Change, Needs};
use super::workspace::Workspace;
use crate::journal::Conversation;
use crate::models::Profile;
use crate::{Files, ProjectPath, Result};

pub(super) const TRIES: usize = 3;
const NOT_APPLIED: &str = "Not applied, because another change in this reply was refused.";

pub(super) struct Appeal {
    pub test: String,
    pub reason: String,
}

#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    /// The Writer's: this file.
    File(&'a PlannedFile),
    /// The Writer's: all of a change's plan but its tests.
    Plan,
    /// The Debugger's: any change, or an appeal.
    Repair,
    Tests(&'a Wanted),
}

struct Editing<'a, 'w> {
    work: &'a mut Workspace<'w>,
    goal: Goal<'a>,
    profile: Profile,
    is_long: bool,
    start: Files,
    pending: Pending,
    /// All that this task has changed.
    touched: Vec<ProjectPath>,
    reasons: Vec<String>,
    appeal: Option<Appeal>,
    is_finished: bool,
    has_called: bool,
    was_reminded: bool,
    had_syntax_error: bool,
}

/// Holds the conversation. The workspace then shows what changed, if anything did.
pub(super) async fn edit(
    work: &mut Workspace<'_>,
    conversation: &mut Conversation,
    goal: Goal<'_>,
) -> Result<Option<Appeal>> {
    let (profile, is_change) = (conversation.profile.clone(), work.request.work.existing().is_some());
    let is_long = work.request.work.is_explored(&profile) && !matches!(goal, Goal::File(_));
    conversation.brief.values["is_long"] = is_long.into();
    let (result, has_parts) = (is_long.then(tools::summary), !work.parts.is_single());
    tools::offer(conversation, Needs { result, is_change, has_parts });
    let (means, start, pending) =
        (work.means(), work.files.clone(), Pending::of(work, goal.side(), &profile));
    let mut task = Editing {
        work,
        goal,
        profile,
        is_long,
        start,
        pending,
        touched: Vec::new(),
        reasons: Vec::new(),
        appeal: None,
        is_finished: false,
        has_called: false,
        was_reminded: false,
        had_syntax_error: false,
    };
    let outcome = converse(means, conversation, &mut task).await?;
    let (role, has_changed) = (conversation.role.name(), task.start != task.work.files);
    Ok(outcome.unwrap_or_else(|problem| {
        if has_changed && is_long && !matches!(goal, Goal::Repair) {
            work.warn(format!("The {role} did not finish. {}", head_and_tail(&problem, 400)));
        } else {
            work.record(role, &format!("Gave no usable change. {problem}"));
        }
        None
    }))
}

impl Goal<'_> {
    fn side(self) -> Side {
        if matches!(self, Self::Tests(_)) { Side::Tests } else { Side::Code }
    }
}

impl Task for Editing<'_, '_> {
    type Output = Option<Appeal>;

    fn files(&self) -> &Files {
        &self.pending.files
    }

    fn act(&mut self, action: Result<Action, String>) -> Result<String, String> {
        match action? {
            Action::Change(change) => {
                self.has_called = true;
                self.take(change)
            }
            _ => {
                self.is_finished = true;
                Ok("Received.".into())
            }
        }
    }

    fn keep(&mut self, effects: Effects) -> String {
        self.has_called = true;
        self.pending.keep(self.work, effects)
    }

    fn end_turn(&mut self, turn: &mut Turn) -> Result<Result<Option<Option<Appeal>>, String>> {
        let mut problem = turn.refusal();
        let is_text = turn.reply.calls.is_empty();
        if is_text {
            problem = self.take_text(&turn.reply.text).err();
        }
        let is_idle = self.pending.files == self.work.files && !turn.has_looked();
        let is_atomic = !self.is_long || is_text;
        self.touched.extend_from_slice(&self.pending.written);
        // The parser is not the compiler, so the last try is not refused for its syntax.
        let syntax_error =
            syntax_error(&self.pending.files, &self.start, &self.touched).filter(|_| !turn.is_last_try);
        self.had_syntax_error = problem.is_none() && syntax_error.is_some();
        let told = problem.as_ref().map_or(syntax_error.clone(), |_| Some(NOT_APPLIED.into()));
        match told.filter(|_| is_atomic) {
            Some(told) => {
                let applied = turn.results.iter_mut().filter(|(result, looked)| !looked && result.is_ok());
                applied.for_each(|(result, _)| *result = Err(told.clone()));
            }
            None => self.apply()?,
        }
        (self.pending, self.reasons) = (Pending::of(self.work, self.goal.side(), &self.profile), Vec::new());
        let says_done = std::mem::take(&mut self.is_finished) || is_text || is_idle;
        let is_done = if self.is_long { says_done } else { !turn.has_looked() };
        Ok(match (self.appeal.take(), problem.or(syntax_error)) {
            (Some(appeal), _) => Ok(Some(Some(appeal))),
            (_, Some(problem)) => Err(problem),
            _ if is_done => self.shortfall().map_or(Ok(Some(None)), Err),
            _ => Ok(None),
        })
    }

    /// A Debugger that repeats itself has no other idea, and the loop has other moves to try.
    fn stops_on_repeat(&self) -> bool {
        !matches!(self.goal, Goal::File(_) | Goal::Plan) && !self.had_syntax_error
    }

    fn is_long(&self) -> bool {
        self.is_long
    }
}

impl Editing<'_, '_> {
    fn take(&mut self, change: Change) -> Result<String, String> {
        let (work, pending) = (&*self.work, &mut self.pending);
        let reason = match change {
            Change::Write { path, .. } | Change::Edit { path, .. } if path.is_empty() => {
                return Err("Put the file's path on the line before its code.".into());
            }
            Change::Write { path, content, reason } => {
                pending.write(work, &path, &content).map(|()| reason)?
            }
            Change::Edit { path, old, new, all, reason } => {
                pending.edit(work, &path, &old, &new, all).map(|()| reason)?
            }
            Change::Move { from, to } => {
                pending.rename(work, &from, &to).map(|()| format!("Moved {from} to {to}."))?
            }
            Change::Delete { path } => pending.delete(work, &path).map(|()| format!("Deleted {path}."))?,
            Change::SetLibraries { .. } if self.goal.side() == Side::Tests => {
                return Err("The Tester cannot change the libraries.".into());
            }
            Change::SetLibraries { libraries } => {
                let reason = format!("The libraries are now: {}.", libraries.join(", "));
                pending.set_libraries(work, libraries).map(|()| reason)?
            }
            Change::Appeal { test, reason } if matches!(self.goal, Goal::Repair) => {
                self.appeal = Some(Appeal { test, reason });
                return Ok("Appealed.".into());
            }
            Change::Appeal { .. } => return Err("Only the Debugger may appeal.".into()),
        };
        self.reasons.push(reason);
        Ok("Done.".into())
    }

    fn take_text(&mut self, text: &str) -> Result<(), String> {
        let (mut changes, prose) = Change::from_text(text)?;
        self.reasons.extend(matches!(self.goal, Goal::Repair).then_some(prose));
        changes = text_changes::with_paths(self.work, self.goal, changes);
        // A model that works through calls quotes code to sum up its work, not to replace a file with the quote.
        if self.is_long && self.has_called {
            let is_there = |path: &str| {
                tenon_core::edits::resolve(path, self.work.files.keys())
                    .is_ok_and(|it| self.work.files.contains_key(&it))
            };
            let is_unwritten = |path: &str| {
                self.work.analysis.file(path).is_some_and(|it| !self.work.written.contains(&it.path))
            };
            changes.retain(|change| !matches!(change, Change::Write { path, .. } if path.is_empty() || is_there(path) && !is_unwritten(path)));
        }
        changes.into_iter().try_for_each(|change| self.take(change).map(drop))
    }

    /// Why the task cannot end yet.
    fn shortfall(&mut self) -> Option<String> {
        let work = &*self.work;
        let is_left = |file: &&PlannedFile| {
            !work.written.contains(&file.path)
                && work.is_testers(&file.path) == (self.goal.side() == Side::Tests)
        };
        let left = Vec::from_iter(work.analysis.files.iter().filter(is_left).map(|file| file.path.as_str()));
        let reminder =
            format!("The plan also changes {}. Do that, or finish again if it is not needed.", listed(&left));
        let fault = match self.goal {
            Goal::File(file) if !work.written.contains(&file.path) => {
                return Some(format!("{} is not written yet. Give the whole file.", file.path));
            }
            Goal::Repair if work.files == self.start => {
                return Some("Nothing has changed. Change the code, or appeal the test.".into());
            }
            Goal::File(_) | Goal::Repair => return None,
            Goal::Tests(wanted) => wanted.fault(work),
            Goal::Plan => None,
        };
        fault.or_else(|| {
            (!left.is_empty() && !std::mem::replace(&mut self.was_reminded, true)).then_some(reminder)
        })
    }

    fn apply(&mut self) -> Result<()> {
        let (work, pending) = (&mut *self.work, &self.pending);
        if pending.files == work.files && pending.written.is_empty() {
            return Ok(());
        }
        (work.files, work.analysis.libraries) = (pending.files.clone(), pending.libraries.clone());
        // The Tester's inline tests leave the rest of that file to the Writer.
        let is_own = |path: &&ProjectPath| self.goal.side() == Side::Code || !work.is_source(path);
        let written = Vec::from_iter(pending.written.iter().filter(is_own).cloned());
        work.written.extend(written);
        self.reasons.retain(|reason| !reason.trim().is_empty());
        self.reasons.dedup();
        let reason = self.reasons.join(" ");
        if matches!(self.goal, Goal::Repair) {
            let told = if reason.is_empty() { "Changed the code, and gave no reason." } else { &reason };
            work.record("debugger", told);
        }
        work.save(&head_and_tail(&reason, 400))
    }
}
