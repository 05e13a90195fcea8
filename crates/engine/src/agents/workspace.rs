//! The project as the loop has it now, and the sandbox that judges it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;
use tenon_core::analysis::{Analysis, Example};
use tenon_core::language::{Languages, Outcome, Pack, TestCase, TestReport, TestStatus};
use tenon_core::paths::PathClass;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{EvidenceKind, EvidenceStatus, Part, RECEIPT_PATH, Receipt};
use tokio::sync::OnceCell;

use super::Scope;
use crate::execution::{InstallStatus, TestOptions, Workbench};
use crate::library::Library;
use crate::runs::{EventKind, Run, Stage};
use crate::verify::{self, Judging};
use crate::{Assessment, Code, Files, ProjectPath, Result, Verdict};

/// The version that a refinement starts from.
pub(crate) struct Base {
    pub name: String,
    pub files: Files,
    pub receipt: Option<Receipt>,
    /// The project came with no receipt, so a change to it is judged against what it was.
    pub imported: bool,
}

impl Base {
    pub fn read(library: &Library, project: &str, version: Option<u32>) -> Result<Self> {
        let files = library.files(project, version)?;
        let receipt = Receipt::read(&files)?;
        if receipt
            .as_ref()
            .is_some_and(|receipt| receipt.parts.len() != 1 || !receipt.parts[0].folder.is_empty())
        {
            let hint = "Import the part's folder as a project of its own, and refine that.";
            return Err(Code::SeveralParts.error("A project of several parts cannot be refined.", hint));
        }
        let imported = receipt.is_none() || !library.files(project, Some(1))?.contains_key(RECEIPT_PATH);
        Ok(Self { name: library.project(project)?.summary.name, files, receipt, imported })
    }
}

/// A version with its verdict.
#[derive(Clone)]
pub(super) struct Attempt {
    pub files: Files,
    pub libraries: Vec<String>,
    pub assessment: Assessment,
    /// Failing tests that hold an example of the user's. Unlike a model's test, such a one is never wrong.
    pub broken_examples: usize,
}

impl Attempt {
    pub fn rank(&self) -> u8 {
        match self.assessment.verdict {
            Verdict::Verified => 2,
            Verdict::Unproven => 1,
            _ => 0,
        }
    }

    /// Higher is better: the verdict, tests that ran, the user's examples, tests that passed, fewer other faults.
    pub fn score(&self) -> impl Ord {
        let tests = self.assessment.tests.as_ref().filter(|report| report.status == TestStatus::Finished);
        let faults = self.assessment.findings.iter().filter(|finding| finding.is_error()).count();
        let passed = tests.map(|report| (Reverse(self.broken_examples), report.count(Outcome::Passed)));
        (self.rank(), passed, Reverse(faults))
    }
}

/// What fails, as the agents are told.
#[derive(Serialize)]
pub(super) struct Failure {
    pub text: String,
    pub tests: Vec<TestCase>,
}

/// One line of the run's history, for the Debugger and for the report.
#[derive(Serialize)]
pub(super) struct Entry {
    pub round: u32,
    pub by: &'static str,
    pub text: String,
}

pub(super) struct Workspace<'a> {
    pub run: &'a Run,
    pub analysis: Analysis,
    pub pack: Pack,
    pub base: Option<Base>,
    pub scope: Scope,
    /// With the receipt, once the tests are locked.
    pub files: Files,
    /// The planned files that an agent has written.
    pub written: BTreeSet<ProjectPath>,
    /// The tests that the judge has ruled on.
    pub appealed: BTreeSet<String>,
    /// The tests that failed before a refinement began, and are not charged to it.
    pub failed_before: BTreeSet<String>,
    pub history: Vec<Entry>,
    pub suggestions: Vec<String>,
    /// The Reviewer's findings that got a repair, with the files as they were before it.
    pub under_review: Option<(Vec<String>, Files)>,
    pub round: u32,
    pub can_run: bool,
    bench: OnceCell<Workbench>,
}

impl<'a> Workspace<'a> {
    pub async fn open(run: &'a Run, analysis: Analysis, base: Option<Base>) -> Result<Self> {
        let pack = Languages::load(&run.templates).get(&analysis.language)?.clone();
        let readiness = async {
            Ok(run.engine.readiness_for(&pack, run.job.request.options.sandbox).await?.sandbox.is_some())
        };
        let can_run = run.step("readiness", readiness).await?;
        let mut work = Self {
            scope: Scope::new(&run.job.request.only)?,
            files: base.as_ref().map(|base| base.files.clone()).unwrap_or_default(),
            run,
            analysis,
            pack,
            base,
            written: BTreeSet::new(),
            appealed: BTreeSet::new(),
            failed_before: BTreeSet::new(),
            history: Vec::new(),
            suggestions: Vec::new(),
            under_review: None,
            round: 0,
            can_run,
            bench: OnceCell::new(),
        };
        run.begin_with(&work.files);
        if work.base.as_ref().is_some_and(|base| base.imported) && !run.job.repair {
            let before = work.test(&work.files).await?.into_iter().flat_map(|report| report.tests);
            work.failed_before =
                before.filter(|test| test.outcome == Outcome::Failed).map(|test| test.name).collect();
        }
        if !run.job.repair {
            work.files = work.analysis.manifests(&work.pack, &work.files)?;
            for file in
                work.analysis.files.iter().filter(|file| work.pack.class(&file.path) == PathClass::Source)
            {
                let is_new = work.base.as_ref().is_none_or(|base| !base.files.contains_key(&file.path));
                // In most compiled languages an empty file does not build.
                if is_new && !file.interface.trim().is_empty() {
                    work.files.write(file.path.clone(), file.stub());
                }
            }
            run.keep(&work.files, "The scaffold, with a stub for each planned file.")?;
        }
        Ok(work)
    }

    /// Opened when first needed, so that replaying a journal starts no sandbox.
    pub async fn bench(&self) -> Result<&Workbench> {
        let run = self.run;
        self.bench
            .get_or_try_init(|| {
                run.engine.workbench(&self.pack, run.job.request.options.sandbox, run.cancel.clone())
            })
            .await
    }

    /// Runs the tests of `files`, if anything can be run.
    pub async fn test(&self, files: &Files) -> Result<Option<TestReport>> {
        if !self.can_run {
            return Ok(None);
        }
        self.run
            .step("test", async { self.bench().await?.test(files, TestOptions::default()).await })
            .await
            .map(Some)
    }

    /// Installs the libraries and keeps their lock files. Gives the output of a failure that is the project's own.
    pub async fn install(&mut self) -> Result<Option<String>> {
        if !self.can_run {
            return Ok(None);
        }
        self.run.stage(Stage::Install, None);
        let installed =
            self.run.step("install", async { self.bench().await?.install(&self.files).await }).await?;
        installed.notes.iter().for_each(|note| self.run.note(note));
        if !installed.added.is_empty() {
            self.run.note(format!("Installed {}.", installed.added.join(", ")));
        }
        // A refinement that adds no library has no reason to touch the project's lock files.
        if self.base.is_none() || !self.analysis.libraries.is_empty() {
            installed.apply(&mut self.files);
        }
        self.run.keep(&self.files, "The versions that were installed.")?;
        Ok((installed.status == InstallStatus::Failed).then_some(installed.output))
    }

    pub async fn judge(&mut self) -> Result<Attempt> {
        let run = self.run;
        run.stage(Stage::Test, Some(self.round + 1));
        let how = Judging {
            quick: run.job.request.options.quick,
            baseline: self.base.as_ref().filter(|base| base.imported).map(|base| &base.files),
            progress: &|text| run.note(text),
            cancel: &run.cancel,
        };
        let judged = async {
            if self.can_run {
                verify::judge(&self.files, self.bench().await?, &how).await
            } else {
                run.engine.assess(&self.files, run.job.request.options.sandbox, &how).await
            }
        };
        let assessment = run.step("verdict", judged).await?;
        if let Some(report) = &assessment.tests {
            run.emit(EventKind::Tests { report: report.clone() });
        }
        if assessment.verdict == Verdict::Failing {
            self.record("checks", &assessment.summary);
        }
        let broken_examples =
            self.failure(&assessment).tests.iter().filter(|test| self.is_example(test)).count();
        let (files, libraries) = (self.files.clone(), self.analysis.libraries.clone());
        Ok(Attempt { files, libraries, assessment, broken_examples })
    }

    fn is_example(&self, test: &TestCase) -> bool {
        !self.analysis.examples.is_empty()
            && self.locate(&test.name).is_some_and(|test| self.is_users(&test.source))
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
        let charged =
            |test: &&TestCase| test.outcome == Outcome::Failed && !self.failed_before.contains(&test.name);
        let mut tests: Vec<TestCase> =
            report.iter().flat_map(|report| &report.tests).filter(charged).cloned().collect();
        tests.sort_by_cached_key(|test| !self.is_example(test));
        let fails = assessment.evidence.iter().filter(|evidence| evidence.status == EvidenceStatus::Fails);
        let mut lines: Vec<String> = fails.map(|evidence| evidence.detail.clone()).collect();
        lines.extend(
            assessment.findings.iter().filter(|finding| finding.is_error()).take(8).map(ToString::to_string),
        );
        lines.extend(tests.iter().take(4).map(describe));
        if tests.is_empty() && assessment.status(EvidenceKind::Tests) == Some(EvidenceStatus::Fails) {
            lines.extend(report.map(|report| head_and_tail(&report.output, 3000)));
        }
        Failure { text: lines.join("\n"), tests }
    }

    /// The project's receipt, or a new one if its tests have never been locked.
    pub fn receipt(&self) -> Result<Receipt> {
        let part = || Part {
            folder: String::new(),
            language: self.pack.id.clone(),
            requirements: Vec::new(),
            smoke: self.analysis.smoke.clone(),
            examples: Vec::new(),
            findings: Vec::new(),
            unread: Vec::new(),
        };
        Ok(Receipt::read(&self.files)?.unwrap_or_else(|| Receipt::new(vec![part()])))
    }

    pub fn go_back(&mut self, attempt: &Attempt, reason: &str) -> Result<()> {
        if self.files != attempt.files {
            self.record("checks", reason);
        }
        self.files = attempt.files.clone();
        self.analysis.libraries.clone_from(&attempt.libraries);
        self.run.keep(&self.files, reason)
    }

    pub fn record(&mut self, by: &'static str, text: &str) {
        self.history.push(Entry { round: self.round, by, text: head_and_tail(text.trim(), 600) });
    }
}

pub(super) fn describe(test: &TestCase) -> String {
    format!(
        "FAILED {}\n{}",
        test.name,
        head_and_tail(test.message.as_deref().unwrap_or_default().trim(), 900)
    )
}
