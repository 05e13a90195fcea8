//! The one loop in which every role works: ask, answer its tool calls, and send back what cannot be used.

use serde_json::json;
use tenon_core::prompt;
use tenon_core::text::head_and_tail;
use tenon_llm::{Message, Reply, ToolCall};

use super::looking::View;
use super::runner::{Effects, Runner};
use super::tools::Action;
use crate::journal::{Conversation, Journal};
use crate::models::Role;
use crate::{Files, Result};

/// A role that repeats a reply's calls this often in a row has no other idea.
const MAX_REPEATS: usize = 3;

/// What a role has at hand besides the project's files.
#[derive(Clone, Copy)]
pub(crate) struct Means<'a> {
    pub journal: &'a Journal,
    /// For the tools that run something.
    pub(super) runner: Option<&'a Runner<'a>>,
    pub(super) attached: Option<&'a Files>,
}

impl<'a> From<&'a Journal> for Means<'a> {
    fn from(journal: &'a Journal) -> Self {
        Self { journal, runner: None, attached: None }
    }
}

/// What a role does with replies, and the typed result that ends its conversation.
pub(super) trait Task {
    type Output;

    /// The files that the role may see.
    fn files(&self) -> &Files;

    /// Takes a tool call that does more than look. The result and the error are addressed to the model.
    fn act(&mut self, action: Result<Action, String>) -> Result<String, String>;

    /// Takes what a command did to the files, and says so to the model.
    fn keep(&mut self, _: Effects) -> String {
        "Its changes to the files are not kept.".into()
    }

    /// Concludes a reply. The inner error says why it cannot be used.
    fn end_turn(&mut self, turn: &mut Turn) -> Result<Result<Option<Self::Output>, String>>;

    /// Whether to give up when a reply has the same problem as the one before.
    fn stops_on_repeat(&self) -> bool {
        false
    }

    /// Whether it takes many replies. Its tries then count only those that fail in a row.
    fn is_long(&self) -> bool {
        false
    }
}

pub(super) struct Turn<'a> {
    pub reply: &'a Reply,
    /// For each of its calls, what to tell the model, and whether the call only looked.
    pub results: Vec<(Result<String, String>, bool)>,
    pub is_last_try: bool,
}

impl Turn<'_> {
    /// The model asked for something, so it has more to do.
    pub fn has_looked(&self) -> bool {
        self.results.iter().any(|(_, looked)| *looked)
    }

    /// Why a call that does more than look was refused.
    pub fn refusal(&self) -> Option<String> {
        self.results.iter().filter(|(_, looked)| !looked).find_map(|(result, _)| result.clone().err())
    }

    /// The role's answer: what was `given` in a call, or else its text. `None` if it has only looked around.
    pub fn text(&self, given: Option<String>) -> Option<String> {
        given.or_else(|| (!self.has_looked()).then(|| self.reply.text.clone()))
    }
}

/// Goes on until `task` has its result, or the tries or turns run out. The inner error is the last problem.
pub(super) async fn converse<T: Task>(
    means: Means<'_>,
    conversation: &mut Conversation,
    task: &mut T,
) -> Result<Result<T::Output, String>> {
    let (journal, role, tries) = (means.journal, conversation.role, conversation.tries);
    let (mut last_problem, mut last_calls, mut repeats) = (None, Vec::new(), 0);
    for turns_left in (0..conversation.profile.turns).rev() {
        let answer = journal.ask(conversation).await?;
        let calls = answer.as_ref().map_or(&[][..], |reply| &reply.calls);
        let now = Vec::from_iter(calls.iter().map(|call| (call.name.clone(), call.input.clone())));
        repeats = if !now.is_empty() && now == last_calls { repeats + 1 } else { 0 };
        if repeats == MAX_REPEATS {
            return Ok(Err(last_problem.unwrap_or_else(|| "It made the same calls again and again.".into())));
        }
        last_calls = now;
        let mut results = take_calls(means, conversation, task, calls).await?;
        let problem = match &answer {
            Err(problem) => Some(problem.clone()),
            Ok(reply) => {
                let mut turn = Turn { reply, results, is_last_try: conversation.tries == 1 };
                let outcome = task.end_turn(&mut turn)?;
                results = turn.results;
                match outcome {
                    Ok(Some(output)) => {
                        if (task.is_long() || role == Role::Analyzer) && !results.is_empty() {
                            conversation.turns.push(answered(reply, results, ""));
                        }
                        return Ok(Ok(output));
                    }
                    other => other.err(),
                }
            }
        };
        if let Some(problem) = &problem {
            journal.note(format!("The {role}'s reply could not be used. {}", head_and_tail(problem, 400)));
            conversation.tries -= 1;
            let is_repeat = last_problem.replace(problem.clone()).as_ref() == Some(problem);
            if conversation.tries == 0 || is_repeat && task.stops_on_repeat() {
                return Ok(Err(problem.clone()));
            }
            // Some models garble the quotes of code inside a call, and write the same code well as text.
            let is_garbled = results.iter().any(|(result, looked)| !looked && result.is_err());
            if conversation.tries == 1 && is_garbled && !task.is_long() {
                journal.note(format!("The {role} is asked for text, as its last try."));
                conversation.tools.clear();
                results.clear();
            }
        } else if task.is_long() {
            (conversation.tries, last_problem) = (tries, None);
        }
        let Some(reply) = answer.ok().filter(|_| !results.is_empty()) else {
            send_back(journal, conversation, &problem.unwrap_or_default())?;
            continue;
        };
        let reminder = problem.or((turns_left == 1).then(|| "Your next reply must finish the task.".into()));
        let reminder = reminder.map(|text| format!("\n{text}")).unwrap_or_default();
        conversation.turns.push(answered(&reply, results, &reminder));
    }
    Ok(Err(last_problem.unwrap_or_else(|| "It did not finish within its turns.".into())))
}

/// Answers the calls of one reply, in their order.
async fn take_calls(
    Means { journal, runner, attached }: Means<'_>,
    conversation: &Conversation,
    task: &mut impl Task,
    calls: &[ToolCall],
) -> Result<Vec<(Result<String, String>, bool)>> {
    let (role, bytes, none) = (conversation.role, conversation.profile.read_bytes, Files::new());
    // The answers to one reply have to fit the context together.
    let (mut results, mut room) =
        (Vec::new(), (conversation.profile.context_tokens as usize / 2).max(bytes).min(4 * bytes));
    for call in calls {
        let action = Action::from_call(call);
        let subject = action.as_ref().ok().and_then(Action::subject);
        let subject = subject.map_or(".".into(), |subject| format!(": {}", head_and_tail(subject, 400)));
        journal.note(format!("The {role} calls {}{subject}", call.name));
        let result = match action {
            Ok(Action::Look(_)) if room < bytes / 4 => {
                (Err("The answers before this one fill the room. Ask for it again.".into()), true)
            }
            Ok(Action::Look(look)) => {
                let view = View {
                    project: task.files(),
                    attached: attached.unwrap_or(&none),
                    runner,
                    bytes: bytes.min(room),
                };
                let (text, effects) = view.answer(look).await?;
                let kept = effects.map(|effects| format!("\n{}", task.keep(effects))).unwrap_or_default();
                (text.map(|text| text + &kept), true)
            }
            other => (task.act(other), false),
        };
        room = room.saturating_sub(result.0.as_ref().map_or(0, String::len));
        results.push(result);
    }
    Ok(results)
}

/// A reply with the results of its calls. `reminder` follows the last one that is no error.
fn answered(reply: &Reply, results: Vec<(Result<String, String>, bool)>, reminder: &str) -> [Message; 2] {
    let answers = reply.calls.iter().zip(results);
    let mut answers = Vec::from_iter(
        answers.map(|(call, (result, _))| result.map_or_else(|it| call.error(it), |it| call.result(it))),
    );
    if let Some(last) = answers.iter_mut().rfind(|answer| !answer.is_error) {
        last.text += reminder;
    }
    [reply.message(), Message::results(answers)]
}

/// Answers the last reply with what is wrong with it.
pub(super) fn send_back(journal: &Journal, conversation: &mut Conversation, problem: &str) -> Result<()> {
    if let Some([Message::Assistant(said), Message::Results { results }]) = conversation.turns.last_mut()
        && conversation.last_reply.as_ref() == Some(said)
        && let Some(last) = results.last_mut()
    {
        last.text = head_and_tail(problem, 3000);
        return Ok(());
    }
    let values = json!({ "problem": head_and_tail(problem, 3000) });
    let text = prompt::render(&journal.templates, "prompts/unusable.md", values)?;
    let said =
        conversation.last_reply.as_ref().map(|reply| reply.text.trim()).filter(|text| !text.is_empty());
    let said = head_and_tail(said.unwrap_or("(no usable reply)"), 6000);
    conversation.turns.push([Message::assistant(said), Message::user(text)]);
    Ok(())
}

/// The task of a role that changes no file: its reply, or its `finish` call, is read into its result.
struct Reading<'a, F> {
    files: &'a Files,
    read: F,
    given: Option<String>,
}

impl<T, F: FnMut(&Reply) -> Result<T, String>> Task for Reading<'_, F> {
    type Output = T;

    fn files(&self) -> &Files {
        self.files
    }

    fn act(&mut self, action: Result<Action, String>) -> Result<String, String> {
        self.given = Some(action?.into_text());
        Ok("Received.".into())
    }

    fn end_turn(&mut self, turn: &mut Turn) -> Result<Result<Option<T>, String>> {
        let Some(text) = turn.text(self.given.take()) else { return Ok(Ok(None)) };
        let mut reply = turn.reply.clone();
        reply.text = text;
        Ok((self.read)(&reply).map(Some).map_err(|problem| turn.refusal().unwrap_or(problem)))
    }
}

/// Asks a role that may see `files` until `read` accepts a reply.
pub(crate) async fn ask_for<T>(
    means: Means<'_>,
    conversation: &mut Conversation,
    files: &Files,
    read: impl FnMut(&Reply) -> Result<T, String>,
) -> Result<Result<T, String>> {
    converse(means, conversation, &mut Reading { files, read, given: None }).await
}
