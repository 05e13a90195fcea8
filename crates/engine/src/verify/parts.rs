//! Judges a project part by part, each on the criteria that fit it.

use itertools::Itertools as _;
use tenon_core::changes::differences;
use tenon_core::language::{Languages, Pack};
use tenon_core::paths::PathClass;
use tenon_core::verdict::{
    Assessment, Conformance, Criteria, Evaluation, Evidence, EvidenceKind, EvidenceStatus, Receipt, Sources,
    Verdict, conclude, listed, outside_parts,
};
use tenon_core::{validate, workspace};

use super::CheckOptions;
use super::components::{Component, is_in_any, planned, recognised, side_by_side};
use super::evidence::{Part, Scope, gather};
use crate::execution::{SandboxChoice, Workbench};
use crate::threads::blocking;
use crate::{Code, Engine, Files, Finding, Result};

/// Everything that can be known of a part without running anything.
async fn read(place: &Component, criteria: Criteria, files: &Files, how: &CheckOptions<'_>) -> Result<Part> {
    let (own, now, base) = (place.clone(), files.clone(), how.baseline.cloned());
    let mut evaluation = blocking(move || {
        let baseline = base.map(|base| own.sources(&base));
        let mut evaluation = Evaluation::new(criteria, own.sources(&now), own.receipt.as_ref(), baseline);
        if criteria != Criteria::Spec {
            evaluation.record_validators(validate::code);
        }
        evaluation
    })
    .await?;
    // The user sees a test's name after its part's folder.
    let inside = format!("{}/", place.folder);
    evaluation
        .accepted
        .extend(how.accept.iter().map(|name| name.strip_prefix(&inside).unwrap_or(name).to_owned()));
    let planned = place.receipt.as_ref().and_then(|receipt| receipt.parts.first());
    let around = how.base_surroundings.unwrap_or(how.surroundings);
    Ok(Part {
        evaluation,
        scope: Scope::Whole(planned.map(|part| part.smoke.clone())),
        base_surroundings: around.of_part(how.baseline.unwrap_or(files), &place.folder),
        members: None,
        conformance: None,
    })
}

fn criteria(receipt: Option<&Receipt>, how: &CheckOptions) -> Criteria {
    match (how.base_surroundings, how.baseline, receipt) {
        (Some(_), ..) => Criteria::Change,
        // A change that promises no behaviour, such as a rename, is judged as anybody's is.
        (None, Some(_), Some(receipt)) if receipt.is_blank() => Criteria::Change,
        (None, Some(_), _) => Criteria::Refinement,
        (None, None, Some(_)) => Criteria::Plan,
        (None, None, None) => Criteria::TestsOnly,
    }
}

/// Judges a code project that has one part, at its root, in a clean copy of `bench`.
pub(crate) async fn judge(files: &Files, bench: &Workbench, how: &CheckOptions<'_>) -> Result<Assessment> {
    let receipt = Receipt::read(files)?;
    let criteria = criteria(receipt.as_ref(), how);
    let place = Component::new("", bench.pack(), receipt.as_ref().map(|receipt| receipt.of_part(0)));
    let (part, clean) = tokio::try_join!(read(&place, criteria, files, how), bench.fresh())?;
    let part = gather(part, clean, how).await?;
    let remainder = receipt.map(|receipt| remainder(&receipt, &[place], files, how)).unwrap_or_default();
    Ok(conclude(criteria, vec![(String::new(), part)], remainder))
}

/// What none of a receipt's `parts` answers for.
fn remainder(receipt: &Receipt, parts: &[Component], files: &Files, how: &CheckOptions) -> Assessment {
    let own = receipt.remainder(files);
    let Some(before) = how.baseline else { return own };
    let mut outside =
        outside_parts(before, files, how.accept, |path| parts.iter().find_map(|it| it.class(path)));
    outside.evidence.extend(own.evidence);
    outside.findings.extend(own.findings);
    Assessment { amendments: own.amendments, ..outside }
}

/// The parts to run, each with the members that it is narrowed to, and what was found outside them.
struct Division {
    parts: Vec<(Component, Option<Vec<String>>)>,
    remainder: Assessment,
}

impl Division {
    fn whole(parts: Vec<Component>, remainder: Assessment) -> Self {
        Self { parts: parts.into_iter().map(|part| (part, None)).collect(), remainder }
    }

    fn of_folder(files: &Files, languages: &Languages) -> Self {
        let (parts, unjudged) = recognised(files, languages);
        let findings = unjudged.iter().map(|part| {
            let message = format!("The {} code in this folder was not judged.", part.pack.name);
            Finding::warning("parts", message).hint("Verify the folder on its own.").in_file(&part.folder)
        });
        Self::whole(parts, Assessment { findings: findings.collect(), ..Assessment::default() })
    }

    /// Only what the change can affect.
    fn of_change(before: &Files, files: &Files, languages: &Languages, how: &CheckOptions) -> Self {
        let (mut parts, mut inside) = recognised(files, languages);
        inside.retain(|part| differences(before, files).any(|(path, ..)| part.class(path).is_some()));
        if !inside.is_empty() {
            parts = side_by_side(parts.remove(0), inside);
        }
        let remainder =
            outside_parts(before, files, how.accept, |path| parts.iter().find_map(|part| part.class(path)));
        let is_alone = how.base_surroundings.is_none_or(|around| around.files == how.surroundings.files);
        let Some(affected) = workspace::affected(before, files).filter(|_| is_alone) else {
            return Self::whole(parts, remainder);
        };
        let narrowed = parts.into_iter().filter_map(|part| {
            let inside = format!("{}/", part.folder).trim_start_matches('/').to_owned();
            let members = affected
                .iter()
                .filter_map(|folder| folder.strip_prefix(&inside))
                .map(String::from)
                .collect_vec();
            match affected.contains(&part.folder) {
                true => Some((part, None)),
                false => (!members.is_empty()).then_some((part, Some(members))),
            }
        });
        Self { parts: narrowed.collect(), remainder }
    }
}

impl Engine {
    /// Judges any project: one of agents, one with a receipt, or one that Tenon did not make.
    ///
    /// `unread` are source files that belong to the project and are not among `files`.
    pub(crate) async fn assess(
        &self,
        files: &Files,
        unread: &[&str],
        sandbox: Option<SandboxChoice>,
        how: &CheckOptions<'_>,
    ) -> Result<Assessment> {
        let languages = Languages::load(&self.templates());
        let commit = how.baseline.filter(|_| how.base_surroundings.is_some());
        let receipt = if commit.is_some() { None } else { Receipt::read(files)? };
        if commit.is_none() && receipt.is_none() && validate::is_agent_project(files) {
            return self.assess_agents(files, languages.get("python")?, sandbox, how).await;
        }
        let criteria = criteria(receipt.as_ref(), how);
        let Division { parts, mut remainder } = match (&receipt, commit) {
            (Some(receipt), _) => {
                let parts = planned(receipt, &languages)?;
                let outside = remainder(receipt, &parts, files, how);
                Division::whole(parts, outside)
            }
            (None, Some(before)) => Division::of_change(before, files, &languages, how),
            (None, None) => Division::of_folder(files, &languages),
        };
        if !unread.is_empty() {
            let detail = format!("Source was left unread, so it has no mutants: {}.", listed(unread));
            let (kind, status) = (EvidenceKind::Mutants, EvidenceStatus::Missing);
            remainder.evidence.push(Evidence { kind, status, detail });
        }
        if criteria.requires(EvidenceKind::Validators)
            && parts.iter().all(|(place, _)| !place.folder.is_empty())
        {
            let folders = parts.iter().map(|(place, _)| place.folder.clone()).collect();
            let outside = |files: &Files| {
                Sources::new(files.clone(), |path| {
                    (!is_in_any(path, &folders)).then(|| PathClass::of(path.as_str()))
                })
            };
            let faults = outside(files).malformed(how.baseline.map(outside).as_ref());
            remainder.evidence.extend((!faults.is_empty()).then(|| validate::evidence(&faults)));
            remainder.findings.extend(faults);
        }
        if parts.is_empty() && criteria != Criteria::Change {
            let known = languages.iter().map(|pack| &pack.name).join(", ");
            let summary = format!(
                "Nothing could be run: there is no code here in a language that Tenon knows ({known})."
            );
            return Ok(Assessment { summary, ..conclude(criteria, Vec::new(), remainder) });
        }
        let mut judged = Vec::new();
        for (place, members) in parts {
            if !place.folder.is_empty() {
                (how.progress)(&format!("Part {} ({})", place.folder, place.pack.name));
            }
            let part = Part { members, ..read(&place, criteria, files, how).await? };
            judged.push((place.folder.clone(), self.run_part(part, &place, files, sandbox, how).await?));
        }
        if let Some(receipt) = &receipt {
            self.check_crossing((receipt, &languages), files, &judged, &mut remainder, sandbox, how).await?;
        }
        Ok(conclude(criteria, judged, remainder))
    }

    async fn run_part(
        &self,
        part: Part,
        place: &Component,
        files: &Files,
        sandbox: Option<SandboxChoice>,
        how: &CheckOptions<'_>,
    ) -> Result<Assessment> {
        let readiness = self.readiness_for(&place.pack, sandbox).await?;
        if readiness.sandbox.is_none() {
            let mut part = part.evaluation.finish(&format!("no sandbox here can run {}", place.pack.name));
            for missing in readiness.missing {
                part.findings.push(Finding::warning("sandbox", missing.what).hint(missing.fix));
            }
            return Ok(part);
        }
        let (read, surroundings) =
            (part.evaluation.assessment.clone(), how.surroundings.of_part(files, &place.folder));
        let run = async {
            gather(part, self.workbench(&place.pack, sandbox, surroundings, how.cancel.clone()).await?, how)
                .await
        };
        match run.await {
            // A full disk says nothing about the project.
            Err(error) if error.code == Code::SandboxFolder => {
                let detail = format!("The tests could not be run here. {} {}", error.message, error.hint);
                let missing = Evidence { kind: EvidenceKind::Tests, status: EvidenceStatus::Missing, detail };
                Ok(Assessment { evidence: [read.evidence.clone(), vec![missing]].concat(), ..read })
            }
            other => other,
        }
    }

    async fn assess_agents(
        &self,
        files: &Files,
        python: &Pack,
        sandbox: Option<SandboxChoice>,
        how: &CheckOptions<'_>,
    ) -> Result<Assessment> {
        let (catalog, project) = (self.load_catalog(), files.clone());
        let (mut checked, conformance) = blocking(move || {
            let spec = validate::spec_of(&project, &catalog).and_then(Result::ok);
            let conformance = spec.map(|spec| Conformance::of(&project, &spec.spec, &catalog));
            (validate::project(&project, &catalog), conformance)
        })
        .await?;
        let Some(conformance) = conformance.filter(|_| checked.verdict != Verdict::Failing).transpose()?
        else {
            return Ok(checked);
        };
        // The user's own code is whatever differs from the render. Nothing can tell that while the tests are in doubt.
        let baseline = conformance.has_rendered_tests().then(|| conformance.rendered.clone());
        let (place, how) =
            (Component::new("", python, None), &CheckOptions { baseline: baseline.as_ref(), ..*how });
        let mut part = read(&place, Criteria::Spec, files, how).await?;
        part.evaluation.assessment.evidence.append(&mut checked.evidence);
        part.evaluation.assessment.findings.append(&mut checked.findings);
        conformance.record(&mut part.evaluation);
        // The templates' tests are known to notice broken templates. Other tests and other code have that to show.
        part.scope = match baseline {
            None => Scope::WithoutMutants,
            Some(_) if part.evaluation.changed_source().is_empty() => Scope::Tests,
            Some(_) => Scope::Whole(None),
        };
        part.conformance = Some(conformance);
        let run = self.run_part(part, &place, files, sandbox, how).await?;
        Ok(conclude(Criteria::Spec, vec![(String::new(), run)], checked))
    }
}
