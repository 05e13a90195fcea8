//! The evidence from running the user's examples, and the inputs that the Reviewer reported.

use itertools::Itertools as _;

use super::EvidenceStatus::{Fails, Holds, Missing};
use super::matching::may_be_in;
use super::naming::is_case_of;
use super::{Evaluation, EvidenceKind, ReviewFinding};
use crate::Finding;
use crate::examples::{Example, ExampleResult, ExampleStatus, squashed};
use crate::language::Outcome;
use crate::text::{count, head_and_tail};

/// How many examples a sentence describes. The assessment lists them all.
const DESCRIBED: usize = 3;

impl Evaluation {
    /// Lists the examples as not yet run. Where there is nothing to run, the evidence is complete.
    pub(super) fn start_examples(&mut self) {
        self.assessment.examples = self.examples.iter().map(ExampleResult::not_run).collect();
        if self.examples.is_empty() && self.needs(EvidenceKind::Examples) {
            self.record(EvidenceKind::Examples, Holds, "No example was found in the request.");
        }
        if self.findings.is_empty() && self.needs(EvidenceKind::Review) {
            self.record(EvidenceKind::Review, Holds, "No wrong result was reported in review.");
        }
    }

    /// The inputs of the Reviewer's findings, as examples.
    pub fn reported_inputs(&self) -> Vec<Example> {
        self.findings.iter().filter_map(ReviewFinding::as_example).collect()
    }

    /// Takes the results of [`Self::examples`], after the tests' report.
    pub fn record_examples(&mut self, mut results: Vec<ExampleResult>) {
        for (result, example) in results.iter_mut().zip(&self.examples) {
            if result.status == ExampleStatus::NotRun
                && let Some(test) = self.test_asserting(example)
            {
                (result.status, result.test) = (ExampleStatus::Asserted, Some(test));
            }
        }
        let with = |status| results.iter().filter(|result| result.status == status).collect::<Vec<_>>();
        let (failed, not_run) = (with(ExampleStatus::Failed), with(ExampleStatus::NotRun));
        let all = count(results.len(), "example");
        let (status, detail) = if !failed.is_empty() {
            (
                Fails,
                format!("The code fails {} of the request's {all}: {}.", failed.len(), described(&failed)),
            )
        } else if !not_run.is_empty() {
            let detail = format!(
                "Of the request's {all}, {} could not be checked, by Tenon or by a passing test: {}.",
                not_run.len(),
                described(&not_run)
            );
            (Missing, detail)
        } else if let asserted @ 1.. = with(ExampleStatus::Asserted).len() {
            (Holds, format!("The code meets the request's {all}, {asserted} by a test that asserts it."))
        } else {
            (Holds, format!("The code meets the request's {all}."))
        };
        if !results.is_empty() {
            self.record(EvidenceKind::Examples, status, detail);
        }
        self.assessment.examples = results;
    }

    /// Takes the results of [`Self::reported_inputs`], after those of the examples.
    pub fn record_review(&mut self, results: &[ExampleResult]) {
        let (mut results, mut open, mut unchecked) = (results.iter(), Vec::new(), 0);
        for finding in &self.findings {
            let result = finding.call.as_ref().and_then(|_| results.next());
            let problem = finding.problem.trim().trim_end_matches('.');
            // The user's example of the same call outranks the Reviewer's.
            let is_overruled = |result: &ExampleResult| {
                let mut own = self.assessment.examples.iter();
                own.any(|own| {
                    own.status == ExampleStatus::Passed && squashed(&own.call) == squashed(&result.call)
                })
            };
            match result {
                Some(result) if result.status == ExampleStatus::Passed || is_overruled(result) => {}
                Some(result) if result.status == ExampleStatus::Failed => {
                    open.push(format!("{problem}: {}.", described(&[result])))
                }
                _ => {
                    let input = result
                        .map(|result| format!(" Its input: {}.", described(&[result])))
                        .unwrap_or_default();
                    let message = format!(
                        "The Reviewer reported this, and Tenon could not check it: {problem}.{input}"
                    );
                    self.assessment.findings.push(Finding::warning("review", message).in_file(&finding.file));
                    unchecked += 1;
                }
            }
        }
        let (status, detail) = match (open.is_empty(), unchecked) {
            (false, _) => (Missing, format!("What the Reviewer reported is not fixed. {}", open.join(" "))),
            (true, 0) => (Holds, "No wrong result that the Reviewer reported remains.".into()),
            (true, _) => {
                let reports = count(unchecked, "report");
                (
                    Holds,
                    format!("No reported wrong result was reproduced, but {reports} could not be checked."),
                )
            }
        };
        if !self.findings.is_empty() {
            self.record(EvidenceKind::Review, status, detail);
        }
    }

    /// The name of a passing test that asserts the example.
    fn test_asserting(&self, example: &Example) -> Option<String> {
        let cases = &self.assessment.tests.as_ref()?.tests;
        self.declared.iter().filter(|(_, test)| test.asserts).find_map(|(path, test)| {
            let text = self.sources.files.decoded(path.as_str())?;
            let mut lines = text.lines().take(test.last_line as usize).skip(test.line as usize - 1);
            example.is_asserted_in(&lines.join("\n")).then_some(())?;
            let mut runs =
                cases.iter().filter(|case| may_be_in(case, path, test) && is_case_of(case, &test.name));
            let first = runs.next().filter(|case| case.outcome == Outcome::Passed)?;
            runs.all(|case| case.outcome == Outcome::Passed).then(|| first.name.clone())
        })
    }
}

fn described(results: &[&ExampleResult]) -> String {
    let short = |text: &str| head_and_tail(text.trim(), 200).replace('\n', " ⏎ ");
    let one = |result: &&ExampleResult| {
        let wanted = if result.expected.is_empty() {
            "not crash".into()
        } else {
            format!("give {}", short(&result.expected))
        };
        let actual = result.actual.as_deref().map(|actual| {
            format!(", and gives {}", if actual.is_empty() { "nothing".into() } else { short(actual) })
        });
        format!("{} should {wanted}{}", short(&result.call), actual.unwrap_or_default())
    };
    let more = (results.len() > DESCRIBED).then(|| format!("and {} more", results.len() - DESCRIBED));
    results.iter().take(DESCRIBED).map(one).chain(more).join("; ")
}
