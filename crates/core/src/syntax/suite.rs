//! The tests that a file declares, and whether each can fail.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::grammar::{Pattern, pattern};
use super::nodes::Node;
use super::tree::{self, Around, Source, all, ancestors, body, children, is_string, last_line, line};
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
    let mut suite = Suite::new();
    suite.read((), path, text);
    suite.finish().map(|(_, test)| test).collect()
}

/// The tests of several files, which may assert through each other's helpers.
pub fn tests_of(files: &Files) -> Vec<(ProjectPath, TestFunction)> {
    let mut suite = Suite::new();
    for (path, file) in files.iter() {
        suite.read(path, path.as_str(), file.text().unwrap_or_default());
    }
    suite.finish().map(|(path, test)| (path.clone(), test)).collect()
}

/// A test as it stands in the tree.
#[derive(Clone, Copy)]
pub struct Declared<'t> {
    /// The function, or the call that registers it.
    pub node: Node<'t>,
    pub body: Option<Node<'t>>,
    pub name: &'t str,
}

pub(super) fn declared<'t>(source: &'t Source) -> Vec<Declared<'t>> {
    all(source.root()).filter_map(|node| source.language.as_test(source, node)).collect()
}

/// `node` as a test, if it is marked as one, or is named like one and `is_collected` accepts the name.
pub(super) fn test_function<'t>(
    source: &Source<'t>,
    node: Node<'t>,
    is_collected: impl Fn(&str) -> bool,
) -> Option<Declared<'t>> {
    let name = source.is_function(node).then(|| source.name(node))?;
    let by_name = source.grammar.test_name.matches(name)
        && source.around(node, Around::Function).is_none()
        && is_collected(name);
    (by_name || source.grammar.test_mark.matches(&source.marks(node))).then(|| Declared {
        node,
        body: body(node),
        name,
    })
}

pub(super) fn title<'a>(source: &Source<'a>, call: Node) -> Option<&'a str> {
    let first = source.of(*source.arguments(call).concat().first().filter(|first| is_string(**first))?);
    first.get(1..first.len() - 1)
}

/// `asserts` says only whether the test is marked to fail, or is written elsewhere.
fn describe(source: &Source, test: Declared) -> TestFunction {
    static SUITE: Pattern = pattern(r"^x?(describe|suite|context|test)\b");
    static COMPUTED: Pattern = pattern(r"\$[{\w]|%[a-z#]|\\");
    let is_suite = |node: &Node| source.is_container(*node) || source.call_of(*node, &SUITE).is_some();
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
    let mut calls = all(test.node).chain(suites.iter().copied());
    let skipped = is_marked(&test.node)
        || suites.iter().any(is_marked)
        || calls.any(|node| source.call_of(node, skip).is_some());

    // A test whose function is named elsewhere may assert there.
    let is_reference = test.body.is_none() && source.arguments(test.node).len() > 1;
    let asserts =
        is_reference || source.marks(test.node).lines().any(|mark| source.grammar.assertion.matches(mark));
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

/// What test files say, without their trees, so that only one tree is in memory at a time.
struct Suite<'a, Key> {
    /// Each with its file's key, and the names that it calls.
    tests: Vec<(Key, TestFunction, Vec<&'a str>)>,
    /// The helpers that assert something themselves.
    asserting: Vec<&'a str>,
    /// For each name, the other helpers that call it.
    callers: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a, Key: Copy> Suite<'a, Key> {
    fn new() -> Self {
        Self { tests: Vec::new(), asserting: Vec::new(), callers: HashMap::new() }
    }

    fn read(&mut self, key: Key, path: &'a str, text: &'a str) {
        let Some(source) = Source::parse(path, text) else { return };
        let is_shared_with_product =
            source.grammar.runner.has_inline_tests && path.split('/').any(|part| part == "src");
        let is_helper = |node: Node| {
            source.is_function(node)
                && !source.name(node).is_empty()
                && (!is_shared_with_product || source.around(node, Around::InlineTest).is_some())
        };
        for node in all(source.root()) {
            let mut called = BTreeSet::new();
            let mut asserts = |code: Node| all(code).any(|part| can_fail(&source, part, &mut called));
            if let Some(declared) = source.language.as_test(&source, node) {
                let mut test = describe(&source, declared);
                test.asserts = test.asserts || declared.body.is_some_and(asserts);
                self.tests.push((key, test, Vec::from_iter(called)));
            } else if !is_helper(node) {
                continue;
            } else if asserts(node) {
                self.asserting.push(source.name(node));
            } else {
                for name in called {
                    self.callers.entry(name).or_default().push(source.name(node));
                }
            }
        }
    }

    /// The tests, once it is known which helpers assert through one another.
    fn finish(mut self) -> impl Iterator<Item = (Key, TestFunction)> {
        let mut helpers = HashSet::new();
        while let Some(name) = self.asserting.pop() {
            helpers.insert(name);
            self.asserting.extend(self.callers.remove(name).unwrap_or_default());
        }
        self.tests.into_iter().map(move |(key, mut test, called)| {
            test.asserts |= called.iter().any(|name| helpers.contains(name));
            (key, test)
        })
    }
}

/// Whether `node` can fail a test by itself. If it calls what may be a helper, that name is added to `called`.
fn can_fail<'a>(source: &Source<'a>, node: Node, called: &mut BTreeSet<&'a str>) -> bool {
    static FAILS_OUTRIGHT: Pattern =
        pattern(r"(?i)(fail\w*|errorf?|fatalf?|panic!?|unreachable!|\.expect(_err)?)$");
    match node.kind() {
        "assert_statement" => {
            return children(node).first().is_some_and(|claim| !is_always_true(source, *claim));
        }
        "raise_statement" | "throw_statement" => {
            return source.around(node, Around::If).is_some();
        }
        _ => {}
    }
    let Some(callee) = source.callee(node) else { return false };
    let name = callee.rsplit(['.', ':']).next().unwrap_or(callee);
    if !source.grammar.assertion.matches_callee(callee) {
        called.insert(name);
        return source.language.delegates_failure(source, node);
    }
    // `mock.assert_called_with(1)` and `assert_valid("text")` check more than their arguments.
    static PLAIN: Pattern = pattern(
        r"(?i)^(expect|assert!?|(assert_?|is|are|deep|strict|deepStrict)?(ok|true|eq!|equals?|that|is))$",
    );
    if FAILS_OUTRIGHT.matches_callee(callee) || !PLAIN.matches(name) {
        return true;
    }
    let arguments = source.arguments(node);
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
    !all(node).any(|part| part.kind().ends_with("identifier") || matches!(part.kind(), "this" | "self"))
}
