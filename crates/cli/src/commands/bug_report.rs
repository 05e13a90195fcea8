use std::io::Write as _;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use tenon_engine::api::BugReport;
use tenon_engine::{Code, Engine, Result};

use super::execution::describe_doctor;
use crate::output::{Output, json};

#[derive(Args)]
pub struct Options {
    /// A run's id, or a project's for its latest run [default: the latest run]
    id: Option<String>,
    /// Write the report to this new file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub async fn run(Options { id, output }: Options, engine: &Engine, out: Output) -> Result<()> {
    let report = engine.bug_report(id).await?;
    match output {
        None => out.result(&report, markdown),
        Some(path) => {
            create(&path, &if out.json { json(&report) } else { markdown(&report) })?;
            out.result(&json!({ "path": path.to_string_lossy() }), |_| format!("Wrote {}.", path.display()));
        }
    }
    out.note("Read the report before you share it: it names files, tests and commands, and quotes errors.");
    Ok(())
}

fn create(path: &Path, text: &str) -> Result<()> {
    let written = std::fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|cause| match cause.kind() {
        std::io::ErrorKind::AlreadyExists => {
            Code::FileExists.error(format!("{} exists already.", path.display()), "Choose another name.")
        }
        _ => Code::WriteFailed
            .error(format!("Cannot write {}: {cause}.", path.display()), "Choose another place."),
    })
}

fn markdown(report: &BugReport) -> String {
    let events: String = report.events.iter().map(|event| format!("{}\n", json!(event))).collect();
    let failure = report.doctor_error.as_ref().map(ToString::to_string);
    let doctor = report.doctor.as_ref().map(describe_doctor).or(failure).unwrap_or_default();
    let run = report.run.as_deref().unwrap_or("none");
    let mut text = format!("# Tenon {} on {}\n\nRun: {run}\n", report.version, report.system);
    for (title, body) in [("Doctor", &doctor), ("Events", &events), ("Log", &report.log)] {
        text += &format!("\n## {title}\n\n");
        text.extend(if body.is_empty() { "None." } else { body }.lines().map(|line| format!("    {line}\n")));
    }
    text
}
