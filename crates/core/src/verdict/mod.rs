//! The verdict, and the evidence that it is computed from.
//!
//! Nothing here runs anything. The engine asks an [`Evaluation`] what to try, tries it in the sandbox and
//! hands back the reports; [`conclude`] turns the evidence into a verdict.

mod adoption;
mod agents;
mod assessment;
mod change;
mod conclusion;
mod criteria;
mod crossing;
mod evaluation;
mod examples;
mod locks;
mod markdown;
mod matching;
mod naming;
mod new_tests;
mod outcomes;
mod own_names;
mod parsing;
mod questions;
mod receipt;
mod sensitivity;
mod sources;
#[cfg(test)]
mod tests;

pub use agents::{Conformance, CustomTool, RENDER_RECORD, RenderRecord, ToolState, merge_render};
pub use assessment::*;
pub use change::{Baseline, Stretch, has_same_code, outside_parts};
pub use conclusion::conclude;
pub use criteria::Criteria;
pub use crossing::{ApiCall, Crossing, Visit};
pub use evaluation::Evaluation;
pub use locks::altered_tests;
pub use markdown::{Remark, markdown, remarks};
pub use naming::{listed, requirements_of};
pub use new_tests::{check_tests, passing_on_stubs};
pub use outcomes::prevented;
pub use own_names::without_ids;
pub use receipt::*;
pub use sensitivity::{Probing, StubTrial};
pub use sources::{FileMutant, Mutants, Sources};

/// The version of the rules for stubs, mutants and tampering.
pub const RULES_VERSION: u32 = 2;
