//! Steps over strings, templates and regular expressions, whose brackets and commas are only text.

use super::{Kind, Scan, Token};
use crate::syntax::lexicon::TripleQuotes;

const MAX_REGEX_BYTES: usize = 4096;

impl Scan<'_> {
    /// Takes the rest of a string or a character, after its first quote.
    pub(super) fn string(&mut self, quote: u8, before: u8) -> Token {
        let rest = self.rest();
        let triple = [quote; 3];
        let (lexicon, is_triple) = (self.lexicon, rest.starts_with(&triple[1..]));
        match quote {
            b'`' if lexicon.has_templates => return self.template(),
            b'`' => self.skip_past(b"`"),
            b'"' if lexicon.has_verbatim_strings && before == b'@' => {
                self.skip_past(b"\"");
                while self.rest().starts_with(b"\"") {
                    self.at += 1;
                    self.skip_past(b"\"");
                }
            }
            b'"' if is_triple && lexicon.triple_quotes == TripleQuotes::Raw => {
                let more = rest.iter().take_while(|byte| **byte == quote).count();
                self.at += more;
                self.skip_past(&triple[..1].repeat(more + 1));
            }
            _ if is_triple && lexicon.triple_quotes == TripleQuotes::Escaped => {
                self.at += 2 + quoted(&rest[2..], &triple, true).unwrap_or(rest.len());
            }
            b'"' if lexicon.has_multiline_strings => {
                self.at += quoted(rest, b"\"", true).unwrap_or(rest.len())
            }
            _ if lexicon.has_lifetimes
                && matches!(rest, [b'a'..=b'z' | b'_', next, ..] if *next != quote) => {}
            // A quote that its line never closes is an apostrophe in JSX.
            _ => self.at += quoted(rest, &[quote], false).unwrap_or_default(),
        }
        Token::Value
    }

    /// Takes the text of a template, up to its end or its next substitution.
    pub(super) fn template(&mut self) -> Token {
        while let [byte, after @ ..] = self.rest() {
            self.at += 1;
            match byte {
                b'`' => break,
                b'\\' => self.at += 1,
                b'$' if after.starts_with(b"{") => {
                    self.at += 1;
                    self.enter(Kind::Substitution);
                    return Token::Other;
                }
                _ => {}
            }
        }
        Token::Value
    }

    /// Takes the rest of a regular expression, if this slash starts one.
    pub(super) fn regex(&mut self) -> Token {
        if matches!(self.previous, Token::Value | Token::ClosingBrace) {
            return Token::Other;
        }
        let (mut in_class, mut is_escaped) = (false, false);
        for (index, byte) in self.rest().iter().take(MAX_REGEX_BYTES).enumerate() {
            match byte {
                b'\n' => break,
                _ if is_escaped => {}
                b'[' | b']' => in_class = *byte == b'[',
                b'/' if !in_class => {
                    self.at += index + 1;
                    return Token::Value;
                }
                _ => {}
            }
            is_escaped = !is_escaped && *byte == b'\\';
        }
        Token::Other
    }
}

/// The length of `text` up to and with the first `end` that no backslash escapes.
fn quoted(text: &[u8], end: &[u8], spans_lines: bool) -> Option<usize> {
    let mut at = 0;
    loop {
        match *text.get(at)? {
            b'\\' => at += if text[at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
            b'\n' if !spans_lines => return None,
            byte if byte == end[0] && text[at..].starts_with(end) => return Some(at + end.len()),
            _ => at += 1,
        }
    }
}
