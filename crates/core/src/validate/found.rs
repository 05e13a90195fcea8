//! Findings, of which only as many are kept as will be listed.

use crate::Finding;
use crate::text::count;

/// More findings than this are counted and not listed.
const MAX_LISTED: usize = 200;

#[derive(Default)]
pub(super) struct Found {
    pub kept: Vec<Finding>,
    unlisted: usize,
}

impl From<Vec<Finding>> for Found {
    fn from(kept: Vec<Finding>) -> Self {
        Self { kept, unlisted: 0 }
    }
}

impl Found {
    /// Adds findings about one file, which may come in any order.
    pub fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            self.kept.push(finding);
            if self.kept.len() > 2 * MAX_LISTED {
                self.sort_by_place();
                self.trim();
            }
        }
    }

    pub fn sort_by_place(&mut self) {
        self.kept.sort_by_key(|finding| (finding.line, finding.column));
    }

    /// These findings, and then `later`.
    pub fn and(mut self, later: impl Into<Self>) -> Self {
        let later = later.into();
        self.kept.extend(later.kept);
        self.unlisted += later.unlisted;
        if self.kept.len() > 2 * MAX_LISTED {
            self.trim();
        }
        self
    }

    fn trim(&mut self) {
        self.kept.sort_by_key(|finding| finding.severity);
        self.unlisted += self.kept.len().saturating_sub(MAX_LISTED);
        self.kept.truncate(MAX_LISTED);
    }

    /// Errors first, and not more than a person can read.
    pub fn listed(mut self) -> Vec<Finding> {
        self.trim();
        if self.unlisted > 0 {
            self.kept
                .push(Finding::warning("validate", format!("And {}.", count(self.unlisted, "more finding"))));
        }
        self.kept
    }
}
