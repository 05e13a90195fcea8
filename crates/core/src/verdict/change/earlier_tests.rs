//! The new code with the tests as they were before the change, which shows what the change's own tests could hide.

use std::collections::HashSet;

use itertools::Itertools as _;

use super::Baseline;
use super::renames::Renames;
use crate::changes::differences;
use crate::paths::PathClass;
use crate::syntax::{self, Edit};
use crate::verdict::sources::{Sources, save, text_of};
use crate::{Files, ProjectPath};

impl Sources {
    /// Whether the file is a test, or what tests are run with or compared with.
    pub(super) fn is_test_side(&self, path: &ProjectPath) -> bool {
        let holds_expectations =
            || PathClass::of(path.as_str()).is_test_side() || path.extension() == Some("snap");
        self.tests.contains_key(path)
            || self.classes.get(path) == Some(&PathClass::Data) && holds_expectations()
    }
}

impl Baseline {
    /// The files of `now` with this version's tests, which follow whatever the change renamed or moved.
    pub fn tests_on(&self, now: &Sources) -> Files {
        let (before, renames) = (&self.sources, Renames::between(&self.sources, now));
        let reported = self.report.iter().flat_map(|report| &report.tests).flat_map(|case| &case.path);
        let with_tests: HashSet<_> = reported.map(String::as_str).collect();
        let mut files = now.files.clone();
        for (path, old, _) in differences(&before.files, &now.files) {
            let texts = (text_of(&before.files, path), text_of(&now.files, path));
            match (old, texts) {
                (Some(old), (earlier, present)) if before.is_test_side(path) => {
                    files.insert(path.clone(), old.clone());
                    if let Some(earlier) = earlier.filter(|_| syntax::is_source(path.as_str())) {
                        let followed = following(&renames, path, &earlier, present.as_deref());
                        if followed != earlier {
                            save(&mut files, path, followed);
                        }
                    }
                }
                (None, _) if now.is_test_side(path) => _ = files.remove(path),
                (_, (Some(earlier), Some(present))) if with_tests.contains(path.as_str()) => {
                    let text =
                        syntax::with_embedded_tests_of(path.as_str(), &present, &renames.apply(&earlier));
                    if text != present {
                        save(&mut files, path, text);
                    }
                }
                _ => {}
            }
        }
        files
    }
}

/// An earlier test file with the new names, and with the present file's imports in place of those that broke.
fn following(renames: &Renames, path: &ProjectPath, earlier: &str, present: Option<&str>) -> String {
    let present = present.unwrap_or_default();
    let (old, new) = (syntax::imports(path.as_str(), earlier), syntax::imports(path.as_str(), present));
    let new: Vec<_> = new.into_iter().map(|range| &present[range]).collect();
    let is_broken = |import: &str| renames.displaces(import) && !new.contains(&&*renames.apply(import));
    let (broken, kept): (Vec<_>, Vec<_>) =
        old.into_iter().partition(|range| is_broken(&earlier[range.clone()]));
    let kept: Vec<_> = kept.into_iter().map(|range| renames.apply(&earlier[range])).collect();
    let mut added = Some(new.into_iter().filter(|import| !kept.iter().any(|old| old == import)).join("\n"));
    let edits = broken.into_iter().map(|range| Edit { range, text: added.take().unwrap_or_default() });
    let edits = if present.is_empty() { Vec::new() } else { edits.collect() };
    renames.apply(&Edit::apply(earlier, edits)).into_owned()
}
