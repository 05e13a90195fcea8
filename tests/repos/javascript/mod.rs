//! JavaScript and TypeScript repositories, with real package managers and runners.

mod installs;
mod runners;
mod scripts;

use serde_json::{Value, json};

use crate::repo::{Repo, outcomes};

const HEAD: &str = "import assert from 'node:assert/strict';\nimport test from 'node:test';\n";
const GRAMS: &str = "export function grams(cups) {\n  return cups * 120;\n}\n";

/// The manifest of an ES module whose tests run under `node --test`, unless `more` says otherwise.
fn manifest(name: &str, more: Value) -> String {
    let mut all = json!({
        "name": name, "version": "1.0.0", "type": "module", "main": "index.js",
        "scripts": { "test": "node --test" },
    });
    all.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    all.to_string()
}

/// A file with one test, `name`, of the function of that name in `module`.
fn test_of(name: &str, module: &str, call: &str, result: u32) -> String {
    format!(
        "{HEAD}import {{ {name} }} from '{module}';\n\n\
         test('{name}', () => {{\n  assert.equal({name}({call}), {result});\n}});\n"
    )
}

/// One package with one test.
fn package(more: Value) -> Repo {
    Repo::of(&[
        ("package.json", &manifest("units", more)),
        ("index.js", GRAMS),
        ("index.test.js", &test_of("grams", "./index.js", "3", 360)),
    ])
}

/// Two packages, of which `recipes` depends on `units` by `rule`. `root` adds to the manifest above them.
fn workspace(rule: &str, root: Value) -> Repo {
    let flour = "import { grams } from '@tenon-test/units';\n\n\
                 export function flour(loaves) {\n  return grams(loaves * 4) + 30;\n}\n";
    let needs = json!({ "dependencies": { "@tenon-test/units": rule } });
    Repo::of(&[
        ("package.json", &manifest("bakery", root)),
        (".gitignore", "node_modules\nlib\n"),
        ("packages/units/package.json", &manifest("@tenon-test/units", json!({}))),
        ("packages/units/index.js", GRAMS),
        ("packages/units/index.test.js", &test_of("grams", "./index.js", "3", 360)),
        ("packages/recipes/package.json", &manifest("recipes", needs)),
        ("packages/recipes/index.js", flour),
        ("packages/recipes/index.test.js", &test_of("flour", "./index.js", "2", 990)),
    ])
}

const BOTH: [&str; 2] =
    ["passed packages/recipes/index.test.js::flour", "passed packages/units/index.test.js::grams"];

#[track_caller]
fn tested(repo: &Repo) -> Vec<String> {
    outcomes(&repo.test_step("repo", &[]), "finished")
}
