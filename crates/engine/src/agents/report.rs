//! What a finished code project carries beside its code: a README, and the records under `.tenon/`.

use serde_json::{Value, json};
use tenon_core::analysis::{ANALYSIS_PATH, PlannedFile};
use tenon_core::language::TestStatus;
use tenon_core::report::{EXECUTION_RESULT, REPORT, TEST_RESULTS, files_hash};
use tenon_core::verdict::EvidenceKind;
use tenon_core::{prompt, syntax};

use super::Work;
use super::workspace::{Attempt, Workspace};
use crate::{Assessment, Files, ProjectPath, Result};

pub(super) fn finish(work: &Workspace, best: Attempt, initial: &Files) -> Result<(Files, Assessment)> {
    let Attempt { files, mut assessment, .. } = best;
    assessment.findings.extend_from_slice(&work.warnings);
    let stop = |file: &PlannedFile| {
        let outline =
            files.decoded(file.path.as_str()).and_then(|text| syntax::outline(file.path.as_str(), &text));
        json!({ "path": file.path, "purpose": file.purpose, "uses": file.uses, "outline": outline })
    };
    let (secrets, spend) = (work.journal.secrets(), work.journal.spend());
    let mut values = secrets.redact_data(&json!({
        "request": work.request.prompt,
        "analysis": work.analysis,
        "assessment": assessment,
        "history": work.history,
        "suggestions": work.suggestions,
        "tour": Vec::from_iter(work.analysis.files.iter().map(stop)),
        "cost": spend.total.to_string(),
        "cost_by_role": Vec::from_iter(spend.roles.iter().map(|(role, cost)| (role, cost.to_string()))),
        "language": work.pack.name,
        "usage": work.pack.usage(&work.analysis.name),
        "withheld": secrets.places(),
    }))?;
    let render = |template, values: &Value| prompt::render(&work.journal.templates, template, values);
    let put = |files: &mut Files, path: &str, text: String| {
        ProjectPath::new(path).map(|it| files.write(it, text + "\n"))
    };

    let mut finished = files.clone();
    put(&mut finished, ANALYSIS_PATH, format!("{:#}", values["analysis"]))?;
    if matches!(work.request.work, Work::New) && !files.contains_key("README.md") {
        put(&mut finished, "README.md", render("reports/readme.md", &values)?)?;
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
