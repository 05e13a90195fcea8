//! The calls on which the drafts and the code are compared.

use indexmap::IndexMap;
use itertools::Itertools as _;

use super::Subject;
use super::boundaries::Shape;
use super::calls::{Argument, calls_in};
use crate::examples::literal::Literal;
use crate::examples::{Example, squashed};
use crate::syntax::Function;
use crate::text::words;

/// For one file. Each call is made twice, and one program makes them all.
const MOST_INPUTS: usize = 100;
/// How many of the request's numbers are tried, each with its neighbours.
const MOST_LIMITS: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Input {
    pub function: String,
    pub call: String,
    /// The names of the tests that make this call.
    pub tests: Vec<String>,
    /// What they expect, as far as reading shows.
    pub expected: Vec<String>,
    /// It is one of the user's examples, so its result is settled.
    pub is_users: bool,
    /// Tenon made it from the types, so it may lie outside what the request is about.
    pub is_made: bool,
}

impl Input {
    /// The user's examples, the calls in `tests`, each a name and its source, and then the edges of the types.
    pub fn all(
        subject: &Subject,
        examples: &[Example],
        tests: &[(String, String)],
        request: &str,
    ) -> Vec<Self> {
        let numbers =
            words(request).filter_map(|word| word.parse().ok()).filter(|it| (3..=1000).contains(it));
        let limits = numbers.unique().take(MOST_LIMITS).collect_vec();
        let (mut all, share) = (Vec::new(), MOST_INPUTS / subject.functions.len());
        for function in &subject.functions {
            let users = examples.iter().filter(|example| example.code() == example.call);
            let users = users.flat_map(|example| calls_in(&example.call, function)).map(|call| (call, None));
            let tested = tests.iter().flat_map(|(name, source)| {
                calls_in(source, function).into_iter().map(move |call| (call, Some(name)))
            });
            let known = users.chain(tested).collect_vec();
            let mut inputs = IndexMap::<String, Self>::new();
            let input = |arguments: &[Argument]| {
                let call =
                    format!("{}({})", function.name, arguments.iter().map(|(text, _)| text).join(", "));
                (squashed(&call), Self { function: function.name.clone(), call, ..Self::default() })
            };
            for (call, test) in &known {
                let (key, new) = input(&call.arguments);
                if inputs.len() < share * 2 / 3 || inputs.contains_key(&key) {
                    let input = inputs.entry(key).or_insert(new);
                    input.is_users |= test.is_none();
                    input.tests.extend(test.cloned());
                    input.expected.extend(call.expected.clone());
                }
            }
            let sample = known.iter().map(|(call, _)| &call.arguments).find(|all| !all.iter().any(is_empty));
            for arguments in edges(subject, function, sample, &limits) {
                let (key, new) = input(&arguments);
                inputs.entry(key).or_insert(Self { is_made: true, ..new });
            }
            all.extend(inputs.into_values().take(share));
        }
        all
    }

    /// To be run, with any result.
    pub fn as_example(&self) -> Example {
        Example { requirement: String::new(), call: self.call.clone(), result: String::new() }
    }
}

fn is_empty((_, value): &Argument) -> bool {
    matches!(&*value.json(), "[]" | "{}" | "\"\"" | "null")
}

/// The `sample` call, with one argument at a time at an edge.
fn edges(
    subject: &Subject,
    function: &Function,
    sample: Option<&Vec<Argument>>,
    limits: &[i32],
) -> Vec<Vec<Argument>> {
    let written = |value: Literal| (value.written(subject.path.extension() == Some("py")), value);
    let usual = || {
        let shapes = function.parameters.iter().map(|it| Shape::of(it.type_text.as_deref(), None));
        shapes.map(|shape| shape.usual().map(written)).collect::<Option<Vec<_>>>()
    };
    let Some(sample) = sample.cloned().or_else(usual) else { return Vec::new() };
    let mut calls = vec![sample.clone()];
    for (at, ((text, value), parameter)) in sample.iter().zip(&function.parameters).enumerate() {
        // A tuple is read as a list and would be written as one, and a named argument may stand in another's place.
        if Literal::parse(text).is_none() || text.starts_with('(') || text.starts_with("[(") {
            continue;
        }
        for edge in Shape::of(parameter.type_text.as_deref(), Some(value)).edges(value, limits) {
            calls.push([&sample[..at], &[written(edge)], &sample[at + 1..]].concat());
        }
    }
    calls
}
