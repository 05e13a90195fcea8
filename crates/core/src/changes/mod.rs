//! What differs between sets of files: as a list, as a patch, and merged three ways.

mod merge;
mod patch;
mod withhold;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, DiffTag};
use ts_rs::TS;

use crate::{File, Files, ProjectPath};

pub use merge::{Conflict, Merged, merge, set_aside_from, unresolved};
pub use withhold::{Patch, patch};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "FileChangeKind")]
pub enum Change {
    Added,
    Removed,
    Modified,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct FileChange {
    pub path: ProjectPath,
    pub change: Change,
    pub binary: bool,
    /// Lines added; none for a binary file.
    pub added: u32,
    pub removed: u32,
}

/// Each path whose bytes, kind or permissions differ, with its file before and after.
pub fn differences<'a>(
    before: &'a Files,
    after: &'a Files,
) -> impl Iterator<Item = (&'a ProjectPath, Option<&'a File>, Option<&'a File>)> {
    let paths: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    paths.into_iter().map(|path| (path, before.get(path), after.get(path))).filter(|(_, old, new)| old != new)
}

pub fn compare(before: &Files, after: &Files) -> Vec<FileChange> {
    let describe = |(path, old, new): (&ProjectPath, Option<&File>, Option<&File>)| {
        let change = match (old, new) {
            (None, _) => Change::Added,
            (_, None) => Change::Removed,
            _ => Change::Modified,
        };
        let diff = LineDiff::of(old, new);
        let (mut added, mut removed) = (0, 0);
        for op in diff.iter().flat_map(|diff| &diff.ops).filter(|op| op.tag() != DiffTag::Equal) {
            added += op.new_range().len() as u32;
            removed += op.old_range().len() as u32;
        }
        FileChange { path: path.clone(), change, binary: diff.is_none(), added, removed }
    };
    differences(before, after).map(describe).collect()
}

/// The change to one text, with enough lines around it for a reader who has not seen the file.
pub fn for_review(old: &str, new: &str) -> String {
    similar::TextDiff::from_lines(old, new).unified_diff().context_radius(12).to_string()
}

/// A file's text, or `None` if it is binary. An absent file is empty.
fn text(file: Option<&File>) -> Option<&str> {
    file.map_or(Some(""), File::text).filter(|text| !text.contains('\0'))
}

struct LineDiff<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    ops: Vec<DiffOp>,
}

impl<'a> LineDiff<'a> {
    /// `None` if either side is binary. As in git, only `\n` ends a line.
    fn of(old: Option<&'a File>, new: Option<&'a File>) -> Option<Self> {
        Some(Self::between(text(old)?, text(new)?))
    }

    fn between(old: &'a str, new: &'a str) -> Self {
        let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let ops = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        Self { old, new, ops }
    }
}
