//! The Writer: implements the plan, file by file or, for a capable model in an existing project, as a whole.

use serde_json::{Value, json};
use tenon_core::analysis::PlannedFile;
use tenon_core::prompt::Excerpt;

use super::editing::Goal;
use super::test_lookup::Located;
use super::workspace::{Failure, Workspace};
use super::{documents, editing, excerpts, report};
use crate::events::Stage;
use crate::models::Role;
use crate::{ProjectPath, Result};

pub(super) async fn write_all(work: &mut Workspace<'_>) -> Result<()> {
    work.journal.stage(Stage::WriteCode, None);
    let before = work.files.clone();
    let mut files = work.analysis.files.clone();
    files.retain(|file| !work.is_testers(&file.path));
    if work.explores(Role::Writer).await? {
        if files.iter().any(|file| !work.written.contains(&file.path)) {
            change(work, &files).await?;
        }
    } else {
        for (index, file) in files.iter().enumerate() {
            if !work.written.contains(&file.path) {
                write(work, file, &files[index + 1..], None).await?;
            }
        }
    }
    work.settle(&before).await
}

/// Makes a whole change in one conversation.
async fn change(work: &mut Workspace<'_>, files: &[PlannedFile]) -> Result<()> {
    let mut conversation = work.conversation(Role::Writer, "change_writer", editing::TRIES).await?;
    let plan = &work.analysis;
    let question =
        |file: &PlannedFile| format!("{} {} {}", file.purpose, file.interface, work.request.prompt);
    let mut shown = Vec::from_iter(files.iter().filter_map(|file| work.excerpt(&file.path, &question(file))));
    let tests = work.tests_of(&Vec::from_iter(plan.requirements.iter().map(|it| it.id.clone())))?;
    let at = shown.len().min(1);
    shown.splice(at..at, [sources("The new tests (locked)", &tests)]);
    shown.extend(documents::excerpts(work.request, &work.request.prompt, true));
    shown.push(work.map());
    let described = |file: &PlannedFile| json!({ "path": file.path, "purpose": file.purpose, "interface": file.outline() });
    let values = json!({
        "files": Vec::from_iter(files.iter().map(described)),
        "tests": Vec::from_iter(work.written.iter().filter(|path| work.is_testers(path))),
        "requirements": plan.requirements,
        "steps": plan.steps,
    });
    conversation.brief.add(values, shown);
    editing::edit(work, &mut conversation, Goal::Plan).await.map(drop)
}

fn sources(title: &str, tests: &[Located]) -> Excerpt {
    let sources = |count| tests.iter().take(count).map(|test| test.source.as_str()).collect();
    Excerpt::new(title, [sources(tests.len()), sources(4)])
}

/// Writes the files concerned again, without sight of the attempt that failed. Says whether there were any.
pub(super) async fn start_over(work: &mut Workspace<'_>, failure: &Failure) -> Result<bool> {
    let (suspects, before) = (work.suspects(failure), work.files.clone());
    let is_rewritten = |path: &ProjectPath| {
        // Going back to the original would also take away the inline tests that were locked since.
        let has_own_tests =
            work.request.work.existing().is_some() && !work.test_functions(|it| it == path).is_empty();
        suspects.contains(path) && work.files.contains_key(path) && !work.is_testers(path) && !has_own_tests
    };
    let files = work.analysis.files.iter().filter(|file| is_rewritten(&file.path));
    let files = Vec::from_iter(files.take(3).cloned());
    for file in &files {
        let text = format!("Repairs have stalled, so {} gets a fresh attempt.", file.path);
        work.journal.note(&text);
        work.record("writer", &text);
        let original = work.request.work.original().and_then(|files| files.get(&file.path));
        work.files
            .write(file.path.clone(), original.map_or_else(|| file.stub().into(), |it| it.bytes.clone()));
        work.written.remove(&file.path);
        write(work, file, &[], Some(&failure.text)).await?;
    }
    work.settle(&before).await?;
    Ok(!files.is_empty())
}

/// As many of the `later` files as the model's profile allows are offered in the same task.
async fn write(
    work: &mut Workspace<'_>,
    file: &PlannedFile,
    later: &[PlannedFile],
    earlier_failure: Option<&str>,
) -> Result<()> {
    let mut conversation = work.conversation(Role::Writer, "writer", editing::TRIES).await?;
    let later = later.iter().filter(|file| !work.written.contains(&file.path));
    let later = Vec::from_iter(later.take(conversation.profile.files_per_task - 1));
    let explores = conversation.profile.explores;
    let (mut values, mut shown) = about(work, file, explores)?;
    let mut more = Vec::new();
    for file in later {
        let (values, excerpts) = about(work, file, explores)?;
        more.push(values);
        let is_new = |new: &Excerpt| shown.iter().all(|known| known != new);
        shown.extend(Vec::from_iter(excerpts.into_iter().filter(is_new)));
    }
    (values["more"], values["earlier_failure"]) = (more.into(), earlier_failure.into());
    conversation.brief.add(values, shown);
    conversation.is_retry = earlier_failure.is_some();
    editing::edit(work, &mut conversation, Goal::File(file)).await.map(drop)
}

/// What the Writer is told and shown for one file.
fn about(work: &Workspace, file: &PlannedFile, explores: bool) -> Result<(Value, Vec<Excerpt>)> {
    let question = format!("{} {} {}", file.purpose, file.interface, work.request.prompt);
    let existing = work.files.decoded(file.path.as_str());
    let existing = existing.filter(|text| work.request.work.existing().is_some() && *text != file.stub());
    let mut shown = Vec::from_iter(existing.as_ref().map(|text| excerpts::file(&file.path, text, &question)));
    let mut interfaces = work.interfaces_for(file);
    let further = interfaces.split_off(file.uses.len().min(interfaces.len()));
    shown.extend(interfaces);
    let tests = work.tests_of(&file.requirements)?;
    shown.push(sources(&format!("The tests of {}", file.path), &tests));
    shown.extend([work.test_helpers(&tests), work.other_requirements(file)]);
    shown.extend(further);
    shown.extend(documents::excerpts(work.request, &question, explores));

    let main = work.parts.main();
    let is_entry =
        main.own(&file.path).is_some_and(|own| own.as_str() == main.pack.layout(&work.analysis).entry);
    let gets_commands = work.request.work.existing().is_none()
        && report::DOCUMENTS.iter().any(|(path, _)| file.path.as_str() == *path);
    let values = json!({
        "file": {
            "path": file.path,
            "purpose": file.purpose,
            "interface": file.outline(),
            "exists": existing.is_some(),
            "gets_commands": gets_commands,
        },
        "requirements": work.analysis.requirements_of(file),
        "smoke": is_entry.then_some(&work.analysis.smoke),
    });
    Ok((values, shown))
}
