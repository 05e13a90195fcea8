//! Source code as syntax trees, in every language that has a module in `languages`.
//!
//! What differs between languages is behind the trait in `language.rs`; the other modules walk any of them.

mod embedded;
mod functions;
mod grammar;
mod language;
mod languages;
mod lexicon;
mod lists;
mod mutants;
mod nodes;
mod outline;
mod paths;
mod pieces;
mod probes;
mod returns;
mod stubs;
mod suite;
mod tampering;
#[cfg(test)]
mod test;
mod tokens;
mod tree;

pub use embedded::with_embedded_tests_of;
pub use functions::{Function, Parameter, functions};
pub use grammar::Runner;
pub use languages::python::docstrings::with_whole_docstring_quotes;
pub use languages::python::imports::{Importable, with_right_imports};
pub use languages::python::types::{with_plain_instance_checks, with_typing_imports};
pub use mutants::{Mutant, for_each_mutant, untaken_branches};
pub use outline::{Item, bare_outline, items, outline, parses, unparsed};
pub use paths::{
    crashed_while_loading, declares_types_only, is_interpreted, is_source, runner, runs_built_program,
    shadows_runner, stub_header, test_only_files,
};
pub(crate) use pieces::{Piece, Pieces};
pub use probes::{Probe, probes};
pub use stubs::{Raise, is_stub, raising_mutants, stub, with_raising_functions};
pub use suite::{TestFunction, tests, tests_of};
pub use tampering::{Side, tampering};
pub use tokens::{Token, definitions, imports, tokens};
pub use tree::Edit;
