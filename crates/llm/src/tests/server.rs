//! A server that gives scripted answers, in chunks of a chosen size, and records what it was sent.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Response, Uri};
use futures_util::{StreamExt as _, stream};
use serde_json::{Value, json};
use url::Url;

#[derive(Clone, Default)]
pub struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
    /// Each HTTP chunk reaches the client as a piece of its own.
    chunk: usize,
    /// After the body, the stream stays open, and sends this every few milliseconds.
    then: Option<&'static str>,
}

impl Answer {
    pub fn ok(body: impl Into<String>) -> Self {
        Self::status(200, body)
    }

    pub fn status(status: u16, body: impl Into<String>) -> Self {
        Self { status, body: body.into(), chunk: usize::MAX, ..Self::default() }
    }

    /// A Chat Completions stream of these deltas.
    pub fn chat(deltas: impl IntoIterator<Item = Value>, finish: &str, used: u64) -> Self {
        let usage = json!({ "prompt_tokens": 120, "completion_tokens": used });
        let end = json!({ "choices": [{ "delta": {}, "finish_reason": finish }], "usage": usage });
        let events = deltas.into_iter().map(|delta| json!({ "choices": [{ "delta": delta }] })).chain([end]);
        Self::ok(events.map(|event| format!("data: {event}\n\n")).collect::<String>() + "data: [DONE]\n\n")
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn in_chunks_of(self, chunk: usize) -> Self {
        Self { chunk, ..self }
    }

    pub fn then_for_ever(self, filler: &'static str) -> Self {
        Self { then: Some(filler), ..self }
    }

    fn response(self) -> Response<Body> {
        let chunks: Vec<_> = self.body.as_bytes().chunks(self.chunk).map(Bytes::copy_from_slice).collect();
        let filler = stream::iter(self.then).cycle().then(async |filler| {
            tokio::time::sleep(Duration::from_millis(5)).await;
            Bytes::from(filler)
        });
        let body = Body::from_stream(stream::iter(chunks).chain(filler).map(Ok::<_, Infallible>));
        let start = Response::builder().status(self.status);
        self.headers
            .into_iter()
            .fold(start, |response, (name, value)| response.header(name, value))
            .body(body)
            .unwrap()
    }
}

#[derive(Debug, Clone)]
pub struct Received {
    /// With the query.
    pub path: String,
    pub headers: HeaderMap,
    /// A body that is not JSON is kept as a string.
    pub body: Value,
}

pub struct Server {
    pub url: Url,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Server {
    /// Gives the answers in order, and the last one again and again. It also issues watsonx tokens.
    pub async fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let answers = Arc::new(Mutex::new(VecDeque::from_iter(answers)));
        let received = Arc::new(Mutex::new(Vec::<Received>::new()));
        let log = received.clone();
        let app = axum::Router::new().fallback(move |uri: Uri, headers: HeaderMap, body: String| {
            let (mut log, mut answers) = (log.lock().unwrap(), answers.lock().unwrap());
            let body = serde_json::from_str(&body).unwrap_or(Value::String(body));
            log.push(Received { path: uri.to_string(), headers, body });
            let answer = match uri.path() {
                "/identity/token" => {
                    let token =
                        format!("issued-token-{}", log.iter().filter(|r| r.path == uri.path()).count());
                    Answer::ok(json!({ "access_token": token, "expires_in": 3600 }).to_string())
                }
                _ if answers.len() > 1 => answers.pop_front().unwrap(),
                _ => answers[0].clone(),
            };
            std::future::ready(answer.response())
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        tokio::spawn(async { axum::serve(listener, app).await });
        Self { url, received }
    }

    pub fn all(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    /// Everything but requests for a token.
    pub fn received(&self) -> Vec<Received> {
        self.all().into_iter().filter(|request| request.path != "/identity/token").collect()
    }
}
