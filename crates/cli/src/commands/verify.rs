use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use tenon_engine::execution::SandboxChoice;
use tenon_engine::verify::{FolderOptions, ProjectSettings, Verification, VerifyOptions, markdown};
use tenon_engine::{Code, Engine, Error, ErrorKind, LocalPath, Result};

use crate::github;
use crate::output::{self, Output};

#[derive(Subcommand)]
pub enum Command {
    /// Judge a folder, a change to it, or a project in the library, with no model
    #[command(
        after_help = "Examples:\n  tenon verify path/to/project\n  tenon verify . --base origin/main --markdown\n  tenon verify notes --quick"
    )]
    Verify(Verify),
}

#[derive(Args)]
pub struct Verify {
    /// Any folder, or a project's id or name
    #[arg(value_name = "DIR|ID")]
    target: PathBuf,
    /// Judge what differs from the merge base with this branch, tag or commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Earlier tests, or their files, that the change may remove, skip or alter
    #[arg(long, value_name = "TEST", num_args = 1..)]
    accept: Vec<String>,
    /// Print a report for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// In GitHub Actions, also write the job's summary and annotations
    #[arg(long, conflicts_with_all = ["json", "markdown"])]
    github: bool,
    /// The folder's language, where Tenon guesses wrong
    #[arg(long)]
    language: Option<String>,
    /// A shell line that installs the folder's dependencies
    #[arg(long, value_name = "LINE")]
    install_command: Option<String>,
    /// A shell line that runs the folder's tests
    #[arg(long, value_name = "LINE")]
    test_command: Option<String>,
    /// Where the code runs: auto, docker, native or none
    #[arg(long)]
    sandbox: Option<SandboxChoice>,
    /// Try no mutants, which leaves a code project unproven at best
    #[arg(long)]
    quick: bool,
}

pub async fn run(Command::Verify(request): Command, engine: &Engine, out: Output) -> Result<ExitCode> {
    let Verify { target, base, accept, language, install_command, test_command, sandbox, quick, .. } =
        request;
    let options = VerifyOptions { sandbox, quick: Some(quick), accept: Some(accept) };
    let settings =
        ProjectSettings { language, install: install_command, test: test_command, ..Default::default() };
    let is_for_folder = base.is_some() || settings != ProjectSettings::default();
    let cancel = crate::signals::cancelled_by_ctrl_c();
    let progress = |line: &str| out.note(line);
    let name = target.to_str().filter(|name| !target.exists() && !name.contains(std::path::is_separator));
    let verification = match name {
        None => {
            let folder = LocalPath::new(&target);
            engine
                .verify_folder(&folder, options, FolderOptions { base, settings }, &progress, &cancel)
                .await?
        }
        Some(name) if is_for_folder => {
            let message = format!(
                "There is no folder {name}, and a base, a language or a command is only for a folder."
            );
            return Err(Code::ConflictingOptions.error(message, "Name a folder, or leave those options out."));
        }
        Some(id) => engine.verify_project(id, options, &progress, &cancel).await.map_err(or_folder)?,
    };
    out.result(&verification, |it| match (request.markdown, request.github) {
        (true, _) => markdown(&it.assessment),
        (_, true) => github::log(&it.assessment, &target, &describe(it)),
        _ => describe(it),
    });
    if request.github {
        github::write_summary(&verification.assessment)?;
    }
    Ok(output::status(verification.assessment.verdict))
}

fn or_folder(error: Error) -> Error {
    match error.kind {
        ErrorKind::NotFound => {
            Error { message: format!("{} Nor is there such a folder.", error.message), ..error }
        }
        _ => error,
    }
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
