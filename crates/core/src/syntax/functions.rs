//! The functions that a file defines, with what a caller has to know.

use super::nodes::Node;
use super::tree::{Around, Source, ancestors, body, children, last_line, line, statements};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Function {
    pub name: String,
    /// The class or receiver type. Nested classes are joined with dots.
    pub owner: Option<String>,
    /// The package, namespace or inline module, as the language writes it.
    pub package: Option<String>,
    pub first_line: u32,
    /// That of its first statement. The lines above it may run when it is defined.
    pub body_line: u32,
    pub last_line: u32,
    /// It is called without an instance, as is every function that has no owner.
    pub is_static: bool,
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
    /// It declares a result or, where types may be left out, does not rule one out.
    pub has_result: bool,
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
    let package = source.root().children().find(|node| source.grammar.packages.contains(&node.kind()));
    let package =
        package.and_then(|node| source.field(node, "name").or(Some(source.of(children(node).pop()?))));
    let defined = source.product_functions().filter(|node| {
        body(*node).is_some()
            && !source.name(*node).is_empty()
            && source.around(*node, Around::Function).is_none()
            && !source.language.is_annotation(&source, *node)
    });
    defined.filter_map(|node| describe(&source, node, package)).collect()
}

fn describe(source: &Source, node: Node, package: Option<&str>) -> Option<Function> {
    let list = node.child_by_field_name("parameters").map(children);
    let list = list.or_else(|| Some(vec![node.child_by_field_name("parameter")?]))?;
    let (namespaces, separator) = source.grammar.namespaces;
    let (mut owners, mut packages) = (Vec::from_iter(source.language.receiver(source, node)), Vec::new());
    for outer in ancestors(node).filter(|outer| source.is_container(*outer)) {
        let names = if namespaces.contains(&outer.kind()) { &mut packages } else { &mut owners };
        names.insert(0, source.name(outer).split('<').next().unwrap_or_default());
    }
    packages.splice(0..0, package);
    let parameter = |node: Node| Parameter {
        name: ["name", "pattern", "left"]
            .iter()
            .find_map(|field| source.field(node, field))
            .unwrap_or(source.of(node))
            .into(),
        type_text: source.field(node, "type").map(|text| text.trim_start_matches([':', ' ']).into()),
    };
    let result =
        ["return_type", "result", "returns", "type"].iter().find_map(|field| source.field(node, field));
    let is_nothing = |kind: &str| ["None", "NoReturn", "void", "Promise<void>", "()"].contains(&kind);
    let mut function = Function {
        has_result: result
            .map_or(source.dialect.is_interpreted, |it| !is_nothing(it.trim_start_matches([':', ' ']))),
        name: source.name(node).rsplit('.').next()?.to_owned(),
        owner: (!owners.is_empty()).then(|| owners.join(".")),
        package: (!packages.is_empty()).then(|| packages.join(separator)),
        first_line: line(node),
        body_line: body(node).map_or(line(node), |body| line(*statements(body).first().unwrap_or(&body))),
        last_line: last_line(node),
        is_static: owners.is_empty() || node.children().any(|word| source.of(word) == "static"),
        parameters: list.into_iter().map(parameter).collect(),
    };
    source.language.refine_signature(source, node, &mut function);
    Some(function)
}
