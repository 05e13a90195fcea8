//! Three-way merges that lose neither side.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::TextMerge;
use ts_rs::TS;

use super::{differences, text};
use crate::{File, Files, ProjectPath, links, sha256};

/// The lines that open and close a conflict in a text.
const MARKERS: [&str; 2] = ["<<<<<<< yours", ">>>>>>> tenon"];
/// What follows the name of a file that was set aside, before the start of its hash.
const ASIDE: &str = ".tenon-";
const ASIDE_DIGITS: usize = 8;

/// A file that both sides changed in ways that do not fit together.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(rename = "MergeConflict")]
pub struct Conflict {
    pub path: ProjectPath,
    /// What happened, and where each side is now.
    pub detail: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merged {
    pub files: Files,
    pub conflicts: Vec<Conflict>,
}

/// Brings the changes from `base` to `new` into the user's files, `yours`, which also came from `base`.
pub fn merge(base: &Files, yours: &Files, new: &Files) -> Merged {
    let mut merged = Merged { files: yours.clone(), conflicts: Vec::new() };
    // Removals come first, so that a file can give its name to a folder.
    let (removed, written): (Vec<_>, Vec<_>) = differences(base, new).partition(|(.., new)| new.is_none());
    for (path, base, new) in removed.into_iter().chain(written) {
        match (yours.get(path), new) {
            (yours, new) if yours == new => {}
            (yours, None) if File::same(yours, base) => drop(merged.files.remove(path)),
            (_, None) => merged.conflict(path, "You changed it and the project removed it. Yours is kept."),
            (None, new) if File::same(base, new) => {}
            (None, Some(new)) => merged.add(path, new, base.is_some()),
            (Some(yours), Some(new)) if yours.link || new.link => merged.choose(path, base, yours, new),
            (Some(yours), Some(new)) => merged.combine(path, base, yours, new),
        }
    }
    merged.conflicts.sort_by(|a, b| a.path.cmp(&b.path));
    merged
}

/// The conflicts that earlier merges left in `files`: markers, and files that were set aside.
///
/// Whatever looks like one in `original`, the project's first files, is the project's own text.
pub fn unresolved(files: &Files, original: &Files) -> Vec<Conflict> {
    let conflict = |(path, file): (&ProjectPath, &File)| {
        if let Some(yours) = set_aside_from(path.as_str()).filter(|_| !original.contains_key(path)) {
            let detail = format!("Take what you want from the project's side, and then remove {path}.");
            return Some(Conflict { path: yours, detail });
        }
        let detail = "It still has both sides between <<<<<<< and >>>>>>>.";
        let found = markers(file);
        (found > 0 && found > original.get(path).map_or(0, markers))
            .then(|| Conflict { path: path.clone(), detail: detail.into() })
    };
    files.iter().filter_map(conflict).collect()
}

fn markers(file: &File) -> usize {
    let text = file.text().filter(|text| MARKERS.iter().any(|marker| text.contains(marker)));
    text.unwrap_or_default().lines().filter(|line| MARKERS.contains(line)).count()
}

/// The path that a file had before a merge set it, or its folder, aside.
pub fn set_aside_from(path: &str) -> Option<ProjectPath> {
    let (head, tail) = path.rsplit_once(ASIDE)?;
    let (hash, rest) = tail.split_at_checked(ASIDE_DIGITS)?;
    let is_aside =
        hash.bytes().all(|digit| digit.is_ascii_hexdigit()) && (rest.is_empty() || rest.starts_with('/'));
    ProjectPath::new(format!("{head}{rest}")).ok().filter(|_| is_aside)
}

impl Merged {
    fn conflict(&mut self, path: &ProjectPath, detail: impl Into<String>) {
        self.conflicts.push(Conflict { path: path.clone(), detail: detail.into() });
    }

    fn add(&mut self, path: &ProjectPath, new: &File, was_removed: bool) {
        let name = path.as_str();
        let file_above =
            name.match_indices('/').map(|(end, _)| end).find(|end| self.files.contains_key(&name[..*end]));
        let is_folder = links::inside(&self.files, name).next().is_some();
        if let Some(end) = file_above.or(is_folder.then_some(name.len())) {
            return self.set_aside(path, end, new, "A file, link or folder of yours is in its way.");
        }
        self.files.insert(path.clone(), new.clone());
        if was_removed {
            self.conflict(path, "You removed it and the project changed it. The project's is back.");
        }
    }

    /// A link has no lines to merge, so one side must have left it alone.
    fn choose(&mut self, path: &ProjectPath, base: Option<&File>, yours: &File, new: &File) {
        if File::same(base, Some(yours)) {
            self.files.insert(path.clone(), new.clone());
        } else if base.is_none_or(|base| (base.link, &base.bytes) != (new.link, &new.bytes)) {
            self.set_aside(
                path,
                path.as_str().len(),
                new,
                "Both sides changed it, and one is not a plain file.",
            );
        }
    }

    fn combine(&mut self, path: &ProjectPath, base: Option<&File>, yours: &File, new: &File) {
        let base = base.filter(|base| !base.link);
        let private = yours.private || new.private;
        let you_set_mode = base.map_or(yours.executable, |base| base.executable != yours.executable);
        let executable = if you_set_mode { yours.executable } else { new.executable };
        let is_base = |file: &File| base.is_some_and(|base| base.bytes == file.bytes);
        let bytes = if is_base(yours) {
            new.bytes.clone()
        } else if is_base(new) || new.bytes == yours.bytes {
            yours.bytes.clone()
        } else if let (Some(base), Some(yours), Some(new)) = (text(base), text(Some(yours)), text(Some(new)))
        {
            let (text, is_clean) = merge_lines(base, yours, new);
            if !is_clean {
                self.conflict(
                    path,
                    "Both sides changed the same lines. Both are between <<<<<<< and >>>>>>>.",
                );
            }
            text.into()
        } else {
            return self.set_aside(
                path,
                path.as_str().len(),
                new,
                "Both sides changed it, and it is not text.",
            );
        };
        self.files.insert(path.clone(), File { bytes, executable, private, link: false });
    }

    /// Keeps the project's file under a name that differs at `end`. The hash makes a name that nothing else has.
    fn set_aside(&mut self, path: &ProjectPath, end: usize, new: &File, why: &str) {
        let (head, rest) = path.as_str().split_at(end);
        let aside = ProjectPath::new(format!("{head}{ASIDE}{}{rest}", &sha256(&new.bytes)[..ASIDE_DIGITS]));
        let aside = aside.expect("a longer name is still inside the project");
        self.conflict(path, format!("{why} Yours is kept; the project's is {aside}."));
        self.files.insert(aside, new.clone());
    }
}

fn merge_lines(base: &str, yours: &str, new: &str) -> (String, bool) {
    // An editor, or git on Windows, may have changed every line's end. That is no edit to conflict with.
    let is_crlf =
        |text: &str| text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
    let crlf = if is_crlf(yours) == is_crlf(base) { is_crlf(new) } else { is_crlf(yours) };
    let [base, yours, new] = [base, yours, new]
        .map(|text| if is_crlf(text) { text.replace("\r\n", "\n") } else { text.to_owned() });
    let mut merge = TextMerge::from_lines(base.as_str(), yours.as_str(), new.as_str());
    let text = merge.labels("before", "yours", "tenon").to_string();
    (if crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }, !merge.is_conflicted())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Merges one file, and gives its text and whether it conflicts.
    fn one(base: Option<&str>, yours: Option<&str>, new: Option<&str>) -> (Option<String>, bool) {
        let files = |text: Option<&str>| Files::of(text.map(|text| ("f", text))).unwrap();
        let merged = merge(&files(base), &files(yours), &files(new));
        (merged.files.text("f").map(Into::into), !merged.conflicts.is_empty())
    }

    #[test]
    fn each_side_keeps_its_changes() {
        let base = Some("a\nb\nc\n");
        let cases = [
            (base, Some("A\nb\nc\n"), Some("a\nb\nC\n"), Some("A\nb\nC\n"), false),
            (base, Some("A\r\nb\r\nc\r\n"), Some("a\nb\nC\n"), Some("A\r\nb\r\nC\r\n"), false),
            (base, base, None, None, false),
            (base, None, base, None, false),
            (None, Some("mine"), None, Some("mine"), false),
            (base, Some("mine"), None, Some("mine"), true),
            (base, None, Some("new"), Some("new"), true),
            (None, Some("x"), Some("y"), Some("<<<<<<< yours\nx\n=======\ny\n>>>>>>> tenon\n"), true),
        ];
        for (base, yours, new, text, conflicts) in cases {
            assert_eq!(one(base, yours, new), (text.map(Into::into), conflicts), "{yours:?} {new:?}");
        }
    }

    #[test]
    fn what_cannot_be_merged_is_kept_beside_yours() {
        let base = Files::of([("logo", "\0a")]).unwrap();
        let yours = Files::of([("logo", "\0b"), ("docs", "file"), ("lib/x", "folder")]).unwrap();
        let new = Files::of([("logo", "\0c"), ("docs/a", "1"), ("lib", "2")]).unwrap();
        let merged = merge(&base, &yours, &new);
        assert_eq!((merged.conflicts.len(), merged.files.len()), (3, 6));
        assert!(yours.iter().all(|(path, file)| merged.files[path] == *file));
        assert!(new.values().all(|file| merged.files.values().any(|kept| kept == file)));
        crate::archive::check_names(&merged.files).unwrap();
        let paths = |conflicts: &[Conflict]| conflicts.iter().map(|it| it.path.clone()).collect::<Vec<_>>();
        assert_eq!(paths(&unresolved(&merged.files, &base)), paths(&merged.conflicts));
    }

    #[test]
    fn only_markers_that_a_merge_left_are_unresolved() {
        let marked = "<<<<<<< yours\r\nx\r\n=======\r\ny\r\n>>>>>>> tenon\r\n";
        let original = Files::of([("manual", marked)]).unwrap();
        let cases = [
            ("a", marked, 1),
            ("a", "x\n>>>>>>> tenon\n", 1),
            ("a", "<<<<<<< HEAD\nsee `<<<<<<< yours`\n", 0),
            ("a.tenon-export", "", 0),
            ("manual", marked, 0),
            ("manual", &marked.repeat(2), 1),
        ];
        for (path, text, count) in cases {
            assert_eq!(
                unresolved(&Files::of([(path, text)]).unwrap(), &original).len(),
                count,
                "{path} {text:?}"
            );
        }
    }

    #[test]
    fn a_mode_and_an_edit_combine_and_a_file_may_become_a_folder() {
        let base = Files::of([("run", "1"), ("z/old", "1")]).unwrap();
        let mut yours = base.clone();
        yours.get_mut("run").unwrap().executable = true;
        let mut new = Files::of([("run", "2"), ("z", "file")]).unwrap();
        let merged = merge(&base, &yours, &new);
        new.get_mut("run").unwrap().executable = true;
        assert_eq!(merged, Merged { files: new, conflicts: Vec::new() });
    }
}
