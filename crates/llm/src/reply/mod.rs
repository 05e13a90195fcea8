//! From the pieces that a provider reads to a reply that can be trusted.

mod calls;
pub(crate) mod json;
mod written;

use serde_json::{Map, Value};

use crate::conversation::{Echo, tokens_in};
use crate::providers::Call;
use crate::secret::Redactor;
use crate::{Fault, FaultKind, Reply, Request, Usage, schema};

/// Why the model stopped.
#[derive(Debug, Clone, PartialEq)]
pub enum Finish {
    /// It finished, with or without tool calls.
    Stop,
    /// It reached the cap.
    Length,
    /// It has more to say when the request is repeated with these fields.
    Continue(Map<String, Value>),
    Failed(FaultKind, String),
}

impl Finish {
    pub(crate) fn unknown(reason: &str) -> Self {
        Self::Failed(FaultKind::Unusable, format!("it ended with {reason}"))
    }

    pub(crate) fn refused(reason: &str) -> Self {
        Self::Failed(FaultKind::Refused, reason.into())
    }
}

#[derive(Debug, Default)]
pub(crate) struct DraftCall {
    /// The number by which the stream's later events refer to it.
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
}

/// An answer as far as it has arrived.
#[derive(Debug, Default)]
pub struct Draft {
    text: String,
    pub(crate) reasoning: String,
    pub(crate) refusal: String,
    pub(crate) calls: Vec<DraftCall>,
    /// What the provider wants back with this turn.
    pub(crate) echo: Vec<Value>,
    pub(crate) usage: Option<Usage>,
    pub(crate) finish: Option<Finish>,
    /// The last event has come, so the server need not close the stream.
    pub(crate) ended: bool,
    /// The usage of the requests that this one continues.
    earlier: Vec<Usage>,
    /// Text and arguments in order of arrival, of which the first `shown` bytes were passed on.
    streamed: String,
    shown: usize,
    pieces: usize,
    /// The length of `streamed` at each of the last two looks for a loop.
    looked: [usize; 2],
}

impl Draft {
    pub(crate) fn say(&mut self, text: &Value) {
        let text = text.as_str().unwrap_or_default();
        self.text.push_str(text);
        self.streamed.push_str(text);
    }

    pub(crate) fn think(&mut self, text: &Value) {
        self.reasoning.push_str(text.as_str().unwrap_or_default());
    }

    pub(crate) fn has_text(&self) -> bool {
        !self.text.is_empty()
    }

    /// Begins a call, and gives its position.
    pub(crate) fn open_call(&mut self, index: Option<u64>, id: &Value, name: &Value) -> usize {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        self.calls.push(DraftCall { index, id: text(id), name: text(name), arguments: String::new() });
        self.calls.len() - 1
    }

    /// Adds to a call's arguments: a fragment of their JSON, or the whole as an object.
    pub(crate) fn argue(&mut self, position: usize, arguments: &Value) {
        let text = match arguments {
            Value::Null => return,
            Value::String(text) => text.clone(),
            whole => whole.to_string(),
        };
        self.calls[position].arguments.push_str(&text);
        self.streamed.push_str(&text);
    }

    /// What has arrived since the last time. Fails once the model is plainly stuck in a loop.
    pub(crate) fn take_fresh(&mut self) -> Result<String, Fault> {
        const PIECES_PER_LOOK: usize = 64;
        let fresh = self.streamed[self.shown..].to_owned();
        self.shown = self.streamed.len();
        self.pieces += usize::from(!fresh.is_empty());
        if self.pieces == PIECES_PER_LOOK {
            let since = self.looked[0];
            (self.pieces, self.looked) = (0, [self.looked[1], self.shown]);
            if is_looping(self.streamed.as_bytes(), self.shown - since) {
                return Err(Fault::new(FaultKind::Unusable, "it kept repeating itself"));
            }
        }
        Ok(fresh)
    }

    /// The fields that ask for the rest of an unfinished answer, which will be added to this draft.
    pub(crate) fn continuation(&mut self) -> Option<Map<String, Value>> {
        let Some(Finish::Continue(fields)) = self.finish.clone() else { return None };
        (self.finish, self.ended) = (None, false);
        self.earlier.extend(self.usage.take());
        Some(fields)
    }

    /// What the attempt cost. Work that the server did not report is estimated, not taken as free.
    pub(crate) fn billed(&self, request: &Request) -> Vec<Usage> {
        let output = u64::from(tokens_in(self.streamed.len() + self.reasoning.len()));
        let last = match self.usage.filter(|usage| usage.input > 0 || usage.output > 0) {
            Some(usage) if self.finish.is_none() && usage.output < output => {
                Some(Usage { output, estimated: true, ..usage })
            }
            Some(usage) => Some(usage),
            None if output == 0 && self.finish.is_none() => None,
            None => {
                let (input, usd) =
                    (request.estimated_tokens().into(), self.usage.and_then(|usage| usage.usd));
                Some(Usage { input, output, estimated: true, usd, ..Usage::default() })
            }
        };
        self.earlier.iter().copied().chain(last).collect()
    }

    pub(crate) fn is_only_thought(&self) -> bool {
        let little = 64.max(self.usage.map_or(0, |usage| usage.output) / 10);
        self.calls.is_empty() && u64::from(tokens_in(json::without_thought(&self.text).len())) < little
    }

    /// Judges the whole answer.
    pub(crate) fn settle(mut self, call: &Call<'_>, redactor: &Redactor) -> Result<Reply, Fault> {
        let truncated = || Fault::new(FaultKind::Truncated, format!("it was cut off at {} tokens", call.cap));
        match self.finish.take() {
            _ if !self.refusal.is_empty() => return Err(Fault::new(FaultKind::Refused, self.refusal)),
            Some(Finish::Stop) => {}
            Some(Finish::Length) => return Err(truncated()),
            Some(Finish::Failed(kind, reason)) => return Err(Fault::new(kind, reason)),
            Some(Finish::Continue(_)) | None => {
                return Err(Fault::new(FaultKind::Broken, "the stream ended before the answer did"));
            }
        }
        // Some servers label an answer that ran into the cap as complete, and some even close a call's braces.
        let (used, cap) = (self.usage.map_or(0, |usage| usage.output), u64::from(call.cap));
        if used == cap
            || (used > cap && self.calls.last().is_some_and(|last| json::parse(&last.arguments).is_err()))
        {
            return Err(truncated());
        }
        let mut text = redactor.text(json::without_thought(&self.text));
        if self.calls.is_empty() && text.trim().is_empty() {
            text = self.misfiled_answer(call.request).map(|text| redactor.text(text)).unwrap_or_default();
            if text.is_empty() && self.lost_a_call(call) {
                return Err(Fault::new(FaultKind::GarbledCall, "the server dropped it"));
            } else if text.is_empty() {
                return Err(Fault::new(FaultKind::Unusable, "the answer was empty"));
            }
            self.echo.clear();
        }
        if self.calls.is_empty()
            && let Some(written) = written::calls(&text, call.request)?
        {
            (self.calls, text) = (written, String::new());
            self.echo.clear();
        }
        let (calls, renamed) = calls::check(self.calls, call.request, redactor);
        self.echo.iter_mut().for_each(|item| redactor.value(item));
        let echo = Echo { api: call.api.into(), model: call.profile.model.clone(), items: self.echo };
        Ok(Reply { text, calls, echo: (!echo.items.is_empty() && !renamed).then_some(echo) })
    }

    /// Ollama drops a call that it cannot parse, and counts its tokens. Elsewhere those could be hidden reasoning.
    fn lost_a_call(&self, call: &Call<'_>) -> bool {
        const SHORTEST_CALL: u64 = 10;
        call.api == "ollama"
            && !call.request.tools.is_empty()
            && self.reasoning.is_empty()
            && self.text.trim().is_empty()
            && self.usage.is_some_and(|usage| usage.output >= SHORTEST_CALL)
    }

    /// A server's reasoning parser can swallow the answer. Only a schema can tell that from mere thought.
    fn misfiled_answer(&self, request: &Request) -> Option<&str> {
        let mut value = json::parse(&self.reasoning).ok()?;
        schema::conform(&mut value, &schema::portable(&request.schema.as_ref()?.schema, &[]), "").ok()?;
        Some(self.reasoning.trim())
    }
}

/// Whether the text ends in white space or in one phrase, for longer than any real file would. The
/// stretch must cover the `recent` bytes, so that repetitive data sent in a few large pieces passes.
fn is_looping(text: &[u8], recent: usize) -> bool {
    let tail = |least: usize| text.len().checked_sub(least.max(recent)).map(|start| &text[start..]);
    tail(1_024).is_some_and(|tail| tail.iter().all(u8::is_ascii_whitespace))
        || tail(4_096)
            .is_some_and(|tail| (1..=512).any(|period| tail[period..] == tail[..tail.len() - period]))
}
