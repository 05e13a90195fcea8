//! The run that measures coverage, which a test can notice, as one that counts the frames of a stack does.

use tenon_core::language::{Coverage, Outcome, TestReport, TestStatus};

use crate::execution::{TestOptions, Workbench};
use crate::{Files, ProjectPath, Result};

/// Which further runs are measured. A test must fail in just those, as one that fails by chance or by turns seldom does.
const MEASURED: [bool; 6] = [false, false, true, false, true, true];

/// Runs the tests and measures what they reach of `cover`. If that made one fail, or the run broke off,
/// the report is of a plain run.
pub(super) async fn measured_run(
    bench: &Workbench,
    files: &Files,
    options: TestOptions,
    cover: &[ProjectPath],
) -> Result<(TestReport, Coverage)> {
    let (report, coverage) = bench.test_with_coverage(files, options.clone(), cover).await?;
    if cover.is_empty() || report.prevented.is_some() || report.status == TestStatus::TimedOut {
        return Ok((report, coverage));
    } else if !report.status.is_whole() {
        return Ok((bench.test(files, options).await?, Coverage::default()));
    }
    let mut suspects: Vec<_> = report.with(Outcome::Failed).map(|case| case.name.clone()).collect();
    for is_measured in MEASURED {
        if suspects.is_empty() {
            break;
        }
        let (cover, outcome) =
            if is_measured { (cover, Outcome::Failed) } else { (&[][..], Outcome::Passed) };
        let only = TestOptions { only: suspects.clone(), ..options.clone() };
        let (again, _) = bench.test_with_coverage(files, only, cover).await?;
        suspects.retain(|name| again.has(name, outcome));
    }
    Ok((if suspects.is_empty() { report } else { bench.test(files, options).await? }, coverage))
}
