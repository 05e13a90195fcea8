//! The options of the commands that start a run.

use std::path::PathBuf;

use clap::Args;
use tenon_engine::execution::SandboxChoice;
use tenon_engine::runs::{RunOptions, StartRun};
use tenon_engine::{Engine, Kind, LocalPath, Result};

#[derive(Args)]
pub struct Prompt {
    /// What you want, in your own words
    prompt: Option<String>,
    /// Read the prompt from this file
    #[arg(long, value_name = "FILE", conflicts_with = "prompt")]
    file: Option<PathBuf>,
    /// Attach a text file, a PDF, or an image such as a mock-up (repeatable)
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
}

#[derive(Args, Default)]
pub struct Planning {
    /// The kind of project, if the prompt does not make it clear
    #[arg(long, value_parser = ["agents", "code"], ignore_case = true)]
    kind: Option<String>,
    /// An agent project's framework; `tenon frameworks` lists them
    #[arg(long)]
    framework: Option<String>,
    /// A code project's language; `tenon doctor` lists them
    #[arg(long)]
    language: Option<String>,
    /// Plan an agent project from the prompt's keywords, with no model
    #[arg(long)]
    no_llm: bool,
    /// Ask the model for a spec again, even if one is cached
    #[arg(long)]
    fresh: bool,
}

#[derive(Args, Default)]
pub struct Building {
    /// Skip the drafts, the Reviewer and the mutants; `tenon verify` can raise the verdict later
    #[arg(long)]
    quick: bool,
    /// Keep the first and the final code under .tenon/
    #[arg(long)]
    history: bool,
    #[command(flatten)]
    checking: Checking,
}

#[derive(Args, Default)]
pub struct Checking {
    /// How much to spend on drafts, review and repair [default: medium]
    #[arg(long, value_parser = ["low", "medium", "high"])]
    effort: Option<String>,
    /// A second model, for the independent drafts of a new project's functions
    #[arg(long, value_name = "PROVIDER/MODEL")]
    draft_model: Option<String>,
}

impl From<Checking> for Building {
    fn from(checking: Checking) -> Self {
        Self { checking, ..Self::default() }
    }
}

#[derive(Args)]
pub struct ModelOptions {
    /// The model for every role, such as ollama/qwen3-coder:30b
    #[arg(long, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// The provider's address, if it is not the usual one
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Where code runs: auto, docker, native, or none for no isolation
    #[arg(long)]
    sandbox: Option<SandboxChoice>,
    /// Stop at this cost; the model's price must be known [default: 2]
    #[arg(long, value_name = "USD")]
    budget: Option<f64>,
    /// Stop after this many model calls
    #[arg(long, value_name = "N")]
    max_calls: Option<u32>,
    /// Stop at this many tokens, in and out [default: 1000000 for a model that is not free, unless --budget is given]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Stop after this many minutes, even in the middle of a call
    #[arg(long, value_name = "N")]
    max_minutes: Option<f64>,
}

pub fn options(planning: Planning, building: Building, means: ModelOptions) -> RunOptions {
    RunOptions {
        kind: planning
            .kind
            .map(|kind| if kind.eq_ignore_ascii_case("code") { Kind::Code } else { Kind::Agents }),
        framework: planning.framework,
        language: planning.language,
        tools: None,
        no_llm: planning.no_llm,
        fresh: planning.fresh,
        quick: building.quick,
        effort: building.checking.effort.and_then(|name| serde_json::from_value(name.into()).ok()),
        draft_model: building.checking.draft_model,
        history: building.history,
        model: means.model,
        base_url: means.base_url,
        sandbox: means.sandbox,
        budget_usd: means.budget,
        max_calls: means.max_calls,
        max_tokens: means.max_tokens,
        max_minutes: means.max_minutes,
    }
}

impl From<ModelOptions> for RunOptions {
    fn from(means: ModelOptions) -> Self {
        options(Planning::default(), Building::default(), means)
    }
}

impl Prompt {
    pub fn is_given(&self) -> bool {
        self.prompt.is_some() || self.file.is_some()
    }

    pub async fn request(self, engine: &Engine, options: RunOptions) -> Result<StartRun> {
        let mut request =
            StartRun { prompt: self.prompt.unwrap_or_default(), options, ..StartRun::default() };
        if let Some(file) = self.file {
            request.prompt = engine.text_file(LocalPath::new(file)).await?;
        }
        for file in self.attach {
            request.attachments.push(engine.attachment(LocalPath::new(file)).await?);
        }
        Ok(request)
    }
}
