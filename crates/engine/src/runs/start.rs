//! Starting a run. Whatever can be refused is refused here, before anything is stored or paid for.

use itertools::Itertools as _;
use tenon_core::baseline::Step;
use tenon_core::catalog::Catalog;
use tenon_core::language::Languages;
use tenon_core::{Templates, planner, spec};

use super::destination::StoredDestination;
use super::{Job, Plan, RunInfo, RunOptions, StartRun, agent_project, drive};
use crate::agents::{Existing, Work};
use crate::journal::Journal;
use crate::library::{About, Library, Project, RunTarget};
use crate::models::{self, ModelChoice, Role};
use crate::{Caller, Code, Engine, Error, ErrorAction, Kind, Result, agents, planning};

impl Engine {
    /// Starts a run in the background of this process. Follow it with [`Engine::subscribe`].
    pub async fn start_run(&self, request: StartRun) -> Result<RunInfo> {
        let templates = self.templates();
        let given_for = self.url_given_for(&request.options, self.caller()).await?;
        let (job, target) = self.admit(request, given_for, &templates).await?;
        self.launch(job, target, templates).await
    }

    /// Plans a new project, and stores nothing but the cached plan. Its events have an empty run id.
    pub async fn plan(&self, request: StartRun) -> Result<Plan> {
        let templates = self.templates();
        let given_for = self.url_given_for(&request.options, self.caller()).await?;
        let (job, _) = self.admit(StartRun { project: None, ..request }, given_for, &templates).await?;
        self.check_models(&job, job.planning_roles()).await?;
        let journal = Journal::new(self, job.allowance(), templates, job.secrets());
        journal.attach(&job.request.attachments)?;
        let plan = async {
            match job.kind {
                Kind::Agents => Ok(Plan::of(&agent_project::plan(&journal, &job.request, None).await?)),
                Kind::Code => Ok(Plan::Code {
                    analysis: agents::plan(&journal, &job.for_agents(Work::New, Default::default()))
                        .await?
                        .into(),
                }),
            }
        };
        journal.within_time(plan).await
    }

    pub(super) async fn launch(&self, job: Job, target: RunTarget, templates: Templates) -> Result<RunInfo> {
        self.check_models(&job, job.roles()).await?;
        let (request, prompt) = (serde_json::to_value(&job).map_err(Error::internal)?, job.request.prompt);
        let create =
            move |library: &Library| library.create_run(&target, &prompt, &request, templates.files());
        let (stored, claim) = self.library(create).await?;
        drive::spawn(self, stored, claim)
    }

    /// The connections for which `caller` gives the URL among `options`.
    pub(super) async fn url_given_for(&self, options: &RunOptions, caller: Caller) -> Result<Vec<String>> {
        let (model, base_url) = (options.model.clone(), options.base_url.clone());
        Ok(ModelChoice::new(model, base_url, caller, &self.settings().await?).url_given_for)
    }

    pub(super) async fn admit(
        &self,
        mut request: StartRun,
        url_given_for: Vec<String>,
        templates: &Templates,
    ) -> Result<(Job, RunTarget)> {
        self.read_attachments(&request.prompt, &mut request.attachments).await?;
        request.prompt = request.prompt.trim().to_owned();
        if request.prompt.is_empty() && request.plan.is_none() {
            let hint = "Describe what you want, such as \"a LangGraph team that researches a topic and writes a brief\".";
            return Err(Code::EmptyPrompt.error("The prompt is empty.", hint));
        }
        let options = request.options.clone();
        let settings = self.settings().await?;
        let (budget, chosen) =
            (settings.budget.with(options.limits())?, settings.chosen.with(options.limits()));

        let (about, target) = match request.project.clone() {
            Some(id) => {
                let Project { summary: project, files, .. } =
                    self.library(move |library| library.project(&id)).await?;
                agents::Scope::new(&request.only, files.iter().map(|file| &file.path))?;
                if project.version.is_none() {
                    let message = format!("{} has no finished version to refine.", project.name);
                    return Err(Code::NoVersion
                        .error(message, "Resume it first.")
                        .with_action(ErrorAction::Resume));
                }
                request.project = Some(project.id.clone());
                (About::from(project.clone()), RunTarget::Existing(project.id))
            }
            None => {
                agents::Scope::new(&request.only, [].iter())?;
                let about = about_new(&mut request, templates)?;
                (about.clone(), RunTarget::New(about))
            }
        };
        match &request.plan {
            Some(Plan::Agents { spec }) if about.kind == Kind::Agents => {
                drop(spec::from_value(spec.clone(), &Catalog::load(templates))?)
            }
            Some(Plan::Code { analysis }) if about.kind == Kind::Code => {
                let id = request.project.clone();
                let read = |id: String| {
                    self.library(move |library| Existing::read(library, &id, None, Step::Change))
                };
                let existing = if let Some(id) = id { Some(read(id).await?) } else { None };
                agents::users_plan(*analysis.clone(), templates, existing.as_ref())?;
            }
            Some(_) => {
                return Err(Code::WrongPlan
                    .error("The plan is for the other kind of project.", "Start a new project from it."));
            }
            None => {}
        }

        let needs_model = about.kind == Kind::Code || (request.project.is_some() && request.plan.is_none());
        if needs_model && options.no_llm {
            let hint = "Leave out --no-llm, or ask for a new agent project with --kind agents.";
            return Err(Code::NeedsModel
                .error("Writing code, and refining a project, take a model.", hint)
                .with_action(ErrorAction::ChooseModelOrAgents));
        }
        let destination = StoredDestination::of(&request.destination, &request.source)?;
        let job = Job {
            request,
            kind: about.kind,
            allowance: budget,
            budget,
            chosen,
            repair: false,
            had_plan: false,
            answers: Vec::new(),
            destination,
            url_given_for: Some(url_given_for),
        };
        if !options.no_llm && (needs_model || job.request.plan.is_none()) {
            let role = if about.kind == Kind::Code { "analyzer" } else { "planner" };
            let model = self.resolve_model(&job.model_choice(), role).await?;
            if model.is_none() && needs_model {
                return Err(models::no_model());
            }
        }
        if about.kind == Kind::Code {
            // Later, a second model that cannot be used would only leave the drafts out.
            if options.draft_model.is_some() {
                self.resolve_model(&job.model_choice(), Role::Drafter.name()).await?;
            }
            let language = about.language.as_deref().unwrap_or(agents::USUAL_LANGUAGE);
            self.readiness_for(Languages::load(templates).get(language)?, options.sandbox).await?;
        }
        Ok((job, target))
    }
}

/// What a new project is, as far as its request shows. Fixes the request's kind and language to match.
fn about_new(request: &mut StartRun, templates: &Templates) -> Result<About> {
    let catalog = Catalog::load(templates);
    let (prompt, options) = (&request.prompt, &mut request.options);
    let (name, description) = match &request.plan {
        Some(Plan::Agents { spec }) => {
            return Ok(agent_project::about(&spec::from_value(spec.clone(), &catalog)?.spec));
        }
        Some(Plan::Code { analysis }) => {
            options.language = Some(Languages::load(templates).get(&analysis.language)?.id.clone());
            (analysis.name.clone(), analysis.objective.clone())
        }
        None => {
            let languages = planning::languages(templates);
            let detected = planner::detect(prompt, &options.choices(), &catalog, &languages)?;
            // With nothing in the prompt that decides, --no-llm can only mean the kind that needs no model.
            let undecided = options.kind.is_none()
                && detected.language.is_none()
                && !detected.clues.iter().any(|clue| clue.about == planner::About::Kind);
            if detected.kind == Kind::Agents || (options.no_llm && undecided) {
                options.kind = Some(Kind::Agents);
                return Ok(agent_project::about(&planner::plan(prompt, &options.choices(), &catalog)?.spec));
            }
            options.language = detected.language;
            (prompt.split_whitespace().take(8).join(" ").chars().take(60).collect(), String::new())
        }
    };
    Ok(About { name, description, kind: Kind::Code, language: options.language.clone(), framework: None })
}
