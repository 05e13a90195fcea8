//! Takes a run from its request to its end: plan, wait if asked, build, save.

use std::sync::Arc;
use std::time::Duration;

use tenon_core::baseline::Step;
use tracing::Instrument as _;

use super::{EventKind, Job, Plan, RunInfo, RunState, Stage, agent_project};
use crate::agents::{Exchange, Existing, Work};
use crate::journal::Journal;
use crate::library::{About, Checkout, Library, NewVersion, Origin, Page, RunClaim, RunUpdate, Surroundings};
use crate::threads::blocking;
use crate::{Engine, Error, Files, Kind, Result, Verdict, agents};

/// How soon a cancel from another process is noticed.
const CANCEL_POLL: Duration = Duration::from_millis(200);

pub(super) fn spawn(engine: &Engine, stored: RunInfo, claim: RunClaim) -> Result<RunInfo> {
    let job = Job::of(&stored)?;
    let info = stored.clone();
    let journal = Arc::new(Journal::of(&stored, engine, job.allowance(), job.secrets())?);
    tokio::spawn(async move {
        let (worker, redactor) = (journal.clone(), journal.clone());
        let log = journal.engine.debug_log(&journal.id, move |line| redactor.secrets().redact(line));
        // A task of its own, so that a panic ends the run as stopped and not as running for ever.
        let work = async move { worker.within_time(Box::pin(run(&worker, &job, &stored))).await };
        let mut work = tokio::spawn(work.instrument(tracing::info_span!("run", id = %journal.id)));
        let outcome = loop {
            if let Ok(ended) = tokio::time::timeout(CANCEL_POLL, &mut work).await {
                break ended.map_err(Error::internal).and_then(|outcome| outcome);
            }
            let id = journal.id.clone();
            if journal.engine.library(move |library| library.cancel_requested(&id)).await.unwrap_or(false) {
                journal.cancel.cancel();
            }
        };
        let (state, verdict, error) = match outcome {
            Ok((state, verdict)) => (state, verdict, None),
            Err(error) => {
                (RunState::Stopped, None, Some(journal.secrets().redact_data(&error).unwrap_or_else(|it| it)))
            }
        };
        // Should this fail too, the run reads as stopped once its claim is gone.
        let _ = journal.update(RunUpdate { state: Some(state), error: error.clone(), ..Default::default() });
        let ended = journal.record(EventKind::Ended { state, verdict, error });
        journal.engine.0.runs.forget(&journal.id);
        drop(log);
        // Whoever hears of the end may resume the run at once.
        drop(claim);
        journal.engine.notify(ended);
    });
    Ok(info)
}

/// Whether it is done or waits for the user, and the verdict of the new version if it made one.
async fn run(journal: &Journal, job: &Job, stored: &RunInfo) -> Result<(RunState, Option<Verdict>)> {
    let library = journal.engine.open_library()?;
    let request = &job.request;
    let refining = request.project.is_some();
    let announce = |about: About, plan: Plan| {
        if !refining {
            library.describe_project(&stored.project, &about)?;
        }
        let plan = serde_json::to_value(plan).map_err(Error::internal)?;
        journal.update(RunUpdate { plan: Some(plan.clone()), ..Default::default() })?;
        Ok::<_, Error>(plan)
    };

    let learn_secrets = |files: &Files| {
        let secrets = &mut journal.secrets();
        secrets.learn_files(files);
        library.learn_env_files(secrets, &stored.project, files)
    };

    journal.stage(Stage::Plan, None);
    journal.attach(&request.attachments)?;
    let (plan, built) = match job.kind {
        Kind::Agents => {
            let base = refining.then(|| library.files(&stored.project, stored.base_version)).transpose()?;
            base.iter().try_for_each(learn_secrets)?;
            let spec = agent_project::plan(journal, request, base.as_ref()).await?;
            let plan = announce(agent_project::about(&spec), Plan::of(&spec))?;
            if request.review_plan {
                return Ok((RunState::Waiting, None));
            }
            (plan, agent_project::build(journal, (job, &stored.project), &spec, base.as_ref()).await?)
        }
        Kind::Code => {
            let read = |step| {
                let existing = Existing::read(&library, &stored.project, stored.base_version, step)?;
                let earlier = earlier(&library, stored, &existing)?;
                earlier.iter().for_each(|it| journal.secrets().learn_text("", &it.request));
                Ok::<_, Error>(Existing { earlier: Exchange::recalled(earlier), ..existing })
            };
            let work = match (refining, job.repair) {
                (false, _) => Work::New,
                (true, false) => Work::Change(read(Step::Change)?),
                (true, true) => Work::Repair(read(Step::Repair)?),
            };
            let request = job.for_agents(work, surroundings(job, &stored.project).await?);
            journal.secrets().learn_files(&request.surroundings.files);
            let baseline = request.work.baseline();
            let files = request.work.existing().map(|it| &it.files);
            files.into_iter().chain(baseline.map(|(_, files)| files)).try_for_each(learn_secrets)?;
            let analysis = agents::plan(journal, &request).await?;
            let about = About {
                name: analysis.name.clone(),
                description: journal.secrets().redact(&analysis.objective),
                kind: Kind::Code,
                language: Some(analysis.language.clone()),
                framework: None,
            };
            if analysis.is_reply() {
                let analysis = Box::new(journal.secrets().redact_data(&analysis)?);
                return announce(about, Plan::Code { analysis }).map(|_| (RunState::Done, None));
            }
            let plan = announce(about, Plan::Code { analysis: Box::new(analysis.clone()) })?;
            if job.request.review_plan {
                return Ok((RunState::Waiting, None));
            }
            let (files, assessment) = agents::build(journal, &request, analysis).await?;
            let (plan, assessment) = journal.secrets().redact_data(&(plan, assessment))?;
            let baseline = baseline.map(|(number, _)| *number);
            (plan, NewVersion { assessment, baseline, ..NewVersion::new(Origin::Generated, files) })
        }
    };

    journal.stage(Stage::Save, None);
    let verdict = built.assessment.verdict;
    let version = NewVersion {
        origin: if refining { Origin::Refined } else { Origin::Generated },
        prompt: journal.secrets().redact(&request.prompt),
        plan: Some(plan),
        model: Some(library.models_called(&journal.id)?.join(", ")).filter(|models| !models.is_empty()),
        spend: Some(journal.spend()),
        template_hash: Some(journal.templates.files().hash()),
        ..built
    };
    library.finish_run(&journal.id, version)?;
    Ok((RunState::Done, Some(verdict)))
}

/// What was asked of the project before this run.
fn earlier(library: &Library, run: &RunInfo, existing: &Existing) -> Result<Vec<Exchange>> {
    let mut all: Vec<(&str, Exchange)> = Vec::new();
    let runs = library.runs(Some(&run.project), false, Page::default())?;
    for past in
        runs.iter().rev().take_while(|past| past.id != run.id).filter(|past| past.state == RunState::Done)
    {
        if let Some(Plan::Code { analysis }) = &past.plan {
            let asked = if past.prompt.is_empty() { &analysis.objective } else { &past.prompt };
            let request = [vec![asked.clone()], library.guidance(&past.id)?].concat().join("\n");
            // More repair goes on with a request, and its outcome stands for both runs.
            let is_repair = Job::of(past).is_ok_and(|job| job.repair);
            if let Some(at) = all.iter().rposition(|(earlier, _)| is_repair && earlier == asked) {
                all.remove(at);
            }
            all.push((asked, Exchange::new(request, analysis, past.verdict)));
        }
    }
    // A copy, or a project that came from another library, has only its last plan to go by.
    let last = existing.plan().filter(|_| all.is_empty());
    let last = last.map(|plan| Exchange::new(plan.objective.clone(), &plan, None));
    Ok(all.into_iter().map(|(_, exchange)| exchange).chain(last).collect())
}

/// A folder's tests may need its repository and its history, as they do under `verify`.
async fn surroundings(job: &Job, project: &str) -> Result<Surroundings> {
    let Some(folder) = job.destination.source().filter(|it| it.as_path().is_dir()) else {
        return Ok(Surroundings::of_project(project));
    };
    Ok(blocking(move || Checkout::read(&folder)).await??.surroundings)
}
