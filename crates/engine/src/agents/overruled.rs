//! What follows when an answer or the drafts overrule a test: it may go, and the plan must not go on saying what it said.

use itertools::Itertools as _;
use tenon_core::examples::Example;
use tenon_core::verdict::{Author, Requirement};
use tenon_core::{edits, syntax};

use super::appeal::stated;
use super::locks;
use super::test_lookup::{Located, first_line, lines};
use super::workspace::Workspace;
use crate::Result;

/// The test's file without it. The only test of a class cannot go alone.
pub(super) fn without(work: &Workspace, test: &Located) -> Option<Vec<u8>> {
    let (path, text) = (test.path.as_str(), work.files.decoded(test.path.as_str())?);
    let before = lines(&text, 1, first_line(&test.path, &text, &test.function) - 1);
    let rest = format!("{}\n{}", before.trim_end(), lines(&text, test.function.last_line + 1, u32::MAX));
    syntax::parses(path, &rest).ok().and_then(|()| edits::save(path, work.files.get(path), &rest).ok())
}

/// Removes the test as an amendment, if it can go. `why` completes "Removed NAME, which".
pub(super) fn remove(
    work: &mut Workspace,
    test: &Located,
    by: Author,
    why: &str,
    results: &[Example],
) -> Result<()> {
    let Some(rest) = without(work, test) else { return Ok(()) };
    let reason = work.journal.secrets().redact(&format!("Removed {}, which {why}.", test.function.full_name));
    work.receipt()?.amend(&mut work.files, test.path.clone(), &rest, by, &reason);
    correct_plan(work, test, results)?;
    if by == Author::User {
        drop_requirements(work, test)?;
    }
    work.record(if by == Author::User { "user" } else { "judge" }, &reason);
    work.save(&reason)
}

/// Brings the requirements and assumptions of the test that `was` into line with `results`.
pub(super) fn correct_plan(work: &mut Workspace, was: &Located, results: &[Example]) -> Result<()> {
    let (mut receipt, now) = (work.receipt()?, work.test_functions(|_| true));
    let changed = results.iter().filter(|result| !result.is_asserted_in(&was.source)).cloned().collect_vec();
    work.analysis.drop_errors(&was.source, &now.iter().map(|test| &test.source).join("\n"));
    let promised = receipt.parts.iter_mut().flat_map(|part| &mut part.requirements);
    for requirement in promised.chain(&mut work.analysis.requirements) {
        if requirement.has_test(&was.path, &was.function) && !changed.is_empty() {
            requirement.text += &format!(" Corrected: {}.", stated(&changed));
        }
    }
    locks::list_assumptions(work, &mut receipt)?;
    receipt.write(&mut work.files);
    Ok(())
}

/// A requirement that had no test but `removed` is what the user has overruled.
fn drop_requirements(work: &mut Workspace, removed: &Located) -> Result<()> {
    let (mut receipt, left) = (work.receipt()?, work.test_functions(|_| true));
    let has = |requirement: &Requirement, test: &Located| requirement.has_test(&test.path, &test.function);
    let stands = |it: &Requirement| !has(it, removed) || left.iter().any(|test| has(it, test));
    // A project with no requirement could never be verified again.
    if receipt.requirements().any(stands) {
        receipt.parts.iter_mut().for_each(|part| part.requirements.retain(stands));
        work.analysis.requirements.retain(stands);
        receipt.write(&mut work.files);
    }
    Ok(())
}
