//! What an agent can do with a project's files and its sandbox.

use std::sync::Mutex;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::edits::{replace_once, save, with_same_last_line};
use tenon_core::limits::PROJECT_BYTES;
use tenon_core::secrets::Secrets;
use tenon_core::text::head_and_tail;

use super::explain;
use super::files::{list, plain, read, search, text_of};
use super::workbench::{CommandResult, Workbench};
use crate::threads::locked;
use crate::{Error, Files, ProjectPath, Result};

const TEXT_BYTES: usize = 32_000;
const COMMAND_SECONDS: f64 = 120.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// A file, or its lines `from` to `to`, counted from 1.
    Read {
        path: String,
        from: Option<usize>,
        to: Option<usize>,
    },
    Write {
        path: String,
        text: String,
    },
    /// Replaces `old`, which must stand in exactly one place.
    Edit {
        path: String,
        old: String,
        new: String,
    },
    List {
        folder: Option<String>,
    },
    /// The lines that match a regular expression.
    Search {
        pattern: String,
    },
    /// A shell line, with a timeout in seconds. The files keep what it changes.
    Run {
        command: String,
        timeout: Option<f64>,
    },
    /// Code in the project's language.
    Snippet {
        code: String,
    },
    /// Several in order, up to the first that fails.
    Batch {
        actions: Vec<Action>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ActionResult {
    pub ok: bool,
    /// The answer, or what went wrong; its start and end when long.
    pub output: String,
    /// How a command or a snippet ended.
    pub command: Option<CommandResult>,
    /// The results of a batch.
    pub results: Vec<ActionResult>,
}

impl From<Result<String, String>> for ActionResult {
    fn from(answer: Result<String, String>) -> Self {
        let (Ok(text) | Err(text)) = &answer;
        Self { ok: answer.is_ok(), output: head_and_tail(text, TEXT_BYTES), ..Self::default() }
    }
}

impl From<CommandResult> for ActionResult {
    fn from(ran: CommandResult) -> Self {
        Self { ok: ran.ok(), output: ran.output(), command: Some(ran), results: Vec::new() }
    }
}

pub(super) struct ActionRunner<'a> {
    /// With none, files can still be read and changed.
    pub workbench: Option<&'a Workbench>,
    pub files: Files,
    /// Present if the actions are a model's, whose edits must not remove or alter these secrets.
    pub secrets: Option<&'a Mutex<Secrets>>,
}

impl ActionRunner<'_> {
    /// A mistake in the action is a result that says so. An error is a cancelled run or a broken sandbox.
    pub async fn act(&mut self, action: Action) -> Result<ActionResult> {
        let answer = match (action, self.workbench) {
            (Action::Read { path, from, to }, _) => read(&self.files, &path, from, to),
            (Action::List { folder }, _) => list(&self.files, folder.as_deref().unwrap_or_default()),
            (Action::Search { pattern }, _) => search(&self.files, &pattern),
            (Action::Write { path, text }, _) => {
                let before = self.files.decoded(plain(&path)).unwrap_or_default();
                let text = with_same_last_line(&before, &text);
                self.write(&path, &text)
            }
            (Action::Edit { path, old, new }, _) => text_of(&self.files, &path)
                .and_then(|text| replace_once(&text, &old, &new))
                .and_then(|text| self.write(&path, &text)),
            (Action::Run { .. } | Action::Snippet { .. }, None) => {
                Err("There is no sandbox to run it in.".into())
            }
            (Action::Run { command, timeout }, Some(workbench)) => {
                let Ok(timeout) = Duration::try_from_secs_f64(timeout.unwrap_or(COMMAND_SECONDS)) else {
                    return Ok(Err("The timeout must be a number of seconds.".to_owned()).into());
                };
                return self.run(workbench, &command, timeout).await.map(Into::into);
            }
            (Action::Snippet { code }, Some(workbench)) => {
                let timeout = Some(Duration::from_secs_f64(COMMAND_SECONDS));
                return workbench.snippet(&self.files, &code, timeout).await.map(Into::into);
            }
            (Action::Batch { actions }, _) => return Box::pin(self.batch(actions)).await,
        };
        Ok(answer.into())
    }

    async fn batch(&mut self, actions: Vec<Action>) -> Result<ActionResult> {
        let mut batch = ActionResult { ok: true, ..ActionResult::default() };
        for action in actions {
            let result = self.act(action).await?;
            batch.output += &format!("{}\n", result.output.trim_end());
            batch.ok = result.ok;
            batch.results.push(result);
            if !batch.ok {
                break;
            }
        }
        batch.output = head_and_tail(&batch.output, TEXT_BYTES);
        Ok(batch)
    }

    async fn run(&mut self, workbench: &Workbench, line: &str, timeout: Duration) -> Result<CommandResult> {
        let ran = workbench.command(&self.files, line, timeout).await?;
        let state = workbench.lock().await;
        let after = state.mirror.read_back(&*state.space, PROJECT_BYTES.max, |_| true).await;
        self.files = after.map_err(explain)?;
        Ok(ran)
    }

    fn write(&mut self, path: &str, text: &str) -> Result<String, String> {
        let path = ProjectPath::new(plain(path)).map_err(|error: Error| format!("{error} {}", error.hint))?;
        if let Some(other) = self.files.keys().find(|other| path.nests_with(other)) {
            return Err(format!("{path} and {other} cannot both be files."));
        }
        let done = format!("Wrote {path}.");
        let (name, file) = (path.as_str(), self.files.get(&path));
        let bytes = match self.secrets {
            Some(secrets) => locked(secrets).checked_save(name, file, text)?,
            None => save(name, file, text)?,
        };
        self.files.write(path, bytes);
        Ok(done)
    }
}
