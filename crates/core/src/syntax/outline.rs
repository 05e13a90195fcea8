//! What a file declares, without how it works.

use std::fmt::Write as _;

use itertools::Itertools as _;

use super::nodes::Node;
use super::tree::{self, Edit, Source, all, body, brief, children, is_comment, last_line, line};
use crate::Finding;

/// A declaration and its lines, with the decorators and comments above it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    /// With the names of the declarations around it: `Stack.push`.
    pub name: String,
    pub first_line: u32,
    pub last_line: u32,
    /// 0 at the top of the file, 1 for a member, and so on.
    pub depth: u32,
}

/// Members nested deeper than this are not listed.
const MAX_DEPTH: u32 = 4;

/// Finds a file's first syntax error. A file in no known language has none.
#[expect(clippy::result_large_err, reason = "called once for a file, and the caller keeps the finding")]
pub fn parses(path: &str, text: &str) -> Result<(), Finding> {
    let error = Source::parse(path, text).and_then(|source| source.language.syntax_error(&source));
    let Some((offset, message)) = error else { return Ok(()) };
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    let finding = Finding::error("syntax", format!("Syntax error: {}.", message.trim_end_matches('.')));
    Err(finding.in_file(path).at(before.matches('\n').count() as u32 + 1, column as u32))
}

pub(super) fn first_error(source: &Source) -> Option<(usize, String)> {
    let node = all(source.root()).find(|node| node.is_error() || node.is_missing())?;
    Some(match node.is_missing() {
        true => (node.start_byte(), format!("`{}` is missing", node.kind())),
        false => (node.start_byte(), format!("`{}` cannot stand here", brief(source.of(node), 40))),
    })
}

/// The line of the first syntax error that hides code from mutation: one in a function, or over several lines.
pub fn unparsed(path: &str, text: &str) -> Option<u32> {
    let source =
        Source::parse(path, text).filter(|source| !source.language.declares_types_only(source.path))?;
    let hides_code = |node: &Node| {
        node.is_error()
            && (last_line(*node) > line(*node) || source.around(*node, tree::Around::Function).is_some())
    };
    tree::walk(source.root(), |node| source.is_inline_test(node)).find(hides_code).map(line)
}

pub fn items(path: &str, text: &str) -> Vec<Item> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let mut items = Vec::new();
    list(&source, source.root(), "", 0, &mut items);
    items
}

fn list(source: &Source, scope: Node, prefix: &str, depth: u32, items: &mut Vec<Item>) {
    for Declaration { whole, core } in declarations(source, scope) {
        if source.grammar.packages.contains(&core.kind()) {
            continue;
        }
        let name = format!("{prefix}{}", declared_name(source, core));
        let first_line = line(tree::preamble(whole).first().copied().unwrap_or(whole));
        items.push(Item { name: name.clone(), first_line, last_line: last_line(whole), depth });
        if let Some(members) = body(core).filter(|_| source.is_container(core) && depth < MAX_DEPTH) {
            list(source, members, &format!("{name}."), depth + 1, items);
        }
    }
}

fn declared_name(source: &Source, node: Node) -> String {
    if let Some(owner) = source.language.receiver(source, node) {
        return format!("{owner}.{}", source.name(node));
    }
    let is_named_itself = source.is_function(node) || source.is_container(node);
    let own = source.field(node, "name").or(source.field(node, "left"));
    let inner =
        || all(node).filter(|part| part.kind() != "generic_name").find_map(|part| source.field(part, "name"));
    brief(if is_named_itself { source.name(node) } else { own.or_else(inner).unwrap_or(source.of(node)) }, 60)
}

/// A file's interface: its declarations with the first line of their documentation, and no bodies.
pub fn outline(path: &str, text: &str) -> Option<String> {
    let source = Source::parse(path, text)?;
    let sign = source.dialect.lexicon.line_comments[0];
    let mut outline =
        docstring(&source, source.root()).map(|line| format!("{sign} {line}\n")).unwrap_or_default();
    describe(&source, source.root(), 0, true, &mut outline);
    Some(outline)
}

/// The same without any documentation.
pub fn bare_outline(path: &str, text: &str) -> Option<String> {
    let (source, mut outline) = (Source::parse(path, text)?, String::new());
    describe(&source, source.root(), 0, false, &mut outline);
    Some(outline)
}

fn describe(source: &Source, scope: Node, depth: u32, documented: bool, outline: &mut String) {
    let indent = "  ".repeat(depth as usize);
    for Declaration { whole, core } in declarations(source, scope) {
        if source.is_inline_test(whole) {
            continue;
        }
        let has_members = source.is_container(core);
        let inside = body(core).filter(|_| has_members || source.is_function(core));
        let head = heading(source, whole, core, inside);
        let members = inside.filter(|_| has_members && depth < MAX_DEPTH);
        let is_braced = members.is_some() && !source.dialect.lexicon.is_indented;
        let _ = write!(outline, "{indent}{head}{}", if is_braced { " {" } else { "" });
        if documented
            && let Some(doc) =
                inside.and_then(|inside| docstring(source, inside)).or_else(|| comment(source, whole))
        {
            let _ = write!(outline, "  {} {doc}", source.dialect.lexicon.line_comments[0]);
        }
        outline.push('\n');
        if let Some(members) = members {
            describe(source, members, depth + 1, documented, outline);
        }
        for member in source.language.members_set_by(source, core) {
            let _ = writeln!(outline, "{indent}  {member}");
        }
        if is_braced {
            let _ = writeln!(outline, "{indent}}}");
        }
    }
}

/// A declaration up to its body, on one line and without comments.
fn heading(source: &Source, whole: Node, core: Node, body: Option<Node>) -> String {
    let (start, end) = (whole.start_byte(), body.map_or(whole.end_byte(), |body| body.start_byte()));
    let comments = tree::walk(whole, |node| node.start_byte() >= end).filter(|node| is_comment(*node));
    let cuts = comments.map(|it| Edit::delete(it.start_byte() - start..it.end_byte().min(end) - start));
    let text = source.language.heading(source, whole, Edit::apply(&source.text[start..end], cuts.collect()));
    let is_value =
        ["assignment", "lexical_declaration", "var_declaration", "field_declaration"].contains(&core.kind());
    brief(&text, if is_value { 160 } else { 800 })
}

fn docstring(source: &Source, block: Node) -> Option<String> {
    let text = source.of(source.language.docstring(block)?);
    first_line(text.trim_start_matches(['r', 'u']), &['"', '\''])
}

fn comment(source: &Source, declaration: Node) -> Option<String> {
    let comments = tree::preamble(declaration).into_iter().filter(|node| is_comment(*node));
    let text = comments.map(|node| source.of(node)).join("\n");
    first_line(&text.replace("<summary>", "").replace("</summary>", ""), &['/', '*', '#', '!'])
}

fn first_line(text: &str, marks: &[char]) -> Option<String> {
    let mut lines = text.lines().map(|line| line.trim().trim_matches(marks).trim());
    lines.find(|line| !line.is_empty()).map(|line| brief(line, 160))
}

struct Declaration<'t> {
    /// With its decorators, or the `export` before it.
    whole: Node<'t>,
    core: Node<'t>,
}

fn declarations<'t>(source: &Source, scope: Node<'t>) -> Vec<Declaration<'t>> {
    let members = children(scope).into_iter().flat_map(|member| match member.kind() {
        "enum_body_declarations" => children(member),
        // A grammar may put the rest of the file under its package.
        kind if source.grammar.packages.contains(&kind) => [vec![member], children(member)].concat(),
        _ => vec![member],
    });
    let declared = members.map(|whole| Declaration { whole, core: core(source, whole) });
    let listed = |core: Node| {
        source.is_function(core)
            || source.is_container(core)
            || source.grammar.declarations.contains(&core.kind())
            || source.grammar.packages.contains(&core.kind())
    };
    declared.filter(|declaration| listed(declaration.core)).collect()
}

/// The function, class or value that a statement declares.
fn core<'t>(source: &Source, statement: Node<'t>) -> Node<'t> {
    let inner = match statement.kind() {
        "decorated_definition" => statement.child_by_field_name("definition"),
        "export_statement" => statement.child_by_field_name("declaration"),
        "expression_statement" | "global_statement" => statement.named_child(0),
        _ => None,
    };
    let node = inner.unwrap_or(statement);
    let holder =
        if node.kind() == "lexical_declaration" { node.named_child(0).unwrap_or(node) } else { node };
    let value = holder.child_by_field_name("value").or(holder.child_by_field_name("right"));
    value.filter(|value| source.is_function(*value) || source.is_container(*value)).unwrap_or(node)
}
