//! In a project that Tenon did not make, tests lose the requirement ids in their names, and the receipt lists them.

use itertools::Itertools as _;
use regex::{Captures, Regex, regex};

use super::{Requirement, requirements_of};
use crate::ProjectPath;
use crate::syntax;

/// `text` with no id in the name of a test or suite that `before` lacks. Each requirement is given its tests.
pub fn without_ids(path: &ProjectPath, before: &str, text: &str, requirements: &mut [Requirement]) -> String {
    let (old, new) = (syntax::tests(path.as_str(), before), syntax::tests(path.as_str(), text));
    let old_names = old.iter().flat_map(|test| test.full_name.split(" > ")).collect_vec();
    let mut taken = new.iter().map(|test| test.full_name.clone()).collect_vec();
    let mut renamed: Vec<(&str, String)> = Vec::new();
    for test in &new {
        let (mut ids, mut scope, mut last) = (Vec::new(), String::new(), test.name.clone());
        for name in test.full_name.split(" > ") {
            let own = if old_names.contains(&name) { Vec::new() } else { requirements_of(name) };
            last = match renamed.iter().find(|(from, _)| *from == name) {
                Some((_, to)) => to.clone(),
                None if own.iter().any(|id| requirements.iter().any(|it| it.id == *id)) => {
                    // A second function or class of one name would silently take the place of the first.
                    let is_free = |name: &String| {
                        let whole = format!("{scope}{name}");
                        !taken.iter().any(|it| *it == whole || it.starts_with(&format!("{whole} > ")))
                    };
                    let plain = plain(name);
                    let numbered = (2..).map(|number| format!("{plain}{}{number}", separator(&plain)));
                    let free = [plain.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
                    taken.push(format!("{scope}{free}"));
                    renamed.push((name, free.clone()));
                    free
                }
                None => name.into(),
            };
            ids.extend(own);
            scope = format!("{scope}{last} > ");
        }
        for requirement in requirements.iter_mut().filter(|it| ids.contains(&it.id)) {
            requirement.tests = requirement.tests.iter().chain([&last]).unique().cloned().collect();
            requirement.test_files = requirement.test_files.iter().chain([path]).unique().cloned().collect();
        }
    }
    renamed.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
    let pattern = renamed.iter().map(|(from, _)| regex::escape(from)).join("|");
    let Some(names) = Regex::new(&format!(r#"(^|\W)({pattern})(\s*[(:{{]|["'`]|\s*$)"#))
        .ok()
        .filter(|_| !renamed.is_empty())
    else {
        return text.into();
    };
    let rename = |found: &Captures| {
        let to = renamed.iter().find(|(from, _)| *from == &found[2]).map_or(&found[2], |(_, to)| to);
        format!("{}{to}{}", &found[1], &found[3])
    };
    text.split_inclusive('\n').map(|line| names.replace_all(line, rename)).collect()
}

fn separator(name: &str) -> &'static str {
    [" ", "_"].into_iter().find(|mark| name.contains(mark)).unwrap_or("")
}

/// `test_r1_empty` as `test_empty`, `TestR1Empty` as `TestEmpty`, `r1IsEmpty` as `isEmpty`, "R1: empty" as "empty".
fn plain(name: &str) -> String {
    let ids =
        regex!(r"(^|[\W_\d]|\p{Ll})[(\[]?(R\d+|(?:\b|_)r\d+)((?:[ ,_&+]|and|And)*[rR]\d+)*[)\]]?[ :_.-]*");
    let Some(found) = ids.captures(name) else { return name.into() };
    let whole = found.get_match();
    let (mut head, rest) = (name[..whole.start()].to_owned() + &found[1], &name[whole.end()..]);
    head.truncate(head.trim_end_matches(['(', '[']).len());
    if found[2].starts_with('_') {
        head.push('_');
    }
    match (&*head, rest.chars().next()) {
        ("" | "test_", None) => head + "behaviour",
        ("Test" | "test", None) => head + "Behaviour",
        (_, None) => head.trim_end_matches([' ', '_', '-', ':']).into(),
        ("", Some(first)) if name.starts_with('r') && !rest.contains(' ') => {
            let start = if first.is_ascii_digit() {
                format!("case_{first}")
            } else {
                first.to_lowercase().to_string()
            };
            start + &rest[first.len_utf8()..]
        }
        _ => head + rest,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_loses_its_ids_and_keeps_its_style() {
        for (name, expected) in [
            ("test_r1_empty", "test_empty"),
            ("test_r1_r12_empty", "test_empty"),
            ("test_R1_and_R2_empty", "test_empty"),
            ("test_parser2_r3", "test_parser2"),
            ("test_r1", "test_behaviour"),
            ("TestR1Empty", "TestEmpty"),
            ("TestR1", "TestBehaviour"),
            ("TestR2_Empty", "TestEmpty"),
            ("r1IsEmpty", "isEmpty"),
            ("r1_404_is_kept", "case_404_is_kept"),
            ("R1_Empty", "Empty"),
            ("R1: Keeps an R2", "Keeps an R2"),
            ("is empty (R1)", "is empty"),
            ("[R1, R2] is empty", "is empty"),
        ] {
            assert_eq!(plain(name), expected, "{name}");
        }
    }

    #[test]
    fn new_tests_are_renamed_apart_and_listed_and_old_ones_are_left() {
        let before = "def test_r1_score():\n    assert r(1)\n\n\ndef test_edge():\n    assert f(0)\n";
        let added = "\n\ndef test_r1_edge():\n    assert f(1)\n\n\nclass TestR2Sums:\n    def test_two(self):\n        assert f(2)\n";
        let mut requirements = ["R1", "R2"].map(|id| Requirement { id: id.into(), ..Requirement::default() });
        let path = ProjectPath::new("test_a.py").unwrap();
        let text = without_ids(&path, before, &format!("{before}{added}"), &mut requirements);
        let renamed = added.replace("test_r1_edge", "test_edge_2").replace("TestR2Sums", "TestSums");
        assert_eq!(text, format!("{before}{renamed}"));
        assert_eq!(requirements.each_ref().map(|it| it.tests.join(" ")), ["test_edge_2", "test_two"]);
        assert_eq!(requirements[0].test_files, [path]);
    }
}
