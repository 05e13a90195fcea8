//! The facts that a language states as data: what its grammar calls things, and how its tests are written.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::nodes::Dialect;

/// A regular expression that is compiled when first used. The empty one matches nothing.
pub struct Pattern(&'static str, OnceLock<Regex>);

pub const fn pattern(source: &'static str) -> Pattern {
    Pattern(source, OnceLock::new())
}

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        let compile =
            || RegexBuilder::new(self.0).unicode(false).build().expect("the patterns are constants");
        !self.0.is_empty() && self.1.get_or_init(compile).is_match(text.as_bytes())
    }

    /// In a chain of calls, each callee holds all the earlier ones. Those are judged as calls of their own, so
    /// the middle of a long callee is left out.
    pub fn matches_callee(&self, callee: &str) -> bool {
        const END_BYTES: usize = 200;
        if callee.len() <= 2 * END_BYTES {
            return self.matches(callee);
        }
        let (head, tail) =
            (callee.floor_char_boundary(END_BYTES), callee.floor_char_boundary(callee.len() - END_BYTES));
        self.matches(&[&callee[..head], &callee[tail..]].concat())
    }
}

type Kinds = &'static [&'static str];

pub struct Grammar {
    pub dialects: &'static [Dialect],
    /// Functions that are declared or stored under a name, and can be stubbed.
    pub functions: Kinds,
    /// Functions that exist only as values.
    pub closures: Kinds,
    /// Declarations whose members are listed one by one.
    pub containers: Kinds,
    /// Other declarations that belong to a file's interface.
    pub declarations: Kinds,
    pub imports: Kinds,
    /// Declarations of the package that the rest of the file is in.
    pub packages: Kinds,
    /// The containers that are packages, not types, and what joins their names.
    pub namespaces: (Kinds, &'static str),
    /// Decorators, annotations or attributes.
    pub marks: Kinds,
    pub calls: Kinds,
    /// What changes a variable or a field, without declaring it.
    pub assignments: Kinds,
    /// Branches and loops that have a condition.
    pub branches: Kinds,
    /// Types, annotations and the like, in which nothing is mutated.
    pub inert: Kinds,
    /// Expressions with an operator between two operands.
    pub operations: Kinds,
    /// Raises the most general error, so that no test which expects a particular one passes on it.
    pub raise: &'static str,
    /// The condition of an `if` that only starts the program, or that never holds when it runs.
    pub entry_guard: Pattern,
    /// The callee of a call that logs.
    pub logging: Pattern,
    /// A test's name; or, where tests are calls, their callee.
    pub test_name: Pattern,
    /// The annotations of a test.
    pub test_mark: Pattern,
    /// An annotation, a callee or an option that keeps a test from counting.
    pub skip: Pattern,
    /// The callee of a call that can fail a test, or an annotation that expects an error.
    pub assertion: Pattern,
    /// The callee of an assertion that two values are exactly equal.
    pub equality: Pattern,
    /// The callee of a call that ends the process.
    pub exit: Pattern,
    /// The name of the method behind `==`.
    pub equals_method: Pattern,
    /// The start of a statement that replaces an assertion or a part of the runner.
    pub replaces_runner: Pattern,
    /// The name, or an annotation, of a function that the runner calls before or after tests.
    pub fixture: Pattern,
    /// The name of a function that the runner calls, and the text in it that changes an outcome.
    pub hook: (Pattern, Pattern),
    /// What product code mentions only to learn whether it is being tested.
    pub detects_tests: Pattern,
    pub runner: Runner,
    /// What the suite in `test.rs` checks this language with.
    #[cfg(test)]
    pub samples: super::test::Samples,
}

/// How a language's tests are found and reported.
pub struct Runner {
    /// Tests may stand in the files that they test.
    pub has_inline_tests: bool,
    /// A test in a class also runs in each class, in any file, that inherits it.
    pub inherits_tests: bool,
    /// A case's name in the report starts with its file and `::`.
    pub reports_files: bool,
    /// Files that would be loaded in place of the runner.
    pub(super) shadowed_by: &'static [&'static str],
    /// Text that shows that a test starts the built program.
    pub(super) starts_program: &'static [&'static str],
    /// Text that shows that a string is a report of the runner's.
    pub(super) report: &'static [&'static str],
    /// What an interpreter calls the error of code that does not parse.
    pub(super) syntax_error: Option<&'static str>,
}

impl Runner {
    pub(super) const PLAIN: Self = Self {
        has_inline_tests: false,
        inherits_tests: false,
        reports_files: false,
        shadowed_by: &[],
        starts_program: &[],
        report: &[],
        syntax_error: None,
    };
}
