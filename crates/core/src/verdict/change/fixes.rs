//! A change's tests on the code from before it. A fault is only shown to be mended by a test that fails there.

use std::collections::HashSet;

use super::Baseline;
use crate::language::{Outcome, TestCase, TestReport, TestStatus};
use crate::syntax::{self, TestFunction};
use crate::verdict::matching::may_be_in;
use crate::verdict::naming::{cases_of, is_case_of, listed};
use crate::verdict::{Evaluation, EvidenceKind, EvidenceStatus};
use crate::{Files, ProjectPath};

impl Evaluation {
    /// The earlier code with the present tests.
    pub fn on_earlier_code(&self) -> Option<Files> {
        let present = Baseline { sources: self.sources.clone(), report: self.assessment.tests.clone() };
        Some(present.tests_on(self.earlier()?))
    }

    /// Those of `cases` whose test names a constant or a type that the earlier code lacks, and so cannot load there.
    pub fn needing_new_names(&self, cases: &[String]) -> Vec<String> {
        let mut names = HashSet::new();
        for (path, text) in self.sources.product.texts().filter(|(path, _)| self.is_new(path)) {
            let before = self.earlier().and_then(|earlier| earlier.product.get(path)?.text());
            let known = syntax::definitions(path.as_str(), before.unwrap_or_default());
            // A test that needs a new function has failed against its stub.
            let functions = syntax::functions(path.as_str(), text);
            let is_new = |name: &&str| !known.contains(name) && functions.iter().all(|it| it.name != *name);
            names.extend(syntax::definitions(path.as_str(), text).into_iter().filter(is_new));
        }
        let files = self.sources.with_tests();
        let names_one = |path: &ProjectPath, test: &TestFunction| {
            let text = files.get(path).and_then(|file| file.text()).unwrap_or_default();
            let mut tokens = syntax::tokens(path.as_str(), text).into_iter();
            tokens
                .any(|it| (test.line..=test.last_line).contains(it.lines.start()) && names.contains(it.text))
        };
        let needs_one = |case: &&TestCase| {
            self.declared.iter().any(|(path, test)| {
                is_case_of(case, &test.name) && may_be_in(case, path, test) && names_one(path, test)
            })
        };
        let asked = self.passing().filter(|case| cases.contains(&case.name));
        asked.filter(needs_one).map(|case| case.name.clone()).collect()
    }

    /// Those files, and the cases of the fix to run on them. `None` if the change is no fix.
    pub fn before_fix(&self) -> Option<(Files, Vec<String>)> {
        let report = self.assessment.tests.as_ref()?;
        let cases = self.requirements.iter().filter(|it| it.is_fix).flat_map(|it| cases_of(report, it));
        let cases = Some(Vec::from_iter(cases.map(|case| case.name.clone()))).filter(|it| !it.is_empty())?;
        Some((self.on_earlier_code()?, cases))
    }

    /// Takes the run of [`Self::before_fix`].
    pub fn record_fix(&mut self, report: &TestReport) {
        // A fix may also require what held before, so one failure among its requirements is enough.
        let fixes: Vec<_> = self.requirements.iter().filter(|it| it.is_fix).collect();
        let mut cases = fixes.iter().flat_map(|it| cases_of(report, it));
        let ids = listed(&Vec::from_iter(fixes.iter().map(|it| &it.id)));
        let (status, detail) = match (cases.find(|case| case.outcome == Outcome::Failed), report.status) {
            _ if report.prevented.is_some() => (
                EvidenceStatus::Missing,
                "The tests could not be run on the code from before the fix.".into(),
            ),
            (Some(case), _) => {
                (EvidenceStatus::Holds, format!("{} fails on the code from before the fix.", case.name))
            }
            (None, TestStatus::BuildFailed | TestStatus::TimedOut | TestStatus::Crashed) => (
                EvidenceStatus::Holds,
                "The tests do not run to their end on the code from before the fix.".into(),
            ),
            _ => (
                EvidenceStatus::Missing,
                format!("No test of {ids} fails on the code from before the fix, so none shows the fault."),
            ),
        };
        self.assessment.evidence.push(crate::verdict::Evidence {
            kind: EvidenceKind::Requirements,
            status,
            detail,
        });
    }
}
