//! Runs one part's tests, and then the tests of its tests.

use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use tenon_core::language::TestReport;
use tenon_core::paths::PathClass;
use tenon_core::syntax::Raise;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::EvidenceStatus::{Fails, Missing};
use tenon_core::verdict::{Assessment, Evaluation, EvidenceKind, Mutants, Smoke, StubTrial};

use super::{CheckOptions, entry_point, mutation, tooling};
use crate::execution::{InstallStatus, TestOptions, Workbench};
use crate::threads::blocking;
use crate::{Finding, Result};

/// How much to ask of a part whose tests pass.
pub(super) enum Scope {
    Tests,
    WithoutMutants,
    /// With the way to try its entry point, if it has a receipt.
    Whole(Option<Smoke>),
}

/// Another workbench costs a build of its own, which only this many mutants repay.
const MUTANTS_PER_WORKER: usize = 4;
const MAX_WORKERS: usize = 4;

pub(super) async fn gather(
    mut evaluation: Evaluation,
    bench: Workbench,
    scope: Scope,
    how: &CheckOptions<'_>,
) -> Result<Assessment> {
    let readiness = bench.readiness();
    evaluation.assessment.sandbox.clone_from(&readiness.sandbox);
    evaluation.assessment.guarantees.clone_from(&readiness.guarantees);
    evaluation.assessment.without_isolation = !readiness.isolated;

    (how.progress)("Installing dependencies");
    if !install(&mut evaluation, &bench).await? {
        return Ok(evaluation.finish("the dependencies could not be installed"));
    }
    run_baseline(&mut evaluation, &bench, how).await?;
    (how.progress)("Running the tests");
    let started = Instant::now();
    let report = bench.test(&evaluation.sources.files, TestOptions::default()).await?;
    let first_run = started.elapsed();

    let wants_mutants = matches!(scope, Scope::Whole(_)) && !how.quick;
    let goes_on = !matches!(scope, Scope::Tests);
    let (mut evaluation, is_sound) = blocking(move || {
        let is_sound = evaluation.record_tests(report) && !evaluation.fails() && goes_on;
        (evaluation, is_sound)
    })
    .await?;
    super::examples::gather(&mut evaluation, &bench, how).await?;
    if !is_sound || evaluation.fails() {
        let reason = if evaluation.fails() { "another check failed first" } else { "no test passed" };
        return Ok(evaluation.finish(reason));
    }
    // Broken code can hang a test that waits for it.
    let options =
        TestOptions { timeout: Some(first_run * 5 + Duration::from_secs(60)), ..TestOptions::default() };
    for path in tooling::depended_on(&evaluation, &bench, &options).await? {
        evaluation.sources.set_class(&path, PathClass::Source);
    }
    let (probing, mutants, mut evaluation) = blocking(move || {
        if wants_mutants {
            evaluation.record_unparsed();
        }
        let probing = evaluation.probing();
        let mutants = if wants_mutants { evaluation.mutants() } else { Mutants::default() };
        (probing, mutants, evaluation)
    })
    .await?;

    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let more = (1..(mutants.total / MUTANTS_PER_WORKER).min(cores).min(MAX_WORKERS)).map(|_| bench.fresh());
    let mut workers = try_join_all(more).await?;
    workers.push(bench);
    (how.progress)("Running the tests against stubs, and with wrong expected values");
    let (warm, other) = (&workers[workers.len() - 1], &workers[0]);
    // The other worker has yet to install, so the warm one takes two of the three checks.
    let stubs_and_entry = async {
        let trial = stubs(&evaluation, warm, &options).await?;
        let Scope::Whole(Some(smoke)) = &scope else { return Ok((trial, None)) };
        Ok((trial, Some(entry_point::check(&evaluation, warm, smoke, &options).await?)))
    };
    let probes = async {
        let only = TestOptions { only: probing.cases.clone(), ..options.clone() };
        if probing.is_empty() { Ok(None) } else { other.test(&probing.files, only).await.map(Some) }
    };
    let ((trial, entry), probed) = tokio::try_join!(stubs_and_entry, probes)?;
    match trial {
        Some(trial) => evaluation.record_stubs(&trial),
        None => evaluation.record(EvidenceKind::Stubs, Missing, "The product has no function to stub."),
    }
    evaluation.record_probes(&probing, probed.as_ref());
    if let Some(entry_point::Checked { status, detail, finding }) = entry {
        evaluation.record(EvidenceKind::EntryPoint, status, detail);
        evaluation.assessment.findings.extend(finding);
    }

    if evaluation.fails() {
        return Ok(evaluation.finish("another check failed first"));
    } else if wants_mutants {
        match mutation::score(&evaluation, &mutants, &workers, first_run, how).await? {
            Some(score) => evaluation.record_mutants(score, &mutants),
            None => {
                let detail = "No mutant was counted: the tests did not give the same result when run again on the real code.";
                evaluation.record(EvidenceKind::Mutants, Missing, detail);
            }
        }
    } else if evaluation.needs(EvidenceKind::Mutants) {
        evaluation.record(
            EvidenceKind::Mutants,
            Missing,
            "No mutant was tried, because this was a quick check.",
        );
    }
    Ok(evaluation.finish("there is no receipt"))
}

/// Returns whether the tests can be run.
async fn install(evaluation: &mut Evaluation, bench: &Workbench) -> Result<bool> {
    let installed = bench.install(&evaluation.sources.files).await?;
    installed.apply(&mut evaluation.sources.files);
    evaluation.assessment.dependencies.clone_from(&installed.packages);
    let findings = &mut evaluation.assessment.findings;
    findings.extend(installed.notes.iter().map(|note| Finding::warning("install", note)));
    match installed.status {
        InstallStatus::Installed => return Ok(true),
        InstallStatus::Unreachable => {
            let output = head_and_tail(installed.output.trim(), 2000);
            findings
                .push(Finding::warning("install", format!("The packages could not be fetched:\n{output}")));
        }
        InstallStatus::Failed => {
            evaluation.record(EvidenceKind::Tests, Fails, "The dependencies cannot be installed.");
            evaluation.assessment.tests = Some(TestReport::build_failed(installed.output));
        }
    }
    Ok(false)
}

/// Learns what passed before a change, away from the workbench that judges the change.
async fn run_baseline(evaluation: &mut Evaluation, bench: &Workbench, how: &CheckOptions<'_>) -> Result<()> {
    let Some(baseline) = evaluation.baseline.as_mut().filter(|baseline| !baseline.sources.files.is_empty())
    else {
        return Ok(());
    };
    (how.progress)("Running the tests of the version before the change");
    let bench = bench.fresh().await?;
    bench.install(&baseline.sources.files).await?.apply(&mut baseline.sources.files);
    baseline.report = Some(bench.test(&baseline.sources.files, TestOptions::default()).await?);
    Ok(())
}

/// `None` if the product has no function.
async fn stubs(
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
