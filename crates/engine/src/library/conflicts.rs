//! Files with conflicts have no verdict: nothing has judged the bytes that a merge left.

use tenon_core::changes::Conflict;
use tenon_core::text::count;

use super::{Project, VerdictSummary};
use crate::{Assessment, Code, Error, Finding, ProjectPath};

/// The check that a conflict's finding names.
const CHECK: &str = "conflicts";

fn findings(conflicts: &[Conflict]) -> Vec<Finding> {
    conflicts.iter().map(|conflict| Finding::error(CHECK, &conflict.detail).in_file(&conflict.path)).collect()
}

fn summary(conflicts: &[Conflict]) -> String {
    format!("There is no verdict for files with {} to resolve.", count(conflicts.len(), "conflict"))
}

/// The assessment to show in place of the stored one, if there are conflicts.
pub(crate) fn unresolved(conflicts: &[Conflict]) -> Option<Assessment> {
    let assessment =
        Assessment { summary: summary(conflicts), findings: findings(conflicts), ..Assessment::default() };
    (!conflicts.is_empty()).then_some(assessment)
}

/// The failure to report, if there are any conflicts.
pub fn conflict_error(conflicts: &[Conflict]) -> Option<Error> {
    conflicts.first()?;
    let hint = "Resolve them in the files, then verify those.";
    Some(Code::Conflicts.error(summary(conflicts), hint).with_findings(findings(conflicts)))
}

/// The assessment of files that a merge with the user's changes has made.
pub(super) fn merged(conflicts: &[Conflict]) -> Assessment {
    let summary = "The files are merged with your own changes, and nothing has checked the result.".into();
    unresolved(conflicts).unwrap_or(Assessment { summary, ..Assessment::default() })
}

impl Project {
    /// Takes the verdict out of this reply if there are conflicts, or the user's changes to `kept` were merged in.
    /// The stored verdict stays.
    pub fn withhold_verdict(&mut self, conflicts: &[Conflict], kept: &[ProjectPath]) {
        let mut all = [conflicts, &self.conflicts()[..]].concat();
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all.dedup_by(|a, b| a.path == b.path);
        if !all.is_empty() || !kept.is_empty() {
            self.assessment = merged(&all);
            self.summary.standing = VerdictSummary::from(&self.assessment);
        }
    }

    /// The conflicts that are shown in place of its verdict.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let conflict = |finding: &Finding| {
            let path = ProjectPath::new(finding.path.clone()?).ok()?;
            Some(Conflict { path, detail: finding.message.clone() })
        };
        let findings = self.assessment.findings.iter();
        findings.filter(|finding| finding.check == CHECK).filter_map(conflict).collect()
    }
}
