//! A model's plan is held to the request as the keyword planner's is.

use serde_json::{Value, json};

use super::{CATALOG, limited, planned};
use crate::planner::{Choices, ModelPlanner};
use crate::spec::Spec;

/// A reply with one writer and one task, and these other fields.
fn reply(fields: Value) -> Value {
    let mut reply = json!({
        "agents": [{ "id": "writer", "role": "Writer", "tools": fields["tools"].as_array().map(|_| ["tool"]) }],
        "tasks": [{ "id": "write", "description": "Write a brief." }],
    });
    reply.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    reply
}

fn accepted(prompt: &str, fields: Value) -> Spec {
    CATALOG.with(|catalog| {
        let planner = ModelPlanner::new(prompt, &Choices::default(), catalog, catalog.templates()).unwrap();
        planner.accept(reply(fields), catalog).unwrap().spec
    })
}

fn refined(spec: &Spec, prompt: &str, reply: Value) -> Spec {
    CATALOG.with(|catalog| {
        let planner = ModelPlanner::refining(spec, prompt, catalog, catalog.templates()).unwrap();
        planner.accept(reply, catalog).unwrap().spec
    })
}

#[test]
fn what_a_model_drops_in_silence_is_added_to_unmet() {
    for wish in [
        "saves it to Notion",
        "every Monday",
        "translates it into French",
        "searches the web",
        "never names people",
        "as JSON with title and body",
    ] {
        let prompt = format!("An agent that writes a brief and {wish}")
            .replace("and every", "every")
            .replace("and as", "as");
        // The whole request in a backstory does none of it.
        let unmet =
            accepted(&prompt, json!({ "agents": [{ "role": "Writer", "backstory": prompt }] })).unmet.clone();
        assert!(unmet.len() == 1 && unmet[0].contains(wish), "{prompt}: {unmet:?}");
    }
}

#[test]
fn what_a_model_does_or_owns_up_to_is_not_listed_again() {
    let prompt = "An agent that researches a topic, writes a brief and saves it to Notion every Monday";
    let tools =
        json!([{ "id": "tool", "template": "custom", "inputs": { "description": "Add a Notion page." } }]);
    let spec = accepted(prompt, json!({ "tools": tools, "unmet": ["It does not run on Mondays."] }));
    assert_eq!(spec.unmet, ["It does not run on Mondays.", "The tool tool is a stub: write its function."]);
}

#[test]
fn a_claim_counts_only_if_what_it_names_exists_and_can_do_the_part() {
    let unmet = |wish: &str, by: &str| {
        let prompt = format!("An agent that writes a brief and {wish}");
        accepted(&prompt, json!({ "coverage": [{ "part": 1, "by": ["write"] }, { "part": 2, "by": [by] }] }))
            .unmet
            .len()
    };
    assert_eq!(unmet("jazzes it up", "tasks.write"), 0);
    assert_eq!(unmet("jazzes it up", "tasks.jazz"), 1);
    assert_eq!(unmet("jazzes it up", "unmet"), 1);
    assert_eq!(unmet("charges the customer", "write"), 1);
    assert_eq!(unmet("runs every hour", "write"), 1);
}

#[test]
fn a_models_plan_asks_before_the_effect() {
    let tasks = json!([
        { "id": "write", "description": "Write a brief and save it." },
        { "id": "ask", "description": "Finish.", "depends_on": ["write"], "approval": true },
    ]);
    let fields = json!({ "tools": [{ "id": "tool", "template": "file_writer" }], "tasks": tasks });
    let prompt = "A LangGraph agent that writes a brief and saves it to a file once I approve";
    assert!(accepted(prompt, fields.clone()).tools[0].approval);

    let catalog = limited("\"approval\"");
    let planner = ModelPlanner::new(prompt, &Choices::default(), &catalog, catalog.templates()).unwrap();
    assert!(planner.accept(reply(fields), &catalog).unwrap().spec.tasks[0].approval);
}

#[test]
fn a_model_is_offered_only_what_the_framework_has() {
    let catalog = limited("\"guardrail\", \"chat\"");
    let planner =
        ModelPlanner::new("A LangGraph agent", &Choices::default(), &catalog, catalog.templates()).unwrap();
    let fields = &planner.schema["properties"];
    assert_eq!(
        planner.schema["required"],
        json!(["name", "description", "tools", "agents", "tasks", "runtime", "unmet", "coverage"])
    );
    assert_eq!(
        fields["tasks"]["items"]["required"],
        json!(["id", "description", "agent_id", "expected_output", "depends_on", "guardrail"])
    );
    assert_eq!(fields["runtime"]["required"], json!(["chat"]));
    assert!(planner.system.contains("guardrail") && !planner.system.contains("handoffs"));
}

#[test]
fn a_password_is_not_repeated_among_the_parts() {
    let prompt = "An agent that writes a brief. DB_PASSWORD=\"Zq7, Kx9w!Rt4v\"";
    let planner = CATALOG.with(|catalog| {
        ModelPlanner::new(prompt, &Choices::default(), catalog, catalog.templates()).unwrap()
    });
    assert!(planner.user.contains("1. writes a brief"), "{}", planner.user);
    assert_eq!(planner.user.matches("Kx9w").count(), 1, "{}", planner.user);
}

#[test]
fn a_reply_keeps_the_settings_that_the_request_names() {
    let spec =
        accepted("A chatbot that writes briefs, as a REST API", json!({ "runtime": { "chat": false } }));
    assert!(spec.runtime.chat && spec.runtime.serve_api && spec.unmet.is_empty());
}

#[test]
fn a_refinement_owns_up_too_and_forgets_nothing() {
    let spec = planned("An agent that writes a brief every Monday and never names people");
    let bare =
        || json!({ "agents": spec.agents, "tasks": [{ "id": "write", "description": "Write a brief." }] });
    for change in ["Make it shorter", "Add a Legal Reviewer role", "Remove the web search"] {
        assert_eq!(refined(&spec, change, bare()).unmet, spec.unmet, "{change}");
    }
    for change in ["post it to Slack", "use Claude", "switch to AutoGen", "remember the conversation"] {
        let refined = refined(&spec, &format!("Also {change}"), bare());
        let word = change.rsplit(' ').next().unwrap();
        assert!(refined.unmet.len() == 2 && refined.unmet[0].contains(word), "{change}: {:?}", refined.unmet);
        assert_eq!(refined.tasks[0].guardrail, spec.tasks[0].guardrail);
    }
    assert!(refined(&spec, "Forget about Mondays", bare()).unmet.is_empty());
}
