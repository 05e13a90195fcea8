//! The Tester of an existing project, which adds to its tests where they are, and follows the change in them.

use itertools::Itertools as _;
use serde_json::{Value, json};
use tenon_core::changes::differences;
use tenon_core::language::{Outcome, TestStatus};
use tenon_core::prompt::Excerpt;
use tenon_core::verdict::{Proof, Requirement, check_tests};

use super::conversation::send_back;
use super::documents;
use super::editing::{self, Goal};
use super::test_file::test_names;
use super::workspace::Workspace;
use crate::models::Role;
use crate::{File, Files, ProjectPath, Result};

pub(super) const SHOWS_NO_FAULT: &str =
    "The new tests pass on the code as it is, so they do not show the fault. Write one that fails now.";

/// What the Tester has to deliver.
pub(super) struct Wanted {
    /// Each must have a test.
    requirements: Vec<Requirement>,
    /// Where tests go that come with no path.
    pub place: Option<ProjectPath>,
    before: Files,
}

impl Wanted {
    /// What reading shows to be wrong with the tests so far. Faults that they had already are not the Tester's.
    pub fn fault(&self, work: &Workspace) -> Option<String> {
        let errors = |files: &Files, requirements: &[Requirement]| {
            let changed =
                differences(&self.before, &work.files).filter(|(path, ..)| work.may_hold_tests(path));
            let text = |path: &ProjectPath| {
                Some((path.clone(), File::new(files.decoded(path.as_str())?.into_owned())))
            };
            let tests = changed.filter_map(|(path, ..)| text(path)).collect();
            // Tests of a large project may reach the code through anything, so the verdict alone says whether they do.
            check_tests(&tests, &Files::new(), requirements).into_iter().filter(|it| it.is_error())
        };
        let known = errors(&self.before, &[]).map(|finding| finding.message).collect_vec();
        let mut found =
            errors(&work.files, &self.requirements).filter(|it| !known.contains(&it.message)).peekable();
        let has_tests = !work.tests_changed_since(Some(&self.before)).is_empty();
        match has_tests {
            true => found.peek().is_some().then(|| found.join("\n")),
            false => {
                self.requirements.first().map(|it| format!("No test has {} in its name. Add one.", it.id))
            }
        }
    }
}

/// Has the Tester write tests of `requirements`, and change the test files that the plan names.
/// `values` and `extra` are for its prompt.
pub(super) async fn write(
    work: &mut Workspace<'_>,
    mut requirements: Vec<Requirement>,
    mut values: Value,
    extra: Vec<Excerpt>,
) -> Result<()> {
    requirements.retain(|requirement| requirement.proof != Proof::Manual);
    let plan = work.analysis.clone();
    let (own, others): (Vec<_>, Vec<_>) = plan.files.iter().partition(|file| work.is_testers(&file.path));
    let own = own.into_iter().filter(|file| !work.written.contains(&file.path)).collect_vec();
    let is_more = values["more"] == true;
    if requirements.is_empty() && own.is_empty() && !is_more {
        return Ok(());
    }
    let subject = requirements
        .first()
        .and_then(|it| plan.file_for(&it.id))
        .or(others.first().copied().filter(|_| is_more));
    let unmade = own
        .iter()
        .map(|file| &file.path)
        .find(|path| !work.files.contains_key(*path) && work.may_hold_tests(path));
    let place = unmade.cloned().or(subject.map(|file| work.place_for_tests(&work.files, &file.path)));

    let mut conversation = work.conversation(Role::Tester, "change_tester", editing::TRIES).await?;
    let question = requirements.iter().map(|it| &it.text).chain([&work.request.prompt]).join(" ");
    let mut shown = extra;
    shown.extend(own.iter().filter_map(|file| work.excerpt(&file.path, &question)));
    for file in others.iter().filter(|file| work.is_source(&file.path)).take(12) {
        shown.extend(work.interfaces_of_change(file));
    }
    shown.extend(
        subject
            .and_then(|file| work.test_to_follow(&file.path, &question))
            .filter(|it| shown.iter().all(|own| own.title != it.title)),
    );
    shown.extend(documents::excerpts(work.request, &question, conversation.profile.explores));
    shown.extend(work.request.work.is_explored(&conversation.profile).then(|| work.map()));
    let is_wanted = |id: &String| requirements.iter().any(|it| it.id == *id);
    let examples =
        plan.examples.iter().filter(|it| is_wanted(&it.requirement)).take(super::tester::MAX_EXAMPLES);
    values["test_names"] = test_names(&requirements, |id| Some(work.parts.pack_of(&plan.file_for(id)?.path)));
    let is_fix = requirements.iter().any(|it| it.is_fix) && !is_more;
    conversation.brief.add(values, Vec::new());
    let values = json!({
        "requirements": requirements,
        "examples": examples.collect_vec(),
        "path": place,
        "own": own,
        "others": others,
        "is_fix": is_fix,
        "stored_data": plan.stored_data.as_ref().filter(|_| !is_more),
        "loses_ids": work.request.work.baseline().is_some(),
        "superseded": work.superseded().collect_vec(),
    });
    conversation.brief.add(values, shown);

    let wanted = Wanted { requirements, place, before: work.files.clone() };
    editing::edit(work, &mut conversation, Goal::Tests(&wanted)).await?;
    if is_fix && conversation.tries > 1 && !shows_fault(work, &wanted.requirements).await? {
        work.journal.note(SHOWS_NO_FAULT);
        send_back(work.journal, &mut conversation, SHOWS_NO_FAULT)?;
        editing::edit(work, &mut conversation, Goal::Tests(&wanted)).await?;
    }
    Ok(())
}

/// Whether a test of a fix fails before it is made. So it is taken to, where nothing can be run.
pub(super) async fn shows_fault(work: &Workspace<'_>, requirements: &[Requirement]) -> Result<bool> {
    let Some(report) = work.runner.test(&work.files).await? else { return Ok(true) };
    let is_own = |case| requirements.iter().any(|it| it.is_fix && it.has_case(case));
    Ok(report.status != TestStatus::Finished || report.with(Outcome::Failed).any(is_own))
}
