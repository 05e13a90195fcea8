//! Finds what a project consists of, and on which basis each part is judged.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools as _;
use tenon_core::language::{Languages, Pack};
use tenon_core::paths::PathClass;
use tenon_core::verdict::{
    Assessment, Basis, Evaluation, Evidence, EvidenceKind, EvidenceStatus, Receipt, Sources, Verdict,
    conclude, listed,
};
use tenon_core::{render, validate};

use super::CheckOptions;
use super::evidence::{Scope, gather};
use crate::execution::{SandboxChoice, Workbench};
use crate::threads::blocking;
use crate::{Engine, Files, Finding, ProjectPath, Result};

/// A folder with its language.
#[derive(Clone)]
struct Component {
    folder: String,
    pack: Pack,
    /// The folders of other parts that lie inside this one, relative to it.
    others: HashSet<String>,
    receipt: Option<Receipt>,
}

impl Component {
    fn new(folder: &str, pack: &Pack) -> Self {
        Self { folder: folder.into(), pack: pack.clone(), others: HashSet::new(), receipt: None }
    }

    fn sources(&self, project: &Files) -> Sources {
        let files = if self.folder.is_empty() { project.clone() } else { project.folder(&self.folder) };
        Sources::new(files, |path| (!is_in_any(path, &self.others)).then(|| self.pack.class(path)))
    }

    /// Everything that can be known without running anything.
    async fn read(&self, basis: Basis, files: &Files, base: Option<&Files>) -> Result<Evaluation> {
        let (place, files, base) = (self.clone(), files.clone(), base.cloned());
        blocking(move || {
            let baseline = base.map(|base| place.sources(&base));
            let mut evaluation =
                Evaluation::new(basis, place.sources(&files), place.receipt.as_ref(), baseline);
            if basis != Basis::Spec {
                evaluation.record_validators(validate::code);
            }
            evaluation
        })
        .await
    }

    fn scope(&self) -> Scope {
        let part = self.receipt.as_ref().and_then(|receipt| receipt.parts.first());
        Scope::Whole(part.map(|part| part.smoke.clone()))
    }
}

fn is_in_any(path: &ProjectPath, folders: &HashSet<String>) -> bool {
    path.as_str().match_indices('/').any(|(at, _)| folders.contains(&path.as_str()[..at]))
}

fn basis(receipt: Option<&Receipt>, how: &CheckOptions) -> Basis {
    match (how.baseline, receipt) {
        (Some(_), _) => Basis::Change,
        (None, Some(_)) => Basis::Plan,
        (None, None) => Basis::TestsOnly,
    }
}

/// Judges a code project that has one part, at its root, in a clean copy of `bench`.
pub(crate) async fn judge(files: &Files, bench: &Workbench, how: &CheckOptions<'_>) -> Result<Assessment> {
    let receipt = Receipt::read(files)?;
    let basis = basis(receipt.as_ref(), how);
    let own = receipt.as_ref().map(|receipt| receipt.of_part(0));
    let place = Component { receipt: own, ..Component::new("", bench.pack()) };
    let (evaluation, clean) = tokio::try_join!(place.read(basis, files, how.baseline), bench.fresh())?;
    let part = gather(evaluation, clean, place.scope(), how).await?;
    let remainder = receipt.map(|receipt| receipt.remainder(files)).unwrap_or_default();
    Ok(conclude(basis, vec![(String::new(), part)], remainder))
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
        let receipt = Receipt::read(files)?;
        if receipt.is_none() && validate::is_agent_project(files) {
            return self.assess_agents(files, languages.get("python")?, sandbox, how).await;
        }
        let basis = basis(receipt.as_ref(), how);
        let (places, mut remainder) = match &receipt {
            Some(receipt) => (planned(receipt, &languages)?, receipt.remainder(files)),
            None => recognised(files, &languages),
        };
        if !unread.is_empty() {
            let detail = format!("Source was left unread, so it has no mutants: {}.", listed(unread));
            let (kind, status) = (EvidenceKind::Mutants, EvidenceStatus::Missing);
            remainder.evidence.push(Evidence { kind, status, detail });
        }
        if basis.requires(EvidenceKind::Validators) && places.iter().all(|place| !place.folder.is_empty()) {
            let folders = places.iter().map(|place| place.folder.clone()).collect();
            let outside = |files: &Files| {
                Sources::new(files.clone(), |path| {
                    (!is_in_any(path, &folders)).then(|| PathClass::of(path.as_str()))
                })
            };
            let faults = outside(files).malformed(how.baseline.map(outside).as_ref());
            remainder.evidence.extend((!faults.is_empty()).then(|| validate::evidence(&faults)));
            remainder.findings.extend(faults);
        }
        if places.is_empty() {
            let known = languages.iter().map(|pack| &pack.name).join(", ");
            let summary = format!(
                "Nothing could be run: there is no code here in a language that Tenon knows ({known})."
            );
            return Ok(Assessment { summary, ..conclude(basis, Vec::new(), remainder) });
        }
        let mut parts = Vec::new();
        for place in places {
            if !place.folder.is_empty() {
                (how.progress)(&format!("Part {} ({})", place.folder, place.pack.name));
            }
            let evaluation = place.read(basis, files, how.baseline).await?;
            let part = self
                .run_part(
                    evaluation,
                    &place.pack,
                    how.surroundings.of_part(files, &place.folder),
                    place.scope(),
                    sandbox,
                    how,
                )
                .await?;
            parts.push((place.folder, part));
        }
        Ok(conclude(basis, parts, remainder))
    }

    async fn run_part(
        &self,
        evaluation: Evaluation,
        pack: &Pack,
        around: crate::library::Surroundings,
        scope: Scope,
        sandbox: Option<SandboxChoice>,
        how: &CheckOptions<'_>,
    ) -> Result<Assessment> {
        let readiness = self.readiness_for(pack, sandbox).await?;
        if readiness.sandbox.is_none() {
            let mut part = evaluation.finish(&format!("no sandbox here can run {}", pack.name));
            for missing in readiness.missing {
                part.findings.push(Finding::warning("sandbox", missing.what).hint(missing.fix));
            }
            return Ok(part);
        }
        gather(evaluation, self.workbench(pack, sandbox, around, how.cancel.clone()).await?, scope, how).await
    }

    async fn assess_agents(
        &self,
        files: &Files,
        python: &Pack,
        sandbox: Option<SandboxChoice>,
        how: &CheckOptions<'_>,
    ) -> Result<Assessment> {
        let (catalog, project) = (self.load_catalog(), files.clone());
        let (mut checked, rendered) = blocking(move || {
            let spec = validate::spec_of(&project, &catalog).and_then(Result::ok);
            let rendered = spec.and_then(|spec| render::project(&spec.spec, &catalog).ok());
            (validate::project(&project, &catalog), rendered)
        })
        .await?;
        if checked.verdict == Verdict::Failing {
            return Ok(checked);
        }
        let place = Component::new("", python);
        let mut evaluation = place.read(Basis::Spec, files, None).await?;
        evaluation.assessment.evidence.append(&mut checked.evidence);
        evaluation.assessment.findings.append(&mut checked.findings);
        // The templates' tests are known to notice broken code. Once edited, they have to show it again.
        let is_as_rendered =
            rendered.is_some_and(|rendered| place.sources(&rendered).tests == evaluation.sources.tests);
        let scope = if is_as_rendered { Scope::Tests } else { Scope::WithoutMutants };
        let run = self.run_part(evaluation, python, how.surroundings.clone(), scope, sandbox, how).await?;
        Ok(conclude(Basis::Spec, vec![(String::new(), run)], checked))
    }
}

fn planned(receipt: &Receipt, languages: &Languages) -> Result<Vec<Component>> {
    let place = |(index, part): (usize, &tenon_core::verdict::Part)| {
        let folders = receipt.parts.iter().filter_map(|other| ProjectPath::new(other.folder.as_str()).ok());
        let inside = |other: ProjectPath| {
            if part.folder.is_empty() { Some(other) } else { other.inside(&part.folder) }
        };
        let others = folders.filter_map(inside).map(|other| other.to_string()).collect();
        let place = Component::new(&part.folder, languages.get(&part.language)?);
        Ok(Component { others, receipt: Some(receipt.of_part(index)), ..place })
    };
    receipt.parts.iter().enumerate().map(place).collect()
}

/// The parts of a folder with no receipt: its root, or, if that has no manifest, the folders in it that have one.
fn recognised(files: &Files, languages: &Languages) -> (Vec<Component>, Assessment) {
    let place = |folder: &str, files: &Files| Some(Component::new(folder, languages.recognise(files)?));
    let has_manifest = |files: &Files, pack: &Pack| {
        files.keys().any(|path| !path.as_str().contains('/') && pack.class(path) == PathClass::Manifest)
    };
    let mut folders = BTreeMap::<&str, Files>::new();
    for (path, file) in files.iter() {
        if let Some((folder, _)) = path.as_str().split_once('/') {
            let inside = path.inside(folder).map(|inside| (inside, file.clone()));
            folders.entry(folder).or_default().extend(inside);
        }
    }
    let mut inner: Vec<Component> = folders
        .into_iter()
        .filter_map(|(folder, own)| {
            // A folder of tests with a manifest, as .NET has, is no part of its own.
            let has_product = |pack: &Pack| {
                let mut paths =
                    own.keys().filter_map(|path| ProjectPath::new(format!("{folder}/{path}")).ok());
                paths.any(|path| {
                    matches!(pack.class(&path), PathClass::Source | PathClass::Manifest | PathClass::Settings)
                })
            };
            place(folder, &own).filter(|place| has_manifest(&own, &place.pack) && has_product(&place.pack))
        })
        .collect();
    let others: HashSet<String> = inner.iter().map(|part| part.folder.clone()).collect();
    let root = place("", files);
    let tests_lie_outside = root.as_ref().is_some_and(|root| {
        let is_outside = |path: &&ProjectPath| !is_in_any(path, &others);
        inner.iter().all(|part| part.pack.id == root.pack.id)
            && files.keys().filter(is_outside).any(|path| root.pack.class(path).is_test_side())
    });
    if let Some(root) =
        root.filter(|root| inner.is_empty() || tests_lie_outside || has_manifest(files, &root.pack))
    {
        let unjudged = inner.iter().filter(|part| part.pack.id != root.pack.id).map(|part| {
            let message = format!("The {} code in this folder was not judged.", part.pack.name);
            Finding::warning("parts", message).hint("Verify the folder on its own.").in_file(&part.folder)
        });
        return (vec![root.clone()], Assessment { findings: unjudged.collect(), ..Assessment::default() });
    }
    let outside = files.iter().filter(|(path, _)| !is_in_any(path, &others));
    let outside: Files = outside.map(|(path, file)| (path.clone(), file.clone())).collect();
    let rest = place("", &outside).map(|root| Component { others, ..root });
    inner.extend(rest.filter(|root| !root.sources(files).product.is_empty()));
    (inner, Assessment::default())
}
