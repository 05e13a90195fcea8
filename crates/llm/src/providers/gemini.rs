//! Google's Gemini API.

use async_trait::async_trait;
use reqwest::RequestBuilder;
use serde_json::{Map, Value, json};
use url::Url;

use super::{About, Call, ModelInfo, Provider, append, count, each, size, text, with_token};
use crate::endpoint::with_secret;
use crate::reply::{Draft, Finish};
use crate::{Endpoint, Fault, Image, Message, Tool, ToolResult, Turn, Usage, schema};

pub(super) struct Gemini;

const REFUSED: &[&str] = &["pattern", "minLength", "maxLength", "uniqueItems"];

/// `…/models`, under the version that the user's URL names, or else `version`.
fn models(endpoint: &Endpoint, version: &str) -> Url {
    let named =
        endpoint.url.path().trim_end_matches('/').rsplit('/').next().is_some_and(|end| end.starts_with("v1"));
    endpoint.join(&[], &if named { "/models".into() } else { format!("/{version}/models") })
}

#[async_trait]
impl Provider for Gemini {
    fn about(&self) -> &'static About {
        &About {
            api: "gemini",
            title: "Google Gemini",
            url: Some("https://generativelanguage.googleapis.com"),
            url_variable: Some("GOOGLE_GEMINI_BASE_URL"),
            key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            hosted: true,
            default_model: Some("gemini-3.8-flash"),
            options: &[],
        }
    }

    async fn authorize(&self, endpoint: &Endpoint, request: RequestBuilder) -> Result<RequestBuilder, Fault> {
        match &endpoint.key {
            Some(key) => with_secret(request, "x-goog-api-key", key.expose()),
            None => Ok(request),
        }
    }

    fn write(&self, endpoint: &Endpoint, call: &Call<'_>) -> Result<(Url, Value), Fault> {
        let mut contents: Vec<Value> = Vec::new();
        let image =
            |image: &Image| json!({ "inlineData": { "mimeType": image.media_type, "data": image.base64 } });
        for (position, message) in call.request.messages.iter().enumerate() {
            let (role, parts) = match message {
                Message::User { text } => {
                    let (images, text) = call.request.user_content(position, text);
                    ("user", images.iter().map(image).chain([json!({ "text": text })]).collect())
                }
                Message::Assistant(turn) => ("model", call.echo(turn).map_or_else(|| parts(turn), Vec::from)),
                Message::Results { results } => {
                    let calls = contents.last().map_or(&Value::Null, |content| &content["parts"]);
                    ("user", results.iter().map(|result| response(result, calls)).collect())
                }
            };
            contents.push(json!({ "role": role, "parts": parts }));
        }
        let mut body = json!({ "contents": contents, "generationConfig": { "maxOutputTokens": call.cap } });
        let system = call.system(!call.quirks.no_schema);
        if !system.is_empty() {
            body["systemInstruction"] = json!({ "role": "user", "parts": [{ "text": system }] });
        }
        if !call.request.tools.is_empty() {
            let declare = |tool: &Tool| {
                let schema = schema::portable(&tool.parameters, REFUSED);
                // The API takes a field in either case; this is how Google's SDK spells this one.
                json!({ "name": tool.name, "description": tool.description, "parameters_json_schema": schema })
            };
            body["tools"] = json!([{ "functionDeclarations": call.request.tools.iter().map(declare).collect::<Value>() }]);
        }
        if let Some(wanted) = call.request.schema.as_ref().filter(|_| !call.quirks.no_schema) {
            body["generationConfig"]["responseMimeType"] = "application/json".into();
            body["generationConfig"]["responseJsonSchema"] = schema::portable(&wanted.schema, REFUSED);
        }
        let model = call.profile.model.trim_start_matches("models/");
        let mut url = models(endpoint, if model.ends_with("-latest") { "v1beta" } else { "v1" });
        if let Ok(mut path) = url.path_segments_mut() {
            path.push(&format!("{model}:streamGenerateContent"));
        }
        url.query_pairs_mut().append_pair("alt", "sse");
        Ok((url, body))
    }

    fn read(&self, event: &Value, draft: &mut Draft) -> Result<(), Fault> {
        if let Some(usage) = event.get("usageMetadata") {
            draft.usage = Some(Usage {
                input: count(&usage["promptTokenCount"]),
                cache_read: count(&usage["cachedContentTokenCount"]),
                output: count(&usage["candidatesTokenCount"])
                    .saturating_add(count(&usage["thoughtsTokenCount"])),
                ..Usage::default()
            });
        }
        if let Some(reason) = event["promptFeedback"]["blockReason"].as_str() {
            draft.finish = Some(Finish::refused(&format!("the prompt was blocked ({reason})")));
        }
        let candidate = &event["candidates"][0];
        each(&candidate["content"]["parts"]).for_each(|part| read_part(part, draft));
        draft.finish = Some(match (text(&candidate["finishReason"]), candidate.get("continuationToken")) {
            ("" | "FINISH_REASON_UNSPECIFIED", _) => return Ok(()),
            ("STOP", _) => Finish::Stop,
            ("MAX_TOKENS", _) => Finish::Length,
            ("CONTINUATION", Some(token)) => {
                Finish::Continue(Map::from_iter([("continuationToken".into(), token.clone())]))
            }
            (
                reason @ ("SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "LANGUAGE"),
                _,
            ) => Finish::refused(&format!("the answer was blocked ({reason})")),
            (reason, _) => Finish::unknown(reason),
        });
        Ok(())
    }

    async fn list(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Fault> {
        let mut url = models(endpoint, "v1");
        url.query_pairs_mut().append_pair("pageSize", "1000");
        let next = |page: &Value, query: &str| with_token(query, "pageToken", &page["nextPageToken"]);
        let models = self.pages(endpoint, url, "models", next).await?;
        let chats =
            |model: &&Value| each(&model["supportedGenerationMethods"]).any(|m| m == "generateContent");
        let model = |model: &Value| ModelInfo {
            id: text(&model["name"]).trim_start_matches("models/").into(),
            context_tokens: size(&model["inputTokenLimit"]),
            max_output_tokens: size(&model["outputTokenLimit"]),
            ..ModelInfo::default()
        };
        Ok(models.iter().filter(chats).map(model).collect())
    }
}

/// Another model's turn. Its calls have no signature, for which Google documents this stand-in.
fn parts(turn: &Turn) -> Vec<Value> {
    let text = (!turn.text.is_empty()).then(|| json!({ "text": turn.text }));
    let calls = turn.calls.iter().map(|call| {
        let function = json!({ "id": call.id, "name": call.name, "args": call.replayed() });
        json!({ "functionCall": function, "thoughtSignature": "skip_thought_signature_validator" })
    });
    text.into_iter().chain(calls).collect()
}

/// A signed call is replayed untouched, so a result has an id only if its call came with one.
fn response(result: &ToolResult, calls: &Value) -> Value {
    let outcome = json!({ if result.is_error { "error" } else { "output" }: result.text });
    let mut response = json!({ "name": result.name, "response": outcome });
    if each(calls).any(|part| part["functionCall"]["id"] == result.id.as_str()) {
        response["id"] = result.id.as_str().into();
    }
    json!({ "functionResponse": response })
}

fn read_part(part: &Value, draft: &mut Draft) {
    if let Some(function) = part.get("functionCall") {
        let position = draft.open_call(None, &function["id"], &function["name"]);
        draft.argue(position, &function["args"]);
    } else if part["thought"] == true {
        draft.think(&part["text"]);
    } else {
        draft.say(&part["text"]);
    }
    // Plain text is joined up again; a signature must stay on the part that it came with.
    let plain =
        |part: &Value| part["text"].is_string() && part.as_object().is_some_and(|fields| fields.len() == 1);
    match draft.echo.last_mut() {
        Some(last) if plain(last) && plain(part) => append(last, "text", &part["text"]),
        _ if plain(part) && part["text"] == "" => {}
        _ => draft.echo.push(part.clone()),
    }
}
