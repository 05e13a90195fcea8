//! Appeals against locked tests, heard by a judge that sees the request and the test but never the code.

use serde_json::json;
use tenon_core::prompt::{Excerpt, schema};
use tenon_core::ruling::{Decision, Ruling};
use tenon_core::syntax;
use tenon_core::verdict::{Author, Requirement, check_tests};

use super::test_lookup::{Located, lines};
use super::tools::Needs;
use super::workspace::{Failure, Workspace};
use super::{ask_for, tools};
use crate::models::Role;
use crate::{File, Files, ProjectPath, Result};

/// Amendments that the judge may make in one run, besides those to tests that the request overrules.
const MAX_AMENDMENTS: usize = 3;

/// Appeals the failing tests that the request overrules; and with `all`, the others too. Says whether one was amended.
pub(super) async fn automatic(work: &mut Workspace<'_>, failure: &Failure, all: bool) -> Result<bool> {
    let mut amended = false;
    for (index, test) in failure.tests.iter().enumerate() {
        let reason = if work.superseded().any(|requirement| requirement.has_case(test)) {
            "The request changes the behaviour that this test expects."
        } else if all && index < MAX_AMENDMENTS {
            "Two separate implementations both fail this test."
        } else {
            continue;
        };
        amended |= hear(work, &test.name, reason).await?;
    }
    Ok(amended)
}

/// `name` is a test, or a locked test file that does not load. Says whether it was amended.
pub(super) async fn hear(work: &mut Workspace<'_>, name: &str, reason: &str) -> Result<bool> {
    let (mut receipt, test) = (work.receipt()?, work.locate(name));
    let has_tests = |path: &ProjectPath| !work.test_functions(|it| it == path).is_empty();
    let file = || tenon_core::edits::resolve(name, receipt.locked.keys()).ok().filter(has_tests);
    let Some(path) = test.as_ref().map(|test| test.path.clone()).or_else(file) else {
        return Ok(dismiss(work, name, "there is no such test"));
    };
    let text = work.files.decoded(path.as_str()).unwrap_or_default().into_owned();
    let source = test.as_ref().map_or(&text, |test| &test.source);
    let title = test.as_ref().map_or(path.to_string(), |test| test.function.full_name.clone());
    let existing = work.request.work.existing();
    let earlier = existing.and_then(|it| it.receipt.as_ref()).map_or(&[][..], |receipt| &receipt.amendments);
    let made = receipt.amendments.iter().filter(|it| it.by == Author::Judge && !earlier.contains(it)).count();
    if test.is_some() && work.is_users(source) {
        return Ok(dismiss(work, &title, "it is the user's own example"));
    } else if made >= MAX_AMENDMENTS
        && !test.as_ref().is_some_and(|test| work.is_overruled(&path, &test.function))
    {
        return Ok(dismiss(work, &title, "the run's amendments are used up"));
    } else if !work.appealed.insert(format!("{path}::{title}")) {
        return Ok(dismiss(work, &title, "the judge has ruled on it already"));
    }

    let is_its = |it: &&Requirement| test.as_ref().is_some_and(|test| it.has_test(&path, &test.function));
    let ids = Vec::from_iter(receipt.requirements().filter(is_its).map(|it| it.id.clone()));
    let is_new =
        |id: &String| existing.is_some() && work.analysis.requirements.iter().any(|new| new.id == *id);
    let requirements = receipt.requirements().filter(|it| ids.contains(&it.id) || is_new(&it.id));
    // The plan's interfaces, and not outlines of what was written: the judge sees nothing of the code.
    let planned = work.analysis.files.iter();
    let planned =
        planned.filter(|file| test.is_none() || file.requirements.iter().any(|id| ids.contains(id)));
    let shown =
        planned.take(8).map(|file| Excerpt::new(format!("{} (interface)", file.path), [file.outline()]));
    let (reason, requirements) = (without_code(work, reason), Vec::from_iter(requirements));
    let values = json!({ "test": source, "whole_file": test.is_none(), "reason": reason, "requirements": requirements });
    let shown = Vec::from_iter(shown);
    let mut conversation = work.conversation(Role::Judge, "judge", 2).await?;
    conversation.brief.add(values, shown);
    tools::offer(&mut conversation, Needs { result: Some(schema::<Ruling>(&[])), ..Needs::default() });
    let read = |reply: &tenon_llm::Reply| {
        let Ruling { ruling, reason, corrected } = Ruling::read(&reply.text)?;
        if ruling == Decision::Right {
            return Ok((reason, None));
        }
        let amended = test.as_ref().map_or(corrected.clone(), |test| spliced(&text, test, &corrected));
        check_amendment(work, &path, &text, &amended)?;
        let bytes = work.journal.secrets().checked_save(path.as_str(), work.files.get(&path), &amended)?;
        Ok((reason, amended.lines().ne(text.lines()).then_some(bytes)))
    };
    let ruled = ask_for(work.journal.into(), &mut conversation, &Files::new(), read).await?;
    let (why, amended) = ruled.unwrap_or_else(|_| ("The judge gave no usable ruling.".into(), None));

    let Some(amended) = amended else { return Ok(dismiss(work, &title, &why)) };
    let reason = work.journal.secrets().redact(&format!("{title}: {why}"));
    let amended = super::style::format_amended(work, &path, amended).await?;
    receipt.amend(&mut work.files, path, &amended, Author::Judge, &reason);
    work.record("judge", &format!("Amended {reason}"));
    work.save(&format!("Amended on appeal. {reason}"))?;
    Ok(true)
}

fn dismiss(work: &mut Workspace, test: &str, why: &str) -> bool {
    let text = format!("The test {test} stands: {why}");
    work.journal.note(&text);
    work.record("judge", &text);
    false
}

/// An appeal's reason, without any line of the product that it quotes.
fn without_code(work: &Workspace, reason: &str) -> String {
    let sources =
        Vec::from_iter(work.analysis.files.iter().filter_map(|it| work.files.decoded(it.path.as_str())));
    let lines = sources.iter().flat_map(|text| text.lines()).map(str::trim).filter(|line| line.len() > 12);
    lines.fold(reason.to_owned(), |reason, line| reason.replace(line, "[code]"))
}

/// `file` with `corrected` in place of `test`. Imports and other tests that the judge repeated are left out.
fn spliced(file: &str, test: &Located, corrected: &str) -> String {
    let (function, given) = (&test.function, syntax::tests(test.path.as_str(), corrected));
    let renamed = given.first().filter(|_| given.len() == 1);
    let text = given.iter().find(|again| again.name == function.name).or(renamed).map_or_else(
        || corrected.to_owned(),
        |again| lines(corrected, again.line, again.last_line).replacen(&again.name, &function.name, 1),
    );
    let indent = |text: &str| text[..text.len() - text.trim_start_matches([' ', '\t']).len()].to_owned();
    let (old, new) = (indent(&test.source), indent(&text));
    let moved = |line: &str| match line {
        "" => "\n".to_owned(),
        _ => format!("{old}{}\n", line.strip_prefix(&new).unwrap_or(line)),
    };
    let body: String = text.lines().map(moved).collect();
    lines(file, 1, function.line - 1) + &body + &lines(file, function.last_line + 1, u32::MAX)
}

/// An amendment may bring no new fault, drop no test and touch no example. The error is addressed to the judge.
fn check_amendment(work: &Workspace, path: &ProjectPath, before: &str, after: &str) -> Result<(), String> {
    let names =
        |text| Vec::from_iter(syntax::tests(path.as_str(), text).into_iter().map(|test| test.full_name));
    let product =
        work.analysis.files.iter().map(|file| (file.path.clone(), File::new(file.stub()))).collect();
    let problems = |text: &str| {
        let tests = Files::from_iter([(path.clone(), File::new(text.to_owned()))]);
        Vec::from_iter(check_tests(&tests, &product, &[]).into_iter().map(|finding| finding.message))
    };
    let known = problems(before);
    if let Some(problem) = problems(after).into_iter().find(|problem| !known.contains(problem)) {
        Err(problem)
    } else if names(after) != names(before) {
        Err("The corrected code must have the same tests, under the same names.".into())
    } else if work.analysis.examples.iter().any(|example| example.is_in(before) && !example.is_in(after)) {
        Err("The user's own examples must stay as they are.".into())
    } else {
        Ok(())
    }
}
