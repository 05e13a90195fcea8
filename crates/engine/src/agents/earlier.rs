//! A project's changes are a conversation: each run knows what was asked before it, and what came of that.

use itertools::Itertools as _;
use serde::Serialize;
use tenon_core::analysis::Analysis;
use tenon_core::text::head_and_tail;

use crate::Verdict;

/// How many of the latest are recalled, besides the first, which sets a project's rules.
const RECALLED: usize = 10;
const FIRST_BYTES: usize = 8_000;
const LATER_BYTES: usize = 2_000;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Exchange {
    /// With the guidance that the user added to it.
    pub request: String,
    outcome: String,
    assumptions: Vec<String>,
}

impl Exchange {
    /// `verdict` is that of the version that the request led to.
    pub fn new(request: String, plan: &Analysis, verdict: Option<Verdict>) -> Self {
        let paths = plan.files.iter().map(|file| &file.path).take(20).join(", ");
        let outcome = match (&plan.answer, &plan.question, verdict) {
            (Some(answer), ..) => format!("Answered: {answer}"),
            (_, Some(question), _) => format!("Asked in return: {question}"),
            (.., Some(verdict)) => {
                format!("{} Files: {paths}. Verdict: {}.", plan.objective, verdict.as_str())
            }
            _ => format!("Files: {paths}."),
        };
        Self { request, outcome: head_and_tail(&outcome, LATER_BYTES), assumptions: plan.assumptions.clone() }
    }

    /// As many of `all`, oldest first, as are recalled.
    pub fn recalled(mut all: Vec<Self>) -> Vec<Self> {
        if all.len() > RECALLED + 1 {
            all.drain(1..all.len() - RECALLED);
        }
        for (index, exchange) in all.iter_mut().enumerate() {
            exchange.request =
                head_and_tail(&exchange.request, if index == 0 { FIRST_BYTES } else { LATER_BYTES });
        }
        all
    }
}
