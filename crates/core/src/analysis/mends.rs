//! Mistakes of models that have only one meaning, and are put right without asking again.
//!
//! A model's profile chooses the mends that it gets. They apply to new projects, whose plan tells of every module.

use serde::{Deserialize, Serialize};

use super::{Analysis, PlannedFile};
use crate::ProjectPath;
use crate::examples::squashed;
use crate::language::Pack;
use crate::syntax::{self, Importable, TestFunction};
use crate::verdict::{Requirement, requirements_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mend {
    /// A plan's paths all lie in an imagined folder, such as `/home/user/`.
    AbsolutePaths,
    /// A plan's interface is a signature inside a sentence.
    InterfaceInProse,
    /// A test names no requirement, and the file has only one.
    TestNames,
    /// A test expects another result than the user's example gives. It is dropped.
    ContradictedExample,
    TestImports,
    /// `isinstance(x, List[int])`, which always raises.
    InstanceChecks,
    DocstringQuotes,
    TypingImports,
}

/// A file of a model's, with what the mends need to know about it.
pub struct Mending<'a> {
    pub analysis: &'a Analysis,
    pub pack: &'a Pack,
    pub path: &'a ProjectPath,
    /// For a test file, the requirements that it is for. `None` for source.
    pub tests_of: Option<&'a [Requirement]>,
}

pub struct Mended {
    pub text: String,
    pub used: Vec<Mend>,
    /// For each test that was dropped, what to tell the user.
    pub dropped: Vec<String>,
}

impl Mend {
    pub const ALL: [Self; 8] = [
        Self::AbsolutePaths,
        Self::InterfaceInProse,
        Self::TestNames,
        Self::ContradictedExample,
        Self::TestImports,
        Self::InstanceChecks,
        Self::DocstringQuotes,
        Self::TypingImports,
    ];

    /// What the run's log calls it.
    pub fn name(self) -> String {
        heck::AsTitleCase(format!("{self:?}")).to_string().to_lowercase()
    }
}

impl Mending<'_> {
    /// The mends of code are written for Python.
    pub fn apply(&self, mends: &[Mend], text: String) -> Mended {
        let mut mended = Mended { text, used: Vec::new(), dropped: Vec::new() };
        for mend in mends.iter().filter(|_| self.path.extension() == Some("py")) {
            let text = &mended.text;
            let new = match (mend, self.tests_of) {
                (Mend::TestNames, Some([only])) => self.named_after(text, &only.id),
                (Mend::ContradictedExample, Some(_)) => {
                    self.without_contradictions(text, &mut mended.dropped)
                }
                (Mend::TestImports, Some(_)) => self.with_imports(text),
                (Mend::InstanceChecks, Some(_)) => syntax::with_plain_instance_checks(text),
                (Mend::DocstringQuotes, None) => syntax::with_whole_docstring_quotes(text),
                (Mend::TypingImports, None) => {
                    let own = Vec::from_iter(self.analysis.files.iter().flat_map(PlannedFile::names));
                    syntax::with_typing_imports(text, &own)
                }
                _ => continue,
            };
            mended.used.extend((new != mended.text).then_some(*mend));
            mended.text = new;
        }
        mended
    }

    fn named_after(&self, text: &str, id: &str) -> String {
        let mut unnamed = syntax::tests(self.path.as_str(), text);
        unnamed.retain(|test| requirements_of(&test.full_name).is_empty());
        unnamed.into_iter().fold(text.to_owned(), |text, TestFunction { name, .. }| {
            let rest = name.trim_start_matches("test").trim_start_matches('_');
            let named = format!("def test_{}_{rest}(", id.to_lowercase());
            if text.contains(&named) { text } else { text.replace(&format!("def {name}("), &named) }
        })
    }

    fn with_imports(&self, text: &str) -> String {
        let is_installed = |module: &str| {
            let provides =
                |library: &String| library.to_lowercase().replace('-', "_").contains(&module.to_lowercase());
            self.pack.is_built_in(module)
                || !module.is_empty() && self.analysis.libraries.iter().any(provides)
        };
        let module = |file: &PlannedFile| {
            let path = file.path.as_str().strip_suffix(".py")?;
            let name = path.trim_start_matches("src/").trim_end_matches("/__init__").replace('/', ".");
            let items = syntax::items(file.path.as_str(), &file.declarations());
            Some((name, items.into_iter().filter(|item| item.depth == 0).map(|item| item.name).collect()))
        };
        let own = self.analysis.files.iter().filter_map(module).collect();
        syntax::with_right_imports(text, &Importable { own, is_installed: &is_installed })
    }

    fn without_contradictions(&self, text: &str, dropped: &mut Vec<String>) -> String {
        let mut tests = syntax::tests(self.path.as_str(), text);
        let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
        // From the end, so that the line numbers of earlier tests stay valid.
        for item in syntax::items(self.path.as_str(), text).into_iter().rev() {
            let is_it =
                |test: &TestFunction| test.last_line == item.last_line && item.name.ends_with(&test.name);
            let Some(index) = tests.iter().position(is_it) else { continue };
            let before = &lines[..item.first_line as usize - 1];
            let first = before.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |at| at + 1);
            let source = lines[first..item.last_line as usize].concat();
            let code = squashed(&source);
            let contradicted = self.analysis.examples.iter().find(|example| {
                let call = squashed(&example.call);
                (code.contains(&format!("assert{call}==")) || code.contains(&format!("assertEqual({call},")))
                    && !example.is_in(&source)
            });
            if let Some(example) = contradicted.filter(|_| self.is_spare(&tests, index)) {
                lines.drain(first..item.last_line as usize);
                let (name, call, result) = (tests.remove(index).name, &example.call, &example.result);
                let why = format!("it contradicts your example, {call} gives {result}");
                dropped.insert(0, format!("The Tester's {name} was dropped: {why}.\n{}", source.trim()));
            }
        }
        lines.concat()
    }

    /// Whether, without this test, its file, its class and each of its planned requirements would still have one.
    fn is_spare(&self, tests: &[TestFunction], index: usize) -> bool {
        let others = || tests[..index].iter().chain(&tests[index + 1..]);
        let name = &tests[index].full_name;
        let class = &name[..name.rfind(" > ").map_or(0, |at| at + 3)];
        let ids = requirements_of(name);
        let mut planned =
            self.analysis.requirements.iter().filter(|requirement| ids.contains(&requirement.id));
        others().any(|other| other.full_name.starts_with(class))
            && planned.all(|own| others().any(|other| requirements_of(&other.full_name).contains(&own.id)))
    }
}

/// The folder that a model takes the project to be in, if all of `paths` are absolute.
pub(super) fn imagined_root<'a>(paths: &[&'a str]) -> Option<&'a str> {
    let first = paths.first().filter(|path| path.starts_with('/'))?;
    let above_sources = first.find("/src/").map_or(*first, |at| &first[..=at]);
    let mut folders = above_sources.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    folders.find(|folder| paths.iter().all(|path| path.starts_with(folder)))
}

/// `file` without the words before its interface, if the interface is valid code only so.
pub(super) fn without_prose(file: &PlannedFile) -> Option<PlannedFile> {
    const MOST_WORDS: usize = 30;
    file.interface_fault()?;
    let text = file.interface.trim_end_matches(['.', '`', '\'', ' ']);
    // No line of code is dropped, no other declaration, and no type that owns this one.
    let lead = &text[..text.find(['(', '{', '\n']).unwrap_or(0)];
    let has_owner = lead.split(' ').any(|word| ["class", "struct", "trait", "impl"].contains(&word));
    let words = lead.match_indices([' ', '`', '\'']).map(|(at, _)| at + 1).filter(|_| !has_owner);
    let with_colon = |line: &str| {
        let is_signature = line.trim_start().trim_start_matches("async ").starts_with("def ");
        let is_bare = is_signature && line.rsplit_once(')').is_some_and(|(_, end)| !end.contains(':'));
        format!("{}{}", line.trim_end(), if is_bare { ": ..." } else { "" })
    };
    std::iter::once(0).chain(words).take(MOST_WORDS).find_map(|start| {
        let interface = Vec::from_iter(text[start..].trim_start().lines().map(with_colon)).join("\n");
        Some(PlannedFile { interface, ..file.clone() })
            .filter(|file| file.interface_fault().is_none() && !file.names().is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_is_taken_out_of_its_sentence_and_nothing_is_guessed() {
        let area = Some("def area(side: int) -> list[int]: ...");
        for (path, written, expected) in [
            ("a.py", "The function's signature is: def area(side: int) -> list[int].", area),
            ("a.py", "It has `def area(side: int) -> list[int]`", area),
            ("a.py", "def a()\nasync def b(x: int)", Some("def a(): ...\nasync def b(x: int): ...")),
            ("a.rs", "It offers: pub fn area(side: u8) -> u8;", Some("pub fn area(side: u8) -> u8;")),
            ("a.py", "It has a function area(side).", None),
            ("a.py", "It has def area(side) and def volume(side)", None),
            ("a.py", "class Shape with the method def area(self)", None),
            ("a.py", "from math import pi\nIt has def area(side)", None),
            ("a.py", "def area(side): ...", None),
        ] {
            let file = serde_json::json!({ "path": path, "interface": written, "requirements": ["R1"] });
            let mended = without_prose(&serde_json::from_value(file).unwrap());
            assert_eq!(mended.map(|file| file.interface).as_deref(), expected, "{written}");
        }
    }
}
