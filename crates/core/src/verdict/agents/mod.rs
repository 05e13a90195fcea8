//! Agent projects: what the templates gave, what was written into that since, and what the verdict asks of each.

mod conformance;
mod custom_tools;
mod literals;
mod manifest;
mod merge;
mod record;
mod statements;
#[cfg(test)]
mod tests;

pub use conformance::Conformance;
pub use custom_tools::{CustomTool, ToolState};
pub use merge::merge_render;
pub use record::{RENDER_RECORD, RenderRecord};
