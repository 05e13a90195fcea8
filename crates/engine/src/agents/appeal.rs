//! Appeals against locked tests, heard by a judge that sees the request and the test but never the code.

use serde_json::json;
use tenon_core::edits::{Block, read_reply};
use tenon_core::prompt::Excerpt;
use tenon_core::syntax;
use tenon_core::verdict::{Author, check_tests, requirements_of};

use super::memory::{self, Located};
use super::workspace::{Failure, Workspace};
use crate::runs::Conversation;
use crate::{File, Files, ProjectPath, Result};

/// Amendments that the judge may make in one run, besides those to tests that the request overrules.
const MOST_AMENDMENTS: usize = 3;

/// Appeals, unasked, the failing tests that the request overrules; and if `stalled`, the others too.
/// Says whether a test was amended.
pub(super) async fn doubt(work: &mut Workspace<'_>, failure: &Failure, stalled: bool) -> Result<bool> {
    let mut amended = false;
    for (index, test) in failure.tests.iter().enumerate() {
        let reason = if is_overruled(work, &test.name) {
            "The request changes the behaviour that this test expects."
        } else if stalled && index < MOST_AMENDMENTS {
            "Two separate implementations both fail this test."
        } else {
            continue;
        };
        amended |= hear(work, &test.name, reason).await?;
    }
    Ok(amended)
}

fn is_overruled(work: &Workspace, test: &str) -> bool {
    requirements_of(test).iter().any(|id| work.analysis.superseded.contains(id))
}

/// `name` is a test, or a locked test file that does not load. Says whether it was amended.
pub(super) async fn hear(work: &mut Workspace<'_>, name: &str, reason: &str) -> Result<bool> {
    let mut receipt = work.receipt()?;
    let (path, test) = match work.locate(name) {
        Some(test) => (test.path.clone(), Some(test)),
        None => {
            let file = tenon_core::edits::resolve(name, receipt.locked.keys()).ok();
            let has_tests = |path: &ProjectPath| work.test_functions().iter().any(|test| test.path == *path);
            let Some(path) = file.filter(has_tests) else {
                return Ok(dismiss(work, name, "there is no such test"));
            };
            (path, None)
        }
    };
    let text = work.files.decoded(path.as_str()).unwrap_or_default().into_owned();
    let source = test.as_ref().map_or(&text, |test| &test.source);
    let title = test.as_ref().map_or(path.to_string(), |test| test.function.full_name.clone());
    let earlier = work
        .base
        .as_ref()
        .and_then(|base| base.receipt.as_ref())
        .map_or(0, |receipt| receipt.amendments.len());
    let made =
        receipt.amendments.iter().skip(earlier).filter(|amendment| amendment.by == Author::Judge).count();
    if test.is_some() && work.is_users(source) {
        return Ok(dismiss(work, &title, "it is the user's own example"));
    } else if made >= MOST_AMENDMENTS && !is_overruled(work, &title) {
        return Ok(dismiss(work, &title, "the run's amendments are used up"));
    } else if !work.appealed.insert(format!("{path}::{title}")) {
        return Ok(dismiss(work, &title, "the judge has ruled on it already"));
    }

    let ids = requirements_of(&title);
    let all = receipt.parts[0].requirements.iter();
    let requirements: Vec<_> = all
        .filter(|r| {
            ids.contains(&r.id)
                || (work.base.is_some() && work.analysis.requirements.iter().any(|new| new.id == r.id))
        })
        .collect();
    // The plan's interfaces, and not outlines of what was written: the judge sees nothing of the code.
    let planned = work
        .analysis
        .files
        .iter()
        .filter(|file| test.is_none() || file.requirements.iter().any(|id| ids.contains(id)));
    let excerpts = planned
        .take(8)
        .map(|file| Excerpt::new(format!("{} (interface)", file.path), [file.outline()]))
        .collect();
    let values = json!({ "test": source, "whole_file": test.is_none(), "reason": without_code(work, reason), "requirements": requirements });
    let conversation = Conversation::new("judge", work.brief("judge", values, excerpts));
    let read = |reply: &tenon_llm::Reply| {
        let (why, amended) = ruling(work, &reply.text, &path, &text, test.as_ref())?;
        let save =
            |text: String| work.run.secrets().checked_save(path.as_str(), work.files.get(&path), &text);
        Ok((why, amended.map(save).transpose()?))
    };
    let (why, amended) = work
        .run
        .ask_for(conversation, 2, read)
        .await?
        .unwrap_or_else(|_| ("The judge gave no usable ruling.".into(), None));

    let Some(amended) = amended else { return Ok(dismiss(work, &title, &why)) };
    let reason = work.run.secrets().redact(&format!("{title}: {why}"));
    receipt.amend(&mut work.files, path, &amended, Author::Judge, &reason);
    work.record("judge", &format!("Amended {reason}"));
    work.run.keep(&work.files, &format!("Amended on appeal. {reason}"))?;
    Ok(true)
}

fn dismiss(work: &mut Workspace, test: &str, why: &str) -> bool {
    let text = format!("The test {test} stands: {why}");
    work.run.note(&text);
    work.record("judge", &text);
    false
}

/// An appeal's reason, without any line of the product that it quotes.
fn without_code(work: &Workspace, reason: &str) -> String {
    let sources: Vec<_> =
        work.analysis.files.iter().filter_map(|file| work.files.decoded(file.path.as_str())).collect();
    let lines = sources.iter().flat_map(|text| text.lines()).map(str::trim).filter(|line| line.len() > 12);
    lines.fold(reason.to_owned(), |reason, line| reason.replace(line, "[code]"))
}

/// The judge's reason, and the whole file as amended if the test is wrong.
fn ruling(
    work: &Workspace,
    reply: &str,
    path: &ProjectPath,
    file: &str,
    test: Option<&Located>,
) -> Result<(String, Option<String>), String> {
    let written = read_reply(reply)?;
    let found =
        ["RIGHT", "WRONG"].into_iter().filter_map(|word| Some((written.prose.rfind(word)?, word))).max();
    let (at, word) = found.ok_or("It has no line that starts with RIGHT or WRONG.")?;
    let after = written.prose[at + word.len()..].trim_start_matches([':', '*', '.', ' ', '\n']);
    let why = after
        .lines()
        .next()
        .filter(|line| !line.is_empty())
        .or(written.prose.lines().next())
        .unwrap_or_default()
        .to_owned();
    if word == "RIGHT" {
        return Ok((why, None));
    }
    let Some(Block::Whole { text, .. }) = written.blocks.into_iter().next_back() else {
        return Err("It lacks the corrected test, in a fenced code block.".into());
    };
    let amended = match test {
        None => text,
        Some(Located { function, source, .. }) => {
            // A judge that repeats imports or neighbours changes only the test under appeal.
            let given = syntax::tests(path.as_str(), &text);
            let renamed = given.first().filter(|_| given.len() == 1);
            let text = given.iter().find(|again| again.name == function.name).or(renamed).map_or_else(
                || text.clone(),
                |again| {
                    memory::lines(&text, again.line, again.last_line).replacen(&again.name, &function.name, 1)
                },
            );
            let indent =
                |text: &str| text[..text.len() - text.trim_start_matches([' ', '\t']).len()].to_owned();
            let (old, new) = (indent(source), indent(&text));
            let body: String = text
                .lines()
                .map(|line| {
                    if line.is_empty() {
                        "\n".into()
                    } else {
                        format!("{old}{}\n", line.strip_prefix(&new).unwrap_or(line))
                    }
                })
                .collect();
            memory::lines(file, 1, function.line - 1)
                + &body
                + &memory::lines(file, function.last_line + 1, u32::MAX)
        }
    };

    let names = |text: &str| {
        syntax::tests(path.as_str(), text).into_iter().map(|test| test.full_name).collect::<Vec<_>>()
    };
    let faults = |text: &str| {
        let tests = Files::from_iter([(path.clone(), File::new(text.to_owned()))]);
        let product =
            work.analysis.files.iter().map(|file| (file.path.clone(), File::new(file.stub()))).collect();
        check_tests(&tests, &product, &[]).into_iter().map(|finding| finding.message).collect::<Vec<_>>()
    };
    let known = faults(file);
    if let Some(fault) = faults(&amended).into_iter().find(|fault| !known.contains(fault)) {
        return Err(fault);
    } else if names(&amended) != names(file) {
        return Err("The corrected code must have the same tests, under the same names.".into());
    } else if work.analysis.examples.iter().any(|example| example.is_in(file) && !example.is_in(&amended)) {
        return Err("The user's own examples must stay as they are.".into());
    }
    Ok((why, amended.lines().ne(file.lines()).then_some(amended)))
}
