//! A small repository that Tenon did not make, and the means to script a capable model's work on it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tenon_tests::{Answer, Home, Ran, ScriptedModel};

use crate::grades::{no_findings, with};

pub const PRICES: &str =
    "def total(prices):\n    return sum(prices)\n\n\ndef is_free(amount):\n    return amount > 50\n";
pub const CART: &str = "from shop.prices import total\n\n\ndef due(cart):\n    return total(cart.values())\n";
pub const TESTS: &str = "from shop.cart import due\nfrom shop.prices import is_free, total\n\n\n\
    def test_total():\n    assert total([1, 2]) == 3\n\n\n\
    def test_due():\n    assert due({\"tea\": 4}) == 4\n\n\n\
    def test_free():\n    assert [is_free(10), is_free(90)] == [False, True]\n";
pub const TEST_FILE: &str = "test/prices_test.py";

/// Writes it to the folder `shop`.
pub fn home() -> Home {
    let home = Home::new();
    for (path, text) in [
        ("shop/__init__.py", ""),
        ("shop/prices.py", PRICES),
        ("shop/cart.py", CART),
        ("shop/legacy.py", "def unused():\n    return 1\n"),
        (TEST_FILE, TESTS),
        ("README.md", "A shop.\n"),
    ] {
        home.write(&format!("shop/{path}"), text);
    }
    home
}

pub fn files(home: &Home) -> BTreeMap<String, String> {
    let text = |(path, bytes): (String, Vec<u8>)| (path, String::from_utf8_lossy(&bytes).into());
    tenon_tests::tree(&home.path("shop")).into_iter().map(text).collect()
}

/// The paths whose files differ from `before`.
pub fn changed(home: &Home, before: &BTreeMap<String, String>) -> Vec<String> {
    let now = files(home);
    let mut paths =
        Vec::from_iter(now.keys().chain(before.keys()).filter(|it| now.get(*it) != before.get(*it)).cloned());
    paths.sort();
    paths.dedup();
    paths
}

pub fn refine(home: &Home, model: &ScriptedModel, prompt: &str) -> Ran {
    with(home, model, &["refine", "./shop", prompt])
}

/// Gives each role its answers in order. After them, a role has nothing more to do.
pub fn model(answers: impl IntoIterator<Item = (&'static str, Answer)>) -> ScriptedModel {
    let mut answers = Vec::from_iter(answers);
    ScriptedModel::start(move |request| match answers.iter().position(|(role, _)| *role == request.role) {
        Some(index) => answers.remove(index).1,
        None if request.role == "reviewer" => no_findings(),
        None => Answer::text("That is all."),
    })
}

pub fn plan(kind: &str, requirement: Option<&str>, paths: &[&str]) -> Value {
    let files = Vec::from_iter(paths.iter().map(|path| json!({ "path": path, "purpose": "As asked." })));
    let requirements = Vec::from_iter(requirement.map(|text| json!({ "id": "R1", "text": text })));
    json!({ "kind": kind, "objective": "Do it.", "requirements": requirements, "files": files })
}

pub fn planned(plan: Value) -> (&'static str, Answer) {
    ("analyzer", Answer::call("finish", plan))
}

pub type Call = (String, Value);

pub fn call(name: &str, arguments: Value) -> Call {
    (name.into(), arguments)
}

pub fn edit(path: &str, old: &str, new: &str) -> Call {
    call("edit", json!({ "path": path, "old": old, "new": new, "all": true, "reason": "" }))
}

/// Adds a test that asserts `claim`.
pub fn add_test(name: &str, claim: &str) -> Call {
    edit(TEST_FILE, "def test_total", &format!("def {name}():\n    assert {claim}\n\n\ndef test_total"))
}

/// These calls, and then the one that ends the role's turn.
pub fn does(role: &'static str, calls: impl IntoIterator<Item = Call>) -> (&'static str, Answer) {
    (role, Answer::Calls(calls.into_iter().chain([call("finish", json!({}))]).collect()))
}

/// A whole run that makes 50 free. `id` is that of its requirement.
pub fn fix(id: &str) -> Vec<(&'static str, Answer)> {
    vec![
        planned(plan("fix", Some("50 is free."), &["shop/prices.py"])),
        does(
            "tester",
            [add_test(&format!("test_{id}_free_from_fifty"), "[is_free(49), is_free(50)] == [False, True]")],
        ),
        does("writer", [edit("shop/prices.py", "> 50", ">= 50")]),
    ]
}
