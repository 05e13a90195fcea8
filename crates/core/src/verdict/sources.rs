//! One part's files, sorted into the product and its tests, and the broken copies made from them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools as _;
use sha2::{Digest, Sha256};

use super::Survivor;
use super::change::changed_lines;
use crate::language::{Coverage, Reach, TestReport};
use crate::paths::PathClass;
use crate::syntax::{self, Edit, Mutant, Raise, Side};
use crate::{File, Files, Finding, ProjectPath, edits, sha256};

#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// Everything in the part.
    pub files: Files,
    /// What each file is for. Those of other parts are absent.
    pub(super) classes: BTreeMap<ProjectPath, PathClass>,
    /// What stubs and mutants may change, in UTF-8.
    pub product: Files,
    /// Tests, their helpers and the runner's settings, in UTF-8.
    pub tests: Files,
}

/// A mutant in its file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileMutant {
    pub(super) path: ProjectPath,
    pub(super) mutant: Mutant,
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

    /// The files with all of these mutants in them, but for those that lie inside another.
    pub fn all_applied<'a>(mutants: impl Iterator<Item = &'a Self>, files: &Files) -> Files {
        let by_file = mutants.map(|it| (&it.path, it.mutant.edit.clone())).into_group_map();
        by_file.into_iter().fold(files.clone(), |files, (path, edits)| edited(files, path, edits))
    }

    pub fn reach(&self, coverage: &Coverage) -> Reach {
        coverage.reach(self.path.as_str(), self.mutant.line)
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

/// A file's text, whatever its encoding.
pub(super) fn text_of<'a>(files: &'a Files, path: &ProjectPath) -> Option<Cow<'a, str>> {
    let file = files.get(path)?;
    file.text().map(Cow::from).or_else(|| file.decoded())
}

/// The same text as [`text_of`] gives. A file that is not text stays as it is.
pub(super) fn in_utf8(file: &File) -> File {
    let decoded = file.text().is_none().then(|| file.decoded()).flatten();
    decoded.map_or_else(|| file.clone(), |text| File::new(text.into_owned()))
}

/// Replaces a file's text, in the encoding that it has.
pub(super) fn save(files: &mut Files, path: &ProjectPath, text: String) {
    let other = files.get(path).filter(|file| file.text().is_none());
    let encoded = other.and_then(|file| edits::save(path.as_str(), Some(file), &text).ok());
    files.write(path.clone(), encoded.unwrap_or_else(|| text.into_bytes()));
}

pub(super) fn edited(mut files: Files, path: &ProjectPath, edits: Vec<Edit>) -> Files {
    let text = Edit::apply(&text_of(&files, path).unwrap_or_default(), edits);
    save(&mut files, path, text);
    files
}

/// A program that its name does not show to be one, such as `bin/report`.
fn is_script(path: &ProjectPath, file: &File) -> bool {
    let line = file.bytes.strip_prefix(b"#!").and_then(|rest| rest.split(|byte| *byte == b'\n').next());
    let line = String::from_utf8_lossy(line.unwrap_or_default());
    line.contains("python") || line.contains("node") || path.as_str().ends_with(".pyw")
}

/// Whether only its name says that it is a test. That of `ab_test.py` may be chance. So may that of
/// `test_plan.py` or `api.spec.js`, but helpers are named alike, so `product` must mention it.
fn is_namesake(path: &ProjectPath, product: &Files) -> bool {
    let (folder, name) = path.as_str().rsplit_once('/').unwrap_or((".", path.as_str()));
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let has_usual_name = ["test_", ".test", ".spec"].iter().any(|part| stem.contains(part));
    syntax::is_interpreted(path.as_str())
        && !PathClass::of(&format!("{folder}/module.{ending}")).is_test_side()
        && (stem.ends_with("_test") || has_usual_name && product.texts().any(|(_, text)| text.contains(stem)))
}

impl Sources {
    /// `class` gives `None` for a file that belongs to another part.
    pub fn new(files: Files, class: impl Fn(&ProjectPath) -> Option<PathClass>) -> Self {
        let test_only = syntax::test_only_files(&files);
        let mut sources = Self { files: files.clone(), ..Self::default() };
        // A sandbox has the link, so a change to its copy would come to nothing.
        let links = files.copied_links();
        let is_copy =
            |path: &ProjectPath| path.folders().chain([path.as_str()]).any(|it| links.contains_key(it));
        for (path, class) in files.keys().filter_map(|path| Some((path, class(path)?))) {
            let is_test = class == PathClass::Source && test_only.contains(path);
            let class = match class {
                _ if is_test => PathClass::Test,
                PathClass::Source if is_copy(path) => PathClass::Generated,
                PathClass::Data if is_script(path, &files[path]) => PathClass::Tooling,
                _ => class,
            };
            sources.set_class(path, class);
        }
        let namesakes = sources.tests.texts().filter(|(path, text)| {
            sources.classes[*path] == PathClass::Test
                && is_namesake(path, &sources.product)
                && syntax::tests(path.as_str(), text).is_empty()
        });
        for path in namesakes.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            sources.set_class(&path, PathClass::Tooling);
        }
        sources
    }

    /// Overrules what a path suggests, once a run of the tests has shown what the file is.
    pub fn set_class(&mut self, path: &ProjectPath, class: PathClass) {
        let Some(file) = self.files.get(path) else { return };
        self.classes.insert(path.clone(), class);
        self.product.remove(path);
        self.tests.remove(path);
        match class {
            PathClass::Source => self.product.insert(path.clone(), in_utf8(file)),
            PathClass::Fixture if !syntax::is_source(path.as_str()) => {
                self.tests.insert(path.clone(), file.clone())
            }
            PathClass::Test | PathClass::Fixture | PathClass::Settings => {
                self.tests.insert(path.clone(), in_utf8(file))
            }
            _ => None,
        };
    }

    /// The scripts and examples, which are part of the product if the tests depend on them.
    pub fn tooling(&self) -> Vec<ProjectPath> {
        let tooling = self.classes.iter().filter(|(_, class)| **class == PathClass::Tooling);
        tooling.map(|(path, _)| path.clone()).collect()
    }

    /// The part with these files unusable. Compiled code is stubbed, since a manifest may list its files.
    /// Other code is removed, since its logic may lie outside any function.
    pub fn with_broken(&self, paths: &[ProjectPath]) -> Files {
        let mut files = self.files.clone();
        for path in paths {
            let text = text_of(&self.files, path).filter(|_| !syntax::is_interpreted(path.as_str()));
            match text.and_then(|text| syntax::with_raising_functions(path.as_str(), &text, Raise::Always)) {
                Some(stubbed) => save(&mut files, path, stubbed),
                None => _ = files.remove(path),
            }
        }
        files
    }

    /// The files that may declare tests.
    pub(super) fn with_tests(&self) -> Files {
        let inline = self.product.iter().filter(|(path, _)| syntax::runner(path.as_str()).has_inline_tests);
        self.tests.iter().chain(inline).map(|(path, file)| (path.clone(), file.clone())).collect()
    }

    /// The part with every function of the product raising an error, or `None` if it has no function.
    pub fn stubbed(&self, when: Raise) -> Option<Files> {
        let mut files = self.files.clone();
        for (path, text) in self.product.texts() {
            if let Some(stubbed) = syntax::with_raising_functions(path.as_str(), text, when) {
                save(&mut files, path, stubbed);
            }
        }
        (files != self.files).then_some(files)
    }

    /// The mutants of every line, or of the lines that differ from `baseline`, in an order that only the code decides.
    pub(super) fn mutants(&self, baseline: Option<&Self>) -> Mutants {
        let code: String = self.product.texts().map(|(_, text)| text.replace('\r', "")).collect();
        let seed = sha256(code.as_bytes());
        let changed = baseline.map(|baseline| changed_lines(self, baseline));
        let (mut first, mut total) = (BTreeMap::new(), 0);
        for (path, text) in self.product.texts() {
            let lines = match &changed {
                Some(changed) if changed.get(path).is_none_or(BTreeSet::is_empty) => continue,
                Some(changed) => changed.get(path),
                None => None,
            };
            let (of_file, mut index) = (Sha256::new_with_prefix(format!("{seed}{path}")), 0);
            let mut mutated = BTreeSet::new();
            let mut add = |index: usize, mutant: Mutant| {
                let rank: [u8; 32] = of_file.clone().chain_update(index.to_string()).finalize().into();
                first.insert((rank, total), FileMutant { path: path.clone(), mutant });
                total += 1;
                if first.len() > MAX_MUTANTS {
                    first.pop_last();
                }
            };
            syntax::for_each_mutant(path.as_str(), text, |mutant| {
                if lines.is_none_or(|lines| lines.contains(&mutant.line)) {
                    mutated.insert(mutant.line);
                    add(index, mutant);
                }
                index += 1;
            });
            // A changed function with nothing to mutate must at least be run by a test.
            let Some(lines) = lines else { continue };
            let mut rest: BTreeSet<u32> = lines.difference(&mutated).copied().collect();
            for function in syntax::functions(path.as_str(), text) {
                let own = function.first_line..=function.last_line;
                if mutated.range(own.clone()).next().is_some() {
                    own.for_each(|line| _ = rest.remove(&line));
                }
            }
            let raising = syntax::raising_mutants(path.as_str(), text, &rest);
            let untaken = syntax::untaken_branches(path.as_str(), text, lines);
            for (mutant, index) in raising.into_iter().chain(untaken).zip(index..) {
                add(index, mutant);
            }
        }
        Mutants { first: first.into_values().collect(), total }
    }

    /// What reading the code finds.
    pub(super) fn tampering(&self, is_read: impl Fn(&ProjectPath) -> bool + Copy) -> Vec<Finding> {
        let sides = [(&self.product, Side::Product), (&self.tests, Side::Tests)];
        let read = sides.into_iter().flat_map(|(files, side)| {
            files
                .texts()
                .filter(move |(path, _)| is_read(path))
                .flat_map(move |(path, text)| syntax::tampering(path.as_str(), text, side))
        });
        let shadows = self.files.keys().filter(|path| is_read(path) && syntax::shadows_runner(path.as_str()));
        let shadowing = Finding::error("tampering", "This file takes the place of the test runner.");
        read.chain(shadows.map(|path| shadowing.clone().in_file(path))).collect()
    }
}
