//! What the user spelled out, and no agent may change: file names, function names and examples.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::{Analysis, PlannedFile};
use crate::edits::{Block, read_reply};
use crate::examples::{self, Example, Stated, squashed};
use crate::language::Pack;
use crate::{Files, Finding, syntax};

/// Gives a one-file plan the functions that the request spells out as code, if its interface is unusable,
/// has none of them, or has only some of them and nothing else.
pub(super) fn take_signatures(analysis: &mut Analysis, request: &str) {
    let [file] = &mut analysis.files[..] else { return };
    let blocks = read_reply(request).map(|written| written.blocks).unwrap_or_default();
    let mut given = blocks
        .into_iter()
        .filter_map(Block::into_whole)
        .map(|text| PlannedFile { interface: text, ..file.clone() });
    let has_functions = |given: &PlannedFile| {
        given.interface_fault().is_none()
            && given.declarations() != given.interface
            && syntax::tests(given.path.as_str(), &given.interface).is_empty()
    };
    let is_needed = |given: &PlannedFile| {
        let (planned, given) = (file.names(), given.names());
        let shared = planned.iter().filter(|name| given.contains(name)).count();
        file.interface_fault().is_some() || shared == 0 || (shared == planned.len() && shared < given.len())
    };
    if let Some(given) = given.find(has_functions).filter(is_needed) {
        *file = given;
    }
}

impl Analysis {
    /// The examples in `texts` of the planned files' functions, each under a requirement of its file.
    pub fn stated_examples<'a>(&self, texts: impl Iterator<Item = &'a str>, existing: &Files) -> Vec<Stated> {
        let functions_in = |file: &PlannedFile| {
            let (path, planned) = (file.path.as_str(), file.declarations());
            let mut functions = BTreeMap::from_iter(file.names().into_iter().map(|name| (name, Vec::new())));
            for text in [&*existing.decoded(path).unwrap_or_default(), &planned] {
                for syntax::Function { name, parameters, .. } in syntax::functions(path, text) {
                    let typed = |it: syntax::Parameter| {
                        it.type_text.map_or(it.name.clone(), |kind| format!("{}: {kind}", it.name))
                    };
                    functions.insert(name, parameters.into_iter().map(typed).collect());
                }
            }
            functions
        };
        let names = Vec::from_iter(self.files.iter().map(functions_in));
        let functions = names.iter().flat_map(Clone::clone).collect();
        let stems = self.files.iter().filter_map(|file| file.path.file_name().split('.').next());
        let programs = Vec::from_iter(stems.chain([&*self.name]).map(String::from));
        let mut stated = Vec::from_iter(texts.flat_map(|text| examples::read(text, &functions, &programs)));
        for Stated { example, .. } in &mut stated {
            let is_called = |name: &String| example.call.contains(&format!("{name}("));
            let owners = self.files.iter().zip(&names).filter(|(_, names)| names.keys().any(is_called));
            let mut ids =
                owners.map(|(file, _)| file).chain(self.files.iter().rev()).flat_map(|it| &it.requirements);
            example.requirement = ids.next().cloned().unwrap_or_default();
        }
        stated
    }

    /// What Tenon read itself takes the place of the Analyzer's copy, which may be wrong.
    pub fn add_examples(&mut self, examples: impl Iterator<Item = Example>) {
        let by_call = |example: Example| (squashed(&example.call), example);
        let mut all = IndexMap::<_, _>::from_iter(self.examples.drain(..).map(by_call));
        let examples = Vec::from_iter(examples);
        // A copy may lack the circumstances, without which its result is wrong.
        for example in examples.iter().filter(|example| example.code() != example.call) {
            all.retain(|call, known| {
                *call != squashed(example.code()) || squashed(&known.result) != squashed(&example.result)
            });
        }
        for (call, example) in examples.into_iter().map(by_call) {
            all.entry(call).and_modify(|known| known.result.clone_from(&example.result)).or_insert(example);
        }
        self.examples = all.into_values().collect();
    }
}

/// The names and files in the request that the plan lacks.
pub(super) fn faults(analysis: &Analysis, request: &str, pack: &Pack) -> Vec<Finding> {
    let mut faults = Vec::new();
    let words: Vec<&str> = request.split_whitespace().collect();
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).map_or("", |index| words[index].trim_start_matches('`'));
        let name = word.trim_matches(|c: char| "`'\"(),:;".contains(c)).trim_end_matches(['.', '`']);
        // Only where the user says that it is a file: "Node.js" and "like setup.py does" name none to write.
        let is_named = ["in", "file", "called", "named", "as", "into", "script", "module"]
            .contains(&before.to_lowercase().as_str());
        let is_product = name.ends_with(".js")
            && !name.contains('/')
            && (name.starts_with(char::is_uppercase) || name == "node.js");
        let planned = |file: &PlannedFile| format!("/{}", file.path).ends_with(&format!("/{name}"));
        if is_named
            && pack.has_extension(name)
            && !is_product
            && !pack.class(name).is_test_side()
            && !analysis.files.iter().any(planned)
        {
            faults.push(format!("The request names the file {name}, but the plan has no such file."));
        }
        if let ("def" | "func" | "fn" | "function", Some((function, _))) = (before, word.split_once('('))
            && !function.is_empty()
            && analysis.files.iter().all(|it| !it.interface.is_empty() && !it.interface.contains(function))
        {
            faults.push(format!("The request gives the function {function}, but no interface declares it."));
        }
    }
    faults.dedup();
    faults.into_iter().map(|message| Finding::error("plan", message).field("files")).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn digits_in_a_table_are_text_for_a_parameter_that_takes_text() {
        let table = "| Number | Check digit |\n|---|---|\n| 572 | 4 |\n";
        for (path, interface, call) in [
            ("a.py", "def check_digit(number: str) -> int: ...", "check_digit(\"572\")"),
            ("a.py", "def check_digit(number: int) -> int: ...", "check_digit(572)"),
            ("a.rs", "pub fn check_digit(number: &str) -> u8 {}", "check_digit(\"572\")"),
            ("a.ts", "export function checkDigit(number: string): number {}", "checkDigit(\"572\")"),
            ("a.go", "package a\nfunc CheckDigit(number string) int {}", "CheckDigit(\"572\")"),
        ] {
            let plan = json!({ "files": [{ "path": path, "interface": interface }] });
            let plan: Analysis = serde_json::from_value(plan).unwrap();
            assert_eq!(plan.stated_examples([table].into_iter(), &Files::new())[0].example.call, call);
        }
    }
}
