//! Text as people save it.

use encoding_rs::{Encoding, UTF_8};

use crate::{Error, Result};

/// Decodes a user's file: UTF-8, or whatever its byte-order mark says. `name` is for the error.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    match encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]) {
        Some(text) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Error::input(
            "not_text",
            format!("{name} is not text in UTF-8, or in UTF-16 with a byte-order mark."),
            "Save it as UTF-8 and try again.",
        )),
    }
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
            assert_eq!(decode("f", bytes).unwrap_err().code, "not_text");
        }
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(head_and_tail("ééééé", 6), "é\n[6 bytes left out]\né");
        assert_eq!(head_and_tail("short", 6), "short");
    }
}
