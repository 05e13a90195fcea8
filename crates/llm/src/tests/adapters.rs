//! Each API: what is sent, and what is made of the answer.

use serde_json::{Value, json};

use super::server::{Answer, Server};
use super::{KEY, call, client, endpoint, fixture, profile, requests, shown};
use crate::frames::{Frame, Frames};
use crate::providers::{self, Call, Quirks};
use crate::reply::Draft;
use crate::secret::Redactor;
use crate::{Endpoint, Fault, FaultKind, Message, Progress, Provider, Reply, Request, Secret, Usage};

fn apis() -> impl Iterator<Item = &'static str> {
    providers::ALL.iter().map(|provider| provider.about().api)
}

fn stream(api: &str, name: &str) -> Answer {
    Answer::ok(fixture(&format!("{api}/{name}.txt")))
}

/// The request after `reply`, by way of JSON as in a run's journal.
fn answered(request: &Request, reply: &Reply) -> Request {
    let mut next = request.clone();
    let results = vec![reply.calls[0].result("print(1)"), reply.calls[1].error("No such file.")];
    next.messages.extend([reply.message(), Message::results(results)]);
    serde_json::from_value(json!(next)).unwrap()
}

#[tokio::test]
async fn each_api_holds_the_conversation_that_its_vendors_sdk_does() {
    let (with_tools, with_schema) = requests();
    for api in apis() {
        println!("{api}");
        let server = Server::start([stream(api, "calls").in_chunks_of(1), stream(api, "answer")]).await;
        let client = client(api, &server);
        let (outcome, progress) = call(&client, &with_tools).await;
        let reply = outcome.reply.unwrap();
        assert_eq!(reply.text, "Reading café.py 🙂");
        assert_eq!(shown(&progress), r#"Reading café.py 🙂{"path":"café.py"}{"path":"b.py"}"#);
        assert_eq!(progress[0], Progress::Delta("Reading caf".into()));
        let calls = json!([
            { "id": "call_a", "name": "read", "input": { "Ok": { "path": "café.py" } } },
            { "id": "call_b", "name": "read", "input": { "Ok": { "path": "b.py" } } },
        ]);
        assert_eq!(json!(reply.calls), calls);
        let (cache_read, cache_write) = match api {
            "openai" | "anthropic" => (80, 10),
            "gemini" | "compatible" => (80, 0),
            _ => (0, 0),
        };
        assert_eq!(
            outcome.usage,
            [Usage { input: 120, cache_read, cache_write, output: 45, ..Usage::default() }]
        );

        call(&client, &answered(&with_tools, &reply)).await.0.reply.unwrap();
        let answer = call(&client, &with_schema).await.0.reply.unwrap();
        assert_eq!(answer.parse::<Value>().unwrap(), json!({ "summary": "naïve 🙂" }));

        // Recorded from the vendors' SDKs by scripts/compare-sdks, except for Ollama's.
        let expected: Vec<Value> =
            fixture(&format!("{api}/requests.jsonl")).lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(server.received().len(), expected.len());
        for (sent, expected) in server.received().iter().zip(expected) {
            assert_eq!(
                (sent.path.as_str(), &sent.body),
                (expected["path"].as_str().unwrap(), &expected["body"])
            );
            assert_eq!(sent.headers["x-tenon-role"], "writer");
            let (header, value) = match api {
                "gemini" => ("x-goog-api-key", KEY.into()),
                "watsonx" => ("authorization", "Bearer issued-token-1".into()),
                _ => ("authorization", format!("Bearer {KEY}")),
            };
            assert_eq!(sent.headers[header], value);
        }
    }
}

fn a_call<'a>(api: &'static str, request: &'a Request, profile: &'a crate::Profile) -> Call<'a> {
    Call { api, role: "writer", request, profile, cap: 2_000, quirks: Quirks::default(), renewed: false }
}

/// Reads a stream that arrives in these pieces, without the HTTP, which could not run this often.
fn read(provider: &dyn Provider, request: &Request, pieces: &[&[u8]]) -> Result<(Reply, Vec<Usage>), Fault> {
    let (mut reader, mut frames, mut draft) = (Frames::default(), Vec::new(), Draft::default());
    pieces.iter().try_for_each(|piece| reader.push(piece, &mut frames))?;
    reader.finish(&mut frames)?;
    for frame in frames {
        if let Frame::Event(event) = frame {
            provider.read(&event, &mut draft)?;
        }
    }
    let usage = draft.billed(request);
    Ok((draft.settle(&a_call(provider.about().api, request, &profile()), &Redactor::default())?, usage))
}

#[test]
fn a_stream_cut_at_any_byte_gives_the_same_reply_or_none() {
    let request = requests().0;
    for (api, line_end) in apis().flat_map(|api| [(api, "\n"), (api, "\r\n")]) {
        let provider = providers::find(api).unwrap();
        let bytes = fixture(&format!("{api}/calls.txt")).replace('\n', line_end).into_bytes();
        let whole = read(provider, &request, &[&bytes]).unwrap();
        for at in 0..bytes.len() {
            let (head, tail) = bytes.split_at(at);
            assert_eq!(read(provider, &request, &[head, tail]).as_ref(), Ok(&whole), "{api} in two at {at}");
            match read(provider, &request, &[head]) {
                Ok((reply, _)) => assert_eq!(reply, whole.0, "{api} ending at {at}"),
                Err(fault) => assert_eq!(fault.kind, FaultKind::Broken, "{api} ending at {at}"),
            }
        }
    }
}

#[tokio::test]
async fn signed_reasoning_goes_back_only_to_the_model_that_wrote_it() {
    let request = requests().0;
    for writer in ["openai", "anthropic", "gemini"] {
        let server = Server::start([stream(writer, "calls")]).await;
        let next = answered(&request, &call(&client(writer, &server), &request).await.0.reply.unwrap());
        for (api, model) in apis().map(|api| (api, "m")).chain([(writer, "another")]) {
            let server = Server::start([stream(api, "answer")]).await;
            let mut client = client(api, &server);
            client.profile.model = model.into();
            call(&client, &next).await.0.reply.unwrap();
            let sent = server.received()[0].body.to_string();
            assert_eq!(sent.contains("c2VhbGVk"), (api, model) == (writer, "m"), "{writer} to {api}: {sent}");
            assert!(sent.contains("Reading café.py") && sent.matches("call_b").count() == 2, "{sent}");
        }
    }
}

#[tokio::test]
async fn a_gateways_reasoning_details_are_joined_and_sent_back() {
    let detail = |field: &str, text: &str| json!({ "reasoning_details": [{ "type": "reasoning.text", "index": 0, field: text }] });
    let tool = |index: u8| json!({ "index": index, "function": { "name": "read" }, "extra_content": { "n": index } });
    let deltas = [
        detail("text", "a"),
        detail("text", "b"),
        detail("signature", "s"),
        json!({ "tool_calls": [tool(0), tool(1)] }),
    ];
    let server = Server::start([Answer::chat(deltas, "tool_calls", 9)]).await;
    let (client, request) = (client("compatible", &server), requests().0);
    call(&client, &answered(&request, &call(&client, &request).await.0.reply.unwrap()))
        .await
        .0
        .reply
        .unwrap();
    let sent = &server.received()[1].body["messages"][2];
    assert_eq!(
        sent["reasoning_details"],
        json!([{ "type": "reasoning.text", "index": 0, "text": "ab", "signature": "s" }])
    );
    assert_eq!(sent["tool_calls"][1]["extra_content"], json!({ "n": 1 }));
}

#[tokio::test]
async fn listings_are_read_to_their_last_page() {
    for api in apis() {
        let server = Server::start(fixture(&format!("{api}/models.jsonl")).lines().map(Answer::ok)).await;
        let models = providers::find(api).unwrap().models(&endpoint(&server)).await.unwrap();
        assert_eq!(models.iter().map(|model| &model.id).collect::<Vec<_>>(), ["first", "second"], "{api}");
        let context = (!["openai", "ollama"].contains(&api)).then_some(2_000);
        assert_eq!(models[1].context_tokens, context, "{api}");
        assert_eq!((models[0].price, models[1].price), ((api == "compatible").then_some((0.3, 1.2)), None));
        let last = match api {
            "anthropic" => "/v1/models?limit=1000&after_id=first",
            "gemini" => "/v1/models?pageSize=1000&pageToken=p2",
            "watsonx" => "&start=p2",
            "ollama" => "/api/tags",
            _ => "/v1/models",
        };
        assert!(server.received().last().unwrap().path.ends_with(last), "{:?}", server.received());
    }
}

#[tokio::test]
async fn lm_studio_and_llama_cpp_are_asked_for_the_loaded_context() {
    let listing = || Answer::ok(r#"{"data":[{"id":"m"}]}"#);
    let studio = json!({ "models": [{ "key": "m", "max_context_length": 131_072,
        "loaded_instances": [{ "config": { "context_length": 4_096 } }], "capabilities": { "trained_for_tool_use": false } }] });
    let props = json!({ "default_generation_settings": { "n_ctx": 2_048 } });
    let cases = [
        (vec![listing(), Answer::ok(studio.to_string())], "/api/v1/models", (Some(4_096), Some(false))),
        (
            vec![listing(), Answer::status(404, ""), Answer::ok(props.to_string())],
            "/props",
            (Some(2_048), None),
        ),
    ];
    for (answers, path, expected) in cases {
        let server = Server::start(answers).await;
        let info =
            providers::find("compatible").unwrap().model(&endpoint(&server), "m").await.unwrap().unwrap();
        assert_eq!((info.context_tokens, info.has_tools), expected);
        assert_eq!(server.received().last().unwrap().path, path);
    }
}

#[tokio::test]
async fn gemini_is_asked_to_continue_an_unfinished_answer() {
    let part = |text: &str, finish: &str| {
        let candidate = json!({ "content": { "parts": [{ "text": text }] }, "finishReason": finish, "continuationToken": "dA==" });
        let usage = json!({ "promptTokenCount": 5, "candidatesTokenCount": 2 });
        Answer::ok(format!("data: {}\n\n", json!({ "candidates": [candidate], "usageMetadata": usage })))
    };
    let server = Server::start([part("one ", "CONTINUATION"), part("two", "STOP")]).await;
    let (outcome, _) = call(&client("gemini", &server), &requests().0).await;
    assert_eq!((outcome.reply.unwrap().text.as_str(), outcome.usage.len()), ("one two", 2));
    assert_eq!(server.received()[1].body["continuationToken"], "dA==");
}

#[tokio::test]
async fn a_watsonx_token_is_kept_until_it_expires_and_renewed_once() {
    let expired = r#"{"errors":[{"code":"authentication_token_expired","message":"Token issued-token-2 has expired"}]}"#;
    let (good, expired) = (stream("watsonx", "answer"), Answer::status(401, expired));
    let server = Server::start([good.clone(), expired.clone(), good, expired.clone(), expired]).await;
    let (client, request) = (client("watsonx", &server), requests().1);
    call(&client, &request).await.0.reply.unwrap();
    call(&client, &request).await.0.reply.unwrap();
    let fault = call(&client, &request).await.0.reply.unwrap_err();
    assert_eq!(fault.kind, FaultKind::BadKey);
    let tokens: Vec<_> =
        server.received().iter().map(|r| r.headers["authorization"].to_str().unwrap().to_owned()).collect();
    assert_eq!(tokens, [1, 1, 2, 2, 3].map(|number| format!("Bearer issued-token-{number}")));
    assert_eq!(
        server.all()[0].body,
        format!("grant_type=urn%3Aibm%3Aparams%3Aoauth%3Agrant-type%3Aapikey&apikey={KEY}")
    );
}

#[tokio::test]
async fn only_ollama_is_sent_a_temperature() {
    let request = Request { temperature: Some(0.2), ..requests().1 };
    for api in apis() {
        let server = Server::start([stream(api, "answer")]).await;
        call(&client(api, &server), &request).await.0.reply.unwrap();
        assert_eq!(
            server.received()[0].body.to_string().contains(r#""temperature":0.2"#),
            api == "ollama",
            "{api}"
        );
    }
}

/// Nothing is sent here: the requests are only written.
#[tokio::test]
async fn each_way_to_write_a_base_url_leads_to_the_api() {
    let (request, profile) = (requests().1, profile());
    let write = |api: &'static str, base: &str| {
        let endpoint = Endpoint::new(base.parse().unwrap(), Some(Secret::new(KEY)), super::PATIENCE);
        let (url, body) =
            providers::find(api).unwrap().write(&endpoint, &a_call(api, &request, &profile)).unwrap();
        (url, body, endpoint)
    };
    for (api, base, expected) in [
        ("compatible", "http://h", "http://h/v1/chat/completions"),
        ("compatible", "http://h/api/v3/", "http://h/api/v3/chat/completions"),
        (
            "compatible",
            "http://h/d/x/chat/completions?api-version=1",
            "http://h/d/x/chat/completions?api-version=1",
        ),
        ("anthropic", "http://h/v1", "http://h/v1/messages"),
        ("gemini", "http://h/v1beta/", "http://h/v1beta/models/m:streamGenerateContent?alt=sse"),
        ("ollama", "http://h/v1", "http://h/api/chat"),
    ] {
        assert_eq!(write(api, base).0.as_str(), expected);
    }
    assert_eq!(
        write("compatible", "https://openrouter.ai/api/v1").1["provider"],
        json!({ "require_parameters": true })
    );
    let (_, body, azure) = write("compatible", "https://x.openai.azure.com/openai/v1");
    assert_eq!((&body["max_completion_tokens"], body.get("max_tokens")), (&json!(2_000), None));
    let unsent = crate::endpoint::request(reqwest::Method::GET, "http://127.0.0.1".parse().unwrap()).unwrap();
    let unsent =
        providers::find("compatible").unwrap().authorize(&azure, unsent).await.unwrap().build().unwrap();
    assert_eq!(unsent.headers()["api-key"], KEY);
}
