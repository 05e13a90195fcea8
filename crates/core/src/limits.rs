//! The sizes past which input is refused at once.

use crate::{Code, Result};

const MB: u64 = 1_000_000;

#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub max: u64,
    subject: &'static str,
    /// The limit as people read it.
    shown: &'static str,
    hint: &'static str,
}

pub const PROMPT_BYTES: Limit = Limit {
    max: 2 * MB,
    subject: "The prompt, with its attachments,",
    shown: "2 MB",
    hint: "Shorten it, or attach only the parts that matter.",
};
pub const ATTACHMENT_BYTES: Limit = Limit {
    max: 50 * MB,
    subject: "The file",
    shown: "50 MB",
    hint: "Attach only the pages or the parts that matter.",
};
pub const PDF_TEXT_BYTES: Limit =
    Limit { subject: "The PDF's text", hint: ATTACHMENT_BYTES.hint, ..PROMPT_BYTES };
pub const IMAGE_BYTES: Limit = Limit {
    max: 10 * MB,
    subject: "The size of the attached images",
    shown: "10 MB",
    hint: "Attach fewer images, or crop them to the parts that matter.",
};
pub const IMAGES: Limit =
    Limit { max: 20, subject: "The number of attached images", shown: "20", ..IMAGE_BYTES };
pub const SPEC_BYTES: Limit =
    Limit { max: 5 * MB, subject: "The spec", shown: "5 MB", hint: "Split it into several projects." };
pub const AGENTS: Limit = Limit { max: 500, shown: "500 agents", ..SPEC_BYTES };
pub const TASKS: Limit = Limit { max: 2_000, shown: "2,000 tasks", ..SPEC_BYTES };
pub const PROJECT_BYTES: Limit = Limit {
    max: 500 * MB,
    subject: "The project",
    shown: "500 MB",
    hint: "List data and build output in .gitignore, or choose a smaller folder.",
};
pub const PROJECT_FILES: Limit = Limit { max: 20_000, shown: "20,000 files", ..PROJECT_BYTES };

impl Limit {
    pub fn check(&self, amount: u64) -> Result<()> {
        if amount <= self.max {
            return Ok(());
        }
        Err(Code::OverLimit
            .error(format!("{} is over the limit of {}.", self.subject, self.shown), self.hint))
    }
}
