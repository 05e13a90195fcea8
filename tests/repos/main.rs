//! Repositories that Tenon did not make: run with their own tools, and judged whole or by a change.

mod csharp;
mod go;
mod java;
mod javascript;
mod python;
mod repo;
mod rust;
