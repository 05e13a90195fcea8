//! The limit on how many runs, checks and programs go at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::http::StatusCode;
use serde_json::Value;
use tenon_engine::runs::{Notice, RunId};
use tenon_engine::{Caller, CancellationToken, Code, Engine, Error, Result};
use tokio::sync::broadcast::Receiver;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::failure::{Failure, Reply};

/// A queued request is refused once the queue has not moved for this long.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Slots {
    count: u16,
    free: Arc<Semaphore>,
    /// How many have been handed out.
    turns: AtomicU64,
    closing: CancellationToken,
}

impl Slots {
    pub fn new(count: u16) -> Self {
        let free = Arc::new(Semaphore::new(count.into()));
        Self { count, free, turns: AtomicU64::new(0), closing: CancellationToken::new() }
    }

    /// Calls an operation. One that starts lasting work holds a slot until that work ends.
    pub async fn call(&self, engine: &Engine, name: &'static str, request: Value) -> Reply<Value> {
        let is_run = matches!(name, "start_run" | "resume_run" | "answer_questions");
        let is_work = is_run || matches!(name, "start_program" | "plan" | "verify");
        let slot = if is_work { Some(self.take().await?) } else { None };
        let (engine, closing) = (engine.clone(), self.closing.clone());
        // In a task of its own, a client that hangs up cuts nothing short, and a panic becomes an error.
        let work = tokio::spawn(async move {
            let notices = engine.subscribe();
            let reply = engine.call(Caller::Remote, name, request).await?;
            let field = |name: &str| reply[name].as_str().unwrap_or_default().to_owned();
            match name {
                _ if is_run => drop(tokio::spawn(holding(slot, run_end(engine, field("id"), closing)))),
                "start_program" => {
                    drop(tokio::spawn(holding(slot, program_end(engine, field("session"), notices, closing))))
                }
                _ => {}
            }
            Ok::<_, Error>(reply)
        });
        Ok(work.await.map_err(Error::internal)??)
    }

    /// Stops the runs and programs, and gives them a moment to clear their sandboxes away.
    pub async fn close(&self) {
        self.closing.cancel();
        let _ = timeout(Duration::from_secs(5), self.free.acquire_many(self.count.into())).await;
    }

    async fn take(&self) -> Reply<OwnedSemaphorePermit> {
        let mut waiting = std::pin::pin!(self.free.clone().acquire_owned());
        loop {
            let turns = self.turns.load(Ordering::Relaxed);
            if let Ok(slot) = timeout(PATIENCE, &mut waiting).await {
                self.turns.fetch_add(1, Ordering::Relaxed);
                return Ok(slot.map_err(Error::internal)?);
            }
            if self.turns.load(Ordering::Relaxed) == turns {
                let message = format!(
                    "The server is at its limit of runs, checks and programs at once: {}.",
                    self.count
                );
                let hint = "Wait for one to end, cancel one, or start the server with a higher --max-runs.";
                return Err(Failure::refusal(
                    StatusCode::TOO_MANY_REQUESTS,
                    Code::TooManyRuns,
                    message,
                    hint,
                ));
            }
        }
    }
}

/// Work that can no longer be followed frees its slot too.
async fn holding(slot: Option<OwnedSemaphorePermit>, work: impl Future<Output = Result<()>>) {
    let _ = work.await;
    drop(slot);
}

async fn run_end(engine: Engine, id: String, closing: CancellationToken) -> Result<()> {
    let mut feed = engine.follow(&id, 0).await?;
    let mut end = std::pin::pin!(async {
        while feed.next().await?.is_some() {}
        Ok(())
    });
    if let Some(ended) = closing.run_until_cancelled(&mut end).await {
        return ended;
    }
    engine.cancel_run(RunId { id }).await?;
    end.await
}

async fn program_end(
    engine: Engine,
    session: String,
    mut notices: Receiver<Notice>,
    closing: CancellationToken,
) -> Result<()> {
    let is_end =
        |notice| matches!(notice, Notice::ConsoleClosed { session: closed, .. } if closed == session);
    let mut end = std::pin::pin!(async { while !notices.recv().await.is_ok_and(is_end) {} });
    if closing.run_until_cancelled(&mut end).await.is_none() {
        engine.stop_program(tenon_engine::execution::ProgramSession { session: session.clone() }).await?;
        end.await;
    }
    Ok(())
}
