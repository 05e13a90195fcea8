//! The Debugger: gets a failure with its values and its code, and changes the code or appeals a test.

use serde_json::json;
use tenon_core::paths::PathClass;
use tenon_core::prompt::Excerpt;
use tenon_core::text::head_and_tail;

use super::session::{self, Ending, Task};
use super::workspace::{Failure, Workspace};
use super::{appeal, memory};
use crate::Result;
use crate::runs::Conversation;

/// Edits are offered only for a file longer than this. Small models garble them, and a short file costs little.
const SHORT_BYTES: usize = 1_500;

/// Installs the libraries, and has the Debugger correct their list if that fails.
pub(super) async fn install(work: &mut Workspace<'_>) -> Result<()> {
    for _ in 0..2 {
        let Some(output) = work.install().await? else { break };
        let text = format!(
            "The libraries cannot be installed. Correct their list.\n{}",
            head_and_tail(&output, 2000)
        );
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
    let suspects = work.suspects(&failure.text, &failure.tests);
    let show = |path| {
        Some(memory::file(path, &work.files.decoded(crate::ProjectPath::as_str(path))?, &failure.text))
    };
    let mut excerpts: Vec<Excerpt> = suspects.iter().take(6).filter_map(show).collect();
    let mut tests: Vec<_> = failure.tests.iter().take(4).filter_map(|test| work.locate(&test.name)).collect();
    tests.dedup_by(|a, b| a.source == b.source);
    let sources = tests.iter().map(|test| test.source.as_str()).collect();
    let at = excerpts.len().min(1);
    excerpts
        .splice(at..at, [Excerpt::new("The failing tests (locked)", [sources]), work.test_helpers(&tests)]);
    // Where nothing loads there is no failing test, only a test file that the output names.
    let receipt = work.receipt()?;
    let named =
        receipt.locked.keys().filter(|path| tests.is_empty() && failure.text.contains(path.file_name()));
    excerpts.extend(named.take(2).filter_map(show));
    let planned = suspects.iter().filter_map(|path| work.analysis.file(path.as_str()));
    let mut used: Vec<_> =
        planned.flat_map(|file| &file.uses).filter(|path| !suspects.contains(path)).collect();
    used.sort();
    used.dedup();
    excerpts.extend(used.into_iter().take(12).filter_map(show));

    let (files, libraries) = (work.files.clone(), work.analysis.libraries.clone());
    let ending = ask(work, failure, excerpts).await?;
    if let Ending::Appeal { test, reason } = &ending {
        appeal::hear(work, test, reason).await?;
    }
    if work.analysis.libraries != libraries {
        work.install().await?;
    }
    Ok(work.files != files || matches!(ending, Ending::Appeal { .. }))
}

async fn ask(work: &mut Workspace<'_>, failure: &Failure, excerpts: Vec<Excerpt>) -> Result<Ending> {
    let ids: Vec<String> =
        failure.tests.iter().flat_map(|test| tenon_core::verdict::requirements_of(&test.name)).collect();
    let requirements = work.receipt()?.parts.remove(0).requirements;
    let tried: Vec<_> =
        work.history.iter().filter(|entry| matches!(entry.by, "debugger" | "judge")).collect();
    let tried = &tried[tried.len().saturating_sub(3)..];
    let is_long = |title: &&String| {
        work.pack.class(title.as_str()) == PathClass::Source
            && work.files.decoded(title).is_some_and(|text| text.len() > SHORT_BYTES)
    };
    let values = json!({
        "long_file": excerpts.iter().map(|excerpt| &excerpt.title).find(is_long),
        "failure": failure.text,
        "requirements": requirements.iter().filter(|requirement| ids.contains(&requirement.id)).collect::<Vec<_>>(),
        "tried": tried,
        "library_form": work.pack.library_form(),
    });
    let mut conversation = Conversation::new("debugger", work.brief("debugger", values.clone(), excerpts));
    conversation.adventurous = values["tried"].as_array().is_some_and(|tried| !tried.is_empty());
    session::hold(work, conversation, Task::Repair).await
}
