//! OpenAI's Responses API, the only one on which its reasoning models call tools.

use async_trait::async_trait;
use serde_json::{Value, json};
use url::Url;

use super::chat::{Chat, address};
use super::{About, Call, ModelInfo, Provider, charge, count, each, text};
use crate::reply::{Draft, Finish};
use crate::{Endpoint, Fault, Image, Message, Tool, Turn, Usage, schema};

pub(super) struct Responses;

#[async_trait]
impl Provider for Responses {
    fn about(&self) -> &'static About {
        &About {
            api: "openai",
            title: "OpenAI",
            url: Some("https://api.openai.com/v1"),
            url_variable: Some("OPENAI_BASE_URL"),
            key_variables: &["OPENAI_API_KEY"],
            hosted: true,
            default_model: Some("gpt-6.2-sol"),
            options: &[],
        }
    }

    fn write(&self, endpoint: &Endpoint, call: &Call<'_>) -> Result<(Url, Value), Fault> {
        let mut input = Vec::new();
        let image =
            |image: &Image| json!({ "type": "input_image", "image_url": image.data_url(), "detail": "auto" });
        for (position, message) in call.request.messages.iter().enumerate() {
            match message {
                Message::User { text } => input.push(call.user_message(position, text, "input_text", image)),
                Message::Assistant(turn) => input.extend(call.echo(turn).map_or_else(|| items(turn), Vec::from)),
                Message::Results { results } => input.extend(results.iter().map(
                    |result| json!({ "type": "function_call_output", "call_id": result.id, "output": result.text }),
                )),
            }
        }
        let mut body = json!({
            "model": call.profile.model,
            "input": input,
            "max_output_tokens": call.cap,
            "stream": true,
            // Otherwise OpenAI keeps the user's code for at least 30 days.
            "store": false,
            "prompt_cache_key": format!("tenon-{}", call.role),
        });
        let system = call.system(!call.quirks.no_schema);
        if !system.is_empty() {
            body["instructions"] = system.into();
        }
        if !call.request.tools.is_empty() {
            let declare = |tool: &Tool| {
                let (parameters, strict) = schema::for_openai(&tool.parameters);
                let Tool { name, description, .. } = tool;
                json!({ "type": "function", "name": name, "description": description, "parameters": parameters, "strict": strict })
            };
            body["tools"] = call.request.tools.iter().map(declare).collect();
        }
        if let Some(wanted) = call.request.schema.as_ref().filter(|_| !call.quirks.no_schema) {
            let (schema, strict) = schema::for_openai(&wanted.schema);
            let format =
                json!({ "type": "json_schema", "name": wanted.name, "strict": strict, "schema": schema });
            body["text"] = json!({ "format": format });
        }
        Ok((address(endpoint, "/responses"), body))
    }

    fn read(&self, event: &Value, draft: &mut Draft) -> Result<(), Fault> {
        let index = event["output_index"].as_u64();
        match text(&event["type"]) {
            "response.output_text.delta" => draft.say(&event["delta"]),
            "response.refusal.delta" => draft.refusal.push_str(text(&event["delta"])),
            "response.reasoning_summary_text.delta" => draft.think(&event["delta"]),
            "response.output_item.added" if event["item"]["type"] == "function_call" => {
                draft.open_call(index, &event["item"]["call_id"], &event["item"]["name"]);
            }
            "response.function_call_arguments.delta" => {
                if let Some(position) = draft.calls.iter().rposition(|call| call.index == index) {
                    draft.argue(position, &event["delta"]);
                }
            }
            "response.output_item.done" => read_item(&event["item"], draft),
            "response.completed" | "response.incomplete" | "response.failed" => {
                return read_end(&event["response"], draft);
            }
            _ if event["object"] == "response" => return read_end(event, draft),
            _ => {}
        }
        Ok(())
    }

    async fn list(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Fault> {
        /// The listing does not say what a model is for.
        const OTHER_KINDS: &[&str] =
            &["audio", "dall-e", "image", "moderation", "realtime", "sora", "transcribe", "tts", "whisper"];
        let mut models = Chat.list(endpoint).await?;
        models.retain(|model| !OTHER_KINDS.iter().any(|kind| model.id.contains(kind)));
        Ok(models)
    }

    /// The listing has no limits, so there is nothing to ask.
    async fn describe(&self, _: &Endpoint, _: &str) -> Result<Option<ModelInfo>, Fault> {
        Ok(None)
    }
}

/// Another model's turn.
fn items(turn: &Turn) -> Vec<Value> {
    let message = (!turn.text.is_empty()).then(|| json!({ "role": "assistant", "content": turn.text }));
    let calls = turn.calls.iter().map(|call| {
        json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.replayed().to_string() })
    });
    message.into_iter().chain(calls).collect()
}

/// Takes a finished item, which holds whatever did not come as deltas.
fn read_item(item: &Value, draft: &mut Draft) {
    match text(&item["type"]) {
        "function_call" => {
            let open = draft.calls.iter().rposition(|call| item["call_id"] == call.id.as_str());
            let position = open.unwrap_or_else(|| draft.open_call(None, &item["call_id"], &item["name"]));
            if draft.calls[position].arguments.is_empty() {
                draft.argue(position, &item["arguments"]);
            }
        }
        "message" if !draft.has_text() && draft.refusal.is_empty() => {
            for part in each(&item["content"]) {
                draft.say(&part["text"]);
                draft.refusal.push_str(text(&part["refusal"]));
            }
        }
        // Nothing is stored, so without its content this would refer to an item that the server lacks.
        "reasoning" if !item["encrypted_content"].is_string() => return,
        _ => {}
    }
    draft.echo.push(item.clone());
}

fn read_end(response: &Value, draft: &mut Draft) -> Result<(), Fault> {
    if draft.echo.is_empty() {
        each(&response["output"]).for_each(|item| read_item(item, draft));
    }
    let usage = &response["usage"];
    draft.usage = usage.is_object().then(|| Usage {
        input: count(&usage["input_tokens"]),
        cache_read: count(&usage["input_tokens_details"]["cached_tokens"]),
        cache_write: count(&usage["input_tokens_details"]["cache_write_tokens"]),
        output: count(&usage["output_tokens"]),
        estimated: false,
        usd: charge(usage),
    });
    draft.ended = true;
    draft.finish = Some(match (text(&response["status"]), text(&response["incomplete_details"]["reason"])) {
        ("completed" | "", "") => Finish::Stop,
        (_, "max_output_tokens") => Finish::Length,
        (_, "content_filter") => Finish::refused("a content filter stopped it"),
        (status, "") => Finish::unknown(status),
        (_, reason) => Finish::unknown(reason),
    });
    Fault::in_event(response).map_or(Ok(()), Err)
}
