//! Puts right the imports of a Python test file, which a small model gets wrong however often it is told.

use std::collections::BTreeSet;

use itertools::Itertools as _;

use crate::syntax::nodes::Node;
use crate::syntax::tree::{Edit, Source, all, ancestors, children};

/// What a test can import.
pub struct Importable<'a> {
    /// The project's modules, each with the names at its top.
    pub own: Vec<(String, Vec<String>)>,
    /// Whether a module comes with Python or is installed.
    pub is_installed: &'a dyn Fn(&str) -> bool,
}

impl Importable<'_> {
    fn has(&self, module: &str) -> bool {
        let top = module.split('.').next().unwrap_or_default();
        (self.is_installed)(top) || self.own.iter().any(|(own, _)| own == module)
    }

    /// The one module of the project that has all of `names`.
    fn home_of(&self, names: &[&str]) -> Option<&str> {
        let has_all = |declared: &[String]| names.iter().all(|name| declared.iter().any(|own| own == name));
        let homes = self.own.iter().filter(|(_, declared)| !names.is_empty() && has_all(declared));
        homes.exactly_one().ok().map(|(module, _)| module.as_str())
    }
}

/// `text`, with the project's names taken from their real modules, the imports that it lacks, and no unused
/// import of a module that does not exist.
pub fn with_right_imports(text: &str, importable: &Importable) -> String {
    let Some(source) = Source::parse("test.py", text) else { return text.into() };
    let nodes: Vec<Node> = all(source.root()).collect();
    let is_member =
        |node: &Node| node.parent().and_then(|owner| owner.child_by_field_name("attribute")) == Some(*node);
    let names: Vec<Node> =
        nodes.iter().copied().filter(|node| node.kind() == "identifier" && !is_member(node)).collect();
    let top = children(source.root());
    let mut edits: Vec<Edit> =
        top.iter().filter_map(|node| mended(&source, *node, &names, importable)).collect();

    let takes_all = nodes.iter().any(|node| node.kind() == "wildcard_import");
    let mut lacking = BTreeSet::new();
    for node in names.iter().filter(|node| !takes_all && is_only_read(**node)) {
        let name = source.of(*node);
        if names.iter().any(|other| source.of(*other) == name && !is_only_read(*other)) {
            continue;
        }
        let is_owner = node.parent().is_some_and(|parent| parent.kind() == "attribute");
        match importable.home_of(&[name]) {
            _ if is_owner && importable.has(name) => lacking.insert((0, format!("import {name}\n"))),
            Some(module) => lacking.insert((1, format!("from {module} import {name}\n"))),
            None => continue,
        };
    }
    edits.extend(insertion(&source, lacking.into_iter().map(|(_, line)| line).collect()));
    Edit::apply(text, edits)
}

/// Puts these lines of imports, if there are any, at the top of the file.
pub(super) fn insertion(source: &Source, lines: String) -> Option<Edit> {
    // A docstring and `__future__` must stay first.
    let stays_first = |node: &Node| {
        node.kind() == "future_import_statement" || node.child(0).is_some_and(|part| part.kind() == "string")
    };
    let first =
        children(source.root()).into_iter().find(|node| !stays_first(node)).filter(|_| !lines.is_empty())?;
    Some(Edit::insert(first.start_byte(), lines + if is_import(first) { "\n" } else { "\n\n" }))
}

fn is_import(node: Node) -> bool {
    matches!(node.kind(), "import_statement" | "import_from_statement")
}

/// The name is called, passed on or asked for an attribute, so it is not being defined here.
fn is_only_read(name: Node) -> bool {
    name.parent().is_some_and(|parent| matches!(parent.kind(), "call" | "argument_list" | "attribute"))
}

/// The change to `statement`, if it imports a module that does not exist.
fn mended(source: &Source, statement: Node, names: &[Node], importable: &Importable) -> Option<Edit> {
    let taken: Vec<Node> = statement.children_by_field_name("name").collect();
    if !is_import(statement) || taken.is_empty() {
        return None;
    }
    let part =
        |field| taken.iter().map(|node| source.field(*node, field).unwrap_or(source.of(*node))).collect();
    let (originals, aliases): (Vec<&str>, Vec<&str>) = (part("name"), part("alias"));
    let from = statement.child_by_field_name("module_name");
    let modules = from.map_or(originals.clone(), |from| vec![source.of(from)]);
    if modules.iter().any(|module| importable.has(module)) {
        return None;
    }
    if let Some((from, home)) = from.zip(importable.home_of(&originals)) {
        return Some(Edit::replace(from, home));
    }
    let is_used = names.iter().any(|name| {
        aliases.iter().any(|alias| alias.split('.').next() == Some(source.of(*name)))
            && !ancestors(*name).any(is_import)
    });
    let (start, end) = (statement.start_byte(), statement.end_byte());
    let is_whole_line = statement.start_position().column == 0 && source.text[end..].starts_with('\n');
    (!is_used && is_whole_line).then(|| Edit::delete(start..end + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEST: &str = "def test_a():\n    assert area(2) == 4\n";

    fn righted(text: &str) -> String {
        let own = [("shapes", "area"), ("app.one", "twice"), ("app.two", "twice")];
        let importable = Importable {
            own: own.map(|(module, name)| (module.into(), vec![name.into()])).into(),
            is_installed: &|module| ["pytest", "math", "string", "scipy"].contains(&module),
        };
        with_right_imports(text, &importable)
    }

    #[test]
    fn a_wrong_module_an_invented_one_and_a_forgotten_one_are_put_right() {
        for imports in [
            "",
            "from src.shapes import area\n\n\n",
            "from your_module import area\n\n\n",
            "from shapes import area\nfrom tmp_path import tmp_path\nimport nowhere.deep\n\n\n",
        ] {
            assert_eq!(righted(&format!("{imports}{TEST}")), format!("from shapes import area\n\n\n{TEST}"));
        }
        assert_eq!(righted("from .shapes import area as a\n"), "from shapes import area as a\n");
    }

    #[test]
    fn a_forgotten_module_is_imported_after_what_must_stay_first() {
        let lead = "\"\"\"Tests.\"\"\"\nfrom __future__ import annotations\n";
        let test = "@pytest.mark.slow\ndef test_a():\n    assert shapes.area(2) == area(math.pi)\n";
        let imports = "import math\nimport pytest\nimport shapes\nfrom shapes import area\n\n\n";
        assert_eq!(righted(&format!("{lead}{test}")), format!("{lead}{imports}{test}"));
    }

    #[test]
    fn nothing_is_guessed_or_lost() {
        for text in [
            format!("from scipy.geometry import area\nimport math\n{TEST}"),
            format!("from shapes import *\n{TEST}"),
            format!("def area(side):\n    return 4\n{TEST}"),
            "from app import one\ndef test_a():\n    assert one.twice(1)\n".into(),
            "def test_a(string):\n    assert twice(string.lower())\n".into(),
            "import nowhere; x = 1\n".into(),
        ] {
            assert_eq!(righted(&text), text);
        }
    }
}
