//! Every small fault that can be put into a file.

use tree_sitter::Node;

use super::grammar::{Language, Pattern, pattern};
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

/// The mutants of a product's file, in the order of its text.
pub fn mutants(path: &str, text: &str) -> Vec<Mutant> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let nodes = tree::walk(source.root(), |node| is_left_alone(&source, node));
    let changes = [operator, literal, condition, returns::mutant];
    nodes
        .into_iter()
        .filter(Node::is_named)
        .flat_map(|node| changes.map(|change| change(&source, node)))
        .flatten()
        .collect()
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
            || source.callee(node).is_some_and(|callee| source.grammar.logging.matches(callee))
            || source.is_function(node)
                && (HELP.matches(source.name(node)) || OVERLOAD.matches(&source.marks(node))))
}

/// A change to `node`, shown as a change to `shown`, which holds it.
fn change(source: &Source, node: Node, shown: Node, text: String) -> Mutant {
    let (start, end) = (shown.start_byte(), shown.end_byte());
    let after = [&source.text[start..node.start_byte()], &text, &source.text[node.end_byte()..end]].concat();
    let (before, after) = match source.of(shown).len() <= WIDTH {
        true => (source.of(shown), after.as_str()),
        false => (source.of(node), text.as_str()),
    };
    let (before, after) = (brief(before, WIDTH), brief(after, WIDTH + 10));
    Mutant { edit: Edit::replace(node, text), line: line(node), before, after }
}

fn operator_of<'t>(source: &Source, node: Node<'t>) -> Option<Node<'t>> {
    let is_operation = source.grammar.operations.contains(&node.kind());
    is_operation.then(|| node.child_by_field_name("operator").or(node.child_by_field_name("operators")))?
}

fn operator(source: &Source, node: Node) -> Option<Mutant> {
    let operator = operator_of(source, node)?;
    let (from, to) = SWAPS.iter().find(|(from, _)| *from == operator.kind())?;
    let builds_text = matches!(*from, "+" | "+=" | "%" | "*") && has_string_operand(source, node);
    let is_membership = *from == "in" && !source.is(Language::Python);
    (!builds_text && !is_membership).then(|| change(source, operator, node, (*to).to_owned()))
}

fn has_string_operand(source: &Source, operation: Node) -> bool {
    let is_operand =
        |node: Node| source.grammar.operations.contains(&node.kind()) || node.kind() == "expression_list";
    tree::walk(operation, |node| !is_operand(node) && !is_string(node)).into_iter().any(is_string)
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
