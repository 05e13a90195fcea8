//! Static checks: syntax, references, imports and security. Nothing is run.
//!
//! The same checks run on every project. How severe a finding is depends on who wrote the code; see
//! [`Origin`].

mod agents;
mod data;
mod dependencies;
mod formats;
mod found;
mod imports;
mod lines;
mod python;
mod secrets;
mod security;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub use agents::{is_agent_project, spec_of};
pub use formats::malformed;
pub(crate) use imports::is_standard_module;

use self::found::Found;
use self::lines::Lines;
use crate::catalog::Catalog;
use crate::paths::{self, PathClass};
use crate::spec::{Normalised, Spec};
use crate::syntax::Piece;
use crate::text::count;
use crate::verdict::EvidenceStatus::{Fails, Holds};
use crate::verdict::{Assessment, Basis, Evidence, EvidenceKind, RECEIPT_PATH, Verdict};
use crate::{File, Files, Finding, ProjectPath, Result, Severity, render, syntax};

/// Who wrote the code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// Templates, which never need anything doubtful: every finding is an error.
    Rendered,
    /// A model, which can be asked to mend it: running text as code or in a shell is an error.
    Generated,
    /// Somebody else, who may have had reasons: only running outside input as code is an error.
    Foreign,
}

/// One file under inspection, or one piece of a large one.
#[derive(Clone, Copy)]
struct Source<'a> {
    path: &'a ProjectPath,
    /// What offsets count in.
    text: &'a str,
    origin: Origin,
    /// It is neither a test nor one that may be broken.
    is_product: bool,
    /// It is a fixture, a template, an example or copied code.
    may_be_broken: bool,
    /// Of the whole file.
    lines: &'a Lines<'a>,
    piece: Option<&'a Piece<'a>>,
}

impl Source<'_> {
    fn in_file(&self, offset: usize) -> usize {
        self.piece.map_or(offset, |piece| piece.in_file(offset))
    }

    /// The line number at a byte offset, and the offset in the file at which that line starts.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        self.lines.line_at(self.in_file(offset))
    }

    fn finding(&self, is_error: bool, check: &str, offset: usize, message: impl Into<String>) -> Finding {
        let (line, column) = self.lines.place(self.in_file(offset));
        let severity = if is_error { Severity::Error } else { Severity::Warning };
        Finding { severity, ..Finding::error(check, message) }.in_file(self.path).at(line, column)
    }

    /// Whether the author has marked the first or the last of these lines as looked at.
    fn is_excused(&self, from: usize, to: usize) -> bool {
        [from, to].into_iter().any(|offset| self.lines.is_excused(self.in_file(offset)))
    }
}

/// Checks a code project, or any folder.
pub fn code(files: &Files) -> Vec<Finding> {
    let origin = if files.contains_key(RECEIPT_PATH) { Origin::Generated } else { Origin::Foreign };
    check_files(files, origin).listed()
}

/// Checks a project of either kind. The verdict is `validated` or `failing`.
pub fn project(files: &Files, catalog: &Catalog) -> Assessment {
    match spec_of(files, catalog) {
        Some(Ok(Normalised { spec, warnings, .. })) => rendered(files, &spec, catalog, warnings),
        Some(Err(error)) => {
            let mut others = check_files(files, Origin::Rendered);
            others.kept.retain(|finding| finding.path.as_deref() != Some(render::SPEC_FILE));
            refused_with(error, others)
        }
        None => assess(code(files), None, Vec::new()),
    }
}

/// Renders a spec and checks the result.
pub fn build(spec: &Spec, catalog: &Catalog) -> Result<(Files, Assessment)> {
    let files = render::project(spec, catalog)?;
    let assessment = rendered(&files, spec, catalog, Vec::new());
    Ok((files, assessment))
}

/// Checks files that were rendered from `spec`. `noticed` is what the normaliser had to say about it.
pub fn rendered(files: &Files, spec: &Spec, catalog: &Catalog, noticed: Vec<Finding>) -> Assessment {
    let found = Found::from(noticed)
        .and(check_files(files, Origin::Rendered))
        .and(agents::check_references(files, spec));
    assess(found.listed(), Some(Basis::Spec), agents::unmet(files, spec, catalog))
}

/// The `failing` assessment of a spec that the loader or the normaliser refused.
pub fn refused(error: crate::Error, others: Vec<Finding>) -> Assessment {
    refused_with(error, others.into())
}

fn refused_with(error: crate::Error, mut others: Found) -> Assessment {
    if error.findings.is_empty() {
        others.kept.push(Finding::error(crate::spec::CHECK, error.message).hint(error.hint));
    }
    assess(Found::from(error.findings).and(others).listed(), Some(Basis::Spec), Vec::new())
}

pub fn evidence(findings: &[Finding]) -> Evidence {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let (status, detail) = match (errors, findings.len() - errors) {
        (0, 0) => (Holds, "The static checks found nothing.".into()),
        (0, warnings) => (Holds, format!("The static checks passed, with {}.", count(warnings, "warning"))),
        _ => (Fails, format!("The static checks found {}.", count(errors, "error"))),
    };
    Evidence { kind: EvidenceKind::Validators, status, detail }
}

fn assess(findings: Vec<Finding>, basis: Option<Basis>, unmet: Vec<String>) -> Assessment {
    let evidence = evidence(&findings);
    let (verdict, outcome) = match (evidence.status, unmet.len()) {
        (Holds, 0) => (Verdict::Validated, "Every static check passed".into()),
        (Holds, parts) => {
            let parts = count(parts, "part");
            (Verdict::Validated, format!("Every static check passed, with {parts} of the request unmet"))
        }
        _ => (Verdict::Failing, "A static check failed".into()),
    };
    let summary = format!("{outcome}. Nothing was run.");
    Assessment { verdict, basis, summary, evidence: vec![evidence], findings, unmet, ..Assessment::default() }
}

fn check_files(files: &Files, origin: Origin) -> Found {
    let project = imports::Project::new(files);
    let check = |(path, file): (&ProjectPath, &File)| {
        let is_python = path.extension() == Some("py");
        let text = match file.text() {
            Some(text) => text.into(),
            None if syntax::is_source(path.as_str()) => {
                file.decoded().unwrap_or_else(|| String::from_utf8_lossy(&file.bytes))
            }
            None => return Found::default(),
        };
        let text = crate::text::without_bom(&text);
        // A rendered project's package may have any name, such as `docs`.
        let is_package = origin == Origin::Rendered && path.as_str().starts_with("src/");
        let may_be_broken = !is_package && paths::may_be_broken(path.as_str());
        let is_product = is_package || !(may_be_broken || PathClass::of(path.as_str()).is_test_side());
        let lines = Lines::new(text);
        let source = Source { path, text, origin, is_product, may_be_broken, lines: &lines, piece: None };
        let mut findings = if is_python {
            python::check(&source, file.text().is_some(), &project)
        } else {
            Found::from(Vec::from_iter(data::check(&source))).and(secrets::in_text(&source))
        };
        // A stub has no mutants, so nothing else notices one that no test reaches.
        if origin == Origin::Generated && is_product && syntax::is_stub(path.as_str(), text) {
            let message = "This file is still a stub. Write its functions.";
            findings.kept.push(source.finding(true, "stub", 0, message));
        }
        findings
    };
    files.par_iter().map(check).reduce(Found::default, Found::and)
}
