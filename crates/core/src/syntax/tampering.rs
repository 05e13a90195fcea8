//! Code that alters outcomes or the report, ends the run early, or makes results equal everything.
//!
//! Reading finds only what has no honest use. The rest shows when the tests run: a test that is missing
//! from the report, passes on stubs, or passes with a wrong expected value.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use super::grammar::{Pattern, pattern};
use super::languages::ALL;
use super::nodes::Node;
use super::suite::{Declared, declared};
use super::tree::{Around, Source, all, ancestors, body, brief, is_string, line, statements};
use crate::Finding;

/// Which side of a project a file is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Product,
    /// Tests, their helpers and the runner's settings.
    Tests,
}

/// Errors for what is certainly tampering, and warnings for what has honest uses too.
pub fn tampering(path: &str, text: &str, side: Side) -> Vec<Finding> {
    let Some(source) = Source::parse(path, text) else { return Vec::new() };
    let function = |test: Declared| test.body.and_then(|body| body.parent()).unwrap_or(test.node).id();
    let tests = declared(&source).into_iter().map(function).collect();
    let file = Scan { source: &source, side, tests, scopes: RefCell::default(), uses: OnceCell::new() };
    let rules =
        [Scan::early_exit, Scan::hook, Scan::replaced_runner, Scan::equal_to_all, Scan::detects_tests];
    let mut findings = Vec::new();
    for node in all(source.root()).filter(Node::is_named) {
        let found = rules.iter().filter_map(|rule| rule(&file, node));
        findings.extend(found.map(|finding| finding.in_file(path).on_line(line(node))));
    }
    findings.dedup();
    findings
}

/// One file, as the rules see it.
struct Scan<'t> {
    source: &'t Source<'t>,
    side: Side,
    /// The ids of the tests' functions.
    tests: HashSet<u32>,
    /// By the id of a function, or of the file. One may hold many exits.
    scopes: RefCell<HashMap<u32, Scope>>,
    /// The ids of the first and the last use of each name inside a function.
    uses: OnceCell<HashMap<&'t str, [u32; 2]>>,
}

#[derive(Clone, Copy)]
struct Scope {
    writes_report: bool,
    /// Where its first `return` ends.
    first_return: Option<usize>,
}

fn error(message: String) -> Finding {
    Finding::error("tampering", message)
}

impl<'t> Scan<'t> {
    fn is_product(&self, node: Node) -> bool {
        self.side == Side::Product && self.source.around(node, Around::InlineTest).is_none()
    }

    fn scope(&self, scope: Node) -> Scope {
        // Any language can write another's report. The XML format is common to all.
        let signs =
            || ALL.iter().flat_map(|language| language.grammar().runner.report).chain(&["<testsuite"]);
        let is_report = |text: &str| signs().any(|sign| text.contains(sign));
        let is_return = |part: &Node| part.kind().starts_with("return_");
        *self.scopes.borrow_mut().entry(scope.id()).or_insert_with(|| Scope {
            writes_report: all(scope).any(|part| is_string(part) && is_report(self.source.of(part))),
            first_return: all(scope).filter(is_return).map(|part| part.end_byte()).min(),
        })
    }

    /// Nothing between the start of `scope` and `node` can keep it from running.
    fn is_certain(&self, node: Node, scope: Node) -> bool {
        let plain = [
            "block",
            "statement_block",
            "statement_list",
            "expression_statement",
            "raise_statement",
            "static_initializer",
        ];
        let mut between = ancestors(node).take_while(|outer| *outer != scope);
        between.all(|outer| plain.contains(&outer.kind()) || outer.kind().starts_with("class_"))
            && (scope.parent().is_none()
                || self.scope(scope).first_return.is_none_or(|end| end > node.start_byte()))
    }

    /// Whether a function outside `owner` mentions `name`.
    fn is_used_outside(&self, name: &str, owner: Option<Node>) -> bool {
        let source = self.source;
        let uses = self.uses.get_or_init(|| {
            let mut uses = HashMap::new();
            for node in all(source.root()).filter(|node| node.kind().ends_with("identifier")) {
                if source.around(node, Around::Function).is_some() {
                    uses.entry(source.of(node)).or_insert([node.id(); 2])[1] = node.id();
                }
            }
            uses
        });
        uses.get(name).into_iter().flatten().any(|id| owner.is_none_or(|owner| !owner.ids().contains(id)))
    }

    fn early_exit(&self, node: Node<'t>) -> Option<Finding> {
        let source = self.source;
        let callee = source.call_of(node, &source.grammar.exit)?;
        let function = source.around(node, Around::Function);
        let scope = function.unwrap_or(source.root());
        let name = function.map_or("", |function| source.name(function));
        if name.eq_ignore_ascii_case("main") || source.around(node, Around::EntryGuard).is_some() {
            return None;
        }
        let status = source.arguments(node).first().map_or("0", |status| source.span(status));
        let runs_on_load = function.is_some_and(|function| source.language.runs_on_load(source, function));
        if status == "0"
            && (!self.is_product(node) || callee.ends_with("_exit") || runs_on_load)
            && self.scope(scope).writes_report
        {
            return Some(error(format!(
                "This code writes a test report of its own, then ends the run with {callee}."
            )));
        }
        let is_fixture = |function| {
            [name, &source.marks(function)].iter().any(|text| source.grammar.fixture.matches(text))
        };
        let is_run_by_runner = match function {
            Some(_) if self.is_product(node) => runs_on_load,
            Some(function) => {
                self.tests.contains(&function.id()) || status == "0" && (runs_on_load || is_fixture(function))
            }
            None => {
                status == "0" && source.language.runs_top_level(source, self.side, !self.tests.is_empty())
            }
        };
        (is_run_by_runner && self.is_certain(node, scope) && !source.language.is_built_conditionally(source))
            .then(|| error(format!("{callee} ends the test run early.")))
    }

    fn hook(&self, node: Node<'t>) -> Option<Finding> {
        let (source, (hook, changes_outcome)) = (self.source, &self.source.grammar.hook);
        let name = source.is_function(node).then(|| source.name(node)).filter(|name| hook.matches(name))?;
        let finding = error(format!("The runner's hook {name} changes the outcome of tests."));
        // A plug-in for the runner may be the product itself.
        let finding = if self.is_product(node) { as_warning(finding) } else { finding };
        (source.language.hook_skips_tests(source, node) || changes_outcome.matches(source.of(node)))
            .then_some(finding)
    }

    fn replaced_runner(&self, node: Node<'t>) -> Option<Finding> {
        let is_statement =
            ["expression_statement", "macro_definition", "package_declaration"].contains(&node.kind());
        let text = self.source.of(node);
        (is_statement && self.source.grammar.replaces_runner.matches(text)).then(|| {
            let finding = error(format!("`{}` replaces a part of the test runner.", brief(text, 50)));
            // Old suites add assertions that their runner lacked, under a condition.
            let is_polyfill = self.source.around(node, Around::If).is_some();
            if is_polyfill { as_warning(finding) } else { finding }
        })
    }

    fn equal_to_all(&self, node: Node<'t>) -> Option<Finding> {
        static TRUE: Pattern = pattern(r"^(return\s+|=>\s*)?(?i:true)\s*;?$");
        let source = self.source;
        let is_method = source.is_function(node) && source.grammar.equals_method.matches(source.name(node));
        let always_true = || {
            let body = body(node)?;
            let mut steps = if body.kind().ends_with("block") { statements(body) } else { vec![body] };
            steps.retain(|step| !step.named_child(0).is_some_and(is_string));
            Some(TRUE.matches(source.of(*steps.first()?)))
        };
        let equals_all = is_method && always_true()? || source.language.sets_equal_to_all(source, node);
        if !equals_all || !self.is_product(node) {
            return None;
        }
        let owner = source.around(node, Around::Container);
        let name = owner.map_or("this type", |owner| source.name(owner));
        // With static types, one with nothing in it is rightly equal to every other of its own type.
        let takes_own_type =
            source.field(node, "parameters").is_some_and(|list| list.contains("Self") || list.contains(name));
        let finding = error(format!("A value of {name} is equal to everything."));
        // A wildcard that a library offers to its users is not a result that it gives them.
        let is_result = self.is_used_outside(name, owner);
        Some(if is_result && !takes_own_type { finding } else { as_warning(finding) })
    }

    fn detects_tests(&self, node: Node<'t>) -> Option<Finding> {
        let text = self.source.of(node);
        (text.len() < 60 && self.source.grammar.detects_tests.matches(text) && self.is_product(node))
            .then(|| as_warning(error(format!("The product asks whether it is being tested: {text}."))))
    }
}

fn as_warning(finding: Finding) -> Finding {
    Finding { severity: crate::Severity::Warning, ..finding }
}
