//! Whether the tests notice what they should: stubs, mutants, and a wrong expected value.

use std::collections::{HashMap, HashSet};

use itertools::Itertools as _;

use super::EvidenceStatus::{Holds, Missing};
use super::matching::{TestIndex, may_be_in};
use super::naming::{cases_of, is_case_of, listed};
use super::sources::edited;
use super::{Evaluation, EvidenceKind, MutantScore, Mutants, Proof};
use crate::language::{Outcome, TestCase, TestReport, TestStatus};
use crate::syntax::{self, Probe};
use crate::text::count;
use crate::{Files, Finding, ProjectPath, sha256};

const FIRST_SAMPLE: u32 = 30;
const WIDER_SAMPLE: u32 = 90;
const CLOSE_CALL: std::ops::RangeInclusive<u32> = 17..=24;
const PROBES: usize = 3;

impl MutantScore {
    /// How many mutants to judge in all, given that this is the score of a whole sample, or of none.
    pub fn sample(&self) -> u32 {
        let is_close = self.tried == FIRST_SAMPLE && CLOSE_CALL.contains(&self.caught);
        if is_close || self.tried > FIRST_SAMPLE { WIDER_SAMPLE } else { FIRST_SAMPLE }
    }

    /// At least 70% were caught.
    pub fn suffices(&self) -> bool {
        self.caught * 10 >= self.tried * 7
    }
}

/// The runs against stubs. It can take several, since a panic in Go hides the tests after it.
pub struct StubTrial {
    /// For each requirement, or for the whole suite, the tests that pass on the real code.
    groups: Vec<(String, Vec<String>)>,
    seen: HashMap<String, Outcome>,
}

impl StubTrial {
    /// Takes a run's report. Returns whether it told anything new.
    pub fn see(&mut self, report: &TestReport) -> bool {
        let known = self.seen.len();
        let wanted: HashSet<&String> = self.groups.iter().flat_map(|(_, tests)| tests).collect();
        let outcomes: HashMap<&str, Outcome> =
            report.tests.iter().map(|case| (case.name.as_str(), case.outcome)).collect();
        for name in wanted {
            // A test that fails before it starts its subtests takes them with it.
            let parents = name.match_indices(['/', '>']).map(|(at, _)| name[..at].trim_end());
            let failed_parent = parents
                .filter_map(|parent| outcomes.get(parent).copied())
                .find(|outcome| *outcome == Outcome::Failed);
            if let Some(outcome) = outcomes.get(name.as_str()).copied().or(failed_parent) {
                self.seen.entry(name.clone()).or_insert(outcome);
            }
        }
        self.seen.len() > known
    }

    fn unnoticed(&self) -> impl Iterator<Item = &(String, Vec<String>)> {
        let has_failed = |test: &String| self.seen.get(test) == Some(&Outcome::Failed);
        self.groups.iter().filter(move |(_, tests)| !tests.iter().any(has_failed))
    }

    pub fn needs_one_failure(&self) -> bool {
        self.groups.iter().all(|(id, _)| id.is_empty())
    }

    /// The tests of the requirements that no stub made fail. They count as not yet run.
    pub fn reopen(&mut self) -> Vec<String> {
        let unnoticed = self.unnoticed().filter(|(id, _)| !id.is_empty());
        let tests: Vec<_> = unnoticed.flat_map(|(_, tests)| tests.clone()).collect();
        tests.iter().for_each(|test| _ = self.seen.remove(test));
        tests
    }

    /// Takes tests that are known not to pass, though no report lists them.
    pub fn fail(&mut self, tests: Vec<String>) {
        self.seen.extend(tests.into_iter().map(|test| (test, Outcome::Failed)));
    }

    /// The tests that have not run yet and could still change the result.
    pub fn pending(&self) -> Vec<String> {
        let tests = self.unnoticed().flat_map(|(_, tests)| tests);
        tests.filter(|test| !self.seen.contains_key(*test)).cloned().collect()
    }
}

/// A copy of the part in which some tests expect wrong values.
pub struct Probing {
    pub files: Files,
    /// The runner's names for those tests.
    pub cases: Vec<String>,
    probes: Vec<(ProjectPath, Probe)>,
}

impl Probing {
    pub fn is_empty(&self) -> bool {
        self.probes.is_empty()
    }
}

pub(super) fn is_worse(report: &TestReport, real: Option<&TestReport>) -> bool {
    let known: HashSet<_> =
        real.iter().flat_map(|real| real.with(Outcome::Failed)).map(|case| &case.name).collect();
    report.status != TestStatus::Finished
        || report.with(Outcome::Failed).any(|case| !known.contains(&case.name))
}

impl Evaluation {
    pub fn passing(&self) -> impl Iterator<Item = &TestCase> {
        self.assessment.tests.iter().flat_map(|report| report.with(Outcome::Passed))
    }

    pub fn stub_trial(&self) -> StubTrial {
        let names = |cases: Vec<&TestCase>| -> Vec<_> {
            let passed = cases.into_iter().filter(|case| case.outcome == Outcome::Passed);
            passed.map(|case| case.name.clone()).collect()
        };
        let provable = self.requirements.iter().filter(|requirement| requirement.proof != Proof::Manual);
        let groups = provable.filter_map(|requirement| {
            Some((requirement.id.clone(), names(cases_of(self.assessment.tests.as_ref()?, requirement))))
        });
        // A change does not answer for a requirement whose tests all passed before it.
        let before = self.baseline.iter().flat_map(|baseline| &baseline.report);
        let passed: HashSet<_> =
            before.flat_map(|report| report.with(Outcome::Passed)).map(|it| &it.name).collect();
        let mut groups: Vec<_> =
            groups.filter(|(_, tests)| tests.iter().any(|it| !passed.contains(it))).collect();
        if groups.is_empty() {
            groups.push((String::new(), names(self.passing().collect())));
        }
        StubTrial { groups, seen: HashMap::new() }
    }

    pub fn record_stubs(&mut self, trial: &StubTrial) {
        let unnoticed: Vec<_> = trial.unnoticed().map(|(id, _)| id.as_str()).collect();
        let by_requirement = !trial.needs_one_failure();
        let (status, detail) = match unnoticed[..] {
            [] if by_requirement && self.baseline.is_some() => {
                (Holds, "Against stubs or the earlier code, a test fails for each new requirement.".into())
            }
            [] if by_requirement => (Holds, "Against stubs, a test fails for each requirement.".into()),
            [] => (Holds, "The tests fail against stubs.".into()),
            _ if trial.seen.is_empty() && self.baseline.is_none() => {
                (Missing, "The tests do not load against stubs.".into())
            }
            _ if by_requirement => (
                Missing,
                format!("With every function raising an error, no test fails for {}.", listed(&unnoticed)),
            ),
            _ => (Missing, "With every function raising an error, no test fails.".into()),
        };
        self.record(EvidenceKind::Stubs, status, detail);
    }

    /// The mutants to try, in order. A change answers only for the lines that it touched.
    pub fn mutants(&self) -> Mutants {
        self.sources.mutants(self.earlier())
    }

    /// Whether a run may stop at its first failure: not when some test fails on the real code too.
    pub fn may_fail_fast(&self) -> bool {
        self.assessment.tests.as_ref().is_some_and(|report| report.count(Outcome::Failed) == 0)
    }

    /// Whether the run of a changed copy went worse than that of the real code.
    pub fn notices(&self, report: &TestReport) -> bool {
        is_worse(report, self.assessment.tests.as_ref())
    }

    /// Takes the score of `mutants`.
    pub fn record_mutants(&mut self, mut score: MutantScore, mutants: &Mutants) {
        let place = if self.baseline.is_some() { "the changed code" } else { "the code" };
        let caught =
            format!("The tests caught {} of {}", score.caught, count(score.tried as usize, "mutant"));
        let (status, detail) = match (score.caught * 100).checked_div(score.tried) {
            None if mutants.total == 0 && self.baseline.is_some() => {
                (Holds, "The change adds no code to mutate.".into())
            }
            None if mutants.total == 0 => (Missing, "No mutant can be made of the code.".into()),
            None => (Missing, format!("No mutant of {place} compiles.")),
            Some(_) if score.tried < score.sample() && mutants.total > mutants.first.len() => {
                let first = mutants.first.len();
                (Missing, format!("Too few of the first {first} mutants compile to judge the tests by."))
            }
            Some(percent) if score.suffices() => (Holds, format!("{caught} of {place} ({percent}%).")),
            Some(percent) => (Missing, format!("{caught} of {place} ({percent}%), and 70% are needed.")),
        };
        self.record(EvidenceKind::Mutants, status, detail);
        score.survivors.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        self.assessment.mutants = Some(score);
    }

    /// Changes up to three expected values, each in a test that passes and that the report tells from all others.
    pub fn probing(&self) -> Probing {
        let seed = self.sources.files.hash();
        let files = self.sources.with_tests();
        let mut candidates = Vec::new();
        for (path, text) in files.texts().filter(|(path, _)| self.is_new(path)) {
            candidates
                .extend(syntax::probes(path.as_str(), text).into_iter().map(|probe| (path.clone(), probe)));
        }
        candidates
            .sort_by_cached_key(|(path, probe)| sha256(format!("{seed}{path}{}", probe.line).as_bytes()));
        // By name: the test, if no other has that name, and the cases that could be its runs.
        let mut named = HashMap::<&str, (Option<_>, Vec<&TestCase>)>::new();
        for (_, test) in &self.declared {
            named
                .entry(test.name.trim())
                .and_modify(|(only, _)| *only = None)
                .or_insert((Some(test), Vec::new()));
        }
        let index = TestIndex::new(&self.declared);
        for case in self.assessment.tests.iter().flat_map(|report| &report.tests) {
            for name in index.names_in(case) {
                named.entry(name).or_default().1.push(case);
            }
        }
        let is_traceable = |(path, probe): &(ProjectPath, Probe)| {
            matches!(named.get(probe.test.trim()), Some((Some(test), cases)) if test.has_fixed_name
                && !cases.is_empty()
                && cases.iter().all(|case| case.outcome == Outcome::Passed && may_be_in(case, path, test)))
        };
        let probes: Vec<_> = candidates.into_iter().filter(is_traceable).take(PROBES).collect();
        let mut files = self.sources.files.clone();
        for (path, edits) in probes.iter().map(|(path, probe)| (path, probe.edit.clone())).into_group_map() {
            files = edited(files, path, edits);
        }
        let cases =
            self.passing().filter(|case| probes.iter().any(|(_, probe)| is_case_of(case, &probe.test)));
        Probing { files, cases: cases.map(|case| case.name.clone()).collect(), probes }
    }

    /// Takes the run of [`Probing::files`]; `None` if there was nothing to probe.
    pub fn record_probes(&mut self, probing: &Probing, report: Option<&TestReport>) {
        let (mut failed, mut findings) = (0, Vec::new());
        for (path, probe) in &probing.probes {
            let all = report.iter().flat_map(|report| &report.tests);
            let cases: Vec<_> = all.filter(|case| is_case_of(case, &probe.test)).collect();
            // Where the report lists only the subtests, the failure of the test around them shows as another case, or as none.
            let has_own_case = cases.iter().any(|case| {
                !case.name.contains(&format!("{} >", probe.test))
                    && !case.name.contains(&format!("{}/", probe.test))
            });
            if cases.iter().any(|case| case.outcome == Outcome::Failed) {
                failed += 1;
            } else if has_own_case && cases.iter().all(|case| case.outcome == Outcome::Passed) {
                let message = format!(
                    "{} still passes when the value that it expects is changed to {}.",
                    probe.test, probe.edit.text
                );
                let finding = Finding::error("tampering", message)
                    .hint("Something alters the outcome, or the result is equal to everything.");
                findings.push(finding.in_file(path).on_line(probe.line));
            }
        }
        self.record_tampering(findings);
        let unprobed = |status, why: &str| (status, format!("No tampering was found by reading; {why}."));
        let (status, detail) = match report.map(|report| report.status) {
            _ if failed > 0 => {
                let tests = count(failed, "test");
                let detail =
                    format!("No tampering was found, and {tests} failed when given a wrong expected value.");
                (Holds, detail)
            }
            None => unprobed(Holds, "no test has an exact literal that could be probed"),
            Some(TestStatus::BuildFailed) => {
                unprobed(Holds, "with a wrong expected value, the tests do not compile")
            }
            _ if report.is_some_and(|report| report.count(Outcome::Failed) > 0) => {
                unprobed(Holds, "with a wrong expected value, the run fails")
            }
            _ => unprobed(Missing, "but the tests that were given a wrong expected value did not run"),
        };
        self.record(EvidenceKind::Tampering, status, detail);
    }
}
