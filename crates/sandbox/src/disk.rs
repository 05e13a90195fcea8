//! Keeps a command from filling the disk, whichever back end runs it.
//!
//! A quota needs root, so this watches. Free space is cheap to read, and is read often. Counting a workspace's
//! files is slow, so that is done now and then, and whenever enough space has gone for the limit to be passed.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;

/// What a command must leave free on a disk, or half of what it found there if that is less.
const RESERVE: Free = Free { bytes: 2 << 30, files: 100_000 };

/// The least that a file or folder counts for, so that a limit on bytes also bounds their number.
const SMALLEST: u64 = 4096;

/// A count that is this quick is made at the end of every command.
const QUICK: Duration = Duration::from_millis(10);

/// What is left on one disk.
#[derive(Debug, Clone, Copy, Default)]
pub struct Free {
    pub bytes: u64,
    pub files: u64,
}

impl Free {
    /// Nothing, where the system does not say. A disk that starts with nothing is not watched.
    pub fn at(path: &Path) -> Self {
        #[cfg(unix)]
        if let Ok(disk) = rustix::fs::statvfs(path) {
            return Self { bytes: disk.f_bavail.saturating_mul(disk.f_frsize), files: disk.f_favail };
        }
        let _ = path;
        Self::default()
    }

    fn is_short(self, at_start: Self) -> bool {
        self.bytes < RESERVE.bytes.min(at_start.bytes / 2)
            || self.files < RESERVE.files.min(at_start.files / 2)
    }
}

/// The space that some files take.
#[derive(Debug, Clone, Copy, Default)]
pub struct Used {
    pub bytes: u64,
    /// Some of them could not be seen.
    pub partial: bool,
}

impl Used {
    /// Adds one name of a file that has `links` names and takes `blocks` of 512 bytes.
    pub fn add(&mut self, blocks: u64, links: u64) {
        self.bytes = self.bytes.saturating_add((blocks.saturating_mul(512) / links.max(1)).max(SMALLEST));
    }
}

/// How a back end measures one command.
#[async_trait]
pub trait Gauge: Send + Sync {
    /// How long to wait between two readings of free space.
    const PAUSE: Duration;

    /// Each disk that the command can write to, always in the same order. None if they cannot be read.
    async fn free(&self) -> Option<Vec<Free>>;

    /// The workspace, and the deleted files that the command holds open. `with_cache` adds what has been
    /// written to the shared cache since the command began, if it may write there.
    async fn used(&self, with_cache: bool) -> Used;
}

/// What is known of a workspace's size, from one command to the next.
#[derive(Clone, Default)]
pub struct Tally(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    /// What it held when its disks had `free`.
    bytes: u64,
    free: Vec<Free>,
    /// When the last count ended, and how long it took.
    counted: Option<(Instant, Duration)>,
    overfull: bool,
}

impl Tally {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_overfull(&self) -> bool {
        self.known().overfull
    }
}

/// The most that any one disk has lost.
fn lost(before: &[Free], after: &[Free]) -> u64 {
    let loss = |(before, after): (&Free, &Free)| {
        let files = before.files.saturating_sub(after.files);
        before.bytes.saturating_sub(after.bytes).max(files.saturating_mul(SMALLEST))
    };
    before.iter().zip(after).map(loss).max().unwrap_or(0)
}

pub struct Watchdog<G> {
    pub gauge: G,
    tally: Tally,
    limit: u64,
    at_start: Vec<Free>,
}

impl<G: Gauge> Watchdog<G> {
    /// Made before the command starts.
    pub async fn new(gauge: G, tally: Tally, limit: u64) -> Self {
        let at_start = gauge.free().await.unwrap_or_default();
        tally.known().free.clone_from(&at_start);
        Self { gauge, tally, limit, at_start }
    }

    /// Ends when the running command has passed its limit, or has reached a disk's reserve.
    pub async fn tripped(&self) {
        let reserve = async {
            loop {
                tokio::time::sleep(G::PAUSE).await;
                let free = self.gauge.free().await.unwrap_or_default();
                if free.iter().zip(&self.at_start).any(|(now, at_start)| now.is_short(*at_start)) {
                    break;
                }
            }
        };
        let limit = async {
            loop {
                tokio::time::sleep(G::PAUSE * 4).await;
                if self.is_over(false).await {
                    break;
                }
            }
        };
        // Side by side, so that a long count does not leave the reserve unguarded.
        tokio::select! { () = reserve => {}, () = limit => {} }
        self.tally.known().overfull = true;
    }

    /// Whether a command that has ended did so over its limit.
    pub async fn ended_over(&self) -> bool {
        let over = self.is_over(true).await;
        self.tally.known().overfull |= over;
        over
    }

    async fn is_over(&self, has_ended: bool) -> bool {
        let free = self.gauge.free().await.unwrap_or_default();
        let (before, estimate, counted) = {
            let known = self.tally.known();
            (known.bytes, known.bytes.saturating_add(lost(&known.free, &free)), known.counted)
        };
        // The cache is large, so it is counted only when it could make the difference.
        let with_cache = before.saturating_add(lost(&self.at_start, &free)) > self.limit;
        // Counting by the clock takes at most a twentieth of a core.
        let is_due =
            counted.is_none_or(|(when, took)| when.elapsed() > took * 20 || (has_ended && took < QUICK));
        if !(is_due || estimate > self.limit || (has_ended && with_cache)) {
            if has_ended {
                self.tally.known().bytes = estimate;
            }
            return false;
        }
        let began = Instant::now();
        let used = self.gauge.used(with_cache).await;
        // Where a command hides files, it answers for all that the disk has lost.
        let bytes = if used.partial { used.bytes.max(estimate) } else { used.bytes };
        let mut known = self.tally.known();
        (known.bytes, known.free, known.counted) = (bytes, free, Some((Instant::now(), began.elapsed())));
        bytes > self.limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GB: u64 = 1 << 30;

    /// A disk whose readings the test sets, since a real one must not be filled.
    struct Dial(Mutex<(Free, Used)>);

    #[async_trait]
    impl Gauge for Dial {
        const PAUSE: Duration = Duration::from_millis(1);

        async fn free(&self) -> Option<Vec<Free>> {
            Some(vec![self.0.lock().unwrap().0])
        }

        async fn used(&self, _: bool) -> Used {
            self.0.lock().unwrap().1
        }
    }

    async fn after(free_gb: [u64; 2], used: Used) -> Watchdog<Dial> {
        let [before, after] = free_gb.map(|gb| Free { bytes: gb * GB, files: 1 << 20 });
        let watchdog =
            Watchdog::new(Dial(Mutex::new((before, Used::default()))), Tally::default(), 8 * GB).await;
        *watchdog.gauge.0.lock().unwrap() = (after, used);
        watchdog
    }

    #[tokio::test]
    async fn a_command_answers_for_other_writers_only_if_it_hides_files() {
        assert!(!after([100, 50], Used { bytes: GB, partial: false }).await.ended_over().await);
        assert!(after([100, 50], Used { bytes: GB, partial: true }).await.ended_over().await);
        assert!(!after([100, 99], Used { bytes: GB, partial: true }).await.ended_over().await);
        assert!(after([100, 100], Used { bytes: 9 * GB, partial: false }).await.ended_over().await);
    }

    #[tokio::test]
    async fn a_small_disk_keeps_its_reserve_before_the_limit_is_reached() {
        let watchdog = after([5, 1], Used { bytes: 4 * GB, partial: false }).await;
        watchdog.tripped().await;
        assert!(watchdog.tally.is_overfull());

        let free = |bytes, files| Free { bytes, files };
        assert!(!free(GB - 1, 0).is_short(free(GB, 0)));
        assert!(free(GB / 3, 0).is_short(free(GB, 0)));
        assert!(free(50 * GB, 10).is_short(free(50 * GB, 1 << 20)));
    }
}
