//! What is usable, and why the rest is not.

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_llm::{Fault, FaultKind, ModelInfo};
use ts_rs::TS;

use super::address::BaseUrl;
use super::connection::{self, Connection, OLLAMA};
use super::keys::{self, Key, KeySource};
use super::model::{PROBE_TIMEOUT, no_model};
use super::prices::Prices;
use super::{CurrentModel, Price, WhichModel, local};
use crate::{Code, Empty, Engine, Error, ErrorAction, Result};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct WhichConnection {
    pub connection: String,
    /// In place of the connection's own URL.
    pub base_url: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
pub struct ConnectionStatus {
    pub name: String,
    pub title: String,
    pub api: String,
    pub url: Option<String>,
    pub built_in: bool,
    /// A server on this machine or its private network.
    pub local: bool,
    pub needs_key: bool,
    /// Where its key comes from; null if it has none for this URL.
    pub key: Option<KeySource>,
    pub key_variable: String,
    /// A local server has answered with a model; any other has all that a call needs, but was not asked.
    pub usable: bool,
    pub problem: Option<Error>,
    /// The model that is used when only the connection is named.
    pub default_model: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct ConnectionTest {
    /// How many models the server offers.
    pub models: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct ModelListing {
    /// `CONNECTION/MODEL`
    pub label: String,
    pub id: String,
    /// The context that calls would have.
    pub context_tokens: Option<u32>,
    pub has_tools: Option<bool>,
    pub size_bytes: Option<u64>,
    /// Null if unknown.
    pub price: Option<Price>,
}

/// One line of the doctor's report.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct ModelFinding {
    pub subject: String,
    pub ok: bool,
    pub detail: String,
    pub hint: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub action: Option<ErrorAction>,
}

impl ModelFinding {
    fn new(subject: &str, outcome: Result<String>) -> Self {
        let (ok, detail, hint, action) = match outcome {
            Ok(detail) => (true, detail, None, None),
            Err(error) => (false, error.message, Some(error.hint), error.action),
        };
        Self { subject: subject.into(), ok, detail, hint, action }
    }
}

impl ConnectionStatus {
    fn named(name: &str) -> Self {
        let (title, built_in) = (Connection::title(name).into(), connection::is_built_in(name));
        Self { name: name.into(), title, api: connection::api_of(name).into(), built_in, ..Self::default() }
    }

    pub(super) async fn of(connection: &Connection) -> Self {
        let key = keys::find(connection).await;
        let source = key.as_ref().ok().and_then(Key::source);
        let checked = async { probe(connection, &key?).await }.await;
        let about = connection.provider.about();
        Self {
            api: about.api.into(),
            url: connection.url.as_ref().map(|url| url.as_str().trim_end_matches('/').into()),
            local: connection.is_local(),
            needs_key: about.hosted,
            key: source,
            key_variable: connection.key_variables[0].clone(),
            usable: checked.is_ok(),
            default_model: checked.clone().ok().flatten().or(about.default_model.map(Into::into)),
            problem: checked.err(),
            ..Self::named(&connection.name)
        }
    }

    /// What makes it usable, or why it is not.
    pub fn summary(&self) -> Result<String> {
        self.problem.clone().map_or(Ok(()), Err)?;
        let key = match self.key {
            Some(KeySource::Environment) => format!(", key from {}", self.key_variable),
            Some(KeySource::Keyring) => ", key from the keyring".into(),
            None if self.local => String::new(),
            None => ", no key".into(),
        };
        let running = if self.local { "running at " } else { "" };
        Ok(format!("{running}{}{key}", self.url.as_deref().unwrap_or_default()))
    }
}

/// Checks that a call could be made. A local server is asked, and gives the model that it would be called with.
async fn probe(connection: &Connection, key: &Key) -> Result<Option<String>> {
    let endpoint = connection.endpoint(key)?;
    if !connection.is_local() {
        return Ok(None);
    }
    let listed = tokio::time::timeout(PROBE_TIMEOUT, connection.provider.models(&endpoint)).await;
    match listed.unwrap_or_else(|_| Err(Fault::new(FaultKind::Silent, "it did not list its models"))) {
        Ok(models) => Ok(Some(local::pick(&models).ok_or_else(|| connection.no_models())?.id.clone())),
        Err(fault) if matches!(fault.kind, FaultKind::Unreachable | FaultKind::Broken) => {
            let message = format!("Nothing answers at {}.", endpoint.url.origin().ascii_serialization());
            Err(Code::NotRunning.error(message, connection.start_hint()))
        }
        Err(fault) => Err(connection.error(key, None, &fault)),
    }
}

impl Engine {
    pub(super) async fn connection(&self, which: &WhichConnection) -> Result<Connection> {
        let base_url = which.base_url.as_deref().map(|url| BaseUrl { url, given_by: self.caller() });
        Connection::find(&self.settings().await?, &which.connection, base_url)
    }

    /// Asks local servers only, so it is quick and works offline.
    pub async fn list_connections(&self, _: Empty) -> Result<Vec<ConnectionStatus>> {
        let settings = &self.settings().await?;
        let status = |name| async move {
            match Connection::find(settings, name, None) {
                Ok(connection) => ConnectionStatus::of(&connection).await,
                Err(problem) => ConnectionStatus { problem: Some(problem), ..ConnectionStatus::named(name) },
            }
        };
        Ok(join_all(connection::names(settings).into_iter().map(status)).await)
    }

    /// Tries the key and the address by listing the models, which costs nothing.
    pub async fn test_connection(&self, request: WhichConnection) -> Result<ConnectionTest> {
        Ok(ConnectionTest { models: self.list_models(request).await?.len() as u32 })
    }

    pub async fn list_models(&self, request: WhichConnection) -> Result<Vec<ModelListing>> {
        let (connection, prices) = (self.connection(&request).await?, Prices::load(self.home())?);
        let (endpoint, key) = connection.open().await?;
        let listed = connection.provider.models(&endpoint).await;
        let mut listings = Vec::new();
        for mut model in listed.map_err(|fault| connection.error(&key, None, &fault))? {
            // Ollama's and LM Studio's listings say little more than the names.
            if (connection.api() == OLLAMA || connection.serves_own_models())
                && let Ok(Some(shown)) = connection.provider.model(&endpoint, &model.id).await
            {
                model = ModelInfo { size_bytes: model.size_bytes, ..shown };
            }
            let model = prices.complete(&connection, model);
            listings.push(ModelListing {
                label: format!("{}/{}", connection.name, model.id),
                context_tokens: connection.context_for(&model),
                has_tools: connection.own.tools.or(model.has_tools),
                size_bytes: model.size_bytes,
                price: prices.price(&connection, &model),
                id: model.id,
            });
        }
        listings.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(listings)
    }

    /// The doctor's findings on the model in use, each connection and the keyring.
    pub async fn model_findings(&self) -> Vec<ModelFinding> {
        let (settings, connections) = match tokio::try_join!(self.settings(), self.list_connections(Empty {}))
        {
            Ok(both) => both,
            Err(error) => return vec![ModelFinding::new("settings", Err(error))],
        };
        let mut findings = Vec::new();
        for role in [None].into_iter().chain(settings.roles.into_keys().map(Some)) {
            let subject = format!("{} model", role.as_deref().unwrap_or("default"));
            let model = self.current_model(WhichModel { role, ..WhichModel::default() }).await;
            let model = model.and_then(|model| model.ok_or_else(no_model));
            let unpriced = model.as_ref().ok().filter(|model| model.price.is_none());
            let pricing =
                unpriced.map(|model| format!("Its price is unknown. {}", self.how_to_price(&model.label)));
            let detail =
                model.map(|CurrentModel { label, context_tokens, has_tools, discovered, .. }| {
                    let found = if discovered { " (found)" } else { "" };
                    let tools = if has_tools { "" } else { "no " };
                    format!("{label}{found}, context of {context_tokens} tokens, {tools}tool calls")
                });
            let mut finding = ModelFinding::new(&subject, detail);
            finding.hint = finding.hint.or(pricing);
            findings.push(finding);
        }
        findings.extend(connections.iter().map(|status| ModelFinding::new(&status.name, status.summary())));
        let keyring = keys::keyring_fault().await.map_or(Ok("available".into()), |cause| {
            let hint =
                "Keep keys in environment variables, or start a keyring such as GNOME Keyring or KWallet.";
            Err(Code::NoKeyring.error(format!("Not available ({cause})."), hint))
        });
        findings.push(ModelFinding::new("keyring", keyring));
        findings
    }
}
