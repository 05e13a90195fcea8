//! A framework in one of its modes.

use std::sync::LazyLock;

use tenon_core::Templates;
use tenon_core::catalog::{Catalog, Feature, Framework};

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::load(&Templates::built_in()));

#[derive(Clone, Copy)]
pub struct Target {
    pub framework: &'static str,
    pub mode: &'static str,
}

impl Target {
    pub fn row(self) -> &'static Framework {
        CATALOG.framework(self.framework).unwrap()
    }

    pub fn has(self, feature: Feature) -> bool {
        self.row().has_feature(serde_json::from_value(self.mode.into()).unwrap(), feature)
    }

    pub fn has_code(self) -> bool {
        self.mode != "yaml_only"
    }
}
