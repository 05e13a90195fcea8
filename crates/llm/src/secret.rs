//! Keys, and keeping them out of whatever a server sends back.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

const MASK: &str = "[redacted]";

/// A key or token. It has no `Display` and no `Serialize`, and its `Debug` shows nothing.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(Arc<str>);

impl Secret {
    /// Trims the white space and invisible marks that come along when a key is pasted or piped.
    pub fn new(text: &str) -> Self {
        Self(text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')).into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Whether it is one word of visible ASCII, as every provider's keys are and a header requires.
    pub fn is_well_formed(&self) -> bool {
        !self.0.is_empty() && self.0.bytes().all(|byte| byte.is_ascii_graphic())
    }

    /// Servers that need no key are given words like `none` or `lm-studio`. Masking those in a reply
    /// would damage code that happens to use the word.
    fn is_placeholder(&self) -> bool {
        let length = self.0.len();
        length < 8 || (length < 12 && !self.0.starts_with("sk-") && !self.0.contains(char::is_numeric))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Masks secrets, as they are and as JSON and URLs spell them.
#[derive(Clone, Default)]
pub(crate) struct Redactor {
    spellings: Vec<String>,
    /// The end of the streamed text, held back because a secret begins that way.
    held: String,
}

impl Redactor {
    pub fn for_errors(secrets: &[Secret]) -> Self {
        Self::of(secrets.iter().filter(|secret| secret.0.len() >= 4))
    }

    pub fn for_replies(secrets: &[Secret]) -> Self {
        Self::of(secrets.iter().filter(|secret| !secret.is_placeholder()))
    }

    fn of<'a>(secrets: impl Iterator<Item = &'a Secret>) -> Self {
        let mut spellings = Vec::new();
        for secret in secrets.map(Secret::expose) {
            let json = secret.replace('\\', "\\\\").replace('"', "\\\"");
            let url = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            spellings.extend([json.replace('/', "\\/"), json, url, secret.to_owned()]);
        }
        spellings.dedup();
        Self { spellings, held: String::new() }
    }

    pub fn text(&self, text: &str) -> String {
        self.spellings.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    pub fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.value(field));
                *fields = std::mem::take(fields).into_iter().map(|(k, v)| (self.text(&k), v)).collect();
            }
            _ => {}
        }
    }

    /// Takes the next piece of a stream, and gives what is safe to show, however a secret is split.
    pub fn push(&mut self, piece: &str) -> String {
        let mut text = self.text(&format!("{}{piece}", self.held));
        let longest = self.spellings.iter().map(String::len).max().unwrap_or(0);
        let start = (text.len().saturating_sub(longest)..text.len())
            .filter(|&at| text.is_char_boundary(at))
            .find(|&at| self.spellings.iter().any(|secret| secret.starts_with(&text[at..])));
        self.held = text.split_off(start.unwrap_or(text.len()));
        text
    }

    /// What was held back and turned out to be no secret.
    pub fn flush(&mut self) -> String {
        std::mem::take(&mut self.held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "sk-4f/9a+sk-77";

    #[test]
    fn a_secret_is_trimmed_and_cannot_be_printed() {
        let secret = Secret::new("\u{feff} sk-4f9a \r\n");
        assert_eq!((secret.expose(), format!("{secret:?}").as_str()), ("sk-4f9a", MASK));
        assert!(secret.is_well_formed());
        assert!(["", "two words", "a\nb", "clé"].iter().all(|key| !Secret::new(key).is_well_formed()));
    }

    #[test]
    fn every_spelling_is_masked() {
        let redactor = Redactor::for_replies(&[Secret::new(KEY)]);
        let text = redactor.text(r"sk-4f/9a+sk-77 sk-4f\/9a+sk-77 sk-4f%2F9a%2Bsk-77");
        assert_eq!(text, [MASK; 3].join(" "));
    }

    #[test]
    fn a_key_split_anywhere_in_a_stream_is_masked() {
        let text: Vec<char> = format!("é sk-{KEY}{KEY} ask").chars().collect();
        for size in 1..=text.len() {
            let mut redactor = Redactor::for_replies(&[Secret::new(KEY)]);
            let shown: String = text.chunks(size).map(|c| redactor.push(&String::from_iter(c))).collect();
            assert_eq!(shown + &redactor.flush(), format!("é sk-{MASK}{MASK} ask"));
        }
    }

    #[test]
    fn a_placeholder_does_not_damage_code() {
        let key = [Secret::new("test")];
        assert_eq!(Redactor::for_replies(&key).text("def test_a(): ..."), "def test_a(): ...");
        assert_eq!(Redactor::for_errors(&key).text("bad key test"), format!("bad key {MASK}"));
    }
}
