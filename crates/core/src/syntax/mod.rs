//! Source code as syntax trees, in every language that has a grammar here.
//!
//! A file's ending chooses its grammar. What differs between languages is listed in `grammar.rs`;
//! the other modules walk any of them.

mod functions;
mod grammar;
mod lists;
mod mutants;
mod nodes;
mod outline;
mod pieces;
mod probes;
mod python_docstrings;
mod python_imports;
mod python_types;
mod returns;
mod stubs;
mod suite;
mod tampering;
#[cfg(test)]
mod test;
mod tree;

pub use functions::{Function, Parameter, functions};
pub use mutants::{Mutant, for_each_mutant};
pub use outline::{Item, imports, is_source, items, outline, parses, unparsed};
pub(crate) use pieces::{Piece, Pieces};
pub use probes::{Probe, probes};
pub use python_docstrings::with_whole_docstring_quotes;
pub use python_imports::{Importable, with_right_imports};
pub use python_types::{with_plain_instance_checks, with_typing_imports};
pub use stubs::{Raise, is_stub, raising_mutants, stub, with_raising_functions};
pub use suite::{TestFunction, test_modules, tests, tests_of};
pub use tampering::{Side, tampering};
pub use tree::Edit;
