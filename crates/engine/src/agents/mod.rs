//! The loop that writes a code project. This file is its order of events; each agent has a file of its own.

mod amend;
mod analyzer;
mod appeal;
mod changes;
mod debugger;
mod memory;
mod report;
mod reviewer;
mod session;
mod suite;
mod tester;
mod tools;
mod workspace;
mod writer;

pub use amend::AmendTest;
pub(crate) use analyzer::{USUAL_LANGUAGE, plan, settle};
pub(crate) use changes::Scope;
use tenon_core::analysis::Analysis;
pub(crate) use workspace::Base;
use workspace::{Attempt, Workspace};

use crate::runs::{Run, Stage};
use crate::{Assessment, Files, Result, Verdict};

/// Rounds of repair in one run.
const MOST_ROUNDS: u32 = 8;
/// Rounds that a review's findings, or added tests, may take before they are given up.
const ROUNDS_TO_IMPROVE: u32 = 2;

/// Builds what `analysis` plans, on top of `base` if there is one, and returns the best version reached.
pub(crate) async fn build(run: &Run, analysis: Analysis, base: Option<Base>) -> Result<(Files, Assessment)> {
    let work = &mut Workspace::open(run, analysis, base).await?;
    if !run.job.repair {
        debugger::install(work).await?;
        tester::write_and_lock(work).await?;
        writer::write_all(work).await?;
    }
    let first = work.judge().await?;
    let initial = first.files.clone();
    let mut best = repair(work, first, MOST_ROUNDS).await?;

    if !run.job.request.options.quick && best.assessment.verdict != Verdict::Failing {
        if tester::strengthen(work, &best.assessment).await? {
            best = improve(work, best).await?;
        }
        if reviewer::review(work).await? {
            best = improve(work, best).await?;
            reviewer::settle(work, &best);
        }
    }
    Ok((report::finish(work, &best, &initial)?, best.assessment))
}

/// Repairs until nothing fails, the rounds run out, or nothing is left to try. Leaves `work` at the best attempt.
async fn repair(work: &mut Workspace<'_>, first: Attempt, rounds: u32) -> Result<Attempt> {
    let (mut best, mut current) = (first.clone(), first);
    let mut stalled = 0;
    for _ in 0..rounds {
        // While an example of the user's fails, the fault is surely the code's, so every round goes to the code.
        let is_sure = current.broken_examples > 0;
        if best.assessment.verdict != Verdict::Failing || (stalled > 4 && !is_sure) {
            break;
        }
        work.round += 1;
        work.run.stage(Stage::Repair, Some(work.round));
        let amendments = work.receipt()?.amendments.len();
        let failure = work.failure(&current.assessment);
        // A test that the request overrules, or that two separate attempts both fail, may itself be wrong.
        if !appeal::doubt(work, &failure, stalled == 3 && !is_sure).await? {
            if stalled == 2 || (stalled > 2 && is_sure) {
                writer::start_over(work, &failure).await?
            } else if !debugger::repair(work, &failure).await? && matches!(stalled, 0 | 3) {
                // It would get the same question in the next round, so that one is left out.
                stalled += 1;
            }
        }
        if work.files == current.files {
            stalled += 1;
            continue;
        }
        current = work.judge().await?;
        // An amendment changes the yardstick, so earlier attempts no longer compare.
        if current.score() > best.score() || work.receipt()?.amendments.len() > amendments {
            (best, stalled) = (current.clone(), 0);
            continue;
        }
        stalled += 1;
        if current.score() < best.score() {
            work.go_back(&best, "That made things worse, so the best version so far is back.")?;
            current = best.clone();
        }
    }
    work.go_back(&best, "The best version reached is kept.")?;
    Ok(best)
}

/// Judges a change to a project in which nothing failed, and undoes it if it cannot be made as good as `best`.
async fn improve(work: &mut Workspace<'_>, best: Attempt) -> Result<Attempt> {
    let changed = work.judge().await?;
    let changed = repair(work, changed, ROUNDS_TO_IMPROVE).await?;
    if changed.rank() >= best.rank() {
        return Ok(changed);
    }
    work.suggestions
        .push(format!("A later change was undone, and is worth a look: {}", changed.assessment.summary));
    work.go_back(&best, "That change could not be made to hold, so it is undone.")?;
    Ok(best)
}
