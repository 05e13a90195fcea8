//! Following what happens, for a listener that may be slow, late or in another process.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::{RecvError, TryRecvError};
use tokio::time::{Interval, MissedTickBehavior};

use super::{Event, EventKind, Notice, RunEvents, RunId, RunState};
use crate::{Engine, Result};

/// How soon the events of a run in another process are noticed.
const POLL: Duration = Duration::from_millis(400);

/// One run's stored events, each once and in order, with its streamed text for as long as the reader keeps up.
pub struct Feed {
    engine: Engine,
    run: String,
    notices: Receiver<Notice>,
    poll: Interval,
    ready: VecDeque<Event>,
    /// The number of the last stored event that was queued.
    seq: u64,
    /// The run's end needs no more waiting for: its last event is queued, or has had its time to appear.
    settled: bool,
    finished: bool,
}

impl Engine {
    /// Follows a run, or a project's latest, from the event after number `after`.
    pub async fn follow(&self, id: &str, after: u64) -> Result<Feed> {
        let notices = self.subscribe();
        let run = self.get_run(RunId { id: id.into() }).await?.id;
        let mut poll = tokio::time::interval_at(tokio::time::Instant::now() + POLL, POLL);
        poll.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (engine, ready) = (self.clone(), VecDeque::new());
        let mut feed =
            Feed { engine, run, notices, poll, ready, seq: after, settled: false, finished: false };
        feed.catch_up().await?;
        Ok(feed)
    }
}

impl Feed {
    /// The next event, or none once the run is no longer running and all of its events were given.
    ///
    /// A call that is dropped loses no stored event.
    pub async fn next(&mut self) -> Result<Option<Event>> {
        while self.ready.is_empty() && !self.finished {
            let notice = tokio::select! {
                biased;
                notice = self.notices.recv() => notice.ok(),
                _ = self.poll.tick() => None,
            };
            match notice {
                Some(Notice::Run { event }) if event.run == self.run => match event.kind {
                    EventKind::Delta { .. } if event.seq == self.seq => self.queue(event),
                    EventKind::Ended { .. } => self.catch_up().await?,
                    EventKind::Delta { .. } => {}
                    _ if event.seq.checked_sub(self.seq) == Some(1) => self.queue(event),
                    _ if event.seq > self.seq => self.catch_up().await?,
                    _ => {}
                },
                Some(_) => {}
                None => self.catch_up().await?,
            }
        }
        Ok(self.ready.pop_front())
    }

    fn queue(&mut self, event: Event) {
        (self.seq, self.settled) = (event.seq, matches!(event.kind, EventKind::Ended { .. }));
        self.ready.push_back(event);
    }

    async fn catch_up(&mut self) -> Result<()> {
        let state = self.engine.get_run(RunId { id: self.run.clone() }).await?.state;
        let since = RunEvents { id: self.run.clone(), after: self.seq, ..Default::default() };
        let missed = self.engine.run_events(since).await?;
        missed.into_iter().for_each(|event| self.queue(event));
        // A run's state changes just before its last event is stored, and one whose process died has none.
        if state != RunState::Running {
            self.finished = std::mem::replace(&mut self.settled, true);
            self.poll.reset();
        }
        Ok(())
    }
}

/// Waits for a notice, and gives it with all that are waiting behind it.
///
/// In place of notices that were lost comes [`Notice::LibraryChanged`], which tells a page to read afresh.
pub async fn next_batch(receiver: &mut Receiver<Notice>) -> Option<Vec<Notice>> {
    let mut notices = vec![match receiver.recv().await {
        Ok(notice) => notice,
        Err(RecvError::Lagged(_)) => Notice::LibraryChanged,
        Err(RecvError::Closed) => return None,
    }];
    for _ in 0..receiver.len() {
        match receiver.try_recv() {
            Ok(notice) => notices.push(notice),
            Err(TryRecvError::Lagged(_)) => notices.push(Notice::LibraryChanged),
            Err(_) => break,
        }
    }
    Some(notices)
}
