//! Takes a run from its request to its end: plan, wait if asked, build, save.

use std::sync::Arc;
use std::time::Duration;

use super::{EventKind, Plan, Run, RunInfo, RunState, Stage, agent_project};
use crate::library::{About, NewVersion, Origin, Page, RunClaim, RunUpdate, StoredRun};
use crate::threads::locked;
use crate::{Engine, Error, Files, Kind, Result, Verdict, agents};

/// How soon a cancel from another process is noticed.
const CANCEL_POLL: Duration = Duration::from_millis(200);

pub(super) fn spawn(engine: &Engine, stored: StoredRun, claim: RunClaim) -> Result<RunInfo> {
    let run = Arc::new(Run::stored(engine, &stored)?);
    let info = RunInfo::of(stored.clone())?;
    locked(&engine.0.runs.live).insert(run.id.clone(), run.cancel.clone());
    tokio::spawn(async move {
        let worker = run.clone();
        // A task of its own, so that a panic ends the run as stopped and not as running for ever.
        let mut work =
            tokio::spawn(async move { worker.within_time(Box::pin(perform(&worker, &stored))).await });
        let outcome = loop {
            if let Ok(ended) = tokio::time::timeout(CANCEL_POLL, &mut work).await {
                break ended.map_err(Error::internal).and_then(|outcome| outcome);
            }
            let id = run.id.clone();
            if run.engine.library(move |library| library.cancel_requested(&id)).await.unwrap_or(false) {
                run.cancel.cancel();
            }
        };
        let (state, verdict, error) = match outcome {
            Ok(Some(verdict)) => (RunState::Done, Some(verdict), None),
            Ok(None) => (RunState::Waiting, None, None),
            Err(error) => {
                (RunState::Stopped, None, Some(run.secrets().redact_data(&error).unwrap_or_else(|it| it)))
            }
        };
        // Should this fail too, the run reads as stopped once its claim is gone.
        let _ = run.update(RunUpdate { state: Some(state), error: error.clone(), ..Default::default() });
        let ended = run.record(EventKind::Ended { state, verdict, error });
        locked(&run.engine.0.runs.live).remove(&run.id);
        // Whoever hears of the end may resume the run at once.
        drop(claim);
        run.engine.notify(ended);
    });
    Ok(info)
}

/// The verdict of the new version, or none if the run waits for the user.
async fn perform(run: &Run, stored: &StoredRun) -> Result<Option<Verdict>> {
    let library = run.engine.open_library()?;
    let request = &run.job.request;
    let refining = request.project.is_some();
    let announce = |about: About, plan: Plan| {
        if !refining {
            library.describe_project(&stored.project, &about)?;
        }
        let plan = serde_json::to_value(plan).map_err(Error::internal)?;
        run.update(RunUpdate { plan: Some(plan.clone()), ..Default::default() })?;
        Ok::<_, Error>(plan)
    };

    let learn_secrets = |files: &Files| {
        let secrets = &mut run.secrets();
        secrets.learn_files(files);
        library.learn_env_files(secrets, &stored.project, files)
    };

    run.stage(Stage::Plan, None);
    let (plan, built) = match run.job.kind {
        Kind::Agents => {
            let base = refining.then(|| library.files(&stored.project, stored.base_version)).transpose()?;
            base.iter().try_for_each(learn_secrets)?;
            let spec = agent_project::plan(run, base.as_ref()).await?;
            let plan = announce(agent_project::about(&spec), agent_project::as_plan(&spec)?)?;
            if request.review_plan {
                return Ok(None);
            }
            (plan, agent_project::build(run, &spec, &library, refining.then_some(&stored.project))?)
        }
        Kind::Code => {
            let base = refining
                .then(|| agents::Base::read(&library, &stored.project, stored.base_version))
                .transpose()?;
            base.iter().try_for_each(|base| learn_secrets(&base.files))?;
            let analysis = agents::plan(run, base.as_ref()).await?;
            let about = About {
                name: analysis.name.clone(),
                description: run.secrets().redact(&analysis.objective),
                kind: Kind::Code,
                language: Some(analysis.language.clone()),
                framework: None,
            };
            let plan = announce(about, Plan::Code { analysis: Box::new(analysis.clone()) })?;
            if request.review_plan {
                return Ok(None);
            }
            let (files, assessment) = agents::build(run, analysis, base).await?;
            let (plan, assessment) = run.secrets().redact_data(&(plan, assessment))?;
            (plan, NewVersion { assessment, ..NewVersion::new(Origin::Generated, files) })
        }
    };

    run.stage(Stage::Save, None);
    let verdict = built.assessment.verdict;
    let version = NewVersion {
        origin: if refining { Origin::Refined } else { Origin::Generated },
        prompt: run.secrets().redact(&request.prompt),
        plan: Some(plan),
        model: run.models_used()?,
        spend: Some(run.spend()),
        template_hash: Some(run.templates.files().hash()),
        ..built
    };
    library.finish_run(&run.id, version)?;
    Ok(Some(verdict))
}

impl Run {
    /// Every model that the run has called, before a resume too.
    fn models_used(&self) -> Result<Option<String>> {
        let mut models: Vec<String> = Vec::new();
        for (_, event) in self.engine.open_library()?.events(&self.id, 0, Page::default())? {
            if let Ok(EventKind::CallStarted { model, .. }) = serde_json::from_value(event)
                && !models.contains(&model)
            {
                models.push(model);
            }
        }
        Ok((!models.is_empty()).then(|| models.join(", ")))
    }
}
