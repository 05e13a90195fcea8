//! Finds the code in an interface that a model wrote carelessly, which saves asking for it again.

use super::PlannedFile;

/// No sentence that leads up to a signature is longer.
const MOST_WORDS: usize = 30;
const OWNERS: [&str; 5] = ["class", "struct", "trait", "impl", "method"];

impl PlannedFile {
    /// Drops the words before an interface that is not valid code, and the marks around it, if that makes it valid.
    pub(super) fn mend_interface(&mut self) {
        if self.interface_fault().is_none() {
            return;
        }
        let text = self.interface.trim_end_matches(['.', '`', '\'', ' ']);
        // Only a plain sentence is dropped: no line of code, no other declaration, and no type that owns this one.
        let lead = &text[..text.find(['(', '{', '\n']).unwrap_or(0)];
        let lead = if lead.split(' ').any(|word| OWNERS.contains(&word)) { "" } else { lead };
        let words = lead.match_indices([' ', '`', '\'']).map(|(at, _)| at + 1);
        let mended = std::iter::once(0).chain(words).take(MOST_WORDS).find_map(|start| {
            let file = Self { interface: with_bodies(text[start..].trim_start()), ..self.clone() };
            (file.interface_fault().is_none() && !file.names().is_empty()).then_some(file)
        });
        if let Some(file) = mended {
            *self = file;
        }
    }
}

/// In Python, a signature without its colon does not parse.
fn with_bodies(code: &str) -> String {
    let whole = |line: &str| {
        let is_signature = line.trim_start().trim_start_matches("async ").starts_with("def ");
        let is_bare = is_signature && line.rsplit_once(')').is_some_and(|(_, end)| !end.contains(':'));
        format!("{}{}", line.trim_end(), if is_bare { ": ..." } else { "" })
    };
    code.lines().map(whole).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn mended(path: &str, interface: &str) -> String {
        let file = json!({ "path": path, "interface": interface, "requirements": ["R1"] });
        let mut file: PlannedFile = serde_json::from_value(file).unwrap();
        file.mend_interface();
        file.interface
    }

    #[test]
    fn a_signature_is_taken_out_of_its_sentence() {
        for written in [
            "The function's signature is: def area(side: int) -> list[int].",
            "It has `def area(side: int) -> list[int]`",
            "def area(side: int) -> list[int]",
        ] {
            assert_eq!(mended("a.py", written), "def area(side: int) -> list[int]: ...", "{written}");
        }
        assert_eq!(mended("a.py", "def a()\nasync def b(x: int)"), "def a(): ...\nasync def b(x: int): ...");
        assert_eq!(mended("a.rs", "It offers: pub fn area(side: u8) -> u8;"), "pub fn area(side: u8) -> u8;");
    }

    #[test]
    fn nothing_is_guessed_or_lost() {
        for written in [
            "It has a function area(side).",
            "It has def area(side) and def volume(side)",
            "class Shape with the method def area(self)",
            "from math import pi\nIt has def area(side)",
            "def area(side): ...",
            "",
        ] {
            assert_eq!(mended("a.py", written), written);
        }
    }
}
