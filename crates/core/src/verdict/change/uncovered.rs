//! What a change touched that no part of the project answers for.

use super::comparison::accepts;
use crate::changes::differences;
use crate::language::{Outcome, TestCase};
use crate::paths::{PathClass, is_among};
use crate::verdict::naming::listed;
use crate::verdict::{Assessment, ChangedTest, Evidence, EvidenceKind, EvidenceStatus};
use crate::{Files, Finding, ProjectPath, syntax};

/// The endings of source in languages that Tenon cannot mutate.
const OTHER_SOURCE: &str = "c cc cpp cxx h hpp m mm pyx rb php swift kt scala groovy clj fs vb dart lua pl ex exs erl hs ml zig vue svelte astro";

/// The evidence about changed source that no part can mutate, and about tests that went with a whole part.
///
/// `class` is what the part that holds a file makes of it.
pub fn outside_parts(
    before: &Files,
    now: &Files,
    accepted: &[String],
    class: impl Fn(&ProjectPath) -> Option<PathClass>,
) -> Assessment {
    let (mut found, mut unjudged) = (Assessment::default(), Vec::new());
    for (path, _, new) in
        differences(before, now).filter(|(path, ..)| matches!(class(path), None | Some(PathClass::Data)))
    {
        let is_code =
            syntax::is_source(path.as_str()) || path.extension().is_some_and(|it| is_among(OTHER_SOURCE, it));
        // Any ending that Tenon knows will do, to ask what the file's place says of it.
        let like_source =
            format!("{}.py", path.as_str().rsplit_once('.').map_or(path.as_str(), |(stem, _)| stem));
        let usual =
            PathClass::of(if syntax::is_source(path.as_str()) { path.as_str() } else { &like_source });
        if is_code && usual == PathClass::Source && !syntax::declares_types_only(path.as_str()) {
            found.changed_source.push(path.to_string());
            unjudged.extend(new.map(|_| path.as_str()));
        } else if is_code && usual == PathClass::Test && new.is_none() {
            let name = path.to_string();
            let case = TestCase {
                name: name.clone(),
                outcome: Outcome::Passed,
                message: None,
                path: None,
                line: None,
            };
            let accepted = accepted.iter().any(|words| accepts(words, &case));
            found.findings.push(Finding::warning("earlier_tests", "These tests were removed.").in_file(path));
            found.changed_tests.push(ChangedTest { name, accepted });
        }
    }
    let unmutated = Finding::warning("mutants", "No test that Tenon runs is known to check this code.");
    found.findings.extend(unjudged.iter().map(|path| unmutated.clone().in_file(path)));
    let removed: Vec<_> =
        found.changed_tests.iter().filter(|it| !it.accepted).map(|it| it.name.as_str()).collect();
    for (kind, names, what) in [
        (EvidenceKind::EarlierTests, removed, "Earlier tests were removed"),
        (EvidenceKind::Mutants, unjudged, "Changed code is in no language or part that could be judged"),
    ] {
        let detail = format!("{what}: {}.", listed(&names));
        found.evidence.extend((!names.is_empty()).then_some(Evidence {
            kind,
            status: EvidenceStatus::Missing,
            detail,
        }));
    }
    found
}
