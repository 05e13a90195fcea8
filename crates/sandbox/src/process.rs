//! A running command, whichever back end started it.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::Bytes;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt as _};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{Error, LimitHit, Limits, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Stdout,
    Stderr,
}

pub trait Connection: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Connection for T {}

/// The way in to a process's loopback.
#[async_trait]
pub trait Ports: Send + Sync {
    /// A connection that nothing accepts gives an error, or ends at once.
    async fn connect(&self, port: u16) -> io::Result<Box<dyn Connection>>;
}

/// How a process tree ended.
pub(crate) struct Exit {
    pub status: Option<i32>,
    pub limit: Option<LimitHit>,
}

pub(crate) type Input = Pin<Box<dyn AsyncWrite + Send>>;

/// Dropping it ends the whole tree.
pub struct Process {
    pub stdin: Option<Input>,
    pub output: mpsc::Receiver<(Channel, Bytes)>,
    pub ports: Arc<dyn Ports>,
    limits: Limits,
    /// The back end's task: it watches the tree, and ends what is left of it.
    supervisor: JoinHandle<Result<Exit>>,
    stop: DropGuard,
    started: Instant,
}

/// What to do with a process's output.
pub struct Watch<'a> {
    /// How many bytes of each channel to keep: half from its start and half from its end.
    pub keep: usize,
    /// Sees what is kept: the start as it arrives, and the end once it is known.
    pub echo: &'a mut (dyn FnMut(Channel, &[u8]) + Send),
    /// Echo everything as it arrives.
    pub live: bool,
}

#[derive(Debug, Clone)]
pub struct Finished {
    /// None if Tenon ended it. A signal gives 128 plus its number, as in a shell.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
    pub limit: Option<LimitHit>,
}

impl Process {
    pub(crate) fn new(
        stdin: Option<Input>,
        output: mpsc::Receiver<(Channel, Bytes)>,
        ports: Arc<dyn Ports>,
        limits: Limits,
        supervisor: JoinHandle<Result<Exit>>,
        stop: CancellationToken,
    ) -> Self {
        Self { stdin, output, ports, limits, supervisor, stop: stop.drop_guard(), started: Instant::now() }
    }

    /// Sends `bytes` as the whole of standard input.
    pub fn feed(&mut self, bytes: Bytes) {
        if let Some(mut stdin) = self.stdin.take() {
            // A program may end without reading its input.
            tokio::spawn(async move { stdin.write_all(&bytes).await.and(stdin.shutdown().await) });
        }
    }

    /// Cancelling this ends the tree, and [`Self::finish`] then gives what it had printed.
    pub fn stopper(&self) -> CancellationToken {
        self.stop.token().clone()
    }

    /// Ends the tree, and waits until it is gone.
    pub async fn end(self) -> Result<()> {
        drop((self.stop, self.output));
        self.supervisor.await.map_err(io::Error::other)?.map(drop)
    }

    /// Collects the output until the command ends, passes a limit or is cancelled. The tree is then gone.
    pub async fn finish(mut self, watch: Watch<'_>, cancel: &CancellationToken) -> Result<Finished> {
        let mut kept = [Kept::new(watch.keep), Kept::new(watch.keep)];
        let (mut printed, mut limit) = (0, None);
        let stop = self.stopper();
        let deadline = tokio::time::sleep(self.limits.time.unwrap_or(Duration::MAX));
        tokio::pin!(deadline);
        // The supervisor holds a sender, so the channel closes only when the tree has ended.
        loop {
            tokio::select! {
                chunk = self.output.recv() => {
                    let Some((channel, bytes)) = chunk else { break };
                    let head = kept[channel as usize].push(&bytes);
                    (watch.echo)(channel, if watch.live { &bytes } else { head });
                    printed += bytes.len() as u64;
                    if printed > self.limits.output {
                        limit = limit.or(Some(LimitHit::Output));
                        stop.cancel();
                    }
                }
                () = &mut deadline, if !stop.is_cancelled() => {
                    limit = Some(LimitHit::Time);
                    stop.cancel();
                }
                () = cancel.cancelled(), if !stop.is_cancelled() => stop.cancel(),
            }
        }
        let exit = self.supervisor.await.map_err(io::Error::other)??;
        if cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let [stdout, stderr] = [Channel::Stdout, Channel::Stderr].map(|channel| {
            let kept = &kept[channel as usize];
            let tail = kept.tail();
            if !watch.live {
                (watch.echo)(channel, &tail);
            }
            String::from_utf8_lossy(&[&kept.head[..], &tail].concat()).into_owned()
        });
        let status = exit.status.filter(|_| limit.is_none());
        // The kernel enforces this one: with SIGXFSZ, or with an error where a runtime ignores that signal.
        let too_large = status == Some(128 + 25)
            || (status != Some(0) && stderr.to_ascii_lowercase().contains("file too large"));
        let limit = limit.or(exit.limit).or(too_large.then_some(LimitHit::FileSize));
        Ok(Finished { status, stdout, stderr, elapsed: self.started.elapsed(), limit })
    }
}

/// The start and the end of a stream.
struct Kept {
    half: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Kept {
    fn new(keep: usize) -> Self {
        Self { half: keep / 2, head: Vec::new(), tail: VecDeque::new(), dropped: 0 }
    }

    /// Gives back the part of `bytes` that belongs to the start.
    fn push<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let (head, rest) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let extra = self.tail.len().saturating_sub(self.half);
        self.tail.drain(..extra);
        self.dropped += extra as u64;
        head
    }

    fn tail(&self) -> Vec<u8> {
        let gap =
            if self.dropped > 0 { format!("\n[{} bytes left out]\n", self.dropped) } else { String::new() };
        gap.bytes().chain(self.tail.iter().copied()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stream_keeps_its_start_and_end() {
        let mut kept = Kept::new(6);
        assert_eq!(kept.push(b"ab"), b"ab");
        assert_eq!(kept.push(b"cde"), b"c");
        assert_eq!(kept.tail(), b"de");
        assert_eq!(kept.push(b"fghij"), b"");
        assert_eq!(kept.head, b"abc");
        assert_eq!(kept.tail(), b"\n[4 bytes left out]\nhij");
    }
}
