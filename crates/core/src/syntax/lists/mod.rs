//! Finds the long lists in a file without parsing it: of statements, members, cases, arguments or items.
//!
//! It knows only strings, comments, brackets and indentation, so it can be wrong. Whoever parses the
//! pieces has to notice that, and then parses the file whole.

mod found;
mod literals;

use std::ops::Range;

use super::lexicon::{Lexicon, LineBreak};
use found::{Found, List};

/// Runs of whole elements, each of about `size` bytes without the runs that are nested in it.
///
/// A list's first and last element are in no run of that list, so it is still a list of the same kind
/// without its runs.
pub fn runs(text: &str, lexicon: &Lexicon, size: usize) -> Vec<Range<usize>> {
    let mut scan = Scan {
        text: text.as_bytes(),
        lexicon,
        at: 0,
        previous: Token::Other,
        line_start: Some(0),
        scope: Scope::default(),
        outer: Vec::new(),
        found: Found::new(size),
    };
    while scan.at < text.len() {
        scan.step();
    }
    while scan.leave() {}
    scan.found.close(&mut scan.scope.lists);
    scan.found.runs
}

/// The lists that one scope can hold. An element of one holds lists of the later ones.
#[derive(Clone, Copy)]
enum Level {
    Case,
    Statement,
    /// Such as `elif`.
    Clause,
    /// Between commas, or between the semicolons of an indented line.
    Item,
    /// A grammar with indentation looks past all the comments that follow each one, so their lines are a list too.
    Comment,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    /// The file, or an indented block.
    #[default]
    Block,
    Braces,
    Brackets,
    /// The parentheses after `if`, `for` or `while`.
    Header,
    /// A template's `${...}`.
    Substitution,
}

#[derive(Default)]
struct Scope {
    kind: Kind,
    indent: usize,
    lists: [List; 5],
    /// The indentation of the latest comment.
    comment_indent: usize,
    /// The open `<` of generics, in which a comma ends no item.
    angles: usize,
    /// Among the parameters of a lambda or a closure, or the targets of a comprehension.
    in_parameters: bool,
    /// After a decorator, whose line break ends no statement.
    decorated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    /// It can end an expression.
    Value,
    ClosingBrace,
    Semicolon,
    Comma,
    /// `if`, `for` or `while`.
    Control,
    Other,
}

struct Scan<'a> {
    text: &'a [u8],
    lexicon: &'a Lexicon,
    at: usize,
    previous: Token,
    /// Where this line starts, while it has had no token.
    line_start: Option<usize>,
    scope: Scope,
    outer: Vec<Scope>,
    found: Found,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn is_among(words: &[&str], word: &[u8]) -> bool {
    words.iter().any(|known| known.as_bytes() == word)
}

impl<'a> Scan<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn step(&mut self) {
        let rest = self.rest();
        let is_indented = self.lexicon.is_indented;
        let is_comment = self.lexicon.line_comments.iter().any(|start| rest.starts_with(start.as_bytes()));
        match rest {
            [b'\n', ..] => (self.at, self.line_start) = (self.at + 1, Some(self.at + 1)),
            [byte, ..] if byte.is_ascii_whitespace() => self.at += 1,
            [b'\\', ..] if is_indented => self.skip_past(b"\n"),
            _ if is_comment && is_indented => self.indented_comment(),
            _ if is_comment => self.skip_line(),
            [b'/', b'*', ..] if !is_indented => {
                self.at += 2;
                self.skip_past(b"*/");
            }
            _ => self.token(),
        }
    }

    fn token(&mut self) {
        let rest = self.rest();
        let word = &rest[..rest.iter().take_while(|byte| is_word(**byte)).count()];
        let line_start = self.line_start.take();
        self.found.close(&mut self.scope.lists[Level::Comment as usize..]);
        let follows_comma = self.previous == Token::Comma && !b")]}".contains(&rest[0]);
        let follows_on_line =
            self.lexicon.is_indented && self.previous == Token::Semicolon && line_start.is_none();
        let level = if follows_comma || follows_on_line {
            Some(Level::Item)
        } else if self.lexicon.is_indented {
            line_start
                .filter(|_| self.scope.kind == Kind::Block)
                .and_then(|start| self.indented_line(start, word))
        } else {
            self.statement(word, line_start.is_some())
        };
        if let Some(level) = level {
            let (own, inner) = self.scope.lists.split_at_mut(level as usize + 1);
            self.found.close(inner);
            self.found.element(&mut own[level as usize], self.at);
            self.scope.angles = 0;
        }
        self.previous = if word.is_empty() { self.sign(rest[0]) } else { self.word(word) };
    }

    fn indented_comment(&mut self) {
        if let Some(indent) = self.line_start.map(|start| self.at - start) {
            let lists = &mut self.scope.lists[Level::Comment as usize..];
            if std::mem::replace(&mut self.scope.comment_indent, indent) == indent {
                self.found.element(&mut lists[0], self.at);
            } else {
                self.found.close(lists);
            }
        }
        self.skip_line();
    }

    /// Follows the indentation, and says in which list this line starts an element.
    fn indented_line(&mut self, line_start: usize, word: &[u8]) -> Option<Level> {
        let indent = self.at - line_start;
        while indent < self.scope.indent && self.leave() {}
        let is_first = indent > self.scope.indent || self.previous == Token::Other && self.outer.is_empty();
        if indent > self.scope.indent {
            self.enter(Kind::Block);
            self.scope.indent = indent;
        }
        let is_decorator = self.rest().starts_with(&[self.lexicon.mark]);
        let is_decorated = std::mem::replace(&mut self.scope.decorated, is_decorator);
        match word {
            _ if is_first || is_decorated => None,
            _ if is_among(self.lexicon.continuing, word) => None,
            _ if is_among(self.lexicon.clauses, word) => Some(Level::Clause),
            _ => Some(Level::Statement),
        }
    }

    /// In which list this token starts a statement, a member or a case, in a language with braces.
    fn statement(&mut self, word: &[u8], starts_line: bool) -> Option<Level> {
        let rest = self.rest();
        let in_block = matches!(self.scope.kind, Kind::Block | Kind::Braces);
        let has_ended = match (self.lexicon.line_break, self.previous) {
            (LineBreak::Always, Token::Value | Token::ClosingBrace) => starts_line,
            (LineBreak::Always, _) => false,
            (LineBreak::InBlocks, Token::Value) => in_block && starts_line && !self.scope.decorated,
            (_, Token::Semicolon | Token::ClosingBrace) => in_block,
            _ => false,
        };
        // Within a line, a bracket is an index.
        let is_mark = rest[0] == self.lexicon.mark && (starts_line || rest[0] != b'[');
        if !has_ended || word.is_empty() && !is_mark || is_among(self.lexicon.continuing, word) {
            None
        } else if word == b"case" || rest.starts_with(b"default:") {
            Some(Level::Case)
        } else if is_among(self.lexicon.file_scopes, word) {
            // What follows belongs to it, so no piece may lack it.
            self.found.close(&mut self.scope.lists);
            None
        } else {
            Some(Level::Statement)
        }
    }

    fn word(&mut self, word: &[u8]) -> Token {
        self.at += word.len();
        let Lexicon { parameters: (opening, closing), raw_prefixes, headers, leading, .. } = *self.lexicon;
        if is_among(opening, word) || is_among(closing, word) {
            self.scope.in_parameters = is_among(opening, word);
        } else if is_among(raw_prefixes, word) {
            let hashes = self.rest().iter().take_while(|byte| **byte == b'#').count();
            if self.rest().get(hashes) == Some(&b'"') {
                self.at += hashes + 1;
                self.skip_past(&[&b"\""[..], &b"#".repeat(hashes)].concat());
            }
        } else if is_among(headers, word) {
            return Token::Control;
        } else if is_among(leading, word) {
            return Token::Other;
        }
        Token::Value
    }

    /// Takes a token that is no word.
    fn sign(&mut self, sign: u8) -> Token {
        let before = self.at.checked_sub(1).map_or(b' ', |at| self.text[at]);
        self.at += 1;
        let (lexicon, is_indented) = (self.lexicon, self.lexicon.is_indented);
        let scope = &mut self.scope;
        match sign {
            b'"' | b'\'' | b'`' => return self.string(sign, before),
            b'(' if self.previous == Token::Control => self.enter(Kind::Header),
            b'{' if !is_indented => self.enter(Kind::Braces),
            b'(' | b'[' | b'{' => self.enter(Kind::Brackets),
            b')' | b']' | b'}' => return self.closing_bracket(),
            b',' if scope.angles == 0
                && !scope.in_parameters
                && !(is_indented && scope.kind == Kind::Block) =>
            {
                return Token::Comma;
            }
            b';' if is_indented => return Token::Semicolon,
            b';' => {
                (scope.decorated, scope.in_parameters) = (false, false);
                self.found.close(&mut scope.lists[Level::Item as usize..]);
                return Token::Semicolon;
            }
            b'@' if !is_indented => scope.decorated = true,
            b':' if is_indented => scope.in_parameters = false,
            b'<' if lexicon.has_generics && (is_word(before) || before == b':') => scope.angles += 1,
            b'>' if !matches!(before, b'-' | b'=') => scope.angles = scope.angles.saturating_sub(1),
            b'|' if lexicon.has_pipe_closures && (before != b'|' || scope.in_parameters) => {
                scope.in_parameters = !scope.in_parameters && self.previous != Token::Value;
            }
            b'+' | b'-' if before == sign => return Token::Value,
            b'/' if lexicon.has_regexes && before != b'<' => return self.regex(),
            _ => {}
        }
        Token::Other
    }

    fn enter(&mut self, kind: Kind) {
        self.outer.push(std::mem::replace(&mut self.scope, Scope { kind, ..Scope::default() }));
    }

    /// Returns whether there was a scope to leave.
    fn leave(&mut self) -> bool {
        let Some(outer) = self.outer.pop() else { return false };
        self.found.close(&mut self.scope.lists);
        self.scope = outer;
        true
    }

    fn closing_bracket(&mut self) -> Token {
        let kind = self.scope.kind;
        if kind != Kind::Block {
            self.leave();
        }
        match kind {
            Kind::Substitution => self.template(),
            Kind::Braces => {
                self.scope.decorated = false;
                Token::ClosingBrace
            }
            Kind::Brackets => Token::Value,
            Kind::Header | Kind::Block => Token::Other,
        }
    }

    fn skip_line(&mut self) {
        self.at += self.rest().iter().take_while(|byte| **byte != b'\n').count();
    }

    fn skip_past(&mut self, end: &[u8]) {
        let rest = self.rest();
        self.at +=
            rest.windows(end.len()).position(|part| part == end).map_or(rest.len(), |at| at + end.len());
    }
}
