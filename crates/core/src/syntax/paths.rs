//! What a file's language says about the file, for code that does not read its tree.

use std::collections::HashSet;

use super::grammar::Runner;
use super::languages::{self, ALL};
use crate::{Files, ProjectPath};

pub fn is_source(path: &str) -> bool {
    languages::of(path).is_some()
}

/// It is source, but holds nothing that runs.
pub fn declares_types_only(path: &str) -> bool {
    languages::of(path).is_some_and(|(language, _)| language.declares_types_only(path))
}

/// No compiler checks the file before it runs.
pub fn is_interpreted(path: &str) -> bool {
    languages::of(path).is_some_and(|(_, dialect)| dialect.is_interpreted)
}

/// Whether a failure to build with this `output` was a crash of the file's code as it loaded.
pub fn crashed_while_loading(path: &str, output: &str) -> bool {
    is_interpreted(path) && runner(path).syntax_error.is_none_or(|name| !output.contains(name))
}

/// How the tests of the file's language are found and reported.
pub fn runner(path: &str) -> &'static Runner {
    languages::of(path).map_or(&Runner::PLAIN, |(language, _)| &language.grammar().runner)
}

/// Whether the file would be loaded in place of a test runner.
pub fn shadows_runner(path: &str) -> bool {
    runner(path).shadowed_by.contains(&path.trim_start_matches("src/"))
}

/// Whether a test's `text` starts a built program, and so uses code that it does not name.
pub fn runs_built_program(text: &str) -> bool {
    ALL.iter().flat_map(|language| language.grammar().runner.starts_program).any(|sign| text.contains(sign))
}

/// The files that are compiled only for tests, wherever they are.
pub fn test_only_files(files: &Files) -> HashSet<&ProjectPath> {
    ALL.iter().flat_map(|language| language.test_only_files(files)).collect()
}

/// Lines that let a stub load although it names types that it does not import.
pub fn stub_header(path: &str) -> &'static str {
    languages::of(path).map_or("", |(language, _)| language.stub_header())
}
