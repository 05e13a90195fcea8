//! The commands that need no model: `render`, `validate`, `detect`, `schema` and `frameworks`.

use std::fmt::Write as _;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgGroup, Subcommand};
use serde_json::json;
use tenon_engine::library::count;
use tenon_engine::planning::{Catalog, ClueSubject, Detect, Detection, Framework, Validation};
use tenon_engine::{Empty, Engine, LocalPath, Result};

use super::library;
use crate::options::Destination;
use crate::output::{self, Output};

#[derive(Subcommand)]
pub enum Command {
    /// Turn a spec into an agent project, with no model and no library
    #[command(group(ArgGroup::new("to").required(true).multiple(true).args(["output", "zip"])))]
    #[command(after_help = "Example:\n  tenon render spec.yaml -o project")]
    Render {
        /// A spec, in JSON or YAML
        spec: PathBuf,
        #[command(flatten)]
        destination: Destination,
        /// Write one script, with its dependencies inline, for `uv run`
        #[arg(long)]
        single_file: bool,
    },
    /// Run the static checks on a spec, a folder or a Python script
    #[command(after_help = "Examples:\n  tenon validate spec.yaml\n  tenon validate project --json")]
    Validate {
        #[arg(value_name = "SPEC|DIR")]
        target: PathBuf,
    },
    /// Show what a prompt asks for, and which of its words decide that
    #[command(after_help = "Example:\n  tenon detect \"A Go tool that finds duplicate photos\"")]
    Detect { prompt: String },
    /// Print the JSON Schema of a spec
    #[command(after_help = "Example:\n  tenon schema > spec.schema.json")]
    Schema,
    /// List the frameworks of agent projects, what each supports, and the tools
    #[command(after_help = "Example:\n  tenon frameworks --json")]
    Frameworks,
}

pub async fn run(command: Command, engine: &Engine, out: Output) -> Result<ExitCode> {
    match command {
        Command::Render { spec, destination: to, single_file } => {
            let rendered = engine.render_file(LocalPath::new(spec), single_file, (&to).into()).await?;
            let mut value = json!(rendered.validation);
            value["files"] = json!(rendered.files.keys().collect::<Vec<_>>());
            let files = count(rendered.files.len(), "file");
            to.output
                .iter()
                .chain(&to.zip)
                .for_each(|to| out.note(format_args!("Wrote {files} to {}.", to.display())));
            out.result(&value, |_| describe(&rendered.validation));
            return Ok(output::status(rendered.validation.assessment.verdict));
        }
        Command::Validate { target } => {
            let validation = engine.validate_path(LocalPath::new(target)).await?;
            out.result(&validation, describe);
            return Ok(output::status(validation.assessment.verdict));
        }
        Command::Detect { prompt } => {
            out.result(&engine.detect(Detect { prompt, ..Detect::default() }).await?, detected)
        }
        Command::Schema => out.result(&engine.spec_schema(Empty {}).await?, output::json),
        Command::Frameworks => out.result(&engine.catalog(Empty {}).await?, matrix),
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(validation: &Validation) -> String {
    let repairs = validation.repairs.iter().map(|repair| format!("repaired: {repair}\n"));
    repairs.chain([output::describe(&validation.assessment)]).collect()
}

fn detected(detection: &Detection) -> String {
    let mut text = String::new();
    let mut line = |label: &str, value: &str, about: Option<ClueSubject>| {
        let clues = detection.clues.iter().filter(|clue| Some(clue.about) == about && clue.value == value);
        let words: Vec<_> = clues.map(|clue| format!("{:?}", clue.words)).collect();
        let from = if words.is_empty() { String::new() } else { format!(", from {}", words.join(", ")) };
        let _ = writeln!(text, "{label:<12}{value}{from}");
    };
    line("kind", &library::word(&detection.kind), Some(ClueSubject::Kind));
    detection.framework.iter().for_each(|id| line("framework", id, Some(ClueSubject::Framework)));
    detection.language.iter().for_each(|id| line("language", id, Some(ClueSubject::Language)));
    detection
        .unsupported_language
        .iter()
        .for_each(|name| line("language", &format!("{name} (not supported)"), None));
    detection.tools.iter().for_each(|id| line("tool", id, Some(ClueSubject::Tool)));
    for clue in detection
        .clues
        .iter()
        .filter(|clue| matches!(clue.about, ClueSubject::Provider | ClueSubject::Feature))
    {
        line(&library::word(&clue.about), &clue.value, Some(clue.about));
    }
    if !detection.roles.is_empty() {
        line("roles", &detection.roles.join(", "), None);
    }
    line("complexity", &library::word(&detection.complexity), None);
    text
}

fn matrix(catalog: &Catalog) -> String {
    let mut text =
        String::from("Frameworks (the first, and its first mode and provider, are the defaults)\n");
    for framework in &catalog.frameworks {
        let _ = writeln!(text, "  {}: {}", framework.id, framework.description);
        for (label, items) in
            capabilities(framework, catalog).into_iter().filter(|(_, items)| !items.is_empty())
        {
            let _ = writeln!(text, "    {label:<10} {}", items.join(", "));
        }
    }
    text += "\nTools\n";
    for tool in &catalog.tools {
        let _ = writeln!(text, "  {}: {}", tool.id, tool.description);
        for input in &tool.inputs {
            let _ = writeln!(text, "    {}: {}", input.name, input.description);
        }
    }
    for broken in &catalog.broken {
        let _ = write!(text, "\nThe folder templates/{} is left out. {}", broken.folder, broken.reason);
    }
    text
}

fn capabilities(framework: &Framework, catalog: &Catalog) -> Vec<(&'static str, Vec<String>)> {
    let has_every_tool = framework.tools.len() == catalog.tools.len();
    let mut rows = vec![
        ("modes", framework.modes.iter().map(library::word).collect()),
        ("providers", framework.providers.clone()),
        ("tools", if has_every_tool { vec!["all".into()] } else { framework.tools.clone() }),
        ("options", framework.features.iter().map(library::word).collect()),
        ("limit", framework.max_agents.iter().map(|most| format!("{most} agents")).collect()),
    ];
    for limits in &framework.limits {
        let lacks: Vec<_> =
            limits.without_features.iter().map(library::word).chain(limits.without_tools.clone()).collect();
        rows.push(("limit", vec![format!("{} has no {}", limits.mode, lacks.join(", "))]));
    }
    rows
}
