//! Shows that a project's real entry point runs.

use std::sync::Arc;
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;
use tenon_core::paths::PathClass;
use tenon_core::verdict::Smoke;
use tenon_sandbox::Ports;
use tokio::io::{AsyncBufReadExt as _, AsyncReadExt as _, AsyncWriteExt as _, BufReader};

use super::jobs::within;
use super::workbench::{CommandResult, Workbench};
use crate::{Error, Files, ProjectPath, Result};

/// For a program that is built already.
pub(super) const TIME: Duration = Duration::from_secs(90);
/// The status with which a pack's page command says that it has no browser.
pub(super) const NO_BROWSER: i32 = 69;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SmokeResult {
    pub passed: bool,
    /// What the check needed and this machine lacks, so that nothing was shown either way.
    pub lacks: Option<String>,
    /// What happened, as a sentence.
    pub detail: String,
    pub output: String,
}

impl SmokeResult {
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
    pub async fn smoke(&self, files: &Files, smoke: &Smoke) -> Result<SmokeResult> {
        let built = self.build(files).await?;
        if !built.ok() {
            return Ok(SmokeResult::of(&built, "", "The build"));
        }
        match smoke {
            Smoke::Library => self.load(files, |_| true).await,
            Smoke::Command { args, stdin } => {
                let ran = self.prepare_and_run(files, stdin, |state| within(state.program(args), TIME));
                Ok(SmokeResult::of(&ran.await?, "The program runs, and ends with status 0.", "The program"))
            }
            Smoke::Terminal { args, stdin } => self.in_terminal(files, args, stdin).await,
            Smoke::Server { args, path } => self.serve(files, args, path).await,
        }
    }

    /// Loads the source files that are `wanted`.
    pub async fn load(&self, files: &Files, wanted: impl Fn(&ProjectPath) -> bool) -> Result<SmokeResult> {
        let sources =
            files.keys().filter(|path| self.pack().class(*path) == PathClass::Source && wanted(path));
        let sources: Vec<_> = sources.map(ToString::to_string).collect();
        let load = &self.pack().manifest().commands.load;
        let ran = self.prepare_and_run(files, "", |state| within(state.job(load, &sources), TIME));
        Ok(SmokeResult::of(&ran.await?, "The library loads.", "Loading the library"))
    }

    async fn serve(&self, files: &Files, args: &[String], path: &str) -> Result<SmokeResult> {
        let state = &mut *self.lock().await;
        if let Err(failure) = state.prepare(files).await? {
            return Ok(SmokeResult::of(&failure, "", "The install"));
        }
        let [port] = free_ports()?;
        let mut job = within(state.program(args), TIME);
        job.env.insert("PORT".into(), port.to_string());
        let process = state.start(job.clone()).await?;

        let target = request_target(path);
        let asking = get(process.ports.clone(), port, &target);
        let (answer, ran) = self.shared.finish_or_stop(process, asking).await?;
        let detail = match (&answer, ran.status) {
            (Some(answer), _) => format!("The server answers GET {target} with status {}.", answer.status),
            (None, Some(exit)) => {
                format!("The server ended with status {exit} before it answered GET {target}.")
            }
            (None, None) => format!("Nothing answered GET {target} on the port in the variable PORT."),
        };
        let answer = answer.filter(|answer| answer.status < 400);
        let is_page = answer.as_ref().is_some_and(|answer| answer.is_page);
        let Some(browse) = self.pack().manifest().commands.page.as_ref().filter(|_| is_page) else {
            return Ok(SmokeResult { passed: answer.is_some(), lacks: None, detail, output: ran.output() });
        };

        // The browser has to share the server's loopback, so one command starts both.
        job.argv = state.job(browse, &[std::slice::from_ref(&target), &job.argv].concat()).argv;
        let ran = state.run(job, "").await?;
        let detail = match ran.status {
            Some(0) => format!("The page at {target} renders in a browser, with no error."),
            _ => format!("The page at {target} does not render without errors."),
        };
        let lacks = (ran.status == Some(NO_BROWSER)).then(|| "a browser (Chromium, Chrome or Edge)".into());
        Ok(SmokeResult { passed: ran.ok(), lacks, detail, output: ran.output() })
    }
}

/// Different ports. One that is free here is also free on a private loopback.
pub(super) fn free_ports<const N: usize>() -> Result<[u16; N]> {
    let (mut ports, mut held) = ([0; N], Vec::new());
    for port in &mut ports {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").map_err(Error::internal)?;
        *port = listener.local_addr().map_err(Error::internal)?.port();
        held.push(listener);
    }
    Ok(ports)
}

/// The path comes from a plan, and must stay one word of the request.
pub(super) fn request_target(path: &str) -> String {
    const NOT_GRAPHIC: &AsciiSet = &CONTROLS.add(b' ');
    format!("/{}", utf8_percent_encode(path.trim_start_matches('/'), NOT_GRAPHIC))
}

pub(super) struct Answer {
    pub status: u16,
    is_page: bool,
}

/// Asks until something answers.
pub(super) async fn get(ports: Arc<dyn Ports>, port: u16, target: &str) -> Answer {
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
