//! The files in a project that state its verdict, which must never state it for other bytes.

use serde_json::{Value, json};

use crate::analysis::ANALYSIS_PATH;
use crate::verdict::{Assessment, RECEIPT_PATH, Verdict};
use crate::{File, Files, ProjectPath, Result, Templates, prompt};

pub const REPORT: &str = ".tenon/report.md";
pub const EXECUTION_RESULT: &str = ".tenon/execution_result.json";
pub const TEST_RESULTS: &str = ".tenon/test_results.json";

pub fn is_report(path: &ProjectPath) -> bool {
    [REPORT, EXECUTION_RESULT, TEST_RESULTS].contains(&path.as_str())
}

/// Whether a run wrote the file about the project, and not as a part of it.
pub fn is_record(path: &ProjectPath) -> bool {
    is_report(path) || [RECEIPT_PATH, ANALYSIS_PATH].contains(&path.as_str())
}

/// The hash that a verdict is bound to: of every path and its bytes, but for the reports.
pub fn files_hash(files: &Files) -> String {
    let judged = files.with_copies().into_iter().filter(|(path, _)| !is_report(path));
    judged.map(|(path, file)| (path, File::new(file.bytes))).collect::<Files>().hash()
}

/// Replacements for the reports in `files`, unless those were written for these bytes and agree with `assessment`.
pub fn updates(files: &Files, name: &str, assessment: &Assessment) -> Result<Files> {
    let stated: Value =
        files.decoded(EXECUTION_RESULT).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let agrees = stated["verdict"] == assessment.verdict.as_str();
    let is_current = match stated["files_hash"].as_str() {
        Some(hash) => (agrees || assessment.verdict == Verdict::Unchecked) && hash == files_hash(files),
        // Reports and verdicts of rules version 1 have no hash.
        None => agrees && assessment.files_hash.is_none(),
    };
    if is_current { Ok(Files::new()) } else { replacements(files, name, assessment) }
}

/// Short reports of `assessment`, for each report that `files` has.
pub fn replacements(files: &Files, name: &str, assessment: &Assessment) -> Result<Files> {
    let reports = files.iter().filter(|(path, file)| is_report(path) && !file.link);
    let replace = |(path, file): (&ProjectPath, &File)| {
        let Assessment { verdict, basis, files_hash, tests, .. } = assessment;
        let text = match path.as_str() {
            REPORT => {
                let values = json!({ "name": name, "assessment": assessment });
                prompt::render(&Templates::built_in(), "reports/verdict.md", values)?
            }
            TEST_RESULTS => format!("{:#}", json!(tests)),
            _ => format!("{:#}", json!({ "verdict": verdict, "basis": basis, "files_hash": files_hash })),
        };
        Ok((path.clone(), File { bytes: (text + "\n").into(), ..file.clone() }))
    };
    reports.map(replace).collect()
}
