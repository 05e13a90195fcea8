//! Chat Completions, as OpenRouter, Azure, LM Studio, llama.cpp, vLLM and many others speak it.

use async_trait::async_trait;
use serde_json::{Value, json};
use url::Url;

use super::{About, Call, ModelInfo, Provider, append, charge, count, each, size, text};
use crate::reply::{Draft, Finish};
use crate::{Endpoint, Fault, FaultKind, Image, Message, Request, Turn, Usage, is_on, schema};

pub(super) struct Chat;

/// An address under the base URL. A bare host gets the `/v1` that every such server has.
pub(super) fn address(endpoint: &Endpoint, path: &str) -> Url {
    let version = if endpoint.url.path() == "/" { "/v1" } else { "" };
    endpoint.join(&["/chat/completions", "/responses"], &format!("{version}{path}"))
}

#[async_trait]
impl Provider for Chat {
    fn about(&self) -> &'static About {
        &About {
            api: "compatible",
            title: "OpenAI-compatible server",
            url: None,
            url_variable: None,
            key_variables: &["TENON_API_KEY"],
            hosted: false,
            default_model: None,
            options: &[],
        }
    }

    fn write(&self, endpoint: &Endpoint, call: &Call<'_>) -> Result<(Url, Value), Fault> {
        let mut body = body(call);
        body["model"] = call.profile.model.as_str().into();
        body["stream"] = true.into();
        if !call.quirks.no_stream_options {
            body["stream_options"] = json!({ "include_usage": true });
        }
        let newer = call.quirks.max_completion_tokens
            || is_on(&endpoint.url, "azure.com")
            || is_on(&endpoint.url, "openai.com");
        body[if newer { "max_completion_tokens" } else { "max_tokens" }] = call.cap.into();
        if is_on(&endpoint.url, "openrouter.ai") {
            if body.get("response_format").is_some() {
                // Otherwise the request may be routed to a host that ignores the schema.
                body["provider"] = json!({ "require_parameters": true });
            }
            if call.profile.model.starts_with("anthropic/") && !call.request.tools.is_empty() {
                body["cache_control"] = json!({ "type": "ephemeral" });
            }
        }
        Ok((address(endpoint, "/chat/completions"), body))
    }

    fn read(&self, event: &Value, draft: &mut Draft) -> Result<(), Fault> {
        if let Some(usage) = event.get("usage").filter(|usage| usage.is_object()) {
            draft.usage = Some(Usage {
                input: count(&usage["prompt_tokens"]),
                cache_read: count(&usage["prompt_tokens_details"]["cached_tokens"]),
                cache_write: count(&usage["prompt_tokens_details"]["cache_write_tokens"]),
                // Some services charge for reasoning, and count it only in the total.
                output: count(&usage["completion_tokens"])
                    .max(count(&usage["total_tokens"]).saturating_sub(count(&usage["prompt_tokens"]))),
                estimated: false,
                usd: charge(usage),
            });
        }
        let choice = &event["choices"][0];
        let streamed = choice.get("delta").filter(|delta| delta.is_object());
        let delta = streamed.unwrap_or(&choice["message"]);
        draft.say(&delta["content"]);
        each(&delta["content"])
            .filter(|part| part["type"] == "text")
            .for_each(|part| draft.say(&part["text"]));
        draft.refusal.push_str(text(&delta["refusal"]));
        read_reasoning(delta, draft);
        for piece in each(&delta["tool_calls"]) {
            read_call(piece, streamed.is_some(), draft);
        }
        if let Some(fault) = Fault::in_event(choice) {
            return Err(fault);
        }
        draft.finish = match text(&choice["finish_reason"]) {
            "" if streamed.is_none() && delta.is_object() => Some(Finish::Stop),
            "" => return Ok(()),
            "stop" | "tool_calls" | "function_call" | "eos" | "eos_token" | "end_turn" => {
                // A closing chunk must not turn a cut or a refusal into a success.
                draft.finish.take().or(Some(Finish::Stop))
            }
            "length" | "max_tokens" | "model_length" => Some(Finish::Length),
            "content_filter" => Some(Finish::refused("a content filter stopped it")),
            reason @ ("error" | "cancelled" | "time_limit" | "abort") => {
                Some(Finish::Failed(FaultKind::Broken, format!("it ended with {reason}")))
            }
            reason => Some(Finish::unknown(reason)),
        };
        Ok(())
    }

    async fn list(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Fault> {
        let listing = self.get(endpoint, address(endpoint, "/models")).await?;
        let model = |model: &Value| {
            let per_million = |field| {
                let price =
                    text(&model["pricing"][field]).parse::<f64>().ok().filter(|price| *price >= 0.0)?;
                Some((price * 1e12).round() / 1e6)
            };
            let parameters = model["supported_parameters"].as_array();
            ModelInfo {
                id: text(&model["id"]).into(),
                context_tokens: ["max_model_len", "context_length", "context_window"]
                    .iter()
                    .find_map(|f| size(&model[f])),
                max_output_tokens: size(&model["top_provider"]["max_completion_tokens"]),
                has_tools: parameters.map(|all| all.contains(&json!("tools"))),
                has_vision: (model["architecture"]["input_modalities"].as_array())
                    .map(|all| all.contains(&json!("image")))
                    .or(model["capabilities"]["vision"].as_bool()),
                reasons: parameters.is_some_and(|all| all.contains(&json!("reasoning"))),
                size_bytes: None,
                price: per_million("prompt").zip(per_million("completion")),
            }
        };
        let models = each(listing.get("data").unwrap_or(&listing)).map(model);
        Ok(models.filter(|model| !model.id.contains("embed")).collect())
    }

    async fn describe(&self, endpoint: &Endpoint, model: &str) -> Result<Option<ModelInfo>, Fault> {
        let listed = self.list(endpoint).await?.into_iter().find(|info| info.id == model);
        let mut info = listed.unwrap_or_else(|| ModelInfo { id: model.into(), ..ModelInfo::default() });
        if info.context_tokens.is_some() || endpoint.url.scheme() == "https" {
            return Ok(Some(info));
        }
        // LM Studio and llama.cpp fix the context when they load a model, and report it outside `/v1`.
        let own = |path| self.get(endpoint, endpoint.join(&["/chat/completions", "/v1"], path));
        let studio = own("/api/v1/models").await.unwrap_or_default();
        let is_it = |entry: &&Value| {
            entry["key"] == model || each(&entry["loaded_instances"]).any(|i| i["id"] == model)
        };
        if let Some(entry) = each(&studio["models"]).find(is_it) {
            let loaded = size(&entry["loaded_instances"][0]["config"]["context_length"]);
            info.context_tokens = loaded.or(size(&entry["max_context_length"]).map(|most| most.min(8_192)));
            info.has_tools = entry["capabilities"]["trained_for_tool_use"].as_bool();
            info.has_vision = entry["capabilities"]["vision"].as_bool();
        } else if let Ok(props) = own("/props").await {
            info.context_tokens =
                size(&props["default_generation_settings"]["n_ctx"]).or(size(&props["n_ctx"]));
            info.has_tools = props["chat_template_caps"]["supports_tool_calls"].as_bool();
            info.has_vision = props["modalities"]["vision"].as_bool();
        }
        Ok(Some(info))
    }
}

/// The messages, tools and schema, which watsonx takes in the same form.
pub(super) fn body(call: &Call<'_>) -> Value {
    let system = call.system(!call.quirks.no_schema);
    let mut messages =
        Vec::from_iter((!system.is_empty()).then(|| json!({ "role": "system", "content": system })));
    let image = |image: &Image| json!({ "type": "image_url", "image_url": { "url": image.data_url() } });
    for (position, message) in call.request.messages.iter().enumerate() {
        match message {
            Message::User { text } => messages.push(call.user_message(position, text, "text", image)),
            Message::Assistant(turn) => messages.push(assistant(call, turn)),
            Message::Results { results } => {
                messages.extend(results.iter().map(
                    |result| json!({ "role": "tool", "tool_call_id": result.id, "content": result.text }),
                ))
            }
        }
    }
    let mut body = json!({ "messages": messages });
    if !call.request.tools.is_empty() {
        body["tools"] = tools(call.request);
    }
    if let Some(wanted) = call.request.schema.as_ref().filter(|_| !call.quirks.no_schema) {
        let (schema, strict) = schema::for_openai(&wanted.schema);
        let format = json!({ "name": wanted.name, "strict": strict, "schema": schema });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
    }
    body
}

pub(super) fn tools(request: &Request) -> Value {
    let declare = |tool: &crate::Tool| {
        let parameters = schema::portable(&tool.parameters, &[]);
        let function =
            json!({ "name": tool.name, "description": tool.description, "parameters": parameters });
        json!({ "type": "function", "function": function })
    };
    request.tools.iter().map(declare).collect()
}

/// The echo is one object of fields for the message, then any that belong to a call, by its position.
fn assistant(call: &Call<'_>, turn: &Turn) -> Value {
    let echo = call.echo(turn).unwrap_or_default();
    let mut message = json!({ "role": "assistant", "content": turn.text });
    if turn.calls.is_empty() {
        return message;
    }
    let replay = |(position, tool): (usize, &crate::ToolCall)| {
        let function = json!({ "name": tool.name, "arguments": tool.replayed().to_string() });
        let mut replayed = json!({ "id": tool.id, "type": "function", "function": function });
        if let Some(extra) = echo.iter().find(|item| item["call"] == position) {
            replayed["extra_content"] = extra["extra_content"].clone();
        }
        replayed
    };
    message["tool_calls"] = turn.calls.iter().enumerate().map(replay).collect();
    for (field, value) in echo.first().and_then(Value::as_object).into_iter().flatten() {
        message[field] = value.clone();
    }
    message
}

fn message_echo(draft: &mut Draft) -> &mut Value {
    if draft.echo.is_empty() {
        draft.echo.push(json!({}));
    }
    &mut draft.echo[0]
}

fn read_reasoning(delta: &Value, draft: &mut Draft) {
    // A server in the middle of renaming the field sends the same text in both.
    if let Some(field) = ["reasoning_content", "reasoning"].into_iter().find(|f| !text(&delta[f]).is_empty())
    {
        draft.think(&delta[field]);
        append(message_echo(draft), field, &delta[field]);
    }
    for piece in each(&delta["reasoning_details"]).filter(|piece| piece.is_object()) {
        let details = &mut message_echo(draft)["reasoning_details"];
        let mut all = details.as_array_mut().map(std::mem::take).unwrap_or_default();
        let continues = |last: &&mut Value| {
            last["type"] == piece["type"] && last["index"] == piece["index"] && piece.get("data").is_none()
        };
        match all.last_mut().filter(continues) {
            Some(last) => ["text", "summary", "signature"].iter().for_each(|f| append(last, f, &piece[f])),
            None => all.push(piece.clone()),
        }
        *details = all.into();
    }
}

/// Decides which call a piece belongs to. Servers omit `index`, or give every call the same one.
fn read_call(piece: &Value, streamed: bool, draft: &mut Draft) {
    let (index, id, function) = (piece["index"].as_u64(), text(&piece["id"]), &piece["function"]);
    let name = text(&function["name"]);
    let by_id = draft.calls.iter().rposition(|call| !id.is_empty() && call.id == id && call.index == index);
    let latest = draft.calls.iter().rposition(|call| index.is_none() || call.index == index);
    let open = by_id.or(latest).filter(|&position| {
        let call = &draft.calls[position];
        let other_id = !id.is_empty() && !call.id.is_empty() && call.id != id && !name.is_empty();
        let whole = || serde_json::from_str::<Value>(&call.arguments).is_ok_and(|value| value.is_object());
        // Some servers repeat the name with every piece, the empty last one too.
        let has_arguments = !function["arguments"].is_null() && function["arguments"] != "";
        let restarts = !name.is_empty() && (id.is_empty() || has_arguments) && whole();
        streamed && !other_id && !restarts && (name.is_empty() || call.name.is_empty() || call.name == name)
    });
    let position = open.unwrap_or_else(|| draft.open_call(index, &piece["id"], &function["name"]));
    let call = &mut draft.calls[position];
    for (field, late) in [(&mut call.id, id), (&mut call.name, name)] {
        if field.is_empty() {
            late.clone_into(field);
        }
    }
    draft.argue(position, &function["arguments"]);
    if let Some(extra) = piece.get("extra_content") {
        // Gemini's signature, when it is reached through this API.
        message_echo(draft);
        draft.echo.push(json!({ "call": position, "extra_content": extra }));
    }
}
