//! `verify` raises a rendered agent project from `validated` to `verified`, if it follows its spec and its own code is tested.

use serde_json::{Value, json};
use tenon_tests::{Home, Judged, tree};

const TOOLS: &str = "project/src/briefing/tools/custom.py";

fn rendered(unmet: Value, tools: &[&str]) -> Home {
    let home = Home::new();
    let custom = |id| json!({"id": id, "template": "custom", "inputs": {"description": "Looks an item up."}});
    let spec = json!({
        "name": "briefing",
        "framework": "react",
        "agents": [{"id": "writer", "role": "Writer", "goal": "Write briefs", "tools": tools}],
        "tasks": [{"id": "write", "description": "Write a brief", "agent_id": "writer", "expected_output": "A brief"}],
        "tools": Vec::from_iter(tools.iter().map(custom)),
        "unmet": unmet,
    });
    home.write("spec.json", spec.to_string());
    home.tenon(&["render", "spec.json", "-o", "project"]).exits(0);
    home
}

fn verify(home: &Home) -> Judged {
    Judged::from(home.tenon(&["verify", "project", "--json"])).on("spec")
}

#[track_caller]
fn replace(home: &Home, path: &str, old: &str, new: &str) {
    let text = home.read(path);
    assert!(text.contains(old), "no {old:?} in {text}");
    home.write(path, text.replacen(old, new, 1));
}

fn write_tool(home: &Home, id: &str, body: &str) {
    replace(home, TOOLS, &format!("raise NotImplementedError(\"The tool {id} is not written yet.\")"), body);
}

fn write_test(home: &Home, id: &str, body: &str) {
    let import = format!("from briefing.tools.custom import {id}_impl");
    home.write(
        &format!("project/tests/test_{id}.py"),
        format!("{import}\n\n\ndef test_{id}():\n    {body}\n"),
    );
}

#[test]
fn a_rendered_project_is_verified() {
    let judged =
        verify(&rendered(json!([]), &[])).is("verified").has("validators", "holds").has("tests", "holds");
    assert_ne!(judged.0["dependencies"], json!([]));
}

#[test]
fn one_with_something_unmet_stays_validated() {
    let judged = verify(&rendered(json!(["Send it by fax"]), &[])).is("validated").has("tests", "holds");
    assert_eq!(judged.0["unmet"], json!(["Send it by fax"]));
}

#[test]
fn one_whose_tests_were_replaced_stays_validated() {
    let home = rendered(json!([]), &[]);
    for path in tree(&home.path("project/tests")).keys().filter(|path| path.starts_with("test_")) {
        home.write(
            &format!("project/tests/{path}"),
            "def test_it() -> None:\n    assert len(__name__) > 1\n",
        );
    }
    verify(&home).is("validated").has("tests", "holds").has("stubs", "missing").says("changed or removed");
}

#[test]
fn settings_cannot_keep_a_rendered_test_from_counting() {
    let home = rendered(json!([]), &[]);
    let (manifest, settings) = ("project/pyproject.toml", "[tool.pytest.ini_options]\n");
    replace(&home, manifest, settings, &format!("{settings}addopts = \"-ra\"\n"));
    verify(&home).is("verified");
    replace(&home, manifest, "-ra", "-k 'not last_answers'");
    verify(&home).is("validated").has("tests", "holds").says("from running");
}

#[test]
fn an_edited_spec_counts_once_it_is_rendered() {
    let home = rendered(json!([]), &[]);
    replace(&home, "project/spec.json", "\"temperature\": 0.0", "\"temperature\": 0.5");
    verify(&home).is("validated").says("spec.json was edited").says("tenon rerender");
    home.tenon(&["rerender", "project"]).exits(0);
    verify(&home).is("verified");
}

#[test]
fn each_tool_needs_a_test_that_notices_when_it_is_wrong() {
    let home = rendered(json!([]), &["stock", "price"]);
    write_tool(
        &home,
        "stock",
        "if len(request) > 3:\n        return str(len(request) * 2 + 1)\n    return request",
    );
    write_tool(&home, "price", "return request.upper()");
    write_test(&home, "stock", "assert [stock_impl(it) for it in (\"abc\", \"abcd\")] == [\"abc\", \"9\"]");
    let judged =
        verify(&home).is("validated").says("No test runs src/briefing/tools/custom.py").says("Add tests");
    assert_eq!(judged.0["unmet"], json!([]));

    write_test(&home, "price", "price_impl(\"a\")");
    verify(&home).is("validated").says("Of the tool price, the tests caught 0");
    write_test(&home, "price", "assert price_impl(\"a\") == \"A\"");
    verify(&home).is("verified").has("mutants", "holds");
    Judged::from(home.tenon(&["verify", "project", "--quick", "--json"])).is("validated").says("quick");
}

#[test]
fn an_edit_that_no_test_reaches_is_named() {
    let home = rendered(json!([]), &[]);
    let path = "project/src/briefing/job.py";
    home.write(
        path,
        home.read(path) + "\n\ndef is_urgent(request: str) -> bool:\n    return \"!\" in request\n",
    );
    verify(&home)
        .is("validated")
        .has("tests", "holds")
        .says("No test reaches your edit at src/briefing/job.py");
}
