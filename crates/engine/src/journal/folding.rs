//! Keeps a long conversation within a model's context.
//!
//! Old turns are folded many at a time. Between two such times every request starts like the one before it, so the
//! provider's cache serves that part.

use serde_json::Value;
use tenon_llm::{Message, Request, ToolCall, ToolResult, Turn};

/// How much is kept of a folded text.
const KEPT_BYTES: usize = 200;

/// The turns in about `limit` tokens: the oldest dropped, the next folded, and at least the last one whole.
pub(super) fn folded(turns: &[&[Message; 2]], limit: usize) -> Vec<Message> {
    let short: Vec<[Message; 2]> = turns.iter().map(|turn| turn.each_ref().map(fold)).collect();
    let tokens = |turn: &[Message; 2]| {
        Request { messages: turn.to_vec(), ..Request::default() }.estimated_tokens() as usize
    };
    let short_tokens: Vec<_> = short.iter().map(tokens).collect();
    let whole_tokens: Vec<_> = turns.iter().map(|turn| tokens(turn)).collect();
    // The conversation is gone through as it grew, so that no earlier decision is ever taken back.
    let (mut dropped, mut folded, mut size) = (0, 0, 0);
    for (last, added) in whole_tokens.iter().enumerate() {
        size += added;
        if size <= limit {
            continue;
        }
        while folded < last && size > limit / 2 {
            size = size + short_tokens[folded] - whole_tokens[folded];
            folded += 1;
        }
        while dropped < folded && size > limit * 3 / 4 {
            size -= short_tokens[dropped];
            dropped += 1;
        }
    }
    short[dropped..folded].iter().chain(turns[folded..].iter().copied()).flatten().cloned().collect()
}

fn fold(message: &Message) -> Message {
    match message {
        Message::Results { results } => {
            let fold = |result: &ToolResult| ToolResult { text: cut(&result.text), ..result.clone() };
            Message::results(results.iter().map(fold).collect())
        }
        Message::Assistant(turn) => {
            let fold = |call: &ToolCall| {
                let mut call = call.clone();
                for value in
                    call.input.iter_mut().filter_map(Value::as_object_mut).flat_map(|it| it.values_mut())
                {
                    if let Value::String(text) = value {
                        *text = cut(text);
                    }
                }
                call
            };
            // What the model said stays, since that is where it keeps notes. A provider's own record of the turn goes.
            let mut short = Turn::default();
            (short.text, short.calls) = (turn.text.clone(), turn.calls.iter().map(fold).collect());
            short.message()
        }
        other => other.clone(),
    }
}

/// Cut between lines, since half of a secret would no longer be recognised.
fn cut(text: &str) -> String {
    if text.len() <= 2 * KEPT_BYTES {
        return text.into();
    }
    let start = &text[..text[..text.floor_char_boundary(KEPT_BYTES)].rfind('\n').map_or(0, |end| end + 1)];
    format!("{start}[The rest was folded away to save room. Look again if you need it.]")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_conversation_fits_and_mostly_starts_as_it_did_before() {
        let turn = |number: usize| {
            let call = ToolCall { id: number.to_string(), name: "read".into(), input: Ok(Value::Null) };
            let result = call.result(format!("file {number}\n{}", "a line\n".repeat(400)));
            let mut turn = Turn::default();
            turn.calls = vec![call];
            [turn.message(), Message::results(vec![result])]
        };
        let turns: Vec<_> = (0..200).map(turn).collect();
        let (turns, mut before, mut restarts) = (Vec::from_iter(&turns), Vec::new(), 0);
        for end in 1..=turns.len() {
            let messages = folded(&turns[..end], 10_000);
            assert!(messages.ends_with(turns[end - 1]));
            restarts += usize::from(!messages.starts_with(&before));
            before.clone_from(&messages);
            assert!(Request { messages, ..Request::default() }.estimated_tokens() <= 10_000);
        }
        assert!((10..70).contains(&restarts), "{restarts}");
    }
}
