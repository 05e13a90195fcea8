//! Starting and resuming. Whatever can be refused is refused here, before anything is stored or paid for.

use std::time::Duration;

use tenon_core::catalog::Catalog;
use tenon_core::language::Languages;
use tenon_core::verdict::RECEIPT_PATH;
use tenon_core::{Templates, limits, planner, spec};

use super::destination::Remembered;
use super::{
    Destination, Job, Plan, ResumeRun, Run, RunInfo, RunOptions, RunState, StartRun, agent_project, drive,
};
use crate::library::{About, Library, NewRun, RunTarget, RunUpdate, StoredRun};
use crate::models::{self, Settings};
use crate::{Engine, Error, Kind, Result, agents, planning};

impl Engine {
    /// Starts a run in the background of this process. Follow it with [`Engine::subscribe`].
    pub async fn start_run(&self, request: StartRun) -> Result<RunInfo> {
        let templates = self.templates();
        let (job, target) = self.admit(request, &templates).await?;
        self.launch(job, target, &templates).await
    }

    /// Plans a new project, and stores nothing but the cached plan. Its events have an empty run id.
    pub async fn plan(&self, request: StartRun) -> Result<Plan> {
        let templates = self.templates();
        let (job, _) = self.admit(StartRun { project: None, ..request }, &templates).await?;
        self.require_prices(&job, job.planning_roles()).await?;
        let run = Run::unstored(self, job, templates);
        let plan = async {
            match run.job.kind {
                Kind::Agents => agent_project::as_plan(&agent_project::plan(&run, None).await?),
                Kind::Code => Ok(Plan::Code { analysis: Box::new(agents::plan(&run, None).await?) }),
            }
        };
        run.within_time(plan).await
    }

    /// Goes on with a run that stopped or waits, or takes a finished code project back into repair.
    pub async fn resume_run(&self, request: ResumeRun) -> Result<RunInfo> {
        let ResumeRun { id, plan, options, destination } = request;
        let find = move |library: &Library| match library.run(&id) {
            Ok(run) => Ok((run.project.clone(), Some(run))),
            Err(_) => Ok((library.project(&id)?.summary.id, None)),
        };
        let (project, stored) = self.library(find).await?;
        let Some(stored) = stored.clone().filter(|run| run.state != RunState::Done) else {
            return self.repair(project, stored, options, destination).await;
        };
        let mut job = Job::of(&stored)?;
        job.take(&options, &stored, &self.settings().await?)?;
        job.destination = Remembered::of(&destination.or(job.destination.destination()))?;
        let approved = job.request.review_plan && stored.plan.is_some();
        if approved {
            job.request.review_plan = false;
            job.request.plan = plan.or(RunInfo::of(stored.clone())?.plan);
            let run = stored.id.clone();
            let templates = self.library(move |library| library.run_templates(&run)).await?.into();
            job.kind = self.admit(job.request.clone(), &templates).await?.0.kind;
        } else if plan.is_some() {
            let hint = "Resume it as it is, or start a new run from the edited plan.";
            return Err(Error::input(
                "not_waiting",
                "This run is not waiting for its plan to be reviewed.",
                hint,
            ));
        }
        self.require_prices(&job, job.roles()).await?;
        let request = serde_json::to_value(&job).map_err(Error::internal)?;
        let claim = move |library: &Library| {
            let claim = library.claim_run(&stored.id)?;
            if approved {
                // Planning is over: the journal starts again from the plan that was approved.
                library.truncate_steps(&stored.id, 0)?;
            }
            library.update_run(&stored.id, RunUpdate { request: Some(request), ..Default::default() })?;
            Ok((library.run(&stored.id)?, claim))
        };
        let (stored, claim) = self.library(claim).await?;
        drive::spawn(self, stored, claim)
    }

    async fn repair(
        &self,
        project: String,
        last: Option<StoredRun>,
        options: RunOptions,
        destination: Destination,
    ) -> Result<RunInfo> {
        let id = project.clone();
        let (shown, files) =
            self.library(move |library| Ok((library.project(&id)?, library.files(&id, None)?))).await?;
        let verdict = shown.assessment.verdict;
        if verdict.is_success() || !files.contains_key(RECEIPT_PATH) {
            let message =
                format!("{} is {}, and has no run to go on with.", shown.summary.name, verdict.as_str());
            return Err(Error::input(
                "nothing_to_resume",
                message,
                "Use `tenon refine` to change it, or `tenon verify` to check it.",
            ));
        }
        let last = last.as_ref().map(Job::of).transpose()?;
        let destination =
            destination.or(last.as_ref().map(|job| job.destination.destination()).unwrap_or_default());
        let mut request = last.map(|job| job.request).unwrap_or_default();
        request.options.take(&options);
        let prompt = if request.prompt.is_empty() { shown.summary.description } else { request.prompt };
        let request = StartRun {
            prompt,
            project: Some(project),
            plan: None,
            review_plan: false,
            destination,
            ..request
        };
        let templates = self.templates();
        let (job, target) = self.admit(request, &templates).await?;
        self.launch(Job { repair: true, ..job }, target, &templates).await
    }

    async fn launch(&self, job: Job, project: RunTarget, templates: &Templates) -> Result<RunInfo> {
        self.require_prices(&job, job.roles()).await?;
        let request = serde_json::to_value(&job).map_err(Error::internal)?;
        let new =
            NewRun { project, prompt: job.request.prompt, request, templates: templates.files().clone() };
        let (stored, claim) = self.library(move |library| library.create_run(new)).await?;
        drive::spawn(self, stored, claim)
    }

    async fn admit(&self, mut request: StartRun, templates: &Templates) -> Result<(Job, RunTarget)> {
        let attached: usize = request.attachments.iter().map(|attachment| attachment.text.len()).sum();
        limits::PROMPT_BYTES.check((request.prompt.len() + attached) as u64)?;
        request.prompt = request.prompt.trim().to_owned();
        if request.prompt.is_empty() && request.plan.is_none() {
            let hint = "Describe what you want, such as \"a LangGraph team that researches a topic and writes a brief\".";
            return Err(Error::input("empty_prompt", "The prompt is empty.", hint));
        }
        agents::Scope::new(&request.only)?;
        let options = request.options.clone();
        let settings = self.settings().await?;
        let (budget, chosen) =
            (settings.budget.with(options.limits())?, settings.chosen.with(options.limits()));

        let (about, target) = match request.project.clone() {
            Some(id) => {
                let project = self.library(move |library| library.project(&id)).await?.summary;
                if project.version.is_none() {
                    let message = format!("{} has no finished version to refine.", project.name);
                    return Err(Error::input("no_version", message, "Resume it first."));
                }
                request.project = Some(project.id.clone());
                let crate::library::ProjectSummary {
                    id, name, description, kind, language, framework, ..
                } = project;
                (About { name, description, kind, language, framework }, RunTarget::Existing(id))
            }
            None => {
                let about = first_look(&mut request, templates)?;
                (about.clone(), RunTarget::New(about))
            }
        };
        match &request.plan {
            Some(Plan::Agents { spec }) if about.kind == Kind::Agents => {
                drop(spec::from_value(spec.clone(), &Catalog::load(templates))?)
            }
            Some(Plan::Code { analysis }) if about.kind == Kind::Code => {
                let base = match request.project.clone() {
                    Some(id) => {
                        Some(self.library(move |library| agents::Base::read(library, &id, None)).await?)
                    }
                    None => None,
                };
                agents::settle(analysis, templates, base.as_ref())?;
            }
            Some(_) => {
                return Err(Error::input(
                    "wrong_plan",
                    "The plan is for the other kind of project.",
                    "Start a new project from it.",
                ));
            }
            None => {}
        }

        let needs_model = about.kind == Kind::Code || (request.project.is_some() && request.plan.is_none());
        if needs_model && options.no_llm {
            let hint = "Leave out --no-llm, or ask for a new agent project with --kind agents.";
            return Err(Error::input(
                "needs_model",
                "Writing code, and refining a project, take a model.",
                hint,
            ));
        }
        let destination = Remembered::of(&request.destination)?;
        let job =
            Job { request, kind: about.kind, allowance: budget, budget, chosen, repair: false, destination };
        if !options.no_llm && (needs_model || job.request.plan.is_none()) {
            let role = if about.kind == Kind::Code { "analyzer" } else { "planner" };
            let model = self.resolve_model(&job.model_choice(), role).await?;
            if model.is_none() && needs_model {
                return Err(models::no_model());
            }
        }
        if about.kind == Kind::Code {
            let languages = Languages::load(templates);
            self.readiness_for(
                languages.get(about.language.as_deref().unwrap_or(agents::USUAL_LANGUAGE))?,
                options.sandbox,
            )
            .await?;
        }
        Ok((job, target))
    }
}

/// What a new project is, as far as its request shows. Fixes the request's kind and language to match.
fn first_look(request: &mut StartRun, templates: &Templates) -> Result<About> {
    let catalog = Catalog::load(templates);
    let options = &mut request.options;
    let (name, description, kind, framework) = match &request.plan {
        Some(Plan::Agents { spec }) => {
            return Ok(agent_project::about(&spec::from_value(spec.clone(), &catalog)?.spec));
        }
        Some(Plan::Code { analysis }) => {
            options.language = Some(Languages::load(templates).get(&analysis.language)?.id.clone());
            (analysis.name.clone(), analysis.objective.clone(), Kind::Code, None)
        }
        None => {
            let detected = planner::detect(
                &request.prompt,
                &options.choices(),
                &catalog,
                &planning::languages(templates),
            )?;
            // With nothing in the prompt that decides, --no-llm can only mean the kind that needs no model.
            let undecided = options.kind.is_none()
                && detected.language.is_none()
                && !detected.clues.iter().any(|clue| clue.about == planner::About::Kind);
            if detected.kind == Kind::Agents || (options.no_llm && undecided) {
                options.kind = Some(Kind::Agents);
                return Ok(agent_project::about(
                    &planner::plan(&request.prompt, &options.choices(), &catalog)?.spec,
                ));
            }
            options.language = detected.language;
            let words: Vec<&str> = request.prompt.split_whitespace().take(8).collect();
            (words.join(" ").chars().take(60).collect(), String::new(), Kind::Code, None)
        }
    };
    Ok(About { name, description, kind, language: options.language.clone(), framework })
}

impl RunOptions {
    /// Takes what may change when a run is resumed.
    fn take(&mut self, new: &Self) {
        if new.model.is_some() {
            // An address belongs to a connection, so another of its models is found there too.
            let connection = |options: &Self| {
                options.model.as_deref().map(|label| models::connection_of(label).to_owned())
            };
            if connection(self) != connection(new) {
                self.base_url = None;
            }
            self.model = new.model.clone();
        }
        self.base_url = new.base_url.clone().or(self.base_url.take());
        self.sandbox = new.sandbox.or(self.sandbox);
        self.budget_usd = new.budget_usd.or(self.budget_usd);
        self.max_calls = new.max_calls.or(self.max_calls);
        self.max_tokens = new.max_tokens.or(self.max_tokens);
        self.max_minutes = new.max_minutes.or(self.max_minutes);
    }
}

impl Job {
    /// A limit that is given anew, or that has been reached, counts from here on. The others stay as they were.
    fn take(&mut self, options: &RunOptions, stored: &StoredRun, settings: &Settings) -> Result<()> {
        self.request.options.take(options);
        self.chosen = settings.chosen.with(self.request.options.limits());
        self.allowance = self.allowance.with(options.limits())?;
        let (spent, elapsed) =
            (stored.spend.clone().unwrap_or_default().total, Duration::from_millis(stored.elapsed_ms));
        self.budget.renew(&self.allowance, options.limits(), &spent, elapsed, stored.error.as_ref());
        Ok(())
    }
}
