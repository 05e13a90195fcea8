//! Settings, connections, keys, prices and budgets: everything between a run and a provider.

mod address;
mod advice;
mod budget;
mod config;
mod connection;
mod cost;
mod keys;
mod local;
mod model;
mod prices;
mod profile;
mod remote_changes;
mod role;
mod settings;
mod status;

pub use budget::Budget;
pub(crate) use budget::{ExplicitLimits, Limit, Limits, NextCall};
pub use config::ChangeSettings;
pub(crate) use connection::connection_of;
pub(crate) use cost::grouped;
pub use cost::{Cost, Spend};
pub use keys::{KeySource, SetKey, decode_key};
pub use local::{PullModel, SuggestedModel, Suggestion};
pub use model::{CurrentModel, WhichModel};
pub(crate) use model::{Model, ModelChoice, no_model};
pub use prices::{LongPrompt, Price};
pub(crate) use profile::Profile;
pub use profile::ProfileName;
pub(crate) use role::{ROLES, Role};
pub use settings::{ConnectionSettings, ExportFormat, SandboxChoice, Settings, Theme};
pub use status::{ConnectionStatus, ConnectionTest, ModelFinding, ModelListing, WhichConnection};
pub use tenon_llm::Secret;
