//! Going on with a run, which keeps what it was asked unless it is told otherwise.

use std::time::Duration;

use tenon_core::verdict::RECEIPT_PATH;

use super::destination::StoredDestination;
use super::{Job, ListRuns, Question, ResumeRun, RunInfo, RunOptions, RunState, StartRun, drive, guidance};
use crate::caller::{Caller, Refusal};
use crate::library::{Library, RunUpdate};
use crate::models::connection_of;
use crate::{Code, Engine, Error, ErrorAction, Result};

impl Engine {
    /// For the id of a run or a project: the project's id, and the run if it names one.
    pub(super) async fn run_or_project(&self, id: String) -> Result<(String, Option<RunInfo>)> {
        let find = move |library: &Library| match library.run(&id) {
            Ok(run) => Ok((run.project.clone(), Some(run))),
            Err(_) => Ok((library.project(&id)?.summary.id, None)),
        };
        self.library(find).await
    }

    /// Goes on with a run that stopped or waits, or takes a finished code project back into repair.
    pub async fn resume_run(&self, request: ResumeRun) -> Result<RunInfo> {
        let (project, stored) = self.run_or_project(request.id.clone()).await?;
        let Some(stored) = stored.clone().filter(|run| run.state != RunState::Done) else {
            return self.repair(project, stored, request, Vec::new()).await;
        };
        let mut job = Job::of(&stored)?;
        let (options, given_for) = self.resumed_options(Some(&job), &request.options).await?;
        job.chosen = self.settings().await?.chosen.with(options.limits());
        (job.request.options, job.url_given_for) = (options, Some(given_for.clone()));
        let (destination, source) =
            (request.destination.or(job.destination.destination()), job.destination.source());
        job.destination = StoredDestination::of(&destination, &source)?;
        job.request.guidance.extend(request.guidance.as_deref().map(guidance::checked).transpose()?);
        job.renew_budget(&request.options, &stored)?;

        let approved = job.request.review_plan && stored.plan.is_some();
        if approved {
            job.request.review_plan = false;
            job.request.plan = request.plan.or(stored.plan.clone());
            let run = stored.id.clone();
            let templates = self.library(move |library| library.run_templates(&run)).await?.into();
            job.kind = self.admit(job.request.clone(), given_for, &templates).await?.0.kind;
        } else if request.plan.is_some() {
            let hint = "Resume it as it is, or start a new run from the edited plan.";
            return Err(Code::NotWaiting.error("This run is not waiting for its plan to be reviewed.", hint));
        }
        self.check_models(&job, job.roles()).await?;
        let request = serde_json::to_value(&job).map_err(Error::internal)?;
        let claim = move |library: &Library| {
            let claim = library.claim_run(&stored.id)?;
            if approved {
                // Planning is over: the journal starts again from the plan that was approved.
                library.forget_steps(&stored.id)?;
            }
            library.update_run(&stored.id, RunUpdate { request: Some(request), ..Default::default() })?;
            Ok((library.run(&stored.id)?, claim))
        };
        let (stored, claim) = self.library(claim).await?;
        drive::spawn(self, stored, claim)
    }

    pub(super) async fn repair(
        &self,
        project: String,
        last: Option<RunInfo>,
        given: ResumeRun,
        answers: Vec<Question>,
    ) -> Result<RunInfo> {
        let id = project.clone();
        let (shown, files) =
            self.library(move |library| Ok((library.project(&id)?, library.files(&id, None)?))).await?;
        let verdict = shown.assessment.verdict;
        if verdict.is_success() || !files.contains_key(RECEIPT_PATH) {
            let message =
                format!("{} is {}, and has no run to go on with.", shown.summary.name, verdict.as_str());
            let hint = "Use `tenon refine` to change it, or `tenon verify` to check it.";
            return Err(Code::NothingToResume.error(message, hint).with_action(ErrorAction::RefineOrVerify));
        }
        // A question that was asked since is nothing to go on with.
        let last = match last {
            Some(run) if run.verdict.is_none() => {
                let runs =
                    self.list_runs(ListRuns { project: Some(project.clone()), ..Default::default() }).await?;
                runs.into_iter().find(|run| run.verdict.is_some())
            }
            other => other,
        };
        let last = last.as_ref().map(Job::of).transpose()?;
        let had_plan = last.as_ref().is_some_and(|job| job.had_plan || job.request.plan.is_some());
        let source = last.as_ref().and_then(|job| job.destination.source());
        let (options, given_for) = self.resumed_options(last.as_ref(), &given.options).await?;
        let (mut earlier, destination) =
            last.map(|job| (job.request, job.destination.destination())).unwrap_or_default();
        earlier.guidance.extend(given.guidance.as_deref().map(guidance::checked).transpose()?);
        let request = StartRun {
            prompt: if earlier.prompt.is_empty() { shown.summary.description } else { earlier.prompt },
            project: Some(project),
            plan: None,
            review_plan: false,
            options,
            destination: given.destination.or(destination),
            source,
            ..earlier
        };
        let templates = self.templates();
        let (job, target) = self.admit(request, given_for, &templates).await?;
        self.launch(Job { repair: true, had_plan, answers, ..job }, target, templates).await
    }

    /// A run's options under those that are `given`, and the connections for which the user gave its URL.
    pub(super) async fn resumed_options(
        &self,
        job: Option<&Job>,
        given: &RunOptions,
    ) -> Result<(RunOptions, Vec<String>)> {
        let mut options = job.map(|job| job.request.options.clone()).unwrap_or_default();
        options.take(given);
        self.caller().check(remembered_sandbox, &options)?;
        let is_users = given.base_url.is_some() && self.caller() == Caller::Local;
        // A URL that is only remembered is no more the user's for their resuming the run.
        let remembered = job.filter(|job| !is_users && job.request.options.base_url == options.base_url);
        let given_for = match remembered {
            Some(Job { url_given_for: Some(connections), .. }) => connections.clone(),
            Some(older) => self.url_given_for(&older.request.options, Caller::Local).await?,
            None => self.url_given_for(&options, self.caller()).await?,
        };
        Ok((options, given_for))
    }
}

impl RunOptions {
    /// Takes what may change when a run is resumed.
    fn take(&mut self, new: &Self) {
        if let Some(model) = &new.model {
            // An address belongs to a connection, so only another of its models is found there too.
            if self.model.as_deref().map(connection_of) != Some(connection_of(model)) {
                self.base_url = None;
            }
            self.model = Some(model.clone());
        }
        self.base_url = new.base_url.clone().or(self.base_url.take());
        self.draft_model = new.draft_model.clone().or(self.draft_model.take());
        self.effort = new.effort.or(self.effort);
        self.sandbox = new.sandbox.or(self.sandbox);
        self.budget_usd = new.budget_usd.or(self.budget_usd);
        self.max_calls = new.max_calls.or(self.max_calls);
        self.max_tokens = new.max_tokens.or(self.max_tokens);
        self.max_minutes = new.max_minutes.or(self.max_minutes);
    }
}

impl Job {
    /// A limit that is given anew, or that has been reached, counts from here on. The others stay as they were.
    fn renew_budget(&mut self, given: &RunOptions, stored: &RunInfo) -> Result<()> {
        self.allowance = self.allowance.with(given.limits())?;
        let (spent, elapsed) = (&stored.spend.total, Duration::from_millis(stored.elapsed_ms));
        self.budget.renew(&self.allowance, given.limits(), spent, elapsed, stored.error.as_ref());
        Ok(())
    }
}

/// Whoever resumes a run may have edited its plan or its files, so a remote caller may not keep its sandbox off.
fn remembered_sandbox(options: &RunOptions) -> Refusal {
    (options.sandbox == Some(crate::models::SandboxChoice::None))
        .then_some("go on with a run whose sandbox is off, unless it names a sandbox")
}
