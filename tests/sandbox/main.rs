//! The sandboxes and the language packs, end to end: the built `tenon`, real toolchains, bubblewrap and a real Docker engine.
#![cfg(target_os = "linux")]

mod disk;
mod docker;
mod engine;
mod installs;
mod isolation;
mod languages;
mod mirror;
mod passwords;
mod place;
mod programs;
mod samples;
mod service;
mod sources;
