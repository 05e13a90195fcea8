//! Files with conflicts have no verdict: nothing has judged the bytes that a merge left.

use tenon_core::changes::Conflict;
use tenon_core::text::count;

use super::{Project, Standing};
use crate::{Assessment, Code, Error, File, Files, Finding, ProjectPath};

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

/// What an export with conflicts writes in place of each file of the project that states a verdict.
pub(super) fn withhold_reports(files: &Files, conflicts: &[Conflict]) -> Files {
    let notices = [
        (
            ".tenon/report.md",
            "# No verdict\n\nThese files were exported with conflicts, so the project's report does not apply to them.\n\
             Resolve the conflicts, then run `tenon verify` on this folder.\n",
        ),
        (".tenon/execution_result.json", "{\n  \"verdict\": \"unchecked\",\n  \"basis\": null\n}\n"),
    ];
    let replace = |(path, notice): (&str, &'static str)| {
        let (path, report) = files.get_key_value(path).filter(|(_, report)| !report.link)?;
        Some((path.clone(), File { bytes: notice.into(), ..report.clone() }))
    };
    notices.into_iter().filter(|_| !conflicts.is_empty()).filter_map(replace).collect()
}

impl Project {
    /// Takes the verdict out of this reply if there are conflicts, and lists those. The stored verdict stays.
    pub fn withhold_verdict(&mut self, conflicts: &[Conflict]) {
        let mut all = [conflicts, &self.conflicts()[..]].concat();
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all.dedup_by(|a, b| a.path == b.path);
        if let Some(assessment) = unresolved(&all) {
            self.summary.standing = Standing::from(&assessment);
            self.assessment = assessment;
        }
    }

    /// The conflicts that are shown in place of its verdict.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let conflict = |finding: &Finding| {
            let path = ProjectPath::new(finding.path.clone()?).ok()?;
            Some(Conflict { path, detail: finding.message.clone() })
        };
        self.assessment
            .findings
            .iter()
            .filter(|finding| finding.check == CHECK)
            .filter_map(conflict)
            .collect()
    }
}
