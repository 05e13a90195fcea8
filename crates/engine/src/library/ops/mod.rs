//! The library's operations, each with its request and reply.

mod browse;
mod change;
mod export;
mod history;
mod import;
mod upkeep;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::{browse::*, change::*, export::*, history::*, import::*, upkeep::*};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
pub struct WhichProject {
    /// The project's id, the start of its id, or its name.
    pub id: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct WhichVersion {
    pub id: String,
    /// The newest, if absent.
    pub version: Option<u32>,
}
