//! Anthropic's Messages API.

use async_trait::async_trait;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use url::Url;

use super::chat::Chat;
use super::{About, Call, ModelInfo, Provider, append, charge, each, size, text, with_token};
use crate::reply::{Draft, Finish};
use crate::{Endpoint, Fault, FaultKind, Image, Message, Tool, ToolResult, Turn, schema};

pub(super) struct Anthropic;

const VERSION: &str = "2026-10-21";
/// Keywords that an enforced schema may not have.
const REFUSED: &[&str] = &[
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
];

#[async_trait]
impl Provider for Anthropic {
    fn about(&self) -> &'static About {
        &About {
            api: "anthropic",
            title: "Anthropic",
            url: Some("https://api.anthropic.com"),
            url_variable: Some("ANTHROPIC_BASE_URL"),
            key_variables: &["ANTHROPIC_API_KEY"],
            hosted: true,
            default_model: Some("claude-sonnet-5-5"),
            options: &[],
        }
    }

    async fn authorize(&self, endpoint: &Endpoint, request: RequestBuilder) -> Result<RequestBuilder, Fault> {
        Chat.authorize(endpoint, request.header("anthropic-version", VERSION)).await
    }

    fn write(&self, endpoint: &Endpoint, call: &Call<'_>) -> Result<(Url, Value), Fault> {
        let result = |result: &ToolResult| json!({ "type": "tool_result", "tool_use_id": result.id, "content": result.text, "is_error": result.is_error });
        let image = |image: &Image| {
            let source = json!({ "type": "base64", "media_type": image.media_type, "data": image.base64 });
            json!({ "type": "image", "source": source })
        };
        let message = |(position, message): (usize, &Message)| match message {
            Message::User { text } => call.user_message(position, text, "text", image),
            Message::Assistant(turn) => {
                json!({ "role": "assistant", "content": call.echo(turn).map_or_else(|| blocks(turn), Vec::from) })
            }
            Message::Results { results } => {
                json!({ "role": "user", "content": results.iter().map(result).collect::<Value>() })
            }
        };
        let messages: Value = call.request.messages.iter().enumerate().map(message).collect();
        let mut body = json!({ "model": call.profile.model, "max_tokens": call.cap, "messages": messages, "stream": true });
        let wanted = call.request.schema.as_ref().filter(|_| !call.quirks.no_schema);
        let enforced = wanted.and_then(|wanted| schema::closed(schema::portable(&wanted.schema, REFUSED)));
        let (system, cached) = (call.system(enforced.is_some()), json!({ "type": "ephemeral" }));
        if !system.is_empty() {
            body["system"] = json!([{ "type": "text", "text": system, "cache_control": cached }]);
        }
        if let Some(schema) = enforced {
            body["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } });
        }
        if !call.request.tools.is_empty() {
            let declare = |tool: &Tool| {
                let schema = schema::portable(&tool.parameters, &[]);
                json!({ "name": tool.name, "description": tool.description, "input_schema": schema })
            };
            body["tools"] = call.request.tools.iter().map(declare).collect();
            // Writing to the cache costs extra, so the messages are cached only where they will be sent again.
            body["cache_control"] = cached;
        }
        Ok((endpoint.join(&["/messages", "/v1"], "/v1/messages"), body))
    }

    fn read(&self, event: &Value, draft: &mut Draft) -> Result<(), Fault> {
        match text(&event["type"]) {
            "message_start" => read_usage(&event["message"]["usage"], draft),
            "content_block_start" => start_block(&event["content_block"], draft),
            "content_block_delta" => read_delta(&event["delta"], draft),
            "content_block_stop" => stop_block(draft),
            "message_delta" => {
                read_usage(&event["usage"], draft);
                read_stop(&event["delta"], draft);
            }
            "message_stop" => draft.ended = true,
            "message" => {
                for block in each(&event["content"]) {
                    start_block(block, draft);
                    stop_block(draft);
                }
                read_usage(&event["usage"], draft);
                read_stop(event, draft);
            }
            _ => {}
        }
        Ok(())
    }

    async fn list(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Fault> {
        let mut url = endpoint.join(&["/messages", "/v1"], "/v1/models");
        url.query_pairs_mut().append_pair("limit", "1000");
        let next = |page: &Value, query: &str| {
            with_token(query, "after_id", &page["last_id"]).filter(|_| page["has_more"] == true)
        };
        let models = self.pages(endpoint, url, "data", next).await?;
        let model = |model: &Value| ModelInfo {
            id: text(&model["id"]).into(),
            context_tokens: size(&model["max_input_tokens"]),
            max_output_tokens: size(&model["max_tokens"]),
            has_vision: model["capabilities"]["image_input"]["supported"].as_bool(),
            ..ModelInfo::default()
        };
        Ok(models.iter().filter(|model| model["lifecycle"] != "retired").map(model).collect())
    }
}

/// A turn without its thinking: another model's, or one whose signatures the server no longer accepts.
fn blocks(turn: &Turn) -> Vec<Value> {
    let text = (!turn.text.trim().is_empty()).then(|| json!({ "type": "text", "text": turn.text }));
    let calls = (turn.calls.iter()).map(
        |call| json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.replayed() }),
    );
    text.into_iter().chain(calls).collect()
}

// Blocks arrive one after another, so a delta always belongs to the last.
fn start_block(block: &Value, draft: &mut Draft) {
    draft.say(&block["text"]);
    if block["type"] == "tool_use" {
        draft.open_call(None, &block["id"], &block["name"]);
    }
    draft.echo.extend(block.is_object().then(|| block.clone()));
}

fn read_delta(delta: &Value, draft: &mut Draft) {
    draft.say(&delta["text"]);
    draft.think(&delta["thinking"]);
    if let Some(last) = draft.calls.len().checked_sub(1) {
        draft.argue(last, &delta["partial_json"]);
    }
    if let Some(block) = draft.echo.last_mut() {
        ["text", "thinking", "signature"].iter().for_each(|field| append(block, field, &delta[field]));
    }
}

fn stop_block(draft: &mut Draft) {
    let Some(mut block) = draft.echo.pop() else { return };
    if let Some(last) = draft.calls.len().checked_sub(1).filter(|_| block["type"] == "tool_use") {
        if draft.calls[last].arguments.is_empty() {
            draft.argue(last, &block["input"]);
        }
        let input = serde_json::from_str(&draft.calls[last].arguments).ok().filter(Value::is_object);
        block["input"] = input.unwrap_or(json!({}));
    }
    // The API sends blank text blocks, but refuses to take them back.
    if block["type"] != "text" || !text(&block["text"]).trim().is_empty() {
        draft.echo.push(block);
    }
}

/// The counts are cumulative, and a later event leaves out those that have not changed.
fn read_usage(reported: &Value, draft: &mut Draft) {
    let usage = draft.usage.get_or_insert_default();
    let latest = |field: &str, before: u64| reported[field].as_u64().filter(|now| *now > 0).unwrap_or(before);
    let uncached = latest(
        "input_tokens",
        usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write),
    );
    usage.cache_read = latest("cache_read_input_tokens", usage.cache_read);
    usage.cache_write = latest("cache_creation_input_tokens", usage.cache_write);
    usage.input = uncached.saturating_add(usage.cache_read).saturating_add(usage.cache_write);
    usage.output = latest("output_tokens", usage.output);
    usage.usd = charge(reported).or(usage.usd);
}

fn read_stop(message: &Value, draft: &mut Draft) {
    draft.finish = Some(match text(&message["stop_reason"]) {
        "" => return,
        "end_turn" | "tool_use" | "stop_sequence" => Finish::Stop,
        "max_tokens" => Finish::Length,
        "refusal" => {
            Finish::refused(message["stop_details"]["explanation"].as_str().unwrap_or("it gave no reason"))
        }
        "model_context_window_exceeded" => {
            Finish::Failed(FaultKind::ContextOverflow, "the answer ran into the end of the context".into())
        }
        reason => Finish::unknown(reason),
    });
}
