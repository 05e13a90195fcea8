//! The results of one file's drafts beside those of its code, and what follows from them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use itertools::Itertools as _;

use super::subjects::not_compared;
use super::votes::{MAJORITY, Vote, tally};
use super::{Input, Subject};
use crate::examples::literal::Literal;
use crate::examples::{Example, ExampleResult, squashed};
use crate::text::count;

#[derive(Debug, Clone)]
pub struct Comparison {
    pub subject: Subject,
    pub inputs: Vec<Input>,
    /// Those that can be used.
    pub drafts: Vec<Draft>,
    /// For each of the others, why not.
    pub unusable: Vec<String>,
    /// One for each input, once the code has run.
    pub(super) code: Vec<Vote>,
    /// The functions whose code gave two results for one call.
    unsteady: BTreeSet<String>,
    /// By input: what a test expected that was removed on the drafts' word, if that is known.
    pub(super) disputed: BTreeMap<usize, Vote>,
}

#[derive(Debug, Clone)]
pub struct Draft {
    pub text: String,
    pub(super) votes: Vec<Vote>,
}

/// A call on which the drafts agree with each other, and not with the code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Opposition<'a> {
    pub input: &'a Input,
    pub agreed: &'a str,
    pub code: &'a str,
}

/// Where the drafts stand on one input.
#[derive(Debug, PartialEq)]
pub(super) enum Stance<'a> {
    /// None of them, or the code, gave a result that counts.
    Silent,
    Confirms,
    Opposes {
        agreed: &'a Vote,
        drafts: usize,
    },
    /// `is_firm`: two readings have two drafts each, so no further draft can settle it.
    Split {
        is_firm: bool,
    },
}

impl Comparison {
    pub fn new(subject: Subject, inputs: Vec<Input>) -> Self {
        let (drafts, unusable, code, unsteady, disputed) = Default::default();
        Self { subject, inputs, drafts, unusable, code, unsteady, disputed }
    }

    /// What each implementation is run on: every input, and then every input again in the opposite order, which shows
    /// a result that depends on chance or on earlier calls.
    pub fn calls(&self) -> Vec<Example> {
        self.inputs.iter().chain(self.inputs.iter().rev()).map(Input::as_example).collect()
    }

    /// Takes in the calls of `tests` that were written since, each a name and its source. Says whether any is new, in
    /// which case the code and the drafts must run again.
    pub fn add_tests(&mut self, tests: &[(String, String)]) -> bool {
        let before = self.inputs.len();
        for new in Input::all(&self.subject, &[], tests, "").into_iter().filter(|input| !input.is_made) {
            match self.inputs.iter_mut().find(|known| squashed(&known.call) == squashed(&new.call)) {
                Some(known) => {
                    known.tests.extend(new.tests);
                    known.expected.extend(new.expected);
                    known.is_made = false;
                }
                None => self.inputs.push(new),
            }
        }
        self.inputs.len() > before
    }

    /// Takes the results of [`Self::calls`].
    pub fn set_code(&mut self, source: &str, results: &[ExampleResult]) {
        (self.code, self.unsteady) = self.votes(source, results);
    }

    pub fn add_draft(&mut self, text: String, results: &[ExampleResult]) {
        let (votes, _) = self.votes(&text, results);
        match votes.iter().any(Vote::is_reading) {
            true => self.drafts.push(Draft { text, votes }),
            false => self.unusable.push("It crashes, hangs or gives no steady result.".into()),
        }
    }

    /// For code that fails: what it gives raises no question, but a test that was removed still does.
    pub fn keep_disputes_only(&mut self) {
        let others = self.code.iter_mut().enumerate().filter(|(at, _)| !self.disputed.contains_key(at));
        others.for_each(|(_, vote)| *vote = Vote::Unknown);
    }

    pub fn forget_drafts(&mut self) {
        (self.drafts, self.unusable) = Default::default();
    }

    fn votes(&self, source: &str, results: &[ExampleResult]) -> (Vec<Vote>, BTreeSet<String>) {
        let vote = |at: usize| results.get(at).map_or(Vote::Unknown, |result| Vote::of(result, source));
        let total = self.inputs.len();
        let differs = |at: &usize| match [vote(*at), vote(2 * total - 1 - at)] {
            [first, again] => first.is_reading() && again.is_reading() && !first.is_like(&again),
        };
        let unsteady =
            BTreeSet::from_iter((0..total).filter(differs).map(|at| self.inputs[at].function.clone()));
        // A function that gives nothing for any call works by its effects.
        let gives_values = |function: &String| {
            let mut own = self.inputs.iter().positions(|input| input.function == *function).map(vote);
            own.any(|vote| matches!(vote, Vote::Value(_, value) if value != Literal::Null))
        };
        let counted = self.inputs.iter().map(|input| &input.function).unique();
        let counted = counted.filter(|name| !unsteady.contains(*name) && gives_values(name)).collect_vec();
        let own = |(at, input): (usize, &Input)| {
            if counted.contains(&&input.function) { vote(at) } else { Vote::Unknown }
        };
        (self.inputs.iter().enumerate().map(own).collect(), unsteady)
    }

    pub(super) fn readings(&self, at: usize) -> Vec<(&Vote, usize)> {
        tally(self.drafts.iter().map(|draft| &draft.votes[at]))
    }

    /// The reading that the drafts agree on, and how many hold it.
    fn agreed(&self, at: usize) -> Option<(&Vote, usize)> {
        match self.readings(at)[..] {
            [only] => Some(only),
            [first @ (_, MAJORITY..), (_, 1), ..] => Some(first),
            _ => None,
        }
    }

    pub(super) fn stance(&self, at: usize) -> Stance<'_> {
        let (code, readings) = (self.code.get(at).unwrap_or(&Vote::Unknown), self.readings(at));
        match self.agreed(at) {
            _ if *code == Vote::Unknown || readings.is_empty() => Stance::Silent,
            Some((agreed, _)) if agreed.is_like(code) => Stance::Confirms,
            // The verdict holds the code to the example itself.
            _ if self.inputs[at].is_users => Stance::Silent,
            Some((agreed, drafts @ 2..)) => Stance::Opposes { agreed, drafts },
            _ => Stance::Split { is_firm: readings.get(1).is_some_and(|(_, drafts)| *drafts > 1) },
        }
    }

    pub fn made(&self) -> usize {
        self.drafts.len() + self.unusable.len()
    }

    /// Whether one more draft could change what follows. `allowed` is how many to make at least and at most.
    pub fn wants_draft(&self, allowed: &RangeInclusive<usize>) -> bool {
        let stances = (0..self.inputs.len()).map(|at| self.stance(at)).collect_vec();
        let is_open = |stance: &Stance| {
            matches!(stance, Stance::Split { .. } | Stance::Opposes { drafts: ..MAJORITY, .. })
        };
        let is_in_doubt = stances.iter().any(is_open) && !stances.contains(&Stance::Split { is_firm: true });
        // One unusable draft is replaced. A model that gives more of them would give more still.
        let lacks_drafts = self.drafts.len() < *allowed.start() && self.made() <= *allowed.start();
        let is_comparable = self.subject.functions.iter().any(|it| !self.unsteady.contains(&it.name));
        is_comparable && self.made() < *allowed.end() && (lacks_drafts || is_in_doubt)
    }

    pub fn oppositions(&self) -> Vec<Opposition<'_>> {
        let opposition = |(at, input)| {
            let Stance::Opposes { agreed, .. } = self.stance(at) else { return None };
            let code = if let Vote::Crash(crash) = &self.code[at] { crash } else { self.code[at].text() };
            Some(Opposition { input, agreed: agreed.text(), code })
        };
        self.inputs.iter().enumerate().filter_map(opposition).collect()
    }

    /// Whether `draft` gives what the drafts agree on, wherever they do.
    pub fn is_typical(&self, draft: &Draft) -> bool {
        let agrees =
            |(at, vote): (usize, &Vote)| self.agreed(at).is_none_or(|(agreed, _)| agreed.is_like(vote));
        draft.votes.iter().enumerate().all(agrees)
    }

    /// If the drafts oppose a test, which `failing` of them fail and `passing` pass: what they give for its calls.
    pub fn against_test(&self, test: &str, failing: usize, passing: usize) -> Option<Vec<Example>> {
        let is_opposed = matches!((failing, passing), (2.., 0) | (MAJORITY.., 1));
        let own = self.inputs.iter().positions(|input| input.tests.iter().any(|name| name == test));
        let agreed = own.filter(|at| !self.readings(*at).is_empty()).map(|at| {
            Some(Example { result: self.agreed(at)?.0.text().into(), ..self.inputs[at].as_example() })
        });
        agreed.collect::<Option<_>>().filter(|_| is_opposed)
    }

    /// Keeps a question open about a test that is to go with no correction. Says whether it has a call to ask about.
    pub fn dispute(&mut self, test: &str, expects_error: bool) -> bool {
        let own = self
            .inputs
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.is_users && it.tests.iter().any(|name| name == test));
        let opposed = |(at, input): (usize, &Input)| {
            let agreed = self.agreed(at)?.0;
            let expected = input
                .expected
                .iter()
                .filter_map(|text| Some(Vote::Value(text.clone(), Literal::parse(text)?)));
            let error = (expects_error && input.expected.is_empty()).then_some(Vote::Refusal);
            Some((at, expected.chain(error).find(|vote| !vote.is_like(agreed)).unwrap_or(Vote::Unknown)))
        };
        let found = own.filter_map(opposed).find_or_first(|(_, expected)| expected.is_reading());
        found.map(|(at, expected)| self.disputed.insert(at, expected)).is_some()
    }

    /// What the drafts showed, if they found no fault with the code.
    pub fn agreement(&self) -> Option<String> {
        let stances =
            (0..self.inputs.len()).map(|at| self.stance(at)).filter(|it| *it != Stance::Silent).collect_vec();
        (!stances.is_empty()
            && self.disputed.is_empty()
            && stances.iter().all(|stance| *stance == Stance::Confirms))
        .then(|| {
            let (drafts, inputs) =
                (count(self.drafts.len(), "independent draft"), count(stances.len(), "input"));
            format!(
                "{} was compared with {drafts} on {inputs}, and nothing is in dispute.",
                self.subject.path
            )
        })
    }

    /// What was not compared, as sentences.
    pub fn gaps(&self) -> Vec<String> {
        let (path, mut gaps) = (&self.subject.path, Vec::new());
        if !self.unusable.is_empty() {
            let (number, all) = (self.unusable.len(), count(self.made(), "draft"));
            gaps.push(format!(
                "{number} of {all} of {path} could not be used. {}",
                self.unusable.iter().unique().join(" ")
            ));
        }
        let is_compared = |name: &String| {
            let mut own = self.inputs.iter().positions(|input| input.function == *name);
            own.any(|at| self.stance(at) != Stance::Silent)
        };
        let left = self.subject.functions.iter().filter(|function| !is_compared(&function.name)).cloned();
        let (unsteady, others): (Vec<_>, Vec<_>) = left.partition(|it| self.unsteady.contains(&it.name));
        gaps.extend(not_compared(&unsteady, "the same call does not always give the same result"));
        if self.made() == 0 || !self.drafts.is_empty() {
            gaps.extend(not_compared(&others, "no call with plain values gave a result to compare"));
        }
        gaps
    }
}
