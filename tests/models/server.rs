//! A server that answers any path as a test tells it to, and the answers that the tests share.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt as _, stream};
use serde_json::{Value, json};
use tenon_tests::{Routes, repository};

#[derive(Debug, Clone)]
pub struct Seen {
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    /// A body that is not JSON is kept as a string.
    pub body: Value,
}

impl Seen {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// Whether it asks a model to answer, and not for a list or a token.
    pub fn is_call(&self) -> bool {
        self.headers.contains_key("x-tenon-role")
    }
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
    _routes: Routes,
}

impl Server {
    pub fn start(answer: impl FnMut(&Seen) -> Response + Send + 'static) -> Self {
        let (answer, seen) = (Arc::new(Mutex::new(answer)), Arc::new(Mutex::new(Vec::new())));
        let log = seen.clone();
        let app = axum::Router::new().fallback(
            move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
                let request =
                    Seen { method, uri, headers, body: body.parse().unwrap_or(Value::String(body)) };
                log.lock().unwrap().push(request.clone());
                std::future::ready(answer.lock().unwrap()(&request))
            },
        );
        let routes = Routes::serve(app);
        let url = format!("http://{}", routes.address);
        Self { url, seen, _routes: routes }
    }

    /// Lists the model `m`, issues tokens, and leaves calls to `answer`, which gets their number from 0.
    pub fn calling(mut answer: impl FnMut(usize) -> Response + Send + 'static) -> Self {
        let mut numbers = 0..;
        Self::start(move |request| match request.uri.path() {
            _ if request.is_call() => answer(numbers.next().unwrap()),
            "/identity/token" => ok(json!({ "access_token": "issued-token", "expires_in": 3600 })),
            _ => ok(json!({ "data": [{ "id": "m", "context_length": 32_768 }] })),
        })
    }

    /// Answers each call with a spec.
    pub fn planning(api: &'static str) -> Self {
        Self::calling(move |_| spec(api))
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn calls(&self) -> Vec<Seen> {
        self.seen().into_iter().filter(Seen::is_call).collect()
    }
}

pub fn ok(body: Value) -> Response {
    axum::Json(body).into_response()
}

pub fn refuse(status: u16, error: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), axum::Json(json!({ "error": error }))).into_response()
}

/// What only a plan that came from [`spec`] says.
pub const DESCRIPTION: &str = "naïve 🙂";

/// An API's stream from the adapters' fixtures, with a spec as its text. It reports 120 tokens in and 45 out.
pub fn spec(api: &str) -> Response {
    let agents = json!([{ "id": "poet", "role": "Poet", "goal": "Write poems." }]);
    let tasks = json!([{ "id": "write", "description": "Write a poem.", "agent_id": "poet", "expected_output": "A poem." }]);
    let start =
        format!(r#"{{"name":"poems","agents":{agents},"tasks":{tasks},"description":"#).replace('"', "\\\"");
    let stream =
        std::fs::read_to_string(repository().join(format!("crates/llm/fixtures/{api}/answer.txt"))).unwrap();
    stream.replace(r#"{\"summary\":"#, &start).into_response()
}

/// The start of a Chat Completions stream.
pub const BEGUN: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"Half an answer\"}}]}\n\n";

/// A stream that begins, and then stays open and silent.
pub fn stall() -> Response {
    Body::from_stream(stream::iter([Ok::<_, Infallible>(BEGUN)]).chain(stream::pending())).into_response()
}
