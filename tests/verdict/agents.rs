//! `verify` raises a rendered agent project from `validated` to `verified`.

use serde_json::{Value, json};
use tenon_tests::{Home, tree};

use tenon_tests::Judged;

fn rendered(unmet: Value) -> Home {
    let home = Home::new();
    let spec = json!({
        "name": "briefing",
        "framework": "react",
        "agents": [{"id": "writer", "role": "Writer", "goal": "Write briefs"}],
        "tasks": [{"id": "write", "description": "Write a brief", "agent_id": "writer", "expected_output": "A brief"}],
        "unmet": unmet,
    });
    home.write("spec.json", spec.to_string());
    home.tenon(&["render", "spec.json", "-o", "project"]).exits(0);
    home
}

fn verify(home: &Home) -> Judged {
    Judged::from(home.tenon(&["verify", "project", "--json"])).on("spec")
}

#[test]
fn a_rendered_project_is_verified() {
    let judged = verify(&rendered(json!([]))).is("verified").has("validators", "holds").has("tests", "holds");
    assert_ne!(judged.0["dependencies"], json!([]));
}

#[test]
fn one_with_something_unmet_stays_validated() {
    let judged = verify(&rendered(json!(["Send it by fax"]))).is("validated").has("tests", "holds");
    assert_eq!(judged.0["unmet"], json!(["Send it by fax"]));
}

#[test]
fn one_whose_tests_were_replaced_stays_validated() {
    let home = rendered(json!([]));
    for path in tree(&home.path("project/tests")).keys().filter(|path| path.starts_with("test_")) {
        home.write(
            &format!("project/tests/{path}"),
            "def test_it() -> None:\n    assert len(__name__) > 1\n",
        );
    }
    verify(&home).is("validated").has("tests", "holds").has("stubs", "missing");
}
