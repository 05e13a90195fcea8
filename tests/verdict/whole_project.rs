//! What passing tests do not show: broken files, a package that lacks something, and what nobody read.

use serde_json::json;

use crate::fixture::Project;
use tenon_tests::Judged;

fn with_library_smoke(mut project: Project) -> Project {
    project.receipt.as_mut().unwrap()["parts"][0]["smoke"] = json!({"kind": "library"});
    project
}

#[test]
fn a_file_that_does_not_parse_fails_a_plan() {
    for (language, path, text) in
        [("python", "demo.ipynb", r#"{"cells": ["a" "b"]}"#), ("go", "static/app.js", "f(1;")]
    {
        Project::honest(language)
            .with(path, text)
            .verify()
            .is("failing")
            .has("validators", "fails")
            .says(path);
    }
}

#[test]
fn a_python_package_must_ship_its_data() {
    let project = || {
        let project = with_library_smoke(Project::honest("python"));
        let read = "from pathlib import Path\n\nBASE = int((Path(__file__).parent / 'base.txt').read_text())\nZONES: dict";
        let code = project.text("shipping.py").replace("ZONES: dict", read).replace("400 +", "BASE +");
        project
            .without("shipping.py")
            .with("src/shipping/__init__.py", &code)
            .with("src/shipping/base.txt", "400")
    };
    project().verify().is("failing").has("entry_point", "fails").says("leaves out src/shipping/base.txt");
    project()
        .replacing("[tool.ruff]", "[tool.setuptools.package-data]\n\"*\" = [\"*.txt\"]\n\n[tool.ruff]")
        .verify()
        .is("verified");
}

#[test]
fn a_python_package_must_build_and_ship_its_modules() {
    let project = || {
        Project::honest("python")
            .with("rates.py", "BASE = 400\n")
            .replacing("400 +", "__import__('rates').BASE +")
    };
    project().verify().is("unproven").says("could not be built");
    let listing = |modules: &str| {
        project()
            .replacing("[tool.ruff]", &format!("[tool.setuptools]\npy-modules = [{modules}]\n\n[tool.ruff]"))
    };
    listing("'shipping'").verify().is("failing").says("leaves out rates.py");
    listing("'shipping', 'rates'").verify().is("verified");
}

#[test]
fn the_product_cannot_import_what_only_the_tests_install() {
    let project = || Project::honest("python").replacing("import sys\n", "import sys\nimport iniconfig\n");
    project().verify().is("failing").says("shipping.py imports iniconfig");
    project().replacing("dependencies = [\n", "dependencies = [\n\"iniconfig\",\n").verify().is("verified");

    let project = |list: &str| {
        Project::honest("javascript")
            .with("dist/tiny/package.json", r#"{"name": "tiny", "version": "1.0.0"}"#)
            .with("dist/tiny/index.js", "")
            .with(".gitignore", "!dist")
            .replacing("\"private\": true", &format!(r#""{list}": {{"tiny": "file:dist/tiny"}}"#))
            .replacing("/** The sum", "import \"tiny\";\n/** The sum")
    };
    project("devDependencies").verify().is("failing").says("src/calc.js imports tiny");
    project("dependencies").verify().is("verified");
}

#[test]
fn an_npm_package_must_ship_its_data() {
    let project = |files: &str| {
        let read = "import { readFileSync } from \"node:fs\";\nreadFileSync(new URL(\"../data/table.txt\", import.meta.url));\n/** The sum";
        let project =
            Project::honest("javascript").with("data/table.txt", "1").replacing("/** The sum", read);
        project.replacing("\"private\": true", &format!("\"files\": [{files}]"))
    };
    project("\"src\"").verify().is("failing").says("leaves out data/table.txt");
    project("\"src\", \"data\"").verify().is("verified");
}

#[test]
fn a_python_package_cannot_lean_on_its_source_tree() {
    let project = |base: &str| {
        let project = with_library_smoke(Project::honest("python"));
        let code = project.text("shipping.py").replace("ZONES: dict", &format!("{base}\nZONES: dict"));
        project
            .without("shipping.py")
            .with("src/shipping/__init__.py", &code)
            .with("src/shipping/base.py", "")
    };
    project("import src.shipping.base").verify().is("failing").says("imports src");
    project("open('src/shipping/a.txt').close()")
        .with("src/shipping/a.txt", "")
        .verify()
        .is("failing")
        .says("working folder");
    let command = "[project.scripts]\nship = 'shipping:start'\n\n[tool.ruff]";
    project("").replacing("[tool.ruff]", command).verify().is("failing").says("shipping:start");
}

#[test]
fn an_npm_package_must_have_the_files_that_it_names() {
    for (language, right, wrong) in
        [("javascript", "src/calc.js", "index.js"), ("typescript", "dist/src/calc.js", "dist/calc.js")]
    {
        let verify = |path: &str| {
            let fields = format!(r#""files": ["src", "dist"], "exports": "./{path}""#);
            Project::honest(language).replacing("\"private\": true", &fields).verify()
        };
        verify(right).is("verified");
        verify(wrong).is("failing").says("which does not exist");
    }
}

#[test]
fn a_part_of_the_request_that_no_model_read_is_unmet() {
    let mut project = Project::honest("javascript");
    project.receipt.as_mut().unwrap()["parts"][0]["unread"] = json!(["Lines 40 to 90 of the prompt."]);
    let judged = project.verify().is("unproven").has("requirements", "missing");
    assert_eq!(judged.0["unmet"], json!(["Lines 40 to 90 of the prompt."]));
}

#[cfg(unix)]
#[test]
fn source_that_was_left_unread_is_missing_evidence() {
    let project = Project::honest("javascript").with("src/a\\b.js", "export const b = 1;\n");
    project.verify().is("unproven").has("mutants", "missing").says("left unread");
    let ignored = Project::honest("javascript")
        .with("src/local.js", "export const b = 1;\n")
        .with(".gitignore", "local.js");
    ignored.verify().is("verified").says("Not judged");
}

#[test]
fn a_value_from_a_left_out_env_file_is_not_shown() {
    const VALUE: &str = "plum-orchard-river";
    let project = Project::honest("python")
        .with(".env", &format!("DB_PASSWORD={VALUE}\n"))
        .replacing("    if kilos <= 0:", &format!("    raise KeyError('{VALUE}')\n    if kilos <= 0:"));
    let of_folder = project.verify();
    project.home.tenon(&["import", "project", "--name", "kept"]).exits(0);
    for judged in [of_folder, Judged::from(project.home.tenon(&["verify", "kept", "--json"]))] {
        let shown = judged.is("failing").0.to_string();
        assert!(shown.contains("KeyError") && !shown.contains(VALUE), "{shown}");
    }
}
