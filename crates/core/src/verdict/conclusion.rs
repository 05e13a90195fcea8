//! From evidence to a verdict. No other code decides that a project is `verified`.

use super::{
    Assessment, Basis, Criteria, Evidence, EvidenceKind, EvidenceStatus, RequirementStatus, Verdict,
};
use crate::language::Outcome;
use crate::text::head_and_tail;

impl EvidenceStatus {
    /// Higher is worse.
    pub(super) fn rank(self) -> u8 {
        match self {
            Self::Holds => 0,
            Self::Missing => 1,
            Self::Fails => 2,
        }
    }
}

impl EvidenceKind {
    /// Every kind, in the order in which it is shown.
    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::successors(Some(Self::Validators), |kind| match kind {
            Self::Validators => Some(Self::Tests),
            Self::Tests => Some(Self::EarlierTests),
            Self::EarlierTests => Some(Self::LockedTests),
            Self::LockedTests => Some(Self::Requirements),
            Self::Requirements => Some(Self::Stubs),
            Self::Stubs => Some(Self::Mutants),
            Self::Mutants => Some(Self::Tampering),
            Self::Tampering => Some(Self::EntryPoint),
            Self::EntryPoint => Some(Self::Examples),
            Self::Examples => Some(Self::Review),
            Self::Review => Some(Self::Agreement),
            Self::Agreement => None,
        })
    }

    /// The start of a sentence that says it was not gathered.
    fn not_gathered(self) -> &'static str {
        match self {
            Self::Validators => "The validators were not run",
            Self::Tests => "The tests were not run",
            Self::EarlierTests => "The earlier tests were not compared",
            Self::LockedTests => "The locked tests were not compared",
            Self::Requirements => "No requirement was shown to hold",
            Self::Stubs => "The tests were not run against stubs",
            Self::Mutants => "No mutant was tried",
            Self::Tampering => "Reading found no tampering, but no test was probed",
            Self::EntryPoint => "The entry point was not run",
            Self::Examples => "The examples were not run",
            Self::Review => "The inputs that the Reviewer reported were not run",
            Self::Agreement => "No drafts were compared",
        }
    }
}

impl Assessment {
    /// Marks each required kind that is absent as missing. `why` ends the sentence that says so.
    pub(super) fn add_missing(&mut self, criteria: Criteria, why: &str) {
        for kind in EvidenceKind::all().filter(|kind| criteria.requires(*kind)) {
            if self.status(kind).is_none() {
                let detail = format!("{}{why}.", kind.not_gathered());
                self.evidence.push(Evidence { kind, status: EvidenceStatus::Missing, detail });
            }
        }
    }

    /// What the runner said about each failed test, or about a run that did not finish, under a title.
    pub fn diagnoses(&self) -> Vec<(&str, String)> {
        let Some(report) = self.tests.as_ref().filter(|_| self.verdict == Verdict::Failing) else {
            return Vec::new();
        };
        let short = |text: &str| head_and_tail(text.trim(), 2000);
        if !report.status.is_whole() && !report.output.trim().is_empty() {
            return vec![("The runner's output", short(&report.output))];
        }
        let is_excused = |name| self.already_failing.contains(name) || self.flaky.contains(name);
        let failed = report.with(Outcome::Failed).filter(|case| !is_excused(&case.name));
        failed.filter_map(|case| Some((case.name.as_str(), short(case.message.as_deref()?)))).collect()
    }

    /// The worst that was found of this kind, if it was looked for.
    pub fn status(&self, kind: EvidenceKind) -> Option<EvidenceStatus> {
        let of_kind = self.evidence.iter().filter(|evidence| evidence.kind == kind);
        of_kind.map(|evidence| evidence.status).max_by_key(|status| status.rank())
    }
}

/// The verdict of a project, which is that of its worst part. Each part comes with its folder.
/// `remainder` is what was found outside all parts.
pub fn conclude(criteria: Criteria, parts: Vec<(String, Assessment)>, remainder: Assessment) -> Assessment {
    let basis = criteria.basis();
    let mut whole = Assessment { basis: Some(basis), ..Assessment::default() };
    // A change may touch no part, and then there is nothing to run.
    let is_needed = criteria != Criteria::Change || !parts.is_empty();
    for (folder, mut part) in parts {
        part.add_missing(criteria, "");
        part.evidence.sort_by_key(|evidence| evidence.kind as u8);
        absorb(&mut whole, &folder, part);
    }
    if is_needed {
        whole.add_missing(criteria, "");
    }
    absorb(&mut whole, "", remainder);
    let with = |status| {
        let results = whole.requirements.iter().filter(move |result| result.status == status);
        results.map(move |result| match &result.steps {
            Some(steps) if status == RequirementStatus::Manual => {
                format!("{}: {} To try it: {steps}", result.id, result.text)
            }
            _ => format!("{}: {}", result.id, result.text),
        })
    };
    (whole.simulated, whole.manual) =
        (with(RequirementStatus::Simulated).collect(), with(RequirementStatus::Manual).collect());

    let first = |status| whole.evidence.iter().find(|evidence| evidence.status == status);
    let all = |status| whole.evidence.iter().filter(move |evidence| evidence.status == status);
    let details = |evidence: Vec<&Evidence>| {
        evidence.iter().map(|evidence| evidence.detail.as_str()).collect::<Vec<_>>().join(" ")
    };
    (whole.verdict, whole.summary) = if first(EvidenceStatus::Fails).is_some() {
        (Verdict::Failing, details(all(EvidenceStatus::Fails).collect()))
    } else if basis == Basis::Spec && (first(EvidenceStatus::Missing).is_some() || !whole.unmet.is_empty()) {
        let why = match first(EvidenceStatus::Missing) {
            Some(_) => details(all(EvidenceStatus::Missing).collect()),
            None => "Part of the request is unmet.".into(),
        };
        (Verdict::Validated, format!("Every static check passed. {why}"))
    } else if let Some(evidence) = first(EvidenceStatus::Missing) {
        // When the tests did not run, all else is missing for the same reason.
        let missing = if whole.tests.is_none() {
            vec![all(EvidenceStatus::Missing).find(|e| e.kind == EvidenceKind::Tests).unwrap_or(evidence)]
        } else {
            all(EvidenceStatus::Missing).collect()
        };
        (Verdict::Unproven, format!("Nothing fails, but evidence is missing. {}", details(missing)))
    } else if basis == Basis::Change && whole.changed_source.is_empty() {
        (Verdict::Validated, "No source changed, and nothing that passed has regressed.".into())
    } else {
        (Verdict::Verified, what_verified_means(basis, &whole).into())
    };
    if whole.without_isolation {
        whole.summary.push_str(" The evidence was gathered without isolation.");
    }
    whole
}

fn what_verified_means(basis: Basis, whole: &Assessment) -> &'static str {
    match basis {
        Basis::Plan => {
            "Every requirement has a passing test, and the tests notice broken code. This does not prove that the plan understood the request."
        }
        Basis::Spec => {
            "The project installs and passes its own tests, against a scripted model. This does not show how a real model will answer."
        }
        Basis::TestsOnly => {
            "The tests pass and notice broken code. With no receipt, nothing says what the code is meant to do."
        }
        Basis::Change if whole.mutants.as_ref().is_none_or(|score| score.tried == 0) => {
            "Nothing that passed has regressed, and the change adds no code to mutate. The rest was not judged."
        }
        Basis::Change => {
            "Nothing that passed has regressed, and the changed code has tests that notice when it is broken. The rest was not judged."
        }
    }
}

fn absorb(whole: &mut Assessment, folder: &str, mut part: Assessment) {
    if !folder.is_empty() {
        let survivors =
            part.mutants.iter_mut().flat_map(|score| &mut score.survivors).map(|survivor| &mut survivor.path);
        let results = part.requirements.iter_mut().flat_map(|result| &mut result.tests);
        for path in part
            .findings
            .iter_mut()
            .flat_map(|finding| &mut finding.path)
            .chain(survivors)
            .chain(results)
            .chain(&mut part.already_failing)
            .chain(&mut part.flaky)
            .chain(&mut part.changed_source)
            .chain(part.changed_tests.iter_mut().map(|test| &mut test.name))
        {
            *path = format!("{folder}/{path}");
        }
        part.evidence
            .iter_mut()
            .for_each(|evidence| evidence.detail = format!("{folder}: {}", evidence.detail));
    }
    whole.evidence.extend(part.evidence);
    whole.findings.extend(part.findings);
    whole.requirements.extend(part.requirements);
    whole.examples.extend(part.examples);
    whole.amendments.extend(part.amendments);
    whole.already_failing.extend(part.already_failing);
    whole.flaky.extend(part.flaky);
    whole.changed_source.extend(part.changed_source);
    whole.changed_tests.extend(part.changed_tests);
    whole.unmet.extend(part.unmet);
    whole.assumptions.extend(part.assumptions);
    whole.questions.extend(part.questions);
    whole.dependencies.extend(part.dependencies);
    whole.printed.push_str(&part.printed);
    whole.without_isolation |= part.without_isolation;
    match (&mut whole.sandbox, part.sandbox) {
        (None, sandbox) => (whole.sandbox, whole.guarantees) = (sandbox, part.guarantees),
        (Some(known), Some(other)) => {
            whole.guarantees.retain(|guarantee| part.guarantees.contains(guarantee));
            if !known.contains(&other) {
                *known = format!("{known}, {other}");
            }
        }
        (Some(_), None) => {}
    }
    if let Some(score) = part.mutants {
        let total = whole.mutants.get_or_insert_default();
        (total.tried, total.caught) = (total.tried + score.tried, total.caught + score.caught);
        total.survivors.extend(score.survivors);
    }
    if let Some(report) = part.tests {
        whole.tests = Some(whole.tests.take().unwrap_or_default().followed_by(report.inside(folder)));
    }
}
