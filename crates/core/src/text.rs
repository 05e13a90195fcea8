//! Text as people save it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, X_USER_DEFINED};
use itertools::Itertools as _;
use regex::bytes::regex;
use serde::de::DeserializeOwned;

use crate::{Code, File, Files, Result};

impl File {
    /// The text of a project's file, whatever its encoding, without a byte-order mark. `None` if it is binary.
    ///
    /// [`crate::edits::save`] turns changed text back into bytes.
    pub fn decoded(&self) -> Option<Cow<'_, str>> {
        let is_binary = Encoding::for_bom(&self.bytes).is_none() && self.bytes.contains(&0);
        (!is_binary).then(|| encoding_of(&self.bytes).0.decode(&self.bytes).0)
    }
}

impl Files {
    pub fn decoded(&self, path: &str) -> Option<Cow<'_, str>> {
        self.get(path)?.decoded()
    }
}

pub fn without_bom(text: &str) -> &str {
    &text[Encoding::for_bom(text.as_bytes()).map_or(0, |(_, length)| length)..]
}

/// A file's encoding, and the length of its byte-order mark.
pub(crate) fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    let is_utf_8 = || str::from_utf8(bytes).is_ok();
    let guess = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny)
    };
    Encoding::for_bom(bytes).unwrap_or_else(|| match declared_encoding(bytes) {
        Some(declared) if bytes.is_ascii() || !is_utf_8() => (declared, 0),
        _ => (if is_utf_8() { UTF_8 } else { guess() }, 0),
    })
}

/// The encoding, other than Unicode's, that Python, Ruby or an XML parser will read the file in.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = regex!(r#"(?-u)\A(?:(?:#.*)?\r?\n)?(?:#|<\?xml ).*?coding[:=][ \t]*["']?([\w.-]+)"#);
    if !matches!(bytes.first(), Some(b'#' | b'<' | b'\r' | b'\n')) {
        return None;
    }
    let label = String::from_utf8_lossy(&declaration.captures(bytes)?[1]).to_ascii_lowercase();
    let spellings = [label.clone(), label.replace('_', "-"), label.replace(['-', '_'], "")];
    let known = spellings.iter().find_map(|label| Encoding::for_label(label.as_bytes()));
    // In a code page that is not known, every byte is kept and only ASCII can be added.
    let encoding = known.or(label.starts_with("cp").then_some(X_USER_DEFINED));
    encoding.filter(|encoding| *encoding != UTF_8 && encoding.is_ascii_compatible())
}

/// Decodes a user's file: UTF-8, or whatever its byte-order mark says. `name` is for the error.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    match encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]) {
        Some(text) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Code::NotText.error(
            format!("{name} is not text in UTF-8, or in UTF-16 with a byte-order mark."),
            "Save it as UTF-8 and try again.",
        )),
    }
}

/// The error is a sentence that names the file and the line.
pub(crate) fn from_toml<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    toml::from_str(&text).map_err(|cause| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("{name}, line {}: {}.", before.matches('\n').count() + 1, cause.message().trim())
    })
}

/// The start and end of `text`, at most about `max` bytes, with a line that says how much is left out.
pub fn head_and_tail(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(max / 2);
    let tail = text.ceil_char_boundary(text.len() - max / 2);
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}

/// Whether `c` can be part of an identifier.
pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

/// Letters and digits alone, in lower case: the same for `is_even`, `isEven` and "Is even".
pub(crate) fn folded(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// On one line, with single spaces.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().join(" ")
}

/// "1 test", "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_choose_the_encoding() {
        let utf16: Vec<u8> = "\u{feff}é🙂".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [&utf16, "\u{feff}é🙂".as_bytes(), "é🙂".as_bytes()] {
            assert_eq!(decode("f", bytes).unwrap(), "é🙂");
        }
        for bytes in [&b"caf\xe9"[..], b"a\0b\0"] {
            assert_eq!(decode("f", bytes).unwrap_err().code, Code::NotText);
        }
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(head_and_tail("ééééé", 6), "é\n[6 bytes left out]\né");
        assert_eq!(head_and_tail("short", 6), "short");
    }
}
