//! The Writer: implements the plan, file by file.

use serde_json::{Value, json};
use tenon_core::analysis::PlannedFile;
use tenon_core::prompt::Excerpt;
use tenon_core::verdict::requirements_of;

use super::workspace::{Failure, Workspace};
use super::{editing, excerpts};
use crate::Result;
use crate::events::Stage;
use crate::models::Role;

pub(super) async fn write_all(work: &mut Workspace<'_>) -> Result<()> {
    work.journal.stage(Stage::WriteCode, None);
    let files = work.analysis.files.clone();
    for (index, file) in files.iter().enumerate() {
        if !work.written.contains(&file.path) {
            write(work, file, &files[index + 1..], None).await?;
        }
    }
    Ok(())
}

/// Writes the files concerned again, without sight of the attempt that failed. Says whether there were any.
pub(super) async fn start_over(work: &mut Workspace<'_>, failure: &Failure) -> Result<bool> {
    let suspects = work.suspects(failure);
    let files = work.analysis.files.iter().filter(|file| suspects.contains(&file.path));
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
    let (mut values, mut shown) = about(work, file);
    let mut more = Vec::new();
    for (values, excerpts) in later.into_iter().map(|file| about(work, file)) {
        more.push(values);
        let is_new = |new: &Excerpt| shown.iter().all(|known| known != new);
        shown.extend(Vec::from_iter(excerpts.into_iter().filter(is_new)));
    }
    (values["more"], values["earlier_failure"]) = (more.into(), earlier_failure.into());
    conversation.brief.add(values, shown);
    conversation.is_retry = earlier_failure.is_some();
    editing::edit(work, conversation, Some(file)).await.map(drop)
}

/// What the Writer is told and shown for one file.
fn about(work: &Workspace, file: &PlannedFile) -> (Value, Vec<Excerpt>) {
    let question = format!("{} {} {}", file.purpose, file.interface, work.request.prompt);
    let existing = work.files.decoded(file.path.as_str());
    let existing = existing.filter(|text| work.request.work.existing().is_some() && *text != file.stub());
    let mut shown = Vec::from_iter(existing.as_ref().map(|text| excerpts::file(&file.path, text, &question)));
    let mut interfaces = work.interfaces_for(file);
    let further = interfaces.split_off(file.uses.len().min(interfaces.len()));
    shown.extend(interfaces);
    let mut tests = work.test_functions();
    tests.retain(|test| {
        requirements_of(&test.function.full_name).iter().any(|id| file.requirements.contains(id))
    });
    let sources = |count| tests.iter().take(count).map(|test| test.source.as_str()).collect();
    shown.push(Excerpt::new(format!("The tests of {}", file.path), [sources(tests.len()), sources(4)]));
    shown.extend([work.test_helpers(&tests), work.other_requirements(file)]);
    shown.extend(further);
    shown.extend(excerpts::attachments(work.request, &question).into_iter().take(4));

    let is_entry = file.path.as_str() == work.pack.layout(&work.analysis).entry;
    let values = json!({
        "file": { "path": file.path, "purpose": file.purpose, "interface": file.outline(), "exists": existing.is_some() },
        "requirements": work.analysis.requirements_of(file),
        "smoke": is_entry.then_some(&work.analysis.smoke),
    });
    (values, shown)
}
