//! The tests that a file declares, and whether each can fail.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::grammar::{Language, Pattern, pattern};
use super::tree::{self, Source, all, ancestors, body, children, is_string, last_line, line};
use crate::{Files, ProjectPath};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestFunction {
    /// The function's name, or the test's title.
    pub name: String,
    /// With the classes, modules or suites around it.
    pub full_name: String,
    pub line: u32,
    pub last_line: u32,
    /// It has an assertion that depends on something, in itself or in a helper.
    pub asserts: bool,
    /// It is marked to be skipped or to fail, at least under some condition.
    pub skipped: bool,
    /// Its name is not made as it runs, so the runner's report shows the same one.
    pub has_fixed_name: bool,
}

/// The tests of one file.
pub fn tests(path: &str, text: &str) -> Vec<TestFunction> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let helpers = asserting_helpers(std::slice::from_ref(&source));
    declared(&source).into_iter().map(|test| describe(&source, test, &helpers)).collect()
}

/// The tests of several files, which may assert through each other's helpers.
pub fn tests_of(files: &Files) -> Vec<(ProjectPath, TestFunction)> {
    let parsed =
        files.iter().filter_map(|(path, file)| Some((path, Source::parse(path.as_str(), file.text()?)?)));
    let (paths, sources): (Vec<_>, Vec<_>) = parsed.unzip();
    let helpers = asserting_helpers(&sources);
    let mut tests = Vec::new();
    for (path, source) in paths.into_iter().zip(&sources) {
        tests.extend(
            declared(source).into_iter().map(|test| (path.clone(), describe(source, test, &helpers))),
        );
    }
    tests
}

/// The names of the modules in other files that a Rust file declares for tests only.
pub fn test_modules(path: &str, text: &str) -> Vec<String> {
    let source = (path.ends_with(".rs") && text.contains("test")).then(|| Source::parse(path, text));
    let Some(source) = source.flatten() else { return Vec::new() };
    let modules =
        children(source.root()).into_iter().filter(|item| item.kind() == "mod_item" && body(*item).is_none());
    modules
        .filter(|module| source.is_inline_test(*module))
        .map(|module| source.name(module).to_owned())
        .collect()
}

/// A test as it stands in the tree.
#[derive(Clone, Copy)]
pub(super) struct Declared<'t> {
    /// The function, or the call that registers it.
    pub node: Node<'t>,
    pub body: Option<Node<'t>>,
    pub name: &'t str,
}

pub(super) fn declared<'t>(source: &'t Source) -> Vec<Declared<'t>> {
    all(source.root()).into_iter().filter_map(|node| as_test(source, node)).collect()
}

fn as_test<'t>(source: &Source<'t>, node: Node<'t>) -> Option<Declared<'t>> {
    let grammar = source.grammar;
    if source.is(Language::Script) {
        let callee = source.callee(node).filter(|callee| grammar.test_name.matches(callee))?;
        let function =
            source.arguments(node).concat().into_iter().find(|argument| source.is_function(*argument));
        let is_other_call =
            callee.contains(".each") && !callee.ends_with(')') || callee.ends_with(".describe");
        return Some(Declared { node, body: function.and_then(body), name: title(source, node)? })
            .filter(|_| !is_other_call);
    }
    let name = source.is_function(node).then(|| source.name(node))?;
    let marks = source.marks(node);
    let by_name = grammar.test_name.matches(name)
        && name != "TestMain"
        && !marks.contains("fixture")
        && source.function_around(node).is_none()
        && (source.is(Language::Python) || source.field(node, "parameters")?.contains("testing.T"));
    (by_name || grammar.test_mark.matches(&marks)).then(|| Declared { node, body: body(node), name })
}

fn title<'a>(source: &Source<'a>, call: Node) -> Option<&'a str> {
    let first = source.of(*source.arguments(call).concat().first().filter(|first| is_string(**first))?);
    first.get(1..first.len() - 1)
}

fn describe(source: &Source, test: Declared, helpers: &BTreeSet<&str>) -> TestFunction {
    static SUITE: Pattern = pattern(r"^x?(describe|suite|context|test)\b");
    static COMPUTED: Pattern = pattern(r"\$[{\w]|%[a-z#]|\\");
    let is_suite =
        |node: &Node| source.is_container(*node) || source.callee(*node).is_some_and(|c| SUITE.matches(c));
    let suites: Vec<Node> = ancestors(test.node).filter(is_suite).collect();
    let names = suites.iter().rev().map(|suite| title(source, *suite).unwrap_or_else(|| source.name(*suite)));
    let full_name = names.chain([test.name]).collect::<Vec<_>>().join(" > ");

    let skip = &source.grammar.skip;
    let is_marked = |node: &Node| {
        let options =
            source.arguments(*node).concat().into_iter().filter(|argument| argument.kind() == "object");
        skip.matches(&source.marks(*node))
            || options.map(|node| source.of(node)).any(|text| skip.matches(text))
    };
    let calls = all(test.node).into_iter().chain(suites.iter().copied());
    let skipped = is_marked(&test.node)
        || suites.iter().any(is_marked)
        || calls.filter_map(|node| source.callee(node)).any(|callee| skip.matches(callee));

    // A test whose function is named elsewhere may assert there.
    let is_reference = test.body.is_none() && source.arguments(test.node).len() > 1;
    let asserts = is_reference
        || source.marks(test.node).lines().any(|mark| source.grammar.assertion.matches(mark))
        || test.body.is_some_and(|body| all(body).into_iter().any(|node| can_fail(source, node, helpers)));
    TestFunction {
        name: test.name.to_owned(),
        full_name,
        line: line(test.node),
        last_line: last_line(test.node),
        asserts,
        skipped,
        has_fixed_name: !COMPUTED.matches(test.name) && !source.marks(test.node).contains("DisplayName"),
    }
}

/// The names of the functions in test code that assert, directly or through one another.
fn asserting_helpers<'a>(sources: &[Source<'a>]) -> BTreeSet<&'a str> {
    let mut functions = Vec::new();
    for source in sources {
        let in_test_code = |node: Node| {
            let is_shared_with_product =
                source.is(Language::Rust) && source.path.split('/').any(|part| part == "src");
            !is_shared_with_product || ancestors(node).any(|outer| source.is_inline_test(outer))
        };
        let helpers = all(source.root()).into_iter().filter(|node| source.is_function(*node));
        let helpers =
            helpers.filter(|node| !source.name(*node).is_empty() && as_test(source, *node).is_none());
        functions.extend(helpers.filter(|node| in_test_code(*node)).map(|node| (source, node)));
    }
    let mut names = BTreeSet::new();
    loop {
        let known = names.len();
        functions.retain(|(source, function)| {
            let asserts = all(*function).into_iter().any(|node| can_fail(source, node, &names));
            if asserts {
                names.insert(source.name(*function));
            }
            !asserts
        });
        if names.len() == known {
            return names;
        }
    }
}

fn can_fail(source: &Source, node: Node, helpers: &BTreeSet<&str>) -> bool {
    static FAILS_OUTRIGHT: Pattern =
        pattern(r"(?i)(fail\w*|errorf?|fatalf?|panic!?|unreachable!|\.expect(_err)?)$");
    match node.kind() {
        "assert_statement" => {
            return children(node).first().is_some_and(|claim| !is_always_true(source, *claim));
        }
        "raise_statement" | "throw_statement" => {
            return ancestors(node).any(|outer| outer.kind() == "if_statement");
        }
        _ => {}
    }
    let Some(callee) = source.callee(node) else { return false };
    let arguments = source.arguments(node);
    if !source.grammar.assertion.matches(callee) {
        let name = callee.rsplit(['.', ':']).next().unwrap_or(callee);
        let hands_over =
            source.is(Language::Go) && arguments.iter().any(|argument| source.span(argument) == "t");
        return helpers.contains(name) || hands_over;
    }
    let name = callee.rsplit(['.', ':']).next().unwrap_or(callee);
    // `mock.assert_called_with(1)` and `assert_valid("text")` check more than their arguments.
    static PLAIN: Pattern = pattern(
        r"(?i)^(expect|assert!?|(assert_?|is|are|deep|strict|deepStrict)?(ok|true|eq!|equals?|that|is))$",
    );
    if FAILS_OUTRIGHT.matches(callee) || !PLAIN.matches(name) {
        return true;
    }
    match &arguments[..] {
        [first, second, ..] if source.span(first) == source.span(second) => false,
        [only] if only.len() == 1 => !is_always_true(source, only[0]),
        _ => {
            arguments.first().is_none_or(|first| source.span(first) == "false")
                || !arguments.iter().flatten().all(|argument| is_constant(*argument))
        }
    }
}

fn is_always_true(source: &Source, claim: Node) -> bool {
    let mut claims = vec![claim];
    while let Some(claim) = claims.pop().map(tree::unparenthesised) {
        let operator = claim.child_by_field_name("operator").or(claim.child_by_field_name("operators"));
        match (operator.map(|operator| operator.kind()), &children(claim)[..]) {
            (Some("or" | "||"), operands) => claims.extend(operands),
            (Some("==" | "===" | "is"), [left, right]) if source.of(*left) == source.of(*right) => {
                return true;
            }
            _ if claim.kind() == "tuple" => return true,
            _ if is_constant(claim) && !matches!(source.of(claim), "False" | "false" | "0" | "None") => {
                return true;
            }
            _ => {}
        }
    }
    false
}

/// It names nothing, so no code can change its value.
fn is_constant(node: Node) -> bool {
    !all(node)
        .into_iter()
        .any(|part| part.kind().ends_with("identifier") || matches!(part.kind(), "this" | "self"))
}
