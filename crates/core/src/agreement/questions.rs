//! What only the user can decide: a call for which the implementations give different results.

use std::cmp::Reverse;

use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::comparison::Stance;
use super::votes::{AN_ERROR, Vote};
use super::{Comparison, Input};
use crate::examples::compare::ExpectedError;
use crate::examples::literal::{Literal, is_plain, quoted};
use crate::examples::{Example, squashed};
use crate::{Code, Result};

const MOST_QUESTIONS: usize = 3;
/// The answer that leaves a call's result open.
pub const ANY: &str = "any";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Question {
    /// `Q1`, `Q2` and so on.
    pub id: String,
    pub text: String,
    /// The answers to choose from, starting with what the code gives now. Another may be given too.
    pub options: Vec<String>,
    /// The call whose result is asked for, if the question is of that kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub call: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub answer: Option<String>,
}

/// An input that is in dispute.
struct Candidate<'a> {
    input: &'a Input,
    /// The code's result, and then the others.
    options: Vec<&'a Vote>,
    /// Which of those each draft gives, and last the code.
    sides: Vec<Option<usize>>,
    is_of_removed_test: bool,
}

impl<'a> Candidate<'a> {
    fn of(comparison: &'a Comparison, at: usize) -> Option<Self> {
        let (code, expected) = (comparison.code.get(at)?, comparison.disputed.get(&at));
        if expected.is_none() && matches!(comparison.stance(at), Stance::Silent | Stance::Confirms) {
            return None;
        }
        let mut options = Vec::from_iter(Some(code).filter(|code| **code != Vote::Unknown));
        for vote in comparison.readings(at).into_iter().map(|(vote, _)| vote).chain(expected) {
            if vote.is_reading() && !options.iter().any(|known| known.is_like(vote)) {
                options.push(vote);
            }
        }
        let side = |vote: &Vote| options.iter().position(|it| vote.is_reading() && it.is_like(vote));
        let sides = comparison.drafts.iter().map(|draft| side(&draft.votes[at])).chain([Some(0)]).collect();
        Some(Self { input: &comparison.inputs[at], options, sides, is_of_removed_test: expected.is_some() })
    }

    /// How many pairs of implementations its answer tells apart.
    fn separates(&self) -> usize {
        self.sides.iter().flatten().array_combinations().filter(|[a, b]| a != b).count()
    }

    fn question(&self, number: usize) -> Question {
        let (call, options) =
            (&self.input.call, self.options.iter().map(|vote| vote.text().to_owned()).collect_vec());
        let shown = |option: &String| if option == AN_ERROR { option.clone() } else { format!("`{option}`") };
        // An error reads best at the end.
        let mut shown = options.iter().sorted_by_key(|option| *option == AN_ERROR).map(shown).collect_vec();
        let last = if shown.len() > 1 { shown.pop() } else { None };
        let text = format!(
            "What should `{call}` give: {}, or {}?",
            shown.join(", "),
            last.as_deref().unwrap_or("something else")
        );
        Question { id: format!("Q{number}"), text, options, call: Some(call.clone()), answer: None }
    }
}

/// The questions that separate the most drafts, numbered after `last`. Of the calls that part them alike, the first
/// stands for all.
pub fn ask(comparisons: &[Comparison], last: usize) -> Vec<Question> {
    let all = comparisons.iter().flat_map(|it| (0..it.inputs.len()).filter_map(|at| Candidate::of(it, at)));
    let ranked = all.sorted_by_key(|it| (Reverse(it.separates()), it.input.is_made));
    let distinct = ranked.unique_by(|it| {
        (&it.input.function, it.sides.clone(), it.is_of_removed_test.then_some(&it.input.call))
    });
    (last + 1..).zip(distinct.take(MOST_QUESTIONS)).map(|(number, it)| it.question(number)).collect()
}

impl Question {
    /// `name` is its id, or the number in that.
    pub fn is_called(&self, name: &str) -> bool {
        [self.id.as_str(), self.id.trim_start_matches('Q')]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(name.trim()))
    }

    /// With `typed` as its answer: an option, which a shell may have left without its quotes, another value, an error,
    /// or [`ANY`].
    pub fn answered(&self, typed: &str) -> Result<Self> {
        let typed = typed.trim().trim_matches('`');
        let text_of = |option: &String| {
            if let Some(Literal::Text(text)) = Literal::parse(option) { Some(text) } else { None }
        };
        let value = Literal::parse(typed).filter(Literal::is_plain);
        let chosen =
            self.options.iter().find(|it| *it == typed || value.is_some() && Literal::parse(it) == value);
        let chosen = chosen
            .or(self.options.iter().find(|it| text_of(it).as_deref() == Some(typed) && !typed.is_empty()));
        let answer = match chosen {
            Some(option) => option.clone(),
            None if typed.eq_ignore_ascii_case(ANY) => ANY.into(),
            None if is_plain(typed) || ExpectedError::parse(typed).is_some() => typed.into(),
            // One word may be a text that lost its quotes. Several are more likely a description.
            None if typed.split_whitespace().count() == 1
                && self.options.iter().any(|it| text_of(it).is_some()) =>
            {
                quoted(typed)
            }
            None => {
                let hint = format!(
                    "Answer with {}, another value as code writes it, or {ANY} if it does not matter.",
                    self.options.join(", ")
                );
                return Err(Code::BadAnswer
                    .error(format!("{typed:?} is no result that {} can be held to.", self.id), hint));
            }
        };
        Ok(Self { answer: Some(answer), ..self.clone() })
    }

    /// Its answer, which binds like an example of the user's.
    pub fn example(&self) -> Option<Example> {
        let result = self.answer.clone().filter(|answer| answer != ANY)?;
        Some(Example { requirement: String::new(), call: self.call.clone()?, result })
    }

    /// Whether neither an answer nor one of the user's `examples` settles it.
    pub fn is_open(&self, examples: &[Example]) -> bool {
        let call = self.call.as_deref().map(squashed);
        self.answer.is_none() && examples.iter().all(|example| Some(squashed(&example.call)) != call)
    }
}
