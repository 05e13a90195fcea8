//! Checks what the mutants' runs seem to show: that a catch was the mutant's doing, and that no test catches a survivor.

use std::time::Instant;

use futures_util::future::try_join_all;
use itertools::Itertools as _;
use tenon_core::language::{Coverage, Reach, TestStatus};
use tenon_core::verdict::FileMutant;

use super::attempt::{Attempt, Catch, Fate, Patience};
use super::trial::Trial;
use crate::{Error, Result};

/// A run of the real code, and the catches that stand if it passes.
struct Control {
    worker: usize,
    only: Vec<String>,
    by: Vec<String>,
    /// Its catches were made by the whole suite, so it needs only the tests that made them.
    in_suite: bool,
    attempts: Vec<usize>,
}

impl Trial<'_> {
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
                let had_all_tests = own.clone().any(|(index, _)| attempts[index].meets_all_tests());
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
            let in_suite = attempt.meets_all_tests() && attempt.fate == Fate::Caught;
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
        let doubtful = attempts.iter().filter(|it| is_doubtful(it)).map(|it| &it.mutant);
        let files = FileMutant::all_applied(doubtful, self.real_code());
        let report = self.test(self.width() - 1, &files, Vec::new(), Some(self.usual_time())).await?;
        if report.status == TestStatus::BuildFailed || !self.is_worse(&report) {
            return Ok(true);
        }
        self.coverage = Coverage::default();
        attempts.iter_mut().filter(|it| is_doubtful(it)).for_each(Attempt::retry_with_all_tests);
        self.run(attempts).await?;
        self.confirm_catches(attempts).await
    }
}
