//! Runs one part's tests, and then the tests of its tests.

use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use tenon_core::language::{Coverage, TestReport};
use tenon_core::paths::PathClass;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::EvidenceStatus::{Fails, Holds, Missing};
use tenon_core::verdict::{Assessment, Conformance, Criteria, Evaluation, EvidenceKind, Mutants, Smoke};

use super::baseline::BaselineRuns;
use super::measuring::measured_run;
use super::mutation::{self, Trial};
use super::results::Results;
use super::{CheckOptions, entry_point, stubs, tooling};
use crate::execution::{InstallStatus, TestOptions, Workbench};
use crate::library::Surroundings;
use crate::threads::blocking;
use crate::{Error, Finding, Result};

/// How much to ask of a part whose tests pass.
pub(super) enum Scope {
    Tests,
    WithoutMutants,
    /// With the way to try its entry point, if it has a receipt.
    Whole(Option<Smoke>),
}

/// One part, ready to be run.
pub(super) struct Part {
    pub evaluation: Evaluation,
    pub scope: Scope,
    /// What lay around its baseline.
    pub base_surroundings: Surroundings,
    /// The members of its workspace that a change can affect, unless that is all of them.
    pub members: Option<Vec<String>>,
    /// For an agent project. Its baseline is what the templates gave, which is compared with but never run.
    pub conformance: Option<Conformance>,
}

/// Another workbench costs a build of its own, which only this many mutants repay.
const MUTANTS_PER_WORKER: usize = 4;

/// What the run of the real code leaves for the checks after it.
struct FirstRun {
    report: TestReport,
    coverage: Coverage,
    time: Duration,
    /// The baseline's tests on the new code, unless they are the same tests.
    crossed: Option<TestReport>,
    /// A second workbench that has run the new code.
    spare: Option<Workbench>,
}

pub(super) async fn gather(part: Part, bench: Workbench, how: &CheckOptions<'_>) -> Result<Assessment> {
    let Part { mut evaluation, scope, base_surroundings, members, conformance } = part;
    let readiness = bench.readiness();
    evaluation.assessment.sandbox.clone_from(&readiness.sandbox);
    evaluation.assessment.guarantees.clone_from(&readiness.guarantees);
    evaluation.assessment.without_isolation = !readiness.isolated;

    (how.progress)("Installing dependencies");
    if !install(&mut evaluation, &bench, &base_surroundings).await? {
        return Ok(evaluation.finish("the dependencies could not be installed"));
    }
    let wants_mutants = matches!(scope, Scope::Whole(_)) && !how.quick;
    let options = TestOptions { members, ..TestOptions::default() };
    let FirstRun { report, coverage, time, crossed, spare } =
        first_run(&mut evaluation, &bench, base_surroundings, &options, wants_mutants, how).await?;

    let (mut evaluation, passes) = blocking(move || {
        let is_whole = report.status.is_whole();
        let has_passes = evaluation.record_tests(report);
        if is_whole && evaluation.criteria != Criteria::Spec {
            evaluation.record_earlier_tests(crossed.as_ref());
        }
        let passes = has_passes && !evaluation.fails();
        (evaluation, passes)
    })
    .await?;
    let as_rendered =
        conformance.as_ref().filter(|_| passes).and_then(|it| it.with_rendered_tests(&evaluation));
    if let Some(files) = as_rendered {
        (how.progress)("Running the tests as they were rendered");
        Conformance::record_rendered_tests(&mut evaluation, &bench.test(&files, options.clone()).await?);
    }
    let is_sound = passes && !matches!(scope, Scope::Tests);
    super::examples::gather(&mut evaluation, &bench, how).await?;
    let is_untouched = evaluation.criteria == Criteria::Change && evaluation.changed_source().is_empty();
    if !is_sound || evaluation.fails() {
        if is_untouched && !evaluation.fails() {
            evaluation.record(EvidenceKind::Mutants, Holds, "The change adds no code to mutate.");
            evaluation.record_probes(&evaluation.probing(), None);
        }
        let reason = if evaluation.fails() { "another check failed first" } else { "no test passed" };
        return Ok(evaluation.finish(reason));
    }
    // Broken code can hang a test that waits for it.
    let options = TestOptions { timeout: Some(time * 5 + Duration::from_secs(60)), ..options };
    if let Some((files, only)) = evaluation.before_fix() {
        (how.progress)("Running the new tests on the code from before the fix");
        let report =
            spare.as_ref().unwrap_or(&bench).test(&files, TestOptions { only, ..options.clone() }).await?;
        evaluation.record_fix(&report);
    }
    let depended_on = tooling::depended_on(&evaluation, &bench, &options).await?;
    depended_on.iter().for_each(|path| evaluation.sources.set_class(path, PathClass::Source));
    let wants_mutants = wants_mutants || is_untouched && !depended_on.iter().any(|it| evaluation.is_new(it));
    let (probing, mutants, mut evaluation) = blocking(move || {
        if wants_mutants {
            evaluation.record_unparsed();
        }
        let probing = evaluation.probing();
        let mutants = if wants_mutants { evaluation.mutants() } else { Mutants::default() };
        (probing, mutants, evaluation)
    })
    .await?;

    let mut workers = Vec::from_iter(spare);
    let wanted = (mutants.total / MUTANTS_PER_WORKER).min(cores());
    workers.extend(try_join_all((workers.len() + 1..wanted).map(|_| bench.fresh())).await?);
    workers.push(bench);
    (how.progress)("Checking that the tests can fail");
    let (warm, other) = (&workers[workers.len() - 1], &workers[0]);
    // The other worker may have yet to install, so the warm one takes two of the three checks.
    let stubs_and_entry = async {
        let wants_stubs = evaluation.needs(EvidenceKind::Stubs) || matches!(scope, Scope::WithoutMutants);
        let trial = if wants_stubs { Some(stubs::trial(&evaluation, warm, &options).await?) } else { None };
        let Scope::Whole(Some(smoke)) = &scope else { return Ok::<_, Error>((trial, None)) };
        Ok((trial, Some(entry_point::check(&evaluation, warm, smoke, &options).await?)))
    };
    let probes = async {
        let only = TestOptions { only: probing.cases.clone(), ..options.clone() };
        if probing.is_empty() { Ok(None) } else { other.test(&probing.files, only).await.map(Some) }
    };
    // The probes seldom fail, so a worker that is free does not wait for them.
    let stubs_entry_and_mutants = async {
        let (trial, entry) = stubs_and_entry.await?;
        if !wants_mutants || entry.as_ref().is_some_and(|entry| entry.status == Fails) {
            return Ok((trial, entry, None));
        }
        let runs = Trial::new(&evaluation, &workers, coverage.clone(), time, options.clone(), how);
        Ok((trial, entry, mutation::score(runs, &mutants).await?))
    };
    let (probed, (trial, entry, score)) = tokio::try_join!(biased; probes, stubs_entry_and_mutants)?;
    match trial {
        Some(Some(trial)) => evaluation.record_stubs(&trial),
        Some(None) => evaluation.record(EvidenceKind::Stubs, Missing, "The product has no function to stub."),
        None => {}
    }
    evaluation.record_probes(&probing, probed.as_ref());
    if let Some(entry_point::Checked { status, detail, finding, printed }) = entry {
        evaluation.assessment.printed = printed;
        evaluation.record(EvidenceKind::EntryPoint, status, detail);
        evaluation.assessment.findings.extend(finding);
    }

    if evaluation.fails() {
        return Ok(evaluation.finish("another check failed first"));
    } else if wants_mutants {
        match score {
            Some((score, unreached)) => {
                evaluation.record_unreached(&unreached);
                evaluation.record_mutants(score, &mutants);
                conformance.iter().for_each(|it| it.record_own_code(&mut evaluation, &mutants, &coverage));
            }
            None => {
                let detail = "No mutant was counted: the tests did not give the same result when run again on the real code.";
                evaluation.record(EvidenceKind::Mutants, Missing, detail);
            }
        }
    } else if matches!(scope, Scope::Whole(_)) {
        evaluation.record(
            EvidenceKind::Mutants,
            Missing,
            "No mutant was tried, because this was a quick check.",
        );
    }
    Ok(evaluation.finish("there is no receipt"))
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Returns whether the tests can be run.
async fn install(
    evaluation: &mut Evaluation,
    bench: &Workbench,
    base_surroundings: &Surroundings,
) -> Result<bool> {
    let installed = bench.install(&evaluation.sources.files).await?;
    // Somebody else's change is compared file by file, so it must not gain a lock. The workbench keeps that anyway.
    if evaluation.criteria != Criteria::Change {
        installed.apply(&mut evaluation.sources.files);
    }
    evaluation.assessment.dependencies.clone_from(&installed.packages);
    evaluation
        .assessment
        .findings
        .extend(installed.notes.iter().map(|note| Finding::warning("install", note)));
    let excuse = match (installed.status, &evaluation.baseline) {
        (InstallStatus::Installed, _) => return Ok(true),
        (InstallStatus::Unreachable, _) => Some("Tenon could not install the dependencies here"),
        (InstallStatus::Failed, Some(baseline)) if evaluation.criteria == Criteria::Change => {
            let before =
                bench.fresh_in(base_surroundings.clone()).await?.install(&baseline.sources.files).await?;
            (!before.ok()).then_some("The dependencies cannot be installed, and could not before the change")
        }
        (InstallStatus::Failed, _) => None,
    };
    if let Some(excuse) = excuse {
        let output = head_and_tail(installed.output.trim(), 2000);
        evaluation.assessment.findings.push(Finding::warning("install", format!("{excuse}:\n{output}")));
    } else {
        evaluation.record(EvidenceKind::Tests, Fails, "The dependencies cannot be installed.");
        evaluation.assessment.tests = Some(TestReport::build_failed(installed.output));
    }
    Ok(false)
}

/// Runs the tests on the real code, and beside them whatever they are to be compared with.
async fn first_run(
    evaluation: &mut Evaluation,
    bench: &Workbench,
    base_surroundings: Surroundings,
    options: &TestOptions,
    wants_mutants: bool,
    how: &CheckOptions<'_>,
) -> Result<FirstRun> {
    let is_changed = |path: &&_| wants_mutants && evaluation.is_new(path);
    let cover: Vec<_> = evaluation.sources.product.keys().filter(is_changed).cloned().collect();
    let (sources, packages) = (&evaluation.sources, &evaluation.assessment.dependencies);
    let is_foreign = evaluation.criteria.is_foreign();
    let own =
        TestOptions { may_outgrow_limits: is_foreign && evaluation.baseline.is_none(), ..options.clone() };
    let now = async {
        (how.progress)("Running the tests");
        let started = Instant::now();
        let (report, coverage) = measured_run(bench, &sources.files, own, &cover).await?;
        Ok((report, coverage, started.elapsed()))
    };
    let Some(baseline) = evaluation.baseline.as_mut().filter(|_| evaluation.criteria != Criteria::Spec)
    else {
        let (report, coverage, time) = now.await?;
        return Ok(FirstRun { report, coverage, time, crossed: None, spare: None });
    };
    let mut runs = BaselineRuns::new(bench, base_surroundings, options.clone());
    let before = async {
        (how.progress)("Running the tests from before the change");
        runs.run(baseline, packages).await?;
        runs.cross(baseline, sources).await
    };
    let ((report, coverage, time), crossed) = if cores() > 1 && bench.is_private().await {
        tokio::try_join!(now, before)?
    } else {
        (now.await?, before.await?)
    };
    Results::of(bench, bench.surroundings(), &sources.files, packages, options).store(&report);
    if !baseline.regressions(&report).is_empty() {
        (how.progress)("Running the failed tests again, before the change and after it");
        if runs.is_remembered() {
            runs.run(baseline, packages).await?;
        }
        evaluation.assessment.flaky =
            runs.flaky(baseline, &sources.files, baseline.regressions(&report)).await?;
    }
    Ok(FirstRun { report, coverage, time, crossed, spare: runs.spare })
}
