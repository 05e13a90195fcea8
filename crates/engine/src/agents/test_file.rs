//! One test file in the making: asked of the Tester, checked, and sent back until it is good enough.

use itertools::Itertools as _;
use serde_json::{Value, json};
use tenon_core::analysis::{Demand, Mend, PlannedFile};
use tenon_core::edits::{Block, read_reply};
use tenon_core::language::{Pack, TestReport, TestStatus};
use tenon_core::paths::PathClass;
use tenon_core::prompt::Excerpt;
use tenon_core::syntax;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{Requirement, check_tests, passing_on_stubs};

use super::conversation::{Means, Task, Turn, converse, send_back};
use super::documents;
use super::tools::{self, Action, Needs};
use super::workspace::{Workspace, describe};
use crate::journal::Conversation;
use crate::models::Role;
use crate::{File, Files, ProjectPath, Result};

/// What an interpreter says of a mistake that a compiler would have refused, and the mistake.
const OWN_MISTAKES: &[(&[&str], &str)] = &[
    (&["NameError", "ReferenceError"], "A test uses a name that it has not imported or defined"),
    (
        &["positional argument", "unexpected keyword argument"],
        "A test calls a function with other arguments than its interface has",
    ),
];

pub(super) struct TestFile {
    pub path: ProjectPath,
    /// Those that the Tester is asked about.
    requirements: Vec<Requirement>,
    /// Those that must have a test in this file.
    pub required: Vec<Requirement>,
    pub conversation: Conversation,
    /// What to tell the user of the tests that a mend dropped from the latest version.
    pub dropped: Vec<String>,
}

impl TestFile {
    /// `values` and `extra` are for the Tester's prompt.
    pub async fn new(
        work: &Workspace<'_>,
        file: &PlannedFile,
        requirements: Vec<Requirement>,
        mut values: Value,
        extra: Vec<Excerpt>,
    ) -> Result<Self> {
        let examples = if work.request.work.baseline().is_some() { &work.files } else { &Files::new() };
        let path = work.place_for_tests(examples, &file.path);
        values["test_names"] = test_names(&requirements, |_| Some(work.parts.pack_of(&file.path)));
        values["path"] = json!(path);
        values["file"] = json!({ "path": file.path, "purpose": file.purpose });
        values["requirements"] = json!(requirements);

        let mut conversation = work.conversation(Role::Tester, "tester", 3).await?;
        let question = requirements.iter().map(|requirement| &requirement.text).join(" ");
        let mut shown = [vec![work.interface(&file.path)], extra].concat();
        if work.request.work.existing().is_some() {
            let [_, before] = work.interfaces_of_change(file);
            let mut like = work.test_to_follow(&file.path, "");
            like.iter_mut().for_each(|it| {
                *it = Excerpt::new(format!("{} (how an existing test file starts)", it.title), it.forms.pop())
            });
            shown.extend([before].into_iter().chain(like));
        }
        if work.request.work.existing().is_some() || !work.request.attached.is_empty() {
            tools::offer(&mut conversation, Needs::default());
        }
        shown.extend(work.interfaces_for(file));
        shown.push(work.other_requirements(file));
        shown.extend(documents::excerpts(work.request, &question, conversation.profile.explores));
        conversation.brief.add(values, shown);
        Ok(Self { path, required: requirements.clone(), requirements, conversation, dropped: Vec::new() })
    }

    /// Asks until the file passes the static checks. If it never does, the last one that has tests stands,
    /// and the verdict says what is wrong with it.
    pub async fn write(&mut self, work: &mut Workspace<'_>) -> Result<()> {
        let Self { path, requirements, required, conversation, dropped } = self;
        let mut visible = work.files.clone();
        visible.retain(|path, _| {
            work.parts.class(path).is_test_side() || work.parts.class(path) == PathClass::Document
        });
        let (means, mends) = (Means { runner: None, ..work.means() }, conversation.profile.mends.clone());
        let mut task = Writing { work, visible, path, requirements, required, mends, dropped, given: None };
        converse(means, conversation, &mut task).await.map(drop)
    }

    /// Asks for the file again, if a try is left. Says whether one was.
    pub async fn rewrite(&mut self, work: &mut Workspace<'_>, problem: &str) -> Result<bool> {
        if self.conversation.tries <= 1 {
            return Ok(false);
        }
        self.conversation.tries -= 1;
        work.journal.note(format!("{} is not good enough yet. {}", self.path, head_and_tail(problem, 400)));
        send_back(work.journal, &mut self.conversation, problem)?;
        self.write(work).await.map(|()| true)
    }

    /// What running this file on stubs showed to be wrong with it.
    pub fn problem_on_stubs(&self, report: &TestReport) -> Option<String> {
        if report.status != TestStatus::Finished {
            let is_named = report.output.contains(self.path.file_name().split('.').next()?);
            return is_named
                .then(|| format!("The tests do not load:\n{}", head_and_tail(&report.output, 2000)));
        }
        // A stub names and calls nothing, so these mistakes are the test's own, and no code could pass it.
        for test in report.tests.iter().filter(|test| test.name.contains(self.path.as_str())) {
            let message = test.message.as_deref().unwrap_or_default();
            let is_shown = |(signs, _): &&(&[&str], &str)| signs.iter().any(|sign| message.contains(sign));
            if let Some((_, mistake)) = OWN_MISTAKES.iter().find(is_shown) {
                return Some(format!("{mistake}:\n{}", describe(std::slice::from_ref(test)).concat()));
            }
        }
        let ids = passing_on_stubs(report, &self.required).join(", ");
        let advice = "Call the project's code and check its results.";
        (!ids.is_empty()).then(|| {
            format!("The tests of {ids} pass although every function only raises an error. {advice}")
        })
    }
}

/// For each requirement's id, how a test of it is named in the language that `pack_of` gives for that id.
pub(super) fn test_names<'a>(
    requirements: &[Requirement],
    pack_of: impl Fn(&str) -> Option<&'a Pack>,
) -> Value {
    requirements.iter().filter_map(|it| Some((&it.id, pack_of(&it.id)?.test_name(&it.id)?))).collect()
}

struct Writing<'a, 'w> {
    work: &'a mut Workspace<'w>,
    /// The Tester never sees the code.
    visible: Files,
    path: &'a ProjectPath,
    requirements: &'a [Requirement],
    required: &'a [Requirement],
    mends: Vec<Mend>,
    dropped: &'a mut Vec<String>,
    given: Option<String>,
}

impl Task for Writing<'_, '_> {
    type Output = ();

    fn files(&self) -> &Files {
        &self.visible
    }

    fn act(&mut self, action: Result<Action, String>) -> Result<String, String> {
        self.given = Some(action?.into_text());
        Ok("Received.".into())
    }

    fn end_turn(&mut self, turn: &mut Turn) -> Result<Result<Option<()>, String>> {
        let Some(text) = turn.text(self.given.take()) else { return Ok(Ok(None)) };
        let taken = self.take(&text);
        self.work.save("Tests, written from the plan.")?;
        Ok(taken.map(Some).map_err(|problem| turn.refusal().unwrap_or(problem)))
    }

    fn stops_on_repeat(&self) -> bool {
        self.work.files.contains_key(self.path)
    }
}

impl Writing<'_, '_> {
    fn take(&mut self, reply: &str) -> Result<(), String> {
        let (work, name) = (&mut *self.work, self.path.as_str());
        let blocks = read_reply(reply)?.blocks.into_iter().filter_map(Block::into_whole);
        // The last of equals is taken, so a block wins over the whole reply that it is part of.
        let texts = (!reply.contains("```")).then(|| reply.to_owned()).into_iter().chain(blocks);
        let best = texts.map(|text| (syntax::tests(name, &text).len(), text)).max_by_key(|(tests, _)| *tests);
        let (_, text) =
            best.filter(|(tests, _)| *tests > 0).ok_or("It has no fenced code block with tests in it.")?;
        syntax::parses(name, &text).map_err(|finding| finding.to_string())?;
        let (text, dropped) = work.mend(&self.mends, self.path, text, Some(self.requirements));
        *self.dropped = dropped;
        let bytes = work.journal.secrets().checked_save(name, None, &text)?;
        work.files.write(self.path.clone(), bytes);

        let tests = Files::from_iter([(self.path.clone(), File::new(text))]);
        let findings = check_tests(&tests, &work.declarations(), self.required);
        let mut errors = Vec::from_iter(findings.iter().filter(|it| it.is_error()).map(ToString::to_string));
        let request = work.request_so_far();
        for test in work.test_functions(|path| path == self.path && work.request.work.is_first()) {
            if work.analysis.demand(&request, &test.source, &[]) == Demand::Invented {
                let name = &test.function.name;
                errors.push(format!(
                    "{name} expects an error that neither the request nor the plan gives. Leave that out."
                ));
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors.join("\n")) }
    }
}
