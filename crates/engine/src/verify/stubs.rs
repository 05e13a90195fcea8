//! Runs the tests on a product whose functions all raise, to see that each requirement's tests need it.

use tenon_core::syntax::Raise;
use tenon_core::verdict::{Evaluation, StubTrial};

use crate::Result;
use crate::execution::{TestOptions, Workbench};
use crate::threads::blocking;

/// `None` if the product has no function.
pub(super) async fn trial(
    evaluation: &Evaluation,
    bench: &Workbench,
    options: &TestOptions,
) -> Result<Option<StubTrial>> {
    let Some(mut trial) = on_stubs(evaluation, bench, options).await? else { return Ok(None) };
    // What a change declares, such as a model's field or a template, is in no function that could be stubbed.
    if evaluation.baseline.is_some()
        && let only @ [_, ..] = &trial.reopen()[..]
        && let Some(files) = evaluation.on_earlier_code()
    {
        trial.see(&bench.test(&files, TestOptions { only: only.to_vec(), ..options.clone() }).await?);
        if let pending @ [_, ..] = &trial.pending()[..] {
            trial.fail(evaluation.needing_new_names(pending));
        }
    }
    Ok(Some(trial))
}

async fn on_stubs(
    evaluation: &Evaluation,
    bench: &Workbench,
    options: &TestOptions,
) -> Result<Option<StubTrial>> {
    let mut trial = evaluation.stub_trial();
    // Most code loads without calling itself, and the plain stubs work wherever a test runs it.
    for when in [Raise::Always, Raise::OnceLoaded] {
        let sources = evaluation.sources.clone();
        let Some(files) = blocking(move || sources.stubbed(when)).await? else { return Ok(None) };
        let fail_fast = trial.needs_one_failure() && evaluation.may_fail_fast();
        let mut options = TestOptions { fail_fast, ..options.clone() };
        loop {
            let told_more = trial.see(&bench.test(&files, options.clone()).await?);
            options.only = trial.pending();
            if options.only.is_empty() {
                return Ok(Some(trial));
            } else if !told_more {
                break;
            }
        }
    }
    Ok(Some(trial))
}
