//! The loop that writes a code project. This file is its order of events; each role has a file of its own.

mod amend;
mod analyzer;
mod answers;
mod appeal;
mod background;
mod changes;
mod conversation;
mod debugger;
mod diffs;
mod disputes;
mod documents;
mod drafter;
mod earlier;
mod editing;
mod excerpts;
mod locks;
mod looking;
mod overruled;
mod report;
mod reviewer;
mod rights;
mod runner;
mod scope;
mod style;
mod test_changes;
mod test_file;
mod test_lookup;
mod tester;
mod text_changes;
mod tools;
mod work;
mod workspace;
mod writer;

use std::collections::HashMap;

use tenon_core::analysis::Analysis;
use tenon_core::repair::{Move, Progress, next_move};

pub use self::amend::AmendTest;
pub(crate) use self::analyzer::{USUAL_LANGUAGE, plan, users_plan};
pub(crate) use self::conversation::ask_for;
pub(crate) use self::documents::attached;
pub(crate) use self::earlier::Exchange;
use self::runner::Runner;
pub(crate) use self::scope::Scope;
pub(crate) use self::work::{Existing, Request, Work};
use self::workspace::{Attempt, Workspace};
use crate::events::Stage;
use crate::journal::Journal;
use crate::{Assessment, Files, Result, Verdict};

/// Rounds that a review's findings, the drafts' or added tests may take before they are given up.
const ROUNDS_TO_IMPROVE: usize = 2;

/// Builds what `analysis` plans, and returns the best version reached.
pub(crate) async fn build(
    journal: &Journal,
    request: &Request,
    analysis: Analysis,
) -> Result<(Files, Assessment)> {
    let runner = Runner::open(journal, analysis.parts(&journal.templates)?, request).await?;
    let work = &mut Workspace::new(&runner, request, analysis)?;
    match request.work {
        Work::New | Work::Change(_) => {
            work.scaffold().await?;
            debugger::install(work).await?;
            tester::write_and_lock(work).await?;
            writer::write_all(work).await?;
            tester::test_old_data(work).await?;
            style::mend_lint(work).await?;
        }
        Work::Repair(_) => answers::bind(work).await?,
    }
    let first = work.judge().await?;
    let initial = first.files.clone();
    drafter::prepare(work)?;
    let mut best = repair(work, first, request.effort.rounds()).await?;

    if best.assessment.verdict != Verdict::Failing {
        best = compare_with_drafts(work, best).await?;
        if !request.quick && tester::strengthen(work, &best.assessment).await? {
            best = improve(work, best).await?;
        }
        let findings = if request.is_thorough { reviewer::review(work).await? } else { Vec::new() };
        if !findings.is_empty() {
            best = work.judge().await?;
            if reviewer::repair_findings(work, findings).await? {
                best = improve(work, best).await?;
            }
        }
    }
    best = disputes::conclude(work, best).await?;
    style::warn_of_lint(work).await?;
    report::finish(work, best, &initial).await
}

/// Repairs until nothing fails, the rounds run out, or nothing is left to try. Leaves `work` at the best attempt.
async fn repair(work: &mut Workspace<'_>, first: Attempt, most_rounds: usize) -> Result<Attempt> {
    let mut tried = HashMap::from([(first.files.hash(), first.clone())]);
    let (mut best, mut current, mut rounds) = (first.clone(), first, Vec::new());
    while best.assessment.verdict == Verdict::Failing
        && rounds.len() < most_rounds
        && let Some(next) = next_move(&rounds, current.failed_examples() > 0)
    {
        drafter::draft(work).await?;
        work.round += 1;
        work.journal.stage(Stage::Repair, Some(work.round));
        let (failure, amendments) = (work.failure(&current.assessment), work.receipt()?.amendments.len());
        let has_acted = appeal::automatic(work, &failure, next == Move::Appeal).await?
            || match next {
                Move::Rewrite => writer::start_over(work, &failure).await?,
                Move::Debug | Move::Appeal => debugger::repair(work, &failure).await?,
            };
        let mut progress = if has_acted { Progress::NoBetter } else { Progress::Nothing };
        if work.files != current.files || next == Move::Rewrite && has_acted {
            if let Some(known) = tried.get(&work.files.hash()) {
                work.journal.note("That code has been tried already.");
                (current, progress) = (known.clone(), Progress::Repeat);
            } else {
                current = work.judge().await?;
                tried.insert(work.files.hash(), current.clone());
            }
            // After an amendment the tests differ, so earlier scores no longer compare.
            if current.score() > best.score() || work.receipt()?.amendments.len() > amendments {
                (best, progress) = (current.clone(), Progress::Better);
            } else if current.score() < best.score() {
                work.go_back(&best, "That made things worse, so the best version so far is back.")?;
                current = best.clone();
            }
        }
        if best.assessment.verdict == Verdict::Failing
            && let Some(adopted) = disputes::adopt_draft(work).await?
        {
            best = adopted;
        }
        tracing::debug!(?next, ?progress, "round of repair");
        rounds.push((next, progress));
    }
    work.go_back(&best, "The best version reached is kept.")?;
    Ok(best)
}

/// Brings code in which nothing fails into line with drafts that agree against it, as far as the tests allow.
async fn compare_with_drafts(work: &mut Workspace<'_>, mut best: Attempt) -> Result<Attempt> {
    drafter::draft(work).await?;
    disputes::put_to_debugger(work).await?;
    if work.files != best.files {
        // Tests that were written for the other reading may well catch fewer mutants, so only a failure undoes this.
        let changed = work.judge().await?;
        match repair(work, changed, ROUNDS_TO_IMPROVE).await? {
            changed if changed.assessment.verdict != Verdict::Failing => best = changed,
            _ => {
                work.go_back(&best, "The code could not be made to follow both the drafts and the tests.")?
            }
        }
        drafter::refresh(work).await?;
    }
    let adopted = if work.drafts.oppose_code() { disputes::adopt_draft(work).await? } else { None };
    Ok(adopted.unwrap_or(best))
}

/// Judges a change to a project in which nothing failed, and undoes it if it cannot be made as good as `best`.
async fn improve(work: &mut Workspace<'_>, best: Attempt) -> Result<Attempt> {
    let changed = work.judge().await?;
    let changed = repair(work, changed, ROUNDS_TO_IMPROVE).await?;
    if changed.rank() >= best.rank() {
        return Ok(changed);
    }
    work.warn(format!("A later change was undone, and is worth a look: {}", changed.assessment.summary));
    work.go_back(&best, "That change lowered the verdict, so it is undone.")?;
    Ok(best)
}
