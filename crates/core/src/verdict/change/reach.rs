//! The changed code that no test runs, which the rest of a change must not make up for.

use std::collections::BTreeSet;

use itertools::Itertools as _;

use super::changed_lines;
use crate::language::Coverage;
use crate::verdict::naming::listed;
use crate::verdict::{Evaluation, EvidenceKind, EvidenceStatus, FileMutant};
use crate::{Finding, ProjectPath, syntax};

/// The changed lines of one function, or those of a file that lie in none.
pub struct Stretch {
    path: ProjectPath,
    lines: BTreeSet<u32>,
    /// Makes the function raise, which any test that runs it should notice.
    pub raising: Option<FileMutant>,
}

impl Stretch {
    pub fn holds(&self, mutant: &FileMutant) -> bool {
        mutant.path == self.path && self.lines.contains(&mutant.mutant.line)
    }

    /// Whether a test runs any of it, if the coverage tells.
    pub fn ran(&self, coverage: &Coverage) -> Option<bool> {
        self.lines.iter().filter_map(|line| coverage.ran(self.path.as_str(), *line)).max()
    }

    fn place(&self) -> String {
        let (first, last) = (self.lines.first().unwrap_or(&1), self.lines.last().unwrap_or(&1));
        if first == last { format!("{}:{first}", self.path) } else { format!("{}:{first}-{last}", self.path) }
    }
}

impl Evaluation {
    /// The change, function by function.
    pub fn stretches(&self) -> Vec<Stretch> {
        let Some(earlier) = self.earlier() else { return Vec::new() };
        let mut stretches = Vec::new();
        for (path, mut rest) in changed_lines(&self.sources, earlier) {
            let text = self.sources.product.text(path.as_str()).unwrap_or_default();
            let raising = syntax::raising_mutants(path.as_str(), text, &rest);
            for function in syntax::functions(path.as_str(), text) {
                let (head, body) =
                    (function.first_line..function.body_line, function.body_line..=function.last_line);
                let lines: BTreeSet<_> = rest.extract_if(body, |_| true).collect();
                rest.retain(|line| !head.contains(line));
                let own = raising.iter().find(|it| (head.start..=function.last_line).contains(&it.line));
                let raising = own.map(|mutant| FileMutant { path: path.clone(), mutant: mutant.clone() });
                stretches.push(Stretch { path: path.clone(), lines, raising });
            }
            stretches.push(Stretch { path: path.clone(), lines: rest, raising: None });
        }
        stretches.retain(|stretch| !stretch.lines.is_empty());
        stretches
    }

    pub fn record_unreached(&mut self, unreached: &[Stretch]) {
        if unreached.is_empty() {
            return;
        }
        let places = unreached.iter().map(Stretch::place).collect_vec();
        self.record(
            EvidenceKind::Mutants,
            EvidenceStatus::Missing,
            format!("No test runs {}.", listed(&places)),
        );
        self.assessment.findings.extend(unreached.iter().map(|Stretch { path, lines, .. }| {
            let message = match (lines.first(), lines.last()) {
                (Some(first), Some(last)) if first != last => {
                    format!("No test runs the changed lines {first} to {last}.")
                }
                _ => "No test runs this changed line.".into(),
            };
            Finding { line: lines.first().copied(), ..Finding::warning("coverage", message).in_file(path) }
        }));
    }
}
