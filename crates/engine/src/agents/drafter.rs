//! The Drafter: writes a file from the request alone, with no sight of the plan, the tests, the code or another draft.

use std::collections::HashSet;

use itertools::Itertools as _;
use serde_json::json;
use tenon_core::agreement::{ANY, Comparison, Input, Question, Subject};
use tenon_core::edits::{Block, read_reply};
use tenon_core::examples::{Example, ExampleResult, ExampleStatus};
use tenon_core::prompt::Brief;
use tenon_core::report::is_record;
use tenon_core::verdict::Receipt;

use super::workspace::Workspace;
use super::{ask_for, documents};
use crate::events::Stage;
use crate::execution::Patience;
use crate::models::Role;
use crate::{ErrorKind, Files, ProjectPath, Result};

/// The drafts of a run.
#[derive(Default)]
pub(super) struct Drafts {
    pub files: Vec<Comparison>,
    /// Of the code that they were last compared with.
    code_hash: Option<String>,
    /// The ids of the tests whose calls are among the inputs.
    tests: HashSet<String>,
    /// How many pieces of the user's guidance they were written with.
    guidance: usize,
    /// Their model cannot be reached, so no more are asked for.
    is_cut_off: bool,
    /// Those that were tried as the code, each with how many amendments the tests then had.
    pub tried: HashSet<(String, usize)>,
}

impl Drafts {
    pub fn oppose_code(&self) -> bool {
        self.files.iter().any(|comparison| !comparison.oppositions().is_empty())
    }
}

/// Chooses the files to draft and the inputs to compare them on, once there is code.
pub(super) fn prepare(work: &mut Workspace) -> Result<()> {
    // New drafts would only ask again what is still open, or what the user has left open.
    let is_asked = |question: &Question| question.answer.as_deref().is_none_or(|answer| answer == ANY);
    if !work.request.work.is_first() || !work.request.is_thorough || work.receipt()?.questions().any(is_asked)
    {
        return Ok(());
    }
    if work.request.work.existing().is_some_and(|existing| existing.was_edited) {
        work.skip("No drafts were made, because your own edits outrank them.".into());
        return Ok(());
    }
    let request = work.request_so_far();
    let (subjects, skipped) = Subject::all(&work.analysis, work.parts, &work.files, &request);
    work.skipped.extend(skipped);
    let tests = new_tests(work);
    for subject in subjects {
        if work.runner.has_sandbox(work.part_of(&subject.path)) {
            let inputs = Input::all(&subject, &work.analysis.examples, &tests, &request);
            work.drafts.files.push(Comparison::new(subject, inputs));
        } else {
            work.skipped
                .push(format!("No drafts of {} were made, because nothing could run them.", subject.path));
        }
    }
    Ok(())
}

/// The id and the source of each test that the drafts have not met yet.
fn new_tests(work: &mut Workspace) -> Vec<(String, String)> {
    let mut tests = work.test_functions(|_| true);
    tests.retain(|test| !work.drafts.tests.contains(&test.id()));
    work.drafts.tests.extend(tests.iter().map(|test| test.id()));
    tests.iter().map(|test| (test.id(), work.with_marks(test))).collect()
}

/// Makes drafts for as long as one more could change what follows.
pub(super) async fn draft(work: &mut Workspace<'_>) -> Result<()> {
    refresh(work).await?;
    let allowed = work.request.effort.drafts();
    let wanting =
        |drafts: &Drafts| drafts.files.iter().position(|it| !drafts.is_cut_off && it.wants_draft(&allowed));
    if wanting(&work.drafts).is_some() {
        work.journal.stage(Stage::Compare, None);
    }
    while let Some(index) = wanting(&work.drafts) {
        let comparison = &work.drafts.files[index];
        let tried = match ask(work, &comparison.subject).await {
            Err(error) if error.kind == ErrorKind::Unavailable => {
                work.skip(format!("No further drafts were made. {}", error.message));
                work.drafts.is_cut_off = true;
                break;
            }
            Ok(Ok(text)) => try_out(work, comparison, &text).await?.map(|results| (text, results)),
            Ok(Err(problem)) => Err(problem),
            Err(error) => return Err(error),
        };
        match tried {
            Ok((text, results)) => work.drafts.files[index].add_draft(text, &results),
            Err(problem) => work.drafts.files[index].unusable.push(problem),
        }
    }
    Ok(())
}

/// Brings the comparisons up to date: with the code, new tests, and guidance that makes the drafts so far worthless.
pub(super) async fn refresh(work: &mut Workspace<'_>) -> Result<()> {
    let guidance = work.journal.guidance()?.len();
    if std::mem::replace(&mut work.drafts.guidance, guidance) != guidance {
        work.drafts.files.iter_mut().for_each(Comparison::forget_drafts);
    }
    let has_use = |it: &Comparison| !it.drafts.is_empty() || it.wants_draft(&work.request.effort.drafts());
    if !work.drafts.files.iter().any(has_use) {
        return Ok(());
    }
    follow_tests(work).await?;
    let mut code = work.files.clone();
    code.retain(|path, _| !work.is_testers(path) && !is_record(path));
    if work.drafts.code_hash.replace(code.hash()) == work.drafts.code_hash {
        return Ok(());
    }
    for index in 0..work.drafts.files.len() {
        let comparison = &work.drafts.files[index];
        let source = work.files.decoded(comparison.subject.path.as_str()).unwrap_or_default().into_owned();
        let results = run(work, &comparison.subject.path, &work.files, &comparison.calls()).await?;
        work.drafts.files[index].set_code(&source, &results);
    }
    Ok(())
}

/// Runs the drafts again where new tests make calls that were not compared yet.
async fn follow_tests(work: &mut Workspace<'_>) -> Result<()> {
    let tests = new_tests(work);
    for index in 0..work.drafts.files.len() {
        if !work.drafts.files[index].add_tests(&tests) {
            continue;
        }
        work.drafts.code_hash = None;
        for draft in std::mem::take(&mut work.drafts.files[index].drafts) {
            let comparison = &work.drafts.files[index];
            let path = &comparison.subject.path;
            let results = run(work, path, &with_draft(work, path, &draft.text), &comparison.calls()).await?;
            work.drafts.files[index].add_draft(draft.text, &results);
        }
    }
    Ok(())
}

/// The project, with `draft` in the place of its file.
pub(super) fn with_draft(work: &Workspace, path: &ProjectPath, draft: &str) -> Files {
    let mut files = work.files.clone();
    files.write(path.clone(), draft.to_owned());
    files
}

/// One reply and no second try, since a new draft is worth more than a corrected one.
async fn ask(work: &Workspace<'_>, subject: &Subject) -> Result<Result<String, String>> {
    let (path, pack) = (&subject.path, work.parts.pack_of(&subject.path));
    let receipt = Receipt::read(&work.files)?;
    let values = json!({
        "language": pack.name,
        "libraries": work.analysis.libraries,
        "request": work.request_text(),
        "answers": receipt.iter().flat_map(Receipt::questions).filter_map(Question::example).collect_vec(),
        "plan": work.users_plan(),
        // The journal adds it to the request. Here it keeps a resumed run from reusing a draft that did not know it.
        "guidance": work.journal.guidance()?,
        "path": path,
        "interface": subject.interface,
    });
    let excerpts = documents::excerpts(work.request, &subject.interface, true);
    let brief = Brief { template: "drafter", values, excerpts };
    let mut conversation = work.journal.conversation(Role::Drafter, brief, 1).await?;
    conversation.users_texts = documents::users_texts(work.request);
    let mends = conversation.profile.mends.clone();
    let read = |reply: &tenon_llm::Reply| {
        let blocks = read_reply(&reply.text)?
            .blocks
            .into_iter()
            .filter_map(Block::into_whole)
            .map(|text| work.mend(&mends, path, text, None).0);
        let checked = blocks.map(|text| subject.fault(pack, &text).map_or(Ok(text), Err));
        checked.find_or_first(Result::is_ok).unwrap_or_else(|| Err("It has no fenced code block.".into()))
    };
    ask_for(work.journal.into(), &mut conversation, &Files::new(), read).await
}

/// A draft's results, unless it fails one of the user's examples, which outrank every draft.
async fn try_out(
    work: &Workspace<'_>,
    comparison: &Comparison,
    draft: &str,
) -> Result<Result<Vec<ExampleResult>, String>> {
    let Subject { path, functions, .. } = &comparison.subject;
    let mut examples = work.analysis.examples.clone();
    examples.retain(|it| {
        !it.is_transcript() && functions.iter().any(|function| it.call.contains(&function.name))
    });
    let (files, count) = (with_draft(work, path, draft), examples.len());
    let calls = [examples, comparison.calls()].concat();
    let mut results = run(work, path, &files, &calls).await?;
    let own = results.split_off(count.min(results.len()));
    let fails = results.iter().any(|result| result.status == ExampleStatus::Failed);
    Ok(if fails { Err("It fails an example of yours.".into()) } else { Ok(own) })
}

async fn run(
    work: &Workspace<'_>,
    path: &ProjectPath,
    files: &Files,
    calls: &[Example],
) -> Result<Vec<ExampleResult>> {
    let ran = work.runner.in_part("calls", (work.part_of(path), files), calls, |bench, own| async move {
        bench.run_examples(&own, calls, Patience::Short).await
    });
    Ok(ran.await?.unwrap_or_default())
}
