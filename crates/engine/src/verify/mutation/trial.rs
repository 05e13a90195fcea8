//! Runs mutants, several at a time and each against the tests that reach it.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use futures_util::future::try_join_all;
use itertools::Itertools as _;
use tenon_core::language::{Coverage, Outcome, Reach, TestReport, TestStatus};
use tenon_core::verdict::{Evaluation, FileMutant};

use super::attempt::{Attempt, Catch, Fate, Patience};
use crate::execution::{TestOptions, Workbench};
use crate::threads::locked;
use crate::verify::CheckOptions;
use crate::{Error, Files, Result};

pub struct Trial<'a> {
    pub evaluation: &'a Evaluation,
    pub coverage: Coverage,
    /// The last has run the real code.
    workers: &'a [Workbench],
    /// Those that failed a test of the real code as they warmed up.
    broken: Vec<usize>,
    is_warm: bool,
    first_run: Duration,
    pub(super) options: TestOptions,
    /// The tests that pass on the real code.
    passing: HashSet<&'a str>,
    /// The change's own tests, if they are few. They catch most of its mutants.
    likely: Vec<String>,
    /// The tests that fail on the real code, always or by chance, and so catch nothing.
    pub(super) unreliable: HashSet<String>,
    /// The tests that were seen to pass on the real code, when chosen as they were for a mutant.
    pub(super) confirmed: HashSet<String>,
    how: &'a CheckOptions<'a>,
}

impl<'a> Trial<'a> {
    pub fn new(
        evaluation: &'a Evaluation,
        workers: &'a [Workbench],
        coverage: Coverage,
        first_run: Duration,
        options: TestOptions,
        how: &'a CheckOptions<'a>,
    ) -> Self {
        let failed = evaluation.assessment.tests.iter().flat_map(|report| report.with(Outcome::Failed));
        let unreliable = failed.map(|case| case.name.clone()).collect();
        let (broken, confirmed) = Default::default();
        let passing: HashSet<_> = evaluation.passing().map(|case| case.name.as_str()).collect();
        let likely = Some(evaluation.tests_of_change())
            .filter(|own| own.len() * 2 <= passing.len())
            .unwrap_or_default();
        Self {
            evaluation,
            coverage,
            workers,
            broken,
            is_warm: false,
            first_run,
            options,
            passing,
            likely,
            unreliable,
            confirmed,
            how,
        }
    }

    pub fn tell(&self, line: &str) {
        (self.how.progress)(line);
    }

    pub fn width(&self) -> usize {
        self.workers.len()
    }

    pub fn attempt(&self, mutant: &FileMutant) -> Attempt {
        let patience =
            if self.has_server() && mutant.is_interpreted() { Patience::Short } else { Patience::Usual };
        let reach = mutant.reach(&self.coverage);
        let guess = self.likely.iter().filter(|test| is_within(test, &reach)).cloned().collect();
        Attempt { mutant: mutant.clone(), fate: Fate::Waiting, reach, guess, patience, unconfirmed: None }
    }

    pub(super) fn usual_time(&self) -> Duration {
        self.first_run * 2 + Duration::from_secs(2)
    }

    pub(super) fn has_server(&self) -> bool {
        !self.options.without_server && self.workers[0].pack().manifest().commands.test_server.is_some()
    }

    pub(super) fn real_code(&self) -> &'a Files {
        &self.evaluation.sources.files
    }

    pub(super) async fn test(
        &self,
        worker: usize,
        files: &Files,
        only: Vec<String>,
        timeout: Option<Duration>,
    ) -> Result<TestReport> {
        if self.how.cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        // A run that stops at an unreliable test would tell nothing, unless that test is surely not among those chosen.
        let is_reliable =
            |name: &String| self.passing.contains(name.as_str()) && !self.unreliable.contains(name);
        let fail_fast = self.unreliable.is_empty() || !only.is_empty() && only.iter().all(is_reliable);
        let options = TestOptions { fail_fast, only, timeout, ..self.options.clone() };
        let report = self.workers[worker].test(files, options.clone()).await?;
        // A runner may run more than it was asked to.
        if fail_fast && self.failures(&report).is_empty() && report.count(Outcome::Failed) > 0 {
            return self.workers[worker].test(files, TestOptions { fail_fast: false, ..options }).await;
        }
        Ok(report)
    }

    pub(super) fn failures(&self, report: &TestReport) -> Vec<String> {
        report
            .with(Outcome::Failed)
            .map(|case| case.name.clone())
            .filter(|it| !self.unreliable.contains(it))
            .collect()
    }

    pub(super) fn is_worse(&self, report: &TestReport) -> bool {
        report.status != TestStatus::Finished || !self.failures(report).is_empty()
    }

    /// Has a worker install, compile and start its server, which a mutant's time limit does not allow for. Returns
    /// whether it can be used.
    async fn warm_up(&self, worker: usize) -> Result<bool> {
        let is_last = worker == self.width() - 1;
        if self.is_warm || is_last && !self.has_server() {
            return Ok(true);
        }
        let first = self.evaluation.passing().take(1).map(|case| case.name.clone());
        let tests = if self.likely.is_empty() { first.collect() } else { self.likely.clone() };
        Ok(!self.is_worse(&self.test(worker, self.real_code(), tests, None).await?) || is_last)
    }

    /// Runs the attempts that are waiting.
    pub async fn run(&mut self, attempts: &mut [Attempt]) -> Result<()> {
        let (unreached, waiting): (Vec<_>, Vec<_>) = attempts
            .iter_mut()
            .filter(|it| it.fate == Fate::Waiting)
            .partition(|it| it.reach == Reach::Nothing);
        unreached.into_iter().for_each(|attempt| attempt.fate = Fate::Survived);
        if waiting.is_empty() {
            return Ok(());
        }
        let (trial, queue) = (&*self, &Mutex::new(waiting.into_iter()));
        let work = |worker| async move {
            if trial.broken.contains(&worker) || !trial.warm_up(worker).await? {
                return Ok(Some(worker));
            }
            loop {
                let Some(attempt) = locked(queue).next() else { return Ok::<_, Error>(None) };
                trial.run_one(worker, attempt).await?;
                if attempt.survived_guess() {
                    attempt.guess.clear();
                    trial.run_one(worker, attempt).await?;
                }
            }
        };
        let broken = try_join_all((0..self.width()).map(work)).await?;
        (self.broken, self.is_warm) = (broken.into_iter().flatten().collect(), true);
        Ok(())
    }

    async fn run_one(&self, worker: usize, attempt: &mut Attempt) -> Result<()> {
        let mut only = match &attempt.reach {
            Reach::Only(tests) if attempt.guess.is_empty() => tests.clone(),
            _ => attempt.guess.clone(),
        };
        if !only.is_empty() && only.iter().all(|test| self.unreliable.contains(test)) {
            attempt.fate = Fate::Survived;
            return Ok(());
        }
        only.retain(|test| !self.unreliable.contains(test));
        let (usual, all) = (self.usual_time(), self.passing.len().max(1) as u32);
        let share = if only.is_empty() { all } else { only.len() as u32 };
        let timeout = match attempt.patience {
            Patience::Short => usual.min(self.first_run * 3 * share / all + Duration::from_millis(500)),
            Patience::Usual => usual,
            Patience::Longest => usual * 3 + Duration::from_secs(5),
        };
        let report =
            self.test(worker, &attempt.mutant.applied(self.real_code()), only.clone(), Some(timeout)).await?;
        attempt.fate = match report.status {
            _ if report.prevented.is_some() => Fate::Void,
            TestStatus::BuildFailed if !attempt.mutant.crashes_on_loading(&report) => Fate::Void,
            TestStatus::TimedOut => Fate::Hung,
            _ if self.is_worse(&report) => Fate::Caught,
            _ => Fate::Survived,
        };
        let passed = |name: &String| self.passing.contains(name.as_str());
        let by = self.failures(&report).into_iter().filter(passed).collect_vec();
        let ran = report.tests.iter().filter(|case| case.outcome != Outcome::Skipped);
        let ran = ran.map(|case| case.name.clone()).filter(passed).collect_vec();
        // A runner may have run more than the guess, and left nothing to try.
        if attempt.survived_guess() && self.covers(&ran, &attempt.reach) {
            attempt.guess.clear();
        }
        // A chosen test may need one that was left out, so its company is repeated. In the whole suite it has passed.
        let control = match (by.is_empty(), only.is_empty()) {
            (true, _) => only,
            (false, true) if attempt.fate == Fate::Caught => by.clone(),
            (false, _) => ran,
        };
        attempt.unconfirmed = attempt.is_caught().then_some(Catch { worker, by, control, timeout });
        Ok(())
    }

    /// Whether these are all of the passing tests that `reach` asks for.
    fn covers(&self, tests: &[String], reach: &Reach) -> bool {
        let is_asked = |test: &str| {
            is_within(test, reach)
                || matches!(reach, Reach::Only(chosen) if chosen.iter().any(|it| it == test))
        };
        tests.iter().filter(|test| is_asked(test)).count()
            == self.passing.iter().filter(|test| is_asked(test)).count()
    }
}

/// Whether `reach` takes in the test together with others, as one of a file or of the whole suite.
fn is_within(test: &str, reach: &Reach) -> bool {
    match reach {
        Reach::Any => true,
        Reach::Only(chosen) => {
            test.split_once("::").is_some_and(|(file, _)| chosen.iter().any(|it| it == file))
        }
        Reach::Nothing => false,
    }
}
