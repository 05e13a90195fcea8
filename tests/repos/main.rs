//! Repositories that Tenon did not make: run with their own tools, and judged whole or by a change.

mod changes;
mod copy;
mod csharp;
mod earlier_tests;
mod go;
mod java;
mod javascript;
mod python;
mod recipes;
mod repo;
mod rust;
mod shop;
