//! Runs a project's tests, and reads the runner's own report.

use std::time::Duration;

use tenon_core::language::{Ending, Format, Outcome, TestReport, TestRun, TestStatus};
use tenon_sandbox::{Channel, LimitHit, Process};
use tokio::io::AsyncWriteExt as _;
use tokio::time::timeout;

use super::workbench::{CommandResult, WorkState, Workbench, within};
use super::{explain, mirror};
use crate::{Error, Files, Result};

#[derive(Debug, Clone, Default)]
pub(crate) struct TestOptions {
    /// Stop at the first failure, where the runner can. This is the cheap mode, for mutants.
    pub fail_fast: bool,
    /// Includes compiling. Ten minutes, if absent.
    pub timeout: Option<Duration>,
    /// The names of the tests to run. A runner that cannot choose runs them all.
    pub only: Vec<String>,
}

impl Workbench {
    pub async fn test(&self, files: &Files, options: TestOptions) -> Result<TestReport> {
        let state = &mut *self.lock().await;
        if let Err(failure) = state.prepare(files).await? {
            let output = failure.output();
            return Ok(TestReport { status: TestStatus::BuildFailed, tests: Vec::new(), output });
        }
        state.clean().await?;
        let (manifest, own) = (self.pack().manifest(), state.own.test.clone());
        // A server forks, which Windows cannot.
        let can_serve = options.fail_fast && own.is_none() && (cfg!(unix) || self.shared.in_docker());
        let ran = match manifest.commands.test_server.as_ref().filter(|_| can_serve) {
            Some(server) => state.ask_server(server, &options).await?,
            None => {
                let only = if own.is_some() { &[][..] } else { &options.only };
                let mut job = within(state.step(&manifest.commands.test, &own, only), options.timeout);
                job.env.extend(options.fail_fast.then(|| ("TENON_FAIL_FAST".into(), "1".into())));
                state.run(job, "").await?
            }
        };

        let written = &mirror::read_out(&*state.space).await?;
        let logged =
            written.get("output").map(|file| String::from_utf8_lossy(&file.bytes)).unwrap_or_default();
        let ending = match (ran.limit, ran.status) {
            (Some(LimitHit::Time), _) => Ending::TimedOut,
            (_, Some(status)) => Ending::Exited(status),
            (_, None) => Ending::Killed,
        };
        let formats = if own.is_some() { &Format::ALL[..] } else { &manifest.reports };
        let output =
            format!("{logged}{}", ran.output()).replace(&format!("{}/", state.space.places().project), "");
        let report = self.pack().read_report(TestRun { project: files, written, formats, ending, output });
        if report.status == TestStatus::Finished && report.count(Outcome::Failed) == 0 {
            state.leftovers.keep_build(&*state.space, &state.mirror.output).await.map_err(explain)?;
        }
        Ok(report)
    }
}

impl WorkState {
    /// Has the pack's test server, which is started if need be, run the tests once.
    async fn ask_server(&mut self, command: &[String], options: &TestOptions) -> Result<CommandResult> {
        let mut result = CommandResult::default();
        let is_new = self.server.is_none();
        let mut server = match self.server.take() {
            Some(server) => server,
            None => {
                let mut job = self.job(command, &[]);
                job.limits.time = None;
                self.start(job).await?
            }
        };
        let usual = self.shared.limits.time.unwrap_or(Duration::MAX);
        let exchange = async {
            // Starting does not count towards the caller's time, or the run after a hang would seem to hang too.
            if is_new && timeout(usual, reply(&mut server, &mut result.stderr)).await?.is_none() {
                return Ok(None);
            }
            let request = format!("{}\n", serde_json::json!(options.only));
            if let Some(stdin) = &mut server.stdin {
                // A server that has died shows that by not answering.
                let _ = stdin.write_all(request.as_bytes()).await.and(stdin.flush().await);
            }
            timeout(options.timeout.unwrap_or(usual), reply(&mut server, &mut result.stderr)).await
        };
        match self.shared.cancel.run_until_cancelled(exchange).await {
            Some(Ok(Some(reply))) => (result.status, self.server) = (reply.trim().parse().ok(), Some(server)),
            Some(Ok(None)) => result.limit = self.shared.finish(server).await?.limit,
            Some(Err(_)) => {
                server.end().await.map_err(explain)?;
                result.limit = Some(LimitHit::Time);
            }
            None => return server.end().await.map_err(explain).and(Err(Error::cancelled())),
        }
        Ok(result)
    }
}

/// The server's next reply, or None if it has ended. A test may print to the same stream, so replies are marked.
async fn reply(server: &mut Process, stderr: &mut String) -> Option<String> {
    let mut printed = String::new();
    loop {
        let (channel, bytes) = server.output.recv().await?;
        let text = String::from_utf8_lossy(&bytes);
        if channel == Channel::Stderr {
            stderr.extend((stderr.len() < 16_000).then_some(text));
            continue;
        }
        printed += &text;
        let whole = printed.rfind('\n').map_or(0, |end| end + 1);
        if let Some(reply) = printed[..whole].lines().find_map(|line| line.strip_prefix("tenon-server ")) {
            return Some(reply.to_owned());
        }
        printed.drain(..if printed.len() > 16_000 { printed.len() } else { whole });
    }
}
