//! What only someone at this machine may choose, because it would hand a caller the user's keys or files.

use axum::http::StatusCode;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_engine::execution::{SandboxChoice, StartProgram};
use tenon_engine::models::ChangeSettings;
use tenon_engine::runs::{ResumeRun, StartRun};
use tenon_engine::verify::Verify;

use super::failure::{Failure, Reply};

/// A request is read as the engine will read it. One that cannot be read is left for the engine to refuse.
pub fn check(operation: &str, request: &Value) -> Reply<()> {
    fn read<T: DeserializeOwned>(request: &Value) -> Option<T> {
        T::deserialize(request).ok()
    }
    let refused = match operation {
        "start_run" | "plan" => read(request).and_then(|run: StartRun| unisolated(run.options.sandbox)),
        "resume_run" => read(request).and_then(|run: ResumeRun| unisolated(run.options.sandbox)),
        "verify" => read(request).and_then(|verify: Verify| unisolated(verify.options.sandbox)),
        "start_program" => read(request).and_then(program),
        "set_settings" => read(request).and_then(settings),
        _ => None,
    };
    refused.map_or(Ok(()), |what| {
        let message = format!("A request over HTTP cannot {what}.");
        let hint = "Do that in Tenon's window or on the command line.";
        Err(Failure::refusal(StatusCode::FORBIDDEN, "local_only", message, hint))
    })
}

fn unisolated(sandbox: Option<SandboxChoice>) -> Option<&'static str> {
    (sandbox == Some(SandboxChoice::None)).then_some("turn the sandbox off")
}

fn program(request: StartProgram) -> Option<&'static str> {
    let grants = request.grants.unwrap_or_default();
    if grants.env.iter().flatten().any(|grant| !grant.contains('=')) {
        return Some("give a program your keys or variables by name, only as NAME=value");
    }
    unisolated(if grants.display == Some(true) { Some(SandboxChoice::None) } else { request.sandbox })
}

fn settings(request: ChangeSettings) -> Option<&'static str> {
    request.changes.iter().filter(|(_, value)| !value.is_null()).find_map(|(name, value)| {
        let text = value.as_str().unwrap_or_default().trim().to_lowercase();
        match name.rsplit('.').next() {
            Some("sandbox") => unisolated(text.parse().ok()),
            Some("editor") if value != "" => Some("name a command to run"),
            Some("key_variable") if value != "" => Some("name a variable to read"),
            _ => None,
        }
    })
}
