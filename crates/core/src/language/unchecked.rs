//! Which of a run's files nothing exercised.

use serde::Serialize;

use super::Pack;
use crate::paths::PathClass;
use crate::{Files, ProjectPath, syntax, validate};

/// A file that no test, build or entry point is known to have used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Unchecked {
    pub path: ProjectPath,
    /// A validator parsed it.
    pub parsed: bool,
    /// The code or a test names it, and so may have read it.
    pub named: bool,
}

impl Pack {
    /// Those among `written`. `has_run` says whether the project was installed, built and tested.
    pub fn unchecked<'a>(
        &self,
        files: &Files,
        written: impl Iterator<Item = &'a ProjectPath>,
        has_run: bool,
    ) -> Vec<Unchecked> {
        use PathClass::{Manifest, Settings, Source, Test};
        let code =
            Vec::from_iter(files.texts().filter(|(path, _)| matches!(self.class(*path), Source | Test)));
        let is_used =
            |path: &ProjectPath| has_run && matches!(self.class(path), Source | Test | Manifest | Settings);
        let unchecked = |path: &ProjectPath| Unchecked {
            path: path.clone(),
            // No format that the validators know allows this text.
            parsed: syntax::is_source(path.as_str()) || validate::malformed(path.as_str(), "{[<").is_some(),
            named: has_run && code.iter().any(|(_, text)| text.contains(path.file_name())),
        };
        written.filter(|path| path.inside(".tenon").is_none() && !is_used(path)).map(unchecked).collect()
    }
}
