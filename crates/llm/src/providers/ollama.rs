//! Ollama's own API. Unlike its compatible ones, this can set the context.

use async_trait::async_trait;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use url::Url;

use super::{About, Call, ModelInfo, Provider, chat, count, each, size, text};
use crate::frames::Frame;
use crate::reply::{Draft, Finish};
use crate::{Endpoint, Fault, FaultKind, Message, Tool, ToolCall, Usage, endpoint, schema};

pub(super) struct Ollama;

/// A model's template may ask for calls without showing one, and a format alone tells the model nothing.
const CALL_FORM: &str = r#"Answer with a tool call, of the form {"name": "the tool", "arguments": {...}}."#;

/// The schema of a call to any one of the tools.
fn one_call(tools: &[Tool]) -> Value {
    let call = |tool: &Tool| {
        let properties =
            json!({ "name": { "enum": [tool.name] }, "arguments": schema::portable(&tool.parameters, &[]) });
        json!({ "type": "object", "properties": properties, "required": ["name", "arguments"] })
    };
    json!({ "anyOf": tools.iter().map(call).collect::<Value>() })
}

fn address(endpoint: &Endpoint, path: &str) -> Url {
    endpoint.join(&["/v1", "/api"], &format!("/api{path}"))
}

#[async_trait]
impl Provider for Ollama {
    fn about(&self) -> &'static About {
        &About {
            api: "ollama",
            title: "Ollama",
            url: Some("http://127.0.0.1:11434"),
            url_variable: Some("OLLAMA_HOST"),
            key_variables: &["OLLAMA_API_KEY"],
            hosted: false,
            default_model: None,
            options: &[],
        }
    }

    fn write(&self, endpoint: &Endpoint, call: &Call<'_>) -> Result<(Url, Value), Fault> {
        let (request, context) = (call.request, call.profile.context_tokens);
        // Older servers ignore `truncate`. The estimate is rough, so only a clear excess is refused here.
        if request.estimated_tokens() / 2 > context {
            let message = format!("the prompt is far longer than the context of {context} tokens");
            return Err(Fault::new(FaultKind::ContextOverflow, message));
        }
        // The answer's schema would leave the model no way to write a tool call.
        let format = request.schema.as_ref().filter(|_| request.tools.is_empty() && !call.quirks.no_schema);
        let system = call.system(format.is_some());
        let must_call = call.profile.must_call && !request.tools.is_empty();
        let mut messages =
            Vec::from_iter((!system.is_empty()).then(|| json!({ "role": "system", "content": system })));
        for (position, message) in request.messages.iter().enumerate() {
            match message {
                Message::User { text } => {
                    let (images, text) = request.user_content(position, text);
                    let text = if must_call { format!("{text}\n\n{CALL_FORM}") } else { text };
                    let mut message = json!({ "role": "user", "content": text });
                    if !images.is_empty() {
                        message["images"] = images.iter().map(|image| &*image.base64).collect();
                    }
                    messages.push(message);
                }
                Message::Assistant(turn) => {
                    let mut message = json!({ "role": "assistant", "content": turn.text });
                    if !turn.calls.is_empty() {
                        let replay = |call: &ToolCall| {
                            json!({ "id": call.id, "function": { "name": call.name, "arguments": call.replayed() } })
                        };
                        message["tool_calls"] = turn.calls.iter().map(replay).collect();
                        if let Some([thinking]) = call.echo(turn) {
                            message["thinking"] = thinking.clone();
                        }
                    }
                    messages.push(message);
                }
                Message::Results { results } => messages.extend(results.iter().map(|result| {
                    json!({ "role": "tool", "tool_name": result.name, "tool_call_id": result.id, "content": result.text })
                })),
            }
        }
        let mut body = json!({
            "model": call.profile.model,
            "messages": messages,
            "stream": true,
            // By default a prompt that does not fit is cut without a word.
            "truncate": false,
            "shift": false,
            // Tests run between calls; unloading after five minutes would lose the cached prompt.
            "keep_alive": "15m",
            "options": { "num_ctx": context, "num_predict": call.cap },
        });
        if let Some(temperature) = request.temperature {
            body["options"]["temperature"] = temperature.into();
        }
        if !request.tools.is_empty() {
            body["tools"] = chat::tools(request);
        }
        if must_call {
            body["format"] = one_call(&request.tools);
        } else if let Some(format) = format {
            body["format"] = schema::portable(&format.schema, &[]);
        }
        Ok((address(endpoint, "/chat"), body))
    }

    fn read(&self, event: &Value, draft: &mut Draft) -> Result<(), Fault> {
        draft.say(&event["message"]["content"]);
        draft.think(&event["message"]["thinking"]);
        for call in each(&event["message"]["tool_calls"]) {
            let position = draft.open_call(None, &call["id"], &call["function"]["name"]);
            draft.argue(position, &call["function"]["arguments"]);
        }
        if event["done"] == true {
            let (input, output) = (count(&event["prompt_eval_count"]), count(&event["eval_count"]));
            draft.usage = Some(Usage { input, output, ..Usage::default() });
            draft.echo.extend((!draft.reasoning.is_empty()).then(|| draft.reasoning.as_str().into()));
            draft.ended = true;
            draft.finish = Some(match text(&event["done_reason"]) {
                "stop" | "" => Finish::Stop,
                "length" => Finish::Length,
                reason => Finish::unknown(reason),
            });
        }
        Ok(())
    }

    async fn list(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Fault> {
        let tags = self.get(endpoint, address(endpoint, "/tags")).await?;
        let embeds = |model: &Value| {
            text(&model["name"]).contains("embed") || text(&model["details"]["family"]).contains("bert")
        };
        let model = |model: &Value| ModelInfo {
            id: text(&model["name"]).into(),
            size_bytes: model["size"].as_u64(),
            ..ModelInfo::default()
        };
        Ok(each(&tags["models"]).filter(|model| !embeds(model)).map(model).collect())
    }

    async fn describe(&self, endpoint: &Endpoint, model: &str) -> Result<Option<ModelInfo>, Fault> {
        let shown = endpoint.ask(post(endpoint, "/show", model).await?).await?;
        let facts = &shown["model_info"];
        let can = |what: &str| shown["capabilities"].as_array().map(|all| all.contains(&what.into()));
        let mut lengths =
            facts.as_object().into_iter().flatten().filter(|(name, _)| name.ends_with(".context_length"));
        Ok(Some(ModelInfo {
            id: model.into(),
            context_tokens: lengths.find_map(|(_, length)| size(length)),
            has_tools: can("tools"),
            has_vision: can("vision"),
            reasons: can("thinking") == Some(true),
            ..ModelInfo::default()
        }))
    }
}

async fn post(endpoint: &Endpoint, path: &str, model: &str) -> Result<RequestBuilder, Fault> {
    let request = endpoint::request(Method::POST, address(endpoint, path))?.json(&json!({ "model": model }));
    Ollama.authorize(endpoint, request).await
}

/// Has the server download a model. `progress` gets its status, and the bytes done and known, over all layers.
pub async fn pull(
    endpoint: &Endpoint,
    model: &str,
    mut progress: impl FnMut(&str, u64, u64),
) -> Result<(), Fault> {
    let (mut layers, mut finished) = (std::collections::BTreeMap::<String, (u64, u64)>::new(), false);
    let pulled = endpoint.stream(post(endpoint, "/pull", model).await?, |frame| {
        let Frame::Event(event) = frame else { return Ok(true) };
        Fault::in_event(&event).map_or(Ok(()), Err)?;
        if let Some(digest) = event["digest"].as_str() {
            let layer = layers.entry(digest.into()).or_default();
            *layer = (layer.0.max(count(&event["completed"])), layer.1.max(count(&event["total"])));
        }
        let sum = |(done, total): (u64, u64), layer: &(u64, u64)| {
            (done.saturating_add(layer.0), total.saturating_add(layer.1))
        };
        let (done, total) = layers.values().fold((0, 0), sum);
        finished = event["status"] == "success";
        progress(text(&event["status"]), done, total);
        Ok(finished)
    });
    match pulled.await {
        Ok(()) if finished => Ok(()),
        Ok(()) => Err(Fault::new(FaultKind::Broken, "the download stopped before its end")),
        Err(fault) if fault.mentions(&["file does not exist"]) => {
            Err(Fault::new(FaultKind::UnknownModel, "Ollama's library has no such model"))
        }
        Err(fault) => Err(endpoint.redact(fault)),
    }
}
