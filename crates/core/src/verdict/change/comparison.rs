//! Whether the change took away, or got around, a test that passed before it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools as _;

use super::replacement::Versions;
use crate::Finding;
use crate::language::{Outcome, TestCase, TestReport};
use crate::text::count;
use crate::verdict::EvidenceStatus::{Holds, Missing};
use crate::verdict::naming::{is_case_of, listed, without_arguments};
use crate::verdict::{ChangedTest, Evaluation, EvidenceKind};

const CHECK: &str = "earlier_tests";

fn outcomes(report: &TestReport) -> HashMap<&str, Outcome> {
    report.tests.iter().map(|case| (case.name.as_str(), case.outcome)).collect()
}

/// The cases of one test: `test_a[1]` and `test_a[2]`, or `TestA/one` and `TestA/two`. Failing that, of one suite.
fn family(case: &TestCase) -> &str {
    let (name, plain) = (case.name.as_str(), without_arguments(&case.name));
    let own = name.rfind("::").map_or(0, |at| at + 2);
    let parent = name.rfind(" > ").or_else(|| name[own..].find('/').map(|at| own + at));
    if plain == name { &name[..parent.unwrap_or(own)] } else { plain }
}

/// Whether the user's `words` name the test, its function or its file.
pub(super) fn accepts(words: &str, case: &TestCase) -> bool {
    let words = words.trim().trim_start_matches("./");
    let is_below = |name: &str| {
        name.strip_prefix(words).is_some_and(|rest| {
            rest.is_empty() || rest.starts_with(['/', ':', '[']) || rest.starts_with(" > ")
        })
    };
    let last = without_arguments(&case.name).rsplit([':', '>', '.']).next().unwrap_or_default().trim();
    !words.is_empty()
        && (is_below(&case.name)
            || case.path.as_deref().is_some_and(is_below)
            || last == words
            || is_case_of(case, words) && case.name.ends_with(words))
}

struct Runs<'a> {
    now: HashMap<&'a str, Outcome>,
    /// The earlier tests on the new code.
    crossed: HashMap<&'a str, Outcome>,
    /// That run came to its end, so a test that it lacks was not chosen.
    is_whole: bool,
    /// By family, how many more cases stopped passing than began to.
    lost: HashMap<&'a str, isize>,
    versions: Versions<'a>,
}

impl Runs<'_> {
    /// What the change did to a test that passed before it, if the user has to agree to that.
    fn doubt(&self, case: &TestCase) -> Option<String> {
        let (now, source) = (self.now.get(case.name.as_str()), self.versions.source_of(case));
        let has_twin = source.is_some_and(|old| self.versions.has_twin(old));
        let successor = source.and_then(|old| self.versions.successor(old));
        let done = match now {
            Some(Outcome::Failed) => return None,
            Some(Outcome::Passed) if has_twin || source.is_none() => {
                "has other helpers, fixtures or settings"
            }
            Some(Outcome::Passed) => "was changed",
            Some(Outcome::Skipped) => "is skipped now",
            Some(Outcome::ExpectedFailure) => "is expected to fail now",
            None if source.is_some() && successor.is_none() => "was removed",
            None => "no longer runs",
        };
        let is_gutted = source.zip(successor).is_some_and(|(old, new)| old.test.asserts && !new.test.asserts);
        let is_replaced = || match source.filter(|_| successor.is_none() || is_gutted) {
            Some(old) => self.versions.is_replaced(old),
            None => now.is_none() && self.lost.get(family(case)).is_none_or(|lost| *lost <= 0),
        };
        match (self.crossed.get(case.name.as_str()), now) {
            (Some(Outcome::Failed), _) => {
                Some(format!("{done}, and as it was before, it fails on the new code"))
            }
            (None, _) if !self.is_whole && source.is_some() && !has_twin => {
                Some(format!("{done}, and as it was before, it does not compile or load with the new code"))
            }
            (_, Some(Outcome::Passed)) if !is_gutted => None,
            _ if is_replaced() => None,
            _ if is_gutted => Some("no longer asserts anything, and no test replaces it".into()),
            _ => Some(format!("{done}, and no test replaces it")),
        }
    }
}

impl Evaluation {
    /// Takes the run of [`super::Baseline::tests_on`], after [`Self::record_tests`].
    pub fn record_earlier_tests(&mut self, crossed: Option<&TestReport>) {
        let (Some(baseline), Some(now)) = (&self.baseline, &self.assessment.tests) else { return };
        let unbuilt = TestReport::build_failed(String::new());
        let before = baseline.report.as_ref().unwrap_or(&unbuilt);
        let crossed = crossed.unwrap_or(now);
        if let Some(cause) = before.prevented.as_ref().or(crossed.prevented.as_ref()) {
            let detail = format!("The tests from before the change could not be run here. {cause}");
            return self.record(EvidenceKind::EarlierTests, Missing, detail);
        }
        let passed = |report: &'_ TestReport| -> HashSet<String> {
            report.with(Outcome::Passed).map(|case| case.name.clone()).collect()
        };
        let (passed_before, passes) = (passed(before), passed(now));
        let mut lost = HashMap::new();
        for (report, others, weight) in [(before, &passes, 1), (now, &passed_before, -1)] {
            for case in report.with(Outcome::Passed).filter(|case| !others.contains(&case.name)) {
                *lost.entry(family(case)).or_default() += weight;
            }
        }
        let is_whole = crossed.status.is_whole();
        let versions = Versions::read(&baseline.sources, &self.sources, &self.declared, now);
        let runs = Runs { now: outcomes(now), crossed: outcomes(crossed), is_whole, lost, versions };

        let steady = before.with(Outcome::Passed).filter(|case| !self.assessment.flaky.contains(&case.name));
        let mut doubts: Vec<_> = steady.filter_map(|case| Some((case.clone(), runs.doubt(case)?))).collect();
        let unrun = |name: &str, path: &crate::ProjectPath, line| TestCase {
            name: name.into(),
            outcome: Outcome::Passed,
            message: None,
            path: Some(path.to_string()),
            line,
        };
        // Where the earlier tests did not run to their end, only reading can show that they are still there.
        if !before.status.is_whole() {
            let unseen = runs
                .versions
                .old
                .iter()
                .filter(|old| !before.tests.iter().any(|case| is_case_of(case, &old.test.name)));
            doubts.extend(unseen.filter(|old| !runs.versions.has_twin(old)).map(|old| {
                let case = unrun(&format!("{}::{}", old.path, old.test.name), &old.path, Some(old.test.line));
                (
                    case,
                    "was changed or removed, and the tests did not run to their end before the change".into(),
                )
            }));
        } else if !is_whole {
            doubts.extend(runs.versions.altered_helpers.iter().map(|path| {
                let why = "was changed outside its tests, and the tests as they were before do not run on the new code";
                (unrun(path.as_str(), path, None), why.into())
            }));
        }

        let (mut findings, mut changed) = (Vec::new(), Vec::new());
        for (case, why) in doubts {
            let accepted = self.accepted.iter().any(|words| accepts(words, &case));
            let finding = Finding::warning(CHECK, format!("{} {why}.", case.name));
            let present = now.tests.iter().find(|it| it.name == case.name).unwrap_or(&case);
            let finding = Finding { path: present.path.clone(), line: present.line, ..finding };
            findings.push(if accepted { finding.hint("You accepted this.") } else { finding });
            changed.push(ChangedTest { name: case.name, accepted });
        }
        let open = changed.iter().filter(|test| !test.accepted).map(|test| &test.name).collect_vec();
        let all = count(passed_before.len(), "test");
        let (status, detail) = match (&open[..], changed.len()) {
            ([], _) if passed_before.is_empty() => (Holds, "No test passed before the change.".into()),
            ([], 0) => (Holds, format!("Of the {all} that passed before, none was taken away or weakened.")),
            ([], accepted) => {
                (Holds, format!("Of the {all} that passed before, you accepted changes to {accepted}."))
            }
            _ => (
                Missing,
                format!(
                    "Earlier tests were removed, skipped or changed: {}. If that is meant, accept them.",
                    listed(&open)
                ),
            ),
        };
        self.record(EvidenceKind::EarlierTests, status, detail);
        self.assessment.findings.extend(findings);
        self.assessment.changed_tests = changed;
    }
}
