//! Results go to standard output; progress and errors go to standard error.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::process::ExitCode;

use serde::Serialize;
use tenon_engine::verify::{EvidenceStatus, ExampleStatus};
use tenon_engine::{Assessment, Error, ErrorKind, Verdict};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a command's one result: `value` with `--json`, otherwise what `plain` makes of it.
    pub fn result<T: Serialize>(self, value: &T, plain: impl FnOnce(&T) -> String) {
        let text = if self.json { json(value) } else { printable(&plain(value)) };
        if !text.is_empty() {
            // A reader that has gone, as with `| head`, is no error. A full disk must not pass for success.
            if let Err(cause) = writeln!(io::stdout(), "{}", text.trim_end())
                && cause.kind() != io::ErrorKind::BrokenPipe
            {
                self.note(format_args!(
                    "error: Cannot write the result: {cause}.\nhint: Send it somewhere else."
                ));
                std::process::exit(2);
            }
        }
    }

    /// Prints one line of progress.
    pub fn note(self, text: impl Display) {
        let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
    }

    /// Prints an error's cause and next step, and gives its exit status.
    pub fn error(self, error: &Error) -> ExitCode {
        self.result(&serde_json::json!({ "error": error }), |_| String::new());
        self.explain(error)
    }

    /// The same on standard error alone, for a command that prints a result of its own.
    pub fn explain(self, error: &Error) -> ExitCode {
        self.note(format_args!("error: {error}\nhint: {}", error.hint));
        ExitCode::from(match error.kind {
            ErrorKind::Unavailable => 3,
            ErrorKind::Stopped | ErrorKind::Internal => 1,
            _ => 2,
        })
    }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the engine's types are plain data")
}

/// Text from models and projects must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

pub fn status(verdict: Verdict) -> ExitCode {
    ExitCode::from(u8::from(!verdict.is_success()))
}

/// A verdict with its basis, its evidence, and whatever is simulated, manual, unmet, assumed or skipped.
pub fn describe(assessment: &Assessment) -> String {
    let basis = assessment.basis.map(|basis| format!(" (basis: {})", json(&basis).trim_matches('"')));
    let mut text = format!("Verdict: {}{}\n", assessment.verdict.as_str(), basis.unwrap_or_default());
    let mut line = |label: &str, item: &dyn Display| {
        let _ = writeln!(text, "  {label:<10} {item}");
    };
    for evidence in &assessment.evidence {
        let label = match evidence.status {
            EvidenceStatus::Holds => "ok",
            EvidenceStatus::Missing => "missing",
            EvidenceStatus::Fails => "fails",
        };
        line(label, &evidence.detail);
    }
    for example in &assessment.examples {
        let (label, note) = match (example.status, &example.actual, &example.test) {
            (ExampleStatus::Passed, ..) => ("passed", String::new()),
            (ExampleStatus::Asserted, _, test) => {
                ("asserted", format!(", by {}", test.as_deref().unwrap_or_default()))
            }
            (status, actual, _) => (
                if status == ExampleStatus::Failed { "failed" } else { "not run" },
                actual.as_ref().map(|actual| format!(", got {actual}")).unwrap_or_default(),
            ),
        };
        line(
            label,
            &format!("{} -> {}{note}", example.call, example.expected).replace('\n', "\n             "),
        );
    }
    for finding in &assessment.findings {
        line(if finding.is_error() { "error" } else { "warning" }, finding);
    }
    for mutant in assessment.mutants.iter().flat_map(|score| &score.survivors) {
        line(
            "survived",
            &format_args!("{}:{}: {} -> {}", mutant.path, mutant.line, mutant.before, mutant.after),
        );
    }
    for amendment in &assessment.amendments {
        line("amended", &format_args!("{}: {}", amendment.path, amendment.reason));
    }
    let lists = [
        ("simulated", &assessment.simulated),
        ("manual", &assessment.manual),
        ("unmet", &assessment.unmet),
        ("assumed", &assessment.assumptions),
        ("skipped", &assessment.skipped),
    ];
    for (label, items) in lists {
        items.iter().for_each(|item| line(label, item));
    }
    if assessment.changed_tests.iter().any(|test| !test.accepted) {
        line(
            "next",
            &"If those changes to tests are meant, run tenon verify with --accept and their names or files.",
        );
    }
    if assessment.without_isolation {
        line("note", &"This verdict was reached without isolation.");
    }
    text + &assessment.summary
}
