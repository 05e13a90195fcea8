//! The handle that a run does all of its work through: steps, events, model calls and cancelling.
//!
//! Each step's result is stored under a hash of its input. A resumed run starts again from the top, gets the stored
//! result of each step whose input is the same, and does the others for real.

mod calls;
mod conversation;
mod folding;
mod guidance;
mod secrets;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_core::secrets::{Secrets, Withheld};
use tenon_core::{Templates, sha256};

pub(crate) use self::conversation::Conversation;
use crate::events::{Event, EventKind, Notice, Stage};
use crate::library::{Library, RunInfo, RunUpdate, Step};
use crate::models::{Budget, ExplicitLimits, Limit, Model, ModelChoice, Role, Spend};
use crate::threads::locked;
use crate::{CancellationToken, Code, Engine, Error, Files, Result};

/// Which models a run may call, and how much it may spend.
pub(crate) struct Allowance {
    pub models: ModelChoice,
    pub budget: Budget,
    pub chosen: ExplicitLimits,
}

pub(crate) struct Journal {
    pub engine: Engine,
    /// The run's id.
    pub id: String,
    pub templates: Templates,
    pub cancel: CancellationToken,
    allowance: Allowance,
    /// None for a run that only plans, and stores nothing.
    library: Option<Arc<Library>>,
    since: Instant,
    elapsed_before: Duration,
    progress: Mutex<Progress>,
    models: Mutex<HashMap<Role, Model>>,
    images: Mutex<Vec<tenon_llm::Image>>,
    secrets: Mutex<Secrets>,
    /// Those that the user has been told of.
    withheld: Mutex<Withheld>,
}

#[derive(Default)]
struct Progress {
    /// The results of steps from before a resume that have not been used yet, by input.
    stored: HashMap<String, Value>,
    /// How often each input has come up. The same question asked twice is two steps.
    repeats: HashMap<String, u32>,
    /// Every step so far was a stored one, so listeners have had its events already.
    is_replaying: bool,
    spend: Spend,
    seq: u64,
    /// How many pieces of the user's guidance have been announced.
    guided: usize,
    draft: Files,
}

impl Journal {
    pub fn new(engine: &Engine, allowance: Allowance, templates: Templates, secrets: Secrets) -> Self {
        Self {
            engine: engine.clone(),
            id: String::new(),
            templates,
            cancel: CancellationToken::new(),
            allowance,
            library: None,
            since: Instant::now(),
            elapsed_before: Duration::ZERO,
            progress: Mutex::default(),
            models: Mutex::default(),
            images: Mutex::default(),
            secrets: Mutex::new(secrets),
            withheld: Mutex::default(),
        }
    }

    /// The journal of a run in the library, with the templates that it began with.
    pub fn of(run: &RunInfo, engine: &Engine, allowance: Allowance, secrets: Secrets) -> Result<Self> {
        let library = engine.open_library()?;
        let stored = library.steps(&run.id)?;
        let progress = Progress {
            is_replaying: !stored.is_empty(),
            stored,
            spend: run.spend.clone(),
            seq: library.last_event(&run.id)?,
            ..Progress::default()
        };
        // A run that an earlier release began lacks the prompts and reports that came later.
        let mut templates = library.run_templates(&run.id)?;
        for (path, file) in Templates::built_in()
            .files()
            .iter()
            .filter(|(path, _)| path.inside("prompts").or(path.inside("reports")).is_some())
        {
            templates.entry(path.clone()).or_insert_with(|| file.clone());
        }
        let templates = templates.into();
        Ok(Self {
            id: run.id.clone(),
            cancel: engine.0.runs.token(&run.id),
            library: Some(library),
            elapsed_before: Duration::from_millis(run.elapsed_ms),
            progress: Mutex::new(progress),
            ..Self::new(engine, allowance, templates, secrets)
        })
    }

    /// Does `work` once, however often the run is resumed. `input` must hold all that its result depends on.
    pub fn step<T: Serialize + DeserializeOwned>(
        &self,
        kind: &'static str,
        input: impl Serialize + Send + Sync,
        work: impl Future<Output = Result<T>>,
    ) -> impl Future<Output = Result<T>> {
        // Unboxed, it would be part of every caller's future, and those together overflow a thread's stack.
        let work = Box::pin(work);
        async move {
            let result = self.once(kind, &input, work).await?;
            // Output is shortened before it is shown, and a secret that was cut in two is no longer recognised.
            let data = serde_json::to_value(&result).map_err(Error::internal)?;
            self.secrets().learn_data(&data);
            Ok(result)
        }
    }

    /// A step whose result can hold no new secret, as a model's reply cannot.
    async fn once<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        input: &(impl Serialize + Sync),
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let input = match self.find(kind, input)? {
            Ok(result) => return Ok(result),
            Err(_) if self.cancel.is_cancelled() => return Err(Error::cancelled()),
            Err(input) => input,
        };
        let result = work.await?;
        self.store(kind, input, &result, None)?;
        Ok(result)
    }

    /// The stored result for this input, or else the hash to store one under.
    fn find<T: DeserializeOwned>(&self, kind: &str, input: &impl Serialize) -> Result<Result<T, String>> {
        let hash = sha256(&serde_json::to_vec(&(kind, input)).map_err(Error::internal)?);
        let progress = &mut *locked(&self.progress);
        let repeat = progress.repeats.entry(hash.clone()).and_modify(|count| *count += 1).or_default();
        let input = format!("{hash}.{repeat}");
        let found = progress.stored.remove(&input).and_then(|result| serde_json::from_value(result).ok());
        progress.is_replaying &= found.is_some() && !progress.stored.is_empty();
        tracing::debug!(kind, is_stored = found.is_some(), "step");
        Ok(found.ok_or(input))
    }

    fn store(&self, kind: &str, input: String, result: &impl Serialize, draft: Option<&Files>) -> Result<()> {
        let Some(library) = &self.library else { return Ok(()) };
        let result = serde_json::to_value(result).map_err(Error::internal)?;
        library.add_step(&self.id, &Step { kind, input, result }, &self.spend(), draft)
    }

    /// Stores the files as they stand, so that a run that stops here has them to show.
    pub fn save_draft(&self, files: &Files, reason: &str) -> Result<()> {
        let before = std::mem::replace(&mut locked(&self.progress).draft, files.clone());
        let changed = files.iter().filter(|(path, file)| before.get(*path) != Some(file));
        changed.clone().for_each(|(path, file)| self.secrets().learn_test(path.as_str(), file));
        let removed = before.keys().filter(|path| !files.contains_key(*path));
        let paths = Vec::from_iter(changed.map(|(path, _)| path).chain(removed).map(ToString::to_string));
        if !paths.is_empty()
            && let Err(input) = self.find::<()>("files", &files.hash())?
        {
            self.store("files", input, &(), Some(files))?;
            self.emit(EventKind::Files { paths, reason: reason.into() });
        }
        Ok(())
    }

    /// Starts from these files, which are not the run's own work.
    pub fn begin_with(&self, files: &Files) {
        locked(&self.progress).draft = files.clone();
    }

    /// Makes a resumed run do every step again. Their cost still counts.
    pub fn forget_steps(&self) -> Result<()> {
        self.library.as_ref().map_or(Ok(()), |library| library.forget_steps(&self.id))
    }

    /// Stores `update`, with the cost and the time so far.
    pub fn update(&self, update: RunUpdate) -> Result<()> {
        let elapsed_ms = Some(self.elapsed().as_millis() as u64);
        let update = RunUpdate { spend: Some(self.spend()), elapsed_ms, ..update };
        self.library.as_ref().map_or(Ok(()), |library| library.update_run(&self.id, update))
    }

    pub fn spend(&self) -> Spend {
        locked(&self.progress).spend.clone()
    }

    fn elapsed(&self) -> Duration {
        self.elapsed_before + self.since.elapsed()
    }

    fn out_of_budget(&self, limit: Limit) -> Error {
        self.allowance.budget.stop(limit, &self.spend().total, self.elapsed())
    }

    /// Does the run's `work`. When its time is up, whatever is in flight is ended as by a cancel.
    pub async fn within_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(left) = self.allowance.budget.time_left(self.elapsed()) else { return work.await };
        let mut work = std::pin::pin!(work);
        if let Ok(outcome) = tokio::time::timeout(left, &mut work).await {
            return outcome;
        }
        // Dropping the work would not wait for its sandbox to be cleared.
        self.cancel.cancel();
        work.await
            .map_err(|it| if it.code == Code::Cancelled { self.out_of_budget(Limit::Minutes) } else { it })
    }

    pub fn stage(&self, stage: Stage, round: Option<u32>) {
        self.emit(EventKind::Stage { stage, round });
    }

    pub fn note(&self, text: impl Into<String>) {
        self.emit(EventKind::Note { text: text.into() });
    }

    pub fn emit(&self, kind: EventKind) {
        if !locked(&self.progress).is_replaying {
            self.engine.notify(self.record(kind));
        }
    }

    /// Stores an event, and gives the notice of it.
    pub fn record(&self, kind: EventKind) -> Notice {
        let stored = !matches!(kind, EventKind::Delta { .. });
        // A delta is the model's own text, and the model was shown no secret.
        let kind = if stored { self.secrets().redact_data(&kind) } else { Ok(kind) };
        let kind = kind.unwrap_or_else(|_| EventKind::Note { text: "An event was withheld.".into() });
        let mut progress = locked(&self.progress);
        let seq = progress.seq + u64::from(stored);
        let event = Event { run: self.id.clone(), seq, at: jiff::Timestamp::now().as_millisecond(), kind };
        if stored && let Some(library) = &self.library {
            // A library that cannot be written fails the next step, which is where that is reported.
            let _ = library.append_event(&self.id, &event);
        }
        progress.seq = seq;
        Notice::Run { event }
    }
}
