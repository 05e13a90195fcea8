//! Changing a project in the library.

use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Subcommand};
use tenon_engine::library::{
    DuplicateProject, PROJECT_BYTES, Project, RestoreVersion, UpdateProject, WhichProject,
};
use tenon_engine::{Code, Engine, Error, LocalPath, ProjectPath, Result};

use super::browse::table;
use super::transfer;
use crate::options::Destination;
use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Replace, add or remove one file, as a new version
    #[command(group(ArgGroup::new("how").required(true)))]
    #[command(after_help = "Example:\n  tenon edit notes README.md --from README.md")]
    Edit {
        /// The project's id, the start of it, or its name
        id: String,
        /// The file's path in the project
        path: String,
        /// Take its contents from FILE, or from standard input for -
        #[arg(long, value_name = "FILE", group = "how")]
        from: Option<PathBuf>,
        /// Remove it
        #[arg(long, group = "how")]
        remove: bool,
    },
    /// Bring back an earlier version, as a new one
    #[command(after_help = "Example:\n  tenon restore notes 1")]
    Restore {
        /// The project's id, the start of it, or its name
        id: String,
        version: u32,
    },
    /// Render an agent project again, with today's templates and its spec as it is now. Your edits are kept
    #[command(after_help = "A folder is rendered from its own spec.json, and gets the result.

Examples:
  tenon rerender brief
  tenon rerender .")]
    Rerender {
        /// A project's id, the start of it or its name; or else a folder
        #[arg(value_name = "ID|DIR")]
        target: PathBuf,
        #[command(flatten)]
        to: Destination,
    },
    /// Give a project another name
    #[command(after_help = "Example:\n  tenon rename notes journal")]
    Rename {
        /// The project's id, the start of it, or its name
        id: String,
        name: String,
    },
    /// Add tags to a project
    #[command(after_help = "Example:\n  tenon tag notes work cli")]
    Tag {
        /// The project's id, the start of it, or its name
        id: String,
        #[arg(required = true)]
        tags: Vec<String>,
        /// Take them off instead
        #[arg(long)]
        remove: bool,
    },
    /// Star a project
    #[command(after_help = "Example:\n  tenon star notes")]
    Star {
        /// The project's id, the start of it, or its name
        id: String,
        /// Take the star off instead
        #[arg(long)]
        remove: bool,
    },
    /// Copy a project, with its versions
    #[command(after_help = "Example:\n  tenon duplicate notes --name experiment")]
    Duplicate {
        /// The project's id, the start of it, or its name
        id: String,
        #[arg(long)]
        name: Option<String>,
    },
    /// Move a project to the trash
    #[command(after_help = "Example:\n  tenon delete notes")]
    Delete {
        /// The project's id, the start of it, or its name
        id: String,
    },
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<ExitCode> {
    let update = async |update| {
        out.result(&engine.update_project(update).await?, |project| table(std::slice::from_ref(project)));
        Ok::<_, Error>(())
    };
    match command {
        Command::Edit { id, path, from, .. } => {
            let (path, bytes) = (ProjectPath::new(path)?, from.as_deref().map(read).transpose()?);
            out.result(&engine.edit_file(id, path, bytes, from.map(LocalPath::new)).await?, saved);
        }
        Command::Restore { id, version } => {
            out.result(&engine.restore_version(RestoreVersion { id, version }).await?, saved)
        }
        Command::Rerender { target, to } => {
            let (id, to) = engine.to_rerender(&target, (&to).into()).await?;
            let to = Destination::from(to);
            transfer::check(engine, Some(&id), &to).await?;
            let mut rendered = engine.rerender_project(WhichProject { id }).await?;
            transfer::deliver(engine, out, &mut rendered.project, None, &to).await?;
            rendered.conflicts = rendered.project.conflicts();
            out.result(&rendered, |rendered| transfer::updated(rendered, "The project is up to date."));
            return Ok(transfer::status(&rendered.conflicts));
        }
        Command::Rename { id, name } => {
            update(UpdateProject { id, name: Some(name), ..Default::default() }).await?
        }
        Command::Tag { id, tags, remove } => {
            let (add_tags, remove_tags) = if remove { (None, Some(tags)) } else { (Some(tags), None) };
            update(UpdateProject { id, add_tags, remove_tags, ..Default::default() }).await?;
        }
        Command::Star { id, remove } => {
            update(UpdateProject { id, starred: Some(!remove), ..Default::default() }).await?
        }
        Command::Duplicate { id, name } => {
            let copy = engine.duplicate_project(DuplicateProject { id, name }).await?;
            out.result(&copy, |copy| format!("Made {} ({}).", copy.name, copy.id));
        }
        Command::Delete { id } => out.result(&engine.trash_project(WhichProject { id }).await?, |project| {
            format!("Moved {} to the trash. To undo that: tenon trash restore {}", project.name, project.id)
        }),
    }
    Ok(ExitCode::SUCCESS)
}

pub fn saved(project: &Project) -> String {
    let (version, verdict) = (project.version.unwrap_or(0), project.standing.verdict.as_str());
    format!("{} is now at version {version} ({verdict}).", project.name)
}

fn read(from: &Path) -> Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), PROJECT_BYTES.max + 1);
    let read = match from.to_str() {
        Some("-") => std::io::stdin().take(most).read_to_end(&mut bytes),
        _ => std::fs::File::open(from).and_then(|file| file.take(most).read_to_end(&mut bytes)),
    };
    read.map(|_| bytes).map_err(|cause| {
        Code::UnreadableFile
            .error(format!("Cannot read {}: {cause}.", from.display()), "Name a file that you may read.")
    })
}
