//! No secret leaves: not in a request to a model, an answer to an agent, a log, a report, a patch or a commit.

mod agents;
mod edits;
mod exports;
mod planted;
mod project;
