//! The evidence from independent drafts: a question that they raised keeps a verdict open until the user answers it.

use itertools::Itertools as _;

use super::EvidenceStatus::Missing;
use super::{Evaluation, EvidenceKind, Part};
use crate::agreement::Question;
use crate::text::words;

impl Part {
    pub fn open_questions(&self) -> impl Iterator<Item = &Question> {
        self.questions.iter().filter(|question| question.is_open(&self.examples))
    }
}

impl Evaluation {
    pub(super) fn record_questions(&mut self, part: &Part) {
        // A later change may have taken the function away.
        let is_defined = |question: &&Question| {
            let name = question.call.as_deref().and_then(|call| words(call).next());
            self.sources.product.texts().any(|(_, text)| words(text).any(|word| Some(word) == name))
        };
        let open = part.open_questions().filter(is_defined).cloned().collect_vec();
        if !open.is_empty() {
            let asked = open.iter().map(|question| format!("{}: {}", question.id, question.text)).join(" ");
            let detail =
                format!("The request was read in more than one way, so the code is a guess. {asked}");
            self.record(EvidenceKind::Agreement, Missing, detail);
        }
        self.assessment.questions.extend(open);
        self.assessment.assumptions.extend_from_slice(&part.assumptions);
    }
}
