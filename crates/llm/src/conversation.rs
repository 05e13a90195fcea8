//! What is said to a model and what it answers, in no provider's terms.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub system: String,
    pub messages: Vec<Message>,
    /// Shown in the first message, which must be the user's.
    pub images: Vec<Image>,
    pub tools: Vec<Tool>,
    /// The shape of the answer. Local servers enforce it without showing it to the model.
    pub schema: Option<Schema>,
    /// JSON in the reply's text is the answer, unless it is plainly a call to a tool.
    #[serde(default)]
    pub answers_in_json: bool,
    /// The cap on the visible answer. Room for reasoning is added to it.
    pub max_tokens: Option<u32>,
    /// Sent to Ollama only: current hosted models refuse or ignore it.
    pub temperature: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// The file's name, by which the user's text may refer to it.
    pub name: String,
    /// Such as `image/png`.
    pub media_type: String,
    pub base64: Arc<str>,
    pub width: u32,
    pub height: u32,
}

impl Image {
    /// Errs on the high side: Anthropic and Qwen take a token for about 750 pixels, and Gemini 1,120 for any image.
    pub fn estimated_tokens(&self) -> u32 {
        self.width.saturating_mul(self.height).div_ceil(750).max(1_120)
    }

    pub(crate) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON schema with an object at its root.
    pub parameters: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub name: String,
    pub schema: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User {
        text: String,
    },
    Assistant(Turn),
    /// One result for each call of the turn before.
    Results {
        results: Vec<ToolResult>,
    },
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into() }
    }

    pub fn assistant(text: impl Into<String>) -> Self {
        Self::Assistant(Turn { text: text.into(), ..Turn::default() })
    }

    pub fn results(results: Vec<ToolResult>) -> Self {
        Self::Results { results }
    }
}

/// One whole turn of the model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// The answer, without reasoning.
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) echo: Option<Echo>,
}

/// The turn that answers a request.
pub type Reply = Turn;

/// What a provider wants back unchanged, such as signed reasoning. It means nothing to another model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Echo {
    pub api: String,
    pub model: String,
    pub items: Vec<Value>,
}

impl Turn {
    /// This turn, for the next request's history.
    pub fn message(&self) -> Message {
        Message::Assistant(self.clone())
    }

    /// Finds the JSON in the text that `validate` accepts. An error is fit to send back to the model.
    pub fn json<T>(&self, validate: impl FnMut(Value) -> Result<T, String>) -> Result<T, String> {
        crate::reply::json::find(&self.text, validate)
    }

    /// The same, accepting whatever deserialises.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        self.json(|value| {
            serde_json::from_value(value).map_err(|cause| format!("The JSON has the wrong shape: {cause}."))
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// The arguments of an offered tool, valid against its schema; or what to tell the model instead.
    pub input: Result<Value, String>,
}

impl ToolCall {
    pub fn result(&self, text: impl Into<String>) -> ToolResult {
        ToolResult { id: self.id.clone(), name: self.name.clone(), text: text.into(), is_error: false }
    }

    pub fn error(&self, text: impl Into<String>) -> ToolResult {
        ToolResult { is_error: true, ..self.result(text) }
    }

    /// Servers refuse a history with broken arguments in it, so those are replayed as none.
    pub(crate) fn replayed(&self) -> Value {
        self.input.clone().unwrap_or_else(|_| json!({}))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    pub id: String,
    pub name: String,
    pub text: String,
    pub is_error: bool,
}

/// The tokens of one request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// All of the prompt, whether cached or not.
    pub input: u64,
    /// The part of `input` that was read from the provider's cache.
    pub cache_read: u64,
    /// The part of `input` that was written to it.
    pub cache_write: u64,
    /// The answer and the reasoning.
    pub output: u64,
    /// The server did not report it, so it was worked out from the text's length.
    pub estimated: bool,
    /// What the provider says that it charged.
    pub usd: Option<f64>,
}

/// Errs on the high side: code and JSON take a token for about every 3.3 bytes, prose for every 4.
pub fn estimate_tokens(text: &str) -> u32 {
    tokens_in(text.len())
}

pub(crate) fn tokens_in(bytes: usize) -> u32 {
    u32::try_from((bytes * 3).div_ceil(10)).unwrap_or(u32::MAX)
}

impl Request {
    /// The images of the user's message at `position`, and its text, which names them if there are any.
    pub(crate) fn user_content(&self, position: usize, text: &str) -> (&[Image], String) {
        if position > 0 || self.images.is_empty() {
            return (&[], text.into());
        }
        let names: Vec<_> = self.images.iter().map(|image| format!("{:?}", image.name)).collect();
        let names = names.join(", ");
        (
            &self.images,
            format!("The user attached these images to the request, in this order: {names}.\n\n{text}"),
        )
    }

    pub fn estimated_tokens(&self) -> u32 {
        /// A chat template's markers around each message.
        const FRAME: usize = 16;
        let message = |message: &Message| match message {
            Message::User { text } => text.len(),
            Message::Assistant(turn) => {
                let call = |call: &ToolCall| FRAME + call.name.len() + call.replayed().to_string().len();
                turn.text.len() + turn.calls.iter().map(call).sum::<usize>()
            }
            Message::Results { results } => results.iter().map(|result| FRAME + result.text.len()).sum(),
        };
        let messages: usize = self.messages.iter().map(|each| FRAME + message(each)).sum();
        let tools: usize = self.tools.iter().map(|tool| FRAME + json!(tool).to_string().len()).sum();
        let images = self.images.iter().map(Image::estimated_tokens);
        images.fold(tokens_in(self.system.len() + messages + tools), u32::saturating_add)
    }
}
