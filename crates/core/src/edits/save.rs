//! Saving changed text the way its file was saved: the same encoding, byte-order mark and line endings.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use similar::{Algorithm, DiffTag};

use crate::File;
use crate::text::encoding_of;
use crate::text::without_bom;

/// The bytes of `text`, in place of the file `before`. A line that is unchanged keeps its bytes, and a new one ends
/// as its neighbour does. The error is addressed to the model.
pub fn save(path: &str, before: Option<&File>, text: &str) -> Result<Vec<u8>, String> {
    let Some(before) = before.filter(|file| !file.bytes.is_empty()) else { return Ok(text.into()) };
    let decoded =
        before.decoded().ok_or_else(|| format!("{path} is not text, so it cannot be replaced by text."))?;
    let (encoding, mark) = encoding_of(&before.bytes);
    if encoding.is_ascii_compatible() && decoded.contains('\r') && !decoded.contains('\n') {
        // Its lines end in a carriage return alone.
        let swap = |bytes: &[u8], from, to| -> Vec<u8> {
            bytes.iter().map(|&it| if it == from { to } else { it }).collect()
        };
        let before = File::new(swap(&before.bytes, b'\r', b'\n'));
        let saved = save(path, Some(&before), &text.replace("\r\n", "\n").replace('\r', "\n"))?;
        return Ok(swap(&saved, b'\n', b'\r'));
    }
    let encode = |text: &str| {
        encode(encoding, text).map_err(|character| {
            format!(
                "{path} is saved as {}, which has no {character:?}. Write an escape for it.",
                encoding.name()
            )
        })
    };
    let (old, new) = (lines(&decoded), lines(without_bom(text)));
    // Bytes that are invalid in the file's encoding would not survive decoding, so they are copied.
    let raw: Vec<_> = before.bytes[mark..].split_inclusive(|byte| *byte == b'\n').collect();
    let [old_words, new_words] = [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.text)));
    let mut bytes = before.bytes[..mark].to_vec();
    for op in similar::capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let was = op.old_range();
        for (offset, line) in new[op.new_range()].iter().enumerate() {
            let at = (was.start + offset).min(was.end.saturating_sub(1));
            if op.tag() == DiffTag::Equal && encoding.is_ascii_compatible() {
                bytes.extend(&raw[at][..raw[at].len() - old[at].end.len()]);
            } else {
                bytes.extend(encode(line.text)?);
            }
            let neighbour = old.iter().take(at + 1).rev().map(|line| line.end).find(|end| !end.is_empty());
            bytes.extend(encode(neighbour.filter(|_| !line.end.is_empty()).unwrap_or(line.end))?);
        }
    }
    Ok(bytes)
}

/// A whole file's new text, ending in a line break as the old did if the last line is the same.
/// Whether a model's reply has one depends on its form, and says nothing about the file.
pub fn with_same_last_line(before: &str, text: &str) -> String {
    match (lines(before).last(), lines(text).last()) {
        (Some(old), Some(new)) if old.text == new.text => {
            format!("{}{}", &text[..text.len() - new.end.len()], old.end)
        }
        _ => text.to_owned(),
    }
}

struct Line<'a> {
    text: &'a str,
    /// Empty for a last line with no break.
    end: &'a str,
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let whole = text.split_inclusive('\n');
    whole.zip(text.lines()).map(|(whole, text)| Line { text, end: &whole[text.len()..] }).collect()
}

/// The error is the first character that the encoding lacks.
fn encode(encoding: &'static Encoding, text: &str) -> Result<Vec<u8>, char> {
    // encoding_rs reads UTF-16, but does not write it.
    if encoding == UTF_16LE {
        return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    } else if encoding == UTF_16BE {
        return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    let (bytes, _, is_lossy) = encoding.encode(text);
    let lacking = text.chars().filter(|_| is_lossy).find(|it| encoding.encode(it.encode_utf8(&mut [0; 4])).2);
    lacking.map_or(Ok(bytes.into_owned()), Err)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    fn saved(before: &[u8], text: &str) -> Result<Vec<u8>, String> {
        save("f", Some(&File::new(before.to_vec())), text)
    }

    #[test]
    fn the_encoding_and_its_mark_are_kept() {
        let samples = [
            (WINDOWS_1252, "", "# Très bien, à côté de la forêt"),
            (WINDOWS_1251, "", "# Привет, это комментарий к программе"),
            (SHIFT_JIS, "", "# これは日本語のコメントです。表示"),
            (UTF_8, "\u{feff}", "# é🙂"),
            (UTF_16LE, "\u{feff}", "# é🙂 ਊ"),
            (UTF_16BE, "\u{feff}", "# é🙂 ਊ"),
        ];
        for (encoding, mark, comment) in samples {
            let before = encode(encoding, &format!("{mark}{comment}\r\nx = 1\r\n")).unwrap();
            let read = File::new(before.clone()).decoded().unwrap().into_owned();
            assert_eq!(read, format!("{comment}\r\nx = 1\r\n"));
            let after = encode(encoding, &format!("{mark}{comment}\r\nx = 2  {comment}\r\n")).unwrap();
            assert_eq!(saved(&before, &format!("{comment}\nx = 2  {comment}\n")).unwrap(), after);
        }
    }

    #[test]
    fn a_declared_encoding_outranks_a_guess() {
        for (head, added, bytes) in [
            ("# -*- coding: latin-1 -*-\n", "£é", &b"\xa3\xe9"[..]),
            ("#!/usr/bin/python\n# coding=iso_8859_15\n", "€", b"\xa4"),
            ("# encoding: Shift_JIS\n", "表", b"\x95\x5c"),
            ("<?xml version='1.0' encoding='KOI8-R'?>\n", "я", b"\xd1"),
            ("# coding: utf-8\n", "é", "é".as_bytes()),
            ("x = 1\n# coding: latin-1\n", "é", "é".as_bytes()),
        ] {
            let text = format!("{head}{added}");
            let after = saved(head.as_bytes(), &text).unwrap();
            assert_eq!(after, [head.as_bytes(), bytes].concat(), "{head}");
            assert_eq!(File::new(after).decoded().unwrap(), text);
        }
        assert!(saved(b"# coding: cp850\n", "# coding: cp850\né").unwrap_err().contains("no 'é'"));
    }

    #[test]
    fn each_untouched_line_keeps_its_ending() {
        for (before, text, after) in [
            ("a\r\nb\nc\r\n", "a\nb\nX\n", "a\r\nb\nX\r\n"),
            ("a\r\nb\nc\r\n", "X\na\nY\nb\nZ\nc\n", "X\r\na\r\nY\r\nb\nZ\nc\r\n"),
            ("a\r\nb", "a\nb\nc", "a\r\nb\r\nc"),
            ("a\nb\n", "a\r\nX\r\n", "a\nX\n"),
            ("a\r\nb\r\n", "b\n", "b\r\n"),
            ("a\rb\rc\r", "a\rX\nY\nc\n", "a\rX\rY\rc\r"),
            ("\u{feff}", "a\n", "\u{feff}a\n"),
        ] {
            assert_eq!(saved(before.as_bytes(), text).unwrap(), after.as_bytes(), "{before:?}");
        }
        assert_eq!(with_same_last_line("a\n}", "b\n}\n"), "b\n}");
        assert_eq!(with_same_last_line("a\n}", "a\nb\n"), "a\nb\n");
    }

    #[test]
    fn nothing_is_lost_to_an_encoding() {
        assert!(saved(b"# caf\xe9 cr\xe8me\n", "# café crème\nx = '→'\n").unwrap_err().contains("no '→'"));
        assert!(saved(b"a\0b\0", "text").unwrap_err().contains("not text"));
        let damaged = b"\xef\xbb\xbf# \xff\nx = 1\n";
        assert_eq!(saved(damaged, "# \u{fffd}\nx = 2\n").unwrap(), b"\xef\xbb\xbf# \xff\nx = 2\n");
    }
}
