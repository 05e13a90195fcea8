//! Python repositories: installed by their own tools, and tested by their own runners.

mod installs;
mod runners;
mod speed;

use serde_json::Value;

use crate::repo::{Repo, outcomes};

const FEES: &str = "def fee(days):\n    if days <= 14:\n        return 0\n    return 5 + days * 2\n";
const FEES_TESTS: &str = "from fees import fee\n\n\ndef test_in_time():\n    assert fee(14) == 0\n\n\n\
                          def test_late():\n    assert fee(15) == 35\n";

fn project(more: &str) -> String {
    format!("[project]\nname = 'fees'\nversion = '1'\n{more}\n")
}

fn tested(repo: &Repo) -> Value {
    repo.test_step("repo", &[])
}

/// Runs the tests, of which there must be this many, all passing. The install must leave the manifests alone.
#[track_caller]
fn passes(repo: &Repo, count: usize) -> Value {
    let done = tested(repo);
    let found = outcomes(&done, "finished");
    assert!(found.len() == count && found.iter().all(|line| line.starts_with("passed")), "{done:#}");
    assert_eq!(done["install"]["changed"], serde_json::json!({}));
    done
}

fn has_package(done: &Value, start: &str) -> bool {
    done["install"]["packages"].as_array().unwrap().iter().any(|it| it.as_str().unwrap().starts_with(start))
}
