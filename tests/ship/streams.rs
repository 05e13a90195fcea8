//! The WebSockets.

use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use futures_util::StreamExt as _;
use serde_json::{Value, json};
use tenon_tests::{Answer, ScriptedModel, Server};
use tokio_tungstenite::tungstenite::client::IntoClientRequest as _;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use crate::{TEAM, planned_by, serve, spec, text};

struct Socket<'a>(&'a Server, WebSocketStream<MaybeTlsStream<tokio::net::TcpStream>>);

impl<'a> Socket<'a> {
    /// A refusal gives its status.
    fn open(server: &'a Server, path: &str, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let mut request = format!("ws://{}{path}", server.host).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        match server.runtime.block_on(connect_async(request)) {
            Ok((socket, _)) => Ok(Self(server, socket)),
            Err(Error::Http(refusal)) => Err(refusal.status().as_u16()),
            Err(other) => panic!("{other}"),
        }
    }

    fn of_run(server: &'a Server, run: &Value, after: u64) -> Self {
        let path = format!("/api/runs/{}/stream?after={after}", text(run, "id"));
        Self::open(server, &path, &[("authorization", &server.bearer())]).unwrap()
    }
}

impl Iterator for Socket<'_> {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let next = async { tokio::time::timeout(Duration::from_secs(300), self.1.next()).await };
        match self.0.runtime.block_on(next).unwrap().unwrap().unwrap() {
            Message::Text(text) => Some(serde_json::from_str(&text).unwrap()),
            Message::Close(Some(frame)) if u16::from(frame.code) == 1000 => None,
            other => panic!("{other:?}"),
        }
    }
}

/// A model that gives its plan only when told to.
fn held_model() -> (ScriptedModel, mpsc::Sender<()>) {
    let (release, held) = mpsc::channel();
    let model = ScriptedModel::start(move |_| {
        let _ = tokio::task::block_in_place(|| held.recv());
        Answer::json(spec("streamed"))
    });
    (model, release)
}

fn stored(server: &Server, run: &Value) -> Vec<Value> {
    serde_json::from_value(server.get(&format!("/api/runs/{}/events", text(run, "id"))).json()).unwrap()
}

#[test]
fn a_client_that_reconnects_gets_exactly_what_it_missed() {
    let ((model, release), (server, _home)) = (held_model(), serve(&[]));
    let run = server.post("/api/runs", planned_by(&model)).json();
    let steady = Socket::of_run(&server, &run, 0);
    let mut seen = Vec::new();
    for event in Socket::of_run(&server, &run, 0) {
        seen.push(event.clone());
        if event["kind"] == "call_started" {
            break;
        }
    }
    drop(release);
    assert_eq!(server.ended(&run)["verdict"], "validated");
    let missed: Vec<_> = Socket::of_run(&server, &run, seen.len() as u64).collect();
    assert_eq!(missed.last().unwrap()["kind"], "ended");
    assert_eq!([seen, missed].concat(), stored(&server, &run));

    let (deltas, events): (Vec<_>, Vec<_>) = steady.partition(|event| event["kind"] == "delta");
    assert_eq!(events, stored(&server, &run));
    assert_eq!(
        deltas.iter().map(|delta| text(delta, "text")).collect::<String>(),
        spec("streamed").to_string()
    );
    assert_eq!(Socket::of_run(&server, &run, events.len() as u64).count(), 0);
}

#[test]
fn a_run_of_another_process_can_be_followed_even_if_that_dies() {
    let (server, home) = serve(&[]);
    for dies in [false, true] {
        let (model, release) = held_model();
        let mut command = home.command(&["new", TEAM, "--fresh"]);
        let mut other =
            command.args(model.args()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let active = || server.get("/api/runs?active=true").json().get(0).cloned().ok_or_else(String::new);
        let run = tenon_tests::poll(tenon_tests::PATIENCE, active).unwrap();
        let socket = Socket::of_run(&server, &run, 0);
        if dies {
            other.kill().unwrap();
        }
        drop(release);
        assert_eq!(other.wait().unwrap().success(), !dies);
        assert_eq!(socket.collect::<Vec<_>>(), stored(&server, &run));
        assert_eq!(server.ended(&run)["state"], if dies { "stopped" } else { "done" });
    }
}

#[test]
fn a_client_that_stops_reading_holds_up_no_run() {
    // Together, far more than the system buffers for one socket.
    const RUNS: usize = 12;
    const PADDING: usize = 1_000_000;
    let model = ScriptedModel::start(|_| Answer::text(format!("{}{}", spec("padded"), " ".repeat(PADDING))));
    let (server, _home) = serve(&[]);
    let mut stalled = Socket::open(&server, "/api/notices", &[("authorization", &server.bearer())]).unwrap();
    for _ in 0..RUNS {
        assert_eq!(server.run(planned_by(&model))["verdict"], "validated");
    }
    let mut received = 0;
    while received < RUNS * PADDING {
        received += stalled.next().unwrap().to_string().len();
    }
}

#[test]
fn a_socket_takes_the_token_or_one_ticket_and_no_foreign_origin() {
    let (server, _home) = serve(&[]);
    let (bearer, issued) = (server.bearer(), server.post("/api/tickets", json!({})).json());
    let path = format!("/api/notices?ticket={}", text(&issued, "ticket"));
    assert_eq!(Socket::open(&server, "/api/notices", &[]).err(), Some(401));
    assert_eq!(Socket::open(&server, &path, &[("origin", "http://example.test")]).err(), Some(403));
    let mut socket = Socket::open(&server, &path, &[]).unwrap();
    assert_eq!(Socket::open(&server, &path, &[]).err(), Some(401));
    assert_eq!(
        Socket::open(&server, "/api/runs/nothing/stream", &[("authorization", &bearer)]).err(),
        Some(404)
    );

    server.post("/api/set_settings", json!({ "changes": { "theme": "dark" } })).is(200);
    assert_eq!(socket.next().unwrap()[0], json!({ "type": "library_changed" }));
}
