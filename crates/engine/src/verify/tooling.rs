//! Finds the scripts and examples that the tests depend on, which makes them part of the product.

use tenon_core::verdict::{Criteria, Evaluation};

use crate::execution::{TestOptions, Workbench};
use crate::{ProjectPath, Result};

/// What is unresolved after this many runs counts as the product.
const MAX_RUNS: usize = 24;

/// Breaks all tooling at once, and bisects for as long as the tests notice.
pub(super) async fn depended_on(
    evaluation: &Evaluation,
    bench: &Workbench,
    options: &TestOptions,
) -> Result<Vec<ProjectPath>> {
    let options = TestOptions { fail_fast: evaluation.may_fail_fast(), ..options.clone() };
    let mut tooling = evaluation.sources.tooling();
    tooling.retain(|path| evaluation.criteria != Criteria::Change || evaluation.is_new(path));
    let (mut open, mut found, mut runs) = (vec![&tooling[..]], Vec::new(), 0);
    while let Some(group) = open.pop().filter(|group| !group.is_empty()) {
        if runs < MAX_RUNS {
            runs += 1;
            let report = bench.test(&evaluation.sources.with_broken(group), options.clone()).await?;
            if !evaluation.notices(&report) {
                continue;
            } else if group.len() > 1 {
                open.extend(<[_; 2]>::from(group.split_at(group.len() / 2)));
                continue;
            }
        }
        found.extend_from_slice(group);
    }
    Ok(found)
}
