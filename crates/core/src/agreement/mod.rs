//! A second witness: drafts of a new project's functions, written from the request alone and run beside the code.
//!
//! A model that misreads a request writes the same mistake into tests and code, which no mutant can show. Nothing here
//! runs anything: the engine gets the drafts and their results, and a [`Comparison`] says what they amount to.

mod boundaries;
mod calls;
mod comparison;
mod inputs;
mod questions;
mod subjects;
#[cfg(test)]
mod tests;
mod votes;

pub use comparison::{Comparison, Draft, Opposition};
pub use inputs::Input;
pub use questions::{ANY, Question, ask};
pub use subjects::Subject;
