//! End-to-end tests of `tenon verify`, with real toolchains in the real sandbox.

mod agents;
mod cheats;
mod examples;
mod fixture;
mod folders;
mod languages;
mod packages;
mod pairing;
mod weak_tests;
mod whole_project;
