//! The runs that only a change needs: the version before it, that version's tests on the new code, and second tries.

use std::time::{Duration, Instant};

use tenon_core::language::{Outcome, TestReport, TestStatus};
use tenon_core::verdict::{Baseline, Sources};

use super::results::Results;
use crate::execution::{InstallStatus, TestOptions, Workbench};
use crate::library::Surroundings;
use crate::threads::blocking;
use crate::{Files, Result};

/// A test that fails this many times in a row is taken to fail for a reason.
const TRIES: usize = 10;
/// One that is known to pass by chance now gets this many tries to fail on the baseline too.
const BASELINE_TRIES: usize = 30;
/// Past this, there are only two tries.
const TIME_FOR_TRIES: Duration = Duration::from_secs(20);

pub(super) struct BaselineRuns<'a> {
    /// The workbench of the change, which these runs stay away from.
    bench: &'a Workbench,
    surroundings: Surroundings,
    options: TestOptions,
    /// Made when it is first needed.
    own: Option<Workbench>,
    /// The baseline's report is an earlier run's.
    is_remembered: bool,
    /// Has run the new code.
    pub spare: Option<Workbench>,
}

impl<'a> BaselineRuns<'a> {
    pub fn new(bench: &'a Workbench, surroundings: Surroundings, options: TestOptions) -> Self {
        Self { bench, surroundings, options, own: None, is_remembered: false, spare: None }
    }

    async fn test(&mut self, files: &Files, only: Vec<String>) -> Result<TestReport> {
        let own = match self.own.take() {
            Some(own) => own,
            None => self.bench.fresh_in(self.surroundings.clone()).await?,
        };
        let own = self.own.insert(own);
        let installed = own.install(files).await?;
        if installed.status == InstallStatus::Unreachable {
            let cause = tenon_core::text::head_and_tail(installed.output.trim(), 600);
            return Ok(TestReport { prevented: Some(cause), ..TestReport::build_failed(installed.output) });
        }
        own.test(files, TestOptions { only, ..self.options.clone() }).await
    }

    /// Learns what passed before the change. `packages` are those that the new code has installed.
    pub async fn run(&mut self, baseline: &mut Baseline, packages: &[String]) -> Result<()> {
        let files = &baseline.sources.files;
        let results = Results::of(self.bench, &self.surroundings, files, packages, &self.options);
        let remembered = results.load().filter(|_| !self.is_remembered);
        self.is_remembered = remembered.is_some();
        let report = match remembered {
            Some(report) => report,
            None if files.is_empty() => TestReport::default(),
            None => {
                let report = self.test(files, Vec::new()).await?;
                results.store(&report);
                report
            }
        };
        baseline.record(report);
        Ok(())
    }

    /// Runs the baseline's tests on the code of `now`. `None` if that is the same as running the tests of `now`.
    pub async fn cross(&mut self, baseline: &Baseline, now: &Sources) -> Result<Option<TestReport>> {
        let (earlier, present) = (baseline.clone(), now.clone());
        let files = blocking(move || earlier.tests_on(&present)).await?;
        let is_alike = self.surroundings.files == self.bench.surroundings().files;
        let has_passes = baseline.report.as_ref().is_some_and(|report| report.count(Outcome::Passed) > 0);
        if files == now.files || !has_passes {
            return Ok(None);
        } else if files == baseline.sources.files && is_alike {
            return Ok(baseline.report.clone());
        }
        let spare = match self.own.take_if(|_| is_alike) {
            Some(own) => own,
            None => self.bench.fresh().await?,
        };
        let spare = self.spare.insert(spare);
        let mut report = spare.test(&files, self.options.clone()).await?;
        // Failing by chance says nothing of the change.
        let passing =
            passing_again(spare, &files, baseline.regressions(&report), &self.options, TRIES / 2).await?;
        // Where the change only added tests, it cannot be hiding anything, so one pass is enough.
        let (mut flaky, doubtful): (Vec<_>, _) =
            passing.into_iter().partition(|name| baseline.is_unaltered(name, now));
        flaky.extend(self.failing_again(&baseline.sources.files, doubtful).await?);
        report
            .tests
            .iter_mut()
            .filter(|case| flaky.contains(&case.name))
            .for_each(|case| case.outcome = Outcome::Passed);
        Ok(Some(report))
    }

    /// Whether a fresh run of the baseline could differ from its report, as after a new tag or on another day.
    pub fn is_remembered(&self) -> bool {
        self.is_remembered
    }

    /// Of the tests that passed before and `failed` on the files of `now`, those that pass and fail by chance on both.
    pub async fn flaky(
        &mut self,
        baseline: &Baseline,
        now: &Files,
        failed: Vec<String>,
    ) -> Result<Vec<String>> {
        let passing = passing_again(self.bench, now, failed, &self.options, TRIES).await?;
        self.failing_again(&baseline.sources.files, passing).await
    }

    /// Those of `tests` that fail on the baseline in some further try.
    async fn failing_again(&mut self, files: &Files, mut tests: Vec<String>) -> Result<Vec<String>> {
        let (started, mut failing) = (Instant::now(), Vec::new());
        for round in 0..BASELINE_TRIES {
            if tests.is_empty() || round >= 2 && started.elapsed() > TIME_FOR_TRIES * 3 {
                break;
            }
            let report = self.test(files, tests.clone()).await?;
            failing.extend(tests.extract_if(.., |name| report.has(name, Outcome::Failed)));
        }
        Ok(failing)
    }
}

/// Those of the failed `tests` that pass in some further try. It gives up after `failures` more of them in all.
async fn passing_again(
    bench: &Workbench,
    files: &Files,
    mut tests: Vec<String>,
    options: &TestOptions,
    failures: usize,
) -> Result<Vec<String>> {
    let (started, mut passing, mut round) = (Instant::now(), Vec::new(), 0);
    while !tests.is_empty()
        && round * tests.len() < failures
        && (round < 2 || started.elapsed() < TIME_FOR_TRIES)
    {
        let report = bench.test(files, TestOptions { only: tests.clone(), ..options.clone() }).await?;
        if report.status != TestStatus::Finished {
            break;
        }
        passing.extend(tests.extract_if(.., |name| report.has(name, Outcome::Passed)));
        round += 1;
    }
    Ok(passing)
}
