//! Reads what a linter printed, and finds the complaints that a change brought.

use std::fmt;

use regex::regex;

use crate::{Files, ProjectPath};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Complaint {
    path: ProjectPath,
    line: usize,
    text: String,
    /// The line that it is about, by which it is known after that has moved.
    code: String,
}

impl fmt::Display for Complaint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.line, self.text)
    }
}

impl Complaint {
    /// Those in `output` that are about `paths`, which lie in `folder` for the linter.
    pub fn read(output: &str, folder: &str, files: &Files, paths: &[ProjectPath]) -> Vec<Self> {
        // What follows a path in `a.py:3:1: text` and `A.cs(3,1): text`, or stands under one in `  3:1  text`.
        let place = regex!(r"^(?:[:(]|\s+)(?<line>\d+)(?:[:,]\d+)*\)?[:\s]\s*(?<text>\S.*)");
        let mut heading = None;
        let complaint = |whole: &str| {
            let line = whole.strip_prefix(folder).map_or(whole, |rest| rest.trim_start_matches(['/', '\\']));
            let line = line.trim_start_matches("./");
            let (path, rest) = if line.starts_with(char::is_whitespace) {
                (heading?, line)
            } else {
                let slashed = line.replace('\\', "/");
                heading = paths.iter().find(|path| path.as_str() == slashed);
                let named = paths.iter().filter(|path| slashed.starts_with(path.as_str()));
                let path = named.max_by_key(|path| path.as_str().len())?;
                (path, &line[path.as_str().len()..])
            };
            let groups = place.captures(rest)?;
            let line: usize = groups["line"].parse().ok()?;
            let source = files.decoded(path.as_str())?;
            let code = source.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim().to_owned();
            Some(Self { path: path.clone(), line, text: crate::text::one_line(&groups["text"]), code })
        };
        output.lines().filter_map(complaint).collect()
    }

    /// Those of `now` that are left once each of `before` has excused one like it.
    pub fn new_among(mut now: Vec<Self>, mut before: Vec<Self>) -> Vec<Self> {
        // A text may hold the number of another line, or a length.
        let kind = |it: &Self| (it.path.clone(), it.text.replace(|c: char| c.is_ascii_digit(), ""));
        let rule = |it: &Self| it.text.split(' ').next().map(String::from);
        for needs_same_code in [true, false] {
            now.retain(|new| {
                let is_like = |old: &Self| {
                    (old.code == new.code || !needs_same_code)
                        && kind(old) == kind(new)
                        && rule(old) == rule(new)
                };
                before.iter().position(is_like).map(|index| before.remove(index)).is_none()
            });
        }
        now
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::files;
    use super::*;

    fn read(output: &str, source: &str) -> Vec<Complaint> {
        Complaint::read(output, "/p", &files(&[("a/b.c", source)]), &[ProjectPath::new("a/b.c").unwrap()])
    }

    #[test]
    fn the_usual_forms_are_read_and_other_files_are_left_out() {
        for output in [
            "a/b.c:2:7: bad thing\nb.c:1:1: other\na/b.cc:1: other",
            "./a/b.c:2: bad thing",
            "/p/a/b.c(2,7): bad thing",
            "/p/a/b.c\n  2:7  bad   thing\n\n/p/c.c\n  1:1  other",
        ] {
            let found = Vec::from_iter(read(output, "").iter().map(ToString::to_string));
            assert_eq!(found, ["a/b.c:2: bad thing"], "{output}");
        }
    }

    #[test]
    fn a_complaint_that_only_moved_is_not_new() {
        let before = read("a/b.c:1: E1 long (90)\na/b.c:2: E2 odd", "old\nwas");
        let now = read("a/b.c:1: E1 long (95)\na/b.c:2: E1 long (90)\na/b.c:3: E2 odd", "new\nold\nis");
        let new = Vec::from_iter(Complaint::new_among(now, before).iter().map(ToString::to_string));
        assert_eq!(new, ["a/b.c:1: E1 long (95)"]);
    }
}
