//! Models on this machine: which one fits, and downloading it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_llm::{Fault, FaultKind, ModelInfo, providers};
use ts_rs::TS;

use super::WhichConnection;
use super::connection::{self, Connection, OLLAMA};
use crate::events::Notice;
use crate::{Code, Empty, Engine, Result};

/// Ollama reports progress far more often than anyone can read it.
const BETWEEN_NOTICES: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct Suggestion {
    /// What this machine has.
    pub memory_bytes: u64,
    /// Null if no useful model fits.
    pub suggestion: Option<SuggestedModel>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct SuggestedModel {
    /// Its name in Ollama's library.
    pub model: String,
    pub download_bytes: u64,
    /// What a machine needs to run it.
    pub memory_bytes: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
pub struct PullModel {
    /// A name in Ollama's library, which may follow the name of a connection to Ollama and a slash.
    pub model: String,
}

/// The machine's or container's memory; 0 where the system will not say.
fn memory() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return 0 };
    system.refresh_memory();
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
}

/// The suggestions that fit in this much memory, best first.
fn fitting(memory: u64) -> Vec<SuggestedModel> {
    #[derive(Deserialize)]
    struct Entry {
        name: String,
        download_gb: f64,
        memory_gb: f64,
    }
    let file: HashMap<String, Vec<Entry>> =
        toml::from_str(include_str!("suggestions.toml")).expect("a test reads the built-in suggestions");
    let bytes = |gb: f64| (gb * 1e9) as u64;
    let suggested = |Entry { name, download_gb, memory_gb }| SuggestedModel {
        model: name,
        download_bytes: bytes(download_gb),
        memory_bytes: bytes(memory_gb),
    };
    file.into_values().flatten().map(suggested).filter(|model| model.memory_bytes <= memory).collect()
}

/// The model to use from a server's list when the user has named none.
pub(super) fn pick(models: &[ModelInfo]) -> Option<&ModelInfo> {
    pick_within(models, memory())
}

/// A suggested model, else the largest that fits, else the smallest; where sizes are not given, the first.
fn pick_within(models: &[ModelInfo], memory: u64) -> Option<&ModelInfo> {
    let suggested =
        fitting(memory).into_iter().find_map(|wanted| models.iter().find(|model| model.id == wanted.model));
    // Ollama lists its cloud's models too, and a prompt must not leave the machine unasked.
    let here = || models.iter().filter(|model| !model.id.ends_with("cloud"));
    let fits = |model: &&ModelInfo| model.size_bytes.is_some_and(|size| size <= memory / 3 * 2);
    suggested
        .or_else(|| here().filter(fits).max_by_key(|model| model.size_bytes))
        .or_else(|| here().min_by_key(|model| model.size_bytes))
}

impl Engine {
    pub async fn suggest_model(&self, _: Empty) -> Result<Suggestion> {
        let memory_bytes = memory();
        Ok(Suggestion { memory_bytes, suggestion: fitting(memory_bytes).into_iter().next() })
    }

    /// Has Ollama download a model, and returns when it is there. Progress comes as [`Notice::Download`].
    pub async fn pull_model(&self, request: PullModel) -> Result<Empty> {
        let settings = self.settings().await?;
        let speaks_ollama =
            |name| Connection::find(&settings, name, None).is_ok_and(|found| found.api() == OLLAMA);
        let (name, model) = match connection::split(&request.model) {
            (name, Some(model)) if speaks_ollama(name) => (name, model),
            _ => (OLLAMA, request.model.trim()),
        };
        if model.is_empty() {
            return Err(Code::EmptyModel.error("No model is named.", "Give a name from Ollama's library."));
        }
        let connection =
            self.connection(&WhichConnection { connection: name.into(), base_url: None }).await?;
        let (endpoint, key) = connection.open().await?;
        let cancel = self.0.pulls.token(&request.model);
        let mut last: Option<(String, Instant)> = None;
        let pull = providers::ollama::pull(&endpoint, model, |status, done, total| {
            if last.as_ref().is_none_or(|(before, at)| before != status || at.elapsed() >= BETWEEN_NOTICES) {
                last = Some((status.into(), Instant::now()));
                self.notify_download(&request.model, status, done, Some(total).filter(|total| *total > 0));
            }
        });
        match cancel.run_until_cancelled(pull).await {
            Some(Ok(())) => {
                self.notify(Notice::LibraryChanged);
                Ok(Empty {})
            }
            Some(Err(Fault { kind: FaultKind::UnknownModel, .. })) => {
                let message = format!("Ollama's library has no model {model:?}.");
                Err(Code::UnknownModel.error(message, "Check its name and tag at ollama.com/library."))
            }
            Some(Err(fault)) => Err(connection.error(&key, Some(model), &fault)),
            None => {
                let hint = "Pull it again to go on from where it stopped.";
                Err(Code::Cancelled.error("The download was cancelled.", hint))
            }
        }
    }

    pub async fn cancel_pull(&self, request: PullModel) -> Result<Empty> {
        self.0.pulls.cancel(&request.model);
        Ok(Empty {})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GB: u64 = 1_000_000_000;

    #[test]
    fn the_suggestion_grows_with_the_memory() {
        let best = |gb| fitting(gb * GB).first().map(|model| model.download_bytes);
        let sizes = [2, 4, 8, 16, 24, 64].map(best);
        assert!(sizes[0].is_none() && sizes.is_sorted_by(|a, b| a < b), "{sizes:?}");
        assert!(fitting(u64::MAX).iter().all(|model| model.download_bytes * 3 / 2 <= model.memory_bytes));
    }

    #[test]
    fn the_largest_local_model_that_fits_is_picked() {
        let model = |(id, gb): (&str, u64)| ModelInfo {
            id: id.into(),
            size_bytes: Some(gb * GB),
            ..Default::default()
        };
        let models = [("huge", 40), ("big:cloud", 0), ("small", 2), ("middle", 8)].map(model);
        let picked = |gb| pick_within(&models, gb * GB).unwrap().id.as_str();
        assert_eq!([1, 8, 16, 64].map(picked), ["small", "small", "middle", "huge"]);
        assert_eq!(pick_within(&models[1..2], GB), None);
    }
}
