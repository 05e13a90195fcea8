//! Three-way merges that lose neither side.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::TextMerge;
use ts_rs::TS;

use super::differences;
use crate::text::encoding_of;
use crate::{File, Files, ProjectPath, edits, links, sha256};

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
    let text = file.decoded().filter(|text| MARKERS.iter().any(|marker| text.contains(marker)));
    text.unwrap_or_default().split(['\r', '\n']).filter(|line| MARKERS.contains(line)).count()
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
        if file_above.is_some() || is_folder {
            return self.set_aside(path, file_above, new, "A file, link or folder of yours is in its way.");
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
            self.set_aside(path, None, new, "Both sides changed it, and one is not a plain file.");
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
        } else if let Some((bytes, is_clean)) = merge_lines(base, yours, new) {
            if !is_clean {
                self.conflict(
                    path,
                    "Both sides changed the same lines. Both are between <<<<<<< and >>>>>>>.",
                );
            }
            bytes.into()
        } else {
            return self.set_aside(
                path,
                None,
                new,
                "Both sides changed it, and it is not text in one encoding.",
            );
        };
        self.files.insert(path.clone(), File { bytes, executable, private, link: false });
    }

    /// Keeps the project's file under a name that differs at `end`, or else at its own end. The hash makes
    /// a name that nothing else has.
    fn set_aside(&mut self, path: &ProjectPath, end: Option<usize>, new: &File, why: &str) {
        let (head, rest) = path.as_str().split_at(end.unwrap_or(path.as_str().len()));
        let aside = ProjectPath::new(format!("{head}{ASIDE}{}{rest}", &sha256(&new.bytes)[..ASIDE_DIGITS]));
        let aside = aside.expect("a longer name is still inside the project");
        self.conflict(path, format!("{why} Yours is kept; the project's is {aside}."));
        self.files.insert(aside, new.clone());
    }
}

/// The merged bytes, and whether they are free of conflicts. `None` unless all sides are text in one encoding.
fn merge_lines(base: Option<&File>, yours: &File, new: &File) -> Option<(Vec<u8>, bool)> {
    let empty = File::new("");
    let sides = [base.unwrap_or(&empty), yours, new];
    let mut encodings =
        sides.iter().filter(|file| !file.bytes.is_ascii()).map(|file| encoding_of(&file.bytes).0);
    let first = encodings.next();
    let [base_text, your_text, new_text] = sides.map(File::decoded);
    let texts = [base_text?, your_text?, new_text.filter(|_| encodings.all(|other| Some(other) == first))?];
    // An editor, or git on Windows, may have changed every line's end. That is no edit to conflict with.
    let [was_crlf, is_crlf, becomes_crlf] = texts.each_ref().map(|text| text.contains("\r\n"));
    let [base_text, your_text, new_text] =
        texts.map(|text| text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n"));
    let mut merge = TextMerge::from_lines(base_text.as_str(), your_text.as_str(), new_text.as_str());
    let text = merge.labels("before", "yours", "tenon").to_string();
    let follows_new = (is_crlf == was_crlf && becomes_crlf != was_crlf)
        || (yours.bytes.is_ascii() && first.is_some_and(|encoding| encoding != encoding_of(&yours.bytes).0));
    let bytes = edits::save("", Some(if follows_new { new } else { yours }), &text).ok()?;
    Some((bytes, !merge.is_conflicted()))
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
            (base, Some("A\rb\rc\r"), Some("a\nb\nC\n"), Some("A\rb\rC\r"), false),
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
    fn a_merge_keeps_the_encoding_the_mark_and_each_lines_end() {
        let wide = |text: &str| -> Vec<u8> {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        };
        let latin = |text: &str| [b"# coding: latin-1\n# caf\xe9\n", text.as_bytes()].concat();
        let marked = |text: &str| format!("\u{feff}{text}").into_bytes();
        for encode in [wide, latin, marked] {
            let [base, yours, new, both, other] = [
                "a\r\nb\r\nc\r\n",
                "a\r\nb\r\nc\r\nd\n",
                "A\r\nb\r\nc\r\n",
                "A\r\nb\r\nc\r\nd\n",
                "X\r\nb\r\nc\r\n",
            ]
            .map(|text| Files::from_iter([(ProjectPath::new("f").unwrap(), File::new(encode(text)))]));
            assert_eq!(merge(&base, &yours, &new), Merged { files: both, conflicts: Vec::new() });
            let clash = merge(&base, &other, &new).files;
            assert_eq!((clash.len(), unresolved(&clash, &base).len()), (1, 1));
            assert!(!clash.decoded("f").unwrap().contains('\u{feff}'));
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
            ("a", &marked.replace('\n', ""), 1),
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
