//! The project as the loop has it now.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools as _;
use serde::Serialize;
use tenon_core::analysis::{Analysis, Mend, Mending, place_for_tests};
use tenon_core::changes::differences;
use tenon_core::examples::{Example, ExampleStatus};
use tenon_core::language::{Outcome, Part, Parts, TestCase, TestStatus};
use tenon_core::paths::PathClass;
use tenon_core::syntax::{self, TestFunction};
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{EvidenceKind, EvidenceStatus, Receipt, Requirement};

use super::conversation::Means;
use super::drafter::Drafts;
use super::{Request, Runner, Scope, locks, style};
use crate::events::{EventKind, Stage};
use crate::execution::InstallStatus;
use crate::journal::Journal;
use crate::models::Role;
use crate::{Assessment, Files, Finding, ProjectPath, Result, Verdict};

/// A version with its verdict.
#[derive(Clone)]
pub(super) struct Attempt {
    pub files: Files,
    pub analysis: Analysis,
    pub assessment: Assessment,
}

impl Attempt {
    pub fn rank(&self) -> u8 {
        match self.assessment.verdict {
            Verdict::Verified | Verdict::Validated => 2,
            Verdict::Unproven => 1,
            _ => 0,
        }
    }

    pub fn failed_examples(&self) -> usize {
        self.assessment.examples.iter().filter(|example| example.status == ExampleStatus::Failed).count()
    }

    /// Higher is better: the verdict, tests that ran, the user's examples, tests that passed, fewer other errors.
    pub fn score(&self) -> impl Ord {
        let tests = self.assessment.tests.as_ref().filter(|report| report.status == TestStatus::Finished);
        let errors = self.assessment.findings.iter().filter(|finding| finding.is_error()).count();
        let passed = tests.map(|report| (Reverse(self.failed_examples()), report.count(Outcome::Passed)));
        (self.rank(), passed, Reverse(errors))
    }
}

/// What fails, as the agents are told.
pub(super) struct Failure {
    pub text: String,
    pub tests: Vec<TestCase>,
    /// The ids of the requirements whose tests fail.
    pub requirements: Vec<String>,
    pub an_example_fails: bool,
}

impl From<String> for Failure {
    fn from(text: String) -> Self {
        Self { text, tests: Vec::new(), requirements: Vec::new(), an_example_fails: false }
    }
}

/// One line of the run's history, for the Debugger and for the report.
#[derive(Serialize)]
pub(super) struct Entry {
    pub round: u32,
    pub by: &'static str,
    pub text: String,
}

pub(super) struct Workspace<'a> {
    pub journal: &'a Journal,
    pub runner: &'a Runner<'a>,
    pub parts: &'a Parts,
    pub request: &'a Request,
    pub analysis: Analysis,
    pub scope: Scope,
    /// With the receipt, once the tests are locked.
    pub files: Files,
    /// The planned files that an agent has written.
    pub written: BTreeSet<ProjectPath>,
    /// The tests that the judge has ruled on.
    pub appealed: BTreeSet<String>,
    pub drafts: Drafts,
    /// The user's answers that the code had guessed wrongly.
    pub corrections: Vec<Example>,
    pub history: Vec<Entry>,
    /// The checks that were left out, as sentences.
    pub skipped: Vec<String>,
    /// Shown with the verdict.
    pub warnings: Vec<Finding>,
    /// Shown in the report.
    pub suggestions: Vec<String>,
    pub round: u32,
    /// The notes about the formatter and the linter that the user has had.
    pub told: BTreeSet<String>,
}

impl<'a> Workspace<'a> {
    pub fn new(runner: &'a Runner<'a>, request: &'a Request, analysis: Analysis) -> Result<Self> {
        let files = request.work.existing().map(|existing| existing.files.clone()).unwrap_or_default();
        runner.journal.begin_with(&files);
        Ok(Self {
            journal: runner.journal,
            runner,
            parts: &runner.parts,
            request,
            analysis,
            scope: Scope::new(&request.only, files.keys())?,
            files,
            written: BTreeSet::new(),
            appealed: BTreeSet::new(),
            drafts: Drafts::default(),
            corrections: Vec::new(),
            history: Vec::new(),
            skipped: request.skipped(),
            warnings: Vec::new(),
            suggestions: Vec::new(),
            round: 0,
            told: BTreeSet::new(),
        })
    }

    /// Adds the manifests and, for a model that is to write them one by one, a stub for each new source file.
    pub async fn scaffold(&mut self) -> Result<()> {
        let before = std::mem::take(&mut self.files);
        self.files = self.analysis.manifests(self.parts, &before)?;
        self.written.extend(
            differences(&before, &self.files).filter(|_| !before.is_empty()).map(|(path, ..)| path.clone()),
        );
        if self.explores(Role::Writer).await? {
            return self.save("The plan's libraries.");
        }
        for file in &self.analysis.files {
            // In most compiled languages an empty file does not build.
            let has_interface = !file.interface.trim().is_empty();
            if has_interface && self.is_source(&file.path) && !before.contains_key(&file.path) {
                self.files.write(file.path.clone(), file.stub());
            }
        }
        self.save("The scaffold, with a stub for each planned file.")
    }

    /// Whether the role takes on a whole change by looking around, instead of being given one file at a time.
    pub async fn explores(&self, role: Role) -> Result<bool> {
        Ok(self.request.work.is_explored(&self.journal.profile(role).await?))
    }

    pub fn means(&self) -> Means<'a> {
        Means { journal: self.journal, runner: Some(self.runner), attached: Some(&self.request.attached) }
    }

    /// The prompt or, for a plan that came without one, its objective.
    pub fn request_text(&self) -> &str {
        if self.request.prompt.is_empty() { &self.analysis.objective } else { &self.request.prompt }
    }

    /// All that the user wrote, with their examples and answers.
    pub fn request_so_far(&self) -> String {
        let results = self.analysis.examples.iter().map(|example| example.result.as_str());
        self.request.texts().chain([self.request_text()]).chain(results).unique().join("\n")
    }

    /// What the plan says, if the user wrote or approved it. It is then a part of the request.
    pub fn users_plan(&self) -> Vec<&String> {
        let Analysis { requirements, assumptions, edge_cases, .. } = &self.analysis;
        let all = requirements.iter().map(|it| &it.text).chain(assumptions).chain(edge_cases);
        all.filter(|_| self.request.is_users_plan).unique().collect()
    }

    /// The part that holds `path`, or else the main one.
    pub fn part_of(&self, path: &ProjectPath) -> &'a Part {
        self.parts.of(path).unwrap_or(self.parts.main())
    }

    pub fn is_source(&self, path: &ProjectPath) -> bool {
        self.parts.class(path) == PathClass::Source
    }

    /// Whether the file is for the Tester to change: tests, their fixtures, and settings that are test code.
    pub fn is_testers(&self, path: &ProjectPath) -> bool {
        let class = self.parts.class(path);
        class.is_test_side() || class == PathClass::Settings && PathClass::of(path.as_str()).is_test_side()
    }

    /// A free path for new tests of `source`, placed like those among `examples`.
    pub fn place_for_tests(&self, examples: &Files, source: &ProjectPath) -> ProjectPath {
        // Custom tools share a module, so each one's tests are named after the tool.
        let tool = self.request.tool.as_ref().and_then(|id| ProjectPath::new(format!("{id}_tool.py")).ok());
        place_for_tests(self.parts, examples, tool.as_ref().unwrap_or(source), |path| {
            !self.files.contains_key(path)
        })
    }

    pub fn may_hold_tests(&self, path: &ProjectPath) -> bool {
        self.parts.class(path) == PathClass::Test
            || self.is_source(path) && syntax::runner(path.as_str()).has_inline_tests
    }

    /// The earlier requirements that the request overrules.
    pub fn superseded(&self) -> impl Iterator<Item = &Requirement> {
        let earlier = self
            .request
            .work
            .existing()
            .into_iter()
            .flat_map(|it| &it.receipt)
            .flat_map(Receipt::requirements);
        earlier.filter(|requirement| self.analysis.superseded.contains(&requirement.id))
    }

    pub fn is_overruled(&self, path: &ProjectPath, test: &TestFunction) -> bool {
        self.superseded().any(|requirement| requirement.has_test(path, test))
    }

    /// Installs what differs from the manifests of `before`, and keeps the lock files. Gives the output of a failure
    /// that is the project's own.
    pub async fn install(&mut self, before: &Files) -> Result<Option<String>> {
        let manifests = differences(before, &self.files).map(|(path, ..)| path);
        let manifests = manifests.filter(|path| self.parts.class(path) == PathClass::Manifest);
        let changed = BTreeSet::from_iter(manifests.filter_map(|path| Some(&self.parts.of(path)?.folder)));
        let mut failure = None;
        for part in self.parts.iter().filter(|part| changed.contains(&part.folder) || before.is_empty()) {
            self.journal.stage(Stage::Install, None);
            let Some(installed) = self.runner.install(part, &self.files).await? else { continue };
            installed.notes.iter().for_each(|note| self.journal.note(note));
            if !installed.added.is_empty() {
                self.journal.note(format!("Installed {}.", installed.added.join(", ")));
            }
            for (path, text) in installed.changed.into_iter().map(|(path, text)| (part.placed(&path), text)) {
                // Somebody else's project gains no lock file. Go's checksums are none: it does not build without them.
                let is_wanted = self.request.work.baseline().is_none() || path.extension() == Some("sum");
                if is_wanted || self.files.contains_key(&path) {
                    self.files.write(path, text);
                }
            }
            self.save("The versions that were installed.")?;
            failure = failure.or((installed.status == InstallStatus::Failed).then_some(installed.output));
        }
        Ok(failure)
    }

    /// Brings the formatting, the lock files and the receipt up with what the Writer or the Debugger did since `before`.
    pub async fn settle(&mut self, before: &Files) -> Result<()> {
        // The same code in another layout must not count as a change.
        style::format(self).await?;
        locks::follow_code(self, before)?;
        self.install(before).await.map(drop)
    }

    pub async fn judge(&mut self) -> Result<Attempt> {
        self.journal.stage(Stage::Test, Some(self.round + 1));
        let assessment = self.runner.judge(&self.files).await?;
        if let Some(report) = &assessment.tests {
            self.journal.emit(EventKind::Tests { report: report.clone() });
        }
        if assessment.verdict == Verdict::Failing {
            self.record("checks", &assessment.summary);
        }
        Ok(Attempt { files: self.files.clone(), analysis: self.analysis.clone(), assessment })
    }

    /// Whether a test checks the user's examples and nothing else. Each further call is a model's own idea.
    pub fn is_users(&self, source: &str) -> bool {
        let held: Vec<_> = self.analysis.examples.iter().filter(|example| example.is_in(source)).collect();
        let calls = |example: &&Example| {
            let callee = example.call.split_inclusive('(').next().filter(|callee| callee.ends_with('('));
            // The first line has the test's own name, which may end in the function's.
            callee.map_or(0, |callee| source.lines().skip(1).map(|line| line.matches(callee).count()).sum())
        };
        held.iter().map(calls).max().is_some_and(|calls| calls <= held.len())
    }

    pub fn failure(&self, assessment: &Assessment) -> Failure {
        let report = assessment.tests.as_ref();
        let is_new = |test: &&TestCase| {
            test.outcome == Outcome::Failed && !assessment.already_failing.contains(&test.name)
        };
        let tests = Vec::from_iter(report.iter().flat_map(|report| &report.tests).filter(is_new).cloned());
        let fails = assessment.evidence.iter().filter(|evidence| evidence.status == EvidenceStatus::Fails);
        let mut lines: Vec<String> = fails.map(|evidence| evidence.detail.clone()).collect();
        lines.extend(assessment.findings.iter().filter(|it| it.is_error()).take(8).map(ToString::to_string));
        lines.extend(describe(&tests));
        if tests.is_empty() && assessment.status(EvidenceKind::Tests) == Some(EvidenceStatus::Fails) {
            lines.extend(report.map(|report| head_and_tail(&report.output, 3000)));
        }
        let concerned = assessment
            .requirements
            .iter()
            .filter(|it| tests.iter().any(|test| it.tests.contains(&test.name)));
        let requirements = concerned.map(|it| it.id.clone()).collect();
        let an_example_fails = assessment.status(EvidenceKind::Examples) == Some(EvidenceStatus::Fails);
        Failure { text: lines.join("\n"), requirements, tests, an_example_fails }
    }

    /// A model's file after `mends`, and what to say of each test that they dropped.
    pub fn mend(
        &self,
        mends: &[Mend],
        path: &ProjectPath,
        text: String,
        tests_of: Option<&[Requirement]>,
    ) -> (String, Vec<String>) {
        let mends = if self.request.work.is_first() { mends } else { &[] };
        let mended = Mending { analysis: &self.analysis, pack: self.parts.pack_of(path), path, tests_of }
            .apply(mends, text);
        log_mends(self.journal, path.as_str(), &mended.used);
        (mended.text, mended.dropped)
    }

    pub fn go_back(&mut self, attempt: &Attempt, reason: &str) -> Result<()> {
        if self.files != attempt.files {
            self.record("checks", reason);
        }
        (self.files, self.analysis) = (attempt.files.clone(), attempt.analysis.clone());
        self.save(reason)
    }

    pub fn save(&self, reason: &str) -> Result<()> {
        self.journal.save_draft(&self.files, reason)
    }

    pub fn record(&mut self, by: &'static str, text: &str) {
        self.history.push(Entry { round: self.round, by, text: head_and_tail(text.trim(), 600) });
    }

    pub fn skip(&mut self, text: String) {
        self.journal.note(&text);
        self.skipped.push(text);
    }

    pub fn warn(&mut self, text: String) {
        self.journal.note(&text);
        self.warnings.push(Finding::warning("run", text));
    }
}

pub(super) fn log_mends(journal: &Journal, subject: &str, used: &[Mend]) {
    for mend in used {
        tracing::debug!(?mend, subject, "mend");
        journal.note(format!("Mended {subject}: {}.", mend.name()));
    }
}

/// The first few of `tests` that failed, each with the runner's message.
pub(super) fn describe(tests: &[TestCase]) -> Vec<String> {
    let described = |test: &TestCase| {
        let message = test.message.as_deref().unwrap_or_default().trim();
        format!("FAILED {}\n{}", test.name, head_and_tail(message, 900))
    };
    tests.iter().filter(|test| test.outcome == Outcome::Failed).take(4).map(described).collect()
}
