//! The APIs. To add one, write a file that implements [`Provider`] and list it in [`ALL`].

mod anthropic;
mod chat;
mod gemini;
pub mod ollama;
mod responses;
mod watsonx;

use async_trait::async_trait;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use url::Url;

pub use self::watsonx::TOKEN_URL as WATSONX_TOKEN_URL;
use crate::endpoint::{self, with_secret};
use crate::reply::Draft;
use crate::{Endpoint, Fault, FaultKind, Image, Profile, Request, Turn, is_on};

/// In the order in which one is picked when the user has chosen none.
pub static ALL: &[&dyn Provider] = &[
    &responses::Responses,
    &anthropic::Anthropic,
    &gemini::Gemini,
    &watsonx::Watsonx,
    &ollama::Ollama,
    &chat::Chat,
];

pub fn find(api: &str) -> Option<&'static dyn Provider> {
    ALL.iter().copied().find(|provider| provider.about().api == api)
}

/// A provider's built-in connection.
#[derive(Debug)]
pub struct About {
    /// The name of the API, and of that connection.
    pub api: &'static str,
    pub title: &'static str,
    pub url: Option<&'static str>,
    /// The variable by which the vendor's own tools override the URL.
    pub url_variable: Option<&'static str>,
    /// The variables that may hold the key, the usual one first.
    pub key_variables: &'static [&'static str],
    /// Whether it is a vendor's service, which needs a key and charges for use.
    pub hosted: bool,
    pub default_model: Option<&'static str>,
    /// The entries of [`Endpoint::options`] that it reads, each with the variable that may hold it.
    pub options: &'static [(&'static str, &'static str)],
}

/// What a server says about a model.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelInfo {
    pub id: String,
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
    pub has_tools: Option<bool>,
    /// Whether it takes images.
    pub has_vision: Option<bool>,
    pub reasons: bool,
    pub size_bytes: Option<u64>,
    /// USD for a million tokens of input and of output.
    pub price: Option<(f64, f64)>,
}

/// One attempt's request.
pub struct Call<'a> {
    pub(crate) api: &'static str,
    pub(crate) role: &'a str,
    pub(crate) request: &'a Request,
    pub(crate) profile: &'a Profile,
    /// The most tokens that the model may write.
    pub(crate) cap: u32,
    pub(crate) quirks: Quirks,
    /// Whether a token has been renewed for this call already.
    pub(crate) renewed: bool,
}

/// What a server's refusals have taught a client about it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Quirks {
    pub no_schema: bool,
    pub no_stream_options: bool,
    pub no_echo: bool,
    pub max_completion_tokens: bool,
    pub most_tokens: Option<u32>,
}

impl Call<'_> {
    /// What this model asked to have sent back with an earlier turn of its own.
    pub(crate) fn echo<'t>(&self, turn: &'t Turn) -> Option<&'t [Value]> {
        let echo = turn.echo.as_ref().filter(|_| !self.quirks.no_echo)?;
        (echo.api == self.api && echo.model == self.profile.model).then_some(&echo.items)
    }

    /// The system prompt, which must describe any schema that the server is not going to enforce.
    pub(crate) fn system(&self, enforced: bool) -> String {
        match &self.request.schema {
            Some(schema) if !enforced => {
                let schema = crate::schema::portable(&schema.schema, &[]);
                format!("{}\n\nAnswer with JSON alone, matching this schema: {schema}", self.request.system)
            }
            _ => self.request.system.clone(),
        }
    }

    /// The user's message at `position`: its text alone, or else a part for each image and then one of `text_type`.
    pub(crate) fn user_message(
        &self,
        position: usize,
        text: &str,
        text_type: &str,
        part: fn(&Image) -> Value,
    ) -> Value {
        let content = match self.request.user_content(position, text) {
            ([], text) => text.into(),
            (images, text) => {
                images.iter().map(part).chain([json!({ "type": text_type, "text": text })]).collect::<Value>()
            }
        };
        json!({ "role": "user", "content": content })
    }

    /// Drops or lowers whatever a refusal names, if the call can do without it.
    fn adapt(&mut self, fault: &Fault) -> bool {
        let before = self.quirks;
        let quirks = &mut self.quirks;
        if fault.kind != FaultKind::Rejected {
            return false;
        } else if fault.mentions(&["max_completion_tokens"]) && !quirks.max_completion_tokens {
            quirks.max_completion_tokens = true;
        } else if fault.mentions(&["stream_options"]) {
            quirks.no_stream_options = true;
        } else if fault.mentions(&["different conversation", "signature", "encrypted", "reasoning_"]) {
            quirks.no_echo = true;
        } else if fault.mentions(&[
            "response_format",
            "schema",
            "output_config",
            "mime type",
            "requested parameters",
        ]) {
            quirks.no_schema |= self.request.schema.is_some();
        } else if fault.mentions(&["max_tokens", "_completion_tokens", "_output_tokens"]) && self.cap > 4_096
        {
            quirks.most_tokens = Some(if self.cap > 8_192 { 8_192 } else { 4_096 });
        }
        self.quirks != before
    }
}

#[async_trait]
pub trait Provider: Sync {
    fn about(&self) -> &'static About;

    /// The address and body of a streamed call.
    fn write(&self, endpoint: &Endpoint, call: &Call<'_>) -> Result<(Url, Value), Fault>;

    /// Adds one event of the answer to the draft. Events that hold an `error` are recognised elsewhere.
    fn read(&self, event: &Value, draft: &mut Draft) -> Result<(), Fault>;

    /// Every model that can chat, from all pages of the listing.
    async fn list(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Fault>;

    async fn describe(&self, endpoint: &Endpoint, model: &str) -> Result<Option<ModelInfo>, Fault> {
        Ok(self.list(endpoint).await?.into_iter().find(|info| info.id == model))
    }

    async fn authorize(&self, endpoint: &Endpoint, request: RequestBuilder) -> Result<RequestBuilder, Fault> {
        match &endpoint.key {
            Some(key) if is_on(&endpoint.url, "azure.com") => with_secret(request, "api-key", key.expose()),
            Some(key) => with_secret(request, "authorization", &format!("Bearer {}", key.expose())),
            None => Ok(request),
        }
    }

    /// Changes the call so that it may succeed where it just failed, and says whether it did.
    fn adapt(&self, _endpoint: &Endpoint, fault: &Fault, call: &mut Call<'_>) -> bool {
        call.adapt(fault)
    }

    /// Asks for one JSON value, with the key.
    async fn get(&self, endpoint: &Endpoint, url: Url) -> Result<Value, Fault> {
        endpoint.ask(self.authorize(endpoint, endpoint::request(Method::GET, url)?).await?).await
    }

    /// The items under `field` on every page. `next` gives the next page's query, from a page and the first query.
    async fn pages(
        &self,
        endpoint: &Endpoint,
        first: Url,
        field: &str,
        next: for<'v> fn(&'v Value, &'v str) -> Option<String>,
    ) -> Result<Vec<Value>, Fault> {
        const MOST_PAGES: usize = 100;
        let (mut items, mut url) = (Vec::new(), first.clone());
        for _ in 0..MOST_PAGES {
            let page = self.get(endpoint, url.clone()).await?;
            items.extend(each(&page[field]).cloned());
            // Only the query is taken from the server, so no link can lead the key elsewhere.
            let Some(query) = next(&page, first.query().unwrap_or_default()) else { break };
            url.set_query(Some(&query));
        }
        Ok(items)
    }
}

impl dyn Provider {
    /// [`Provider::list`], with no key in the answer.
    pub async fn models(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Fault> {
        let mut models = self.list(endpoint).await.map_err(|fault| endpoint.redact(fault))?;
        let redactor = crate::secret::Redactor::for_replies(&endpoint.secrets());
        models.retain(|model| !model.id.is_empty() && redactor.text(&model.id) == model.id);
        Ok(models)
    }

    /// [`Provider::describe`], with no key in the answer.
    pub async fn model(&self, endpoint: &Endpoint, model: &str) -> Result<Option<ModelInfo>, Fault> {
        self.describe(endpoint, model).await.map_err(|fault| endpoint.redact(fault))
    }
}

/// The query with a page's token added, if there is one.
fn with_token(query: &str, name: &str, token: &Value) -> Option<String> {
    let token = token.as_str().filter(|token| !token.is_empty())?;
    Some(url::form_urlencoded::Serializer::for_suffix(query.to_owned(), 0).append_pair(name, token).finish())
}

/// The items of a JSON array; none if it is anything else.
fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// What a report of usage says the request cost, in USD, as OpenRouter's does.
fn charge(usage: &Value) -> Option<f64> {
    let amount = |value: &Value| value.as_f64().filter(|usd| *usd >= 0.0);
    // With the user's own key for the model's maker, `cost` is only the gateway's fee. Otherwise it covers both.
    let upstream =
        amount(&usage["cost_details"]["upstream_inference_cost"]).filter(|_| usage["is_byok"] == true);
    Some(amount(&usage["cost"])? + upstream.unwrap_or(0.0))
}

/// A size in tokens. Servers write 0 for one that they do not know.
fn size(value: &Value) -> Option<u32> {
    u32::try_from(value.as_u64()?).ok().filter(|size| *size > 0)
}

/// Adds a streamed fragment to a string field of an item that is being put together.
fn append(item: &mut Value, field: &str, fragment: &Value) {
    if let (Some(item), Some(fragment)) = (item.as_object_mut(), fragment.as_str()) {
        match item.entry(field).or_insert(Value::Null) {
            Value::String(text) => text.push_str(fragment),
            other => *other = fragment.into(),
        }
    }
}
