//! Has the project's formatter and linter look at what the run wrote.

use tenon_core::edits::save;
use tenon_core::paths::PathClass;

use super::workspace::Workspace;
use crate::execution::Styled;
use crate::{File, Files, ProjectPath, Result};

/// Formats what differs from the original and is not locked.
pub(super) async fn format(work: &mut Workspace<'_>) -> Result<()> {
    let locked = work.receipt()?.locked;
    let paths = Vec::from_iter(changed(work).into_iter().filter(|path| !locked.contains_key(path)));
    let formatted = formatted(work, &work.files, &paths).await?;
    if formatted.is_empty() {
        return Ok(());
    }
    work.files.extend(formatted);
    work.save("Formatted.")
}

/// What a locked test is to become, formatted.
pub(super) async fn format_amended(
    work: &Workspace<'_>,
    path: &ProjectPath,
    bytes: Vec<u8>,
) -> Result<Vec<u8>> {
    let mut files = work.files.clone();
    files.write(path.clone(), bytes.clone());
    let formatted = formatted(work, &files, std::slice::from_ref(path)).await?;
    Ok(formatted.get(path).map_or(bytes, |file| file.bytes.to_vec()))
}

/// The linter's complaints about what the run wrote, which the original did not have.
pub(super) async fn new_lint(work: &Workspace<'_>) -> Result<Vec<String>> {
    let (files, before, paths) = (&work.files, &original(work), &changed(work));
    let step = async {
        let Some(workbench) = work.runner.workbench().await? else { return Ok(Styled::default()) };
        workbench.new_lint(files, before, paths).await
    };
    let input = (work.runner.has_sandbox, files.hash(), before.hash(), paths);
    Ok(told(work, work.journal.step("lint", input, step).await?))
}

/// Those of `paths` that the formatter changes, each in its own encoding and with its own line ends.
async fn formatted(work: &Workspace<'_>, files: &Files, paths: &[ProjectPath]) -> Result<Files> {
    if paths.is_empty() {
        return Ok(Files::new());
    }
    let before = &original(work);
    let step = async {
        let Some(workbench) = work.runner.workbench().await? else { return Ok(Styled::default()) };
        workbench.format(files, before, paths).await
    };
    let input = (work.runner.has_sandbox, files.hash(), before.hash(), paths);
    let saved = |(path, text): (ProjectPath, String)| {
        let file = files.get(&path)?;
        let bytes = save(path.as_str(), Some(file), &text).ok()?.into();
        Some((path, File { bytes, ..file.clone() }))
    };
    Ok(told(work, work.journal.step("format", input, step).await?).into_iter().filter_map(saved).collect())
}

fn told<T>(work: &Workspace, styled: Styled<T>) -> T {
    for note in styled.notes {
        if crate::threads::locked(&work.runner.told).insert(note.clone()) {
            work.journal.note(note);
        }
    }
    styled.found
}

/// Empty for a new project.
pub(super) fn original(work: &Workspace) -> Files {
    let work = &work.request.work;
    work.original().or(work.existing().map(|existing| &existing.files)).cloned().unwrap_or_default()
}

fn changed(work: &Workspace) -> Vec<ProjectPath> {
    use PathClass::{Fixture, Generated, Manifest, Secret};
    let before = original(work);
    let is_changed = |(path, file): &(&ProjectPath, &File)| {
        // The Writer knows a stub by its bytes.
        let is_stub = work.analysis.file(path.as_str()).is_some_and(|planned| planned.stub() == file.bytes);
        before.get(*path) != Some(*file)
            && !is_stub
            && !file.link
            && path.inside(".tenon").is_none()
            && !matches!(work.pack.class(*path), Fixture | Generated | Manifest | Secret)
    };
    work.files.iter().filter(is_changed).map(|(path, _)| path.clone()).collect()
}
