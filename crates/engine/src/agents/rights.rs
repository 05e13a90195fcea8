//! Which files each role may change. Errors are addressed to the model.

use tenon_core::paths::PathClass;
use tenon_core::syntax;
use tenon_core::verdict::{altered_tests, has_same_code};

use super::Work;
use super::workspace::Workspace;
use crate::{File, ProjectPath};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// The Writer's and the Debugger's.
    Code,
    Tests,
}

impl Side {
    /// Whether the file may become `new`, or go if that is `None`.
    pub fn check(self, work: &Workspace, path: &ProjectPath, new: Option<&File>) -> Result<(), String> {
        if path.as_str().to_lowercase().split('/').any(|part| [".tenon", ".git"].contains(&part)) {
            return Err(format!("{path} sets how the project is checked, so you cannot change it."));
        }
        let text = new.and_then(File::decoded).unwrap_or_default();
        match self {
            Self::Code => check_code(work, path, &text),
            Self::Tests => check_tests(work, path, &text),
        }
    }
}

fn check_code(work: &Workspace, path: &ProjectPath, text: &str) -> Result<(), String> {
    let is_new_project = matches!(work.request.work, Work::New);
    match work.parts.class(path) {
        PathClass::Test | PathClass::Fixture => Err(format!(
            "{path} belongs to the locked tests, which you cannot change. Change the code instead."
        )),
        PathClass::Manifest if is_new_project => {
            Err(format!("{path} is a manifest, which you cannot change."))
        }
        PathClass::Settings if work.analysis.file(path.as_str()).is_none() => {
            Err(format!("{path} sets how the project is checked, so you cannot change it."))
        }
        PathClass::Source if syntax::runner(path.as_str()).has_inline_tests => {
            let altered = altered_tests(path, &work.files.decoded(path.as_str()).unwrap_or_default(), text);
            let receipt = work.receipt().map_err(|error| error.message)?;
            match altered.iter().find(|test| receipt.requirements().any(|it| it.has_test(path, test))) {
                Some(test) => {
                    Err(format!("{} in {path} is a locked test, which must stay as it is.", test.name))
                }
                None => work.scope.check(path),
            }
        }
        _ => work.scope.check(path),
    }
}

fn check_tests(work: &Workspace, path: &ProjectPath, text: &str) -> Result<(), String> {
    let (class, before) = (work.parts.class(path), work.files.decoded(path.as_str()).unwrap_or_default());
    let is_inline = syntax::runner(path.as_str()).has_inline_tests && has_same_code(path, &before, text);
    if !(class.is_test_side() || class == PathClass::Settings || is_inline) {
        return Err(format!("{path} is no test. You change tests alone, and the Writer changes the rest."));
    }
    let is_projects_own =
        class == PathClass::Settings || work.request.work.original().is_some_and(|it| it.contains_key(path));
    if work.request.tool.is_some() && is_projects_own {
        return Err(format!("{path} must stay as it is. Put the tool's tests in a new file."));
    }
    // Against a baseline, the verdict itself holds back whatever was done to an earlier test.
    let existing = work.request.work.existing().filter(|it| it.baseline.is_none());
    let Some(earlier) = existing.and_then(|it| it.files.decoded(path.as_str())) else { return Ok(()) };
    if work.analysis.file(path.as_str()).is_some() {
        return Ok(());
    } else if class != PathClass::Test && !is_inline {
        return Err(format!("{path} is locked, and the plan does not change it."));
    }
    match altered_tests(path, &earlier, text).iter().find(|test| !work.is_overruled(path, test)) {
        Some(test) => {
            Err(format!("{} in {path} still binds, and must stay as it is. Add tests beside it.", test.name))
        }
        None => Ok(()),
    }
}
