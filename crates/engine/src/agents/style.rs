//! Has the project's formatter and linter look at what the run wrote.

use itertools::Itertools as _;
use tenon_core::edits::save;
use tenon_core::language::Part;
use tenon_core::paths::PathClass;

use super::debugger;
use super::workspace::Workspace;
use crate::execution::Styled;
use crate::{Files, ProjectPath, Result};

/// Formats what differs from the original, but for the tests that are locked as they stand.
pub(super) async fn format(work: &mut Workspace<'_>) -> Result<()> {
    let receipt = work.receipt()?;
    let unlocked = receipt.broken_locks(&work.files).into_iter().filter_map(|it| it.path).collect_vec();
    let mut paths = to_style(work);
    paths.retain(|path| !receipt.is_locked(path.as_str()) || unlocked.iter().any(|it| it == path.as_str()));
    work.files = formatted(work, work.files.clone(), &paths).await?;
    work.save("Formatted.")
}

/// What a locked test is to become, formatted.
pub(super) async fn format_amended(
    work: &mut Workspace<'_>,
    path: &ProjectPath,
    bytes: Vec<u8>,
) -> Result<Vec<u8>> {
    let mut files = work.files.clone();
    files.write(path.clone(), bytes);
    Ok(formatted(work, files, std::slice::from_ref(path)).await?[path].bytes.to_vec())
}

/// Gives the Debugger the linter's new complaints about the files that it may change.
pub(super) async fn mend_lint(work: &mut Workspace<'_>) -> Result<()> {
    let paths = to_style(work).into_iter().filter(|path| !work.is_testers(path)).collect_vec();
    let complaints = new_lint(work, &paths).await?;
    if !complaints.is_empty() {
        let text =
            format!("The project's linter has new complaints:\n{}", complaints.iter().take(30).join("\n"));
        work.record("checks", &text);
        debugger::repair(work, &text.into()).await?;
    }
    Ok(())
}

pub(super) async fn warn_of_lint(work: &mut Workspace<'_>) -> Result<()> {
    for complaint in new_lint(work, &to_style(work)).await? {
        work.warn(format!("The project's linter says: {complaint}"));
    }
    Ok(())
}

/// The complaints about `paths` that the original did not have. A new project has no linter of its own.
async fn new_lint(work: &mut Workspace<'_>, paths: &[ProjectPath]) -> Result<Vec<String>> {
    let (mut complaints, runner) = (Vec::new(), work.runner);
    for (part, before, own) in by_part(work, paths).into_iter().filter(|(_, before, _)| !before.is_empty()) {
        let (before, own) = (&before, &own);
        let linted =
            runner.in_part("lint", (part, &work.files), (before.hash(), own), |bench, files| async move {
                bench.new_lint(&files, before, own).await
            });
        let linted = linted.await?;
        let placed = |complaint| format!("{}/{complaint}", part.folder).trim_start_matches('/').to_owned();
        complaints.extend(told(work, linted).into_iter().map(placed));
    }
    Ok(complaints)
}

/// `files` with `paths` formatted, each in its own encoding and with its own line ends.
async fn formatted(work: &mut Workspace<'_>, mut files: Files, paths: &[ProjectPath]) -> Result<Files> {
    let runner = work.runner;
    for (part, before, own) in by_part(work, paths) {
        let (before, own) = (&before, &own);
        let texts =
            runner.in_part("format", (part, &files), (before.hash(), own), |bench, files| async move {
                bench.format(&files, before, own).await
            });
        for (path, text) in told(work, texts.await?) {
            let path = part.placed(&path);
            if let Some(Ok(bytes)) = files.get(&path).map(|file| save(path.as_str(), Some(file), &text)) {
                files.write(path, bytes);
            }
        }
    }
    Ok(files)
}

/// Each part that has some of `paths`, with its original files and those paths, from its own folder.
fn by_part<'a>(work: &Workspace<'a>, paths: &[ProjectPath]) -> Vec<(&'a Part, Files, Vec<ProjectPath>)> {
    let parts = work
        .parts
        .iter()
        .map(|part| (part, original(work).folder(&part.folder), work.parts.own_paths(part, paths)));
    parts.filter(|(.., own)| !own.is_empty()).collect()
}

fn told<T: Default>(work: &mut Workspace, styled: Option<Styled<T>>) -> T {
    let Some(Styled { found, notes }) = styled else { return T::default() };
    notes.into_iter().filter(|note| work.told.insert(note.clone())).for_each(|note| work.journal.note(note));
    found
}

/// Empty for a new project.
pub(super) fn original(work: &Workspace) -> Files {
    let work = &work.request.work;
    work.original().or(work.existing().map(|existing| &existing.files)).cloned().unwrap_or_default()
}

/// The files of this work that a formatter or a linter has a say in.
fn to_style(work: &Workspace) -> Vec<ProjectPath> {
    use PathClass::{Fixture, Generated, Manifest, Secret};
    let before = original(work);
    let changed = work.files.iter().filter(|(path, file)| {
        // The Writer knows a stub by its bytes.
        let is_stub = work.analysis.file(path.as_str()).is_some_and(|planned| planned.stub() == file.bytes);
        before.get(*path) != Some(*file)
            && !is_stub
            && path.inside(".tenon").is_none()
            && !matches!(work.parts.class(path), Fixture | Generated | Manifest | Secret)
    });
    changed.map(|(path, _)| path.clone()).collect()
}
