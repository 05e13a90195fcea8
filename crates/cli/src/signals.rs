//! The signals that ask a process to end, for commands that have something to save first.

use std::io;

use tenon_engine::CancellationToken;

pub fn cancelled_by_ctrl_c() -> CancellationToken {
    let cancel = CancellationToken::new();
    let interrupted = cancel.clone();
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| interrupted.cancel()) });
    cancel
}

/// Resolves when the terminal closes or the system asks the process to end. It listens from the call on.
pub fn told_to_end() -> impl Future<Output = io::Result<()>> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::hangup()), signal(SignalKind::terminate()))
    };
    #[cfg(windows)]
    let signals = (tokio::signal::windows::ctrl_close(), tokio::signal::windows::ctrl_shutdown());
    async move {
        let (mut closed, mut ended) = (signals.0?, signals.1?);
        tokio::select! {
            _ = closed.recv() => Ok(()),
            _ = ended.recv() => Ok(()),
        }
    }
}
