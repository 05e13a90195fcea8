//! Mends the slips in a new project's Python tests that have one meaning, before they are checked and locked.

use super::binding::squashed;
use super::{Analysis, PlannedFile};
use crate::language::Pack;
use crate::syntax::{self, Importable, TestFunction};
use crate::verdict::requirements_of;

const PATH: &str = "test.py";
/// A plan or request with none of these expects no exception.
const WORDS_OF_FAILURE: &[&str] =
    &["rais", "error", "except", "throw", "reject", "refus", "invalid", "fail", "exit"];

impl Analysis {
    /// `only` is the requirement that the Tester was asked about, if it was asked about just one.
    pub fn mended_python_tests(&self, text: &str, request: &str, only: Option<&str>, pack: &Pack) -> String {
        let text = only.map_or(text.into(), |id| named_after(text, id));
        let text = self.without_unfounded(text, request);
        let is_installed = |module: &str| {
            let is_its =
                |library: &String| library.to_lowercase().replace('-', "_").contains(&module.to_lowercase());
            module == "pytest"
                || pack.is_built_in(module)
                || (!module.is_empty() && self.libraries.iter().any(is_its))
        };
        let own = self.files.iter().filter_map(module).collect();
        syntax::with_right_imports(&text, &Importable { own, is_installed: &is_installed })
    }

    /// Leaves out a test that contradicts one of the user's examples, or expects an exception that nobody
    /// asked for. A requirement's last test stays.
    fn without_unfounded(&self, mut text: String, request: &str) -> String {
        let requirements = self.requirements.iter().map(|requirement| &requirement.text);
        let interfaces = self.files.iter().map(|file| &file.interface);
        let plan = requirements.chain(&self.edge_cases).chain(&self.assumptions).chain(interfaces);
        let may_raise = plan.map(String::as_str).chain([request]).any(|text| {
            // Only English is searched, so other wording gets the benefit of the doubt.
            let text = text.to_lowercase();
            text.chars().any(|c| c.is_alphabetic() && !c.is_ascii())
                || WORDS_OF_FAILURE.iter().any(|word| text.contains(word))
        });
        let is_unfounded = |source: &str| {
            let code = squashed(source);
            let contradicts = self.examples.iter().any(|example| {
                let call = squashed(&example.call);
                (code.contains(&format!("assert{call}==")) || code.contains(&format!("assertEqual({call},")))
                    && !example.is_in(source)
            });
            contradicts || (!may_raise && (code.contains("pytest.raises(") || code.contains(".assertRaises")))
        };
        // From the end, so that the lines of those before stay as they are.
        for item in syntax::items(PATH, &text).into_iter().rev() {
            let (tests, mut lines) =
                (syntax::tests(PATH, &text), text.split_inclusive('\n').collect::<Vec<_>>());
            let is_it =
                |test: &&TestFunction| test.last_line == item.last_line && item.name.ends_with(&test.name);
            let Some(test) = tests.iter().find(is_it) else { continue };
            let others = || tests.iter().filter(|other| other.line != test.line);
            let is_spare = others().next().is_some()
                && requirements_of(&test.full_name)
                    .iter()
                    .all(|id| others().any(|other| requirements_of(&other.full_name).contains(id)));
            let before = &lines[..item.first_line as usize - 1];
            let first = before.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |at| at + 1);
            let source: String = lines.drain(first..item.last_line as usize).collect();
            let rest = lines.concat();
            // Python takes no class without a member, though the grammar does.
            let leaves_empty = item.depth > 0
                && !others()
                    .any(|other| other.full_name.split(" > ").next() == test.full_name.split(" > ").next());
            if is_spare && !leaves_empty && is_unfounded(&source) {
                text = rest;
            }
        }
        text
    }
}

/// Puts `id` into the name of each test that names no requirement.
fn named_after(text: &str, id: &str) -> String {
    let unnamed =
        syntax::tests(PATH, text).into_iter().filter(|test| requirements_of(&test.full_name).is_empty());
    unnamed.fold(text.to_owned(), |text, TestFunction { name, .. }| {
        let rest = name.trim_start_matches("test").trim_start_matches('_');
        let named = format!("def test_{}_{rest}(", id.to_lowercase());
        if text.contains(&named) { text } else { text.replace(&format!("def {name}("), &named) }
    })
}

/// The name by which a planned file is imported, and the names at its top.
fn module(file: &PlannedFile) -> Option<(String, Vec<String>)> {
    let path = file.path.as_str().strip_suffix(".py")?;
    let name = path.strip_prefix("src/").unwrap_or(path).trim_end_matches("/__init__").replace('/', ".");
    let items = syntax::items(file.path.as_str(), &file.declarations());
    Some((name, items.into_iter().filter(|item| item.depth == 0).map(|item| item.name).collect()))
}
