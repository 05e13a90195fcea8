//! What a finished code project carries beside its code: a README, an AGENTS.md, and the records under `.tenon/`.

use serde::Serialize;
use serde_json::{Value, json};
use tenon_core::analysis::{ANALYSIS_PATH, PlannedFile};
use tenon_core::language::{TestStatus, Unchecked, Usage};
use tenon_core::report::{EXECUTION_RESULT, REPORT, TEST_RESULTS, files_hash};
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{EvidenceKind, EvidenceStatus, Smoke};
use tenon_core::{prompt, syntax};

use super::workspace::{Attempt, Workspace};
use super::{Work, style};
use crate::execution::Tried;
use crate::{Assessment, Files, Finding, ProjectPath, Result};

/// What a new project gets, each with its template. One that a model wrote only gets the commands added.
pub(super) const DOCUMENTS: [(&str, &str); 2] =
    [("README.md", "reports/readme.md"), ("AGENTS.md", "reports/agents.md")];

/// A line of the README, and what came of running it.
#[derive(Serialize)]
struct Command {
    /// `test` or `run`.
    purpose: &'static str,
    line: String,
    #[serde(flatten)]
    tried: Tried,
}

pub(super) async fn finish(
    work: &Workspace<'_>,
    best: Attempt,
    initial: &Files,
) -> Result<(Files, Assessment)> {
    let Attempt { files, mut assessment, .. } = best;
    assessment.findings.extend_from_slice(&work.warnings);
    assessment.skipped.clone_from(&work.skipped);
    let is_new = matches!(work.request.work, Work::New);
    let usage = is_new.then(|| work.parts.usage((&work.analysis).into(), &files, &work.analysis.smoke));
    let commands = match &usage {
        Some(usage) => try_commands(work, &files, &assessment, usage).await?,
        None => Vec::new(),
    };
    for Command { line, .. } in commands.iter().filter(|it| matches!(it.tried, Tried::Fails { .. })) {
        let message =
            format!("`{line}` failed, so it is not among the project's commands. The report has its output.");
        assessment.findings.push(Finding::warning("readme", work.journal.secrets().redact(&message)));
    }
    let stop = |file: &PlannedFile| {
        let outline =
            files.decoded(file.path.as_str()).and_then(|text| syntax::outline(file.path.as_str(), &text));
        json!({ "path": file.path, "purpose": file.purpose, "uses": file.uses, "outline": outline })
    };
    let (guidance, unchecked) = (work.journal.guidance()?, unchecked(work, &files, &assessment)?);
    let (secrets, spend) = (work.journal.secrets(), work.journal.spend());
    let mut values = secrets.redact_data(&json!({
        "request": work.request.prompt,
        "guidance": guidance,
        "earlier": work.request.work.existing().map(|existing| &existing.earlier),
        "is_paired": work.parts.is_paired(),
        "analysis": work.analysis,
        "assessment": assessment,
        "history": work.history,
        "suggestions": work.suggestions,
        "tour": Vec::from_iter(work.analysis.files.iter().map(stop)),
        "cost": spend.total.to_string(),
        "cost_by_role": Vec::from_iter(spend.roles.iter().map(|(role, cost)| (role, cost.to_string()))),
        "language": work.parts.name(),
        "usage": usage.as_ref().map(|usage| script(usage, &commands, &work.analysis.smoke)),
        "pack": usage,
        "commands": commands,
        "unchecked": unchecked,
        "withheld": secrets.places(),
    }))?;
    let render = |template, values: &Value| prompt::render(&work.journal.templates, template, values);
    let put = |files: &mut Files, path: &str, text: String| {
        ProjectPath::new(path).map(|it| files.write(it, text + "\n"))
    };

    let mut finished = files.clone();
    put(&mut finished, ANALYSIS_PATH, format!("{:#}", values["analysis"]))?;
    if is_new {
        let section = render("reports/commands.md", &values)?;
        values["commands_section"] = json!(section);
        for (path, template) in DOCUMENTS {
            let text = match files.decoded(path) {
                Some(written) => format!("{}\n\n{section}", written.trim_end()),
                None => render(template, &values)?,
            };
            put(&mut finished, path, text)?;
        }
    }
    for (folder, version) in [(".tenon/initial_code", initial), (".tenon/final_code", &files)] {
        finished.retain(|path, _| path.inside(folder).is_none());
        for (path, file) in version.iter().filter(|(path, _)| work.request.history && work.is_source(path)) {
            finished.insert(ProjectPath::new(format!("{folder}/{path}"))?, file.clone());
        }
    }

    assessment.files_hash = Some(files_hash(&finished));
    values["assessment"]["files_hash"] = json!(assessment.files_hash);
    // A finished runner's output holds little but timings, which would make equal runs differ.
    let tests = assessment.tests.as_ref().map(|report| {
        let output = (report.status != TestStatus::Finished).then_some(&report.output);
        json!({ "status": report.status, "tests": report.tests, "output": output })
    });
    let execution = json!({
        "verdict": assessment.verdict,
        "basis": assessment.basis,
        "files_hash": assessment.files_hash,
        "smoke": work.receipt()?.parts[0].smoke,
        "entry_point": assessment.evidence.iter().find(|evidence| evidence.kind == EvidenceKind::EntryPoint),
        "printed": assessment.printed,
        "commands": values["commands"],
        "sandbox": assessment.sandbox,
        "guarantees": assessment.guarantees,
        "without_isolation": assessment.without_isolation,
        "dependencies": assessment.dependencies,
    });
    put(&mut finished, TEST_RESULTS, format!("{:#}", secrets.redact_data(&json!(tests))?))?;
    put(&mut finished, EXECUTION_RESULT, format!("{:#}", secrets.redact_data(&execution)?))?;
    put(&mut finished, REPORT, render("reports/report.md", &values)?)?;
    Ok((finished, assessment))
}

/// Runs the README's lines for the tests and the program, unless the verdict's own run of those went wrong.
async fn try_commands(
    work: &Workspace<'_>,
    files: &Files,
    assessment: &Assessment,
    usage: &Usage,
) -> Result<Vec<Command>> {
    let lines: [(_, _, _, Option<&Smoke>); 2] = [
        ("test", &usage.test, EvidenceKind::Tests, None),
        ("run", &usage.run, EvidenceKind::EntryPoint, Some(&work.analysis.smoke)),
    ];
    let mut commands = Vec::new();
    for (purpose, line, kind, smoke) in lines.into_iter().filter(|(_, line, ..)| !line.is_empty()) {
        let holds = assessment.status(kind) == Some(EvidenceStatus::Holds);
        let part = (work.parts.main(), files);
        let tried = work.runner.in_part("usage", part, (line, smoke), |bench, own| async move {
            bench.try_line(&own, line, smoke).await
        });
        let tried = if holds { tried.await? } else { None };
        let mut tried =
            tried.unwrap_or(Tried::NotRun { detail: "Tenon's own check of this did not pass.".into() });
        if let Tried::Fails { output, .. } = &mut tried {
            *output = head_and_tail(&work.journal.secrets().redact(output), 2000);
        }
        commands.push(Command { purpose, line: line.clone(), tried });
    }
    Ok(commands)
}

/// The lines for a person to type, without any that failed.
fn script(usage: &Usage, commands: &[Command], smoke: &Smoke) -> String {
    let mut lines = Vec::from_iter(usage.install.lines());
    for command in commands.iter().filter(|command| !matches!(command.tried, Tried::Fails { .. })) {
        let is_server = command.purpose == "run" && matches!(smoke, Smoke::Server { .. });
        lines.extend(is_server.then_some("export PORT=8000"));
        lines.push(&command.line);
    }
    lines.join("\n")
}

fn unchecked(work: &Workspace, files: &Files, assessment: &Assessment) -> Result<Vec<Unchecked>> {
    let mut before = style::original(work);
    if before.is_empty() {
        // The scaffold is the same in every project, and no model wrote it.
        before = work.analysis.manifests(work.parts, &before)?;
    }
    let written =
        files.iter().filter(|(path, file)| before.get(*path) != Some(*file)).map(|(path, _)| path.clone());
    let has_run = assessment.tests.as_ref().is_some_and(|report| report.status == TestStatus::Finished);
    Ok(work.parts.unchecked(files, &Vec::from_iter(written), has_run))
}
