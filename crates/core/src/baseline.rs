//! Which version a change is judged against: the last that the user brought, or that succeeded.
//!
//! A failed attempt never becomes the baseline, or its regressions would be excused from then on.

use crate::verdict::Verdict;

/// The version that a new one starts from.
#[derive(Debug, Clone, Copy)]
pub struct Parent {
    pub number: u32,
    pub baseline: Option<u32>,
    pub verdict: Verdict,
    pub has_receipt: bool,
    /// Only the user has changed the project since `baseline`.
    pub is_users_work: bool,
}

/// What makes the new version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The user's own edit or pull.
    Edit,
    /// A run with a new request.
    Change,
    /// A run that goes on with the parent's request.
    Repair,
}

/// `None` if the new version is judged on its plan or on its tests alone.
pub fn after(parent: Parent, step: Step) -> Option<u32> {
    let moves = match (step, parent.baseline) {
        (Step::Repair, _) | (Step::Edit, None) => false,
        (Step::Change, None) => !parent.has_receipt,
        (Step::Edit, Some(_)) => parent.verdict.is_success(),
        (Step::Change, Some(_)) => {
            parent.verdict.is_success() || parent.is_users_work && parent.verdict != Verdict::Failing
        }
    };
    if moves { Some(parent.number) } else { parent.baseline }
}

#[cfg(test)]
mod tests {
    use super::Step::{Change, Edit, Repair};
    use super::*;
    use crate::verdict::Verdict::{Failing, Unchecked, Unproven, Validated, Verified};

    #[test]
    fn the_baseline_moves_only_to_the_users_work_or_a_verified_change() {
        // The parent is version 5. The results are for an edit, a change and a repair.
        for (what, baseline, verdict, has_receipt, is_users_work, expected) in [
            ("an import", None, Unchecked, false, true, [None, Some(5), None]),
            ("an import whose tests fail", None, Failing, false, true, [None, Some(5), None]),
            ("a project with a plan", None, Verified, true, false, [None; 3]),
            ("a verified change", Some(1), Verified, true, false, [Some(5), Some(5), Some(1)]),
            ("a change to documents", Some(1), Validated, true, false, [Some(5), Some(5), Some(1)]),
            ("a regression", Some(1), Failing, true, false, [Some(1); 3]),
            ("a change with weak tests", Some(1), Unproven, true, false, [Some(1); 3]),
            ("an edit of a failed change", Some(1), Unchecked, true, false, [Some(1); 3]),
            ("an edit of a verified change", Some(4), Unchecked, true, true, [Some(4), Some(5), Some(4)]),
            ("such an edit, found to regress", Some(4), Failing, true, true, [Some(4); 3]),
        ] {
            let parent = Parent { number: 5, baseline, verdict, has_receipt, is_users_work };
            assert_eq!([Edit, Change, Repair].map(|step| after(parent, step)), expected, "{what}");
        }
    }
}
