//! The Tester: writes tests from the plan, never from the code, and locks them.

use serde_json::{Value, json};
use tenon_core::analysis::{Example, PlannedFile};
use tenon_core::edits::{Block, read_reply};
use tenon_core::language::{Outcome, Role, TestReport, TestStatus};
use tenon_core::prompt::Excerpt;
use tenon_core::syntax;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{
    Author, EvidenceKind, EvidenceStatus, Proof, Requirement, RequirementStatus, Survivor, check_tests,
    passing_on_stubs,
};
use tenon_llm::Reply;

use super::memory;
use super::workspace::{Workspace, describe};
use crate::runs::{Conversation, Stage, Unusable};
use crate::{Assessment, Files, ProjectPath, Result};

const TRIES: usize = 3;
/// Files whose tests one run strengthens at most.
const MOST_STRENGTHENED: usize = 4;
/// What an interpreter says of a mistake that a compiler would have refused, and the mistake.
const OWN_FAULTS: &[(&[&str], &str)] = &[
    (&["NameError", "ReferenceError"], "A test uses a name that it has not imported or defined"),
    (
        &["positional argument", "unexpected keyword argument"],
        "A test calls a function with other arguments than its interface has",
    ),
];

/// One test file in the making.
struct Suite {
    path: ProjectPath,
    /// Each needs a test in this file.
    requirements: Vec<Requirement>,
    /// The requirement that the Tester is asked about, if there is just one.
    only: Option<String>,
    examples: Vec<Example>,
    conversation: Conversation,
    reply: Option<Reply>,
    tries: usize,
}

pub(super) async fn write_and_lock(work: &mut Workspace<'_>) -> Result<()> {
    work.run.stage(Stage::WriteTests, None);
    let mut requirements = work.analysis.requirements.clone();
    requirements.extend(characterise(work).await?);

    let mut suites = Vec::new();
    for (file, requirements) in work.analysis.clone().test_groups() {
        let own =
            |example: &&Example| requirements.iter().any(|requirement| requirement.id == example.requirement);
        let examples: Vec<Example> = work.analysis.examples.iter().filter(own).cloned().collect();
        let mut suite = Suite::new(work, file, &requirements, json!({ "examples": examples }), Vec::new());
        suite.examples = examples;
        suite.write(work).await?;
        suites.push(suite);
    }
    // In a refinement the new interfaces do not exist yet, so the verdict alone tries the tests on stubs.
    if work.base.is_none() {
        try_on_stubs(work, &mut suites).await?;
    }

    let mut receipt = work.receipt()?;
    let part = &mut receipt.parts[0];
    part.requirements.retain(|earlier| !work.analysis.superseded.contains(&earlier.id));
    part.requirements.extend(requirements);
    let binding =
        work.files.keys().filter(|path| matches!(work.pack.role(*path), Role::Test | Role::Settings));
    receipt.lock(&work.files, binding.cloned());
    receipt.write(&mut work.files);
    work.run.keep(&work.files, "The tests are locked.")
}

impl Suite {
    fn new(
        work: &Workspace,
        file: &PlannedFile,
        requirements: &[Requirement],
        mut values: Value,
        extra: Vec<Excerpt>,
    ) -> Self {
        let label = |number: usize| if number == 1 { String::new() } else { format!("more{number}") };
        let mut free = (1..).map(|number| work.pack.test_for(&file.path, &label(number)));
        let path = free.find(|path| !work.files.contains_key(path)).expect("some label is free");
        values["path"] = json!(path);
        values["file"] = json!({ "path": file.path, "purpose": file.purpose });
        values["requirements"] = json!(requirements);

        let mut excerpts = vec![work.interface(&file.path)];
        excerpts.extend(extra);
        if let Some(base) = &work.base {
            let before = base
                .files
                .text(file.path.as_str())
                .and_then(|text| syntax::outline(file.path.as_str(), text));
            excerpts.push(Excerpt::new(format!("{} (interface before the change)", file.path), before));
            let mut like =
                memory::nearest(&base.files, file.path.as_str(), |path| work.pack.role(path) == Role::Test);
            let stem = file.path.file_name().split('.').next().unwrap_or_default();
            like.sort_by_key(|(path, _)| !path.file_name().contains(stem));
            let start = |text: &str| memory::lines(text, 1, 30);
            excerpts.extend(like.first().map(|(path, text)| {
                Excerpt::new(format!("{path} (how an existing test file starts)"), [start(text)])
            }));
        }
        excerpts.extend(work.interfaces_for(file));
        excerpts.push(work.other_requirements(file));
        let question: Vec<&str> = requirements.iter().map(|requirement| requirement.text.as_str()).collect();
        excerpts.extend(memory::attachments(&work.run.job.request, &question.join(" ")).into_iter().take(4));
        let conversation = Conversation::new("tester", work.brief("tester", values, excerpts));
        Self {
            path,
            requirements: requirements.to_vec(),
            only: requirements.first().filter(|_| requirements.len() == 1).map(|only| only.id.clone()),
            examples: Vec::new(),
            conversation,
            reply: None,
            tries: TRIES,
        }
    }

    /// Asks until the file passes the static checks. If it never does, the last one that has tests stands,
    /// and the verdict says what is wrong with it.
    async fn write(&mut self, work: &mut Workspace<'_>) -> Result<()> {
        let mut told = None;
        while self.tries > 0 {
            self.tries -= 1;
            let problem = match work.run.ask(&self.conversation).await? {
                Ok(reply) => {
                    let taken = self.take(work, &reply.text);
                    self.reply = Some(reply);
                    work.run.keep(&work.files, "Tests, written from the plan.")?;
                    let Err(problem) = taken else { return Ok(()) };
                    problem
                }
                Err(Unusable(problem)) => problem,
            };
            self.refuse(work, &problem)?;
            // Saying the same once more does not help, and there are tests to go on with.
            if told.replace(problem.clone()) == Some(problem) && work.files.contains_key(&self.path) {
                break;
            }
        }
        Ok(())
    }

    fn refuse(&mut self, work: &Workspace, problem: &str) -> Result<()> {
        work.run.note(format!("{} is not good enough yet. {}", self.path, head_and_tail(problem, 400)));
        self.conversation.refuse(work.run, self.reply.take().as_ref(), problem)
    }

    fn take(&self, work: &mut Workspace, reply: &str) -> Result<(), String> {
        let path = self.path.as_str();
        let blocks = read_reply(reply)?.blocks.into_iter().filter_map(|block| match block {
            Block::Whole { text, .. } => Some(text),
            Block::Edit { .. } => None,
        });
        let text = blocks
            .chain([reply.to_owned()].into_iter().filter(|bare| !bare.contains("```")))
            .max_by_key(|text| syntax::tests(path, text).len());
        let text = text
            .filter(|text| !syntax::tests(path, text).is_empty())
            .ok_or("It has no fenced code block with tests in it.")?;
        syntax::parses(path, &text).map_err(|finding| finding.to_string())?;
        let mut text = self.with_examples(work, text);
        // Only in a new project does the plan tell of every module and behaviour that there is.
        if work.pack.id == "python" && work.base.is_none() {
            let request = &work.run.job.request;
            let attached = request.attachments.iter().map(|attachment| attachment.text.as_str());
            let request = attached.chain([request.prompt.as_str()]).collect::<Vec<_>>().join("\n");
            text = work.analysis.mended_python_tests(&text, &request, self.only.as_deref(), &work.pack);
        }
        work.files.write(self.path.clone(), text.clone());

        let tests = Files::from_iter([(self.path.clone(), crate::File::new(text.clone()))]);
        let mut product: Files = work
            .files
            .iter()
            .filter(|(path, _)| work.pack.role(*path) == Role::Source)
            .map(|(path, file)| (path.clone(), file.clone()))
            .collect();
        for file in work
            .analysis
            .files
            .iter()
            .filter(|file| work.base.is_some() && !work.written.contains(&file.path))
        {
            let now = product.text(file.path.as_str()).unwrap_or_default();
            product.write(file.path.clone(), format!("{now}\n{}", file.declarations()));
        }
        let faults = check_tests(&tests, &product, &self.requirements);
        let mut faults: Vec<String> =
            faults.iter().filter(|finding| finding.is_error()).map(ToString::to_string).collect();
        let lacking = self.examples.iter().filter(|example| !example.is_in(&text));
        faults.extend(lacking.map(|example| {
            format!("No test has the user's example exactly: {} gives {}", example.call, example.result)
        }));
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
    }

    /// Gives each of the user's examples that has no test of its own one, where that takes no model.
    fn with_examples(&self, work: &Workspace, mut text: String) -> String {
        let tests = syntax::tests(self.path.as_str(), &text);
        let mut own: Vec<String> =
            tests.iter().map(|test| memory::lines(&text, test.line, test.last_line)).collect();
        own.retain(|source| work.is_users(source));
        for (index, example) in self.examples.iter().enumerate().filter(|_| work.pack.id == "python") {
            if let Some(test) = example.as_python_test(index + 1)
                && !own.iter().any(|source| example.is_in(source))
            {
                text = format!("{}\n\n\n{test}", text.trim_end());
            }
        }
        text
    }

    /// What running this file on stubs showed to be wrong with it.
    fn fault_on_stubs(&self, report: &TestReport) -> Option<String> {
        if report.status != TestStatus::Finished {
            let stem = self.path.file_name().split('.').next().unwrap_or_default();
            return report
                .output
                .contains(stem)
                .then(|| format!("The tests do not load:\n{}", head_and_tail(&report.output, 2000)));
        }
        // A stub names and calls nothing, so these faults are the test's own, and no implementation could pass it.
        for test in report.tests.iter().filter(|test| test.name.contains(self.path.as_str())) {
            let message = test.message.as_deref().unwrap_or_default();
            let is_shown = |(signs, _): &&(&[&str], &str)| signs.iter().any(|sign| message.contains(sign));
            if let Some((_, fault)) = OWN_FAULTS.iter().find(is_shown) {
                return Some(format!("{fault}:\n{}", describe(test)));
            }
        }
        let hollow = passing_on_stubs(report, &self.requirements);
        (!hollow.is_empty()).then(|| {
            format!("The tests of {} pass although every function only raises an error. Call the project's code and check its results.", hollow.join(", "))
        })
    }
}

/// Tests must load, and must fail while every function is a stub.
async fn try_on_stubs(work: &mut Workspace<'_>, suites: &mut [Suite]) -> Result<()> {
    while let Some(report) = work.test(&work.files).await? {
        let mut rewritten = false;
        for suite in suites.iter_mut().filter(|suite| suite.tries > 0) {
            if let Some(fault) = suite.fault_on_stubs(&report) {
                suite.refuse(work, &fault)?;
                suite.write(work).await?;
                rewritten = true;
            }
        }
        if !rewritten {
            break;
        }
    }
    Ok(())
}

/// Code without tests first gets tests of what it does now. This is the one time that the Tester reads code.
async fn characterise(work: &mut Workspace<'_>) -> Result<Vec<Requirement>> {
    let Some(base) = work.base.as_ref().filter(|_| work.test_functions().is_empty()) else {
        return Ok(Vec::new());
    };
    let before = base.files.clone();
    let mut added: Vec<Requirement> = Vec::new();
    let last = work
        .analysis
        .requirements
        .iter()
        .filter_map(|r| r.id.strip_prefix('R')?.parse::<usize>().ok())
        .max()
        .unwrap_or(0);
    for file in &work.analysis.files.clone() {
        let Some(text) =
            before.text(file.path.as_str()).filter(|_| work.pack.role(&file.path) == Role::Source)
        else {
            continue;
        };
        let requirement = Requirement {
            id: format!("R{}", last + added.len() + 1),
            text: format!("What {} did before still holds, except where the request changes it.", file.path),
            proof: Proof::Test,
            steps: None,
            tests: Vec::new(),
        };
        let code = vec![memory::file(&file.path, text, &work.run.job.request.prompt)];
        let current = PlannedFile { interface: String::new(), ..file.clone() };
        let mut suite = Suite::new(
            work,
            &current,
            std::slice::from_ref(&requirement),
            json!({ "characterise": true }),
            code,
        );
        let holds = loop {
            suite.write(work).await?;
            let Some(tests) = work.files.get(&suite.path) else { break false };
            let mut trial = before.clone();
            trial.insert(suite.path.clone(), tests.clone());
            let Some(report) = work.test(&trial).await?.filter(|report| !report.passed()) else { break true };
            if suite.tries == 0 {
                break false;
            }
            let failed: Vec<String> = report
                .tests
                .iter()
                .filter(|test| test.outcome == Outcome::Failed)
                .take(4)
                .map(describe)
                .collect();
            let shown =
                if failed.is_empty() { head_and_tail(&report.output, 2000) } else { failed.join("\n") };
            suite.refuse(work, &format!("These tests must pass on the code as it is now, but:\n{shown}"))?;
        };
        if holds {
            added.push(requirement);
        } else {
            work.files.remove(&suite.path);
            work.suggestions.push(format!(
                "No tests of what {} did before could be written, so nothing shows that it still does it.",
                file.path
            ));
        }
    }
    Ok(added)
}

/// Asks for more tests where the verdict found the present ones wanting. Says whether any were added.
pub(super) async fn strengthen(work: &mut Workspace<'_>, assessment: &Assessment) -> Result<bool> {
    let is_missing = |kind| assessment.status(kind) == Some(EvidenceStatus::Missing);
    let survivors = assessment
        .mutants
        .iter()
        .flat_map(|score| &score.survivors)
        .filter(|_| is_missing(EvidenceKind::Mutants));
    let untested = |id: &String| {
        work.can_run
            && assessment.tests.is_some()
            && assessment.requirements.iter().any(|r| r.id == *id && r.status == RequirementStatus::Untested)
    };
    let mut wanting = Vec::new();
    for file in &work.analysis.files {
        let mut gaps: Vec<String> = survivors
            .clone()
            .filter(|mutant| mutant.path == file.path.as_str())
            .map(|mutant| behaviour(work, mutant))
            .collect();
        gaps.dedup();
        let lacking: Vec<Requirement> =
            work.analysis.requirements_of(file).into_iter().filter(|r| untested(&r.id)).collect();
        if !gaps.is_empty() || !lacking.is_empty() {
            wanting.push((file.clone(), gaps, lacking));
        }
    }
    wanting.sort_by_key(|(_, gaps, lacking)| std::cmp::Reverse((lacking.len(), gaps.len())));

    let mut added = false;
    for (file, gaps, lacking) in wanting.into_iter().take(MOST_STRENGTHENED) {
        work.run.stage(Stage::WriteTests, Some(work.round + 1));
        let mut shown = work.analysis.requirements_of(&file);
        if shown.is_empty() {
            shown = work.analysis.requirements.clone();
        }
        let mut suite = Suite::new(work, &file, &shown, json!({ "gaps": gaps, "more": true }), Vec::new());
        (suite.requirements, suite.tries) = (lacking, 2);
        suite.write(work).await?;
        if let Some(text) = work.files.remove(&suite.path).as_ref().and_then(crate::File::text) {
            let reason =
                format!("More tests of {}, where the first ones left behaviour unchecked.", file.path);
            work.receipt()?.amend(&mut work.files, suite.path, text, Author::Tester, &reason);
            work.record("tester", &reason);
            work.run.keep(&work.files, &reason)?;
            added = true;
        }
    }
    Ok(added)
}

/// A surviving mutant as behaviour: which function, and what kind of slip. Its code stays unseen.
fn behaviour(work: &Workspace, mutant: &Survivor) -> String {
    let items = syntax::items(&mutant.path, work.files.text(&mutant.path).unwrap_or_default());
    let inside = items
        .iter()
        .filter(|item| (item.first_line..=item.last_line).contains(&mutant.line))
        .max_by_key(|item| item.depth);
    let marks = |text: &str, wanted: fn(&char) -> bool| text.chars().filter(wanted).collect::<String>();
    let differs = |wanted: fn(&char) -> bool| marks(&mutant.before, wanted) != marks(&mutant.after, wanted);
    let slip = if differs(|c| c.is_alphabetic()) {
        "one of its decisions is reversed, or one of its cases returns another value"
    } else if differs(|c| "<>=!".contains(*c)) {
        "one of its comparisons is wrong, perhaps only at the boundary"
    } else if differs(char::is_ascii_digit) {
        "one of its numbers is slightly off"
    } else {
        "one of its calculations uses the wrong operator"
    };
    format!("{}: {slip}", inside.map_or(mutant.path.as_str(), |item| &item.name))
}
