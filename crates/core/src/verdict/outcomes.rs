//! What the runner's report shows about the tests and the requirements.

use std::collections::{HashMap, HashSet};

use super::EvidenceStatus::{Fails, Holds, Missing};
use super::matching::{Runs, TestIndex};
use super::naming::{cases_of, listed, without_arguments};
use super::sources::text_of;
use super::{
    Baseline, Criteria, Evaluation, EvidenceKind, EvidenceStatus, Proof, Requirement, RequirementStatus,
};
use crate::Severity::{Error, Warning};
use crate::language::{Outcome, TestCase, TestReport, TestStatus};
use crate::syntax::{self, Side, TestFunction};
use crate::text::count;
use crate::{Finding, ProjectPath};

/// With no receipt, one test in this many may be skipped.
const SKIP_ALLOWANCE: usize = 20;

/// What the sandbox withholds, if `output` shows that its lack caused a failure.
pub fn prevented(output: &str) -> Option<&'static str> {
    let network = [
        "network is unreachable",
        "failure in name resolution",
        "enetunreach",
        "eai_again",
        "unknownhostexception",
        "dial tcp: lookup",
    ];
    let display = [
        "no display name",
        "cannot open display",
        "couldn't connect to display",
        "headlessexception",
        "no available video device",
    ];
    let output = output.to_lowercase();
    let shows = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    shows(&network).then_some("the network").or_else(|| shows(&display).then_some("a display"))
}

impl Evaluation {
    /// Takes the report of the unchanged project. Returns whether there are passing tests to put to the test.
    pub fn record_tests(&mut self, report: TestReport) -> bool {
        self.adopt_test_files(&report);
        let (status, detail) = self.read_report(&report);
        self.record(EvidenceKind::Tests, status, detail);
        if report.status == TestStatus::Finished && self.needs(EvidenceKind::Requirements) {
            self.record_requirements(&report);
        }
        let has_passes = report.status == TestStatus::Finished && report.count(Outcome::Passed) > 0;
        let before = self.baseline_outcomes();
        let failed = report.with(Outcome::Failed);
        let known = failed.filter(|case| before.get(case.name.as_str()) == Some(&Outcome::Failed));
        self.assessment.already_failing = known.map(|case| case.name.clone()).collect();
        self.assessment.tests = Some(report);
        status != Fails && has_passes
    }

    fn adopt_test_files(&mut self, report: &TestReport) {
        for path in self.sources.adopt_test_files(report) {
            let text = self.sources.tests.text(path.as_str()).unwrap_or_default();
            let tests = syntax::tests(path.as_str(), text);
            let mut found = if self.is_new(&path) {
                syntax::tampering(path.as_str(), text, Side::Tests)
            } else {
                Vec::new()
            };
            found.retain(|finding| !self.assessment.findings.contains(finding));
            self.record_tampering(found);
            self.declared.extend(tests.into_iter().map(|test| (path.clone(), test)));
        }
    }

    /// What a run that did not end well amounts to.
    fn read_fault(&self, report: &TestReport) -> Option<(EvidenceStatus, String)> {
        if let Some(cause) = &report.prevented {
            return Some((Missing, format!("The tests could not be run here. {cause}")));
        }
        let fault = match report.status {
            TestStatus::Finished | TestStatus::NoTests => return None,
            TestStatus::BuildFailed => "The code or its tests do not compile or load.",
            TestStatus::TimedOut => "The tests did not finish in time.",
            TestStatus::Crashed => "The test run ended before the runner had finished.",
            TestStatus::NoReport => "The test run ended without a report.",
        };
        let ending = |report: &TestReport| (report.status, report.exit_status);
        let is_as_before = self.baseline.as_ref().is_some_and(|baseline| {
            baseline.report.as_ref().map(ending) == Some(ending(report))
                && baseline.regressions(report).is_empty()
        });
        let lack = prevented(&report.output).filter(|_| report.status == TestStatus::BuildFailed);
        let excuse = if !self.criteria.is_foreign() {
            None
        } else if report.exit_status == Some(0) {
            Some("The test command passed, but wrote no report of its tests. Have it write one into $TENON_OUT.".into())
        } else if is_as_before {
            Some(format!("{fault} It was so before the change too."))
        } else {
            lack.map(|lack| format!("To load, the tests need {lack}, which checks do not have."))
        };
        Some(excuse.map_or((Fails, fault.into()), |excuse| (Missing, excuse)))
    }

    fn read_report(&mut self, report: &TestReport) -> (EvidenceStatus, String) {
        if let Some(fault) = self.read_fault(report) {
            return fault;
        }
        let (mut failed, mut skipped, mut excused) = (Vec::new(), Vec::new(), 0);
        let (before, is_change) = (self.baseline_outcomes(), self.criteria == Criteria::Change);
        let (mut findings, mut blocked) = (Vec::new(), Vec::new());
        for case in report.tests.iter().filter(|case| case.outcome != Outcome::Passed) {
            let baseline = before.get(case.name.as_str()).copied();
            // Tests written to a plan have promised to need nothing that a check lacks; other people's have not.
            let lack = case.message.as_deref().filter(|_| self.criteria.is_foreign() && baseline.is_none());
            let lack = lack.and_then(prevented);
            if let (Outcome::Failed, Some(lack)) = (case.outcome, lack) {
                findings.push(Finding::warning("tests", format!("{} needs {lack}.", case.name)));
                blocked.push(case.name.as_str());
                continue;
            }
            let (severity, what) = match (case.outcome, baseline) {
                (Outcome::Failed, _) if self.assessment.flaky.contains(&case.name) => {
                    (Warning, "passes and fails by chance, as it did before the change")
                }
                (Outcome::Failed, Some(Outcome::Failed)) => (Warning, "fails, as it did before the change"),
                (Outcome::Failed, Some(Outcome::Passed)) => {
                    (Error, "passed before the change, and fails now")
                }
                (Outcome::Failed, _) => (Error, "fails"),
                // It was skipped before, or is a matter for the comparison with the earlier tests.
                (_, Some(_)) if is_change => {
                    skipped.push(case.name.clone());
                    continue;
                }
                (_, Some(Outcome::Passed)) => (Error, "passed before the change, and is skipped now"),
                (Outcome::ExpectedFailure, _) => (Warning, "is expected to fail"),
                _ => (Warning, "is skipped"),
            };
            let finding = Finding::error("tests", format!("{} {what}.", case.name));
            match (severity, baseline) {
                (Error, _) => failed.push(case.name.clone()),
                (Warning, None) => skipped.push(case.name.clone()),
                (Warning, Some(_)) => excused += 1,
            }
            findings.push(Finding { severity, path: case.path.clone(), line: case.line, ..finding });
        }
        let vanished = if is_change { Vec::new() } else { self.vanished(report) };
        findings.extend(vanished.iter().map(|name| {
            Finding::error("tests", format!("{name} passed before the change, and no longer runs."))
        }));
        self.assessment.findings.extend(findings);
        let runs = TestIndex::new(&self.declared).runs(&report.tests);
        let ((unreported, absences), (without_assertions, warnings)) =
            (self.unreported(&runs), self.without_assertions(&runs));
        self.assessment.findings.extend(absences.into_iter().chain(warnings));

        let passed = format!("{} passed", count(report.count(Outcome::Passed), "test"));
        let (allowed, limit) = match self.criteria {
            Criteria::TestsOnly => (report.tests.len() / SKIP_ALLOWANCE, ", which is over 5%"),
            Criteria::Change => (usize::MAX, ""),
            Criteria::Plan | Criteria::Spec | Criteria::Refinement => (0, ""),
        };
        if !failed.is_empty() {
            let all = count(report.tests.len(), "test");
            (Fails, format!("{} of {all} failed: {}.", failed.len(), listed(&failed)))
        } else if !vanished.is_empty() {
            (Fails, format!("Tests that passed before the change no longer run: {}.", listed(&vanished)))
        } else if is_change && report.count(Outcome::Passed) == 0 && self.changed_source().is_empty() {
            (Holds, "No test passes, and no source changed.".into())
        } else if report.tests.is_empty() {
            (Missing, "The runner found no test.".into())
        } else if !blocked.is_empty() {
            (Missing, format!("{passed}, but the sandbox withholds what {} would need.", listed(&blocked)))
        } else if skipped.len() > allowed || report.count(Outcome::Passed) == 0 {
            let were = were(skipped.len() + excused);
            (Missing, format!("{passed}, but {were} skipped or expected to fail{limit}."))
        } else if !unreported.is_empty() {
            (Missing, format!("{passed}, but the runner did not run {}.", listed(&unreported)))
        } else if without_assertions {
            (Missing, format!("{passed}, but most of the tests assert nothing."))
        } else if excused > 0 {
            let were = were(excused);
            (Holds, format!("{passed} and none regressed; {were} failing or skipped before the change too."))
        } else if !skipped.is_empty() {
            (Holds, format!("{passed} and none failed; {} skipped or expected to fail.", were(skipped.len())))
        } else {
            (Holds, format!("{passed}; none failed or was skipped."))
        }
    }

    fn baseline_outcomes(&self) -> HashMap<&str, Outcome> {
        let reports = self.baseline.iter().flat_map(|baseline| &baseline.report);
        reports.flat_map(|report| &report.tests).map(|case| (case.name.as_str(), case.outcome)).collect()
    }

    /// Tests that passed before the change and are not in the report, though no amendment touched their file.
    fn vanished(&self, report: &TestReport) -> Vec<String> {
        let Some(Baseline { sources, report: Some(before), .. }) = &self.baseline else { return Vec::new() };
        // The arguments in a case's name may differ from run to run.
        let present: HashSet<_> = report.tests.iter().map(|case| without_arguments(&case.name)).collect();
        let mut released = Vec::new();
        for path in &self.amended {
            let tests = syntax::tests(path.as_str(), &text_of(&sources.files, path).unwrap_or_default());
            released.extend(tests.into_iter().map(|test| (path.clone(), test)));
        }
        let released_files: HashSet<_> = released.iter().map(|(path, _)| path.as_str()).collect();
        let released = TestIndex::new(&released);
        let gone = before.with(Outcome::Passed).filter(|case| {
            !present.contains(without_arguments(&case.name))
                && released.asserts(case).is_none()
                && !case.path.as_deref().is_some_and(|path| released_files.contains(path))
        });
        gone.map(|case| case.name.clone()).collect()
    }

    /// The promised tests that the report leaves out, as it does after an early exit or under a filter.
    fn unreported<'a>(&'a self, runs: &Runs<'a>) -> (Vec<String>, Vec<Finding>) {
        let is_promised = |path, test: &TestFunction| {
            let is_listed = |it: &Requirement| it.test_files.is_empty() && it.tests.contains(&test.name);
            self.requirements.iter().any(|it| it.has_test(path, test) || is_listed(it))
        };
        let promised =
            self.declared.iter().filter(|(path, test)| test.has_fixed_name && is_promised(path, test));
        let absent: Vec<_> = promised.filter(|(path, test)| !runs.has(path, test)).collect();
        let findings = absent.iter().map(|(path, test)| warning(path, test, "is not in the runner's report"));
        (absent.iter().map(|(_, test)| test.name.clone()).collect(), findings.collect())
    }

    /// Whether most tests ran and cannot fail, where no requirement asks for more; and the first such tests.
    fn without_assertions<'a>(&'a self, runs: &Runs<'a>) -> (bool, Vec<Finding>) {
        const LISTED: usize = 10;
        let by_file = self.declared.chunk_by(|one, next| one.0 == next.0);
        let is_added = |(path, test): &&(ProjectPath, TestFunction)| {
            let earlier = self.earlier().filter(|_| self.criteria == Criteria::Change);
            earlier
                .and_then(|earlier| text_of(&earlier.files, path))
                .is_none_or(|text| !text.contains(&test.name))
        };
        let new = by_file.filter(|tests| self.is_new(&tests[0].0)).flatten().filter(is_added);
        let empty: Vec<_> = new.filter(|(path, test)| !test.asserts && runs.has(path, test)).collect();
        let are_most = !self.needs(EvidenceKind::Requirements)
            && self.baseline.is_none()
            && empty.len() * 2 > self.declared.len();
        let findings = empty.iter().take(LISTED).map(|(path, test)| warning(path, test, "asserts nothing"));
        (are_most, findings.collect())
    }

    fn record_requirements(&mut self, report: &TestReport) {
        let index = TestIndex::new(&self.declared);
        let before = self.baseline_outcomes();
        let mut results = self.assessment.requirements.clone();
        for (requirement, result) in self.requirements.iter().zip(&mut results) {
            let cases = cases_of(report, requirement);
            let is_new_failure = |case: &&TestCase| {
                case.outcome == Outcome::Failed && before.get(case.name.as_str()) != Some(&Outcome::Failed)
            };
            let is_shown = cases
                .iter()
                .any(|case| case.outcome == Outcome::Passed && index.asserts(case) != Some(false));
            result.tests = cases.iter().map(|case| case.name.clone()).collect();
            result.status = match requirement.proof {
                _ if cases.iter().any(is_new_failure) => RequirementStatus::Failed,
                Proof::Manual => RequirementStatus::Manual,
                // A test that the change was meant to mend is not excused by having failed before.
                _ if cases.iter().any(|case| case.outcome == Outcome::Failed) => RequirementStatus::Untested,
                _ if !is_shown => RequirementStatus::Untested,
                Proof::Simulated => RequirementStatus::Simulated,
                Proof::Test => RequirementStatus::Passed,
            };
        }
        let with = |status| -> Vec<_> {
            results.iter().filter(|result| result.status == status).map(|result| &result.id).collect()
        };
        let [failed, untested, manual] =
            [RequirementStatus::Failed, RequirementStatus::Untested, RequirementStatus::Manual].map(with);
        let (status, detail) = if !failed.is_empty() {
            (Fails, format!("A test fails for {}.", listed(&failed)))
        } else if !untested.is_empty() {
            (Missing, format!("No passing test with an assertion shows {}.", listed(&untested)))
        } else if !manual.is_empty() {
            (Missing, format!("No test can show {}; a person has to try.", listed(&manual)))
        } else if results.is_empty() && self.baseline.is_some() {
            (Holds, "The change adds no requirement here.".into())
        } else if results.is_empty() {
            (Missing, "No requirement is recorded.".into())
        } else {
            (Holds, format!("Every requirement has a passing test ({} in all).", results.len()))
        };
        self.record(EvidenceKind::Requirements, status, detail);
        self.assessment.requirements = results;
    }
}

fn warning(path: &ProjectPath, test: &TestFunction, what: &str) -> Finding {
    Finding::warning("tests", format!("{} {what}.", test.name)).in_file(path).on_line(test.line)
}

fn were(number: usize) -> String {
    format!("{number} {}", if number == 1 { "was" } else { "were" })
}
