//! What an earlier version saved must still open. The plan says where a change touches that, and a test shows it.

use std::collections::BTreeMap;

use itertools::Itertools as _;
use regex::regex;

use super::Analysis;
use crate::changes::differences;
use crate::paths::PathClass;
use crate::verdict::Requirement;
use crate::{File, Files, ProjectPath};

/// Starts the requirement that goes with a change to how data is stored.
const OLD_DATA_OPENS: &str = "Data that the code saved before this change still opens, whole: ";

impl Requirement {
    pub(super) fn is_of_old_data(&self) -> bool {
        self.text.starts_with(OLD_DATA_OPENS)
    }
}

impl Analysis {
    /// The requirement, with no id, that `stored_data` calls for and that the plan lacks.
    pub fn old_data_requirement(&self) -> Option<Requirement> {
        let data = self
            .stored_data
            .as_ref()
            .filter(|_| !self.requirements.iter().any(Requirement::is_of_old_data))?;
        Some(Requirement { text: format!("{OLD_DATA_OPENS}{data}"), ..Requirement::default() })
    }
}

/// The SQL tables that the code now defines otherwise, each as the file that does so and the earlier definition.
/// A plan may have overlooked them.
pub fn altered_tables(before: &Files, after: &Files) -> Vec<(ProjectPath, String)> {
    let changed = differences(before, after).filter(|(path, ..)| {
        PathClass::of(path.as_str()) == PathClass::Source || path.extension() == Some("sql")
    });
    let changed = changed.collect_vec();
    let old = BTreeMap::from_iter(changed.iter().flat_map(|(_, old, _)| tables(*old)));
    let bare = |definition: &str| definition.to_lowercase().replace([' ', '"', '\'', '+'], "");
    let mut altered = Vec::new();
    for (path, _, new) in changed {
        let earlier = tables(new)
            .into_iter()
            .filter_map(|(name, is)| old.get(&name).filter(|was| bare(was) != bare(&is)));
        altered.extend(earlier.map(|was| (path.clone(), was.clone())));
    }
    altered
}

/// Each table's name, with its definition on one line.
fn tables(file: Option<&File>) -> Vec<(String, String)> {
    let text = file.and_then(File::decoded).unwrap_or_default();
    let starts =
        regex!(r#"(?i)create\s+table\s+(?:if\s+not\s+exists\s+)?["`]?(\w+)["`]?\s*\("#).captures_iter(&text);
    let table = |start: regex::Captures| {
        let (rest, mut depth) = (&text[start.get_match().start()..], 0);
        let end = rest.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ')' && depth == 0
        })?;
        Some((start[1].to_lowercase(), rest[..=end].split_whitespace().join(" ")))
    };
    starts.filter_map(table).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_definition_of_an_earlier_table_counts() {
        let was = "CREATE TABLE IF NOT EXISTS notes (id INTEGER, body VARCHAR(9))";
        let files = |path, sql: &str| Files::of([(path, &*format!("run(\"\"\"{sql}\"\"\")\n"))]).unwrap();
        for (path, now, is_altered) in [
            ("db.py", was.replace("(9)", "(9), done BOOL"), true),
            ("moved.py", was.replace("body", "text"), true),
            ("moved.py", was.replace(", ", ",\n    "), false),
            ("db.py", format!("{was}; create table tags (id)"), false),
            ("tests/test_db.py", was.replace("body", "text"), false),
        ] {
            let expected =
                Vec::from_iter(is_altered.then(|| (ProjectPath::new(path).unwrap(), was.to_owned())));
            assert_eq!(altered_tables(&files("db.py", was), &files(path, &now)), expected, "{now}");
        }
    }
}
