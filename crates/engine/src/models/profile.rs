//! All that the loop does differently for different models.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::analysis::Mend;
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProfileName {
    Small,
    Capable,
}

/// Up to this many billion parameters, a model is small.
const SMALL_BILLIONS: f64 = 10.0;

impl ProfileName {
    /// By the size in the model's name, else by its family, else by the size of its file.
    pub(super) fn of(id: &str, file_bytes: Option<u64>) -> Self {
        static SIZE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[-:_/ ]e?(\d+(?:\.\d+)?)([bm])\b").expect("a constant pattern"));
        let id = id.to_lowercase();
        let named = SIZE.captures(&id).and_then(|size| {
            size[1].parse::<f64>().ok().map(|number| if &size[2] == "m" { 0.0 } else { number })
        });
        let family = ["granite", "smol", "tinyllama", "phi"].iter().any(|name| id.starts_with(name));
        // At four bits, a billion parameters take about 0.6 GB.
        let billions = named.or(family.then_some(0.0)).or(file_bytes.map(|bytes| bytes as f64 / 6e8));
        if billions.is_some_and(|size| size <= SMALL_BILLIONS) { Self::Small } else { Self::Capable }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub context_tokens: u32,
    pub has_tools: bool,
    /// The most that a request shows besides the user's own text.
    pub input_tokens: usize,
    /// The most that one tool call answers.
    pub read_bytes: usize,
    /// The most replies in one conversation.
    pub turns: usize,
    pub files_per_task: usize,
    /// Every role may look around the project, and makes its share of a change in one long conversation.
    pub explores: bool,
    pub mends: Vec<Mend>,
}

impl Profile {
    pub(super) fn new(name: ProfileName, context_tokens: u32, has_tools: bool) -> Self {
        let small = Self {
            context_tokens,
            has_tools,
            input_tokens: 48_000,
            read_bytes: 4_000,
            turns: 12,
            files_per_task: 1,
            explores: false,
            mends: Mend::ALL.into(),
        };
        match name {
            ProfileName::Small => small,
            ProfileName::Capable => Self {
                input_tokens: 96_000,
                read_bytes: (context_tokens as usize * 3 / 8).clamp(4_000, 32_000),
                turns: 80,
                // Each file of a reply takes a part of the context, and a call of its own.
                files_per_task: if has_tools { (context_tokens as usize / 16_000).clamp(1, 4) } else { 1 },
                explores: has_tools,
                mends: vec![Mend::ContradictedExample],
                ..small
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_capable_unless_it_is_known_to_be_small() {
        let small = ["granite3.3:2b", "Qwen/Qwen3-8B-Instruct", "smollm2:135m", "gemma3n:e4b", "granite"];
        let capable =
            ["m", "claude-sonnet-4-5", "gpt-4o-mini", "qwen3-coder:30b", "Qwen3-30B-A3B", "phi4:14b"];
        assert_eq!(small.map(|id| ProfileName::of(id, None)), [ProfileName::Small; 5]);
        assert_eq!(capable.map(|id| ProfileName::of(id, None)), [ProfileName::Capable; 6]);
        let by_file = [2, 19].map(|gigabytes| ProfileName::of("coder:latest", Some(gigabytes << 30)));
        assert_eq!(by_file, [ProfileName::Small, ProfileName::Capable]);
    }
}
