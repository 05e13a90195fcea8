//! Shows that a project's real entry point runs.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::paths::PathClass;
use tenon_core::verdict::Smoke;
use tenon_sandbox::Ports;
use tokio::io::{AsyncBufReadExt as _, AsyncReadExt as _, AsyncWriteExt as _, BufReader};
use ts_rs::TS;

use super::workbench::{CommandResult, Workbench, within};
use crate::{Error, Files, ProjectPath, Result};

/// For a program that is built already.
pub(super) const TIME: Duration = Duration::from_secs(90);
/// The status with which a pack's page command says that it has no browser.
const NO_BROWSER: i32 = 69;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Smoked {
    pub passed: bool,
    /// What the check needed and this machine lacks, so that nothing was shown either way.
    pub lacks: Option<String>,
    /// What happened, as a sentence.
    pub detail: String,
    pub output: String,
}

impl Smoked {
    pub(super) fn of(ran: &CommandResult, passed: &str, subject: &str) -> Self {
        let detail = match (ran.limit, ran.status) {
            (None, Some(0)) => passed.to_owned(),
            (Some(limit), _) => format!("{subject} passed its {limit} limit."),
            (None, status) => format!("{subject} ended with status {}.", status.unwrap_or(-1)),
        };
        Self { passed: ran.ok(), lacks: None, detail, output: ran.output() }
    }
}

impl Workbench {
    pub async fn smoke(&self, files: &Files, smoke: &Smoke) -> Result<Smoked> {
        let built = self.build(files).await?;
        if !built.ok() {
            return Ok(Smoked::of(&built, "", "The build"));
        }
        let commands = &self.pack().manifest().commands;
        match smoke {
            Smoke::Library => self.load(files, |_| true).await,
            Smoke::Command { args, stdin } => {
                let ran = self.prepare_and_run(files, stdin, |runner, state, own| {
                    within(runner.step(state, &commands.run, own.run.as_ref(), args), Some(TIME))
                });
                Ok(Smoked::of(&ran.await?, "The program runs, and ends with status 0.", "The program"))
            }
            Smoke::Terminal { args, stdin } => self.in_terminal(files, args, stdin).await,
            Smoke::Server { args, path } => self.serve(files, args, path).await,
        }
    }

    /// Loads the source files that are `wanted`.
    pub async fn load(&self, files: &Files, wanted: impl Fn(&ProjectPath) -> bool) -> Result<Smoked> {
        let sources =
            files.keys().filter(|path| self.pack().class(*path) == PathClass::Source && wanted(path));
        let sources: Vec<_> = sources.map(ToString::to_string).collect();
        let load = &self.pack().manifest().commands.load;
        let ran = self.prepare_and_run(files, "", |runner, state, _| {
            within(runner.job(state, load, &sources), Some(TIME))
        });
        Ok(Smoked::of(&ran.await?, "The library loads.", "Loading the library"))
    }

    async fn serve(&self, files: &Files, args: &[String], path: &str) -> Result<Smoked> {
        let (runner, state) = (&self.runner, &mut *self.lock().await);
        let own = match runner.prepare(state, files).await? {
            Ok(settings) => settings.run,
            Err(failure) => return Ok(Smoked::of(&failure, "", "The install")),
        };
        // One that is free here is also free on a private loopback.
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .and_then(|free| free.local_addr())
            .map_err(Error::internal)?
            .port();
        let mut job =
            within(runner.step(state, &runner.pack.manifest().commands.run, own.as_ref(), args), Some(TIME));
        job.env.insert("PORT".into(), port.to_string());
        let process = runner.start(state, job.clone()).await?;

        let (target, stop) = (request_target(path), process.stopper());
        let asking = get(process.ports.clone(), port, &target);
        let finished = runner.finish(process);
        tokio::pin!(finished);
        let (answer, ran) = tokio::select! {
            ran = &mut finished => (None, ran?),
            answer = asking => {
                stop.cancel();
                (Some(answer), finished.await?)
            }
        };
        let detail = match (&answer, ran.status) {
            (Some(answer), _) => format!("The server answers GET {target} with status {}.", answer.status),
            (None, Some(exit)) => {
                format!("The server ended with status {exit} before it answered GET {target}.")
            }
            (None, None) => format!("Nothing answered GET {target} on the port in the variable PORT."),
        };
        let answer = answer.filter(|answer| answer.status < 400);
        let is_page = answer.as_ref().is_some_and(|answer| answer.is_page);
        let Some(browse) = runner.pack.manifest().commands.page.as_ref().filter(|_| is_page) else {
            return Ok(Smoked { passed: answer.is_some(), lacks: None, detail, output: ran.output() });
        };

        // The browser has to share the server's loopback, so one command starts both.
        job.argv = runner.job(state, browse, &[std::slice::from_ref(&target), &job.argv].concat()).argv;
        let ran = runner.run(state, job, "").await?;
        let detail = match ran.status {
            Some(0) => format!("The page at {target} renders in a browser, with no error."),
            _ => format!("The page at {target} does not render without errors."),
        };
        let lacks = (ran.status == Some(NO_BROWSER)).then(|| "a browser (Chromium, Chrome or Edge)".into());
        Ok(Smoked { passed: ran.ok(), lacks, detail, output: ran.output() })
    }
}

/// The path comes from a plan, and must stay one word of the request.
fn request_target(path: &str) -> String {
    let escape = |byte: u8| {
        if byte.is_ascii_graphic() { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    };
    format!("/{}", path.trim_start_matches('/').bytes().map(escape).collect::<String>())
}

struct Answer {
    status: u16,
    is_page: bool,
}

/// Asks until something answers.
async fn get(ports: Arc<dyn Ports>, port: u16, target: &str) -> Answer {
    let request = format!(
        "GET {target} HTTP/1.1\r\nHost: localhost:{port}\r\nAccept: */*\r\nConnection: close\r\n\r\n"
    );
    let attempt = async || {
        let mut connection = ports.connect(port).await.ok()?;
        connection.write_all(request.as_bytes()).await.and(connection.flush().await).ok()?;
        let mut lines = BufReader::new(connection.take(16_000)).lines();
        let first = lines.next_line().await.ok()??;
        let status = first.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
        let mut is_page = false;
        while let Some(header) = lines.next_line().await.ok().flatten().filter(|line| !line.is_empty()) {
            is_page |= header.to_lowercase().replace(' ', "").starts_with("content-type:text/html");
        }
        Some(Answer { status, is_page })
    };
    let mut pause = Duration::from_millis(25);
    loop {
        tokio::time::sleep(pause).await;
        if let Some(answer) = attempt().await {
            return answer;
        }
        pause = (pause * 2).min(Duration::from_millis(400));
    }
}
