//! One part's files, sorted into the product and its tests, and the broken copies made from them.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};
use similar::{ChangeTag, TextDiff};

use super::Survivor;
use crate::language::TestReport;
use crate::paths::PathClass;
use crate::syntax::{self, Edit, Mutant, Raise, Side};
use crate::{Files, Finding, ProjectPath, sha256};

#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// Everything in the part.
    pub files: Files,
    /// What stubs and mutants may change.
    pub product: Files,
    /// Tests, their helpers and the runner's settings.
    pub tests: Files,
}

/// A mutant in its file.
#[derive(Debug, Clone)]
pub struct FileMutant {
    path: ProjectPath,
    mutant: Mutant,
}

/// The first mutants in the order in which they are tried.
#[derive(Debug, Clone, Default)]
pub struct Mutants {
    pub first: Vec<FileMutant>,
    /// How many there are in all.
    pub total: usize,
}

/// Over ten times the largest sample, since a mutant that does not compile is replaced by the next.
const MAX_MUTANTS: usize = 1000;

impl FileMutant {
    pub fn applied(&self, files: &Files) -> Files {
        edited(files.clone(), &self.path, vec![self.mutant.edit.clone()])
    }

    /// Whether a failure to build was a crash while the code loaded, which counts as caught.
    pub fn crashes_on_loading(&self, report: &TestReport) -> bool {
        syntax::crashed_while_loading(self.path.as_str(), &report.output)
    }

    pub fn is_interpreted(&self) -> bool {
        syntax::is_interpreted(self.path.as_str())
    }

    pub fn survivor(&self) -> Survivor {
        let Mutant { line, before, after, .. } = self.mutant.clone();
        Survivor { path: self.path.to_string(), line, before, after }
    }
}

pub(super) fn edited(mut files: Files, path: &ProjectPath, edits: Vec<Edit>) -> Files {
    let text = Edit::apply(files.text(path.as_str()).unwrap_or_default(), edits);
    files.write(path.clone(), text);
    files
}

pub(super) fn texts(files: &Files) -> impl Iterator<Item = (&ProjectPath, &str)> {
    files.iter().filter_map(|(path, file)| Some((path, file.text()?)))
}

impl Sources {
    pub fn new(files: Files, class: impl Fn(&ProjectPath) -> PathClass) -> Self {
        let test_only = syntax::test_only_files(&files);
        let (mut product, mut tests) = (Files::new(), Files::new());
        for (path, file) in files.iter() {
            let list = match class(path) {
                PathClass::Source if !test_only.contains(path) => &mut product,
                PathClass::Source | PathClass::Test | PathClass::Fixture | PathClass::Settings => &mut tests,
                _ => continue,
            };
            list.insert(path.clone(), file.clone());
        }
        Self { files, product, tests }
    }

    /// The files that may declare tests.
    pub(super) fn with_tests(&self) -> Files {
        let inline = self.product.iter().filter(|(path, _)| syntax::runner(path.as_str()).has_inline_tests);
        self.tests.iter().chain(inline).map(|(path, file)| (path.clone(), file.clone())).collect()
    }

    /// The part with every function of the product raising an error, or `None` if it has no function.
    pub fn stubbed(&self, when: Raise) -> Option<Files> {
        let mut files = self.files.clone();
        for (path, text) in texts(&self.product) {
            if let Some(stubbed) = syntax::with_raising_functions(path.as_str(), text, when) {
                files.write(path.clone(), stubbed);
            }
        }
        (files != self.files).then_some(files)
    }

    /// The mutants of every line, or of the lines that differ from `baseline`, in an order that only the code decides.
    pub(super) fn mutants(&self, baseline: Option<&Files>) -> Mutants {
        let seed = sha256(
            texts(&self.product).map(|(_, text)| text.replace('\r', "")).collect::<String>().as_bytes(),
        );
        let (mut first, mut total) = (BTreeMap::new(), 0);
        for (path, text) in texts(&self.product) {
            let before = baseline.and_then(|files| files.text(path.as_str()));
            if before == Some(text) {
                continue;
            }
            let changed = before.map(|before| changed_lines(before, text));
            let (of_file, mut index) = (Sha256::new_with_prefix(format!("{seed}{path}")), 0);
            syntax::for_each_mutant(path.as_str(), text, |mutant| {
                if changed.as_ref().is_none_or(|lines| lines.contains(&mutant.line)) {
                    let rank: [u8; 32] = of_file.clone().chain_update(index.to_string()).finalize().into();
                    first.insert((rank, total), FileMutant { path: path.clone(), mutant });
                    total += 1;
                    if first.len() > MAX_MUTANTS {
                        first.pop_last();
                    }
                }
                index += 1;
            });
        }
        Mutants { first: first.into_values().collect(), total }
    }

    /// What reading the code finds.
    pub(super) fn tampering(&self) -> Vec<Finding> {
        let sides = [(&self.product, Side::Product), (&self.tests, Side::Tests)];
        let read = sides.into_iter().flat_map(|(files, side)| {
            texts(files).flat_map(move |(path, text)| syntax::tampering(path.as_str(), text, side))
        });
        let shadows = self.files.keys().filter(|path| syntax::shadows_runner(path.as_str()));
        read.chain(shadows.map(|path| {
            Finding::error("tampering", "This file takes the place of the test runner.").in_file(path)
        }))
        .collect()
    }
}

fn changed_lines(before: &str, after: &str) -> BTreeSet<u32> {
    let (before, after) = (before.replace('\r', ""), after.replace('\r', ""));
    let diff = TextDiff::from_lines(&before, &after);
    let added = diff.iter_all_changes().filter(|change| change.tag() == ChangeTag::Insert);
    added.filter_map(|change| change.new_index()).map(|index| index as u32 + 1).collect()
}
