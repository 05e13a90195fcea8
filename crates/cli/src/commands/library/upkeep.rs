//! The trash, and the library as a whole.

use std::path::PathBuf;

use clap::Subcommand;
use tenon_engine::library::{EmptyTrash, LibraryReport, ListProjects, WhichProject, count};
use tenon_engine::{Empty, Engine, LocalPath, Result};

use super::browse::table;
use super::size;
use crate::options::Paging;
use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// List deleted projects, bring one back, or empty the trash
    #[command(after_help = "Example:\n  tenon trash restore notes")]
    Trash {
        #[command(subcommand)]
        action: Option<Trash>,
    },
    /// Check, back up or restore the whole library
    #[command(subcommand)]
    #[command(after_help = "Example:\n  tenon library backup tenon.db")]
    Library(Library),
}

#[derive(Subcommand)]
pub enum Trash {
    /// List what the trash holds
    List(Paging),
    /// Bring a project back
    Restore { id: String },
    /// Delete one project, or all of them, for good
    Empty { id: Option<String> },
}

#[derive(Subcommand)]
pub enum Library {
    /// Read all of it, and report any damage
    Check,
    /// Write it to one new file
    Backup { file: PathBuf },
    /// Replace it with a backup; the one that is replaced is kept
    Restore { file: PathBuf },
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<()> {
    match command {
        Command::Trash { action: None } => list_trash(Paging::default(), engine, out).await?,
        Command::Trash { action: Some(Trash::List(paging)) } => list_trash(paging, engine, out).await?,
        Command::Trash { action: Some(Trash::Restore { id }) } => {
            let project = engine.untrash_project(WhichProject { id }).await?;
            out.result(&project, |project| format!("{} is back in the library.", project.name));
        }
        Command::Trash { action: Some(Trash::Empty { id }) } => {
            out.result(&engine.empty_trash(EmptyTrash { id }).await?, |emptied| {
                format!(
                    "Deleted {} and freed {}.",
                    count(emptied.projects as usize, "project"),
                    size(emptied.bytes_freed)
                )
            });
        }
        Command::Library(Library::Check) => {
            out.result(&engine.check_library(Empty {}).await?, |library| {
                format!("No damage in {}", summary(library))
            });
        }
        Command::Library(Library::Backup { file }) => {
            out.result(&engine.back_up_library(LocalPath::new(file)).await?, |backup| {
                format!("Wrote {}", summary(backup))
            });
        }
        Command::Library(Library::Restore { file }) => {
            out.result(&engine.restore_library(LocalPath::new(file)).await?, |restored| {
                let kept = restored
                    .replaced
                    .as_ref()
                    .map(|path| format!("\nThe library that it replaces is kept as {path}."));
                format!("Restored {}{}", summary(&restored.library), kept.unwrap_or_default())
            });
        }
    }
    Ok(())
}

fn summary(library: &LibraryReport) -> String {
    let (projects, versions) =
        (count(library.projects as usize, "project"), count(library.versions as usize, "version"));
    format!("{}: {projects}, {versions}, {}, format {}.", library.path, size(library.bytes), library.format)
}

async fn list_trash(Paging { limit, offset }: Paging, engine: &Engine, out: Output) -> Result<()> {
    let page = engine
        .list_projects(ListProjects { trashed: Some(true), limit, offset, ..Default::default() })
        .await?;
    let is_empty = page.projects.is_empty() && !page.more && offset.unwrap_or(0) == 0;
    out.result(&page.projects, |listed| if is_empty { "The trash is empty.".into() } else { table(listed) });
    Ok(())
}
