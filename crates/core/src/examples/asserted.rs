//! Whether a test asserts an example that Tenon cannot run.

use super::Example;
use super::compare::ExpectedError;
use super::literal::is_among;
use crate::text::{folded, is_word};

/// How many words and values may stand between a call and its result.
const NEAR: usize = 12;

impl Example {
    /// The test has the call and, close to it, the result. For a terminal line or a description, its
    /// numbers stand for the call.
    pub fn is_asserted_in(&self, test: &str) -> bool {
        let lines =
            test.lines().filter(|line| !["#", "//"].iter().any(|mark| line.trim_start().starts_with(mark)));
        let lines: Vec<_> = lines.map(tokens).collect();
        let last = self.code().trim().lines().next_back().unwrap_or_default().trim_end_matches(';');
        let (call, result) = (tokens(last), tokens(&self.result));
        let has_result = |part: &[String]| match ExpectedError::parse(&self.result) {
            Some(error) => part.iter().any(|token| match error.name {
                Some(name) => *token == folded(name),
                None => ["err", "raise", "throw", "panic"].iter().any(|sign| token.contains(sign)),
            }),
            None if result.is_empty() => !self.result.trim().is_empty() && test.contains(self.result.trim()),
            None => part.windows(result.len()).any(|window| window == result),
        };
        if self.is_transcript() || !last.ends_with(')') || call.is_empty() {
            let all = lines.concat();
            let mut numbers =
                call.iter().filter(|token| token.starts_with(|first: char| first.is_ascii_digit()));
            return has_result(&all) && numbers.all(|number| all.contains(number));
        }
        let mut all = Vec::new();
        for (line, tokens) in lines.iter().enumerate() {
            all.extend(tokens.iter().map(|token| (line, token)));
        }
        let is_call = |at: &usize| all[*at..].iter().map(|(_, token)| *token).take(call.len()).eq(&call);
        (0..all.len()).filter(is_call).any(|at| {
            let (end, reach) = (at + call.len(), NEAR + result.len());
            // Another call of the function starts another assertion, and what stands in its line belongs to it.
            let is_own = |(line, _): &&(usize, &String)| {
                *line == all[at].0 || *line == all[end - 1].0 || !lines[*line].contains(&call[0])
            };
            let side = |tokens: &mut dyn Iterator<Item = &(usize, &String)>| -> Vec<String> {
                let near = tokens.take(reach).take_while(is_own).map(|(_, token)| *token);
                near.take_while(|token| **token != call[0]).cloned().collect()
            };
            let mut before = side(&mut all[..at].iter().rev());
            before.reverse();
            has_result(&before) || has_result(&side(&mut all[end..].iter()))
        })
    }
}

/// Words and numbers, without what differs between languages: punctuation, style, and the words for nothing.
fn tokens(text: &str) -> Vec<String> {
    let text = text.replace("\\n", " ").replace("\\t", " ");
    let parts = text.split(|c: char| !is_word(c) && !"-.".contains(c)).map(|part| part.trim_end_matches('.'));
    let split = |part: &str| match part.parse::<f64>() {
        Ok(_) => vec![part.to_lowercase()],
        Err(_) => part.split(['-', '.']).map(folded).collect(),
    };
    let tokens = parts.flat_map(split).filter(|token| !token.is_empty() && !is_among(token, "vec new some"));
    tokens.map(|token| if is_among(&token, "none nil null") { "null".into() } else { token }).collect()
}
