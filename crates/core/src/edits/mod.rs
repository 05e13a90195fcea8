//! Changes that a model asks for. Each applies whole or not at all.

mod guard;
mod names;
mod reply;
mod save;
mod tags;

pub use guard::check_rewrite;
pub use names::resolve;
pub use reply::{Block, Written, fenced, read_reply};
pub use save::{save, with_same_last_line};

/// Replaces the one place where `search` stands in `text`. The error is addressed to the model.
pub fn replace_once(text: &str, search: &str, replacement: &str) -> Result<String, String> {
    if search.trim().is_empty() {
        return Err("The text to search for is empty. Quote the lines to replace.".into());
    }
    // Models write LF whatever the file uses. `save` puts the file's own endings back.
    let [text, search, replacement] = [text, search, replacement].map(|part| part.replace("\r\n", "\n"));
    let text = text.as_str();
    let Some(start) = text.find(&search) else {
        return Err(not_found(text, &search));
    };
    let next = text.ceil_char_boundary(start + 1);
    if text[next..].contains(&search) {
        return Err("The text to search for stands in several places. Quote more lines around it.".into());
    }
    let edited = format!("{}{replacement}{}", &text[..start], &text[start + search.len()..]);
    guard::check_leftovers(text, &edited)?;
    Ok(edited)
}

/// The same for every place where `search` stands.
pub fn replace_all(text: &str, search: &str, replacement: &str) -> Result<String, String> {
    let [text, search, replacement] = [text, search, replacement].map(|part| part.replace("\r\n", "\n"));
    if search.trim().is_empty() || !text.contains(&search) {
        return replace_once(&text, &search, &replacement);
    }
    let edited = text.replace(&search, &replacement);
    guard::check_leftovers(&text, &edited).map(|()| edited)
}

/// Shows the lines that the model most likely meant, so that its next try can quote them exactly.
fn not_found(text: &str, search: &str) -> String {
    let wanted = search.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let likeness = |index: &usize| (strsim::sorensen_dice(lines[*index].trim(), wanted) * 100.0) as u32;
    let mut message = String::from("The text to search for is not in the file.");
    if let Some(nearest) = (0..lines.len()).rev().max_by_key(likeness).filter(|index| likeness(index) > 50) {
        let end = lines.len().min(nearest + search.lines().count() + 1);
        message += &format!(" The nearest lines are:\n{}", lines[nearest..end].join("\n"));
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_needs_exactly_one_place() {
        assert_eq!(replace_once("a = 1\nb = 2\n", "b = 2", "b = 3").unwrap(), "a = 1\nb = 3\n");
        assert!(replace_once("x\nx\nx\n", "x\nx\n", "y").unwrap_err().contains("several places"));
        assert!(replace_once("a\n", " \n", "y").unwrap_err().contains("empty"));
        let missed = replace_once("def f():\n    return total + 1\n", "return total+2", "").unwrap_err();
        assert!(missed.ends_with("    return total + 1"), "{missed}");
    }

    #[test]
    fn an_edit_matches_whatever_the_line_ends() {
        assert_eq!(replace_once("a\r\nb\nc\r\n", "a\nb\nc", "a\nx\nc").unwrap(), "a\nx\nc\n");
    }

    #[test]
    fn an_edit_leaves_no_marker_or_placeholder_behind() {
        assert!(replace_once("a = 1\n", "a = 1", "a = 2\n>>>>>>> REPLACE").unwrap_err().contains("marker"));
        assert!(
            replace_once("a = 1\n", "a = 1", "# ... existing code ...").unwrap_err().contains("placeholder")
        );
    }
}
