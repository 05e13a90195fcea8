//! A test can always show what a function gives, so no such requirement is left for a person to try.

use super::{Analysis, ChangeKind, PlannedFile};
use crate::syntax::{self, Function};
use crate::text::words;
use crate::verdict::{Proof, Requirement, Smoke};

const RESULT_WORDS: [&str; 10] =
    ["function", "give", "gives", "raise", "raises", "result", "return", "returned", "returns", "yields"];

impl Analysis {
    pub(super) fn test_results(&mut self) {
        for index in 0..self.requirements.len() {
            let requirement = &self.requirements[index];
            if requirement.proof == Proof::Manual
                && self.files.iter().any(|file| self.is_about_result(requirement, file))
            {
                let requirement = &mut self.requirements[index];
                (requirement.proof, requirement.steps) = (Proof::Test, None);
                requirement.is_fix = self.kind == Some(ChangeKind::Fix);
            }
        }
    }

    fn is_about_result(&self, requirement: &Requirement, file: &PlannedFile) -> bool {
        let functions = syntax::functions(file.path.as_str(), &file.declarations());
        let says = |wanted: &str| words(&requirement.text).any(|word| word.eq_ignore_ascii_case(wanted));
        let is_called = |Function { name, .. }: &Function| {
            says(name)
                && (!name.chars().all(char::is_lowercase) || requirement.text.contains(&format!("{name}(")))
        };
        if functions.iter().any(|function| function.has_result && is_called(function)) {
            return true;
        }
        // Where functions and their results are all there is, weaker signs will do.
        let has_only_results = self.smoke == Smoke::Library
            && file.requirements.contains(&requirement.id)
            && !functions.is_empty()
            && functions.iter().all(|function| function.has_result);
        let parameters =
            functions.iter().flat_map(|it| &it.parameters).map(|it| &*it.name).filter(|name| name.len() > 2);
        let mut signs = functions.iter().map(|it| &*it.name).chain(parameters).chain(RESULT_WORDS);
        has_only_results
            && (signs.any(says)
                || self.examples.iter().any(|example| example.requirement == requirement.id)
                || self.requirements_of(file).iter().all(|it| it.proof == Proof::Manual))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_a_function_gives_is_taken_from_a_person() {
        let (value, nothing) = ("def grade(score: int) -> str: ...", "def grade(score: int) -> None: ...");
        for (text, interface, smoke, expected) in [
            ("It returns 'pass' from 50.", value, "library", Proof::Test),
            ("A high score passes.", value, "library", Proof::Test),
            ("grade(50) is 'pass'.", value, "command", Proof::Test),
            ("A bell rings.", value, "library", Proof::Manual),
            ("The grade is shown in red.", value, "command", Proof::Manual),
            ("grade(50) rings a bell.", nothing, "library", Proof::Manual),
        ] {
            let plan = json!({
                "requirements": [{ "id": "R1", "text": text, "proof": "manual" }, { "id": "R2", "text": "Another." }],
                "files": [{ "path": "a.py", "interface": interface, "requirements": ["R1", "R2"] }],
                "smoke": { "kind": smoke },
            });
            let mut plan: Analysis = serde_json::from_value(plan).unwrap();
            plan.test_results();
            assert_eq!(plan.requirements[0].proof, expected, "{text}");
        }
    }
}
