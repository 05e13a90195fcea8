//! The execution service's tools: files, commands, tests and batches, in a folder inside the roots.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use tenon_engine::Result;
use tenon_engine::execution::{Act, Acted, Action, Console, Exec, Executed, Limits, Task};

use super::Call;

#[derive(Deserialize, JsonSchema)]
pub struct Folder {
    /// The project's folder; by default, the first root.
    #[serde(default)]
    folder: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// Relative to the folder.
    path: String,
    /// The first line to give, counted from 1.
    from: Option<usize>,
    /// The last line to give.
    to: Option<usize>,
    #[serde(flatten)]
    within: Folder,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grep {
    pattern: String,
    #[serde(flatten)]
    within: Folder,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Write {
    /// Relative to the folder.
    path: String,
    text: String,
    #[serde(flatten)]
    within: Folder,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// Relative to the folder.
    path: String,
    /// The text to replace, which must stand in exactly one place.
    old: String,
    new: String,
    #[serde(flatten)]
    within: Folder,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// A shell line.
    command: String,
    /// In seconds; 120 by default.
    timeout: Option<f64>,
    /// If it succeeds, write what it changed to the folder.
    #[serde(default)]
    keep: bool,
    #[serde(flatten)]
    within: Folder,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    actions: Vec<Action>,
    /// If all of them succeed, write what they changed to the folder.
    #[serde(default)]
    keep: bool,
    #[serde(flatten)]
    within: Folder,
}

pub async fn list_files(call: &Call<'_>, within: Folder) -> Result<Acted> {
    act(call, within, Action::List { folder: None }, false).await
}

pub async fn read_file(call: &Call<'_>, Read { path, from, to, within }: Read) -> Result<Acted> {
    act(call, within, Action::Read { path, from, to }, false).await
}

pub async fn grep_files(call: &Call<'_>, Grep { pattern, within }: Grep) -> Result<Acted> {
    act(call, within, Action::Search { pattern }, false).await
}

pub async fn write_file(call: &Call<'_>, Write { path, text, within }: Write) -> Result<Acted> {
    act(call, within, Action::Write { path, text }, true).await
}

pub async fn edit_file(call: &Call<'_>, Edit { path, old, new, within }: Edit) -> Result<Acted> {
    act(call, within, Action::Edit { path, old, new }, true).await
}

pub async fn run_command(call: &Call<'_>, Run { command, timeout, keep, within }: Run) -> Result<Acted> {
    call.tell("Running the command");
    act(call, within, Action::Run { command, timeout }, keep).await
}

pub async fn run_batch(call: &Call<'_>, Batch { actions, keep, within }: Batch) -> Result<Acted> {
    call.tell("Running the batch");
    act(call, within, Action::Batch { actions }, keep).await
}

pub async fn run_tests(call: &Call<'_>, within: Folder) -> Result<Executed> {
    let (folder, task) = (call.place(&within.folder)?, Task::Test { fail_fast: false });
    // Standard input and output belong to the protocol.
    let console = Console { input: Box::pin(tokio::io::empty()), echo: Box::new(|_, _| {}), terminal: false };
    call.tell("Running the tests");
    call.engine.read_for_agent(folder.clone()).await?;
    let request =
        Exec { folder, task, language: None, sandbox: call.options.sandbox, limits: Limits::default() };
    call.engine.exec(request, console, call.cancel.clone()).await
}

async fn act(call: &Call<'_>, within: Folder, action: Action, keep: bool) -> Result<Acted> {
    let request = Act { folder: call.place(&within.folder)?, action, keep, sandbox: call.options.sandbox };
    call.engine.act(request, call.cancel.clone()).await
}
