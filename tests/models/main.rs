//! Models, keys and money, through the built `tenon`. The wire formats are tested in `crates/llm`.

mod addresses;
mod apis;
mod budgets;
mod faults;
#[expect(dead_code, reason = "the code suite uses the rest")]
#[path = "../code/grades.rs"]
mod grades;
mod keys;
mod local;
mod money;
mod network;
mod server;
mod settings;
mod user;
