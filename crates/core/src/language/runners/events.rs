//! The report of the packs' own reporters: one JSON object a line, written as things happen.

use serde::Deserialize;

use super::Parsed;
use crate::language::Outcome;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Start {
        name: String,
        path: Option<String>,
    },
    Test {
        name: String,
        outcome: Outcome,
        message: Option<String>,
        path: Option<String>,
        line: Option<u32>,
    },
    LoadError,
    End,
    /// The runner stopped at a failure, as it was asked to. What else had started has no result.
    Stopped,
}

pub fn parse(text: &str, found: &mut Parsed) {
    let (mut running, mut ended) = (Vec::new(), false);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        match serde_json::from_str(line) {
            Ok(Event::Start { name, path }) => running.push((name, path)),
            Ok(Event::Test { name, outcome, message, path, line }) => {
                if let Some(index) = running.iter().position(|(started, _)| *started == name) {
                    running.remove(index);
                }
                found.add(name, outcome, &message.unwrap_or_default(), path).line = line;
            }
            Ok(Event::LoadError) => found.build_failed = true,
            Ok(Event::End) => ended = true,
            Ok(Event::Stopped) => (running, ended) = (Vec::new(), true),
            Err(_) => found.cut_short = true,
        }
    }
    found.cut_short |= !ended;
    running.into_iter().for_each(|(name, path)| found.add_unfinished(name, "", path));
}
