//! Model providers behind one trait.
//!
//! A [`Client`] makes one call: it has its [`Provider`] write the request, feeds the stream's events
//! back to it, and retries what is worth retrying. What comes out is a whole [`Reply`] or a typed
//! [`Fault`], never part of an answer, and never with the key in it.
//!
//! This crate is internal. Programs use `tenon-engine`, whose API is stable.

mod client;
mod conversation;
mod endpoint;
mod fault;
mod frames;
pub mod providers;
mod reply;
mod retry;
mod schema;
mod secret;
#[cfg(test)]
mod tests;

pub use client::{Client, Outcome, Profile, Progress, Watch};
pub use conversation::{
    Image, Message, Reply, Request, Schema, Tool, ToolCall, ToolResult, Turn, Usage, estimate_tokens,
};
pub use endpoint::{Endpoint, client_builder, is_loopback, is_on};
pub use fault::{Fault, FaultKind};
pub use providers::{ModelInfo, Provider};
pub use secret::Secret;
