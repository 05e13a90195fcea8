//! Refuses changes that would lose code or leave a model's scaffolding in it.

use std::collections::HashSet;

/// Checks a file that is written whole. The error is addressed to the model.
pub fn check_rewrite(before: &str, after: &str) -> Result<(), String> {
    check_leftovers(before, after)?;
    let [old, new] = [before, after].map(|text| text.lines().filter(|line| !line.trim().is_empty()).count());
    if (old > 0 && new == 0) || (old >= 30 && new * 3 < old) {
        return Err(format!(
            "That would shrink the file from {old} lines to {new}. Give the complete file, or make edits."
        ));
    }
    Ok(())
}

pub(super) fn check_leftovers(before: &str, after: &str) -> Result<(), String> {
    let old: HashSet<&str> = before.lines().map(str::trim).collect();
    for line in after.lines().map(str::trim).filter(|line| !old.contains(line)) {
        if line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ") {
            return Err(format!("The edit marker `{line}` would end up in the file."));
        }
        if is_placeholder(line) {
            return Err(format!(
                "`{line}` is a placeholder that would replace real code. Write the code in full."
            ));
        }
    }
    Ok(())
}

/// A comment that stands for code, as opposed to one that describes it.
fn is_placeholder(line: &str) -> bool {
    let line = line.trim_start_matches("pass").trim_start_matches("...").trim_start();
    let Some(comment) = ["#", "//", "/*", "{/*", "<!--"].iter().find_map(|mark| line.strip_prefix(mark))
    else {
        return false;
    };
    let comment = comment.to_lowercase();
    let words: Vec<&str> =
        comment.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let code =
        ["code", "file", "function", "functions", "method", "methods", "class", "implementation", "imports"];
    let elided = ["unchanged", "same", "omitted", "before", "here", "brevity"];
    let scope = ["rest", "remaining", "existing", "previous", "other", "original", "your", "keep"];
    let glue = [
        "of", "the", "as", "is", "are", "remain", "remains", "stay", "stays", "go", "goes", "for", "all",
        "and",
    ];
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    // Only a comment made wholly of such words: "the rest of the line is unchanged" is a real one.
    let only_such =
        words.iter().all(|word| [&code[..], &elided, &scope, &glue].iter().any(|list| list.contains(word)));
    let signs = [has(&code), has(&elided), has(&scope), comment.contains("...") || comment.contains('…')];
    only_such && (has(&elided) || has(&scope)) && signs.iter().filter(|sign| **sign).count() >= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_refused_and_real_comments_are_not() {
        for line in [
            "# ... rest of the code unchanged ...",
            "// rest unchanged",
            "/* existing methods */",
            "    pass  # implementation goes here",
            "// other functions omitted for brevity",
            "<!-- ... same as before ... -->",
        ] {
            assert!(check_rewrite("x = 1\n", &format!("x = 1\n{line}\n")).is_err(), "{line}");
        }
        for line in
            ["# the rest of the line is unchanged", "# Imports", "// Keep existing rows", "x = ...", "# ..."]
        {
            assert_eq!(check_rewrite("x = 1\n", &format!("x = 1\n{line}\n")), Ok(()), "{line}");
        }
        assert_eq!(check_rewrite("# existing code\n", "# existing code\nx = 1\n"), Ok(()));
    }

    #[test]
    fn a_file_may_not_shrink_sharply() {
        let long = "x = 1\n".repeat(40);
        assert!(check_rewrite(&long, "x = 1\n").unwrap_err().contains("from 40 lines to 1"));
        assert!(check_rewrite("x = 1\n", "\n").is_err());
        assert_eq!(check_rewrite(&long, &"x = 2\n".repeat(20)), Ok(()));
        assert_eq!(check_rewrite("", ""), Ok(()));
    }
}
