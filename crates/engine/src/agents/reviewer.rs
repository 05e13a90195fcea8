//! The Reviewer: reads the result against the request. It can lower the verdict, but never raise it.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tenon_core::examples::{Example, ExampleStatus, squashed};
use tenon_core::prompt::{Excerpt, schema};
use tenon_core::verdict::ReviewFinding;

use super::tools::Needs;
use super::workspace::Workspace;
use super::{ask_for, debugger, documents, excerpts, tools};
use crate::events::Stage;
use crate::models::Role;
use crate::{ProjectPath, Result};

/// How many calls a run may spend on the review.
const MAX_BATCHES: usize = 8;

#[derive(Deserialize, JsonSchema)]
struct Review {
    findings: Vec<Remark>,
}

// It names a kind, since a small model that is asked whether a finding is serious always says yes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Remark {
    file: String,
    #[schemars(extend("enum" = ["unchecked_input", "slow", "wrong_result", "crash", "security"]))]
    kind: String,
    problem: String,
    #[schemars(with = "String")]
    call: Option<String>,
    #[schemars(with = "String")]
    result: serde_json::Value,
}

/// Reviews what has been written. The serious findings that are open go into the receipt, and are returned.
pub(super) async fn review(work: &mut Workspace<'_>) -> Result<Vec<ReviewFinding>> {
    work.journal.stage(Stage::Review, None);
    let batch_bytes = work.journal.profile(Role::Reviewer).await?.read_bytes * 9 / 4;
    let original = work.request.work.original();
    let is_new = |path| original.is_none_or(|original| original.get(path) != work.files.get(path));
    let (mut batches, mut size) = (Vec::<Vec<ProjectPath>>::new(), 0);
    for (path, _) in work.files.iter().filter(|(path, _)| work.is_source(path) && is_new(*path)) {
        let bytes = show(work, path).forms.first().map_or(0, String::len);
        size += bytes;
        match batches.last_mut() {
            Some(batch) if size <= batch_bytes => batch.push(path.clone()),
            _ => {
                batches.push(vec![path.clone()]);
                size = bytes;
            }
        }
    }
    let unread: Vec<&str> = batches.iter().skip(MAX_BATCHES).flatten().map(ProjectPath::as_str).collect();
    if !unread.is_empty() {
        work.warn(format!("The Reviewer did not read {}.", unread.join(", ")));
    }

    let mut findings = Vec::from_iter(work.receipt()?.parts.into_iter().flat_map(|part| part.findings));
    for batch in batches.iter().take(MAX_BATCHES) {
        let Ok(Review { findings: remarks }) = read(work, batch, batches.len() > 1).await? else {
            work.warn("The Reviewer gave no usable reply, so some of the code is not reviewed.".into());
            continue;
        };
        for Remark { file, kind, problem, call, result } in remarks {
            let given = |text: String| Some(text).filter(|text| !text.trim().is_empty() && text != "null");
            let result = given(result.as_str().map_or_else(|| result.to_string(), Into::into));
            let finding = ReviewFinding { file, problem, call: call.and_then(given), result };
            if !["wrong_result", "crash", "security"].contains(&&*kind) {
                work.suggestions.push(describe(&finding));
            } else if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
    }
    let (mut open, refuted) = run(work, findings).await?;
    work.suggestions
        .extend(refuted.iter().map(|it| format!("{} Running it did not bear this out.", describe(it))));
    open.sort_by_key(|(_, is_confirmed)| !is_confirmed);
    let open = Vec::from_iter(open.into_iter().map(|(finding, _)| finding));
    // A finding that an earlier run left and this one mended may stay: the verdict runs it again.
    if !open.is_empty() {
        keep_open(work, open.clone())?;
    }
    Ok(open)
}

/// Gives the findings to the Debugger. Says whether the code changed.
pub(super) async fn repair_findings(work: &mut Workspace<'_>, findings: Vec<ReviewFinding>) -> Result<bool> {
    work.round += 1;
    work.journal.stage(Stage::Repair, Some(work.round));
    let (before, lines) = (work.files.clone(), Vec::from_iter(findings.iter().map(describe)));
    work.record("reviewer", &lines.join(" "));
    let text = format!("No test fails, but the Reviewer found:\n- {}", lines.join("\n- "));
    debugger::repair(work, &text.into()).await?;
    if work.files == before {
        return Ok(false);
    }
    let (open, _) = run(work, findings).await?;
    keep_open(work, open.into_iter().filter_map(|(it, is_confirmed)| is_confirmed.then_some(it)).collect())?;
    Ok(true)
}

/// Runs each finding's call. Gives those that stand, each with whether its run confirmed it, and then the refuted.
async fn run(
    work: &Workspace<'_>,
    findings: Vec<ReviewFinding>,
) -> Result<(Vec<(ReviewFinding, bool)>, Vec<ReviewFinding>)> {
    let (mut open, mut refuted, mut results) = (Vec::new(), Vec::new(), HashMap::new());
    let part_of = |finding: &ReviewFinding| {
        ProjectPath::new(&*finding.file).map_or(work.parts.main(), |path| work.part_of(&path))
    };
    for part in work.parts.iter() {
        let own = findings.iter().filter(|finding| part_of(finding).folder == part.folder);
        let calls: Vec<Example> = own.filter_map(ReviewFinding::as_example).collect();
        let ran =
            if calls.is_empty() { None } else { work.runner.examples(part, &work.files, &calls).await? };
        results.insert(&part.folder, ran.unwrap_or_default().into_iter());
    }
    for finding in findings {
        let call = finding.as_example().map(|example| squashed(&example.call));
        let is_users = work.analysis.examples.iter().any(|example| Some(squashed(&example.call)) == call);
        match call
            .and_then(|_| results.get_mut(&part_of(&finding).folder)?.next())
            .map(|result| result.status)
        {
            Some(ExampleStatus::Passed) => refuted.push(finding),
            // The user has said what this call gives, and the verdict has checked that.
            _ if is_users => refuted.push(finding),
            status => open.push((finding, status == Some(ExampleStatus::Failed))),
        }
    }
    Ok((open, refuted))
}

fn keep_open(work: &mut Workspace, findings: Vec<ReviewFinding>) -> Result<()> {
    let mut receipt = work.receipt()?;
    receipt.parts.iter_mut().for_each(|part| part.findings.clear());
    for finding in work.journal.secrets().redact_data(&findings)? {
        work.part_in(&mut receipt, ProjectPath::new(&*finding.file).ok().as_ref()).findings.push(finding);
    }
    receipt.write(&mut work.files);
    work.save("The Reviewer's open findings.")
}

fn describe(finding: &ReviewFinding) -> String {
    let ReviewFinding { file, problem, call, result } = finding;
    let input = call.as_ref().map(|call| match result {
        Some(result) => format!(" {call} should give {result}."),
        None => format!(" Try {call}."),
    });
    format!("{file}{}{problem}{}", if file.is_empty() { "" } else { ": " }, input.unwrap_or_default())
}

/// A new file whole, and of another what has changed.
fn show(work: &Workspace, path: &ProjectPath) -> Excerpt {
    let text = work.files.decoded(path.as_str()).unwrap_or_default();
    match work.request.work.original().filter(|files| files.contains_key(path)) {
        Some(_) => work.diff(path),
        None => excerpts::file(path, &text, &work.request.prompt),
    }
}

async fn read(work: &Workspace<'_>, batch: &[ProjectPath], is_part: bool) -> Result<Result<Review, String>> {
    let planned = batch.iter().filter_map(|path| work.analysis.file(path.as_str()));
    let requirements: Vec<_> = planned.flat_map(|file| work.analysis.requirements_of(file)).collect();
    let mut conversation = work.conversation(Role::Reviewer, "reviewer", 2).await?;
    let (is_change, explores) = (work.request.work.original().is_some(), conversation.profile.explores);
    let mut shown = Vec::from_iter(batch.iter().map(|path| show(work, path)));
    if explores {
        let others = work.changed().into_iter().filter(|path| !is_part && !batch.contains(path));
        shown.extend(others.map(|path| work.diff(&path)));
        shown.extend(documents::excerpts(work.request, &work.request.prompt, true));
    }
    let values = json!({ "requirements": requirements, "is_part": is_part, "is_change": is_change });
    conversation.brief.add(values, shown);
    conversation.schema = Some(schema::<Review>(&[]));
    if is_change || work.files.keys().any(|path| work.is_source(path) && !batch.contains(path)) {
        let needs =
            Needs { result: conversation.schema.clone(), is_change, has_parts: !work.parts.is_single() };
        tools::offer(&mut conversation, needs);
    }
    ask_for(work.means(), &mut conversation, &work.files, |reply| reply.parse()).await
}
