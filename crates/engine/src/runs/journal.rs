//! A run in progress, and its journal.
//!
//! A run is a deterministic program over its steps' results. Resuming runs it again from the top: each
//! step that the journal holds gives its stored result at once, and the first that it lacks runs for real.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tenon_core::Templates;
use tenon_core::secrets::{Secrets, Withheld};

use super::{Event, EventKind, Job, Notice, Stage};
use crate::library::{Library, RunUpdate, Step, StoredRun};
use crate::models::{Model, Spend};
use crate::threads::locked;
use crate::{CancellationToken, Engine, Error, Files, Result};

pub(crate) struct Run {
    pub engine: Engine,
    pub id: String,
    pub job: Job,
    pub templates: Templates,
    pub cancel: CancellationToken,
    /// None for a run that only plans, and leaves nothing behind.
    library: Option<Arc<Library>>,
    since: Instant,
    elapsed_before: Duration,
    progress: Mutex<Progress>,
    pub(super) models: Mutex<HashMap<&'static str, Model>>,
    pub(super) secrets: Mutex<Secrets>,
    /// Those that the user has been told of.
    pub(super) withheld: Mutex<Withheld>,
}

#[derive(Default)]
struct Progress {
    position: u32,
    /// The stored steps that have not been replayed yet.
    ahead: VecDeque<Step>,
    spend: Spend,
    seq: u64,
    draft: Files,
}

impl Run {
    pub(super) fn unstored(engine: &Engine, job: Job, templates: Templates) -> Self {
        let mut secrets = Secrets::default();
        secrets.learn_text("", &job.request.prompt);
        job.request.attachments.iter().for_each(|file| secrets.learn_text(&file.name, &file.text));
        Self {
            engine: engine.clone(),
            id: String::new(),
            job,
            templates,
            cancel: CancellationToken::new(),
            library: None,
            since: Instant::now(),
            elapsed_before: Duration::ZERO,
            progress: Mutex::default(),
            models: Mutex::default(),
            secrets: Mutex::new(secrets),
            withheld: Mutex::default(),
        }
    }

    pub(super) fn stored(engine: &Engine, stored: &StoredRun) -> Result<Self> {
        let library = engine.open_library()?;
        let progress = Progress {
            ahead: library.steps(&stored.id)?.into(),
            spend: stored.spend.clone().unwrap_or_default(),
            seq: library.last_event(&stored.id)?,
            ..Progress::default()
        };
        let templates = library.run_templates(&stored.id)?.into();
        Ok(Self {
            id: stored.id.clone(),
            library: Some(library),
            elapsed_before: Duration::from_millis(stored.elapsed_ms),
            progress: Mutex::new(progress),
            ..Self::unstored(engine, Job::of(stored)?, templates)
        })
    }

    /// Does `work` once in the life of the run, however often that is resumed.
    pub fn step<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        work: impl Future<Output = Result<T>>,
    ) -> impl Future<Output = Result<T>> {
        // Unboxed, it would be part of every caller's future, and those together overflow a thread's stack.
        let work = Box::pin(work);
        async move {
            let result = self.once(kind, work).await?;
            // Output is shortened before it is shown, and a secret that was cut in two has lost its form.
            let data = serde_json::to_value(&result).map_err(Error::internal)?;
            self.secrets().learn_data(&data);
            Ok(result)
        }
    }

    /// A step whose result can hold no new secret, as a model's reply cannot.
    pub(super) async fn once<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        if let Some(result) = self.replay(kind)? {
            return Ok(result);
        }
        if self.cancel.is_cancelled() {
            return Err(Error::cancelled());
        }
        let result = work.await?;
        self.commit(kind, &result, None)?;
        Ok(result)
    }

    /// Records the files as they stand, so that a run that stops here has them to show.
    pub fn keep(&self, files: &Files, reason: &str) -> Result<()> {
        let before = std::mem::replace(&mut locked(&self.progress).draft, files.clone());
        let changed = files.iter().filter(|(path, file)| before.get(*path) != Some(file));
        changed.clone().for_each(|(path, file)| self.secrets().learn_test(path.as_str(), file));
        let changed = changed.map(|(path, _)| path);
        let removed = before.keys().filter(|path| !files.contains_key(*path));
        let paths: Vec<String> = changed.chain(removed).map(ToString::to_string).collect();
        if !paths.is_empty() && self.replay::<()>("files")?.is_none() {
            self.commit("files", &(), Some(files))?;
            self.emit(EventKind::Files { paths, reason: reason.into() });
        }
        Ok(())
    }

    /// Takes the last steps out of the journal, so that a resumed run does them again. Their cost stays.
    pub fn forget_last(&self, steps: u32) -> Result<()> {
        let position = locked(&self.progress).position.saturating_sub(steps);
        self.library.as_ref().map_or(Ok(()), |library| library.truncate_steps(&self.id, position))
    }

    /// Starts from these files, which are not the run's own work.
    pub fn begin_with(&self, files: &Files) {
        locked(&self.progress).draft = files.clone();
    }

    fn replay<T: DeserializeOwned>(&self, kind: &str) -> Result<Option<T>> {
        let mut progress = locked(&self.progress);
        let Some(step) = progress.ahead.pop_front() else { return Ok(None) };
        if let (true, Ok(result)) = (step.kind == kind, serde_json::from_value(step.result)) {
            progress.position += 1;
            return Ok(Some(result));
        }
        // Another version of Tenon wrote this journal, and went another way from here.
        progress.ahead.clear();
        self.library.iter().try_for_each(|library| library.truncate_steps(&self.id, progress.position))?;
        Ok(None)
    }

    fn commit(&self, kind: &str, result: &impl Serialize, draft: Option<&Files>) -> Result<()> {
        let Some(library) = &self.library else { return Ok(()) };
        let result = serde_json::to_value(result).map_err(Error::internal)?;
        let step = Step { kind: kind.into(), result, spend: Some(self.spend()) };
        let position = locked(&self.progress).position;
        library.commit_step(&self.id, position, &step, draft)?;
        locked(&self.progress).position += 1;
        Ok(())
    }

    /// Stores `update`, with the cost and the time so far.
    pub(super) fn update(&self, update: RunUpdate) -> Result<()> {
        let elapsed_ms = Some(self.elapsed().as_millis() as u64);
        let update = RunUpdate { spend: Some(self.spend()), elapsed_ms, ..update };
        self.library.as_ref().map_or(Ok(()), |library| library.update_run(&self.id, update))
    }

    pub fn spend(&self) -> Spend {
        locked(&self.progress).spend.clone()
    }

    pub(super) fn charge(&self, role: &str, cost: &crate::models::Cost) {
        locked(&self.progress).spend.add(role, cost);
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.elapsed_before + self.since.elapsed()
    }

    pub fn stage(&self, stage: Stage, round: Option<u32>) {
        self.emit(EventKind::Stage { stage, round });
    }

    pub fn note(&self, text: impl Into<String>) {
        self.emit(EventKind::Note { text: text.into() });
    }

    /// Tells the listeners, unless the journal is being replayed and they were told the first time.
    pub fn emit(&self, kind: EventKind) {
        if locked(&self.progress).ahead.is_empty() {
            self.engine.notify(self.record(kind));
        }
    }

    pub(super) fn record(&self, kind: EventKind) -> Notice {
        let stored = !matches!(kind, EventKind::Delta { .. });
        // A delta is the model's own text, and the model was shown no secret.
        let kind = if stored { self.secrets().redact_data(&kind) } else { Ok(kind) };
        let kind = kind.unwrap_or_else(|_| EventKind::Note { text: "An event was withheld.".into() });
        let mut progress = locked(&self.progress);
        let seq = progress.seq + u64::from(stored);
        let event = Event { run: self.id.clone(), seq, at: jiff::Timestamp::now().as_millisecond(), kind };
        if let (true, Some(library), Ok(value)) = (stored, &self.library, serde_json::to_value(&event)) {
            // A library that cannot be written fails the next step, which is where that is reported.
            let _ = library.append_event(&self.id, &value);
        }
        progress.seq = seq;
        Notice::Run { event }
    }
}
