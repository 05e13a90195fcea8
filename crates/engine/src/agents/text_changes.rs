//! Which file a model means by code that it gives as text, with no path.

use tenon_core::analysis::PlannedFile;
use tenon_core::edits::resolve;
use tenon_core::syntax;

use super::editing::Goal;
use super::tools::Change;
use super::workspace::Workspace;
use crate::ProjectPath;

fn is_named(change: &Change) -> bool {
    matches!(change, Change::Write { path, .. } | Change::Edit { path, .. } if !path.is_empty())
}

/// Gives a path to code that came without one, and drops blocks that are only there to explain.
pub(super) fn with_paths(work: &Workspace, goal: Goal, mut changes: Vec<Change>) -> Vec<Change> {
    let planned = work.analysis.files.iter();
    let candidates: Vec<&PlannedFile> = match goal {
        Goal::File(file) => vec![file],
        Goal::Plan => {
            planned.filter(|it| !work.written.contains(&it.path) && !work.is_testers(&it.path)).collect()
        }
        Goal::Repair => planned.filter(|file| work.is_source(&file.path)).collect(),
        Goal::Tests(_) => planned.filter(|file| work.is_testers(&file.path)).collect(),
    };
    let is_writer = matches!(goal, Goal::File(_) | Goal::Plan);
    // Models repeat the tests that they were shown, which is no reason to refuse the code beside them.
    let is_test = |change: &Change| {
        matches!(change, Change::Write { path, .. }
            if resolve(path, work.files.keys()).is_ok_and(|path| work.parts.class(&path).is_test_side()))
    };
    if is_writer && !changes.iter().all(is_test) {
        changes.retain(|change| !is_test(change));
    }
    let any_named = changes.iter().any(is_named);
    // Of blocks that fit equally well, the last one counts.
    let mut best = None;
    for (index, change) in changes.iter_mut().enumerate() {
        match change {
            Change::Edit { path, old, .. } if path.is_empty() => {
                let has_old = |file: &&&PlannedFile| {
                    work.files.decoded(file.path.as_str()).is_some_and(|text| text.contains(old.as_str()))
                };
                let only = candidates.first().filter(|_| candidates.len() == 1);
                path.extend(candidates.iter().find(has_old).or(only).map(|file| file.path.as_str()));
            }
            Change::Write { content, .. } if !any_named => {
                let fit = match goal {
                    Goal::Tests(wanted) => {
                        let path = wanted.place.as_ref().or(candidates.first().map(|file| &file.path));
                        path.map(|path| ((syntax::tests(path.as_str(), content).len(), 0), path))
                    }
                    _ => fit(&candidates, content, is_writer),
                };
                best = best.max(fit.map(|(fit, path)| (fit, index, path)));
            }
            _ => {}
        }
    }
    if let Some((_, index, file)) = best
        && let Change::Write { path, .. } = &mut changes[index]
    {
        *path = file.to_string();
    }
    if changes.iter().any(is_named) {
        changes.retain(|change| !matches!(change, Change::Write { path, .. } if path.is_empty()));
    }
    changes
}

/// The file of whose planned names `code` declares most. The Writer's, if it declares none, is its next file.
fn fit<'a>(
    files: &[&'a PlannedFile],
    code: &str,
    is_writer: bool,
) -> Option<((usize, usize), &'a ProjectPath)> {
    let declared = |file: &&'a PlannedFile| {
        let items = syntax::items(file.path.as_str(), code);
        let is_declared = |name: &&String| items.iter().any(|it| it.name.ends_with(*name));
        ((file.names().iter().filter(is_declared).count(), 0), &file.path)
    };
    let next = files.first().filter(|file| is_writer && syntax::tests(file.path.as_str(), code).is_empty());
    let best = files.iter().map(declared).filter(|((declared, _), _)| *declared > 0).max();
    best.or(next.map(|file| ((0, code.len()), &file.path)))
}
