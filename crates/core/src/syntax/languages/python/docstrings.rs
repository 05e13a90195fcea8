//! Gives back to one-line docstrings the quotes that small models lose when they write code inside JSON.

use crate::syntax::parses;

const PATH: &str = "code.py";

/// `text` with three quotes at each end of its one-line docstrings, if it parses only so.
pub fn with_whole_docstring_quotes(text: &str) -> String {
    let (mut mended, mut opens_body) = (String::new(), true);
    for line in text.split_inclusive('\n') {
        let quoted = line.trim();
        let words = quoted.trim_matches('"');
        let is_docstring = opens_body
            && quoted.starts_with("\"\"")
            && quoted.ends_with('"')
            && !words.is_empty()
            && !words.contains('"');
        mended +=
            &if is_docstring { line.replace(quoted, &format!(r#""""{words}""""#)) } else { line.into() };
        opens_body = quoted.ends_with(':');
    }
    let is_needed = mended != text && parses(PATH, text).is_err() && parses(PATH, &mended).is_ok();
    if is_needed { mended } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn documented(docstring: &str) -> String {
        format!("def one() -> int:\n    {docstring}\n    return 1\n")
    }

    #[test]
    fn lost_quotes_come_back() {
        for written in [r#"""Gives one.""#, r#"""Gives one."""#, r#""""Gives one.""#] {
            assert_eq!(with_whole_docstring_quotes(&documented(written)), documented(r#""""Gives one.""""#));
        }
    }

    #[test]
    fn code_that_parses_or_has_another_fault_stays() {
        for text in [
            documented(r#""""Gives one.""""#),
            documented(r#"""or """#),
            documented("\"\"\"Gives 1\"\n    of rain.\"\"\""),
            documented(r#"""Gives one.""#) + "def (",
        ] {
            assert_eq!(with_whole_docstring_quotes(&text), text);
        }
    }
}
