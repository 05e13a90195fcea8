//! A verdict for a pull request: one screen of it, in which text from the repository stays text.

use std::fmt::Write as _;

use itertools::Itertools as _;

use super::{Assessment, EvidenceStatus, Verdict};
use crate::text::{count, head_and_tail};
use crate::{Finding, Severity};

const MAX_REMARKS: usize = 15;
const MAX_LINE_BYTES: usize = 400;

/// A finding or a surviving mutant, at its place.
pub struct Remark<'a> {
    pub severity: Severity,
    pub path: Option<&'a str>,
    pub line: Option<u32>,
    pub message: String,
    /// A surviving mutant's code, before and after.
    pub change: Option<(&'a str, &'a str)>,
}

/// What a reviewer should look at, with what decides the verdict first.
pub fn remarks(assessment: &Assessment) -> Vec<Remark<'_>> {
    let is_decisive =
        |finding: &&Finding| finding.is_error() || ["earlier_tests", "coverage"].contains(&&*finding.check);
    fn of_finding(Finding { severity, path, line, message, hint, .. }: &Finding) -> Remark<'_> {
        let message = std::iter::once(message).chain(hint).join(" ");
        Remark { severity: *severity, path: path.as_deref(), line: *line, message, change: None }
    }
    let survivors = assessment.mutants.iter().flat_map(|score| &score.survivors).map(|survivor| Remark {
        severity: Severity::Warning,
        path: Some(&survivor.path),
        line: Some(survivor.line),
        message: "No test notices this change:".into(),
        change: Some((&survivor.before, &survivor.after)),
    });
    let (first, last): (Vec<_>, Vec<_>) = assessment.findings.iter().partition(is_decisive);
    let first = first.into_iter().sorted_by_key(|finding| finding.severity).map(of_finding);
    first.chain(survivors).chain(last.into_iter().map(of_finding)).collect()
}

/// On one line, between more backticks than it has in a row.
fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// A sentence, with each word that could be markup, a mention or a link set as code.
fn prose(text: &str) -> String {
    let word = |word: &str| {
        let own = word.trim_end_matches(['.', ',', ':', ';']);
        let is_plain = own.chars().all(|c| c.is_alphanumeric() || "'%()".contains(c));
        if is_plain { word.to_owned() } else { code(own) + &word[own.len()..] }
    };
    head_and_tail(text, MAX_LINE_BYTES).split_whitespace().map(word).join(" ")
}

pub fn markdown(assessment: &Assessment) -> String {
    let mut text = format!("### Tenon: {}\n\n", assessment.verdict.as_str());
    let worst =
        if assessment.verdict == Verdict::Failing { EvidenceStatus::Fails } else { EvidenceStatus::Missing };
    let reasons = assessment.evidence.iter().filter(|evidence| evidence.status == worst).map(|it| &it.detail);
    // Where the tests did not run, all else is missing for the same reason, which the summary gives once.
    let reasons = if assessment.tests.is_some() { reasons.take(4).collect() } else { Vec::new() };
    for reason in if reasons.is_empty() { vec![&assessment.summary] } else { reasons } {
        let _ = writeln!(text, "{}\n", prose(reason));
    }
    let remarks = remarks(assessment);
    for Remark { path, line, message, change, .. } in remarks.iter().take(MAX_REMARKS) {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = path.map(|path| code(&format!("{path}{line}")) + " ").unwrap_or_default();
        let change = change.map(|(before, after)| format!(" {} → {}", code(before), code(after)));
        let _ = writeln!(text, "- {place}{}{}", prose(message), change.unwrap_or_default());
    }
    if remarks.len() > MAX_REMARKS {
        let _ = writeln!(text, "- {} more; `--json` lists them all.", remarks.len() - MAX_REMARKS);
    }
    let mut figures = Vec::new();
    figures
        .extend(assessment.tests.iter().map(|report| format!("{} run", count(report.tests.len(), "test"))));
    let score = assessment.mutants.iter().filter(|score| score.tried > 0);
    figures.extend(
        score.map(|score| format!("{} of {} caught", score.caught, count(score.tried as usize, "mutant"))),
    );
    figures.extend(assessment.without_isolation.then(|| "without isolation".into()));
    if assessment.changed_tests.iter().any(|test| !test.accepted) {
        figures.push("`--accept TEST` lets an earlier test go".into());
    }
    format!("{}\n\n{}", text.trim_end(), figures.join(" · ")).trim_end().into()
}
