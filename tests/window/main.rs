//! The window, end to end: the built `tenon-desktop` on a desktop of its own, driven through WebDriver.
#![cfg(target_os = "linux")]

mod adapters;
mod bill;
mod closing;
mod code_projects;
mod desktop;
mod driver;
mod first_start;
mod hostile;
mod library;
mod models;
mod packaged;
mod plan_fields;
mod plans;
