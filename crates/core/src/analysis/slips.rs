//! Mends the slips in a new project's tests and code that have one meaning, before they are checked.

use super::{Analysis, PlannedFile};
use crate::ProjectPath;
use crate::examples::squashed;
use crate::language::Pack;
use crate::syntax::{self, Importable, TestFunction};
use crate::verdict::{Requirement, requirements_of};

const PATH: &str = "test.py";
/// An English plan or request with none of these expects no exception.
const WORDS_OF_FAILURE: &[&str] =
    &["rais", "error", "except", "throw", "reject", "refus", "invalid", "fail", "exit"];
/// Common in English, and neither keywords of Python nor words of other languages in Latin letters.
const ENGLISH: &[&str] = &[
    "the", "that", "which", "whether", "when", "each", "its", "should", "must", "given", "gives", "returns",
];

/// A test file after its mending.
pub struct Mended {
    pub text: String,
    /// For each test that was taken out, a sentence for the user.
    pub left_out: Vec<String>,
}

impl Analysis {
    /// `only` is the requirement that the Tester was asked about, if it was asked about just one.
    /// Slips are known for Python alone; other files stay as they are.
    pub fn mended_tests(
        &self,
        path: &ProjectPath,
        text: String,
        request: &str,
        only: Option<&str>,
        pack: &Pack,
    ) -> Mended {
        if path.extension() != Some("py") {
            return Mended { text, left_out: Vec::new() };
        }
        let text = only.map(|id| named_after(&text, id)).unwrap_or(text);
        let Mended { text, left_out } = self.without_unfounded(&text, request);
        let is_installed = |module: &str| {
            let is_its =
                |library: &String| library.to_lowercase().replace('-', "_").contains(&module.to_lowercase());
            module == "pytest"
                || pack.is_built_in(module)
                || (!module.is_empty() && self.libraries.iter().any(is_its))
        };
        let own = self.files.iter().filter_map(module).collect();
        let text = syntax::with_right_imports(&text, &Importable { own, is_installed: &is_installed });
        Mended { text: syntax::with_plain_instance_checks(&text), left_out }
    }

    /// A source file with whole quotes around its docstrings, and the imports from `typing` that its annotations need.
    pub fn mended_code(&self, path: &ProjectPath, text: String) -> String {
        if path.extension() != Some("py") {
            return text;
        }
        let own: Vec<String> = self.files.iter().flat_map(PlannedFile::names).collect();
        syntax::with_typing_imports(&syntax::with_whole_docstring_quotes(&text), &own)
    }

    /// Only English can be searched, so a request in another language gets the benefit of the doubt.
    fn may_raise(&self, request: &str) -> bool {
        let request = request.to_lowercase();
        let is_english = request.split(|c: char| !c.is_alphabetic()).any(|word| ENGLISH.contains(&word));
        let requirements = self.requirements.iter().map(|requirement| &requirement.text);
        let interfaces = self.files.iter().map(|file| &file.interface);
        let plan = requirements.chain(&self.edge_cases).chain(&self.assumptions).chain(interfaces);
        !is_english
            || plan.chain([&request]).map(|text| text.to_lowercase()).any(|text| {
                text.chars().any(|c| c.is_alphabetic() && !c.is_ascii())
                    || WORDS_OF_FAILURE.iter().any(|word| text.contains(word))
            })
    }

    /// Why nothing supports the test with this source, if nothing does.
    fn objection(&self, source: &str, may_raise: bool) -> Option<String> {
        let code = squashed(source);
        let contradicted = self.examples.iter().find(|example| {
            let call = squashed(&example.call);
            (code.contains(&format!("assert{call}==")) || code.contains(&format!("assertEqual({call},")))
                && !example.is_in(source)
        });
        if let Some(example) = contradicted {
            return Some(format!("it contradicts your example, {} gives {}", example.call, example.result));
        }
        (!may_raise && (code.contains("pytest.raises(") || code.contains(".assertRaises")))
            .then(|| "it expects an exception, of which neither the request nor the plan speaks".into())
    }

    /// Leaves out the tests that nothing supports. A requirement's last test stays.
    fn without_unfounded(&self, text: &str, request: &str) -> Mended {
        let may_raise = self.may_raise(request);
        let mut tests = syntax::tests(PATH, text);
        let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
        let mut left_out = Vec::new();
        // From the end, so that the lines of those before stay as they are.
        for item in syntax::items(PATH, text).into_iter().rev() {
            let is_it =
                |test: &TestFunction| test.last_line == item.last_line && item.name.ends_with(&test.name);
            let Some(index) = tests.iter().position(is_it) else { continue };
            let before = &lines[..item.first_line as usize - 1];
            let first = before.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |at| at + 1);
            let own = first..item.last_line as usize;
            if let Some(objection) = self.objection(&lines[own.clone()].concat(), may_raise)
                && is_spare(&tests, index, &self.requirements)
            {
                lines.drain(own);
                left_out.insert(
                    0,
                    format!("The Tester's {} was left out: {objection}.", tests.remove(index).name),
                );
            }
        }
        Mended { text: lines.concat(), left_out }
    }
}

/// Whether, without this test, its file, its class and each of its planned requirements would still have one.
fn is_spare(tests: &[TestFunction], index: usize, planned: &[Requirement]) -> bool {
    let others = || tests[..index].iter().chain(&tests[index + 1..]);
    let name = &tests[index].full_name;
    // Python takes no class without a member, though the grammar does.
    let around = name.rsplit_once(" > ").map_or(0, |(class, _)| class.len() + 3);
    others().any(|other| other.full_name.starts_with(&name[..around]))
        && requirements_of(name)
            .iter()
            .filter(|id| planned.iter().any(|requirement| requirement.id == **id))
            .all(|id| others().any(|other| requirements_of(&other.full_name).contains(id)))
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
