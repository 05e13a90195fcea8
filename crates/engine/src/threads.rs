//! Work that leaves the async runtime, and state that threads share.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{CancellationToken, Error, Result};

/// Runs what waits on the disk, or computes for long, on a thread of its own.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work)).await.map_err(Error::internal)
}

/// The guarded values stay whole whatever panics, so a poisoned lock is as good as any.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The tokens that cancel this process's work of one kind, by name.
#[derive(Default)]
pub(crate) struct Cancels(Mutex<HashMap<String, CancellationToken>>);

impl Cancels {
    /// Everything that runs under one name shares a token.
    pub fn token(&self, name: &str) -> CancellationToken {
        locked(&self.0).entry(name.into()).or_default().clone()
    }

    pub fn forget(&self, name: &str) {
        locked(&self.0).remove(name);
    }

    /// Cancels what runs under this name now. What starts later gets a new token.
    pub fn cancel(&self, name: &str) {
        locked(&self.0).remove(name).inspect(CancellationToken::cancel);
    }
}
