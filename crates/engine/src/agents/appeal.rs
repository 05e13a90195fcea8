//! Appeals against locked tests, heard by a judge that sees the request and the test but never the code.

use itertools::Itertools as _;
use serde_json::json;
use tenon_core::analysis::PlannedFile;
use tenon_core::examples::Example;
use tenon_core::prompt::{Excerpt, schema};
use tenon_core::ruling::{Decision, Ruling};
use tenon_core::syntax;
use tenon_core::verdict::{Author, Requirement, check_tests};

use super::test_lookup::{Located, first_line, lines};
use super::tools::Needs;
use super::workspace::{Failure, Workspace};
use super::{ask_for, disputes, overruled, tools};
use crate::models::Role;
use crate::{File, Files, ProjectPath, Result};

/// Amendments that the judge may make in one run, besides those to tests that the request, an answer or drafts speak against.
const MAX_AMENDMENTS: usize = 3;

/// What is held against a test.
pub(super) enum Objection<'a> {
    Reason(&'a str),
    /// This many drafts fail it, and agree on these results of its calls.
    Drafts {
        failing: usize,
        results: Vec<Example>,
    },
    /// The user has answered otherwise than the code and its tests had guessed.
    Answers(Vec<Example>),
}

impl Objection<'_> {
    /// What the calls give if it is upheld.
    fn results(&self) -> &[Example] {
        match self {
            Self::Reason(_) => &[],
            Self::Drafts { results, .. } | Self::Answers(results) => results,
        }
    }

    fn text(&self, work: &Workspace) -> String {
        let results = stated(self.results());
        match self {
            Self::Reason(reason) => without_code(work, reason),
            Self::Drafts { failing, .. } => {
                let agreed =
                    if results.is_empty() { results } else { format!(" They agree that {results}.") };
                format!("{failing} independent implementations of the request all fail this test.{agreed}")
            }
            Self::Answers(_) => {
                format!("The user has since decided that {results}, and the test assumes otherwise.")
            }
        }
    }
}

pub(super) fn stated(results: &[Example]) -> String {
    results.iter().take(8).map(|it| format!("{} gives {}", it.call, it.result)).join("; ")
}

/// Appeals the failing tests that the request, an answer or the drafts speak against; and with `all`, the others too.
/// Says whether one was amended.
pub(super) async fn automatic(work: &mut Workspace<'_>, failure: &Failure, all: bool) -> Result<bool> {
    let before = work.files.clone();
    let tests = failure.tests.iter().filter_map(|test| work.locate(&test.name));
    let tests = tests.filter(|test| !work.appealed.contains(&test.id())).collect();
    disputes::appeal_tests(work, tests).await?;
    for (index, test) in failure.tests.iter().enumerate() {
        let objection = if work.superseded().any(|requirement| requirement.has_case(test)) {
            Objection::Reason("The request changes the behaviour that this test expects.")
        } else if !work.corrections.is_empty() && !failure.an_example_fails {
            Objection::Answers(work.corrections.clone())
        } else if all && index < MAX_AMENDMENTS {
            Objection::Reason("Two separate implementations both fail this test.")
        } else {
            continue;
        };
        hear(work, &test.name, objection).await?;
    }
    Ok(work.files != before)
}

/// `name` is a test, or a locked test file that does not load. Says whether it fell: it was amended or, against
/// evidence, found wrong with no correction that could be used.
pub(super) async fn hear(work: &mut Workspace<'_>, name: &str, objection: Objection<'_>) -> Result<bool> {
    let has_evidence = !matches!(objection, Objection::Reason(_));
    let (mut receipt, test) = (work.receipt()?, work.locate(name));
    let has_tests = |path: &ProjectPath| !work.test_functions(|it| it == path).is_empty();
    let file = || tenon_core::edits::resolve(name, receipt.locked.keys()).ok().filter(has_tests);
    let Some(path) = test.as_ref().map(|test| test.path.clone()).or_else(file) else {
        return Ok(dismiss(work, name, "there is no such test"));
    };
    let text = work.files.decoded(path.as_str()).unwrap_or_default().into_owned();
    let source = &test.as_ref().map_or(text.clone(), |test| work.with_marks(test));
    let title = test.as_ref().map_or(path.to_string(), |test| test.function.full_name.clone());
    let existing = work.request.work.existing();
    let earlier = existing.and_then(|it| it.receipt.as_ref()).map_or(&[][..], |receipt| &receipt.amendments);
    let made = receipt.amendments.iter().filter(|it| it.by == Author::Judge && !earlier.contains(it)).count();
    if test.as_ref().is_some_and(|test| work.is_users(&test.source)) {
        return Ok(dismiss(work, &title, "it is the user's own example"));
    } else if made >= MAX_AMENDMENTS
        && !has_evidence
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
    // A model's plan may hold the very misreading that is in question.
    let hides_plan = has_evidence && !work.request.is_users_plan;
    let outline =
        |file: &PlannedFile| file.bare_outline().filter(|_| hides_plan).unwrap_or_else(|| file.outline());
    let shown =
        planned.take(8).map(|file| Excerpt::new(format!("{} (interface)", file.path), [outline(file)]));
    let (reason, requirements) = (objection.text(work), Vec::from_iter(requirements.filter(|_| !hides_plan)));
    let values = json!({ "test": source, "whole_file": test.is_none(), "reason": reason, "requirements": requirements });
    let shown = Vec::from_iter(shown);
    let mut conversation = work.conversation(Role::Judge, "judge", 2).await?;
    conversation.brief.add(values, shown);
    if hides_plan {
        for sentences in ["assumptions", "edge_cases"] {
            conversation.brief.values["project"][sentences] = json!([]);
        }
    }
    tools::offer(&mut conversation, Needs { result: Some(schema::<Ruling>(&[])), ..Needs::default() });
    let mut is_wrong = false;
    let read = |reply: &tenon_llm::Reply| {
        let Ruling { ruling, reason, corrected } = Ruling::read(&reply.text)?;
        is_wrong = ruling == Decision::Wrong;
        if !is_wrong {
            return Ok((reason, None));
        } else if corrected.trim().is_empty() {
            return Err("It lacks the corrected test, in a fenced code block.".into());
        }
        let amended = test.as_ref().map_or(corrected.clone(), |test| spliced(&text, test, &corrected));
        check_amendment(work, &path, &text, &amended)?;
        let bytes = work.journal.secrets().checked_save(path.as_str(), work.files.get(&path), &amended)?;
        Ok((reason, amended.lines().ne(text.lines()).then_some(bytes)))
    };
    let ruled = ask_for(work.journal.into(), &mut conversation, &Files::new(), read).await?;
    let (why, amended) = ruled.unwrap_or_else(|_| ("The judge gave no usable ruling.".into(), None));

    let amended = match amended {
        Some(amended) => amended,
        None if is_wrong && has_evidence => return Ok(true),
        None => return Ok(dismiss(work, &title, &why)),
    };
    let reason = work.journal.secrets().redact(&format!("{title}: {why}"));
    let amended = super::style::format_amended(work, &path, amended).await?;
    receipt.amend(&mut work.files, path, &amended, Author::Judge, &reason);
    if let Some(test) = test.filter(|_| has_evidence) {
        overruled::correct_plan(work, &test, objection.results())?;
    }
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

/// `file` with `corrected` in place of `test`. Imports and other tests that the judge repeated are left out, and
/// decorators that it did not repeat stay.
fn spliced(file: &str, test: &Located, corrected: &str) -> String {
    let (function, given) = (&test.function, syntax::tests(test.path.as_str(), corrected));
    let renamed = given.first().filter(|_| given.len() == 1);
    let again = given.iter().find(|again| again.name == function.name).or(renamed);
    let start = again.map(|again| first_line(&test.path, corrected, again));
    let text = again.zip(start).map_or_else(
        || corrected.to_owned(),
        |(again, start)| lines(corrected, start, again.last_line).replacen(&again.name, &function.name, 1),
    );
    let first = if start == again.map(|again| again.line) {
        function.line
    } else {
        first_line(&test.path, file, function)
    };
    let indent = |text: &str| text[..text.len() - text.trim_start_matches([' ', '\t']).len()].to_owned();
    let (old, new) = (indent(&test.source), indent(&text));
    let moved = |line: &str| match line {
        "" => "\n".to_owned(),
        _ => format!("{old}{}\n", line.strip_prefix(&new).unwrap_or(line)),
    };
    let body: String = text.lines().map(moved).collect();
    lines(file, 1, first - 1) + &body + &lines(file, function.last_line + 1, u32::MAX)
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
