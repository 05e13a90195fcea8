//! Starts a project's real server, and loads its real page against it.

use tenon_core::verdict::{ApiCall, Crossing, Visit};

use super::bridge::Bridge;
use super::jobs::within;
use super::mirror::{read_out, reset_out};
use super::smoke::{NO_BROWSER, TIME, free_ports, get, request_target};
use super::workbench::{CommandResult, Workbench};
use crate::{Files, Result};

/// A part that is installed in `bench`, and its smoke check.
pub(crate) struct Served<'a> {
    pub bench: Workbench,
    pub files: Files,
    pub args: &'a [String],
    pub path: &'a str,
}

pub(crate) async fn cross(page: &Served<'_>, server: &Served<'_>) -> Result<Crossing> {
    let [server_port, page_port, entrance] = free_ports()?;
    let server_path = request_target(server.path);
    let stopped = |visit, ran: CommandResult| Crossing {
        visit,
        server_path: server_path.clone(),
        server_output: ran.output(),
    };
    // The time that a server has to answer does not allow for compiling it.
    let built = server.bench.build(&server.files).await?;
    if !built.ok() {
        return Ok(stopped(Visit::ServerDown, built));
    }
    let state = &mut *server.bench.lock().await;
    let mut job = state.program(server.args);
    job.env.insert("PORT".into(), server_port.to_string());
    let process = state.start(job).await?;

    let ports = process.ports.clone();
    let visiting = async {
        if tokio::time::timeout(TIME, get(ports.clone(), server_port, &server_path)).await.is_err() {
            return Ok(Visit::ServerDown);
        }
        visit(page, page_port, &Bridge::new(ports, server_port, entrance), &server_path).await
    };
    let (visit, ran) = server.bench.shared.finish_or_stop(process, visiting).await?;
    Ok(stopped(visit.transpose()?.unwrap_or(Visit::ServerDown), ran))
}

async fn visit(page: &Served<'_>, port: u16, bridge: &Bridge, server_path: &str) -> Result<Visit> {
    let (shared, state) = (&page.bench.shared, &mut *page.bench.lock().await);
    if let Err(failure) = state.prepare(&page.files).await? {
        return Ok(Visit::Loaded { calls: Vec::new(), errors: Some(failure.output()) });
    }
    let mut job = within(state.program(page.args), TIME);
    job.env.insert("PORT".into(), port.to_string());

    let mut has_browser = false;
    if let Some(browse) = &shared.pack.manifest().commands.page {
        let mut browsing = job.clone();
        browsing.argv = state.job(browse, &[&[request_target(page.path)], &job.argv[..]].concat()).argv;
        reset_out(&*state.space, Vec::new()).await?;
        let process = state.start(bridge.around(state, browsing)).await?;
        let _open = bridge.open(process.ports.clone());
        let ran = shared.finish(process).await?;
        let listed = read_out(&*state.space).await?;
        let calls = listed.text("calls.json").and_then(|text| serde_json::from_str(text).ok());
        let calls: Vec<ApiCall> = calls.unwrap_or_default();
        has_browser = ran.status != Some(NO_BROWSER);
        if has_browser && !(ran.ok() && calls.is_empty()) {
            return Ok(Visit::Loaded { calls, errors: (!ran.ok()).then(|| ran.output()) });
        }
    }

    let process = state.start(bridge.around(state, job)).await?;
    let open = bridge.open(process.ports.clone());
    let asking = get(process.ports.clone(), port, server_path);
    let (answer, ran) = shared.finish_or_stop(process, asking).await?;
    // A path that is not passed on is answered too, with the page itself.
    let status = answer.map(|answer| answer.status).filter(|_| open.was_used());
    Ok(Visit::ProxyOnly { has_browser, status, output: ran.output() })
}
