//! What the keyword planner makes of chat, typed answers, handoffs, rules, examples, documents and approval.

use serde_json::json;

use super::{limited, planned};
use crate::planner::{Choices, plan};
use crate::spec::Spec;

#[track_caller]
fn met(prompt: &str) -> Spec {
    let spec = planned(prompt);
    assert_eq!(spec.unmet, [""; 0], "{prompt}");
    spec
}

#[test]
fn a_chat_remembers() {
    for prompt in ["A chatbot", "A tutor that remembers what I said", "An assistant with memory"] {
        assert!(met(prompt).runtime.chat, "{prompt}");
    }
    assert!(!met("An assistant without memory").runtime.chat);
}

#[test]
fn a_typed_answer_has_the_fields_that_are_named() {
    let spec = met("An agent that describes a product as JSON with name, price, a list of tags and due date");
    let (text, output) = (json!({ "type": "string" }), spec.tasks[0].output.as_ref().unwrap());
    let tags = json!({ "type": "array", "items": text });
    assert_eq!(
        output["properties"],
        json!({ "name": text, "price": { "type": "number" }, "tags": tags, "due_date": text })
    );

    let spec = met("An agent that answers as JSON with the fields: year (text), cast (list of names)");
    assert_eq!(spec.tasks[0].output.as_ref().unwrap()["properties"], json!({ "year": text, "cast": tags }));

    let spec = met("An agent that extracts the vendor and total from a receipt and returns them as JSON");
    assert_eq!(spec.tasks[0].output.as_ref().unwrap()["required"], json!(["vendor", "total"]));
}

#[test]
fn work_for_each_item_goes_through_an_earlier_list() {
    for (prompt, list, each) in [
        ("A team that brainstorms topics. For each topic, a writer drafts a post.", "brainstorm", "draft"),
        ("A team that outlines the sections, writes each section and then combines them", "outline", "write"),
        ("An agent that writes a slogan for each product", "list", "write"),
        ("An agent that brainstorms ideas and for each of these writes a pitch", "brainstorm", "write"),
    ] {
        let spec = met(prompt);
        let repeated = spec.tasks.iter().filter_map(|task| Some((&*task.for_each.as_ref()?.task, &*task.id)));
        assert_eq!(repeated.collect::<Vec<_>>(), [(list, each)], "{prompt}");
    }
    assert!(met("An agent that classifies each ticket").tasks[0].for_each.is_none());
}

#[test]
fn a_lead_hands_over_and_only_a_supervisor_gets_the_work_back() {
    let agents = |prompt| {
        let spec = met(prompt);
        assert_eq!(spec.tasks.len(), 1, "{prompt}");
        let line = |it: &crate::spec::AgentSpec| {
            [std::slice::from_ref(&it.id), &it.tools, &it.handoffs].concat().join(" ")
        };
        spec.agents.iter().map(line).collect::<Vec<_>>()
    };
    assert_eq!(
        agents("A triage agent that hands off to a billing agent or a refund agent"),
        ["triage_agent billing_agent refund_agent", "billing_agent", "refund_agent"]
    );
    assert_eq!(
        agents(
            "A triage agent that routes money questions to a billing agent and technical ones to a repair agent"
        )[0],
        "triage_agent billing_agent repair_agent"
    );
    assert_eq!(
        agents(
            "A supervisor that delegates to a researcher who searches the web and a writer who drafts reports"
        ),
        ["supervisor researcher writer", "researcher web_search supervisor", "writer supervisor"]
    );
}

#[test]
fn a_rule_guards_the_answer_before_it_goes_out() {
    let spec =
        met("A team that researches a topic, writes a post and saves it to a file. It must not name people.");
    let guarded = spec.tasks.iter().filter_map(|task| Some((&*task.id, &*task.guardrail.as_ref()?.rule)));
    assert_eq!(guarded.collect::<Vec<_>>(), [("write", "It must not name people.")]);
    let spec = met("A tutor that never gives the full solution");
    assert_eq!(spec.tasks[0].guardrail.as_ref().unwrap().rule, "Never gives the full solution.");
}

#[test]
fn examples_become_evals_and_ask_for_nothing_else() {
    let spec = met(
        "A support agent. For example, \"Search the web!\" should mention \"cannot\". \"Hi\" should get a greeting.",
    );
    let evals = json!([
        { "input": "Search the web!", "expect": "cannot", "judge": false },
        { "input": "Hi", "expect": "Should get a greeting.", "judge": true },
    ]);
    assert_eq!((json!(spec.evals), spec.tools.len()), (evals, 0));
}

#[test]
fn questions_about_a_folder_search_that_folder() {
    for prompt in [
        "An assistant that answers questions over a folder of PDFs and Markdown in ./manuals and cites its sources",
        "An agent that answers questions from the PDFs in the manuals folder",
    ] {
        let spec = met(prompt);
        let tools: Vec<_> =
            spec.tools.iter().map(|tool| (&*tool.template, tool.inputs["folder"].as_str())).collect();
        assert_eq!(tools, [("vector_search", Some("manuals"))], "{prompt}");
    }
}

#[test]
fn a_feature_is_unmet_in_a_framework_that_lacks_it_and_chooses_the_framework_otherwise() {
    let catalog = limited("");
    for (wish, field) in [
        ("remembers the conversation", "/runtime/chat"),
        ("answers as JSON with name and age", "/tasks/0/output"),
        ("writes a slogan for each product", "/tasks/1/for_each"),
        ("never gives medical advice", "/tasks/0/guardrail"),
        ("hands off to a billing agent or a refund agent", "/agents/0/handoffs/0"),
        ("answers questions. \"Hi\" should give \"Hello\"", "/evals/0"),
    ] {
        let plan = |prompt: String| plan(&prompt, &Choices::default(), &catalog).unwrap().spec;
        let named = plan(format!("A LangGraph agent that {wish}"));
        assert!(named.unmet.iter().any(|line| line.contains("LangGraph does not support")), "{wish}");
        let free = plan(format!("An agent that {wish}"));
        let value = free.to_value().pointer(field).cloned().unwrap_or_default();
        assert!(free.unmet.is_empty() && !value.is_null() && value != false, "{}", free.to_yaml());
    }
}

#[test]
fn nothing_is_written_before_a_person_has_agreed() {
    for wish in [
        "writes a report to a file and asks for my approval",
        "writes a report and saves it to a file after I approve",
        "asks me before saving its report to a file",
        "saves a report to a file, which must be approved by a manager",
        "never saves a file without my approval",
        "writes a report and saves it to a file, with a human in the loop",
    ] {
        let prompt = format!("A LangGraph agent that {wish}");
        let with = |features| plan(&prompt, &Choices::default(), &limited(features)).unwrap().spec;
        let spec = met(&prompt);
        assert!(spec.tools[0].template == "file_writer" && spec.tools[0].approval, "{prompt}");

        let spec = with("\"approval\"");
        let holds = |id: &String| spec.agents.iter().any(|agent| agent.id == *id && !agent.tools.is_empty());
        assert!(spec.tasks.iter().find(|task| holds(&task.agent_id)).unwrap().approval, "{prompt}");

        let spec = with("");
        assert!(
            spec.tools.is_empty() && spec.unmet.iter().any(|line| line.contains("file_writer is left out"))
        );
    }
}

#[test]
fn a_tool_that_only_looks_asks_only_if_that_is_asked_for() {
    let asking = |prompt| {
        let spec = planned(prompt);
        spec.tools.iter().filter(|tool| tool.approval).map(|tool| tool.id.clone()).collect::<Vec<_>>()
    };
    assert_eq!(asking("An agent that searches the web and asks me before sending an email"), ["send_email"]);
    assert_eq!(asking("An agent that writes SQL, waits for approval and then runs it"), ["sql_query"]);
    assert_eq!(asking("An agent that searches the web, and I approve each tool call"), ["web_search"]);
}

#[test]
fn a_rule_is_no_list_and_ends_before_the_next_step() {
    let spec = met("A crew that writes tweets. Keep each tweet under 280 characters.");
    assert!(spec.tasks.iter().all(|task| task.for_each.is_none()), "{}", spec.to_yaml());
    assert!(spec.tasks.iter().any(|task| task.guardrail.is_some()));

    let spec =
        met("A travel agent that never names a price and hands off to a flights agent or a hotel agent");
    assert_eq!(spec.agents[0].handoffs.len(), 2, "{}", spec.to_yaml());
    assert_eq!(spec.tasks[0].guardrail.as_ref().unwrap().rule, "Never names a price.");
}
