//! Lets a page in one sandbox call a server in another, though each has a loopback of its own and no network.
//!
//! Tenon can only connect into a sandbox. So it keeps one connection waiting at the pack's `bridge` command, which
//! sends a byte when the page has taken it. All that follows goes to the server's one port.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tenon_sandbox::{Job, Ports};
use tokio::io::AsyncReadExt as _;
use tokio::task::JoinSet;

use super::workbench::WorkState;

#[derive(Clone)]
pub(super) struct Bridge {
    server: Arc<dyn Ports>,
    port: u16,
    /// Where the `bridge` command waits for Tenon, on the page's loopback.
    entrance: u16,
}

/// Carries connections until it is dropped.
pub(super) struct OpenBridge {
    used: Arc<AtomicBool>,
    _task: JoinSet<()>,
}

impl Bridge {
    pub fn new(server: Arc<dyn Ports>, port: u16, entrance: u16) -> Self {
        Self { server, port, entrance }
    }

    /// The page's job, behind its pack's `bridge` command.
    pub fn around(&self, page: &WorkState, job: Job) -> Job {
        let Some(command) = &page.shared.pack.manifest().commands.bridge else { return job };
        Job { argv: page.job(command, &[&[self.entrance.to_string()], &job.argv[..]].concat()).argv, ..job }
    }

    pub fn open(&self, page: Arc<dyn Ports>) -> OpenBridge {
        let used = Arc::new(AtomicBool::new(false));
        OpenBridge { used: used.clone(), _task: JoinSet::from_iter([self.clone().carry(page, used)]) }
    }

    async fn carry(self, page: Arc<dyn Ports>, used: Arc<AtomicBool>) {
        let mut connections = JoinSet::new();
        loop {
            let taken = async {
                let mut connection = page.connect(self.entrance).await?;
                connection.read_u8().await.map(|_| connection)
            };
            let Ok(mut from_page) = taken.await else {
                // The command is not listening yet.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            used.store(true, Ordering::Relaxed);
            while connections.try_join_next().is_some() {}
            let Self { server, port, .. } = self.clone();
            connections.spawn(async move {
                tokio::io::copy_bidirectional(&mut from_page, &mut server.connect(port).await?).await
            });
        }
    }
}

impl OpenBridge {
    pub fn was_used(&self) -> bool {
        self.used.load(Ordering::Relaxed)
    }
}
