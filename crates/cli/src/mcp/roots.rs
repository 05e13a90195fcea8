//! The folders that the client lets a call use.
#![expect(deprecated, reason = "the protocol is retiring roots, but clients that give them rely on them")]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;
use tenon_engine::{Error, Result};
use url::Url;

const QUESTION: &str = "roots";
const PATIENCE: Duration = Duration::from_secs(20);

/// The client's roots, or the working folder if it has none. `None` means that it must be [asked](ask) first.
///
/// They are read afresh for each call, so a root that was withdrawn is gone at once.
pub async fn of(
    request: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Option<Result<Vec<PathBuf>>> {
    let listed = if context.client_capabilities().is_none_or(|client| client.roots.is_none()) {
        Ok(ListRootsResult::new(Vec::new()))
    } else if context.protocol_version().is_none_or(|version| version.has_initialize()) {
        let answer = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await;
        answer.map_err(unknown).and_then(|answer| answer.map_err(unknown))
    } else {
        let answer = request.input_responses.as_ref()?.get(QUESTION)?;
        serde_json::from_value(answer.clone()).map_err(unknown)
    };
    Some(listed.and_then(|listed| {
        if listed.roots.is_empty() {
            return Ok(vec![std::env::current_dir().map_err(unknown)?]);
        }
        Ok(listed.roots.iter().filter_map(|root| Url::parse(&root.uri).ok()?.to_file_path().ok()).collect())
    }))
}

/// From protocol 2026-07-28 on, a server asks by answering a call with a question, and the client calls again.
pub fn ask() -> InputRequiredResult {
    let question = InputRequest::ListRoots(ListRootsRequest::default());
    InputRequiredResult::from_input_requests([(QUESTION.to_owned(), question)].into())
}

fn unknown(cause: impl std::fmt::Display) -> Error {
    let message = format!("No path can be used, because the roots are not known: {cause}.");
    Error::input(
        "no_roots",
        message,
        "Have the client answer roots/list, or start Tenon in a folder that exists.",
    )
}
