//! What comes of drafts that disagree: an appeal against a test, a word to the Debugger, other code, or a question.

use itertools::Itertools as _;
use tenon_core::agreement::{self, Comparison, Opposition};
use tenon_core::analysis::expects_error;
use tenon_core::examples::Example;
use tenon_core::language::{Outcome, TestStatus};
use tenon_core::verdict::{Author, Evidence, EvidenceKind, EvidenceStatus};

use super::appeal::{self, Objection};
use super::drafter::{self, with_draft};
use super::test_lookup::Located;
use super::workspace::{Attempt, Workspace};
use super::{debugger, overruled};
use crate::events::Stage;
use crate::{Result, Verdict};

/// For each file, in one go.
const MOST_APPEALS: usize = 6;
const MOST_SHOWN: usize = 6;

/// Appeals those of `tests` that the drafts agree in failing. Gives the ids of those that stand as they were.
///
/// A test that the judge finds wrong, and does not correct so that the drafts pass it, goes. The user is then asked.
pub(super) async fn appeal_tests(work: &mut Workspace<'_>, tests: Vec<Located>) -> Result<Vec<String>> {
    let mut standing = Vec::new();
    for index in 0..work.drafts.files.len() {
        let mut wrong = Vec::new();
        for (id, failing, results) in opposed_tests(work, index, &tests).await? {
            let objection = Objection::Drafts { failing, results };
            if work.appealed.contains(&id) || !appeal::hear(work, &id, objection).await? {
                standing.push(id);
            } else {
                wrong.extend(work.locate(&id));
            }
        }
        for (id, failing, results) in opposed_tests(work, index, &wrong).await? {
            let test = work.locate(&id).filter(|test| overruled::without(work, test).is_some());
            match test.filter(|test| work.drafts.files[index].dispute(&id, expects_error(&test.source))) {
                Some(test) => {
                    let why =
                        format!("{failing} drafts fail, and the judge found wrong but could not correct");
                    overruled::remove(work, &test, Author::Judge, &why, &results)?;
                }
                None => standing.push(id),
            }
        }
    }
    Ok(standing)
}

/// Those of `tests` that the drafts of one file oppose: each one's id, how many fail it, and what they give instead.
async fn opposed_tests(
    work: &Workspace<'_>,
    file: usize,
    tests: &[Located],
) -> Result<Vec<(String, usize, Vec<Example>)>> {
    let comparison = &work.drafts.files[file];
    if tests.is_empty() || comparison.drafts.len() < 2 {
        return Ok(Vec::new());
    }
    let failures = failures_of_drafts(work, comparison).await?;
    let opposed = tests.iter().map(Located::id).unique().filter_map(|id| {
        let failing = failures.iter().filter(|failed| failed.contains(&id)).count();
        let results = comparison.against_test(&id, failing, failures.len() - failing)?;
        // With no call to show, the fault may as well lie in another file.
        (work.analysis.files.len() == 1 || !results.is_empty()).then_some((id, failing, results))
    });
    Ok(opposed.take(MOST_APPEALS).collect())
}

/// For each draft on which the tests run, the ids of those that fail.
async fn failures_of_drafts(work: &Workspace<'_>, comparison: &Comparison) -> Result<Vec<Vec<String>>> {
    let (path, mut all) = (&comparison.subject.path, Vec::new());
    for draft in &comparison.drafts {
        let report = work.runner.test_part(work.part_of(path), &with_draft(work, path, &draft.text)).await?;
        if let Some(report) = report.filter(|report| report.status == TestStatus::Finished) {
            all.push(
                report.with(Outcome::Failed).filter_map(|case| Some(work.locate(&case.name)?.id())).collect(),
            );
        }
    }
    Ok(all)
}

/// Acts where the drafts agree against code in which nothing fails.
pub(super) async fn put_to_debugger(work: &mut Workspace<'_>) -> Result<()> {
    let comparisons = work.drafts.files.clone();
    let mut opposed = comparisons.iter().flat_map(Comparison::oppositions).collect_vec();
    let mut tests = work.test_functions(|_| true);
    tests.retain(|test| opposed.iter().any(|it| it.input.tests.contains(&test.id())));
    let upheld = appeal_tests(work, tests).await?;
    // What a test that stands demands is not the Debugger's to change, and the rest may follow from that.
    let held = opposed.iter().filter(|it| it.input.tests.iter().any(|test| upheld.contains(test)));
    let held = held.map(|it| it.input.function.clone()).collect_vec();
    opposed.retain(|it| !held.contains(&it.input.function));
    if !opposed.is_empty() {
        work.round += 1;
        work.journal.stage(Stage::Repair, Some(work.round));
        let line = |Opposition { input, agreed, code }: &Opposition| {
            format!("- {} should give {agreed}, and gives {code}", input.call)
        };
        let lines = opposed.iter().take(MOST_SHOWN).map(line).join("\n");
        let text = format!(
            "Independent drafts of the request agree with each other, and not with the code:\n{lines}"
        );
        work.record("drafter", &text);
        debugger::repair(work, &text.into()).await?;
    }
    Ok(())
}

/// Lets a draft become the code, if the other drafts bear it out and it passes all that binds.
pub(super) async fn adopt_draft(work: &mut Workspace<'_>) -> Result<Option<Attempt>> {
    drafter::refresh(work).await?;
    let (before, locks) = (work.files.clone(), work.receipt()?.amendments.len());
    for (index, comparison) in work.drafts.files.clone().iter().enumerate() {
        let path = &comparison.subject.path;
        for (at, draft) in comparison.drafts.iter().enumerate().filter(|(_, it)| comparison.is_typical(it)) {
            let files = with_draft(work, path, &draft.text);
            if !work.analysis.file(path.as_str()).is_some_and(|planned| planned.is_provided_by(&draft.text))
                || !work.drafts.tried.insert((draft.text.clone(), locks))
                || !work
                    .runner
                    .test_part(work.part_of(path), &files)
                    .await?
                    .is_some_and(|report| report.passed())
            {
                continue;
            }
            work.files = files;
            work.settle(&before).await?;
            let attempt = work.judge().await?;
            if attempt.assessment.verdict != Verdict::Failing {
                let text = format!("A draft passes every test and example, and takes the place of {path}.");
                work.journal.note(&text);
                work.record("drafter", &text);
                // It is no witness for itself.
                work.drafts.files[index].drafts.remove(at);
                return Ok(Some(attempt));
            }
            work.files = before.clone();
            work.save("The draft fails another check.")?;
        }
    }
    Ok(None)
}

/// Puts what is still in dispute into the receipt as questions, and gives the attempt with all that the drafts showed.
pub(super) async fn conclude(work: &mut Workspace<'_>, mut best: Attempt) -> Result<Attempt> {
    if work.drafts.files.is_empty() {
        return Ok(best);
    } else if best.assessment.verdict == Verdict::Failing {
        drafter::refresh(work).await?;
        work.drafts.files.iter_mut().for_each(Comparison::keep_disputes_only);
    } else {
        drafter::draft(work).await?;
    }
    let mut receipt = work.receipt()?;
    let questions = agreement::ask(&work.drafts.files, receipt.questions().count());
    if !questions.is_empty() {
        for question in work.journal.secrets().redact_data(&questions)? {
            let is_its =
                |it: &&Comparison| it.inputs.iter().any(|input| Some(&input.call) == question.call.as_ref());
            let path = work.drafts.files.iter().find(is_its).map(|it| &it.subject.path);
            work.part_in(&mut receipt, path).questions.push(question);
        }
        receipt.write(&mut work.files);
        work.save("Questions for you.")?;
        best = work.judge().await?;
    }
    for comparison in work.drafts.files.iter().filter(|_| best.assessment.verdict != Verdict::Failing) {
        let holds =
            |detail| Evidence { kind: EvidenceKind::Agreement, status: EvidenceStatus::Holds, detail };
        best.assessment.evidence.extend(comparison.agreement().map(holds));
        work.skipped.extend(comparison.gaps());
    }
    Ok(best)
}
