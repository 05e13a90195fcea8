//! Chooses a sandbox for a language, and says what is missing.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::language::{Languages, Pack};
use tenon_sandbox::{Docker, Guarantee, Native, Sandbox};
use ts_rs::TS;

use super::toolchain::{self, Toolchain};
use super::{SandboxChoice, explain};
use crate::threads::blocking;
use crate::{Code, Engine, Error, ErrorAction, Result, Verdict};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct CheckReadiness {
    pub language: String,
    /// The user's setting, if absent.
    pub sandbox: Option<SandboxChoice>,
}

/// Whether code in a language can be run here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Readiness {
    /// `bubblewrap`, `seatbelt`, `docker` or `none`. Null if nothing can be run.
    pub sandbox: Option<String>,
    pub isolated: bool,
    /// What that sandbox really enforces.
    pub guarantees: Vec<String>,
    pub missing: Vec<Missing>,
    pub best_verdict: Verdict,
    /// All of this in a sentence or two.
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(rename = "MissingPart")]
pub struct Missing {
    pub what: String,
    /// The command or the step that supplies it.
    pub fix: String,
}

impl From<tenon_sandbox::Error> for Missing {
    fn from(fault: tenon_sandbox::Error) -> Self {
        let error = explain(fault);
        Self { what: error.message, fix: error.hint }
    }
}

pub(super) struct Chosen {
    pub sandbox: Arc<dyn Sandbox>,
    /// Empty for Docker, whose image is the toolchain.
    pub toolchain: Toolchain,
    pub readiness: Readiness,
}

/// Why nothing can be run.
pub(super) struct Unready {
    code: Code,
    missing: Vec<Missing>,
}

impl Unready {
    fn readiness(self, pack: &Pack) -> Readiness {
        let (name, reasons) = (&pack.name, self.reasons());
        let summary = format!("No {name} code can be run here, so the best verdict is unproven. {reasons}");
        let (missing, best_verdict) = (self.missing, Verdict::Unproven);
        Readiness { sandbox: None, isolated: false, guarantees: Vec::new(), missing, best_verdict, summary }
    }

    fn reasons(&self) -> String {
        self.missing.iter().map(|missing| &missing.what).join(" ")
    }
}

impl From<Unready> for Error {
    fn from(unready: Unready) -> Self {
        let mut fixes = unready.missing.iter().map(|missing| missing.fix.trim_end_matches('.')).collect_vec();
        let lacks_sandbox = unready.code == Code::NoSandbox;
        if lacks_sandbox {
            fixes.push("pass --sandbox none, to run the code without isolation");
        }
        let message = format!("Nothing was run. {}", unready.reasons());
        unready
            .code
            .error(message, fixes.join("; or "))
            .with_action(lacks_sandbox.then_some(ErrorAction::SeeDoctor))
    }
}

pub(super) fn guarantees(sandbox: &dyn Sandbox) -> Vec<String> {
    sandbox.guarantees().into_iter().map(|guarantee| guarantee.as_str().to_owned()).collect()
}

impl Chosen {
    fn new(sandbox: impl Sandbox + 'static, toolchain: Toolchain, pack: &Pack, note: &str) -> Self {
        let isolated = sandbox.guarantees().contains(&Guarantee::Files);
        let place =
            if isolated { format!("in the {} sandbox", sandbox.name()) } else { "without isolation".into() };
        let mut summary = format!("{} code runs {place}.{note}", pack.name);
        for tool in &toolchain.lacking {
            summary += &format!(" {} will be fetched first.", tool.name);
        }
        let readiness = Readiness {
            sandbox: Some(sandbox.name().into()),
            isolated,
            guarantees: guarantees(&sandbox),
            missing: Vec::new(),
            best_verdict: Verdict::Verified,
            summary,
        };
        Self { sandbox: Arc::new(sandbox), toolchain, readiness }
    }
}

impl Engine {
    /// Which sandbox a language would run in, found by really trying them.
    pub async fn readiness(&self, request: CheckReadiness) -> Result<Readiness> {
        self.readiness_for(Languages::load(&self.templates()).get(&request.language)?, request.sandbox).await
    }

    /// Fails only for a sandbox that was asked for by name.
    pub(crate) async fn readiness_for(
        &self,
        pack: &Pack,
        choice: Option<SandboxChoice>,
    ) -> Result<Readiness> {
        let chosen = self.choose(pack, choice, false).await?;
        Ok(chosen.map_or_else(|unready| unready.readiness(pack), |chosen| chosen.readiness))
    }

    pub(super) async fn native(&self) -> tenon_sandbox::Result<Native> {
        let (work, packages) = self.sandbox_folders();
        Native::probe(&work, &packages).await
    }

    fn sandbox_folders(&self) -> (PathBuf, PathBuf) {
        (self.home().join("work"), self.cache().join("packages"))
    }

    pub(super) async fn docker(&self) -> Result<tenon_sandbox::Result<Docker>> {
        Ok(Docker::connect(Some(&self.settings().await?.docker_network)).await)
    }

    /// A plain command needs no toolchain, so it gets a native sandbox even where that lacks the pack's tools.
    pub(super) async fn choose(
        &self,
        pack: &Pack,
        choice: Option<SandboxChoice>,
        is_plain_command: bool,
    ) -> Result<Result<Chosen, Unready>> {
        let choice = match choice {
            Some(choice) => choice,
            None => self.settings().await?.sandbox,
        };
        let in_docker = async |docker: Docker| {
            let image = &pack.manifest().image;
            let has_image = docker.has_image(image).await.map_err(explain)?;
            let note =
                if has_image { String::new() } else { format!(" The image {image} will be pulled first.") };
            Ok(Ok(Chosen::new(docker, Toolchain::default(), pack, &note)))
        };
        if choice == SandboxChoice::Docker {
            return in_docker(self.docker().await?.map_err(explain)?).await;
        }

        let (owned, cache) = (pack.clone(), self.cache());
        let native = async {
            let (work, packages) = self.sandbox_folders();
            match choice {
                SandboxChoice::None => Ok(Native::unisolated(&work, &packages)),
                _ if is_plain_command => Native::recall(&work, &packages).await,
                _ => self.native().await,
            }
        };
        let (toolchain, native) =
            tokio::join!(blocking(move || Toolchain::find(&owned, &cache, false)), native);
        let mut toolchain = toolchain?;
        let (native, mut missing, code) = match native {
            Ok(native) if toolchain.lacking.is_empty() => {
                return Ok(Ok(Chosen::new(native, toolchain, pack, "")));
            }
            Ok(native) => (Some(native), Vec::new(), Code::NoToolchain),
            Err(fault) if choice == SandboxChoice::Native => return Err(explain(fault)),
            Err(fault) => (None, vec![fault.into()], Code::NoSandbox),
        };
        missing.extend(toolchain.lacking.iter().map(toolchain::missing));
        if choice == SandboxChoice::Auto {
            match self.docker().await? {
                Ok(docker) => return in_docker(docker).await,
                Err(fault) => missing.push(fault.into()),
            }
        }
        if is_plain_command {
            toolchain.lacking.clear();
        }
        Ok(match native.filter(|_| toolchain.can_fetch()) {
            Some(native) => Ok(Chosen::new(native, toolchain, pack, "")),
            None => Err(Unready { code, missing }),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_hint_that_names_a_flag_is_reworded_for_the_window() {
        let action = |code| Error::from(Unready { code, missing: Vec::new() }).action;
        assert_eq!(action(Code::NoSandbox), Some(ErrorAction::SeeDoctor));
        assert_eq!(action(Code::NoToolchain), None);
    }
}
