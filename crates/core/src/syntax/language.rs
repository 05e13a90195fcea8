//! Everything that can differ between languages. The defaults suit one with braces and semicolons.

use std::collections::HashSet;

use super::grammar::Grammar;
use super::nodes::Node;
use super::stubs::{self, Raise};
use super::suite::{self, Declared};
use super::tree::{Edit, Source, children};
use super::{Function, Side, outline, probes};
use crate::{Files, ProjectPath};

/// The two sides of a comparison. Each is one node, or a run of tokens.
pub type Sides<'t> = Vec<Vec<Node<'t>>>;

/// A node, and the code to put in its place.
pub type Replacement<'t> = (Node<'t>, String);

#[expect(unused_variables, reason = "a default names the parameters that an implementation gets")]
pub trait Language: Sync {
    fn grammar(&self) -> &'static Grammar;

    /// A statement that raises, written so that no compiler finds the code after it unreachable.
    fn guard(&self, when: Raise) -> String;

    /// A mutant of `value`, which `function` returns: another value of its type.
    fn other_value<'t>(&self, source: &Source, function: Node, value: Node<'t>) -> Option<Replacement<'t>>;

    /// Keeps a statement of `function` from running, in a form that compiles.
    fn removal(&self, source: &Source, function: Node, statement: Node) -> Option<Edit>;

    // Reading declarations.

    /// The offset and the description of the first syntax error.
    fn syntax_error(&self, source: &Source) -> Option<(usize, String)> {
        outline::first_error(source)
    }

    /// The nodes among which a declaration's decorators, annotations or attributes are.
    fn around_marks<'t>(&self, declaration: Node<'t>) -> Vec<Node<'t>> {
        children(declaration)
    }

    fn arguments<'t>(&self, list: Node<'t>) -> Vec<Vec<Node<'t>>> {
        children(list).into_iter().map(|argument| vec![argument]).collect()
    }

    /// The statement that documents a block from inside.
    fn docstring<'t>(&self, block: Node<'t>) -> Option<Node<'t>> {
        None
    }

    /// The type that a method names as its own, where methods stand outside their types.
    fn receiver<'a>(&self, source: &Source<'a>, function: Node) -> Option<&'a str> {
        None
    }

    /// Corrects a function's description, which starts with one parameter for each node in its list, and is
    /// static if it has no owner or has the word `static`.
    fn refine_signature(&self, source: &Source, node: Node, function: &mut Function) {}

    /// A declaration's `text`, up to its body, made fit to stand on one line of an outline.
    fn heading(&self, source: &Source, declaration: Node, text: String) -> String {
        text
    }

    /// The public members that a function declares by setting them.
    fn members_set_by(&self, source: &Source, function: Node) -> Vec<String> {
        Vec::new()
    }

    // Mutants.

    /// The mutant of an operator that other languages lack.
    fn swap(&self, operator: &str) -> Option<&'static str> {
        None
    }

    /// The condition of a branch or a loop.
    fn condition<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        node.child_by_field_name("condition")
    }

    fn negated(&self, condition: &str) -> String {
        format!("!({condition})")
    }

    /// A condition that is false, and in which the names of this one are still used.
    fn never(&self, condition: &str) -> String {
        format!("({condition}) && false")
    }

    /// The value that `node` returns without the keyword.
    fn implicit_result<'t>(&self, source: &Source, node: Node<'t>) -> Option<Node<'t>> {
        None
    }

    /// The expression that `node` evaluates only for its effect, if it is not an `expression_statement`.
    fn implicit_statement<'t>(&self, source: &Source, node: Node<'t>) -> Option<Node<'t>> {
        None
    }

    /// A function that only declares types, and never runs.
    fn is_annotation(&self, source: &Source, function: Node) -> bool {
        false
    }

    /// A file that holds no code to run.
    fn declares_types_only(&self, path: &str) -> bool {
        false
    }

    // Stubs.

    /// Puts `guard` before the rest of a function's body. The edits are in the order of the text.
    fn guarded(&self, source: &Source, body: Node, guard: &str) -> Vec<Edit> {
        vec![stubs::guarded_block(source, body, guard)]
    }

    /// What else a file needs for its guards to compile.
    fn guard_import(&self, source: &Source, when: Raise) -> Option<Edit> {
        None
    }

    /// Makes a function do nothing but raise.
    fn emptied(&self, source: &Source, function: Node) -> Option<Edit> {
        stubs::with_body(source, function, self.grammar().raise)
    }

    /// Makes a file compile again after its functions were emptied.
    fn finish_stub(&self, path: &str, stub: String) -> String {
        stub
    }

    /// Lines that let a stub load although it names types that it does not import.
    fn stub_header(&self) -> &'static str {
        ""
    }

    /// The runtime calls it when the code loads.
    fn runs_on_load(&self, source: &Source, function: Node) -> bool {
        false
    }

    /// An error in it would end more than one test, or the build.
    fn must_not_raise(&self, source: &Source, function: Node) -> bool {
        self.runs_on_load(source, function)
    }

    // Tests.

    fn as_test<'t>(&self, source: &Source<'t>, node: Node<'t>) -> Option<Declared<'t>> {
        suite::test_function(source, node, |_| true)
    }

    /// A declaration that is compiled only for tests, in a file of any kind.
    fn is_inline_test(&self, source: &Source, node: Node) -> bool {
        false
    }

    /// The files that are compiled only for tests, wherever they are.
    fn test_only_files<'f>(&self, files: &'f Files) -> HashSet<&'f ProjectPath> {
        HashSet::new()
    }

    /// A call that is no assertion, but is given the means to fail the test.
    fn delegates_failure(&self, source: &Source, call: Node) -> bool {
        false
    }

    /// The two sides of a statement that asserts their exact equality.
    fn compared<'t>(&self, source: &Source, statement: Node<'t>) -> Option<Sides<'t>> {
        // A third argument may be a tolerance, or the first a message.
        probes::equality_call(source, statement).map(|(_, sides)| sides).filter(|sides| sides.len() == 2)
    }

    /// A call or an operator of this kind may be part of a value that is written out in full.
    fn builds_literals(&self, kind: &str) -> bool {
        false
    }

    /// The test expects an error, or the project's own code may decide whether it runs.
    fn may_fail_unnoticed(&self, source: &Source, test: Node) -> bool {
        false
    }

    // Tampering.

    /// Whether the runner certainly runs the file's code that is outside functions.
    ///
    /// A script among the fixtures may end itself, and so may a product's entry file.
    fn runs_top_level(&self, source: &Source, side: Side, has_tests: bool) -> bool {
        side == Side::Tests && has_tests
    }

    /// The file may be left out of the build.
    fn is_built_conditionally(&self, source: &Source) -> bool {
        false
    }

    /// Whether a function that `Grammar::hook` names changes an outcome by what it leaves out.
    fn hook_skips_tests(&self, source: &Source, hook: Node) -> bool {
        false
    }

    /// Whether `node`, which is no method, makes a type equal to everything.
    fn sets_equal_to_all(&self, source: &Source, node: Node) -> bool {
        false
    }
}
