//! Code whose functions raise an error instead of doing their work.

use std::collections::BTreeSet;

use super::Mutant;
use super::grammar::{Pattern, pattern};
use super::nodes::Node;
use super::tree::{Edit, Source, all, ancestors, body, is_comment, last_line, line, statements, walk};

/// When a stubbed function raises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Raise {
    Always,
    /// Not while the code and its tests load, for decorators, registries and constants that need the real thing.
    OnceLoaded,
}

/// Working code with every function made to raise first, or `None` if it has none.
///
/// The bodies stay, so that imports remain used and inferred types remain the same.
pub fn with_raising_functions(path: &str, text: &str, when: Raise) -> Option<String> {
    let source = Source::parse(path, text)?;
    let (language, guard) = (source.language, source.language.guard(when));
    let mut edits: Vec<_> =
        guardable(&source).flat_map(|(_, body)| language.guarded(&source, body, &guard)).collect();
    if edits.is_empty() {
        return None;
    }
    edits.extend(language.guard_import(&source, when));
    Some(Edit::apply(text, edits))
}

/// For each function with code of its own on one of `lines`, a mutant that makes it raise on entry.
pub fn raising_mutants(path: &str, text: &str, lines: &BTreeSet<u32>) -> Vec<Mutant> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let (language, guard) = (source.language, source.language.guard(Raise::Always));
    let mutant = |(function, body): (Node, Node)| {
        let docstring = language.docstring(body);
        let is_other = |node| {
            is_comment(node)
                || Some(node) == docstring
                || source.is_function(node) && node.id() != function.id()
        };
        let mut tokens = walk(function, is_other).filter(|node| node.ids().len() == 1);
        let line = *tokens.find_map(|token| lines.range(line(token)..=last_line(token)).next())?;
        let edits = language.guarded(&source, body, &guard).into_iter();
        let edit = edits.reduce(|first, next| Edit {
            text: [&first.text, &text[first.range.end..next.range.start], &next.text].concat(),
            range: first.range.start..next.range.end,
        })?;
        let before = format!("function {}", source.name(function)).trim_end().to_owned();
        Some(Mutant { edit, line, before, after: "raise an error on entry".into() })
    };
    guardable(&source)
        .filter(|(function, _)| !language.is_annotation(&source, *function))
        .filter_map(mutant)
        .collect()
}

/// The functions that may be made to raise, each with its body.
fn guardable<'t>(source: &'t Source) -> impl Iterator<Item = (Node<'t>, Node<'t>)> {
    let functions = source.product_functions().filter(|node| !source.language.must_not_raise(source, *node));
    functions.filter_map(|function| Some((function, body(function)?)))
}

pub(super) fn guarded_block(source: &Source, block: Node, guard: &str) -> Edit {
    let after = delegation(source, block).map_or(block.start_byte() + 1, |call| call.end_byte());
    Edit::insert(after, format!(" {guard} "))
}

/// A constructor's call of another, which has to come first.
fn delegation<'t>(source: &Source, body: Node<'t>) -> Option<Node<'t>> {
    let first = statements(body).into_iter().next()?;
    (first.kind() == "explicit_constructor_invocation" || source.of(first).starts_with("super("))
        .then_some(first)
}

/// A file that tests can load, from a skeleton whose functions have any bodies, or none.
pub fn stub(path: &str, skeleton: &str) -> String {
    let Some(source) = Source::parse(path, skeleton) else { return skeleton.to_owned() };
    let edits = source.product_functions().filter_map(|function| source.language.emptied(&source, function));
    source.language.finish_stub(path, Edit::apply(skeleton, edits.collect()))
}

/// Whether a file has functions, and each of them is still as [`stub`] left it.
pub fn is_stub(path: &str, text: &str) -> bool {
    text.contains("not implemented")
        && Source::parse(path, text).is_some_and(|source| {
            all(source.root()).any(|node| source.is_function(node)) && text.contains(source.grammar.raise)
        })
        && stub(path, text) == text
}

/// Makes `statement` the whole body of a function, between braces.
pub(super) fn with_body(source: &Source, function: Node, statement: &str) -> Option<Edit> {
    let Some(body) = body(function) else {
        let end = function.end_byte();
        let follows = source.text[end..].starts_with(';');
        let range = end - usize::from(source.of(function).ends_with(';'))..end + usize::from(follows);
        return needs_body(source, function).then(|| Edit { range, text: format!(" {{ {statement} }}") });
    };
    let first = delegation(source, body).map(|call| format!("{}; ", source.of(call).trim_end_matches(';')));
    Some(Edit::replace(body, format!("{{ {}{statement} }}", first.unwrap_or_default())))
}

/// Whether a function without a body is a sketch, and not a member of an interface or the like.
fn needs_body(source: &Source, function: Node) -> bool {
    static ELSEWHERE: Pattern = pattern(r"^[^(]*\b(abstract|native|extern|partial)\b");
    let declares_only =
        ["interface_declaration", "trait_item", "foreign_mod_item", "object_type", "ambient_declaration"];
    !(ancestors(function).any(|outer| declares_only.contains(&outer.kind()))
        || ELSEWHERE.matches(source.of(function)))
}
