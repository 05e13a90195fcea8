//! One mutant, and what has become of it so far.

use std::time::Duration;

use tenon_core::language::Reach;
use tenon_core::verdict::FileMutant;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Waiting,
    Caught,
    /// Caught, unless the machine was merely slow.
    Hung,
    Survived,
    /// It does not compile, or its run could not be made.
    Void,
}

/// How long a mutant's run may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// A guess at three times what its tests need, where a runner stays loaded and nothing has to be compiled.
    Short,
    Usual,
    Longest,
}

#[derive(Clone)]
pub struct Attempt {
    pub mutant: FileMutant,
    pub fate: Fate,
    pub reach: Reach,
    /// The few tests that it meets first. If it survives them, it meets all that may reach it.
    pub guess: Vec<String>,
    pub patience: Patience,
    /// How it was caught, until the real code has passed in the same way.
    pub unconfirmed: Option<Catch>,
}

#[derive(Clone)]
pub struct Catch {
    pub worker: usize,
    /// The tests that failed; none, if the run as a whole did.
    pub by: Vec<String>,
    /// What chooses the tests that have to pass on the real code. Empty for all of them.
    pub control: Vec<String>,
    pub timeout: Duration,
}

impl Attempt {
    pub fn is_caught(&self) -> bool {
        matches!(self.fate, Fate::Caught | Fate::Hung)
    }

    pub fn is_doubtful_hang(&self) -> bool {
        self.fate == Fate::Hung && self.patience != Patience::Longest
    }

    pub fn wait_longest(&mut self) {
        (self.fate, self.patience) = (Fate::Waiting, Patience::Longest);
    }

    pub fn retry_with_all_tests(&mut self) {
        (self.fate, self.reach, self.patience, self.unconfirmed) =
            (Fate::Waiting, Reach::Any, Patience::Usual, None);
        self.guess.clear();
    }

    pub fn meets_all_tests(&self) -> bool {
        self.reach == Reach::Any && self.guess.is_empty()
    }

    pub fn survived_guess(&self) -> bool {
        self.fate == Fate::Survived && !self.guess.is_empty()
    }
}
