//! Code projects, end to end: the built `tenon`, a scripted model over HTTP, real test runners in the real sandbox.

mod appeals;
mod benchmark;
mod commands;
mod encodings;
mod grades;
mod languages;
mod large;
mod real_models;
mod refine;
mod resume;
mod rounds;
mod slips;
mod terminal;
mod web;
mod writing;
