//! What one implementation gave for a call, and what several gave together.

use crate::examples::literal::Literal;
use crate::examples::{ExampleResult, ExampleStatus};
use crate::text::words;

/// How an error stands among a question's options. An example reads it as any error.
pub(super) const AN_ERROR: &str = "an error";
/// Against this many drafts that agree, a lone other result is a slip and no second reading.
pub(super) const MAJORITY: usize = 3;
/// Two ways to work out a fraction differ in its last digits.
const TOLERANCE: f64 = 1e-9;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Vote {
    /// As the language prints it.
    Value(String, Literal),
    /// An error that the source names, so its author meant it.
    Refusal,
    /// Any other error, or no end.
    Crash(String),
    /// The call was not made, or gave what cannot be compared.
    Unknown,
}

impl Vote {
    /// `result` is that of a call which expected nothing, made into `source`.
    pub fn of(result: &ExampleResult, source: &str) -> Self {
        let actual = result.actual.clone().unwrap_or_default();
        let is_named = |kind| words(source).any(|word| word == kind);
        match result.status {
            ExampleStatus::Passed => {
                Literal::parse(&actual).map_or(Self::Unknown, |it| Self::Value(actual, it))
            }
            ExampleStatus::Failed if actual.split_once(':').is_some_and(|(kind, _)| is_named(kind)) => {
                Self::Refusal
            }
            ExampleStatus::Failed => Self::Crash(actual),
            _ => Self::Unknown,
        }
    }

    /// Whether it shows how its author read the request.
    pub fn is_reading(&self) -> bool {
        matches!(self, Self::Value(..) | Self::Refusal)
    }

    /// All errors are alike: which one to raise is seldom what a request leaves open.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value(_, one), Self::Value(_, other)) => are_alike(one, other),
            (Self::Refusal | Self::Crash(_), Self::Refusal | Self::Crash(_)) => true,
            _ => false,
        }
    }

    /// As the result of an example.
    pub fn text(&self) -> &str {
        if let Self::Value(text, _) = self { text } else { AN_ERROR }
    }
}

/// The different readings among `votes`, each with how many hold it, the commonest first.
pub(super) fn tally<'a>(votes: impl Iterator<Item = &'a Vote>) -> Vec<(&'a Vote, usize)> {
    let mut readings = Vec::<(&Vote, usize)>::new();
    for vote in votes.filter(|vote| vote.is_reading()) {
        match readings.iter_mut().find(|(reading, _)| reading.is_like(vote)) {
            Some((_, count)) => *count += 1,
            None => readings.push((vote, 1)),
        }
    }
    readings.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    readings
}

fn are_alike(one: &Literal, other: &Literal) -> bool {
    use Literal::{List, Map, Number, Object, Set};
    match (one, other) {
        (Number(one), Number(other)) if [one, other].iter().any(|digits| digits.contains(['.', 'e'])) => {
            let [one, other] = [one, other].map(|digits| digits.parse().unwrap_or(f64::NAN));
            (one - other).abs() <= TOLERANCE * one.abs().max(other.abs()).max(1e-3)
        }
        (List(one), List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| are_alike(a, b))
        }
        (Set(one), Set(other)) => {
            one.len() == other.len() && one.iter().all(|a| other.iter().any(|b| are_alike(a, b)))
        }
        (Map(one), Map(other)) => {
            let has =
                |(key, a): &(Literal, Literal)| other.iter().any(|(it, b)| it == key && are_alike(a, b));
            one.len() == other.len() && one.iter().all(has)
        }
        // A draft may give a plain dictionary where another gives a subclass of it.
        (Object(_, inner), other) | (other, Object(_, inner)) => are_alike(inner, other),
        _ => one == other,
    }
}
