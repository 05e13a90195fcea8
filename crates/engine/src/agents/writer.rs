//! The Writer: implements the plan, file by file.

use serde_json::json;
use tenon_core::analysis::PlannedFile;
use tenon_core::prompt::Excerpt;
use tenon_core::verdict::requirements_of;

use super::workspace::{Failure, Workspace};
use super::{memory, session};
use crate::Result;
use crate::runs::{Conversation, Stage};

pub(super) async fn write_all(work: &mut Workspace<'_>) -> Result<()> {
    work.run.stage(Stage::WriteCode, None);
    for file in work.analysis.files.clone() {
        if !work.written.contains(&file.path) {
            write(work, &file, None).await?;
        }
    }
    Ok(())
}

/// When repairs stall: writes the files concerned again, without sight of the attempt that failed.
pub(super) async fn start_over(work: &mut Workspace<'_>, failure: &Failure) -> Result<()> {
    let suspects = work.suspects(&failure.text, &failure.tests);
    let files: Vec<PlannedFile> =
        work.analysis.files.iter().filter(|file| suspects.contains(&file.path)).take(3).cloned().collect();
    for file in &files {
        let text = format!("Repairs have stalled, so {} gets a fresh attempt.", file.path);
        work.run.note(&text);
        work.record("writer", &text);
        // A repair of a finished project starts from the attempt that failed, so that is no place to go back to.
        let base = work.base.as_ref().filter(|base| base.imported || !work.run.job.repair);
        match base.and_then(|base| base.files.get(&file.path)) {
            Some(original) => work.files.write(file.path.clone(), original.bytes.clone()),
            None => work.files.write(file.path.clone(), file.stub()),
        }
        work.written.remove(&file.path);
        write(work, file, Some(&failure.text)).await?;
    }
    Ok(())
}

async fn write(work: &mut Workspace<'_>, file: &PlannedFile, earlier_failure: Option<&str>) -> Result<()> {
    let requirements = work.analysis.requirements_of(file);
    let question = format!("{} {} {}", file.purpose, file.interface, work.run.job.request.prompt);
    let existing =
        work.files.decoded(file.path.as_str()).filter(|text| work.base.is_some() && *text != file.stub());

    let mut excerpts: Vec<Excerpt> =
        existing.as_ref().map(|text| memory::file(&file.path, text, &question)).into_iter().collect();
    let mut interfaces = work.interfaces_for(file);
    let further = interfaces.split_off(file.uses.len().min(interfaces.len()));
    excerpts.extend(interfaces);
    let own = |name: &str| requirements_of(name).iter().any(|id| file.requirements.contains(id));
    let tests: Vec<_> =
        work.test_functions().into_iter().filter(|test| own(&test.function.full_name)).collect();
    let sources = |count| tests.iter().take(count).map(|test| test.source.as_str()).collect();
    excerpts.push(Excerpt::new("Its tests", [sources(tests.len()), sources(4)]));
    excerpts.extend([work.test_helpers(&tests), work.other_requirements(file)]);
    excerpts.extend(further);
    excerpts.extend(memory::attachments(&work.run.job.request, &question).into_iter().take(4));

    let is_entry = file.path.as_str() == work.pack.layout(&work.analysis.name).entry;
    let values = json!({
        "file": { "path": file.path, "purpose": file.purpose, "interface": file.outline(), "exists": existing.is_some() },
        "requirements": requirements,
        "smoke": is_entry.then_some(&work.analysis.smoke),
        "earlier_failure": earlier_failure,
    });
    let mut conversation = Conversation::new("writer", work.brief("writer", values, excerpts));
    conversation.adventurous = earlier_failure.is_some();
    session::hold(work, conversation, session::Task::Write(&file.path)).await?;
    Ok(())
}
