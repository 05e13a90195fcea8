//! Turns a response's bytes into JSON events.
//!
//! One reader takes server-sent events, JSON lines and plain JSON alike, because servers mix them: a
//! bare error follows events, and a gateway answers a request for a stream in one piece. A strict
//! reader of server-sent events would drop exactly those lines.

use serde_json::{Value, json};

use crate::{Fault, FaultKind};

/// Far above any real answer. It bounds memory when a server never stops.
const MOST_BYTES: usize = 128 << 20;

#[derive(Debug, PartialEq)]
pub(crate) enum Frame {
    Event(Value),
    /// `data: [DONE]`
    Done,
}

#[derive(Default)]
pub(crate) struct Frames {
    /// Kept as bytes until it is whole, since a chunk can end inside a character.
    line: Vec<u8>,
    after_cr: bool,
    /// The lines of an event that is not yet whole JSON.
    pending: String,
    /// Whether those came from `data:` fields.
    in_event: bool,
    named_error: bool,
    total: usize,
    any: bool,
}

impl Frames {
    /// Adds the frames that `bytes` completes to `frames`. Those before a fault are still added.
    pub fn push(&mut self, bytes: &[u8], frames: &mut Vec<Frame>) -> Result<(), Fault> {
        self.total += bytes.len();
        if self.total > MOST_BYTES {
            return Err(Fault::new(FaultKind::Unusable, "the answer has no end"));
        }
        for &byte in bytes {
            match (std::mem::replace(&mut self.after_cr, byte == b'\r'), byte) {
                (true, b'\n') => {}
                (_, b'\r' | b'\n') => self.end_line(frames)?,
                _ => self.line.push(byte),
            }
        }
        Ok(())
    }

    pub fn finish(&mut self, frames: &mut Vec<Frame>) -> Result<(), Fault> {
        if !self.line.is_empty() {
            self.end_line(frames)?;
        }
        if !self.dispatch(frames) && !self.any && self.pending.trim_start().starts_with('<') {
            return Err(Fault::new(FaultKind::Rejected, "the address serves a web page, not a model's API"));
        }
        Ok(())
    }

    fn end_line(&mut self, frames: &mut Vec<Frame>) -> Result<(), Fault> {
        let broken = |why| Fault::new(FaultKind::Broken, why);
        let line = String::from_utf8(std::mem::take(&mut self.line));
        let line = line.map_err(|_| broken("the stream is not UTF-8"))?;
        let line = line.trim_start_matches('\u{feff}');
        let content = match line.split_once(':') {
            Some(("" | "id" | "retry", _)) => return Ok(()),
            Some(("event", name)) => {
                self.named_error = name.trim() == "error";
                return Ok(());
            }
            Some(("data", data)) => {
                self.in_event = true;
                data.strip_prefix(' ').unwrap_or(data)
            }
            _ if line.is_empty() && self.in_event => {
                if !self.dispatch(frames) && self.named_error {
                    frames.push(Frame::Event(json!({ "error": self.pending.trim() })));
                } else if self.pending.trim_start().starts_with('{') {
                    // Skipping it would leave a hole in the text.
                    return Err(broken("an event is not valid JSON"));
                }
                (self.in_event, self.named_error) = (false, false);
                self.pending.clear();
                return Ok(());
            }
            _ => line,
        };
        let first = self.pending.trim().is_empty();
        self.pending.push_str(content);
        self.pending.push('\n');
        // An indented line is inside a value; parsing at each of those would be quadratic.
        if first || content.starts_with(['}', ']']) {
            self.dispatch(frames);
        } else if content.starts_with('{') && !self.in_event && content.ends_with('}') {
            return Err(broken("a line is not valid JSON"));
        }
        Ok(())
    }

    /// Passes on what is pending, if it is whole.
    fn dispatch(&mut self, frames: &mut Vec<Frame>) -> bool {
        match serde_json::from_str(&self.pending) {
            Ok(Value::Array(events)) => frames.extend(events.into_iter().map(Frame::Event)),
            Ok(event) if self.named_error && Fault::in_event(&event).is_none() => {
                frames.push(Frame::Event(json!({ "error": event })));
            }
            Ok(event) => frames.push(Frame::Event(event)),
            Err(_) if self.pending.trim() == "[DONE]" => frames.push(Frame::Done),
            Err(_) => return false,
        }
        self.pending.clear();
        (self.any, self.named_error) = (true, false);
        true
    }
}
