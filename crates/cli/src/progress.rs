//! Shows a run's events on standard error: a live line on a terminal, plain lines in a pipe.

use std::cell::RefCell;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use tenon_engine::models::Cost;
use tenon_engine::planning::Repair;
use tenon_engine::runs::{Event, EventKind, Notice, Outcome, RunId, Stage, TestStatus};
use tenon_engine::{Engine, Error, Result};
use tokio::sync::broadcast::Receiver;

use crate::output::Output;

pub struct Follower {
    notices: Receiver<Notice>,
    out: Output,
    /// Hidden unless standard error is a terminal.
    line: ProgressBar,
    call: String,
    received: usize,
    spent: Cost,
    download: String,
    /// Collects the lines, if they are not to be shown.
    transcript: Option<RefCell<Vec<String>>>,
    pub repairs: Vec<Repair>,
}

impl Follower {
    /// Listens from now on, so make it before the run starts.
    pub fn new(engine: &Engine, out: Output) -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}").expect("the template is valid");
        let line =
            ProgressBar::new_spinner().with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
        Self {
            notices: engine.subscribe(),
            out,
            line,
            call: String::new(),
            received: 0,
            spent: Cost::default(),
            download: String::new(),
            transcript: None,
            repairs: Vec::new(),
        }
    }

    pub async fn during<T>(&mut self, work: impl Future<Output = T>) -> T {
        tokio::pin!(work);
        let result = loop {
            tokio::select! {
                result = &mut work => break result,
                Ok(notice) = self.notices.recv() => self.show(notice),
            }
        };
        while let Ok(notice) = self.notices.try_recv() {
            self.show(notice);
        }
        self.line.finish_and_clear();
        result
    }

    /// Gives the error that stopped the run, if one did. Ctrl-C cancels it; a second one leaves at once.
    pub async fn until_end(&mut self, engine: &Engine, run: &str) -> Result<Option<Error>> {
        let mut cancelled = false;
        loop {
            tokio::select! {
                notice = self.notices.recv() => match notice {
                    Ok(Notice::Run { event }) if matches!(event.kind, EventKind::Ended { .. }) => {
                        self.line.finish_and_clear();
                        return Ok(if let EventKind::Ended { error, .. } = event.kind { error } else { None });
                    }
                    Ok(notice) => self.show(notice),
                    // Only the oldest notices are lost to a slow reader, and the end is the newest.
                    Err(_) => {}
                },
                Ok(()) = tokio::signal::ctrl_c() => {
                    if std::mem::replace(&mut cancelled, true) {
                        return Err(Error::cancelled());
                    }
                    engine.cancel_run(RunId { id: run.into() }).await?;
                }
            }
        }
    }

    /// The lines that these stored events showed when they happened.
    pub fn transcript(mut self, events: &[Event]) -> String {
        (self.line, self.transcript) = (ProgressBar::hidden(), Some(RefCell::default()));
        for event in events {
            match &event.kind {
                EventKind::Ended { error: Some(error), .. } => self.say(format_args!("Stopped. {error}")),
                kind => self.show_event(kind.clone()),
            }
        }
        self.transcript.unwrap_or_default().take().join("\n")
    }

    fn say(&self, text: impl std::fmt::Display) {
        match &self.transcript {
            Some(lines) => lines.borrow_mut().push(text.to_string()),
            None => self.line.suspend(|| self.out.note(text)),
        }
    }

    fn show(&mut self, notice: Notice) {
        match notice {
            Notice::Run { event } => self.show_event(event.kind),
            Notice::Download { name, done, total, .. } => {
                let share =
                    total.filter(|total| *total > 0).map(|total| format!(", {}%", done * 100 / total));
                self.line.set_message(format!("Fetching {name}{}", share.unwrap_or_default()));
                if self.download != name {
                    self.say(format_args!("  Fetching {name}"));
                    self.download = name;
                }
            }
            _ => {}
        }
    }

    fn show_event(&mut self, event: EventKind) {
        match event {
            EventKind::Stage { stage, round } => {
                let title = format!(
                    "{}{}",
                    title(stage),
                    round.map(|round| format!(", round {round}")).unwrap_or_default()
                );
                self.say(&title);
                self.line.set_message(title);
                self.line.enable_steady_tick(Duration::from_millis(120));
            }
            EventKind::Note { text } => self.say(format_args!("  {}", text.replace('\n', "\n    "))),
            EventKind::Planned { repairs, unmet } => {
                repairs.iter().for_each(|repair| self.say(format_args!("  repaired: {repair}")));
                unmet.iter().for_each(|unmet| self.say(format_args!("  unmet: {unmet}")));
                self.repairs = repairs;
            }
            EventKind::CallStarted { role, model } => {
                (self.call, self.received) = (format!("{role} ({model})"), 0);
                self.line.set_message(format!("Waiting for the {role}"));
            }
            EventKind::Delta { text } => {
                self.received += text.chars().count();
                self.line.set_message(format!("{}: {} characters", self.call, self.received));
            }
            EventKind::Waiting { seconds, reason } => {
                self.say(format_args!("  {reason} Trying again in {seconds:.1} s."))
            }
            EventKind::CallFinished { input_tokens, output_tokens, usd, .. }
                if input_tokens + output_tokens > 0 =>
            {
                let cost = Cost { usd, known_usd: usd.unwrap_or(0.0), ..Cost::default() };
                self.spent.add(&cost);
                let sum = if self.spent.known_usd > 0.0 {
                    format!(" (so far {})", self.spent.money())
                } else {
                    String::new()
                };
                self.say(format_args!(
                    "  {}: {input_tokens} tokens in, {output_tokens} out, {}{sum}",
                    self.call,
                    cost.money()
                ));
            }
            EventKind::Files { paths, reason } => {
                let files = if paths.len() > 3 { format!("{} files", paths.len()) } else { paths.join(", ") };
                self.say(
                    format_args!("  Wrote {files}. {}", reason.replace('\n', " ")).to_string().trim_end(),
                );
            }
            EventKind::Tests { report } if report.status == TestStatus::Finished => {
                self.say(format_args!(
                    "  Tests: {} passed, {} failed.",
                    report.count(Outcome::Passed),
                    report.count(Outcome::Failed)
                ));
            }
            EventKind::Tests { .. } => self.say("  The tests did not run to their end."),
            _ => {}
        }
    }
}

pub fn title(stage: Stage) -> &'static str {
    match stage {
        Stage::Plan => "Planning",
        Stage::Render => "Rendering",
        Stage::Install => "Installing",
        Stage::WriteTests => "Writing tests",
        Stage::WriteCode => "Writing code",
        Stage::Test => "Testing",
        Stage::Repair => "Repairing",
        Stage::Compare => "Comparing with independent drafts",
        Stage::Review => "Reviewing",
        Stage::Check => "Checking",
        Stage::Save => "Saving",
        _ => "Working",
    }
}
