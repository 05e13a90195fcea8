//! What a project tells the agents that work in it.

use itertools::Itertools as _;
use regex::regex;
use serde::Serialize;

use crate::{Files, ProjectPath};

/// Of a folder that has several, the first counts.
const NAMES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Guideline {
    pub path: ProjectPath,
    pub text: String,
}

/// Those of the folders above any of `paths` and of the root, nearest first. Each is followed by the documents that
/// it includes as `@path`.
pub fn guidelines<'a>(files: &Files, paths: impl IntoIterator<Item = &'a ProjectPath>) -> Vec<Guideline> {
    let folders = paths.into_iter().flat_map(ProjectPath::folders).map(|folder| format!("{folder}/"));
    let folders = folders.chain([String::new()]).unique();
    let read = |path: String| {
        let (path, file) = files.get_key_value(&*path)?;
        let text = file.decoded().filter(|text| !text.trim().is_empty())?.trim().into();
        Some(Guideline { path: path.clone(), text })
    };
    let mut found = Vec::new();
    for folder in folders.sorted_by_key(|folder| std::cmp::Reverse(folder.matches('/').count())) {
        let Some(own) = NAMES.iter().find_map(|name| read(format!("{folder}{name}"))) else { continue };
        let included = regex!(r"(?:^|\s)@(?:\./)?([\w./-]+\.md)\b").captures_iter(&own.text);
        let included = included.filter_map(|it| read(format!("{folder}{}", &it[1]))).collect_vec();
        found.extend([own].into_iter().chain(included));
    }
    found.into_iter().unique_by(|it| it.text.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_comes_first_and_others_folders_are_left_out() {
        let files = Files::of([
            ("AGENTS.md", "\u{feff}Root. See @docs/style.md."),
            ("CLAUDE.md", "Shadowed."),
            ("docs/style.md", "Included."),
            ("a/CLAUDE.md", "Middle."),
            ("a/b/AGENTS.md", "Near.\r\n"),
            ("c/AGENTS.md", "Elsewhere."),
        ]);
        let found = guidelines(&files.unwrap(), [&ProjectPath::new("a/b/x.py").unwrap()]);
        let texts = found.iter().map(|it| &it.text).join(" ");
        assert_eq!(texts, "Near. Middle. Root. See @docs/style.md. Included.");
    }
}
