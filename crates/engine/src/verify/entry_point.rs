//! Runs the entry point: from the source tree, and from what the project's package ships.

use regex::regex;
use tenon_core::text::head_and_tail;
use tenon_core::verdict::{Evaluation, EvidenceStatus, RECEIPT_PATH, Smoke, listed, prevented};

use crate::execution::{Package, TestOptions, Workbench};
use crate::{Files, Finding, ProjectPath, Result};

const PRINTED_BYTES: usize = 4_000;

pub(super) struct Checked {
    pub status: EvidenceStatus,
    pub detail: String,
    pub finding: Option<Finding>,
    /// What the program printed when it was run from the source tree.
    pub printed: String,
}

impl Checked {
    fn new(status: EvidenceStatus, detail: impl Into<String>, output: &str) -> Self {
        let make = if status == EvidenceStatus::Fails { Finding::error } else { Finding::warning };
        let printed = format!("The entry point's check printed:\n{}", head_and_tail(output.trim(), 2000));
        let finding = (!output.trim().is_empty()).then(|| make("entry_point", printed));
        Self { status, detail: detail.into(), finding, printed: String::new() }
    }
}

pub(super) async fn check(
    evaluation: &Evaluation,
    bench: &Workbench,
    smoke: &Smoke,
    options: &TestOptions,
) -> Result<Checked> {
    let (checked, runs) = from_source(evaluation, bench, smoke).await?;
    if checked.status != EvidenceStatus::Holds {
        return Ok(checked);
    }
    let installed = Installed { evaluation, bench, smoke: runs.then_some(smoke), options };
    let printed = checked.printed.clone();
    Ok(Checked { printed, ..installed.fault().await?.unwrap_or(checked) })
}

/// Also says whether it ran, as opposed to being excused by the baseline.
async fn from_source(evaluation: &Evaluation, bench: &Workbench, smoke: &Smoke) -> Result<(Checked, bool)> {
    use EvidenceStatus::{Fails, Holds, Missing};
    let now = &evaluation.sources.files;
    let smoked = bench.smoke(now, smoke).await?;
    let printed = printed(&smoked.output, smoke);
    if smoked.passed {
        return Ok((Checked { printed, ..Checked::new(Holds, smoked.detail, "") }, true));
    }
    let checked = if let Some(lack) = smoked.lacks.as_deref().or_else(|| prevented(&smoked.output)) {
        let detail = format!("The entry point needs {lack}, which checks do not have here.");
        Checked::new(Missing, detail, &smoked.output)
    // A command or a route may be what the change adds, so only a library's failure before excuses anything.
    } else if let Some(before) = evaluation.baseline.as_ref().map(|baseline| &baseline.sources.files)
        && matches!(smoke, Smoke::Library)
        && !bench.smoke(before, smoke).await?.passed
    {
        // A module for another system never loads. That must not excuse the ones that the change touched.
        let is_changed = |path: &ProjectPath| now.get(path) != before.get(path);
        let changed = bench.load(now, is_changed).await?;
        if changed.passed {
            let detail = "The changed files load. The whole library does not, and did not before the change.";
            Checked::new(Holds, detail, &smoked.output)
        } else if !bench.load(before, is_changed).await?.passed {
            Checked::new(Holds, format!("{} It was so before the change.", changed.detail), &smoked.output)
        } else {
            Checked::new(Fails, changed.detail, &changed.output)
        }
    } else {
        Checked::new(Fails, smoked.detail, &smoked.output)
    };
    Ok((Checked { printed, ..checked }, false))
}

/// The output as a report keeps it: bounded, and without the port that a server was given by chance.
fn printed(output: &str, smoke: &Smoke) -> String {
    let mut text = output.to_owned();
    if matches!(smoke, Smoke::Server { .. }) {
        text = regex!(r"(?i)(:|port:? ?)[3-6][0-9]{4}\b").replace_all(&text, "${1}$$PORT").into_owned();
    }
    if text.len() <= PRINTED_BYTES {
        return text;
    }
    // A secret that was cut in two would no longer be recognised, so the cuts fall between words.
    let is_word = |c: char| !c.is_whitespace();
    let head = text[..text.floor_char_boundary(PRINTED_BYTES / 2)].trim_end_matches(is_word);
    let tail = text[text.ceil_char_boundary(text.len() - PRINTED_BYTES / 2)..].trim_start_matches(is_word);
    format!("{head}\n[{} bytes left out]\n{tail}", text.len() - head.len() - tail.len())
}

struct Installed<'a> {
    evaluation: &'a Evaluation,
    bench: &'a Workbench,
    /// `None` if it does not run from the source tree either.
    smoke: Option<&'a Smoke>,
    options: &'a TestOptions,
}

impl Installed<'_> {
    /// What goes wrong once the package is installed, unless it went wrong at the baseline too.
    async fn fault(&self) -> Result<Option<Checked>> {
        let files = &self.evaluation.sources.files;
        let package = self.bench.package(files).await?;
        if package.as_ref().is_ok_and(|it| it.faults.is_empty() && it.unshipped().next().is_none()) {
            return Ok(None);
        }
        let before = self.baseline().await?;
        let package = match package {
            Ok(package) => package,
            Err(_) if matches!(before, Some(Err(_))) => return Ok(None),
            // A build may need the network or the repository's history, which checks do not have.
            Err(output) => {
                let detail =
                    "The package could not be built here, so nothing shows that it runs once installed.";
                return Ok(Some(Checked::new(EvidenceStatus::Missing, detail, &output)));
            }
        };
        let excused = before.and_then(Result::ok).unwrap_or_default();
        let faults: Vec<_> = package.faults.iter().filter(|it| !excused.faults.contains(it)).collect();
        if !faults.is_empty() {
            let detail = format!("The package breaks once installed: {}.", listed(&faults));
            return Ok(Some(Checked::new(EvidenceStatus::Fails, detail, "")));
        }
        // Data outside the package may be meant to be read from the working folder, so its lack proves less.
        for (status, paths) in
            [(EvidenceStatus::Fails, &package.left_out), (EvidenceStatus::Missing, &package.outside)]
        {
            let paths: Vec<_> =
                paths.iter().filter(|path| !excused.unshipped().any(|it| it == *path)).collect();
            if !paths.is_empty()
                && let Some((what, output)) = self.failure(&paths).await?
            {
                let names: Vec<_> = paths.iter().map(|path| path.as_str()).collect();
                let detail = format!("Once installed, {what}: the package leaves out {}.", listed(&names));
                return Ok(Some(Checked::new(status, detail, &output)));
            }
        }
        Ok(None)
    }

    /// The baseline's package, with only those of its gaps that broke it.
    async fn baseline(&self) -> Result<Option<Result<Package, String>>> {
        let Some(baseline) = &self.evaluation.baseline else { return Ok(None) };
        let (bench, mut files) = (self.bench.fresh().await?, baseline.sources.files.clone());
        // Only a project with a receipt has its build tools installed.
        files.write(ProjectPath::new(RECEIPT_PATH)?, "{}");
        let mut package = bench.package(&files).await?;
        if let Ok(package) = &mut package
            && package.unshipped().next().is_some()
        {
            let shipped = without(&files, &package.unshipped().collect::<Vec<_>>());
            let mut is_broken = baseline.notices(&bench.test(&shipped, self.options.clone()).await?);
            if let Some(smoke) = self.smoke.filter(|_| !is_broken) {
                is_broken =
                    !bench.smoke(&shipped, smoke).await?.passed && bench.smoke(&files, smoke).await?.passed;
            }
            if !is_broken {
                (package.left_out, package.outside) = Default::default();
            }
        }
        Ok(Some(package))
    }

    /// What fails without these files, and its output.
    async fn failure(&self, paths: &[&ProjectPath]) -> Result<Option<(&'static str, String)>> {
        let shipped = without(&self.evaluation.sources.files, paths);
        let report = self.bench.test(&shipped, self.options.clone()).await?;
        if self.evaluation.notices(&report) {
            return Ok(Some(("the tests fail", report.output)));
        }
        let Some(smoke) = self.smoke else { return Ok(None) };
        let smoked = self.bench.smoke(&shipped, smoke).await?;
        Ok((!smoked.passed).then_some(("the entry point fails", smoked.output)))
    }
}

fn without(files: &Files, paths: &[&ProjectPath]) -> Files {
    let mut files = files.clone();
    paths.iter().for_each(|path| _ = files.remove(*path));
    files
}
