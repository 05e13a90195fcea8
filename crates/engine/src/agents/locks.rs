//! Keeps the receipt up with a run: what the plan promises, which tests are locked, and who changed one.

use itertools::Itertools as _;
use tenon_core::analysis::Demand;
use tenon_core::changes::differences;
use tenon_core::examples::{Example, squashed};
use tenon_core::language;
use tenon_core::paths::PathClass;
use tenon_core::verdict::{
    Author, Part, Receipt, Requirement, Smoke, altered_tests, listed, requirements_of, without_ids,
};
use tenon_core::{edits, sha256};

use super::workspace::Workspace;
use super::{Work, style};
use crate::{Files, ProjectPath, Result};

impl Workspace<'_> {
    /// The project's receipt, with every part that the plan or the run has touched.
    pub fn receipt(&self) -> Result<Receipt> {
        let mut receipt = Receipt::read(&self.files)?.unwrap_or_else(|| Receipt::new(Vec::new()));
        let touched = self.analysis.files.iter().map(|file| &file.path).chain(&self.written);
        let mut parts = touched.filter_map(|path| self.parts.of(path)).collect_vec();
        if self.parts.is_single()
            || parts.is_empty() && receipt.parts.is_empty()
            || !self.analysis.libraries.is_empty()
        {
            parts.extend(self.parts.iter());
        }
        for language::Part { folder, pack } in parts {
            if receipt.parts.iter().all(|known| known.folder != *folder) {
                let smoke = match pack.manifest().layout.page.clone() {
                    _ if *folder == self.parts.main().folder => self.analysis.smoke.clone(),
                    Some(path) => Smoke::Server { args: Vec::new(), path },
                    None => Smoke::Library,
                };
                receipt.parts.push(Part {
                    folder: folder.clone(),
                    language: pack.id.clone(),
                    smoke,
                    ..Part::default()
                });
            }
        }
        receipt.parts.sort_by_key(|part| part.folder != self.parts.main().folder);
        Ok(receipt)
    }

    /// The receipt's record of the part that holds `path`, or else of the main one.
    pub fn part_in<'r>(&self, receipt: &'r mut Receipt, path: Option<&ProjectPath>) -> &'r mut Part {
        let folder = path.and_then(|path| self.parts.of(path)).map(|part| &part.folder);
        let index = receipt.parts.iter().position(|part| Some(&part.folder) == folder);
        &mut receipt.parts[index.unwrap_or(0)]
    }
}

/// Puts the plan's promises into the receipt, and locks the tests and their settings.
pub(super) async fn lock(work: &mut Workspace<'_>, requirements: Vec<Requirement>) -> Result<()> {
    let mut receipt = work.receipt()?;
    if let Work::Change(existing) = &work.request.work {
        carry_over(&mut receipt, &existing.files, existing.baseline.as_ref().map(|(_, files)| files));
        receipt.lock(&existing.files, lockable(work, &existing.files));
    }
    let abandoned = receipt.drop_abandoned(&work.files);
    abandoned
        .iter()
        .for_each(|it| work.journal.note(format!("The tests of {} are gone, and it goes with them.", it.id)));
    let overruled = promise(work, &mut receipt, requirements)?;
    list_assumptions(work, &mut receipt)?;
    if let Work::Change(existing) = &work.request.work {
        take_tests(work, &mut receipt, &existing.files, None).await?;
    } else {
        style::format(work).await?;
    }
    receipt.lock(&work.files, lockable(work, &work.files));
    receipt.write(&mut work.files);
    for Example { requirement, call, result } in overruled {
        work.warn(format!(
            "The request overrules {requirement}, so your example {call} gives {result} is no longer run."
        ));
    }
    work.save("The tests are locked.")
}

/// Locks the tests that were added since `before`, as amendments. Says whether there were any.
pub(super) async fn lock_more(work: &mut Workspace<'_>, before: &Files, reason: &str) -> Result<bool> {
    if work.files == *before {
        return Ok(false);
    }
    let mut receipt = work.receipt()?;
    list_assumptions(work, &mut receipt)?;
    take_tests(work, &mut receipt, before, Some(reason)).await?;
    receipt.lock(&work.files, []);
    receipt.write(&mut work.files);
    work.record("tester", reason);
    work.save(reason).map(|()| true)
}

/// Lists the plan's assumptions in the receipt. An error that a new test demands, and that the request never gave, is one.
pub(super) fn list_assumptions(work: &mut Workspace, receipt: &mut Receipt) -> Result<()> {
    let request = work.request_so_far();
    for test in work.test_functions(|_| work.request.work.is_first()) {
        let name = &test.function.full_name;
        let assumed = match work.analysis.demand(&request, &test.source, &requirements_of(name)) {
            Demand::Given => continue,
            Demand::Planned(sentence) => sentence.to_owned(),
            Demand::Invented => format!("The error that {name} expects."),
        };
        if !work.analysis.assumptions.contains(&assumed) {
            work.analysis.assumptions.push(assumed);
        }
    }
    let all =
        earlier_assumptions(work).into_iter().chain(work.analysis.assumptions.clone()).unique().collect_vec();
    receipt.parts.iter_mut().for_each(|part| part.assumptions.clear());
    receipt.parts[0].assumptions = work.journal.secrets().redact_data(&all)?;
    Ok(())
}

/// Those of earlier requests, which hold until one overrules a requirement.
fn earlier_assumptions(work: &Workspace) -> Vec<String> {
    let (existing, own) = match &work.request.work {
        Work::Change(existing) if work.analysis.superseded.is_empty() => (existing, None),
        Work::Repair(existing) if !work.request.work.is_first() => (existing, existing.plan()),
        _ => return Vec::new(),
    };
    let listed =
        existing.receipt.iter().flat_map(|receipt| &receipt.parts).flat_map(|part| &part.assumptions);
    listed.filter(|it| own.iter().all(|plan| !plan.assumptions.contains(it))).cloned().collect()
}

/// Records what the Writer or the Debugger did since `before` to a setting that the plan names, or to an inline test.
pub(super) fn follow_code(work: &mut Workspace, before: &Files) -> Result<()> {
    let Some(mut receipt) = Receipt::read(&work.files)?.map(|_| work.receipt()).transpose()? else {
        return Ok(());
    };
    for (path, ..) in differences(before, &work.files) {
        let is_checked = work.request.work.baseline().is_some() && !altered(work, before, path).is_empty();
        if receipt.is_locked(path.as_str()) || is_checked {
            receipt.record(&work.files, path.clone(), Author::Writer, &reason_for(work, before, path));
        }
    }
    receipt.write(&mut work.files);
    work.save("The receipt follows the change.")
}

fn lockable(work: &Workspace, files: &Files) -> Vec<ProjectPath> {
    let is_locked = |class: PathClass| class.is_test_side() || class == PathClass::Settings;
    files.keys().filter(|path| is_locked(work.parts.class(path))).cloned().collect()
}

/// Makes an earlier run's receipt true of the files that this one starts from.
fn carry_over(receipt: &mut Receipt, start: &Files, baseline: Option<&Files>) {
    if baseline.is_none_or(|baseline| baseline == start) {
        let requirements = receipt.parts.iter_mut().flat_map(|part| &mut part.requirements);
        requirements.for_each(|requirement| requirement.is_fix = false);
    }
    if baseline == Some(start) {
        (receipt.locked, receipt.amendments) = Default::default();
    }
    for path in receipt.broken_locks(start).into_iter().filter_map(|it| ProjectPath::new(it.path?).ok()) {
        receipt.record(start, path, Author::User, "Changed between two runs.");
    }
}

/// Gives back the user's examples that the plan overrules.
fn promise(work: &Workspace, receipt: &mut Receipt, requirements: Vec<Requirement>) -> Result<Vec<Example>> {
    let (plan, mut overruled) = (&work.analysis, Vec::new());
    let is_restated = |call: &str| plan.examples.iter().any(|new| squashed(&new.call) == squashed(call));
    for part in &mut receipt.parts {
        part.requirements.retain(|earlier| !plan.superseded.contains(&earlier.id));
        part.examples.retain(|earlier| !is_restated(&earlier.call));
        overruled.extend(part.examples.extract_if(.., |it| plan.superseded.contains(&it.requirement)));
        part.findings.retain(|finding| !finding.call.as_deref().is_some_and(is_restated));
    }
    let file = |id: &str| plan.file_for(id).map(|file| &file.path);
    let start = work.request.work.existing().map(|existing| &existing.files);
    let tests = work.tests_changed_since(start);
    for requirement in work.journal.secrets().redact_data(&requirements)? {
        // A part's verdict sees only its own tests.
        let tested = tests.iter().find(|test| requirement.has_test(&test.path, &test.function));
        let path = tested.map(|test| &test.path).or(file(&requirement.id));
        work.part_in(receipt, path).requirements.push(requirement);
    }
    for example in &plan.examples {
        work.part_in(receipt, file(&example.requirement)).examples.push(example.clone());
    }
    receipt.parts[0].unread.extend_from_slice(&plan.unread);
    Ok(overruled)
}

/// Takes in what the Tester did since `before`. With a `reason`, each file is an amendment.
async fn take_tests(
    work: &mut Workspace<'_>,
    receipt: &mut Receipt,
    before: &Files,
    reason: Option<&str>,
) -> Result<()> {
    let has_baseline = work.request.work.baseline().is_some();
    let is_testers = |path: &&ProjectPath| work.is_testers(path) || work.may_hold_tests(path);
    let paths =
        differences(before, &work.files).map(|(path, ..)| path).filter(is_testers).cloned().collect_vec();
    paths.iter().filter(|_| has_baseline).for_each(|path| drop_ids(work, receipt, before, path));
    style::format(work).await?;
    for path in paths {
        let is_altered = !altered(work, before, &path).is_empty();
        match (work.files.get(&path), reason) {
            _ if work.is_source(&path) && !(is_altered && has_baseline) => {}
            (_, Some(reason)) if !is_altered => receipt.record(&work.files, path, Author::Tester, reason),
            // Against a baseline, the verdict runs the earlier tests as they were, so an addition can hide nothing.
            (Some(file), _) if !is_altered && (has_baseline || !before.contains_key(&path)) => {
                receipt.locked.insert(path, sha256(&file.bytes));
            }
            _ => receipt.record(&work.files, path.clone(), Author::Tester, &reason_for(work, before, &path)),
        }
    }
    Ok(())
}

fn drop_ids(work: &mut Workspace, receipt: &mut Receipt, before: &Files, path: &ProjectPath) {
    let Some(text) = work.files.decoded(path.as_str()) else { return };
    let mut requirements = receipt.requirements().cloned().collect_vec();
    let plain =
        without_ids(path, &before.decoded(path.as_str()).unwrap_or_default(), &text, &mut requirements);
    if let Ok(bytes) = edits::save(path.as_str(), work.files.get(path), &plain) {
        work.files.write(path.clone(), bytes);
        let places = receipt.parts.iter_mut().flat_map(|part| &mut part.requirements);
        places.zip(requirements).for_each(|(place, listed)| *place = listed);
    }
}

/// The names of the file's tests that are no longer as they were `before`.
fn altered(work: &Workspace, before: &Files, path: &ProjectPath) -> Vec<String> {
    let [old, new] = [before, &work.files].map(|files| files.decoded(path.as_str()).unwrap_or_default());
    altered_tests(path, &old, &new).into_iter().map(|test| test.name).collect()
}

fn reason_for(work: &Workspace, before: &Files, path: &ProjectPath) -> String {
    let what = match (&altered(work, before, path)[..], work.files.contains_key(path)) {
        (_, false) => "Removed or moved.".into(),
        ([], _) => "No earlier test was altered.".into(),
        (names, _) => format!("Altered {}.", listed(names)),
    };
    let why = work.analysis.file(path.as_str()).map_or(&work.analysis.objective, |file| &file.purpose);
    work.journal.secrets().redact(format!("{why} {what}").trim())
}
