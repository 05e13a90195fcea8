//! Names that every system can hold.

use std::collections::HashMap;

use itertools::Itertools as _;
use unicode_normalization::UnicodeNormalization as _;

use crate::{Code, ErrorAction, File, Files, Finding, ProjectPath, Result, links};

/// Refuses files that Windows, or a disk that ignores case, could not hold as they are.
pub fn check_names(files: &Files) -> Result<()> {
    check_new_names(files, &Files::new())
}

/// The same, for a folder that already holds `present`: those names are not held against it.
pub fn check_new_names(files: &Files, present: &Files) -> Result<()> {
    check_safe(files, present)?;
    let message = "Nothing was written, because some names cannot be used on every system.";
    let hint = "Rename those files. `tenon export ID --zip FILE` keeps any such name.";
    refuse(unportable(files, present), message, hint)
}

/// The names that Windows, or a disk that ignores case, could not hold beside those that are `present`.
pub fn unportable<'a>(files: &'a Files, present: &Files) -> Vec<Finding> {
    let (old, new): (Vec<_>, Vec<_>) = files.keys().partition(|path| present.contains_key(*path));
    let mut seen = HashMap::new();
    for path in old {
        clash(path, &mut seen);
    }
    let finding = |path: &'a ProjectPath| {
        let fault = clash(path, &mut seen).or_else(|| path.as_str().split('/').find_map(fault))?;
        Some(Finding::error("names", fault).in_file(path))
    };
    new.into_iter().filter_map(finding).collect()
}

/// Refuses what would do harm, or could not exist, wherever it was unpacked. What is `present` may stay.
pub(super) fn check_safe(files: &Files, present: &Files) -> Result<()> {
    let hazard = |(path, file): (&ProjectPath, &File)| {
        let is_gits = |name: &str| {
            // Windows drops what follows a colon, and the dots and spaces at a name's end.
            let name = name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' ']);
            name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
        };
        let hazard = if !present.contains_key(path) && path.as_str().split('/').any(is_gits) {
            // A hook or a setting written there would run at the user's next git command.
            "That name belongs to git.".into()
        } else if links::inside(files, path.as_str()).next().is_some() {
            format!("{path} is both a file and a folder.")
        } else if file.link && !file.text().is_some_and(|target| links::is_contained(path.as_str(), target)) {
            "That link leads out of the project.".into()
        } else {
            return None;
        };
        Some(Finding::error("names", hazard).in_file(path))
    };
    let message = "Nothing was written, because some names cannot be used.";
    refuse(files.iter().filter_map(hazard).collect(), message, "Rename or remove those files, and try again.")
}

fn refuse(findings: Vec<Finding>, message: &str, hint: &str) -> Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    Err(Code::UnportableNames
        .error(message, hint)
        .with_action(ErrorAction::ExportZip)
        .with_findings(findings))
}

/// Records the path and its folders, and says which earlier name one of them would collide with.
fn clash<'a>(path: &'a ProjectPath, seen: &mut HashMap<String, (&'a str, bool)>) -> Option<String> {
    let path = path.as_str();
    let folders = path.match_indices('/').map(|(end, _)| (&path[..end], true));
    folders.chain([(path, false)]).find_map(|entry| {
        let folded = entry.0.nfd().flat_map(char::to_lowercase).collect();
        match *seen.entry(folded).or_insert(entry) {
            first if first == entry => None,
            (name, _) => Some(format!("{} and {name} are one name on Windows or macOS.", entry.0)),
        }
    })
}

fn fault(name: &str) -> Option<String> {
    if let Some(sign) = name.chars().find(|sign| "<>:\"|?*".contains(*sign)) {
        Some(format!("Windows does not allow {sign} in a name."))
    } else if name.ends_with(['.', ' ']) {
        Some("Windows does not allow a name to end in a dot or a space.".into())
    } else if is_device(name) {
        Some(format!("Windows reserves the name {name} for a device."))
    } else if name.len() > 255 {
        Some("A name cannot be longer than 255 bytes.".into())
    } else {
        None
    }
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|number| number.chars().count() == 1 && "123456789¹²³".contains(number))
}

/// A project's name as the name of a folder, or of a file before its extension.
pub fn file_stem(name: &str) -> String {
    let name: String = name.nfc().flat_map(char::to_lowercase).take(60).collect();
    let is_gap =
        |c: char| !(c.is_alphanumeric() || c == '_' || unicode_normalization::char::is_combining_mark(c));
    match name.split(is_gap).filter(|word| !word.is_empty()).join("-") {
        stem if stem.is_empty() => "project".into(),
        stem if is_device(&stem) => format!("{stem}-project"),
        stem => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(paths: &[&str]) -> Files {
        Files::of(paths.iter().map(|path| (*path, ""))).unwrap()
    }

    #[test]
    fn names_that_some_system_cannot_hold_are_refused() {
        let long = "é".repeat(128);
        let cases: [&[&str]; 12] = [
            &["src/aux.py"],
            &["COM1/x"],
            &["nul .tar.gz"],
            &["what?.md"],
            &["ab:c"],
            &["dot./x"],
            &[&long],
            &[".Git/hooks/pre-commit"],
            &["README.md", "Readme.md"],
            &["Src/a", "src/b"],
            &["caf\u{e9}", "cafe\u{301}"],
            &["a", "a/b"],
        ];
        for paths in cases {
            assert_eq!(check_names(&files(paths)).unwrap_err().findings.len(), 1, "{paths:?}");
        }
        check_names(&files(&["auxiliary.py", "com10", ".gitignore", "src/a", "src/b", "日本 語.txt"]))
            .unwrap();
    }

    #[test]
    fn a_name_that_is_already_in_the_folder_is_not_held_against_it() {
        let present = files(&["aux.c", "b.txt"]);
        check_new_names(&files(&["aux.c", "b.txt", "c.txt"]), &present).unwrap();
        assert!(check_new_names(&files(&["B.txt", "b.txt"]), &present).is_err());
    }

    #[test]
    fn any_name_gives_a_usable_stem() {
        let cases = [
            ("My App: v2", "my-app-v2"),
            ("../..", "project"),
            ("Con", "con-project"),
            ("天気 Café", "天気-café"),
        ];
        for (name, stem) in cases {
            assert_eq!(file_stem(name), stem);
        }
    }
}
