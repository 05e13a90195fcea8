//! A file's words, the names that it defines and what it imports, for comparing two versions of it.

use std::ops::{Range, RangeInclusive};

use super::grammar::{Pattern, pattern};
use super::nodes::Node;
use super::tree::{
    Around, Source, all, children, is_boolean, is_comment, is_number, is_string, last_line, line,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token<'a> {
    pub text: &'a str,
    pub lines: RangeInclusive<u32>,
    /// A number, a boolean or a whole string.
    pub is_literal: bool,
    pub is_in_inline_test: bool,
}

/// The code without its comments and docstrings.
pub fn tokens<'a>(path: &'a str, text: &'a str) -> Vec<Token<'a>> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let (mut found, mut open) = (Vec::new(), vec![(source.root(), false)]);
    while let Some((node, in_test)) = open.pop() {
        let is_literal = is_string(node) || is_number(node) || is_boolean(node);
        if is_literal || node.ids().len() == 1 {
            let (text, lines) = (source.of(node), line(node)..=last_line(node));
            found.extend((!text.trim().is_empty()).then_some(Token {
                text,
                lines,
                is_literal,
                is_in_inline_test: in_test,
            }));
            continue;
        }
        let is_body =
            node.parent().is_none_or(|outer| source.is_function(outer) || source.is_container(outer));
        let docstring = source.language.docstring(node).filter(|_| is_body);
        let inner: Vec<_> =
            node.children().filter(|child| !is_comment(*child) && Some(*child) != docstring).collect();
        // An attribute stands beside what it marks.
        let mut marks_test = false;
        for child in inner.into_iter().rev() {
            marks_test =
                source.is_inline_test(child) || marks_test && source.grammar.marks.contains(&child.kind());
            open.push((child, in_test || marks_test));
        }
    }
    found
}

/// The names of the functions, types and constants that stand outside any function or inline test.
pub fn definitions<'a>(path: &'a str, text: &'a str) -> Vec<&'a str> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let declares = |node: Node| source.grammar.declarations.contains(&node.kind());
    let is_definition = |node: &Node| {
        // Most languages put the name one level down, since a declaration may have several.
        let is_named = node.child_by_field_name("name").is_some()
            && node.parent().is_some_and(declares)
            && !source.grammar.calls.contains(&node.kind());
        (source.is_function(*node) || source.is_container(*node) || declares(*node) || is_named)
            && !source.is_inline_test(*node)
            && [Around::Function, Around::InlineTest].iter().all(|what| source.around(*node, *what).is_none())
    };
    let names =
        all(source.root()).filter(is_definition).filter_map(|node| source.name(node).rsplit('.').next());
    names.filter(|name| !name.is_empty() && name.chars().all(crate::text::is_word)).collect()
}

/// Where the statements at the top level that import something stand.
pub fn imports(path: &str, text: &str) -> Vec<Range<usize>> {
    static REQUIRE: Pattern = pattern(r"^(const|let|var)\b[^=]*=\s*require\([^)]*\)[.\w]*;?$");
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let is_import =
        |node: &Node| source.grammar.imports.contains(&node.kind()) || REQUIRE.matches(source.of(*node));
    children(source.root()).into_iter().filter(is_import).map(|node| node.byte_range()).collect()
}
