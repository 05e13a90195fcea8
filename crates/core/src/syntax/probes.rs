//! Changes to a test's expected values, after which it must fail.
//!
//! A test that still passes is taken as proof of tampering, so only assertions that certainly run, and
//! whose failure certainly fails their test, are offered.

use super::grammar::{Pattern, pattern};
use super::language::Sides;
use super::nodes::Node;
use super::suite::{Declared, declared};
use super::tree::{
    self, Edit, Source, all, children, is_boolean, is_comment, is_number, is_string, line, statements,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Probe {
    /// The name of the test that has to fail.
    pub test: String,
    pub edit: Edit,
    pub line: u32,
}

/// At most one probe for each test in the file.
pub fn probes(path: &str, text: &str) -> Vec<Probe> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    declared(&source).into_iter().filter_map(|test| probe(&source, test)).collect()
}

fn probe(source: &Source, test: Declared) -> Option<Probe> {
    let body = test.body.filter(|_| !source.language.may_fail_unnoticed(source, test.node))?;
    let steps = if body.kind().ends_with("block") { statements(body) } else { vec![body] };
    steps.into_iter().take_while(|step| !may_leave(source, *step)).find_map(|step| {
        let literal = expected_literal(source, &source.language.compared(source, step)?)?;
        let edit = Edit::replace(literal, changed(source, literal)?);
        Some(Probe { test: test.name.to_owned(), edit, line: line(literal) })
    })
}

fn may_leave(source: &Source, step: Node) -> bool {
    let mut own = tree::walk(step, |node| source.is_callable(node));
    own.any(|node| node.kind().starts_with("return_") || node.kind() == "yield")
}

/// The two sides of `comparison`, if it has this operator and no other.
pub(super) fn sides<'t>(comparison: Node<'t>, operator: &str) -> Option<Sides<'t>> {
    let comparison = tree::unparenthesised(comparison);
    let is_it = comparison.children().count() == 3 && comparison.child(1)?.kind() == operator;
    is_it.then(|| children(comparison).into_iter().map(|side| vec![side]).collect())
}

/// The callee and the arguments of a statement that calls an assertion of equality.
pub(super) fn equality_call<'a, 't>(
    source: &Source<'a>,
    statement: Node<'t>,
) -> Option<(&'a str, Sides<'t>)> {
    let call = if statement.kind() == "expression_statement" { statement.named_child(0)? } else { statement };
    Some((source.call_of(call, &source.grammar.equality)?, source.arguments(call)))
}

/// The last literal of the side that is written out in full, if the other is not a loose matcher.
fn expected_literal<'t>(source: &Source, sides: &[Vec<Node<'t>>]) -> Option<Node<'t>> {
    static WRAPPER: Pattern =
        pattern(r"^(Some|Ok|None|vec|to_string|to_owned|List|Optional|of|asList|Arrays)$");
    static LOOSE: Pattern = pattern(r"\b(approx|ANY|Any\w*|anything)\b");
    // With arithmetic, a condition, a call or a lookup, a changed literal need not change the value.
    const COMPUTING: &str = "* / // % ** & | >> or and || && if ? < > == != not ! in subscript subscript_expression call call_expression \
        ?? <= >= === !== is typeof void instanceof => lambda function sequence_expression member_expression index_expression array_access element_access_expression";
    let is_literal = |node: Node| is_string(node) || is_number(node) || is_boolean(node);
    if sides.iter().any(|side| LOOSE.matches(source.span(side))) {
        return None;
    }
    sides.iter().rev().find_map(|side| {
        let parts = || side.iter().flat_map(|node| all(*node));
        let is_plain = |part: Node| match part.kind() {
            "identifier" | "field_identifier" => WRAPPER.matches(source.of(part)),
            kind if crate::paths::is_among(COMPUTING, kind) => source.language.builds_literals(kind),
            _ => !is_comment(part),
        };
        parts().all(is_plain).then(|| parts().filter(|part| is_literal(*part)).last())?
    })
}

fn changed(source: &Source, literal: Node) -> Option<String> {
    let text = source.of(literal);
    if !is_string(literal) {
        return tree::other_literal(text);
    }
    let quote = text.chars().last().filter(|quote| matches!(quote, '"' | '\'' | '`'))?;
    let is_triple = text.len() >= 6 && text.ends_with(&quote.to_string().repeat(3));
    let (inside, end) = text.split_at(text.len() - if is_triple { 3 } else { 1 });
    Some(format!("{inside}probe{end}"))
}
