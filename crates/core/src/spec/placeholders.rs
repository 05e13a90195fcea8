//! The one rule for `{name}` in a spec's texts.

use regex::{Captures, Regex, regex};

fn braces() -> &'static Regex {
    regex!(r"\{([^{}]*)\}")
}

/// Whatever stands between braces. Only the name of a declared input is a placeholder; the rest is text.
pub(crate) fn names(text: &str) -> impl Iterator<Item = &str> {
    braces().find_iter(text).map(|found| found.as_str().trim_matches(['{', '}']))
}

/// `text`, with each placeholder for which `new_name` has a name changed to it.
pub(super) fn renamed<'a>(text: &str, new_name: impl Fn(&str) -> Option<&'a str>) -> String {
    let rename = |found: &Captures| format!("{{{}}}", new_name(&found[1]).unwrap_or(&found[1]));
    braces().replace_all(text, rename).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_declared_names_are_placeholders() {
        let renamed = super::renamed("{a} {b} { a } {{a}} }{", |name| (name == "a").then_some("new"));
        assert_eq!(renamed, "{new} {b} { a } {{new}} }{");
    }
}
