//! Who may call what. A remote caller is refused whatever would hand it the user's keys or files.
//!
//! It may name any address for a model. The operation knows its [`Caller`], and sends no key of the user's there.

use crate::execution::{SandboxChoice, StartProgram};
use crate::models::ChangeSettings;
use crate::runs::{ResumeRun, RunOptions, StartRun};
use crate::verify::Verify;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// The user at this machine, in the window.
    Local,
    /// Whoever holds the token of `tenon serve`.
    Remote,
}

/// What a remote caller asked for and may not do, to follow the words "cannot".
type Refusal = Option<&'static str>;

impl Caller {
    pub(crate) fn check<Request>(self, rule: fn(&Request) -> Refusal, request: &Request) -> Result<()> {
        match (self, rule(request)) {
            (Self::Local, _) | (Self::Remote, None) => Ok(()),
            (Self::Remote, Some(what)) => Err(Error::input(
                "local_only",
                format!("A request over HTTP cannot {what}."),
                "Do that in Tenon's window or on the command line.",
            )),
        }
    }
}

pub(crate) fn anyone<Request>(_: &Request) -> Refusal {
    None
}

pub(crate) fn start_run(request: &StartRun) -> Refusal {
    unisolated(request.options.sandbox)
}

pub(crate) fn resume_run(request: &ResumeRun) -> Refusal {
    unisolated(request.options.sandbox)
}

/// For the options that a resumed run remembers. Whoever resumes it may have edited its plan or its files.
pub(crate) fn remembered(options: &RunOptions) -> Refusal {
    unisolated(options.sandbox).map(|_| "go on with a run whose sandbox is off, unless it names a sandbox")
}

pub(crate) fn verify(request: &Verify) -> Refusal {
    unisolated(request.options.sandbox)
}

pub(crate) fn start_program(request: &StartProgram) -> Refusal {
    let grants = request.grants.clone().unwrap_or_default();
    if grants.env.iter().flatten().any(|grant| !grant.contains('=')) {
        return Some("give a program your keys or variables by name, only as NAME=value");
    }
    unisolated(if grants.display == Some(true) { Some(SandboxChoice::None) } else { request.sandbox })
}

pub(crate) fn set_settings(request: &ChangeSettings) -> Refusal {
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
