//! Shows that a full-screen program starts in a terminal, stays open and takes keys.

use std::time::Duration;

use tenon_sandbox::Watch;
use tokio::io::AsyncWriteExt as _;
use tokio::sync::Notify;
use tokio::time::sleep;

use super::explain;
use super::jobs::within;
use super::smoke::{SmokeResult, TIME};
use super::workbench::{CommandResult, Workbench};
use crate::{Error, Files, Result};

/// How long the program must stay open once it has drawn. A game that is left alone ends soon after.
const OPEN: Duration = Duration::from_secs(1);
const TO_QUIT: Duration = Duration::from_secs(10);
const NO_TERMINAL: i32 = 69;

/// Runs the shell line `$1` on a terminal that is made inside the sandbox, so that every back end has one.
/// Only util-linux's `script` knows `--version`; the other form is that of macOS.
const ON_TERMINAL: &str = r#"command -v script >/dev/null || exit 69
if script --version >/dev/null 2>&1; then exec script -qefc "$1" /dev/null; fi
exec script -qF /dev/null sh -c "$1""#;

impl Workbench {
    pub(super) async fn in_terminal(
        &self,
        files: &Files,
        args: &[String],
        keys: &str,
    ) -> Result<SmokeResult> {
        let state = &mut *self.lock().await;
        if let Err(failure) = state.prepare(files).await? {
            return Ok(SmokeResult::of(&failure, "", "The install"));
        }
        let mut job = within(state.program(args), TIME);
        let line = shlex::try_join(job.argv.iter().map(String::as_str)).map_err(Error::internal)?;
        let line = format!("stty rows 24 cols 80; exec {line}");
        job.argv = ["sh", "-c", ON_TERMINAL, "sh", &line].map(String::from).into();
        job.env.extend([("TERM".into(), "xterm".into()), ("SHELL".into(), "/bin/sh".into())]);

        let mut process = state.start(job).await?;
        let (mut keyboard, stop, drawn) = (process.stdin.take(), process.stopper(), Notify::new());
        let mut has_typed = false;
        let user = async {
            drawn.notified().await;
            sleep(OPEN).await;
            if let Some(keyboard) = &mut keyboard {
                has_typed = keyboard.write_all(keys.as_bytes()).await.and(keyboard.flush().await).is_ok();
            }
            sleep(TO_QUIT).await;
            stop.cancel();
            std::future::pending().await
        };
        let watch = Watch { keep: 4000, echo: &mut |_, _| drawn.notify_one(), live: true };
        let ran: CommandResult = tokio::select! {
            ran = process.finish(watch, &self.shared.cancel) => ran.map_err(explain)?.into(),
            never = user => never,
        };

        let keys = serde_json::Value::from(keys);
        let mut smoked = SmokeResult::of(&ran, "", "The program");
        smoked.passed &= has_typed;
        smoked.lacks = (ran.status == Some(NO_TERMINAL)).then(|| "a terminal (the program `script`)".into());
        if smoked.passed {
            smoked.detail = format!(
                "The program stays open in a terminal, and ends with status 0 after the keys {keys}."
            );
        } else if ran.ok() {
            smoked.detail = "The program ends at once in a terminal, before any key is pressed.".into();
        } else if has_typed && ran.status.is_none() && ran.limit.is_none() {
            smoked.detail = format!("The program does not end after the keys {keys}.");
        }
        smoked.output = smoked.output.replace(|c: char| c.is_control() && c != '\n', "");
        Ok(smoked)
    }
}
