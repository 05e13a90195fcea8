//! What a finished code project carries beside its code: a README, and the records under `.tenon/`.

use serde_json::{Value, json};
use tenon_core::analysis::ANALYSIS_PATH;
use tenon_core::language::TestStatus;
use tenon_core::paths::PathClass;
use tenon_core::verdict::EvidenceKind;
use tenon_core::{prompt, syntax};

use super::workspace::{Attempt, Workspace};
use crate::{Error, Files, ProjectPath, Result};

pub(super) fn finish(work: &Workspace, best: &Attempt, initial: &Files) -> Result<Files> {
    let Attempt { files, assessment, .. } = best;
    let outline = |path: &ProjectPath| {
        files.decoded(path.as_str()).and_then(|text| syntax::outline(path.as_str(), &text))
    };
    let tour = work.analysis.files.iter().map(|file| json!({ "path": file.path, "purpose": file.purpose, "uses": file.uses, "outline": outline(&file.path) }));
    let secrets = work.run.secrets();
    let values = secrets.redact_data(&json!({
        "request": work.run.job.request.prompt,
        "analysis": work.analysis,
        "assessment": assessment,
        "history": work.history,
        "suggestions": work.suggestions,
        "tour": tour.collect::<Vec<_>>(),
        "cost": work.run.spend().total.to_string(),
        "cost_by_role": work.run.spend().roles.iter().map(|(role, cost)| (role.clone(), cost.to_string())).collect::<Vec<_>>(),
        "language": work.pack.name,
        "usage": work.pack.usage(&work.analysis.name),
        "withheld": secrets.places(),
    }))?;
    // A finished runner's output holds little but timings, which would make equal runs differ.
    let tests = assessment.tests.as_ref().map(|report| {
        json!({ "status": report.status, "tests": report.tests, "output": (report.status != TestStatus::Finished).then_some(&report.output) })
    });
    let execution = json!({
        "verdict": assessment.verdict,
        "basis": assessment.basis,
        "smoke": work.receipt()?.parts[0].smoke,
        "entry_point": assessment.evidence.iter().find(|evidence| evidence.kind == EvidenceKind::EntryPoint),
        "sandbox": assessment.sandbox,
        "guarantees": assessment.guarantees,
        "without_isolation": assessment.without_isolation,
        "dependencies": assessment.dependencies,
    });

    let mut finished = files.clone();
    finished.retain(|path, _| {
        path.inside(".tenon/initial_code").is_none() && path.inside(".tenon/final_code").is_none()
    });
    let mut put =
        |path: &str, text: String| ProjectPath::new(path).map(|path| finished.write(path, text + "\n"));
    let pretty = |value: &Value| serde_json::to_string_pretty(value).map_err(Error::internal);
    put(ANALYSIS_PATH, pretty(&values["analysis"])?)?;
    put(".tenon/test_results.json", pretty(&secrets.redact_data(&json!(tests))?)?)?;
    put(".tenon/execution_result.json", pretty(&secrets.redact_data(&execution)?)?)?;
    put(".tenon/report.md", prompt::render(&work.run.templates, "reports/report.md", &values)?)?;
    if work.base.is_none() && !files.contains_key("README.md") {
        put("README.md", prompt::render(&work.run.templates, "reports/readme.md", &values)?)?;
    }
    if work.run.job.request.options.history {
        for (folder, version) in [("initial_code", initial), ("final_code", files)] {
            for (path, file) in version.iter().filter(|(path, _)| work.pack.class(*path) == PathClass::Source)
            {
                finished.insert(ProjectPath::new(format!(".tenon/{folder}/{path}"))?, file.clone());
            }
        }
    }
    Ok(finished)
}
