//! Resolves the user's choice of model, or finds one if there is no choice.

use std::time::Duration;

use futures_util::future::join_all;
use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_llm::{
    Client, Endpoint, Fault, FaultKind, Image, ModelInfo, Progress, Reply, Request, Usage, Watch,
};
use ts_rs::TS;

use super::address::BaseUrl;
use super::advice::USE_VISION;
use super::connection::{self, COMPATIBLE, Connection, OLLAMA};
use super::keys::Key;
use super::prices::Prices;
use super::{Cost, Price, Profile, ProfileName, ROLES, Role, Settings, grouped, local};
use crate::{Caller, CancellationToken, Code, Engine, Error, ErrorAction, Result};

/// What Ollama is asked for unless the user wants more, since a model's maximum can exhaust a laptop.
const LOCAL_CONTEXT: u32 = 8_192;
/// How long a server may take to say what it has.
pub(super) const PROBE_TIMEOUT: Duration = Duration::from_secs(20);

/// The model that one run was asked to use, whatever the settings say.
#[derive(Debug, Clone, Default)]
pub(crate) struct ModelChoice {
    pub model: Option<String>,
    pub base_url: Option<String>,
    /// The connections for which the user gave `base_url`. No other sends it a key from a variable.
    pub url_given_for: Vec<String>,
    /// For the drafts alone.
    pub draft_model: Option<String>,
}

impl ModelChoice {
    /// What `caller` asks for. A user's URL is for the connections that the user's own choices lead to.
    pub(crate) fn new(
        model: Option<String>,
        base_url: Option<String>,
        caller: Caller,
        settings: &Settings,
    ) -> Self {
        let choice = Self { model, base_url, ..Self::default() };
        if caller == Caller::Remote || choice.base_url.is_none() {
            return choice;
        }
        let labels =
            ROLES.into_iter().chain([""]).filter_map(|role| choice.label(settings.as_user_left(), role));
        let url_given_for = labels.map(|label| connection::connection_of(label).into()).unique().collect();
        Self { url_given_for, ..choice }
    }

    /// A role's model as it is written: the choice, else the role's setting, else the default.
    pub(crate) fn label<'a>(&'a self, settings: &'a Settings, role: &str) -> Option<&'a str> {
        let own = self.draft_model.as_ref().filter(|_| role == Role::Drafter.name());
        let chosen = own.or(self.model.as_ref()).or(settings.roles.get(role)).or(settings.model.as_ref());
        chosen.map(String::as_str).or(self.base_url.as_ref().map(|_| COMPATIBLE))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct WhichModel {
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub role: Option<String>,
}

/// The model that a run would use.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct CurrentModel {
    pub label: String,
    pub context_tokens: u32,
    pub has_tools: bool,
    pub local: bool,
    /// Nobody chose it: it is the default of a provider that has a key, or was found on a local server.
    pub discovered: bool,
    /// Null if unknown.
    pub price: Option<Price>,
}

#[derive(Clone)]
pub(crate) struct Model {
    /// `CONNECTION/MODEL`
    pub label: String,
    pub profile: Profile,
    /// The most that an answer should be allowed, which leaves at least half of the context to the prompt.
    pub max_output_tokens: u32,
    /// Whether it takes images. Where nothing says, they are sent, and the server may refuse them.
    has_vision: Option<bool>,
    pub local: bool,
    pub discovered: bool,
    pub price: Option<Price>,
    /// Whether the provider says what each call cost, which stands in for a price.
    pub reports_cost: bool,
    /// Whether its tokens count against the run's limit on tokens.
    pub metered: bool,
    client: Client,
    connection: Connection,
    key: Key,
}

pub(crate) struct CallOutcome {
    pub reply: Result<Reply, Fault>,
    /// Failed attempts are paid for too.
    pub cost: Cost,
}

impl Model {
    /// Makes one call. `affordable` gives the longest answer that can be paid for, after failed attempts of this cost.
    pub async fn call(
        &self,
        role: &str,
        request: &Request,
        affordable: &(dyn Fn(&Cost) -> u32 + Sync),
        progress: &mut (dyn FnMut(Progress) + Send),
        cancel: &CancellationToken,
    ) -> CallOutcome {
        let cost = |attempts: &[Usage]| Cost::of(attempts, self.price.as_ref(), self.metered);
        let affordable = &|attempts: &[Usage]| affordable(&cost(attempts));
        let outcome = self.client.call(role, request, Watch { progress, cancel, affordable }).await;
        CallOutcome { reply: outcome.reply, cost: cost(&outcome.usage) }
    }

    pub fn error(&self, fault: &Fault) -> Error {
        self.connection.error(&self.key, Some(&self.client.profile.model), fault)
    }

    /// Fails if the model is known not to take images, or if these would leave too little of its context.
    pub fn require_vision(&self, role: Role, images: &[Image]) -> Result<()> {
        let (label, setting) =
            (&self.label, format!("tenon config set connections.{}", self.connection.name));
        if self.has_vision == Some(false) && !images.is_empty() {
            let names = images.iter().map(|image| &image.name).join(", ");
            let message =
                format!("{label}, the {role}'s model, does not take images, so it cannot see {names}.");
            let hint =
                format!("{USE_VISION} If this one does take them, say so with `{setting}.vision true`.");
            return Err(Code::NoVision.error(message, hint).with_action(ErrorAction::UseVisionModel));
        }
        let (tokens, context) =
            (images.iter().map(Image::estimated_tokens).sum::<u32>(), self.profile.context_tokens);
        if tokens > context / 5 * 2 {
            let [tokens, context] = [tokens, context].map(|count| grouped(count.into()));
            let message = format!(
                "The images take about {tokens} tokens, too many for {label}, whose context is {context}."
            );
            let hint = format!(
                "Attach fewer or smaller images, use another model, or raise its context with `{setting}.context TOKENS`."
            );
            return Err(Code::ContextOverflow.error(message, hint).with_action(ErrorAction::RaiseContext));
        }
        Ok(())
    }

    async fn open(connection: Connection, model: Option<&str>, prices: &Prices) -> Result<Self> {
        let (endpoint, key) = connection.open().await?;
        let id = match model.or(connection.provider.about().default_model) {
            Some(id) => id.to_owned(),
            None => {
                let listed = connection.provider.models(&endpoint).await;
                let listed = listed.map_err(|fault| connection.error(&key, None, &fault))?;
                local::pick(&listed).ok_or_else(|| connection.no_models())?.id.clone()
            }
        };
        let info = describe(&connection, &endpoint, &id, prices).await;
        let info = info.map_err(|fault| connection.error(&key, Some(&id), &fault))?;
        let (hosted, local) = (connection.provider.about().hosted, connection.is_local());
        let context_tokens = connection.context_for(&info).unwrap_or(match (hosted, local) {
            (true, _) => 128_000,
            (_, true) => LOCAL_CONTEXT,
            _ => 32_768,
        });
        let most = info.max_output_tokens.unwrap_or(if hosted { 32_768 } else { 16_384 });
        let reasoning_tokens = if hosted || info.reasons { (context_tokens / 4).min(16_384) } else { 0 };
        let limits = tenon_llm::Profile {
            model: id.clone(),
            context_tokens,
            max_output_tokens: most,
            reasoning_tokens,
            must_call: connection.own.tools == Some(true),
        };
        let mut client = Client::new(connection.provider, endpoint, limits);
        client.one_at_a_time = connection.serves_own_models();
        let name = connection.own.profile.unwrap_or_else(|| ProfileName::of(&id, info.size_bytes));
        let has_tools = connection.own.tools.or(info.has_tools).unwrap_or(true);
        Ok(Self {
            label: format!("{}/{id}", connection.name),
            profile: Profile::new(name, context_tokens, has_tools),
            max_output_tokens: most.min(context_tokens / 2),
            has_vision: connection.own.vision.or(info.has_vision),
            local,
            discovered: false,
            price: prices.price(&connection, &info),
            reports_cost: connection.is_on("openrouter.ai"),
            metered: false,
            client,
            connection,
            key,
        })
    }
}

impl Connection {
    /// The context that calls to this model have, where that is known.
    pub(super) fn context_for(&self, model: &ModelInfo) -> Option<u32> {
        if self.api() == OLLAMA && self.is_local() {
            let wanted = self.own.context.unwrap_or(LOCAL_CONTEXT);
            return Some(wanted.min(model.context_tokens.unwrap_or(u32::MAX)));
        }
        self.own.context.or(model.context_tokens)
    }

    pub(super) fn no_models(&self) -> Error {
        let hint = match self.api() {
            OLLAMA => "Download one that fits this machine with `tenon models pull`.",
            _ => "Load one in the server, or name one as CONNECTION/MODEL.",
        };
        Code::NoModels
            .error(format!("{} lists no models.", self.name), hint)
            .with_action((self.api() == OLLAMA).then_some(ErrorAction::DownloadModel))
    }
}

/// What the price list and the server know of a model. Many servers say nothing, and still answer calls.
async fn describe(
    connection: &Connection,
    endpoint: &Endpoint,
    id: &str,
    prices: &Prices,
) -> Result<ModelInfo, Fault> {
    let known = prices.complete(connection, ModelInfo { id: id.into(), ..ModelInfo::default() });
    if Prices::knows_limits(connection) && known.context_tokens.is_some() {
        return Ok(known);
    }
    match tokio::time::timeout(PROBE_TIMEOUT, connection.provider.model(endpoint, id)).await {
        Ok(Ok(Some(info))) => Ok(prices.complete(connection, info)),
        Ok(Err(fault)) if connection.api() == OLLAMA && fault.kind == FaultKind::UnknownModel => Err(fault),
        _ => Ok(known),
    }
}

/// With nothing chosen: a provider that has a key, else a local server that is running and has a model.
async fn discover(settings: &Settings, prices: &Prices) -> Option<Model> {
    let (hosted, others): (Vec<_>, Vec<_>) =
        Connection::all(settings).partition(|it| it.provider.about().hosted);
    for connection in hosted {
        if let Ok(model) = Model::open(connection, None, prices).await {
            return Some(model);
        }
    }
    let probe = |connection| tokio::time::timeout(PROBE_TIMEOUT, Model::open(connection, None, prices));
    let found = join_all(others.into_iter().filter(Connection::is_local).map(probe)).await;
    found.into_iter().flatten().flatten().next()
}

pub(crate) fn no_model() -> Error {
    let hint = "Store a key with `tenon key set openai` (or anthropic, gemini, watsonx), start Ollama or LM Studio, \
                or give --model. `tenon models` shows what is usable.";
    Code::NoModel.error("This needs a model, and none is set up.", hint).with_action(ErrorAction::AddModel)
}

impl Engine {
    /// The model for a role: the one that is chosen or set, else one that is found.
    pub(crate) async fn resolve_model(&self, choice: &ModelChoice, role: &str) -> Result<Option<Model>> {
        let (settings, prices) = (self.settings().await?, Prices::load(self.home())?);
        let Some(label) = choice.label(&settings, role) else {
            return Ok(discover(&settings, &prices).await.map(|model| Model { discovered: true, ..model }));
        };
        let (name, model) = connection::split(label);
        let is_users = choice.url_given_for.iter().any(|other| other == name);
        let given_by = if is_users { Caller::Local } else { Caller::Remote };
        // A run's address is that of its main model, and a second one may be another provider's.
        let is_second = role == Role::Drafter.name()
            && choice.draft_model.is_some()
            && choice.label(&settings, "").map(connection::connection_of) != Some(name);
        let base_url = choice.base_url.as_deref().filter(|_| !is_second).map(|url| BaseUrl { url, given_by });
        let connection = Connection::find(&settings, name, base_url)?;
        Model::open(connection, model, &prices).await.map(Some)
    }

    /// Fails if what the model's calls cost cannot be known, so that no budget in money could stop them.
    pub(crate) fn require_price(&self, model: &Model) -> Result<()> {
        if model.price.is_some() || model.reports_cost {
            return Ok(());
        }
        let message =
            format!("The price of {} is unknown, so a budget in money cannot be kept to.", model.label);
        let hint = format!(
            "{} Or set no budget in money, and limit the run's tokens in its place.",
            self.how_to_price(&model.label)
        );
        Err(Code::UnknownPrice.error(message, hint))
    }

    pub(super) fn how_to_price(&self, label: &str) -> String {
        format!(
            "Give its price in {}: a line [{label:?}], and under it lines such as input = 2.0 and output = 10.0, \
             in USD per million tokens, or 0 if it costs nothing.",
            self.home().join(Prices::FILE).display()
        )
    }

    pub async fn current_model(&self, request: WhichModel) -> Result<Option<CurrentModel>> {
        let choice =
            ModelChoice::new(request.model, request.base_url, self.caller(), &self.settings().await?);
        let model = self.resolve_model(&choice, &request.role.unwrap_or_default()).await?;
        Ok(model.map(|Model { label, profile, local, discovered, price, .. }| {
            let Profile { context_tokens, has_tools, .. } = profile;
            CurrentModel { label, context_tokens, has_tools, local, discovered, price }
        }))
    }
}
