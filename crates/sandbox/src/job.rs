//! One command, with what it may use.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A command. By default it has no network, and sees nothing of this machine but the toolchain.
#[derive(Debug, Clone, Default)]
pub struct Job {
    pub argv: Vec<String>,
    /// Where it starts, below the project's folder.
    pub folder: String,
    /// The whole environment, but for `PATH`.
    pub env: BTreeMap<String, String>,
    /// Folders to look for programs in, before the system's.
    pub path: Vec<String>,
    pub limits: Limits,
    pub network: Network,
    pub writes_cache: bool,
    /// A port of this machine's loopback that a job with the network must find on its own loopback.
    pub host_port: Option<u16>,
    /// Further paths of this machine to read. Docker has none of them.
    pub readable: Vec<PathBuf>,
    /// Files of this machine that it must not read, each with the text that bubblewrap shows in its place.
    pub masked: BTreeMap<PathBuf, String>,
    /// Folders of this machine to read and write, at their own paths.
    pub writable: Vec<PathBuf>,
    /// Use this process's terminal in place of pipes, where the back end can.
    pub terminal: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Network {
    #[default]
    Off,
    On,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub time: Option<Duration>,
    /// Bytes that all of the processes hold together. Address space is not limited: Java, .NET and Node
    /// reserve far more than they use.
    pub memory: u64,
    /// Processes and their threads.
    pub processes: u64,
    /// Bytes in any one file.
    pub file_size: u64,
    /// Bytes in all of the workspace's files, with those that the command adds to the cache.
    pub disk: u64,
    /// Bytes printed.
    pub output: u64,
}

impl Limits {
    pub const MB: u64 = 1 << 20;
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Some(Duration::from_secs(600)),
            memory: 2048 * Self::MB,
            processes: 512,
            file_size: 512 * Self::MB,
            disk: 4096 * Self::MB,
            output: 256 * Self::MB,
        }
    }
}

/// The limit that stopped a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum LimitHit {
    Time,
    Memory,
    Processes,
    FileSize,
    Disk,
    Output,
}

impl fmt::Display for LimitHit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Processes => "process",
            Self::FileSize => "file size",
            Self::Disk => "disk",
            Self::Output => "output",
        })
    }
}

/// Something that a back end can enforce.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guarantee {
    Files,
    Network,
    Loopback,
    Environment,
    ProcessTree,
    Time,
    Memory,
    Processes,
    FileSize,
    Disk,
    Output,
}

impl Guarantee {
    pub const ALL: [Self; 11] = [
        Self::Files,
        Self::Network,
        Self::Loopback,
        Self::Environment,
        Self::ProcessTree,
        Self::Time,
        Self::Memory,
        Self::Processes,
        Self::FileSize,
        Self::Disk,
        Self::Output,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Files => "private files",
            Self::Network => "no network",
            Self::Loopback => "private loopback",
            Self::Environment => "private environment",
            Self::ProcessTree => "no process outlives it",
            Self::Time => "time limit",
            Self::Memory => "memory limit",
            Self::Processes => "process limit",
            Self::FileSize => "file size limit",
            Self::Disk => "disk limit",
            Self::Output => "output limit",
        }
    }
}

/// `argv` behind a shell that sets the limits which must be set from inside.
///
/// The shell also gives a missing program its usual message and status on every back end.
pub(crate) fn limited(argv: &[String], file_size: u64, processes: Option<u64>) -> Vec<String> {
    // POSIX counts blocks of 512 bytes. The old bash that macOS has for `sh` counts 1,024.
    let block = if cfg!(target_os = "macos") { "${BASH_VERSION:+1024}" } else { "" };
    let mut script =
        format!("b={block}; ulimit -c 0; ulimit -f $(({file_size} / ${{b:-512}})) 2>/dev/null; ");
    if let Some(count) = processes {
        // The same limit is -u in bash and -p in dash.
        script += &format!("{{ ulimit -u {count} || ulimit -p {count}; }} 2>/dev/null; ");
    }
    script += "exec \"$@\"";
    ["/bin/sh", "-c", &script, "sandbox"].into_iter().map(String::from).chain(argv.iter().cloned()).collect()
}
