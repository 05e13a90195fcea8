//! One test file in the making: asked of the Tester, mended, checked, and sent back until it is good enough.

use serde_json::{Value, json};
use tenon_core::analysis::{Example, PlannedFile};
use tenon_core::edits::{Block, read_reply};
use tenon_core::language::{TestReport, TestStatus};
use tenon_core::paths::PathClass;
use tenon_core::prompt::Excerpt;
use tenon_core::syntax;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{Requirement, check_tests, passing_on_stubs};
use tenon_llm::Reply;

use super::memory;
use super::workspace::{Workspace, describe};
use crate::runs::{Conversation, Unusable};
use crate::{Files, ProjectPath, Result};

const TRIES: usize = 3;
/// What an interpreter says of a mistake that a compiler would have refused, and the mistake.
const OWN_FAULTS: &[(&[&str], &str)] = &[
    (&["NameError", "ReferenceError"], "A test uses a name that it has not imported or defined"),
    (
        &["positional argument", "unexpected keyword argument"],
        "A test calls a function with other arguments than its interface has",
    ),
];

pub(super) struct Suite {
    pub path: ProjectPath,
    /// Each needs a test in this file.
    pub requirements: Vec<Requirement>,
    /// The requirement that the Tester is asked about, if there is just one.
    only: Option<String>,
    pub examples: Vec<Example>,
    /// What the user is to be told of tests that were taken out of the latest version.
    left_out: Vec<String>,
    conversation: Conversation,
    reply: Option<Reply>,
    pub tries: usize,
}

impl Suite {
    pub fn new(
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
        let names =
            requirements.iter().filter_map(|r| Some((r.id.clone(), work.pack.test_name(&r.id)?.into())));
        values["test_names"] = Value::Object(names.collect());

        let mut excerpts = vec![work.interface(&file.path)];
        excerpts.extend(extra);
        if let Some(base) = &work.base {
            let before = base
                .files
                .decoded(file.path.as_str())
                .and_then(|text| syntax::outline(file.path.as_str(), &text));
            excerpts.push(Excerpt::new(format!("{} (interface before the change)", file.path), before));
            let mut like =
                memory::nearest(&base.files, file.path.as_str(), |path| work.pack.class(path).is_test_side());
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
            left_out: Vec::new(),
            conversation,
            reply: None,
            tries: TRIES,
        }
    }

    /// Asks until the file passes the static checks. If it never does, the last one that has tests stands,
    /// and the verdict says what is wrong with it.
    pub async fn write(&mut self, work: &mut Workspace<'_>) -> Result<()> {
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

    pub fn refuse(&mut self, work: &Workspace, problem: &str) -> Result<()> {
        work.run.note(format!("{} is not good enough yet. {}", self.path, head_and_tail(problem, 400)));
        self.conversation.refuse(work.run, self.reply.take().as_ref(), problem)
    }

    fn take(&mut self, work: &mut Workspace, reply: &str) -> Result<(), String> {
        let path = self.path.as_str();
        let blocks = read_reply(reply)?.blocks.into_iter().filter_map(|block| match block {
            Block::Whole { text, .. } => Some(text),
            Block::Edit { .. } => None,
        });
        let text = blocks
            .chain([reply.to_owned()].into_iter().filter(|bare| !bare.contains("```")))
            .max_by_key(|text| syntax::tests(path, text).len());
        let mut text = text
            .filter(|text| !syntax::tests(path, text).is_empty())
            .ok_or("It has no fenced code block with tests in it.")?;
        syntax::parses(path, &text).map_err(|finding| finding.to_string())?;
        // Only in a new project does the plan tell of every module and behaviour that there is.
        if work.base.is_none() {
            let request = work.run.job.request.texts().collect::<Vec<_>>().join("\n");
            let mended =
                work.analysis.mended_tests(&self.path, text, &request, self.only.as_deref(), &work.pack);
            (text, self.left_out) = (mended.text, mended.left_out);
        }
        let bytes = work.run.secrets().checked_save(path, None, &text)?;
        work.files.write(self.path.clone(), bytes);

        let tests = Files::from_iter([(self.path.clone(), crate::File::new(text.clone()))]);
        let mut product: Files = work
            .files
            .iter()
            .filter(|(path, _)| work.pack.class(*path) == PathClass::Source)
            .map(|(path, file)| (path.clone(), file.clone()))
            .collect();
        for file in work
            .analysis
            .files
            .iter()
            .filter(|file| work.base.is_some() && !work.written.contains(&file.path))
        {
            let now = product.decoded(file.path.as_str()).unwrap_or_default().into_owned();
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

    /// Tells the user of the tests that were taken out, now and in the report.
    pub fn tell(&self, work: &mut Workspace) {
        self.left_out.iter().for_each(|text| work.run.note(text));
        work.suggestions.extend_from_slice(&self.left_out);
    }

    /// What running this file on stubs showed to be wrong with it.
    pub fn fault_on_stubs(&self, report: &TestReport) -> Option<String> {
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
