//! Each provider's real SDK, against the scripted server in a project's own tests.

use std::path::Path;

use serde_json::json;

use crate::desk;
use crate::project::Project;
use crate::target::{CATALOG, Target};

/// The tests that depend on the protocol: texts, endings, streams, schemas, history, and calls that pause.
const ON_THE_WIRE: &str = "test_project or test_tool_approval or test_typed_answers or test_chat";

fn runs_on(target: Target, provider: &str) {
    let mut spec = desk::spec(target);
    spec["llm"] = json!({ "provider": provider });
    (spec["runtime"]["serve_api"], spec["runtime"]["mcp_wrapper"]) = (json!(false), json!(false));
    let project = Project::render(&spec).install();
    println!("{} on {provider}", target.framework);
    project.passes_its_tests(if target.has_code() { &["-k", ON_THE_WIRE] } else { &[] });
    project.passes_the_linters(Path::new("."));
}

/// The other suites run each framework on `openai`; this covers the rest of its row in the matrix.
pub fn each_runs(target: Target) {
    for provider in target.row().providers.iter().filter(|id| *id != "openai") {
        runs_on(target, provider);
    }
}

/// The default run meets each protocol once, through its own SDK.
#[test]
fn each_protocol_runs_in_react() {
    let namesakes = CATALOG.providers.iter().filter(|provider| provider.id == provider.protocol);
    for provider in namesakes.filter(|provider| provider.id != "openai") {
        runs_on(Target { framework: "react", mode: "code_only" }, &provider.id);
    }
}
