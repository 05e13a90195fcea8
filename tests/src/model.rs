//! A scripted model: a real Chat Completions server on loopback, which records what it receives.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::Routes;

/// One request, as the model saw it.
#[derive(Debug, Clone)]
pub struct Received {
    /// The `X-Tenon-Role` header; empty if there was none.
    pub role: String,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Received {
    /// The text of every message, in order.
    pub fn text(&self) -> String {
        let text = |content: &Value| match content {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages.map(|message| text(&message["content"])).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Debug, Clone)]
pub enum Answer {
    Text(String),
    /// Tool calls, each a name and its arguments.
    Calls(Vec<(String, Value)>),
    /// An HTTP error with this message.
    Status(u16, String),
    /// Accepts the request and never answers.
    Hang,
}

impl Answer {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn json(value: Value) -> Self {
        Self::Text(value.to_string())
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::Calls(vec![(name.into(), arguments)])
    }
}

struct Script {
    answer: Box<dyn FnMut(&Received) -> Answer + Send>,
    received: Vec<Received>,
}

type Shared = Arc<Mutex<Script>>;

pub struct ScriptedModel {
    /// Ends in `/v1`.
    pub url: String,
    script: Shared,
    _routes: Routes,
}

impl ScriptedModel {
    /// The usage that every reply reports.
    pub const INPUT_TOKENS: u64 = 1_000;
    pub const OUTPUT_TOKENS: u64 = 200;

    pub fn start(answer: impl FnMut(&Received) -> Answer + Send + 'static) -> Self {
        let script = Arc::new(Mutex::new(Script { answer: Box::new(answer), received: Vec::new() }));
        let app = Router::new()
            .route("/v1/chat/completions", post(complete))
            .route(
                "/v1/models",
                get(async || Json(json!({ "data": [{ "id": "scripted", "max_model_len": 32768 }] }))),
            )
            .layer(DefaultBodyLimit::disable())
            .with_state(script.clone());
        let routes = Routes::serve(app);
        let url = format!("http://{}/v1", routes.address);
        Self { url, script, _routes: routes }
    }

    /// Gives each role its answers in order. A request with none left gets status 400.
    pub fn by_role(answers: impl IntoIterator<Item = (&'static str, Answer)>) -> Self {
        let mut queues = HashMap::<_, VecDeque<_>>::new();
        for (role, answer) in answers {
            queues.entry(role).or_default().push_back(answer);
        }
        Self::start(move |request| {
            let next = queues.get_mut(request.role.as_str()).and_then(VecDeque::pop_front);
            next.unwrap_or_else(|| {
                Answer::Status(400, format!("the script has no more for {}", request.role))
            })
        })
    }

    /// The options that point `tenon` at this model.
    pub fn args(&self) -> [&str; 4] {
        ["--model", "compatible/scripted", "--base-url", &self.url]
    }

    pub fn received(&self) -> Vec<Received> {
        self.script.lock().unwrap().received.clone()
    }

    pub fn roles(&self) -> Vec<String> {
        self.received().into_iter().map(|request| request.role).collect()
    }

    /// For a test that is not about the drafts, whose number depends on what they say.
    pub fn roles_but_drafter(&self) -> Vec<String> {
        self.roles().into_iter().filter(|role| role != "drafter").collect()
    }

    /// Waits until `count` requests have arrived.
    pub fn wait_for(&self, count: usize) {
        let deadline = Instant::now() + Duration::from_secs(300);
        while self.script.lock().unwrap().received.len() < count {
            assert!(Instant::now() < deadline, "only these arrived: {:?}", self.roles());
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

async fn complete(State(script): State<Shared>, headers: HeaderMap, Json(body): Json<Value>) -> Response {
    let role = headers.get("x-tenon-role").and_then(|role| role.to_str().ok()).unwrap_or_default().to_owned();
    let request = Received { role, headers, body };
    let (answer, number) = {
        let mut script = script.lock().unwrap();
        script.received.push(request.clone());
        ((script.answer)(&request), script.received.len())
    };
    let (message, finish) = match answer {
        Answer::Text(text) => (json!({ "role": "assistant", "content": text }), "stop"),
        Answer::Calls(calls) => {
            let call = |(index, (name, arguments)): (usize, (String, Value))| {
                let function = json!({ "name": name, "arguments": arguments.to_string() });
                json!({ "index": index, "id": format!("call_{number}_{index}"), "type": "function", "function": function })
            };
            let calls: Vec<_> = calls.into_iter().enumerate().map(call).collect();
            (json!({ "role": "assistant", "content": null, "tool_calls": calls }), "tool_calls")
        }
        Answer::Status(status, message) => {
            let error = Json(json!({ "error": { "message": message } }));
            return (StatusCode::from_u16(status).unwrap(), error).into_response();
        }
        Answer::Hang => std::future::pending().await,
    };
    let (input, output) = (ScriptedModel::INPUT_TOKENS, ScriptedModel::OUTPUT_TOKENS);
    let usage =
        json!({ "prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output });
    let reply = |object: &str, choices: Value, usage: &Value| {
        let (id, model) = (format!("scripted-{number}"), &request.body["model"]);
        json!({ "id": id, "object": object, "created": 1, "model": model, "choices": choices, "usage": usage })
    };
    if request.body["stream"] != true {
        let choices = json!([{ "index": 0, "message": message, "finish_reason": finish }]);
        return Json(reply("chat.completion", choices, &usage)).into_response();
    }
    let chunk = |choices, usage| format!("data: {}\n\n", reply("chat.completion.chunk", choices, usage));
    let events = [
        chunk(json!([{ "index": 0, "delta": message, "finish_reason": null }]), &Value::Null),
        chunk(json!([{ "index": 0, "delta": {}, "finish_reason": finish }]), &Value::Null),
        chunk(json!([]), &usage),
        "data: [DONE]\n\n".into(),
    ];
    ([(header::CONTENT_TYPE, "text/event-stream")], Body::from(events.concat())).into_response()
}
