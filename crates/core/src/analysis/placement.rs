//! Where a project that Tenon did not make keeps the tests of a file.

use crate::language::Parts;
use crate::paths::PathClass;
use crate::{Files, ProjectPath};

/// What stands before and after a source file's stem in the name of its tests, longest first.
const AFFIXES: [(&str, &str); 5] =
    [("test_", ""), ("", "_test"), ("", ".test"), ("", ".spec"), ("test-", "")];

/// A free path for new tests of `source`, named and placed like the nearest tests among `files`.
pub fn place_for_tests(
    parts: &Parts,
    files: &Files,
    source: &ProjectPath,
    is_free: impl Fn(&ProjectPath) -> bool,
) -> ProjectPath {
    let label = |number: usize| if number == 1 { String::new() } else { format!("more{number}") };
    // A language whose tests belong beside their code leaves no choice.
    let is_free_to_choose = parts.test_for(source, "").folders().ne(source.folders());
    let example = nearest_test(parts, files, source).filter(|_| is_free_to_choose);
    let path = |label: String| {
        let alike = example.and_then(|example| like(example, files, source, &label));
        alike.filter(|path| parts.class(path) == PathClass::Test).unwrap_or(parts.test_for(source, &label))
    };
    (1..).map(label).map(path).find(is_free).expect("some label is free")
}

fn stem(path: &ProjectPath) -> &str {
    path.file_name().rsplit_once('.').map_or(path.file_name(), |(stem, _)| stem)
}

/// The affixes of a test file's name, and what is left between them.
fn split(test: &ProjectPath) -> Option<(&'static str, &str, &'static str)> {
    AFFIXES.into_iter().find_map(|(before, after)| {
        Some((before, stem(test).strip_prefix(before)?.strip_suffix(after)?, after))
    })
}

fn nearest_test<'a>(parts: &Parts, files: &'a Files, source: &ProjectPath) -> Option<&'a ProjectPath> {
    let folder = |path| parts.of(path).map(|part| &part.folder);
    let tests = files.keys().filter(|path| parts.class(path) == PathClass::Test);
    tests.filter(|test| split(test).is_some() && folder(test) == folder(source)).rev().max_by_key(|test| {
        let shared = test.as_str().split('/').filter(|name| source.as_str().split('/').any(|it| it == *name));
        let is_own = split(test).is_some_and(|(_, subject, _)| subject == stem(source));
        (is_own, shared.count(), std::cmp::Reverse(test.folders().count()))
    })
}

fn like(test: &ProjectPath, files: &Files, source: &ProjectPath, label: &str) -> Option<ProjectPath> {
    let (before, subject, after) = split(test)?;
    let folder = |path: &ProjectPath| path.as_str().strip_suffix(path.file_name()).map(String::from);
    let is_beside = files.keys().any(|path| stem(path) == subject && folder(path) == folder(test));
    let folder = folder(if is_beside { source } else { test })?;
    let name = [stem(source), label].join("_");
    // A test of a component needs its syntax.
    let ending = source.extension().filter(|ending| ending.ends_with("sx")).or(test.extension())?;
    ProjectPath::new(format!("{folder}{before}{}{after}.{ending}", name.trim_matches('_'))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Templates;
    use crate::language::Languages;

    #[test]
    fn new_tests_go_where_the_others_are() {
        let languages = Languages::load(&Templates::built_in());
        for (language, existing, source, expected) in [
            ("python", "a.py", "a.py", "tests/test_a.py"),
            ("python", "test/unit/b_test.py", "pkg/a.py", "test/unit/a_test.py"),
            ("python", "shop/tests/test_b.py blog/tests/test_c.py", "shop/a.py", "shop/tests/test_a.py"),
            ("python", "tests/test_a.py", "src/pkg/a.py", "tests/test_a_more2.py"),
            ("typescript", "src/x/b.ts src/x/b.spec.ts", "src/y/a.tsx", "src/y/a.spec.tsx"),
            ("javascript", "src/b.js __tests__/b.test.mjs", "src/a.js", "__tests__/a.test.mjs"),
            ("go", "x/b_test.go", "y/a.go", "y/a_test.go"),
        ] {
            let files = Files::of(existing.split(' ').map(|path| (path, ""))).unwrap();
            let parts = Parts::from(languages.get(language).unwrap());
            let placed = place_for_tests(&parts, &files, &ProjectPath::new(source).unwrap(), |it| {
                !files.contains_key(it)
            });
            assert_eq!(placed.as_str(), expected);
        }
    }
}
