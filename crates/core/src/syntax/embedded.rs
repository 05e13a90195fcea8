//! The tests that stand in a product's own file: inline modules, and examples in documentation.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools as _;

use super::nodes::Node;
use super::tree::{Edit, Source, all, ancestors, body, is_comment, preamble};

/// `text`, with the tests that `earlier`, another version of the file, has in place of its own.
pub fn with_embedded_tests_of(path: &str, text: &str, earlier: &str) -> String {
    let (Some(now), Some(before)) = (Source::parse(path, text), Source::parse(path, earlier)) else {
        return text.into();
    };
    let (documents, mut edits) = (documentation(&now), Vec::new());
    for (subject, range) in documentation(&before) {
        let old = &earlier[range];
        if let Some(range) = documents.get(&subject).filter(|_| old.contains(">>>") || old.contains("```")) {
            edits.push(Edit { range: range.clone(), text: old.into() });
        }
    }
    let (new, old) = (inline_tests(&now), inline_tests(&before));
    let joined =
        |text: &str, ranges: &[Range<usize>]| ranges.iter().map(|range| &text[range.clone()]).join("\n");
    if joined(text, &new) != joined(earlier, &old) {
        edits.extend(new.into_iter().map(|range| Edit { range, text: String::new() }));
        edits.push(Edit::insert(text.len(), format!("\n{}\n", joined(earlier, &old))));
    }
    Edit::apply(text, edits)
}

fn inline_tests(source: &Source) -> Vec<Range<usize>> {
    let tests = source.root().children().filter(|node| source.is_inline_test(*node));
    tests.map(|node| preamble(node).first().unwrap_or(&node).start_byte()..node.end_byte()).collect()
}

/// Where each declaration is documented, by its whole name. The file's own name is empty.
fn documentation(source: &Source) -> HashMap<String, Range<usize>> {
    let span = |comments: Vec<Node>| Some(comments.first()?.start_byte()..comments.last()?.end_byte());
    let is_named = |node: &Node| {
        source.is_function(*node)
            || source.is_container(*node)
            || source.grammar.declarations.contains(&node.kind())
    };
    let documented = all(source.root()).filter(is_named).filter_map(|node| {
        let inside =
            body(node).and_then(|body| source.language.docstring(body)).map(|node| node.byte_range());
        let above = || span(preamble(node).into_iter().filter(|node| is_comment(*node)).collect());
        let name =
            std::iter::once(node).chain(ancestors(node).filter(is_named)).map(|node| source.name(node));
        Some((name.collect::<Vec<_>>().join("."), inside.or_else(above)?))
    });
    let opening = source.root().children().take_while(|node| source.of(*node).starts_with("//!")).collect();
    let own =
        source.language.docstring(source.root()).map(|node| node.byte_range()).or_else(|| span(opening));
    documented.chain(own.map(|range| (String::new(), range))).collect()
}
