//! The project as the loop has it now.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;
use tenon_core::analysis::{Analysis, Mend, Mending};
use tenon_core::examples::{Example, ExampleStatus};
use tenon_core::language::{Outcome, Pack, TestCase, TestStatus};
use tenon_core::paths::PathClass;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{EvidenceKind, EvidenceStatus, Part, Receipt, Requirement, requirements_of};

use super::{Request, Runner, Scope, Work};
use crate::events::{EventKind, Stage};
use crate::execution::InstallStatus;
use crate::journal::Journal;
use crate::{Assessment, Files, Finding, ProjectPath, Result, Verdict};

/// A version with its verdict.
#[derive(Clone)]
pub(super) struct Attempt {
    pub files: Files,
    pub libraries: Vec<String>,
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
}

impl Failure {
    /// The ids of the requirements whose tests fail.
    pub fn requirements(&self) -> Vec<String> {
        self.tests.iter().flat_map(|test| requirements_of(&test.name)).collect()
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
    pub pack: &'a Pack,
    pub request: &'a Request,
    pub analysis: Analysis,
    pub scope: Scope,
    /// With the receipt, once the tests are locked.
    pub files: Files,
    /// The planned files that an agent has written.
    pub written: BTreeSet<ProjectPath>,
    /// The tests that the judge has ruled on.
    pub appealed: BTreeSet<String>,
    pub history: Vec<Entry>,
    /// Shown with the verdict.
    pub warnings: Vec<Finding>,
    /// Shown in the report.
    pub suggestions: Vec<String>,
    pub round: u32,
}

impl<'a> Workspace<'a> {
    pub fn new(runner: &'a Runner<'a>, request: &'a Request, analysis: Analysis) -> Result<Self> {
        let files = request.work.existing().map(|existing| existing.files.clone()).unwrap_or_default();
        runner.journal.begin_with(&files);
        Ok(Self {
            journal: runner.journal,
            runner,
            pack: &runner.pack,
            request,
            analysis,
            scope: Scope::new(&request.only)?,
            files,
            written: BTreeSet::new(),
            appealed: BTreeSet::new(),
            history: Vec::new(),
            warnings: Vec::new(),
            suggestions: Vec::new(),
            round: 0,
        })
    }

    /// Adds the manifests, and a stub for each new source file.
    pub fn scaffold(&mut self) -> Result<()> {
        let before = std::mem::take(&mut self.files);
        self.files = self.analysis.manifests(self.pack, &before)?;
        for file in &self.analysis.files {
            // In most compiled languages an empty file does not build.
            let has_interface = !file.interface.trim().is_empty();
            if has_interface && self.is_source(&file.path) && !before.contains_key(&file.path) {
                self.files.write(file.path.clone(), file.stub());
            }
        }
        self.save("The scaffold, with a stub for each planned file.")
    }

    pub fn is_source(&self, path: &ProjectPath) -> bool {
        self.pack.class(path) == PathClass::Source
    }

    /// Installs the libraries and keeps their lock files. Gives the output of a failure that is the project's own.
    pub async fn install(&mut self) -> Result<Option<String>> {
        self.journal.stage(Stage::Install, None);
        let Some(installed) = self.runner.install(&self.files).await? else { return Ok(None) };
        installed.notes.iter().for_each(|note| self.journal.note(note));
        if !installed.added.is_empty() {
            self.journal.note(format!("Installed {}.", installed.added.join(", ")));
        }
        // A change that adds no library has no reason to touch the project's lock files.
        if matches!(self.request.work, Work::New) || !self.analysis.libraries.is_empty() {
            installed.apply(&mut self.files);
        }
        self.save("The versions that were installed.")?;
        Ok((installed.status == InstallStatus::Failed).then_some(installed.output))
    }

    pub async fn judge(&mut self) -> Result<Attempt> {
        super::style::format(self).await?;
        self.journal.stage(Stage::Test, Some(self.round + 1));
        let baseline = self.request.work.baseline().map(|(_, files)| files);
        let assessment = self.runner.judge(&self.files, baseline, self.request.quick).await?;
        if let Some(report) = &assessment.tests {
            self.journal.emit(EventKind::Tests { report: report.clone() });
        }
        if assessment.verdict == Verdict::Failing {
            self.record("checks", &assessment.summary);
        }
        Ok(Attempt { files: self.files.clone(), libraries: self.analysis.libraries.clone(), assessment })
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
        Failure { text: lines.join("\n"), tests }
    }

    /// The project's receipt, or a new one if its tests have never been locked.
    pub fn receipt(&self) -> Result<Receipt> {
        let (language, smoke) = (self.pack.id.clone(), self.analysis.smoke.clone());
        let new = || Receipt::new(vec![Part { language, smoke, ..Part::default() }]);
        Ok(Receipt::read(&self.files)?.unwrap_or_else(new))
    }

    /// A model's file after `mends`, and what to say of each test that they dropped.
    pub fn mend(
        &self,
        mends: &[Mend],
        path: &ProjectPath,
        text: String,
        tests_of: Option<&[Requirement]>,
    ) -> (String, Vec<String>) {
        let mends = if matches!(self.request.work, Work::New) { mends } else { &[] };
        let mended = Mending { analysis: &self.analysis, pack: self.pack, path, tests_of }.apply(mends, text);
        log_mends(self.journal, path.as_str(), &mended.used);
        (mended.text, mended.dropped)
    }

    pub fn go_back(&mut self, attempt: &Attempt, reason: &str) -> Result<()> {
        if self.files != attempt.files {
            self.record("checks", reason);
        }
        (self.files, self.analysis.libraries) = (attempt.files.clone(), attempt.libraries.clone());
        self.save(reason)
    }

    pub fn save(&self, reason: &str) -> Result<()> {
        self.journal.save_draft(&self.files, reason)
    }

    pub fn record(&mut self, by: &'static str, text: &str) {
        self.history.push(Entry { round: self.round, by, text: head_and_tail(text.trim(), 600) });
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
