//! The folders that a call may use.
#![expect(deprecated, reason = "the protocol is retiring roots, but clients that give them rely on them")]

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;
use tenon_engine::{Code, Error, Result};
use url::Url;

const QUESTION: &str = "roots";
const PATIENCE: Duration = Duration::from_secs(20);

/// The folders of `--root`, each of which must exist.
pub fn named(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let root = |folder: &PathBuf| {
        std::path::absolute(folder).ok().filter(|folder| folder.is_dir()).ok_or_else(|| {
            let message = format!("The root {} is not a folder.", folder.display());
            Code::BadRoot.error(message, "Give --root the whole path of a folder that exists.")
        })
    };
    folders.iter().map(root).collect()
}

/// The user's roots, else the client's, else the working folder. `None` means that the client must be
/// [asked](ask) first.
///
/// The client's are read afresh for each call, so a root that was withdrawn is gone at once.
pub async fn of(
    named: &[PathBuf],
    request: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Option<Result<Vec<PathBuf>>> {
    if !named.is_empty() {
        return Some(Ok(named.into()));
    }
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
            return Ok(vec![working_folder()?]);
        }
        Ok(listed.roots.iter().filter_map(|root| Url::parse(&root.uri).ok()?.to_file_path().ok()).collect())
    }))
}

/// Many clients start their servers in the home folder or at the top of the disk, which the user did not choose.
fn working_folder() -> Result<PathBuf> {
    let folder = std::env::current_dir().map_err(unknown)?;
    let real = folder.canonicalize().map_err(unknown)?;
    // The home folder's path may lead through a link, and then has folders above it both before and after.
    let leads_here = |above: &Path| above.canonicalize().is_ok_and(|above| above.starts_with(&real));
    if real.parent().is_none() || std::env::home_dir().is_some_and(|home| home.ancestors().any(leads_here)) {
        let message = format!(
            "No path can be used: the client gave no roots, and Tenon was started in {}, which holds the whole \
             home folder.",
            folder.display()
        );
        let hint = "Have the client start `tenon mcp --root DIR`, or start it in a project's folder.";
        return Err(Code::NoRoots.error(message, hint));
    }
    Ok(folder)
}

/// From protocol 2026-07-28 on, a server asks by answering a call with a question, and the client calls again.
pub fn ask() -> InputRequiredResult {
    let question = InputRequest::ListRoots(ListRootsRequest::default());
    InputRequiredResult::from_input_requests([(QUESTION.to_owned(), question)].into())
}

fn unknown(cause: impl std::fmt::Display) -> Error {
    let message = format!("No path can be used, because the roots are not known: {cause}.");
    Code::NoRoots.error(message, "Have the client answer roots/list, or start `tenon mcp --root DIR`.")
}
