//! Tries mutants, several at a time. Which are judged does not depend on which run ends first.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use tenon_core::language::{Outcome, TestReport, TestStatus};
use tenon_core::verdict::{Evaluation, FileMutant, MutantScore, Mutants};

use super::CheckOptions;
use crate::execution::{TestOptions, Workbench};
use crate::threads::locked;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum MutantResult {
    Caught,
    /// Caught, unless the machine was merely slow.
    Hung,
    Survived,
    DoesNotCompile,
}

struct Trial<'a> {
    evaluation: &'a Evaluation,
    mutants: &'a [FileMutant],
    workers: &'a [Workbench],
    how: &'a CheckOptions<'a>,
    /// For each mutant that has been taken up, in order; `None` while it runs.
    results: Mutex<Vec<Option<MutantResult>>>,
}

/// `None` if the real code does not pass when it is run as the mutants are, before them or after them: then something
/// other than a mutant may have failed the tests.
pub(super) async fn score(
    evaluation: &Evaluation,
    mutants: &Mutants,
    workers: &[Workbench],
    first_run: Duration,
    how: &CheckOptions<'_>,
) -> Result<Option<MutantScore>> {
    let Mutants { first: mutants, total } = mutants;
    let trial = Trial { evaluation, mutants, workers, how, results: Mutex::default() };
    if mutants.is_empty() {
        return Ok(Some(trial.score()));
    }
    let started = Instant::now();
    if !trial.real_code_passes().await? {
        return Ok(None);
    }
    let timeout = first_run.max(started.elapsed()) * 2 + Duration::from_secs(2);
    let at_first = trial.time_with_test_server().await?.map(|usual| usual * 3 + Duration::from_millis(300));
    let mut wanted = 0;
    while wanted < trial.score().sample() {
        wanted = trial.score().sample();
        (how.progress)(&format!("Trying {} of {total} possible mutants", mutants.len().min(wanted as usize)));
        try_join_all(workers.iter().map(|worker| trial.fill(worker, wanted, at_first, timeout))).await?;
        trial.confirm_hangs(timeout * 3 + Duration::from_secs(5)).await?;
    }
    let score = trial.score();
    Ok((score.caught == 0 || trial.real_code_passes().await?).then_some(score))
}

impl Trial<'_> {
    fn results(&self) -> std::sync::MutexGuard<'_, Vec<Option<MutantResult>>> {
        locked(&self.results)
    }

    fn options(&self, timeout: Option<Duration>) -> TestOptions {
        TestOptions { fail_fast: self.evaluation.may_fail_fast(), timeout, ..TestOptions::default() }
    }

    async fn real_code_passes(&self) -> Result<bool> {
        let runs =
            self.workers.iter().map(|worker| worker.test(&self.evaluation.sources.files, self.options(None)));
        Ok(!try_join_all(runs).await?.iter().any(|report| self.evaluation.notices(report)))
    }

    /// How long the real code takes, where a runner that stays loaded makes that far less than a first run.
    /// It says nothing about a mutant that has to be compiled.
    async fn time_with_test_server(&self) -> Result<Option<Duration>> {
        let worker = &self.workers[0];
        if worker.pack().manifest().commands.test_server.is_none()
            || !self.mutants.iter().all(FileMutant::is_interpreted)
        {
            return Ok(None);
        }
        let started = Instant::now();
        worker.test(&self.evaluation.sources.files, self.options(None)).await?;
        Ok(Some(started.elapsed()))
    }

    /// Takes up mutants until `wanted` that compile are done or under way.
    async fn fill(
        &self,
        worker: &Workbench,
        wanted: u32,
        at_first: Option<Duration>,
        timeout: Duration,
    ) -> Result<()> {
        let next = || {
            let mut results = self.results();
            let counted =
                results.iter().filter(|result| **result != Some(MutantResult::DoesNotCompile)).count();
            (counted < wanted as usize && results.len() < self.mutants.len()).then(|| {
                results.push(None);
                results.len() - 1
            })
        };
        while let Some(index) = next() {
            let report = self.run(worker, index, at_first.unwrap_or(timeout)).await?;
            // A run that was cut off outside any test is more likely slow than stuck.
            let is_slow = report.status == TestStatus::TimedOut && report.count(Outcome::Failed) == 0;
            if is_slow && at_first.is_some() {
                self.run(worker, index, timeout).await?;
            }
        }
        Ok(())
    }

    async fn run(&self, worker: &Workbench, index: usize, timeout: Duration) -> Result<TestReport> {
        if self.how.cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        let mutant = &self.mutants[index];
        let report =
            worker.test(&mutant.applied(&self.evaluation.sources.files), self.options(Some(timeout))).await?;
        self.results()[index] = Some(match report.status {
            TestStatus::BuildFailed if !mutant.crashes_on_loading(&report) => MutantResult::DoesNotCompile,
            TestStatus::TimedOut => MutantResult::Hung,
            _ if self.evaluation.notices(&report) => MutantResult::Caught,
            _ => MutantResult::Survived,
        });
        Ok(report)
    }

    /// A busy machine must not verify weak tests, so hangs that decide the result are given longer.
    async fn confirm_hangs(&self, timeout: Duration) -> Result<()> {
        let results = self.results().clone();
        let mut hung: Vec<_> =
            (0..results.len()).filter(|index| results[*index] == Some(MutantResult::Hung)).collect();
        loop {
            let score = self.score();
            let certain = MutantScore { caught: score.caught - hung.len() as u32, ..score.clone() };
            if (certain.suffices(), certain.sample()) == (score.suffices(), score.sample()) {
                return Ok(());
            }
            let batch: Vec<_> = self.workers.iter().map_while(|worker| Some((worker, hung.pop()?))).collect();
            try_join_all(batch.into_iter().map(|(worker, index)| self.run(worker, index, timeout))).await?;
        }
    }

    fn score(&self) -> MutantScore {
        let mut score = MutantScore::default();
        for (result, mutant) in self.results().iter().zip(self.mutants) {
            match result {
                Some(MutantResult::Caught | MutantResult::Hung) => score.caught += 1,
                Some(MutantResult::Survived) => score.survivors.push(mutant.survivor()),
                Some(MutantResult::DoesNotCompile) | None => continue,
            }
            score.tried += 1;
        }
        score
    }
}
