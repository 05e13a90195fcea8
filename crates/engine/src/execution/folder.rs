//! The execution service on one of the user's folders, for another coding agent.

use serde::Serialize;
use tenon_core::changes::differences;
use tenon_core::language::Languages;

use super::exec::packs;
use super::{Action, ActionResult, ActionRunner, Limits, SandboxChoice, Task};
use crate::library::Surroundings;
use crate::threads::blocking;
use crate::{CancellationToken, Engine, LocalPath, ProjectPath, Result, library};

pub struct Act {
    pub folder: LocalPath,
    pub action: Action,
    /// Write what the action changed to the folder, if all of it succeeded.
    pub keep: bool,
    pub sandbox: Option<SandboxChoice>,
}

#[derive(Debug, Serialize)]
pub struct Acted {
    #[serde(flatten)]
    pub result: ActionResult,
    /// Null if nothing was run.
    pub sandbox: Option<String>,
    /// The files that were written, changed or removed in the copy.
    pub changed: Vec<ProjectPath>,
    /// Those changes have reached the folder.
    pub kept: bool,
}

impl Engine {
    /// Acts on a copy of the folder. Only an action that runs something needs a sandbox.
    pub async fn act(&self, request: Act, cancel: CancellationToken) -> Result<Acted> {
        let Act { folder, action, keep, sandbox } = request;
        let before = self.read_for_agent(folder.clone()).await?;
        let (argv, languages) = (commands(&action), Languages::load(&self.templates()));
        let workbench = if argv.is_empty() {
            None
        } else {
            let (pack, others) = packs(&languages, None, &before, &Task::Command { argv, install: true })?;
            let chosen = self.choose(pack, sandbox, true).await??;
            Some(
                self.open_workbench(
                    chosen,
                    pack,
                    &others,
                    Limits::default(),
                    Surroundings::default(),
                    cancel,
                )
                .await?,
            )
        };
        let secrets = Some(&self.0.agent_secrets);
        let mut runner = ActionRunner { workbench: workbench.as_ref(), files: before.clone(), secrets };
        let result = runner.act(action).await?;
        let after = runner.files;
        let changed: Vec<_> = differences(&before, &after).map(|(path, ..)| path.clone()).collect();
        let kept = keep && result.ok && !changed.is_empty();
        if kept {
            blocking(move || library::change_folder(&folder, &before, &after)).await??;
        }
        let sandbox = workbench.and_then(|workbench| workbench.readiness().sandbox.clone());
        Ok(Acted { result, sandbox, changed, kept })
    }
}

/// The shell line of each thing that the action runs. A snippet's is empty.
fn commands(action: &Action) -> Vec<String> {
    match action {
        Action::Run { command, .. } => vec![command.clone()],
        Action::Snippet { .. } => vec![String::new()],
        Action::Batch { actions } => actions.iter().flat_map(commands).collect(),
        _ => Vec::new(),
    }
}
