//! The Reviewer: reads the result against the request. It can cause a repair, but never raise the verdict.

use serde::Deserialize;
use serde_json::json;
use tenon_core::paths::PathClass;

use super::workspace::{Attempt, Failure, Workspace};
use super::{debugger, memory};
use crate::runs::{Conversation, Stage};
use crate::{ProjectPath, Result};

/// About how much code one call reviews, and how many calls a run may spend on it.
const BATCH_BYTES: usize = 9_000;
const MOST_BATCHES: usize = 8;
/// The kinds of finding. Asked only whether one is serious, a small model always says yes.
const MINOR: [&str; 2] = ["unchecked_input", "slow"];
const SERIOUS: [&str; 3] = ["wrong_result", "crash", "security"];

#[derive(Deserialize)]
struct Review {
    findings: Vec<Remark>,
}

#[derive(Deserialize)]
struct Remark {
    #[serde(default)]
    file: String,
    problem: String,
    #[serde(default)]
    kind: String,
}

/// Reviews what this run wrote, and has its serious findings repaired. Says whether the code changed.
pub(super) async fn review(work: &mut Workspace<'_>) -> Result<bool> {
    work.run.stage(Stage::Review, None);
    let is_new = |path: &ProjectPath| {
        work.base.as_ref().is_none_or(|base| base.files.get(path) != work.files.get(path))
    };
    let (mut batches, mut size) = (Vec::<Vec<ProjectPath>>::new(), 0);
    for (path, file) in
        work.files.iter().filter(|(path, _)| work.pack.class(*path) == PathClass::Source && is_new(path))
    {
        size += file.bytes.len();
        match batches.last_mut() {
            Some(batch) if size <= BATCH_BYTES => batch.push(path.clone()),
            _ => {
                batches.push(vec![path.clone()]);
                size = file.bytes.len();
            }
        }
    }
    let unread: Vec<String> = batches.iter().skip(MOST_BATCHES).flatten().map(ToString::to_string).collect();
    if !unread.is_empty() {
        work.suggestions.push(format!("The Reviewer did not read {}.", unread.join(", ")));
    }

    let mut serious = Vec::new();
    for batch in batches.iter().take(MOST_BATCHES) {
        let Ok(Review { findings }) = read(work, batch, batches.len() > 1).await? else {
            work.suggestions
                .push("The Reviewer gave no usable reply, so some of the code is not reviewed.".into());
            continue;
        };
        for Remark { file, problem, kind } in findings.into_iter().take(5) {
            let text = if file.is_empty() { problem } else { format!("{file}: {problem}") };
            if SERIOUS.contains(&kind.as_str()) { &mut serious } else { &mut work.suggestions }.push(text);
        }
    }
    if serious.is_empty() {
        return Ok(false);
    }

    work.round += 1;
    work.run.stage(Stage::Repair, Some(work.round));
    let before = work.files.clone();
    let text = format!("No test fails, but the Reviewer found:\n- {}", serious.join("\n- "));
    work.record("reviewer", &serious.join(" "));
    debugger::repair(work, &Failure { text, tests: Vec::new() }).await?;
    if work.files == before {
        work.suggestions.extend(serious);
        return Ok(false);
    }
    work.under_review = Some((serious, before));
    Ok(true)
}

/// Findings whose repair was undone stand as suggestions.
pub(super) fn settle(work: &mut Workspace, best: &Attempt) {
    if let Some((findings, _)) = work.under_review.take().filter(|(_, before)| *before == best.files) {
        work.suggestions.extend(findings);
    }
}

async fn read(work: &Workspace<'_>, batch: &[ProjectPath], is_part: bool) -> Result<Result<Review, String>> {
    let planned = batch.iter().filter_map(|path| work.analysis.file(path.as_str()));
    let requirements: Vec<_> = planned.flat_map(|file| work.analysis.requirements_of(file)).collect();
    let show = |path: &ProjectPath| {
        Some(memory::file(path, &work.files.decoded(path.as_str())?, &work.run.job.request.prompt))
    };
    let values = json!({ "requirements": requirements, "is_part": is_part });
    let mut conversation = Conversation::new(
        "reviewer",
        work.brief("reviewer", values, batch.iter().filter_map(show).collect()),
    );
    let kind = json!({ "type": "string", "enum": ([&MINOR[..], &SERIOUS].concat()) });
    let remark = json!({
        "type": "object",
        "properties": { "file": { "type": "string" }, "kind": kind, "problem": { "type": "string" } },
        "required": ["file", "kind", "problem"],
        "additionalProperties": false,
    });
    conversation.schema = Some(json!({
        "type": "object",
        "properties": { "findings": { "type": "array", "items": remark } },
        "required": ["findings"],
        "additionalProperties": false,
    }));
    work.run.ask_for(conversation, 2, |reply| reply.parse()).await
}
