//! Who may call what. A remote caller is refused whatever would hand it the user's keys or files.
//!
//! It may name any address for a model. The operation knows its caller, and sends no key of the user's there.

use crate::caller::Refusal;
use crate::execution::{SandboxChoice, StartProgram};
use crate::models::ChangeSettings;
use crate::runs::{AnswerQuestions, ResumeRun, StartRun};
use crate::verify::Verify;

pub(super) fn anyone<Request>(_: &Request) -> Refusal {
    None
}

pub(super) fn start_run(request: &StartRun) -> Refusal {
    unisolated(request.options.sandbox)
}

pub(super) fn resume_run(request: &ResumeRun) -> Refusal {
    unisolated(request.options.sandbox)
}

pub(super) fn answer_questions(request: &AnswerQuestions) -> Refusal {
    unisolated(request.options.sandbox)
}

pub(super) fn verify(request: &Verify) -> Refusal {
    unisolated(request.options.sandbox)
}

pub(super) fn start_program(request: &StartProgram) -> Refusal {
    let grants = request.grants.clone().unwrap_or_default();
    if grants.env.iter().flatten().any(|grant| !grant.contains('=')) {
        return Some("give a program your keys or variables by name, only as NAME=value");
    }
    unisolated(if grants.display == Some(true) { Some(SandboxChoice::None) } else { request.sandbox })
}

pub(super) fn set_settings(request: &ChangeSettings) -> Refusal {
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

fn unisolated(sandbox: Option<SandboxChoice>) -> Refusal {
    (sandbox == Some(SandboxChoice::None)).then_some("turn the sandbox off")
}
