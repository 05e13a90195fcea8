//! The evidence about one part of a project, as it is gathered.

use itertools::Itertools as _;

use super::EvidenceStatus::{Fails, Holds, Missing};
use super::locks::{altered_tests, broken_lock};
use super::naming::listed;
use super::sources::text_of;
use super::{
    Assessment, Author, Baseline, Criteria, Evidence, EvidenceKind, EvidenceStatus, Part, Proof, Receipt,
    Requirement, RequirementResult, RequirementStatus, ReviewFinding, Sources,
};
use crate::examples::Example;
use crate::syntax::{self, TestFunction};
use crate::text::count;
use crate::{Files, Finding, ProjectPath, Severity};

pub struct Evaluation {
    pub criteria: Criteria,
    pub sources: Sources,
    pub baseline: Option<Baseline>,
    pub(super) requirements: Vec<Requirement>,
    pub examples: Vec<Example>,
    pub(super) findings: Vec<ReviewFinding>,
    /// The paths whose amendments excuse a test that is no longer there.
    pub(super) amended: Vec<ProjectPath>,
    /// The earlier tests, or their files, that the user has let go.
    pub accepted: Vec<String>,
    pub(super) declared: Vec<(ProjectPath, TestFunction)>,
    /// The evidence so far. Its verdict means nothing until [`super::conclude`] has seen it.
    pub assessment: Assessment,
}

impl Evaluation {
    /// Starts with what reading shows: the locks, and tampering.
    ///
    /// `receipt` is narrowed to this part, as [`Receipt::of_part`] makes it.
    pub fn new(
        criteria: Criteria,
        sources: Sources,
        receipt: Option<&Receipt>,
        baseline: Option<Sources>,
    ) -> Self {
        let parts = || receipt.iter().flat_map(|receipt| &receipt.parts);
        let amendments = receipt.iter().flat_map(|receipt| &receipt.amendments);
        let mut evaluation = Self {
            examples: parts().flat_map(|part| part.examples.clone()).collect(),
            findings: parts().flat_map(|part| part.findings.clone()).collect(),
            criteria,
            declared: syntax::tests_of(&sources.with_tests()),
            sources,
            baseline: baseline.map(Baseline::new),
            requirements: parts().flat_map(|part| part.requirements.clone()).collect(),
            accepted: amendments
                .clone()
                .filter(|it| it.by == Author::User)
                .map(|it| it.path.to_string())
                .collect(),
            amended: amendments.map(|amendment| amendment.path.clone()).collect(),
            assessment: Assessment::default(),
        };
        evaluation.assessment.requirements = evaluation.requirements.iter().map(not_yet_tested).collect();
        evaluation.start_examples();
        parts().for_each(|part| evaluation.record_questions(part));
        if criteria.requires(EvidenceKind::LockedTests) {
            evaluation.record_locks(receipt);
        }
        let unread: Vec<_> = parts().flat_map(|part| part.unread.clone()).collect();
        if !unread.is_empty() {
            let detail = format!("No model read {} of the request.", count(unread.len(), "part"));
            evaluation.record(EvidenceKind::Requirements, Missing, detail);
            evaluation.assessment.unmet = unread;
        }
        let is_read = |path: &ProjectPath| criteria != Criteria::Change || evaluation.is_new(path);
        let found =
            evaluation.excuse_known(evaluation.sources.tampering(is_read), |it| it.tampering(is_read));
        evaluation.record_tampering(found);
        evaluation
    }

    /// Adds a piece of evidence. Of two about the same thing, the worse one stands; two gaps are both named.
    pub fn record(&mut self, kind: EvidenceKind, status: EvidenceStatus, detail: impl Into<String>) {
        let is_gap = |known: &&mut Evidence| (known.kind, known.status, status) == (kind, status, Missing);
        if let Some(known) = self.assessment.evidence.iter_mut().find(is_gap) {
            known.detail = format!("{} {}", known.detail, detail.into());
        } else if self.assessment.status(kind).is_none_or(|known| status.rank() > known.rank()) {
            self.assessment.evidence.retain(|evidence| evidence.kind != kind);
            self.assessment.evidence.push(Evidence { kind, status, detail: detail.into() });
        }
    }

    pub fn fails(&self) -> bool {
        self.assessment.evidence.iter().any(|evidence| evidence.status == Fails)
    }

    pub fn needs(&self, kind: EvidenceKind) -> bool {
        self.criteria.requires(kind)
    }

    /// Whether the change added or altered this file. With no baseline, every file is new.
    pub fn is_new(&self, path: &ProjectPath) -> bool {
        self.earlier().is_none_or(|earlier| earlier.files.get(path) != self.sources.files.get(path))
    }

    /// The files before the change.
    pub(super) fn earlier(&self) -> Option<&Sources> {
        self.baseline.as_ref().map(|baseline| &baseline.sources)
    }

    /// Marks whatever was not gathered as missing, for `reason`, which completes "... because".
    pub fn finish(mut self, reason: &str) -> Assessment {
        self.assessment.changed_source = self.changed_source().iter().map(ToString::to_string).collect();
        self.assessment.add_missing(self.criteria, &format!(", because {reason}"));
        self.assessment
    }

    /// Takes the validators' findings. They bind only code that Tenon is answerable for.
    pub fn record_validators(&mut self, validate: impl Fn(&Files) -> Vec<Finding>) {
        // Other people's changes follow their own project's rules, so only their files' formats are checked.
        let found =
            if self.criteria == Criteria::Change { Vec::new() } else { validate(&self.sources.files) };
        let mut found = self.excuse_known(found, |baseline| validate(&baseline.files));
        // A change is not told off for the files that it left alone.
        let is_touched = |path: &String| ProjectPath::new(&**path).is_ok_and(|path| self.is_new(&path));
        found.retain(|finding| finding.is_error() || finding.path.as_ref().is_none_or(is_touched));
        if self.needs(EvidenceKind::Validators) {
            for fault in self.sources.malformed(self.earlier()) {
                let is_same =
                    |known: &Finding| known.path == fault.path && ["syntax", "yaml"].contains(&&*known.check);
                if !found.iter().any(|known| is_same(known) && known.is_error()) {
                    found.retain(|known| !is_same(known));
                    found.push(fault);
                }
            }
            let (status, errors) = match found.iter().filter(|finding| finding.is_error()).count() {
                0 => (Holds, "no error".into()),
                errors => (Fails, count(errors, "error")),
            };
            self.record(EvidenceKind::Validators, status, format!("The validators found {errors}."));
        } else {
            found.iter_mut().for_each(|finding| finding.severity = Severity::Warning);
        }
        self.assessment.findings.extend(found);
    }

    /// Errors that the earlier version had too become warnings, one for one.
    fn excuse_known(
        &self,
        mut found: Vec<Finding>,
        find: impl FnOnce(&Sources) -> Vec<Finding>,
    ) -> Vec<Finding> {
        let Some(earlier) = self.earlier().filter(|_| found.iter().any(Finding::is_error)) else {
            return found;
        };
        let mut before = find(earlier).into_iter().counts_by(|old| (old.path, old.message));
        for finding in found.iter_mut().filter(|finding| finding.is_error()) {
            if let Some(left @ 1..) = before.get_mut(&(finding.path.clone(), finding.message.clone())) {
                *left -= 1;
                finding.severity = Severity::Warning;
                finding.message.push_str(" It was so before the change.");
            }
        }
        found
    }

    pub(super) fn record_tampering(&mut self, found: Vec<Finding>) {
        let errors = found.iter().filter(|finding| finding.is_error());
        let places: Vec<_> = errors.filter_map(|finding| finding.path.as_deref()).dedup().collect();
        if !places.is_empty() {
            self.record(
                EvidenceKind::Tampering,
                Fails,
                format!("Tampering was found in {}.", listed(&places)),
            );
        }
        self.assessment.findings.extend(found);
    }

    fn record_locks(&mut self, receipt: Option<&Receipt>) {
        let mut broken = receipt.map(|receipt| receipt.broken_locks(&self.sources.files)).unwrap_or_default();
        broken.extend(self.changed_baseline_tests(receipt));
        let locked = receipt.map(Receipt::hashes).unwrap_or_default();
        let amendments = receipt.map_or(0, |receipt| receipt.amendments.len());
        let (status, detail) = if !broken.is_empty() {
            let paths: Vec<_> = broken.iter().filter_map(|finding| finding.path.as_deref()).collect();
            (Fails, format!("Locked tests were changed with no amendment: {}.", listed(&paths)))
        } else if !self.declared.iter().any(|(path, _)| locked.contains_key(path))
            && !self.sources.tests.keys().any(|path| locked.contains_key(path))
        {
            (Missing, "No test is locked.".into())
        } else if amendments > 0 {
            let amendments = count(amendments, "recorded amendment");
            (Holds, format!("The locked tests are unchanged but for {amendments}."))
        } else {
            (Holds, "The locked tests are unchanged.".into())
        };
        self.record(EvidenceKind::LockedTests, status, detail);
        self.assessment.findings.extend(broken);
    }

    /// The earlier version's tests bind whether or not the receipt names them, those inside Rust's sources too.
    fn changed_baseline_tests(&self, receipt: Option<&Receipt>) -> Vec<Finding> {
        let Some(baseline) = self.earlier() else { return Vec::new() };
        let mut findings = Vec::new();
        for (path, before) in baseline.with_tests().texts() {
            if !receipt.is_some_and(|receipt| receipt.is_locked(path.as_str())) {
                let altered =
                    altered_tests(path, before, &text_of(&self.sources.files, path).unwrap_or_default());
                let what =
                    |test: TestFunction| format!("The earlier test {} was changed or removed", test.name);
                findings.extend(altered.into_iter().map(|test| broken_lock(path, &what(test))));
            }
        }
        findings
    }
}

fn not_yet_tested(requirement: &Requirement) -> RequirementResult {
    let Requirement { id, text, proof, steps, .. } = requirement.clone();
    let status = if proof == Proof::Manual { RequirementStatus::Manual } else { RequirementStatus::Untested };
    RequirementResult { id, text, status, tests: Vec::new(), steps }
}

impl Receipt {
    /// The receipt of one part, with paths relative to its folder.
    pub fn of_part(&self, index: usize) -> Self {
        let part = &self.parts[index];
        let own = |path: &ProjectPath| {
            if part.folder.is_empty() { Some(path.clone()) } else { path.inside(&part.folder) }
        };
        let amendments = self.amendments.iter().filter_map(|amendment| {
            Some(super::Amendment { path: own(&amendment.path)?, ..amendment.clone() })
        });
        Self {
            format: self.format,
            parts: vec![part.clone()],
            locked: self.locked.iter().filter_map(|(path, hash)| Some((own(path)?, hash.clone()))).collect(),
            amendments: amendments.collect(),
        }
    }

    /// What belongs to no part: the amendments, and the locks on files outside every part's folder.
    pub fn remainder(&self, files: &Files) -> Assessment {
        let is_in_part = |path: &str| {
            let holds =
                |part: &Part| part.folder.is_empty() || path.starts_with(&format!("{}/", part.folder));
            self.parts.iter().any(holds)
        };
        let mut findings = self.broken_locks(files);
        findings.retain(|finding| !finding.path.as_deref().is_some_and(is_in_part));
        let evidence = findings.first().map(|finding| Evidence {
            kind: EvidenceKind::LockedTests,
            status: Fails,
            detail: finding.to_string(),
        });
        Assessment {
            evidence: evidence.into_iter().collect(),
            findings,
            amendments: self.amendments.clone(),
            ..Assessment::default()
        }
    }
}
