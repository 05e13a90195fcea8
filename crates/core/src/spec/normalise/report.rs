//! What the normaliser has to say: repairs, warnings and refusals, each at its place.

use std::cell::{Cell, RefCell};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::spec::{CHECK, RawSpec};
use crate::text::count;
use crate::{Code, Error, ErrorAction, Finding};

/// More errors than this, or more warnings, are counted and not listed.
const MAX_LISTED: usize = 50;

/// One change that the normaliser made. Repairs are shown to the user, and never written into the project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Repair {
    /// The field as it was written, such as `tasks[2].id`.
    pub field: String,
    pub message: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message)
    }
}

pub(super) struct Report<'a> {
    raw: &'a RawSpec,
    repairs: RefCell<Vec<Repair>>,
    findings: RefCell<Vec<Finding>>,
    errors: Cell<usize>,
    warnings: Cell<usize>,
}

impl<'a> Report<'a> {
    pub fn new(raw: &'a RawSpec) -> Self {
        Self { raw, repairs: <_>::default(), findings: <_>::default(), errors: 0.into(), warnings: 0.into() }
    }

    pub fn add(&self, finding: Finding) {
        let seen = if finding.is_error() { &self.errors } else { &self.warnings };
        if seen.replace(seen.get() + 1) < MAX_LISTED {
            let field = finding.field.clone().filter(|field| !field.is_empty());
            self.findings.borrow_mut().push(self.raw.locate(Finding { field, ..finding }));
        }
    }

    pub fn refuse(&self, field: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) {
        self.add(Finding::error(CHECK, message).hint(hint).field(field));
    }

    pub fn warn(&self, field: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) {
        self.add(Finding::warning(CHECK, message).hint(hint).field(field));
    }

    pub fn repair(&self, field: &str, message: impl Into<String>) {
        let place = self.raw.root.place_of(field);
        self.repairs.borrow_mut().push(Repair {
            field: field.into(),
            message: message.into(),
            line: place.map(|place| place.line),
            column: place.map(|place| place.column),
        });
    }

    pub fn has_errors(&self) -> bool {
        self.errors.get() > 0
    }

    /// Whether a further error would go unlisted, and so is not worth a search for the nearest name.
    pub fn is_full(&self) -> bool {
        self.errors.get() >= MAX_LISTED
    }

    pub fn refusal(&self) -> Error {
        let errors = self.errors.get();
        let mut message = format!("{} has {}", self.raw.name().unwrap_or("The spec"), count(errors, "error"));
        if errors > MAX_LISTED {
            message += &format!("; these are the first {MAX_LISTED}");
        }
        let hint = "Correct the spec and try again. `tenon schema` describes every field.";
        Code::InvalidSpec
            .error(message + ".", hint)
            .with_action(ErrorAction::CorrectPlan)
            .with_findings(self.sorted_findings())
    }

    pub fn finish(&self) -> (Vec<Repair>, Vec<Finding>) {
        let (mut repairs, mut warnings) = (self.repairs.take(), self.sorted_findings());
        repairs.sort_by_key(|repair| (repair.line, repair.column));
        if let Some(more @ 1..) = self.warnings.get().checked_sub(MAX_LISTED) {
            warnings.push(Finding::warning(CHECK, format!("And {}.", count(more, "more warning"))));
        }
        (repairs, warnings)
    }

    fn sorted_findings(&self) -> Vec<Finding> {
        let mut findings = self.findings.take();
        findings.sort_by_key(|finding| (finding.severity, finding.line, finding.column));
        findings
    }
}
