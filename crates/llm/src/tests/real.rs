//! The four adapters whose APIs Ollama serves, against a real one. `scripts/real-models` provides it.

use std::time::Duration;

use serde_json::{Value, json};

use super::{call, client_at, requests, shown};
use crate::{Client, Endpoint, FaultKind, Message, Reply, Request, providers};

const CONTEXT: u32 = 8_192;

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; use scripts/real-models"))
}

fn server() -> Endpoint {
    Endpoint::new(variable("TENON_TEST_OLLAMA_URL").parse().unwrap(), None, Duration::from_secs(900))
}

fn real(api: &str) -> Client {
    let mut client = client_at(api, server());
    client.profile.model = variable("TENON_TEST_OLLAMA_MODEL");
    client.profile.context_tokens = CONTEXT;
    client
}

fn asking(text: &str) -> Request {
    let (system, messages) = ("Answer in one short sentence.".into(), vec![Message::user(text)]);
    Request { system, messages, max_tokens: Some(200), temperature: Some(0.2), ..Request::default() }
}

/// A small model does not always do as it is told, so it has three chances. A fault of the API has none.
async fn ask_until(client: &Client, request: &Request, wanted: impl Fn(&Reply) -> bool) -> Reply {
    for _ in 0..3 {
        let (outcome, progress) = call(client, request).await;
        println!("{outcome:?}");
        match outcome.reply {
            Ok(reply) if wanted(&reply) => {
                let usage = outcome.usage.last().unwrap();
                assert!(usage.input > 0 && usage.output > 0 && !usage.estimated, "{usage:?}");
                assert!(shown(&progress).contains(reply.text.trim()), "{progress:?}");
                return reply;
            }
            Ok(_) => {}
            Err(fault) => assert_eq!(fault.kind, FaultKind::Truncated, "{fault}"),
        }
    }
    panic!("none of the three replies was the one wanted");
}

async fn converse(api: &str) {
    let (client, (with_tools, with_schema)) = (real(api), requests());
    let question = asking("What is the capital of France?");
    ask_until(&client, &question, |reply| reply.text.contains("Paris")).await;

    // Ollama's Messages API takes no schema.
    if api != "anthropic" {
        let request = Request { schema: with_schema.schema, ..question.clone() };
        let is_summary = |value: Value| value["summary"].is_string();
        ask_until(&client, &request, |reply| serde_json::from_str(&reply.text).is_ok_and(is_summary)).await;
    }

    let mut request = Request {
        tools: with_tools.tools,
        ..asking("Read the file pet.txt with the read tool, and tell me the pet's name.")
    };
    request.system.clear();
    let wanted = Ok(json!({ "path": "pet.txt" }));
    let reply =
        ask_until(&client, &request, |reply| matches!(&reply.calls[..], [one] if one.input == wanted)).await;
    request.messages.extend([
        reply.message(),
        Message::results(vec![reply.calls[0].result("The pet's name is Marzipan.")]),
    ]);
    ask_until(&client, &request, |reply| reply.text.contains("Marzipan")).await;

    let listed = providers::find(api).unwrap().models(&server()).await.unwrap();
    assert!(listed.iter().any(|model| model.id.starts_with(&client.profile.model)), "{listed:?}");
    let mut unknown = client;
    unknown.profile.model = "no-such-thing".into();
    assert_eq!(call(&unknown, &question).await.0.reply.unwrap_err().kind, FaultKind::UnknownModel);
}

#[tokio::test]
async fn full_ollamas_own_api_holds_a_conversation() {
    converse("ollama").await;
}

#[tokio::test]
async fn full_chat_completions_holds_a_conversation() {
    converse("compatible").await;
}

#[tokio::test]
async fn full_responses_holds_a_conversation() {
    converse("openai").await;
}

#[tokio::test]
async fn full_messages_holds_a_conversation() {
    converse("anthropic").await;
}

#[tokio::test]
async fn full_ollama_says_which_model_has_tool_calls() {
    for (name, has_tools) in [("TENON_TEST_OLLAMA_MODEL", true), ("TENON_TEST_OLLAMA_WEAK_MODEL", false)] {
        let info =
            providers::find("ollama").unwrap().model(&server(), &variable(name)).await.unwrap().unwrap();
        assert!(info.has_tools == Some(has_tools) && info.context_tokens >= Some(CONTEXT), "{info:?}");
    }
    let mut weak = real("ollama");
    weak.profile.model = variable("TENON_TEST_OLLAMA_WEAK_MODEL");
    assert_eq!(call(&weak, &requests().0).await.0.reply.unwrap_err().kind, FaultKind::NoTools);
}

#[tokio::test]
async fn full_ollama_refuses_a_long_prompt_and_does_not_cut_it() {
    // Each digit and each space is a token, so this passes our own estimate and overflows at the server.
    let request = asking(&"7 ".repeat(CONTEXT as usize + 1_000));
    assert!(request.estimated_tokens() < CONTEXT);
    assert_eq!(call(&real("ollama"), &request).await.0.reply.unwrap_err().kind, FaultKind::ContextOverflow);
}
