//! Work that leaves the async runtime, and state that threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// Runs what waits on the disk, or computes for long, on a thread of its own.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work)).await.map_err(Error::internal)
}

/// The guarded values stay whole whatever panics, so a poisoned lock is as good as any.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
