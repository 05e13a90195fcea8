//! Every small fault that can be put into a file.

use std::collections::HashSet;

use super::grammar::{Language, Pattern, pattern};
use super::nodes::Node;
use super::returns;
use super::tree::{self, Edit, Source, brief, children, is_boolean, is_comment, is_number, is_string, line};

/// One deliberate fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mutant {
    pub edit: Edit,
    pub line: u32,
    /// The code before and after, shortened for a report.
    pub before: String,
    pub after: String,
}

const SWAPS: &[(&str, &str)] = &[
    ("==", "!="),
    ("!=", "=="),
    ("===", "!=="),
    ("!==", "==="),
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("+", "-"),
    ("-", "+"),
    ("*", "/"),
    ("/", "*"),
    ("//", "*"),
    ("%", "*"),
    ("**", "*"),
    ("<<", ">>"),
    (">>", "<<"),
    ("&", "|"),
    ("|", "&"),
    ("^", "&"),
    ("&&", "||"),
    ("||", "&&"),
    ("and", "or"),
    ("or", "and"),
    ("in", "not in"),
    ("not in", "in"),
    ("is", "is not"),
    ("is not", "is"),
    ("+=", "-="),
    ("-=", "+="),
    ("*=", "/="),
    ("/=", "*="),
];

/// Swapping one of these already negates its condition.
const NEGATING: &[&str] = &["==", "!=", "===", "!==", "in", "not in", "is", "is not"];

const WIDTH: usize = 70;

/// Hands over the mutants of a product's file, in the order of its text. A table has one for each number.
pub fn for_each_mutant(path: &str, text: &str, mut take: impl FnMut(Mutant)) {
    let Some(source) = Source::parse(path, text) else { return };
    let with_strings = operations_with_strings(&source);
    for node in tree::walk(source.root(), |node| is_left_alone(&source, node)).filter(Node::is_named) {
        let others = [literal, condition, returns::mutant].map(|change| change(&source, node));
        std::iter::once(operator(&source, node, &with_strings)).chain(others).flatten().for_each(&mut take);
    }
}

fn is_left_alone(source: &Source, node: Node) -> bool {
    static HELP: Pattern = pattern(r"(?i)^_?(print|show|get)?_?(usage|help)(_?(text|message))?$");
    static OVERLOAD: Pattern = pattern(r"(?m)^@(\w+\.)?overload\s*$");
    node.is_named()
        && (is_comment(node)
            || is_string(node)
            || source.grammar.inert.contains(&node.kind())
            || source.is_inline_test(node)
            || source.is_entry_guard(node)
            || source.call_of(node, &source.grammar.logging).is_some()
            || source.is_function(node)
                && (HELP.matches(source.name(node)) || OVERLOAD.matches(&source.marks(node))))
}

/// A change to `node`, shown as a change to `shown`, which holds it.
fn change(source: &Source, node: Node, shown: Node, text: String) -> Mutant {
    let (start, end) = (shown.start_byte(), shown.end_byte());
    let (before, after) = if end - start <= WIDTH {
        let after = [&source.text[start..node.start_byte()], &text, &source.text[node.end_byte()..end]];
        (brief(source.of(shown), WIDTH), brief(&after.concat(), WIDTH + 10))
    } else {
        (brief(source.of(node), WIDTH), brief(&text, WIDTH + 10))
    };
    Mutant { edit: Edit::replace(node, text), line: line(node), before, after }
}

fn operator_of<'t>(source: &Source, node: Node<'t>) -> Option<Node<'t>> {
    let is_operation = source.grammar.operations.contains(&node.kind());
    is_operation.then(|| node.child_by_field_name("operator").or(node.child_by_field_name("operators")))?
}

fn operator(source: &Source, node: Node, with_strings: &HashSet<u32>) -> Option<Mutant> {
    let operator = operator_of(source, node)?;
    let (from, to) = SWAPS.iter().find(|(from, _)| *from == operator.kind())?;
    let builds_text = matches!(*from, "+" | "+=" | "%" | "*") && with_strings.contains(&node.id());
    let is_membership = *from == "in" && !source.is(Language::Python);
    (!builds_text && !is_membership).then(|| change(source, operator, node, (*to).to_owned()))
}

/// The ids of the operations that have a string among their operands, or among those of an operand.
fn operations_with_strings(source: &Source) -> HashSet<u32> {
    let is_operation =
        |node: &Node| source.grammar.operations.contains(&node.kind()) || node.kind() == "expression_list";
    let mut ids = HashSet::new();
    for string in tree::all(source.root()).filter(|node| is_string(*node)) {
        for operation in tree::ancestors(string).take_while(is_operation) {
            if !ids.insert(operation.id()) {
                break;
            }
        }
    }
    ids
}

fn literal(source: &Source, node: Node) -> Option<Mutant> {
    // In Rust, the 0 of `pair.0` names a field.
    let parent = (is_number(node) || is_boolean(node)).then(|| node.parent())??;
    let other = tree::other_literal(source.of(node)).filter(|_| parent.kind() != "field_expression")?;
    Some(change(source, node, parent, other))
}

fn condition(source: &Source, node: Node) -> Option<Mutant> {
    let condition = match node.kind() {
        "conditional_expression" if source.is(Language::Python) => *children(node).get(1)?,
        "if_clause" => *children(node).first()?,
        "if_statement"
        | "if_expression"
        | "elif_clause"
        | "while_statement"
        | "while_expression"
        | "ternary_expression"
        | "conditional_expression" => node.child_by_field_name("condition")?,
        _ => return None,
    };
    let condition = tree::unparenthesised(condition);
    let is_covered = is_boolean(condition)
        || operator_of(source, condition).is_some_and(|operator| NEGATING.contains(&operator.kind()));
    let not = if source.is(Language::Python) { "not " } else { "!" };
    (!is_covered && !condition.kind().starts_with("let_"))
        .then(|| change(source, condition, condition, format!("{not}({})", source.of(condition))))
}
