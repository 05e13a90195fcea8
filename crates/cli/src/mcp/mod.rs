//! `tenon mcp`: the engine as tools for another agent, on standard input and output.

mod execution;
mod projects;
mod roots;
mod tools;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt as _};
use serde_json::json;
use tenon_engine::runs::RunOptions;
use tenon_engine::{CancellationToken, Code, Engine, Error, LocalPath, Result};
use tokio::sync::mpsc;

const INSTRUCTIONS: &str = "Tenon turns a description into a software project and computes a verdict from \
    what ran. Only `verified` and `validated` are successes; report any other verdict as it is. Use `verify` \
    to judge any folder of code, and `run_command` or `run_tests` to run code in a sandbox with no network. \
    Paths are relative to the first root, and must stay inside the roots.";

struct Server {
    engine: Engine,
    /// The model, the sandbox and the budget are the user's to choose, so no tool takes them.
    options: RunOptions,
    /// Those that the user named, which take the place of the client's.
    roots: Vec<PathBuf>,
}

/// One call of a tool.
struct Call<'a> {
    engine: &'a Engine,
    options: &'a RunOptions,
    roots: Result<Vec<PathBuf>>,
    cancel: CancellationToken,
    progress: mpsc::UnboundedSender<String>,
}

impl Call<'_> {
    fn place(&self, path: &Path) -> Result<LocalPath> {
        LocalPath::within(self.roots.as_ref().map_err(Error::clone)?, path)
    }

    fn tell(&self, line: &str) {
        // The receiver outlives the call.
        let _ = self.progress.send(line.into());
    }
}

pub async fn run(roots: &[PathBuf], options: RunOptions, engine: &Engine) -> Result<ExitCode> {
    let server = Server { engine: engine.clone(), options, roots: roots::named(roots)? };
    match server.serve(rmcp::transport::stdio()).await {
        Ok(service) => drop(service.waiting().await.map_err(Error::internal)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(cause) => {
            let hint = "Have an MCP client start `tenon mcp`; it is not for typing at.";
            return Err(Code::NoMcpClient.error(format!("The MCP session did not start: {cause}."), hint));
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tenon", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(roots) = roots::of(&self.roots, &request, &context).await else {
            return Ok(roots::ask().into());
        };
        let (progress, mut lines) = mpsc::unbounded_channel();
        let call = Call {
            engine: &self.engine,
            options: &self.options,
            roots,
            cancel: context.ct.clone(),
            progress,
        };
        let work =
            async move { tools::call(&call, &request.name, request.arguments.unwrap_or_default()).await };
        let report = async {
            let mut step = 0.0;
            while let Some(line) = lines.recv().await {
                step += 1.0;
                let Some(token) = context.meta.get_progress_token() else { continue };
                // A client that has gone needs no progress.
                let _ = context
                    .peer
                    .notify_progress(ProgressNotificationParam::new(token, step).with_message(line))
                    .await;
            }
        };
        Ok(match tokio::join!(work, report).0 {
            Ok(value) if value["ok"] == false || !value["error"].is_null() => {
                CallToolResult::structured_error(value)
            }
            Ok(value) => CallToolResult::structured(value),
            Err(error) if tools::is_unknown(&error) => {
                return Err(ErrorData::invalid_params(error.message, None));
            }
            Err(error) => CallToolResult::structured_error(json!({ "error": error })),
        }
        .into())
    }
}
