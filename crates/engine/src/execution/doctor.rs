//! What this machine has, and the command that installs each thing that it lacks.

use futures_util::future::try_join_all;
use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::BrokenFolder;
use tenon_core::catalog::Catalog;
use tenon_core::language::{Languages, Pack};
use tenon_sandbox::{Native, Sandbox};
use ts_rs::TS;

use super::Missing;
use super::readiness::guarantees;
use super::toolchain::{self, Toolchain};
use crate::models::ModelFinding;
use crate::threads::blocking;
use crate::{Empty, Engine, Result};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct Doctor {
    pub sandboxes: Vec<SandboxFinding>,
    pub toolchains: Vec<ToolchainFinding>,
    pub models: Vec<ModelFinding>,
    /// Template folders that cannot be used.
    pub templates: Vec<BrokenFolder>,
    /// The data folder.
    pub data: String,
    pub cache: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct SandboxFinding {
    pub name: String,
    pub usable: bool,
    pub detail: String,
    pub fix: Option<String>,
    /// What it really enforces here.
    pub guarantees: Vec<String>,
}

/// A language's programs on this machine. Docker needs none of them.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct ToolchainFinding {
    pub language: String,
    pub name: String,
    pub usable: bool,
    pub detail: String,
    pub fix: Option<String>,
    pub image: String,
}

impl SandboxFinding {
    fn new(name: &str, tried: tenon_sandbox::Result<(impl Sandbox, String)>) -> Self {
        let (detail, fix, guarantees) = match tried.map_err(Missing::from) {
            Ok((sandbox, detail)) => (detail, None, guarantees(&sandbox)),
            Err(Missing { what, fix }) => (what, Some(fix), Vec::new()),
        };
        Self { name: name.into(), usable: fix.is_none(), detail, fix, guarantees }
    }
}

impl ToolchainFinding {
    fn new(pack: &Pack, toolchain: &Toolchain) -> Self {
        let (lacks, fixes): (Vec<_>, Vec<_>) =
            toolchain.lacking.iter().map(toolchain::missing).map(|m| (m.what, m.fix)).unzip();
        let detail = match (lacks.is_empty(), toolchain.can_fetch()) {
            (true, _) => toolchain.found.iter().map(|it| format!("{} {}", it.name, it.version)).join(", "),
            (false, true) => format!("{} Tenon will fetch it when it is needed.", lacks.join(" ")),
            (false, false) => lacks.join(" "),
        };
        Self {
            language: pack.id.clone(),
            name: pack.name.clone(),
            usable: lacks.is_empty(),
            detail,
            fix: Some(fixes.join(" && ")).filter(|fix| !fix.is_empty()),
            image: pack.manifest().image.clone(),
        }
    }
}

impl Engine {
    /// Tries every sandbox, toolchain, model connection and template folder afresh.
    pub async fn doctor(&self, _: Empty) -> Result<Doctor> {
        let templates = self.templates();
        let languages = Languages::load(&templates);
        let toolchains = try_join_all(languages.iter().cloned().map(|pack| {
            let cache = self.cache();
            blocking(move || ToolchainFinding::new(&pack, &Toolchain::find(&pack, &cache, true)))
        }));
        let (native, docker, toolchains, models) =
            tokio::join!(self.native(), self.docker(), toolchains, self.model_findings());

        let native = native.map(|native| (native, "It ran a command.".to_owned()));
        let docker = docker?.map(|docker| (docker.clone(), docker.describe()));
        let sandboxes = Native::NAME.map(|name| SandboxFinding::new(name, native)).into_iter();
        let catalog = Catalog::load(&templates);
        Ok(Doctor {
            sandboxes: sandboxes.chain([SandboxFinding::new("docker", docker)]).collect(),
            toolchains: toolchains?,
            models,
            templates: [&catalog.broken, languages.broken()].concat(),
            data: self.home().display().to_string(),
            cache: self.cache().display().to_string(),
        })
    }
}
