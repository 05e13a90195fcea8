use serde_json::{Value, json};

use super::*;
use crate::catalog::Catalog;
use crate::render::SPEC_FILE;
use crate::spec::{self, Spec};
use crate::verdict::{Criteria, Evaluation, Sources};
use crate::{Files, ProjectPath, Templates, validate};

const MODULE: &str = "src/shop/tools/custom.py";
const STUB: &str = "raise NotImplementedError(\"The tool stock is not written yet.\")";
const BODY: &str =
    "return json.dumps(count(request))\n\n\ndef count(item: str) -> int:\n    return len(item)";

fn catalog() -> Catalog {
    Catalog::load(&Templates::built_in())
}

fn tool(id: &str, description: &str) -> Value {
    json!({ "id": id, "template": "custom", "inputs": { "description": description } })
}

fn stock() -> Value {
    tool("stock", "Gives an item's stock.")
}

fn spec(tools: &[Value]) -> Spec {
    let ids = Vec::from_iter(tools.iter().map(|tool| &tool["id"]));
    let spec = json!({
        "name": "shop",
        "framework": "react",
        "agents": [{ "id": "clerk", "role": "Clerk", "goal": "Help.", "tools": ids }],
        "tasks": [{ "id": "report", "description": "Report.", "agent_id": "clerk" }],
        "tools": tools,
    });
    spec::from_value(spec, &catalog()).unwrap().spec
}

fn rendered(tools: &[Value], existing: &Files) -> Files {
    RenderRecord::render(&spec(tools), &catalog(), existing).unwrap()
}

#[track_caller]
fn edited(files: &Files, path: &str, old: &str, new: &str) -> Files {
    let (text, mut files) = (files.text(path).unwrap(), files.clone());
    assert!(text.contains(old), "no {old:?} in {text}");
    files.write(ProjectPath::new(path).unwrap(), text.replacen(old, new, 1));
    files
}

fn with_stock_written(files: &Files) -> Files {
    edited(&edited(files, MODULE, STUB, BODY), MODULE, "\n\n\ndef ", "\n\nimport json\n\n\ndef ")
}

#[test]
fn a_written_tool_outlasts_changes_to_the_tools() {
    let mut typed = tool("order", "Orders.");
    typed["parameters"] = json!({ "type": "object", "properties": { "lines": { "type": "object" } } });
    let base = rendered(&[stock(), tool("price", "Gives a price.")], &Files::new());
    let yours = with_stock_written(&base);
    for (tools, has, lacks) in [
        (vec![stock()], "import json", "price"),
        (
            vec![typed, stock(), tool("price", "Gives a price.")],
            "import json\nfrom typing import Any\n",
            STUB,
        ),
        (vec![tool("stock", "Counts."), tool("price", "Costs.")], "\"\"\"Costs.", "Gives a price."),
        (vec![tool("price", "Gives a price.")], "def price_impl", STUB),
    ] {
        let merged = merge_render(&base, &yours, &rendered(&tools, &yours));
        let module = merged.files.text(MODULE).unwrap();
        assert_eq!(merged.conflicts, []);
        assert!(module.contains(BODY) && module.contains(has) && !module.contains(lacks), "{module}");
        let assessment = validate::project(&merged.files, &catalog());
        assert!(assessment.verdict.is_success(), "{assessment:?}");
        assert_eq!(assessment.unmet.len(), tools.iter().filter(|tool| tool["id"] != "stock").count());
        assert!(!merged.files.text("README.md").unwrap().contains("stock is a stub"));
    }
}

#[test]
fn a_tools_own_dependency_outlasts_a_new_one_beside_it() {
    let base = rendered(&[stock()], &Files::new());
    let yours =
        edited(&base, "pyproject.toml", "dependencies = [\n", "dependencies = [\n    \"inflection\",\n");
    let fresh = rendered(&[stock(), json!({ "id": "read", "template": "web_scraper" })], &yours);
    let merged = merge_render(&base, &yours, &fresh);
    assert_eq!(merged.conflicts, []);
    assert_eq!(edited(&merged.files, "pyproject.toml", "    \"inflection\",\n", ""), fresh);
}

#[test]
fn a_tool_that_no_longer_takes_its_arguments_is_unmet() {
    let yours = with_stock_written(&rendered(&[stock()], &Files::new()));
    for (name, state) in [("request", ToolState::Written), ("item", ToolState::Mismatched)] {
        let mut typed = stock();
        typed["parameters"] = json!({ "type": "object", "properties": { name: { "type": "string" } } });
        let spec = spec(&[typed]);
        assert_eq!(CustomTool::all(&spec, &catalog(), &yours)[0].state, state);
        let unmet = validate::rendered(&yours, &spec, &catalog(), Vec::new()).unmet;
        assert_eq!(unmet.is_empty(), state == ToolState::Written);
    }
}

#[test]
fn reading_shows_where_a_project_has_left_its_spec() {
    let plain = rendered(&[stock()], &Files::new());
    let without =
        |path: &str| plain.clone().into_iter().filter(|(own, _)| own.as_str() != path).collect::<Files>();
    let (tests, wiring) = ("tests/test_tool_calls.py", "src/shop/tools/__init__.py");
    let redefined =
        plain.text(tests).unwrap().to_owned() + "\ndef test_a_call_arrives_and_its_error_goes_back(): ...\n";
    for (project, said) in [
        (plain.clone(), ""),
        (without(RENDER_RECORD), ""),
        (with_stock_written(&plain), ""),
        (edited(&plain, SPEC_FILE, "\"metadata\": {}", "\"metadata\": {\"owner\": \"me\"}"), ""),
        (
            edited(
                &plain,
                tests,
                "assert received == [arguments], tool",
                "assert (\n received == [arguments]  # all\n), tool",
            ),
            "",
        ),
        (edited(&plain, tests, "\n\ndef test_", "\n\ndef test_mine():\n    assert USERS\n\n\ndef test_"), ""),
        (edited(&plain, tests, "assert received == [arguments], tool", "pass"), "changed or removed"),
        (edited(&plain, tests, plain.text(tests).unwrap(), &redefined), "changed or removed"),
        (without(tests), "changed or removed"),
        (edited(&plain, SPEC_FILE, "\"temperature\": 0.0", "\"temperature\": 0.5"), "spec.json was edited"),
        (edited(&plain, wiring, "Gives an item's stock.", "Gives a price."), "no longer has"),
        (edited(&plain, MODULE, "def stock_impl", "def other"), "No module defines stock_impl"),
    ] {
        let spec = validate::spec_of(&project, &catalog()).unwrap().unwrap().spec;
        let mut evaluation = Evaluation::new(Criteria::Spec, Sources::default(), None, None);
        Conformance::of(&project, &spec, &catalog()).unwrap().record(&mut evaluation);
        let details = String::from_iter(evaluation.assessment.evidence.into_iter().map(|it| it.detail));
        assert!(details.contains(said) && details.is_empty() == said.is_empty(), "{said:?}: {details}");
    }
}
