//! `tenon serve`: the engine over HTTP on loopback, and the UI for a browser.

mod access;
mod failure;
mod openapi;
mod page;
mod routes;
mod slots;
mod streams;

use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::sync::Arc;

use axum::serve::ListenerExt as _;
use clap::Args;
use serde_json::json;
use tenon_engine::api::schemas::Schemas;
use tenon_engine::{Code, Engine, Error, Result};
use tokio::net::TcpListener;

use self::access::Access;
use self::slots::Slots;
use crate::output::{self, Output};
use crate::signals::told_to_end;

#[derive(Args)]
pub struct Options {
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 7866)]
    port: u16,
    /// How many runs, checks and programs may be going at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    max_runs: u16,
    /// Print the OpenAPI document instead of serving
    #[arg(long)]
    openapi: bool,
}

struct Server {
    engine: Engine,
    schemas: Schemas,
    access: Access,
    slots: Slots,
}

type Shared = Arc<Server>;

pub async fn run(options: Options, engine: &Engine, out: Output) -> Result<ExitCode> {
    let schemas = Schemas::generate();
    if options.openapi {
        out.result(&openapi::document(&schemas), output::json);
        return Ok(ExitCode::SUCCESS);
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await.map_err(|cause| {
        let message = format!("Cannot listen on port {}: {cause}.", options.port);
        Code::PortUnusable.error(message, "Choose another with --port N, or any free one with --port 0.")
    })?;
    let address = listener.local_addr().map_err(Error::internal)?;
    let access = Access::new(address.port())?;
    let url = format!("http://{address}/#token={}", access.token());
    out.result(&json!({ "url": url, "port": address.port(), "token": access.token() }), |_| url.clone());
    out.note(if page::is_built() { "Open that address in a browser." } else { page::MISSING });
    out.note("The API is under /api, for anyone who has the token. Ctrl-C stops the server.");

    let server =
        Arc::new(Server { engine: engine.clone(), schemas, access, slots: Slots::new(options.max_runs) });
    // Small messages on a WebSocket should not wait for one another. Where that cannot be set, they only lag.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::select! {
        ended = axum::serve(listener, routes::router(server.clone())) => ended.map_err(Error::internal)?,
        Ok(()) = tokio::signal::ctrl_c() => {}
        Ok(()) = told_to_end() => {}
    }
    engine.stop_programs().await;
    server.slots.close().await;
    Ok(ExitCode::SUCCESS)
}
