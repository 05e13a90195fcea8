use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;
use tenon_engine::execution::SandboxChoice;
use tenon_engine::verify::{Verification, VerifyOptions};
use tenon_engine::{Engine, Error, ErrorKind, LocalPath, Result};

use crate::output::{self, Output};

#[derive(Subcommand)]
pub enum Command {
    /// Compute a verdict afresh, with no model; for a project in the library, store it
    #[command(after_help = "Examples:\n  tenon verify path/to/project\n  tenon verify notes --quick")]
    Verify {
        /// Any folder, or a project's id or name
        #[arg(value_name = "DIR|ID")]
        target: PathBuf,
        /// Where the code runs: auto, docker, native or none
        #[arg(long)]
        sandbox: Option<SandboxChoice>,
        /// Try no mutants, which leaves a code project unproven at best
        #[arg(long)]
        quick: bool,
    },
}

pub async fn run(
    Command::Verify { target, sandbox, quick }: Command,
    engine: &Engine,
    out: Output,
) -> Result<ExitCode> {
    let options = VerifyOptions { sandbox, quick: Some(quick) };
    let cancel = crate::signals::cancelled_by_ctrl_c();
    let progress = |line: &str| out.note(line);
    let name = target.to_str().filter(|name| !target.exists() && !name.contains(std::path::is_separator));
    let verification =
        match name {
            None => engine.verify_folder(&LocalPath::new(&target), options, &progress, &cancel).await?,
            Some(id) => engine.verify_project(id, options, &progress, &cancel).await.map_err(|error| {
                match error.kind {
                    ErrorKind::NotFound => {
                        Error { message: format!("{} Nor is there such a folder.", error.message), ..error }
                    }
                    _ => error,
                }
            })?,
        };
    out.result(&verification, describe);
    Ok(output::status(verification.assessment.verdict))
}

/// The verdict, after whatever the runner said about a failure.
fn describe(verification: &Verification) -> String {
    const SHOWN: usize = 5;
    let mut text = String::new();
    for (title, said) in verification.assessment.diagnoses().into_iter().take(SHOWN) {
        text += &format!("--- {title}\n{said}\n\n");
    }
    text + &output::describe(&verification.assessment)
}
