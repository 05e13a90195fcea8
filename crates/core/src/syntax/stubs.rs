//! Code whose functions raise an error instead of doing their work.

use std::collections::{BTreeSet, HashSet};

use super::Mutant;
use super::grammar::{Language, Pattern, pattern};
use super::nodes::Node;
use super::tree::{
    Edit, Source, all, ancestors, body, children, is_string, last_line, line, statements, walk,
};

/// When a stubbed function raises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Raise {
    Always,
    /// Not while the code and its tests load, for decorators, registries and constants that need the real thing.
    OnceLoaded,
}

/// The most general error that each language has, so that no test which expects a particular one passes on it.
fn raising(language: Language) -> &'static str {
    match language {
        Language::Python => r#"raise Exception("not implemented")"#,
        Language::Script | Language::Java => r#"throw new Error("not implemented");"#,
        Language::CSharp => r#"throw new System.Exception("not implemented");"#,
        Language::Go => r#"panic("not implemented")"#,
        Language::Rust => r#"panic!("not implemented")"#,
    }
}

/// A statement that raises, written so that no compiler finds the code after it unreachable.
fn guard(language: Language, when: Raise) -> String {
    let raise = raising(language);
    match (language, when) {
        (Language::Python, Raise::Always) => raise.to_owned(),
        // An expression, because no `if` may follow a semicolon.
        (Language::Python, Raise::OnceLoaded) => {
            r#""PYTEST_CURRENT_TEST" in __import__("os").environ and (_ for _ in ()).throw(Exception("not implemented"))"#.into()
        }
        (Language::Script, Raise::Always) => format!("if (Boolean(1)) {raise}"),
        (Language::Script, Raise::OnceLoaded) => format!(
            "Object.assign(Error, {{ stackTraceLimit: 200 }}); \
             if (!/ModuleJob|Module\\._compile|Suite\\.runInAsyncScope|new Suite|collectTests|requireModule/\
             .test(String(new Error().stack))) {raise}"
        ),
        (Language::Java, _) => format!("if (true) {raise}"),
        (Language::CSharp, _) => format!("if (string.Empty.Length == 0) {raise}"),
        (Language::Go, Raise::OnceLoaded) => format!("if stubflag.Parsed() {{ {raise} }};"),
        (Language::Go | Language::Rust, _) => format!("if true {{ {raise} }};"),
    }
}

/// Working code with every function made to raise first, or `None` if it has none.
///
/// The bodies stay, so that imports remain used and inferred types remain the same.
pub fn with_raising_functions(path: &str, text: &str, when: Raise) -> Option<String> {
    let source = Source::parse(path, text)?;
    let guard = guard(source.grammar.language, when);
    let functions = walk(source.root(), |node| source.is_inline_test(node));
    let functions = functions.filter(|node| source.is_function(*node) && !runs_unasked(&source, *node));
    let mut edits: Vec<Edit> =
        functions.filter_map(body).flat_map(|body| guarded(&source, body, &guard)).collect();
    if edits.is_empty() {
        return None;
    }
    if source.is(Language::Go) && when == Raise::OnceLoaded {
        let package = children(source.root()).into_iter().find(|node| node.kind() == "package_clause")?;
        edits.push(Edit::insert(package.end_byte(), "; import stubflag \"flag\""));
    }
    Some(Edit::apply(text, edits))
}

/// For each function with code of its own on one of `lines`, a mutant that makes it raise on entry.
pub fn raising_mutants(path: &str, text: &str, lines: &BTreeSet<u32>) -> Vec<Mutant> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let guard = guard(source.grammar.language, Raise::Always);
    let mutant = |function: Node| {
        let body = body(function)?;
        let docstring = docstring(&source, body);
        let is_other = |node: Node| {
            super::tree::is_comment(node)
                || Some(node) == docstring
                || node != function && source.is_function(node)
        };
        let mut tokens = walk(function, is_other).filter(|node| node.ids().len() == 1);
        let changed = tokens.find_map(|token| lines.range(line(token)..=last_line(token)).next())?;
        let edits = guarded(&source, body, &guard);
        let range = edits.first()?.range.start..edits.last()?.range.end;
        let between = &text[edits[0].range.end..edits.last()?.range.start.max(edits[0].range.end)];
        let text = edits.iter().map(|edit| edit.text.as_str()).collect::<Vec<_>>().join(between);
        let before = format!("function {}", source.name(function)).trim_end().to_owned();
        Some(Mutant {
            edit: Edit { range, text },
            line: *changed,
            before,
            after: "raise an error on entry".into(),
        })
    };
    let functions = walk(source.root(), |node| source.is_inline_test(node));
    functions
        .filter(|node| source.is_function(*node) && !runs_unasked(&source, *node))
        .filter_map(mutant)
        .collect()
}

/// Functions that the compiler or the runtime calls, where an error would end more than one test.
fn runs_unasked(source: &Source, function: Node) -> bool {
    match source.grammar.language {
        Language::Go => function.kind() == "function_declaration" && source.name(function) == "init",
        Language::Rust => {
            let modifiers = children(function).into_iter().find(|child| child.kind() == "function_modifiers");
            source.name(function) == "drop"
                || modifiers.is_some_and(|words| source.of(words).contains("const"))
        }
        _ => false,
    }
}

fn guarded(source: &Source, body: Node, guard: &str) -> Vec<Edit> {
    if source.is(Language::Python) {
        if let Some(docstring) = docstring(source, body) {
            return vec![Edit::insert(docstring.end_byte(), format!("; {guard}"))];
        }
        let start = statements(body).first().map_or(body.start_byte(), Node::start_byte);
        let separator = indentation(source, start).map_or("; ".into(), |indent| format!("\n{indent}"));
        return vec![Edit::insert(start, format!("{guard}{separator}"))];
    }
    match body.kind() {
        "arrow_expression_clause" => vec![throwing_arrow(body)],
        "block" | "statement_block" | "constructor_body" => {
            let after = delegation(source, body).map_or(body.start_byte() + 1, |call| call.end_byte());
            vec![Edit::insert(
                after,
                format!("{} {guard} ", if source.is(Language::Script) { ";" } else { "" }),
            )]
        }
        _ => vec![
            Edit::insert(body.start_byte(), format!("{{ {guard} return (")),
            Edit::insert(body.end_byte(), "); }"),
        ],
    }
}

fn throwing_arrow(clause: Node) -> Edit {
    Edit::replace(clause, format!("=> {}", raising(Language::CSharp).trim_end_matches(';')))
}

/// A constructor's call of another, which has to come first.
fn delegation<'t>(source: &Source, body: Node<'t>) -> Option<Node<'t>> {
    let first = statements(body).into_iter().next()?;
    (first.kind() == "explicit_constructor_invocation" || source.of(first).starts_with("super("))
        .then_some(first)
}

/// The white space before `offset`, if nothing else is before it on its line.
fn indentation<'a>(source: &Source<'a>, offset: usize) -> Option<&'a str> {
    source.text[..offset].rsplit('\n').next().filter(|before| before.trim().is_empty())
}

pub(super) fn docstring<'t>(source: &Source, block: Node<'t>) -> Option<Node<'t>> {
    let first = statements(block).into_iter().next().filter(|_| source.is(Language::Python))?;
    (first.kind() == "expression_statement" && first.named_child(0).is_some_and(is_string)).then_some(first)
}

/// A file that tests can load, from a skeleton whose functions have any bodies, or none.
pub fn stub(path: &str, skeleton: &str) -> String {
    let Some(source) = Source::parse(path, skeleton) else { return skeleton.to_owned() };
    let functions = walk(source.root(), |node| source.is_inline_test(node));
    let functions = functions.filter(|node| source.is_function(*node));
    let stubbed =
        Edit::apply(skeleton, functions.filter_map(|function| emptied(&source, function)).collect());
    if source.is(Language::Go) { without_unused_imports(path, &stubbed) } else { stubbed }
}

/// Whether a file has functions, and each of them is still as [`stub`] left it.
pub fn is_stub(path: &str, text: &str) -> bool {
    text.contains("not implemented")
        && Source::parse(path, text).is_some_and(|source| {
            all(source.root()).any(|node| source.is_function(node))
                && text.contains(raising(source.grammar.language))
        })
        && stub(path, text) == text
}

fn emptied(source: &Source, function: Node) -> Option<Edit> {
    let mut raise = raising(source.grammar.language).to_owned();
    let returned = source.field(function, "return_type").unwrap_or_default();
    if source.is(Language::Rust) && returned.starts_with("impl Iterator") {
        raise = format!("if true {{ {raise} }} std::iter::empty()");
    } else if source.is(Language::Go) && runs_unasked(source, function) {
        raise.clear();
    }
    let Some(body) = body(function) else {
        let end = function.end_byte();
        let follows = source.text[end..].starts_with(';');
        let range = end - usize::from(source.of(function).ends_with(';'))..end + usize::from(follows);
        return needs_body(source, function).then(|| Edit { range, text: format!(" {{ {raise} }}") });
    };
    Some(match (body.kind(), docstring(source, body)) {
        (_, Some(docstring)) => {
            let separator = indentation(source, docstring.start_byte())
                .map_or("; ".into(), |indent| format!("\n{indent}"));
            Edit { range: docstring.end_byte()..body.end_byte(), text: format!("{separator}{raise}") }
        }
        _ if source.is(Language::Python) && body.byte_range().is_empty() => {
            Edit::replace(body, format!(" {raise}"))
        }
        _ if source.is(Language::Python) => Edit::replace(body, raise),
        ("arrow_expression_clause", _) => throwing_arrow(body),
        _ => {
            let first =
                delegation(source, body).map(|call| format!("{}; ", source.of(call).trim_end_matches(';')));
            Edit::replace(body, format!("{{ {}{raise} }}", first.unwrap_or_default()))
        }
    })
}

/// Whether a function without a body is a sketch, and not a member of an interface or the like.
fn needs_body(source: &Source, function: Node) -> bool {
    static ELSEWHERE: Pattern = pattern(r"^[^(]*\b(abstract|native|extern|partial)\b");
    let declares_only =
        ["interface_declaration", "trait_item", "foreign_mod_item", "object_type", "ambient_declaration"];
    let next = function.next_named_sibling().or_else(|| function.parent()?.next_named_sibling());
    let next = next.map(|next| next.child_by_field_name("declaration").unwrap_or(next));
    let is_overload =
        source.is(Language::Script) && next.is_some_and(|next| source.name(next) == source.name(function));
    !(["accessor_declaration", "property_declaration", "indexer_declaration"].contains(&function.kind())
        || ancestors(function).any(|outer| declares_only.contains(&outer.kind()))
        || ELSEWHERE.matches(source.of(function))
        || is_overload)
}

/// Go refuses to compile an import that only a body used.
fn without_unused_imports(path: &str, text: &str) -> String {
    let Some(source) = Source::parse(path, text) else { return text.to_owned() };
    let qualifiers =
        all(source.root()).filter_map(|node| source.field(node, "package").or(source.field(node, "operand")));
    let used: HashSet<_> = qualifiers.collect();
    let unused = all(source.root()).filter(|node| node.kind() == "import_spec").filter_map(|import| {
        let module = source.field(import, "path")?.trim_matches('"');
        let is_version =
            |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        let package = module.rsplit(['/', '.']).find(|part| !is_version(part))?;
        let name = source.field(import, "name").unwrap_or(package.trim_start_matches("go-"));
        let whole = import.parent().filter(|parent| parent.kind() == "import_declaration").unwrap_or(import);
        (name != "_" && !used.contains(name)).then(|| Edit::replace(whole, ""))
    });
    Edit::apply(text, unused.collect())
}
