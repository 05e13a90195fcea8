//! How much a run may spend on doubt.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    /// No drafts and no review.
    Low,
    #[default]
    Medium,
    High,
}

impl Effort {
    /// How many drafts of a file are made: while all agree, and at most.
    pub fn drafts(self) -> RangeInclusive<usize> {
        match self {
            Self::Low => 0..=0,
            Self::Medium => 2..=5,
            Self::High => 4..=7,
        }
    }

    /// The most rounds of repair.
    pub fn rounds(self) -> usize {
        match self {
            Self::Low => 3,
            Self::Medium => 8,
            Self::High => 12,
        }
    }
}
