//! Runs a project's tests, and reads the runner's own report.

use std::slice;
use std::time::Duration;

use bytes::Bytes;
use itertools::Itertools as _;
use tenon_core::language::{Coverage, Ending, Format, Outcome, TestReport, TestRun, TestStatus};
use tenon_sandbox::{Channel, Job, LimitHit, Process};
use tokio::io::AsyncWriteExt as _;
use tokio::time::timeout;

use super::jobs::within;
use super::workbench::{CommandResult, WorkState, Workbench};
use super::{explain, mirror, space};
use crate::{Error, File, Files, ProjectPath, Result};

#[derive(Debug, Clone, Default)]
pub(crate) struct TestOptions {
    /// Stop at the first failure, where the runner can. This is the cheap mode, for mutants.
    pub fail_fast: bool,
    /// Start the runner anew even so, where the pack would keep it loaded.
    pub without_server: bool,
    /// Includes compiling. Ten minutes, if absent.
    pub timeout: Option<Duration>,
    /// What chooses the tests to run: names, or the selections of a [`Coverage`]. A runner may run more.
    pub only: Vec<String>,
    /// The members of a workspace whose tests to run. A runner may run more.
    pub members: Option<Vec<String>>,
    /// Nothing shows that these tests fit the sandbox's limits, so passing one is not their fault.
    pub may_outgrow_limits: bool,
}

impl TestOptions {
    fn for_members(&self, mut job: Job) -> Job {
        job.env.extend(self.members.as_ref().map(|members| ("TENON_MEMBERS".into(), members.join("\n"))));
        job
    }
}

/// More of these might not fit on a command line.
const MAX_CHOICE_BYTES: usize = if cfg!(windows) { 24_000 } else { 100_000 };
const MAX_STDOUT_BYTES: usize = 32 << 20;

impl Workbench {
    pub async fn test(&self, files: &Files, options: TestOptions) -> Result<TestReport> {
        Ok(self.test_with_coverage(files, options, &[]).await?.0)
    }

    /// Also measures which tests run which lines of the files `cover`, where the pack can.
    pub async fn test_with_coverage(
        &self,
        files: &Files,
        mut options: TestOptions,
        cover: &[ProjectPath],
    ) -> Result<(TestReport, Coverage)> {
        let state = &mut *self.lock().await;
        if let Err(failure) = state.prepare(files).await? {
            return Ok((TestReport::build_failed(failure.output()), Coverage::default()));
        }
        let request = mirror::entry(&ProjectPath::new("cover")?, &File::new(cover.iter().join("\n")));
        state.clean((!cover.is_empty()).then_some(request).into_iter().collect()).await?;
        let (manifest, own) = (self.pack().manifest(), state.own.test.clone());
        if options.only.iter().map(|name| name.len() + 1).sum::<usize>() > MAX_CHOICE_BYTES {
            options.only.clear();
        }
        // A server forks, which Windows cannot.
        let can_serve = options.fail_fast
            && !options.without_server
            && own.is_none()
            && (cfg!(unix) || self.shared.in_docker());
        let (ran, stdout) = match manifest.commands.test_server.as_ref().filter(|_| can_serve) {
            Some(server) => (state.ask_server(server, &options).await?, Vec::new()),
            None => state.run_tests(&options).await?,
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
        let output = format!("{logged}{}", ran.output()).replace(&format!("{}/", state.project_place()), "");
        let stdout = &String::from_utf8_lossy(&stdout);
        let mut report =
            self.pack().read_report(TestRun { project: files, written, formats, ending, stdout, output });
        report.prevented = report.prevented.or(match ran.limit {
            Some(LimitHit::Disk) => Some(format!("The disk is too full. {}", space::MORE_DISK)),
            _ if !options.may_outgrow_limits => None,
            Some(LimitHit::Time) => Some("They passed the time limit. If none hangs, raise TENON_TIME_LIMIT.".into()),
            limit => limit.map(|limit| format!("They passed the sandbox's {limit} limit. Run fewer at once, with a test command of your own.")),
        });
        if report.status == TestStatus::Finished && report.count(Outcome::Failed) == 0 {
            state.leftovers.keep_build(&*state.space, &state.mirror.output).await.map_err(explain)?;
        }
        Ok((report, Coverage::read(written)))
    }
}

impl WorkState {
    /// Runs the test command once. Gives all of its standard output too.
    async fn run_tests(&mut self, options: &TestOptions) -> Result<(CommandResult, Vec<u8>)> {
        let commands = &self.shared.pack.manifest().commands;
        let job = match (&self.own.test, &commands.own_test) {
            (Some(line), Some(wrapper)) if !line.contains("TENON_OUT") => {
                self.job(wrapper, slice::from_ref(line))
            }
            (Some(_), _) => self.step(&commands.test, &self.own.test, &[]),
            (None, _) => self.job(&commands.test, &options.only),
        };
        let mut job = within(options.for_members(job), options.timeout);
        job.env.extend(options.fail_fast.then(|| ("TENON_FAIL_FAST".into(), "1".into())));
        let (mut process, mut stdout) = (self.start(job).await?, Vec::new());
        process.feed(Bytes::new());
        let mut keep = |channel, bytes: &[u8]| {
            if channel == Channel::Stdout && stdout.len() < MAX_STDOUT_BYTES {
                stdout.extend(bytes);
            }
        };
        let ran = self.shared.finish_echoing(process, &mut keep).await?;
        Ok((ran, stdout))
    }

    /// Has the pack's test server, which is started if need be, run the tests once.
    async fn ask_server(&mut self, command: &[String], options: &TestOptions) -> Result<CommandResult> {
        let mut result = CommandResult::default();
        let is_new = self.server.is_none();
        let mut server = match self.server.take() {
            Some(server) => server,
            None => {
                let mut job = options.for_members(self.job(command, &[]));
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
