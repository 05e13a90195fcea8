//! A change's tests on the code from before it. A fault is only shown to be mended by a test that fails there.

use super::Baseline;
use crate::Files;
use crate::language::{Outcome, TestReport, TestStatus};
use crate::verdict::naming::{cases_of, listed};
use crate::verdict::{Evaluation, EvidenceKind, EvidenceStatus};

impl Evaluation {
    /// The earlier code with the present tests.
    pub fn on_earlier_code(&self) -> Option<Files> {
        let present = Baseline { sources: self.sources.clone(), report: self.assessment.tests.clone() };
        Some(present.tests_on(self.earlier()?))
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
