//! The functions that a file defines, with what a caller has to know.

use super::grammar::Language;
use super::nodes::Node;
use super::tree::{Around, Source, all, ancestors, body, children, last_line, line, walk};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Function {
    pub name: String,
    /// The class or receiver type. Nested classes are joined with dots.
    pub owner: Option<String>,
    /// The package, namespace or inline module, as the language writes it.
    pub package: Option<String>,
    pub first_line: u32,
    pub last_line: u32,
    /// It is called without an instance, as is every function that has no owner.
    pub is_static: bool,
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    /// As written. That of a variadic parameter starts with `...`.
    pub type_text: Option<String>,
}

/// The named functions with a body, except those inside other functions and inline tests.
pub fn functions(path: &str, text: &str) -> Vec<Function> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let defined = walk(source.root(), |node| source.is_inline_test(node)).filter(|node| {
        source.is_function(*node)
            && body(*node).is_some()
            && !source.name(*node).is_empty()
            && source.around(*node, Around::Function).is_none()
    });
    let top = children(source.root());
    let package = top.iter().find_map(|node| match node.kind() {
        "package_clause" | "package_declaration" => children(*node).pop().map(|name| source.of(name)),
        "file_scoped_namespace_declaration" => Some(source.name(*node)),
        _ => None,
    });
    defined.filter_map(|node| describe(&source, node, package)).collect()
}

fn describe(source: &Source, node: Node, package: Option<&str>) -> Option<Function> {
    let list = node.child_by_field_name("parameters").map(children);
    let mut list = list.or_else(|| Some(vec![node.child_by_field_name("parameter")?]))?;
    let (mut owners, mut packages) = (Vec::new(), Vec::new());
    for outer in ancestors(node).filter(|outer| source.is_container(*outer)) {
        let is_package = ["mod_item", "namespace_declaration", "internal_module"].contains(&outer.kind());
        let names = if is_package { &mut packages } else { &mut owners };
        names.insert(0, source.name(outer).split('<').next().unwrap_or_default());
    }
    packages.splice(0..0, package);
    let receiver = node.child_by_field_name("receiver");
    let receiver = receiver.and_then(|list| all(list).find(|part| part.kind() == "type_identifier"));
    owners.extend(receiver.map(|name| source.of(name)));
    let is_static = owners.is_empty()
        || match source.grammar.language {
            Language::Python => {
                let marks = source.marks(node);
                if !marks.contains("@staticmethod") && !list.is_empty() {
                    list.remove(0);
                }
                marks.contains("@staticmethod") || marks.contains("@classmethod")
            }
            Language::Rust => list.first().is_none_or(|first| first.kind() != "self_parameter"),
            _ => {
                let holder = node.parent().filter(|parent| parent.kind().ends_with("field_definition"));
                let words = holder.unwrap_or(node).children();
                let mut words = words.flat_map(|word| match word.kind() {
                    "modifiers" => word.children().collect(),
                    _ => vec![word],
                });
                words.any(|word| source.of(word) == "static")
            }
        };
    let mut parameters: Vec<_> = list.into_iter().flat_map(|part| parameters(source, part)).collect();
    // C#'s `params int[] rest` has no node of its own.
    if let Some(list) =
        node.child_by_field_name("parameters").filter(|list| source.field(*list, "name").is_some())
    {
        let element = source.field(list, "type").map(|text| format!("...{}", text.trim_end_matches("[]")));
        parameters.push(Parameter { name: source.name(list).to_owned(), type_text: element });
    }
    let separator = if source.is(Language::Rust) { "::" } else { "." };
    Some(Function {
        name: source.name(node).rsplit('.').next()?.to_owned(),
        owner: (!owners.is_empty()).then(|| owners.join(".")),
        package: (!packages.is_empty()).then(|| packages.join(separator)),
        first_line: line(node),
        last_line: last_line(node),
        is_static,
        parameters,
    })
}

fn parameters(source: &Source, node: Node) -> Vec<Parameter> {
    let no_parameter = ["self_parameter", "keyword_separator", "positional_separator", "attribute_item"];
    if no_parameter.contains(&node.kind()) || source.is(Language::CSharp) && node.kind() != "parameter" {
        return Vec::new();
    }
    let mut type_text = source.field(node, "type").map(|text| text.trim_start_matches([':', ' ']).to_owned());
    let fields = ["name", "pattern", "left"].iter();
    let mut names: Vec<_> = fields.flat_map(|field| node.children_by_field_name(field)).collect();
    match (node.kind(), &children(node)[..]) {
        ("typed_parameter", [name, ..]) => names.push(*name),
        ("spread_parameter", [.., element, name]) => {
            (names, type_text) = (vec![*name], Some(format!("...{}", source.of(*element))));
        }
        ("variadic_parameter_declaration", _) => type_text = type_text.map(|text| format!("...{text}")),
        _ => {}
    }
    let unnamed = names.is_empty().then(|| if type_text.is_some() { "_" } else { source.of(node) });
    let names = names.into_iter().map(|name| source.of(name)).chain(unnamed);
    names.map(|name| Parameter { name: name.to_owned(), type_text: type_text.clone() }).collect()
}
