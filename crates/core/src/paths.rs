//! What a file is for, judged by its path.
//!
//! [`PathClass::of`] knows the names that are usual in any language. [`crate::language::Pack::class`] asks the
//! pack's own globs first, and is the one to use where the project's language is known.

use crate::language::PROJECT_SETTINGS;
use crate::secrets::SecretFile;
use crate::syntax;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathClass {
    /// The product's own code.
    Source,
    /// Tests and their helpers.
    Test,
    /// What tests read, which may be broken on purpose.
    Fixture,
    /// Dependencies and their locks. Some also hold settings.
    Manifest,
    /// The test runner's settings.
    Settings,
    Document,
    /// Scripts, examples and benchmarks.
    Tooling,
    /// Build output, installed packages and vendored code.
    Generated,
    Secret,
    Data,
}

/// A folder with one of these in it is the top of a package.
pub const PACKAGE_MANIFESTS: &str =
    "Cargo.toml package.json pom.xml build.gradle build.gradle.kts pyproject.toml setup.py";
/// Folders that only tools make, wherever they stand.
pub const TOOL_OUTPUT: &str = "node_modules __pycache__ .venv .tox .nox .mypy_cache .pytest_cache .ruff_cache \
    .hypothesis .gradle .next .vs";
const OTHER_MANIFESTS: &str = "go.mod go.sum Cargo.lock package-lock.json uv.lock setup.cfg requirements.txt";
const VENDORED: &str = "vendor vendored _vendor third_party";
const TESTS: &str = "test tests __tests__ spec";
/// These hold fixtures wherever they stand.
const TEST_DATA: &str = "testdata test_data __fixtures__ __snapshots__";
/// These hold fixtures among tests, and ordinary data elsewhere.
const FIXTURES: &str = "fixture fixtures snapshots";
const SAMPLES: &str = "template templates example examples sample samples doc docs";
const SCRIPTS: &str = "scripts benchmarks benches";

/// Whether `name` is one of the words of `list`.
pub fn is_among(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|word| word == name)
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}

fn is_under(list: &str, path: &str) -> bool {
    folders(path).any(|folder| is_among(list, folder))
}

pub(crate) fn is_in_fixture_folder(path: &str) -> bool {
    is_under(TEST_DATA, path) || is_under(FIXTURES, path)
}

/// Whether the file is a fixture, a template, an example or copied code, whose faults may be intended.
pub fn may_be_broken(path: &str) -> bool {
    matches!(PathClass::of(path), PathClass::Fixture | PathClass::Generated)
        || is_under(SAMPLES, path)
        || is_in_fixture_folder(path)
        || folders(path).any(|folder| folder.contains("{{"))
}

impl PathClass {
    pub fn of(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_code = syntax::is_source(path);
        let has_test_name = is_among(".env.test .env.testing test.env", name)
            || name.starts_with("test_")
            || (is_code && (is_among("conftest tests", stem) || stem.ends_with("Test")))
            || (is_code && stem == "test" && name == path)
            || (!name.starts_with(".env")
                && ["_test.", ".test.", ".spec.", "Tests."].iter().any(|part| name.contains(part)));
        let below_tests = folders(path).position(|folder| is_among(TESTS, folder));
        if path == PROJECT_SETTINGS {
            Self::Settings
        } else if has_test_name || below_tests.is_some() || is_under(TEST_DATA, path) {
            let is_test = is_code && (has_test_name || below_tests == Some(0)) && !is_in_fixture_folder(path);
            if is_test { Self::Test } else { Self::Fixture }
        } else if !is_code && SecretFile::of(path, "").is_some() {
            Self::Secret
        } else if [".tenon", TOOL_OUTPUT, VENDORED].iter().any(|list| is_under(list, path)) {
            Self::Generated
        } else if is_among(PACKAGE_MANIFESTS, name) || is_among(OTHER_MANIFESTS, name) {
            Self::Manifest
        } else if is_among("md rst adoc", ending) || is_among("README LICENSE CHANGELOG", stem) {
            Self::Document
        } else if !is_code {
            Self::Data
        } else if path.starts_with('.') || is_under(SAMPLES, path) || is_under(SCRIPTS, path) {
            Self::Tooling
        } else {
            Self::Source
        }
    }

    pub fn is_test_side(self) -> bool {
        matches!(self, Self::Test | Self::Fixture)
    }

    /// Neither the product's code, nor its tests, nor what installs or runs them.
    pub fn is_auxiliary(self) -> bool {
        matches!(self, Self::Document | Self::Tooling | Self::Generated | Self::Secret | Self::Data)
    }
}

#[cfg(test)]
mod tests {
    use super::PathClass::{self, *};
    use crate::Templates;
    use crate::language::Languages;

    #[test]
    fn usual_names_are_known_without_a_pack() {
        for (class, paths) in [
            (Source, "a.py src/app/test.py contests.py src/Latest.java main.go"),
            (
                Test,
                "test.py test.js tests/util.py a/test_b.py a_test.go a.spec.ts src/ATest.java conftest.py",
            ),
            (
                Fixture,
                "tests/a.json tests/data/bad.py tests/fixtures/test_a.py a/testdata/b.go .env.test tests/.env",
            ),
            (Manifest, "pyproject.toml web/package.json go.mod setup.py"),
            (Settings, ".tenon/project.toml"),
            (Document, "README docs/a.md"),
            (Tooling, "scripts/a.py examples/a/main.go docs/conf.py .github/a.js"),
            (Generated, "node_modules/a/b.js vendor/a.go .tenon/receipt.json"),
            (Secret, ".env .env.spec.local a/.npmrc id_rsa"),
            (Data, "a.json .env.example shop/fixtures/users.json"),
        ] {
            paths.split(' ').for_each(|path| assert_eq!(PathClass::of(path), class, "{path}"));
        }
    }

    #[test]
    fn a_packs_own_globs_come_first() {
        let languages = Languages::load(&Templates::built_in());
        for (language, class, paths) in [
            ("python", Source, "shop/vendor/fees.py src/docs/a.py src/a/spec/b.py"),
            ("python", Test, "test.py tests/unit/helpers.py"),
            ("python", Fixture, "tests/a.json tests/fixtures/a.py"),
            ("python", Settings, "tests/conftest.py .tenon/project.toml"),
            ("python", Tooling, "scripts/a.py .hooks/a.py"),
            ("python", Generated, ".venv/a.py a/_vendor/b.py"),
            ("python", Data, "static/app.js package.json test_cases.json"),
            ("typescript", Test, "test.ts"),
            ("web", Generated, "src/main.tsx dist/a.js"),
            ("go", Fixture, "a/testdata/b.go"),
            ("go", Generated, "vendor/a/b.go a.pb.go"),
            ("rust", Manifest, "a/Cargo.toml"),
            ("java", Test, "src/test/java/a/Helper.java"),
            ("csharp", Secret, ".env"),
        ] {
            let pack = languages.get(language).unwrap();
            paths.split(' ').for_each(|path| assert_eq!(pack.class(path), class, "{language}: {path}"));
        }
    }
}
