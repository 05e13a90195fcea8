//! The Debugger: gets a failure with its values and its code, and changes the code or appeals a test.

use serde_json::json;
use tenon_core::prompt::Excerpt;
use tenon_core::text::head_and_tail;

use super::appeal::{self, Objection};
use super::editing::{self, Appeal, Goal};
use super::workspace::{Failure, Workspace};
use crate::models::Role;
use crate::{ProjectPath, Result};

/// Edits are offered as text only for a file longer than this. They are easy to garble, and a short file costs little.
const SHORT_BYTES: usize = 1_500;

/// Installs the libraries, and has the Debugger correct their list if that fails.
pub(super) async fn install(work: &mut Workspace<'_>) -> Result<()> {
    let before = work.request.work.existing().map(|it| it.files.clone()).unwrap_or_default();
    for _ in 0..2 {
        let Some(output) = work.install(&before).await? else { break };
        let output = head_and_tail(&output, 2000);
        let text = format!("The libraries cannot be installed. Correct their list.\n{output}");
        work.record("checks", &text);
        let files = work.files.clone();
        ask(work, &text.into(), Vec::new()).await?;
        if work.files == files {
            break;
        }
    }
    Ok(())
}

/// Says whether the Debugger did anything: changed a file or appealed a test.
pub(super) async fn repair(work: &mut Workspace<'_>, failure: &Failure) -> Result<bool> {
    let suspects = work.suspects(failure);
    let show = |path: &ProjectPath| work.excerpt(path, &failure.text);
    let mut shown: Vec<Excerpt> = suspects.iter().take(6).filter_map(show).collect();
    let mut tests: Vec<_> = failure.tests.iter().take(4).filter_map(|test| work.locate(&test.name)).collect();
    tests.dedup_by(|a, b| a.source == b.source);
    let sources = tests.iter().map(|test| test.source.as_str()).collect();
    let at = shown.len().min(1);
    shown.splice(at..at, [Excerpt::new("The failing tests (locked)", [sources]), work.test_helpers(&tests)]);
    // Where nothing loads there is no failing test, only a test file that the output names.
    let locked = work.receipt()?.locked;
    let named = locked.keys().filter(|path| tests.is_empty() && failure.text.contains(path.file_name()));
    shown.extend(named.take(2).filter_map(show));
    let planned = suspects.iter().filter_map(|path| work.analysis.file(path.as_str()));
    let used = planned.flat_map(|file| &file.uses).filter(|path| !suspects.contains(path));
    shown.extend(std::collections::BTreeSet::from_iter(used).into_iter().take(12).filter_map(show));

    if work.explores(Role::Debugger).await? {
        shown.extend(work.diffs().into_iter().take(12).chain([work.map()]));
    }

    let files = work.files.clone();
    let appealed = ask(work, failure, shown).await?;
    work.settle(&files).await?;
    if let Some(Appeal { test, reason }) = &appealed {
        appeal::hear(work, test, Objection::Reason(reason)).await?;
    }
    Ok(work.files != files || appealed.is_some())
}

async fn ask(work: &mut Workspace<'_>, failure: &Failure, shown: Vec<Excerpt>) -> Result<Option<Appeal>> {
    let receipt = work.receipt()?;
    let requirements =
        Vec::from_iter(receipt.requirements().filter(|it| failure.requirements.contains(&it.id)));
    let tried = Vec::from_iter(work.history.iter().filter(|entry| matches!(entry.by, "debugger" | "judge")));
    let is_long = |title: &&String| {
        work.files
            .get_key_value(title.as_str())
            .is_some_and(|(path, file)| work.is_source(path) && file.bytes.len() > SHORT_BYTES)
    };
    let values = json!({
        "long_file": shown.iter().map(|excerpt| &excerpt.title).find(is_long),
        "failure": failure.text,
        "requirements": requirements,
        "tried": tried[tried.len().saturating_sub(3)..],
        "library_form": work.parts.library_form(),
    });
    let mut conversation = work.conversation(Role::Debugger, "debugger", editing::TRIES).await?;
    conversation.brief.add(values, shown);
    conversation.is_retry = !tried.is_empty();
    editing::edit(work, &mut conversation, Goal::Repair).await
}
