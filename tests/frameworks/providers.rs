//! Each provider's real SDK, against the scripted server in a project's own tests.
//!
//! Those tests check every text that the model is sent, a tool call, a refused key and a retry.

use serde_json::{Value, json};
use tenon_tests::Home;

use crate::project::Project;

fn runs_on(framework: &str, mode: &str, provider: &str) {
    let project = Project::render(&json!({
        "name": "sums", "framework": framework, "artifact_mode": mode, "template_tier": "production",
        "llm": { "provider": provider },
        "agents": [
            { "id": "adder", "role": "Adder of \"sums\"", "tools": ["calculator"], "llm_override": "new-model" },
            { "id": "teller", "role": "Teller", "backstory": "Knows {braces} \\ 🐝" },
        ],
        "tasks": [
            { "id": "add", "description": "Add them.", "agent_id": "adder" },
            { "id": "tell", "description": "Tell the sum.", "agent_id": "teller", "depends_on": ["add"] },
        ],
    }));
    assert_eq!(project.spec["llm"]["provider"], provider);
    project.install().passes_its_own_checks();
}

fn providers_of(framework: &str) -> Vec<String> {
    let catalog = Home::new().tenon(&["frameworks", "--json"]).exits(0).json();
    let is_it = |row: &&Value| row["id"] == framework;
    let row = catalog["frameworks"].as_array().unwrap().iter().find(is_it).unwrap();
    serde_json::from_value(row["providers"].clone()).unwrap()
}

/// The other suites run each framework on `openai`; these cover the rest of its row in the matrix.
/// The default run meets each provider once, through its own SDK.
macro_rules! matrix {
    ($($row:ident: $framework:literal, $mode:literal, [$($provider:ident)*];)*) => {
        $(mod $row {
            $(#[test]
            fn $provider() {
                let provider = stringify!($provider).trim_start_matches("full_");
                super::runs_on($framework, $mode, provider);
            })*
        })*

        #[test]
        fn the_matrix_has_no_provider_without_a_test() {
            $(let mut untested = providers_of($framework);
            untested.retain(|id| ![$(stringify!($provider).trim_start_matches("full_")),*].contains(&&**id));
            assert_eq!(untested, ["openai"]);)*
        }
    };
}

matrix! {
    crewai: "crewai", "code_and_yaml", [full_anthropic full_gemini full_watsonx full_ollama];
    crewai_yaml: "crewai", "yaml_only", [full_anthropic full_gemini full_watsonx full_ollama];
    crewai_flow: "crewai_flow", "code_only", [full_anthropic full_gemini full_watsonx full_ollama];
    langgraph: "langgraph", "code_only", [full_anthropic full_gemini full_watsonx full_ollama];
    openai_agents: "openai_agents", "code_only", [full_anthropic full_gemini full_watsonx full_ollama];
    pydantic_ai: "pydantic_ai", "code_only", [full_anthropic full_gemini full_ollama];
    react: "react", "code_only", [anthropic gemini watsonx ollama];
    watsonx_orchestrate: "watsonx_orchestrate", "yaml_only", [full_anthropic full_gemini full_watsonx full_ollama];
}
