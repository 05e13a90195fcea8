//! The adapters against a scripted server, over real HTTP.

mod adapters;
mod faults;
mod forms;
mod images;
mod real;
mod server;

use std::path::Path;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use self::server::Server;
use crate::{Client, Endpoint, Outcome, Profile, Progress, Request, Secret, Watch, providers};

const KEY: &str = "sk-planted-7c1e9f42";
/// Generous, since no test should depend on the machine's speed.
const PATIENCE: Duration = Duration::from_secs(300);

fn fixture(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)).unwrap()
}

/// A request with one tool, and the same with a schema instead.
fn requests() -> (Request, Request) {
    let both: Request = serde_json::from_str(&fixture("conversation.json")).unwrap();
    (Request { schema: None, ..both.clone() }, Request { tools: Vec::new(), ..both })
}

fn endpoint(server: &Server) -> Endpoint {
    let mut endpoint = Endpoint::new(server.url.clone(), Some(Secret::new(KEY)), PATIENCE);
    let token_url = server.url.join("/identity/token").unwrap();
    endpoint.options = [("project".into(), "p-1".into()), ("token_url".into(), token_url.into())].into();
    endpoint
}

fn profile() -> Profile {
    Profile {
        model: "m".into(),
        context_tokens: 100_000,
        max_output_tokens: 50_000,
        reasoning_tokens: 0,
        must_call: false,
    }
}

fn client_at(api: &str, endpoint: Endpoint) -> Client {
    let mut client = Client::new(providers::find(api).unwrap(), endpoint, profile());
    client.backoff = Duration::from_millis(1);
    client
}

fn client(api: &str, server: &Server) -> Client {
    client_at(api, endpoint(server))
}

async fn call(client: &Client, request: &Request) -> (Outcome, Vec<Progress>) {
    let mut seen = Vec::new();
    let cancel = &CancellationToken::new();
    let watch = Watch { progress: &mut |progress| seen.push(progress), cancel, affordable: &|_| u32::MAX };
    (client.call("writer", request, watch).await, seen)
}

/// The text that a listener is left with.
fn shown(progress: &[Progress]) -> String {
    progress.iter().fold(String::new(), |text, progress| match progress {
        Progress::Delta(more) => text + more,
        Progress::Waiting { .. } => String::new(),
    })
}
