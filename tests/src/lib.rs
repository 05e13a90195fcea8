//! What the end-to-end suites share: the built binaries in a scratch home, and a scripted model.
#![expect(clippy::disallowed_methods, reason = "tests start the binaries as a user would")]

mod home;
mod judged;
mod model;
pub mod parity;
mod server;
mod services;

pub use home::{Home, Ran, binary, cache, repository, run, tree};
pub use judged::Judged;
pub use model::{Answer, Received, ScriptedModel};
pub use server::{Replied, Server};
pub use services::{Bus, PATIENCE, Routes, Service, eventually, free_port, poll, wait_until};

/// Whether the slow parts were asked for, by `scripts/test --full`.
pub fn full() -> bool {
    std::env::var_os("TENON_TEST_FULL").is_some()
}
