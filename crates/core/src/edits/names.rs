//! File names as models write them.

use regex::regex;

use crate::ProjectPath;

/// The file name that a line consists of, under its decoration: `### src/a.rs`, `**File: [a.py]**:`.
pub(super) fn undecorated(line: &str) -> Option<String> {
    // Routers name folders `[id]` or `(shop)`, and there a bracket is no decoration.
    let plain = regex!(
        r"^[\s#*`]*((?:(?:\[+[\w.-]+\]+|\([\w.-]+\)|[\w.@+-]+)/)+[\w.@+\[\]$-]+\.[a-zA-Z]\w*)[\s*`:]*$"
    );
    if let Some(found) = plain.captures(line).filter(|found| found[1].contains(['[', '('])) {
        return Some(found[1].trim_start_matches("./").into());
    }
    let marks = |c: char| c.is_whitespace() || "#*`'\"[]()<>:=".contains(c);
    let mut name = line.trim().trim_start_matches(['-', '+']).trim_matches(marks);
    if let Some((number, rest)) = name.split_once(". ")
        && number.parse::<u32>().is_ok()
    {
        name = rest.trim_matches(marks);
    }
    let mut labelled = false;
    if let Some((label, rest)) = name.split_once([':', '='])
        && ["file", "filename", "path", "title"].contains(&label.trim_matches(marks).to_lowercase().as_str())
    {
        (name, labelled) = (rest.trim_matches(marks), true);
    }
    let name = name.replace('\\', "/");
    let has_ending = name.rsplit_once('.').is_some_and(|(_, ending)| {
        ending.starts_with(|c: char| c.is_ascii_alphabetic())
            && ending.chars().all(|c| c.is_ascii_alphanumeric())
    });
    let is_name =
        labelled || (has_ending && !name.contains(|c: char| c.is_whitespace() || "`(),;".contains(c)));
    (is_name && !name.is_empty()).then(|| name.trim_start_matches("./").to_owned())
}

/// The file that `name` means: a known one, even if a folder was lost or doubled, or else a new one.
pub fn resolve<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a ProjectPath>,
) -> Result<ProjectPath, String> {
    let known: Vec<&ProjectPath> = known.into_iter().collect();
    if let Some(exact) = known.iter().find(|path| path.as_str() == name) {
        return Ok((*exact).clone());
    }
    let name = undecorated(name).unwrap_or_else(|| name.trim().trim_start_matches("./").to_owned());
    let path = ProjectPath::new(name).map_err(|error| format!("{} {}", error.message, error.hint))?;
    if known.contains(&&path) {
        return Ok(path);
    }
    let mut parts: Vec<&str> = path.as_str().split('/').collect();
    parts.dedup();
    let (single, lost) = (parts.join("/"), format!("/{path}"));
    let meant: Vec<_> =
        known.iter().filter(|known| known.as_str() == single || known.as_str().ends_with(&lost)).collect();
    match meant[..] {
        [] => Ok(path),
        [only] => Ok((*only).clone()),
        [first, second, ..] => Err(format!("{path} could mean {first} or {second}. Give the whole path.")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoration_is_stripped() {
        for line in [
            "### src/a.rs",
            "`src/a.rs`",
            "**File: src/a.rs**",
            "**File:** `src/a.rs`",
            "[src/a.rs]",
            "1. `./src/a.rs`:",
            "FILE: src\\a.rs",
            "title=\"src/a.rs\"",
        ] {
            assert_eq!(undecorated(line).as_deref(), Some("src/a.rs"), "{line}");
        }
        for path in ["[id]/page.tsx", "app/(shop)/[[...slug]]/page.tsx", "pages/[id].tsx"] {
            assert_eq!(undecorated(&format!("### `{path}`")).as_deref(), Some(path));
        }
        assert_eq!(undecorated("File: Makefile").as_deref(), Some("Makefile"));
        for line in ["python", "Here is a.py:", "Done.", "3.11", "print(a.b)", ""] {
            assert_eq!(undecorated(line), None, "{line}");
        }
    }

    #[test]
    fn a_lost_or_doubled_folder_is_resolved_against_known_files() {
        let known =
            ["src/app/a.py", "src/app/b.py", "tests/b.py"].map(|path| ProjectPath::new(path).unwrap());
        for name in ["a.py", "app/a.py", "src/src/app/a.py", "src/app/app/a.py"] {
            assert_eq!(resolve(name, &known).unwrap(), known[0], "{name}");
        }
        assert!(resolve("b.py", &known).unwrap_err().contains("could mean"));
        assert_eq!(resolve("src/c.py", &known).unwrap().as_str(), "src/c.py");
        for name in ["../a.py", "/etc/a.py", "### C:\\a.py"] {
            assert!(resolve(name, &known).is_err(), "{name}");
        }
    }
}
