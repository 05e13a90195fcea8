//! Puts right two uses of types that Python refuses only when it runs them.

use itertools::Itertools as _;

use super::imports::insertion;
use crate::syntax::nodes::Node;
use crate::syntax::tree::{Edit, Source, all, ancestors};

const CONTAINERS: [&str; 5] = ["list", "dict", "set", "frozenset", "tuple"];
/// Names that no other module of the standard library has with another meaning.
const TYPING: [&str; 11] = [
    "Any", "Callable", "Dict", "Iterable", "Iterator", "List", "Optional", "Sequence", "Set", "Tuple",
    "Union",
];

/// `text`, importing the names of `typing` that stand in its annotations and nowhere else. `own` are the project's.
pub fn with_typing_imports(text: &str, own: &[String]) -> String {
    let Some(source) = Source::parse("code.py", text) else { return text.into() };
    let nodes: Vec<Node> = all(source.root()).collect();
    let is_annotation = |node: &Node| {
        ancestors(*node).any(|around| around.kind() == "type")
            && node.parent().is_some_and(|parent| parent.kind() != "attribute")
    };
    let is_lacking = |name: &&str| {
        let mut uses =
            nodes.iter().filter(|node| node.kind() == "identifier" && source.of(**node) == *name).peekable();
        uses.peek().is_some() && uses.all(is_annotation) && !own.iter().any(|own| own == name)
    };
    let lacking = TYPING.into_iter().filter(is_lacking).join(", ");
    if lacking.is_empty() || nodes.iter().any(|node| node.kind() == "wildcard_import") {
        return text.into();
    }
    let line = format!("from typing import {lacking}\n");
    Edit::apply(text, Vec::from_iter(insertion(&source, line)))
}

/// `text`, with `isinstance(x, list)` for `isinstance(x, List[int])`, which raises whatever `x` is.
pub fn with_plain_instance_checks(text: &str) -> String {
    let Some(source) = Source::parse("test.py", text) else { return text.into() };
    let plain = |call: Node| {
        let callee = source.field(call, "function")?;
        let class = call.child_by_field_name("arguments")?.named_child(1)?;
        let container = source.field(class, "value")?.trim_start_matches("typing.").to_lowercase();
        let is_check = callee == "isinstance" || callee.ends_with(".assertIsInstance");
        (is_check && class.kind() == "subscript" && CONTAINERS.contains(&container.as_str()))
            .then(|| Edit::replace(class, &container))
    };
    Edit::apply(text, all(source.root()).filter_map(plain).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "def first(items: List[int]) -> Optional[int]:\n    return None\n";

    #[test]
    fn forgotten_names_of_typing_are_imported_after_the_docstring() {
        let lead = "\"\"\"Lists.\"\"\"\n";
        assert_eq!(
            with_typing_imports(&format!("{lead}{CODE}"), &[]),
            format!("{lead}from typing import List, Optional\n\n\n{CODE}")
        );
    }

    #[test]
    fn a_name_with_another_origin_is_not_imported() {
        for text in [
            format!("from typing import List, Optional\n{CODE}"),
            format!("from types_of_ours import *\n{CODE}"),
            format!("class List: ...\nOptional = List\n{CODE}"),
            "import typing\ndef first(items: typing.List[int]) -> None: ...\n".into(),
            "def play(games: Set) -> None: ...\n".into(),
        ] {
            assert_eq!(with_typing_imports(&text, &["Set".into()]), text);
        }
    }

    #[test]
    fn only_a_container_with_parameters_is_made_plain() {
        for (written, mended) in [
            ("isinstance(x, List[int])", "isinstance(x, list)"),
            ("self.assertIsInstance(x, typing.Dict[str, list[int]])", "self.assertIsInstance(x, dict)"),
            ("isinstance(x, kinds[0])", "isinstance(x, kinds[0])"),
            ("convert(x, list[int])", "convert(x, list[int])"),
        ] {
            assert_eq!(with_plain_instance_checks(written), mended);
        }
    }
}
