//! Runs a line of a project's README, as a person would type it.

use serde::{Deserialize, Serialize};
use tenon_core::language::ProjectSettings;
use tenon_core::verdict::{Smoke, prevented};

use super::jobs::shell;
use super::mirror;
use super::smoke::SmokeResult;
use super::tools::Ran;
use super::workbench::Workbench;
use crate::{Files, Result};

/// A pack's script that has its tools work offline, from what the install fetched.
const BEFORE_LINE: &str = "usage.sh";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub(crate) enum Tried {
    Works,
    Fails { detail: String, output: String },
    NotRun { detail: String },
}

impl Workbench {
    /// `smoke` says how a line that starts a server or a full-screen program is tried. Any other must end well.
    pub async fn try_line(&self, files: &Files, line: &str, smoke: Option<&Smoke>) -> Result<Tried> {
        if cfg!(windows) && !self.shared.in_docker() {
            return Ok(Tried::NotRun { detail: "It is a line for sh, which Windows lacks.".into() });
        }
        let line = match self.pack().support().get(BEFORE_LINE) {
            Some(_) => format!(". \"$TENON_SUPPORT/{BEFORE_LINE}\"; {line}"),
            None => line.to_owned(),
        };
        // The line has its arguments already.
        let smoke = match smoke.cloned() {
            Some(Smoke::Server { path, .. }) => Some(Smoke::Server { args: Vec::new(), path }),
            Some(Smoke::Terminal { stdin, .. }) => Some(Smoke::Terminal { args: Vec::new(), stdin }),
            _ => None,
        };
        let mut files = files.clone();
        if smoke.is_some() {
            let (build, run) = (Some("true".into()), Some(line.clone()));
            ProjectSettings { build, run, ..ProjectSettings::default() }.apply(&mut files)?;
        }
        let run = async || {
            mirror::reset_out(&*self.lock().await.space, Vec::new()).await?;
            if let Some(smoke) = &smoke {
                return self.smoke(&files, smoke).await;
            }
            let ran = self.prepare_and_run(&files, "", |state| state.job(&[], &shell(&line))).await?;
            Ok(SmokeResult::of(&ran, "", "It"))
        };
        let Ran { ran, lacks, .. } = self.with_tools(&files, run).await?;
        if ran.passed {
            return Ok(Tried::Works);
        }
        let needs = ran.lacks.as_deref().or_else(|| prevented(&ran.output));
        Ok(match lacks.or_else(|| needs.map(|it| format!("It needs {it}, which checks do not have here."))) {
            Some(detail) => Tried::NotRun { detail },
            None => Tried::Fails { detail: ran.detail, output: ran.output },
        })
    }
}
