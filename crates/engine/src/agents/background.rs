//! What every role is told of a project besides the request: its own guidelines, and what was asked of it before.

use std::collections::BTreeSet;

use serde_json::json;
use tenon_core::language::{Pairing, Parts};
use tenon_core::paths::PathClass;
use tenon_core::prompt::{self, Excerpt};
use tenon_core::text::head_and_tail;

use super::Request;
use crate::journal::Journal;
use crate::{Files, ProjectPath, Result};

/// `paths` are those that the work is about. Empty for a new project of one part.
pub(super) fn text<'a>(
    journal: &Journal,
    request: &Request,
    (files, parts): (&Files, &Parts),
    paths: impl IntoIterator<Item = &'a ProjectPath>,
) -> Result<String> {
    let existing = request.work.existing();
    // Those of the repository around the project count too.
    let (around, none) = (&request.surroundings, Files::new());
    let whole = around.around(existing.map_or(&none, |it| &it.files));
    let any = ProjectPath::new("file")?;
    let mut placed = BTreeSet::from_iter(paths.into_iter().map(|path| path.below(around.folder.as_ref())));
    placed.insert(any.below(around.folder.as_ref()));
    let values = json!({
        "guidelines": prompt::guidelines(&whole, &placed),
        "earlier": existing.map(|it| &it.earlier),
        "contract": files.decoded(Pairing::CONTRACT).filter(|_| !parts.is_single()).map(|text| head_and_tail(&text, 12_000)),
        "contract_path": Pairing::CONTRACT,
    });
    prompt::render(&journal.templates, "prompts/background.md", values)
}

/// The map of the project that a change starts from.
pub(super) fn map(request: &Request, parts: &Parts) -> Excerpt {
    let draw = || {
        let files = request.work.existing().map(|it| it.files.clone()).unwrap_or_default();
        prompt::map(&files, &request.prompt, |path| parts.class(path) != PathClass::Generated)
    };
    request.map.get_or_init(draw).clone()
}
