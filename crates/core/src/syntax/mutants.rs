//! Every small change that should make a test fail.

use std::collections::{BTreeSet, HashSet};

use super::grammar::{Pattern, pattern};
use super::nodes::Node;
use super::returns;
use super::tree::{self, Around, Edit, Source, brief, is_boolean, is_comment, is_number, is_string, line};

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
    ("%", "*"),
    ("**", "*"),
    ("<<", ">>"),
    (">>", "<<"),
    ("&", "|"),
    ("|", "&"),
    ("^", "&"),
    ("&&", "||"),
    ("||", "&&"),
    ("+=", "-="),
    ("-=", "+="),
    ("*=", "/="),
    ("/=", "*="),
];

/// Swapping one of these already negates its condition.
const NEGATING: &[&str] = &["==", "!=", "===", "!==", "in", "not in", "is", "is not"];

const WIDTH: usize = 70;

/// Hands over the mutants of a product's file one by one, since a table has one for each number.
///
/// A function with no other mutant gets one for each call or assignment that can be removed. So does one
/// with only swaps of `+`, which do not compile where it joins strings.
pub fn for_each_mutant(path: &str, text: &str, mut take: impl FnMut(Mutant)) {
    let Some(source) = Source::parse(path, text) else { return };
    let with_strings = operations_with_strings(&source);
    let (mut removable, mut mutated) = (Vec::new(), HashSet::new());
    for node in tree::walk(source.root(), |node| is_left_alone(&source, node)).filter(Node::is_named) {
        let others = [literal, condition, returns::mutant].map(|change| change(&source, node));
        let function =
            || if source.is_callable(node) { Some(node) } else { source.around(node, Around::Function) };
        for mutant in std::iter::once(operator(&source, node, &with_strings)).chain(others).flatten() {
            if !matches!(&text[mutant.edit.range.clone()], "+" | "+=") {
                mutated.extend(function().map(|function| function.id()));
            }
            take(mutant);
        }
        if is_removable(&source, node) {
            removable.extend(function().map(|function| (function, node)));
        }
    }
    removable.retain(|(function, _)| !mutated.contains(&function.id()));
    for (function, statement) in removable {
        if let Some(edit) = source.language.removal(&source, function, statement) {
            let before = brief(source.of(statement), WIDTH);
            take(Mutant { edit, line: line(statement), before, after: "(removed)".into() });
        }
    }
}

/// For each condition on one of `lines`, a mutant in which it never holds.
///
/// The tests from before a change catch the negation of its new condition, but not this.
pub fn untaken_branches(path: &str, text: &str, lines: &BTreeSet<u32>) -> Vec<Mutant> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    tree::walk(source.root(), |node| is_left_alone(&source, node))
        .filter(|node| source.grammar.branches.contains(&node.kind()))
        .filter_map(|node| source.language.condition(node).map(tree::unparenthesised))
        .filter(|condition| !is_boolean(*condition) && lines.contains(&line(*condition)))
        .map(|condition| change(&source, condition, condition, source.language.never(source.of(condition))))
        .collect()
}

/// A statement that is a call or an assignment. Leaving out a base class's part does nothing or crashes.
fn is_removable(source: &Source, node: Node) -> bool {
    let own = node.named_child(0).filter(|_| node.kind() == "expression_statement");
    let expression = own.or_else(|| source.language.implicit_statement(source, node));
    let is_wrapper = |node: &Node| matches!(node.kind(), "await" | "await_expression" | "try_expression");
    let mut inner = std::iter::successors(expression, |node| node.named_child(0));
    inner.find(|node| !is_wrapper(node)).is_some_and(|effect| {
        [source.grammar.calls, source.grammar.assignments].iter().any(|kinds| kinds.contains(&effect.kind()))
            && !is_left_alone(source, effect)
            && !source.of(effect).starts_with("super(")
    })
}

fn is_left_alone(source: &Source, node: Node) -> bool {
    static HELP: Pattern = pattern(r"(?i)^_?(print|show|get)?_?(usage|help)(_?(text|message))?$");
    node.is_named()
        && (is_comment(node)
            || is_string(node)
            || source.grammar.inert.contains(&node.kind())
            || source.is_inline_test(node)
            || source.is_entry_guard(node)
            || source.call_of(node, &source.grammar.logging).is_some()
            || source.is_function(node)
                && (HELP.matches(source.name(node)) || source.language.is_annotation(source, node)))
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

/// The operator of an operation, and what it is swapped for.
fn swap<'t>(source: &Source, node: Node<'t>) -> Option<(Node<'t>, &'static str)> {
    source.grammar.operations.contains(&node.kind()).then_some(())?;
    let operator = node.child_by_field_name("operator").or(node.child_by_field_name("operators"))?;
    let common = SWAPS.iter().find(|(from, _)| *from == operator.kind()).map(|(_, to)| *to);
    Some((operator, common.or_else(|| source.language.swap(operator.kind()))?))
}

fn operator(source: &Source, node: Node, with_strings: &HashSet<u32>) -> Option<Mutant> {
    let (operator, other) = swap(source, node)?;
    let builds_text = matches!(operator.kind(), "+" | "+=" | "%" | "*") && with_strings.contains(&node.id());
    (!builds_text).then(|| change(source, operator, node, other.to_owned()))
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
    // The 0 of `pair.0` names a field.
    let parent = (is_number(node) || is_boolean(node)).then(|| node.parent())??;
    let other = tree::other_literal(source.of(node)).filter(|_| parent.kind() != "field_expression")?;
    Some(change(source, node, parent, other))
}

fn condition(source: &Source, node: Node) -> Option<Mutant> {
    source.grammar.branches.contains(&node.kind()).then_some(())?;
    let condition = tree::unparenthesised(source.language.condition(node)?);
    let is_covered = is_boolean(condition)
        || swap(source, condition).is_some_and(|(operator, _)| NEGATING.contains(&operator.kind()));
    (!is_covered).then(|| change(source, condition, condition, source.language.negated(source.of(condition))))
}
