//! Writing what a run made to its folder and ZIP, and judging the folder if the user's edits are merged into it.

use tenon_core::catalog::Catalog;
use tenon_core::verdict::RECEIPT_PATH;
use tenon_core::{Kind, validate};

use super::{Job, RunId, RunInfo, RunState};
use crate::library::{self, Checkout, ExportProject, Exported, Project, VerdictSummary};
use crate::threads::blocking;
use crate::verify::{CheckOptions, Progress};
use crate::{
    Assessment, CancellationToken, Code, Destination, Engine, LocalPath, ProjectPath, Result, Verdict,
};

impl Engine {
    /// Exports the newest version, which `run` made if any did. `project` then has the verdict of what was written; the stored one stays.
    pub async fn deliver(
        &self,
        project: &mut Project,
        run: Option<&RunInfo>,
        mut to: Destination,
        progress: Progress<'_>,
        cancel: &CancellationToken,
    ) -> Result<Vec<Exported>> {
        if let Some(run) = run {
            if run.state == RunState::Done && run.verdict.is_none() {
                return Ok(Vec::new());
            }
            spare_source(run, &mut to, progress)?;
        }
        let (folder, was_success) = (to.folder.clone(), project.assessment.verdict.is_success());
        let request = ExportProject { id: project.id.clone(), ..Default::default() };
        let mut done = self.export_to(request, to).await?;
        done.iter().for_each(|exported| project.withhold_verdict(&exported.conflicts, &exported.kept));
        if let Some((folder, merged)) = folder.zip(done.iter_mut().find(|exported| !exported.kept.is_empty()))
            && was_success
            && project.conflicts().is_empty()
        {
            progress("Checking the folder, which has changes of yours too.");
            match self.assess_merged(project, folder, progress, cancel).await {
                Ok(assessment) => {
                    merged.notes.retain(|note| note != library::NOT_COVERED);
                    merged.standing = VerdictSummary::from(&assessment);
                    (project.summary.standing, project.assessment) = (merged.standing.clone(), assessment);
                }
                Err(error) => merged.notes.push(format!("The folder was not checked. {}", error.message)),
            }
        }
        Ok(done)
    }

    async fn assess_merged(
        &self,
        project: &Project,
        folder: LocalPath,
        progress: Progress<'_>,
        cancel: &CancellationToken,
    ) -> Result<Assessment> {
        if project.kind == Kind::Agents {
            let templates = self.templates();
            let check = move || {
                Ok(validate::project(&library::read_folder(&folder)?.files, &Catalog::load(&templates)))
            };
            return blocking(check).await?;
        }
        let id = project.id.clone();
        let sandbox = Job::of(&self.get_run(RunId { id: id.clone() }).await?)?.request.options.sandbox;
        let baseline = self.library(move |library| library.newest_baseline(&id)).await?;
        let path = folder.clone();
        let mut checkout = blocking(move || Checkout::read(&path)).await??;
        // The folder of an imported project is not given the receipt.
        if baseline.is_some() {
            let (id, path) = (project.id.clone(), ProjectPath::new(RECEIPT_PATH)?);
            let wanted = path.clone();
            match self.library(move |library| library.file(&id, None, &wanted)).await {
                Err(error) if error.code == Code::NoFile => {}
                receipt => _ = checkout.files.insert(path, receipt?),
            }
        }
        let how = CheckOptions {
            baseline: baseline.as_ref(),
            ..CheckOptions::new(&checkout.surroundings, progress, cancel)
        };
        self.assess_checkout(&folder, &checkout, sandbox, &how).await
    }
}

/// Keeps a change that is failing or unfinished out of the folder that the project was taken from.
fn spare_source(run: &RunInfo, to: &mut Destination, progress: Progress<'_>) -> Result<()> {
    let source = Job::of(run)?.destination.source();
    let source = source.filter(|_| run.verdict.is_none_or(|it| it == Verdict::Failing));
    let is_source = |folder: &mut LocalPath| {
        library::resolve(folder.as_path()).ok().map(LocalPath::new) == source && source.is_some()
    };
    if let Some(folder) = to.folder.take_if(is_source) {
        let (folder, id) = (folder.as_path().display(), &run.project);
        progress(&format!("{folder} is as it was."));
        if run.verdict.is_some() {
            progress(&format!(
                "`tenon export {id} --patch` shows the attempt, and `tenon resume {id}` goes on with it."
            ));
        }
    }
    Ok(())
}
