//! Finding projects and looking at them.

use std::fmt::Write as _;
use std::io::{self, IsTerminal as _, Write as _};

use clap::{Args, Subcommand};
use serde::de::DeserializeOwned;
use tenon_engine::library::{
    Change, CompareVersions, ListProjects, ListVersions, Project, ProjectOrder, ProjectSummary, ReadFile,
    Version, WhichVersion, count,
};
use tenon_engine::runs::{RunEvents, RunState};
use tenon_engine::{Code, Empty, Engine, Kind, ProjectPath, Result, Verdict};

use super::{size, word};
use crate::options::Paging;
use crate::output::{self, Output};
use crate::progress::Follower;
use crate::questions;

/// `show` lists this many files; `--json` lists them all.
const FILES_SHOWN: usize = 100;

#[derive(Subcommand)]
pub enum Command {
    /// List or search the library
    #[command(
        after_help = "Examples:\n  tenon list research --kind agents\n  tenon list --verdict failing --json"
    )]
    List(Search),
    /// Show a project: its verdict, its evidence and its files
    #[command(after_help = "Examples:\n  tenon show notes\n  tenon show notes README.md --version 1")]
    Show {
        /// The project's id, the start of its id, or its name
        id: String,
        /// Print this one file instead
        path: Option<String>,
        /// An earlier version
        #[arg(long, value_name = "N")]
        version: Option<u32>,
    },
    /// List a project's versions
    #[command(after_help = "Example:\n  tenon versions notes")]
    Versions {
        /// The project's id, the start of it, or its name
        id: String,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show what happened in a project's latest run
    #[command(after_help = "Example:\n  tenon log notes")]
    Log {
        /// The project's id, the start of it, or its name
        id: String,
        /// The run that made this version instead
        #[arg(long, value_name = "N")]
        version: Option<u32>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Compare two versions: by default, the newest and the one that it changed
    #[command(after_help = "Example:\n  tenon diff notes 1 3 --stat")]
    Diff {
        /// The project's id, the start of it, or its name
        id: String,
        from: Option<u32>,
        to: Option<u32>,
        /// Only list the files
        #[arg(long)]
        stat: bool,
    },
}

#[derive(Args)]
pub struct Search {
    /// Words, or their starts, in names, prompts, descriptions, tags and file paths
    query: Vec<String>,
    /// agents or code
    #[arg(long, value_parser = named::<Kind>)]
    kind: Option<Kind>,
    #[arg(long)]
    language: Option<String>,
    #[arg(long)]
    framework: Option<String>,
    /// verified, validated, unproven, failing, stopped or unchecked
    #[arg(long, value_parser = named::<Verdict>)]
    verdict: Option<Verdict>,
    #[arg(long)]
    tag: Option<String>,
    #[arg(long)]
    starred: bool,
    /// best (matching names first), updated, created or name
    #[arg(long, value_name = "ORDER", value_parser = named::<ProjectOrder>)]
    sort: Option<ProjectOrder>,
    #[command(flatten)]
    paging: Paging,
}

fn named<T: DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.to_lowercase().into())
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<()> {
    match command {
        Command::List(Search {
            query,
            kind,
            language,
            framework,
            verdict,
            tag,
            starred,
            sort,
            paging: Paging { limit, offset },
        }) => {
            let (query, starred, trashed) = (Some(query.join(" ")), starred.then_some(true), None);
            let request = ListProjects {
                query,
                kind,
                language,
                framework,
                verdict,
                tag,
                starred,
                trashed,
                sort,
                offset,
                limit,
            };
            let page = engine.list_projects(request).await?;
            out.result(&page.projects, |projects| table(projects));
            if page.projects.is_empty() && !out.json {
                out.note(match engine.library_overview(Empty {}).await?.projects {
                    0 => "No projects. Make one with `tenon new`, or bring one in with `tenon import`.",
                    _ => "No project matches.",
                });
            } else if page.more && !out.json {
                out.note(format_args!(
                    "More follow: add --offset {}.",
                    offset.unwrap_or(0) as usize + page.projects.len()
                ));
            }
        }
        Command::Show { id, path: None, version } => {
            let project = engine.get_project(WhichVersion { id, version }).await?;
            out.result(&project, |project| format!("{}\n\n{}", describe(project), contents(project)));
        }
        Command::Show { id, path: Some(path), version } => {
            let request = ReadFile { id, path: ProjectPath::new(path)?, version };
            if out.json {
                out.result(&engine.read_file(request).await?, |_| String::new());
            } else {
                print_exactly(out, &engine.project_file(request).await?.bytes)?;
            }
        }
        Command::Versions { id, paging: Paging { limit, offset } } => {
            out.result(&engine.list_versions(ListVersions { id, offset, limit }).await?, |all| history(all))
        }
        Command::Log { id, version, paging: Paging { limit, offset } } => {
            let id = run_of(engine, id, version).await?;
            let events = engine.run_events(RunEvents { id, after: 0, offset, limit }).await?;
            out.result(&events, |events| Follower::new(engine, out).transcript(events));
        }
        Command::Diff { id, from, to, stat } if stat || out.json => {
            out.result(&engine.compare_versions(CompareVersions { id, from, to }).await?, |comparison| {
                columns(comparison.changes.iter().map(|file| {
                    let lines = match file.change {
                        _ if file.binary => "binary".into(),
                        Change::Modified if file.added + file.removed == 0 => "mode".into(),
                        _ => format!("+{} -{}", file.added, file.removed),
                    };
                    [word(&file.change), lines, file.path.to_string()]
                }))
            });
        }
        Command::Diff { id, from, to, .. } => {
            print_exactly(out, engine.version_patch(CompareVersions { id, from, to }).await?.as_bytes())?;
        }
    }
    Ok(())
}

/// The id of the run that made a version. A project's own id stands for its latest run.
async fn run_of(engine: &Engine, id: String, version: Option<u32>) -> Result<String> {
    let Some(number) = version else { return Ok(id) };
    let versions = engine.list_versions(ListVersions { id, ..Default::default() }).await?;
    versions.into_iter().find(|version| version.number == number).and_then(|version| version.run).ok_or_else(
        || {
            let hint = "Only a generated or refined version has one; `tenon versions ID` lists them.";
            Code::NoRun.error(format!("The project has no run that made version {number}."), hint)
        },
    )
}

/// A pipe or a file gets these very bytes. A terminal gets none that could steer it.
pub fn print_exactly(out: Output, bytes: &[u8]) -> Result<()> {
    if io::stdout().is_terminal() {
        out.result(&(), |()| String::from_utf8_lossy(bytes).into());
        return Ok(());
    }
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Code::WriteFailed
            .error(format!("Cannot write the output: {cause}."), "Send it to another place.")),
        _ => Ok(()),
    }
}

/// A project's name, what it is and what it cost, with its verdict.
pub fn describe(project: &Project) -> String {
    let mut facts = vec![made_with(project)];
    facts.extend(project.shown_version.map(|number| format!("version {number}")));
    facts.extend(project.model.clone());
    facts.extend(project.spend.as_ref().filter(|spend| spend.total.calls > 0).map(ToString::to_string));
    facts.extend(unfinished_run(project).map(|state| format!("run {state}")));
    format!(
        "{} ({})\n{}\n{}{}",
        project.name,
        project.id,
        facts.join("; "),
        output::describe(&project.assessment),
        questions::how_to_answer(&project.id, &project.assessment.questions)
    )
}

fn contents(project: &Project) -> String {
    let mut text = String::new();
    let tags = project.tags.join(", ");
    let labelled = [("About", project.description.as_str()), ("Prompt", &project.prompt), ("Tags", &tags)];
    let folders = project.folders.iter().map(|folder| ("Folder", folder.path.as_str()));
    for (label, value) in labelled.map(|(label, value)| (label, shortened(value, 300))) {
        if !value.is_empty() {
            let _ = writeln!(text, "{label}: {value}");
        }
    }
    text.extend(folders.map(|(label, path)| format!("{label}: {path}\n")));
    let roles = project.spend.iter().flat_map(|spend| &spend.roles).filter(|(_, cost)| cost.calls > 0);
    text.extend(roles.map(|(role, cost)| format!("The {role}: {cost}\n")));
    let total = project.files.iter().map(|file| file.size).sum();
    let _ = writeln!(text, "{}, {}", count(project.files.len(), "file"), size(total));
    text.extend(project.files.iter().take(FILES_SHOWN).map(|file| match &file.link {
        Some(real) => format!("  {} -> {real}\n", file.path),
        None => format!("  {}\n", file.path),
    }));
    if project.files.len() > FILES_SHOWN {
        let _ = writeln!(text, "  and {} more, which --json lists", project.files.len() - FILES_SHOWN);
    }
    text
}

pub fn table(projects: &[ProjectSummary]) -> String {
    columns(projects.iter().map(|project| {
        let mut verdict = project.standing.verdict.as_str().to_owned();
        let standing = &project.standing;
        let caveats =
            [("simulated", &standing.simulated), ("manual", &standing.manual), ("unmet", &standing.unmet)];
        let caveats = caveats
            .iter()
            .filter(|(_, items)| !items.is_empty())
            .map(|(what, items)| format!("{} {what}", items.len()));
        let run =
            unfinished_run(project).filter(|state| *state != verdict).map(|state| format!("run {state}"));
        let notes: Vec<_> = standing.basis.iter().map(word).chain(caveats).chain(run).collect();
        if !notes.is_empty() {
            let _ = write!(verdict, " ({})", notes.join(", "));
        }
        let mut name = format!("{}{}", if project.starred { "★ " } else { "" }, project.name);
        name.extend(project.tags.iter().map(|tag| format!(" #{tag}")));
        [project.id.clone(), date(project.updated_at), verdict, made_with(project), name]
    }))
}

fn history(versions: &[Version]) -> String {
    columns(versions.iter().map(|version| {
        let what = shortened(if version.note.is_empty() { &version.prompt } else { &version.note }, 70);
        let verdict = version.standing.verdict.as_str().into();
        [version.number.to_string(), date(version.created_at), word(&version.origin), verdict, what]
    }))
}

fn made_with(project: &ProjectSummary) -> String {
    project.framework.clone().or_else(|| project.language.clone()).unwrap_or_else(|| word(&project.kind))
}

fn unfinished_run(project: &ProjectSummary) -> Option<String> {
    project.run.as_ref().filter(|run| run.state != RunState::Done).map(|run| word(&run.state))
}

fn date(milliseconds: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

fn shortened(text: &str, most: usize) -> String {
    let line = text.split_whitespace().take(most).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// Free text belongs in the last column, whose width does not matter.
fn columns<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
