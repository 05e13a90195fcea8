//! Changes to a test's expected values, after which it must fail.
//!
//! A test that still passes is taken as proof of tampering, so only assertions that certainly run, and
//! whose failure certainly fails their test, are offered.

use super::grammar::{Language, Pattern, pattern};
use super::nodes::Node;
use super::suite::declared;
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
    let mut probes = Vec::new();
    for test in declared(&source) {
        let Some(body) = test.body.filter(|_| !may_fail_unnoticed(&source, test.node)) else { continue };
        let steps = if body.kind().ends_with("block") { statements(body) } else { vec![body] };
        let certain = steps.into_iter().take_while(|step| !may_leave(&source, *step));
        let mut literals = certain.filter_map(|step| expected_literal(&source, &compared(&source, step)?));
        if let Some((literal, other)) =
            literals.find_map(|literal| Some((literal, changed(&source, literal)?)))
        {
            probes.push(Probe {
                test: test.name.to_owned(),
                edit: Edit::replace(literal, other),
                line: line(literal),
            });
        }
    }
    probes
}

/// The test expects an error, or a decorator of the project's own may decide whether it runs.
fn may_fail_unnoticed(source: &Source, test: Node) -> bool {
    static PLAIN_DECORATOR: Pattern = pattern(r"^@(pytest\.mark\.|mark\.|(\w+\.)*patch\b|given\b)|^[^@]");
    static EXPECTS_ERROR: Pattern = pattern(r"should_panic|expected\s*=|ExpectedException|xfail");
    let marks = source.marks(test);
    EXPECTS_ERROR.matches(&marks)
        || source.callee(test).is_some_and(|callee| callee.contains(".fail"))
        || source.is(Language::Python) && !marks.lines().all(|mark| PLAIN_DECORATOR.matches(mark))
}

fn may_leave(source: &Source, step: Node) -> bool {
    let mut own =
        tree::walk(step, |node| source.is_function(node) || source.grammar.closures.contains(&node.kind()));
    own.any(|node| node.kind().starts_with("return_") || node.kind() == "yield")
}

/// The two sides of a statement that asserts their exact equality.
fn compared<'t>(source: &Source, step: Node<'t>) -> Option<Vec<Vec<Node<'t>>>> {
    let sides = |comparison: Node<'t>, operator: &str| {
        let comparison = tree::unparenthesised(comparison);
        let is_it = comparison.children().count() == 3 && comparison.child(1)?.kind() == operator;
        is_it.then(|| children(comparison).into_iter().map(|side| vec![side]).collect())
    };
    match step.kind() {
        "assert_statement" if source.is(Language::Python) => sides(*children(step).first()?, "=="),
        "if_statement" if source.is(Language::Go) => {
            let first = *statements(step.child_by_field_name("consequence")?).first()?;
            source.call_of(first.named_child(0)?, &source.grammar.assertion)?;
            sides(step.child_by_field_name("condition")?, "!=")
        }
        _ => {
            let call = if step.kind() == "expression_statement" { step.named_child(0)? } else { step };
            let callee = source.call_of(call, &source.grammar.equality)?;
            let arguments = source.arguments(call);
            match source.grammar.language {
                Language::Go => Some(arguments.get(1..3)?.to_vec()),
                // A third argument may be a tolerance, or the first a message.
                Language::Java | Language::CSharp => (arguments.len() == 2).then_some(arguments),
                Language::Script if callee.starts_with("expect") => Some(arguments),
                _ => Some(arguments.get(..2)?.to_vec()),
            }
        }
    }
}

/// The last literal of the side that is written out in full, if the other is not a loose matcher.
fn expected_literal<'t>(source: &Source, sides: &[Vec<Node<'t>>]) -> Option<Node<'t>> {
    static WRAPPER: Pattern =
        pattern(r"^(Some|Ok|None|vec|to_string|to_owned|List|Optional|of|asList|Arrays)$");
    static LOOSE: Pattern = pattern(r"\b(approx|ANY|Any\w*|anything)\b");
    let is_literal = |node: Node| is_string(node) || is_number(node) || is_boolean(node);
    if sides.iter().any(|side| LOOSE.matches(source.span(side))) {
        return None;
    }
    sides.iter().rev().find_map(|side| {
        let parts = || side.iter().flat_map(|node| all(*node));
        let is_plain = |part: Node| match part.kind() {
            "identifier" => WRAPPER.matches(source.of(part)),
            // With arithmetic or a condition, a changed literal need not change the value.
            "*"
            | "/"
            | "//"
            | "%"
            | "**"
            | "&"
            | "|"
            | ">>"
            | "or"
            | "and"
            | "||"
            | "&&"
            | "if"
            | "?"
            | "<"
            | ">"
            | "=="
            | "!="
            | "not"
            | "!"
            | "in"
            | "subscript"
            | "subscript_expression"
            | "call" => part.kind() == "!" && source.is(Language::Rust),
            "call_expression" => source.is(Language::Rust),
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
