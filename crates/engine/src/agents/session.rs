//! The exchange in which the Writer or the Debugger does one task: act on each reply until the task is done.

use tenon_core::edits::resolve;
use tenon_core::language::{Outcome, TestStatus};
use tenon_core::paths::PathClass;
use tenon_core::syntax;
use tenon_core::text::head_and_tail;
use tenon_llm::{Message, Reply, ToolCall};

use super::changes::Change;
use super::tools::{self, Action};
use super::workspace::{Workspace, describe};
use crate::execution::{self, shell};
use crate::runs::{Conversation, Unusable};
use crate::{Files, ProjectPath, Result};

const MOST_TURNS: usize = 12;
const MOST_REFUSALS: usize = 3;
const RESULT_BYTES: usize = 4_000;
const NOT_APPLIED: &str = "Not applied, because another change in this reply was refused.";

#[derive(Clone, Copy)]
pub(super) enum Task<'a> {
    Write(&'a ProjectPath),
    Repair,
}

impl Task<'_> {
    fn role(self) -> &'static str {
        if matches!(self, Self::Repair) { "debugger" } else { "writer" }
    }
}

pub(super) enum Ending {
    /// The workspace shows what changed, if anything did.
    Done,
    Appeal {
        test: String,
        reason: String,
    },
}

/// What came of one reply.
#[derive(Default)]
struct Turn {
    /// For each action, what to tell the model.
    results: Vec<Result<String, String>>,
    /// The files, libraries and written paths to take; none if any change was refused.
    taken: Option<(Files, Vec<String>, Vec<ProjectPath>)>,
    reasons: Vec<String>,
    /// The model asked for something, so it has more to do.
    curious: bool,
    /// It was refused for its syntax alone.
    is_unparsed: bool,
    appeal: Option<Ending>,
}

pub(super) async fn hold(
    work: &mut Workspace<'_>,
    mut conversation: Conversation,
    task: Task<'_>,
) -> Result<Ending> {
    let role = task.role();
    conversation.tools = tools::offered(matches!(task, Task::Repair));
    let (start, mut refusals, mut told) = (work.files.clone(), 0, None);
    let is_done = |work: &Workspace| match task {
        Task::Write(path) => work.written.contains(path),
        Task::Repair => work.files != start,
    };
    for _ in 0..MOST_TURNS {
        let reply = work.run.ask(&conversation).await?;
        let turn = match &reply {
            // The parser is not the compiler, so the last try is not refused for its syntax.
            Ok(reply) => act(work, reply, task, refusals + 1 < MOST_REFUSALS).await?,
            Err(Unusable(problem)) => Turn { results: vec![Err(problem.clone())], ..Turn::default() },
        };
        if let Some((files, libraries, written)) = turn.taken {
            (work.files, work.analysis.libraries) = (files, libraries);
            work.written.extend(written);
            let reason = turn.reasons.join(" ");
            if matches!(task, Task::Repair) {
                work.record(
                    role,
                    if reason.is_empty() { "Changed the code, and gave no reason." } else { &reason },
                );
            }
            work.run.keep(&work.files, &head_and_tail(&reason, 400))?;
        }
        if let Some(appeal) = turn.appeal {
            return Ok(appeal);
        }
        let problem =
            turn.results.iter().find_map(|result| result.clone().err().filter(|text| text != NOT_APPLIED));
        if problem.is_none() && !turn.curious && is_done(work) {
            return Ok(Ending::Done);
        }
        let undone = match task {
            Task::Write(path) => format!("{path} is not written yet. Give the whole file."),
            Task::Repair => "Nothing has changed. Change the code, or appeal the test.".into(),
        };
        if let Some(problem) = problem.as_ref().or((!turn.curious).then_some(&undone)) {
            work.run.note(format!("The {role}'s reply could not be used. {}", head_and_tail(problem, 400)));
            refusals += 1;
            // A Debugger that does the same again has no other idea, and the loop has other things to try.
            let is_repeated = told.replace(problem.clone()).as_ref() == Some(problem) && !turn.is_unparsed;
            if refusals == MOST_REFUSALS || (is_repeated && matches!(task, Task::Repair)) {
                work.record(role, &format!("Gave no usable change. {problem}"));
                break;
            }
        }
        let mut called = reply.as_ref().ok().filter(|reply| !reply.calls.is_empty());
        // Some models garble the quotes of code inside a call, and write the same code well as text.
        if called.is_some() && problem.is_some() && refusals + 1 == MOST_REFUSALS {
            work.run.note(format!("The {role} is asked for text, as its last try."));
            conversation.tools.clear();
            called = None;
        }
        match called {
            Some(reply) => {
                let remind =
                    if problem.is_none() && !turn.curious { format!(" {undone}") } else { String::new() };
                let answers = reply.calls.iter().zip(turn.results).map(|(call, result)| match result {
                    Ok(text) => call.result(head_and_tail(&text, RESULT_BYTES) + &remind),
                    Err(text) => call.error(text),
                });
                conversation.answer(reply, Message::results(answers.collect()));
            }
            None => conversation.refuse(work.run, reply.as_ref().ok(), &problem.unwrap_or(undone))?,
        }
    }
    Ok(Ending::Done)
}

async fn act(work: &Workspace<'_>, reply: &Reply, task: Task<'_>, check_syntax: bool) -> Result<Turn> {
    let mut turn = Turn::default();
    let actions: Vec<Result<Action, String>> = if reply.calls.is_empty() {
        match Action::from_text(&reply.text) {
            Ok((actions, prose)) => {
                turn.reasons.extend(matches!(task, Task::Repair).then_some(prose));
                name_blocks(work, actions, task).into_iter().map(Ok).collect()
            }
            Err(problem) => vec![Err(problem)],
        }
    } else {
        let read = |call: &ToolCall| {
            let action = Action::from_call(call)?;
            let subject = action.subject().map(|subject| format!(": {}", head_and_tail(subject, 400)));
            work.run.note(format!(
                "The {} calls {}{}",
                task.role(),
                call.name,
                subject.as_deref().unwrap_or(".")
            ));
            Ok(action)
        };
        reply.calls.iter().map(read).collect()
    };

    let mut change = Change::to(work);
    let mut changing = Vec::new();
    for action in actions {
        // A call that could not be read may have been one half of a change.
        changing.push(action.as_ref().map_or(true, Action::changes_files));
        let unnamed = || "Put the file's path on the line before its code.".to_owned();
        let done = |()| "Done.".to_owned();
        let result = match action {
            Err(problem) => Err(problem),
            Ok(Action::Write { path, content, reason }) => {
                turn.reasons.extend(reason);
                path.ok_or_else(unnamed).and_then(|path| change.write(&path, &content)).map(done)
            }
            Ok(Action::Edit { path, old, new, reason }) => {
                turn.reasons.extend(reason);
                path.ok_or_else(unnamed).and_then(|path| change.edit(&path, &old, &new)).map(done)
            }
            Ok(Action::SetLibraries { libraries }) => {
                turn.reasons.push(format!("The libraries are now: {}.", libraries.join(", ")));
                change.set_libraries(libraries).map(done)
            }
            Ok(Action::Appeal { test, reason }) if matches!(task, Task::Repair) => {
                turn.appeal = Some(Ending::Appeal { test, reason });
                Ok("Appealed.".into())
            }
            Ok(question) => {
                turn.curious = true;
                look(work, &change, question).await?
            }
        };
        turn.results.push(result);
    }

    let refused = turn.results.iter().zip(&changing).any(|(result, changing)| *changing && result.is_err());
    let undone =
        if refused { Some(NOT_APPLIED.into()) } else { change.syntax_error().filter(|_| check_syntax) };
    if let Some(problem) = undone {
        turn.is_unparsed = !refused;
        let applied =
            turn.results.iter_mut().zip(&changing).filter(|(result, changing)| **changing && result.is_ok());
        applied.for_each(|(result, _)| *result = Err(problem.clone()));
    } else if change.files != work.files || !change.written.is_empty() {
        turn.reasons.retain(|reason| !reason.trim().is_empty());
        turn.reasons.dedup();
        turn.taken = Some((change.files, change.libraries, change.written));
    }
    Ok(turn)
}

/// Gives a path to code that came without one, and drops blocks that are only there to explain.
fn name_blocks(work: &Workspace, mut actions: Vec<Action>, task: Task) -> Vec<Action> {
    let candidates: Vec<_> = match task {
        Task::Write(path) => work.analysis.file(path.as_str()).into_iter().collect(),
        Task::Repair => work
            .analysis
            .files
            .iter()
            .filter(|file| work.pack.class(&file.path) == PathClass::Source)
            .collect(),
    };
    let is_named = |action: &Action| {
        matches!(action, Action::Write { path: Some(_), .. } | Action::Edit { path: Some(_), .. })
    };
    // Small models repeat the tests that they were shown, which is no reason to refuse the code beside them.
    let is_test = |action: &Action| {
        matches!(action, Action::Write { path: Some(name), .. }
            if resolve(name, work.files.keys()).is_ok_and(|path| work.pack.class(&path).is_test_side()))
    };
    if matches!(task, Task::Write(_)) && !actions.iter().all(is_test) {
        actions.retain(|action| !is_test(action));
    }
    let any_named = actions.iter().any(is_named);
    // The block that declares most of a planned file's names is that file; of equals, the later and final one.
    let mut best = None;
    for (index, action) in actions.iter_mut().enumerate() {
        match action {
            Action::Edit { path: path @ None, old, .. } => {
                let mut holders = candidates.iter().filter(|file| {
                    work.files.decoded(file.path.as_str()).is_some_and(|text| text.contains(old.as_str()))
                });
                *path = holders
                    .next()
                    .or(candidates.first().filter(|_| candidates.len() == 1))
                    .map(|file| file.path.to_string());
            }
            Action::Write { path: None, content, .. } if !any_named => {
                for file in &candidates {
                    let (items, names) = (syntax::items(file.path.as_str(), content), file.names());
                    let declared = names
                        .iter()
                        .filter(|name| items.iter().any(|item| item.name.ends_with(name.as_str())))
                        .count();
                    let size = if declared == 0 { content.len() } else { 0 };
                    if declared > 0
                        || (matches!(task, Task::Write(_))
                            && syntax::tests(file.path.as_str(), content).is_empty())
                    {
                        best = best.max(Some((declared, size, index, &file.path)));
                    }
                }
            }
            _ => {}
        }
    }
    if let Some((_, _, index, file)) = best
        && let Action::Write { path, .. } = &mut actions[index]
    {
        *path = Some(file.to_string());
    }
    if actions.iter().any(is_named) {
        actions.retain(|action| !matches!(action, Action::Write { path: None, .. }));
    }
    actions
}

/// Answers an action that changes nothing.
async fn look(work: &Workspace<'_>, change: &Change<'_>, action: Action) -> Result<Result<String, String>> {
    let files = &change.files;
    Ok(match action {
        Action::Read { path, from } => change.resolve(&path).and_then(|path| {
            let text =
                files.decoded(path.as_str()).ok_or_else(|| format!("There is no text file {path}."))?;
            let (first, total) = (from.unwrap_or(1).max(1) as usize, text.lines().count());
            let rest = super::memory::lines(&text, first as u32, u32::MAX);
            let part =
                tenon_core::prompt::passages(&rest, RESULT_BYTES - 200).first().map_or("", |(_, part)| part);
            let next = first + part.lines().count();
            Ok(if next > total {
                part.to_owned()
            } else {
                format!("{part}[{total} lines in all; read from {next} for more]")
            })
        }),
        Action::Search { pattern } => execution::files::search(files, &pattern),
        Action::Run { .. } | Action::Test {} if !work.can_run => {
            Ok("Nothing can be run here: there is no sandbox.".into())
        }
        Action::Run { command } => {
            let argv = shell(&command);
            let timeout = Some(std::time::Duration::from_secs(120));
            let ran = work
                .run
                .step("command", async { work.bench().await?.command(files, &argv, timeout).await })
                .await?;
            let ending =
                ran.status.map_or("A limit ended it".into(), |status| format!("Exit status {status}"));
            Ok(format!("{ending}.\n{}", ran.output()))
        }
        Action::Test {} => Ok(work.test(files).await?.map_or_else(String::new, |report| {
            let failed =
                report.tests.iter().filter(|test| test.outcome == Outcome::Failed).take(4).map(describe);
            let counts = format!(
                "{} passed, {} failed.",
                report.count(Outcome::Passed),
                report.count(Outcome::Failed)
            );
            if report.status == TestStatus::Finished {
                [counts].into_iter().chain(failed).collect::<Vec<_>>().join("\n")
            } else {
                report.output
            }
        })),
        _ => Err("Only the Debugger may appeal.".into()),
    })
}
