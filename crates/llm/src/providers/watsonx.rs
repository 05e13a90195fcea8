//! IBM watsonx.ai: Chat Completions with other field names, behind a token that is got for the key.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use url::Url;

use super::chat::{self, Chat};
use super::{About, Call, ModelInfo, Provider, size, text};
use crate::endpoint::{self, with_secret};
use crate::reply::Draft;
use crate::{Endpoint, Fault, FaultKind, Secret};

pub(super) struct Watsonx;

const VERSION: &str = "2026-11-12";
pub const TOKEN_URL: &str = "https://iam.cloud.ibm.com/identity/token";

fn address(endpoint: &Endpoint, path: &str) -> Url {
    let mut url = endpoint.join(&["/ml/v1"], &format!("/ml/v1{path}"));
    url.query_pairs_mut().append_pair("version", VERSION);
    url
}

/// The field that names who pays, and its value.
fn scope(endpoint: &Endpoint) -> Option<(String, &str)> {
    ["project", "space"]
        .into_iter()
        .find_map(|name| Some((format!("{name}_id"), endpoint.options.get(name)?.as_str())))
}

#[async_trait]
impl Provider for Watsonx {
    fn about(&self) -> &'static About {
        &About {
            api: "watsonx",
            title: "IBM watsonx.ai",
            url: Some("https://us-south.ml.cloud.ibm.com"),
            url_variable: Some("WATSONX_URL"),
            key_variables: &["WATSONX_API_KEY", "WATSONX_APIKEY"],
            hosted: true,
            default_model: Some("ibm/granite-4-h-small"),
            options: &[
                ("project", "WATSONX_PROJECT_ID"),
                ("space", "WATSONX_SPACE_ID"),
                ("token_url", "WATSONX_IAM_URL"),
            ],
        }
    }

    async fn authorize(&self, endpoint: &Endpoint, request: RequestBuilder) -> Result<RequestBuilder, Fault> {
        let fresh = endpoint.token().clone().filter(|(_, renew)| Instant::now() < *renew);
        let token = match fresh {
            Some((token, _)) => token,
            None => exchange(endpoint).await?,
        };
        with_secret(request, "authorization", &format!("Bearer {}", token.expose()))
    }

    fn adapt(&self, endpoint: &Endpoint, fault: &Fault, call: &mut Call<'_>) -> bool {
        if fault.kind != FaultKind::BadKey || !fault.mentions(&["expired"]) {
            return call.adapt(fault);
        }
        if let Some((_, renew)) = endpoint.token().as_mut() {
            *renew = Instant::now();
        }
        !std::mem::replace(&mut call.renewed, true)
    }

    fn write(&self, endpoint: &Endpoint, call: &Call<'_>) -> Result<(Url, Value), Fault> {
        let mut body = chat::body(call);
        body["model_id"] = call.profile.model.as_str().into();
        body["max_completion_tokens"] = call.cap.into();
        let (field, id) =
            scope(endpoint).ok_or_else(|| Fault::new(FaultKind::Rejected, "no project or space is set"))?;
        body[field] = id.into();
        Ok((address(endpoint, "/text/chat_stream"), body))
    }

    fn read(&self, event: &Value, draft: &mut Draft) -> Result<(), Fault> {
        Chat.read(event, draft)
    }

    async fn list(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Fault> {
        let mut url = address(endpoint, "/foundation_model_specs");
        let filters = "function_text_chat,!lifecycle_withdrawn:and";
        url.query_pairs_mut().append_pair("limit", "200").append_pair("filters", filters);
        url.query_pairs_mut().extend_pairs(scope(endpoint));
        let next = |page: &Value, _: &str| Some(text(&page["next"]["href"]).split_once('?')?.1.to_owned());
        let model = |model: &Value| ModelInfo {
            id: text(&model["model_id"]).into(),
            context_tokens: size(&model["model_limits"]["max_sequence_length"]),
            max_output_tokens: size(&model["model_limits"]["max_output_tokens"]),
            has_vision: model["functions"]
                .as_array()
                .map(|all| all.iter().any(|it| it["id"] == "image_chat")),
            ..ModelInfo::default()
        };
        Ok(self.pages(endpoint, url, "resources", next).await?.iter().map(model).collect())
    }
}

async fn exchange(endpoint: &Endpoint) -> Result<Secret, Fault> {
    let key = endpoint.key.as_ref().ok_or_else(|| Fault::new(FaultKind::BadKey, "no key is set"))?;
    let url = endpoint.options.get("token_url").map_or(TOKEN_URL, String::as_str);
    let url = Url::parse(url).map_err(|_| Fault::new(FaultKind::Rejected, "the token URL is not a URL"))?;
    let form = [("grant_type", "urn:ibm:params:oauth:grant-type:apikey"), ("apikey", key.expose())];
    let request = endpoint::request(Method::POST, url)?.header("accept", "application/json").form(&form);
    let granted = endpoint.ask(request).await.map_err(|fault| match fault.status {
        // The key is all that this request holds.
        Some(400) => Fault { kind: FaultKind::BadKey, ..fault },
        _ => fault,
    })?;
    let token = granted["access_token"].as_str().map(Secret::new);
    let token = token.ok_or_else(|| Fault::new(FaultKind::Rejected, "the token service gave no token"))?;
    // A quarter of its life is kept in hand, so that it cannot run out during a long answer.
    let life = Duration::from_secs(granted["expires_in"].as_u64().unwrap_or(3_600).min(86_400));
    *endpoint.token() = Some((token.clone(), Instant::now() + life * 3 / 4));
    Ok(token)
}
