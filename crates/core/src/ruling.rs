//! The judge's ruling on an appeal against a test.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::edits::{Block, read_reply};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Right,
    Wrong,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Ruling {
    pub reason: String,
    /// Whether the test is right or wrong
    pub ruling: Decision,
    /// The corrected code, or nothing if the test is right
    #[serde(default)]
    pub corrected: String,
}

impl Ruling {
    /// Reads JSON, or text whose first word is the ruling. After reasoning, a line that starts with the ruling counts
    /// unless another line gives the opposite one. The error is addressed to the model.
    pub fn read(reply: &str) -> Result<Self, String> {
        serde_json::from_str(reply).or_else(|_| Self::from_text(reply))
    }

    fn from_text(reply: &str) -> Result<Self, String> {
        let written = read_reply(reply)?;
        let lines = Vec::from_iter(written.prose.lines().filter(|line| !line.trim().is_empty()));
        let stated =
            Vec::from_iter(lines.iter().enumerate().filter_map(|(at, line)| Some((at, decision(line)?))));
        let (at, (ruling, rest)) = match stated[..] {
            [first @ (0, _), ..] => first,
            [first, ..] if stated.iter().all(|(_, (other, _))| *other == first.1.0) => first,
            _ => return Err("It must begin with one ruling: RIGHT or WRONG.".into()),
        };
        let reason =
            Some(rest).filter(|rest| !rest.is_empty()).or(lines.get(at + 1).copied()).unwrap_or(lines[0]);
        let corrected = written.blocks.into_iter().rev().find_map(Block::into_whole);
        Ok(Self { reason: reason.into(), ruling, corrected: corrected.unwrap_or_default() })
    }
}

/// The ruling that a line starts with, and the rest of it. "Right, so …" and "Wrong values …" are prose.
fn decision(line: &str) -> Option<(Decision, &str)> {
    let line = line.trim_start_matches(|c: char| !c.is_alphabetic());
    if let Some((label, rest)) = line.split_once(':')
        && ["ruling", "verdict", "decision"].contains(&&*label.trim_end_matches('*').to_lowercase())
    {
        return decision(rest);
    }
    let (word, rest) = line.split_at(line.find(|c: char| !c.is_alphabetic()).unwrap_or(line.len()));
    let rest = rest.trim_start_matches(['*', '_', '`', '"']);
    let is_marked = word == word.to_uppercase() || rest.trim().is_empty() || rest.starts_with(':');
    let ruling = match &*word.to_uppercase() {
        "RIGHT" if is_marked => Decision::Right,
        "WRONG" if is_marked || rest.trim_start().starts_with(['.', ',', '-', '–', '—']) => {
            Decision::Wrong
        }
        _ => return None,
    };
    Some((ruling, rest.trim_start_matches(|c: char| !c.is_alphanumeric() && !"`'\"(".contains(c))))
}

#[cfg(test)]
mod tests {
    use super::Decision::{Right, Wrong};
    use super::*;

    #[test]
    fn the_ruling_is_the_first_word_and_never_a_later_one() {
        for (reply, expected) in [
            ("RIGHT: it fits. So the objection is WRONG.", Some(Right)),
            ("**WRONG**: 50 passes.\nCODE\nRIGHT now, with this change.", Some(Wrong)),
            ("RIGHT\nCODE\nWRONG: is the objection", Some(Right)),
            ("50 or more passes, so:\n\nWrong: it expects a fail.\nCODE", Some(Wrong)),
            (r#"{"reason": "It is WRONG to object.", "ruling": "right"}"#, Some(Right)),
            ("Wrong. 50 passes.\nCODE\nNow it is RIGHT.", Some(Wrong)),
            ("**Ruling:** RIGHT\nThe objection is WRONG.", Some(Right)),
            ("Let me see.\nRIGHT: one reading.\nWRONG: another.\nCODE", None),
            ("Wrong values are refused, so the test is RIGHT.\nCODE", None),
            ("Right, so the test must change.\nCODE", None),
            ("wrong\nCODE", Some(Wrong)),
            ("WRONG because 50 passes.\nCODE", Some(Wrong)),
            ("The test is not WRONG.\nCODE", None),
            ("WRONG: but here is no code.", Some(Wrong)),
        ] {
            let ruling = Ruling::read(&reply.replace("CODE", "```\nassert f()\n```"));
            assert_eq!(ruling.ok().map(|it| it.ruling), expected, "{reply}");
        }
        for reply in ["**RIGHT:** it fits.\nMore.", "So:\nRIGHT\nit fits."] {
            assert_eq!(Ruling::read(reply).unwrap().reason, "it fits.");
        }
    }
}
