//! Code projects, end to end: the built `tenon`, a scripted model over HTTP, real test runners in the real sandbox.

mod appeals;
mod baseline;
mod benchmark;
mod commands;
mod encodings;
mod grades;
mod languages;
mod large;
mod long_requests;
mod mends;
mod profiles;
mod real_models;
mod refine;
mod reports;
mod resume;
mod review;
mod rounds;
mod samples;
mod style;
mod terminal;
mod web;
mod writing;
