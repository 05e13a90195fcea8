//! The Tester: writes tests from the plan, never from the code, and locks them.

use serde_json::json;
use tenon_core::analysis::{Example, PlannedFile};
use tenon_core::language::Outcome;
use tenon_core::paths::PathClass;
use tenon_core::syntax;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{
    Author, EvidenceKind, EvidenceStatus, Proof, Requirement, RequirementStatus, Survivor,
};

use super::memory;
use super::suite::Suite;
use super::workspace::{Workspace, describe};
use crate::runs::Stage;
use crate::{Assessment, Result};

/// Files whose tests one run strengthens at most.
const MOST_STRENGTHENED: usize = 4;

pub(super) async fn write_and_lock(work: &mut Workspace<'_>) -> Result<()> {
    work.run.stage(Stage::WriteTests, None);
    let mut requirements = work.analysis.requirements.clone();
    requirements.extend(characterise(work).await?);

    let mut suites = Vec::new();
    for (file, requirements) in work.analysis.clone().test_groups() {
        let own =
            |example: &&Example| requirements.iter().any(|requirement| requirement.id == example.requirement);
        let examples: Vec<Example> = work.analysis.examples.iter().filter(own).cloned().collect();
        let mut suite = Suite::new(work, file, &requirements, json!({ "examples": examples }), Vec::new());
        suite.examples = examples;
        suite.write(work).await?;
        suites.push(suite);
    }
    // In a refinement the new interfaces do not exist yet, so the verdict alone tries the tests on stubs.
    if work.base.is_none() {
        try_on_stubs(work, &mut suites).await?;
    }
    suites.iter().for_each(|suite| suite.tell(work));

    let mut receipt = work.receipt()?;
    let part = &mut receipt.parts[0];
    part.requirements.retain(|earlier| !work.analysis.superseded.contains(&earlier.id));
    part.requirements.extend(work.run.secrets().redact_data(&requirements)?);
    let binding = work.files.keys().filter(|path| {
        matches!(work.pack.class(*path), PathClass::Test | PathClass::Fixture | PathClass::Settings)
    });
    receipt.lock(&work.files, binding.cloned());
    receipt.write(&mut work.files);
    work.run.keep(&work.files, "The tests are locked.")
}

/// Tests must load, and must fail while every function is a stub.
async fn try_on_stubs(work: &mut Workspace<'_>, suites: &mut [Suite]) -> Result<()> {
    while let Some(report) = work.test(&work.files).await? {
        let mut rewritten = false;
        for suite in suites.iter_mut().filter(|suite| suite.tries > 0) {
            if let Some(fault) = suite.fault_on_stubs(&report) {
                suite.refuse(work, &fault)?;
                suite.write(work).await?;
                rewritten = true;
            }
        }
        if !rewritten {
            break;
        }
    }
    Ok(())
}

/// Code without tests first gets tests of what it does now. This is the one time that the Tester reads code.
async fn characterise(work: &mut Workspace<'_>) -> Result<Vec<Requirement>> {
    let Some(base) = work.base.as_ref().filter(|_| work.test_functions().is_empty()) else {
        return Ok(Vec::new());
    };
    let before = base.files.clone();
    let mut added: Vec<Requirement> = Vec::new();
    let last = work
        .analysis
        .requirements
        .iter()
        .filter_map(|r| r.id.strip_prefix('R')?.parse::<usize>().ok())
        .max()
        .unwrap_or(0);
    for file in &work.analysis.files.clone() {
        let Some(text) =
            before.decoded(file.path.as_str()).filter(|_| work.pack.class(&file.path) == PathClass::Source)
        else {
            continue;
        };
        let requirement = Requirement {
            id: format!("R{}", last + added.len() + 1),
            text: format!("What {} did before still holds, except where the request changes it.", file.path),
            proof: Proof::Test,
            steps: None,
            tests: Vec::new(),
        };
        let code = vec![memory::file(&file.path, &text, &work.run.job.request.prompt)];
        let current = PlannedFile { interface: String::new(), ..file.clone() };
        let mut suite = Suite::new(
            work,
            &current,
            std::slice::from_ref(&requirement),
            json!({ "characterise": true }),
            code,
        );
        let holds = loop {
            suite.write(work).await?;
            let Some(tests) = work.files.get(&suite.path) else { break false };
            let mut trial = before.clone();
            trial.insert(suite.path.clone(), tests.clone());
            let Some(report) = work.test(&trial).await?.filter(|report| !report.passed()) else { break true };
            if suite.tries == 0 {
                break false;
            }
            let failed: Vec<String> = report
                .tests
                .iter()
                .filter(|test| test.outcome == Outcome::Failed)
                .take(4)
                .map(describe)
                .collect();
            let shown =
                if failed.is_empty() { head_and_tail(&report.output, 2000) } else { failed.join("\n") };
            suite.refuse(work, &format!("These tests must pass on the code as it is now, but:\n{shown}"))?;
        };
        if holds {
            added.push(requirement);
        } else {
            work.files.remove(&suite.path);
            work.suggestions.push(format!(
                "No tests of what {} did before could be written, so nothing shows that it still does it.",
                file.path
            ));
        }
    }
    Ok(added)
}

/// Asks for more tests where the verdict found the present ones wanting. Says whether any were added.
pub(super) async fn strengthen(work: &mut Workspace<'_>, assessment: &Assessment) -> Result<bool> {
    let is_missing = |kind| assessment.status(kind) == Some(EvidenceStatus::Missing);
    let survivors = assessment
        .mutants
        .iter()
        .flat_map(|score| &score.survivors)
        .filter(|_| is_missing(EvidenceKind::Mutants));
    let untested = |id: &String| {
        work.can_run
            && assessment.tests.is_some()
            && assessment.requirements.iter().any(|r| r.id == *id && r.status == RequirementStatus::Untested)
    };
    let mut wanting = Vec::new();
    for file in &work.analysis.files {
        let mut gaps: Vec<String> = survivors
            .clone()
            .filter(|mutant| mutant.path == file.path.as_str())
            .map(|mutant| behaviour(work, mutant))
            .collect();
        gaps.dedup();
        let lacking: Vec<Requirement> =
            work.analysis.requirements_of(file).into_iter().filter(|r| untested(&r.id)).collect();
        if !gaps.is_empty() || !lacking.is_empty() {
            wanting.push((file.clone(), gaps, lacking));
        }
    }
    wanting.sort_by_key(|(_, gaps, lacking)| std::cmp::Reverse((lacking.len(), gaps.len())));

    let mut added = false;
    for (file, gaps, lacking) in wanting.into_iter().take(MOST_STRENGTHENED) {
        work.run.stage(Stage::WriteTests, Some(work.round + 1));
        let mut shown = work.analysis.requirements_of(&file);
        if shown.is_empty() {
            shown = work.analysis.requirements.clone();
        }
        let mut suite = Suite::new(work, &file, &shown, json!({ "gaps": gaps, "more": true }), Vec::new());
        (suite.requirements, suite.tries) = (lacking, 2);
        suite.write(work).await?;
        if let Some(tests) = work.files.remove(&suite.path) {
            suite.tell(work);
            let reason =
                format!("More tests of {}, where the first ones left behaviour unchecked.", file.path);
            work.receipt()?.amend(&mut work.files, suite.path, &tests.bytes, Author::Tester, &reason);
            work.record("tester", &reason);
            work.run.keep(&work.files, &reason)?;
            added = true;
        }
    }
    Ok(added)
}

/// A surviving mutant as behaviour: which function, and what kind of slip. Its code stays unseen.
fn behaviour(work: &Workspace, mutant: &Survivor) -> String {
    let items = syntax::items(&mutant.path, &work.files.decoded(&mutant.path).unwrap_or_default());
    let inside = items
        .iter()
        .filter(|item| (item.first_line..=item.last_line).contains(&mutant.line))
        .max_by_key(|item| item.depth);
    let marks = |text: &str, wanted: fn(&char) -> bool| text.chars().filter(wanted).collect::<String>();
    let differs = |wanted: fn(&char) -> bool| marks(&mutant.before, wanted) != marks(&mutant.after, wanted);
    let slip = if differs(|c| c.is_alphabetic()) {
        "one of its decisions is reversed, or one of its cases returns another value"
    } else if differs(|c| "<>=!".contains(*c)) {
        "one of its comparisons is wrong, perhaps only at the boundary"
    } else if differs(char::is_ascii_digit) {
        "one of its numbers is slightly off"
    } else {
        "one of its calculations uses the wrong operator"
    };
    format!("{}: {slip}", inside.map_or(mutant.path.as_str(), |item| &item.name))
}
