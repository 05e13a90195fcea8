//! Which evidence a verdict needs.

use super::{Basis, EvidenceKind};

/// A [`Basis`], with the two ways of coming by a change told apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Criteria {
    Plan,
    Spec,
    TestsOnly,
    /// A change that Tenon made to a plan, so it has a receipt.
    Refinement,
    /// Anybody's change to a repository.
    Change,
}

impl Criteria {
    pub fn basis(self) -> Basis {
        match self {
            Self::Plan => Basis::Plan,
            Self::Spec => Basis::Spec,
            Self::TestsOnly => Basis::TestsOnly,
            Self::Refinement | Self::Change => Basis::Change,
        }
    }

    /// Whether the tests are other people's, who never promised that they run in a sandbox.
    pub fn is_foreign(self) -> bool {
        matches!(self, Self::TestsOnly | Self::Change)
    }

    /// Whether a project cannot be `verified` without evidence of this kind.
    pub fn requires(self, kind: EvidenceKind) -> bool {
        use EvidenceKind as Kind;
        let has_receipt = matches!(self, Self::Plan | Self::Refinement);
        match kind {
            Kind::Tests => true,
            // Only disagreement lowers a verdict.
            Kind::Agreement => false,
            Kind::Validators => self != Self::TestsOnly,
            Kind::EarlierTests => self.basis() == Basis::Change,
            Kind::Stubs => has_receipt || self == Self::TestsOnly,
            Kind::Mutants | Kind::Tampering => self != Self::Spec,
            Kind::LockedTests | Kind::Requirements | Kind::EntryPoint | Kind::Examples | Kind::Review => {
                has_receipt
            }
        }
    }
}
