//! Runs the user's examples against the code.

use std::time::{Duration, Instant};

use tenon_core::examples::{Example, ExampleResult, Program, RECORDS, Records, Transcript};
use tenon_sandbox::{LimitHit, Workspace};

use super::jobs::{shell, within};
use super::workbench::{CommandResult, Workbench};
use super::{mirror, smoke};
use crate::{Code, Files, Result};

const WATCH_INTERVAL: Duration = Duration::from_secs(1);
/// After this many hangs, the examples that are left are not run.
const MAX_HANGS: usize = 2;
/// The same for programs that do not compile or that crash, since each costs another build.
const MAX_RESTARTS: usize = 24;

/// How long one call may take, once its program is built and loaded.
#[derive(Clone, Copy)]
pub enum Patience {
    /// For a call that must end.
    Long,
    /// For one of many that are tried on the chance, of which some may well never end.
    Short,
}

impl Patience {
    fn time(self) -> Duration {
        Duration::from_secs(if matches!(self, Self::Long) { 20 } else { 3 })
    }
}

impl Workbench {
    /// One result for each example, in their order.
    pub async fn run_examples(
        &self,
        files: &Files,
        examples: &[Example],
        patience: Patience,
    ) -> Result<Vec<ExampleResult>> {
        let mut results: Vec<_> = examples.iter().map(ExampleResult::not_run).collect();
        let mut waiting = Program::all(self.pack(), files, examples);
        let (mut hangs, mut restarts) = (0, 0);
        while let Some(program) = waiting.pop().filter(|_| hangs < MAX_HANGS && restarts < MAX_RESTARTS) {
            let (records, ran) = self.run_program(files, &program, patience).await?;
            if records.is_ready {
                hangs += usize::from(ran.limit == Some(LimitHit::Time));
                restarts += usize::from(records.running.is_some());
                waiting.extend(program.record(&records, &ending(&ran), &mut results));
            } else {
                let parts = program.split();
                if !parts.is_empty()
                    && (restarts > 0
                        || self.run_program(files, &program.emptied(), patience).await?.0.is_ready)
                {
                    waiting.extend(parts);
                }
                restarts += 1;
            }
        }

        let mut is_built = false;
        for (example, result) in examples.iter().zip(&mut results) {
            let Some(transcript) = Transcript::new(self.pack(), files, example) else { continue };
            if hangs >= MAX_HANGS || !is_built && !self.build(files).await?.ok() {
                break;
            }
            is_built = true;
            let Some(ran) = self.run_transcript(files, &transcript).await? else { continue };
            if ran.limit.is_some() {
                hangs += 1;
                result.set(&ending(&ran), Some(false));
                continue;
            }
            let mut is_met = transcript.is_met(ran.ok(), &ran.stdout, &ran.stderr);
            // Output that holds the time or something random cannot be held to one sample.
            if is_met == Some(false)
                && let Some(again) = self.run_transcript(files, &transcript).await?
                && again.stdout != ran.stdout
            {
                is_met = None;
            }
            result.set(&if ran.ok() { ran.stdout } else { ran.output() }, is_met);
        }
        Ok(results)
    }

    async fn run_program(
        &self,
        files: &Files,
        program: &Program,
        patience: Patience,
    ) -> Result<(Records, CommandResult)> {
        let (pack, state) = (self.pack(), &mut *self.lock().await);
        let files = program.written(pack, files).map_err(|reason| {
            let message =
                format!("The template examples.j2 of the language {} cannot be used: {reason}", pack.id);
            Code::BrokenLanguage.error(message, "Correct that file, or remove it.")
        })?;
        if let Err(failure) = state.prepare(&files).await? {
            return Ok((Records::default(), failure));
        }
        state.clean(Vec::new()).await?;
        let (own, snippet) = (&pack.manifest().examples.command, &pack.manifest().commands.snippet);
        let mut process = state.start(state.job(if own.is_empty() { snippet } else { own }, &[])).await?;
        process.feed(String::new().into());
        let (hang, mut ran) =
            self.shared.finish_or_stop(process, until_hang(&*state.space, patience)).await?;
        if hang.is_some() {
            ran.limit = Some(LimitHit::Time);
        }
        let records = records(&*state.space).await?;
        if !records.is_ready {
            tracing::debug!(output = ran.output(), "the examples' program did not start");
        }
        Ok((records, ran))
    }

    /// `None` where there is no shell to run it.
    async fn run_transcript(
        &self,
        files: &Files,
        transcript: &Transcript<'_>,
    ) -> Result<Option<CommandResult>> {
        let ran = self.prepare_and_run(files, "", |state| {
            // A project's own line passes arguments on only if it is given one.
            let mut program = state.program(&[String::new()]).argv;
            program.pop();
            within(state.job(&[], &shell(&transcript.script(&program))), smoke::TIME)
        });
        match ran.await {
            Err(_) if cfg!(windows) && !self.shared.cancel.is_cancelled() => Ok(None),
            ran => Ok(Some(ran?).filter(|ran| ran.status != Some(127))),
        }
    }
}

async fn records(space: &dyn Workspace) -> Result<Records> {
    let written = mirror::read_out(space).await?.remove(RECORDS);
    Ok(written.map(|file| Records::read(&String::from_utf8_lossy(&file.bytes))).unwrap_or_default())
}

/// Ends when one call has run for too long.
async fn until_hang(space: &dyn Workspace, patience: Patience) {
    let (mut running, mut since) = (None, Instant::now());
    while running.is_none() || since.elapsed() < patience.time() {
        tokio::time::sleep(WATCH_INTERVAL).await;
        let now = records(space).await.ok().and_then(|records| records.running);
        if now != running {
            (running, since) = (now, Instant::now());
        }
    }
}

/// What an example gave, if its process ended first.
fn ending(ran: &CommandResult) -> String {
    match ran.limit {
        Some(limit) => format!("no result within the {limit} limit"),
        None => format!("no result: the program ended with status {}", ran.status.unwrap_or(-1)),
    }
}
