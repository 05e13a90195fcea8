//! One part of a program that the user tries: its sandbox, and the files that it keeps from run to run.

use tenon_core::language::Pack;
use tenon_sandbox::{Job, Limits};

use super::program_data::{HOME, ProgramData, is_worth_keeping};
use super::workbench::{CommandResult, Workbench};
use super::{InstallStatus, SandboxChoice, explain};
use crate::library::Surroundings;
use crate::threads::blocking;
use crate::{CancellationToken, Code, Engine, ErrorKind, Files, ProjectPath, Result};

/// What a program's parts have in common.
pub(super) struct ProgramProject<'a> {
    pub id: &'a str,
    pub files: &'a Files,
    pub data: Option<ProgramData>,
    pub sandbox: Option<SandboxChoice>,
    pub cancel: CancellationToken,
}

pub(super) struct ProgramPart {
    pub workbench: Workbench,
    files: Files,
    data: Option<ProgramData>,
    /// What its earlier runs wrote.
    kept: Files,
    /// Its folder as it was when it started.
    before: Option<Files>,
}

impl Engine {
    /// Installs the part in `folder`, which is empty for the whole project.
    pub(super) async fn prepare_part(
        &self,
        project: &ProgramProject<'_>,
        folder: &str,
        pack: &Pack,
        notes: &mut Vec<String>,
    ) -> Result<ProgramPart> {
        let files = project.files.folder(folder);
        let data = project.data.as_ref().map(|data| data.of_part(folder));
        let mut kept = Files::new();
        if let Some(data) = data.clone() {
            let (pack, own) = (pack.clone(), files.clone());
            kept = blocking(move || data.load(&pack, &own)).await??;
            let replaced = kept.keys().filter(|path| files.contains_key(*path));
            notes.extend(replaced.map(|path| format!("Its own {path} takes the place of the project's.")));
        }
        let surroundings = Surroundings::of_project(project.id).of_part(project.files, folder);
        let workbench = self.workbench(pack, project.sandbox, surroundings, project.cancel.clone()).await?;
        let installed = workbench.install(&files).await?;
        if !installed.ok() {
            let message = format!("The project's dependencies could not be installed.\n{}", installed.output);
            return Err(match installed.status {
                InstallStatus::Unreachable => Code::InstallFailed
                    .error(message, "Check the network, and try again.")
                    .with_kind(ErrorKind::Unavailable),
                _ => Code::InstallFailed.error(message, "Correct the project's list of dependencies."),
            });
        }
        notes.splice(..0, installed.notes);
        Ok(ProgramPart { workbench, files, data, kept, before: None })
    }
}

impl ProgramPart {
    pub fn cancel(&self) -> &CancellationToken {
        &self.workbench.shared.cancel
    }

    /// Puts its files in place, and gives the job that runs it, with no grants. The inner error is a failed install.
    pub async fn job(&mut self, args: &[String], terminal: bool) -> Result<Result<Job, CommandResult>> {
        let state = &mut *self.workbench.lock().await;
        if let Err(failure) = state.prepare(&self.files).await? {
            return Ok(Err(failure));
        }
        let mut added = std::mem::take(&mut self.kept);
        // Files alone are added, so the folder needs one.
        added.write(ProjectPath::new(format!("{HOME}/.keep"))?, "");
        // This follows the install, which has the network and so must not see what the program wrote.
        self.before = Some(state.mirror.add(&*state.space, added).await.map_err(explain)?);

        let mut job = state.program(args);
        if terminal {
            job.env.remove("NO_COLOR");
            job.env.extend(std::env::var("TERM").ok().map(|term| ("TERM".into(), term)));
        }
        job.env.remove("TZ");
        let home = format!("{}/{HOME}", state.project_place());
        job.env.extend(["HOME", "USERPROFILE"].map(|name| (name.into(), home.clone())));
        Ok(Ok(Job { limits: Limits { time: None, output: u64::MAX, ..job.limits }, terminal, ..job }))
    }

    /// Saves what it wrote.
    pub async fn keep(self) -> Result<()> {
        let (Some(data), Some(before)) = (self.data, self.before) else { return Ok(()) };
        let state = self.workbench.lock().await;
        // The disk limit has bounded these already.
        let after =
            state.mirror.read_back(&*state.space, u64::MAX, is_worth_keeping).await.map_err(explain)?;
        blocking(move || data.save(&before, &after)).await?
    }
}
