//! Moving files between the library and the disk.

use std::fmt::Write as _;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgGroup, Args, Subcommand};
use serde_json::json;
use tenon_engine::library::{
    CompareVersions, Conflict, ExportProject, Exported, LeftOut, Project, PullProject, Updated, WhichVersion,
    count,
};
use tenon_engine::runs::RunInfo;
use tenon_engine::{Code, Engine, LocalPath, Result};

use super::browse::print_exactly;
use crate::options::Destination;
use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Write a project as a folder, a ZIP or a patch
    ///
    /// The folder must be new or empty, or one that this project was exported to or imported from. Your edits there are
    /// merged with the project's changes; if any conflict, they are listed and the exit status is 1.
    #[command(
        after_help = "Examples:\n  tenon export notes -o notes --git\n  tenon export notes --zip notes.zip"
    )]
    Export(Export),
    /// Add a folder or a ZIP to the library
    #[command(after_help = "Example:\n  tenon import path/to/project --name notes")]
    Import {
        #[arg(value_name = "DIR|ZIP")]
        path: PathBuf,
        /// The project's name, in place of the folder's
        #[arg(long)]
        name: Option<String>,
    },
    /// Save the edits made in a project's folder as a new version
    #[command(after_help = "Example:\n  tenon pull notes")]
    Pull {
        /// The project's id, the start of it, or its name
        id: String,
        /// A folder that it was exported to or imported from; by default the last
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
}

#[derive(Args)]
#[command(group(ArgGroup::new("to").required(true).multiple(true).args(["output", "zip", "patch"])))]
pub struct Export {
    /// The project's id, the start of its id, or its name
    id: String,
    #[command(flatten)]
    to: Destination,
    /// Write the version's change as a diff for `git apply`, to FILE or to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", conflicts_with_all = ["output", "zip"])]
    patch: Option<PathBuf>,
    /// An earlier version
    #[arg(long, value_name = "N")]
    version: Option<u32>,
    /// Start a git repository in the folder
    #[arg(long, requires = "output")]
    git: bool,
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<ExitCode> {
    match command {
        Command::Export(Export { id, patch: Some(to), version, .. }) => {
            let left = engine.version_conflicts(WhichVersion { id: id.clone(), version }).await?;
            patch(engine, out, CompareVersions { id, from: None, to: version }, to, &left).await?;
            Ok(status(&left))
        }
        Command::Export(Export { id, to, version, git, .. }) => {
            if to.output.is_some() && to.zip.is_some() {
                check(engine, Some(&id), &to).await?;
            }
            let done =
                export(engine, ExportProject { id, version, git: Some(git), ..Default::default() }, &to)
                    .await?;
            out.result(&done.first(), |_| done.iter().map(report).collect());
            Ok(status(done.iter().flat_map(|exported| &exported.conflicts)))
        }
        Command::Import { path, name } => {
            out.result(&engine.import_path(LocalPath::new(path), name).await?, |imported| {
                let project = &imported.project;
                let files = count(project.files.len(), "file");
                format!(
                    "Imported {} ({}): {files}.\n{}",
                    project.name,
                    project.id,
                    left_out(&imported.left_out)
                )
            });
            Ok(ExitCode::SUCCESS)
        }
        Command::Pull { id, folder } => {
            let pulled = match folder {
                Some(folder) => engine.pull_folder(id, LocalPath::new(folder)).await?,
                None => engine.pull_project(PullProject { id, folder: None }).await?,
            };
            out.result(&pulled, |pulled| updated(pulled, "The folder has no new edits."));
            Ok(status(&pulled.conflicts))
        }
    }
}

/// A command that leaves a conflict has not succeeded.
pub fn status<'a>(conflicts: impl IntoIterator<Item = &'a Conflict>) -> ExitCode {
    ExitCode::from(u8::from(conflicts.into_iter().next().is_some()))
}

async fn patch(
    engine: &Engine,
    out: Output,
    request: CompareVersions,
    to: PathBuf,
    left: &[Conflict],
) -> Result<()> {
    let is_printed = to.as_os_str() == "-";
    let patch = if is_printed {
        engine.patch(request).await?
    } else {
        engine.export_patch(request, LocalPath::new(&to)).await?
    };
    patch.withheld.iter().for_each(|note| out.note(note));
    if !is_printed {
        let written = json!({ "path": to.to_string_lossy(), "withheld": patch.withheld, "conflicts": left });
        out.result(&written, |_| format!("Wrote {}.", to.display()));
    } else if out.json {
        out.result(&json!({ "patch": patch.text, "withheld": patch.withheld, "conflicts": left }), |_| {
            String::new()
        });
    } else {
        print_exactly(out, patch.text.as_bytes())?;
    }
    if !left.is_empty() {
        out.note(conflicts(left).trim_end());
    }
    Ok(())
}

/// Fails now, before any work, if the destination cannot take the project. `project` is `None` for a new one.
pub async fn check(engine: &Engine, project: Option<&str>, to: &Destination) -> Result<()> {
    engine.check_destination(project.map(Into::into), to.into()).await
}

/// Exports what a run has made, and says so on standard error. `project` gets the verdict of what was written.
pub async fn deliver(
    engine: &Engine,
    out: Output,
    project: &mut Project,
    run: Option<&RunInfo>,
    to: &Destination,
) -> Result<()> {
    let id = project.id.clone();
    match engine
        .deliver(project, run, to.into(), &|line| out.note(line), &crate::signals::cancelled_by_ctrl_c())
        .await
    {
        Ok(done) => done.iter().for_each(|exported| out.note(report(exported).trim_end())),
        Err(error) if error.code == Code::NoFiles => out.note(error),
        Err(mut error) => {
            let _ = write!(error.hint, " The project is safe in the library: `tenon export {id}` writes it.");
            return Err(error);
        }
    }
    Ok(())
}

async fn export(engine: &Engine, request: ExportProject, to: &Destination) -> Result<Vec<Exported>> {
    engine.export_to(request, to.into()).await
}

fn report(exported: &Exported) -> String {
    let Exported { path, written, removed, kept, notes, .. } = exported;
    let mut text = match (written.len(), removed.len()) {
        (0, 0) => format!("Nothing to change in {path}.\n"),
        (written, 0) => format!("Wrote {} to {path}.\n", count(written, "file")),
        (written, removed) => format!("Wrote {} to {path}, and removed {removed}.\n", count(written, "file")),
    };
    text.extend(kept.iter().map(|path| format!("  kept your changes to {path}\n")));
    text += &conflicts(&exported.conflicts);
    text.extend(notes.iter().map(|note| format!("{note}\n")));
    text
}

pub fn updated(updated: &Updated, unchanged: &str) -> String {
    let project = &updated.project;
    let headline = if updated.changed { super::change::saved(project) } else { unchanged.into() };
    format!("{headline}\n{}{}", conflicts(&updated.conflicts), left_out(&updated.left_out))
}

fn conflicts(conflicts: &[Conflict]) -> String {
    conflicts
        .iter()
        .map(|conflict| format!("  conflict in {}: {}\n", conflict.path, conflict.detail))
        .collect()
}

fn left_out(entries: &[LeftOut]) -> String {
    entries.iter().map(|entry| format!("  left out {} ({})\n", entry.path, entry.reason)).collect()
}
