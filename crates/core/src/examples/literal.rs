//! Values and calls as people and programs write them, in no one language.

use itertools::Itertools as _;
use serde::Serialize;

use crate::text::{is_word, words};

/// How deep values may nest, which bounds the recursion.
const DEEPEST: usize = 64;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
pub(crate) enum Literal {
    Null,
    Bool(bool),
    /// Kept as digits, since it may be of any size.
    Number(String),
    Text(String),
    List(Vec<Literal>),
    Set(Vec<Literal>),
    Map(Vec<(Literal, Literal)>),
    /// A bare word, such as an enum's member.
    Name(String),
    /// A value with its type's name: `Some(1)`, `Point(1, 2)`, `Point { x: 1 }`.
    Object(String, Box<Literal>),
}

impl Literal {
    pub fn parse(text: &str) -> Option<Self> {
        Self::leading(text).filter(|(_, rest)| rest.trim().is_empty()).map(|(value, _)| value)
    }

    /// The value that `text` starts with, and what follows it.
    pub fn leading(text: &str) -> Option<(Self, &str)> {
        let mut parser = Parser { rest: text, depth: 0 };
        Some((parser.value()?, parser.rest))
    }

    /// The items of the list or tuple that `text` starts with.
    pub fn leading_items(text: &str) -> Option<Vec<Argument<'_>>> {
        let close = [('[', ']'), ('(', ')')].into_iter().find(|(open, _)| text.starts_with(*open))?.1;
        Parser { rest: &text[1..], depth: 0 }.until(close, Parser::argument)
    }

    /// As Python writes it, or else JavaScript.
    pub fn written(&self, in_python: bool) -> String {
        match self {
            Self::Null if in_python => "None".into(),
            Self::Bool(value) if in_python => if *value { "True" } else { "False" }.into(),
            Self::List(items) => format!("[{}]", items.iter().map(|item| item.written(in_python)).join(", ")),
            _ => self.json(),
        }
    }

    /// It has no names, which might be variables.
    pub fn is_plain(&self) -> bool {
        match self {
            Self::Name(_) | Self::Object(..) => false,
            Self::List(items) | Self::Set(items) => items.iter().all(Self::is_plain),
            Self::Map(pairs) => pairs.iter().all(|(_, value)| value.is_plain()),
            _ => true,
        }
    }

    /// The text that it stands for as a map's key.
    pub fn key(&self) -> String {
        match self {
            Self::Number(text) | Self::Text(text) | Self::Name(text) => text.clone(),
            _ => self.json(),
        }
    }

    pub fn json(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Bool(value) => value.to_string(),
            Self::Number(digits) => digits.clone(),
            Self::Text(text) | Self::Name(text) => quoted(text),
            Self::List(items) | Self::Set(items) => {
                format!("[{}]", items.iter().map(Self::json).join(","))
            }
            Self::Map(pairs) => {
                let pair = |(key, value): &(Self, Self)| format!("{}:{}", quoted(&key.key()), value.json());
                format!("{{{}}}", pairs.iter().map(pair).join(","))
            }
            Self::Object(_, inner) => inner.json(),
        }
    }
}

pub(crate) fn is_plain(text: &str) -> bool {
    Literal::parse(text).is_some_and(|value| value.is_plain())
}

pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Whether `word`, in any case, is in a list that spaces separate.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// A call whose arguments are all plain values.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Call<'a> {
    /// With any qualifier, as in `Calc.add`.
    pub path: &'a str,
    pub arguments: Vec<Argument<'a>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Argument<'a> {
    pub name: Option<&'a str>,
    pub text: &'a str,
    pub value: Literal,
}

impl<'a> Call<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (call, rest) = Self::leading(text.trim())?;
        matches!(rest.trim(), "" | ";").then_some(call)
    }

    pub fn leading(text: &'a str) -> Option<(Self, &'a str)> {
        Self::leading_with_names(text).filter(|(call, _)| call.arguments.iter().all(|it| it.value.is_plain()))
    }

    /// Its arguments may be variables too.
    pub fn leading_with_names(text: &'a str) -> Option<(Self, &'a str)> {
        let mut parser = Parser { rest: text, depth: 0 };
        let path = parser.path()?;
        parser.rest = parser.rest.strip_prefix('(')?;
        let arguments = parser.until(')', Parser::argument)?;
        Some((Self { path, arguments }, parser.rest))
    }

    pub fn name(&self) -> &'a str {
        words(self.path).next_back().unwrap_or_default()
    }

    pub fn qualifier(&self) -> Option<&'a str> {
        words(self.path).nth_back(1)
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length)?;
        Some(taken)
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn path(&mut self) -> Option<&'a str> {
        let is_start = |text: &str| text.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let mut rest = Some(self.rest).filter(|rest| is_start(rest))?.trim_start_matches(is_word);
        while let Some(next) =
            rest.strip_prefix("::").or(rest.strip_prefix('.')).filter(|next| is_start(next))
        {
            rest = next.trim_start_matches(is_word);
        }
        self.take(self.rest.len() - rest.len())
    }

    /// Items with commas between them, up to the closing bracket.
    fn until<T>(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let (close, mut items) = (close.to_string(), Vec::new());
        while !self.eat(&close) {
            items.push(item(self)?);
            if !self.eat(",") {
                return self.eat(&close).then_some(items);
            }
        }
        Some(items)
    }

    fn argument(&mut self) -> Option<Argument<'a>> {
        let start = self.rest.trim_start();
        self.rest = start;
        let name = self.path().filter(|_| self.eat("=") || self.eat(":"));
        let from = if name.is_some() { self.rest.trim_start() } else { start };
        self.rest = from;
        let value = self.value()?;
        Some(Argument { name, text: &from[..from.len() - self.rest.len()], value })
    }

    fn value(&mut self) -> Option<Literal> {
        self.rest = self.rest.trim_start();
        self.depth += 1;
        let value = match self.rest.chars().next().filter(|_| self.depth < DEEPEST)? {
            quote @ ('"' | '\'') => self.text(quote),
            '[' if self.eat("[") => self.until(']', Self::value).map(Literal::List),
            // One value in round brackets is an aside or a grouping, unless a comma follows it.
            '(' if self.eat("(") => {
                let start = self.rest;
                let items = self.until(')', Self::value)?;
                let inside = &start[..start.len() - self.rest.len() - 1];
                (items.len() != 1 || inside.trim_end().ends_with(',')).then_some(Literal::List(items))
            }
            '{' if self.eat("{") => self.braces(),
            '-' | '+' | '.' | '0'..='9' => self.number(),
            _ => self.named(),
        };
        self.depth -= 1;
        value
    }

    fn braces(&mut self) -> Option<Literal> {
        let entries = self.until('}', |parser| {
            let key = parser.value()?;
            Some((key, if parser.eat(":") || parser.eat("=>") { Some(parser.value()?) } else { None }))
        })?;
        if !entries.is_empty() && entries.iter().all(|(_, value)| value.is_none()) {
            return Some(Literal::Set(entries.into_iter().map(|(key, _)| key).collect()));
        }
        entries.into_iter().map(|(key, value)| Some((key, value?))).collect::<Option<_>>().map(Literal::Map)
    }

    fn number(&mut self) -> Option<Literal> {
        let bytes = self.rest.as_bytes();
        let is_part = |at: &usize| match bytes[*at] {
            b'-' | b'+' => *at == 0 || matches!(bytes[at - 1], b'e' | b'E'),
            b'.' => bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
            byte => byte.is_ascii_alphanumeric() || byte == b'_',
        };
        let digits = self.take((0..bytes.len()).take_while(is_part).count())?.replace('_', "");
        let (sign, size) =
            digits.strip_prefix('-').map_or(("", digits.trim_start_matches('+')), |size| ("-", size));
        let size = if size.starts_with('.') { format!("0{size}") } else { size.into() };
        // Leading zeros make it a code or a row of bits.
        let is_padded = size.starts_with('0') && size[1..].starts_with(|c: char| c.is_ascii_digit());
        let is_number = size.starts_with(|c: char| c.is_ascii_digit()) && size.parse::<f64>().is_ok();
        (is_number && !is_padded).then(|| Literal::Number(format!("{sign}{size}")))
    }

    fn named(&mut self) -> Option<Literal> {
        let name = self.path()?;
        let inner = match name {
            "true" | "True" => return Some(Literal::Bool(true)),
            "false" | "False" => return Some(Literal::Bool(false)),
            "None" | "null" | "nil" | "undefined" => return Some(Literal::Null),
            _ if self.rest.starts_with('(') && self.eat("(") => match self.until(')', Self::argument)? {
                fields if !fields.is_empty() && fields.iter().all(|field| field.name.is_some()) => {
                    let pair = |field: Argument| Some((Literal::Name(field.name?.into()), field.value));
                    Literal::Map(fields.into_iter().filter_map(pair).collect())
                }
                mut items if items.len() == 1 => items.pop()?.value,
                items => Literal::List(items.into_iter().map(|item| item.value).collect()),
            },
            _ if self.eat("{") => self.braces()?,
            _ => return Some(Literal::Name(name.into())),
        };
        Some(Literal::Object(name.into(), Box::new(inner)))
    }

    fn text(&mut self, quote: char) -> Option<Literal> {
        self.take(1)?;
        // In UTF-16, since JSON escapes the two halves of a character one by one.
        let mut units = Vec::new();
        loop {
            let code = match self.character().filter(|c| *c != '\n')? {
                c if c == quote => return String::from_utf16(&units).ok().map(Literal::Text),
                '\\' => match self.character()? {
                    'n' => 10,
                    't' => 9,
                    'r' => 13,
                    'b' => 8,
                    'f' => 12,
                    '0' => 0,
                    'u' if self.eat("{") => self.hex(self.rest.find('}')?).filter(|_| self.eat("}"))?,
                    'x' => self.hex(2)?,
                    'u' => self.hex(4)?,
                    'U' => self.hex(8)?,
                    c @ ('\\' | '"' | '\'') => c.into(),
                    c => {
                        units.push(b'\\'.into());
                        c.into()
                    }
                },
                c => c.into(),
            };
            match u16::try_from(code) {
                Ok(unit) => units.push(unit),
                Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
            }
        }
    }

    fn character(&mut self) -> Option<char> {
        self.rest.chars().next().filter(|c| self.take(c.len_utf8()).is_some())
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        u32::from_str_radix(self.take(length)?, 16).ok()
    }
}
