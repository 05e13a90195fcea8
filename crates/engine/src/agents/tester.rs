//! The Tester: writes tests from the plan before there is code to pass them, and locks them.

use itertools::Itertools as _;
use serde_json::json;
use tenon_core::analysis::{ChangeKind, PlannedFile, altered_tables};
use tenon_core::examples::{Example, ExampleStatus};
use tenon_core::syntax;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{EvidenceKind, EvidenceStatus, Requirement, RequirementStatus, Survivor};

use super::test_file::TestFile;
use super::workspace::{Workspace, describe};
use super::{Work, excerpts, locks, test_changes};
use crate::events::Stage;
use crate::models::Role;
use crate::{Assessment, Files, ProjectPath, Result};

/// Files whose tests one run strengthens at most.
const MAX_STRENGTHENED: usize = 4;
/// The Tester is asked for tests of this many examples for a file. The verdict runs them all.
pub(super) const MAX_EXAMPLES: usize = 12;

pub(super) async fn write_and_lock(work: &mut Workspace<'_>) -> Result<()> {
    work.journal.stage(Stage::WriteTests, None);
    let mut requirements = work.analysis.requirements.clone();
    let Work::Change(existing) = &work.request.work else {
        let mut files = write_files(work).await?;
        try_on_stubs(work, &mut files).await?;
        files.into_iter().flat_map(|tests| tests.dropped).for_each(|text| work.warn(text));
        return locks::lock(work, requirements).await;
    };
    take_examples(work, &existing.files).await?;
    let holds_tests = |(path, _): (&ProjectPath, _)| {
        work.may_hold_tests(path) && !work.test_functions(|it| it == path).is_empty()
    };
    if !existing.files.iter().any(holds_tests) {
        requirements.extend(characterise(work, &existing.files).await?);
    }
    let mut wanted = work.analysis.requirements.clone();
    if !work.explores(Role::Tester).await? {
        let mut files = write_files(work).await?;
        if work.analysis.kind == Some(ChangeKind::Fix) && !test_changes::shows_fault(work, &wanted).await? {
            for tests in &mut files {
                tests.rewrite(work, test_changes::SHOWS_NO_FAULT).await?;
            }
        }
        wanted.clear();
    }
    test_changes::write(work, wanted, json!({}), Vec::new()).await?;
    locks::lock(work, requirements).await
}

/// A new file of tests for each planned file that has requirements.
async fn write_files(work: &mut Workspace<'_>) -> Result<Vec<TestFile>> {
    let mut files = Vec::new();
    for (file, requirements) in work.analysis.clone().test_groups() {
        let is_own = |example: &&Example| requirements.iter().any(|it| it.id == example.requirement);
        let examples = Vec::from_iter(work.analysis.examples.iter().filter(is_own).take(MAX_EXAMPLES));
        let values = json!({ "examples": examples, "stored_data": work.analysis.stored_data });
        let mut tests = TestFile::new(work, file, requirements, values, Vec::new()).await?;
        tests.write(work).await?;
        files.push(tests);
    }
    Ok(files)
}

/// Adds the examples in a change's request. One that only says what a call gives, and is true of the code as it
/// stands, may describe the fault to be mended, so it binds only if the Analyzer listed it.
async fn take_examples(work: &mut Workspace<'_>, before: &Files) -> Result<()> {
    if work.request.plan.is_some() {
        return Ok(());
    }
    let stated = work.analysis.stated_examples(work.request.texts(), before);
    let (demands, others): (Vec<_>, Vec<_>) = stated.into_iter().partition(|stated| stated.is_demand);
    let others = Vec::from_iter(others.into_iter().map(|stated| stated.example));
    let results = if others.is_empty() {
        None
    } else {
        work.runner.examples(work.parts.main(), before, &others).await?
    };
    let results = others.into_iter().zip(results.into_iter().flatten());
    let new =
        results.filter(|(_, result)| result.status != ExampleStatus::Passed).map(|(example, _)| example);
    work.analysis.add_examples(new.chain(demands.into_iter().map(|stated| stated.example)));
    Ok(())
}

/// Tests must load, and must fail while every function is a stub.
async fn try_on_stubs(work: &mut Workspace<'_>, files: &mut [TestFile]) -> Result<()> {
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        for part in work.parts.iter() {
            let Some(report) = work.runner.test_part(part, &work.files).await? else { continue };
            for tests in files.iter_mut().filter(|tests| part.own(&tests.path).is_some()) {
                if let Some(problem) = tests.problem_on_stubs(&report) {
                    is_changed |= tests.rewrite(work, &problem).await?;
                }
            }
        }
    }
    Ok(())
}

/// Code without tests first gets tests of what it does now.
async fn characterise(work: &mut Workspace<'_>, before: &Files) -> Result<Vec<Requirement>> {
    let mut added: Vec<Requirement> = Vec::new();
    let last = last_requirement(work)?;
    for file in work.analysis.files.clone() {
        let path = file.path.clone();
        let Some(text) = before.decoded(path.as_str()).filter(|_| work.is_source(&path)) else { continue };
        let requirement = Requirement {
            id: format!("R{}", last + added.len() + 1),
            text: format!("What {path} did before still holds, except where the request changes it."),
            ..Requirement::default()
        };
        let code = vec![excerpts::file(&path, &text, &work.request.prompt)];
        let (current, values) =
            (PlannedFile { interface: String::new(), ..file }, json!({ "characterise": true }));
        let mut tests = TestFile::new(work, &current, vec![requirement.clone()], values, code).await?;
        tests.write(work).await?;
        let passes = loop {
            let Some(written) = work.files.get(&tests.path) else { break false };
            let mut trial = before.clone();
            trial.insert(tests.path.clone(), written.clone());
            let part = work.part_of(&path);
            let Some(report) = work.runner.test_part(part, &trial).await?.filter(|it| !it.passed()) else {
                break true;
            };
            let failed = describe(&report.tests).join("\n");
            let shown = if failed.is_empty() { head_and_tail(&report.output, 2000) } else { failed };
            let problem = format!("These tests must pass on the code as it is now, but:\n{shown}");
            if !tests.rewrite(work, &problem).await? {
                break false;
            }
        };
        if passes {
            let own = work.analysis.files.iter_mut().filter(|it| it.path == path);
            own.for_each(|file| file.requirements.push(requirement.id.clone()));
            added.push(requirement);
        } else {
            work.files.remove(&tests.path);
            work.warn(format!(
                "No tests of what {path} did before could be written, so nothing shows that it still does it."
            ));
        }
    }
    Ok(added)
}

fn last_requirement(work: &Workspace) -> Result<usize> {
    let receipt = work.receipt()?;
    Ok(Requirement::last_number(work.analysis.requirements.iter().chain(receipt.requirements())))
}

/// Asks for a test of earlier data, if the Writer altered a table and the plan said nothing of that.
pub(super) async fn test_old_data(work: &mut Workspace<'_>) -> Result<()> {
    let Work::Change(existing) = &work.request.work else { return Ok(()) };
    let tables = altered_tables(&existing.files, &work.files);
    if tables.is_empty() || work.analysis.stored_data.is_some() {
        return Ok(());
    }
    work.journal.stage(Stage::WriteTests, None);
    work.analysis.stored_data =
        Some(format!("a database that was made by {}", tables.iter().map(|(_, sql)| sql).join("; ")));
    let id = format!("R{}", last_requirement(work)? + 1);
    let requirement =
        Requirement { id: id.clone(), ..work.analysis.old_data_requirement().unwrap_or_default() };
    let holder = tables.into_iter().next().map(|(path, _)| path);
    let mut receipt = work.receipt()?;
    work.part_in(&mut receipt, holder.as_ref()).requirements.push(requirement.clone());
    receipt.write(&mut work.files);
    let planned = work.analysis.files.iter_mut().filter(|file| Some(&file.path) == holder.as_ref());
    planned.for_each(|file| file.requirements.push(id.clone()));
    work.analysis.requirements.push(requirement.clone());
    let (before, diffs) = (work.files.clone(), work.diffs());
    test_changes::write(work, vec![requirement], json!({ "more": true, "old_data": true }), diffs).await?;
    locks::lock_more(work, &before, "A test of data that was saved before the change.").await.map(drop)
}

/// Asks for more tests where the verdict misses evidence. Says whether any were added.
pub(super) async fn strengthen(work: &mut Workspace<'_>, assessment: &Assessment) -> Result<bool> {
    if assessment.tests.is_none() {
        return Ok(false);
    }
    let lacks_mutants = assessment.status(EvidenceKind::Mutants) == Some(EvidenceStatus::Missing);
    let survivors = assessment.mutants.iter().flat_map(|score| &score.survivors).filter(|_| lacks_mutants);
    let untested = assessment.requirements.iter().filter(|it| it.status == RequirementStatus::Untested);
    let is_untested = |requirement: &Requirement| untested.clone().any(|it| it.id == requirement.id);
    let is_unrun = |example: &&Example| {
        assessment.examples.iter().any(|it| it.call == example.call && it.status == ExampleStatus::NotRun)
    };
    let (before, mut wanting) = (work.files.clone(), Vec::new());
    if work.explores(Role::Tester).await? {
        let untested = work.analysis.requirements.iter().filter(|it| is_untested(it)).cloned().collect_vec();
        let (survivors, unrun) =
            (survivors.take(30).collect_vec(), work.analysis.examples.iter().filter(is_unrun).collect_vec());
        let gap = assessment.evidence.iter().find(|it| it.kind == EvidenceKind::Mutants && lacks_mutants);
        let gap = gap.filter(|_| assessment.mutants.is_some()).map(|evidence| &evidence.detail);
        if untested.is_empty() && unrun.is_empty() && gap.is_none() {
            return Ok(false);
        }
        work.journal.stage(Stage::WriteTests, Some(work.round + 1));
        let values = json!({ "more": true, "gap": gap, "survivors": survivors, "unrun": unrun });
        test_changes::write(work, untested, values, work.diffs()).await?;
        return locks::lock_more(
            work,
            &before,
            "More tests, where the first ones left the change unchecked.",
        )
        .await;
    }
    for file in &work.analysis.files {
        let own = survivors.clone().filter(|mutant| mutant.path == file.path.as_str());
        let gaps = own.map(|mutant| behaviour(work, mutant)).dedup().collect_vec();
        let untested = Vec::from_iter(work.analysis.requirements_of(file).into_iter().filter(is_untested));
        let examples =
            work.analysis.examples.iter().filter(|example| file.requirements.contains(&example.requirement));
        let examples = Vec::from_iter(examples.filter(is_unrun).take(MAX_EXAMPLES));
        let need = (untested.len() + examples.len(), gaps.len());
        let values = json!({ "gaps": gaps, "examples": examples, "more": true });
        wanting.extend((need > (0, 0)).then(|| (need, file.clone(), values, untested)));
    }
    wanting.sort_by_key(|(need, ..)| std::cmp::Reverse(*need));

    let mut added = false;
    for (_, file, values, untested) in wanting.into_iter().take(MAX_STRENGTHENED) {
        work.journal.stage(Stage::WriteTests, Some(work.round + 1));
        let own = work.analysis.requirements_of(&file);
        let shown = if own.is_empty() { work.analysis.requirements.clone() } else { own };
        let mut tests = TestFile::new(work, &file, shown, values, Vec::new()).await?;
        (tests.required, tests.conversation.tries) = (untested, 2);
        let before = work.files.clone();
        tests.write(work).await?;
        tests.dropped.into_iter().for_each(|text| work.warn(text));
        let reason = format!("More tests of {}, where the first ones left behaviour unchecked.", file.path);
        added |= locks::lock_more(work, &before, &reason).await?;
    }
    Ok(added)
}

/// A surviving mutant as behaviour: which function, and what kind of mistake. Its code stays unseen.
fn behaviour(work: &Workspace, mutant: &Survivor) -> String {
    let items = syntax::items(&mutant.path, &work.files.decoded(&mutant.path).unwrap_or_default());
    let inside = items.iter().filter(|item| (item.first_line..=item.last_line).contains(&mutant.line));
    let marks = |text: &str, wanted: fn(&char) -> bool| text.chars().filter(wanted).collect::<String>();
    let differs = |wanted: fn(&char) -> bool| marks(&mutant.before, wanted) != marks(&mutant.after, wanted);
    let mistake = if differs(|c| c.is_alphabetic()) {
        "one of its decisions is reversed, one of its steps is skipped, or one of its cases returns another value"
    } else if differs(|c| "<>=!".contains(*c)) {
        "one of its comparisons is wrong, perhaps only at the boundary"
    } else if differs(char::is_ascii_digit) {
        "one of its numbers is slightly off"
    } else {
        "one of its calculations uses the wrong operator"
    };
    let innermost = inside.max_by_key(|item| item.depth);
    format!("{}: {mistake}", innermost.map_or(&mutant.path, |item| &item.name))
}
