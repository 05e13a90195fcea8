//! Code projects, end to end: the built `tenon`, a scripted model over HTTP, real test runners in the real sandbox.

mod appeals;
mod attachments;
mod baseline;
mod benchmark;
mod commands;
mod conversations;
mod encodings;
mod grades;
mod kinds;
mod languages;
mod large;
mod long_requests;
mod memory;
mod mends;
mod profiles;
mod real_models;
mod refine;
mod reports;
mod resume;
mod review;
mod rounds;
mod samples;
mod shop;
mod terminal;
mod web;
mod writing;
