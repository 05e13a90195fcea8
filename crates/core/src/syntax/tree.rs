//! A parsed file, and the questions that every check asks of its nodes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools as _;

use super::grammar::{Grammar, Pattern};
use super::language::Language;
use super::languages;
use super::nodes::{Dialect, Node, Tree};

/// Replaces a range of a file's bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub(super) fn replace(node: Node, text: impl Into<String>) -> Self {
        Self { range: node.byte_range(), text: text.into() }
    }

    pub(super) fn insert(at: usize, text: impl Into<String>) -> Self {
        Self { range: at..at, text: text.into() }
    }

    pub(super) fn delete(range: Range<usize>) -> Self {
        Self { range, text: String::new() }
    }

    /// `text` after all of the edits. One that falls inside an earlier one is left out.
    pub fn apply(text: &str, mut edits: Vec<Self>) -> String {
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
        for edit in edits {
            if edit.range.start >= done {
                edited.push_str(&text[done..edit.range.start]);
                edited.push_str(&edit.text);
                done = edit.range.end;
            }
        }
        edited + &text[done..]
    }
}

/// What a node can be inside of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Around {
    /// A function or a closure.
    Function,
    Container,
    If,
    EntryGuard,
    InlineTest,
}

pub struct Source<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub language: &'static dyn Language,
    pub grammar: &'static Grammar,
    pub dialect: &'static Dialect,
    tree: Tree,
    /// The answers of [`Source::around`] that took a long climb, by the ids of the nodes on the way.
    far: RefCell<HashMap<(Around, u32), Option<u32>>>,
}

impl<'a> Source<'a> {
    pub fn parse(path: &'a str, text: &'a str) -> Option<Self> {
        let (language, dialect) = languages::of(path)?;
        let (grammar, tree) = (language.grammar(), Tree::parse(dialect, path, text)?);
        Some(Self { path, text, language, grammar, dialect, tree, far: RefCell::default() })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root()
    }

    pub fn of(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field(&self, node: Node, name: &str) -> Option<&'a str> {
        node.child_by_field_name(name).map(|child| self.of(child))
    }

    pub fn is_function(&self, node: Node) -> bool {
        node.is_named() && self.grammar.functions.contains(&node.kind())
    }

    /// A function or a closure.
    pub fn is_callable(&self, node: Node) -> bool {
        self.is_function(node) || node.is_named() && self.grammar.closures.contains(&node.kind())
    }

    pub fn is_container(&self, node: Node) -> bool {
        node.is_named() && self.grammar.containers.contains(&node.kind())
    }

    /// The nearest such node around `node`.
    pub fn around<'t>(&self, node: Node<'t>, what: Around) -> Option<Node<'t>> {
        /// A chain of `else if` or of operators nests as deeply as it is long, so longer climbs are remembered.
        const NEAR: usize = 32;
        let is_it = |outer: Node| match what {
            Around::Function => self.is_callable(outer),
            Around::Container => self.is_container(outer),
            Around::If => outer.kind() == "if_statement",
            Around::EntryGuard => self.is_entry_guard(outer),
            Around::InlineTest => self.is_inline_test(outer),
        };
        let (mut far, mut climbed) = (self.far.borrow_mut(), 0);
        let found = ancestors(node).find_map(|outer| {
            climbed += 1;
            far.get(&(what, outer.id())).copied().or_else(|| is_it(outer).then_some(Some(outer.id())))
        });
        if climbed > NEAR {
            far.extend(ancestors(node).take(climbed).map(|outer| ((what, outer.id()), found.flatten())));
        }
        found.flatten().map(|id| node.with_id(id))
    }

    /// What a declaration is called. A function without a name takes that of the place that holds it.
    pub fn name(&self, node: Node) -> &'a str {
        let own =
            ["name", "operator", "left", "property", "type"].iter().find_map(|field| self.field(node, field));
        let holder =
            || ["name", "key", "left", "property"].iter().find_map(|field| self.field(node.parent()?, field));
        own.or_else(holder).unwrap_or_default()
    }

    /// The text of a call before its arguments.
    pub fn callee(&self, node: Node) -> Option<&'a str> {
        let arguments = self.argument_list(node)?;
        Some(self.text.get(node.start_byte()..arguments.start_byte())?.trim_end())
    }

    /// The callee, if `node` is a call of something that `pattern` names.
    pub fn call_of(&self, node: Node, pattern: &Pattern) -> Option<&'a str> {
        self.callee(node).filter(|callee| pattern.matches_callee(callee))
    }

    fn argument_list<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        let is_call = self.grammar.calls.contains(&node.kind());
        is_call.then(|| node.child_by_field_name("arguments").or_else(|| children(node).pop()))?
    }

    /// A call's arguments. Each is one node, or in a macro a run of tokens.
    pub fn arguments<'t>(&self, call: Node<'t>) -> Vec<Vec<Node<'t>>> {
        self.argument_list(call).map(|list| self.language.arguments(list)).unwrap_or_default()
    }

    pub fn span(&self, nodes: &[Node]) -> &'a str {
        let ends = nodes.first().zip(nodes.last());
        ends.and_then(|(first, last)| self.text.get(first.start_byte()..last.end_byte())).unwrap_or_default()
    }

    /// The decorators, annotations or attributes of a declaration, one to a line.
    pub fn marks(&self, node: Node) -> String {
        let is_mark = |node: &Node| self.grammar.marks.contains(&node.kind());
        self.language.around_marks(node).into_iter().filter(is_mark).map(|mark| self.of(mark)).join("\n")
    }

    pub fn is_inline_test(&self, node: Node) -> bool {
        self.language.is_inline_test(self, node)
    }

    /// The functions that are not part of an inline test, outer ones first.
    pub fn product_functions(&self) -> impl Iterator<Item = Node<'_>> {
        walk(self.root(), |node| self.is_inline_test(node)).filter(|node| self.is_function(*node))
    }

    pub fn is_entry_guard(&self, node: Node) -> bool {
        node.kind() == "if_statement"
            && self.field(node, "condition").is_some_and(|text| self.grammar.entry_guard.matches(text))
    }
}

/// `from` and everything in it, in the order of the text, without the nodes that `skip` names and their insides.
pub fn walk<'t>(from: Node<'t>, skip: impl Fn(Node<'t>) -> bool) -> impl Iterator<Item = Node<'t>> {
    let mut ids = from.ids();
    std::iter::from_fn(move || {
        loop {
            let node = from.with_id(ids.next()?);
            if !skip(node) {
                return Some(node);
            }
            ids.start = node.ids().end;
        }
    })
}

pub fn all(from: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    walk(from, is_comment)
}

/// The named children, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children().filter(|child| child.is_named() && !is_comment(*child)).collect()
}

pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// The comments and attributes directly above a declaration, from the first.
pub fn preamble(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut above, mut below) = (Vec::new(), node);
    while let Some(previous) = below.prev_named_sibling() {
        let adjoins = previous.end_position().row + 1 >= below.start_position().row;
        let trails = previous.prev_sibling().is_some_and(|code| last_line(code) == line(previous));
        if !(previous.kind() == "attribute_item" || is_comment(previous) && adjoins && !trails) {
            break;
        }
        above.push(previous);
        below = previous;
    }
    above.reverse();
    above
}

pub fn body(node: Node<'_>) -> Option<Node<'_>> {
    let arrow = || children(node).into_iter().find(|child| child.kind() == "arrow_expression_clause");
    node.child_by_field_name("body").or_else(arrow)
}

/// The statements of a block.
pub fn statements(block: Node<'_>) -> Vec<Node<'_>> {
    match children(block)[..] {
        [list] if list.kind() == "statement_list" => children(list),
        ref statements => statements.to_vec(),
    }
}

pub fn unparenthesised(mut node: Node<'_>) -> Node<'_> {
    while let ("parenthesized_expression" | "argument", [inner]) = (node.kind(), &children(node)[..]) {
        node = *inner;
    }
    node
}

pub fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment")
}

pub fn is_string(node: Node) -> bool {
    let kind = node.kind();
    node.is_named()
        && (kind.ends_with("string")
            || kind.ends_with("string_literal")
            || kind == "interpolated_string_expression")
}

pub fn is_number(node: Node) -> bool {
    let kinds = [
        "integer",
        "float",
        "number",
        "integer_literal",
        "float_literal",
        "int_literal",
        "real_literal",
        "decimal_integer_literal",
        "decimal_floating_point_literal",
    ];
    node.is_named() && kinds.contains(&node.kind())
}

pub fn is_boolean(node: Node) -> bool {
    node.is_named() && matches!(node.kind(), "true" | "false" | "boolean_literal")
}

/// A literal number plus one, or the other boolean, in the same notation.
pub fn other_literal(text: &str) -> Option<String> {
    let flipped = [("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];
    if let Some((_, other)) = flipped.iter().find(|(this, _)| *this == text) {
        return Some((*other).to_owned());
    }
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '_').unwrap_or(text.len()));
    let other_base =
        rest.starts_with(['x', 'X', 'o', 'O', 'b', 'B']) || digits.len() > 1 && digits.starts_with('0');
    // Past 15 digits, adding one to a float changes nothing.
    let number = digits.replace('_', "").parse::<u64>().ok().filter(|number| *number < 10u64.pow(15))?;
    (!other_base).then(|| format!("{}{rest}", number + 1))
}

/// Counted from 1.
pub fn line(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

pub fn last_line(node: Node) -> u32 {
    let end = node.end_position();
    (end.row as u32 + u32::from(end.column > 0)).max(line(node))
}

/// `text` on one line of at most `max` characters.
pub fn brief(text: &str, max: usize) -> String {
    let (mut flat, mut length, mut after_space) = (String::new(), 0, false);
    for c in text.trim().chars() {
        if c.is_whitespace() && after_space {
            continue;
        } else if length == max {
            return flat + "...";
        }
        after_space = c.is_whitespace();
        flat.push(if after_space { ' ' } else { c });
        length += 1;
    }
    flat
}
