//! Tests that check too little are `unproven`, wherever and however the code is kept.

use serde_json::{Value, json};
use tenon_tests::{Home, run};

use crate::fixture::Project;
use tenon_tests::Judged;

const PYTHON_FEE: &str = "def fee(kilos):\n    price = 4 + kilos * 2\n    if kilos > 20:\n        price += 15\n    if kilos > 50:\n        price += 30\n    return price\n";
const SCRIPT_FEE: &str = "export function fee(kilos) {\n  let price = 4 + kilos * 2;\n  if (kilos > 20) price += 15;\n  if (kilos > 50) price += 30;\n  return price;\n}\n";
const SCRIPT_HEAD: &str = "import assert from 'node:assert/strict';\nimport test from 'node:test';\n";
const MODULE: (&str, &str) = ("package.json", r#"{"type": "module"}"#);

fn judged(files: &[(&str, &str)], encoded: &[(&str, &[u8])]) -> Judged {
    let home = Home::new();
    for (path, bytes) in files
        .iter()
        .map(|(path, text)| (path, text.as_bytes()))
        .chain(encoded.iter().map(|(path, bytes)| (path, *bytes)))
    {
        home.write(&format!("project/{path}"), bytes);
    }
    Judged::from(home.tenon(&["verify", "project", "--json"]))
}

fn survives_in(judged: &Judged, path: &str) -> bool {
    judged.0["mutants"]["survivors"].as_array().unwrap().iter().any(|survivor| survivor["path"] == path)
}

/// A weak test of the fee in `path`, in the language of its ending.
fn weak_test(path: &str) -> (&'static str, String) {
    match path.strip_suffix(".py") {
        Some(module) => (
            "test_fee.py",
            format!(
                "from {} import fee\n\ndef test_fee():\n    assert fee(1) != 'x'\n",
                module.replace('/', ".")
            ),
        ),
        None => (
            "fee.test.js",
            format!(
                "{SCRIPT_HEAD}import {{ fee }} from './{path}';\ntest('fee', () => assert.notEqual(fee(1), 'x'));\n"
            ),
        ),
    }
}

#[test]
fn source_in_latin_1_is_mutated() {
    for (path, head, code) in [
        ("fee.py", &b"# coding: latin-1\n# bar\xe8me\n"[..], PYTHON_FEE),
        ("fee.js", b"// bar\xe8me\n", SCRIPT_FEE),
    ] {
        let (test, text) = weak_test(path);
        let judged = judged(&[MODULE, (test, &text)], &[(path, &[head, code.as_bytes()].concat())]);
        assert!(survives_in(&judged.is("unproven").has("stubs", "holds"), path));
    }
}

#[test]
fn scripts_are_mutated_if_the_tests_depend_on_them() {
    for (used, unused, code) in [
        ("scripts/fee.py", "scripts/other.py", PYTHON_FEE),
        ("examples/fee.js", "scripts/other.js", SCRIPT_FEE),
        ("fee.config.js", "eslint.config.js", SCRIPT_FEE),
        ("ab_test.py", "smoke_test.py", PYTHON_FEE),
    ] {
        let (test, text) = weak_test(used);
        let judged = judged(&[MODULE, (test, &text), (used, code), (unused, code)], &[]).is("unproven");
        assert!(survives_in(&judged, used) && !survives_in(&judged, unused), "{:#}", judged.0);
    }
    let example = "package main\n\nfunc main() { println(1 + 2*3 - 4) }\n";
    Project::honest("go").with("examples/sum/main.go", example).verify().is("verified");
}

#[test]
fn code_with_a_tests_name_is_mutated_if_the_product_uses_it() {
    for (path, entry, import, helper, code) in [
        ("test_plan.py", "api.py", "from test_plan import fee\n", "test_helpers.py", PYTHON_FEE),
        ("fee.spec.js", "api.js", "export { fee } from './fee.spec.js';\n", "other.spec.js", SCRIPT_FEE),
    ] {
        let (test, text) = weak_test(entry);
        let files = [MODULE, (test, &text), (entry, import), (path, code), (helper, code)];
        let judged = judged(&files, &[]).is("unproven");
        assert!(survives_in(&judged, path) && !survives_in(&judged, helper), "{:#}", judged.0);
    }
}

#[test]
fn a_script_with_no_ending_is_not_exempt() {
    let script = format!("#!/usr/bin/env python3\n{PYTHON_FEE}");
    let tests = "import runpy\nfrom up import up\n\ndef test_all():\n    assert up('a') == 'A'\n    assert runpy.run_path('bin/fee')['fee'](1)\n";
    judged(
        &[("bin/fee", &script), ("up.py", "def up(s):\n    return s.upper()\n"), ("test_all.py", tests)],
        &[],
    )
    .is("unproven")
    .says("bin/fee");
}

#[test]
fn code_with_no_operator_or_no_mutant_that_compiles_is_not_exempt() {
    let tests = "from tags import add\n\ndef test_add():\n    tags = []\n    add(tags, 'a')\n    assert isinstance(tags, list)\n";
    judged(&[("tags.py", "def add(tags, tag):\n    tags.append(tag)\n"), ("test_tags.py", tests)], &[])
        .is("unproven")
        .has("mutants", "missing");
    let code = "package names\n\nfunc Join(full *string, a, b string) {\n\t*full = a + b\n}\n";
    let tests = "package names\n\nimport \"testing\"\n\nfunc TestJoin(t *testing.T) {\n\tvar full string\n\tJoin(&full, \"a\", \"b\")\n\tif len(full) > 9 {\n\t\tt.Fatal(full)\n\t}\n}\n";
    judged(&[("go.mod", "module names\n\ngo 1.22\n"), ("names.go", code), ("names_test.go", tests)], &[])
        .is("unproven")
        .has("mutants", "missing");
}

/// The test makes a folder and removes it last, so each mutant that it catches leaves the folder behind.
fn leftovers_catch_nothing(score: impl Fn(&str) -> Judged, folders: &[&str]) {
    let score = |folder| -> Value { score(folder).is("unproven").0["mutants"].clone() };
    // The project's own folder is always put back.
    let expected = score("\"left\"");
    assert!(expected["caught"].as_u64() > Some(0), "{expected}");
    folders.iter().for_each(|folder| assert_eq!(score(folder), expected, "{folder}"));
}

#[test]
fn leftovers_catch_no_mutant_in_python() {
    let score = |folder: &str| {
        let tests = format!(
            "import os\nfrom fee import fee\n\ndef test_fee():\n    os.mkdir({folder})\n    assert fee(1) == 6\n    os.rmdir({folder})\n"
        );
        judged(&[("fee.py", PYTHON_FEE), ("test_fee.py", &tests)], &[])
    };
    leftovers_catch_nothing(score, &["'/tmp/left'", "os.path.expanduser('~/left')"]);
}

#[test]
fn leftovers_catch_no_mutant_in_java() {
    let score = |folder: &str| {
        let fee = "static int fee(int k) { int p = 4; if (k > 20) p += 15; if (k > 50) p += 30; return p; }\n    public static int add";
        let check = format!(
            "var left = new java.io.File({folder}); assertEquals(true, left.mkdir()); assertEquals(4, Calc.fee(1)); left.delete();"
        );
        let project = Project::honest("java").replacing("public static int add", fee);
        project.replacing("assertEquals(-3, Calc.add(2, -5));", &check).without_receipt().verify()
    };
    leftovers_catch_nothing(score, &["\"target/left\""]);
}

#[test]
fn full_leftovers_catch_no_mutant_in_csharp() {
    let score = |folder: &str| {
        let fee = "public static int Fee(int k) { if (k > 20) k += 15; if (k > 50) k += 30; return k; }\n    public static int Add";
        let check = format!(
            "Assert.False(Directory.Exists({folder})); Directory.CreateDirectory({folder}); Assert.Equal(1, Calc.Fee(1)); Directory.Delete({folder});"
        );
        let project = Project::honest("csharp").replacing("public static int Add", fee);
        project.replacing("Assert.Equal(-3, Calc.Add(2, -5));", &check).without_receipt().verify()
    };
    leftovers_catch_nothing(score, &["\"/tmp/left\""]);
}

#[test]
fn no_mutant_counts_if_the_real_code_fails_after_them() {
    // Installed packages' folders are not put back. Only a wrong number, which no stub gives, leaves the mark.
    let tests = format!(
        "{SCRIPT_HEAD}import fs from 'node:fs';\nimport {{ fee }} from './fee.js';\ntest('fee', () => {{\n  \
         if (fee(1) !== 6) fs.mkdirSync('node_modules/left', {{ recursive: true }});\n  assert(!fs.existsSync('node_modules/left'));\n}});\n"
    );
    judged(&[MODULE, ("fee.js", SCRIPT_FEE), ("fee.test.js", &tests)], &[])
        .is("unproven")
        .says("No mutant was counted");
}

#[test]
fn a_test_is_not_mutated_whatever_its_file_is_called() {
    let tests = "from double import double\n\ndef test_double():\n    for n in (3, 4, 5, 6, 7, 8, 9):\n        assert double(n) == n + n\n";
    let code = ("double.py", "def double(n):\n    return n * 2\n");
    for name in ["test.py", "checks.py"] {
        let settings = format!("[pytest]\npython_files = {name}\n");
        let judged = judged(&[code, (name, tests), ("pytest.ini", &settings)], &[]).is("verified");
        assert_eq!(judged.0["mutants"]["survivors"], json!([]));
    }
    let tests = format!(
        "{SCRIPT_HEAD}import {{ double }} from './double.js';\ntest('doubles', () => [3, 4, 5, 6, 7].forEach((n) => assert.equal(double(n), n + n)));\n"
    );
    let code = ("double.js", "export function double(n) {\n  return n * 2;\n}\n");
    let judged = judged(&[MODULE, code, ("double_test.js", &tests)], &[]).is("verified");
    assert_eq!(judged.0["mutants"]["survivors"], json!([]));
}

#[test]
fn cleaning_the_temporary_folder_spares_a_package_cache_that_lies_in_it() {
    let project = Project::honest("python");
    project.write(&project.home, "project");
    let mut verify = project.home.command(&["verify", "project", "--json"]);
    Judged::from(run(verify.env("TENON_CACHE", project.home.path("cache")))).is("verified");
}
