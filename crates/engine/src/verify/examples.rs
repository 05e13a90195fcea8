//! Runs the user's examples, and the inputs that the Reviewer reported.

use tenon_core::language::TestStatus;
use tenon_core::verdict::Evaluation;

use super::CheckOptions;
use crate::Result;
use crate::execution::{Patience, Workbench};

/// This is done when tests fail too, since repair ranks its attempts by the examples that they fail.
pub(super) async fn gather(
    evaluation: &mut Evaluation,
    bench: &Workbench,
    how: &CheckOptions<'_>,
) -> Result<()> {
    if evaluation.assessment.tests.as_ref().is_some_and(|report| report.status == TestStatus::BuildFailed) {
        return Ok(());
    }
    let all = [evaluation.examples.clone(), evaluation.reported_inputs()].concat();
    if !all.is_empty() {
        (how.progress)("Running the examples");
    }
    let mut results = bench.run_examples(&evaluation.sources.files, &all, Patience::Long).await?;
    let reported = results.split_off(evaluation.examples.len());
    evaluation.record_examples(results);
    evaluation.record_review(&reported);
    Ok(())
}
