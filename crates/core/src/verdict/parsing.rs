//! Files that do not parse: changed ones are errors, and source that hides code from mutation is missing evidence.

use rayon::prelude::*;

use super::naming::listed;
use super::sources::text_of;
use super::{Evaluation, EvidenceKind, EvidenceStatus, Sources};
use crate::paths::{PathClass, is_among};
use crate::syntax::{self, Pieces};
use crate::{Finding, ProjectPath, validate};

/// What `check` finds in a source file. A large one is parsed whole only if one of its pieces has a fault.
fn in_source<T>(path: &str, text: &str, check: impl Fn(&str, &str) -> Option<T>) -> Option<T> {
    let pieces = Pieces::of(path, text);
    let is_suspect = pieces.is_whole() || pieces.iter().any(|piece| check(path, &piece.text).is_some());
    is_suspect.then(|| check(path, text)).flatten()
}

impl Sources {
    /// The files of a known format that do not parse, and are new or parsed at the baseline. A new one may be broken
    /// on purpose.
    pub fn malformed(&self, baseline: Option<&Self>) -> Vec<Finding> {
        let check = |(path, class): (&ProjectPath, &PathClass)| {
            let mut words = path.file_name().split(['.', '_', '-']);
            let is_exempt = match baseline.and_then(|baseline| baseline.files.get(path)) {
                Some(before) => Some(before) == self.files.get(path),
                None => *class == PathClass::Fixture || words.any(|word| is_among("invalid malformed", word)),
            };
            if is_exempt {
                return None;
            }
            let fault = |sources: &Self| {
                let text = text_of(&sources.files, path)?;
                // The build judges the product and its tests, and knows their language better than a grammar does.
                let is_built = matches!(class, PathClass::Source | PathClass::Test);
                if !syntax::is_source(path.as_str()) {
                    validate::malformed(path.as_str(), &text)
                } else if is_built || text.contains("{%") {
                    None
                } else {
                    in_source(path.as_str(), &text, |path, text| syntax::parses(path, text).err())
                }
            };
            fault(self).filter(|_| baseline.and_then(fault).is_none())
        };
        self.classes.par_iter().filter_map(check).collect()
    }
}

impl Evaluation {
    /// Records the product's files, or the changed ones, in which some code is out of the mutants' reach.
    pub fn record_unparsed(&mut self) {
        let check = |(path, file): (&ProjectPath, &crate::File)| {
            let (line, message) = match file.text().filter(|_| syntax::is_source(path.as_str())) {
                Some(text) => {
                    (Some(in_source(path.as_str(), text, syntax::unparsed)?), "Tenon cannot parse this code.")
                }
                None => (None, "Tenon cannot read this file as source code."),
            };
            Some(Finding { line, ..Finding::warning("mutants", message).in_file(path) })
        };
        let found: Vec<_> =
            self.sources.product.par_iter().filter(|(path, _)| self.is_new(path)).filter_map(check).collect();
        let paths: Vec<_> = found.iter().filter_map(|finding| finding.path.as_deref()).collect();
        if !paths.is_empty() {
            let detail = format!("Code in {} cannot be parsed, so it has no mutants.", listed(&paths));
            self.record(EvidenceKind::Mutants, EvidenceStatus::Missing, detail);
        }
        self.assessment.findings.extend(found);
    }
}
