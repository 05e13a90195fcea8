//! The Debugger: gets a failure with its values and its code, and changes the code or appeals a test.

use serde_json::json;
use tenon_core::prompt::Excerpt;
use tenon_core::text::head_and_tail;

use super::editing::{self, Appeal};
use super::workspace::{Failure, Workspace};
use super::{appeal, excerpts};
use crate::models::Role;
use crate::{ProjectPath, Result};

/// Edits are offered as text only for a file longer than this. They are easy to garble, and a short file costs little.
const SHORT_BYTES: usize = 1_500;

/// Installs the libraries, and has the Debugger correct their list if that fails.
pub(super) async fn install(work: &mut Workspace<'_>) -> Result<()> {
    for _ in 0..2 {
        let Some(output) = work.install().await? else { break };
        let output = head_and_tail(&output, 2000);
        let text = format!("The libraries cannot be installed. Correct their list.\n{output}");
        work.record("checks", &text);
        let libraries = work.analysis.libraries.clone();
        ask(work, &Failure { text, tests: Vec::new() }, Vec::new()).await?;
        if work.analysis.libraries == libraries {
            break;
        }
    }
    Ok(())
}

/// Says whether the Debugger did anything: changed a file or appealed a test.
pub(super) async fn repair(work: &mut Workspace<'_>, failure: &Failure) -> Result<bool> {
    let suspects = work.suspects(failure);
    let show =
        |path: &ProjectPath| Some(excerpts::file(path, &work.files.decoded(path.as_str())?, &failure.text));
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

    let (files, libraries) = (work.files.clone(), work.analysis.libraries.clone());
    let appealed = ask(work, failure, shown).await?;
    // The same code in another layout must not count as a change.
    super::style::format(work).await?;
    if let Some(Appeal { test, reason }) = &appealed {
        appeal::hear(work, test, reason).await?;
    }
    if work.analysis.libraries != libraries {
        work.install().await?;
    }
    Ok(work.files != files || appealed.is_some())
}

async fn ask(work: &mut Workspace<'_>, failure: &Failure, shown: Vec<Excerpt>) -> Result<Option<Appeal>> {
    let mut requirements = work.receipt()?.parts.remove(0).requirements;
    requirements.retain(|requirement| failure.requirements().contains(&requirement.id));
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
        "library_form": work.pack.library_form(),
    });
    let mut conversation = work.conversation(Role::Debugger, "debugger", editing::TRIES).await?;
    conversation.brief.add(values, shown);
    conversation.is_retry = !tried.is_empty();
    editing::edit(work, conversation, None).await
}
