//! What the work has changed in an existing project, as the agents are shown it.

use itertools::Itertools as _;
use tenon_core::changes::{differences, for_review};
use tenon_core::paths::PathClass;
use tenon_core::prompt::Excerpt;
use tenon_core::text::head_and_tail;

use super::excerpts::PASSAGE_BYTES;
use super::workspace::Workspace;
use crate::ProjectPath;

impl Workspace<'_> {
    /// The files that this work has changed in an existing project, the product's first.
    pub fn changed(&self) -> Vec<ProjectPath> {
        let changed = differences(self.request.work.original().unwrap_or(&self.files), &self.files)
            .map(|(path, ..)| path);
        let own = changed.filter(|path| self.parts.class(path) != PathClass::Generated);
        own.sorted_by_key(|path| !self.is_source(path)).cloned().collect()
    }

    pub fn diffs(&self) -> Vec<Excerpt> {
        self.changed().iter().map(|path| self.diff(path)).collect()
    }

    /// What this work has done to a file.
    pub fn diff(&self, path: &ProjectPath) -> Excerpt {
        let before =
            self.request.work.original().and_then(|files| files.decoded(path.as_str())).unwrap_or_default();
        let after = self.files.get(path).map(|file| file.decoded().unwrap_or_default());
        let diff = after.map_or("Deleted or moved.".into(), |after| for_review(&before, &after));
        let most = if self.is_source(path) { diff.len() } else { 4 * PASSAGE_BYTES };
        let forms = [most, PASSAGE_BYTES].map(|bytes| head_and_tail(&diff, bytes));
        Excerpt::new(format!("The change to {path}"), forms.into_iter().dedup())
    }
}
