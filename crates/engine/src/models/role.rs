//! The parts that a model plays. Each can have a model of its own.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(crate) enum Role {
    Planner,
    Analyzer,
    Tester,
    Writer,
    Debugger,
    Reviewer,
    Judge,
    Drafter,
}

/// Their names in the settings, in events and in the `X-Tenon-Role` header.
pub const ROLES: [&str; 8] =
    ["planner", "analyzer", "tester", "writer", "debugger", "reviewer", "judge", "drafter"];

impl Role {
    pub fn name(self) -> &'static str {
        ROLES[self as usize]
    }

    /// Whether it is shown the user's images. The others work from failures and tests, and each showing is paid for.
    pub fn sees_images(self) -> bool {
        !matches!(self, Self::Debugger | Self::Judge)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
