//! Runs mutants, several at a time and each against the tests that reach it, and checks what those runs seem to show.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use itertools::Itertools as _;
use tenon_core::language::{Coverage, Outcome, Reach, TestReport, TestStatus};
use tenon_core::verdict::{Evaluation, FileMutant};

use crate::execution::{TestOptions, Workbench};
use crate::threads::locked;
use crate::verify::CheckOptions;
use crate::{Error, Files, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Waiting,
    Caught,
    /// Caught, unless the machine was merely slow.
    Hung,
    Survived,
    /// It does not compile, or its run could not be made.
    Void,
}

/// How long a mutant's run may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Patience {
    /// A guess at three times what its tests need, where a runner stays loaded and nothing has to be compiled.
    Short,
    Usual,
    Longest,
}

#[derive(Clone)]
pub struct Attempt {
    pub mutant: FileMutant,
    pub fate: Fate,
    reach: Reach,
    patience: Patience,
    /// How it was caught, until the real code has passed in the same way.
    unconfirmed: Option<Catch>,
}

#[derive(Clone)]
struct Catch {
    worker: usize,
    /// The tests that failed; none, if the run as a whole did.
    by: Vec<String>,
    /// What chooses the tests that have to pass on the real code. Empty for all of them.
    control: Vec<String>,
    timeout: Duration,
}

impl Attempt {
    pub fn is_caught(&self) -> bool {
        matches!(self.fate, Fate::Caught | Fate::Hung)
    }

    pub fn is_doubtful_hang(&self) -> bool {
        self.fate == Fate::Hung && self.patience != Patience::Longest
    }

    pub fn wait_longest(&mut self) {
        (self.fate, self.patience) = (Fate::Waiting, Patience::Longest);
    }

    fn retry_with_all_tests(&mut self) {
        (self.fate, self.reach, self.patience, self.unconfirmed) =
            (Fate::Waiting, Reach::Any, Patience::Usual, None);
    }
}

pub struct Trial<'a> {
    pub evaluation: &'a Evaluation,
    pub coverage: Coverage,
    /// The last has run the real code. Of the others, only those that pass a test of it are kept.
    workers: Vec<&'a Workbench>,
    is_warm: bool,
    first_run: Duration,
    options: TestOptions,
    /// The tests that fail on the real code, always or by chance, and so catch nothing.
    unreliable: HashSet<String>,
    /// The tests that were seen to pass on the real code, when chosen as they were for a mutant.
    confirmed: HashSet<String>,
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
        let (workers, confirmed) = (workers.iter().collect(), HashSet::new());
        Self { evaluation, coverage, workers, is_warm: false, first_run, options, unreliable, confirmed, how }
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
        Attempt { mutant: mutant.clone(), fate: Fate::Waiting, reach, patience, unconfirmed: None }
    }

    fn has_server(&self) -> bool {
        !self.options.without_server && self.workers[0].pack().manifest().commands.test_server.is_some()
    }

    fn real_code(&self) -> &'a Files {
        &self.evaluation.sources.files
    }

    async fn test(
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
        let passing = || self.evaluation.passing().map(|case| &case.name).collect::<HashSet<_>>();
        let avoids =
            |passing: HashSet<_>| only.iter().all(|it| passing.contains(it) && !self.unreliable.contains(it));
        let fail_fast = self.unreliable.is_empty() || !only.is_empty() && avoids(passing());
        let options = TestOptions { fail_fast, only, timeout, ..self.options.clone() };
        let report = self.workers[worker].test(files, options.clone()).await?;
        // A runner may run more than it was asked to.
        if fail_fast && self.failures(&report).is_empty() && report.count(Outcome::Failed) > 0 {
            return self.workers[worker].test(files, TestOptions { fail_fast: false, ..options }).await;
        }
        Ok(report)
    }

    fn failures(&self, report: &TestReport) -> Vec<String> {
        report
            .with(Outcome::Failed)
            .map(|case| case.name.clone())
            .filter(|it| !self.unreliable.contains(it))
            .collect()
    }

    fn is_worse(&self, report: &TestReport) -> bool {
        report.status != TestStatus::Finished || !self.failures(report).is_empty()
    }

    /// Has the workers install, compile and start their servers, which a mutant's time limit does not allow for.
    async fn warm_up(&mut self) -> Result<()> {
        let first = Vec::from_iter(self.evaluation.passing().next().map(|case| case.name.clone()));
        let (further, cold) = (self.width() - 1, self.width() - usize::from(!self.has_server()));
        let runs = (0..cold).map(|worker| self.test(worker, self.real_code(), first.clone(), None));
        let mut are_broken = try_join_all(runs)
            .await?
            .iter()
            .take(further)
            .map(|it| self.is_worse(it))
            .collect_vec()
            .into_iter();
        self.workers.retain(|_| are_broken.next() != Some(true));
        self.is_warm = true;
        Ok(())
    }

    /// Runs the attempts that are waiting.
    pub async fn run(&mut self, attempts: &mut [Attempt]) -> Result<()> {
        let (unreached, waiting): (Vec<_>, Vec<_>) = attempts
            .iter_mut()
            .filter(|it| it.fate == Fate::Waiting)
            .partition(|it| it.reach == Reach::Nothing);
        unreached.into_iter().for_each(|attempt| attempt.fate = Fate::Survived);
        if !waiting.is_empty() && !self.is_warm {
            self.warm_up().await?;
        }
        let (trial, queue) = (&*self, &Mutex::new(waiting.into_iter()));
        let work = |worker| async move {
            loop {
                let Some(attempt) = locked(queue).next() else { return Ok(()) };
                trial.run_one(worker, attempt).await?;
            }
        };
        try_join_all((0..self.width()).map(work)).await.map(drop)
    }

    async fn run_one(&self, worker: usize, attempt: &mut Attempt) -> Result<()> {
        let mut only = if let Reach::Only(tests) = &attempt.reach { tests.clone() } else { Vec::new() };
        if !only.is_empty() && only.iter().all(|test| self.unreliable.contains(test)) {
            attempt.fate = Fate::Survived;
            return Ok(());
        }
        only.retain(|test| !self.unreliable.contains(test));
        let usual = self.first_run * 2 + Duration::from_secs(2);
        let all = self.evaluation.passing().count().max(1) as u32;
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
        let passed: HashSet<_> = self.evaluation.passing().map(|case| &case.name).collect();
        let by = self.failures(&report).into_iter().filter(|name| passed.contains(name)).collect_vec();
        let ran = report.tests.iter().map(|case| case.name.clone()).filter(|name| passed.contains(name));
        // A chosen test may need one that was left out, so its company is repeated. In the whole suite it has passed.
        let control = match (by.is_empty(), only.is_empty()) {
            (true, _) => only,
            (false, true) if attempt.fate == Fate::Caught => by.clone(),
            (false, _) => ran.collect(),
        };
        attempt.unconfirmed = attempt.is_caught().then_some(Catch { worker, by, control, timeout });
        Ok(())
    }

    /// Runs the real code as the caught mutants were run, and tries those again whose catch was not their doing.
    /// Returns false if the real code fails its whole suite.
    pub async fn confirm_catches(&mut self, attempts: &mut [Attempt]) -> Result<bool> {
        while attempts.iter().any(|it| it.unconfirmed.is_some()) {
            let controls = self.controls(attempts);
            let trial = &*self;
            let work = |worker| {
                let own = controls.iter().filter(move |control| control.worker == worker);
                async move {
                    let mut results = Vec::new();
                    for control in own {
                        let started = Instant::now();
                        let report = trial
                            .test(worker, trial.real_code(), control.only.clone(), trial.options.timeout)
                            .await?;
                        results.push((control, !trial.is_worse(&report), started.elapsed()));
                    }
                    Ok::<_, Error>(results)
                }
            };
            let results = try_join_all((0..self.width()).map(work)).await?.concat();
            let catches: Vec<_> = attempts.iter_mut().map(|attempt| attempt.unconfirmed.take()).collect();
            let mut is_sound = true;
            for (control, passed, time) in results {
                let own =
                    control.attempts.iter().filter_map(|index| Some((*index, catches[*index].as_ref()?)));
                let had_all_tests = own.clone().any(|(index, _)| attempts[index].reach == Reach::Any);
                if !passed && had_all_tests && is_sound {
                    let Some(passes) = self.passes_whole(control.worker).await? else { return Ok(false) };
                    is_sound = passes;
                }
                let holds = passed || had_all_tests && is_sound;
                for (index, catch) in own {
                    let attempt = &mut attempts[index];
                    if !holds
                        || catch.by.iter().all(|it| self.unreliable.contains(it)) && !catch.by.is_empty()
                    {
                        attempt.retry_with_all_tests();
                    } else if attempt.fate == Fate::Hung
                        && attempt.patience == Patience::Short
                        && time * 2 > catch.timeout
                    {
                        (attempt.fate, attempt.patience) = (Fate::Waiting, Patience::Usual);
                    } else if passed {
                        self.confirmed.extend(catch.by.clone());
                    }
                }
            }
            self.run(attempts).await?;
        }
        Ok(true)
    }

    /// The runs of the real code that answer for the unconfirmed catches. Every worker with a catch makes one.
    fn controls(&self, attempts: &[Attempt]) -> Vec<Control> {
        let mut controls: Vec<Control> = Vec::new();
        for (index, attempt) in attempts.iter().enumerate().rev() {
            let Some(Catch { worker, by, control, .. }) = &attempt.unconfirmed else { continue };
            let has_control = controls.iter().any(|it| it.worker == *worker);
            let is_plain = attempt.fate == Fate::Caught && !by.is_empty();
            if has_control && is_plain && by.iter().any(|test| self.confirmed.contains(test)) {
                continue;
            }
            let in_suite = attempt.reach == Reach::Any && attempt.fate == Fate::Caught;
            let answers = |it: &&mut Control| match in_suite {
                true => it.in_suite && it.worker == *worker,
                false => {
                    has_control && (it.only == *control || is_plain && !it.in_suite && it.by.contains(&by[0]))
                }
            };
            match controls.iter_mut().find(answers) {
                Some(other) => {
                    if in_suite && (other.only.is_empty() || control.is_empty()) {
                        other.only.clear();
                    } else if in_suite {
                        other.only = other.only.iter().chain(control).unique().cloned().collect();
                    }
                    other.attempts.push(index);
                }
                None => {
                    let (only, by) = (control.clone(), by.clone());
                    controls.push(Control { worker: *worker, only, by, in_suite, attempts: vec![index] });
                }
            }
        }
        controls
    }

    /// Whether the real code passes its whole suite when run as the mutants were. If not, later runs do without the
    /// server, or in a change without the tests that failed. `None` if neither is left to try.
    async fn passes_whole(&mut self, worker: usize) -> Result<Option<bool>> {
        let report = self.test(worker, self.real_code(), Vec::new(), self.options.timeout).await?;
        if !self.is_worse(&report) {
            return Ok(Some(true));
        } else if self.has_server() {
            self.options.without_server = true;
        } else if report.status == TestStatus::Finished && self.evaluation.baseline.is_some() {
            self.unreliable.extend(self.failures(&report));
        } else {
            return Ok(None);
        }
        Ok(Some(false))
    }

    /// Coverage misses what a cache or a child process hides. So the survivors that met only some tests are put in
    /// the code together and meet all of them; if one fails, they do so one by one. Returns as `confirm_catches` does.
    pub async fn confirm_survivors(&mut self, attempts: &mut [Attempt]) -> Result<bool> {
        let is_doubtful = |it: &Attempt| it.fate == Fate::Survived && it.reach != Reach::Any;
        if !attempts.iter().any(is_doubtful) {
            return Ok(true);
        }
        let files = FileMutant::all_applied(
            attempts.iter().filter(|it| is_doubtful(it)).map(|it| &it.mutant),
            self.real_code(),
        );
        let timeout = self.first_run * 2 + Duration::from_secs(2);
        let report = self.test(self.width() - 1, &files, Vec::new(), Some(timeout)).await?;
        if report.status == TestStatus::BuildFailed || !self.is_worse(&report) {
            return Ok(true);
        }
        self.coverage = Coverage::default();
        attempts.iter_mut().filter(|it| is_doubtful(it)).for_each(Attempt::retry_with_all_tests);
        self.run(attempts).await?;
        self.confirm_catches(attempts).await
    }
}

/// A run of the real code, and the catches that stand if it passes.
struct Control {
    worker: usize,
    only: Vec<String>,
    by: Vec<String>,
    /// Its catches were made by the whole suite, so it needs only the tests that made them.
    in_suite: bool,
    attempts: Vec<usize>,
}
