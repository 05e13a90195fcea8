//! Who is asking.

use crate::{Code, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// The user at this machine, in the window.
    Local,
    /// Whoever holds the token of `tenon serve`.
    Remote,
}

/// What a remote caller asked for and may not do, to follow the words "cannot".
pub(crate) type Refusal = Option<&'static str>;

impl Caller {
    pub(crate) fn check<Request>(self, rule: fn(&Request) -> Refusal, request: &Request) -> Result<()> {
        match (self, rule(request)) {
            (Self::Local, _) | (Self::Remote, None) => Ok(()),
            (Self::Remote, Some(what)) => Err(Code::LocalOnly.error(
                format!("A request over HTTP cannot {what}."),
                "Do that in Tenon's window or on the command line.",
            )),
        }
    }
}
