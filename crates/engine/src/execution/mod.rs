//! Running a project's code in a sandbox.
//!
//! `readiness` chooses the sandbox. A `Workbench` is one pack's commands in one workspace of it, and is what
//! the code loop, the verdict, `exec` and `run` all work through.

mod actions;
mod bridge;
mod crossing;
mod doctor;
mod examples;
mod exec;
pub(crate) mod files;
mod folder;
mod install;
mod jobs;
mod leftovers;
mod mirror;
mod package;
mod program;
mod program_data;
mod program_part;
mod readiness;
mod relay;
mod smoke;
mod space;
mod style;
mod terminal;
mod testing;
mod toolchain;
mod tools;
mod usage;
mod user_settings;
mod workbench;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::language::{Languages, Pack};
use ts_rs::TS;

use self::actions::ActionRunner;
pub use self::actions::{Action, ActionResult};
pub(crate) use self::crossing::{Served, cross};
pub use self::doctor::{Doctor, SandboxFinding, ToolchainFinding};
pub(crate) use self::examples::Patience;
pub use self::exec::{Console, Exec, Executed, Task};
pub use self::folder::{Act, Acted};
pub use self::install::{InstallStatus, Installed};
pub(crate) use self::package::Package;
pub use self::program::{Grants, Program, ProgramInput, ProgramSession, ProgramStarted, StartProgram};
pub use self::readiness::{CheckReadiness, Missing, Readiness};
pub use self::smoke::SmokeResult;
pub(crate) use self::style::Styled;
pub(crate) use self::testing::TestOptions;
pub(crate) use self::usage::Tried;
pub use self::workbench::CommandResult;
pub(crate) use self::workbench::Workbench;
pub use crate::models::SandboxChoice;
use crate::{Code, Empty, Engine, Error, ErrorAction, Result};
pub use tenon_core::language::{Outcome, TestReport, TestStatus};
pub use tenon_sandbox::{Channel, LimitHit, Limits};

/// The programs that the window's console has running.
pub(crate) type State = Mutex<HashMap<String, program::Session>>;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct LanguageName {
    pub id: String,
    pub name: String,
}

impl Engine {
    /// The languages that code projects can be written in.
    pub async fn languages(&self, _: Empty) -> Result<Vec<LanguageName>> {
        let named = |pack: &Pack| LanguageName { id: pack.id.clone(), name: pack.name.clone() };
        Ok(Languages::load(&self.templates()).iter().map(named).collect())
    }

    /// Where packages and toolchains are kept. All of it can be fetched again.
    fn cache(&self) -> PathBuf {
        let moved = std::env::var_os("TENON_CACHE").and_then(|folder| std::path::absolute(folder).ok());
        moved.unwrap_or_else(|| self.home().join("cache"))
    }
}

fn explain(fault: tenon_sandbox::Error) -> Error {
    use tenon_sandbox::Error as Fault;
    let message = fault.to_string();
    match fault {
        Fault::Unusable { fix, .. } => Code::SandboxUnusable.error(message, fix),
        Fault::Image { image, .. } => {
            let hint =
                format!("Check the engine's network and try `docker pull {image}`, or use --sandbox native.");
            Code::NoImage.error(message, hint).with_action(ErrorAction::ChooseSandbox)
        }
        Fault::EngineLost(_) => {
            Code::DockerLost.error(message, "Start the engine and try again. Finished work is kept.")
        }
        Fault::Cancelled => Error::cancelled(),
        Fault::Io(_) => Code::SandboxFolder.error(message, "Check that Tenon's data folder has free space."),
    }
}
