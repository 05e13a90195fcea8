//! What a run is asked to do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::planner::Choices;
use tenon_core::secrets::Secrets;
use tenon_core::{Effort, limits, render, spec};
use ts_rs::TS;

use super::destination::StoredDestination;
use crate::agents::{self, Work};
use crate::attachments::{self, Attachment};
use crate::execution::SandboxChoice;
use crate::journal::Allowance;
use crate::library::{Plan, Question, RunInfo, Surroundings};
use crate::models::{Budget, ExplicitLimits, Limits, ModelChoice};
use crate::{Code, Destination, Engine, Error, ErrorAction, Kind, LocalPath, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct StartRun {
    /// May be empty only beside a `plan`.
    #[ts(as = "Option<String>")]
    pub prompt: String,
    #[ts(as = "Option<Vec<Attachment>>")]
    pub attachments: Vec<Attachment>,
    /// Build this plan instead of making one.
    pub plan: Option<Plan>,
    /// Refine this project instead of making a new one.
    pub project: Option<String>,
    /// In a refinement, only files that match one of these globs may change.
    #[ts(as = "Option<Vec<String>>")]
    pub only: Vec<String>,
    /// Wait, once there is a plan, until the run is resumed.
    #[ts(as = "Option<bool>")]
    pub review_plan: bool,
    /// What the user adds to the prompt, and that outranks the plan. `guide_run` appends to it.
    #[ts(as = "Option<Vec<String>>")]
    pub guidance: Vec<String>,
    #[ts(as = "Option<RunOptions>")]
    pub options: RunOptions,
    #[serde(skip)]
    pub destination: Destination,
    /// The folder that the project was just taken from. It gets no `failing` change.
    #[serde(skip)]
    pub source: Option<LocalPath>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct RunOptions {
    pub kind: Option<Kind>,
    pub framework: Option<String>,
    pub language: Option<String>,
    /// In place of the tools that the prompt suggests.
    pub tools: Option<Vec<String>>,
    /// `PROVIDER/MODEL`, for every role.
    pub model: Option<String>,
    pub base_url: Option<String>,
    /// Plan an agent project from keywords alone.
    #[ts(as = "Option<bool>")]
    pub no_llm: bool,
    /// Ask the planner again, even if its answer is cached.
    #[ts(as = "Option<bool>")]
    pub fresh: bool,
    /// Skip the drafts, the Reviewer and the mutants.
    #[ts(as = "Option<bool>")]
    pub quick: bool,
    /// How much to spend on doubt; `medium` if absent.
    pub effort: Option<Effort>,
    /// `PROVIDER/MODEL`, for the drafts alone.
    pub draft_model: Option<String>,
    /// Keep the first and the final code under `.tenon/`.
    #[ts(as = "Option<bool>")]
    pub history: bool,
    pub sandbox: Option<SandboxChoice>,
    pub budget_usd: Option<f64>,
    pub max_calls: Option<u32>,
    pub max_tokens: Option<u64>,
    pub max_minutes: Option<f64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ResumeRun {
    /// A run's id, or a project's for its latest run.
    pub id: String,
    /// For a run that waits: its plan as the user edited it.
    pub plan: Option<Plan>,
    /// Another model, sandbox or budget. A limit counts from here on.
    #[serde(default)]
    #[ts(as = "Option<RunOptions>")]
    pub options: RunOptions,
    /// A word for the agents, as for `guide_run`.
    pub guidance: Option<String>,
    /// In place of the one that the run remembers.
    #[serde(skip)]
    pub destination: Destination,
}

/// A request as it is stored with its run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub request: StartRun,
    pub kind: Kind,
    /// What the whole run may spend.
    pub budget: Budget,
    /// What it is granted each time that it starts with nothing left.
    pub allowance: Budget,
    #[serde(default)]
    pub chosen: ExplicitLimits,
    /// Go on repairing a finished project, with its plan and its locked tests.
    pub repair: bool,
    /// It repairs what was built from a plan of the user's.
    #[serde(default)]
    pub had_plan: bool,
    /// The questions that it goes on from, with their answers.
    #[serde(default)]
    pub answers: Vec<Question>,
    #[serde(default)]
    pub destination: StoredDestination,
    /// As in [`ModelChoice`]. Absent from runs of an earlier release, whose URL counts as the user's.
    pub url_given_for: Option<Vec<String>>,
}

impl Job {
    pub fn of(run: &RunInfo) -> Result<Self> {
        serde_json::from_value(run.request.clone()).map_err(Error::internal)
    }

    pub fn model_choice(&self) -> ModelChoice {
        let options = &self.request.options;
        let url_given_for = self.url_given_for.clone().unwrap_or_default();
        let RunOptions { model, base_url, draft_model, .. } = options.clone();
        ModelChoice { model, base_url, url_given_for, draft_model }
    }

    pub fn allowance(&self) -> Allowance {
        Allowance { models: self.model_choice(), budget: self.budget, chosen: self.chosen }
    }

    /// Those in the user's own text.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.learn_text("", &self.request.prompt);
        attachments::documents(&self.request.attachments)
            .iter()
            .for_each(|file| secrets.learn_text(&file.name, &file.text));
        self.answers.iter().flat_map(|it| &it.answer).for_each(|answer| secrets.learn_text("", answer));
        secrets
    }

    pub fn for_agents(&self, work: Work, surroundings: Surroundings) -> agents::Request {
        let StartRun { prompt, attachments, plan, only, options, .. } = self.request.clone();
        let RunOptions { language, sandbox, quick, effort, history, .. } = options;
        let plan = if let Some(Plan::Code { analysis }) = plan { Some(*analysis) } else { None };
        let attachments = attachments::documents(&attachments);
        let (attached, map) = (agents::attached(&prompt, &attachments), Default::default());
        agents::Request {
            work,
            prompt,
            attachments,
            is_users_plan: plan.is_some() || self.had_plan,
            plan,
            language,
            only,
            tool: None,
            sandbox,
            quick,
            effort: effort.unwrap_or_default(),
            is_thorough: self.request.options.is_thorough(),
            answers: self.answers.clone(),
            history,
            surroundings,
            attached,
            map,
        }
    }
}

impl RunOptions {
    pub(crate) fn choices(&self) -> Choices {
        let Self { kind, framework, language, tools, .. } = self.clone();
        Choices { kind, framework, language, tools }
    }

    /// Whether a code project gets drafts and a review.
    pub(super) fn is_thorough(&self) -> bool {
        !self.quick && self.effort != Some(Effort::Low)
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits {
            usd: self.budget_usd,
            calls: self.max_calls,
            tokens: self.max_tokens,
            minutes: self.max_minutes,
        }
    }
}

impl Engine {
    /// A plan as a Mermaid flowchart: an agent project's tasks, or a code project's files.
    pub async fn plan_diagram(&self, plan: Plan) -> Result<String> {
        Ok(match plan {
            Plan::Agents { spec } => render::mermaid(&spec::from_value(spec, &self.load_catalog())?.spec),
            Plan::Code { analysis } => render::mermaid_of_files(&analysis.files),
        })
    }

    /// Reads a spec or an analysis, in JSON or YAML. A spec's faults are reported at their lines.
    pub async fn read_plan(&self, file: LocalPath) -> Result<Plan> {
        let name = file.as_path().display().to_string();
        let raw = spec::load(&name, &file.read_text(limits::SPEC_BYTES)?)?;
        if raw.value().get("requirements").is_none() || raw.value().get("agents").is_some() {
            spec::normalise(&raw, &self.load_catalog())?;
            return Ok(Plan::Agents { spec: raw.value().clone() });
        }
        let analysis = serde_json::from_value(raw.value().clone()).map_err(|cause| {
            let hint = "Compare it with what `tenon plan` prints for a code project.";
            Code::InvalidPlan
                .error(format!("{name} is not a valid analysis: {cause}."), hint)
                .with_action(ErrorAction::CorrectPlan)
        })?;
        Ok(Plan::Code { analysis })
    }
}
