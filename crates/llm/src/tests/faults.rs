//! Failing, waiting, giving up, and keeping the key.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use futures_util::FutureExt as _;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::server::{Answer, Server};
use super::{KEY, call, client, client_at, endpoint, fixture, requests, shown};
use crate::{Client, FaultKind, Message, Outcome, Progress, Request, Watch, providers};

fn good() -> Answer {
    Answer::ok(fixture("compatible/answer.txt"))
}

const HALF: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"Half an answer\"}}]}\n\n";

/// Cancels at the first sign of progress, and gives that.
async fn cancel_at_first(client: &Client) -> (Outcome, Progress) {
    let (cancel, mut first) = (&CancellationToken::new(), None);
    let progress = &mut |progress| {
        first.get_or_insert(progress);
        cancel.cancel();
    };
    let outcome =
        client.call("writer", &requests().0, Watch { progress, cancel, affordable: &|_| u32::MAX }).await;
    (outcome, first.unwrap())
}

#[tokio::test]
async fn each_fault_has_its_kind_and_is_retried_only_if_that_can_help() {
    type Case = (String, u16, FaultKind, usize, String);
    let file: HashMap<String, Vec<Case>> = toml::from_str(&fixture("faults.toml")).unwrap();
    for (api, status, kind, requests_made, body) in &file["faults"] {
        let server = Server::start([Answer::status(*status, body)]).await;
        let (outcome, progress) = call(&client(api, &server), &requests().0).await;
        assert_eq!(
            (outcome.reply.unwrap_err().kind, server.received().len()),
            (*kind, *requests_made),
            "{body}"
        );
        assert_eq!(
            progress.iter().filter(|p| matches!(p, Progress::Waiting { .. })).count(),
            requests_made - 1
        );
        assert!(*status == 200 || outcome.usage.is_empty(), "a refused request costs nothing");
    }
}

#[tokio::test]
async fn the_servers_wait_is_shown_in_each_of_its_forms_and_can_be_cancelled() {
    let limited = |body: &str| Answer::status(429, body);
    let soon = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(290));
    for (answer, seconds) in [
        (limited("").header("retry-after", soon), 100.0..=290.0),
        (limited("").header("retry-after", "200.5"), 200.5..=200.5),
        (limited("").header("retry-after", "1").header("retry-after-ms", "250000"), 250.0..=250.0),
        (limited(r#"{"error":{"details":[{"retryDelay":"236s"}]}}"#), 236.0..=236.0),
        (limited("").header("retry-after", "-1"), 0.0..=0.01),
    ] {
        let server = Server::start([answer]).await;
        let (outcome, progress) = cancel_at_first(&client("compatible", &server)).await;
        let Progress::Waiting { wait, reason } = progress else { panic!("{progress:?}") };
        assert!(
            seconds.contains(&wait.as_secs_f64()) && reason.contains("limiting the rate"),
            "{wait:?} {reason}"
        );
        assert_eq!((outcome.reply.unwrap_err().kind, server.received().len()), (FaultKind::Cancelled, 1));
    }
}

#[tokio::test]
async fn the_servers_wait_is_kept() {
    let server = Server::start([Answer::status(503, "").header("retry-after-ms", "300"), good()]).await;
    let start = Instant::now();
    call(&client("compatible", &server), &requests().0).await.0.reply.unwrap();
    assert!(start.elapsed() >= Duration::from_millis(300));
}

#[tokio::test]
async fn cancelling_waits_for_nothing_and_what_was_written_is_paid_for() {
    let server = Server::start([Answer::ok(HALF).then_for_ever("")]).await;
    let (client, request, cancel) = (client("compatible", &server), requests().0, &CancellationToken::new());
    let begun = tokio::sync::Notify::new();
    let watch = Watch { progress: &mut |_| begun.notify_one(), cancel, affordable: &|_| u32::MAX };
    let mut call = std::pin::pin!(client.call("writer", &request, watch));
    tokio::select! { outcome = &mut call => panic!("{outcome:?}"), () = begun.notified() => cancel.cancel() }
    let outcome = call.now_or_never().expect("the very next poll ends the call");
    assert_eq!(outcome.reply.unwrap_err().kind, FaultKind::Cancelled);
    assert!(matches!(outcome.usage[..], [usage] if usage.estimated && usage.input > 0 && usage.output > 0));
}

#[tokio::test]
async fn silence_and_endless_keep_alives_time_out() {
    for answer in [Answer::ok(HALF).then_for_ever(""), Answer::ok("").then_for_ever(": wait\n\n")] {
        let server = Server::start([answer]).await;
        let mut endpoint = endpoint(&server);
        endpoint.timeout = Duration::from_millis(60);
        let (outcome, _) = call(&client_at("compatible", endpoint), &requests().0).await;
        assert_eq!(outcome.reply.unwrap_err().kind, FaultKind::Silent);
    }
}

#[tokio::test]
async fn an_answer_is_taken_without_waiting_for_the_stream_to_close() {
    for api in ["openai", "anthropic", "ollama", "compatible"] {
        let server =
            Server::start([Answer::ok(fixture(&format!("{api}/answer.txt"))).then_for_ever("garbage")]).await;
        assert!(!call(&client(api, &server), &requests().1).await.0.usage[0].estimated);
    }
}

#[tokio::test]
async fn failed_attempts_are_counted_and_stop_when_the_money_does() {
    let server = Server::start([Answer::chat([], "stop", 45)]).await;
    let watch = Watch {
        progress: &mut drop,
        cancel: &CancellationToken::new(),
        affordable: &|used| if used.len() < 2 { u32::MAX } else { 0 },
    };
    let outcome = client("compatible", &server).call("writer", &requests().0, watch).await;
    assert_eq!(outcome.reply.unwrap_err().kind, FaultKind::OutOfBudget);
    assert_eq!(outcome.usage.iter().map(|usage| usage.output).collect::<Vec<_>>(), [45, 45]);
}

#[tokio::test]
async fn what_a_server_refuses_is_left_out_from_then_on() {
    let refuse = |message: &str| Answer::status(400, json!({ "error": { "message": message } }).to_string());
    let server = Server::start([
        refuse("'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
        refuse("Unknown field: stream_options"),
        refuse("This response_format type is unavailable now"),
        refuse("max_completion_tokens must be at most 8192"),
        good(),
    ])
    .await;
    let (client, request) =
        (client("compatible", &server), Request { max_tokens: Some(20_000), ..requests().1 });
    for _ in 0..2 {
        call(&client, &request).await.0.reply.unwrap();
    }
    let received = server.received();
    let body = received[5].body.as_object().unwrap();
    assert_eq!(body.keys().collect::<Vec<_>>(), ["messages", "model", "stream", "max_completion_tokens"]);
    assert_eq!((&received[4].body, &body["max_completion_tokens"]), (&received[5].body, &json!(8_192)));
    assert!(body["messages"][0]["content"].as_str().unwrap().contains(r#""required":["summary"]"#));
}

#[tokio::test]
async fn thinking_that_anthropic_no_longer_accepts_is_dropped() {
    let stale = r#"{"error":{"message":"The thinking block is bound to a different conversation"}}"#;
    let calls = Answer::ok(fixture("anthropic/calls.txt"));
    let server = Server::start([calls.clone(), Answer::status(400, stale), calls]).await;
    let (client, mut request) = (client("anthropic", &server), requests().0);
    request.messages.push(call(&client, &request).await.0.reply.unwrap().message());
    call(&client, &request).await.0.reply.unwrap();
    let thinks = server.received().into_iter().map(|sent| sent.body.to_string().contains("signature"));
    assert_eq!(thinks.collect::<Vec<_>>(), [false, true, false]);
}

#[tokio::test]
async fn a_prompt_that_ollama_would_cut_is_not_sent() {
    let server = Server::start([good()]).await;
    let request = Request { messages: vec![Message::user("word ".repeat(200_000))], ..Request::default() };
    let fault = call(&client("ollama", &server), &request).await.0.reply.unwrap_err();
    assert_eq!((fault.kind, server.received().len()), (FaultKind::ContextOverflow, 0));
}

#[tokio::test]
async fn calls_to_a_local_server_wait_for_each_other() {
    let server = Server::start([Answer::ok(HALF).then_for_ever(""), good()]).await;
    let (mut client, request) = (client("compatible", &server), requests().0);
    client.one_at_a_time = true;
    let (cancel, begun) = (&CancellationToken::new(), tokio::sync::Notify::new());
    let watch = Watch { progress: &mut |_| begun.notify_one(), cancel, affordable: &|_| u32::MAX };
    let second = async {
        begun.notified().await;
        let mut second = std::pin::pin!(call(&client, &request));
        assert!(tokio::time::timeout(Duration::from_millis(300), &mut second).await.is_err());
        assert_eq!(server.received().len(), 1);
        cancel.cancel();
        second.await.0.reply.unwrap()
    };
    tokio::join!(client.call("writer", &request, watch), second);
}

#[tokio::test]
async fn an_echoed_key_is_masked_wherever_it_comes_back() {
    let pieces = KEY.chars().map(|c| json!({ "content": c, "reasoning": c }));
    let function = json!({ "name": "read", "arguments": json!({ "path": KEY, KEY: 1 }).to_string() });
    let calls = json!({ "tool_calls": [{ "id": KEY, "function": function }, { "id": "b", "function": { "name": KEY } }] });
    let long = format!("{} {KEY}", "x".repeat(590));
    let answers =
        [Answer::status(500, KEY), Answer::chat(pieces.chain([calls]), "stop", 9), Answer::status(401, long)];
    let server = Server::start(answers).await;
    let client = client("compatible", &server);
    let (answered, refused) = (call(&client, &requests().0).await, call(&client, &requests().0).await);
    let listed = providers::find("compatible").unwrap().models(&endpoint(&server)).await;
    assert_eq!(answered.0.reply.as_ref().unwrap().text, "[redacted]");
    let everything =
        format!("{answered:?} {} {refused:?} {listed:?} {:?}", shown(&answered.1), endpoint(&server));
    assert!(!everything.contains(&KEY[..7]), "{everything}");
}

#[tokio::test]
async fn a_redirect_is_followed_only_on_the_same_server() {
    for api in providers::ALL.iter().map(|provider| provider.about().api) {
        let answer = Answer::ok(fixture(&format!("{api}/answer.txt")));
        let other = Server::start([answer.clone()]).await;
        let moved = |to: &str| Answer::status(307, "").header("location", to);
        let server = Server::start([moved("/moved"), answer, moved(other.url.as_str())]).await;
        call(&client(api, &server), &requests().1).await.0.reply.unwrap();
        let fault = call(&client(api, &server), &requests().1).await.0.reply.unwrap_err();
        assert!(
            fault.message.contains(&format!("redirects to {}", other.url.origin().ascii_serialization()))
        );
        assert!(other.all().is_empty());
    }
}

#[tokio::test]
async fn the_token_exchange_keeps_the_key_too() {
    let other = Server::start([good()]).await;
    let unknown = json!({ "errorCode": "BXNIM0415E", "errorMessage": format!("{KEY} could not be found") });
    let moved = Answer::status(307, "").header("location", other.url.as_str());
    let server = Server::start([moved, Answer::status(400, unknown.to_string())]).await;
    let mut endpoint = endpoint(&server);
    endpoint.options.insert("token_url".into(), server.url.join("/iam").unwrap().into());
    let client = client_at("watsonx", endpoint);
    assert_eq!(call(&client, &requests().1).await.0.reply.unwrap_err().kind, FaultKind::Rejected);
    let fault = call(&client, &requests().1).await.0.reply.unwrap_err();
    assert_eq!((fault.kind, fault.message.as_str()), (FaultKind::BadKey, "[redacted] could not be found"));
    assert!(other.all().is_empty());
}
