//! Measures the disk space that a command takes on a Docker engine, which may be on another machine.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bollard::container::LogOutput;
use bytes::Bytes;
use futures_util::StreamExt as _;
use tokio::io::AsyncWriteExt as _;
use tokio::sync::{mpsc, oneshot};

use super::container::{Container, Exec, Shell};
use super::{CACHE, ROOT};
use crate::Result;
use crate::disk::{Free, Gauge, Used};

/// Has `find` print what [`total`] reads.
pub const SIZES: &str = r"-ignore_readdir_race -printf '%b %n %y\n'";

/// How much of that is read: a few million files.
pub const MOST_PRINTED: u64 = 64 << 20;

/// Adds up the lines of [`SIZES`]. Any other line says that something could not be seen.
pub fn total(printed: &[u8]) -> Used {
    let mut used = Used { bytes: 0, partial: printed.len() as u64 >= MOST_PRINTED };
    for line in String::from_utf8_lossy(printed).lines() {
        let mut numbers = line.split(' ').map(str::parse::<u64>);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(blocks)), Some(Ok(links))) => {
                used.add(blocks, if line.ends_with('d') { 1 } else { links })
            }
            _ => used.partial = true,
        }
    }
    used
}

/// Reads the free space under a workspace. One shell answers every time, since starting one is slow.
#[derive(Clone)]
pub struct Meter(mpsc::Sender<oneshot::Sender<Free>>);

impl Meter {
    /// It runs in the workspace's idle container, where no command can stop it.
    pub async fn start(keeper: &Shell) -> Result<Self> {
        let script = format!("while read -r _; do stat -f -c '%a %S %d' {ROOT} || echo; done");
        let mut exec = keeper.exec(0, vec!["/bin/sh".into(), "-c".into(), script], Vec::new(), None).await?;
        let (sender, mut questions) = mpsc::channel::<oneshot::Sender<Free>>(4);
        tokio::spawn(async move {
            while let Some(reply) = questions.recv().await {
                Self::ask(&mut exec).await.map(|free| reply.send(free));
            }
        });
        Ok(Self(sender))
    }

    async fn ask(exec: &mut Exec) -> Option<Free> {
        exec.input.write_all(b"\n").await.and(exec.input.flush().await).ok()?;
        let mut line = String::new();
        while !line.ends_with('\n') {
            if let LogOutput::StdOut { message } = exec.output.next().await?.ok()? {
                line += &String::from_utf8_lossy(&message);
            }
        }
        let mut numbers = line.split_whitespace().map_while(|number| number.parse::<u64>().ok());
        Some(Free { bytes: numbers.next()?.saturating_mul(numbers.next()?), files: numbers.next()? })
    }

    async fn read(&self) -> Option<Free> {
        let (reply, answer) = oneshot::channel();
        self.0.send(reply).await.ok()?;
        answer.await.ok()
    }
}

pub struct Disk {
    pub meter: Meter,
    /// The command's own container, the only one that shows its `/tmp` and its open files.
    pub container: Arc<Container>,
    pub user: u32,
    pub writes_cache: bool,
    /// The user's own folders, of which only the disks' reserve is guarded.
    pub granted: Vec<PathBuf>,
}

#[async_trait]
impl Gauge for Disk {
    const PAUSE: Duration = Duration::from_millis(100);

    async fn free(&self) -> Option<Vec<Free>> {
        let granted = self.granted.iter().map(|folder| Free::at(folder));
        Some([self.meter.read().await?].into_iter().chain(granted).collect())
    }

    async fn used(&self, with_cache: bool) -> Used {
        // The container's /dev was made as it started. A deleted file counts once, however often it is open.
        let cache = format!("find {CACHE} -cnewer /dev/null {SIZES} 2>/dev/null");
        let script = format!(
            r#"find {ROOT} /tmp /dev/shm {SIZES} || echo partial; {}
            find -L /proc/[0-9]*/fd -maxdepth 1 -type f -links 0 -printf '%D:%i %b\n' 2>/dev/null | while read -r id blocks; do
                case $seen in *" $id "*) ;; *) seen="$seen $id "; echo "$blocks 1" ;; esac
            done"#,
            if with_cache && self.writes_cache { &cache } else { "" }
        );
        let counting = self.container.script(self.user, &script, &[], Bytes::new(), MOST_PRINTED);
        match tokio::time::timeout(Duration::from_secs(60), counting).await {
            Ok(Ok(printed)) => total(&printed),
            // The command can stop this script, or leave no room for its processes.
            _ => Used { bytes: 0, partial: true },
        }
    }
}
