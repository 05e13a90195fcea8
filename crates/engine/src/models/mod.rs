//! Settings, connections, keys, prices and budgets: everything between a run and a provider.

mod advice;
mod config;
mod connection;
mod keys;
mod local;
mod model;
mod money;
mod prices;
mod settings;
mod status;

pub use config::{ChangeSettings, ROLES};
pub use keys::{KeySource, SetKey, decode_key};
pub use local::{PullModel, SuggestedModel, Suggestion};
pub use model::{CurrentModel, ModelChoice, WhichModel};
pub(crate) use model::{Model, no_model};
pub use money::{Budget, Cost, Spend};
pub use prices::{LongPrompt, Price};
pub use settings::{ConnectionSettings, ExportFormat, SandboxChoice, Settings, Theme};
pub use status::{ConnectionStatus, ConnectionTest, ModelFinding, ModelListing, WhichConnection};
pub use tenon_llm::Secret;

use crate::api::Empty;

operations! {
    get_settings(Empty) -> Settings;
    set_settings(ChangeSettings) -> Settings;
    list_connections(Empty) -> Vec<ConnectionStatus>;
    set_key(SetKey) -> ConnectionStatus;
    delete_key(WhichConnection) -> ConnectionStatus;
    test_connection(WhichConnection) -> ConnectionTest;
    list_models(WhichConnection) -> Vec<ModelListing>;
    current_model(WhichModel) -> Option<CurrentModel>;
    suggest_model(Empty) -> Suggestion;
    pull_model(PullModel) -> Empty;
    cancel_pull(PullModel) -> Empty;
}

#[derive(Default)]
pub(crate) struct State {
    pulls: local::Pulls,
}
